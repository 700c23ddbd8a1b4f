"""The grade view: the memory view, with the verdict and the wrong elements beside it."""

from explorer.analysis.diff.finding import WRONG_RESULT
from explorer.exercises.picture import stacked_difference
from explorer.exercises.report import Grade
from explorer.messages import tr
from explorer.render.scene import HEIGHT, WIDTH, SceneBuilder
from explorer.render.shapes import TEXT, Area, Label, Line, Shape, Style, shortened, wrapped
from explorer.trace.findings import Finding
from explorer.views.memory.view import MemoryView
from explorer.views.overview import MAIN
from explorer.views.subject import Subject
from explorer.views.trace_view import Position
from explorer.views.view import register

SIDE = Area(MAIN.right + 24, 0, WIDTH - MAIN.right - 28, HEIGHT)
LINE_HEIGHT, MAX_LINES_ABOVE_GRIDS = 17, 4
_HEADING = TEXT._replace(size=16, bold=True)
_INKS = {"passed": "ink", "failed": "error", "unanswered": "soft"}


@register
class GradeView(MemoryView):
    name = "grade"
    label = tr("Grade")
    advice = tr("A red corner marks what ends up wrong. Click a finding to go to its step.")
    rank = 10

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return isinstance(subject.source, Grade)

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return True

    def step_of(self, finding: Finding, by: str) -> int:
        """An instruction may write an element twice, and only the last value is the wrong one."""
        origin = _grade(self.subject).origin if finding.code == WRONG_RESULT else None
        step = self.snapshot.step_of_link(origin, by) if origin else None
        return super().step_of(finding, by) if step is None else step

    def draw_overview(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_call(builder, now, MAIN.width)
        builder.show("verdict", self.subject.shared(_verdict_shapes))


def _grade(subject: Subject) -> Grade:
    assert isinstance(subject.source, Grade)
    return subject.source


def _verdict_shapes(subject: Subject) -> list[Shape]:
    grade = _grade(subject)
    heading, found = _HEADING._replace(ink=_INKS[grade.status]), grade.difference
    most = MAX_LINES_ABOVE_GRIDS if found else HEIGHT // LINE_HEIGHT - 2
    lines = _lines(grade.summary(), most)
    shapes: list[Shape] = [
        Line(Style(ink="rule"), ((SIDE.x - 10, 2), (SIDE.x - 10, HEIGHT - 2))),
        Label(heading, (SIDE.x, 11), shortened(grade.title(), heading, SIDE.width)),
        *(Label(TEXT, (SIDE.x, 35 + LINE_HEIGHT * row), line) for row, line in enumerate(lines)),
    ]
    top = 34 + LINE_HEIGHT * len(lines)
    below = SIDE._replace(y=top, height=HEIGHT - top)
    return shapes + stacked_difference(found, below) if found else shapes


def _lines(paragraphs: list[str], most: int) -> list[str]:
    """What does not fit is cut. The findings under the picture have it in full."""
    lines = [line for text in paragraphs for line in wrapped(text, TEXT, SIDE.width)]
    if len(lines) > most:
        lines[most - 1 :] = [shortened(" ".join(lines[most - 1 :]), TEXT, SIDE.width)]
    return lines
