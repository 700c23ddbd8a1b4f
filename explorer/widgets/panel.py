"""A player with whatever goes above it, and the still picture that a saved notebook keeps."""

import base64
from collections.abc import Sequence
from typing import Any

import ipywidgets
from IPython.display import display

from explorer.errors import ExplorerError, unknown
from explorer.exports.step_range import Narration, StepRange
from explorer.language import current_language, set_language
from explorer.messages import tr
from explorer.render.figure import compact_png, to_png
from explorer.render.scene import WIDTH
from explorer.trace.trace import Trace
from explorer.views.catalog import other_view
from explorer.views.view import View
from explorer.widgets.connection import confirming
from explorer.widgets.player.download import send_download
from explorer.widgets.player.widget import Player
from explorer.widgets.rewording import reword
from explorer.widgets.saved_panel import display_fallback
from explorer.widgets.walkthrough import State, Walkthrough

POSITION: Sequence[str] = ("view", "by", "step")  # the settings that every panel has
STILL_SCALE = 1.5
STILL_NOTE = tr("A still picture. Run the cell (Shift+Enter) to use the controls.")


class Panel(ipywidgets.VBox):
    """What `explore` returns."""

    def __init__(self, player: Player, above: Sequence[ipywidgets.Widget] = ()) -> None:
        super().__init__([*above, player])
        self.add_class("bx-panel")
        self.player = player
        self.walkthrough: Walkthrough | None = None
        player.on_msg(self._on_message)

    @property
    def trace(self) -> Trace:
        """The trace on show."""
        return self.player.shown.trace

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
        """Which picture is on show, such as "memory" or "hierarchy"."""
        return str(self.player.view)

    @view.setter
    def view(self, view: str) -> None:
        self.player.view = view

    @property
    def projector(self) -> bool:
        """Whether the panel fills the window, in large type."""
        return bool(self.player.projector)

    @projector.setter
    def projector(self, projector: bool) -> None:
        self.player.projector = projector

    @property
    def show_source(self) -> bool:
        """Whether the source pane is open, and not folded."""
        return bool(self.player.show_source)

    @show_source.setter
    def show_source(self, show_source: bool) -> None:
        self.player.show_source = show_source

    @property
    def stop(self) -> int:
        """The stop that a walkthrough has reached, from 0. Set it to go to another."""
        return self._walkthrough_or_error().stop

    @stop.setter
    def stop(self, stop: int) -> None:
        self._walkthrough_or_error().go(stop)

    @property
    def narration(self) -> str:
        """What a walkthrough says at this stop."""
        return str(self._walkthrough_or_error().lines[self.stop])

    def _walkthrough_or_error(self) -> Walkthrough:
        if self.walkthrough is None:
            raise ExplorerError(
                tr("This panel has no stops. Open one with explore(walkthrough=...).")
            )
        return self.walkthrough

    @property
    def steps(self) -> int:
        return self.player.steps

    @property
    def caption(self) -> str:
        return self.player.still().caption(self.step)

    def set(self, **settings: Any) -> None:
        """Change what is shown, with the keywords that `explore` takes."""
        self._follow_language()
        view, by, step = (settings.pop(name, None) for name in POSITION)
        before, narration = self.state(), self.step_range().narration
        self._set_controls(settings)
        try:
            if view is not None:
                at_start = self.step == 0
                self.view = view
                if at_start:
                    self.step = 0
            if by is not None:
                self.by = by
            if step is not None:
                self.step = step
        except ExplorerError:
            self.restore(before, narration)
            raise

    def step_range(self) -> StepRange:
        return self.player.step_range()

    def stop_ranges(self) -> list[StepRange]:
        return self.walkthrough.stop_ranges() if self.walkthrough else []

    def state(self) -> State:
        return State(self._controls_state(), self.view, self.by, self.step)

    def restore(self, state: State, narration: Narration | None = None) -> None:
        view = other_view(self._view_for(state.controls), state.view)
        if narration:
            self.player.narrate(narration, view.subject)
        self.player.load(view, state.by, state.step)

    # A panel with controls that change its subject overrides these three.

    def _set_controls(self, settings: dict[str, Any]) -> None:
        for name in settings:
            raise unknown(tr("setting for a trace"), name, POSITION)

    def _controls_state(self) -> Any:
        return None

    def _view_for(self, controls: Any) -> View:
        return self.player.shown

    def _follow_language(self) -> None:
        if self.player.language != current_language():
            reword(self)

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        # The player's own handler has run by now.
        with confirming(self.player, message):
            if "moveStops" in message:
                self._walkthrough_or_error().move(message["moveStops"], message.get("fromStop"))
            elif "download" in message:
                send_download(self.player, self, message["download"])
            elif "language" in message:
                set_language(message["language"] or current_language())
                self._follow_language()

    def __repr__(self) -> str:
        text = tr(
            "Buffer Explorer: {arch}, step {step} of {count}",
            arch=self.trace.arch.name,
            step=self.step + 1,
            count=self.steps,
        )
        return f"<{text}>"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live widget, and a PNG for every reader that has no kernel."""
        self._follow_language()
        figure = self.step_range().figure(STILL_NOTE, every_stop=True)
        png = base64.b64encode(compact_png(to_png(figure, STILL_SCALE))).decode()
        bundle = {**super()._repr_mimebundle_(**options), "image/png": png}
        return bundle, {"image/png": {"width": WIDTH}}

    def _ipython_display_(self) -> None:
        bundle, metadata = self._repr_mimebundle_()
        display(bundle, metadata=metadata, raw=True)
        display_fallback(bundle["image/png"], self.caption)
