"""The time axis of one core: the estimate if there is one, or else the order of instructions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.time.estimate import Estimate
from explorer.analysis.time.schedule import Times
from explorer.analysis.time.wording import time_text
from explorer.engine.pattern import Offsets
from explorer.messages import tr
from explorer.render.shapes import SMALL, Area, Label, Line, Shape, Style, text_width
from explorer.views.ticks import round_ticks

MIN_MARK_WIDTH, TICK_PITCH = 2, 70
_TICK = SMALL._replace(size=11, align="center")

Columns = tuple[Offsets, Offsets]  # the first column of pixels of each, and the one after its last


class CoreTimes:
    """When the instructions of one core run. With no estimate, each takes one unit of time."""

    def __init__(self, indices: Offsets, estimate: Estimate) -> None:
        self.indices = indices
        self.is_estimate = bool(estimate.known and estimate.end_us[indices].any())
        order = np.arange(len(indices), dtype=np.float64)
        self.starts: Times = estimate.start_us[indices] if self.is_estimate else order
        self.ends: Times = estimate.end_us[indices] if self.is_estimate else order + 1
        self.is_work = estimate.is_work[indices] if self.is_estimate else np.ones_like(order, bool)
        self.total = float(self.ends.max(initial=0)) or 1.0
        # For each n: when the first n have all ended, and the earliest start of any later work.
        self._done = np.append(0, np.maximum.accumulate(self.ends))
        work_starts = np.append(np.where(self.is_work, self.starts, self.total), self.total)
        self._next_work = np.minimum.accumulate(work_starts[::-1])[::-1]

    def of_instructions(self, instructions: Offsets) -> tuple[Times, Times]:
        own = self.indices.searchsorted(instructions)
        return self.starts[own], self.ends[own]

    def of_lifetimes(self, lifetimes: Sequence[range]) -> tuple[Times, Times]:
        """Pipes overlap, so a lifetime reaches from its earliest work to its latest."""
        firsts = self.indices.searchsorted([each.start for each in lifetimes])
        stops = self.indices.searchsorted([each.stop for each in lifetimes])
        ends = np.where(stops < len(self.indices), self._done[stops], self.total)
        return np.minimum(self._done[firsts], self._next_work[firsts]), ends

    def span(self, own: slice) -> tuple[float, float]:
        """That of the work among some of the core's instructions. Flags may lie far from it."""
        is_work = self.is_work[own] if self.is_work[own].any() else slice(None)
        start, end = self.starts[own][is_work].min(), self.ends[own][is_work].max()
        return float(start), float(end if end > start else start + self.total / len(self.indices))

    def when(self, instruction: int) -> str:
        start = float(self.starts[self.indices.searchsorted(instruction)])
        text = tr("This is an estimated {time} into the run.", time=time_text(start))
        return text if self.is_estimate and start else ""


@dataclass(frozen=True)
class TimeAxis:
    """The times from `start` to `end`, over `width` pixels."""

    times: CoreTimes
    start: float
    end: float
    width: int

    def shows(self, starts: Times, ends: Times) -> NDArray[np.bool_]:
        return (starts <= self.end) & (ends >= self.start)

    def columns(self, starts: Times, ends: Times) -> Columns:
        """However short they are, they stay visible."""
        scale = self.width / (self.end - self.start)
        lefts, rights = (
            ((t - self.start) * scale).round().astype(np.int64) for t in (starts, ends)
        )
        lefts = lefts.clip(0, self.width - MIN_MARK_WIDTH)
        return lefts, rights.clip(lefts + MIN_MARK_WIDTH, self.width)

    def instruction_at(self, column: int) -> int:
        """The one that starts nearest to a column of pixels."""
        time = self.start + column * (self.end - self.start) / self.width
        return int(self.times.indices[np.abs(self.times.starts - time).argmin()])

    def ticks(self, plot: Area) -> Iterator[Shape]:
        """Along the bottom of a plot. A label that would touch the one before is left out."""
        length, free_x = self.end - self.start, -np.inf
        for offset in round_ticks(length, max(self.width // TICK_PITCH, 3)):
            x, text = plot.x + round(offset / length * plot.width), self._tick_text(offset)
            half = text_width(text, _TICK) / 2
            centre = min(max(x, plot.x - 4 + half), plot.right + 3 - half)
            if text and centre - half >= free_x:
                free_x = centre + half + 3
                yield Line(Style(ink="soft", layer=2), ((x, plot.bottom), (x, plot.bottom + 3)))
                yield Label(_TICK, (centre, plot.bottom + 10), text)

    def _tick_text(self, offset: float) -> str:
        time, indices = self.start + offset, self.times.indices
        if not self.times.is_estimate:
            return f"#{indices[int(time)]}" if time % 1 == 0 and time < len(indices) else ""
        if offset and self.start:  # Three digits would not tell the times of a close-up apart.
            return f"+{time_text(offset)}"
        return time_text(time) if time else "0"
