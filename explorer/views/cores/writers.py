"""Which core wrote each byte of GM, after any instruction."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product, starmap
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.analysis.space.byte_sets import clipped, of_spans, shifted, union
from explorer.engine.overlap import Runs, runs_of, shared
from explorer.engine.pattern import Offsets
from explorer.engine.tensor import Allocation
from explorer.trace.findings import Finding
from explorer.trace.plan import Plan
from explorer.trace.record import Instruction
from explorer.views.subject import Subject

# In place of a core's number. SEVERAL is for bytes that atomic stores of different cores combine.
NEVER, SEVERAL = -1, -2
Writer = TypeVar("Writer", int, Offsets)


def to_come(writer: Writer) -> Writer:
    """A number below SEVERAL, for bytes that a writer has yet to write. It is its own inverse."""
    return 3 * SEVERAL - writer


class Store(NamedTuple):
    instruction: int
    core: int
    is_atomic: bool
    base: int  # the offset in the tensor from which its runs count
    runs: Runs


class Pieces(NamedTuple):
    """Runs of a tensor's bytes, each with one writer, as parallel arrays."""

    starts: Offsets
    ends: Offsets
    writers: Offsets


class WrittenTensor:
    """A tensor in GM, cut wherever a store starts or ends. So its size costs nothing."""

    def __init__(self, allocation: Allocation, stores: list[Store], races: list[Finding]) -> None:
        self.allocation, self.stores, self.races = allocation, stores, races
        edges = [each.base + side for each in stores for side in each.runs]
        self._edges = np.unique(np.concatenate([[0, allocation.nbytes], *edges]).clip(0, self.size))
        self._writers = np.full(len(self._edges) - 1, NEVER)
        self._applied = 0
        self.final = self.pieces(len(stores))
        self._blank = np.where(self._writers == NEVER, NEVER, to_come(self._writers))
        never = self.final.writers == NEVER
        self.unwritten = Runs(self.final.starts[never], self.final.ends[never])

    @property
    def size(self) -> int:
        return self.allocation.nbytes

    @cached_property
    def contested(self) -> Runs:
        return union(map(self.bytes_of, self.races))

    def bytes_of(self, race: Finding) -> Runs:
        """The contested bytes that lie in this tensor, counted from its start."""
        runs = race.runs or of_spans([(race.address, race.address + race.nbytes)])
        return clipped(shifted(runs, -self.allocation.address), 0, self.size)

    def stores_until(self, instruction: int) -> int:
        """How many of its stores have run once this instruction has."""
        return bisect_right(self.stores, instruction, key=lambda store: store.instruction)

    def pieces(self, count: int) -> Pieces:
        """The whole tensor after its first `count` stores."""
        if count < self._applied:
            self._writers, self._applied = self._blank.copy(), 0
        for store in self.stores[self._applied : count]:
            self._apply(store)
        self._applied = count
        firsts = np.flatnonzero(np.append(True, np.diff(self._writers)))
        starts = self._edges[firsts]
        return Pieces(starts, np.append(starts[1:], self.size), self._writers[firsts])

    def _apply(self, store: Store) -> None:
        firsts, stops = (self._edges[:-1].searchsorted(store.base + side) for side in store.runs)
        covered = slice(firsts[0], stops[0]) if len(firsts) == 1 else _ranges(firsts, stops)
        if store.is_atomic:
            before = self._writers[covered]
            is_alone = (before < SEVERAL) | (before == NEVER) | (before == store.core)
            self._writers[covered] = np.where(is_alone, store.core, SEVERAL)
        else:
            self._writers[covered] = store.core


def _ranges(firsts: Offsets, stops: Offsets) -> Offsets:
    """Every number of several ranges, one after another."""
    lengths = stops - firsts
    numbers: Offsets = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
    return numbers


class WrittenTensors:
    """The tensors in GM that any core writes, in the order of their addresses."""

    def __init__(self, subject: Subject) -> None:
        instructions = subject.snapshot.instructions
        stores: defaultdict[Allocation, list[Store]] = defaultdict(list)
        for allocation, store in _stores(instructions):
            stores[allocation].append(store)
        races = [
            _with_bytes(each, instructions)
            for each in subject.snapshot.occurrences
            if each.code == "race"
        ]
        self.tensors = [
            WrittenTensor(each, stores[each], [r for r in races if _lies_in(r, each)])
            for each in sorted(stores, key=lambda each: each.address)
            if each.nbytes
        ]
        self._touched = {s.instruction: each for each in self.tensors for s in each.stores}
        for each in self.tensors:
            for race in each.races:
                for index in (race.instruction, race.other):
                    self._touched.setdefault(index or 0, each)
        # The one that says most about the run, for the first and last pictures.
        self.main = max(self.tensors, key=lambda each: (bool(each.races), each.size), default=None)
        if self.main:
            self._touched.setdefault(len(instructions) - 1, self.main)
        self._order = sorted(self._touched)

    def at(self, instruction: int) -> WrittenTensor | None:
        """The one that an instruction writes or races for, or else the latest such."""
        latest = max(bisect_right(self._order, instruction) - 1, 0)
        return self._touched[self._order[latest]] if self._order else None


def _stores(instructions: Sequence[Instruction]) -> Iterator[tuple[Allocation, Store]]:
    by_plan: dict[Plan, list[tuple[int, Runs]]] = {}
    for each in instructions:
        if (plan := each.plan) not in by_plan:
            targets = (move.dst for move in plan.moves if move.dst.tensor.buffer == "GM")
            by_plan[plan] = [(plan.roles.index(dst.role), runs_of(dst.pattern)) for dst in targets]
        for slot, runs in by_plan[plan] if each.record.is_simulated else ():
            allocation = each.record.allocations[slot]
            base = each.bases()[slot] - allocation.address
            yield allocation, Store(each.index, each.core, bool(plan.atomic), base, runs)


def _lies_in(race: Finding, allocation: Allocation) -> bool:
    return race.covers(allocation.address, allocation.end)


def _with_bytes(race: Finding, instructions: Sequence[Instruction]) -> Finding:
    """A later occurrence keeps no bytes if their gaps differ from those of the first."""
    if race.nbytes or race.instruction is None or race.other is None:
        return race
    own, other = (
        [operand.pattern for _, operand, _ in instructions[index].accesses("GM")]
        for index in (race.instruction, race.other)
    )
    return replace(race, runs=next(filter(None, starmap(shared, product(own, other))), None))
