"""A player with whatever goes above it, and the still picture that a saved notebook keeps."""

import base64
from collections.abc import Sequence
from typing import Any

import ipywidgets

from explorer.engine.findings import SEVERITIES
from explorer.engine.trace import Trace
from explorer.plots.figure import compact_png, step_figure, to_png
from explorer.plots.scene import WIDTH
from explorer.widgets.player import Player

STILL_SCALE = 1.5
STILL_NOTE = "A still picture. Run the cell (Shift+Enter) to use the controls."


class Panel(ipywidgets.VBox):
    """What `explore` returns."""

    def __init__(self, player: Player, above: Sequence[ipywidgets.Widget] = ()) -> None:
        super().__init__([*above, player])
        self.player = player

    @property
    def trace(self) -> Trace:
        """The trace on show."""
        return self.player.film.trace

    @property
    def step(self) -> int:
        """The step on show, from 0. Set it to move the picture; -1 is the last."""
        return int(self.player.step)

    @step.setter
    def step(self, step: int) -> None:
        self.player.step = step

    @property
    def by(self) -> str:
        """What one step is: "block", "repeat" or "instruction"."""
        return str(self.player.by)

    @by.setter
    def by(self, by: str) -> None:
        self.player.by = by

    @property
    def view(self) -> str:
        """Which picture is on show: memory, program, hierarchy, banks or tiling."""
        return str(self.player.view)

    @view.setter
    def view(self, view: str) -> None:
        self.player.view = view

    @property
    def steps(self) -> int:
        return self.player.steps

    @property
    def caption(self) -> str:
        return self.player.still().caption(self.step)

    def __repr__(self) -> str:
        return f"<Buffer Explorer: {self.trace.arch.name}, step {self.step + 1} of {self.steps}>"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live widget, and a PNG for every reader that has no kernel."""
        findings = sorted(self.player.film.findings, key=lambda f: SEVERITIES.index(f.severity))
        figure = step_figure(self.player.still(), self.step, findings[:3], STILL_NOTE)
        png = base64.b64encode(compact_png(to_png(figure, STILL_SCALE))).decode()
        bundle = {**super()._repr_mimebundle_(**options), "image/png": png}
        return bundle, {"image/png": {"width": WIDTH}}
