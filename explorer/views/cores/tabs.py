"""A bar for each tensor that is written, so that its marks show whatever is in view."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from explorer.analysis.space.byte_sets import of_spans, spans_of
from explorer.engine.overlap import Runs, merged
from explorer.messages import tr
from explorer.render.shapes import SMALL, Area, Box, Label, Shape, Style, shortened
from explorer.views.cores.layout import Page
from explorer.views.cores.tensor_map import unwritten_ink
from explorer.views.cores.writers import WrittenTensor

AREA = Area(4, 48, 620, 10)
MAX_TABS, MIN_MARK_WIDTH, _GAP = 4, 3, 12


def tabs(
    tensors: Sequence[WrittenTensor],
    shown: WrittenTensor,
    page: Page,
    step_at: Callable[[int], int],
) -> Iterator[Shape]:
    """Those around the one that is shown. A click leads to a tensor's last store."""
    first = max(min(tensors.index(shown) - 1, len(tensors) - MAX_TABS), 0)
    visible = tensors[first : first + MAX_TABS]
    pitch = (AREA.width + _GAP) / len(visible)
    for number, each in enumerate(visible):
        bar = AREA._replace(x=AREA.x + number * pitch, width=pitch - _GAP)
        style = SMALL._replace(ink="ink", bold=True) if each is shown else SMALL
        allocation = each.allocation
        shape = " × ".join(f"{size:,}" for size in allocation.shape)
        title = tr(
            "{name}: {shape} {type}", name=allocation.name, shape=shape, type=allocation.dtype
        )
        target = bar._replace(y=bar.y - 20, height=bar.height + 22)
        yield Box(Style(), target, title, (step_at(each.stores[-1].instruction),))
        yield Label(style, (bar.x, bar.y - 11), shortened(title, style, bar.width))
        yield Box(Style(fill="filler"), bar)
        yield from _marks(Style(fill=unwritten_ink(each), layer=1), each.unwritten, each.size, bar)
        yield from _marks(Style(fill="error", layer=2), each.contested, each.size, bar)
        if each is shown:
            in_view = of_spans([(page.start, page.end)])
            yield from _marks(Style(ink="ink", line=1.5, layer=3), in_view, each.size, bar)


def _marks(style: Style, runs: Runs, size: int, bar: Area) -> Iterator[Shape]:
    """Scattered bytes get half the height, so that they are not taken for a solid run."""
    width = int(bar.width)
    lefts = np.minimum(runs.starts * width // size, width - MIN_MARK_WIDTH)
    rights = np.maximum(runs.ends * width // size, lefts + MIN_MARK_WIDTH)
    for left, right in spans_of(merged(lefts, rights)):
        is_solid = np.count_nonzero((lefts >= left) & (lefts < right)) == 1
        height = bar.height if is_solid else bar.height / 2
        yield Box(style, Area(bar.x + left, bar.bottom - height, right - left, height))
