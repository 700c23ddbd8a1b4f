"""The film of a quantized run, which knows what each instruction is for."""

from collections.abc import Callable, Sequence
from functools import cached_property

from explorer.analysis.granularity import Trial
from explorer.kernels.quantized.run import QuantizedRun, Steps
from explorer.render.scene import Scene, Stage
from explorer.render.shapes import Shape
from explorer.views import captions
from explorer.views.film import VIEWS, Film
from explorer.views.memory.view import GROUP
from explorer.views.overview import MAIN
from explorer.views.quantized.element import element_shapes
from explorer.views.quantized.error import error_caption, error_shapes

_AREA = MAIN._replace(height=MAIN.height + 20)  # these views need no legend


class QuantizedFilm(Film):
    """It adds the way to one element of the output and, given `trials`, the error view."""

    def __init__(
        self,
        run: QuantizedRun,
        view: str = "matrices",
        element: int | tuple[int, ...] = 0,
        trials: Callable[[], Sequence[Trial]] | None = None,
    ) -> None:
        super().__init__(run.trace, view)
        self._quantized, self._element, self._make_trials = run, element, trials

    @property
    def views(self) -> tuple[str, ...]:
        if self._make_trials:  # The lab's menu stays the same, whatever the operation.
            return ("matrices", "element", "error", *VIEWS)
        return ("element", *super().views)

    @cached_property
    def _steps(self) -> Steps:
        return self._quantized.follow(self._element)

    @cached_property
    def _errors(self) -> tuple[list[Shape], str]:
        assert self._make_trials
        trials = self._make_trials()
        return error_shapes(trials, _AREA), error_caption(trials)

    def scene_of(self, by: str, steps: range) -> Scene:
        scene, timeline = super().scene_of(by, steps), self.timeline(by)
        for index, step in enumerate(steps if self.view != "error" else ()):
            position = timeline.locate(step)[0]
            if position < self._length and (purpose := self._quantized.purpose(position)):
                scene.captions[index] = f"{purpose}. {scene.captions[index]}"
        return scene

    def _add(self, stage: Stage, position: int, by: str, steps: range) -> None:
        if self.view not in ("element", "error") or position == self._length:
            super()._add(stage, position, by, steps)
            return
        instruction, steps_of = self._instructions[position], self.timeline(by).steps_of
        self._add_surroundings(stage, instruction, position, 0, self._live(0), by)
        if self.view == "error":
            shapes, caption = self._errors
            stage.show("error", shapes)
        else:
            caption = captions.instruction_caption(instruction, self._findings_at[position])
            shapes = element_shapes(self._steps, position, _AREA, lambda at: steps_of(at)[-1])
            stage.show((GROUP, "element"), shapes)
        for _ in steps:
            stage.end_step(caption)
