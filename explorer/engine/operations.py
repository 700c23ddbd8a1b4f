"""The operations that instructions share: rearranging, constants, arithmetic and reductions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.engine.dtypes import Array
from explorer.engine.memory import PADDING, WRITTEN
from explorer.engine.moves import Move, Operation
from explorer.engine.pattern import Bytes, Offsets, bytes_of
from explorer.messages import tr_noop


@dataclass(frozen=True, eq=False, kw_only=True)
class Rearrange(Operation):
    """Byte i of the destination's row is byte `order[i]` of the source's."""

    order: Offsets

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return sources[0].take(self.order, axis=1)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        return np.unique(self.order[positions])


@dataclass(frozen=True, eq=False, kw_only=True)
class Dummy(Rearrange):
    """Copies bytes only to fill a block out. They count as padding, whatever they hold."""

    validity: int = PADDING

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return np.full((1, len(self.order)), self.validity, np.uint8)


@dataclass(frozen=True, eq=False)
class Fill(Operation):
    """Writes the call's scalar over and over, and reads nothing. Arbitrary padding is zeros."""

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        dtype, value = move.dst.tensor.dtype, move.scalar if self.validity == WRITTEN else 0
        row = np.full((1, move.dst.pattern.row_bytes // dtype.itemsize), value, dtype)
        return row.view(np.uint8)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return np.full((1, move.dst.pattern.row_bytes), self.validity, np.uint8)


FILL_WITH_SCALAR = Fill(tr_noop("{scalar} goes to {place}"))


@dataclass(frozen=True, eq=False, kw_only=True)
class Lanewise(Operation):
    """Lane i of dst is a function of lane i of each source, and then of the scalar if any."""

    function: Callable[..., Array]

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        scalars = () if move.scalar is None else (move.scalar,)
        result = self.function(*as_lanes(move, sources), *scalars)
        return result.astype(move.dst.tensor.dtype, copy=False).view(np.uint8)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        sizes = (source.tensor.dtype.itemsize for source in move.sources)
        lowest: Bytes = np.minimum.reduce(list(map(element_validity, sources, sizes)))
        return lowest.repeat(move.dst.tensor.dtype.itemsize, axis=1)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        size = move.sources[source].tensor.dtype.itemsize
        lanes = np.unique(positions // move.dst.tensor.dtype.itemsize)
        return bytes_of(lanes * size, size)


@dataclass(frozen=True, eq=False, kw_only=True)
class Reduce(Operation):
    """The source's row falls into equal groups, and each burst of dst sums up one of them.

    `function` gets the lanes by repeat and group, and which of them the mask lets through.
    """

    function: Callable[[Array, NDArray[np.bool_]], Array]

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        (lanes,), (source,), groups = as_lanes(move, sources), move.sources, move.dst.pattern.bursts
        selected = source.pattern.selected()[:: lanes.itemsize].reshape(groups, -1)
        result = self.function(lanes.reshape(len(lanes), groups, -1), selected)
        return np.ascontiguousarray(result).reshape(len(lanes), -1).view(np.uint8)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        (rows,), written = sources, move.dst.pattern
        selected = move.sources[0].pattern.selected().reshape(written.bursts, -1)
        groups = rows.reshape(len(rows), written.bursts, -1)
        lowest: Bytes = groups.min(axis=2, where=selected, initial=WRITTEN)
        return lowest.repeat(written.width, axis=1)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        read, written = move.sources[0].pattern, move.dst.pattern
        selected = np.flatnonzero(read.selected())
        groups = selected // (read.row_bytes // written.bursts)
        return selected[np.isin(groups, positions // written.width)]


def as_lanes(move: Move, sources: Sequence[Bytes]) -> list[Array]:
    """The rows of each source, as elements of its type."""
    return [
        np.ascontiguousarray(rows).view(source.tensor.dtype)
        for rows, source in zip(sources, move.sources, strict=True)
    ]


def element_validity(validity: Bytes, element_bytes: int) -> Bytes:
    """The validity of each element in some rows of bytes: the lowest among its bytes."""
    while element_bytes > 1:
        validity = np.minimum(validity[:, 0::2], validity[:, 1::2])
        element_bytes //= 2
    return validity
