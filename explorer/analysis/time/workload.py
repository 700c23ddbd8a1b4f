"""All that an estimate needs of a trace: the work in each instruction, and what it waits for."""

from explorer.analysis.time.columns import Columns, distinct
from explorer.analysis.time.graph import Graph
from explorer.analysis.time.work import ONE_CYCLE, meter_for
from explorer.trace.trace import Trace


class Workload(Columns):
    """It holds no time, so the fitting tool can schedule it again with other rates."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self.graph, in_order = Graph(self), trace.pipes_in_order()
        self.is_work = self.where([not (plan.sync or plan.between_cores) for plan in self.plans])
        self.meters = [meter_for(plan, trace.arch, plan.pipe in in_order) for plan in self.plans]
        meters = map(self.meters.__getitem__, self.plan.tolist())
        # `work` is each instruction's index in `works`.
        self.works, self.work = distinct(
            [
                meter.work(record.spans) if record.is_simulated or not is_work else ONE_CYCLE
                for meter, record, is_work in zip(
                    meters, self.records, self.is_work.tolist(), strict=True
                )
            ]
        )
