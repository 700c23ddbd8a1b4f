"""The one path of every call: plan it, check it, run it and record it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.engine.memory import Write
from explorer.engine.order import Clock, PipeOrder, Sync
from explorer.errors import ExplorerError
from explorer.hardware.buffers import RESULTS
from explorer.hardware.vector import PIPES
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition, Tensors
from explorer.machine.compiler_flags import inserted_flags
from explorer.machine.hazards import race_finding, unpaired_finding
from explorer.machine.neighbours import with_neighbours
from explorer.machine.reporter import Tallies
from explorer.machine.results import Excused, to_excuse
from explorer.machine.settings import MaskSettings
from explorer.machine.shared import Shared
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.location import Location
from explorer.trace.plan import CoreState
from explorer.trace.record import Record, call_text, params_of

_NO_HAZARDS: tuple[list[Finding], Sequence[str]] = ([], ())
_new_tuple = tuple.__new__  # makes a Record in a third of the time that its class takes


class Faults(NamedTuple):
    """What a call's findings and the compiler's flags change, once it is committed."""

    tallies: Tallies
    awaited_pipes: Sequence[str]
    excused: Excused | None


class Recorder:
    """The calls of one core. All that is rare is kept out of `issue`, which every call pays for."""

    def __init__(self, shared: Shared, core: int) -> None:
        self._shared, self._core, self._trace = shared, core, shared.trace
        self._reporter, self._locator = shared.reporter, shared.reporter.locator
        self._plans = self._trace.instructions.plans
        self._records = self._trace.instructions.records
        self.state, self._settings = CoreState(), MaskSettings(self._trace, core)
        self._atomic_state = CoreState()  # all of the state that a call with no mask depends on
        self._order = None if shared.sync == "auto" else PipeOrder(self._trace.pipes_in_order())

    def issue(
        self,
        definition: Definition,
        tensors: Tensors,
        arguments: tuple[Any, ...] = (),
        scalar: Any = None,
        element: int = 0,
    ) -> bool:
        """False if a fault kept the call from moving anything."""
        index, location = len(self._records), self._locator.location(3)
        if self._shared.before_call or index == MAX_INSTRUCTIONS:
            self._ask_to_go_on()
        state = self.state if definition.uses_state else self._atomic_state
        if not tensors:
            known = self._plans.get((definition.opcode, (), arguments, state))
            if known and known.sync and self._synchronise(index, known, known.sync, location):
                return False
        types: Any = ()
        allocations: Any = ()
        stores, bases, ends = [], [], []
        for role in tensors:
            tensor = tensors[role]
            allocation = tensor.allocation
            types += ((role, allocation.place[0], tensor.dtype),)
            allocations += (allocation,)
            stores.append(tensor.store)
            bases.append(tensor.address)
            ends.append(tensor.end)
        call = (definition.opcode, types, arguments, state)
        plan: CheckedPlan = self._plans.get(call) or self._plans[call]  # `get` is the quicker
        spans = plan.pack_spans(*bases, *ends)
        # Records that share a tuple are smaller, and leave the garbage collector less to visit.
        if allocations == plan.latest_allocations:
            allocations = plan.latest_allocations
        plan.latest_allocations = allocations
        if element:
            bases[0] += element * types[0][2].itemsize

        # Most calls are like an earlier one that passed every check.
        case, is_in_place = plan.only_case or plan.case(bases), True
        for slot, boundary, nbytes in plan.needs:
            allocation, end = allocations[slot], bases[slot] + nbytes
            is_outside = end > ends[slot] or end > allocation.limit
            if is_outside or bases[slot] % boundary or allocation.freed_on_line is not None:
                is_in_place = False
        findings, is_simulated = case.notes, True
        if findings is None or not is_in_place:
            placed = PlacedCall(plan, tensors, bases, scalar)
            findings, is_simulated = self._check(placed, location), placed.is_simulated
            if is_in_place and _vouches_for_others(plan, findings):
                case.notes = findings
        awaited: Sequence[str] = ()
        error = self._reporter.refuses(findings, location) if findings else None
        order = self._order
        if order and is_simulated and not error:
            hazards, awaited = self._hazards(order, plan, tensors, bases)
            if hazards:
                findings, error = findings + hazards, self._reporter.refuses(hazards, location)
        if error:
            text = call_text(plan, params_of(plan, tensors, scalar, element))
            raise self._reporter.refusal(replace(error, call=text), self._core, location)

        writes: Sequence[Write] = ()
        faults, is_real, has_moves = None, True, is_simulated and plan.has_moves
        if has_moves:
            executor = case.executor or plan.executor(case, bases)
            writes, is_real = executor.prepare(stores, bases, scalar)
            if not is_real and self._shared.results.note_reads(index, plan, bases, tensors):
                writes, is_real = executor.prepare(stores, bases, scalar)
        if findings:
            faults = Faults(
                self._reporter.tallies(findings, self._core, location, index),
                awaited,
                to_excuse(plan, findings, tensors, bases, has_moves),
            )
        elif awaited:
            faults = Faults({}, awaited, None)
        fields = (
            plan.call,
            self._core,
            location,
            allocations,
            spans,
            scalar,
            element,
            is_simulated,
        )
        record = _new_tuple(Record, fields)

        # Nothing has changed so far. A commit can be made twice, so an interrupt is held back until
        # memory and the trace agree.
        try:
            self._commit(index, record, plan, bases, writes, faults)
        except BaseException:
            self._commit(index, record, plan, bases, writes, faults)
            raise
        if not is_real and tensors["dst"].buffer in RESULTS and not (faults and faults.excused):
            self._shared.results.check(index)
        return has_moves

    def _synchronise(self, index: int, plan: CheckedPlan, sync: Sync, location: Location) -> bool:
        """Record a flag or a barrier, as half of a kernel's calls are. False if it needs checks."""
        order = self._order
        if plan.case(()).notes != [] or (order and not order.is_paired(sync)):
            return False
        record = _new_tuple(Record, (plan.call, self._core, location, (), b"", None, 0, True))
        if not order:
            self._records.append(record)
            return True
        try:
            self._commit(index, record, plan, (), (), None)
        except BaseException:
            self._commit(index, record, plan, (), (), None)
            raise
        return True

    def finished_before(self, index: int, pipe: str) -> Clock:
        """How far each pipe has got, once one of them or "ALL" gets to an instruction."""
        if self._order and pipe != "ALL":
            return self._order.finished_before(index, pipe)
        return dict.fromkeys(PIPES, index)

    def hold_every_pipe(self, clock: Clock) -> None:
        if self._order:
            self._order.hold_every_pipe(clock)

    def _ask_to_go_on(self) -> None:
        if self._shared.before_call:
            self._shared.before_call()
        if len(self._records) == MAX_INSTRUCTIONS:
            raise ExplorerError(
                tr("A trace holds at most {limit:,} instructions.", limit=MAX_INSTRUCTIONS)
            )

    def _check(self, call: PlacedCall, location: Location) -> list[Finding]:
        """The findings of every check."""
        reporter = self._reporter
        call.check(stops_at=lambda findings: bool(reporter.refuses(findings, location)))
        for index, role in call.overruns.items():
            finding = call.findings[index]
            if reporter.is_new(finding, location) or reporter.refuses([finding], location):
                moves = call.moves if call.is_simulated else ()
                call.findings[index] = with_neighbours(
                    finding, call.tensors[role], moves, self._trace
                )
        findings = self._settings.with_setters(call.findings, location)
        return [each for each in findings if each.code not in reporter.ignored_codes]

    def _hazards(
        self, order: PipeOrder, plan: CheckedPlan, tensors: Tensors, bases: Sequence[int]
    ) -> tuple[list[Finding], Sequence[str]]:
        """The findings, and the pipes that the call counts as having waited for."""
        if sync := plan.sync:
            if order.is_paired(sync):
                return _NO_HAZARDS
            return [unpaired_finding(self._trace, plan, sync, order.setter_of(sync))], ()
        if not (races := order.latest_races(plan.pipe, plan.accesses(), bases)):
            return _NO_HAZARDS
        inserted = []
        if self._shared.sync == "compiler":
            inserted = inserted_flags(order, plan, bases, self._records)
        if not (races := order.needing_a_flag(order.left_after_flags(races, inserted))):
            return [], inserted
        moves, names = plan.placed(bases), [tensor.name for tensor in tensors.values()]
        hazards = [race_finding(self._trace, plan, moves, names[r.access.slot], r) for r in races]
        return hazards, inserted + [race.earlier_pipe for race in races]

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
            self._commit_faults(index, plan, faults)
        if plan.state_after is not None:
            self._set_state(index, plan.state_after)
        if self._order and record.is_simulated:
            self._keep_order(self._order, index, plan, bases)
        if len(self._records) == index:
            self._records.append(record)

    def _set_state(self, index: int, state: CoreState) -> None:
        if not state.atomic:
            self._trace.atomics_left_on.pop(self._core, None)
        elif state.atomic != self.state.atomic:
            self._trace.atomics_left_on[self._core] = index
        self._atomic_state = CoreState(atomic=state.atomic, atomic_type=state.atomic_type)
        self.state = state

    def _commit_faults(self, index: int, plan: CheckedPlan, faults: Faults) -> None:
        self._trace.finding_log.add(faults.tallies)
        if self._order:
            for pipe in faults.awaited_pipes:
                self._order.assume_flag(index, pipe, plan.pipe)
        if faults.excused:
            store, start, end = faults.excused
            store.excuse(start, end)

    def _keep_order(
        self, order: PipeOrder, index: int, plan: CheckedPlan, bases: Sequence[int]
    ) -> None:
        if sync := plan.sync:
            order.synchronise(index, sync)
            if sync.kind == "wait":
                self._trace.unpaired_flags.pop((self._core, sync.flag), None)
            elif sync.kind == "set" and sync.must_be_waited_for:
                self._trace.unpaired_flags[self._core, sync.flag] = index
        else:
            order.add_accesses(index, plan.accesses(), bases)
            if plan.needs_no_barrier:
                order.waive_barrier(index)
                for source, target in plan.closing_flags:
                    order.assume_flag(index + 1, source, target)


def _vouches_for_others(plan: CheckedPlan, findings: list[Finding]) -> bool:
    return not plan.is_always_checked and all(each.severity == "note" for each in findings)
