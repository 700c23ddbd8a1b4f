"""The element view and the error view."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from explorer.analysis.granularity import Trial
from explorer.kernels.quantized.run import QuantizedRun, Steps
from explorer.messages import tr
from explorer.render.scene import SceneBuilder
from explorer.views.overview import GROUP, MAIN
from explorer.views.quantized.element import element_shapes
from explorer.views.quantized.error import error_caption, error_shapes
from explorer.views.subject import Subject
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register

_AREA = MAIN._replace(height=MAIN.height + 20)  # these views need no legend


class RunWithTrials(NamedTuple):
    """A run, the element to follow in it, and the other ways to quantize the same data."""

    run: QuantizedRun
    at: tuple[int, ...]
    trials: Callable[[], Sequence[Trial]]  # called only when they are needed, as they take time


@register
class ElementView(TraceView):
    name = "element"
    label = tr("Element")
    advice = tr("Click a row to go to its instruction.")
    rank = 15

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return isinstance(subject.run, QuantizedRun)

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return isinstance(subject.source, Steps) or not subject.snapshot.trace.peak("L0C")

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        if not now.instruction:
            self.draw_card(builder, now)
            return
        steps, steps_of = self.subject.shared(_steps), self.timeline(now.by).steps_of
        shapes = element_shapes(steps, now.number, _AREA, lambda at: steps_of(at)[-1])
        builder.show((GROUP, "element"), shapes)
        builder.end_step(now.caption(), len(now.steps))


@register
class ErrorView(TraceView):
    """The picture is of whole runs, so it is the same at every step."""

    name = "error"
    label = tr("Error")
    advice = tr("Each column is another way to quantize the same data.")
    rank = 30

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return isinstance(subject.source, RunWithTrials)

    def purpose(self, now: Position) -> str:
        return ""

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        trials, caption = self.subject.shared(_trials)
        if not builder.shows("errors"):
            builder.show("errors", error_shapes(trials, _AREA))
        builder.end_step(caption, len(now.steps))


def _steps(subject: Subject) -> Steps:
    source, run = subject.source, subject.run
    assert isinstance(run, QuantizedRun)
    return run.follow(source.at if isinstance(source, Steps | RunWithTrials) else 0)


def _trials(subject: Subject) -> tuple[Sequence[Trial], str]:
    assert isinstance(subject.source, RunWithTrials)
    trials = subject.source.trials()
    return trials, error_caption(trials)
