"""The text of a panel: its heading, and a line for each band."""

from collections.abc import Iterator
from itertools import pairwise

from explorer.analysis.space.usage import share_text
from explorer.hardware.arch import Arch
from explorer.messages import tr
from explorer.render.scene import WIDTH
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Label,
    Line,
    Shape,
    Style,
    shortened,
    text_width,
)
from explorer.text import address_text, counted, range_text, size_text
from explorer.views.map.bands import Band
from explorer.views.map.layout import Panel

MAX_NAMES_IN_TIP = 12
_INKS = {"tensor": "ink", "stray": "stride", "refused": "error"}
_ADDRESS = SMALL._replace(size=10, mono=True, align="right")


def heading(panel: Panel, arch: Arch, plot_width: float) -> Iterator[Shape]:
    """The buffer, the titles of the columns of text, and how full the buffer is."""
    form, buffer, y = panel.form, panel.buffer, panel.plot.y - 8
    small = SMALL._replace(size=min(form.text_size, 12))
    right, name_style = small._replace(align="right"), TEXT._replace(size=small.size + 1, bold=True)
    yield Label(name_style, (panel.x, y), buffer.name)
    x = panel.x + form.name_width + form.bytes_width
    if form.columns == 1:
        yield Label(right, (x - 4, y), tr("bytes"))
        yield Label(right, (x + form.untouched_width - 4, y), tr("never touched"))
        yield Label(right, (panel.plot.x - 4, y), tr("address"))
    else:
        room = panel.plot.x - panel.x - text_width(buffer.name, name_style) - 8
        yield Label(right, (panel.plot.x - 4, y), shortened(tr("never touched"), right, room))
    if panel.start == 0:
        usable = arch.usable(buffer.name)
        style = (
            small if usable is None or buffer.peak_bytes <= usable else small._replace(ink="error")
        )
        text = _fullness(buffer.peak_bytes, usable, is_short=plot_width < WIDTH / 2)
        yield Label(style, (panel.plot.x + 8, y), shortened(text, style, plot_width - 8))


def _fullness(peak: int, usable: int | None, is_short: bool) -> str:
    if usable is None:
        return tr("peak {peak}, limit unknown", peak=size_text(peak))
    if usable == 0:
        return tr("this chip has none")
    share = share_text(peak, usable)
    if is_short:
        return tr("peak {share} of {usable}", share=share, usable=size_text(usable))
    return tr(
        "peak {peak:,} of {usable:,} usable bytes ({share})", peak=peak, usable=usable, share=share
    )


def lines(panel: Panel) -> Iterator[tuple[Band, Area]]:
    """Each band, with its place in the margin. Those that start at one address are stacked."""
    width = panel.form.text_width - panel.form.address_width
    for segment, (top, bottom) in zip(panel.segments, pairwise(panel.edges_y), strict=True):
        for index, band in enumerate(segment.bands):
            height = (bottom - top) / len(segment.bands)
            yield band, Area(panel.x, round(top + index * height, 1), width, round(height, 1))


def rules(panel: Panel) -> Iterator[Shape]:
    """Across the margin, with the address, wherever a band starts."""
    for segment, y in zip(panel.segments, panel.edges_y, strict=False):
        yield Line(Style(ink="rule"), ((panel.x, y), (panel.plot.x, y)))
        if segment.bands and panel.form.address_width:
            text = shortened(address_text(segment.start), _ADDRESS, panel.form.address_width - 4)
            yield Label(_ADDRESS, (panel.plot.x - 4, y + 7), text)


def line_shapes(panel: Panel, band: Band, area: Area) -> Iterator[Shape]:
    form, y = panel.form, area.centre[1]
    style = TEXT._replace(size=form.text_size, ink=_INKS.get(band.kind, "soft"))
    right = style._replace(align="right")
    yield Label(style, (area.x, y), _middle_cut(band.name, style, form.name_width - 4))
    x = area.x + form.name_width + form.bytes_width
    if form.bytes_width:
        text = f"{band.nbytes:,}" if band.nbytes < 10**6 else size_text(band.nbytes)
        yield Label(right, (x - 4, y), shortened(text, right, form.bytes_width - 4))
    if untouched := band.untouched_bytes:
        text = share_text(untouched, band.nbytes)
        if form.columns == 1 and untouched < 10**6:
            text = f"{untouched:,} ({text})"
        yield Label(right._replace(ink="warning", bold=True), (area.right - 4, y), text)


def _middle_cut(name: str, style: Style, width: float) -> str:
    """Long names often differ only at the end, as the buffers of a queue do."""
    name = " ".join(str(name).split())
    if text_width(name, style) <= width:
        return name
    return shortened(name, style, width - text_width(name[-4:], style)) + name[-4:]


def band_tip(panel: Panel, band: Band) -> str:
    place = f"{panel.buffer.name} {range_text(band.start, band.end)}"
    names = [part.name for part in band.parts] or [band.name]
    if (rest := len(names) - MAX_NAMES_IN_TIP) > 0:
        names[MAX_NAMES_IN_TIP:] = [tr("{count:,} more", count=rest)]
    texts = [tr("{names}: {size}", names=names, size=counted(band.nbytes, "byte")), place]
    if band.parts:
        texts.append(
            tr(
                "{read:,} read, {written:,} written, {untouched:,} never touched",
                read=sum(part.read.nbytes for part in band.parts),
                written=sum(part.written.nbytes for part in band.parts),
                untouched=band.untouched_bytes,
            )
        )
    owners = (use for use in panel.buffer.tensors if band.parts[:1] and band.parts[0] in use.parts)
    if (owner := next(owners, None)) and owner.variables and len(band.parts) == 1:
        texts.append(tr("The source also calls it {names}.", names=list(owner.variables[:6])))
    return "\n".join(map(str, texts))
