"""One element's arithmetic as a table, in which what is still to come is faint."""

from collections.abc import Callable

from explorer.kernels.quantized.run import Steps
from explorer.messages import tr
from explorer.render.shapes import SMALL, TEXT, Area, Box, Label, Line, Shape, Style, shortened

MAX_ROW_HEIGHT = 34
# Where each column is anchored, and how wide it may be.
_PURPOSE, _WORKING, _VALUE, _PLACE = (6, 292), (300, 140), (548, 106), (560, 108)


def element_shapes(
    steps: Steps, position: int, area: Area, step_of: Callable[[int], int]
) -> list[Shape]:
    """The table as it stands once the instruction at `position` has run."""
    rows = [*steps.terms, *steps]
    height = min(area.height / (len(rows) + 1), MAX_ROW_HEIGHT)
    size = 13 if height > 20 else 11

    def cell(column: tuple[int, int], style: Style, y: float, text: str) -> Label:
        smaller = style._replace(size=11)
        style = style if shortened(text, style, column[1]) == str(text) else smaller
        return Label(style, (area.x + column[0], y), shortened(text, style, column[1]))

    y, title = area.y + height / 2, tr("The way to {element}", element=steps.element)
    shapes: list[Shape] = [
        cell(_PURPOSE, TEXT._replace(size=15, bold=True), y, title),
        cell(_WORKING, SMALL, y, tr("working")),
        cell(_VALUE, SMALL._replace(align="right"), y, tr("value")),
        cell(_PLACE, SMALL, y, tr("held as")),
    ]
    for index, step in enumerate(rows, 1):
        row = area._replace(y=area.y + index * height, height=height)
        y, ran = row.centre[1], (step.instruction or 0) <= position
        text = TEXT._replace(size=size, ink="ink" if ran else "soft")
        link = () if step.instruction is None else (step_of(step.instruction),)
        shapes += [
            Box(
                Style(fill="lit" if step.instruction == position else ""),
                row,
                tr("Go to it") if link else "",
                link,
            ),
            Line(Style(ink="rule", layer=1), ((row.x, row.y), (row.right, row.y))),
            cell(_PURPOSE, text, y, step.purpose),
            cell(_WORKING, text, y, step.working),
            cell(_VALUE, text._replace(align="right", bold=ran), y, str(step.value)),
            cell(_PLACE, SMALL, y, step.place),
        ]
    return shapes
