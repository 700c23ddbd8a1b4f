"""Which film shows what a user passes to `explore` or `export`."""

from explorer.analysis.banks import BankReport
from explorer.engine.trace import trace_of
from explorer.kernels.broadcast.ops import BroadcastRun
from explorer.plots.film import Film


def film_of(source: object) -> Film:
    """The film of a trace, or of anything that has one, set to the view that suits it."""
    if isinstance(source, BroadcastRun):
        return Film(source.trace, "tiling", listing=True, run=source)
    view = "banks" if isinstance(source, BankReport) else "memory"
    return Film(trace_of(source), view, listing=True)
