"""Strides, drawn as labelled spans from one block's start to the next."""

from explorer.hardware.buffers import BLOCK_BYTES
from explorer.render.shapes import (
    Area,
    Box,
    Label,
    Line,
    Shape,
    Style,
    arrow,
    shortened,
    text_width,
)
from explorer.views.memory.grids import RULER_HEIGHT, Lane, Page

_LINE = Style(ink="stride", line=1.5, layer=2)
_TEXT = Style(ink="stride", size=13, layer=3)


def block_span(lane: Lane, start: int, block: int) -> list[Shape]:
    """The stride into `block` of the repeat that begins at address `start`, above the cells."""
    stride = lane.operand.pattern.burst_stride
    text = f"{lane.operand.block_stride_name} = {stride // BLOCK_BYTES:,}"
    earlier = start + max(block - 1, 0) * stride
    y = lane.grid.y - RULER_HEIGHT / 2 - lane.row_gap + 3
    return _along_row(lane, earlier, earlier + stride, y, text)


def repeat_span(lane: Lane, page: Page, start: int, is_first: bool) -> list[Shape]:
    """The stride into the repeat that begins at `start`, or out of it if it is the first."""
    stride = lane.operand.pattern.repeat_stride
    amount = f"{stride // BLOCK_BYTES:,}" if stride % BLOCK_BYTES == 0 else f"{stride:,} B"
    name = lane.operand.repeat_stride_name
    forward = is_first or (lane.cell(page, start + stride) and not lane.cell(page, start - stride))
    earlier = start if forward else start - stride
    if lane.has_repeat_ruler:
        y = lane.grid.y + len(page) * lane.row_height + RULER_HEIGHT / 2 - lane.row_gap / 2
        return _along_row(lane, earlier, earlier + stride, y, f"{name} = {amount}")
    cells = lane.cell(page, earlier), lane.cell(page, earlier + stride)
    return _across_rows(lane, *cells, name, amount)


def _along_row(lane: Lane, earlier: int, later: int, y: float, text: str) -> list[Shape]:
    """A span between two columns. If it goes on to another row, it leaves right and enters left."""
    grid, width = lane.grid, text_width(text, _TEXT) + 12
    x0, x1 = (_column_centre(lane, address) for address in (earlier, later))
    shapes: list[Shape] = [Line(_LINE, ((x0, y - 5), (x0, y + 5)))]
    if lane.row_of(earlier) == lane.row_of(later):
        shapes += arrow(_LINE, (x0, y), (x1, y)) if later > earlier else []
        clearings = [(x1, grid.right), (x0 - width - 1, x0)]
    elif x0 == x1:
        shapes = arrow(_LINE, (x0, y - 7), (x0, y + 7))
        clearings = [(x1 + 2, grid.right), (x0 - width - 3, x0)]
    else:
        # Two heights, because the two pieces may cover the same columns.
        shapes.append(Line(_LINE, ((x0, y - 3), (grid.right, y - 3))))
        shapes += arrow(_LINE, (grid.x, y + 3), (x1, y + 3))
        clearings = [(x1, x0)]
    for left, right in clearings:
        if right - left >= width and left >= lane.area.x:
            return [*shapes, Label(_TEXT, (left + 6, y), text)]
    # No room beside the span, so the label interrupts it, as on a technical drawing.
    left = min(max((x0 + x1 - width) / 2, grid.x + 10), grid.right - width - 10)
    backing = Box(Style(fill="paper", layer=3), Area(left, y - 8, width, 16))
    return [*shapes, backing, Label(_TEXT, (left + 6, y), text)]


def _column_centre(lane: Lane, address: int) -> float:
    cell = lane.cell((lane.row_of(address),), address)
    return cell.centre[0] if cell else lane.grid.x


def _across_rows(
    lane: Lane, earlier: Area | None, later: Area | None, name: str, amount: str
) -> list[Shape]:
    """A span in the right margin. An end that is off the page is drawn at the page's edge."""
    grid, x = lane.grid, lane.grid.right + 14
    y0 = earlier.centre[1] if earlier else grid.y
    y1 = later.centre[1] if later else grid.bottom - lane.row_gap / 2
    shapes: list[Shape] = [Line(_LINE, ((x - 4, y0), (x + 4, y0)))] if earlier else []
    if y1 - y0 > 6:
        shapes += arrow(_LINE, (x, y0), (x, y1))
    style = _TEXT._replace(size=12)
    head, plus, tail = name.partition(" + ")
    lines = [head, f"+ {tail}", f"= {amount}"] if plus else [name, f"= {amount}"]
    # Centred on the span, but never below the lane.
    top = min((y0 + y1) / 2 - 7 * (len(lines) - 1), lane.area.bottom - 14 * len(lines) + 6)
    return shapes + [
        Label(style, (x + 7, top + 14 * index), shortened(line, style, lane.area.right - x))
        for index, line in enumerate(lines)
    ]
