"""Operations that data steers: they choose elements by offsets or by bits, or make such bits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from explorer.engine.dtypes import Array
from explorer.engine.memory import WRITTEN, Data
from explorer.engine.moves import Move, Operation
from explorer.engine.operations import Rearrange, as_lanes, element_validity
from explorer.engine.pattern import Bytes, Offsets, Pattern, bytes_of
from explorer.hardware.buffers import BLOCK_BYTES

BYTE_BITS = 8
Flags = NDArray[np.bool_]


def covering(addresses: Offsets) -> Pattern:
    """One row that touches just these bytes. It starts on a block."""
    base = int(addresses.min()) // BLOCK_BYTES * BLOCK_BYTES
    in_use = np.zeros(int(addresses.max()) + 1 - base, bool)
    in_use[addresses - base] = True
    return Pattern(base, len(in_use), mask=None if in_use.all() else in_use.tobytes())


def unpacked(packed: Bytes) -> Flags:
    """A flag for each bit along the last axis. Lane 0 is the lowest bit of the first byte."""
    return np.unpackbits(packed, axis=-1, bitorder="little").view(bool)


@dataclass(frozen=True, eq=False, kw_only=True)
class Transposition(Rearrange):
    """A rearrangement in which neighbours in dst come from far apart in the source."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Pick(Operation):
    """Item i of dst's row is the `item_bytes` that start at `starts[i]` of the first source's.

    If there is a second source, its entry number `entries[i]` chose that item.
    """

    item_bytes: int
    starts: NDArray[np.int32]
    entries: NDArray[np.int32]
    entry_bytes: int

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        (row,), item = np.ascontiguousarray(sources[0]), np.dtype((np.void, self.item_bytes))
        at_each_byte = np.ndarray(len(row) + 1 - self.item_bytes, item, row, strides=(1,))
        return np.asarray(at_each_byte[self.starts][None].view(np.uint8))

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        validity = self.compute(move, sources)
        for rows in sources[1:]:
            chosen_by = element_validity(rows, self.entry_bytes)[:, self.entries]
            validity = np.minimum(validity, chosen_by.repeat(self.item_bytes, axis=1))
        return validity

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        items, within = np.divmod(positions, self.item_bytes)
        if source == 0:
            return np.unique(self.starts[items] + within)
        return bytes_of(
            np.unique(self.entries[items]).astype(np.int64) * self.entry_bytes, self.entry_bytes
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison(Operation):
    """Bit i of dst says whether lane i of the first source stands in a relation to the second's."""

    function: Callable[..., Array]
    symbol: str

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        scalars = () if move.scalar is None else (move.scalar,)
        holds = self.function(*as_lanes(move, sources), *scalars) & self._in_use(move)
        return np.packbits(holds, axis=1, bitorder="little")

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        """A byte is real if any of its lanes is, since a count has to be rounded up to a repeat."""
        size = move.sources[0].tensor.dtype.itemsize
        lanes = np.minimum.reduce([element_validity(rows, size) for rows in sources])
        by_byte = (lanes * self._in_use(move)).reshape(len(lanes), -1, BYTE_BITS)
        is_used = self._in_use(move).reshape(-1, BYTE_BITS).any(axis=1)
        return np.where(is_used, by_byte.max(axis=2), WRITTEN).astype(np.uint8)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        lanes = bytes_of(positions * BYTE_BITS, BYTE_BITS)
        size = move.sources[0].tensor.dtype.itemsize
        return bytes_of(lanes[self._in_use(move)[lanes]] * size, size)

    def _in_use(self, move: Move) -> Flags:
        source = move.sources[0]
        return source.pattern.selected()[:: source.tensor.dtype.itemsize]


@dataclass(frozen=True, eq=False, kw_only=True)
class Selection(Operation):
    """A lane is the first source's where its bit is 1, and else the second's or the scalar.

    The bits are the last source. Results come from them as they are in memory. The two fields hold
    them too, by repeat, since an origin is followed with no memory at hand.
    """

    bits: Bytes
    is_real: Flags  # for each byte of the bits

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        values, validity = zip(*sources, strict=True)
        size = move.dst.tensor.dtype.itemsize
        other = validity[1] if move.scalar is None else WRITTEN
        chosen = np.where(unpacked(values[-1]).repeat(size, axis=1), validity[0], other)
        of_bits = validity[-1].repeat(BYTE_BITS * size, axis=1)
        return Data(self.compute(move, values), np.minimum(chosen, of_bits))

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        first, *others = as_lanes(move._replace(sources=move.sources[:-1]), sources[:-1])
        second = others[0] if others else move.scalar
        return np.where(unpacked(sources[-1]), first, second).view(np.uint8)

    def in_repeat(self, repeat: int) -> "Selection":
        return replace(self, bits=self.bits[repeat:], is_real=self.is_real[repeat:])

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        """Only the chosen input. The bits count too if they are why a lane has no real value."""
        lanes = positions // move.dst.tensor.dtype.itemsize
        if source == len(move.sources) - 1:
            packed = np.unique(lanes // BYTE_BITS)
            return packed.compress(~self.is_real[0, packed])
        return positions.compress(unpacked(self.bits[0])[lanes] == (source == 0))
