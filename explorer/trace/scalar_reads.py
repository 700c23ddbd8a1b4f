"""From an instruction's scalar back to the GetValue that supplied it, where that can be known."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from explorer.hardware.buffers import REGISTER
from explorer.trace.lifetimes import Lifetime
from explorer.trace.location import Location
from explorer.trace.record import Instruction, Instructions
from explorer.trace.replay import Replay
from explorer.trace.scalar_text import READ, Expression, ScalarText, scalar_text

MAX_READS_BACK = 256


class ScalarRead(NamedTuple):
    instruction: Instruction
    is_by_value: bool  # if all that links it to the scalar is that the two are equal


class ScalarReads:
    def __init__(
        self,
        instructions: Instructions,
        lifetimes: Sequence[Lifetime],
        sources: Mapping[str, str],
    ) -> None:
        self._instructions, self._lifetimes, self._sources = instructions, lifetimes, sources
        self._texts: dict[tuple[str, Location], ScalarText] = {}
        self._found: dict[int, list[ScalarRead]] = {}

    def behind(self, call: Instruction) -> list[ScalarRead]:
        if call.record.scalar is None:
            return []
        if call.index not in self._found:
            self._found[call.index] = self._find(call)
        return self._found[call.index]

    def _find(self, call: Instruction) -> list[ScalarRead]:
        own = self._reads[call.core]
        stop = bisect_left(own, call.index, key=lambda read: read.index)
        if not (reads := own[max(stop - MAX_READS_BACK, 0) : stop]):
            return []
        if (key := (call.name, call.location)) not in self._texts:
            self._texts[key] = scalar_text(call, self._sources.get(call.line.file, ""))
        expressions, has_unknowns = self._texts[key]
        if named := [read for each in expressions for read in _made_by(each, call, reads)]:
            return [ScalarRead(read, is_by_value=False) for read in dict.fromkeys(named)]
        has_reads = any(READ.search(each.text) for each in expressions)
        return self._equal(call, reads) if has_unknowns or has_reads else []

    def _equal(self, call: Instruction, reads: list[Instruction]) -> list[ScalarRead]:
        """The read that gave the same number, if only one element did. 0 and 1 are too common."""
        scalar = call.record.scalar
        if scalar in (0, 1):
            return []
        with np.errstate(all="ignore"):
            equal = [read for read in reads if self._value(read, scalar.dtype) == scalar]
        if len({read.bases()[0] for read in equal}) != 1:
            return []
        return [ScalarRead(equal[-1], is_by_value=True)]

    def _value(self, read: Instruction, dtype: Any) -> Any:
        """A real number may have been rounded to the scalar's type, but not cut to a whole one."""
        value = self._values[read.index]
        return float(value) if dtype.kind in "iu" else np.float64(value).astype(dtype)

    @cached_property
    def _reads(self) -> defaultdict[int, list[Instruction]]:
        """By core."""
        reads = defaultdict(list)
        for each in self._instructions:
            if each.relative_moves and each.relative_moves[0].dst.tensor.buffer == REGISTER:
                reads[each.core].append(each)
        return reads

    @cached_property
    def _values(self) -> dict[int, Any]:
        replay, values = Replay(self._instructions, self._lifetimes), {}
        reads = (read for own in self._reads.values() for read in own)
        for read in sorted(reads, key=lambda each: each.index):
            replay.seek(read.index)
            replay.advance()
            values[read.index] = read.moves[0].dst.tensor.view_in(replay.memory).flat[0]
        return values


def _made_by(
    expression: Expression, call: Instruction, reads: list[Instruction]
) -> list[Instruction]:
    """The reads of the expression's latest run, unless its line has other reads too."""
    there = [
        read
        for read in reads
        if read.line.number in expression.lines
        and (read.line.file, read.callers) == (call.line.file, call.callers)
    ]
    count = len(READ.findall(expression.text))
    if not there or len(READ.findall(there[-1].line.text)) > count:
        return []
    # C++ also reads an element as tensor(index).
    return there[-max(count, 1) :] if "(" in expression.text else []
