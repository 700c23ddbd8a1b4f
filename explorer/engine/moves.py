"""Moves: what an instruction does to memory, in a form that can be run again and followed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from explorer.engine.layout import Layout
from explorer.engine.memory import WRITTEN, Data, Memory
from explorer.engine.overlap import revisited, shared
from explorer.engine.pattern import Offsets, Pattern
from explorer.engine.tensor import Tensor


class Operand(NamedTuple):
    """The part that a tensor plays in a move, and which of its bytes take part."""

    role: str  # as AscendC names the argument: "dst", "src", "src0"
    tensor: Tensor
    pattern: Pattern
    repeat_stride_name: str = ""  # the parameters behind the strides, for pictures
    block_stride_name: str = ""
    is_access: bool = True  # false for bytes that the instruction has fetched already
    layout: Layout | None = None  # if the instruction takes it for a matrix


@dataclass(frozen=True, eq=False)
class Operation:
    """Turns the row of each source into the row of the destination. This one just copies.

    `phrase` captions a step: {0}, {1} are the values read, {place} is the block written and
    {count} its number of elements.
    """

    phrase: str = "{0} is copied to {place}"
    validity: int = WRITTEN  # lower if what it writes is only padding

    def apply(self, move: "Move", sources: Sequence[Data]) -> Data:
        (values, validity), width = sources[0], move.dst.pattern.row_bytes
        return Data(values[:, :width], validity[:, :width])

    def feeds(self, move: "Move", source: int, positions: Offsets) -> Offsets:
        """The positions in a source's row on which these positions in dst's row depend."""
        return positions


@dataclass(frozen=True, eq=False, kw_only=True)
class Rearrange(Operation):
    """Byte i of the destination's row is byte `order[i]` of the source's."""

    order: Offsets

    def apply(self, move: "Move", sources: Sequence[Data]) -> Data:
        values, validity = sources[0]
        return Data(values.take(self.order, axis=1), validity.take(self.order, axis=1))

    def feeds(self, move: "Move", source: int, positions: Offsets) -> Offsets:
        return np.unique(self.order[positions])


class Move(NamedTuple):
    """One operation, applied repeat by repeat. Most instructions are a single move."""

    operation: Operation
    dst: Operand
    sources: tuple[Operand, ...]
    first_repeat: int = 0  # which repeat of the instruction it starts at

    @property
    def repeats(self) -> int:
        return self.dst.pattern.repeats

    @property
    def operands(self) -> tuple[Operand, ...]:
        return (*self.sources, self.dst)

    def describe(self, sources: Sequence[str], place: str, count: int) -> str:
        """What one step does, given words for its sources and for the `count` elements written."""
        return self.operation.phrase.format(*sources, place=place, count=count)

    def read(self, memory: Memory, repeat: int | None = None) -> list[Data]:
        """The rows of every source, for all repeats or for one."""
        return [
            memory[source.tensor.allocation.place].read(_narrowed(source, repeat))
            for source in self.sources
        ]

    def run(self, memory: Memory, repeat: int | None = None) -> None:
        result = self.operation.apply(self, self.read(memory, repeat))
        memory[self.dst.tensor.allocation.place].write(_narrowed(self.dst, repeat), result)


def _narrowed(operand: Operand, repeat: int | None) -> Pattern:
    return operand.pattern if repeat is None else operand.pattern.only(repeat)


def schedule(moves: Sequence[Move]) -> Iterator[tuple[Move, int]]:
    """Each move with each of its own repeats, in the order that they run."""
    iterations = sorted(
        (move.first_repeat + repeat, order, repeat)
        for order, move in enumerate(moves)
        for repeat in range(move.repeats)
    )
    return ((moves[order], repeat) for _, order, repeat in iterations)


def execute(moves: Sequence[Move], memory: Memory) -> None:
    """Run an instruction. Each repeat reads all its input before it writes."""
    if len(moves) == 1 and _copy_at_once(moves[0], memory):
        return
    if _order_matters(moves):
        for move, repeat in schedule(moves):
            move.run(memory, repeat)
    else:
        for move in moves:
            move.run(memory)


def _copy_at_once(move: Move, memory: Memory) -> bool:
    """Most instructions are plain copies, which take one assignment. False if this one does not."""
    operation, dst, sources, _ = move
    written = dst.pattern
    if type(operation) is not Operation or written.mask is not None or written.bursts > 1:
        return False
    read, place = sources[0].pattern, dst.tensor.allocation.place
    source_place = sources[0].tensor.allocation.place
    if written.repeat_stride < written.width or (place == source_place and _meet(written, read)):
        return False
    rows = memory[source_place].view(read)
    if read.width != written.width:
        rows = rows[..., : written.width]
    if place[0] == "GM" and np.minimum.reduce(rows[1], None) == WRITTEN:
        memory[place].write_real(written, rows[0])
    else:
        memory[place].view(written)[...] = rows
    return True


@lru_cache(maxsize=256)
def _meet(first: Pattern, second: Pattern) -> bool:
    return shared(first, second) is not None


def _order_matters(moves: Sequence[Move]) -> bool:
    """Whether running each move whole could differ from running them repeat by repeat."""
    if all(a.first_repeat + a.repeats <= b.first_repeat for a, b in pairwise(moves)):
        return any(map(_reads_own_output, moves))
    return any(map(_reads_own_output, moves)) or any(
        touch(move.dst, operand)
        for move, other in permutations(moves, 2)
        for operand in other.operands
    )


def _reads_own_output(move: Move) -> bool:
    written = move.dst.pattern
    return written.repeats > 1 and any(
        touch(move.dst, source) and (source.pattern != written or revisited(written))
        for source in move.sources
    )


def touch(first: Operand, second: Operand) -> bool:
    """Whether two operands have a byte in common."""
    same_place = first.tensor.allocation.place == second.tensor.allocation.place
    return same_place and shared(first.pattern, second.pattern) is not None
