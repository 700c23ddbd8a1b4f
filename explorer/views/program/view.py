"""The program view."""

from explorer.messages import tr
from explorer.render.scene import HEIGHT, WIDTH, SceneBuilder
from explorer.render.shapes import Area
from explorer.views.program.listing import ROW_HEIGHT, Listing
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register


@register
class ProgramView(TraceView):
    """The listing that other views have under them, given the whole picture."""

    name = "program"
    label = tr("Program")
    advice = tr("Arrows are flags, and a dashed red one is missing.")
    rank = 50

    @property
    def height(self) -> int:
        return min(HEIGHT, ROW_HEIGHT * (self.subject.shared(Listing).most_rows + 2))

    def draw_surroundings(self, builder: SceneBuilder, now: Position) -> None:
        """There are none."""

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_listing(builder, now, Area(1, 0, WIDTH - 2, HEIGHT))
        builder.end_step(self.caption_with_cores(now), len(now.steps))
