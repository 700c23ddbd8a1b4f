"""A clip: the part of a film that goes into an exported file."""

from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from explorer.render.figure import CAPTION, Paragraph, step_figure
from explorer.render.scene import Scene
from explorer.render.shapes import TEXT
from explorer.trace.findings import SEVERITIES, Finding
from explorer.views.film import Film

MAX_FINDINGS_DRAWN = 3


class Narration(NamedTuple):
    """The lines of a walkthrough, and the stop that it has reached."""

    lines: tuple[str, ...]
    stop: int


class Clip(NamedTuple):
    """Some consecutive steps of a film. A single picture shows `step`, and a page opens at it."""

    film: Film
    by: str
    steps: range
    step: int
    narration: Narration | None = None

    def windows(self) -> Iterator[range]:
        """The steps, in the groups that share a scene."""
        first = self.steps.start
        while first < self.steps.stop:
            stop = min(self.film.timeline(self.by).window(first).stop, self.steps.stop)
            yield range(first, stop)
            first = stop

    def still(self) -> Scene:
        return self.film.scene_of(self.by, range(self.step, self.step + 1))

    def findings(self) -> list[Finding]:
        """The film's findings, worst first."""
        return sorted(self.film.findings, key=lambda finding: SEVERITIES.index(finding.severity))

    def figure(self, note: str = "", every_stop: bool = False) -> Figure:
        """The picture of `step`, with its caption, the worst findings and any narration."""
        findings = self.findings()
        if (rest := len(findings) - MAX_FINDINGS_DRAWN) > 0:
            note = f"Findings not shown: {rest:,}. {note}"
        story = _story(self.narration, every_stop) if self.narration else []
        return step_figure(self.still(), self.step, findings[:MAX_FINDINGS_DRAWN], note, story)


def _story(narration: Narration, every_stop: bool) -> list[Paragraph]:
    lines, stop = narration
    strong = CAPTION._replace(ink="read", bold=True)
    if not every_stop:
        return [(strong, lines[stop])]
    return [
        (strong, f"A walkthrough. The picture shows stop {stop + 1} of {len(lines)}."),
        *(
            (TEXT._replace(ink="read" if index == stop else "ink"), f"{index + 1}. {line}")
            for index, line in enumerate(lines)
        ),
    ]
