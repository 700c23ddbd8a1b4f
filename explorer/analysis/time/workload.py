"""One pass over a trace, which finds the work in each instruction and what it waits for."""

from collections.abc import Hashable

import numpy as np

from explorer.analysis.time.costs import Cycles, Work
from explorer.analysis.time.graph import BEGINNING, CorePipes, Graph
from explorer.analysis.time.work import GmMeter, Meter, meter_for
from explorer.hardware.vector import PIPES
from explorer.trace.plan import Plan
from explorer.trace.record import Record
from explorer.trace.trace import Trace

NO_WORK, ONE_CYCLE = 0, 1  # the first two of every workload's `works`


class SameCall:
    """What all the instructions with one call share."""

    __slots__ = ("meter", "number", "plan", "works")

    def __init__(self, number: int, plan: Plan, meter: Meter) -> None:
        self.number, self.plan, self.meter = number, plan, meter
        self.works: dict[Hashable, int] = {}  # by the meter's key


class Workload:
    """It holds no time, so the fitting tool can schedule it again with other rates."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.graph = trace, Graph(trace)
        self.works: list[Work] = [Cycles(0), Cycles(1)]
        self._calls: dict[int, SameCall] = {}  # by the id of a call, which is quick to hash
        records = trace.instructions.records
        calls = [self._calls.get(id(each.call)) or self._add_call(each) for each in records]
        self.calls = list(self._calls.values())
        # For each instruction:
        self.call = np.array([each.number for each in calls], np.intp)
        self.core = np.array([each.core for each in records], np.intp)
        self.pipe = np.array([_lane(each.plan) for each in self.calls], np.intp)[self.call]
        self.gm_reads: list[tuple[GmMeter, int]] = []  # each with its address
        self.work = np.array(self._add_instructions(calls), np.intp)
        self.graph.add_waits_between_cores()

    def _add_call(self, record: Record) -> SameCall:
        trace, plan = self.trace, self.trace.instructions.plans[record.call]
        meter = meter_for(plan, trace.arch, plan.pipe in trace.pipes_in_order())
        call = self._calls[id(record.call)] = SameCall(len(self._calls), plan, meter)
        return call

    def _has_implied_order(self) -> bool:
        """The compiler's flags are all to and from the scalar unit's reads and writes."""
        has_scalars = any(each.plan.pipe == "S" and each.plan.moves for each in self.calls)
        return self.trace.sync == "auto" or (self.trace.sync == "compiler" and has_scalars)

    def _add_instructions(self, calls: list[SameCall]) -> list[int]:
        graph, has_implied_order = self.graph, self._has_implied_order()
        edges, launch = set(self.trace.core_order.launch_edges), BEGINNING
        cores: dict[int, CorePipes] = {}
        works = [NO_WORK] * len(calls)
        for index, (record, call) in enumerate(zip(self.trace.instructions.records, calls)):  # noqa: B905
            if index in edges:
                launch = graph.join(tuple(n for core in cores.values() for n in core.all_so_far()))
                cores.clear()
            if (pipes := cores.get(record.core)) is None:
                pipes = cores[record.core] = CorePipes(graph, launch, has_implied_order)
            plan = call.plan
            if plan.between_cores:
                pipes.add_between_cores(index, plan)
            elif plan.sync:
                pipes.add_sync(index, plan.sync)
            elif plan.has_moves and record.is_simulated:
                works[index] = self._add_work(index, record, call, pipes)
            else:
                works[index] = ONE_CYCLE
                pipes.add_work(index, plan, ())
        return works

    def _add_work(self, index: int, record: Record, call: SameCall, pipes: CorePipes) -> int:
        plan, meter = call.plan, call.meter
        bases = plan.unpack_spans(record.spans)[: len(plan.roles)]
        if record.element:
            bases = (bases[0] + record.element * plan.call.operands[0][2].itemsize, *bases[1:])
        pipes.add_work(index, plan, pipes.implied_order(index, plan, bases) if pipes.order else ())
        if type(meter) is GmMeter and meter.path[0] == "GM":
            self.gm_reads.append((meter, bases[meter.slot]))
        key = meter.key(bases)
        if key not in call.works:
            call.works[key] = len(self.works)
            self.works.append(meter.work(bases))
        return call.works[key]


def _lane(plan: Plan) -> int:
    """What holds up every pipe is shown on the scalar unit, which issues to them all."""
    return PIPES.index("S" if plan.pipe == "ALL" else plan.pipe)
