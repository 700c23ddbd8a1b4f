"""The one path of every call: plan it, check it, run it and record it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.engine.memory import Store, Write
from explorer.engine.order import PipeOrder
from explorer.engine.tensor import Allocation
from explorer.errors import ExplorerError
from explorer.hardware.buffers import REGISTER
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition, Tensors
from explorer.machine.allocations import Allocations
from explorer.machine.hazards import pairing_findings, race_finding
from explorer.machine.reporter import Reporter, Tallies
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.location import Location
from explorer.trace.plan import CoreState, OperandType
from explorer.trace.record import Record
from explorer.trace.trace import Trace
from explorer.trace.unwritten import BadReads, bad_reads, bad_result, explained, find_cause

MAX_EXCUSED_BYTES = 2**20  # more than any on-chip buffer holds
_NO_STATE = CoreState()

_RESULTS = ("GM", REGISTER)  # where a value must be real


class Faults(NamedTuple):
    """What a call's findings change, once it is committed."""

    tallies: Tallies
    raced_pipes: list[str]
    excused: list[tuple[Store, int, int]]


class Recorder:
    """What all the cores of a machine share."""

    def __init__(self, trace: Trace, strict: bool, sync: str) -> None:
        self.trace, self.sync = trace, sync
        self.reporter = Reporter(trace, strict)
        self.allocations = Allocations(self.reporter)
        self.before_call: Callable[[], None] | None = None  # may raise, to stop the program
        self._locate = self.reporter.locator.location
        self._states = [CoreState()] * trace.cores
        self._orders: list[PipeOrder] = []
        if sync != "auto":
            v_is_ordered = sync == "flags" or trace.arch.sync.vector_order == "hardware"
            in_order = {"S", "V"} if v_is_ordered else {"S"}
            self._orders = [PipeOrder(in_order) for _ in range(trace.cores)]
        self._bad_reads: dict[int, BadReads] = {}  # by instruction
        self._distinct_bad_reads: dict[BadReads, BadReads] = {}  # A loop has the same each time.

    def issue(
        self,
        core: int,
        definition: Definition,
        tensors: Tensors,
        arguments: tuple[Any, ...] = (),
        scalar: Any = None,
        element: int = 0,
    ) -> bool:
        """False if a fault kept the call from moving anything."""
        if self.before_call:
            self.before_call()
        instructions, memory = self.trace.instructions, self.trace.memory
        types: tuple[OperandType, ...] = ()
        allocations: tuple[Allocation, ...] = ()
        stores, bases, ends = [], [], []
        for role, tensor in tensors.items():
            allocation = tensor.allocation
            types += ((role, allocation.place[0], tensor.dtype),)
            allocations += (allocation,)
            stores.append(memory[allocation.place])
            bases.append(tensor.address)
            ends.append(tensor.end)
        state = self._states[core] if definition.uses_state else _NO_STATE
        plan: CheckedPlan = instructions.plans[definition.opcode, types, arguments, state]
        spans = plan.span_format.pack(*bases, *ends)
        if element:
            bases[0] += element * tensors[plan.roles[0]].dtype.itemsize
        index, location = len(instructions.records), self._locate(3)
        if index == MAX_INSTRUCTIONS:
            raise ExplorerError(
                tr("A trace holds at most {limit:,} instructions.", limit=MAX_INSTRUCTIONS)
            )

        # Most calls are like an earlier one that passed every check.
        case, is_in_place = plan.case(bases), not tensors or _meets_needs(plan, tensors, bases)
        findings, is_simulated = case.notes, True
        if findings is None or not is_in_place:
            findings, is_simulated = self._check(core, plan, tensors, bases, scalar, location)
            if is_in_place and _vouches_for_others(plan, findings):
                case.notes = findings
        if self._orders and is_simulated:
            findings = findings + self._hazards(core, plan, tensors, bases, location)

        writes: Sequence[Write] = ()
        is_real, has_moves = True, is_simulated and bool(plan.moves)
        if has_moves:
            executor = case.executor or plan.executor(case, bases)
            writes, is_real = executor.prepare(stores, bases, scalar)
            if not is_real:
                self._note_bad_reads(index, plan, tensors, bases)
        faults = (
            self._faults(index, core, plan, tensors, bases, location, findings, has_moves)
            if findings
            else None
        )
        fields = (plan.call, core, location, allocations, spans, scalar, element, is_simulated)
        record = tuple.__new__(Record, fields)  # as Record(*fields), in a third of the time

        # Nothing has changed so far. A commit can be made twice, so an interrupt is held back until
        # memory and the trace agree.
        try:
            self._commit(index, record, plan, bases, writes, faults)
        except BaseException:
            self._commit(index, record, plan, bases, writes, faults)
            raise
        if not (is_real or (faults and faults.excused)) and tensors["dst"].buffer in _RESULTS:
            self._check_result(index)
        return has_moves

    def _check(
        self,
        core: int,
        plan: CheckedPlan,
        tensors: Tensors,
        bases: Sequence[int],
        scalar: Any,
        location: Location,
    ) -> tuple[list[Finding], bool]:
        """The findings of every check, and whether the call can be simulated."""
        call = PlacedCall(plan, tensors, bases, scalar)
        call.check(stop_at_error=self.reporter.strict)
        findings = [each for each in call.findings if each.code not in self.reporter.ignored_codes]
        self.reporter.refuse_errors(findings, core, location)
        return findings, call.is_simulated

    def _hazards(
        self,
        core: int,
        plan: CheckedPlan,
        tensors: Tensors,
        bases: Sequence[int],
        location: Location,
    ) -> list[Finding]:
        order, hazards = self._orders[core], []
        if plan.sync:
            hazards = pairing_findings(self.trace, order, plan, plan.sync)
        elif races := order.races(plan.pipe, plan.accesses, bases):
            moves, names = plan.placed(bases), [tensor.name for tensor in tensors.values()]
            hazards = [
                race_finding(self.trace, plan, moves, names[r.access.slot], r) for r in races
            ]
        if hazards:
            self.reporter.refuse_errors(hazards, core, location)
        return hazards

    def _faults(
        self,
        index: int,
        core: int,
        plan: CheckedPlan,
        tensors: Tensors,
        bases: Sequence[int],
        location: Location,
        findings: list[Finding],
        has_moves: bool,
    ) -> Faults:
        return Faults(
            self.reporter.tallies(findings, core, location, index),
            [finding.other_pipe for finding in findings if finding.other_pipe],
            _to_excuse(plan, findings, tensors, bases, has_moves),
        )

    def _commit(
        self,
        index: int,
        record: Record,
        plan: CheckedPlan,
        bases: Sequence[int],
        writes: Sequence[Write],
        faults: Faults | None,
    ) -> None:
        for target, where, data in writes:
            target[where] = data
        if faults:
            self.trace.finding_log.add(faults.tallies)
            for pipe in faults.raced_pipes:
                self._orders[record.core].assume_flag(index, pipe, plan.pipe)
            for store, start, end in faults.excused:
                store.excuse(start, end)
        if plan.state_after is not None:
            self._states[record.core] = plan.state_after
        if self._orders and record.is_simulated:
            self._keep_order(index, record.core, plan, bases)
        if len(records := self.trace.instructions.records) == index:
            records.append(record)

    def _keep_order(self, index: int, core: int, plan: CheckedPlan, bases: Sequence[int]) -> None:
        order = self._orders[core]
        if sync := plan.sync:
            order.synchronise(index, sync)
            if sync.kind == "wait":
                self.trace.unpaired_flags.pop((core, sync.flag), None)
            elif sync.kind == "set" and sync.must_be_waited_for:
                self.trace.unpaired_flags[core, sync.flag] = index
            return
        order.add_accesses(index, plan.pipe, plan.accesses, bases)
        if plan.needs_no_barrier:
            order.waive_barrier(index)

    def _note_bad_reads(
        self, index: int, plan: CheckedPlan, tensors: Tensors, bases: Sequence[int]
    ) -> None:
        reads = bad_reads(plan.placed(bases, tensors), self.trace.memory)
        self._bad_reads[index] = self._distinct_bad_reads.setdefault(reads, reads)

    def _check_result(self, index: int) -> None:
        """Warn if what an instruction has sent to GM or to the scalar unit holds no real value."""
        trace, instruction = self.trace, self.trace.instructions[index]
        dst, location = instruction.moves[0].dst, instruction.location
        if not (bad := bad_result(dst, trace.memory)):
            return
        (start, end), subject = bad.span, (instruction.name, dst.tensor.allocation.identity)
        finding = Finding(
            *("uninitialized", "warning", "", "", dst.tensor.buffer, start, end - start),
            runs=bad,
            subject=subject,
        )
        if finding.cause(location.line) not in trace.finding_log.tallies:
            cause = find_cause(trace, self._bad_reads, dst.tensor, start)
            finding = explained(finding, instruction.name, dst.tensor, cause)
        trace.finding_log.add(self.reporter.tallies([finding], instruction.core, location, index))


def _meets_needs(plan: CheckedPlan, tensors: Tensors, bases: Sequence[int]) -> bool:
    """Whether each operand is aligned, alive and large enough, so that no such check can fail."""
    for tensor, base, (boundary, nbytes) in zip(tensors.values(), bases, plan.needs):  # noqa: B905
        allocation, end = tensor.allocation, base + nbytes
        if base % boundary or end > tensor.end or end > allocation.limit:
            return False
        if allocation.freed_on_line is not None:
            return False
    return True


def _vouches_for_others(plan: CheckedPlan, findings: list[Finding]) -> bool:
    return not plan.is_always_checked and all(each.severity == "note" for each in findings)


def _to_excuse(
    plan: CheckedPlan,
    findings: list[Finding],
    tensors: Tensors,
    bases: Sequence[int],
    has_run: bool,
) -> list[tuple[Store, int, int]]:
    """The bytes that a call with an error may have left without a real value. They are no news."""
    errors = [finding for finding in findings if finding.severity == "error"]
    if "dst" not in tensors or all(finding.code == "hazard" for finding in errors):
        return []
    dst, slot = tensors["dst"], plan.roles.index("dst")
    start, end = bases[slot], dst.end
    if has_run and not plan.has_error:  # With sound arguments, it wrote all that it was meant to.
        end = min(end, start + max(stop for each, _, stop in plan.written if each == slot))
    end = min(end, start + MAX_EXCUSED_BYTES, dst.allocation.limit)
    return [(dst.memory[dst.allocation.place], min(start, end), end)]
