"""The debugger: your own trace, with a button for each view that applies to it."""

import ipywidgets

from explorer.views.catalog import views_of
from explorer.views.view import View
from explorer.widgets.panel import Panel
from explorer.widgets.player.widget import Player


class Debugger(Panel):
    def __init__(self, view: View) -> None:
        player = Player(view, view.by, view.opening_step(view.by), with_built_in_source=True)
        views = views_of(view.subject)
        advice = ipywidgets.Label()
        ipywidgets.dlink((player, "view"), (advice, "value"), lambda name: str(views[name].advice))
        options = [(str(each.label), name) for name, each in views.items()]
        buttons = ipywidgets.ToggleButtons(options=options)
        ipywidgets.link((player, "view"), (buttons, "value"))
        super().__init__(player, [ipywidgets.Box([buttons, advice]).add_class("bx-controls")])
