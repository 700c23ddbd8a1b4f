"""Which film shows what a user passes to `explore` or `export`."""

from explorer.analysis.banks import BankReport
from explorer.analysis.compare.comparison import Comparison
from explorer.analysis.compare.largest import Fit, Fits
from explorer.kernels.broadcast.ops import BroadcastRun
from explorer.kernels.quantized.run import QuantizedRun, Steps
from explorer.trace.trace import trace_of
from explorer.views.compare.view import ComparisonFilm, GrowthFilm
from explorer.views.film import Film
from explorer.views.quantized.view import QuantizedFilm


def film_of(source: object) -> Film:
    """The film of a trace, or of anything that has one, set to the view that suits it."""
    if isinstance(source, Comparison):
        return ComparisonFilm(source)
    if isinstance(source, Fit | Fits):
        return GrowthFilm([source] if isinstance(source, Fit) else source)
    if isinstance(source, BroadcastRun):
        return Film(source.trace, "tiling", listing=True, run=source)
    if isinstance(source, QuantizedRun):
        return QuantizedFilm(source, "matrices" if source.trace.peak("L0C") else "element")
    if isinstance(source, Steps):
        return QuantizedFilm(source.run, "element", element=source.at)
    view = "banks" if isinstance(source, BankReport) else "memory"
    return Film(trace_of(source), view, listing=True)
