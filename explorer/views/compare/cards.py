"""A comparison as a row of cards, one for each target."""

from collections.abc import Mapping, Sequence

from explorer.analysis.compare.checks import WORST_FIRST
from explorer.analysis.compare.comparison import Comparison
from explorer.analysis.compare.labels import SHARED_MEMORY
from explorer.analysis.compare.largest import Fit
from explorer.analysis.compare.outcome import Outcome
from explorer.render.scene import WIDTH
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Line,
    Shape,
    Style,
    shortened,
    text_width,
    wrapped,
)
from explorer.text import size_text
from explorer.views.compare.meters import LINE, SIGNS, amount, buffer_meter, check_line, fact

CARDS_PER_PAGE = 6
HEIGHT = 380
TOP, HEAD, GAP, MARGIN = 24, 46, 6, 7
METER_HEIGHTS = (25, 42)  # with all nine buffers in use, and with few
MAX_REASON_CHARACTERS = 600
_TITLE = TEXT._replace(size=14, bold=True)
_SECTION = SMALL._replace(size=11, bold=True)


def card_areas(count: int, height: int) -> list[Area]:
    width = (WIDTH - 2 - GAP * (count - 1)) // count
    return [Area(1 + index * (width + GAP), TOP, width, height - TOP - 2) for index in range(count)]


def heading(title: str) -> list[Shape]:
    """The title, and the legend of the bars."""
    shapes: list[Shape] = []
    x = WIDTH - 2.0
    for paint, name in (
        ("overflow", "too much"),
        ("reserved", "reserved"),
        ("tensor0", "a tensor"),
    ):
        x -= text_width(name, SMALL) + 26
        shapes.append(Box(Style(fill=paint, ink="soft"), Area(round(x), 4, 20, 13)))
        shapes.append(Label(SMALL, (x + 25, 11), name))
        x -= 10
    return [*shapes, Label(_TITLE, (2, 11), shortened(title, _TITLE, x - 10))]


class Card:
    """Its lines are added from the top down. Those that find no room are counted instead."""

    def __init__(
        self, comparison: Comparison, outcome: Outcome, area: Area, fit: Fit | None
    ) -> None:
        self._all, self._outcome, self._area, self._fit = comparison, outcome, area, fit
        self._shapes: list[Shape] = []
        self._y = area.y + HEAD + 3
        self._bottom = area.bottom - 3 - (3 * LINE + 6 if fit else 0)

    def shapes(self, view: str, frame: Style, link: tuple[int, ...]) -> list[Shape]:
        outcome = self._outcome
        self._shapes += [Box(frame, self._area, link=link), *self._head(link)]
        if outcome.checks:
            self._demands()
        elif outcome.trace and view == "traffic":
            self._traffic(spare=4 + LINE * (1 + min(len(self._all.instruction_names), 6)))
            self._instructions()
        elif outcome.trace:
            self._buffers()
            self._totals()
            self._traffic()
        self._reason()
        return self._shapes + (self._largest(self._fit) if self._fit else [])

    def lowest_y(self, view: str) -> float:
        """Where its last line ends."""
        self.shapes(view, Style(), ())
        return self._y

    def _take(self, height: float = LINE) -> Area:
        self._y += height
        return Area(self._area.x + MARGIN, self._y - height, self._area.width - 2 * MARGIN, height)

    def _lines_left(self, spare: float = 0) -> int:
        return int((self._bottom - spare - self._y) // LINE)

    def _head(self, link: tuple[int, ...]) -> list[Shape]:
        outcome, area = self._outcome, self._area._replace(height=HEAD)
        (sign, ink), x, width = SIGNS[outcome.verdict], area.x + MARGIN, area.width - 2 * MARGIN
        verdict = f"{sign} {_verdict_text(outcome)}"
        shapes: list[Shape] = [Box(Style(fill="idle"), area, f"{outcome.label}: {verdict}", link)]
        for text, style, y in (
            (outcome.label, _TITLE, 13),
            (verdict, _TITLE._replace(ink=ink), 33),
        ):
            fitting = style if text_width(text, style) <= width else style._replace(size=11)
            shapes.append(Label(fitting, (x, area.y + y), shortened(text, fitting, width)))
        return shapes

    def _section(self, title: str) -> None:
        area = self._take(LINE + 4)
        self._shapes.append(Label(_SECTION, (area.x, area.y + 12), title))

    def _meter_height(self) -> float:
        """Bars give up some height for the traffic below them, but only if all of it then shows."""
        least, most = METER_HEIGHTS
        count, room = (
            max(len(self._all.buffers), 1),
            self._bottom - self._area.y - HEAD - 3 - 2 * LINE,
        )
        beside_traffic = (room - 4 - (1 + len(self._all.paths)) * LINE) // count
        return min(
            beside_traffic if beside_traffic >= least + 4 else max(room // count, least), most
        )

    def _buffers(self) -> None:
        for name in self._all.buffers:
            area = self._take(self._meter_height())
            use = self._outcome.buffers.get(name)
            self._shapes += buffer_meter(area, name, use) if use else fact(area, name, "unused")

    def _totals(self) -> None:
        outcome, output = self._outcome, self._all.output_text(self._outcome)
        if self._lines_left() > 0:
            self._shapes += fact(self._take(), "instructions", f"{outcome.instructions.total():,}")
        if self._lines_left() > 0:
            ink = "error" if output in ("differs", "stopped") else "ink"
            tip = outcome.agreement.text if outcome.agreement else ""
            self._shapes += fact(
                self._take(), "output", output.replace("-", "not compared"), ink, tip
            )

    def _traffic(self, spare: float = 0) -> None:
        most = max((nbytes for each in self._all for nbytes in each.traffic.values()), default=1)
        moved = {"→".join(path): self._outcome.traffic.get(path, 0) for path in self._all.paths}
        self._amounts("Traffic", moved, most, "bytes", spare)

    def _instructions(self) -> None:
        most = max((count for each in self._all for count in each.instructions.values()), default=1)
        counts = {name: self._outcome.instructions[name] for name in self._all.instruction_names}
        self._amounts("Instructions", counts, most, "calls")

    def _amounts(
        self, title: str, amounts: Mapping[str, int], most: int, unit: str, spare: float = 0
    ) -> None:
        if not amounts or self._lines_left(spare + 4) < 1 + min(len(amounts), 2):
            return
        self._section(title)
        names, room = list(amounts), self._lines_left(spare)
        shown = names if len(names) <= room else names[: room - 1]
        for name in shown:
            value = amounts[name]
            figure = size_text(value) if unit == "bytes" else f"{value:,}"
            tip = f"{name}: {value:,} {unit}"
            self._shapes += amount(self._take(), name, figure, value / (most or 1), tip)
        self._more([f"{name}: {amounts[name]:,} {unit}" for name in names[len(shown) :]])

    def _more(self, tips: Sequence[str]) -> None:
        if tips:
            self._shapes += fact(self._take(), f"{len(tips)} more…", "", tip="\n".join(tips))

    def _demands(self) -> None:
        outcome = self._outcome
        area = self._take(METER_HEIGHTS[1])
        self._shapes += buffer_meter(area, SHARED_MEMORY, outcome.buffers[SHARED_MEMORY])
        checks = [check for check in outcome.checks if check.name != SHARED_MEMORY]
        room = self._lines_left()
        by_weight = sorted(checks, key=lambda check: WORST_FIRST.index(check.verdict))
        hidden = by_weight[room - 1 :] if len(checks) > room else []
        for check in checks:
            self._shapes += [] if check in hidden else check_line(self._take(), check)
        self._more([f"{check.name}: {check.verdict}" for check in hidden])

    def _reason(self) -> None:
        """As much of it as there is room for. The rest is in its tip."""
        self._y += 8
        style, width = SMALL, self._area.width - 2 * MARGIN
        lines = wrapped(self._outcome.brief()[:MAX_REASON_CHARACTERS], style, width)
        room = int((self._bottom - self._y) // 15)
        if len(lines) > room > 1:
            lines[room - 1 :] = [shortened(f"{lines[room - 1]}…", style, width)]
        tip = self._outcome.explanation()[:MAX_REASON_CHARACTERS]
        for line in lines if len(lines) <= room else ():
            area = self._take(15)
            self._shapes += [Label(style, (area.x, area.y + 7), line), Box(Style(), area, tip)]

    def _largest(self, fit: Fit) -> list[Shape]:
        area, top = self._area, self._bottom + 5
        self._y = top + 2
        limit = fit.limit if area.width > 170 else fit.limit.replace(SHARED_MEMORY, "shared")
        shapes: list[Shape] = [Line(Style(ink="rule"), ((area.x, top), (area.right, top)))]
        for name, figure, tip in (
            ("fits up to", fit.size_text(fit.size), "The largest size with no error"),
            ("usable to", fit.size_text(fit.usable_size), "The largest size clear of reserved UB"),
            ("limit", limit or "not met", "What gives out first"),
        ):
            shapes += fact(self._take(), name, figure.replace(" or more", "+"), tip=tip)
        return shapes


def _verdict_text(outcome: Outcome) -> str:
    if outcome.verdict == "overflows":
        return f"{outcome.limit} overflows"
    if outcome.verdict in ("fails", "warning") and outcome.finding:
        return f"{outcome.verdict}: {outcome.finding.code}"
    return outcome.verdict
