"""The sweep view."""

from explorer.analysis.sweep.result import Sweep, peak_and_share
from explorer.machine import Machine
from explorer.messages import sentences, tr
from explorer.render.scene import HEIGHT, Scene, SceneBuilder
from explorer.trace.findings import ROOM_CODES, Finding
from explorer.trace.trace import Trace
from explorer.views.compare.series import labelled_finding
from explorer.views.overview import card
from explorer.views.subject import Subject
from explorer.views.sweep.plot import SweepPlot
from explorer.views.timeline import Timeline
from explorer.views.view import View, register

WINDOW_FACTOR = 16


@register
class SweepView(View):
    """A step for each point."""

    name = "sweep"
    label = tr("Sweep")
    advice = tr("Click a value for its figures, or for why it fails.")
    rank = 95

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return isinstance(subject.source, Sweep)

    @property
    def sweep(self) -> Sweep:
        return _sweep(self.subject)

    @property
    def trace(self) -> Trace:
        """A sweep keeps none."""
        return Machine().trace

    @property
    def findings(self) -> list[Finding]:
        """Under a winner, another size's overflow would read as a fault of the winner."""
        sweep = self.sweep
        return [
            labelled_finding(point.finding, sweep.name_of(point), sweep.points.index(point))
            for point in sweep.first_faults
            if point.finding and not (sweep.best and point.finding.code in ROOM_CODES)
        ]

    def timeline(self, by: str) -> Timeline:
        steps = Timeline((), by, extra_steps=max(len(self.sweep), 1))
        return steps.with_longer_windows(WINDOW_FACTOR)

    def step_of(self, finding: Finding, by: str) -> int:
        return finding.position

    def opening_step(self, by: str) -> int:
        return self.sweep.points.index(self.sweep.best) if self.sweep.best else 0

    def still_step(self, by: str) -> int:
        return self.opening_step(by)

    def scene_of(self, by: str, steps: range) -> Scene:
        builder = SceneBuilder(steps.start, HEIGHT)
        if not self.sweep.points:
            builder.show("card", card(self.sweep.summary, self.sweep.interruption(), False))
            builder.end_step(self.sweep.summary)
            return builder.finish()
        plot = self.subject.shared(_plot)
        builder.show("plot", plot.shapes)
        for step in steps:
            builder.show("highlight", plot.highlight(step))
            builder.end_step(self._caption(step))
        return builder.finish()

    def _caption(self, step: int) -> str:
        point = self.sweep[step]
        peaks = [f"{name} {peak_and_share(point, name)}" for name in point.buffers]
        room = tr("Peak bytes: {peaks}.", peaks=peaks) if peaks and not point.cause else ""
        return sentences(point.description(self.sweep.name_of(point)), room, *point.caveats[:1])


def _sweep(subject: Subject) -> Sweep:
    assert isinstance(subject.source, Sweep)
    return subject.source


def _plot(subject: Subject) -> SweepPlot:
    return SweepPlot(_sweep(subject))
