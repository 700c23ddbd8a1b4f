"""A core that runs C++: a `Core`, with what AscendC's own library keeps on each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from explorer.ascendc.bridge.buffers import Buffer, Flag, Loan
from explorer.ascendc.bridge.events import EventIds
from explorer.ascendc.bridge.handlers import CallSkippedError
from explorer.engine.dtypes import DType
from explorer.engine.tensor import Tensor
from explorer.instructions.definition import Definition, Tensors
from explorer.instructions.sync import SET_QUEUE_FLAG, WAIT_QUEUE_FLAG
from explorer.machine.core import Core
from explorer.machine.shared import Shared
from explorer.messages import tr
from explorer.trace.findings import Finding

Kind = Literal["vector", "cube"]

TPIPE = 0  # its handle
_OTHER_KINDS_PIPES = {"vector": {"M", "MTE1", "FIX"}, "cube": {"V"}}
_OTHER_KINDS_BUFFERS = {
    "vector": {"L1", "L0A", "L0B", "L0C", "Bias", "FBuffer", "ScaleLeft", "ScaleRight"},
    "cube": {"UB"},
}


@dataclass
class HandleTable:
    """What the cores of a launch share: C++ knows each thing by a handle that is unique in it."""

    loans: dict[int, Loan] = field(default_factory=dict)
    variable: Callable[[], str] = str  # what the source calls the result of the call being made


def not_simulated(what: str) -> Finding:
    message = tr("{what} is not simulated, so what follows from it is unknown.", what=what)
    hint = tr("It is no fault of the kernel. docs/ascendc-support.md lists what is simulated.")
    return Finding("unsimulated", "error", message, hint, unsimulated=True, subject=what)


class KernelCore(Core):
    def __init__(
        self,
        shared: Shared,
        index: int,
        handle_table: HandleTable,
        kind: Kind | None,
        is_mixed: bool,
    ) -> None:
        """With no `kind`, the core has every unit. A mixed launch has cores of both kinds."""
        super().__init__(shared, index)
        self.handle_table, self.kind, self.is_mixed = handle_table, kind or "vector", is_mixed
        self.event_ids = EventIds(self.arch)
        self.registers: dict[str, Any] = {}  # what one call sets for later ones to read
        self.addressed: dict[int, Loan] = {}  # by start: those in UB that GetPhyAddr was called on
        self.objects: dict[int, Any] = {}  # its queues, TBufs and pools, by handle
        self.placed_loans: dict[Tensor, Loan] = {}  # for those of `tensor_at`
        self._placed: dict[tuple[str, str, int, int, DType], Tensor] = {}
        self._foreign_pipes = _OTHER_KINDS_PIPES[kind] if kind else set()
        if kind:
            self._foreign_buffers = _OTHER_KINDS_BUFFERS[kind]
            self._issue_any, self._issue = self._issue, self._issue_own

    @property
    def line(self) -> int:
        """The number of the line that is running."""
        return self._shared.reporter.locator.location().line.number

    def fault(self, severity: Any, code: str, message: str, hint: str, subject: Any = None) -> None:
        """A finding at the line that is running."""
        self.report(Finding(code, severity, message, hint, subject=subject))

    def skip(self, code: str, message: str, hint: str) -> CallSkippedError:
        """Report an error that keeps a call from being made, and give the exception to raise."""
        self.fault("error", code, message, hint, getattr(message, "id", None))
        return CallSkippedError()

    def not_simulated(self, what: str) -> None:
        self.report(not_simulated(what))

    def check_on_chip(self, buffer: str) -> None:
        """On the chips where CO2 stands for GM, a LocalTensor there has no address of its own."""
        if buffer == "GM":
            self.not_simulated(tr("A LocalTensor in GM"))
            raise CallSkippedError

    def tensor_at(self, buffer: str, name: str, address: int, nbytes: int, dtype: DType) -> Tensor:
        """A tensor over the bytes that are there. A loop that makes it again gets the same one."""
        key = (buffer, name, address, nbytes, dtype)
        if key not in self._placed:
            self.check_on_chip(buffer)
            self._placed[key] = self.alloc(buffer, name, nbytes // dtype.itemsize, dtype, address)
        return self._placed[key]

    @contextmanager
    def using_the_reserve(self) -> Iterator[None]:
        """The stack ends in reserved UB by the toolchain's choice, which is no fault."""
        reporter = self._shared.reporter
        reword = reporter.reword or (lambda finding: finding)
        reporter.reword = lambda finding: None if finding.code == "reserved" else reword(finding)
        try:
            yield
        finally:
            reporter.reword = reword

    def set_flag(self, event: str, event_id: int = 0) -> None:
        source, _, target = event.partition("_")
        if source != target and self._has_pipes(source, target):
            super().set_flag(event, event_id)

    def wait_flag(self, event: str, event_id: int = 0) -> None:
        """A pipe that waits for itself, as in V_V, has a barrier."""
        source, _, target = event.partition("_")
        if source == target:
            self.pipe_barrier(source)
        elif self._has_pipes(source, target):
            super().wait_flag(event, event_id)

    def pipe_barrier(self, pipe: str) -> None:
        if pipe not in self._foreign_pipes:
            super().pipe_barrier(pipe)

    def set_buffer_flag(self, flag: Flag, buffer: Buffer) -> None:
        if flag.id is None:
            self._lock(SET_QUEUE_FLAG, flag, buffer)
        else:
            self.set_flag(flag.event, flag.id)

    def wait_buffer_flag(self, flag: Flag, buffer: Buffer) -> None:
        if flag.id is None:
            self._lock(WAIT_QUEUE_FLAG, flag, buffer)
        else:
            self.wait_flag(flag.event, flag.id)

    def _lock(self, call: Definition, flag: Flag, buffer: Buffer) -> None:
        if self.kind == "vector":
            self._issue(call, {}, (flag.event, buffer.tensor.name, buffer.serial, False))

    def _stack_start(self) -> int:
        """As on a device, it knows only of what TPipe has handed out."""
        pipe = self.objects.get(TPIPE)
        return int(pipe.used_bytes["UB"]) if pipe else 0

    def _has_pipes(self, source: str, target: str) -> bool:
        return source not in self._foreign_pipes and target not in self._foreign_pipes

    def _issue_own(
        self,
        definition: Definition,
        tensors: Tensors,
        arguments: tuple[Any, ...] = (),
        scalar: Any = None,
        element: int = 0,
    ) -> bool:
        """AscendC makes a call do nothing on the kind of core that lacks its buffers."""
        for tensor in tensors.values():
            if tensor.allocation.place[0] in self._foreign_buffers:
                self._pass_over(definition.name, tensors, tensor)
                return False
        return self._issue_any(definition, tensors, arguments, scalar, element)

    def _pass_over(self, name: str, tensors: Tensors, foreign: Tensor) -> None:
        buffers = {each.buffer for each in tensors.values()}
        if "UB" in buffers and buffers & _OTHER_KINDS_BUFFERS["vector"]:
            self.not_simulated(tr("{name} between a cube core and a vector core", name=name))
        elif not self.is_mixed:
            message = tr(
                "{name} does nothing: {tensor} is in {buffer}, which this kernel's cores lack.",
                name=name,
                tensor=foreign.name,
                buffer=foreign.buffer,
            )
            hint = tr("Mark the kernel __vector__, __cube__ or __mix__(1, 2), to suit its calls.")
            self.fault("warning", "unsupported", message, hint)
