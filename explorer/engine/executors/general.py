"""The executor that suits any instruction which does not read what it writes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.engine.memory import Data, Store, Write, rows_of, write_of
from explorer.engine.moves import Move
from explorer.engine.overlap import Span
from explorer.engine.pattern import Pattern

Stores = Sequence[Store]  # the buffer of each operand, in the order of the roles
Bases = Sequence[int]  # the address at which each starts


def extents(moves: Sequence[Move], roles: Sequence[str]) -> dict[int, Span]:
    """The bytes that the moves may touch, by the position of each role that they use."""
    spans: dict[int, Span] = {}
    for role, _, pattern, *_ in (operand for move in moves for operand in move.operands):
        start, end = spans.get(roles.index(role), (pattern.base, 0))
        spans[roles.index(role)] = min(start, pattern.base), max(end, pattern.reach)
    return spans


class Executor:
    """Runs each move whole. No move reads what another, or another repeat, writes."""

    def __init__(self, moves: Sequence[Move], roles: Sequence[str]) -> None:
        self._moves, self._slots = moves, {role: slot for slot, role in enumerate(roles)}
        self._extents = [(slot, *span) for slot, span in extents(moves, roles).items()]
        self._targets = [move.dst.pattern.trimmed() for move in moves]
        simple = [(self._slots[role], pattern.simplified()) for role, pattern in self._watched()]
        self._reads = [
            (slot, pattern.base, pattern.reach, pattern, pattern.is_dense)
            for slot, pattern in dict.fromkeys(simple)
        ]

    def _watched(self) -> list[tuple[str, Pattern]]:
        """The bytes that decide whether the result is real."""
        return [(source.role, source.pattern) for move in self._moves for source in move.sources]

    def prepare(self, stores: Stores, bases: Bases, scalar: Any) -> tuple[list[Write], bool]:
        """The writes that run the instruction, and False if a value that it reads is not real."""
        for slot, start, end in self._extents:
            if bases[slot] + end > stores[slot].ready:
                stores[slot].touch(bases[slot] + start, bases[slot] + end)
        for slot, start, end, pattern, is_dense in self._reads:
            store, base = stores[slot], bases[slot]
            if is_dense and store.is_written(base + start, base + end):
                continue
            if not store.is_pattern_written(pattern, base):
                return self._writes(stores, bases, scalar, False), False
        return self._writes(stores, bases, scalar, True), True

    @np.errstate(all="ignore")
    def _writes(self, stores: Stores, bases: Bases, scalar: Any, is_real: bool) -> list[Write]:
        writes = []
        for move, target in zip(self._moves, self._targets, strict=True):
            writes += self._run(with_scalar(move, scalar), target, stores, bases, is_real)
        return writes

    def _run(
        self, move: Move, target: Pattern, stores: Stores, bases: Bases, is_real: bool
    ) -> list[Write]:
        operation, rows = move.operation, self._rows("values", move, stores, bases)
        if is_real:
            values = operation.compute(move, rows)
            return self._store(move, target, stores, bases, values, operation.validity)
        sources = list(map(Data, rows, self._rows("validity", move, stores, bases)))
        return self._store(move, target, stores, bases, *operation.apply(move, sources))

    def _rows(self, plane: str, move: Move, stores: Stores, bases: Bases) -> list[Any]:
        slots = self._slots
        return [
            rows_of(getattr(stores[slots[each.role]], plane), each.pattern, bases[slots[each.role]])
            for each in move.sources
        ]

    def _store(
        self, move: Move, target: Pattern, stores: Stores, bases: Bases, values: Any, validity: Any
    ) -> list[Write]:
        slot = self._slots[move.dst.role]
        return [
            write_of(stores[slot].values, target, values, bases[slot]),
            write_of(stores[slot].validity, target, validity, bases[slot]),
        ]


def with_scalar(move: Move, scalar: Any) -> Move:
    return move if scalar is None else Move(*move[:-1], scalar)
