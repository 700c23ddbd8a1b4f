"""What surrounds the main picture: the call, the buffers and the paths."""

from collections.abc import Sequence

from explorer.engine.tensor import Allocation
from explorer.messages import tr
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
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace
from explorer.views.hierarchy.diagram import hierarchy
from explorer.views.hierarchy.occupancy import occupancy

MAIN = Area(4, 27, 668, HEIGHT - 27 - 22)
LEGEND = Area(MAIN.x, HEIGHT - 20, MAIN.width, 20)
GROUP = "instruction"  # starts the name of each slot that lasts as long as one instruction
_SIDE = Area(696, 0, WIDTH - 696 - 4, HEIGHT)
_HEADING = TEXT._replace(size=14, bold=True)
_CALL = TEXT._replace(size=15, mono=True)


def side_overview(
    trace: Trace, core: int, instruction: Instruction | None, live: Sequence[Allocation]
) -> dict[str, list[Shape]]:
    """The right-hand side of the picture, by slot."""
    arch, x, width = trace.arch, _SIDE.x, _SIDE.width
    bars, diagram = Area(x, 22, width, 180), Area(x, 232, width, 172)
    titles: list[Shape] = [
        Line(Style(ink="rule"), ((x - 10, 2), (x - 10, HEIGHT - 2))),
        Label(_HEADING, (x, 218), tr("Data paths")),
        buffers_heading(trace, core, bars),
    ]
    if not all(path.confirmed for path in arch.paths):
        note = tr("dashed: unconfirmed")
        titles.append(Label(SMALL._replace(align="right"), (_SIDE.right, 219), note))
    return {
        "titles": titles,
        "bars": occupancy(arch, live, bars, 12),
        "diagram": hierarchy(arch, active_paths(instruction), diagram, detailed=False),
    }


def active_paths(instruction: Instruction | None) -> set[tuple[str, str]]:
    moves = instruction.moves if instruction else ()
    return {(s.tensor.buffer, m.dst.tensor.buffer) for m in moves for s in m.sources}


def buffers_heading(trace: Trace, core: int, bars: Area) -> Shape:
    text = tr("Buffers of {arch}", arch=trace.arch.name)
    if trace.cores > 1:
        text = tr("Buffers of {arch}, core {core}", arch=trace.arch.name, core=core)
    return Label(_HEADING, (bars.x, 11), shortened(text, _HEADING, bars.width))


def call_heading(shown: Instruction | Finding | None, width: float) -> list[Shape]:
    """For an instruction, for a fault on a line that ran none, or for the end."""
    if shown is None:
        return [Label(_HEADING, (MAIN.x, 11), tr("End of the program"))]
    if isinstance(shown, Instruction):
        count, call = f"#{shown.index}", f"{shown};"
    else:
        count, call = "", f"{shown.call};" if shown.call else shown.line.text if shown.line else ""
    room = width - 9 * len(count)
    style = _CALL if shortened(call, _CALL, room) == call else _CALL._replace(size=12)
    return [
        Label(style, (MAIN.x, 11), shortened(call, style, room)),
        Label(SMALL._replace(align="right"), (MAIN.x + width, 11), count),
    ]


def card(title: str, text: str, is_error: bool, area: Area = MAIN) -> list[Shape]:
    """Stands in for the main picture at a step that has nothing to draw."""
    area, body = area._replace(y=area.y + 8), TEXT._replace(size=15, align="center")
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
