"""The fit view and the traffic view."""

from typing import ClassVar

from explorer.analysis.compare.comparison import Comparison
from explorer.analysis.compare.largest import Fit, Fits
from explorer.machine import Machine
from explorer.messages import tr
from explorer.render.scene import Scene, SceneBuilder
from explorer.trace.findings import Finding
from explorer.trace.trace import Trace
from explorer.views.compare.series import GrowthSeries, Series, TargetSeries
from explorer.views.subject import Subject
from explorer.views.timeline import SeparateSteps, Timeline
from explorer.views.view import View, register


class CardsView(View):
    """A card for each target."""

    shows_traffic: ClassVar[bool]

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return isinstance(subject.source, Comparison | Fit | Fits | Series)

    @property
    def series(self) -> Series:
        return self.subject.shared(_series)

    @property
    def comparison(self) -> Comparison:
        """For a growing size, that of the last."""
        return self.series.comparison

    @property
    def trace(self) -> Trace:
        traces = (outcome.trace for outcome in self.comparison if outcome.trace)
        return next(traces, None) or Machine().trace

    @property
    def findings(self) -> list[Finding]:
        return self.series.findings

    def timeline(self, by: str) -> Timeline:
        return SeparateSteps(self.series.count, by)

    def step_of(self, finding: Finding, by: str) -> int:
        return finding.position

    def scene_of(self, by: str, steps: range) -> Scene:
        builder = SceneBuilder(steps.start, self.series.height)
        for step in steps:
            shapes, caption = self.series.picture(step, self.shows_traffic)
            builder.show("cards", shapes)
            builder.end_step(caption)
        return builder.finish()


@register
class FitView(CardsView):
    name = "fit"
    label = tr("Fit")
    advice = tr("Hover over a bar or a line for its figures and its reason.")
    rank = 80
    shows_traffic = False


@register
class TrafficView(CardsView):
    name = "traffic"
    label = tr("Traffic")
    advice = tr("Bytes by path and calls by instruction, on all cores.")
    rank = 90
    shows_traffic = True


def _series(subject: Subject) -> Series:
    source = subject.source
    if isinstance(source, Comparison):
        return TargetSeries(source)
    if isinstance(source, Fit | Fits):
        return GrowthSeries([source] if isinstance(source, Fit) else source)
    assert isinstance(source, Series)
    return source
