"""Strides, drawn as labelled spans from one block's start to the next."""

import re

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
from explorer.views.memory.grids import RULER_HEIGHT, Grid, Page

_LINE = Style(ink="stride", line=1.5, layer=2)
_TEXT = Style(ink="stride", size=13, layer=3)


def block_span(grid: Grid, start: int, block: int) -> list[Shape]:
    """The stride into `block` of the repeat that begins at address `start`, above the cells."""
    stride = grid.operand.pattern.burst_stride
    text = f"{grid.operand.block_stride_name} = {stride // BLOCK_BYTES:,}"
    earlier = start + max(block - 1, 0) * stride
    y = grid.cells_area.y - RULER_HEIGHT / 2 - grid.row_gap + 3
    return _along_row(grid, earlier, earlier + stride, y, text)


def repeat_span(grid: Grid, page: Page, start: int, is_first: bool) -> list[Shape]:
    """The stride into the repeat that begins at `start`, or out of it if it is the first."""
    stride = grid.operand.pattern.repeat_stride
    amount = f"{stride // BLOCK_BYTES:,}" if stride % BLOCK_BYTES == 0 else f"{stride:,} B"
    name = str(grid.operand.repeat_stride_name)
    forward = is_first or (grid.cell(page, start + stride) and not grid.cell(page, start - stride))
    earlier = start if forward else start - stride
    if grid.has_repeat_ruler:
        y = grid.cells_area.y + len(page) * grid.row_height + RULER_HEIGHT / 2 - grid.row_gap / 2
        return _along_row(grid, earlier, earlier + stride, y, f"{name} = {amount}")
    cells = grid.cell(page, earlier), grid.cell(page, earlier + stride)
    return _across_rows(grid, len(page), *cells, name, amount)


def _along_row(grid: Grid, earlier: int, later: int, y: float, text: str) -> list[Shape]:
    """A span between two columns. If it goes on to another row, it leaves right and enters left."""
    cells_area, width = grid.cells_area, text_width(text, _TEXT) + 12
    x0, x1 = (_column_centre(grid, address) for address in (earlier, later))
    shapes: list[Shape] = [Line(_LINE, ((x0, y - 5), (x0, y + 5)))]
    if grid.row_of(earlier) == grid.row_of(later):
        shapes += arrow(_LINE, (x0, y), (x1, y)) if later > earlier else []
        clearings = [(x1, cells_area.right), (x0 - width - 1, x0)]
    elif x0 == x1:
        shapes = arrow(_LINE, (x0, y - 7), (x0, y + 7))
        clearings = [(x1 + 2, cells_area.right), (x0 - width - 3, x0)]
    else:
        # Two heights, because the two pieces may cover the same columns.
        shapes.append(Line(_LINE, ((x0, y - 3), (cells_area.right, y - 3))))
        shapes += arrow(_LINE, (cells_area.x, y + 3), (x1, y + 3))
        clearings = [(x1, x0)]
    for left, right in clearings:
        if right - left >= width and left >= grid.area.x:
            return [*shapes, Label(_TEXT, (left + 6, y), text)]
    # No room beside the span, so the label interrupts it, as on a technical drawing.
    left = min(max((x0 + x1 - width) / 2, cells_area.x + 10), cells_area.right - width - 10)
    backing = Box(Style(fill="paper", layer=3), Area(left, y - 8, width, 16))
    return [*shapes, backing, Label(_TEXT, (left + 6, y), text)]


def _column_centre(grid: Grid, address: int) -> float:
    cell = grid.cell((grid.row_of(address),), address)
    return cell.centre[0] if cell else grid.cells_area.x


def _across_rows(
    grid: Grid, rows: int, earlier: Area | None, later: Area | None, name: str, amount: str
) -> list[Shape]:
    """A span in the right margin. An end that is off the page is drawn at the page's edge."""
    cells_area, x = grid.cells_area, grid.cells_area.right + 14
    y0 = earlier.centre[1] if earlier else cells_area.y
    y1 = later.centre[1] if later else cells_area.y + rows * grid.row_height - grid.row_gap / 2
    shapes: list[Shape] = []
    if y1 - y0 > 6:  # Without its arrow, the tick would read as a minus sign.
        shapes += [Line(_LINE, ((x - 4, y0), (x + 4, y0)))] if earlier else []
        shapes += arrow(_LINE, (x, y0), (x, y1))
    style = _TEXT._replace(size=12)
    head, plus, tail = name.partition(" + ")
    lines = [head, f"+ {tail}", f"= {amount}"] if plus else [name, f"= {amount}"]
    if not plus and shortened(name, style, grid.area.right - x) != name:
        # A long name such as dstRepeatSize is broken before its last word.
        start, last = re.split(r"(?=[A-Z][a-z]*$)|$", name, maxsplit=1)
        lines = [start, f"{last} = {amount}".strip()]
    # Centred on the span, but never below the grid.
    top = min((y0 + y1) / 2 - 7 * (len(lines) - 1), grid.area.bottom - 14 * len(lines) + 6)
    return shapes + [
        Label(style, (x + 7, top + 14 * index), shortened(line, style, grid.area.right - x))
        for index, line in enumerate(lines)
    ]
