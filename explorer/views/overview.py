"""What surrounds the main picture: the call, the buffers and the paths."""

from collections.abc import Sequence

from explorer.engine.tensor import Allocation
from explorer.hardware.arch import Arch
from explorer.render.scene import HEIGHT, WIDTH
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Line,
    Shape,
    Style,
    shortened,
    wrapped,
)
from explorer.trace.record import Instruction
from explorer.views.hierarchy.diagram import hierarchy, path_legend
from explorer.views.hierarchy.occupancy import occupancy

MAIN = Area(4, 27, 668, HEIGHT - 27 - 22)
_SIDE = Area(696, 0, WIDTH - 696 - 4, HEIGHT)
_HEADING = TEXT._replace(size=14, bold=True)
_CALL = TEXT._replace(size=15, mono=True)


def overview(
    arch: Arch, owner: str, instruction: Instruction | None, live: Sequence[Allocation], large: bool
) -> dict[str, list[Shape]]:
    """Shapes by slot. They fill the picture if `large`, and its right-hand side if not."""
    moves = instruction.moves if instruction else ()
    active = {(s.tensor.buffer, m.dst.tensor.buffer) for m in moves for s in m.sources}
    if large:
        bars, diagram = Area(586, 26, 370, 354), Area(4, 28, 556, 354)
        titles = [*path_legend(diagram.x, HEIGHT - 11), *_bar_legend(bars.x, HEIGHT - 11)]
    else:
        x, width = _SIDE.x, _SIDE.width
        bars, diagram = Area(x, 22, width, 180), Area(x, 232, width, 172)
        titles = [
            Line(Style(ink="rule"), ((x - 10, 2), (x - 10, HEIGHT - 2))),
            Label(_HEADING, (x, 218), "Data paths"),
        ]
        if not all(path.confirmed for path in arch.paths):
            titles.append(
                Label(SMALL._replace(align="right"), (_SIDE.right, 219), "dashed: unconfirmed")
            )
    heading = shortened(f"Buffers of {owner}", _HEADING, bars.width)
    return {
        "titles": [*titles, Label(_HEADING, (bars.x, 11), heading)],
        "bars": occupancy(arch, live, bars, 13 if large else 12),
        "diagram": hierarchy(arch, active, diagram, detailed=large),
    }


def call_heading(instruction: Instruction | None, width: float) -> list[Shape]:
    if instruction is None:
        return [Label(_HEADING, (MAIN.x, 11), "End of the program")]
    count, call = f"#{instruction.index}", f"{instruction};"
    room = width - 9 * len(count)
    style = _CALL if shortened(call, _CALL, room) == call else _CALL._replace(size=12)
    return [
        Label(style, (MAIN.x, 11), shortened(call, style, room)),
        Label(SMALL._replace(align="right"), (MAIN.x + width, 11), count),
    ]


def card(title: str, text: str, is_error: bool) -> list[Shape]:
    """Stands in for the main picture at a step that has nothing to draw."""
    area, body = MAIN._replace(y=MAIN.y + 8), TEXT._replace(size=15, align="center")
    lines = wrapped(text, body, area.width - 80)[:6]
    x, y = area.centre[0], area.centre[1] - 12 * len(lines)
    return [
        Box(Style(ink="error" if is_error else "rule"), area),
        Label(
            body._replace(size=20, bold=True, ink="error" if is_error else "ink"),
            (x, y - 10),
            title,
        ),
        *(Label(body, (x, y + 24 * (index + 1)), line) for index, line in enumerate(lines)),
    ]


def _bar_legend(x: float, y: float) -> list[Shape]:
    shapes: list[Shape] = []
    for offset, paint, name in (
        (0, "tensor0", "a tensor"),
        (100, "reserved", "reserved"),
        (200, "overflow", "past the end"),
    ):
        shapes.append(Box(Style(fill=paint, ink="soft"), Area(x + offset, y - 7, 20, 14)))
        shapes.append(Label(SMALL, (x + offset + 26, y), name))
    return shapes
