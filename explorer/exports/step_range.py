"""Some consecutive steps of a view: what a player shows, and what goes into an exported file."""

from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from explorer.messages import sentences, tr
from explorer.render.figure import CAPTION, Paragraph, step_figure
from explorer.render.scene import Scene
from explorer.render.shapes import SMALL, TEXT
from explorer.trace.findings import SEVERITIES, Finding
from explorer.views.findings import finding_heading, finding_text
from explorer.views.source.index import SourceIndex
from explorer.views.trace_view import TraceView
from explorer.views.view import View

MAX_FINDINGS_DRAWN = 3


class Narration(NamedTuple):
    """The lines of a walkthrough, and the stop that it has reached."""

    lines: tuple[str, ...]
    stop: int


class StepRange(NamedTuple):
    """A single picture shows `step`, and a page opens at it."""

    view: View
    by: str
    steps: range
    step: int
    narration: Narration | None = None
    with_built_in_source: bool = True  # A lab's picture is about the data, and needs the room.

    def source_index(self) -> SourceIndex | None:
        """What the source pane shows, if there is to be one."""
        if not (isinstance(self.view, TraceView) and self.view.subject.listing):
            return None
        index = self.view.subject.shared(SourceIndex)
        is_unwanted = index.is_built_in and not self.with_built_in_source
        return None if index.is_empty or is_unwanted else index

    def windows(self) -> Iterator[range]:
        """The steps, in the groups that share a scene."""
        first = self.steps.start
        while first < self.steps.stop:
            stop = min(self.view.timeline(self.by).window(first).stop, self.steps.stop)
            yield range(first, stop)
            first = stop

    def still(self) -> Scene:
        return self.view.scene_of(self.by, range(self.step, self.step + 1))

    def findings(self) -> list[Finding]:
        """The view's findings, worst first."""
        return sorted(self.view.findings, key=lambda finding: SEVERITIES.index(finding.severity))

    def heading(self, finding: Finding) -> str:
        """It names the file if the program has several."""
        source = self.source_index()
        return finding_heading(finding, source.line_of_each_file if source else ())

    def finding_paragraphs(self) -> list[Paragraph]:
        """Those that a picture has room for."""
        return [
            (TEXT._replace(ink=each.severity), sentences(self.heading(each), finding_text(each)))
            for each in self.findings()[:MAX_FINDINGS_DRAWN]
        ]

    def figure(self, note: str = "", every_stop: bool = False) -> Figure:
        """The picture of `step`, with its caption, the worst findings and any narration."""
        if (rest := len(self.view.findings) - MAX_FINDINGS_DRAWN) > 0:
            note = sentences(tr("Findings not shown: {count:,}.", count=rest), note)
        narration = _narration_paragraphs(self.narration, every_stop) if self.narration else []
        below = [*self.finding_paragraphs(), *narration, (SMALL, note)]
        return step_figure(self.still(), self.step, below)


def _narration_paragraphs(narration: Narration, every_stop: bool) -> list[Paragraph]:
    lines, stop = narration
    strong = CAPTION._replace(ink="read", bold=True)
    if not every_stop:
        return [(strong, lines[stop])]
    heading = tr(
        "A walkthrough. The picture shows stop {stop} of {count}.", stop=stop + 1, count=len(lines)
    )
    return [
        (strong, heading),
        *(
            (TEXT._replace(ink="read" if index == stop else "ink"), f"{index + 1}. {line}")
            for index, line in enumerate(lines)
        ),
    ]
