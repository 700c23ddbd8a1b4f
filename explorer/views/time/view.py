"""The time view."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np

from explorer.analysis.time.estimate import Estimate
from explorer.errors import ExplorerError, as_float, fold
from explorer.messages import sentences, tr
from explorer.render.chart import WHOLE_RUN, Chart, Framing, ShownChart
from explorer.render.chart_shapes import MIN_WINDOW_US
from explorer.render.scene import HEIGHT, WIDTH, Scene, SceneBuilder
from explorer.trace.findings import Finding
from explorer.views.overview import MAIN, card
from explorer.views.subject import Subject
from explorer.views.time.layout import Layout
from explorer.views.time.runs import Runs, runs_of
from explorer.views.time.ub_row import ub_row
from explorer.views.time.words import LANES_LEFT, MARGIN, Captions
from explorer.views.timeline import Timeline
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register


@register
@dataclass(frozen=True)
class TimeView(TraceView):
    """Its steps are instructions at every granularity."""

    name = "time"
    label = tr("Time")
    advice = tr("Scroll to zoom, drag to pan, click for the line.")
    rank = 52

    framing: Framing = WHOLE_RUN

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return isinstance(subject.source, Estimate | Runs)

    @property
    def runs(self) -> Runs:
        return self.subject.shared(runs_of)

    @property
    def estimate(self) -> Estimate:
        return self.runs.estimates[self.runs.chosen]

    @property
    def chart(self) -> ShownChart | None:
        if not any(each.duration_us for each in self.runs.estimates):
            return None
        chart, steps = self.subject.shared(_chart), self.subject.shared(_steps)
        other_steps = self.subject.shared(_other_steps)
        return ShownChart(chart, self.runs.chosen, steps, self.framing, other_steps)

    @property
    def height(self) -> int:
        return self.subject.shared(_layout).height if self.chart else HEIGHT

    @property
    def height_above_listing(self) -> int:
        return self.height

    def of_run(self, number: int) -> Self:
        """The same picture, with the steps and the source of another of its runs."""
        runs = replace(self.runs, chosen=number)
        return replace(self, subject=Subject(runs, self.subject.listing, self.subject.also_offer))

    def framed(self, core: object = None, between_us: object = None) -> Self:
        """With the lanes of a core, or of "all", and with only a part of the time."""
        if not (shown := self.chart):
            return self
        framing = self.framing
        if core is not None:
            framing = framing._replace(page=_page_of(shown.chart, core))
        if between_us is not None:
            framing = Framing(framing.page, *_checked_times(between_us, shown.chart.duration_us))
        return replace(self, framing=framing)

    def timeline(self, by: str) -> Timeline:
        return self.subject.shared(_timeline)

    def step_of(self, finding: Finding, by: str) -> int:
        return super().step_of(finding, self.by)

    def opening_step(self, by: str) -> int:
        """What stopped the run, or else the first work in view, on the core that finishes last."""
        estimate, shown, (page, start_us, _) = self.estimate, self.chart, self.framing
        if (stop := super().opening_step(by)) or not (shown and estimate.duration_us):
            return stop
        core = None if page is None else shown.chart.pages[page].core
        core = estimate.core[estimate.critical_path[-1]] if core is None else core
        first = np.argmax(estimate.is_work & (estimate.core == core) & (estimate.end_us > start_us))
        return self.timeline(by).first_step(int(first))

    def still_step(self, by: str) -> int:
        return self.opening_step(by)

    def scene_of(self, by: str, steps: range) -> Scene:
        return replace(super().scene_of(self.by, steps), chart=self.chart)

    def draw_surroundings(self, builder: SceneBuilder, now: Position) -> None:
        """There are none."""

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        estimate, runs = self.estimate, self.runs
        if not self.chart:
            title = tr("Nothing takes any time") if estimate.known else tr("No estimate of time")
            builder.show(
                "card", card(title, estimate.summary, False, MAIN._replace(width=WIDTH - 8))
            )
            builder.show("ub", ub_row(self.trace, MARGIN, LANES_LEFT, 4) if runs.shows_ub else ())
        if now.instruction and estimate.known:
            core = tr("Core {core}.", core=now.core) if self.trace.cores > 1 else ""
            caption = sentences(core, self.subject.shared(_captions).of(now.instruction))
        else:
            caption = now.caption()
        if len(runs.names) > 1:
            caption = tr("{name}: {text}", name=runs.names[runs.chosen], text=caption)
        builder.end_step(caption, len(now.steps))


def _page_of(chart: Chart, core: object) -> int:
    cores = [page.core for page in chart.pages]
    if isinstance(core, str) and fold(core) == "all":
        return len(cores) - 1
    if isinstance(core, Integral) and core in cores:
        return cores.index(int(core))
    raise ExplorerError(
        tr(
            'core must be "all" or the number of a core that ran, such as {first}, not {value}.',
            first=cores[0],
            value=repr(core),
        )
    )


def _checked_times(times: object, duration_us: float) -> tuple[float, float]:
    if isinstance(times, tuple | list) and len(times) == 2:
        start_us, end_us = as_float(times[0]), min(as_float(times[1]), duration_us)
        if start_us >= 0 and end_us - start_us >= MIN_WINDOW_US:
            return start_us, end_us
    raise ExplorerError(
        tr(
            "between_us must be a start and an end from 0 to {duration:.3f}, at least {least} "
            "apart, not {value}.",
            duration=duration_us,
            least=MIN_WINDOW_US,
            value=repr(times),
        )
    )


def _timeline(subject: Subject) -> Timeline:
    return subject.snapshot.timeline(TimeView.by).with_longer_windows(4)


def _layout(subject: Subject) -> Layout:
    return Layout(subject.shared(runs_of))


def _chart(subject: Subject) -> Chart:
    return subject.shared(_layout).chart()


def _steps(subject: Subject) -> list[int]:
    count = min(len(TimeView(subject).estimate.start_us), subject.snapshot.length)
    return subject.snapshot.timeline(TimeView.by).first_steps()[:count]


def _other_steps(subject: Subject) -> dict[int, tuple[int, int]]:
    """The source pane shows the core of a fault, which need not be the last that ran."""
    view, snapshot, chart = TimeView(subject), subject.snapshot, subject.shared(_chart)
    cores = {row: faults[0].core for row, faults in snapshot.faults.items()}
    if snapshot.has_closing_step:
        cores.setdefault((snapshot.length, 0), snapshot.closing_core)
    pages = {page.core: number for number, page in enumerate(chart.pages)}
    timeline, first_event = view.timeline(view.by), chart.first_events[view.runs.chosen]
    found = {}
    for (position, within), core in cores.items():
        if core in pages:
            earlier = np.flatnonzero(view.estimate.core[:position] == core)
            event = min(first_event + int(earlier.max(initial=0)), len(chart.events.starts) - 1)
            found[timeline.first_step(position) + within] = pages[core], event
    return found


def _captions(subject: Subject) -> Captions:
    return Captions(TimeView(subject).estimate)
