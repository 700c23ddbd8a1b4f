"""Running an instruction quickly. `moves.execute` is the plain way, and tests compare the two.

An executor is chosen once, and then serves wherever the operands lie, as long as those that
overlap do so in the same way. It changes no byte itself. It returns the writes to make, and
making them twice does no harm, so that an interrupted call can always be completed.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from explorer.engine.memory import WRITTEN, Store, Write, apply, rows_of, view_of, write_of
from explorer.engine.moves import (
    COPY,
    Move,
    Operand,
    are_entangled,
    reads_own_output,
    schedule,
    touch,
)
from explorer.engine.operations import Fill, Lanewise, as_lanes
from explorer.engine.overlap import Span, revisited, shared
from explorer.engine.pattern import Pattern
from explorer.hardware.buffers import RESULTS

_WRITTEN_BYTE = bytes([WRITTEN])

Stores = Sequence[Store]  # the buffer of each operand, in the order of the roles
Bases = Sequence[int]  # the address at which each starts


def executor_for(moves: Sequence[Move], placed: Sequence[Move], roles: Sequence[str]) -> "Executor":
    """The patterns of `moves` count from each operand's start, and `placed` has real addresses."""
    if are_entangled(placed) or _reads_changed_bytes(placed):
        return InOrder(moves, roles, placed)
    if len(moves) == 1 and moves[0].operation is COPY and _has_matching_bursts(moves[0]):
        has_no_gaps = all(each.pattern.simplified().is_one_run for each in moves[0].operands)
        is_whole = moves[0].dst.pattern.nbytes == moves[0].sources[0].pattern.nbytes
        return (OneRunCopy if has_no_gaps and is_whole else StridedCopy)(moves, roles)
    operation = moves[0].operation
    if isinstance(operation, Lanewise | Fill) and operation.validity == WRITTEN:
        by_role = list(zip(*(move.operands for move in moves), strict=False))
        if all(move.operation is operation for move in moves) and all(map(_is_one_run, by_role)):
            return Contiguous(moves, roles)
    return Executor(moves, roles)


def _reads_changed_bytes(placed: Sequence[Move]) -> bool:
    """Whether a source shares bytes with dst in any way but plainly in place."""
    places = {move.dst.tensor.allocation.place for move in placed}
    return any(
        touch(writer.dst, source)
        and (
            reader is not writer
            or source.pattern != writer.dst.pattern
            or revisited(source.pattern)
        )
        for reader in placed
        for source in reader.sources
        if source.tensor.allocation.place in places
        for writer in placed
    )


def _has_matching_bursts(move: Move) -> bool:
    read, written = move.sources[0].pattern.trimmed(), move.dst.pattern.trimmed()
    is_plain = read.mask is None and written.mask is None and not revisited(written)
    return is_plain and read.bursts == written.bursts and read.width >= written.width


def _is_one_run(operands: Sequence[Operand]) -> bool:
    """Whether the moves take an operand's bytes one after another, from its start."""
    end = 0
    for operand in operands:
        pattern = operand.pattern.simplified()
        if pattern != Pattern(end, pattern.width):
            return False
        end += pattern.width
    return True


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
        self._watch([(source.role, source.pattern) for move in moves for source in move.sources])

    def _watch(self, reads: Sequence[tuple[str, Pattern]]) -> None:
        """Note which bytes decide whether the result is real."""
        simple = [(self._slots[role], pattern.simplified()) for role, pattern in reads]
        self._reads = [
            (slot, pattern.base, pattern.reach, pattern, pattern.is_dense)
            for slot, pattern in dict.fromkeys(simple)
        ]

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
            writes += self._run(_with_scalar(move, scalar), target, stores, bases, is_real)
        return writes

    def _run(
        self, move: Move, target: Pattern, stores: Stores, bases: Bases, is_real: bool
    ) -> list[Write]:
        operation = move.operation
        values = operation.compute(move, self._rows("values", move, stores, bases))
        validity: Any = operation.validity
        if not is_real:
            validity = operation.propagate(move, self._rows("validity", move, stores, bases))
        return self._store(move, target, stores, bases, values, validity)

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


def _with_scalar(move: Move, scalar: Any) -> Move:
    return move if scalar is None else Move(*move[:-1], scalar)


class StridedCopy(Executor):
    """One assignment moves both the values and their validity."""

    def __init__(self, moves: Sequence[Move], roles: Sequence[str]) -> None:
        super().__init__(moves, roles)
        (source,), written = moves[0].sources, self._targets[0]
        read = source.pattern.trimmed()._replace(width=written.width)
        # Validity goes along with the bytes, so it matters here only if they become a result.
        self._watch([(source.role, read)] if moves[0].dst.tensor.buffer in RESULTS else [])
        self._dst, self._src = self._slots[moves[0].dst.role], self._slots[source.role]
        self._written, self._read = written, read
        # NumPy copies a burst that is one item much faster than one of many bytes.
        self._burst = np.dtype((np.void, written.width))
        self._shape = (2, written.repeats, written.bursts)

    def _writes(self, stores: Stores, bases: Bases, scalar: Any, is_real: bool) -> list[Write]:
        target = self._view(stores[self._dst], bases[self._dst], self._written)
        return [(target, ..., self._view(stores[self._src], bases[self._src], self._read))]

    def _view(self, store: Store, base: int, pattern: Pattern) -> Any:
        strides = (store.size, pattern.repeat_stride, pattern.burst_stride)
        return np.ndarray(self._shape, self._burst, store.plane_bytes, base + pattern.base, strides)


class OneRunCopy(StridedCopy):
    """A copy with no gaps on either side."""

    def __init__(self, moves: Sequence[Move], roles: Sequence[str]) -> None:
        super().__init__(moves, roles)
        self._nbytes = moves[0].dst.pattern.nbytes

    def _writes(self, stores: Stores, bases: Bases, scalar: Any, is_real: bool) -> list[Write]:
        target, dst_start = stores[self._dst], bases[self._dst] + self._written.base
        source, src_start = stores[self._src], bases[self._src] + self._read.base
        written = slice(dst_start, dst_start + self._nbytes)
        read = slice(src_start, src_start + self._nbytes)
        return [
            (target.value_bytes, written, source.value_bytes[read]),
            (target.validity_bytes, written, source.validity_bytes[read]),
        ]


class Contiguous(Executor):
    """Lane-by-lane work on operands with no gaps is one NumPy call, whatever its repeats."""

    def __init__(self, moves: Sequence[Move], roles: Sequence[str]) -> None:
        super().__init__(moves, roles)
        operation, dst, sources, *_ = moves[0]
        self._function: Callable[..., Any] = (
            operation.function if isinstance(operation, Lanewise) else np.asarray
        )
        self._dst = self._slots[dst.role], dst.tensor.dtype
        self._sources = [(self._slots[each.role], each.tensor.dtype) for each in sources]
        self._count = sum(move.dst.pattern.nbytes for move in moves) // dst.tensor.dtype.itemsize
        self._watch([(s.role, Pattern(0, self._count * s.tensor.dtype.itemsize)) for s in sources])

    @np.errstate(all="ignore")
    def _writes(self, stores: Stores, bases: Bases, scalar: Any, is_real: bool) -> list[Write]:
        if not is_real:
            return super()._writes(stores, bases, scalar, is_real)
        count, arguments = self._count, []
        for slot, dtype in self._sources:
            arguments.append(np.ndarray(count, dtype, stores[slot].value_bytes, bases[slot]))
        if scalar is not None:
            arguments.append(scalar)
        slot, dtype = self._dst
        store, start, nbytes = stores[slot], bases[slot], count * dtype.itemsize
        return [
            (np.ndarray(count, dtype, store.value_bytes, start), ..., self._function(*arguments)),
            (store.validity_bytes, slice(start, start + nbytes), _WRITTEN_BYTE * nbytes),
        ]


class InOrder(Executor):
    """For an instruction that reads what it writes: it runs step by step on a private copy."""

    def __init__(self, moves: Sequence[Move], roles: Sequence[str], placed: Sequence[Move]) -> None:
        super().__init__(moves, roles)
        self._written = self._slots[moves[0].dst.role]
        self._is_entangled = are_entangled(placed)
        self._methods = [self._method_for(move) for move in placed]
        # Such a step has read everything, and made new rows of it, before anything is written.
        self._is_one_step = (
            len(moves) == 1
            and moves[0].operation is not COPY
            and self._methods[0] != self._run_by_repeat
        )

    def _method_for(self, placed: Move) -> Callable[..., list[Write]]:
        if not reads_own_output(placed):
            return self._run
        if _accumulates(placed):
            return partial(self._accumulate, in_second=_is_dst(placed, placed.sources[1]))
        return self._run_by_repeat

    @np.errstate(all="ignore")
    def _writes(self, stores: Stores, bases: Bases, scalar: Any, is_real: bool) -> list[Write]:
        if self._is_one_step:
            move = _with_scalar(self._moves[0], scalar)
            return self._methods[0](move, self._targets[0], stores, bases, is_real)
        store = stores[self._written]
        near = [(bases[s] + lo, bases[s] + hi) for s, lo, hi in self._extents if stores[s] is store]
        start, end = min(near)[0], max(end for _, end in near)
        private = Store(end - start)
        private.planes[:] = store.planes[:, start:end]
        bases = [base - start * (own is store) for base, own in zip(bases, stores, strict=True)]
        stores = [private if own is store else own for own in stores]
        moves = [_with_scalar(move, scalar) for move in self._moves]
        if self._is_entangled:
            for move, repeat in schedule(moves):
                apply(self._run_repeat(move, repeat, stores, bases, is_real))
        else:
            for method, move, target in zip(self._methods, moves, self._targets, strict=True):
                apply(method(move, target, stores, bases, is_real))
        return [(store.planes, (..., slice(start, end)), private.planes)]

    def _run_repeat(
        self, move: Move, repeat: int, stores: Stores, bases: Bases, is_real: bool
    ) -> list[Write]:
        *sources, dst = (o._replace(pattern=o.pattern.only(repeat)) for o in move.operands)
        one = move._replace(dst=dst, sources=tuple(sources))
        return self._run(one, dst.pattern.trimmed(), stores, bases, is_real)

    def _run_by_repeat(
        self, move: Move, target: Pattern, stores: Stores, bases: Bases, is_real: bool
    ) -> list[Write]:
        operation, slots = move.operation, self._slots
        for plane, work in (("values", operation.compute), ("validity", operation.propagate)):
            views = [
                view_of(getattr(stores[slots[o.role]], plane), o.pattern, bases[slots[o.role]])
                for o in move.sources
            ]
            slot, row = slots[move.dst.role], target.only(0)
            for repeat, rows in enumerate(zip(*views, strict=True)):
                result = work(move, [each.reshape(1, -1) for each in rows])
                offset = bases[slot] + repeat * target.repeat_stride
                apply([write_of(getattr(stores[slot], plane), row, result, offset)])
        return []

    def _accumulate(
        self,
        move: Move,
        target: Pattern,
        stores: Stores,
        bases: Bases,
        is_real: bool,
        in_second: bool,
    ) -> list[Write]:
        """Row after row, and not by a NumPy reduction, which would round in another order."""
        operation: Any = move.operation
        function, lanes = (
            operation.function,
            as_lanes(move, self._rows("values", move, stores, bases)),
        )
        if in_second:
            total = lanes[1][0]
            for row in lanes[0]:
                total = function(row, total)
        else:
            total = lanes[0][0]
            for row in lanes[1]:
                total = function(total, row)
        validity: Any = WRITTEN
        if not is_real:
            validity = operation.propagate(move, self._rows("validity", move, stores, bases))
            validity = validity.min(axis=0, keepdims=True)
        return self._store(move, target, stores, bases, total[None].view(np.uint8), validity)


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
