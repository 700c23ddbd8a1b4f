"""The lines of which a target's card is made: bars against a limit, and plain facts."""

from explorer.analysis.compare.checks import Check
from explorer.analysis.compare.labels import (
    FALLS_BACK,
    LARGEST_BUFFER,
    PUSH_CONSTANTS,
    SHARED_MEMORY,
    STORAGE_BUFFERS,
    STORAGE_CLASS,
    TVM_REFUSES,
    UNIFORM_BUFFER,
    VULKAN_FORBIDS,
    limit_label,
)
from explorer.analysis.compare.usage import BufferUse
from explorer.messages import tr
from explorer.render.capacity_bar import capacity_bar
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Shape,
    Style,
    shortened,
    text_width,
)
from explorer.text import labelled, size_text

LINE = 16
OVERFLOW_SHARE = 0.14  # of a bar's room, kept for what lies past the limit
WIDE = 200  # a card with less room than this takes the short names

# A verdict is told by its sign as well as by its colour.
SIGNS = {
    **dict.fromkeys(("overflows", "fails", TVM_REFUSES, VULKAN_FORBIDS), ("✗", "error")),
    "warning": ("!", "warning"),
    "unconfirmed": ("?", "warning"),
    FALLS_BACK: ("→", "stride"),
    "fits": ("✓", "read"),
}
_SHORT_LABELS = {
    SHARED_MEMORY: tr("shared"),
    STORAGE_BUFFERS: tr("buffers"),
    LARGEST_BUFFER: tr("largest"),
    PUSH_CONSTANTS: tr("scalars"),
    UNIFORM_BUFFER: tr("scalars"),
    STORAGE_CLASS: tr("class"),
}
_FIGURE = TEXT._replace(size=12, align="right")


def short_label(name: str) -> str:
    """For a buffer or a Vulkan demand, where its label has no room."""
    return _SHORT_LABELS.get(name) or limit_label(name)


def fact(area: Area, name: str, figure: str, ink: str = "ink", tip: str = "") -> list[Shape]:
    """A name on the left and a figure on the right. The name gives way if there is no room."""
    style, y = _FIGURE._replace(ink=ink), area.y + LINE / 2
    figure = shortened(figure, style, area.width - min(text_width(name, SMALL), 34) - 4)
    name = shortened(name, SMALL, area.width - text_width(figure, style) - 4)
    labels = [Label(SMALL, (area.x, y), name), Label(style, (area.right, y), figure)]
    return [*labels, *([Box(Style(), area._replace(height=LINE), tip)] if tip else [])]


def amount(area: Area, name: str, figure: str, share: float, tip: str) -> list[Shape]:
    """A fact over a pale bar, whose length is its share of the largest of its kind."""
    bar = Area(area.x, area.y + 1, max(area.width * share, 1), LINE - 2)
    return [*([Box(Style(fill="lit"), bar)] if share else []), *fact(area, name, figure, tip=tip)]


def _fraction_text(nbytes: int, limit_bytes: int, sign: str = "") -> str:
    """'224/192 KiB'. A small excess, which would be lost in rounding, is '64 B over'."""
    scale, unit = _unit_for(limit_bytes)
    number = f"{limit_bytes / scale:.1f}".removesuffix(".0")
    part = nbytes / scale
    text = f"{part:.1f}".removesuffix(".0") if part < 100 else f"{part:,.0f}"
    if nbytes > limit_bytes and float(text.replace(",", "")) <= float(number):
        return tr("{size} over", size=sign + size_text(nbytes - limit_bytes))
    return f"{'~0' if nbytes and text == '0' and not sign else sign + text}/{number} {unit}"


def _unit_for(limit_bytes: int) -> tuple[int, str]:
    """As in `size_text`, except that a whole number of GiB is given in GiB."""
    mib = round(limit_bytes / 2**20, 1)  # A limit is often a few bytes short of 4 GiB.
    if limit_bytes >= 10 * 2**30 or (mib and mib % 1024 == 0):
        return 2**30, "GiB"
    if limit_bytes >= 10 * 2**20:
        return 2**20, "MiB"
    return (2**10, "KiB") if limit_bytes >= 2**10 else (1, "B")


def buffer_meter(area: Area, name: str, use: BufferUse, sign: str = "") -> list[Shape]:
    """A line of text, and under it a bar with a segment for each tensor."""
    capacity, usable, label = use.capacity_bytes, use.usable_bytes, limit_label(name)
    needed = use.needed_bytes
    if not capacity or usable is None:
        size = sign + size_text(needed)
        figure: str = tr("absent") if capacity == 0 else tr("{size} of ?", size=size)
        tip: str = tr("{buffer}: {needed:,} bytes are needed", buffer=label, needed=needed)
        return fact(area, label, figure, "error" if capacity == 0 else "warning", tip)
    ink = "error" if use.overflows else "warning" if use.is_past_usable else "ink"
    tip = tr(
        "{buffer}: {needed:,} of {capacity:,} bytes", buffer=label, needed=needed, capacity=capacity
    )
    if usable < capacity:
        tip += "\n" + tr("A kernel may use {usable:,}", usable=usable)
    figure = _fraction_text(needed, capacity, sign)
    room = Area(area.x, area.y + LINE + 1, area.width, area.height - LINE - 4)
    # The box is the capacity. It shrinks once an overflow would no longer fit to scale.
    last = max((segment.end for segment in use.segments), default=1) or 1
    box = room._replace(width=max(room.width * min(1 - OVERFLOW_SHARE, capacity / last), 1.5))
    bar = capacity_bar(label, needed, use.segments, capacity, usable, box, room.right)
    if text_width(f"{label}{figure}", SMALL) + 4 > area.width:
        label = short_label(name)
    return [*fact(area, label, figure, ink, tip), *bar]


def check_line(area: Area, check: Check) -> list[Shape]:
    """One demand of a Vulkan device, with its sign."""
    (sign, ink), rest = SIGNS[check.verdict], Area(area.x + 13, area.y, area.width - 13, LINE)
    name, figure = check.label, _check_figure(check)
    if figure and area.width < WIDE:
        name = short_label(check.name)
    if text_width(f"{name}{figure}", SMALL) + 4 > rest.width and isinstance(check.limit, str):
        figure = ""
    tip = f"{labelled(check.label, check.amounts())}\n{check.reason}"
    return [
        Label(SMALL._replace(ink=ink, bold=True), (area.x, area.y + LINE / 2), sign),
        *fact(rest, name, figure, "ink" if check.verdict == "fits" else ink),
        Box(Style(), area._replace(height=LINE), tip),
    ]


def _check_figure(check: Check) -> str:
    if isinstance(check.asked, str) or isinstance(check.limit, str):
        return "" if check.verdict == "fits" else str(check.limit)
    if check.in_bytes:
        return _fraction_text(check.asked, check.limit)
    if check.limit < 10**5:
        return f"{check.asked:,}/{check.limit:,}"
    return tr("{asked:,}/many", asked=check.asked)
