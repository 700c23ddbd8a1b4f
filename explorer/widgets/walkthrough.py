"""A walkthrough: a panel taken through prepared settings and steps, with a line to say at each."""

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from explorer.errors import ExplorerError, fold, integer
from explorer.exports.clip import Clip, Narration
from explorer.views.film import Film

if TYPE_CHECKING:
    from explorer.widgets.panel import Panel

MAX_STOPS, MAX_NARRATION_LENGTH = 100, 500
MAX_STEPS_OF_A_STOP = 500  # in an exported page; a longer film gives only the steps nearby
_EXAMPLE = '{"say": "Each value fills a block.", "step": 3}'


class Walkthrough:
    """Each stop is a dict: what to "say", and the settings that differ from the stop before."""

    def __init__(self, panel: "Panel", stops: object) -> None:
        if isinstance(stops, str) or not isinstance(stops, Sequence) or not stops:
            raise ExplorerError(f"walkthrough must be a name, or a list of stops like {_EXAMPLE}.")
        integer("The number of stops", len(stops), most=MAX_STOPS)
        self._panel, self.stop = panel, 0
        # A mistake should show now, and not in front of the class. So every stop is tried.
        lines, self._states = [], []
        for number, stop in enumerate(stops, 1):
            try:
                line, settings = _parted(stop)
                panel.set(**settings)
            except ExplorerError as error:
                raise ExplorerError(f"Stop {number} of the walkthrough: {error}") from None
            lines.append(line)
            self._states.append(panel.state())
        self.lines = tuple(lines)

    def go(self, stop: int) -> None:
        """Show a stop just as it was prepared, whatever has been changed since."""
        count = len(self.lines)
        self.stop = integer("stop", stop, -count, count - 1) % count
        self._panel.restore(self._states[self.stop], Narration(self.lines, self.stop))

    def turn(self, stops: int) -> None:
        self.go(min(max(self.stop + stops, 0), len(self.lines) - 1))

    def clips(self) -> list[Clip]:
        """A clip for each stop. The panel ends as it began."""
        player, clips = self._panel.player, []
        films: dict[tuple[Film, str], Film] = {}
        state, narration = self._panel.state(), player.clip().narration
        with player.hold_sync():
            try:
                for stop, each in enumerate(self._states):
                    self._panel.restore(each, Narration(self.lines, stop))
                    # The panel's film will change its view, so the clip needs one of its own.
                    film = films.setdefault((player.film, player.view), copy.copy(player.film))
                    clip = player.clip()._replace(film=film)
                    if len(clip.steps) > MAX_STEPS_OF_A_STOP:
                        clip = clip._replace(steps=clip.film.timeline(clip.by).window(clip.step))
                    clips.append(clip)
            finally:
                player.narrate(Narration(self.lines, self.stop), None)
                self._panel.restore(state, narration)
        return clips


def _parted(stop: object) -> tuple[str, dict[str, Any]]:
    """A stop's line, and its settings."""
    if not isinstance(stop, Mapping):
        raise ExplorerError(f"A stop is a dict like {_EXAMPLE}, not a {type(stop).__name__}.")
    own = ("say", "arch", "panel", "view", "by", "step")
    settings = {fold(k) if fold(k) in own else str(k): value for k, value in stop.items()}
    line = settings.pop("say", None)
    if not isinstance(line, str) or not line.strip():
        raise ExplorerError(f'It needs some text to "say", as in {_EXAMPLE}.')
    integer("The length of its text", len(line), most=MAX_NARRATION_LENGTH)
    return " ".join(line.split()), settings
