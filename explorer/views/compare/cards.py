"""A comparison as a row of cards, one for each target."""

from collections.abc import Mapping, Sequence

from explorer.analysis.compare.checks import WORST_FIRST
from explorer.analysis.compare.comparison import Comparison
from explorer.analysis.compare.labels import (
    SHARED_MEMORY,
    UNSIMULATED,
    limit_label,
    verdict_label,
)
from explorer.analysis.compare.largest import Fit
from explorer.analysis.compare.outcome import Outcome
from explorer.hardware.buffers import path_end_label
from explorer.messages import tr, tr_plural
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
from explorer.text import counted, labelled, listed, size_text
from explorer.views.compare.meters import (
    LINE,
    SIGNS,
    amount,
    buffer_meter,
    check_line,
    fact,
    short_label,
)

CARDS_PER_PAGE = 6
HEIGHT = 380
TOP, HEAD, GAP, MARGIN = 24, 46, 6, 7
METER_HEIGHTS = (25, 42)  # with all nine buffers in use, and with few
MAX_REASON_CHARACTERS, REASON_LINES = 600, 3
PARAGRAPH_GAP, PARAGRAPH_LINE = 6, 15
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
        ("overflow", tr("too much")),
        ("reserved", tr("reserved")),
        ("tensor0", tr("a tensor")),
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
        self._comparison, self._outcome, self._area, self._fit = comparison, outcome, area, fit
        self._shapes: list[Shape] = []
        self._y = area.y + HEAD + 3
        self._bottom = area.bottom - 3 - (3 * LINE + 6 if fit else 0)

    def shapes(self, traffic: bool, frame: Style, link: tuple[int, ...]) -> list[Shape]:
        outcome = self._outcome
        self._shapes += [Box(frame, self._area, link=link), *self._head(link)]
        if outcome.checks:
            self._demands()
            self._source()
        elif outcome.trace and traffic:
            self._traffic(spare=4 + LINE * (1 + min(len(self._comparison.instruction_names), 6)))
            self._instructions()
        elif outcome.trace:
            self._buffers()
            self._totals()
            self._time()
            self._level_with_others()
            self._traffic()
        self._reason()
        return self._shapes + (self._largest(self._fit) if self._fit else [])

    def lowest_y(self, traffic: bool) -> float:
        """Where its last line ends."""
        self.shapes(traffic, Style(), ())
        return self._y

    def _next_line(self, height: float = LINE) -> Area:
        self._y += height
        return Area(self._area.x + MARGIN, self._y - height, self._area.width - 2 * MARGIN, height)

    def _lines_left(self, spare: float = 0) -> int:
        return int((self._bottom - spare - self._y) // LINE)

    def _head(self, link: tuple[int, ...]) -> list[Shape]:
        outcome, area = self._outcome, self._area._replace(height=HEAD)
        (sign, ink), x, width = SIGNS[outcome.verdict], area.x + MARGIN, area.width - 2 * MARGIN
        verdict = f"{sign} {_verdict_text(outcome, width - text_width(f'{sign} ', _TITLE))}"
        shapes: list[Shape] = [
            Box(Style(fill="idle"), area, labelled(outcome.title, verdict), link)
        ]
        for text, style, y in (
            (outcome.title, _TITLE, 13),
            (verdict, _TITLE._replace(ink=ink), 33),
        ):
            fitting = style if text_width(text, style) <= width else style._replace(size=11)
            shapes.append(Label(fitting, (x, area.y + y), shortened(text, fitting, width)))
        return shapes

    def _section(self, title: str) -> None:
        area = self._next_line(LINE + 4)
        self._shapes.append(Label(_SECTION, (area.x, area.y + 12), title))

    def _meter_height(self) -> float:
        """Bars give up some height for the traffic below them, but only if all of it then shows."""
        least, most = METER_HEIGHTS
        count = max(len(self._comparison.buffers), 1)
        totals = 2 + max(map(_time_lines, self._comparison))
        room = self._bottom - self._area.y - HEAD - 3 - totals * LINE
        beside_traffic = (room - 4 - (1 + len(self._comparison.paths)) * LINE) // count
        return min(
            beside_traffic if beside_traffic >= least + 4 else max(room // count, least), most
        )

    def _buffers(self) -> None:
        for name in self._comparison.buffers:
            area = self._next_line(self._meter_height())
            if use := self._outcome.buffers.get(name):
                self._shapes += buffer_meter(area, name, use, self._outcome.sign)
            else:
                self._shapes += fact(area, name, self._figure(0, tr("unused")))

    def _figure(self, value: int, text: str) -> str:
        """A stopped run's figure is a lower bound, and "≥0" would say nothing."""
        if not self._outcome.sign:
            return text
        return self._outcome.sign + text if value else tr("none yet")

    def _totals(self) -> None:
        outcome, comparison = self._outcome, self._comparison
        if self._lines_left() > 0:
            total = outcome.instructions.total()
            figure = self._figure(total, f"{total:,}")
            self._shapes += fact(self._next_line(), tr("instructions"), figure)
        if self._lines_left() > 0:
            status = comparison.output_status(outcome)
            text = comparison.output_text(outcome) if status else tr("not compared")
            ink = "error" if status in ("differs", "stopped") else "ink"
            tip = str(outcome.agreement.text) if outcome.agreement else ""
            self._shapes += fact(self._next_line(), tr("output"), text, ink, tip)

    def _time(self) -> None:
        """The estimate is never shown without its remark."""
        timing = self._outcome.timing
        if timing and self._lines_left() >= _time_lines(self._outcome):
            tip = str(timing.explanation)
            self._shapes += fact(self._next_line(), tr("estimate"), timing.duration_text, tip=tip)
            if timing.remark:
                self._shapes += fact(self._next_line(), "", timing.remark, "warning", tip)

    def _level_with_others(self) -> None:
        """Traffic starts at one height on every card, if that leaves room for the reason."""
        gap = max(map(_time_lines, self._comparison)) - _time_lines(self._outcome)
        reason = min(len(self._wrapped(self._outcome.brief())), REASON_LINES)
        spare = 4 + PARAGRAPH_GAP + reason * PARAGRAPH_LINE
        if self._lines_left(spare) - gap > len(self._comparison.paths):
            self._y += gap * LINE

    def _traffic(self, spare: float = 0) -> None:
        most = max(
            (nbytes for each in self._comparison for nbytes in each.traffic.values()), default=1
        )
        moved = {
            "→".join(str(path_end_label(end)) for end in path): self._outcome.traffic.get(path, 0)
            for path in self._comparison.paths
        }
        self._amounts(tr("Traffic"), moved, most, in_bytes=True, spare=spare)

    def _instructions(self) -> None:
        most = max(
            (count for each in self._comparison for count in each.instructions.values()), default=1
        )
        counts = {
            name: self._outcome.instructions[name] for name in self._comparison.instruction_names
        }
        self._amounts(tr("Instructions"), counts, most, in_bytes=False)

    def _amounts(
        self, title: str, amounts: Mapping[str, int], most: int, in_bytes: bool, spare: float = 0
    ) -> None:
        if not amounts or self._lines_left(spare + 4) < 1 + min(len(amounts), 2):
            return
        self._section(title)
        names, room = list(amounts), self._lines_left(spare)
        shown = names if len(names) <= room else names[: room - 1]
        for name in shown:
            value = amounts[name]
            figure = self._figure(value, size_text(value) if in_bytes else f"{value:,}")
            tip = _amount_tip(name, value, in_bytes)
            self._shapes += amount(self._next_line(), name, figure, value / (most or 1), tip)
        self._more([_amount_tip(name, amounts[name], in_bytes) for name in names[len(shown) :]])

    def _more(self, tips: Sequence[str]) -> None:
        if tips:
            self._shapes += fact(
                self._next_line(), tr("{count} more…", count=len(tips)), "", tip="\n".join(tips)
            )

    def _demands(self) -> None:
        outcome = self._outcome
        area = self._next_line(METER_HEIGHTS[1])
        self._shapes += buffer_meter(area, SHARED_MEMORY, outcome.buffers[SHARED_MEMORY])
        checks = [check for check in outcome.checks if check.name != SHARED_MEMORY]
        room = self._lines_left()
        by_weight = sorted(checks, key=lambda check: WORST_FIRST.index(check.verdict))
        hidden = by_weight[room - 1 :] if len(checks) > room else []
        for check in checks:
            self._shapes += [] if check in hidden else check_line(self._next_line(), check)
        self._more([labelled(check.label, verdict_label(check.verdict)) for check in hidden])

    def _source(self) -> None:
        """A program may size its tiles to suit an NPU, so a device's verdict depends on which."""
        if run := self._outcome.derived_from:
            tip = tr("The demands are those of {run}.", run=run)
            self._paragraph(tr("Tiles as in {run}.", run=run), tip)

    def _reason(self) -> None:
        self._paragraph(self._outcome.brief(), self._outcome.explanation())

    def _wrapped(self, text: str) -> list[str]:
        return wrapped(str(text)[:MAX_REASON_CHARACTERS], SMALL, self._area.width - 2 * MARGIN)

    def _paragraph(self, text: str, tip: str) -> None:
        """As much of it as there is room for. The rest is in its tip."""
        self._y += PARAGRAPH_GAP
        style, width = SMALL, self._area.width - 2 * MARGIN
        lines = self._wrapped(text)
        room = int((self._bottom - self._y) // PARAGRAPH_LINE)
        if len(lines) > room > 1:
            # It is cut between words, for part of a number would read as another number.
            last, *_ = wrapped(lines[room - 1], style, width - text_width("…", style))
            lines[room - 1 :] = [f"{last}…"]
        tip = str(tip)[:MAX_REASON_CHARACTERS]
        for line in lines if len(lines) <= room else ():
            area = self._next_line(PARAGRAPH_LINE)
            self._shapes += [Label(style, (area.x, area.y + 7), line), Box(Style(), area, tip)]

    def _largest(self, fit: Fit) -> list[Shape]:
        area, top = self._area, self._bottom + 5
        self._y = top + 2
        limit = short_label(fit.limit) if area.width <= 170 else limit_label(fit.limit)
        shapes: list[Shape] = [Line(Style(ink="rule"), ((area.x, top), (area.right, top)))]
        for name, figure, tip in (
            (
                tr("fits up to"),
                fit.size_text(fit.size, short=True),
                tr("The largest size with no error"),
            ),
            (
                tr("usable to"),
                fit.size_text(fit.usable_size, short=True),
                tr("The largest size clear of reserved UB"),
            ),
            (tr("limit"), limit or tr("not met"), tr("What gives out first")),
        ):
            shapes += fact(self._next_line(), name, figure, tip=tip)
        return shapes


def _time_lines(outcome: Outcome) -> int:
    return 1 + bool(outcome.timing.remark) if outcome.timing else 0


def _amount_tip(name: str, value: int, in_bytes: bool) -> str:
    calls = tr_plural("{count:,} call", "{count:,} calls", value)
    return labelled(name, counted(value, "byte") if in_bytes else calls)


def _verdict_text(outcome: Outcome, width: float) -> str:
    full = [name for name, use in outcome.buffers.items() if use.overflows]
    if outcome.verdict == "overflows" and len(full) > 1:
        named = tr("{buffers} overflow", buffers=listed(full))
        fits = text_width(named, _TITLE) <= width
        return named if fits else tr("{count} buffers overflow", count=len(full))
    if outcome.verdict == "overflows":
        return tr("{buffer} overflows", buffer=limit_label(outcome.limit))
    if outcome.limit == UNSIMULATED:
        return limit_label(UNSIMULATED)
    if outcome.verdict in ("fails", "warning") and outcome.finding:
        return labelled(verdict_label(outcome.verdict), outcome.finding.code)
    return verdict_label(outcome.verdict)
