"""A trace's instructions as parallel arrays, so that NumPy can work on all of them at once."""

from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from explorer.engine.order import Access
from explorer.hardware.vector import PIPES
from explorer.trace.plan import Plan
from explorer.trace.trace import Trace

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
ADDRESS_BITS = 33
T = TypeVar("T")


class Touches(NamedTuple):
    """An entry for each access of each instruction, in the trace's order."""

    instruction: Indices
    access: Indices  # in `Columns.accesses`
    start: Indices
    end: Indices
    is_write: Flags

    def only(self, chosen: Flags | Indices) -> "Touches":
        return Touches(*(column[chosen] for column in self))  # type: ignore[arg-type]

    def chains(self, spaces: Indices | int = 0) -> Indices:
        """A number for each, shared by those of one space whose spans overlap in a chain."""
        start, end = (each + (spaces << ADDRESS_BITS) for each in (self.start, self.end))
        order = np.argsort(start, kind="stable")
        is_first = np.ones(len(order), bool)
        is_first[1:] = start[order][1:] >= np.maximum.accumulate(end[order])[:-1]
        chains = np.empty_like(order)
        chains[order] = np.cumsum(is_first) - 1
        return chains


class Columns:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.records = trace, trace.instructions.records[:]
        calls, self.plan = distinct([each.call for each in self.records])
        self.plans = [trace.instructions.plans[call] for call in calls]  # which `plan` indexes
        self.core = np.array([each.core for each in self.records], np.int64)
        self.pipe = self.by_instruction([PIPES.index(pipe_of(plan)) for plan in self.plans])
        self.lane = self.core * len(PIPES) + self.pipe

    def by_instruction(self, by_plan: list[int]) -> Indices:
        return np.array(by_plan, np.int64)[self.plan]

    def where(self, by_plan: list[bool]) -> Flags:
        return np.array(by_plan, bool)[self.plan]

    @cached_property
    def accesses(self) -> list[Access]:
        """Those of every plan, one plan after another."""
        return [access for plan in self.plans for access in _accesses(plan)]

    @cached_property
    def touches(self) -> Touches:
        records = self.records
        of_plan = np.array([len(_accesses(plan)) for plan in self.plans], np.int64)
        counts = of_plan[self.plan] * np.array([each.is_simulated for each in records], bool)
        instruction = np.repeat(np.arange(len(records)), counts)
        within = np.arange(len(instruction)) - _starts(counts)[instruction]
        access = _starts(of_plan)[self.plan[instruction]] + within
        rows = [(each.slot, each.start, each.end, each.kind == "write") for each in self.accesses]
        slot, start, end, is_write = np.array(rows, np.int64).reshape(-1, 4)[access].T
        base = self._bases(instruction, slot)
        return Touches(instruction, access, base + start, base + end, is_write == 1)

    def _bases(self, instruction: Indices, slot: Indices) -> Indices:
        """As `Instruction.bases`."""
        spans = np.frombuffer(b"".join([each.spans for each in self.records]), np.int64)
        firsts = _starts(self.by_instruction([2 * len(plan.roles) for plan in self.plans]))
        sizes = [plan.call.operands[0][2].itemsize if plan.roles else 0 for plan in self.plans]
        offset = np.array([each.element for each in self.records], np.int64)
        offset *= self.by_instruction(sizes)
        bases: Indices = spans[firsts[instruction] + slot]
        bases += offset[instruction] * (slot == 0)
        return bases


def distinct(items: list[T]) -> tuple[list[T], Indices]:
    """The objects in a list, by first use, and which is at each place. An id is quick to hash."""
    ids = np.array(list(map(id, items)), np.int64)
    _, firsts, inverse = np.unique(ids, return_index=True, return_inverse=True)
    by_use = np.argsort(firsts)
    return [items[each] for each in firsts[by_use]], np.argsort(by_use)[inverse]


def _accesses(plan: Plan) -> list[Access]:
    """Cores are meant to meet in the workspace of a barrier."""
    return [] if plan.between_cores else plan.accesses()


def _starts(lengths: Indices) -> Indices:
    return np.cumsum(lengths) - lengths


def pipe_of(plan: Plan) -> str:
    """The scalar unit issues every call, so it stands for all pipes, and for none after a fault."""
    return plan.pipe if plan.pipe in PIPES else "S"
