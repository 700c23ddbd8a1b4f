"""Where the lanes go: a page for each core, and one for all of them."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from explorer.hardware.vector import PIPES
from explorer.messages import tr
from explorer.render.chart import Arrows, Chart, Events, Page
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
    shortened,
    text_width,
)
from explorer.views.time import words
from explorer.views.time.lanes import LaneBuilder, RunLanes
from explorer.views.time.runs import Runs
from explorer.views.time.words import LANES_LEFT, MARGIN

LANES_WIDTH = 826  # leaves room for the last number on the axis
AXIS_HEIGHT, LEGEND_HEIGHT, RUN_GAP = 24, 18, 4
MIN_LANE_PITCH, MAX_LANE_PITCH, IDLE_LANE_PITCH = 22, 100, 14
MIN_CORE_PITCH, GROUP_GAP = 22, 5
LANE_GAP_SHARE = 0.22  # where the arrows show
PIPE_JOBS = {
    "S": tr("scalar"),
    "MTE2": tr("load"),
    "MTE1": tr("to L0"),
    "M": tr("cube"),
    "FIX": tr("from L0C"),
    "V": tr("vector"),
    "MTE3": tr("store"),
}
_PIPE = TEXT._replace(bold=True)
_NO_ARROWS = Arrows(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool))


class Layout:
    """Each run has a heading and a block for its lanes. All share the axis under the last."""

    def __init__(self, runs: Runs) -> None:
        self._runs, self._builder = runs, LaneBuilder()
        self._parts = [self._builder.add(each) for each in runs.estimates]
        # A core may meet a fault before its first instruction, and still needs a page.
        at_fault = {finding.core for each in runs.estimates for finding in each.trace.findings}
        self._cores = sorted(at_fault.union(*(part.lanes for part in self._parts)))
        self._event_lanes = np.concatenate([part.event_lanes for part in self._parts])
        caveats = words.caveat_lines(runs)
        footer = AXIS_HEIGHT + LEGEND_HEIGHT + words.CAVEAT_HEIGHT * len(caveats)
        self._shapes: list[Shape] = []
        self._blocks: list[Area] = []
        self._tops: list[float] = []
        bottom = self._place_runs(HEIGHT - footer)
        self._area = self._blocks[0]._replace(height=bottom - self._blocks[0].y)
        self._legend_y = bottom + AXIS_HEIGHT + LEGEND_HEIGHT / 2
        self._shapes += [
            Label(SMALL, (MARGIN, bottom + 10), tr("time in µs")),
            *words.legend(self._legend_y),
            *words.caveats(caveats, bottom + AXIS_HEIGHT + LEGEND_HEIGHT),
        ]
        self.height = max(ceil(bottom + footer - 1e-6), HEIGHT)

    def _place_runs(self, bottom: float) -> float:
        """The lanes share what room the headings leave, or take more. Returns where they end."""
        least = [self._least_height(part) for part in self._parts]
        taken = sum(words.heading(self._runs, n, RUN_GAP)[1] for n in range(len(least)))
        stretch, top = max((bottom - taken + RUN_GAP) / sum(least), 1), 0.0
        for number, height in enumerate(least):
            shapes, below = words.heading(self._runs, number, top)
            # The grid of the axis is not to run through the words.
            self._shapes += [Box(Style(fill="paper"), Area(0, top, WIDTH, below - top)), *shapes]
            self._tops.append(top)
            self._blocks.append(Area(LANES_LEFT, below, LANES_WIDTH, height * stretch))
            top = self._blocks[-1].bottom + RUN_GAP
        return top - RUN_GAP

    def _least_height(self, part: RunLanes) -> float:
        of_cores = (sum(self._pitches(lanes, MIN_LANE_PITCH)) for lanes in part.lanes.values())
        return max(of_cores, default=0)

    def _has_work(self, lane: int) -> bool:
        return len(self._builder.lanes[lane].work.starts) > 0

    def _pitches(self, lanes: dict[str, int], pitch: float) -> list[float]:
        """A pipe that only passes flags or barriers needs little room."""
        return [pitch if self._has_work(lane) else IDLE_LANE_PITCH for lane in lanes.values()]

    def chart(self) -> Chart:
        estimates, has_overview = self._runs.estimates, len(self._cores) > 1
        pages = [self._core_page(core) for core in self._cores]
        events = Events(
            np.concatenate([each.start_us for each in estimates]),
            np.concatenate([each.end_us for each in estimates]),
            self._event_lanes,
            np.searchsorted(self._cores, np.concatenate([each.core for each in estimates])),
        )
        return Chart(
            self._area,
            max(each.duration_us or 0 for each in estimates),
            self._builder.first_events,
            events,
            self._builder.lanes,
            self._builder.kinds,
            [*pages, self._overview()] if has_overview else pages,
            (WIDTH - MARGIN, self._legend_y),
        )

    def _core_page(self, core: int) -> Page:
        shapes: list[Shape] = []
        areas: dict[int, Area] = {}
        for part, block in zip(self._parts, self._blocks, strict=True):
            lanes = part.lanes.get(core, {})
            if part.lanes and not lanes:
                text = tr("Core {core} does nothing in this run.", core=core)
                shapes.append(Label(SMALL._replace(align="center"), block.centre, text))
            for (pipe, lane), area in zip(
                lanes.items(), self._lane_areas(lanes, block), strict=True
            ):
                areas[lane] = area
                shapes += _lane_label(pipe, area)
        arrows = [part.in_cores.get(core, _NO_ARROWS) for part in self._parts]
        return self._page(tr("core {core}", core=core), core, shapes, areas, arrows)

    def _lane_areas(self, lanes: dict[str, int], block: Area) -> Iterator[Area]:
        working = sum(map(self._has_work, lanes.values()))
        spare = block.height - IDLE_LANE_PITCH * (len(lanes) - working)
        top = block.y
        for pitch in self._pitches(lanes, min(spare / max(working, 1), MAX_LANE_PITCH)):
            gap = pitch * LANE_GAP_SHARE
            yield block._replace(y=top + gap / 2, height=pitch - gap)
            top += pitch

    def _overview(self) -> Page:
        """A group of lanes for each core or, if those would be too thin, for each pipe."""
        shapes: list[Shape] = []
        areas: dict[int, Area] = {}
        for part, block in zip(self._parts, self._blocks, strict=True):
            working = [
                (core, pipe, lane)
                for core, lanes in part.lanes.items()
                for pipe, lane in lanes.items()
                if self._has_work(lane)
            ]
            by_core = block.height >= MIN_CORE_PITCH * len({core for core, _, _ in working})
            groups: dict[int, list[int]] = {}
            for core, pipe, lane in working:
                groups.setdefault(core if by_core else PIPES.index(pipe), []).append(lane)
            top, height = block.y, (block.height - GROUP_GAP * len(groups)) / max(len(working), 1)
            for key, lanes in sorted(groups.items()):
                area = block._replace(y=top + GROUP_GAP / 2, height=height * len(lanes))
                areas |= {
                    n: area._replace(y=area.y + row * height, height=height)
                    for row, n in enumerate(lanes)
                }
                shapes += self._core_label(key, area) if by_core else _pipe_label(PIPES[key], area)
                top += area.height + GROUP_GAP
            # A pipe with no work takes no room. Its flags are shown on another of its core.
            for core, _, lane in working:
                areas |= {n: areas[lane] for n in part.lanes[core].values() if n not in areas}
        arrows = [part.between_cores for part in self._parts]
        return self._page(tr("all cores"), None, shapes, areas, arrows)

    def _core_label(self, core: int, area: Area) -> list[Shape]:
        tip, link = tr("Click to see this core alone."), ("page", self._cores.index(core))
        return [
            Box(Style(), area._replace(x=0, width=LANES_LEFT), tip, link),
            Label(_PIPE, (MARGIN, area.centre[1]), tr("core {core}", core=core)),
        ]

    def _page(
        self,
        name: str,
        core: int | None,
        shapes: list[Shape],
        areas: dict[int, Area],
        arrows: list[Arrows],
    ) -> Page:
        finishes = [
            (each.duration_us, block.y, block.bottom)
            for each, block in zip(self._runs.estimates, self._blocks, strict=True)
            if each.duration_us
        ]
        sources, targets, is_critical = map(np.concatenate, zip(*arrows, strict=True))
        are_placed = np.isin(self._event_lanes[[sources, targets]], list(areas)).all(axis=0)
        joined = Arrows(sources[are_placed], targets[are_placed], is_critical[are_placed])
        shapes = [*self._shapes, *shapes]
        for estimate, top in zip(self._runs.estimates, self._tops, strict=True):
            shapes.append(words.corner(estimate, name if len(self._cores) > 1 else "", top))
        return Page(name, core, shapes, areas, joined, finishes)


def _pipe_label(pipe: str, area: Area) -> list[Shape]:
    """For the same pipe of many cores."""
    if area.height < 2 * words.LINE_HEIGHT:
        return _lane_label(pipe, area)
    note = shortened(tr("a row per core"), SMALL, LANES_LEFT - MARGIN)
    return [*_lane_label(pipe, area, -7), Label(SMALL, (MARGIN, area.centre[1] + 8), note)]


def _lane_label(pipe: str, area: Area, lower_by: float = 0) -> list[Shape]:
    y, x = area.centre[1] + lower_by, MARGIN + text_width(pipe, _PIPE) + 5
    return [
        Label(_PIPE, (MARGIN, y), pipe),
        Label(SMALL, (x, y), shortened(PIPE_JOBS[pipe], SMALL, LANES_LEFT - x - 4)),
        Line(Style(ink="rule", line=0.6), ((area.x, area.bottom), (area.right, area.bottom))),
    ]
