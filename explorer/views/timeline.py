"""Cutting a trace into steps, by block, by repeat or by instruction."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from explorer.engine.moves import Move, schedule, touch
from explorer.engine.pattern import Offsets, pieces
from explorer.engine.tensor import Tensor
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction

GRANULARITIES = ("block", "repeat", "instruction")

# A scene covers a window of the steps, which keeps it small and quick to build. A window's budget
# is counted in block steps; the first picture of an instruction costs as much as many of them.
WINDOW_COST = 256
STEP_COST = {"block": 1, "repeat": 4, "instruction": 1}
OPENING_COST = 15


class Iteration(NamedTuple):
    """One repeat of one move, which writes these blocks of its row."""

    move: Move
    local_repeat: int
    blocks: Offsets

    @property
    def repeat(self) -> int:
        return self.move.first_repeat + self.local_repeat


def _written_blocks(move: Move) -> Offsets:
    row = pieces(move.dst.pattern)
    return row.block if move.dst.pattern.mask is None else np.unique(row.block)


def iterations(instruction: Instruction) -> list[Iteration]:
    blocks = {id(move): _written_blocks(move) for move in instruction.moves}
    return [
        Iteration(move, repeat, blocks[id(move)]) for move, repeat in schedule(instruction.moves)
    ]


def _count_steps(instruction: Instruction, by: str) -> int:
    """An instruction that moves nothing still takes one step."""
    # This runs for every instruction of a trace, and addresses make no difference to it.
    if by == "instruction" or not (moves := instruction.relative_moves):
        return 1
    if by == "repeat":
        return max(move.first_repeat + move.repeats for move in moves)
    return sum(move.repeats * len(_written_blocks(move)) for move in moves)


def first_block_at_fault(instruction: Instruction, finding: Finding) -> int | None:
    """Which of an instruction's block steps first touches the bytes that a finding names."""
    if not finding.nbytes:
        return None
    done = 0
    for iteration in iterations(instruction):
        for operand in iteration.move.operands:
            if operand.tensor.buffer != finding.buffer:
                continue
            row, base = pieces(operand.pattern), operand.pattern.only(iteration.local_repeat).base
            starts = base + row.offset
            ends = starts + row.nbytes
            near = (ends > finding.address) & (starts < finding.address + finding.nbytes)
            for index in np.flatnonzero(near):
                if finding.covers(int(starts[index]), int(ends[index])):
                    return done + int(index) * len(iteration.blocks) // len(starts)
        done += len(iteration.blocks)
    return None


def _block_writing(iteration: Iteration, address: int) -> int | None:
    """Which of an iteration's block steps writes an address, if any does."""
    pattern = iteration.move.dst.pattern
    position = pattern.only(iteration.local_repeat).position_of(address)
    if position is None:
        return None
    row = pieces(pattern)
    block = row.block[row.position.searchsorted(position, side="right") - 1]
    return int(iteration.blocks.searchsorted(block))


def block_step_of(instruction: Instruction, iteration: int, address: int) -> int:
    """Which of an instruction's block steps has an iteration write an address."""
    played = iterations(instruction)
    return sum(len(t.blocks) for t in played[:iteration]) + (
        _block_writing(played[iteration], address) or 0
    )


def iterations_done(instruction: Instruction, block_step: int, tensor: Tensor, address: int) -> int:
    """How many iterations have had their effect on an element, by the end of a block step."""
    played = iterations(instruction)
    starts = [0, *accumulate(len(iteration.blocks) for iteration in played)]
    now = bisect_right(starts, block_step) - 1
    same_place = played[now].move.dst.tensor.allocation.place == tensor.allocation.place
    element = range(address, address + tensor.dtype.itemsize) if same_place else ()
    writers = (_block_writing(played[now], byte) for byte in element)
    return now + any(w is not None and starts[now] + w <= block_step for w in writers)


def overwritten_roles(instruction: Instruction) -> set[str]:
    """The roles that it only reads through, but whose bytes it writes through another."""
    moves = instruction.moves
    written = {move.dst.role: move.dst.tensor.allocation.place for move in moves}
    return {
        source.role
        for move in moves
        for source in move.sources
        if source.role not in written and source.tensor.allocation.place in written.values()
        if any(touch(source, other.dst) for other in moves)
    }


def iteration_reading(
    instruction: Instruction, block_step: int, role: str, address: int, only_first: bool
) -> int | None:
    """The last iteration, up to that of a block step, to read an address through a role."""
    found, done = None, 0
    for number, (move, repeat, blocks) in enumerate(iterations(instruction)):
        patterns = (source.pattern.only(repeat) for source in move.sources if source.role == role)
        if done > block_step or (only_first and found is not None):
            break
        if any(pattern.position_of(address) is not None for pattern in patterns):
            found = number
        done += len(blocks)
    return found


def repeats_of_steps(instruction: Instruction, by: str) -> list[int]:
    """The repeat that each of an instruction's steps belongs to."""
    if by == "block":
        return [iteration.repeat for iteration in iterations(instruction) for _ in iteration.blocks]
    return list(range(_count_steps(instruction, by)))


class Timeline:
    """The steps of a trace at one granularity.

    Steps are grouped by *position*: the index of their instruction. `extra_steps` more
    positions follow the last instruction, such as one for the findings that came after it.
    A position may have `leading` steps too, for faults between the last instruction and its own.
    Within the position, those count from -1 backwards.
    """

    window_cost = WINDOW_COST

    def __init__(
        self,
        instructions: Sequence[Instruction],
        by: str,
        extra_steps: int,
        leading: Mapping[int, int] | None = None,
    ) -> None:
        self.by, self._instructions, self._leading = by, instructions, Counter(leading)
        counts = [_count_steps(instruction, by) for instruction in instructions] + [1] * extra_steps
        for position, count in self._leading.items():
            counts[position] += count
        self._starts = [0, *accumulate(counts)]
        self._costs = [0, *accumulate(OPENING_COST + n * STEP_COST[by] for n in counts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def locate(self, step: int) -> tuple[int, int]:
        """The position of a step, and how many of that position's steps come before it."""
        position = bisect_right(self._starts, step) - 1
        return position, step - self._starts[position] - self._leading[position]

    def steps_of(self, position: int) -> range:
        """Those of its instruction, without any leading ones."""
        position = min(position, len(self._starts) - 2)
        return range(self._starts[position] + self._leading[position], self._starts[position + 1])

    def first_step(self, position: int) -> int:
        return self.steps_of(position)[0]

    def first_steps(self) -> list[int]:
        """`first_step` of every position."""
        firsts = self._starts[:-1]
        for position, count in self._leading.items():
            firsts[position] += count
        return firsts

    def window(self, step: int) -> range:
        """The steps that share a scene with this one."""

        def window_of(step: int) -> int:
            position = self.locate(step)[0]
            within = step - self._starts[position]
            return (self._costs[position] + within * STEP_COST[self.by]) // self.window_cost

        steps, index = range(len(self)), window_of(step)
        first = bisect_right(steps, index - 1, key=window_of)
        return range(first, bisect_right(steps, index, key=window_of))

    def with_longer_windows(self, factor: int) -> "Timeline":
        """For a large picture that hardly changes, since each window's scene has all of it."""
        longer = copy(self)
        longer.window_cost = factor * WINDOW_COST
        return longer

    def parts(self, steps: range) -> Iterator[tuple[int, range]]:
        """Each position within `steps`, with those of its own steps that are among them.

        Each leading step comes by itself.
        """
        for position in range(self.locate(steps[0])[0], self.locate(steps[-1])[0] + 1):
            own = self.steps_of(position)
            for step in range(max(self._starts[position], steps.start), min(own.start, steps.stop)):
                yield position, range(step - own.start, step - own.start + 1)
            first, stop = max(own.start, steps.start), min(own.stop, steps.stop)
            if first < stop:
                yield position, range(first - own.start, stop - own.start)

    def counterpart(self, step: int, other: "Timeline") -> int:
        """The step of another granularity that holds this step, or that ends where it ends."""
        position, within = self.locate(step)
        steps = other.steps_of(position)
        if within < 0:
            return steps.start + within
        if len(steps) == 1 or self.by == "instruction":
            return steps[-1]
        if self.by == other.by:
            return step
        repeats = repeats_of_steps(self._instructions[position], "block")
        if other.by == "repeat":
            return steps[repeats[within]]
        return steps[bisect_right(repeats, within) - 1]


class SeparateSteps(Timeline):
    """Steps that are not instructions. They are the same at every granularity, and each has a
    scene of its own."""

    def __init__(self, count: int, by: str) -> None:
        super().__init__((), by, extra_steps=count)

    def window(self, step: int) -> range:
        return range(step, step + 1)
