"""A quantized program while it is written, and the run that it leaves."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from explorer.engine.dtypes import Array, DType
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.hardware.lookup import ArchName
from explorer.instructions.call import Call
from explorer.kernels.quantized.steps import Steps
from explorer.machine import Machine
from explorer.text import Table, Tabular, counted
from explorer.trace.trace import Trace

MAX_ELEMENTS = 2**26  # of any one tensor
MAX_TILES = 50_000


@dataclass(frozen=True, eq=False, repr=False)
class QuantizedRun(Tabular):
    """`output` is read back from `result`, the tensor in simulated GM."""

    title: str
    output: Array
    result: Tensor
    trace: Trace
    tile: tuple[int, ...]
    host_work: tuple[str, ...]  # what was worked out beforehand, and so is not in the trace
    _purposes: Sequence[tuple[int, str]]

    def purpose(self, instruction: int) -> str:
        """What an instruction is for, in the words of the formula."""
        return self._purposes[bisect_right(self._purposes, instruction, key=lambda p: p[0]) - 1][1]

    def follow(self, index: int | tuple[int, ...]) -> Steps:
        """Every number on the way to one element of the output, as the buffers held it."""
        return Steps(self, index)

    def table(self) -> Table:
        trace = self.trace
        shape = " × ".join(f"{size:,}" for size in self.tile)
        ran = f"{counted(len(trace.instructions), 'instruction')} in tiles of {shape}"
        host = f"On the host, beforehand: {'; '.join(self.host_work)}." if self.host_work else ""
        notes = [host or "Nothing was worked out on the host.", *map(str, trace.findings[:5])]
        return Table(
            f"{self.title} on {trace.arch.name}: {ran}, {trace.findings.summary()}", (), [], notes
        )


class Program(Machine):
    """A machine that is told why, so that the pictures can say so."""

    def __init__(self, arch: ArchName, strict: bool) -> None:
        super().__init__(arch, strict)
        self.host_work: list[str] = []
        self._purposes = [(0, "")]
        self._scratch: list[Tensor] = []

    def say(self, purpose: str) -> None:
        """What the instructions from here on are for."""
        self._purposes.append((len(self.trace.instructions), purpose))

    def scratch(self, name: str, shape: tuple[int, ...], dtype: str) -> Tensor:
        """Room in GM for a step on the way. It is freed at the end, so that it is no output."""
        self._scratch.append(self.gm(name, shape=shape, dtype=dtype))
        return self._scratch[-1]

    def _run(self, call: Call) -> None:
        """A bad word in Fixpipe is no news once the scale that went into it has been named."""
        if call.findings and any(each.code == "scale" for each in self.trace.findings):
            call.findings = [each for each in call.findings if each.code != "scale"]
        super()._run(call)

    def finish(self, title: str, result: Tensor, tile: Sequence[int]) -> QuantizedRun:
        for tensor in self._scratch:
            self.free(tensor)
        return QuantizedRun(
            *(title, result.numpy(), result, self.trace),
            *(tuple(tile), tuple(self.host_work), self._purposes),
        )


def described(shape: tuple[int, ...], dtype: DType) -> str:
    return f"{dtype.name} {list(shape)}"


def check_size(name: str, shape: tuple[int, ...]) -> None:
    if not 0 < prod(shape) <= MAX_ELEMENTS:
        raise ExplorerError(
            f"{name} has the shape {shape}, but it must have 1 to {MAX_ELEMENTS:,} elements."
        )


def check_tile_count(count: int) -> None:
    if count > MAX_TILES:
        raise ExplorerError(
            f"That takes {count:,} tiles, and the limit is {MAX_TILES:,}. Use larger tiles or a "
            "smaller tensor."
        )
