"""The tiling view."""

from explorer.engine.moves import execute
from explorer.kernels.broadcast.ops import BroadcastRun
from explorer.messages import sentences, tr
from explorer.render.scene import HEIGHT, SceneBuilder
from explorer.views.subject import Subject
from explorer.views.tiling.cores import SLOT_GROUP, TilingPicture
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register


@register
class TilingView(TraceView):
    """It needs the whole picture, so it has neither the buffers at its side nor the listing."""

    name = "tiling"
    label = tr("Tiling")
    advice = tr("Click a core to go to it, or a tile for its blocks.")
    rank = 10

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return isinstance(subject.run, BroadcastRun)

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return True

    @property
    def height(self) -> int:
        return HEIGHT

    def draw_surroundings(self, builder: SceneBuilder, now: Position) -> None:
        if not now.instruction:
            self.draw_overview(builder, now)

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        if not (instruction := now.instruction):
            builder.clear(SLOT_GROUP)
            self.draw_card(builder, now)
            return
        replay, first_step = self.snapshot.replay, self.timeline(now.by).first_step
        with replay.undone_afterwards(instruction) as memory:
            execute(instruction.moves, memory)
            caption = self.subject.shared(TilingPicture).show(
                builder, instruction, memory, now.live, first_step
            )
        core = tr("Core {core}.", core=instruction.core)
        builder.end_step(sentences(core, caption or now.caption()), len(now.steps))
