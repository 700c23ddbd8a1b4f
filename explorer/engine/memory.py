"""The bytes of every buffer, each with its validity: whether it holds a real value."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.overlap import Span, revisited
from explorer.engine.pattern import Bytes, Pattern

# A computed value takes the lowest validity among its inputs. EXCUSED bytes hold no real value
# because of an error that has been reported. STALE bytes are left from an earlier loan of a queue's
# buffer. Only a running machine sets those two, and no replay does.
UNWRITTEN, PADDING, STALE, EXCUSED, WRITTEN = range(5)
PAGE_BYTES = 2**16
MIN_BYTES = 2**17  # so that a typical UB grows only once
_ALL_WRITTEN = bytes([WRITTEN]) * 2**18

Place = tuple[str, int]  # a buffer and its core; GM is shared, and kept under core 0
Write = tuple[Any, Any, Any]  # the target, index and data of `target[index] = data`


class Data(NamedTuple):
    """Bytes on the move, a row per repeat, with the validity of each."""

    values: Bytes
    validity: Bytes


class Store:
    """One buffer of one core. It grows on demand, so that overruns can be simulated too.

    A page that nothing has touched is never copied or cleared, so it takes no real memory.
    """

    planes: Bytes
    values: Bytes
    validity: Bytes

    def __init__(self, size: int = 0) -> None:
        self._touched = bytearray(_pages(size))
        self.ready = 0  # every page below this address has been touched
        self._hold(np.zeros((2, size), np.uint8))

    def _hold(self, planes: Bytes) -> None:
        # Values and validity are two planes of one array, so that one assignment copies both.
        values, validity = planes
        # Python's own views are quicker than NumPy's to slice, and to make an array on.
        views = values.data, validity.data, planes.reshape(-1).data
        self.value_bytes, self.validity_bytes, self.plane_bytes = views
        self.planes, self.values, self.validity = planes, values, validity
        self.size: int = len(values)

    def grow(self, end: int) -> None:
        if end > self.size:
            pages = _pages(max(end, self.size + self.size // 2, MIN_BYTES))
            planes = np.zeros((2, pages * PAGE_BYTES), np.uint8)
            for start, stop in self.touched_spans():
                planes[:, start:stop] = self.planes[:, start:stop]
            self._touched = self._touched.ljust(pages, b"\0")
            try:
                self._hold(planes)
            except BaseException:  # An interrupt must not leave some views on the old array.
                self._hold(planes)
                raise

    def touch(self, start: int, end: int) -> None:
        """Make these bytes ready for use. Views made earlier may go out of date."""
        self.grow(end)
        first, stop = start // PAGE_BYTES, -(-end // PAGE_BYTES)
        if self._touched.find(0, first, stop) >= 0:
            self._touched[first:stop] = b"\1" * (stop - first)
            untouched = self._touched.find(0, self.ready // PAGE_BYTES)
            self.ready = self.size if untouched < 0 else untouched * PAGE_BYTES

    def touched_spans(self) -> Iterator[Span]:
        for run in re.finditer(b"\1+", bytes(self._touched)):
            yield run.start() * PAGE_BYTES, min(run.end() * PAGE_BYTES, self.size)

    def preload(self, start: int, elements: np.ndarray[Any, Any]) -> None:
        end = start + elements.nbytes
        self.touch(start, end)
        self.values[start:end].view(elements.dtype)[:] = elements.reshape(-1)
        self.validity[start:end] = WRITTEN

    def invalidate(self, start: int, end: int) -> None:
        """Count these bytes as unwritten. Their values stay."""
        for first, stop in self.touched_spans():
            self.validity[max(start, first) : min(end, stop)] = UNWRITTEN

    def excuse(self, start: int, end: int) -> None:
        self.touch(start, end)
        np.maximum(self.validity[start:end], EXCUSED, out=self.validity[start:end])

    def make_stale(self, start: int, end: int) -> None:
        validity = self.validity[start:end]
        if self.is_written(start, start + len(validity)):
            validity.fill(STALE)  # the commonest, and several times quicker
        else:
            validity[validity == WRITTEN] = STALE

    def is_written(self, start: int, end: int) -> bool:
        """Whether all these bytes, which have been touched, hold real values."""
        if end - start > len(_ALL_WRITTEN):
            return bool(self.validity[start:end].min() == WRITTEN)
        return _ALL_WRITTEN.startswith(self.validity_bytes[start:end])

    def is_pattern_written(self, pattern: Pattern, offset: int) -> bool:
        validity = view_of(self.validity, pattern, offset)
        if pattern.mask is None and validity.size <= len(_ALL_WRITTEN):
            return _ALL_WRITTEN.startswith(validity.tobytes())
        return bool(validity.min(initial=WRITTEN, where=_selected_by_burst(pattern)) == WRITTEN)

    def span(self, start: int, end: int) -> Data:
        """A view of the bytes from `start` up to `end`, for reading."""
        self.grow(end)
        return Data(self.values[start:end], self.validity[start:end])

    def read(self, pattern: Pattern) -> Data:
        """What the pattern covers, mask or no mask. It may be a view: copy it to keep it."""
        self.touch(pattern.base, pattern.reach)
        return Data(rows_of(self.values, pattern), rows_of(self.validity, pattern))

    def write(self, pattern: Pattern, data: Data) -> None:
        """`data` has a row for each repeat, or one row for all."""
        self.touch(pattern.base, pattern.reach)
        planes = zip((self.values, self.validity), data, strict=True)
        apply([write_of(plane, pattern, rows) for plane, rows in planes])

    def __getstate__(self) -> dict[str, Any]:
        pages = {start: self.planes[:, start:end] for start, end in self.touched_spans()}
        return {"size": self.size, "pages": pages}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Store.__init__(self, state["size"])
        for start, planes in state["pages"].items():
            self.touch(start, start + planes.shape[1])
            self.planes[:, start : start + planes.shape[1]] = planes


class Memory(dict[Place, Store]):
    """Every buffer of every core, each made when it is first asked for."""

    def __missing__(self, place: Place) -> Store:
        return self.setdefault(place, Store())


def _pages(nbytes: int) -> int:
    return -(-nbytes // PAGE_BYTES)


def view_of(plane: Bytes, pattern: Pattern, offset: int = 0) -> Bytes:
    """The bytes of a pattern that is moved by `offset`, indexed by repeat, burst and byte."""
    base, width, repeats, repeat_stride, bursts, burst_stride, _ = pattern
    shape, strides = (repeats, bursts, width), (repeat_stride, burst_stride, 1)
    return np.ndarray(shape, np.uint8, plane, base + offset, strides)


def rows_of(plane: Bytes, pattern: Pattern, offset: int = 0) -> Bytes:
    return view_of(plane, pattern, offset).reshape(pattern.repeats, -1)


def write_of(plane: Bytes, pattern: Pattern, rows: Bytes | int, offset: int = 0) -> Write:
    """What stores a row for each repeat, one row for all, or one byte everywhere."""
    if pattern.repeat_stride == 0 and pattern.repeats > 1:
        pattern, rows = pattern.only(0), rows if isinstance(rows, int) else rows[-1:]
    if isinstance(rows, int):
        index = ... if pattern.mask is None else (..., _selected_by_burst(pattern))
        return view_of(plane, pattern, offset), index, rows
    if pattern.mask is None and not revisited(pattern):
        by_burst = rows[:, : pattern.row_bytes].reshape(-1, pattern.bursts, pattern.width)
        return view_of(plane, pattern, offset), ..., by_burst
    # A strided view is filled in no set order. With an index array, the later write wins.
    positions = np.flatnonzero(pattern.selected())
    starts = offset + np.arange(pattern.repeats)[:, None] * pattern.repeat_stride
    addresses = starts + pattern.addresses(0, positions)
    return plane, addresses.ravel(), np.broadcast_to(rows[:, positions], addresses.shape).ravel()


def _selected_by_burst(pattern: Pattern) -> np.ndarray[Any, Any]:
    return pattern.selected().reshape(pattern.bursts, pattern.width)


def apply(writes: Iterable[Write]) -> None:
    for target, index, data in writes:
        target[index] = data
