"""The debugger: your own trace, as memory, as a program, as a hierarchy or as banks."""

from typing import Any

import ipywidgets

from explorer.engine.trace import Trace
from explorer.errors import choice
from explorer.plots.film import VIEWS, Film
from explorer.widgets.panel import Panel
from explorer.widgets.player import Player

# The finest step at which a view's picture changes.
_GRAIN = {
    "memory": "block",
    "program": "instruction",
    "hierarchy": "instruction",
    "banks": "repeat",
}
_ADVICE = {
    "memory": "Click a cell to see where its value came from, or an instruction to go to it.",
    "program": "Arrows are flags; a dashed red one is missing. Rows show order, not time.",
    "hierarchy": "Hover over a bar or a path for its figures.",
    "banks": "Conflicts cost time, and never change a result.",
}


class Debugger(Panel):
    def __init__(self, trace: Trace, view: str = "memory") -> None:
        view = choice("view", view, VIEWS)
        self._views = ipywidgets.ToggleButtons(
            options=[(v.capitalize(), v) for v in VIEWS], value=view
        )
        self._advice = ipywidgets.Label(_ADVICE[view])
        header = ipywidgets.Box([self._views, self._advice]).add_class("bx-controls")
        super().__init__(Player(Film(trace, view, listing=True), _GRAIN[view]), above=[header])
        self._views.observe(self._on_view, "value")

    @property
    def view(self) -> str:
        """Which picture is on show: memory, program, hierarchy or banks."""
        return str(self._views.value)

    @view.setter
    def view(self, view: str) -> None:
        self._views.value = choice("view", view, VIEWS)

    def _on_view(self, change: Any) -> None:
        film, by = self.player.film, _GRAIN[change.new]
        film.view, self._advice.value = change.new, _ADVICE[change.new]
        self.player.load(film, by, film.timeline(self.by).counterpart(self.step, film.timeline(by)))
