"""The reads and writes of on-chip buffers, in a form whose size does not grow with the bytes."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from explorer.analysis.space.byte_sets import shifted, union
from explorer.engine.memory import Place
from explorer.engine.overlap import Runs, runs_of
from explorer.engine.pattern import Offsets, Pattern
from explorer.engine.tensor import Allocation
from explorer.hardware.buffers import ON_CHIP
from explorer.trace.plan import Plan
from explorer.trace.record import Instruction, accesses_of

_runs_of_shape = lru_cache(maxsize=256)(runs_of)


class Footprint(NamedTuple):
    """The bytes of one read or write. A loop makes the same footprints again and again."""

    shape: Pattern  # counted from `base`
    base: int
    is_write: bool

    def runs(self) -> Runs:
        return shifted(_runs_of_shape(self.shape), self.base)


class Accesses:
    """Those of one buffer of one core, in the order of the program."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Pattern, int, bool], int] = {}
        self._log = array("q")  # an instruction's index, then a footprint's number
        self.tensors: dict[Allocation, None] = {}  # those that the instructions name

    def add(self, index: int, footprint: tuple[Pattern, int, bool], tensor: Allocation) -> None:
        self._log.extend((index, self._numbers.setdefault(footprint, len(self._numbers))))
        self.tensors[tensor] = None

    @cached_property
    def footprints(self) -> list[Footprint]:
        return [Footprint(*each) for each in self._numbers]

    @cached_property
    def instructions(self) -> Offsets:
        """For each access, the index of its instruction."""
        return np.array(self._log[::2], np.int64)

    @cached_property
    def numbers(self) -> Offsets:
        """For each access, the number of its footprint."""
        return np.array(self._log[1::2], np.int64)

    @cached_property
    def spans(self) -> Offsets:
        """For each access, its lowest address and the one after its highest."""
        spans = [(base + shape.base, base + shape.end) for shape, base, _ in self.footprints]
        return np.array(spans, np.int64).reshape(-1, 2)[self.numbers].T.copy()

    @property
    def bytes_moved(self) -> int:
        sizes = np.array([each.shape.nbytes for each in self.footprints], np.int64)
        return int(sizes[self.numbers].sum())

    def near(self, start: int, end: int, instructions: range) -> set[int]:
        """The footprints of some instructions that may have bytes from `start` up to `end`."""
        return set(self.numbers[self._near(start, end, instructions)].tolist())

    def first(self, start: int, end: int, instructions: range) -> int | None:
        """The first of some instructions to reach over any byte from `start` up to `end`."""
        near = self._near(start, end, instructions)
        return int(self.instructions[near[0]]) if len(near) else None

    def _near(self, start: int, end: int, instructions: range) -> Offsets:
        first, stop = self.instructions.searchsorted((instructions.start, instructions.stop))
        starts, ends = self.spans[:, first:stop]
        near: Offsets = first + np.flatnonzero((starts < end) & (ends > start))
        return near

    def touched(self, numbers: Iterable[int], is_write: bool) -> Runs:
        """The bytes that these footprints write, or that they read."""
        footprints = map(self.footprints.__getitem__, numbers)
        return union(each.runs() for each in footprints if each.is_write == is_write)


def accesses_by_place(instructions: Sequence[Instruction]) -> defaultdict[Place, Accesses]:
    found: defaultdict[Place, Accesses] = defaultdict(Accesses)
    on_chip = lru_cache(maxsize=4096)(_on_chip_operands)
    for instruction in instructions:
        if instruction.relative_moves:
            bases, tensors = instruction.bases(), instruction.record.allocations
            for slot, shape, is_write in on_chip(instruction.plan):
                footprint = (shape, bases[slot], is_write)
                found[tensors[slot].place].add(instruction.index, footprint, tensors[slot])
    return found


def _on_chip_operands(plan: Plan) -> list[tuple[int, Pattern, bool]]:
    """For each read and write: which operand, its pattern, and whether it is a write."""
    return [
        (plan.roles.index(operand.role), operand.pattern.simplified(), kind == "write")
        for _, operand, kind in accesses_of(plan.moves, None, None)
        if operand.tensor.buffer in ON_CHIP and operand.pattern.nbytes
    ]
