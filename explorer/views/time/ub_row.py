"""How full UB is, as a row over a run's lanes."""

from explorer.analysis.compare.usage import buffer_uses
from explorer.messages import tr
from explorer.render.capacity_bar import capacity_bar
from explorer.render.shapes import SMALL, TEXT, Area, Label, Shape
from explorer.text import size_text
from explorer.trace.trace import Trace

UB_ROW_HEIGHT = 26
BAR_WIDTH, OVERFLOW_WIDTH = 540, 70
_PAINTS = ("allocated0", "allocated1")  # The usual ones look like the pipes under the bar.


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
    limit_x, limits = box.right + OVERFLOW_WIDTH, (use.capacity_bytes, use.usable_bytes)
    return [
        Label(SMALL, (name_x, y), tr("UB taken")),
        *capacity_bar("UB", use.needed_bytes, use.segments, *limits, box, limit_x, _PAINTS),
        Label(TEXT._replace(ink=ink, size=12), (limit_x + 8, y), figures),
    ]
