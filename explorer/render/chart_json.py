"""A chart as the browser gets it. static/chart.js reads it back."""

from typing import Any

import numpy as np

from explorer.render import chart_shapes
from explorer.render.chart import Chart, Numbers, Page, Spans, Times
from explorer.render.scene import Row, Scene

TICKS_PER_US = 100_000  # a cycle has about fifty


def chart_json(chart: Chart) -> dict[str, Any]:
    starts, ends, lanes, pages = chart.events
    names = vars(chart_shapes).items()
    return {
        "limits": {
            n: value for n, value in names if n.isupper() and isinstance(value, int | float)
        },
        "styles": {name: style._asdict() for name, style in chart_shapes.STYLES.items()},
        "notes": [str(chart_shapes.COLUMNS_NOTE), str(chart_shapes.ARROWS_NOTE)],
        "noteAt": chart.note_at,
        "ticksPerUs": TICKS_PER_US,
        "area": chart.area,
        "duration": chart.duration_us,
        "firstEvents": chart.first_events,
        "events": _times(starts, ends) | {"lanes": lanes.tolist(), "pages": pages.tolist()},
        "lanes": [(str(each.name), each.paint, *map(_spans, each[2:])) for each in chart.lanes],
        "kinds": [
            {"texts": [(str(t), chart_shapes.width_needed(t)) for t in texts], "tip": str(tip)}
            for texts, tip in chart.kinds
        ],
        "pages": list(map(_page, chart.pages)),
    }


def differences(numbers: Numbers | list[int]) -> list[int]:
    """Each less the one before, which takes fewer digits."""
    listed: list[int] = np.diff(numbers, prepend=0).tolist()
    return listed


def _times(starts: Times, ends: Times) -> dict[str, list[int]]:
    first, last = (np.rint(each * TICKS_PER_US).astype(np.int64) for each in (starts, ends))
    return {"starts": differences(first), "lengths": (last - first).tolist()}


def _spans(spans: Spans) -> dict[str, list[int]]:
    times = _times(spans.starts, spans.ends)
    return times | {"events": differences(spans.events), "kinds": spans.kinds.tolist()}


def _page(page: Page) -> dict[str, Any]:
    sources, targets, is_critical = page.arrows
    return {
        "name": str(page.name),
        "core": page.core,
        "scene": Scene(0, 1, rows=[Row(0, 1, shape) for shape in page.shapes]).to_json(),
        "areas": list(page.areas.items()),
        "sources": differences(sources),
        "targets": differences(targets),
        "isCritical": is_critical.astype(int).tolist(),
        "finishes": page.finishes,
    }
