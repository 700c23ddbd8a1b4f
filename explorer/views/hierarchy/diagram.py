"""The diagram of an architecture's buffers and the paths between them."""

from collections.abc import Collection

from explorer.hardware.arch import Arch
from explorer.hardware.buffers import PURPOSE
from explorer.hardware.paths import WHY_UNCONFIRMED, DataPath
from explorer.messages import tr
from explorer.render.legend import legend_places
from explorer.render.shapes import Area, Box, Label, Line, Point, Shape, Style, arrow
from explorer.text import labelled, size_text, with_remark

# The layout, on a 100 × 100 grid. L0C → L1 runs back through the gap in the middle column.
_MIDDLE = {"L0A": 7, "ScaleLeft": 18, "Bias": 29, "FBuffer": 45, "ScaleRight": 56, "L0B": 67}
_NODES = {
    "GM": Area(0, 6, 11, 93),
    "L1": Area(22, 13, 15, 58),
    "UB": Area(22, 84, 15, 15),
    "L0C": Area(85, 7, 15, 69.5),
    **{name: Area(47, y, 28, 9.5) for name, y in _MIDDLE.items()},
}
_ROUTES: dict[tuple[str, str], tuple[Point, ...]] = {
    ("GM", "UB"): ((11, 88.5), (22, 88.5)),
    ("UB", "GM"): ((22, 95.5), (11, 95.5)),
    ("UB", "UB"): ((37, 92), (43, 92), (43, 97.5), (37, 97.5)),
    ("GM", "L1"): ((11, 37), (22, 37)),
    ("L1", "GM"): ((22, 47), (11, 47)),
    ("UB", "L1"): ((26, 84), (26, 71)),
    ("L1", "UB"): ((33, 71), (33, 84)),
    ("GM", "L0A"): ((11, 9.5), (47, 9.5)),
    ("GM", "L0B"): ((11, 74.6), (47, 74.6)),
    **{("L1", name): ((37, y + 4.75), (47, y + 4.75)) for name, y in _MIDDLE.items()},
    ("L1", "L0A"): ((37, 14.4), (47, 14.4)),
    ("L1", "L0B"): ((37, 69.4), (47, 69.4)),
    **{(name, "L0C"): ((75, y + 4.75), (85, y + 4.75)) for name, y in _MIDDLE.items()},
    ("L0C", "L1"): ((85, 41.75), (37, 41.75)),
    ("L0C", "GM"): ((92.5, 7), (92.5, 1), (5.5, 1), (5.5, 6)),
    ("L0C", "UB"): ((92.5, 76.5), (92.5, 87), (37, 87)),
}
# Where a pipe's name goes, if not just above the middle of the path's last segment.
_PIPE_LABEL_AT: dict[tuple[str, str], Point] = {
    ("UB", "UB"): (45, 94.8),
    ("UB", "L1"): (21.5, 80),
    ("L1", "UB"): (37.5, 80),
    ("GM", "L0A"): (16.5, 7.4),
    ("GM", "L0B"): (16.5, 72.5),
    ("L0C", "L1"): (80, 39.7),
    ("L0C", "GM"): (49, 3.6),
}


def hierarchy(
    arch: Arch, active: Collection[tuple[str, str]], area: Area, detailed: bool
) -> list[Shape]:
    """`active` has the (source, target) pairs to light. `detailed` adds sizes and pipes."""

    def placed(point: Point) -> Point:
        x, y = point
        return round(area.x + x * area.width / 100), round(area.y + y * area.height / 100)

    shapes: list[Shape] = []
    for path in filter(None, (arch.path(*ends) for ends in _ROUTES)):
        ends = (path.source, path.target)
        points = [placed(point) for point in _ROUTES[ends]]
        shapes += _path(path, points, ends in active, detailed)
        if detailed:
            style = Style(
                ink="read" if ends in active else "soft", size=12, align="center", layer=3
            )
            shapes.append(Label(style, placed(_pipe_label_at(ends)), path.pipe))
    lit = {name for ends in active for name in ends}
    for name, node in _NODES.items():
        (x0, y0), (x1, y1) = placed((node.x, node.y)), placed((node.right, node.bottom))
        shapes += _node(arch, name, Area(x0, y0, x1 - x0, y1 - y0), name in lit, detailed)
    return shapes


def _pipe_label_at(ends: tuple[str, str]) -> Point:
    (x0, y0), (x1, _) = _ROUTES[ends][-2:]
    return _PIPE_LABEL_AT.get(ends, ((x0 + x1) / 2, y0 - 2.3))


def _path(path: DataPath, points: list[Point], lit: bool, detailed: bool) -> list[Shape]:
    dash = () if path.confirmed else (3, 3)
    style = Style(ink="soft", line=1.3 if detailed else 1, dash=dash)
    if lit:
        style = Style(ink="read", line=3, dash=dash, layer=2)
    tip: str = tr(
        "{path}: {carrier}, on pipe {pipe}", path=path, carrier=path.carrier, pipe=path.pipe
    )
    if not path.confirmed:
        tip += "\n" + tr("Unconfirmed: {reason}", reason=WHY_UNCONFIRMED[path.support])
    (x0, y0), (x1, y1) = points[-2:]
    reach = Area(min(x0, x1) - 3, min(y0, y1) - 3, abs(x1 - x0) + 6, abs(y1 - y0) + 6)
    return [*arrow(style, *points, head=(7 if detailed else 5) + 2 * lit), Box(Style(), reach, tip)]


def _node(arch: Arch, name: str, area: Area, lit: bool, detailed: bool) -> list[Shape]:
    capacity = arch.capacity(name)
    size = (
        tr("off chip")
        if name == "GM"
        else tr("unknown")
        if capacity is None
        else size_text(capacity)
    )
    if name != "GM" and arch.buffer(name).status == "unconfirmed":
        size += "?"
    frame = (
        Style(fill="lit", ink="read", line=2, layer=1) if lit else Style("idle", "soft", layer=1)
    )
    text = Style(ink="ink", size=15 if detailed else 11, align="center", bold=detailed, layer=3)
    if capacity == 0:
        size, frame, text = tr("absent"), Style(ink="rule", dash=(2, 2)), text._replace(ink="soft")
    shapes: list[Shape] = [Box(frame, area, labelled(with_remark(name, size), PURPOSE[name]))]
    (x, y), small = area.centre, text._replace(size=12, bold=False)
    if not detailed:
        return [*shapes, Label(text, (x, y), name)]
    if name in _MIDDLE:
        text = text._replace(size=13, align="left")
        shapes.append(Label(text, (area.x + 6, y), name))
        return [*shapes, Label(small._replace(align="right"), (area.right - 5, y), size)]
    return [*shapes, Label(text, (x, y - 9), name), Label(small, (x, y + 10), size)]


def path_legend(x: float, y: float) -> list[Shape]:
    keys = (
        (tr("path, with its pipe"), Style(ink="soft", line=1.3)),
        (tr("unconfirmed path"), Style(ink="soft", line=1.3, dash=(3, 3))),
        (tr("in use at this step"), Style(ink="read", line=3)),
    )
    shapes: list[Shape] = []
    places = legend_places((name for name, _ in keys), Area(x, y, 24, 0))
    for (_, style), (swatch, label) in zip(keys, places, strict=True):
        shapes += [Line(style, ((swatch.x, y), (swatch.right, y))), label]
    return shapes
