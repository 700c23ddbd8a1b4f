"""Executors for the commonest calls, each of which is one step of NumPy."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from explorer.engine.executors.general import Bases, Executor, Stores
from explorer.engine.memory import WRITTEN, Write
from explorer.engine.moves import Move
from explorer.engine.operations import Lanewise
from explorer.engine.pattern import Pattern
from explorer.hardware.buffers import RESULTS

_WRITTEN_BYTE = bytes([WRITTEN])


class StridedCopy(Executor):
    """One assignment moves both the values and their validity."""

    def __init__(self, moves: Sequence[Move], roles: Sequence[str]) -> None:
        super().__init__(moves, roles)
        (source,), written = moves[0].sources, self._targets[0]
        read = _bytes_copied(moves[0])
        self._dst, self._src = self._slots[moves[0].dst.role], self._slots[source.role]
        self._written, self._read = written, read
        # NumPy copies a burst that is one item much faster than one of many bytes.
        self._burst = np.dtype((np.void, written.width))
        self._shape = (2, written.repeats, written.bursts)
        self._sides = [
            (slot, pattern.base, pattern.repeat_stride, pattern.burst_stride)
            for slot, pattern in ((self._dst, written), (self._src, read))
        ]

    def _writes(self, stores: Stores, bases: Bases, scalar: Any, is_real: bool) -> list[Write]:
        views = []
        for slot, base, repeat_stride, burst_stride in self._sides:
            store, start = stores[slot], bases[slot] + base
            strides = (store.size, repeat_stride, burst_stride)
            views.append(np.ndarray(self._shape, self._burst, store.plane_bytes, start, strides))
        return [(views[0], ..., views[1])]

    def _watched(self) -> list[tuple[str, Pattern]]:
        """Validity goes along with the bytes, so it matters here only if they become a result."""
        (move,) = self._moves
        return [(move.sources[0].role, _bytes_copied(move))] * (move.dst.tensor.buffer in RESULTS)


def _bytes_copied(move: Move) -> Pattern:
    """A source's burst may be longer than dst's."""
    return move.sources[0].pattern.trimmed()._replace(width=move.dst.pattern.trimmed().width)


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
        operation, dst, sources, *_ = moves[0]
        self._count = sum(move.dst.pattern.nbytes for move in moves) // dst.tensor.dtype.itemsize
        super().__init__(moves, roles)
        self._function: Callable[..., Any] = (
            operation.function if isinstance(operation, Lanewise) else np.asarray
        )
        self._dst = self._slots[dst.role], dst.tensor.dtype
        self._sources = [(self._slots[each.role], each.tensor.dtype) for each in sources]

    def _watched(self) -> list[tuple[str, Pattern]]:
        sources = self._moves[0].sources
        return [(s.role, Pattern(0, self._count * s.tensor.dtype.itemsize)) for s in sources]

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
