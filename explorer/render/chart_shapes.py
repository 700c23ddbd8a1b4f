"""The shapes of a chart at one zoom. static/chart_painter.js draws the same in the browser."""

from bisect import bisect_right
from collections.abc import Iterator
from math import ceil, floor, log10

import numpy as np

from explorer.messages import sentences, tr
from explorer.render.chart import Chart, Lane, Page, ShownChart, Spans, Switches, Times
from explorer.render.shapes import SMALL, Area, Box, Label, Line, Shape, Style, arrow, text_width

# A narrower span gets no outline, and joins those that it touches. Such a strip is drawn at least a
# pixel wide, unless all that widening would make the lane look busier. Then each column is filled
# to its share, so that a lane which is busy for a tenth of the time is a tenth full at every zoom.
MIN_BOX_WIDTH, MAX_WIDENING, COLUMN_WIDTH = 5, 16, 2
MIN_COLUMN_SHARE = 0.03  # or a column with a little work would look idle
MIN_GAP_US, MIN_CROWD = 2e-5, 20
MIN_TEXT_HEIGHT, MAX_ARROWS, MIN_TICK_PITCH = 13, 90, 80
MIN_WINDOW_US = 0.002  # a few cycles
TAIL_SHARE, MIN_HEIGHT_WITH_TAILS = 0.22, 18
CRITICAL_HEIGHT, MIN_FULL_HEIGHT = 3, 7

STYLES = {
    "grid": Style(ink="idle", layer=-1),
    "tick": SMALL._replace(align="center"),
    "work": Style(ink="digit", line=0.6, layer=1),
    "workText": Style(ink="digit", size=12, align="center", layer=3),
    "stall": Style(fill="stall", ink="rule", line=0.6, layer=1),
    "stallText": SMALL._replace(align="center"),
    "critical": Style(fill="ink", layer=1),
    "flag": Style(ink="stride", line=1.2, layer=2),
    "criticalFlag": Style(ink="ink", line=1.8, layer=2),
    "finish": Style(ink="ink", dash=(4, 3), layer=2),
    "halo": Style(ink="paper", line=5, layer=4),
    "current": Style(ink="read", line=2.5, layer=4),
    "scrollTrack": Style(fill="idle"),
    "scrollThumb": Style(fill="read", layer=1),
    "note": SMALL._replace(align="right"),
}
COLUMNS_NOTE = tr("Where instructions crowd, height is the share of time.")
ARROWS_NOTE = tr("Zoom in for flags.")


def chart_shapes(shown: ShownChart, step: int) -> list[Shape]:
    chart, run, steps, (page, start_us, end_us), other_steps = shown
    within = max(bisect_right(steps, step) - 1, 0)
    is_own = steps[within : within + 1] == [step]
    event = min(chart.first_events[run] + within, len(chart.events.starts) - 1)
    if page is None:
        page = other_steps[step][0] if step in other_steps else int(chart.events.pages[event])
    drawing = _Drawing(chart, chart.pages[page], start_us, end_us or chart.duration_us)
    return [*drawing.shapes(), *(drawing.current(event) if is_own else ())]


class _Drawing:
    def __init__(self, chart: Chart, page: Page, start_us: float, end_us: float) -> None:
        self.chart, self.page, self.start_us, self.end_us = chart, page, start_us, end_us
        self.area, self.scale = chart.area, chart.area.width / (end_us - start_us)
        self.is_crowded = False

    def x(self, time_us: float) -> float:
        return self.area.x + (time_us - self.start_us) * self.scale

    def between(self, start_us: float, end_us: float, area: Area) -> Area:
        left, right = max(self.x(start_us), area.x), min(self.x(end_us), area.right)
        return area._replace(x=left, width=right - left)

    def seen(self, spans: Spans) -> Switches:
        return (spans.ends > self.start_us) & (spans.starts < self.end_us)

    def wide(self, spans: Spans) -> Switches:
        return (spans.ends - spans.starts) * self.scale >= MIN_BOX_WIDTH

    def shapes(self) -> Iterator[Shape]:
        yield from self.axis()
        yield from self.page.shapes
        for number, area in self.page.areas.items():
            yield from self.lane(self.chart.lanes[number], area)
        for time_us, top, bottom in self.page.finishes:
            if self.start_us <= time_us <= self.end_us:
                yield Line(STYLES["finish"], ((self.x(time_us), top), (self.x(time_us), bottom)))
        yield from self.arrows_and_note()

    def lane(self, lane: Lane, area: Area) -> Iterator[Shape]:
        (body, tail, under), style = _parts(area), STYLES["work"]._replace(fill=lane.paint)
        yield from self.spans(lane.stalls, body, STYLES["stall"], STYLES["stallText"], hangs=True)
        yield from self.spans(lane.work, body, style, STYLES["workText"])
        if body.height >= MIN_HEIGHT_WITH_TAILS:
            for index in np.flatnonzero(self.seen(lane.tails) & self.wide(lane.tails)):
                yield Box(
                    style, self.between(lane.tails.starts[index], lane.tails.ends[index], tail)
                )
        yield from self.spans(lane.critical, under, STYLES["critical"], STYLES["workText"])

    def axis(self) -> Iterator[Shape]:
        area, duration_us = self.area, self.chart.duration_us
        least_us = MIN_TICK_PITCH / self.scale
        power = floor(log10(least_us))
        pitch_us = next(n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power >= least_us)
        decimals = max(-floor(log10(pitch_us) + 1e-9), 0)
        for count in range(ceil(self.start_us / pitch_us), floor(self.end_us / pitch_us) + 1):
            x, text = self.x(count * pitch_us), f"{count * pitch_us:.{decimals}f}"
            yield Line(STYLES["grid"], ((x, area.y), (x, area.bottom)))
            yield Label(STYLES["tick"], (x, area.bottom + 10), text)
        if self.end_us - self.start_us < duration_us:
            bar = area._replace(y=area.bottom + 19, height=3)
            width = max(bar.width * (self.end_us - self.start_us) / duration_us, MIN_BOX_WIDTH)
            left = bar.x + bar.width * self.start_us / duration_us
            yield Box(STYLES["scrollTrack"], bar)
            yield Box(STYLES["scrollThumb"], bar._replace(x=left, width=width))

    def spans(
        self, spans: Spans, area: Area, style: Style, text_style: Style, hangs: bool = False
    ) -> Iterator[Shape]:
        """Columns stand on the bottom of the area, unless `hangs`."""
        is_seen, is_wide = self.seen(spans), self.wide(spans)
        if (is_narrow := is_seen & ~is_wide).any():
            self.is_crowded |= bool(is_narrow.sum() >= MIN_CROWD)
            starts, ends = _joined(spans.starts[is_narrow], spans.ends[is_narrow])
            yield from self.strips(starts, ends, area, Style(style.fill, layer=style.layer), hangs)
        has_text = area.height >= MIN_TEXT_HEIGHT
        for index in np.flatnonzero(is_seen & is_wide):
            box = self.between(spans.starts[index], spans.ends[index], area)
            # A thin lane's outline has its own paint, which hides the seam to the next lane.
            yield Box(style if has_text else style._replace(ink=style.fill, line=0.5), box)
            for text in self.chart.kinds[spans.kinds[index]].texts if has_text else ():
                if width_needed(text) <= box.width:
                    yield Label(text_style, box.centre, text)
                    break

    def strips(
        self, starts: Times, ends: Times, area: Area, style: Style, hangs: bool
    ) -> Iterator[Shape]:
        if np.maximum(1 - (ends - starts) * self.scale, 0).sum() > MAX_WIDENING:
            yield _columns(self.column_shares(starts, ends), area, style, hangs)
            return
        for start_us, end_us in zip(starts.tolist(), ends.tolist(), strict=True):
            box = self.between(start_us, end_us, area)
            yield Box(style, box._replace(width=max(box.width, 1)))

    def column_shares(self, starts: Times, ends: Times) -> Times:
        """How much of each column's time these spans cover."""
        edges = np.linspace(self.start_us, self.end_us, int(self.area.width / COLUMN_WIDTH) + 1)
        covered = np.cumsum(ends - starts)
        times = np.column_stack([starts, ends]).ravel()
        totals = np.column_stack([np.append(0, covered[:-1]), covered]).ravel()
        shares: Times = np.diff(np.interp(edges, times, totals)) / np.diff(edges)
        return shares

    def arrows_and_note(self) -> Iterator[Shape]:
        (sources, targets, is_critical), events = self.page.arrows, self.chart.events
        starts, ends = events.ends[sources], events.starts[targets]
        seen = np.flatnonzero((ends >= self.start_us) & (starts <= self.end_us))
        are_too_many = len(seen) > MAX_ARROWS
        for index in () if are_too_many else seen:
            style = STYLES["criticalFlag" if is_critical[index] else "flag"]
            yield from self.arrow(style, sources[index], targets[index])
        notes = (COLUMNS_NOTE if self.is_crowded else "", ARROWS_NOTE if are_too_many else "")
        if any(notes):
            yield Label(STYLES["note"], self.chart.note_at, str(sentences(*notes)))

    def arrow(self, style: Style, source: int, target: int) -> list[Shape]:
        """It is cut at the sides, and has no head if its end is out of view."""
        starts, ends, lanes, _ = self.chart.events
        tail, head = self.page.areas[lanes[source]], self.page.areas[lanes[target]]
        is_down = head.y > tail.y
        x0, y0 = self.x(ends[source]), tail.y + tail.height * (0.75 if is_down else 0.2)
        x1, y1 = self.x(starts[target]), head.y if is_down else head.bottom
        if x0 < self.area.x:
            x0, y0 = self.area.x, y0 + (y1 - y0) * (self.area.x - x0) / (x1 - x0)
        if starts[target] <= self.end_us:
            return arrow(style, (x0, y0), (x1, y1))
        y1 = y0 + (y1 - y0) * (self.area.right - x0) / (x1 - x0)
        return [Line(style, ((x0, y0), (self.area.right, y1)))]

    def current(self, event: int) -> Iterator[Shape]:
        """A frame around its work, or else around the stall that it ends, or else at its time."""
        starts, _, lanes, _ = self.chart.events
        if not (area := self.page.areas.get(lanes[event])):
            return
        lane, (body, tail, _) = self.chart.lanes[lanes[event]], _parts(area)

        def own(spans: Spans, part: Area) -> list[Area]:
            indices = np.flatnonzero(spans.events == event)
            return [self.between(spans.starts[i], spans.ends[i], part) for i in indices]

        boxes = own(lane.work, body) + own(lane.tails, tail) or own(lane.stalls, body)
        for style in (STYLES["halo"], STYLES["current"]):
            for box in boxes or [self.between(starts[event], starts[event], body)]:
                if box.width >= 0:
                    yield Box(style, Area(box.x - 1, box.y, box.width + 2, box.height - 2))


def _parts(lane: Area) -> tuple[Area, Area, Area]:
    """For the work, for its tails and for the critical path, which fills a thin lane."""
    if lane.height < MIN_FULL_HEIGHT:
        return lane, lane, lane
    body = lane._replace(height=lane.height - CRITICAL_HEIGHT)
    tail = body._replace(y=body.bottom - body.height * TAIL_SHARE, height=body.height * TAIL_SHARE)
    return body, tail, lane._replace(y=body.bottom, height=CRITICAL_HEIGHT)


def width_needed(text: str) -> float:
    return text_width(text, SMALL) + 4


def _joined(starts: Times, ends: Times) -> tuple[Times, Times]:
    has_gap = starts[1:] - ends[:-1] > MIN_GAP_US
    return starts[np.append(True, has_gap)], ends[np.append(has_gap, True)]


def _columns(shares: Times, area: Area, style: Style, hangs: bool) -> Shape:
    """One polygon, since boxes side by side would show seams."""
    heights = area.height * np.where(shares > 1e-6, shares.clip(MIN_COLUMN_SHARE, 1), 0)
    base, sign = (area.y, 1) if hangs else (area.bottom, -1)
    xs = np.linspace(area.x, area.right, len(shares) + 1).repeat(2)
    ys = base + sign * np.pad(heights.repeat(2), 1)
    return Line(style, tuple(zip(xs.tolist(), ys.tolist(), strict=True)))
