"""A map of an output, in which a cell is one element or a patch of them."""

from collections.abc import Callable
from math import isqrt

import numpy as np

from explorer.analysis.diff.result import Diff
from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import Array
from explorer.messages import sentences, tr
from explorer.render.legend import box_legend
from explorer.render.shapes import SMALL, Area, Box, Label, Shape, Style, text_width
from explorer.trace.writers import NO_WRITER

MAX_ROWS, MAX_COLUMNS, MAX_CELL_SIDE = 24, 64, 30
AXIS_WIDTH, AXIS_HEIGHT, LEGEND_HEIGHT = 58, 16, 22
_RIGHT = Style(fill="filler", ink="paper")
_ALL = Style(fill="error", ink="paper")
_SOME = Style(fill="overflow", ink="error", layer=1)
_UNWRITTEN = Style(fill="padding", ink="error", layer=1)
_CURRENT = Style(ink="ink", line=2, layer=2)


class OutputMap:
    """Rows are those of the last axis. A flat tensor is folded, and its rows go by flat index."""

    def __init__(self, diff: Diff, area: Area) -> None:
        self._diff, self._area, size = diff, area, diff.is_wrong.size
        self._columns = diff.is_wrong.shape[-1]
        self._is_folded = self._columns in (1, size)
        if self._is_folded:
            self._columns = max(2 ** isqrt(4 * size).bit_length(), 16)
            self._columns = min(self._columns, size)
        self._rows = ceil_div(size, self._columns)
        # How many rows and columns of elements a cell stands for.
        self._patch = ceil_div(self._rows, MAX_ROWS), ceil_div(self._columns, MAX_COLUMNS)
        self._down, self._across = map(ceil_div, (self._rows, self._columns), self._patch)
        self._width = min((area.width - AXIS_WIDTH) / self._across, MAX_CELL_SIDE)
        room = area.height - AXIS_HEIGHT - LEGEND_HEIGHT
        self._height = min(room / self._down, MAX_CELL_SIDE)

    def shapes(self, step_of: Callable[[int], int]) -> list[Shape]:
        """`step_of` gives the step of an instruction."""
        diff = self._diff
        wrong, unreal = self._by_cell(diff.is_wrong), self._by_cell(diff.is_wrong & ~diff.is_real)
        totals = self._by_cell(np.ones_like(diff.is_wrong)).sum(axis=2)
        counts, firsts, all_unreal = wrong.sum(axis=2), wrong.argmax(axis=2), unreal.sum(axis=2)
        cells: list[Shape] = []
        for row, column in np.argwhere(totals).tolist():
            count, total = int(counts[row, column]), int(totals[row, column])
            index, area = self._index(row, column, firsts[row, column]), self._cell(row, column)
            if not count:
                cells.append(Box(_RIGHT, area, tr("from {element}", element=diff.label(index))))
                continue
            style = _ALL if count == total else _SOME
            style = _UNWRITTEN if all_unreal[row, column] == count else style
            share = tr("Wrong: {count:,} of {total:,}.", count=count, total=total)
            tip = sentences(share if total > 1 else "", diff.values_text(index))
            writer = int(diff.writers.flat[index])
            cells.append(Box(style, area, tip, () if writer == NO_WRITER else (step_of(writer),)))
        return cells + self._axes() + self._legend()

    def marker(self, index: int) -> list[Shape]:
        """An outline around the cell that has an element."""
        row, column = divmod(index, self._columns)
        return [Box(_CURRENT, self._cell(row // self._patch[0], column // self._patch[1]))]

    def _by_cell(self, flags: Array) -> Array:
        """Indexed by a cell's row, its column, and the element within it."""
        high, wide = self._patch
        flat = np.pad(flags.ravel(), (0, self._down * high * self._columns - flags.size))
        grid = flat.reshape(-1, self._columns)
        grid = np.pad(grid, ((0, 0), (0, self._across * wide - self._columns)))
        patches = grid.reshape(self._down, high, self._across, wide).swapaxes(1, 2)
        return patches.reshape(self._down, self._across, -1)

    def _index(self, row: int, column: int, within: int) -> int:
        high, wide = self._patch
        return int((row * high + within // wide) * self._columns + column * wide + within % wide)

    def _cell(self, row: int, column: int) -> Area:
        x, y = self._area.x + AXIS_WIDTH, self._area.y + AXIS_HEIGHT
        return Area(x + column * self._width, y + row * self._height, self._width, self._height)

    def _axes(self) -> list[Shape]:
        high, wide = self._patch
        labels: list[Shape] = []
        for row in range(0, self._down, ceil_div(15, int(self._height))):
            cell, number = (
                self._cell(row, 0),
                row * high * (self._columns if self._is_folded else 1),
            )
            at = cell.x - 4, cell.centre[1]
            labels.append(Label(SMALL._replace(align="right", size=11), at, str(number)))
        every = 2 ** int(text_width(f"+{self._columns} ", SMALL) / self._width).bit_length()
        for column in range(0, max(self._across - every // 2, 1), every):
            cell, text = self._cell(0, column), "+" * self._is_folded + str(column * wide)
            labels.append(Label(SMALL._replace(size=11), (cell.x + 1, cell.y - 8), text))
        return labels

    def _legend(self) -> list[Shape]:
        high, wide = self._patch
        keys = [(tr("right"), _RIGHT), (tr("wrong"), _ALL), (tr("no real value"), _UNWRITTEN)]
        if high * wide > 1:
            keys.insert(2, (tr("partly wrong"), _SOME))
            keys.append((tr("a cell is {rows:,} × {columns:,}", rows=high, columns=wide), Style()))
        top = self._cell(self._down, 0).y + LEGEND_HEIGHT / 2 - 3
        return box_legend(keys, Area(self._area.x, top, 12, 12), indent=4, gap=10)
