"""A walkthrough: a panel taken through prepared settings and steps, with a line to say at each."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from explorer.errors import ExplorerError, fold, integer
from explorer.exports.step_range import Narration, StepRange
from explorer.messages import Message, tr
from explorer.widgets.player.widget import Player

MAX_STOPS, MAX_NARRATION_LENGTH = 100, 500
MAX_STEPS_OF_A_STOP = 500  # in an exported page; a longer program gives only the steps nearby


class State(NamedTuple):
    """All that it takes to bring back what a panel shows."""

    controls: Any
    view: str
    by: str
    step: int


class Steerable(Protocol):
    """What a walkthrough needs of its panel."""

    player: Player

    def set(self, **settings: Any) -> None: ...

    def state(self) -> State: ...

    def restore(self, state: State, narration: Narration | None = None) -> None: ...


class Walkthrough:
    """Each stop is a dict: what to "say", and the settings that differ from the stop before."""

    def __init__(self, panel: Steerable, stops: object) -> None:
        if isinstance(stops, str) or not isinstance(stops, Sequence) or not stops:
            raise ExplorerError(
                tr(
                    "walkthrough must be a name, or a list of stops like {example}.",
                    example=_example(),
                )
            )
        integer(tr("The number of stops"), len(stops), most=MAX_STOPS)
        self._panel, self.stop = panel, 0
        # A mistake should show now, and not in front of the class. So every stop is tried.
        lines, self._states = [], []
        for number, stop in enumerate(stops, 1):
            try:
                line, settings = _line_and_settings(stop)
                panel.set(**settings)
            except ExplorerError as error:
                raise ExplorerError(
                    tr(
                        "Stop {number} of the walkthrough: {error}",
                        number=number,
                        error=error.message,
                    )
                ) from None
            lines.append(line)
            self._states.append(panel.state())
        self.lines = tuple(lines)

    def go(self, stop: int) -> None:
        """Show a stop just as it was prepared, whatever has been changed since."""
        count = len(self.lines)
        self.stop = integer("stop", stop, -count, count - 1) % count
        self._panel.restore(self._states[self.stop], Narration(self.lines, self.stop))

    def move(self, stops: int, start: int | None = None) -> None:
        """The browser names the start, so that a request that is sent twice moves once."""
        stop = (self.stop if start is None else start) + stops
        self.go(min(max(stop, 0), len(self.lines) - 1))

    def stop_ranges(self) -> list[StepRange]:
        """What each stop shows. The panel ends as it began."""
        player, ranges = self._panel.player, []
        state, narration = self._panel.state(), player.step_range().narration
        with player.hold_sync():
            try:
                for stop, each in enumerate(self._states):
                    self._panel.restore(each, Narration(self.lines, stop))
                    ranges.append(_shortened(player.step_range()))
            finally:
                player.narrate(Narration(self.lines, self.stop), None)
                self._panel.restore(state, narration)
        return ranges


def _shortened(whole: StepRange) -> StepRange:
    if len(whole.steps) <= MAX_STEPS_OF_A_STOP:
        return whole
    return whole._replace(steps=whole.view.timeline(whole.by).window(whole.step))


def _line_and_settings(stop: object) -> tuple[str, dict[str, Any]]:
    if not isinstance(stop, Mapping):
        raise ExplorerError(
            tr(
                "A stop is a dict like {example}, not a {kind}.",
                example=_example(),
                kind=type(stop).__name__,
            )
        )
    own = ("say", "arch", "panel", "view", "by", "step")
    settings = {fold(k) if fold(k) in own else str(k): value for k, value in stop.items()}
    line = settings.pop("say", None)
    if not isinstance(line, str) or not line.strip():
        raise ExplorerError(tr('It needs some text to "say", as in {example}.', example=_example()))
    integer(tr("The length of its text"), len(line), most=MAX_NARRATION_LENGTH)
    # A built-in line stays a message, so that it follows the language.
    return line if isinstance(line, Message) else " ".join(line.split()), settings


def _example() -> str:
    """A stop, of which only the line is translated."""
    return json.dumps({"say": tr("Each value fills a block."), "step": 3}, ensure_ascii=False)
