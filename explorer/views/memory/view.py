"""The memory view."""

from explorer.messages import tr
from explorer.render.cells import legend
from explorer.render.scene import SceneBuilder
from explorer.trace.findings import ROOM_CODES, Finding
from explorer.views.memory.grids import MAX_ROW_BYTES
from explorer.views.memory.operands import OperandsPicture
from explorer.views.overview import GROUP, LEGEND, MAIN
from explorer.views.subject import Subject
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register


@register
class MemoryView(TraceView):
    name = "memory"
    label = tr("Memory")
    advice = tr("Click a cell for the origin of its value, or a line to go to it.")
    by = "block"
    rank = 40

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        instruction, replay = now.instruction, self.snapshot.replay
        if not (instruction and any(instruction.accesses())):
            self.draw_card(builder, now)
            return
        marked = [*now.findings, *self._still_misplaced(now)]
        builder.show((GROUP, "legend"), legend(LEGEND))
        with replay.undone_afterwards(instruction, MAX_ROW_BYTES) as memory:
            picture = OperandsPicture(
                builder, self.trace.arch, instruction, memory, now.live, marked, MAIN
            )
            picture.play(now.by, now.steps)

    def _still_misplaced(self, now: Position) -> list[Finding]:
        """Earlier findings about tensors that still lie where they should not."""
        ends = {(each.place[0], each.end, each.allocated_at) for each in now.live}
        return [
            f
            for f in self.subject.shared(_placement_findings)
            if f.core == now.core and (f.buffer, f.address + f.nbytes, f.position) in ends
        ]


def _placement_findings(subject: Subject) -> list[Finding]:
    return [f for f in subject.snapshot.occurrences if f.code in ROOM_CODES]
