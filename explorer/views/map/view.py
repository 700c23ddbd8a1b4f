"""The map view."""

from functools import lru_cache

import numpy as np

from explorer.analysis.space.buffers import Space
from explorer.analysis.space.usage import Usage
from explorer.messages import sentences, tr
from explorer.render.scene import SceneBuilder
from explorer.views.map.axis import CoreTimes
from explorer.views.map.picture import CoreMap
from explorer.views.overview import GROUP, card
from explorer.views.subject import Subject
from explorer.views.time.runs import runs_of
from explorer.views.timeline import Timeline
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register

WINDOW_FACTOR = 2


@register
class MapView(TraceView):
    """It shows the core of the instruction at hand, and opens on the busiest."""

    name = "map"
    label = tr("Map")
    advice = tr("Addresses against time. Click a read, a write or a name.")
    rank = 53

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return isinstance(subject.source, Usage)

    def timeline(self, by: str) -> Timeline:
        return super().timeline(by).with_longer_windows(WINDOW_FACTOR)

    def opening_step(self, by: str) -> int:
        """What stopped the run, or else the first instruction of the busiest core."""
        maps, source = self.subject.shared(_Maps), self.subject.source
        cores = source.cores if isinstance(source, Usage) else maps.space.busiest_cores()
        own = np.flatnonzero(np.isin(maps.core_of, cores[:1]))
        first = self.timeline(by).first_step(int(own[0])) if len(own) else 0
        return super().opening_step(by) or first

    def still_step(self, by: str) -> int:
        return self.opening_step(by)

    def draw_overview(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_call(builder, now)

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        picture = self.subject.shared(_Maps).of_core(now.core, now.by)
        if picture is None:
            for slot in ("map", "close_up", "now"):
                builder.show(slot, ())
            error = next((each.message for each in now.findings if each.severity == "error"), "")
            builder.show((GROUP, "card"), card(tr("No tensor is on chip"), error, bool(error)))
        else:
            picture.show(builder, now.number, now.instruction)
        when = picture.times.when(now.number) if picture and now.instruction else ""
        builder.end_step(sentences(self.caption_with_cores(now), when), len(now.steps))


class _Maps:
    def __init__(self, subject: Subject) -> None:
        self._subject, snapshot = subject, subject.snapshot
        self.space = Space(snapshot.trace, snapshot.instructions, snapshot.lifetimes)
        self.core_of = np.array([each.core for each in snapshot.instructions], int)
        self.of_core = lru_cache(maxsize=64)(self._of_core)

    def _of_core(self, core: int, by: str) -> CoreMap | None:
        """None if the core has nothing on chip."""
        if not (buffers := [each for each in self.space.buffers(core) if each.is_used]):
            return None
        runs = self._subject.shared(runs_of)
        times = CoreTimes(np.flatnonzero(self.core_of == core), runs.estimates[runs.chosen])
        return CoreMap(self._subject.snapshot, buffers, times, by)
