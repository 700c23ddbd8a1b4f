"""Where the bytes of a tensor lie in the picture. Every rectangle is exact: nothing is sampled."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.pattern import Offsets
from explorer.views.cores.writers import Pieces, WrittenTensor

MAX_LINES = 12  # of a tensor that is wrapped like text; each then has room for a core's name
MAX_RECTANGLES = 384  # on one page, so that each has room for a number
MIN_LINE_BYTES = 64


class Rectangle(NamedTuple):
    """Bytes `left` up to `right` of the lines from `top` up to `bottom`."""

    top: int
    bottom: int
    left: int
    right: int
    writer: int


class Page(NamedTuple):
    """The bytes of a tensor from `start` up to `end`, in lines of `line_bytes`."""

    start: int
    end: int
    line_bytes: int

    @property
    def lines(self) -> int:
        return ceil_div(self.end - self.start, self.line_bytes)

    def rectangles(self, pieces: Pieces) -> Iterator[Rectangle]:
        return (Rectangle(*row) for row in self.table(pieces).tolist())

    def table(self, pieces: Pieces) -> Offsets:
        """A row for each rectangle."""
        inside = (pieces.ends > self.start) & (pieces.starts < self.end)
        starts, ends = (side[inside].clip(self.start, self.end) - self.start for side in pieces[:2])
        return _stacked(_cut_at_lines(starts, ends, pieces.writers[inside], self.line_bytes))


def _cut_at_lines(starts: Offsets, ends: Offsets, writers: Offsets, width: int) -> Offsets:
    """Each run is the end of one line, some whole lines, and the start of another."""
    head_ends = np.minimum(-(-starts // width) * width, ends)
    tail_starts = np.maximum(ends // width * width, head_ends)
    firsts = np.concatenate([starts, head_ends, tail_starts])
    lasts = np.concatenate([head_ends, tail_starts, ends]) - 1
    columns = (firsts // width, lasts // width + 1, firsts % width, lasts % width + 1)
    table: Offsets = np.column_stack([*columns, np.tile(writers, 3)])[firsts <= lasts]
    return table


def _stacked(table: Offsets) -> Offsets:
    """Rectangles of one writer that stand exactly on each other become one."""
    if not len(table):
        return table
    table = table[np.lexsort(table.T)]
    goes_on = (table[1:, 2:] == table[:-1, 2:]).all(axis=1) & (table[1:, 0] == table[:-1, 1])
    stacked: Offsets = table[np.append(True, ~goes_on)]
    stacked[:, 1] = table[np.append(~goes_on, True), 1]
    return stacked


class Layout:
    """Cores that share out columns are seen best in a matrix. Otherwise it is wrapped like text."""

    def __init__(self, tensor: WrittenTensor) -> None:
        allocation, final = tensor.allocation, tensor.final
        self._item_bytes = allocation.dtype.itemsize
        self.row_bytes = _row_bytes(tensor)
        self._share_bytes = int(final.ends[0])  # most often, what each core writes in one piece
        whole = Page(0, tensor.size, self.row_bytes)
        as_matrix, wrapped = len(whole.table(final)), len(self._wrap(0, tensor.size).table(final))
        self._is_matrix = self.row_bytes > self._item_bytes and 2 * as_matrix < wrapped
        pages = ceil_div(as_matrix if self._is_matrix else len(final.starts), MAX_RECTANGLES)
        starts = final.starts[:: ceil_div(len(final.starts), pages)]
        unit = self.row_bytes if self._is_matrix or whole.lines > pages else self._item_bytes
        self._edges: list[int] = [*np.unique(starts // unit * unit).tolist(), tensor.size]

    @property
    def page_count(self) -> int:
        return len(self._edges) - 1

    def page(self, offset: int) -> Page:
        """The one that holds a byte."""
        number = min(max(bisect_right(self._edges, offset), 1), self.page_count)
        start, end = self._edges[number - 1 : number + 1]
        return Page(start, end, self.row_bytes) if self._is_matrix else self._wrap(start, end)

    def _wrap(self, start: int, end: int) -> Page:
        """Where it can, a line holds whole rows and whole shares, so that the cores line up."""
        least = ceil_div(end - start, MAX_LINES)
        has_rows = self.row_bytes > self._item_bytes and start % self.row_bytes == 0
        unit = self.row_bytes if has_rows else MIN_LINE_BYTES
        if self._share_bytes <= least and self._share_bytes % unit == 0:
            unit = self._share_bytes
        elif not has_rows:
            unit = max(unit, 1 << (least - 1).bit_length())
        return Page(start, end, min(ceil_div(least, unit) * unit, end - start))


def _row_bytes(tensor: WrittenTensor) -> int:
    """From its shape or, if it is flat, from a strided store. One element if it has no rows."""
    allocation, item_bytes = tensor.allocation, tensor.allocation.dtype.itemsize
    if allocation.shape and allocation.shape[-1] * item_bytes < tensor.size:
        return allocation.shape[-1] * item_bytes
    strided = (store.runs.starts for store in tensor.stores if len(store.runs.starts) > 1)
    stride = next((int(starts[1] - starts[0]) for starts in strided), item_bytes)
    return item_bytes if stride % item_bytes or tensor.size % stride else stride
