"""Exact answers on which bytes access patterns share."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explorer.engine.pattern import Offsets, Pattern, runs

Span = tuple[int, int]  # from an address up to, but not including, another


class Runs(NamedTuple):
    """A set of bytes, as sorted runs that neither overlap nor touch."""

    starts: Offsets
    ends: Offsets

    @property
    def span(self) -> Span:
        return int(self.starts[0]), int(self.ends[-1])

    @property
    def nbytes(self) -> int:
        return int((self.ends - self.starts).sum())

    def covers(self, start: int, end: int) -> bool:
        """Whether any byte from `start` up to `end` is in the set."""
        index = self.ends.searchsorted(start, side="right")
        return bool(index < len(self.starts) and self.starts[index] < end)


def merged(starts: Offsets, ends: Offsets) -> Runs:
    starts, ends = np.sort(starts, axis=None), np.sort(ends, axis=None)
    apart = starts[1:] > ends[:-1]
    return Runs(np.append(starts[:1], starts[1:][apart]), np.append(ends[:-1][apart], ends[-1:]))


def shared(first: Pattern, second: Pattern) -> Runs | None:
    """The bytes that both patterns touch, if there are any."""
    if first.reach <= second.base or second.reach <= first.base:
        return None
    return _shared(first, second)


@lru_cache(maxsize=1024)
def _shared(first: Pattern, second: Pattern) -> Runs | None:
    (starts, ends), (other_starts, other_ends) = runs_of(first), runs_of(second)
    return _doubly_covered(np.append(starts, other_starts), np.append(ends, other_ends))


def runs_of(pattern: Pattern) -> Runs:
    """The bytes that a pattern touches."""
    simple = pattern.simplified()
    return merged(*runs(simple if simple.repeat_stride else simple.only(0)))


def revisited(pattern: Pattern) -> Runs | None:
    """The bytes that one pattern touches more than once, if there are any."""
    bursts_apart = pattern.bursts == 1 or pattern.burst_stride >= pattern.width
    one_repeat_bytes = (pattern.bursts - 1) * pattern.burst_stride + pattern.width
    if bursts_apart and (pattern.repeats == 1 or pattern.repeat_stride >= one_repeat_bytes):
        return None
    return _revisited(pattern)


@lru_cache(maxsize=1024)
def _revisited(pattern: Pattern) -> Runs | None:
    return _doubly_covered(*runs(pattern.simplified()))


def _doubly_covered(starts: Offsets, ends: Offsets) -> Runs | None:
    # With both sorted, two runs are open wherever the next start comes before the next end.
    starts, ends = np.sort(starts, axis=None)[1:], np.sort(ends, axis=None)[:-1]
    twice = starts < ends
    return merged(starts[twice], ends[twice]) if twice.any() else None
