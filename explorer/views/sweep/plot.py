"""Two charts over one axis: the estimated time above, and the peak occupancy below."""

from collections.abc import Iterator
from itertools import groupby
from math import ceil, cos, inf, log, log10, pi, sin

from explorer.analysis.compare.usage import BufferUse
from explorer.analysis.sweep.point import Point
from explorer.analysis.sweep.result import Sweep, peak_and_share
from explorer.analysis.time.wording import time_text
from explorer.hardware.buffers import KIB
from explorer.messages import sentences, tr
from explorer.render.palette import TENSOR_PAINTS
from explorer.render.scene import HEIGHT, WIDTH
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
    text_width,
)
from explorer.text import size_text
from explorer.views.sweep.columns import columns_of
from explorer.views.ticks import round_ticks

TIME = Area(72, 46, WIDTH - 72 - 112, 172)
ROOM = TIME._replace(y=250, height=116)
MAX_LINEAR_RATIO = 12  # Times that differ by more go on a logarithmic scale.
MAX_SHARE_SHOWN = 1.5  # of the capacity
MAX_BAR_WIDTH, FAILURES_HEIGHT, ARROW_HEIGHT = 36, 24, 15
_TITLE, _HEADING = TEXT._replace(size=15, bold=True), TEXT._replace(bold=True)
_TICK, _CENTRED = SMALL._replace(align="right"), SMALL._replace(align="center")
_CORNERS = (12, 4, 3, 5)  # Each series has a marker of its own: round, diamond and so on.


class SweepPlot:
    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self._columns = sweep, columns_of(sweep)
        self._pitch = TIME.width / len(self._columns.labels)
        self._bar_width = min(0.8 * self._pitch / len(self._columns.series), MAX_BAR_WIDTH)
        times = [point.duration_us for point in sweep if point.duration_us is not None]
        self._fastest, self._slowest = min(times, default=0), max(times, default=0)
        self._is_logarithmic = 0 < MAX_LINEAR_RATIO * self._fastest < self._slowest
        self.shapes = [
            *self._title(),
            *self._time_axis(),
            *self._times(),
            *self._best(),
            *self._occupancy(),
            *self._values(),
            *self._legend(),
        ]

    def highlight(self, index: int) -> list[Shape]:
        return [Box(Style(fill="lit", layer=-1), self._strip(index))]

    def _x(self, index: int) -> float:
        column, series = self._columns.places[index]
        aside = (series - (len(self._columns.series) - 1) / 2) * self._bar_width
        return round(TIME.x + (column + 0.5) * self._pitch + aside, 1)

    def _strip(self, index: int) -> Area:
        """A point's part of both charts."""
        width = self._bar_width if len(self._columns.series) > 1 else min(self._pitch, 60)
        return Area(self._x(index) - width / 2, TIME.y, width, ROOM.bottom - TIME.y)

    def _y(self, time_us: float) -> float:
        share = time_us / (self._slowest or 1)
        if self._is_logarithmic:
            share = log(2 * time_us / self._fastest) / log(2 * self._slowest / self._fastest)
        return round(TIME.bottom - share * (TIME.height - FAILURES_HEIGHT), 1)

    def _title(self) -> Iterator[Shape]:
        text = sentences(self._sweep.interruption(), self._sweep.summary)
        yield Label(_TITLE, (4, 11), shortened(text, _TITLE, WIDTH - 8))

    def _time_axis(self) -> Iterator[Shape]:
        title, ticks = tr("Estimated time"), round_ticks(self._slowest, 5) if self._slowest else []
        if self._is_logarithmic:
            title, ticks = tr("Estimated time, on a logarithmic scale"), self._logarithmic_ticks()
        yield Label(_HEADING, (4, TIME.y - 11), title)
        yield from _frame(TIME, {self._y(t): time_text(t) if t else "0" for t in ticks})
        if not self._slowest:
            yield Label(_CENTRED._replace(size=14), TIME.centre, tr("There is no time to show."))

    def _logarithmic_ticks(self) -> list[float]:
        low, high = self._fastest / 2, self._slowest
        factors = (1, 2, 5) if high / low < 300 else (1,)
        powers = range(int(log10(low)) - 1, ceil(log10(high)) + 1)
        ticks = (factor * 10.0**power for power in powers for factor in factors)
        return [each for each in ticks if low <= each <= high]

    def _times(self) -> Iterator[Shape]:
        points, places = self._sweep.points, self._columns.places
        radius = max(min(self._pitch / 3, 5), 1.5)
        order = sorted(range(len(points)), key=lambda index: places[index][::-1])
        # A value that fails breaks its line.
        runs = groupby(order, key=lambda n: (places[n][1], points[n].duration_us is not None))
        for (series, has_time), own in runs:
            indices = list(own)
            if has_time:
                centres = [(self._x(n), self._y(points[n].duration_us or 0)) for n in indices]
                yield Line(Style(ink=TENSOR_PAINTS[series], line=2, layer=1), tuple(centres))
                for index, centre in zip(indices, centres, strict=True):
                    yield from _marker(*centre, radius, series, _marker_ink(points[index]))
                continue
            for index in (n for n in indices if not points[n].fits):
                yield from _cross(self._x(index), TIME.y + 10, radius, points[index])

    def _best(self) -> Iterator[Shape]:
        if (best := self._sweep.best) is None:
            return
        x, y = self._x(self._sweep.points.index(best)), self._y(best.duration_us or 0)
        yield Line(Style(ink="write", line=2.5, layer=3), _polygon(x, y, 10, 20))
        text = tr("fastest that fits: {time}", time=best.duration_text)
        style = _CENTRED._replace(ink="write", bold=True, size=13)
        half = text_width(text, style) / 2
        centre = min(max(x, TIME.x + half + 4), TIME.right - half)
        # The label goes above every line that passes under it or, if there is no room, below.
        near = [
            self._y(point.duration_us)
            for index, point in enumerate(self._sweep)
            if point.duration_us is not None and abs(self._x(index) - centre) < half + self._pitch
        ]
        side = -1 if min(near) - 30 > TIME.y + FAILURES_HEIGHT else 1
        label_y = min(near) - 22 if side < 0 else min(y + 22, TIME.bottom - 8)
        if abs(label_y - y) > 22:
            yield Line(Style(ink="write", layer=1), ((x, y + 10 * side), (x, label_y - 9 * side)))
        yield Label(style, (centre, label_y), text)

    def _occupancy(self) -> Iterator[Shape]:
        """In bytes if one buffer is the fullest at every point, and else as a share of capacity."""
        fullest = {n: _fullest(point) for n, point in enumerate(self._sweep) if point.buffers}
        kinds = {(name, use.capacity_bytes, use.usable_bytes) for name, use in fullest.values()}
        if len(kinds) == 1:
            ((name, capacity, usable),) = kinds
            title, sizes = (
                tr("Peak {buffer}", buffer=name),
                {n: float(use.needed_bytes) for n, (_, use) in fullest.items()},
            )
        else:
            capacity, usable, title = 100, 100, tr("Peak of the fullest buffer")
            sizes = {n: 100 * _share(use) for n, (_, use) in fullest.items()}
        top = max([*sizes.values(), 1])
        if capacity:
            top = min(max(top, 1.08 * capacity), MAX_SHARE_SHOWN * capacity)

        def y_of(size: float) -> float:
            return round(ROOM.bottom - min(size / top, 1) * ROOM.height, 1)

        yield Label(_HEADING, (4, ROOM.y - 13), title)
        yield from _frame(
            ROOM, {y_of(size): text for size, text in _size_ticks(top, len(kinds) == 1)}
        )
        points = self._sweep.points
        lower_bounds = {n for n, size in sizes.items() if points[n].stopped or size > top}
        for index, size in sizes.items():
            name = fullest[index][0] if len(kinds) > 1 else ""
            yield from self._bar(index, y_of(size), name, index in lower_bounds)
        if lower_bounds:
            yield from _lower_bound_key()
        if capacity and usable:
            amount = size_text(capacity) if len(kinds) == 1 else ""
            yield from _limit(y_of(capacity), "error", tr("capacity {size}", size=amount), -7)
            if usable < capacity:
                yield from _limit(
                    y_of(usable), "warning", tr("usable {size}", size=size_text(usable)), 8
                )

    def _bar(self, index: int, y: float, name: str, is_lower_bound: bool) -> Iterator[Shape]:
        point, width = self._sweep.points[index], max(self._bar_width - 2, self._bar_width / 2)
        style = Style(fill=TENSOR_PAINTS[self._columns.places[index][1]], layer=1)
        if point.verdict == "overflows":
            style = style._replace(fill="overflow", ink="error")
        elif not point.fits:
            style = style._replace(fill="reserved", ink=_marker_ink(point))
        y = min(y, ROOM.bottom - 1)
        yield Box(style, Area(self._x(index) - width / 2, y, width, ROOM.bottom - y))
        if is_lower_bound:
            yield from _arrow_up(self._x(index), y, min(self._bar_width / 2, 7))
        small = _CENTRED._replace(size=10, ink="ink")
        if name and text_width(name, small) <= self._bar_width:
            above = y - 7 - ARROW_HEIGHT * is_lower_bound
            yield Label(small, (self._x(index), max(above, ROOM.y + 7)), name)

    def _values(self) -> Iterator[Shape]:
        """As many labels as there is room for, and a strip to click on for each point."""
        room = max(self._pitch - 6, 110)
        labels = [shortened(each, _CENTRED, room) for each in self._columns.labels]
        every = ceil((max(text_width(each, _CENTRED) for each in labels) + 6) / self._pitch)
        for column in range(0, len(labels), every):
            x = TIME.x + (column + 0.5) * self._pitch
            yield Line(Style(ink="soft"), ((x, ROOM.bottom), (x, ROOM.bottom + 4)))
            yield Label(_CENTRED._replace(ink="ink"), (x, ROOM.bottom + 13), labels[column])
        for index, point in enumerate(self._sweep):
            peaks = (f"{name} {peak_and_share(point, name)}" for name in point.buffers)
            lines = (self._sweep.name_of(point), point.verdict_text, point.duration_text, *peaks)
            tip = "\n".join(str(each) for each in lines if each)
            yield Box(Style(layer=4), self._strip(index), tip, (index,))

    def _legend(self) -> Iterator[Shape]:
        y, series = HEIGHT - 10, self._columns.series
        style = _HEADING._replace(align="center")
        yield Label(style, (TIME.centre[0], y), shortened(self._columns.title, style, 500))
        x = float(TIME.right)
        for number, name in reversed(list(enumerate(series))) if len(series) > 1 else ():
            text = shortened(name, SMALL, 560 / len(series) - 30)
            x -= text_width(text, SMALL)
            yield Label(SMALL._replace(ink="ink"), (x, TIME.y - 11), text)
            yield from _marker(x - 10, TIME.y - 11, 5, number, "ink")
            x -= 30
        if any(point.duration_us is None and not point.fits for point in self._sweep):
            yield Label(SMALL._replace(ink="error"), (TIME.right + 6, TIME.y + 10), tr("no result"))
        if any(point.verdict != "fits" and point.duration_us is not None for point in self._sweep):
            yield from _marker(10, y, 5, 0, "warning")
            yield Label(SMALL, (20, y), tr("hollow: see its finding"))


def _share(use: BufferUse) -> float:
    """A buffer that the architecture lacks is over any limit. One of unknown size counts least."""
    if use.capacity_bytes is None:
        return 0
    return use.needed_bytes / use.capacity_bytes if use.capacity_bytes else inf


def _fullest(point: Point) -> tuple[str, BufferUse]:
    return max(point.buffers.items(), key=lambda each: _share(each[1]))


def _size_ticks(top: float, is_bytes: bool) -> list[tuple[float, str]]:
    if not is_bytes:
        return [(each, f"{each:.0f}%") for each in round_ticks(top, 4)]
    unit = KIB if top >= 4 * KIB else 1
    return [
        (unit * n, size_text(round(unit * n))) for n in round_ticks(top / unit, 5) if n % 1 == 0
    ]


def _frame(area: Area, ticks: dict[float, str]) -> Iterator[Shape]:
    for y, text in ticks.items():
        yield Line(Style(ink="idle"), ((area.x, y), (area.right, y)))
        yield Label(_TICK, (area.x - 5, y), text)
    corners = ((area.x, area.y), (area.x, area.bottom), (area.right, area.bottom))
    yield Line(Style(ink="soft", layer=2), corners)


def _limit(y: float, ink: str, text: str, text_offset: int) -> Iterator[Shape]:
    style = Style(ink=ink, line=1.5, dash=() if ink == "error" else (4, 3), layer=2)
    small = SMALL._replace(ink=ink, size=11)
    yield Line(style, ((ROOM.x, y), (ROOM.right, y)))
    yield Label(
        small, (ROOM.right + 4, y + text_offset), shortened(text, small, WIDTH - ROOM.right - 4)
    )


def _arrow_up(x: float, bottom: float, head: float = 7) -> list[Shape]:
    style = Style(ink="error", line=2, layer=2)
    return arrow(style, (x, bottom), (x, bottom - ARROW_HEIGHT), head=head)


def _lower_bound_key() -> list[Shape]:
    text, y = tr("needs at least this much"), HEIGHT - 10
    x = WIDTH - 4 - text_width(text, SMALL)
    return [*_arrow_up(x - 10, y + ARROW_HEIGHT / 2), Label(SMALL, (x, y), text)]


def _polygon(x: float, y: float, radius: float, corners: int) -> tuple[tuple[float, float], ...]:
    angles = (2 * pi * index / corners for index in range(corners + 1))
    return tuple((round(x + radius * sin(a), 1), round(y - radius * cos(a), 1)) for a in angles)


def _marker_ink(point: Point) -> str:
    return {"fits": "ink", "warning": "warning", "unconfirmed": "soft"}.get(point.verdict, "error")


def _marker(x: float, y: float, radius: float, series: int, ink: str) -> Iterator[Shape]:
    """It is hollow unless its run is clean."""
    corners = _polygon(x, y, radius * (1.25 if series else 1), _CORNERS[series])
    yield Line(Style(fill=TENSOR_PAINTS[series] if ink == "ink" else "paper", layer=2), corners)
    yield Line(Style(ink=ink, line=1 if ink == "ink" else 2, layer=2), corners)


def _cross(x: float, y: float, radius: float, point: Point) -> Iterator[Shape]:
    style = Style(ink=_marker_ink(point), line=2, layer=2)
    for side in (-radius, radius):
        yield Line(style, ((x - radius, y + side), (x + radius, y - side)))
