"""The listing: a row for each instruction and a column for each pipe. It shows order, not time."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from explorer.hardware.vector import PIPES
from explorer.messages import tr
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Line,
    Shape,
    Style,
    arrow,
    shortened,
)
from explorer.trace.findings import SEVERITIES, Finding
from explorer.trace.location import SourceLine
from explorer.trace.record import Instruction
from explorer.views.cores.links import CoreLinks
from explorer.views.program import other_cores
from explorer.views.program.calls import call_tip, column_titles, distinct_callers, source_shapes
from explorer.views.subject import Row, Subject

ROW_HEIGHT, PIPE_COLUMN_WIDTH, NUMBER_WIDTH = 17, 42, 66
_CODE = TEXT._replace(size=12, mono=True)
_FLAG = Style(ink="stride", line=1.5, layer=2)
_RACE = Style(ink="error", line=1.5, dash=(4, 2), layer=2)


class RowTexts(NamedTuple):
    number: str
    line: SourceLine
    callers: Sequence[SourceLine]
    call: str
    severity: str | None


class Places(NamedTuple):
    """Where the rows and columns of one page lie."""

    body: Area  # under the titles
    x_of: dict[str, float]  # by pipe
    y_of: dict[Row, float]
    cores_x: float
    code_x: float
    call_x: float


class Listing:
    """Lists the instructions around the current one, on its core."""

    def __init__(self, subject: Subject) -> None:
        instructions, findings = subject.snapshot.instructions, subject.snapshot.occurrences
        self._instructions = instructions
        self._by_core: defaultdict[int, list[Row]] = defaultdict(list)
        self._arrows: defaultdict[int, list[tuple[int, int, Style]]] = defaultdict(list)
        raised: dict[object, int] = {}
        for each in instructions:
            self._by_core[each.core].append((each.index, 0))
            if each.sync and each.sync.kind == "set":
                raised[each.core, each.sync.flag] = each.index
            elif each.sync and (each.core, each.sync.flag) in raised:
                self._connect(raised.pop((each.core, each.sync.flag)), each.index, _FLAG)
        self._ends = {
            core: (instructions[rows[0][0]], instructions[rows[-1][0]])
            for core, rows in self._by_core.items()
        }
        self._faults = {row: group[0] for row, group in subject.snapshot.faults.items()}
        for row, fault in self._faults.items():
            insort(self._by_core[fault.core], row)
        self._links, self._has_cores = subject.shared(CoreLinks), subject.snapshot.trace.cores > 1
        used = {each.pipe for each in instructions}
        self._pipes = [pipe for pipe in PIPES if pipe in used] or ["V"]
        self._severity: dict[int, str] = dict.fromkeys(self._links.rivals, "warning")
        self._severity |= {each.index: "error" for each in self._links.stuck.values()}
        for finding in sorted(findings, key=lambda f: -SEVERITIES.index(f.severity)):
            if finding.instruction is not None and finding.severity != "note":
                self._severity[finding.instruction] = finding.severity
                if finding.other_pipe and finding.other is not None:
                    self._connect(finding.other, finding.instruction, _RACE)

    @property
    def most_rows(self) -> int:
        """Those of the core that has the most."""
        return max(map(len, self._by_core.values()), default=0)

    def _connect(self, start: int, end: int, style: Style) -> None:
        for index in (start, end):
            self._arrows[index].append((start, end, style))

    def page(self, current: Row, core: int, area: Area) -> list[Row]:
        """The rows in view. A short list scrolls, and a long one moves a page at a time."""
        indices, rows = self._by_core[core], int(area.height // ROW_HEIGHT) - 1
        now = min(bisect_left(indices, current), len(indices) - 1)
        first = now - now % rows if rows > 8 else min(now - rows // 2, len(indices) - rows)
        return indices[max(first, 0) : max(first, 0) + rows]

    def highlight(self, current: Row, page: Sequence[Row], area: Area) -> list[Shape]:
        if current not in page:
            return []
        y = area.y + ROW_HEIGHT * (page.index(current) + 1)
        return [Box(Style(fill="lit", ink="read"), area._replace(y=y, height=ROW_HEIGHT))]

    def shapes(self, page: Sequence[Row], area: Area, step_at: Callable[[Row], int]) -> list[Shape]:
        """`step_at` gives the step to which a click on a row leads."""
        places = self._places(page, area)
        shown = [self._instructions[row[0]] for row in page if row not in self._faults]
        return [
            *self._header(page, shown, places),
            *self._rows(places, step_at),
            *self._other_cores(shown, places, step_at),
            *self._arrow_shapes(shown, places),
        ]

    def _places(self, page: Sequence[Row], area: Area) -> Places:
        left, top = area.x + NUMBER_WIDTH, area.y + ROW_HEIGHT
        x_of = {pipe: left + (n + 0.5) * PIPE_COLUMN_WIDTH for n, pipe in enumerate(self._pipes)}
        y_of = {row: top + ROW_HEIGHT * (number + 0.5) for number, row in enumerate(page)}
        cores_x = left + PIPE_COLUMN_WIDTH * len(x_of)
        code_x = cores_x + other_cores.COLUMN_WIDTH * bool(self._links) + 42
        call_x = code_x + 0.56 * (area.right - code_x)
        body = area._replace(y=top, height=ROW_HEIGHT * len(page))
        return Places(body, x_of, y_of, cores_x, code_x, call_x)

    def _header(
        self, page: Sequence[Row], shown: Sequence[Instruction], places: Places
    ) -> Iterator[Shape]:
        """The titles of the columns, and the line down each pipe's."""
        body, x_of, _, cores_x, code_x, call_x = places
        faults = [self._faults[row].line for row in page if row in self._faults]
        source_title, call_title = column_titles(
            [each.line for each in shown] or [*filter(None, faults)]
        )
        y, right = body.y - ROW_HEIGHT + 8, SMALL._replace(align="right")
        yield Label(right, (body.x + NUMBER_WIDTH - 8, y), self._number_title(page))
        yield Label(right, (code_x - 8, y), tr("line"))
        yield Label(SMALL, (code_x, y), shortened(source_title, SMALL, call_x - code_x - 8))
        yield Label(SMALL, (call_x, y), str(call_title))
        if self._links:
            yield Label(SMALL._replace(ink="ink"), (cores_x + 12, y), tr("other cores"))
        for pipe, x in x_of.items():
            yield Label(SMALL._replace(align="center", ink="ink"), (x, y), pipe)
            yield Line(Style(ink="rule", layer=1), ((x, body.y), (x, body.bottom)))

    def _rows(self, places: Places, step_at: Callable[[Row], int]) -> Iterator[Shape]:
        for row, y in places.y_of.items():
            box = places.body._replace(y=y - ROW_HEIGHT / 2, height=ROW_HEIGHT)
            if fault := self._faults.get(row):
                tip, texts = str(fault.message), _fault_texts(fault)
            else:
                each = self._instructions[row[0]]
                tip, texts = call_tip(each), self._texts(each)
                yield from _marker(each, places.x_of, y)
            yield Box(Style(), box, tip, (step_at(row),))
            yield from _row(texts, box, places.code_x, places.call_x)

    def _other_cores(
        self, shown: Sequence[Instruction], places: Places, step_at: Callable[[Row], int]
    ) -> Iterator[Shape]:
        for each in shown:
            if link := self._links.link(each):
                top = places.y_of[each.index, 0] - ROW_HEIGHT / 2
                cell = Area(places.cores_x, top, other_cores.COLUMN_WIDTH, ROW_HEIGHT)
                steps = tuple(step_at((other.index, 0)) for other in link.others[:1])
                pipe_x = places.x_of.get(each.pipe, max(places.x_of.values()))
                tip = self._links.sentence(each)
                yield from other_cores.link_shapes(link, pipe_x, cell, tip, steps)

    def _arrow_shapes(self, shown: Sequence[Instruction], places: Places) -> Iterator[Shape]:
        body, x_of, y_of, *_ = places
        arrows = (one for each in shown for one in self._arrows.get(each.index, ()))
        for start, end, style in dict.fromkeys(arrows):
            x0, x1 = (x_of[self._instructions[index].pipe] for index in (start, end))
            y0, y1 = y_of.get((start, 0), body.y), y_of.get((end, 0), body.bottom)
            clear = 5 if style == _FLAG else 9
            # Between two instructions of one pipe, the arrow bows out to be seen.
            bow = ((x0 + 19, y0), (x0 + 19, y1)) if x0 == x1 else ()
            yield from arrow(style, (x0, y0), *bow, (x1 + (clear if x1 <= x0 else -clear), y1))

    def _number_title(self, page: Sequence[Row]) -> str:
        if not (self._has_cores and page):
            return "#"
        first = self._faults.get(page[0]) or self._instructions[page[0][0]]
        return tr("core {core}", core=first.core)

    def _texts(self, each: Instruction) -> RowTexts:
        callers = distinct_callers(each, *self._ends[each.core])
        return RowTexts(
            str(each.index), each.line, callers, str(each), self._severity.get(each.index)
        )


def _fault_texts(fault: Finding) -> RowTexts:
    assert fault.line
    call = tr("no core can go on") if fault.code == "deadlock" else fault.call
    return RowTexts("", fault.line, (), call, fault.severity)


def _row(texts: RowTexts, area: Area, code_x: float, call_x: float) -> list[Shape]:
    y, number = area.centre[1], SMALL._replace(align="right", size=11)
    code, code_area = (
        _CODE._replace(ink=texts.severity or "ink"),
        area._replace(x=code_x, width=call_x - code_x - 8),
    )
    shapes: list[Shape] = [
        Label(number, (area.x + NUMBER_WIDTH - 8, y), texts.number),
        Label(number, (code_x - 8, y), str(texts.line.number)),
        *source_shapes(texts.line, texts.callers, code, code_area),
        Label(SMALL, (call_x, y), shortened(texts.call, SMALL, area.right - call_x - 2)),
    ]
    if texts.severity:
        shapes.append(Label(TEXT._replace(ink=texts.severity, bold=True), (area.x + 4, y), "!"))
    return shapes


def _marker(each: Instruction, x_of: dict[str, float], y: float) -> list[Shape]:
    """A block for work, a diamond for a flag and a bar for a barrier."""
    xs = list(x_of.values()) if each.pipe == "ALL" else [x_of[p] for p in x_of if p == each.pipe]
    if not xs:
        return []
    x = xs[0]
    if each.sync is None and not each.plan.between_cores:
        style = Style(fill="ink" if each.moves else "paper", ink="ink", layer=3)
        return [Box(style, Area(x - 9, y - 5, 18, 10))]
    if each.sync and each.sync.kind == "barrier":
        return [Line(_FLAG._replace(line=3), ((x - 14, y), (xs[-1] + 14, y)))]
    return [Line(Style(fill="stride", layer=3), ((x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5)))]
