"""The parts of GM that one core writes and another uses. Only there can cores race.

Most kernels have none, so all that runs for each access is in NumPy.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.engine.overlap import runs_of
from explorer.engine.pattern import Offsets, Pattern
from explorer.trace.gm_accesses import (
    ADDRESS_BITS,
    Touches,
    gm_spans,
    near_another_core,
    starts_a_chain,
)
from explorer.trace.record import Instructions

_ADDRESS_MASK = 2**ADDRESS_BITS - 1
MIN_LONG_CHAIN = 16  # accesses that overlap; with fewer, it is as quick to look at each piece
MAX_MEAN_PIECES = 16  # into which the others cut a run; with more, each core's runs are thinned out

Users = list[tuple[int, bool]]  # each instruction in order, and whether it writes


class SharedBytes(NamedTuple):
    """Bytes that the same instructions touch."""

    starts: Offsets
    ends: Offsets
    users: Users


class _Pieces(NamedTuple):
    """GM, cut wherever a run starts or ends."""

    cuts: Offsets
    firsts: Offsets  # the first piece of each run
    stops: Offsets  # the piece after its last


def shared_bytes(
    instructions: Instructions,
    launch_edges: Sequence[int],
    reads_are_ordered: Callable[[Users], bool],
) -> list[SharedBytes]:
    # No race is seen between two launches, nor with a tensor that was freed, nor where an overrun
    # is the real fault.
    spans, shapes = gm_spans(instructions, launch_edges)
    spans = _without_ordered_reads(near_another_core(spans), reads_are_ordered)
    if len((spans := near_another_core(spans)).keys):
        runs = near_another_core(_as_runs(spans, shapes))
        if len(runs.keys):
            pieces = _pieces(runs)
            if np.mean(pieces.stops - pieces.firsts) > MAX_MEAN_PIECES:
                runs = _thinned(runs, instructions)
                pieces = _pieces(runs)
            return list(_by_users(runs, pieces))
    return []


def _without_ordered_reads(spans: Touches, reads_are_ordered: Callable[[Users], bool]) -> Touches:
    """Where cores read all that the others stored, each store would cut every read into pieces."""
    is_kept = np.ones(len(spans.keys), bool)
    edges = [*np.flatnonzero(starts_a_chain(spans)).tolist(), len(is_kept)]
    for start, stop in pairwise(edges):
        keys = spans.keys[start:stop]
        if len(keys) >= MIN_LONG_CHAIN and reads_are_ordered(_users(keys.tolist())):
            is_kept[start:stop] = keys & 1
    return spans.only(is_kept)


def _users(keys: Sequence[int]) -> Users:
    return [(key >> 1, bool(key & 1)) for key in sorted(set(keys))]


def _as_runs(spans: Touches, shapes: Sequence[Pattern]) -> Touches:
    parts = []
    for group in _groups(spans.shapes):
        own = spans.only(group)
        runs = runs_of(shapes[own.shapes[0]])
        edges = (np.add.outer(own.starts, each).ravel() for each in runs)
        parts.append(np.array([*edges, *(each.repeat(len(runs.starts)) for each in own[2:])]))
    return Touches(*np.concatenate(parts, axis=1))


def _pieces(runs: Touches) -> _Pieces:
    cuts = np.unique(np.append(runs.starts, runs.ends))
    return _Pieces(cuts, cuts.searchsorted(runs.starts), cuts.searchsorted(runs.ends))


def _thinned(runs: Touches, instructions: Instructions) -> Touches:
    """Each byte is left to one of the accesses that a core makes to it from one line.

    Without this, a loop that moves on by an element and not by a tile would take quadratic time.
    """
    series = _series(instructions)[runs.keys >> 1] * (runs.shapes.max() + 1) + runs.shapes
    order = np.lexsort((runs.starts, series))
    runs, series = runs.only(order), series[order]
    is_covered = (series[1:] == series[:-1]) & (runs.ends[1:] >= runs.ends[:-1])
    np.minimum(runs.ends[:-1], runs.starts[1:], out=runs.ends[:-1], where=is_covered)
    return runs.only(runs.starts < runs.ends)


def _series(instructions: Instructions) -> Offsets:
    """Equal for what a core does on one line, between two of its calls that concern other cores."""
    numbers: dict[object, int] = {}
    calls_between, series = Counter[int](), []
    for record in instructions.records:
        if record.is_simulated and instructions.plans[record.call].between_cores:
            calls_between[record.core] += 1
        key = record.core, calls_between[record.core], record.location.line
        series.append(numbers.setdefault(key, len(numbers)))
    return np.array(series)


def _by_users(runs: Touches, pieces: _Pieces) -> Iterator[SharedBytes]:
    """Joins the pieces that have the same users."""
    cuts, firsts, stops = pieces

    # With a random number for each user, the sum over a piece's users tells one set from another.
    users, user_of_run = np.unique(runs.keys, return_inverse=True)
    marks = np.random.default_rng(0).integers(2**64, size=len(users), dtype=np.uint64)
    changes = np.zeros(len(cuts), np.uint64)
    np.add.at(changes, firsts, marks[user_of_run])
    np.subtract.at(changes, stops, marks[user_of_run])
    alike = {int(group[0]): group for group in _groups(np.cumsum(changes)[:-1])}

    # The first piece of each set stands for it. Pair it with every run that covers it.
    leaders = np.array(sorted(alike))
    low, high = leaders.searchsorted(firsts), leaders.searchsorted(stops)
    counts = high - low
    covered = leaders[np.arange(counts.sum()) + (high - np.cumsum(counts)).repeat(counts)]
    order = np.argsort(covered, kind="stable")
    columns = covered, runs.keys.repeat(counts), runs.cores.repeat(counts)
    entries = zip(*(each[order].tolist() for each in columns), strict=True)
    starts, ends = cuts[:-1] & _ADDRESS_MASK, cuts[1:] & _ADDRESS_MASK
    for leader, group in groupby(entries, key=itemgetter(0)):
        _, keys, cores = zip(*group, strict=True)
        if min(cores) < max(cores) and any(key & 1 for key in keys):
            yield SharedBytes(starts[alike[leader]], ends[alike[leader]], _users(keys))


def _groups(values: NDArray[np.integer]) -> list[Offsets]:
    """The positions of each distinct value, in rising order."""
    order = np.argsort(values, kind="stable")
    edges = [0, *(np.flatnonzero(np.diff(values[order])) + 1).tolist(), len(order)]
    return [order[start:stop] for start, stop in pairwise(edges)]
