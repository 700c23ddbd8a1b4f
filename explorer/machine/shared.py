"""What all the cores of a machine have in common."""

from collections.abc import Callable, Sequence

from explorer.machine.allocations import Allocations
from explorer.machine.placement import Placement, placements
from explorer.machine.reporter import Reporter
from explorer.machine.results import ResultWatch
from explorer.machine.scheduler import Scheduler
from explorer.machine.signals import Signals
from explorer.trace.trace import Trace


class Shared:
    def __init__(self, trace: Trace, strict: bool, sync: str) -> None:
        self.trace, self.sync, trace.sync = trace, sync, sync
        self.reporter = Reporter(trace, strict)
        self.allocations, self.results = Allocations(self.reporter), ResultWatch(self.reporter)
        self.before_call: Callable[[], None] | None = None  # may raise, to stop the program
        self.signals = Signals(placements(0, 1, trace.cores), trace.core_syncs)
        self.scheduler: Scheduler | None = None  # while a launch runs

    def begin_launch(self, places: Sequence[Placement]) -> Scheduler:
        self.trace.core_order.launch_edges.append(len(self.trace.instructions))
        self.signals = Signals(places, self.trace.core_syncs)
        self.trace.cube_cores, self.trace.stuck_cores = len(self.signals.cube_cores), []
        self.scheduler = Scheduler(places)
        return self.scheduler

    def end_launch(self) -> None:
        self.trace.core_order.launch_edges.append(len(self.trace.instructions))
        self.scheduler = None
