"""The operation that takes a matrix from one layout to another, as a transposing copy does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from explorer.engine.layout import Layout
from explorer.engine.memory import WRITTEN
from explorer.engine.moves import Move, Operation
from explorer.engine.pattern import Bytes, Offsets

NO_SOURCE = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Relayout(Operation):
    """Both layouts count within one repeat's row of bytes. The rest of dst's row gets zeros."""

    read: Layout
    written: Layout

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return self._gathered(move, sources[0], 0)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return self._gathered(move, sources[0], WRITTEN)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        origins = self._origins(move)[positions]
        return np.unique(origins[origins != NO_SOURCE])

    def _gathered(self, move: Move, rows: Bytes, fill: int) -> Bytes:
        with_fill_last = np.pad(rows, ((0, 0), (0, 1)), constant_values=fill)
        return with_fill_last.take(self._origins(move), axis=1)

    def _origins(self, move: Move) -> Offsets:
        dst = move.dst
        return origins(self.read, self.written, dst.tensor.dtype.itemsize, dst.pattern.row_bytes)


@lru_cache(maxsize=32)  # Each takes eight times its matrix, which is too much to keep with a plan.
def origins(read: Layout, written: Layout, element_bytes: int, row_bytes: int) -> Offsets:
    """For each byte of dst's row, the byte of the source's row that it comes from."""
    rows, columns = np.ogrid[: read.shape[0], : read.shape[1]]
    found = np.full((row_bytes // element_bytes, element_bytes), NO_SOURCE)
    starts = read.position(rows, columns) * element_bytes
    found[written.position(rows, columns)] = starts[..., None] + np.arange(element_bytes)
    return found.ravel()
