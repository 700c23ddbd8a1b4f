"""The one path of every call: plan it, check it, run it and record it."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.engine.memory import Store, Write, apply
from explorer.engine.order import PipeOrder
from explorer.errors import ExplorerError
from explorer.hardware.buffers import REGISTER
from explorer.instructions.checked_plan import CheckedPlan, Placement
from explorer.instructions.definition import Definition, Tensors
from explorer.machine.allocations import Allocations
from explorer.machine.hazards import pairing_findings, race_finding
from explorer.machine.reporter import Entries, Reporter, with_causes
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.location import Location
from explorer.trace.plan import Case, CoreState
from explorer.trace.record import Record, pack
from explorer.trace.trace import Trace
from explorer.trace.unwritten import BadReads, bad_reads, bad_result, find_cause, unwritten_finding

MAX_EXCUSED_BYTES = 2**20  # more than any on-chip buffer holds
_NO_STATE = CoreState()

Caused = list[tuple[Hashable, Finding]]


class Recorder:
    """What all the cores of a machine share."""

    def __init__(self, trace: Trace, strict: bool, sync: str) -> None:
        self.trace, self.sync = trace, sync
        self.reporter = Reporter(trace, strict)
        self.allocations = Allocations(self.reporter)
        self.before_call: Callable[[], None] | None = None  # may raise, to stop the program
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
        trace, index = self.trace, self._next_index()
        types, allocations, stores, bases, ends = [], [], [], [], []
        for role, tensor in tensors.items():
            allocation = tensor.allocation
            types.append((role, allocation.place[0], tensor.dtype))
            allocations.append(allocation)
            stores.append(trace.memory[allocation.place])
            bases.append(tensor.address)
            ends.append(tensor.end)
        state = self._states[core] if definition.uses_state else _NO_STATE
        plan: CheckedPlan = trace.instructions.plans[
            definition.opcode, tuple(types), arguments, state
        ]
        spans = pack(bases + ends) if bases else b""
        if element:
            bases[0] += element * types[0][2].itemsize

        location, case = self.reporter.location(skip=4), plan.case(bases)
        findings, is_simulated = self._check(core, plan, case, tensors, bases, scalar, location)
        record = Record(
            plan.call, core, location, tuple(allocations), spans, scalar, element, is_simulated
        )
        moves_bytes = is_simulated and bool(plan.moves)
        writes: Sequence[Write] = ()
        is_real = True
        if moves_bytes:
            writes, is_real = plan.executor(case, bases).prepare(stores, bases, scalar)
            if not is_real:
                self._note_bad_reads(index, plan, tensors, bases)
        excused = _to_excuse(plan, findings, tensors, bases, moves_bytes) if findings else ()
        entries = self.reporter.entries(findings, core, location, index) if findings else None

        # Nothing has changed so far. What follows can be done twice, so an interrupt is held back
        # until memory and the trace agree.
        try:
            self._commit(index, record, plan, bases, writes, excused, findings, entries)
        except BaseException:
            self._commit(index, record, plan, bases, writes, excused, findings, entries)
            raise
        if not (is_real or excused) and tensors["dst"].buffer in ("GM", REGISTER):
            self._check_result(index)
        return moves_bytes

    def _next_index(self) -> int:
        if self.before_call:
            self.before_call()
        index = len(self.trace.instructions.records)
        if index == MAX_INSTRUCTIONS:
            raise ExplorerError(
                tr("A trace holds at most {limit:,} instructions.", limit=MAX_INSTRUCTIONS)
            )
        return index

    def _check(
        self,
        core: int,
        plan: CheckedPlan,
        case: Case,
        tensors: Tensors,
        bases: Sequence[int],
        scalar: Any,
        location: Location,
    ) -> tuple[Caused, bool]:
        """The call's findings with their causes, and whether it can be simulated."""
        is_in_place = _meets_needs(plan, tensors, bases)
        if is_in_place and case.notes is not None:
            findings, is_simulated = with_causes(case.notes, location) if case.notes else [], True
        else:
            call = Placement(plan, tensors, bases, scalar)
            call.check(stop_at_error=self.reporter.strict)
            only_notes = all(finding.severity == "note" for finding in call.findings)
            if is_in_place and only_notes and not plan.is_always_checked:
                case.notes = call.findings
            kept = [each for each in call.findings if each.code not in self.reporter.ignored_codes]
            self.reporter.refuse_errors(kept, core, location)
            findings, is_simulated = with_causes(kept, location), call.is_simulated
        is_ordered = self._orders and is_simulated
        if is_ordered and (hazards := self._hazards(self._orders[core], plan, tensors, bases)):
            self.reporter.refuse_errors(hazards, core, location)
            findings += with_causes(hazards, location)
        return findings, is_simulated

    def _hazards(
        self, order: PipeOrder, plan: CheckedPlan, tensors: Tensors, bases: Sequence[int]
    ) -> list[Finding]:
        if plan.sync:
            return pairing_findings(self.trace, order, plan, plan.sync)
        if not (races := order.races(plan.pipe, plan.accesses, bases)):
            return []
        moves, names = plan.placed(bases), [tensor.name for tensor in tensors.values()]
        return [race_finding(self.trace, plan, moves, names[r.access.slot], r) for r in races]

    def _commit(
        self,
        index: int,
        record: Record,
        plan: CheckedPlan,
        bases: Sequence[int],
        writes: Sequence[Write],
        excused: Sequence[tuple[Store, int, int]],
        findings: Caused,
        entries: Entries | None,
    ) -> None:
        apply(writes)
        for store, start, end in excused:
            store.excuse(start, end)
        if entries:
            self.trace.finding_log.update(entries)
        if plan.state_after is not None:
            self._states[record.core] = plan.state_after
        if self._orders and record.is_simulated:
            self._keep_order(index, record.core, plan, bases, findings)
        self.trace.instructions.records[index:] = (record,)

    def _keep_order(
        self, index: int, core: int, plan: CheckedPlan, bases: Sequence[int], findings: Caused
    ) -> None:
        order = self._orders[core]
        if sync := plan.sync:
            order.synchronise(index, sync)
            if sync.kind == "wait":
                self.trace.unpaired_flags.pop((core, sync.flag), None)
            elif sync.kind == "set" and sync.must_be_waited_for:
                self.trace.unpaired_flags[core, sync.flag] = index
            return
        for _, finding in findings:
            if finding.other_pipe:
                order.assume_flag(index, finding.other_pipe, plan.pipe)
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
        cause = ("uninitialized", location.line, instruction.name, dst.tensor.allocation.identity)
        if cause in trace.finding_log:
            finding = trace.finding_log[cause][0]
        else:
            source = find_cause(trace, self._bad_reads, dst.tensor, bad.span[0])
            finding = unwritten_finding(instruction.name, dst.tensor, bad, source)
        entries = self.reporter.entries([(cause, finding)], instruction.core, location, index)
        trace.finding_log.update(entries)


def _meets_needs(plan: CheckedPlan, tensors: Tensors, bases: Sequence[int]) -> bool:
    """Whether each operand is aligned, alive and large enough, so that no such check can fail."""
    for tensor, base, (boundary, nbytes) in zip(tensors.values(), bases, plan.needs):  # noqa: B905
        allocation, end = tensor.allocation, base + nbytes
        if base % boundary or end > tensor.end or end > allocation.limit:
            return False
        if allocation.freed_on_line is not None:
            return False
    return True


def _to_excuse(
    plan: CheckedPlan, findings: Caused, tensors: Tensors, bases: Sequence[int], has_run: bool
) -> list[tuple[Store, int, int]]:
    """The bytes that a call with an error may have left without a real value. They are no news."""
    errors = [finding for _, finding in findings if finding.severity == "error"]
    if "dst" not in tensors or all(finding.code == "hazard" for finding in errors):
        return []
    dst, slot = tensors["dst"], plan.roles.index("dst")
    start, end = bases[slot], dst.end
    if has_run and not plan.has_error:  # With sound arguments, it wrote all that it was meant to.
        end = min(end, start + max(stop for each, _, stop in plan.written if each == slot))
    end = min(end, start + MAX_EXCUSED_BYTES, dst.allocation.limit)
    return [(dst.memory[dst.allocation.place], min(start, end), end)]
