"""The hierarchy view."""

from explorer.messages import tr
from explorer.render.legend import box_legend
from explorer.render.scene import HEIGHT, SceneBuilder
from explorer.render.shapes import Area, Shape, Style
from explorer.trace.findings import Finding
from explorer.views.hierarchy.device import BesideDevice
from explorer.views.hierarchy.diagram import hierarchy, path_legend
from explorer.views.hierarchy.occupancy import occupancy
from explorer.views.overview import active_paths, buffers_heading
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register

_DIAGRAM, _BARS = Area(4, 28, 556, 354), Area(586, 26, 370, 354)
_BARS_ABOVE_DEVICE, _DEVICE = Area(586, 24, 370, 200), Area(586, 232, 370, 154)
_LEGEND_Y = HEIGHT - 11


@register
class HierarchyView(TraceView):
    """The buffers and paths that other views have at their side, given the whole picture."""

    name = "hierarchy"
    label = tr("Hierarchy")
    advice = tr("Hover over a bar or a path for its figures.")
    rank = 60

    @property
    def findings(self) -> list[Finding]:
        source = self.subject.source
        return super().findings + (source.findings() if isinstance(source, BesideDevice) else [])

    def draw_surroundings(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_call(builder, now, _DIAGRAM.right)
        legends = [*path_legend(_DIAGRAM.x, _LEGEND_Y), *_bar_legend(_BARS.x, _LEGEND_Y)]
        builder.show("titles", [*legends, buffers_heading(self.trace, now.core, _BARS)])
        self.draw_listing_below(builder, now)

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        arch, source, bars = self.trace.arch, self.subject.source, _BARS
        if isinstance(source, BesideDevice):
            builder.show("device", source.shapes(now.live, _DEVICE))
            bars = _BARS_ABOVE_DEVICE
        builder.show("bars", occupancy(arch, now.live, bars, 13))
        paths = active_paths(now.instruction)
        builder.show("diagram", hierarchy(arch, paths, _DIAGRAM, detailed=True))
        builder.end_step(now.caption(), len(now.steps))


def _bar_legend(x: float, y: float) -> list[Shape]:
    names = {"tensor0": tr("a tensor"), "reserved": tr("reserved"), "overflow": tr("past the end")}
    keys = ((name, Style(fill=paint, ink="soft")) for paint, name in names.items())
    return box_legend(keys, Area(x, y - 7, 20, 14))
