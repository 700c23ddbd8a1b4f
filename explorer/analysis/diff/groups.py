"""Wrong elements, by the line, the core and the tile that wrote them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.pattern import Offsets
from explorer.engine.tensor import Tensor
from explorer.messages import tr
from explorer.trace.location import SourceLine, file_name
from explorer.trace.record import Instruction, Instructions
from explorer.trace.writers import NO_WRITER

MAX_RANGES_LISTED = 4


class Group(NamedTuple):
    """The wrong elements that one instruction wrote, or those that none did."""

    instruction: Instruction | None
    tile: int | None  # how often its line had written to the tensor before, on its core
    tiles: int  # how often it did in all
    wrong: int  # how many elements
    first: int  # a flat index

    @property
    def line(self) -> SourceLine | None:
        return self.instruction.line if self.instruction else None

    @property
    def core(self) -> int | None:
        return self.instruction.core if self.instruction else None

    def place(self) -> str:
        """'line 12', and then the file if it was called from another."""
        if not self.instruction:
            return tr("nothing")
        line = self.instruction.line
        if line.label(self.instruction.callers) == line.label():
            return line.label()
        return tr("line {line} of {file}", line=line.number, file=file_name(line.file))


def groups_of(
    instructions: Instructions, tensor: Tensor, wrong: Offsets, writers: Array
) -> list[Group]:
    """In the order of their first elements. `writers` has the writer of each of `wrong`."""
    # Neighbours mostly share their writer, so there are far fewer runs to sort than elements.
    starts = np.flatnonzero(np.diff(writers, prepend=NO_WRITER - 1))
    indexes, firsts, of_run = np.unique(writers[starts], return_index=True, return_inverse=True)
    counts = np.bincount(of_run, np.diff(starts, append=len(writers))).astype(int)
    tiles = _tiles(instructions, tensor, set(indexes.tolist()))
    columns = (indexes.tolist(), counts.tolist(), wrong[starts[firsts]].tolist())
    groups = [
        Group(None, None, 0, count, first)
        if index == NO_WRITER
        else Group(instructions[index], *tiles[index], count, first)
        for index, count, first in zip(*columns, strict=True)
    ]
    return sorted(groups, key=lambda group: group.first)


def _tiles(
    instructions: Instructions, tensor: Tensor, wanted: set[int]
) -> dict[int, tuple[int, int]]:
    """For each of these instructions: which run of its line it is, and how many there are."""
    runs, found = Counter[object](), {}
    for index, record in enumerate(instructions.records):
        if index in wanted or tensor.allocation in record.allocations:
            line = (record.core, record.location, record.call.operands)
            if index in wanted:
                found[index] = runs[line], line
            runs[line] += 1
    return {index: (tile, runs[line]) for index, (tile, line) in found.items()}


def ranges_text(numbers: Iterable[int]) -> str:
    """'0 to 3, 7', for some sorted numbers."""
    values = np.fromiter(numbers, np.int64)
    breaks = np.flatnonzero(np.diff(values) != 1)
    firsts, lasts = np.append(values[0], values[breaks + 1]), np.append(values[breaks], values[-1])
    parts = [
        str(first) if first == last else tr("{first} to {last}", first=first, last=last)
        for first, last in zip(firsts[:MAX_RANGES_LISTED], lasts, strict=False)
    ]
    if rest := int((lasts - firsts + 1)[MAX_RANGES_LISTED:].sum()):
        return tr("{parts} and {count:,} more", parts=parts, count=rest)
    return tr("{parts}", parts=parts)
