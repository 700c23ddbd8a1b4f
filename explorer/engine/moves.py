"""Moves: what an instruction does to memory, in a form that can be run again and followed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.dtypes import type_name
from explorer.engine.layout import Layout
from explorer.engine.memory import WRITTEN, Data, Memory
from explorer.engine.overlap import revisited, shared
from explorer.engine.pattern import Bytes, Offsets, Pattern
from explorer.engine.tensor import Tensor
from explorer.messages import Message, tr_noop

SCRATCH = "scratch"  # the role of memory that an emulation uses, and puts in order, by itself


class Operand(NamedTuple):
    """The part that a tensor plays in a move, and which of its bytes take part."""

    role: str  # as AscendC names the argument: "dst", "src", "src0"
    tensor: Tensor
    pattern: Pattern
    repeat_stride_name: str = ""  # the parameters behind the strides, for pictures
    block_stride_name: str = ""
    is_access: bool = True  # false for bytes that the instruction has fetched already
    layout: Layout | None = None  # if the instruction takes it for a matrix
    lane_bits: int = 0  # 1 or 4 if several lanes share a byte, lowest bits first
    has_indices: bool = False  # whether every second element is the index of the one before

    def at(self, address: int, tensor: Tensor) -> "Operand":
        """An operand whose pattern counts from its own start, on a real tensor."""
        return Operand(self.role, tensor, self.pattern.shifted(address), *self[3:])


@dataclass(frozen=True, eq=False)
class Operation:
    """Turns the row of each source into the row of the destination. This one just copies.

    `phrase` is the id of a step's caption. Its holes are {first}, {second} and {last} for the
    sources, {scalar}, and the {place} written with its {count} of elements and their {type}.
    """

    phrase: str = tr_noop("{first} is copied to {place}")
    validity: int = WRITTEN  # of what it makes from real values; lower if that is only padding

    def compute(self, move: "Move", sources: Sequence[Bytes]) -> Bytes:
        """The rows of dst, or one row for all."""
        return sources[0][:, : move.dst.pattern.row_bytes]

    def propagate(self, move: "Move", sources: Sequence[Bytes]) -> Bytes:
        """The validity of dst, from that of the sources. Here it goes where the bytes go."""
        return self.compute(move, sources)

    def feeds(self, move: "Move", source: int, positions: Offsets) -> Offsets:
        """The positions in a source's row on which these positions in dst's row depend."""
        return positions

    def in_repeat(self, repeat: int) -> "Operation":
        """The operation as one of its move's repeats does it, if `feeds` differs between them."""
        return self

    def apply(self, move: "Move", sources: Sequence[Data]) -> Data:
        with np.errstate(all="ignore"):
            values = self.compute(move, [source.values for source in sources])
        return Data(values, self.propagate(move, [source.validity for source in sources]))


COPY = Operation()


class Move(NamedTuple):
    """One operation, applied repeat by repeat. Most instructions are a single move."""

    operation: Operation
    dst: Operand
    sources: tuple[Operand, ...]
    first_repeat: int = 0  # which repeat of the instruction it starts at
    scalar: Any = None  # the call's scalar, in the type of dst

    @property
    def repeats(self) -> int:
        return self.dst.pattern.repeats

    @property
    def operands(self) -> tuple[Operand, ...]:
        return (*self.sources, self.dst)

    def feeds(self, repeat: int, source: int, positions: Offsets) -> Offsets:
        """As `Operation.feeds`, in one repeat. It is empty for a source that was not chosen."""
        return self.operation.in_repeat(repeat).feeds(self, source, positions)

    def describe(self, sources: Sequence[str], place: str, count: int) -> str:
        """What one step does, given words for its sources and for the `count` elements written."""
        holes: dict[str, object] = dict(zip(("first", "second"), sources, strict=False))
        holes |= {"last": sources[-1] if sources else "", "scalar": str(self.scalar)}
        holes |= {"place": place, "count": count, "type": type_name(self.dst.tensor.dtype)}
        return Message(self.operation.phrase, holes)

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
    """Run an instruction the plain way. Each repeat reads all its input before it writes."""
    if are_entangled(moves) or any(map(reads_own_output, moves)):
        for move, repeat in schedule(moves):
            move.run(memory, repeat)
    else:
        for move in moves:
            move.run(memory)


def are_entangled(moves: Sequence[Move]) -> bool:
    """Whether moves share repeats and bytes, so that they cannot run one after another."""
    if all(a.first_repeat + a.repeats <= b.first_repeat for a, b in pairwise(moves)):
        return False
    return any(
        touch(move.dst, operand)
        for move, other in permutations(moves, 2)
        for operand in other.operands
    )


def reads_own_output(move: Move) -> bool:
    """Whether one of its repeats may read what another wrote."""
    written = move.dst.pattern
    return written.repeats > 1 and any(
        touch(move.dst, source) and (source.pattern != written or revisited(written))
        for source in move.sources
    )


def touch(first: Operand, second: Operand) -> bool:
    """Whether two operands have a byte in common."""
    same_place = first.tensor.allocation.place == second.tensor.allocation.place
    return same_place and shared(first.pattern, second.pattern) is not None
