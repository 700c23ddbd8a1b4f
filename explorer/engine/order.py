"""Pipe order: which accesses the flags and barriers put one after the other, and which race.

Each pipe keeps a vector clock: for every pipe, the last instruction known to have finished before
its own next one starts. A flag carries the setter's clock to the waiter, so order is transitive.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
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


Use = tuple[str, str, str]  # a buffer, a pipe, and "read" or "write"


class Access:
    """A simplified pattern, which counts from the address of the operand at `slot`."""

    __slots__ = ("buffer", "end", "kind", "shape", "slot", "start", "use")

    def __init__(self, slot: int, use: Use, pattern: Pattern) -> None:
        self.slot, self.use, (self.buffer, _, self.kind) = slot, use, use
        self.shape, self.start, self.end = pattern._replace(base=0), pattern.base, pattern.reach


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
        self._undefined_flags: set[Hashable] = set()  # those that were set while they were up
        self._needing_no_barrier: set[int] = set()
        self._histories: dict[Use, AccessHistory] = {}
        self._rivals: dict[Use, list[tuple[str, str, AccessHistory]]] = {}

    def setter_of(self, sync: Sync) -> int | None:
        """The instruction that raised its flag, if that is up."""
        return self._raised[sync.flag][0] if sync.flag in self._raised else None

    def is_paired(self, sync: Sync) -> bool:
        if sync.kind == "wait":
            return sync.flag in self._raised or sync.flag in self._undefined_flags
        return sync.kind == "barrier" or sync.flag not in self._raised

    def needing_a_flag(self, races: Collection[Race]) -> list[Race]:
        """These races, less those that a flag for a later one would also end."""
        return [race for race in races if not self._is_implied(race, races)]

    def left_after_flags(self, races: Collection[Race], sources: Collection[str]) -> list[Race]:
        """The races that remain if their instruction first waits for all that these pipes do."""
        return [
            race
            for race in races
            if race.earlier_pipe not in sources
            if all(self._finished[each][race.earlier_pipe] < race.earlier for each in sources)
        ]

    def latest_races(
        self,
        pipe: str,
        accesses: Sequence[Access],
        bases: Sequence[int],
        only: Callable[[Use, Use], bool] | None = None,
    ) -> Collection[Race]:
        """The latest race with each pipe: among all uses, or `only` among some pairs of them."""
        finished = self._finished[pipe]
        latest: dict[str, Race] = {}
        for access in accesses:
            rivals = self._rivals.get(access.use)
            for other, other_kind, history in (
                self._find_rivals(access) if rivals is None else rivals
            ):
                after = latest[other].earlier if other in latest else finished[other]
                if history.latest <= after:
                    continue
                if only and not only(access.use, (access.buffer, other, other_kind)):
                    continue
                base = bases[access.slot]
                earlier = history.last_to_touch(
                    access.shape, base + access.start, base + access.end, after
                )
                if earlier > after and not (other == pipe and earlier in self._needing_no_barrier):
                    latest[other] = Race(earlier, other, other_kind, access)
        return latest.values()

    def _find_rivals(self, access: Access) -> list[tuple[str, str, AccessHistory]]:
        """The pipe, kind and history of each use of the buffer that it could race with."""
        buffer, pipe, kind = access.use
        rivals = self._rivals[access.use] = [
            (other, other_kind, history)
            for (other_buffer, other, other_kind), history in self._histories.items()
            if other_buffer == buffer and "write" in (kind, other_kind)
            if other != pipe or pipe not in self._in_order
        ]
        return rivals

    def _is_implied(self, race: Race, races: Collection[Race]) -> bool:
        return any(
            later.earlier > race.earlier
            and self._finished[later.earlier_pipe][race.earlier_pipe] >= race.earlier
            for later in races
        )

    def add_accesses(self, index: int, accesses: Sequence[Access], bases: Sequence[int]) -> None:
        for access in accesses:
            if (history := self._histories.get(access.use)) is None:
                self._rivals.clear()
                history = self._histories[access.use] = AccessHistory()
            base = bases[access.slot]
            history.add(access.shape, base + access.start, base + access.end, index)

    def waive_barrier(self, index: int) -> None:
        """Later instructions on its own pipe need no barrier after this one."""
        self._needing_no_barrier.add(index)

    def assume_flag(self, index: int, source: str, target: str) -> None:
        """For a flag that the compiler inserts, or a missing one that has been reported."""
        self._learn(target, self._clock_at(index, source))

    def assume_finished(self, earlier: int, source: str, target: str) -> None:
        """As `assume_flag`, for a flag that is set right after an earlier instruction."""
        self._learn(target, {source: earlier})

    def synchronise(self, index: int, sync: Sync) -> None:
        if sync.kind == "set":
            if self.setter_of(sync) not in (None, index):
                self._undefined_flags.add(sync.flag)
            self._raised[sync.flag] = index, self._clock_at(index, sync.source)
        elif sync.kind == "barrier":
            pipes = PIPES if sync.source == "ALL" else (sync.source,)
            for pipe in pipes:
                self._finished[pipe].update(dict.fromkeys(pipes, index - 1))
        elif sync.flag in self._raised:
            self._learn(sync.target, self._raised[sync.flag][1])
            del self._raised[sync.flag]

    def finished_before(self, index: int, pipe: str) -> Clock:
        """What has finished once the scalar unit has issued an instruction to a pipe."""
        own, scalar = self._clock_at(index, pipe), self._clock_at(index, "S")
        return {each: max(own[each], scalar[each]) for each in PIPES}

    def hold_every_pipe(self, clock: Clock) -> None:
        """Nothing more starts until all this has finished."""
        for pipe in PIPES:
            self._learn(pipe, clock)

    def _clock_at(self, index: int, pipe: str) -> Clock:
        return self._finished[pipe] | {pipe: index - 1}

    def _learn(self, pipe: str, clock: Clock) -> None:
        known = self._finished[pipe]
        for other, index in clock.items():
            if index > known[other]:
                known[other] = index
