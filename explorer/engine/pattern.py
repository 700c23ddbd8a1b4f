"""Access patterns: the one description of which bytes an operand touches."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.hardware.buffers import BLOCK_BYTES

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]


class Pattern(NamedTuple):
    """`repeats` rounds of `bursts` runs of `width` bytes. Strides are start to start, in bytes.

    Brcb(dst, src, 2, {2, 16}) writes Pattern(dst.address, 32, 2, 16 * 32, 8, 2 * 32). The bytes of
    one repeat, burst after burst, are its *row*; `mask` holds 1 for each byte of the row in use.
    """

    base: int
    width: int
    repeats: int = 1
    repeat_stride: int = 0
    bursts: int = 1
    burst_stride: int = 0
    mask: bytes | None = None

    @property
    def row_bytes(self) -> int:
        return self.bursts * self.width

    @property
    def nbytes(self) -> int:
        """The bytes touched, counting a byte again each time."""
        return self.repeats * (self.row_bytes if self.mask is None else self.mask.count(1))

    @property
    def reach(self) -> int:
        """The address after the last byte, were there no mask."""
        last_repeat = (self.repeats - 1) * self.repeat_stride
        return self.base + last_repeat + (self.bursts - 1) * self.burst_stride + self.width

    @property
    def end(self) -> int:
        """The address after the last byte touched."""
        if self.mask is None:
            return self.reach
        last_repeat = self.base + (self.repeats - 1) * self.repeat_stride
        return last_repeat + _row_end(self.width, self.bursts, self.burst_stride, self.mask)

    def only(self, repeat: int, count: int = 1) -> "Pattern":
        """The same pattern, cut down to `count` repeats from `repeat` on."""
        return Pattern(self.base + repeat * self.repeat_stride, self.width, count, *self[3:])

    @property
    def is_one_run(self) -> bool:
        return self.repeats == self.bursts == 1 and self.mask is None

    @property
    def is_dense(self) -> bool:
        """Whether going over its gaps too costs little more than going over its own bytes."""
        return self.reach - self.base <= 2**16 + 8 * self.nbytes

    def shifted(self, offset: int) -> "Pattern":
        return Pattern(self[0] + offset, *self[1:])

    def trimmed(self) -> "Pattern":
        """The same bytes in the same repeats. A row with no gap becomes one burst with no mask."""
        used = self.row_bytes if self.mask is None else self.mask.count(1)
        is_prefix = self.mask is None or self.mask.find(0) in (used, -1)
        if is_prefix and (used <= self.width or self.burst_stride == self.width):
            return Pattern(self.base, used, self.repeats, self.repeat_stride)
        if is_prefix and used % self.width == 0:
            return Pattern(*self[:4], used // self.width, self.burst_stride)
        return self

    def simplified(self) -> "Pattern":
        """The same bytes in the same order, in as few loops as will do."""
        base, width, repeats, stride, bursts, burst_stride, mask = trimmed = self.trimmed()
        if mask is not None:
            return trimmed
        if bursts > 1 and (repeats == 1 or stride == bursts * burst_stride):
            repeats, stride = repeats * bursts, burst_stride
        elif bursts > 1:
            return trimmed
        if repeats == 1 or stride == width:
            return Pattern(base, repeats * width)
        return Pattern(base, width, repeats, stride)

    def addresses(self, repeat: int, positions: Offsets) -> Offsets:
        """The addresses of some positions in the row of one repeat."""
        burst, byte = positions // self.width, positions % self.width
        return self.base + repeat * self.repeat_stride + burst * self.burst_stride + byte

    def position_of(self, address: int) -> int | None:
        """The last position in the first repeat's row that touches an address, if any does."""
        offset = address - self.base
        bursts = [offset // self.burst_stride] if self.burst_stride else range(self.bursts)
        for burst in reversed(bursts):
            byte = offset - burst * self.burst_stride
            position = burst * self.width + byte
            inside = 0 <= burst < self.bursts and 0 <= byte < self.width
            if inside and (self.mask is None or self.mask[position]):
                return position
        return None

    def selected(self) -> NDArray[np.bool_]:
        """For each byte of the row, whether the mask lets it through."""
        if self.mask is None:
            return np.ones(self.row_bytes, bool)
        return np.frombuffer(self.mask, bool)


class Pieces(NamedTuple):
    """The unbroken runs of one repeat, cut at every block, as parallel arrays."""

    block: Offsets  # counted within the repeat
    position: Offsets  # in the row
    offset: Offsets  # in memory, from the start of the repeat
    nbytes: Offsets


def pieces(pattern: Pattern) -> Pieces:
    return _pieces(pattern.width, pattern.bursts, pattern.burst_stride, pattern.mask)


@lru_cache(maxsize=256)
def _pieces(width: int, bursts: int, burst_stride: int, mask: bytes | None) -> Pieces:
    block_starts = (np.arange(bursts)[:, None] * width + np.arange(0, width, BLOCK_BYTES)).ravel()
    cuts = block_starts
    if mask is not None:
        selected = np.frombuffer(mask, bool)
        cuts = np.union1d(cuts, np.flatnonzero(selected[1:] != selected[:-1]) + 1)
    nbytes = np.diff(cuts, append=bursts * width)
    if mask is not None:
        cuts, nbytes = cuts[selected[cuts]], nbytes[selected[cuts]]
    block = np.searchsorted(block_starts, cuts, side="right") - 1
    return Pieces(block, cuts, cuts // width * burst_stride + cuts % width, nbytes)


@lru_cache(maxsize=256)
def _row_end(width: int, bursts: int, burst_stride: int, mask: bytes) -> int:
    row = _pieces(width, bursts, burst_stride, mask)
    return int((row.offset + row.nbytes).max(initial=0))


def bytes_of(starts: Offsets, size: int) -> Offsets:
    """Every byte of the elements that start at these positions, in order."""
    return (starts[:, None] + np.arange(size)).ravel()


def runs(pattern: Pattern) -> tuple[Offsets, Offsets]:
    """The start and end address of every unbroken run, indexed by repeat and run."""
    if pattern.mask is None:
        offset = np.arange(pattern.bursts) * pattern.burst_stride
        nbytes = np.full(pattern.bursts, pattern.width)
    else:
        _, _, offset, nbytes = pieces(pattern)
    starts = pattern.base + np.arange(pattern.repeats)[:, None] * pattern.repeat_stride + offset
    return starts, starts + nbytes
