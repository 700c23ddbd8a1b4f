"""Whose turn it is to run, in a launch from Python or from C++.

A core runs until it ends or has to wait. Only one runs at a time, so a launch is repeatable.
"""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from explorer.machine.placement import Placement
from explorer.messages import sentences, tr, tr_plural
from explorer.text import listed
from explorer.trace.findings import Finding
from explorer.trace.location import Location

MAX_WAITS_NAMED = 4


class Wait(NamedTuple):
    name: str  # of the call
    location: Location
    is_over: Callable[[], bool]
    finish: Callable[[], None]  # the rest of the call, for when it is over
    awaited_cores: Callable[[], Collection[int]]  # as far as they are known
    hint: str  # for a wait that never ends


class Scheduler:
    def __init__(self, places: Sequence[Placement]) -> None:
        self.running: int | None = None
        self.waits: dict[int, Wait] = {}  # by core
        # Holds a core's Python code until its next turn. C++ asks, and suspends itself.
        self.suspend: Callable[[int], None] = lambda _core: None
        self._cores = len(places)
        self._ready = deque(each.core for each in sorted(places, key=lambda p: not p.is_cube))

    def hold(self, core: int, wait: Wait) -> None:
        self.waits[core] = wait
        self.suspend(core)

    def next_turn(self) -> tuple[int, Wait | None] | None:
        """A core that can run, and the wait that it has to finish first; None if none can."""
        for is_second_look in (False, True):
            if is_second_look:
                self._ready.extend(sorted(self.waits))
            while self._ready:
                core = self._ready.popleft()
                if core not in self.waits or self.waits[core].is_over():
                    self.running = core
                    return core, self.waits.pop(core, None)
        self.running = None
        return None

    def deadlock(self) -> tuple[Finding, int, Location] | None:
        """Once no core can run: the finding, if some still wait, with the first of them."""
        if not self.waits:
            return None
        by_call: dict[tuple[str, str], list[int]] = {}
        for core, wait in sorted(self.waits.items()):
            where = wait.location.line.label(wait.location.callers)
            by_call.setdefault((wait.name, where), []).append(core)
        said = [_waiting_text(cores, *call) for call, cores in by_call.items()][:MAX_WAITS_NAMED]
        core = min(self.waits)
        message, first = sentences(*said, self._ended_text()), self.waits[core]
        return Finding("deadlock", "error", message, first.hint), core, first.location

    def _ended_text(self) -> str:
        ended = set(range(self._cores)) - set(self.waits)
        awaited = {core for wait in self.waits.values() for core in wait.awaited_cores()}
        if missing := sorted(awaited & ended):
            return tr_plural(
                "Core {cores} has ended without making the matching call.",
                "Cores {cores} have ended without making the matching call.",
                len(missing),
                cores=_cores_text(missing),
            )
        if ended and not awaited:
            return tr_plural(
                "Core {cores} has ended.",
                "Cores {cores} have ended.",
                len(ended),
                cores=_cores_text(sorted(ended)),
            )
        return tr("No core is left to end the wait.")


def _waiting_text(cores: Sequence[int], name: str, where: str) -> str:
    return tr_plural(
        "Core {cores} waits for ever in {name} ({where}).",
        "Cores {cores} wait for ever in {name} ({where}).",
        len(cores),
        cores=_cores_text(cores),
        name=name,
        where=where,
    )


def _cores_text(cores: Sequence[int]) -> str:
    """'0 to 5, 7 and 8'."""
    words: list[str] = []
    for _, pairs in groupby(enumerate(cores), key=lambda pair: pair[1] - pair[0]):
        run = [str(core) for _, core in pairs]
        words += run if len(run) < 3 else [tr("{first} to {last}", first=run[0], last=run[-1])]
    return listed(words)
