"""The executor for an instruction that reads what it writes, as an accumulation does."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from explorer.engine.executors.general import Bases, Executor, Stores, with_scalar
from explorer.engine.memory import WRITTEN, Store, Write, apply, view_of, write_of
from explorer.engine.moves import (
    COPY,
    Move,
    Operand,
    are_entangled,
    reads_own_output,
    schedule,
    touch,
)
from explorer.engine.operations import Lanewise, Reduce, as_lanes
from explorer.engine.overlap import revisited, shared
from explorer.engine.pattern import Pattern
from explorer.engine.special_values import extreme_at_once


class InOrder(Executor):
    """It runs the moves step by step, on a private copy of the bytes around dst."""

    def __init__(self, moves: Sequence[Move], roles: Sequence[str], placed: Sequence[Move]) -> None:
        super().__init__(moves, roles)
        written = {move.dst.tensor.buffer: self._slots[move.dst.role] for move in moves}
        self._written = list(written.values())  # one operand in each buffer that it writes
        self._is_entangled = are_entangled(placed)
        self._methods = [self._method_for(move) for move in placed]
        # Such a step has read everything, and made new rows of it, before anything is written.
        first = placed[0]
        self._is_one_step = (
            len(moves) == 1
            and first.operation is not COPY
            and (not reads_own_output(first) or _accumulates(first))
        )

    def _method_for(self, placed: Move) -> Callable[..., list[Write]]:
        if not reads_own_output(placed) or _writes_behind_its_reads(placed):
            return self._run
        if _accumulates(placed):
            return partial(self._accumulate, _is_dst(placed, placed.sources[1]))
        sizes = {operand.tensor.dtype.itemsize for operand in placed.operands}
        is_simple = len(sizes) == 1 and not revisited(placed.dst.pattern.only(0))
        if isinstance(placed.operation, Lanewise) and is_simple:
            return partial(self._lanes_by_repeat, placed.operation.function)
        return self._run_by_repeat

    @np.errstate(all="ignore")
    def _writes(self, stores: Stores, bases: Bases, scalar: Any, is_real: bool) -> list[Write]:
        if self._is_one_step:
            move = with_scalar(self._moves[0], scalar)
            return self._methods[0](move, self._targets[0], stores, bases, is_real)
        stores, bases = list(stores), list(bases)
        writes = [self._make_private(slot, stores, bases) for slot in self._written]
        moves = [with_scalar(move, scalar) for move in self._moves]
        if self._is_entangled:
            self._interleave(moves, stores, bases, is_real)
        else:
            for method, move, target in zip(self._methods, moves, self._targets, strict=True):
                apply(method(move, target, stores, bases, is_real))
        return writes

    def _make_private(self, slot: int, stores: list[Store], bases: list[int]) -> Write:
        """Move every operand in this one's buffer to a copy. Its write copies that back."""
        store = stores[slot]
        near = [(bases[s] + lo, bases[s] + hi) for s, lo, hi in self._extents if stores[s] is store]
        start, end = min(near)[0], max(end for _, end in near)
        private = Store(end - start)
        private.planes[:] = store.planes[:, start:end]
        for index, own in enumerate(stores):
            if own is store:
                stores[index], bases[index] = private, bases[index] - start
        return store.planes, (..., slice(start, end)), private.planes

    def _interleave(self, moves: list[Move], stores: Stores, bases: Bases, is_real: bool) -> None:
        """Repeat after repeat, each with its part of every move."""
        first_repeats = {id(move): _first_repeat(move) for move in moves}
        for move, repeat in schedule(moves):
            moved = self._bases_in(repeat, move, bases)
            apply(self._run(*first_repeats[id(move)], stores, moved, is_real))

    def _bases_in(self, repeat: int, move: Move, bases: Bases) -> Bases:
        """Where the operands would start if this repeat were the first."""
        moved = list(bases)
        for role, _, pattern, *_ in move.operands:
            slot = self._slots[role]
            moved[slot] = bases[slot] + repeat * pattern.repeat_stride
        return moved

    def _run_by_repeat(
        self, move: Move, target: Pattern, stores: Stores, bases: Bases, is_real: bool
    ) -> list[Write]:
        first, row = _first_repeat(move)
        for repeat in range(move.repeats):
            apply(self._run(first, row, stores, self._bases_in(repeat, move, bases), False))
        return []

    def _lanes_by_repeat(
        self,
        function: Callable[..., Any],
        move: Move,
        target: Pattern,
        stores: Stores,
        bases: Bases,
        is_real: bool,
    ) -> list[Write]:
        """On views of the bytes themselves, so that a repeat sees what those before it wrote."""
        if not is_real:
            return self._run_by_repeat(move, target, stores, bases, is_real)
        views = []
        for role, tensor, pattern, *_ in move.operands:
            slot = self._slots[role]
            views.append(view_of(stores[slot].values, pattern, bases[slot]).view(tensor.dtype))
        scalars = () if move.scalar is None else (move.scalar,)
        in_use = pattern.selected()[:: tensor.dtype.itemsize].reshape(pattern.bursts, -1)
        for *rows, written in zip(*views, strict=True):
            np.copyto(written, function(*rows, *scalars), where=in_use)
        return [write_of(stores[slot].validity, target, WRITTEN, bases[slot])]

    def _accumulate(
        self,
        in_second: bool,
        move: Move,
        target: Pattern,
        stores: Stores,
        bases: Bases,
        is_real: bool,
    ) -> list[Write]:
        """Row after row, and not by a NumPy reduction, which would round in another order."""
        operation: Any = move.operation
        function = operation.function
        lanes = as_lanes(move, self._rows("values", move, stores, bases))
        scalars = () if move.scalar is None else (move.scalar,)
        rows, total = (lanes[0], lanes[1][0]) if in_second else (lanes[1], lanes[0][0])
        if (extreme := extreme_at_once(function, total, rows)) is not None:
            total = extreme
        elif in_second:
            for row in rows:
                total = function(row, total, *scalars)
        else:
            for row in rows:
                total = function(total, row, *scalars)
        validity: Any = WRITTEN
        if not is_real:
            validity = operation.propagate(move, self._rows("validity", move, stores, bases))
            validity = validity.min(axis=0, keepdims=True)
        return self._store(move, target, stores, bases, total[None].view(np.uint8), validity)


def _first_repeat(move: Move) -> tuple[Move, Pattern]:
    *sources, dst = (each._replace(pattern=each.pattern.only(0)) for each in move.operands)
    return move._replace(dst=dst, sources=tuple(sources)), dst.pattern.trimmed()


def _writes_behind_its_reads(move: Move) -> bool:
    """Whether each repeat's output ends before the next one's input, as in a reduction in place."""
    written = move.dst.pattern
    return isinstance(move.operation, Reduce) and all(
        written.only(repeat).reach <= source.pattern.only(repeat + 1).base
        for source in move.sources
        for repeat in (0, move.repeats - 2)
    )


def _is_dst(move: Move, source: Operand) -> bool:
    return source.pattern == move.dst.pattern and touch(source, move.dst)


def _accumulates(move: Move) -> bool:
    """Whether one source is a dst that stays put, and the other keeps clear of its results."""
    written = move.dst.pattern
    others = [source.pattern for source in move.sources if not _is_dst(move, source)]
    return (
        isinstance(move.operation, Lanewise)
        and (len(move.sources), len(others), written.repeat_stride) == (2, 1, 0)
        and not revisited(written.only(0))
        and not shared(others[0].only(1, move.repeats - 1), written.only(0))
    )
