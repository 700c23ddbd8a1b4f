"""The trace: everything that a program did. Every number and picture is computed from it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from explorer.engine.dtypes import Array
from explorer.engine.memory import Memory, Place
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice, integer, unknown
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BUFFERS, buffer_name
from explorer.messages import tr
from explorer.text import Table, Tabular, counted
from explorer.trace.accesses import access_table
from explorer.trace.core_findings import atomic_left_on, race_findings
from explorer.trace.core_order import CoreOrder, CoreSync
from explorer.trace.findings import Finding, FindingLog, Findings, Tally
from explorer.trace.lifetimes import Lifetime
from explorer.trace.loans import Loans
from explorer.trace.location import Location
from explorer.trace.origin import Origin
from explorer.trace.plan import Call, Plan, PlanCache
from explorer.trace.provenance import Moment, follow, with_values
from explorer.trace.races import core_races
from explorer.trace.record import Instruction, Instructions
from explorer.trace.replay import Replay
from explorer.trace.waivers import Waivers, is_among, misspelling_notes

MAX_FINDINGS_SHOWN = 5
SYNC_MODES = ("auto", "compiler", "flags", "manual")  # from the most that is ordered to the least


def _no_plan(arch: Arch, call: Call) -> Plan:
    raise KeyError(call.opcode)


class Trace(Tabular):
    """What a `Machine` has done so far."""

    def __init__(
        self, arch: Arch, cores: int, make_plan: Callable[[Arch, Call], Plan] = _no_plan
    ) -> None:
        """`make_plan` knows the instructions. Without it, the trace can only stay empty."""
        self.arch = arch
        self.cores = cores
        self.sync = "auto"  # the machine's mode
        self.memory = Memory()
        self.instructions = Instructions(PlanCache(arch, make_plan), self.memory)
        self.lifetimes: list[Lifetime] = []
        self.loans = Loans()
        self.peak_bytes: Counter[Place] = Counter()
        self.finding_log = FindingLog()
        self.unpaired_flags: dict[Hashable, int] = {}  # the instruction that set each
        self.atomics_left_on: dict[int, int] = {}  # by core, the instruction that set the mode
        self.cube_cores = 0  # They are the last of the cores.
        self.core_syncs: list[CoreSync] = []
        self.stuck_cores: list[int] = []  # Those that a deadlock left waiting in the last launch.
        self.core_order = CoreOrder(cores)
        self._races: tuple[int, list[tuple[Instruction, Finding]]] = 0, []  # by then, and which
        self.sources: dict[str, str] = {}  # the text of each file that a location names
        self.waivers = Waivers()
        self.run: Any = None  # in a loaded trace, the run that was saved with it

    @property
    def findings(self) -> Findings:
        """Everything found so far. A flag that is set counts as unpaired until it is waited for."""
        unpaired = FindingLog()
        for setter, finding in self.open_findings():
            codes = self.waived_codes(setter.location)
            for each in [] if is_among(finding, codes) else [finding, *misspelling_notes(codes)]:
                cause = each.cause(setter.line)
                tally = unpaired.next_tally(cause, each, setter.index, setter.core)
                unpaired.add({cause: tally or Tally(_placed_at(setter, each), 1)})
        return Findings([*self.finding_log.findings(), *unpaired.findings()])

    def pipes_in_order(self) -> set[str]:
        """Those that finish each instruction before the next starts, whatever bytes they touch."""
        v_is_ordered = self.sync != "manual" or self.arch.sync.vector_order == "hardware"
        return {"S", "V"} if v_is_ordered else {"S"}

    def waived_codes(self, location: Location) -> list[str]:
        """The codes that comments waive on a line, or on that of one of its callers."""
        return self.waivers.codes_at((location.line, *location.callers), self.sources)

    def open_findings(self) -> Iterator[tuple[Instruction, Finding]]:
        """Those that no one call gives, and so are not in the log until the program has ended."""
        return chain(self.unwaited_flags(), self.unended_atomics(), self._race_findings())

    def close_findings(self) -> None:
        """The log has every finding so far."""
        self.unpaired_flags.clear()
        self.atomics_left_on.clear()
        self._races = len(self.instructions), []

    def unended_atomics(self) -> Iterator[tuple[Instruction, Finding]]:
        setters = map(self.instructions.__getitem__, self.atomics_left_on.values())
        return ((setter, atomic_left_on(setter)) for setter in setters)

    def _race_findings(self) -> list[tuple[Instruction, Finding]]:
        instructions, order = self.instructions, self.core_order
        if self.cores > 1 and self._races[0] != len(instructions):
            races = core_races(instructions, order, self.replay())
            self._races = len(instructions), list(race_findings(races, instructions, order))
        return self._races[1]

    def unwaited_flags(self) -> Iterator[tuple[Instruction, Finding]]:
        """Each instruction whose flag is still up, and the finding for it."""
        for setter in map(self.instructions.__getitem__, self.unpaired_flags.values()):
            message = tr(
                "Nothing waits for {call}, on line {line}.", call=setter, line=setter.line.number
            )
            hint = tr("Pair every set_flag with a wait_flag, and every enqueue with a dequeue.")
            subject = setter.plan.template_argument
            yield setter, Finding("hazard", "error", message, hint, subject=subject)

    def tensor(self, name: str, core: int | None = None) -> Tensor:
        """The latest tensor of this name: in GM, or else on `core` or the first that has one."""
        if core is not None:
            core = integer("core", core, 0, self.cores - 1)
        made = [event.allocation for event in reversed(self.lifetimes) if event.begins]
        if all(each.name != name for each in made):
            # In C++, a queue's buffer goes by the name of the variable that it is lent to.
            used = (each for r in reversed(self.instructions.records) for each in r.allocations)
            made += dict.fromkeys(each for each in used if each.queue)
        reachable = [
            each
            for each in made
            if core is None or each.place in ((each.place[0], core), ("GM", 0))
        ]
        names = list(dict.fromkeys(each.name for each in reversed(reachable)))
        if name not in names:
            near = [
                each for each in names if each.casefold().strip() == str(name).casefold().strip()
            ]
            if len(near) != 1:
                raise unknown(tr("tensor"), name, names)
            name = near[0]
        found = [each for each in reachable if each.name == name]
        return min(found, key=lambda each: (each.place[0] != "GM", each.place[1])).tensor(
            self.memory
        )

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
        if _is_born_right_after(tensor, index):
            tensor.allocation.initialize(replay.memory)
        return tensor.view_in(replay.memory).copy()

    def origin(
        self, tensor: Tensor, index: int | tuple[int, ...], after: int | None = None
    ) -> Origin:
        """Where an element's value came from: now, or right after an instruction."""
        self.check_owns("tensor", tensor)
        moment, lifetimes = Moment(len(self.instructions)), self.lifetimes
        if after is not None:
            moment = Moment(self._instruction(after, "after").index, None)
            if _is_born_right_after(tensor, moment.position):
                moment = Moment(moment.position + 1)
                lifetimes = [Lifetime(moment.position, tensor.allocation, begins=True)]
        address = tensor.address + tensor.flat_index(index) * tensor.dtype.itemsize
        found = follow(self.instructions, lifetimes, tensor, address, moment, texts=self.sources)
        return with_values(found, self.replay(), moment)

    def replay(self) -> Replay:
        return Replay(self.instructions, self.lifetimes)

    def check_owns(self, argument: str, tensor: object) -> None:
        if not isinstance(tensor, Tensor):
            raise ExplorerError(
                tr(
                    "{argument} must be a tensor from alloc() or gm(), not {type}.",
                    argument=argument,
                    type=type(tensor).__name__,
                )
            )
        if tensor.memory is not self.memory:
            raise ExplorerError(
                tr(
                    "{argument} ({tensor}) belongs to another Machine. Allocate it again on this "
                    "one, or find it with trace.tensor(name).",
                    argument=argument,
                    tensor=tensor,
                )
            )

    def _instruction(self, index: int, argument: str = "instruction") -> Instruction:
        count = len(self.instructions)
        if not count:
            raise ExplorerError(
                tr(
                    "{argument} is {index}, but the trace has no instructions yet.",
                    argument=argument,
                    index=repr(index),
                )
            )
        return self.instructions[integer(argument, index, -count, count - 1)]

    def table(self) -> Table:
        table, findings = self.instructions.table(), self.findings
        notes = list(table.notes)
        if peaks := [f"{name} {self.peak(name):,}" for name in BUFFERS if self.peak(name)]:
            notes.append(tr("Peak bytes allocated: {peaks}.", peaks=peaks))
        notes += map(str, findings[:MAX_FINDINGS_SHOWN])
        if len(findings) > MAX_FINDINGS_SHOWN:
            notes.append(tr("The rest are in trace.findings."))
        title = tr(
            "{arch}, {cores}: {instructions}, {findings}",
            arch=self.arch.name,
            cores=counted(self.cores, "core"),
            instructions=table.title,
            findings=findings.summary(),
        )
        return table._replace(title=title, notes=notes)


class SimulationError(ExplorerError):
    """A strict machine met an error. Memory is as it was before the call."""

    def __init__(self, finding: Finding, trace: Trace) -> None:
        super().__init__(
            tr(
                "[{code}] {message} {hint}",
                code=finding.code,
                message=finding.message,
                hint=finding.hint,
            )
        )
        self.finding = finding
        self.trace = trace

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.finding, self.trace), self.__dict__


def _placed_at(instruction: Instruction, finding: Finding) -> Finding:
    return replace(
        finding,
        core=instruction.core,
        instruction=instruction.index,
        position=instruction.index,
        line=instruction.line,
        callers=instruction.callers,
    )


def _is_born_right_after(tensor: Tensor, index: int) -> bool:
    """A tensor that sets its bytes before the next instruction counts as there already."""
    allocation = tensor.allocation
    return allocation.allocated_at == index + 1 and (
        allocation.fresh or allocation.preload is not None
    )


def _filters(buffer: str | None, kind: str | None) -> tuple[str | None, str | None]:
    return (
        None if buffer is None else buffer_name(buffer),
        None if kind is None else choice("kind", kind, ("read", "write")),
    )


def worst_trace(traces: Sequence[Trace]) -> Trace:
    """The first with an error, or else the first with a warning, or else the last."""
    for severity in ("error", "warning"):
        for trace in traces:
            if any(each.severity == severity for each in trace.findings):
                return trace
    return traces[-1]


def trace_of(source: object) -> Trace:
    """A trace itself, or that of a machine, a run or an error."""
    trace = getattr(source, "trace", source)
    if not isinstance(trace, Trace):
        raise ExplorerError(
            tr(
                "A trace, a Machine or a SimulationError is needed here, not {type}.",
                type=type(source).__name__,
            )
        )
    return trace
