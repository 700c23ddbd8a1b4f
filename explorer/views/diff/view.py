"""The diff view: a map of the output, the groups of wrong elements, and the first one's origin."""

from explorer.analysis.diff.finding import WRONG_RESULT
from explorer.analysis.diff.groups import Group
from explorer.analysis.diff.result import GROUP_HEADER, Diff
from explorer.messages import sentences, tr
from explorer.render.scene import HEIGHT, WIDTH, SceneBuilder
from explorer.render.shapes import SMALL, TEXT, Area, Box, Label, Line, Shape, Style, shortened
from explorer.views.diff.grid import OutputMap
from explorer.views.subject import Subject
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register

ROW_HEIGHT = 17
MAP = Area(4, 48, 560, 196)
GROUPS = Area(584, 48, WIDTH - 588, MAP.height)
ORIGIN = Area(4, MAP.bottom + 8, WIDTH - 8, HEIGHT - MAP.bottom - 8)
MAX_GROUPS = int(GROUPS.height // ROW_HEIGHT) - 2
_COLUMN_ENDS = (205, 250, 298, GROUPS.width - 4)
_HEADING = TEXT._replace(size=15, bold=True)


@register
class DiffView(TraceView):
    name = "diff"
    label = tr("Diff")
    advice = tr("Click a wrong cell or a group to go to its store, or a link of the origin.")
    rank = 5

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return isinstance(subject.source, Diff)

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return True

    def opening_step(self, by: str) -> int:
        """That of the instruction which wrote the first wrong element."""
        wrong = [each for each in self.findings if each.code == WRONG_RESULT]
        return self.step_of(wrong[0], by) if wrong else super().opening_step(by)

    def still_step(self, by: str) -> int:
        return self.opening_step(by)

    def draw_overview(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_call(builder, now)

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        diff, picture = _diff(self.subject), self.subject.shared(_Picture)
        if not builder.shows("diff"):
            builder.show("diff", picture.fixed(now.by))
        number = picture.group_numbers.get(now.instruction.index if now.instruction else None)
        builder.show("groups", picture.groups(now.by, number))
        caption = now.caption()
        if number is None:
            builder.show("marker", [])
        else:
            group = diff.groups[number]
            builder.show("marker", picture.marker(group))
            caption = sentences(_share(group), diff.values_text(group.first))
        builder.end_step(caption, len(now.steps))


def _diff(subject: Subject) -> Diff:
    assert isinstance(subject.source, Diff)
    return subject.source


def _share(group: Group) -> str:
    if not group.instruction:
        return tr("No instruction wrote {count:,} of the wrong elements.", count=group.wrong)
    return tr(
        "This {name}, in tile {tile} of core {core}, writes {count:,} of the wrong elements.",
        name=group.instruction.name,
        tile=group.tile,
        core=group.core,
        count=group.wrong,
    )


class _Picture:
    """What is the same at every step is worked out once."""

    def __init__(self, subject: Subject) -> None:
        self._diff, self._snapshot = _diff(subject), subject.snapshot
        self._map = OutputMap(self._diff, MAP) if self._diff.tensor.size else None
        self._fixed: dict[str, list[Shape]] = {}
        self._pages: dict[tuple[str, int | None], list[Shape]] = {}
        self.group_numbers = {
            group.instruction.index if group.instruction else None: number
            for number, group in enumerate(self._diff.groups)
        }

    def fixed(self, by: str) -> list[Shape]:
        if by not in self._fixed:
            style = _HEADING._replace(ink="error" if self._diff.count else "ink")
            title = Label(style, (MAP.x, 35), shortened(self._diff.title(), style, WIDTH - 8))
            cells = self._map.shapes(self._snapshot.timeline(by).first_step) if self._map else []
            self._fixed[by] = [title, *cells, *self._origin()]
        return self._fixed[by]

    def marker(self, group: Group) -> list[Shape]:
        return self._map.marker(group.first) if self._map else []

    def groups(self, by: str, current: int | None) -> list[Shape]:
        """The page of the table that has the current group, or else the first."""
        if (by, current) not in self._pages and self._diff.count:
            self._pages[by, current] = self._page(by, current)
        return self._pages.get((by, current), [])

    def _page(self, by: str, current: int | None) -> list[Shape]:
        groups, first = self._diff.groups, (current or 0) // MAX_GROUPS * MAX_GROUPS
        first_step = self._snapshot.timeline(by).first_step
        shapes = _table_row(GROUP_HEADER, 0, SMALL._replace(bold=True))
        for row, group in enumerate(groups[first : first + MAX_GROUPS], 1):
            cells = self._diff.group_cells(group)
            area = GROUPS._replace(y=GROUPS.y + row * ROW_HEIGHT, height=ROW_HEIGHT)
            link = (first_step(group.instruction.index),) if group.instruction else ()
            fill = "lit" if first + row - 1 == current else "idle"
            shapes.append(Box(Style(fill=fill, ink="paper"), area, cells[-1], link))
            shapes += _table_row(cells, row, TEXT)
        if len(groups) > MAX_GROUPS:
            last = min(first + MAX_GROUPS, len(groups))
            holes = {"first": first + 1, "last": last, "count": len(groups)}
            text = tr("groups {first:,} to {last:,} of {count:,}", **holes)
            y = GROUPS.y + (MAX_GROUPS + 1.6) * ROW_HEIGHT
            shapes.append(Label(SMALL, (GROUPS.x + 4, y), text))
        return shapes

    def _origin(self) -> list[Shape]:
        diff = self._diff
        if diff.origin is None or diff.first is None:
            return []
        heading = tr("{values} It came from:", values=diff.values_text(diff.first))
        bold = TEXT._replace(bold=True)
        shapes: list[Shape] = [
            Line(Style(ink="rule"), ((ORIGIN.x, ORIGIN.y - 3), (ORIGIN.right, ORIGIN.y - 3))),
            Label(bold, (ORIGIN.x, ORIGIN.y + 9), shortened(heading, bold, ORIGIN.width - 300)),
        ]
        rows, most = diff.origin.outline(), int(ORIGIN.height // ROW_HEIGHT) - 1
        if len(rows) > most:
            note = tr("{shown} of its links; the diff's origin has the rest", shown=most)
            shapes.append(Label(SMALL._replace(align="right"), (ORIGIN.right, ORIGIN.y + 9), note))
        notable = [bool(link and link.is_notable) for _, link, _ in rows]
        # If not all fit, the notable links come before the others.
        kept = sorted(sorted(range(len(rows)), key=lambda n: not notable[n])[:most])
        for row, number in enumerate(kept, 1):
            depth, link, text = rows[number]
            indent, y = 12 * min(depth, 16), ORIGIN.y + row * ROW_HEIGHT
            area = Area(ORIGIN.x + indent, y + 1, ORIGIN.width - indent, ROW_HEIGHT)
            style = TEXT._replace(ink="warning", bold=True) if notable[number] else TEXT
            if link and link.instruction:
                shapes.append(Box(Style(), area, text, ("memory", link.instruction.index)))
            shapes.append(
                Label(style, (area.x, area.centre[1]), shortened(text, style, area.width))
            )
        return shapes


def _table_row(cells: tuple[str, ...], row: int, style: Style) -> list[Shape]:
    y, (place, *numbers) = GROUPS.y + (row + 0.5) * ROW_HEIGHT, cells[: len(_COLUMN_ENDS)]
    shapes: list[Shape] = [
        Label(style, (GROUPS.x + 4, y), shortened(place, style, _COLUMN_ENDS[0]))
    ]
    for end, text in zip(_COLUMN_ENDS[1:], numbers, strict=True):
        shapes.append(Label(style._replace(align="right"), (GROUPS.x + end, y), text))
    return shapes
