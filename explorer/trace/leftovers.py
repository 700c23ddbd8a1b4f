"""Telling when an instruction reads what an earlier tile left in a buffer."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from explorer.trace.location import Location
from explorer.trace.record import Instruction


class LineRuns:
    """The runs of each line on each core, within a part of a trace."""

    def __init__(self, instructions: Sequence[Instruction]) -> None:
        self._runs: defaultdict[tuple[int, Location, str], list[Instruction]] = defaultdict(list)
        self._refills: dict[tuple[int, int], Instruction | None] = {}
        for each in instructions:
            self._runs[each.core, each.location, each.name].append(each)

    def refill(self, writer: Instruction, reader: Instruction) -> Instruction | None:
        """A run of the writer's line that filled its buffer anew for this run of the reader's.

        That is so if the two lines ran in the order writer, reader, writer, reader.
        """
        if (key := (writer.index, reader.index)) not in self._refills:
            used = self._between(reader, writer.index, reader.index)
            again = self._between(writer, used[0].index, reader.index) if used else []
            same = (each for each in reversed(again) if _target(each) == _target(writer))
            self._refills[key] = next(same, None)
        return self._refills[key]

    def _between(self, like: Instruction, after: int, before: int) -> list[Instruction]:
        runs = self._runs[like.core, like.location, like.name]
        first, stop = (
            bisect_right(runs, at, key=lambda each: each.index) for at in (after, before - 1)
        )
        return runs[first:stop]


def _target(instruction: Instruction) -> list[object]:
    """Where its writes start."""
    return [span[:2] for span in instruction.written_spans()]
