"""The matrices view."""

from explorer.analysis.time.shares import CUBE_BUFFERS
from explorer.engine.moves import execute
from explorer.kernels.quantized.run import QuantizedRun
from explorer.messages import tr
from explorer.render.scene import SceneBuilder
from explorer.views.cube.matrices import Matrices, matrix_legend, matrix_shapes
from explorer.views.memory.view import MemoryView
from explorer.views.overview import GROUP, LEGEND, MAIN
from explorer.views.subject import Subject
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register


@register
class MatricesView(TraceView):
    """An instruction whose operands are not matrices is drawn as in the memory view."""

    name = "matrices"
    label = tr("Matrices")
    advice = tr("Hover over a fractal for its rows, columns and address.")
    rank = 20

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        # The peaks are at hand, and spare a vector kernel the search through its instructions.
        uses_cube = subject.has_trace and any(map(subject.snapshot.trace.peak, CUBE_BUFFERS))
        return uses_cube and subject.shared(Matrices).has_matrices

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return isinstance(subject.run, QuantizedRun)

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        instruction, replay = now.instruction, self.snapshot.replay
        panes = self.subject.shared(Matrices).panes(instruction) if instruction else {}
        if not (instruction and panes):
            MemoryView(self.subject).draw(builder, now)
            return
        memory = replay.memory  # A matrix in GM may reach well beyond what is moved.
        with replay.undone_afterwards(instruction):
            execute(instruction.moves, memory)
            shapes = matrix_shapes(panes, memory, MAIN)
        builder.show((GROUP, "matrices"), shapes + matrix_legend(LEGEND))
        builder.end_step(now.caption(), len(now.steps))
