"""The bytes of every buffer, each with a mark that says whether it holds a real value."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from explorer.engine.overlap import revisited
from explorer.engine.pattern import Bytes, Pattern

# A computed value takes the lowest mark among its inputs.
UNWRITTEN, PADDING, WRITTEN = 0, 1, 2

Place = tuple[str, int]  # a buffer and its core; GM is shared, and kept under core 0


class Data(NamedTuple):
    """Bytes on the move, a row per repeat, with the mark of each."""

    values: Bytes
    marks: Bytes


class Store:
    """One buffer of one core. It grows on demand, so that overruns can be simulated too."""

    def __init__(self) -> None:
        self.values: Bytes = np.zeros(0, np.uint8)
        self.marks: Bytes = np.zeros(0, np.uint8)

    def grow(self, end: int) -> None:
        size = len(self.values)
        if end > size:
            values, marks = (np.zeros(max(end, size + size // 2), np.uint8) for _ in range(2))
            values[:size], marks[:size] = self.values, self.marks
            self.values, self.marks = values, marks

    def read(self, pattern: Pattern) -> Data:
        """What the pattern covers, mask or no mask. It may be a view: copy it to keep it."""
        self.grow(pattern.reach)
        shape = (pattern.repeats, pattern.row_bytes)
        return Data(
            pattern.view(self.values).reshape(shape), pattern.view(self.marks).reshape(shape)
        )

    def write(self, pattern: Pattern, data: Data) -> None:
        """`data` has a row for each repeat, or one row for all."""
        self.grow(pattern.reach)
        if pattern.mask is None and not revisited(pattern):
            shape = (-1, pattern.bursts, pattern.width)
            pattern.view(self.values)[...] = data.values.reshape(shape)
            pattern.view(self.marks)[...] = data.marks.reshape(shape)
            return
        # A strided view is filled in no set order. With an index array, the later write wins.
        every_row = (pattern.repeats, pattern.row_bytes)
        positions = np.flatnonzero(pattern.selected())
        repeat_offsets = np.arange(pattern.repeats)[:, None] * pattern.repeat_stride
        addresses = (repeat_offsets + pattern.addresses(0, positions)).ravel()
        for target, rows in zip((self.values, self.marks), data, strict=True):
            target[addresses] = np.broadcast_to(rows, every_row)[:, positions].ravel()

    def span(self, start: int, end: int) -> Data:
        """A view of the bytes from `start` up to `end`."""
        self.grow(end)
        return Data(self.values[start:end], self.marks[start:end])


class Memory(defaultdict[Place, Store]):
    """Every buffer of every core, each made when it is first touched."""

    def __init__(self) -> None:
        super().__init__(Store)
