"""The debugger: your own trace, as memory, as a program, as a hierarchy or as banks."""

import ipywidgets

from explorer.views.film import Film, grain_of
from explorer.widgets.panel import Panel
from explorer.widgets.player.widget import Player

_ADVICE = {
    "tiling": "Click a core to go to it, or a tile for its blocks.",
    "matrices": "Hover over a fractal for its rows, columns and address.",
    "element": "Click a row to go to its instruction.",
    "memory": "Click a cell for the origin of its value, or a line to go to it.",
    "program": "Arrows are flags, and a dashed red one is missing.",
    "hierarchy": "Hover over a bar or a path for its figures.",
    "banks": "Conflicts cost time, and never change a result.",
    "fit": "Hover over a bar or a line for its figures and its reason.",
    "traffic": "Bytes by path and calls by instruction, on all cores.",
}


class Debugger(Panel):
    def __init__(self, film: Film) -> None:
        player = Player(film, grain_of(film.view))
        advice = ipywidgets.Label()
        ipywidgets.dlink((player, "view"), (advice, "value"), _ADVICE.get)
        buttons = ipywidgets.ToggleButtons(options=[(v.capitalize(), v) for v in film.views])
        ipywidgets.link((player, "view"), (buttons, "value"))
        super().__init__(player, [ipywidgets.Box([buttons, advice]).add_class("bx-controls")])
