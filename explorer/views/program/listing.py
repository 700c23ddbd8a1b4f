"""The listing: a row for each instruction and a column for each pipe. It shows order, not time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence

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
from explorer.trace.findings import SEVERITIES
from explorer.trace.record import Instruction
from explorer.views.program.calls import call_tip, distinct_callers, source_shapes
from explorer.views.subject import Subject

ROW_HEIGHT, PIPE_COLUMN_WIDTH, NUMBER_WIDTH = 17, 42, 66
_CODE = TEXT._replace(size=12, mono=True)
_FLAG = Style(ink="stride", line=1.5, layer=2)
_RACE = Style(ink="error", line=1.5, dash=(4, 2), layer=2)


class Listing:
    """Lists the instructions around the current one, on its core."""

    def __init__(self, subject: Subject) -> None:
        instructions, findings = subject.snapshot.instructions, subject.snapshot.occurrences
        self._instructions = instructions
        self._by_core: defaultdict[int, list[int]] = defaultdict(list)
        self._arrows: defaultdict[int, list[tuple[int, int, Style]]] = defaultdict(list)
        raised: dict[object, int] = {}
        for each in instructions:
            self._by_core[each.core].append(each.index)
            if each.sync and each.sync.kind == "set":
                raised[each.core, each.sync.flag] = each.index
            elif each.sync and (each.core, each.sync.flag) in raised:
                self._connect(raised.pop((each.core, each.sync.flag)), each.index, _FLAG)
        used = {each.pipe for each in instructions}
        self._pipes = [pipe for pipe in PIPES if pipe in used] or ["V"]
        self._severity: dict[int, str] = {}
        for finding in sorted(findings, key=lambda f: -SEVERITIES.index(f.severity)):
            if finding.instruction is not None and finding.severity != "note":
                self._severity[finding.instruction] = finding.severity
                if finding.other_pipe and finding.other is not None:
                    self._connect(finding.other, finding.instruction, _RACE)

    def _connect(self, start: int, end: int, style: Style) -> None:
        for index in (start, end):
            self._arrows[index].append((start, end, style))

    def page(self, position: int, core: int, area: Area) -> list[int]:
        """The instructions in view. A short list scrolls, and a long one moves a page at a time."""
        indices, rows = self._by_core[core], int(area.height // ROW_HEIGHT) - 1
        now = min(bisect_left(indices, position), len(indices) - 1)
        first = now - now % rows if rows > 8 else min(now - rows // 2, len(indices) - rows)
        return indices[max(first, 0) : max(first, 0) + rows]

    def highlight(self, position: int, page: Sequence[int], area: Area) -> list[Shape]:
        if position not in page:
            return []
        y = area.y + ROW_HEIGHT * (page.index(position) + 1)
        return [Box(Style(fill="lit", ink="read"), area._replace(y=y, height=ROW_HEIGHT))]

    def shapes(self, page: Sequence[int], area: Area, step_at: Callable[[int], int]) -> list[Shape]:
        """`step_at` gives the step to which a click on an instruction leads."""
        top, bottom = area.y + ROW_HEIGHT, area.y + ROW_HEIGHT * (len(page) + 1)
        x_of = {
            p: area.x + NUMBER_WIDTH + (i + 0.5) * PIPE_COLUMN_WIDTH
            for i, p in enumerate(self._pipes)
        }
        y_of = {index: top + ROW_HEIGHT * (row + 0.5) for row, index in enumerate(page)}
        code_x, header_y = area.x + NUMBER_WIDTH + PIPE_COLUMN_WIDTH * len(x_of) + 42, area.y + 8
        call_x = code_x + 0.56 * (area.right - code_x)
        shapes: list[Shape] = [
            Label(SMALL._replace(align="right"), (area.x + NUMBER_WIDTH - 8, header_y), "#"),
            Label(SMALL._replace(align="right"), (code_x - 8, header_y), tr("line")),
            Label(SMALL, (code_x, header_y), tr("your source")),
            Label(SMALL, (call_x, header_y), tr("in AscendC")),
        ]
        for pipe, x in x_of.items():
            shapes.append(Label(SMALL._replace(align="center", ink="ink"), (x, header_y), pipe))
            shapes.append(Line(Style(ink="rule", layer=1), ((x, top), (x, bottom))))
        for index, y in y_of.items():
            each, row = (
                self._instructions[index],
                Area(area.x, y - ROW_HEIGHT / 2, area.width, ROW_HEIGHT),
            )
            shapes.append(Box(Style(), row, call_tip(each), (step_at(index),)))
            shapes += self._row(each, row, code_x, call_x)
            shapes += _marker(each, x_of, y)
        for start, end, style in dict.fromkeys(a for i in page for a in self._arrows.get(i, ())):
            x0, x1 = (x_of[self._instructions[index].pipe] for index in (start, end))
            y0, y1 = y_of.get(start, top), y_of.get(end, bottom)
            clear = 5 if style == _FLAG else 9
            # Between two instructions of one pipe, the arrow bows out to be seen.
            bow = ((x0 + 19, y0), (x0 + 19, y1)) if x0 == x1 else ()
            shapes += arrow(style, (x0, y0), *bow, (x1 + (clear if x1 <= x0 else -clear), y1))
        return shapes

    def _row(self, each: Instruction, row: Area, code_x: float, call_x: float) -> list[Shape]:
        y, number = row.centre[1], SMALL._replace(align="right", size=11)
        severity = self._severity.get(each.index)
        code = _CODE._replace(ink=severity or "ink")
        on_core, code_width = self._by_core[each.core], call_x - code_x - 8
        callers = distinct_callers(each, *(self._instructions[on_core[end]] for end in (0, -1)))
        shapes: list[Shape] = [
            Label(number, (row.x + NUMBER_WIDTH - 8, y), str(each.index)),
            Label(number, (code_x - 8, y), str(each.line.number)),
            *source_shapes(each.line, callers, code, row._replace(x=code_x, width=code_width)),
            Label(SMALL, (call_x, y), shortened(str(each), SMALL, row.right - call_x - 2)),
        ]
        if severity:
            shapes.append(Label(TEXT._replace(ink=severity, bold=True), (row.x + 4, y), "!"))
        return shapes


def _marker(each: Instruction, x_of: dict[str, float], y: float) -> list[Shape]:
    """A block for work, a diamond for a flag and a bar for a barrier."""
    xs = list(x_of.values()) if each.pipe == "ALL" else [x_of[p] for p in x_of if p == each.pipe]
    if not xs:
        return []
    x = xs[0]
    if each.sync is None:
        style = Style(fill="ink" if each.moves else "paper", ink="ink", layer=3)
        return [Box(style, Area(x - 9, y - 5, 18, 10))]
    if each.sync.kind == "barrier":
        return [Line(_FLAG._replace(line=3), ((x - 14, y), (xs[-1] + 14, y)))]
    return [Line(Style(fill="stride", layer=3), ((x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5)))]
