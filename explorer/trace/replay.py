"""Earlier states of memory, made by running the trace again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from explorer.engine.executors.general import extents
from explorer.engine.memory import Data, Memory
from explorer.engine.moves import schedule
from explorer.engine.tensor import Allocation
from explorer.trace.lifetimes import Lifetime
from explorer.trace.record import Instruction, Instructions
from explorer.trace.replay_memory import Point, ReplayMemory

_MAX_ELEMENT_BYTES = 8


class Replay:
    """A private memory that can be brought to any point of a trace."""

    def __init__(self, instructions: Instructions, events: Sequence[Lifetime]) -> None:
        self._instructions, self._events = instructions, events
        self._memory = ReplayMemory(instructions, events)
        self._rewind()

    def _rewind(self) -> None:
        self._memory.rewind()
        # By core, in the order of allocation. GM is under core 0.
        self.live: defaultdict[int, dict[Allocation, None]] = defaultdict(dict)
        self._now = Point()

    @property
    def memory(self) -> Memory:
        """Ask for it again after each move."""
        return self._memory.whole(self._now)

    def memory_near(self, instruction: Instruction, margin_bytes: int = 0) -> Memory:
        """As `memory`, for the next instruction, and on many cores far sooner.

        It is right only in that core's buffers, and in GM within a margin of the operands.
        """
        moves, (_, operands, *_) = instruction.moves, instruction.record.call
        spans = [
            (start - margin_bytes, end + margin_bytes)
            for slot, (start, end) in extents(moves, instruction.plan.roles).items()
            if operands[slot][1] == "GM"
        ]
        return self._memory.part(self._now, instruction.core, spans)

    def seek(self, position: int) -> None:
        """Go to just before instruction `position`, with the tensors made for it in place."""
        if position < self._now.instructions:
            self._rewind()
        count = bisect_right(self._events, position, key=lambda event: event.position)
        for _, allocation, begins in self._events[self._now.events : count]:
            live = self.live[allocation.place[1]]
            if begins:
                live[allocation] = None
            else:
                live.pop(allocation, None)  # An interrupted seek may have got this far.
        self._now = Point(position, count)

    def advance(self) -> None:
        """Go past the next instruction, and nothing that the program does after it."""
        self.seek(self._now.instructions)
        self._now = self._now._replace(instructions=self._now.instructions + 1)

    def iterations(self, position: int) -> Iterator[tuple[int | None, Memory]]:
        """Run one instruction. It yields how many iterations are done, and None at its end.

        With each comes `memory_near`, for every element that the instruction writes any of.
        """
        self.seek(position)
        if position == len(self._instructions):
            yield from ((done, self.memory) for done in (0, None))
            return
        instruction = self._instructions[position]
        memory = self.memory_near(instruction, _MAX_ELEMENT_BYTES)
        try:
            yield 0, memory
            for done, (move, repeat) in enumerate(schedule(instruction.moves), 1):
                move.run(memory, repeat)
                yield done, memory
            self.advance()
            self._memory.count_as_run(self._now, instruction.core)
        except BaseException:  # The instruction is left half done.
            self._memory.rewind()
            raise
        yield None, memory

    @contextmanager
    def undone_afterwards(
        self, instruction: Instruction, margin_bytes: int = 0
    ) -> Iterator[Memory]:
        """`memory_near`, on which the caller may run part of the next instruction."""
        memory, saved = self.memory_near(instruction, margin_bytes), []
        for move in instruction.moves:
            store, pattern = memory[move.dst.tensor.allocation.place], move.dst.pattern
            values, validity = store.read(pattern)
            saved.append((store, pattern, Data(values.copy(), validity.copy())))
        try:
            yield memory
        finally:
            for store, pattern, data in saved:
                store.write(pattern, data)
