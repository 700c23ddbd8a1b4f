"""A replay's memory. It runs no instruction until asked to, and each core only as far as needed.

Cores share nothing but GM, and most keep to their own part of it. So a picture of core 47 seldom
needs what the other cores did before.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from explorer.engine.memory import Memory
from explorer.engine.overlap import Span
from explorer.trace.gm_accesses import CoreDependence
from explorer.trace.lifetimes import Lifetime
from explorer.trace.record import Instructions


class Point(NamedTuple):
    """A point in a trace, by how many instructions and lifetime events come before it."""

    instructions: int = 0
    events: int = 0


class ReplayMemory:
    def __init__(self, instructions: Instructions, events: Sequence[Lifetime]) -> None:
        self._instructions, self._events = instructions, events
        self._dependence: tuple[int, CoreDependence] | None = None  # and the trace's length then
        self.rewind()

    def rewind(self) -> None:
        self._memory = Memory()
        self._reached = Point()  # by every core
        self._ahead: dict[int, Point] = {}  # the cores that have got further

    def whole(self, point: Point) -> Memory:
        """All memory, at a point that no core has passed."""
        self._run(point)
        return self._memory

    def part(self, point: Point, core: int, gm_spans: Iterable[Span]) -> Memory:
        """As `whole`, but right only in one core's buffers and in some spans of GM.

        The instruction at `point` may be run on it.
        """
        if point > self._reached:
            dependence = self._core_dependence()
            self._run(self._last_in_order(point, dependence))
            since = range(self._reached.instructions, point.instructions)
            for each in {core}.union(*(dependence.cores_writing(*s, since) for s in gm_spans)):
                self._run(point, each)
        return self._memory

    def count_as_run(self, point: Point, core: int) -> None:
        """The caller has run the instruction before `point` itself, on the core's `part`."""
        if self._reached == point._replace(instructions=point.instructions - 1):
            self._reached, self._ahead = point, {}
        else:
            self._ahead[core] = point

    def _core_dependence(self) -> CoreDependence:
        if not self._dependence or self._dependence[0] != len(self._instructions):
            self._dependence = len(self._instructions), CoreDependence(self._instructions)
        return self._dependence[1]

    def _last_in_order(self, point: Point, dependence: CoreDependence) -> Point:
        """From there up to `point`, the order between cores makes no difference."""
        count = dependence.latest(point.instructions) + 1
        last = Point(count, bisect_left(self._events, count, key=lambda event: event.position))
        for number in reversed(range(max(last.events, self._reached.events), point.events)):
            position, allocation, begins = self._events[number]
            if begins and allocation.place[0] == "GM":  # It sets bytes that any core may use.
                return Point(position, number + 1)
        return last

    def _run(self, stop: Point, core: int | None = None) -> None:
        """Bring one core up to a point, or else all."""
        start = self._reached if core is None else self._point_of(core)
        if start >= stop:
            return
        try:
            ran = start.instructions
            for number in range(start.events, stop.events):
                position, allocation, begins = self._events[number]
                owner = allocation.place[1]
                if begins and core in (None, owner) and number >= self._point_of(owner).events:
                    self._run_instructions(ran, position, core)
                    allocation.initialize(self._memory)
                    ran = position
            self._run_instructions(ran, stop.instructions, core)
            self._note(stop, core)
        except BaseException:  # After an interrupt, it is not known what has run.
            self.rewind()
            raise

    def _run_instructions(self, start: int, stop: int, core: int | None) -> None:
        records = self._instructions.records[start:stop]
        if core is not None:
            records = [each for each in records if each.core == core]
        elif self._ahead:
            firsts = {each: point.instructions for each, point in self._ahead.items()}
            records = [r for i, r in enumerate(records, start) if i >= firsts.get(r.core, 0)]
        self._instructions.run(records, self._memory)

    def _point_of(self, core: int) -> Point:
        return self._ahead.get(core, self._reached)

    def _note(self, stop: Point, core: int | None) -> None:
        if core is None:
            self._reached = stop
            self._ahead = {each: point for each, point in self._ahead.items() if point > stop}
        else:
            self._ahead[core] = stop
