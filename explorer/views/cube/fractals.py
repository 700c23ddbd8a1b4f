"""One matrix as a grid of fractals, above a strip that has them in the order of memory."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.layout import Layout, Pair
from explorer.engine.memory import WRITTEN, Memory
from explorer.engine.overlap import Runs
from explorer.engine.tensor import Tensor
from explorer.messages import tr
from explorer.render.dimensions import extent_text
from explorer.render.palette import VALUE_PAINTS
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Line,
    Shape,
    Style,
    shortened,
    text_width,
)
from explorer.text import counted, range_text

UNDEFINED, PADDING, DATA = range(3)
PAINT_OF = {UNDEFINED: "padding", PADDING: "filler"}
TITLE_HEIGHT, STRIP_HEIGHT, FOOTER_HEIGHT = 38, 20, 66
MAX_FRACTALS_DRAWN = 256
_NAME = TEXT._replace(size=14, bold=True)


class Pane(NamedTuple):
    tensor: Tensor
    address: int  # of the matrix's first element
    layout: Layout
    cut: Pair  # its fractal or, if it is a plain matrix, that of the other end of the copy
    touched: Runs
    outline: Style
    paints: dict[int, str]  # of the fractals that were loaded from elsewhere, by address


class Fractal(NamedTuple):
    """One fractal."""

    rows: range
    columns: range
    start: int  # the addresses of its first byte, and after its last
    end: int
    paint: str


def pane_shapes(
    pane: Pane, memory: Memory, area: Area, cell: tuple[float, float], brief: bool
) -> list[Shape]:
    """`cell` is the height and width of an element. A `brief` pane has no strip."""
    layout, tensor = pane.layout, pane.tensor
    (rows, columns), name = (
        layout.shape,
        tr("{tensor} in {buffer}", tensor=tensor.name, buffer=tensor.buffer),
    )
    about = f"{layout.name}, {rows} × {columns} {tensor.dtype.name.removeprefix('float8_')}"
    shapes: list[Shape] = [
        Label(_NAME, (area.x, area.y + 9), shortened(name, _NAME, area.width)),
        Label(SMALL, (area.x, area.y + 26), shortened(about, SMALL, area.width)),
    ]
    kinds, fractals = _kinds(pane, memory), list(fractals_of(pane))

    def placed(rows: range, columns: range) -> Area:
        x, y = area.x + columns.start * cell[1], area.y + TITLE_HEIGHT + rows.start * cell[0]
        return Area(x, y, len(columns) * cell[1], len(rows) * cell[0])

    in_memory = sorted(fractals, key=lambda fractal: fractal.start)
    touched = [fractal for fractal in fractals if pane.touched.covers(fractal.start, fractal.end)]
    is_plain = layout.is_plain
    for number, fractal in enumerate(in_memory):
        frame = placed(fractal.rows, fractal.columns)
        for kind, own_rows, own_columns in _rectangles(kinds, fractal):
            shapes.append(
                Box(Style(fill=PAINT_OF.get(kind, fractal.paint)), placed(own_rows, own_columns))
            )
        edge = Style(ink="soft", dash=(2, 2) if is_plain else (), layer=2)
        shapes.append(Box(edge, frame, _tip(pane, fractal, None if is_plain else number)))
        shapes += [] if is_plain else _badge(frame, str(number))
    whole = placed(range(kinds.shape[0]), range(kinds.shape[1]))
    shapes += _rules(whole, kinds.shape)
    frames = (
        [whole] if len(touched) == len(fractals) else [placed(p.rows, p.columns) for p in touched]
    )
    shapes += [Box(pane.outline, frame) for frame in frames]
    if not brief:
        footer = area._replace(y=area.bottom - FOOTER_HEIGHT + 4)
        shapes += (
            _plain_footer(pane, footer) if is_plain else _strip(pane, in_memory, kinds, footer)
        )
    return shapes


def _kinds(pane: Pane, memory: Memory) -> Array:
    """For each element, whether it is data, padding that holds a value, or neither."""
    layout, size = pane.layout, pane.tensor.dtype.itemsize
    validity = (
        memory[pane.tensor.allocation.place]
        .span(pane.address, pane.address + layout.size * size)
        .validity
    )
    rows, columns = np.ogrid[: layout.padded[0], : layout.padded[1]]
    inside = (rows < layout.shape[0]) & (columns < layout.shape[1])
    is_real = validity[layout.position(rows, columns) * size] == WRITTEN
    return np.where(is_real, np.where(inside, DATA, PADDING), UNDEFINED)


def fractals_of(pane: Pane) -> Iterator[Fractal]:
    layout, size = pane.layout, pane.tensor.dtype.itemsize
    padded, cut = layout.padded, pane.cut
    if padded[0] * padded[1] > MAX_FRACTALS_DRAWN * cut[0] * cut[1]:
        cut = padded
    tops, lefts = range(0, padded[0], cut[0]), range(0, padded[1], cut[1])
    for down, top in enumerate(tops):
        for across, left in enumerate(lefts):
            rows, columns = range(top, padded[0])[: cut[0]], range(left, padded[1])[: cut[1]]
            first, last = layout.position(top, left), layout.position(rows[-1], columns[-1])
            start, index = pane.address + int(first) * size, down * len(lefts) + across
            paint = pane.paints.get(start, VALUE_PAINTS[index % len(VALUE_PAINTS)])
            yield Fractal(rows, columns, start, pane.address + (int(last) + 1) * size, paint)


def _rectangles(kinds: Array, fractal: Fractal) -> Iterator[tuple[int, range, range]]:
    """A fractal as few rectangles as rows that are alike allow, each of one kind."""
    own = kinds[
        fractal.rows.start : fractal.rows.stop, fractal.columns.start : fractal.columns.stop
    ]
    top = fractal.rows.start
    for row, alike in groupby(own.astype(np.uint8), key=np.ndarray.tobytes):
        left, height = fractal.columns.start, len(list(alike))
        for kind, run in groupby(row):
            width = len(list(run))
            yield kind, range(top, top + height), range(left, left + width)
            left += width
        top += height


def _rules(area: Area, shape: tuple[int, ...]) -> list[Shape]:
    """Lines between the elements, if they are large enough to count."""
    height, width, style = (
        area.height / shape[0],
        area.width / shape[1],
        Style(ink="paper", line=0.5, layer=1),
    )
    if min(height, width) < 4:
        return []
    ys, xs = (
        (area.y + i * height for i in range(1, shape[0])),
        (area.x + i * width for i in range(1, shape[1])),
    )
    return [
        *(Line(style, ((area.x, y), (area.right, y))) for y in ys),
        *(Line(style, ((x, area.y), (x, area.bottom))) for x in xs),
    ]


def _badge(frame: Area, text: str) -> list[Shape]:
    style = TEXT._replace(size=13, bold=True, align="center", layer=5)
    width = text_width(text, style) + 6
    if width + 2 > frame.width or frame.height < 18:
        return []
    x, y = frame.centre
    disc = Box(Style(fill="paper", ink="soft", layer=4), Area(x - width / 2, y - 8, width, 16))
    return [disc, Label(style, (x, y), text)]


def _tip(pane: Pane, fractal: Fractal, number: int | None) -> str:
    extent = extent_text(fractal.rows, fractal.columns)
    if number is None:
        return extent
    where = tr(
        "Fractal {number}: {buffer} {addresses}",
        number=number,
        buffer=pane.tensor.buffer,
        addresses=range_text(fractal.start, fractal.end),
    )
    return f"{where}\n{extent}"


def _strip(pane: Pane, in_memory: list[Fractal], kinds: Array, area: Area) -> list[Shape]:
    width = min(area.width / len(in_memory), 34)
    shapes: list[Shape] = [Label(SMALL, (area.x, area.y + 8), tr("the order in memory"))]
    for number, fractal in enumerate(in_memory):
        frame = Area(area.x + number * width, area.y + 18, width, STRIP_HEIGHT)
        is_empty = not kinds[fractal.rows.start, fractal.columns.start]
        style = Style(
            fill="padding" if is_empty else fractal.paint, ink="soft" if width > 4 else ""
        )
        shapes.append(Box(style, frame, _tip(pane, fractal, number)))
        digits = Style(ink="ink" if is_empty else "digit", size=12, align="center", layer=3)
        if text_width(str(len(in_memory) - 1), digits) + 3 < width:
            shapes.append(Label(digits, frame.centre, str(number)))
    share = 1 - pane.layout.shape[0] * pane.layout.shape[1] / kinds.size
    size = counted(kinds.size * pane.tensor.dtype.itemsize, "byte")
    text = tr("{size}, {share:.0%} padding", size=size, share=share)
    return [*shapes, Label(TEXT._replace(size=12), (area.x, area.y + 52), text)]


def _plain_footer(pane: Pane, area: Area) -> list[Shape]:
    (rows, columns), size = pane.layout.shape, pane.tensor.dtype.itemsize
    down, across = (counted(step * size, "byte") for step in pane.layout.within)
    order, pitch = tr("in memory, row after row"), tr("a row every {size}", size=down)
    if pane.layout.name == "DN":
        order, pitch = tr("in memory, by columns"), tr("a column every {size}", size=across)
    return [
        Label(SMALL, (area.x, area.y + 8), order),
        Label(SMALL, (area.x, area.y + 28), pitch),
        Label(
            TEXT._replace(size=12), (area.x, area.y + 52), counted(rows * columns * size, "byte")
        ),
    ]
