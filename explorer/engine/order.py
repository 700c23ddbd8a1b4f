"""Pipe order: which accesses the flags and barriers put one after the other, and which race.

Each pipe keeps a vector clock: for every pipe, the last instruction known to have finished before
its own next one starts. A flag carries the setter's clock to the waiter, so order is transitive.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import Literal, NamedTuple

from explorer.engine.history import AccessHistory
from explorer.engine.pattern import Pattern
from explorer.hardware.vector import PIPES

Clock = dict[str, int]


class Sync(NamedTuple):
    """What a flag or a barrier does to the order of pipes."""

    kind: Literal["set", "wait", "barrier"]
    source: str
    target: str
    flag: Hashable = None  # equal for a set and the wait that belongs to it
    must_be_waited_for: bool = True


class Access(NamedTuple):
    """A read or a write. `start` and `end` count from the address of the operand at `slot`."""

    slot: int
    buffer: str
    kind: Literal["read", "write"]
    shape: Pattern
    start: int
    end: int


class Race(NamedTuple):
    """An earlier instruction may still be at work on the bytes of an access."""

    earlier: int
    earlier_pipe: str
    earlier_kind: str
    access: Access


class PipeOrder:
    """The pipes of one core. Asking changes nothing, and telling it twice is as good as once."""

    def __init__(self, in_order: Collection[str]) -> None:
        """The pipes that are `in_order` finish each instruction before they start the next."""
        self._in_order = in_order
        self._finished: dict[str, Clock] = {pipe: dict.fromkeys(PIPES, -1) for pipe in PIPES}
        self._raised: dict[Hashable, tuple[int, Clock]] = {}
        self._needing_no_barrier: set[int] = set()
        # By buffer, then by pipe and kind.
        self._histories: defaultdict[str, dict[tuple[str, str], AccessHistory]] = defaultdict(dict)

    def setter_of(self, flag: Hashable) -> int | None:
        """The instruction that raised a flag, if it is up."""
        return self._raised[flag][0] if flag in self._raised else None

    def races(self, pipe: str, accesses: Sequence[Access], bases: Sequence[int]) -> list[Race]:
        """The latest race with each pipe, less those that a flag for a later one would also end."""
        finished, is_in_order = self._finished[pipe], pipe in self._in_order
        latest: dict[str, Race] = {}
        for access in accesses:
            slot, buffer, kind, shape, start, end = access
            for (other, other_kind), history in self._histories[buffer].items():
                after = latest[other].earlier if other in latest else finished[other]
                if history.latest <= after or kind == other_kind == "read":
                    continue
                if other == pipe and is_in_order:
                    continue
                earlier = history.last_to_touch(
                    shape, bases[slot] + start, bases[slot] + end, after
                )
                if earlier > after and not (other == pipe and earlier in self._needing_no_barrier):
                    latest[other] = Race(earlier, other, other_kind, access)
        return [race for race in latest.values() if not self._is_implied(race, latest.values())]

    def _is_implied(self, race: Race, races: Collection[Race]) -> bool:
        return any(
            later.earlier > race.earlier
            and self._finished[later.earlier_pipe][race.earlier_pipe] >= race.earlier
            for later in races
        )

    def add_accesses(
        self, index: int, pipe: str, accesses: Sequence[Access], bases: Sequence[int]
    ) -> None:
        for slot, buffer, kind, shape, start, end in accesses:
            histories = self._histories[buffer]
            if (pipe, kind) not in histories:
                histories[pipe, kind] = AccessHistory()
            histories[pipe, kind].add(shape, bases[slot] + start, bases[slot] + end, index)

    def waive_barrier(self, index: int) -> None:
        """Later instructions on its own pipe need no barrier after this one."""
        self._needing_no_barrier.add(index)

    def assume_flag(self, index: int, source: str, target: str) -> None:
        """A missing flag counts as present once it has been reported."""
        self._learn(target, self._clock_at(index, source))

    def synchronise(self, index: int, sync: Sync) -> None:
        if sync.kind == "set":
            self._raised[sync.flag] = index, self._clock_at(index, sync.source)
        elif sync.kind == "barrier":
            pipes = PIPES if sync.source == "ALL" else (sync.source,)
            for pipe in pipes:
                self._finished[pipe].update(dict.fromkeys(pipes, index - 1))
        elif sync.flag in self._raised:
            self._learn(sync.target, self._raised[sync.flag][1])
            del self._raised[sync.flag]

    def _clock_at(self, index: int, pipe: str) -> Clock:
        return self._finished[pipe] | {pipe: index - 1}

    def _learn(self, pipe: str, clock: Clock) -> None:
        known = self._finished[pipe]
        for other, index in clock.items():
            if index > known[other]:
                known[other] = index
