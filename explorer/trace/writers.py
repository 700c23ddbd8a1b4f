"""Which instruction last wrote each element of a tensor."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from explorer.engine.memory import Place
from explorer.engine.overlap import runs_of
from explorer.engine.pattern import Offsets, Pattern
from explorer.engine.tensor import Tensor
from explorer.trace.record import Instructions

NO_WRITER = -1


def last_writers(instructions: Instructions, tensor: Tensor) -> NDArray[np.int32]:
    """By flat index: the instruction that last wrote any byte of it, or `NO_WRITER`."""
    writers, size = np.full(tensor.size, NO_WRITER, np.int32), tensor.dtype.itemsize
    for index, base, pattern in _writes(instructions, tensor.allocation.place):
        offset, simple = base - tensor.address, pattern.simplified()
        if index < tensor.allocation.allocated_at:
            continue
        if offset + pattern.reach <= 0 or offset + pattern.base >= tensor.nbytes:
            continue
        if simple.is_one_run:
            first, stop = (offset + simple.base) // size, -(-(offset + simple.reach) // size)
            writers[max(first, 0) : stop] = index
        else:
            elements = _elements(simple.shifted(offset % size), size) + offset // size
            writers[elements[(elements >= 0) & (elements < tensor.size)]] = index
    return writers


def _writes(instructions: Instructions, place: Place) -> Iterator[tuple[int, int, Pattern]]:
    """Each write to a buffer: its instruction, and a pattern with the address it counts from."""
    for index, record in enumerate(instructions.records):
        if any(each.place == place for each in record.allocations):
            instruction = instructions[index]
            for move in instruction.relative_moves:
                slot = instruction.plan.roles.index(move.dst.role)
                if record.allocations[slot].place == place:
                    yield index, instruction.bases()[slot], move.dst.pattern


@lru_cache(maxsize=16)
def _elements(pattern: Pattern, element_bytes: int) -> Offsets:
    starts, ends = runs_of(pattern)
    firsts = starts // element_bytes
    counts = -(-ends // element_bytes) - firsts
    elements: Offsets = np.arange(counts.sum()) + (firsts - counts.cumsum() + counts).repeat(counts)
    return elements


def element_label(tensor: Tensor, index: int) -> str:
    """'y[3, 17]', for a flat index."""
    return f"{tensor.name}[{', '.join(map(str, np.unravel_index(index, tensor.shape)))}]"
