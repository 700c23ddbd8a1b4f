"""How full UB is, as a row over a run's lanes."""

from explorer.analysis.compare.usage import buffer_uses
from explorer.messages import tr
from explorer.render.capacity_bar import capacity_bar
from explorer.render.shapes import TEXT, Area, Label, Shape
from explorer.text import size_text
from explorer.trace.trace import Trace

UB_ROW_HEIGHT = 26
BAR_WIDTH, OVERFLOW_WIDTH = 540, 70
_NAME = TEXT._replace(bold=True)


def ub_row(trace: Trace, name_x: float, bar_x: float, top: float) -> list[Shape]:
    """The bar's box is the capacity, and keeps its place whatever the tensors need."""
    use, y = buffer_uses(trace).get("UB"), top + 11
    if use is None or not use.capacity_bytes or use.usable_bytes is None:
        return []
    holes = {"needed": size_text(use.needed_bytes), "usable": size_text(use.usable_bytes)}
    figures, ink = tr("{needed} of {usable} usable", **holes), "ink"
    if use.is_past_usable:
        figures = tr("✗ {needed}, but {usable} is usable", **holes)
        ink = "error" if use.overflows else "warning"
    box = Area(bar_x, y - 8, BAR_WIDTH, 16)
    limit_x = box.right + OVERFLOW_WIDTH
    return [
        Label(_NAME, (name_x, y), "UB"),
        *capacity_bar(
            "UB", use.needed_bytes, use.segments, use.capacity_bytes, use.usable_bytes, box, limit_x
        ),
        Label(TEXT._replace(ink=ink, size=12), (limit_x + 8, y), figures),
    ]
