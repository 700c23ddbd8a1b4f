"""Set operations on bytes that are kept as sorted runs."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from explorer.engine.overlap import Runs, Span, merged
from explorer.engine.pattern import Offsets

NO_BYTES = Runs(np.empty(0, np.int64), np.empty(0, np.int64))
_SETS_AT_A_TIME = 512  # Strided accesses have thousands of runs each.


def union(sets: Iterable[Runs]) -> Runs:
    total, remaining = NO_BYTES, iter(sets)
    while some := list(islice(remaining, _SETS_AT_A_TIME)):
        starts, ends = zip(total, *some, strict=True)
        total = merged(np.concatenate(starts), np.concatenate(ends))
    return total


def of_spans(spans: Iterable[Span]) -> Runs:
    table = np.array([span for span in spans if span[0] < span[1]], np.int64).reshape(-1, 2)
    return merged(table[:, 0], table[:, 1])


def spans_of(runs: Runs) -> list[Span]:
    return list(zip(runs.starts.tolist(), runs.ends.tolist(), strict=True))


def shifted(runs: Runs, offset: int) -> Runs:
    return Runs(runs.starts + offset, runs.ends + offset)


def clipped(runs: Runs, start: int, end: int) -> Runs:
    """The bytes from `start` up to `end`."""
    starts, ends = np.maximum(runs.starts, start), np.minimum(runs.ends, end)
    return Runs(starts[starts < ends], ends[starts < ends])


def gaps(runs: Runs, start: int, end: int) -> Runs:
    """The bytes from `start` up to `end` that are not in the set."""
    return clipped(Runs(np.append(start, runs.ends), np.append(runs.starts, end)), start, end)


def without(runs: Runs, others: Runs) -> Runs:
    if not len(runs.starts):
        return runs
    return gaps(union([gaps(runs, *runs.span), others]), *runs.span)


def bytes_below(runs: Runs, addresses: Offsets) -> Offsets:
    """For each address, how many bytes of the set lie below it."""
    begun = runs.starts.searchsorted(addresses)
    totals, ends = np.append(0, (runs.ends - runs.starts).cumsum()), np.append(0, runs.ends)
    below: Offsets = totals[begun] - np.maximum(ends[begun] - addresses, 0)
    return below
