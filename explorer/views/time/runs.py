"""The runs that the time view shows: one, or several side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from explorer.analysis.time.estimate import Estimate, estimate
from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.trace.trace import Trace
from explorer.views.subject import Subject, has_trace

MAX_RUNS = 4


@dataclass(frozen=True, eq=False)
class Runs:
    """The steps, the source and every other view are those of the `chosen` one."""

    names: Sequence[str]
    estimates: Sequence[Estimate]
    chosen: int = 0
    shows_ub: bool = False  # with a bar over each run's lanes

    @property
    def trace(self) -> Trace:
        return self.estimates[self.chosen].trace


def side_by_side(sources: Mapping[object, object] | Sequence[object], chosen: int = 0) -> Runs:
    """Each is an estimate, or anything that has a trace. The keys of a dict are their names."""
    if not 1 <= len(sources) <= MAX_RUNS:
        raise ExplorerError(
            tr(
                "From 1 to {most} runs can be set side by side, not {count:,}.",
                most=MAX_RUNS,
                count=len(sources),
            )
        )
    if not isinstance(sources, Mapping):
        sources = {tr("Run {number}", number=n): each for n, each in enumerate(sources, 1)}
    names = [name if isinstance(name, str) else str(name) for name in sources]  # Messages stay so.
    return Runs(names, list(map(_up_to_date, sources.values())), chosen)


def runs_of(subject: Subject) -> Runs:
    source = subject.source
    if isinstance(source, Runs):
        return source
    return Runs([""], [_up_to_date(source if has_trace(source) else subject.run)])


def _up_to_date(source: object) -> Estimate:
    """A machine may have run on since its estimate was made."""
    if not isinstance(source, Estimate):
        return estimate(source)
    is_behind = source.known and len(source.start_us) < len(source.trace.instructions)
    return estimate(source, source.clock_mhz) if is_behind else source
