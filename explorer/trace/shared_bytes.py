"""The parts of GM that one core writes and another uses. Only there can cores race.

Most kernels have none, so all that runs for each access is in NumPy.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.engine.overlap import runs_of
from explorer.engine.pattern import Offsets, Pattern
from explorer.trace.plan import Call
from explorer.trace.record import Instructions

# Each tensor of each launch gets addresses of its own, in the bits above these. So no race is seen
# between two launches, nor with a tensor that was freed, nor where an overrun is the real fault.
_ADDRESS_BITS = 33
_ADDRESS_MASK = 2**_ADDRESS_BITS - 1
MIN_LONG_CHAIN = 16  # accesses that overlap; with fewer, it is as quick to look at each piece
MAX_MEAN_PIECES = 16  # into which the others cut a run; with more, each core's runs are thinned out

Users = list[tuple[int, bool]]  # each instruction in order, and whether it writes


class SharedBytes(NamedTuple):
    """Bytes that the same instructions touch."""

    starts: Offsets
    ends: Offsets
    users: Users


class _Touches(NamedTuple):
    """Parallel arrays. An entry is all that an instruction reads or writes, or one run of that."""

    starts: Offsets
    ends: Offsets
    cores: Offsets
    keys: Offsets  # twice the instruction's index, plus 1 for a write
    shapes: Offsets

    def only(self, chosen: NDArray[np.bool_] | Offsets) -> "_Touches":
        return _Touches(*(column[chosen] for column in self))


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
    spans, shapes = _spans(instructions, launch_edges)
    spans = _without_ordered_reads(_near_another_core(spans), reads_are_ordered)
    if len((spans := _near_another_core(spans)).keys):
        runs = _near_another_core(_as_runs(spans, shapes))
        if len(runs.keys):
            pieces = _pieces(runs)
            if np.mean(pieces.stops - pieces.firsts) > MAX_MEAN_PIECES:
                runs = _thinned(runs, instructions)
                pieces = _pieces(runs)
            return list(_by_users(runs, pieces))
    return []


def _spans(instructions: Instructions, edges: Sequence[int]) -> tuple[_Touches, list[Pattern]]:
    """Each access to GM, from its first byte to its last, and the patterns that they have."""
    records, shapes = instructions.records, list[Pattern]()
    parts = [np.empty((len(_Touches._fields), 0), np.int64)]
    numbers: dict[object, int] = {}
    for call, indices in _calls_on_gm(instructions):
        plan, own = instructions.plans[call], [records[index] for index in indices]
        if plan.between_cores:  # Cores are meant to meet in its workspace.
            continue
        addresses = np.frombuffer(b"".join([each.spans for each in own]), np.int64)
        bases, at = addresses.reshape(len(own), -1).copy(), np.array(indices)
        bases[:, 0] += np.array([each.element for each in own]) * call.operands[0][2].itemsize
        cores, launches = [each.core for each in own], np.searchsorted(edges, at, "right").tolist()
        for access in (each for each in plan.accesses() if each.buffer == "GM"):
            tensors = zip(launches, [each.allocations[access.slot] for each in own], strict=True)
            spaces = np.array([numbers.setdefault(each, len(numbers)) for each in tensors])
            base = (spaces << _ADDRESS_BITS) + bases[:, access.slot]
            keys, shape = 2 * at + (access.kind == "write"), np.full(len(own), len(shapes))
            parts.append(np.array([base + access.start, base + access.end, cores, keys, shape]))
            shapes.append(access.shape)
    return _Touches(*np.concatenate(parts, axis=1)), shapes


def _calls_on_gm(instructions: Instructions) -> Iterator[tuple[Call, list[int]]]:
    records, by_call = instructions.records, defaultdict(list)
    for index, record in enumerate(records):
        if record.is_simulated:
            by_call[id(record.call)].append(index)  # Records share a call, which is slow to hash.
    for indices in by_call.values():
        call = records[indices[0]].call
        if any(buffer == "GM" for _, buffer, _ in call.operands):
            yield call, indices


def _near_another_core(touches: _Touches) -> _Touches:
    """Those in a chain of overlapping ones that has a write, and more than one core."""
    if not len(touches.keys):
        return touches
    touches = touches.only(np.argsort(touches.starts, kind="stable"))
    is_first = _starts_a_chain(touches)
    firsts, cores = np.flatnonzero(is_first), touches.cores
    has_two_cores = np.minimum.reduceat(cores, firsts) < np.maximum.reduceat(cores, firsts)
    has_write = np.maximum.reduceat(touches.keys & 1, firsts) == 1
    return touches.only((has_two_cores & has_write)[np.cumsum(is_first) - 1])


def _starts_a_chain(touches: _Touches) -> NDArray[np.bool_]:
    """Whether each overlaps none before it. They are in the order of their starts."""
    return np.append(True, touches.starts[1:] >= np.maximum.accumulate(touches.ends)[:-1])


def _without_ordered_reads(spans: _Touches, reads_are_ordered: Callable[[Users], bool]) -> _Touches:
    """Where cores read all that the others stored, each store would cut every read into pieces."""
    is_kept = np.ones(len(spans.keys), bool)
    edges = [*np.flatnonzero(_starts_a_chain(spans)).tolist(), len(is_kept)]
    for start, stop in pairwise(edges):
        keys = spans.keys[start:stop]
        if len(keys) >= MIN_LONG_CHAIN and reads_are_ordered(_users(keys.tolist())):
            is_kept[start:stop] = keys & 1
    return spans.only(is_kept)


def _users(keys: Sequence[int]) -> Users:
    return [(key >> 1, bool(key & 1)) for key in sorted(set(keys))]


def _as_runs(spans: _Touches, shapes: Sequence[Pattern]) -> _Touches:
    parts = []
    for group in _groups(spans.shapes):
        own = spans.only(group)
        runs = runs_of(shapes[own.shapes[0]])
        edges = (np.add.outer(own.starts, each).ravel() for each in runs)
        parts.append(np.array([*edges, *(each.repeat(len(runs.starts)) for each in own[2:])]))
    return _Touches(*np.concatenate(parts, axis=1))


def _pieces(runs: _Touches) -> _Pieces:
    cuts = np.unique(np.append(runs.starts, runs.ends))
    return _Pieces(cuts, cuts.searchsorted(runs.starts), cuts.searchsorted(runs.ends))


def _thinned(runs: _Touches, instructions: Instructions) -> _Touches:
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


def _by_users(runs: _Touches, pieces: _Pieces) -> Iterator[SharedBytes]:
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
