"""Cutting a trace into steps, by block, by repeat or by instruction."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from explorer.engine.moves import Move, schedule
from explorer.engine.pattern import Offsets, pieces
from explorer.engine.tensor import Tensor
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction

GRAINS = ("block", "repeat", "instruction")

# A scene covers a window of the steps, which keeps it small and quick to build. A window's budget
# is counted in block steps; the first picture of an instruction costs as much as many of them.
WINDOW_COST = 256
STEP_COST = {"block": 1, "repeat": 4, "instruction": 1}
OPENING_COST = 15


class Turn(NamedTuple):
    """One repeat of one move, which writes these blocks of its row."""

    move: Move
    local_repeat: int
    blocks: Offsets

    @property
    def repeat(self) -> int:
        return self.move.first_repeat + self.local_repeat


def written_blocks(move: Move) -> Offsets:
    row = pieces(move.dst.pattern)
    return row.block if move.dst.pattern.mask is None else np.unique(row.block)


def turns(instruction: Instruction) -> list[Turn]:
    blocks = {id(move): written_blocks(move) for move in instruction.moves}
    return [Turn(move, repeat, blocks[id(move)]) for move, repeat in schedule(instruction.moves)]


def count_steps(instruction: Instruction, by: str) -> int:
    """An instruction that moves nothing still takes one step."""
    if by == "instruction" or not instruction.moves:
        return 1
    if by == "repeat":
        return max(move.first_repeat + move.repeats for move in instruction.moves)
    return sum(move.repeats * len(written_blocks(move)) for move in instruction.moves)


def first_block_at_fault(instruction: Instruction, finding: Finding) -> int | None:
    """Which of an instruction's block steps first touches the bytes that a finding names."""
    if not finding.nbytes:
        return None
    done = 0
    for turn in turns(instruction):
        for operand in turn.move.operands:
            if operand.tensor.buffer != finding.buffer:
                continue
            row, base = pieces(operand.pattern), operand.pattern.only(turn.local_repeat).base
            starts = base + row.offset
            ends = starts + row.nbytes
            near = (ends > finding.address) & (starts < finding.address + finding.nbytes)
            for index in np.flatnonzero(near):
                if finding.covers(int(starts[index]), int(ends[index])):
                    return done + int(index) * len(turn.blocks) // len(starts)
        done += len(turn.blocks)
    return None


def _block_writing(turn: Turn, address: int) -> int | None:
    """Which of a turn's block steps writes an address, if any does."""
    pattern = turn.move.dst.pattern
    position = pattern.only(turn.local_repeat).position_of(address)
    if position is None:
        return None
    row = pieces(pattern)
    block = row.block[row.position.searchsorted(position, side="right") - 1]
    return int(turn.blocks.searchsorted(block))


def block_step_of(instruction: Instruction, turn: int, address: int) -> int:
    """Which of an instruction's block steps has a turn write an address."""
    played = turns(instruction)
    return sum(len(t.blocks) for t in played[:turn]) + (_block_writing(played[turn], address) or 0)


def turns_done(instruction: Instruction, block_step: int, tensor: Tensor, address: int) -> int:
    """How many turns have had their effect on an element, by the end of a block step."""
    played = turns(instruction)
    starts = [0, *accumulate(len(turn.blocks) for turn in played)]
    now = bisect_right(starts, block_step) - 1
    same_place = played[now].move.dst.tensor.allocation.place == tensor.allocation.place
    element = range(address, address + tensor.dtype.itemsize) if same_place else ()
    writers = (_block_writing(played[now], byte) for byte in element)
    return now + any(w is not None and starts[now] + w <= block_step for w in writers)


def unit_repeats(instruction: Instruction, by: str) -> list[int]:
    """The repeat that each of an instruction's steps belongs to."""
    if by == "block":
        return [turn.repeat for turn in turns(instruction) for _ in turn.blocks]
    return list(range(count_steps(instruction, by)))


class Timeline:
    """The steps of a trace at one grain.

    Steps are grouped by *position*: the index of their instruction. With `closing`, one more
    position follows the last instruction, for the tensors and findings that came after it.
    """

    def __init__(self, instructions: Sequence[Instruction], by: str, closing: bool) -> None:
        self.by, self._instructions = by, instructions
        counts = [count_steps(instruction, by) for instruction in instructions] + [1] * closing
        self._starts = [0, *accumulate(counts)]
        self._costs = [0, *accumulate(OPENING_COST + n * STEP_COST[by] for n in counts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def locate(self, step: int) -> tuple[int, int]:
        """The position of a step, and how many of that position's steps come before it."""
        position = bisect_right(self._starts, step) - 1
        return position, step - self._starts[position]

    def steps_of(self, position: int) -> range:
        position = min(position, len(self._starts) - 2)
        return range(self._starts[position], self._starts[position + 1])

    def window(self, step: int) -> range:
        """The steps that share a scene with this one."""

        def window_of(step: int) -> int:
            position, within = self.locate(step)
            return (self._costs[position] + within * STEP_COST[self.by]) // WINDOW_COST

        steps, index = range(len(self)), window_of(step)
        first = bisect_right(steps, index - 1, key=window_of)
        return range(first, bisect_right(steps, index, key=window_of))

    def parts(self, steps: range) -> Iterator[tuple[int, range]]:
        """Each position within `steps`, with those of its own steps that are among them."""
        for position in range(self.locate(steps[0])[0], self.locate(steps[-1])[0] + 1):
            own = self.steps_of(position)
            first, stop = max(own.start, steps.start), min(own.stop, steps.stop)
            yield position, range(first - own.start, stop - own.start)

    def counterpart(self, step: int, other: "Timeline") -> int:
        """The step of another grain that holds this step, or that ends where it ends."""
        position, within = self.locate(step)
        steps = other.steps_of(position)
        if len(steps) == 1 or self.by == "instruction":
            return steps[-1]
        if self.by == other.by:
            return step
        repeats = unit_repeats(self._instructions[position], "block")
        if other.by == "repeat":
            return steps[repeats[within]]
        return steps[bisect_right(repeats, within) - 1]
