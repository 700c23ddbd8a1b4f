"""Races between cores: two accesses to the same GM bytes that nothing puts in order.

They are found from the waits between cores, so the order in which the cores ran plays no part.
Two reads never race. Nor do two atomic stores of one kind, or two stores of the same values.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from explorer.engine.memory import Store
from explorer.engine.overlap import Runs, merged
from explorer.hardware.cores import CACHE_LINE_BYTES
from explorer.hardware.vector import PIPES
from explorer.trace.core_order import CoreOrder, Progress
from explorer.trace.record import Instructions
from explorer.trace.replay import Replay
from explorer.trace.scalar_cache import ScalarCaches
from explorer.trace.shared_bytes import Users, shared_bytes


class Use(NamedTuple):
    """An instruction reads or writes some shared bytes."""

    instruction: int
    core: int
    pipe: int  # its position in PIPES
    line: Hashable
    kind: str  # "read", "write", or for an atomic store its mode and type
    known: Progress  # what had finished before it could start
    end: int  # It has finished once its pipe has got to this instruction.
    value: Hashable = None  # equal for two uses whose order makes no difference

    def is_before(self, later: "Use") -> bool:
        return self.core == later.core or later.known.item(self.core, self.pipe) >= self.end


class CoreRace(NamedTuple):
    earlier: Use  # in the trace
    later: Use
    runs: Runs
    is_on_cache_line: bool = False  # if what they share is a line, and perhaps no byte


def core_races(instructions: Instructions, order: CoreOrder, replay: Replay) -> list[CoreRace]:
    """For each access, one race with each line of source that it races with."""
    caches = ScalarCaches(instructions, order.launch_edges)
    uses = _Uses(instructions, order, caches)
    suspects = [
        (merged(part.starts, part.ends), own)
        for part in shared_bytes(instructions, order.launch_edges, uses.reads_are_ordered)
        if any(_racing_pairs(own := [uses.make(*each) for each in part.users]))
    ]
    _add_values(suspects, replay)
    found = defaultdict(list)
    for runs, own in suspects:
        for earlier, later in _racing_pairs(own):
            found[later.instruction, earlier.instruction].append(CoreRace(earlier, later, runs))
    races = {pair: _joined(each) for pair, each in found.items()}
    for race in _cache_line_races(caches, uses):
        races.setdefault((race.later.instruction, race.earlier.instruction), race)
    return [races[pair] for pair in sorted(races)]


class _Uses:
    def __init__(self, instructions: Instructions, order: CoreOrder, caches: ScalarCaches) -> None:
        self._instructions, self._order, self._caches = instructions, order, caches
        self._made: dict[tuple[int, bool], Use] = {}

    def make(self, index: int, is_write: bool) -> Use:
        if (index, is_write) not in self._made:
            self._made[index, is_write] = self._new(index, is_write)
        return self._made[index, is_write]

    def reads_are_ordered(self, users: Users) -> bool:
        """Whether no read would race with a store, even if all were of the same bytes."""
        uses = [self.make(*each) for each in users]
        read_ends, store_ends = np.full((2, *uses[0].known.shape), -1)  # by core and pipe
        for use in uses:
            own, rivals = (read_ends, store_ends) if use.kind == "read" else (store_ends, read_ends)
            is_unfinished = rivals > use.known
            is_unfinished[use.core] = False
            if is_unfinished.any():
                return False
            own[use.core, use.pipe] = max(own[use.core, use.pipe], use.end)
        return True

    def _new(self, index: int, is_write: bool) -> Use:
        each, start, end = self._instructions[index], index, index
        if stay := self._caches.line_of.get(index):
            start, end = stay.loaded, stay.written_back if is_write else index
        kind = "write" if is_write else "read"
        if is_write and each.plan.atomic:
            kind = each.plan.atomic + each.record.call.state.atomic_type
        known = self._order.known_to(each.core, start)
        return Use(index, each.core, PIPES.index(each.pipe), each.line, kind, known, end)


def _racing_pairs(uses: Sequence[Use]) -> Iterator[tuple[Use, Use]]:
    """`uses` are those of the same bytes, in the order of the trace.

    A pipe finishes in order, so of its uses from one line only the latest can matter, and the
    latest with another value than that.
    """
    latest: defaultdict[tuple[str, Hashable], dict[tuple[int, int], list[Use]]] = defaultdict(dict)
    for use in uses:
        for (kind, _), by_pipe in latest.items():
            is_rival = kind != use.kind or kind == "write"
            if is_rival and (rival := _first_rival(by_pipe, use)):
                yield rival, use
        by_pipe = latest[use.kind, use.line]
        older = [each for each in by_pipe.pop((use.core, use.pipe), ()) if each.value != use.value]
        by_pipe[use.core, use.pipe] = [use, *older[:1]]


def _first_rival(by_pipe: dict[tuple[int, int], list[Use]], use: Use) -> Use | None:
    for kept in reversed(by_pipe.values()):
        for each in kept:
            if (use.value is None or each.value != use.value) and not each.is_before(use):
                return each
    return None


def _add_values(suspects: Sequence[tuple[Runs, list[Use]]], replay: Replay) -> None:
    """Runs the trace again, to see what was stored where several cores store."""
    stores = defaultdict(list)
    contested = [
        each for each in suspects if len({u.core for u in each[1] if u.kind == "write"}) > 1
    ]
    for runs, uses in contested:
        for place, use in enumerate(uses):
            if use.kind == "write":
                stores[use.instruction].append((runs, uses, place))
    for index in sorted(stores):
        replay.seek(index)
        replay.advance()
        for runs, uses, place in stores[index]:
            uses[place] = uses[place]._replace(value=_digest(replay.memory["GM", 0], runs))
    for _, uses in contested:
        _add_values_read_back(uses)


def _add_values_read_back(uses: list[Use]) -> None:
    """A core that reads what it has stored itself loses nothing if others store the same."""
    stored_by: dict[int, Hashable] = {}
    latest = None
    for place, use in enumerate(uses):
        if use.kind != "read":
            latest = stored_by[use.core] = use.value
        elif stored_by.get(use.core) == latest:
            uses[place] = use._replace(value=latest)


def _digest(store: Store, runs: Runs) -> bytes:
    digest = blake2b()
    for start, end in zip(runs.starts.tolist(), runs.ends.tolist(), strict=True):
        digest.update(store.value_bytes[start:end])
    return digest.digest()


def _joined(races: Sequence[CoreRace]) -> CoreRace:
    if len(races) == 1:
        return races[0]
    edges = zip(*(each.runs for each in races), strict=True)
    return races[0]._replace(runs=merged(*map(np.concatenate, edges)))


def _cache_line_races(caches: ScalarCaches, uses: _Uses) -> Iterator[CoreRace]:
    """A core writes a line back whole, and so undoes another's store to any byte of it."""
    for (_, (_, start)), stays in caches.dirty.items():
        if len(stays) > 1:
            stores = [
                uses.make(each.first_store, True)._replace(value=frozenset(each.stored.items()))
                for each in stays
                if each.first_store is not None
            ]
            line = Runs(np.array([start]), np.array([start + CACHE_LINE_BYTES]))
            yield from (CoreRace(*pair, line, True) for pair in _racing_pairs(stores))
