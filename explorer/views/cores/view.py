"""The cores view."""

from explorer.messages import sentences, tr
from explorer.render.scene import SceneBuilder
from explorer.views.cores.picture import CoresPicture
from explorer.views.cores.writers import WrittenTensors
from explorer.views.subject import Subject
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register

CODES_BETWEEN_CORES = ("deadlock", "race")


@register
class CoresView(TraceView):
    """The lanes of the cores take the place of the buffers at its side."""

    name = "cores"
    label = tr("Cores")
    advice = tr("GM, by the core that wrote it. Click a part or a lane.")
    rank = 55

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return subject.has_trace and subject.snapshot.trace.cores > 1

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        """If all its errors are between cores, or it has a race and no error."""
        faults = [each for each in subject.snapshot.findings if each.severity == "error"]
        faults = faults or [each for each in subject.snapshot.findings if each.code == "race"]
        return bool(faults) and all(each.code in CODES_BETWEEN_CORES for each in faults)

    def opening_step(self, by: str) -> int:
        """What stopped the run, or the first race, or else the largest tensor once it is whole."""
        if stop := super().opening_step(by):
            return stop
        if (main := self.subject.shared(WrittenTensors).main) is None:
            return 0
        races = [max(race.position, race.other or 0) for race in main.races]
        return self.timeline(by).steps_of(min(races, default=main.stores[-1].instruction))[-1]

    def draw_surroundings(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_call(builder, now)
        self.draw_listing_below(builder, now)

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        last_run = now.number if now.instruction else now.number - 1
        picture = self.subject.shared(CoresPicture)
        picture.show(builder, last_run, now.instruction, self.timeline(now.by))
        core = tr("Core {core}.", core=now.core) if now.instruction else ""
        builder.end_step(sentences(core, self.caption_with_cores(now)), len(now.steps))
