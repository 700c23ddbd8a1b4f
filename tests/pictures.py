"""Reading a scene back, as a viewer would."""

import re
from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg

from explorer.render.figure import shapes_figure
from explorer.render.shapes import Box, Label
from explorer.views.catalog import open_view


def bare_view(trace, name="memory"):
    """As in a lab: with no listing under the picture."""
    return open_view(trace, name, listing=False)


def picture(view, by, step):
    step %= len(view.timeline(by))
    return view.scene(by, step).shapes(step)


def cells(shapes, buffer="UB"):
    """The area and tip of each cell of memory, by address."""
    boxes = [shape for shape in shapes if isinstance(shape, Box)]
    found = [(re.match(rf"{buffer} (0x\w+)", box.tip), box) for box in boxes]
    return {int(match[1], 16): (box.area, box.tip) for match, box in found if match}


def outlined(shapes, style):
    """The addresses of the cells that are framed in this style."""
    centres = [s.area.centre for s in shapes if isinstance(s, Box) and s.style == style]
    return sorted(
        address
        for address, (area, _) in cells(shapes).items()
        if any(area.x < x < area.right and area.y < y < area.bottom for x, y in centres)
    )


def assert_legible(shapes, height=410):
    """No text is clipped or touches other text, by matplotlib's own measure of the glyphs."""
    figure = shapes_figure([shape for shape in shapes if isinstance(shape, Label)], height)
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [(t.get_text(), t.get_window_extent(renderer).padded(-1)) for t in figure.axes[0].texts]
    for text, box in texts:
        assert min(box.x0, box.y0, figure.bbox.x1 - box.x1, figure.bbox.y1 - box.y1) >= 0, text
    spans = [(text, *box.extents.tolist()) for text, box in texts]
    for (a, ax0, ay0, ax1, ay1), (b, bx0, by0, bx1, by1) in combinations(spans, 2):
        assert ax1 <= bx0 or bx1 <= ax0 or ay1 <= by0 or by1 <= ay0, (a, b)
