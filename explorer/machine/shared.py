"""What all the cores of a machine have in common."""

from collections.abc import Callable

from explorer.machine.allocations import Allocations
from explorer.machine.reporter import Reporter
from explorer.machine.results import ResultWatch
from explorer.trace.trace import Trace

SYNC_MODES = ("auto", "compiler", "flags", "manual")  # from the most that is ordered to the least


class Shared:
    def __init__(self, trace: Trace, strict: bool, sync: str) -> None:
        self.trace, self.sync = trace, sync
        self.reporter = Reporter(trace, strict)
        self.allocations, self.results = Allocations(self.reporter), ResultWatch(self.reporter)
        self.before_call: Callable[[], None] | None = None  # may raise, to stop the program

    def pipes_in_order(self) -> set[str]:
        """Those that finish each instruction before the next starts, unless `sync` is "auto"."""
        v_is_ordered = self.sync != "manual" or self.trace.arch.sync.vector_order == "hardware"
        return {"S", "V"} if v_is_ordered else {"S"}
