"""The map of one core. A long run has a close-up too, of the time around the instruction."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from explorer.analysis.space.buffers import BufferSpace
from explorer.analysis.space.usage import waste_summary
from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.messages import sentences, tr
from explorer.render.scene import HEIGHT, SceneBuilder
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
from explorer.trace.record import Instruction
from explorer.views.map import margin
from explorer.views.map.axis import CoreTimes, TimeAxis
from explorer.views.map.bands import Band, other_bands, tensor_bands
from explorer.views.map.layout import AREA, Panel, panels
from explorer.views.map.marks import BOTH, READ, WRITE
from explorer.views.map.plot import LIMIT, current_shapes, plot_shapes
from explorer.views.subject import Snapshot

MAX_WITHOUT_CLOSE_UP = 1200  # instructions on the core
CLOSE_UP_INSTRUCTIONS, WHOLE_RUN_WIDTH, CLOSE_UP_GAP = 128, 230, 16
_TITLE = TEXT._replace(size=14, bold=True)
_NOTE = SMALL._replace(size=11, align="right")


class CoreMap:
    """Its links lead to steps of the granularity `by`."""

    def __init__(
        self, snapshot: Snapshot, buffers: Sequence[BufferSpace], times: CoreTimes, by: str
    ) -> None:
        self._snapshot, self._buffers, self.times = snapshot, buffers, times
        self._arch, self._timeline = snapshot.trace.arch, snapshot.timeline(by)
        self._panels = panels(
            {each: tensor_bands(each) for each in buffers},
            {each: other_bands(each, self._arch, snapshot.occurrences) for each in buffers},
        )
        self._whole: Sequence[Panel] = self._panels
        self._near: Sequence[Panel] = ()
        if len(times.indices) > MAX_WITHOUT_CLOSE_UP and self._panels[0].form.columns == 1:
            self._whole = [each.strip(0, WHOLE_RUN_WIDTH) for each in self._panels]
            self._near = [each.strip(WHOLE_RUN_WIDTH + CLOSE_UP_GAP) for each in self._panels]
        self._axis = TimeAxis(times, 0, times.total, int(self._whole[0].plot.width))
        self._close_up = lru_cache(maxsize=8)(self._make_close_up)
        self._shapes = [
            self._title(),
            *(shape for panel in self._panels for shape in self._margin(panel)),
            *self._plots(self._whole, self._axis),
            *_legend(),
        ]

    def show(self, builder: SceneBuilder, position: int, instruction: Instruction | None) -> None:
        plots, close_up = [(panel, self._axis) for panel in self._whole], list[Shape]()
        if self._near:
            own = min(int(self.times.indices.searchsorted(position)), len(self.times.indices) - 1)
            axis, close_up = self._close_up(own - own % CLOSE_UP_INSTRUCTIONS)
            plots += [(panel, axis) for panel in self._near]
        builder.show("map", self._shapes)
        builder.show("close_up", close_up)
        marks = (current_shapes(*plot, instruction) for plot in plots if instruction)
        builder.show("now", (shape for each in marks for shape in each))

    def _make_close_up(self, first: int) -> tuple[TimeAxis, list[Shape]]:
        span = self.times.span(slice(first, first + CLOSE_UP_INSTRUCTIONS))
        axis = TimeAxis(self.times, *span, int(self._near[0].plot.width))
        return axis, list(self._plots(self._near, axis))

    def _plots(self, own: Sequence[Panel], axis: TimeAxis) -> Iterator[Shape]:
        for panel in own:
            yield from plot_shapes(panel, axis, self._snapshot, self._link)

    def _link(self, instruction: int) -> tuple[int]:
        return (self._timeline.first_step(instruction),)

    def _title(self) -> Shape:
        text = waste_summary([use for each in self._buffers for use in each.tensors])
        if any(each.severity == "error" for each in self._snapshot.findings):
            text = sentences(tr("The run has errors."), text)
        if self._snapshot.trace.cores > 1:
            text = tr("Core {core}: {summary}", core=self._buffers[0].core, summary=text)
        return Label(_TITLE, (AREA.x, 33), shortened(text, _TITLE, AREA.width))

    def _margin(self, panel: Panel) -> Iterator[Shape]:
        yield from margin.heading(panel, self._arch, self._whole[0].plot.width)
        yield from margin.rules(panel)
        for band, area in margin.lines(panel):
            yield Box(Style(), area, margin.band_tip(panel, band), self._first_use(panel, band))
            yield from margin.line_shapes(panel, band, area)
        if panel.is_lowest:
            title = tr("estimated time") if self.times.is_estimate else tr("instruction order")
            text = shortened(title, _NOTE, panel.form.text_width - 14)
            yield Label(_NOTE, (panel.plot.x - 12, panel.plot.bottom + 10), text)
        if self._near and panel is self._panels[0]:
            y, style = panel.plot.y - 8, _NOTE._replace(align="left", bold=True)
            yield Label(style, (self._near[0].plot.x, y), tr("close-up"))

    def _first_use(self, panel: Panel, band: Band) -> tuple[int, ...]:
        lifetimes = (each[0] for part in band.parts for each in part.lifetimes.values())
        since = min((each.start for each in lifetimes), default=0)
        first = panel.buffer.accesses.first(band.start, band.end, range(since, MAX_INSTRUCTIONS))
        return () if first is None else self._link(first)


def _legend() -> Iterator[Shape]:
    x, y = AREA.x, HEIGHT - 9
    for paint, text in (
        (WRITE, tr("write")),
        (READ, tr("read")),
        (BOTH, tr("both")),
        ("idle", tr("allocated")),
        ("untouched", tr("never touched")),
        ("error", tr("usable limit")),
    ):
        if paint == "error":
            yield Line(LIMIT, ((x, y), (x + 16, y)))
        else:
            yield Box(Style(fill=paint, ink="rule"), Area(x, y - 6, 16, 12))
        yield Label(SMALL, (x + 20, y), text)
        x += 32 + text_width(text, SMALL)
    note = tr("Small parts are enlarged, and free space is shrunk.")
    yield Label(_NOTE, (AREA.right, y), shortened(note, _NOTE, AREA.right - x))
