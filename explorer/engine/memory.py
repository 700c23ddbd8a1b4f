"""The bytes of every buffer, each with a validity that says whether it holds a real value."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from explorer.engine.overlap import revisited
from explorer.engine.pattern import Bytes, Pattern

# A computed value takes the lowest validity among its inputs.
UNWRITTEN, PADDING, WRITTEN = 0, 1, 2
MAX_VIEWS = 64
MIN_BYTES = 2**17  # so that a typical UB grows only once

Place = tuple[str, int]  # a buffer and its core; GM is shared, and kept under core 0


class Data(NamedTuple):
    """Bytes on the move, a row per repeat, with the validity of each."""

    values: Bytes
    validity: Bytes


class Store:
    """One buffer of one core. It grows on demand, so that overruns can be simulated too."""

    def __init__(self) -> None:
        self._hold(np.zeros((2, 0), np.uint8))
        self._unmarked: list[Pattern] = []  # written, though their validity do not say so yet
        self._unmarked_from = 0  # the lowest address among them

    def _hold(self, planes: Bytes) -> None:
        # Values and validity are two planes of one array, so that one assignment copies both.
        self._planes, self.size = planes, planes.shape[1]
        self.values: Bytes = planes[0]
        self._views: dict[Pattern, Bytes] = {}

    @property
    def validity(self) -> Bytes:
        self._mark_written()
        validity: Bytes = self._planes[1]
        return validity

    def write_real(self, pattern: Pattern, values: Bytes) -> None:
        """Store bytes that all hold real values. The validity, half the work, wait until needed."""
        self.grow(pattern.reach)
        self._strided(pattern)[0] = values
        if not self._unmarked or pattern.base < self._unmarked_from:
            self._unmarked_from = pattern.base
        self._unmarked.append(pattern)

    def just_wrote_real(self, pattern: Pattern) -> bool:
        return bool(self._unmarked) and self._unmarked[-1] is pattern

    def _mark_written(self) -> None:
        while self._unmarked:
            self._strided(self._unmarked.pop())[1] = WRITTEN

    def _strided(self, pattern: Pattern) -> Bytes:
        base, width, repeats, repeat_stride, bursts, burst_stride, _ = pattern
        shape, strides = (2, repeats, bursts, width), (self.size, repeat_stride, burst_stride, 1)
        return np.ndarray(shape, np.uint8, self._planes, base, strides)

    def grow(self, end: int) -> None:
        if end > self.size:
            planes = np.zeros((2, max(end, self.size + self.size // 2, MIN_BYTES)), np.uint8)
            planes[:, : self.size] = self._planes
            self._hold(planes)

    def view(self, pattern: Pattern) -> Bytes:
        """The bytes themselves, indexed by plane, repeat, burst and byte."""
        if self._unmarked and pattern.reach > self._unmarked_from:
            self._mark_written()
        view = self._views.get(pattern)
        if view is None:
            self.grow(pattern.reach)
            if len(self._views) == MAX_VIEWS:
                self._views.clear()
            view = self._views[pattern] = self._strided(pattern)
        return view

    def read(self, pattern: Pattern) -> Data:
        """What the pattern covers, mask or no mask. It may be a view: copy it to keep it."""
        rows = self.view(pattern).reshape(2, pattern.repeats, -1)
        return Data(rows[0], rows[1])

    def write(self, pattern: Pattern, data: Data) -> None:
        """`data` has a row for each repeat, or one row for all."""
        view = self.view(pattern)
        if not revisited(pattern):
            shape = (-1, pattern.bursts, pattern.width)
            selected = pattern.mask is None or pattern.selected().reshape(shape)
            np.copyto(view[0], data.values.reshape(shape), where=selected)
            np.copyto(view[1], data.validity.reshape(shape), where=selected)
            return
        # A strided view is filled in no set order. With an index array, the later write wins.
        every_row = (pattern.repeats, pattern.row_bytes)
        positions = np.flatnonzero(pattern.selected())
        repeat_offsets = np.arange(pattern.repeats)[:, None] * pattern.repeat_stride
        addresses = (repeat_offsets + pattern.addresses(0, positions)).ravel()
        for target, rows in zip((self.values, self.validity), data, strict=True):
            target[addresses] = np.broadcast_to(rows, every_row)[:, positions].ravel()

    def span(self, start: int, end: int) -> Data:
        """A view of the bytes from `start` up to `end`."""
        self.grow(end)
        return Data(self.values[start:end], self.validity[start:end])


class Memory(defaultdict[Place, Store]):
    """Every buffer of every core, each made when it is first touched."""

    def __init__(self) -> None:
        super().__init__(Store)
