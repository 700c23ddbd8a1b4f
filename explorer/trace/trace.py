"""The trace: everything that a program did. Every number and picture is computed from it."""

from collections import Counter

from explorer.engine.dtypes import Array
from explorer.engine.memory import Memory, Place
from explorer.engine.order import PipeOrder
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BUFFERS, buffer_name
from explorer.text import Table, Tabular, counted
from explorer.trace.accesses import access_table
from explorer.trace.findings import Findings
from explorer.trace.origin import Origin
from explorer.trace.provenance import Moment, follow, with_values
from explorer.trace.record import Instruction, Instructions
from explorer.trace.replay import Lifetime, Replay


class Trace(Tabular):
    """What a `Machine` has done so far."""

    def __init__(self, arch: Arch, cores: int) -> None:
        self.arch = arch
        self.cores = cores
        self.instructions = Instructions()
        self.recorded_findings = Findings()
        self.pipe_orders: dict[int, PipeOrder] = {}  # by core, unless sync is "auto"
        self.memory = Memory()
        self.lifetimes: list[Lifetime] = []
        self.peak_bytes: Counter[Place] = Counter()

    @property
    def findings(self) -> Findings:
        """Everything found so far. A flag that is set counts as unpaired until it is waited for."""
        unpaired = [found for order in self.pipe_orders.values() for found in order.unpaired()]
        return Findings([*self.recorded_findings, *unpaired])

    def accesses(
        self,
        buffer: str | None = None,
        kind: str | None = None,
        instruction: int | None = None,
        core: int | None = None,
    ) -> Array:
        """One row per block read or written, in execution order, as a structured array."""
        chosen = self.instructions if instruction is None else [self._instruction(instruction)]
        if core is not None:
            core = integer("core", core, 0, self.cores - 1)
        on_core = (each for each in chosen if core in (None, each.core))
        return access_table(on_core, *_filters(buffer, kind))

    def bytes_moved(self, buffer: str | None = None, kind: str | None = None) -> int:
        """The bytes that instructions read from or wrote to a buffer, on all cores."""
        filters = _filters(buffer, kind)
        return sum(each.bytes_moved(*filters) for each in self.instructions)

    def peak(self, buffer: str) -> int:
        """The most bytes that were allocated at once in a buffer, on any one core."""
        name = buffer_name(buffer)
        return max(self.peak_bytes[name, core] for core in range(self.cores))

    def values(self, tensor: Tensor, after: int | None = None) -> Array:
        """What a tensor held right after an instruction; by default, what it holds now."""
        self.check_owns("tensor", tensor)
        if after is None:
            return tensor.numpy()
        index, replay = self._instruction(after, "after").index, self.replay()
        replay.seek(index)
        replay.advance()
        if tensor.allocation.born == index + 1:
            tensor.allocation.initialize(replay.memory)
        return tensor.view_in(replay.memory).copy()

    def origin(
        self, tensor: Tensor, index: int | tuple[int, ...], after: int | None = None
    ) -> Origin:
        """Where an element's value came from: now, or right after an instruction."""
        self.check_owns("tensor", tensor)
        moment = Moment(len(self.instructions))
        if after is not None:
            moment = Moment(self._instruction(after, "after").index, None)
        address = tensor.address + tensor.flat_index(index) * tensor.dtype.itemsize
        found = follow(self.instructions, self.lifetimes, tensor, address, moment)
        return with_values(found, self.replay(), moment)

    def replay(self) -> Replay:
        return Replay(self.instructions, self.lifetimes)

    def check_owns(self, argument: str, tensor: object) -> None:
        if not isinstance(tensor, Tensor):
            raise ExplorerError(
                f"{argument} must be a tensor from alloc() or gm(), not {type(tensor).__name__}."
            )
        if tensor.allocation.memory is not self.memory:
            raise ExplorerError(
                f"{argument} ({tensor}) belongs to another Machine. Allocate it again on this one."
            )

    def _instruction(self, index: int, argument: str = "instruction") -> Instruction:
        count = len(self.instructions)
        if not count:
            raise ExplorerError(f"{argument} is {index!r}, but the trace has no instructions yet.")
        return self.instructions[integer(argument, index, -count, count - 1)]

    def table(self) -> Table:
        table = self.instructions.table()
        peaks = [f"{name} {self.peak(name):,}" for name in BUFFERS if self.peak(name)]
        shown = self.findings[:5]
        return table._replace(
            title=f"{self.arch.name}, {counted(self.cores, 'core')}: {table.title}, "
            f"{self.findings.summary()}",
            notes=[
                *table.notes,
                *([f"Peak bytes allocated: {', '.join(peaks)}."] if peaks else []),
                *map(str, shown),
                *(["The rest are in trace.findings."] if len(shown) < len(self.findings) else []),
            ],
        )


def _filters(buffer: str | None, kind: str | None) -> tuple[str | None, str | None]:
    return (
        None if buffer is None else buffer_name(buffer),
        None if kind is None else choice("kind", kind, ("read", "write")),
    )


def trace_of(source: object) -> Trace:
    """A trace itself, or that of a machine, a run or an error."""
    trace = getattr(source, "trace", source)
    if not isinstance(trace, Trace):
        raise ExplorerError(
            f"A trace, a Machine or a SimulationError is needed here, not {type(source).__name__}."
        )
    return trace
