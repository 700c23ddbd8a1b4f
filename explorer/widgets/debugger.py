"""The debugger: your own trace, with a button for each view that applies to it."""

import ipywidgets

from explorer.messages import reworded
from explorer.views.catalog import views_of
from explorer.views.view import View
from explorer.widgets.panel import Panel
from explorer.widgets.player.widget import Player


class Debugger(Panel):
    def __init__(self, view: View) -> None:
        player = Player(view, view.by, view.opening_step(view.by), with_built_in_source=True)
        self._buttons, self._advice = ipywidgets.ToggleButtons(), ipywidgets.Label()
        controls = ipywidgets.Box([self._buttons, self._advice]).add_class("bx-controls")
        super().__init__(player, [controls])
        self._follow_player()
        player.observe(self._follow_player, "contents")

    def _follow_player(self, _change: object = None) -> None:
        """Of runs that are side by side, each has its own views."""
        shown, buttons = self.player.shown, self._buttons
        options = tuple((view.label, name) for name, view in views_of(shown.subject).items())
        if options != buttons.options:
            if buttons.options:
                buttons.unobserve(self._choose, "value")
            buttons.options = options
            buttons.value = shown.name
            buttons.observe(self._choose, "value")
        buttons.value, self._advice.value = shown.name, reworded(shown.advice)

    def _choose(self, _change: object) -> None:
        self.view = self._buttons.value
