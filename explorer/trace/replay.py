"""Earlier states of memory, made by running the trace again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import NamedTuple

from explorer.engine.memory import Data, Memory
from explorer.engine.moves import schedule
from explorer.engine.tensor import Allocation
from explorer.trace.record import Instruction, Instructions


class Lifetime(NamedTuple):
    """An allocation is made or freed, after `position` instructions have run."""

    position: int
    allocation: Allocation
    begins: bool


def live_at(lifetimes: Iterable[Lifetime], position: int) -> list[Allocation]:
    """The tensors that are allocated when the instruction at `position` runs, oldest first."""
    live: dict[Allocation, None] = {}
    for event in takewhile(lambda event: event.position <= position, lifetimes):
        if event.begins:
            live[event.allocation] = None
        else:
            del live[event.allocation]
    return list(live)


def neighbour_at(own: Allocation, address: int, live: Sequence[Allocation]) -> Allocation | None:
    """The tensor that holds an address past the end of another, if any does."""
    holders = (
        each
        for each in reversed(live)
        if each.place == own.place and each.address <= address < each.end
    )
    return next(holders, None) if address >= own.end else None


class Replay:
    """A private memory that can be brought to any point of a trace."""

    def __init__(self, instructions: Instructions, events: Sequence[Lifetime]) -> None:
        self._instructions, self._events = instructions, events
        self._rewind()

    def _rewind(self) -> None:
        self.memory = Memory()
        # By core, in the order of allocation. GM is under core 0.
        self.live: defaultdict[int, dict[Allocation, None]] = defaultdict(dict)
        self._ran = self._applied = 0

    def seek(self, position: int) -> None:
        """Go to just before instruction `position`, with the tensors made for it in place."""
        if position < self._ran:
            self._rewind()
        self._apply_events()
        while self._ran < position:
            upcoming = self._events[self._applied : self._applied + 1]
            stop = min([position, *(event.position for event in upcoming)])
            self._instructions.run(self._ran, stop, self.memory)
            self._ran = stop
            self._apply_events()

    def advance(self) -> None:
        """Run the next instruction, and nothing that the program does after it."""
        self._instructions[self._ran].run(self.memory)
        self._ran += 1

    def iterations(self, position: int) -> Iterator[int | None]:
        """Run one instruction, yielding how many iterations are done, and None at its end."""
        self.seek(position)
        yield 0
        if position < len(self._instructions):
            for done, (move, repeat) in enumerate(schedule(self._instructions[position].moves), 1):
                move.run(self.memory, repeat)
                yield done
            self._ran += 1
        yield None

    def _apply_events(self) -> None:
        while self._applied < len(self._events):
            position, allocation, begins = self._events[self._applied]
            if position > self._ran:
                return
            live = self.live[allocation.place[1]]
            if begins:
                allocation.initialize(self.memory)
                live[allocation] = None
            else:
                del live[allocation]
            self._applied += 1

    @contextmanager
    def undone_afterwards(self, instruction: Instruction) -> Iterator[None]:
        """Lets the caller run part of the next instruction, and undoes that afterwards."""
        saved = []
        for move in instruction.moves:
            store, pattern = self.memory[move.dst.tensor.allocation.place], move.dst.pattern
            values, validity = store.read(pattern)
            saved.append((store, pattern, Data(values.copy(), validity.copy())))
        try:
            yield
        finally:
            for store, pattern, data in saved:
                store.write(pattern, data)
