"""Which instruction last touched some bytes, in eight bytes of memory for each access."""

from array import array
from bisect import bisect_left
from collections import OrderedDict
from functools import lru_cache

import numpy as np

from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.engine.overlap import Runs, merged, runs_of, shared
from explorer.engine.pattern import Pattern

INDEX_BITS = MAX_INSTRUCTIONS.bit_length()
INDEX_MASK = 2**INDEX_BITS - 1
MAX_PAIRS_OF_RUNS = 2**16


class SameShape:
    """The accesses that differ only in their address, as a loop makes them."""

    __slots__ = ("entries", "latest", "shape")

    def __init__(self, shape: Pattern) -> None:
        self.shape, self.latest = shape, -1
        # Sorted. An entry is an address, then in its low bits the last instruction to use it.
        self.entries = array("q")

    def add(self, address: int, index: int) -> None:
        entries, key = self.entries, address << INDEX_BITS
        at = bisect_left(entries, key)
        if at < len(entries) and entries[at] >> INDEX_BITS == address:
            entries[at] = key | index
        else:
            entries.insert(at, key | index)
        self.latest = index

    def last_to_touch(self, shape: Pattern, address: int, after: int) -> int:
        """The last index above `after` to share a byte with this access; or else `after`."""
        own, entries = self.shape, self.entries
        first = bisect_left(entries, (address - own.reach + 1) << INDEX_BITS)
        stop = bisect_left(entries, (address + shape.reach) << INDEX_BITS)
        if first == stop:
            return after
        if own.is_one_run and shape.is_one_run:
            return max(after, *(entry & INDEX_MASK for entry in entries[first:stop]))
        if (distances := _clashing_distances(own, shape)) is None:
            return self._one_by_one(entries[first:stop], shape.shifted(address), after)
        table = np.frombuffer(entries[first:stop], np.int64)
        starts, stops = (table.searchsorted((address + d) << INDEX_BITS) for d in distances)
        hits = zip(starts[starts < stops].tolist(), stops[starts < stops].tolist(), strict=True)
        return max([after, *(int((table[a:b] & INDEX_MASK).max()) for a, b in hits)])

    def _one_by_one(self, entries: "array[int]", pattern: Pattern, after: int) -> int:
        for entry in entries:
            if entry & INDEX_MASK > after and shared(
                self.shape.shifted(entry >> INDEX_BITS), pattern
            ):
                after = entry & INDEX_MASK
        return after


@lru_cache(maxsize=256)
def _clashing_distances(first: Pattern, second: Pattern) -> Runs | None:
    """How far after `second` can `first` start, and share a byte? None if that is too much work."""
    if first.repeat_stride == second.repeat_stride:
        steps = np.arange(1 - first.repeats, second.repeats) * first.repeat_stride
        first, second = first.only(0), second.only(0)
    else:
        steps = np.zeros(1, np.int64)
    ours, theirs = runs_of(first), runs_of(second)
    if len(ours.starts) * len(theirs.starts) * len(steps) > MAX_PAIRS_OF_RUNS:
        return None
    starts = np.subtract.outer(theirs.starts, ours.ends - 1)
    ends = np.subtract.outer(theirs.ends, ours.starts)
    return merged(np.add.outer(steps, starts), np.add.outer(steps, ends))


class AccessHistory:
    """The reads, or the writes, that one pipe has made in one buffer."""

    def __init__(self) -> None:
        self.latest = -1
        self._groups = OrderedDict[Pattern, SameShape]()  # the most recently used comes last
        self._start, self._end = 2**63, 0

    def add(self, shape: Pattern, address: int, end: int, index: int) -> None:
        """`shape` is a simplified pattern that starts at 0."""
        group = self._groups.get(shape) or self._groups.setdefault(shape, SameShape(shape))
        self._groups.move_to_end(shape)
        group.add(address, index)
        self.latest = index
        if address < self._start:
            self._start = address
        if end > self._end:
            self._end = end

    def last_to_touch(self, shape: Pattern, address: int, end: int, after: int) -> int:
        """The last index above `after` to share a byte with this access; or else `after`."""
        if address < self._end and self._start < end:
            for group in reversed(self._groups.values()):
                if group.latest <= after:
                    break
                after = group.last_to_touch(shape, address, after)
        return after
