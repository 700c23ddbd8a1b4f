"""A chart: lanes of spans on an axis of time. Unlike shapes, it can be drawn at any zoom.

An *event* is an instruction of one of the chart's runs. They are numbered from run to run.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.render.shapes import Area, Point, Shape

Times = NDArray[np.float64]  # in microseconds
Numbers = NDArray[np.int64]
Switches = NDArray[np.bool_]


class Kind(NamedTuple):
    """What many spans have in common."""

    texts: tuple[str, ...]  # a span shows the first that fits
    tip: str


class Spans(NamedTuple):
    """In the order of time, and none overlaps another."""

    starts: Times
    ends: Times
    events: Numbers
    kinds: Numbers

    def take(self, chosen: Numbers | Switches) -> "Spans":
        return Spans(
            self.starts[chosen], self.ends[chosen], self.events[chosen], self.kinds[chosen]
        )


class Lane(NamedTuple):
    name: str
    paint: str
    work: Spans
    tails: Spans  # of work that is still completing when the next has started
    stalls: Spans
    critical: Spans


class Events(NamedTuple):
    starts: Times
    ends: Times
    lanes: Numbers
    pages: Numbers  # the page of each one's core


class Arrows(NamedTuple):
    """Each goes from the end of one event to the start of another."""

    sources: Numbers
    targets: Numbers
    is_critical: Switches


class Page(NamedTuple):
    """Some of the lanes, and the shapes around them, which do not move with the zoom."""

    name: str
    core: int | None  # None if it has them all
    shapes: list[Shape]
    areas: dict[int, Area]  # by lane
    arrows: Arrows
    finishes: list[tuple[float, float, float]]  # when each run ends, and the top and bottom of it


class Framing(NamedTuple):
    """The part of a chart that is on show. With no page, it is that of the current event."""

    page: int | None = None
    start_us: float = 0
    end_us: float | None = None


WHOLE_RUN = Framing()


@dataclass(frozen=True, eq=False)
class Chart:
    area: Area  # of all the lanes; the axis goes under it
    duration_us: float
    first_events: list[int]  # of each run
    events: Events
    lanes: list[Lane]
    kinds: list[Kind]
    pages: list[Page]
    note_at: Point


class ShownChart(NamedTuple):
    """A chart in a view whose steps are those of one of its runs."""

    chart: Chart
    run: int
    steps: list[int]  # of each of the run's events
    framing: Framing
    # For each step that is no instruction, as a fault's: its core's page, and the nearest event.
    other_steps: dict[int, tuple[int, int]]
