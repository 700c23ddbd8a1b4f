"""One launch of a kernel: its cores, and whose turn it is to run."""

from collections import deque
from typing import NamedTuple

from explorer.ascendc.bridge.kernel_core import KernelCore, Kind, Library
from explorer.ascendc.entries import UNSTATED, Block
from explorer.machine.shared import Shared
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.location import Location


class Turn(NamedTuple):
    """What a core is told of itself. It is struct Turn in runtime/cores.cpp."""

    core: int
    is_cube: bool
    block: int
    blocks: int
    index_in_block: int
    cores_of_its_kind_in_block: int


def turns_of(block: Block, blocks: int) -> list[Turn]:
    """Vector cores come first, so that a core's number in the trace is its GetBlockIdx()."""
    cube, vector = Block(0, 1) if block == UNSTATED else block
    places = [
        (is_cube, number, blocks, index, count)
        for is_cube, count in ((False, vector), (True, cube))
        for number in range(blocks)
        for index in range(count)
    ]
    return [Turn(core, *place) for core, place in enumerate(places)]


class Launch:
    """A core runs until it ends or waits for the others. Then the next one that can run does."""

    def __init__(self, shared: Shared, block: Block, turns: list[Turn], library: Library) -> None:
        self.reporter, self.library, self.turns = shared.reporter, library, turns
        self.cores = [
            KernelCore(shared, turn.core, library, _kind(block, turn), all(block)) for turn in turns
        ]
        self._ready = deque(sorted(turns, key=lambda turn: not turn.is_cube))
        self._waiting: dict[int, Location] = {}  # the cores at a barrier, and where each is

    def next_turn(self) -> Turn | None:
        return self._ready.popleft() if self._ready else None

    def is_suspended(self, core: KernelCore) -> bool:
        return core.index in self._waiting or self.turns[core.index] in self._ready

    def wait_for_all(self, core: KernelCore, vector_cores_only: bool) -> None:
        """Hold a core until each of the others has come to a barrier too."""
        if vector_cores_only and core.kind == "cube":
            self._ready.appendleft(self.turns[core.index])
            return
        core.pipe_barrier("ALL")
        self._waiting[core.index] = self.reporter.locator.location()
        expected = [turn for turn in self.turns if not (vector_cores_only and turn.is_cube)]
        if all(turn.core in self._waiting for turn in expected):
            for turn in expected:
                del self._waiting[turn.core]
                self._ready.append(turn)

    def deadlock(self) -> tuple[Finding, int, Location] | None:
        """Once no core can run: the finding, if some still wait, with the first of them."""
        if not self._waiting:
            return None
        core, location = min(self._waiting.items())
        ended = [turn.core for turn in self.turns if turn.core not in self._waiting]
        message = tr(
            "Core {core} waits in SyncAll for ever: {count:,} of the {cores:,} cores ended without "
            "coming to it.",
            core=core,
            count=len(ended),
            cores=len(self.turns),
        )
        hint = tr("Every core must call SyncAll equally often, even one that has no work.")
        return Finding("deadlock", "error", message, hint), core, location


def _kind(block: Block, turn: Turn) -> Kind | None:
    if block == UNSTATED:
        return None
    return "cube" if turn.is_cube else "vector"
