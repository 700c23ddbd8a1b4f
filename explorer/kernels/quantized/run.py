"""What a quantized program leaves: its output, its trace, and each instruction's purpose."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import reduce

import numpy as np

from explorer.engine.dtypes import Array, DType
from explorer.engine.tensor import Tensor
from explorer.errors import integer
from explorer.kernels.quantized.steps import Step, origin_of, partial_sums, steps_to
from explorer.kernels.quantized.terms import terms_of
from explorer.messages import tr
from explorer.text import Table, Tabular, counted
from explorer.trace.trace import Trace
from explorer.trace.writers import element_label


@dataclass(frozen=True, eq=False, repr=False)
class QuantizedRun(Tabular):
    """`output` is read back from `result`, the tensor in simulated GM."""

    title: str
    output: Array
    result: Tensor
    trace: Trace
    tile: tuple[int, ...]
    host_work: tuple[str, ...]  # what was worked out beforehand, and so is not in the trace
    purposes: tuple[tuple[int, str], ...]  # each holds from the instruction with that index on

    def purpose(self, instruction: int) -> str:
        """What an instruction is for, in the words of the formula."""
        index = integer("instruction", instruction)
        return self.purposes[bisect_right(self.purposes, index, key=lambda p: p[0]) - 1][1]

    def follow(self, index: int | tuple[int, ...]) -> "Steps":
        """Every number on the way to one element of the output, as the buffers held it."""
        return Steps(self, index)

    def table(self) -> Table:
        trace = self.trace
        title = tr(
            "{title} on {arch}: {instructions} in tiles of {tile}, {findings}",
            title=self.title,
            arch=trace.arch.name,
            instructions=counted(len(trace.instructions), "instruction"),
            tile=" × ".join(f"{size:,}" for size in self.tile),
            findings=trace.findings.summary(),
        )
        return Table(title, (), [], [self._host_note(), *map(str, trace.findings[:5])])

    def _host_note(self) -> str:
        if not self.host_work:
            return tr("Nothing was worked out on the host.")
        work = reduce(lambda a, b: tr("{first}; {second}", first=a, second=b), self.host_work)
        return tr("On the host, beforehand: {work}.", work=work)


class Steps(Tabular, list[Step]):
    """A list of steps that prints well, and that `explore` can play.

    For a matmul, the first step is the sum in L0C, and `terms` shows what went into it.
    """

    def __init__(self, run: QuantizedRun, at: int | tuple[int, ...]) -> None:
        result, index = run.result, run.result.flat_index(at)
        origin = origin_of(run.trace, result, index)
        super().__init__(steps_to(origin, run.purpose))
        self.run, self.at = run, at
        place = np.unravel_index(index, result.shape)
        self.element = element_label(result, index)
        parts = partial_sums(origin)
        self.terms = terms_of(run.trace, parts, int(place[0]), int(place[1])) if parts else []

    def table(self) -> Table:
        rows = [(s.purpose, s.working, str(s.value), s.place) for s in (*self.terms, *self)]
        header = (tr("Step"), tr("Working"), tr("Value"), tr("Held as"))
        return Table(tr("The way to {element}", element=self.element), header, rows)


def described(shape: tuple[int, ...], dtype: DType) -> str:
    return f"{dtype.name} {list(shape)}"
