"""The reads and writes in one panel. They are drawn on a grid of pixels first, so the number of
shapes depends on the size of the picture, and not on the length of the run."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.space.byte_sets import bytes_below
from explorer.engine.overlap import Runs
from explorer.render.shapes import Area, Box, Style
from explorer.views.map.axis import TimeAxis
from explorer.views.map.layout import AREA, Panel

READ, WRITE, BOTH = "heat2", "write", "heat3"  # They differ in lightness, in either theme.
MAX_MARKS, MAX_TARGETS = 4000, 1500  # for the whole picture; past that, the grid is made coarser
MIN_MARK_HEIGHT = 5
NOTHING = -1

Grid = NDArray[np.int32]


def bytes_in_rows(runs: Runs, panel: Panel) -> NDArray[np.int64]:
    """For each row of pixels, how many of its bytes are in a set."""
    starts, ends = panel.pixel_rows
    return bytes_below(runs, ends) - bytes_below(runs, starts)


def _grids(panel: Panel, axis: TimeAxis) -> Grid:
    """For reads and then for writes, an instruction that touches each pixel."""
    accesses = panel.buffer.accesses
    tops, bottoms = panel.rows_of(*accesses.spans)
    starts, ends = axis.times.of_instructions(accesses.instructions)
    shown = (tops < bottoms) & axis.shows(starts, ends)
    columns = (
        accesses.numbers[shown],
        tops[shown],
        bottoms[shown],
        *axis.columns(starts[shown], ends[shown]),
    )
    # A loop repeats an access many times within one column of pixels, and the last will do.
    places = zip(*(each.tolist() for each in columns), strict=True)
    latest = dict(zip(places, accesses.instructions[shown].tolist(), strict=True))

    @cache
    def rows_with_gaps(number: int) -> NDArray[np.intp]:
        return np.flatnonzero(bytes_in_rows(accesses.footprints[number].runs(), panel))

    grids = np.full((2, int(panel.plot.height), axis.width), NOTHING, np.int32)
    for (number, top, bottom, left, right), instruction in latest.items():
        shape, _, is_write = accesses.footprints[number]
        rows = slice(top, bottom) if shape.is_one_run else rows_with_gaps(number)
        grids[int(is_write), rows, left:right] = instruction
    for top, bottom in pairwise(y - panel.edges_y[0] for y in panel.edges_y):
        _enlarge_slivers(grids[:, top:bottom])
    return grids


def _enlarge_slivers(grids: Grid) -> None:
    """A few bytes of a large tensor would be a hairline, so they take the empty rows beside them.

    Marks that have others near them stay as they are, and so a stride keeps its gaps.
    """
    above, below, reach = slice(None, -1), slice(1, None), 2 * MIN_MARK_HEIGHT
    for source, target in ((above, below), (below, above)):
        for _ in range(MIN_MARK_HEIGHT - 1):
            is_touched = (grids != NOTHING).any(axis=0)
            totals = np.pad(is_touched, ((reach + 1, reach), (0, 0))).cumsum(axis=0)
            nearby = totals[2 * reach + 1 :] - totals[: len(is_touched)]
            grows = (is_touched & (nearby < MIN_MARK_HEIGHT))[source] & ~is_touched[target]
            if not grows.any():
                break
            grids[:, target][:, grows] = grids[:, source][:, grows]


class Marks:
    def __init__(self, panel: Panel, axis: TimeAxis) -> None:
        self._panel, self._grids = panel, _grids(panel, axis)
        self._share = panel.plot.width * panel.plot.height / (AREA.width * AREA.height)

    def boxes(self) -> Iterator[Box]:
        def found(cell_width: int) -> list[tuple[Area, int]]:
            reads, writes = _coarser(self._grids, cell_width) != NOTHING
            return list(_rectangles(reads + 2 * writes - 1, cell_width))

        for area, kind in _finest(found, MAX_MARKS * self._share):
            yield Box(Style(fill=(READ, WRITE, BOTH)[kind], layer=1), self._placed(area))

    def targets(self) -> list[tuple[Area, int]]:
        """Areas to click on, each with an instruction that touches it."""
        grid = np.where(self._grids[1] == NOTHING, self._grids[0], self._grids[1])
        edges = [y - self._panel.edges_y[0] for y in self._panel.edges_y]

        def found(cell_width: int) -> list[tuple[Area, int]]:
            cells = _coarser(grid, cell_width)
            if cell_width > 1:  # One instruction then stands for all in a cell of a segment.
                for top, bottom in pairwise(edges):
                    rows = cells[top:bottom]
                    is_touched = rows != NOTHING
                    is_between = (
                        np.maximum.accumulate(is_touched)
                        & np.maximum.accumulate(is_touched[::-1])[::-1]
                    )
                    rows[:] = np.where(is_between, rows.max(axis=0), NOTHING)
            return list(_rectangles(cells, cell_width))

        return [(self._placed(a), index) for a, index in _finest(found, MAX_TARGETS * self._share)]

    def _placed(self, area: Area) -> Area:
        plot = self._panel.plot
        width = min(area.width, plot.width - area.x)
        return Area(plot.x + area.x, plot.y + area.y, width, area.height)


def _finest(found: Callable[[int], list[tuple[Area, int]]], most: float) -> list[tuple[Area, int]]:
    """What is found with the narrowest cells that give no more than `most`."""
    for cell_width in (1, 2, 4, 6, 9, 14, 24):
        if len(rectangles := found(cell_width)) <= most:
            break
    return rectangles


def _coarser(grid: Grid, cell_width: int) -> Grid:
    return np.maximum.reduceat(grid, np.arange(0, grid.shape[-1], cell_width), axis=-1)


def _rectangles(grid: Grid, cell_width: int) -> Iterator[tuple[Area, int]]:
    """Areas of one value, which together cover every cell that has something."""
    open_since: dict[tuple[int, int, int], int] = {}
    padded = np.pad(grid, 1, constant_values=NOTHING)
    for y in np.flatnonzero((padded[1:] != padded[:-1]).any(axis=1)).tolist():
        row = padded[y + 1]
        edges, values = np.flatnonzero(row[1:] != row[:-1]).tolist(), row[1:].tolist()
        runs = [(a, b, values[a]) for a, b in pairwise(edges) if values[a] != NOTHING]
        still_open = {run: open_since.pop(run, y) for run in runs}
        for (left, right, value), top in open_since.items():
            yield Area(left * cell_width, top, (right - left) * cell_width, y - top), value
        open_since = still_open
