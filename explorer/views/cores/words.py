"""Naming sets of cores, and parts of a tensor."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.tensor import Allocation
from explorer.messages import tr
from explorer.text import listed, slice_bounds

MAX_GROUPS_NAMED = 4


def cores_text(cores: Iterable[int]) -> str:
    """'core 3', or 'cores 0 to 2 and 5'."""
    numbers = sorted(set(cores))
    if len(numbers) == 1:
        return tr("core {core}", core=numbers[0])
    parts: list[str] = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += run if len(run) < 3 else [tr("{first} to {last}", first=run[0], last=run[-1])]
    if len(parts) > MAX_GROUPS_NAMED:
        return tr("{count:,} cores", count=len(numbers))
    return tr("cores {cores}", cores=listed(parts))


def part_text(allocation: Allocation, start: int, end: int) -> str:
    """The elements that hold some bytes, as NumPy would slice them: 'y[3:5]' or 'y[3, 0:8]'."""
    name, item_bytes = allocation.name, allocation.dtype.itemsize
    first, stop = start // item_bytes, ceil_div(end, item_bytes)
    if len(allocation.shape) < 2:
        return f"{name}[{slice_bounds(first, stop)}]"
    shape = allocation.shape
    low, high = ([int(i) for i in np.unravel_index(at, shape)] for at in (first, stop - 1))
    axis = next((a for a in range(len(shape)) if low[a] != high[a]), len(shape) - 1)
    if all((low[a], high[a]) == (0, shape[a] - 1) for a in range(axis + 1, len(shape))):
        indices = [*map(str, low[:axis]), slice_bounds(low[axis], high[axis] + 1)]
        is_one_row = (low[axis], high[axis]) == (0, shape[axis] - 1) and axis
        return f"{name}[{', '.join(indices[:-1] if is_one_row else indices)}]"
    return tr("{first} to {last}", first=f"{name}{low}", last=f"{name}{high}")
