"""The machine on which quantized programs run."""

from collections.abc import Iterable, Sequence

from explorer.engine.tensor import Tensor
from explorer.hardware.lookup import ArchName
from explorer.kernels.quantized.run import QuantizedRun
from explorer.machine import Machine
from explorer.trace.findings import Finding


class AnnotatedMachine(Machine):
    """A Machine that records each instruction's purpose, for captions and `follow`."""

    def __init__(self, arch: ArchName, strict: bool) -> None:
        super().__init__(arch, strict)
        self.host_work: list[str] = []
        self._purposes = [(0, "")]
        self._scratch: list[Tensor] = []

    def annotate(self, purpose: str) -> None:
        """What the instructions from here on are for."""
        self._purposes.append((len(self.trace.instructions), purpose))

    def scratch(self, name: str, shape: tuple[int, ...], dtype: str) -> Tensor:
        """Room in GM for a step on the way. It is freed at the end, so that it is no output."""
        self._scratch.append(self.gm(name, shape=shape, dtype=dtype))
        return self._scratch[-1]

    def report(self, *findings: Finding | Iterable[Finding]) -> None:
        """A bad word in Fixpipe is no news once the scale that went into it has been named."""
        super().report(*findings)
        if any(each.code == "scale" for each in self.trace.findings):
            self._shared.reporter.ignored_codes.add("scale")

    def finish(self, title: str, result: Tensor, tile: Sequence[int]) -> QuantizedRun:
        for tensor in self._scratch:
            self.free(tensor)
        return QuantizedRun(
            *(title, result.numpy(), result, self.trace),
            *(tuple(tile), tuple(self.host_work), tuple(self._purposes)),
        )
