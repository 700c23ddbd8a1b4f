"""The listing's column for other cores: whom an instruction waits for, signals or races with."""

from explorer.messages import tr
from explorer.render.shapes import SMALL, Area, Box, Label, Line, Shape, Style, arrow, text_width
from explorer.views.cores.links import Link
from explorer.views.cores.words import cores_text

COLUMN_WIDTH = 104
_SYNC = Style(ink="stride", line=1.5, layer=2)
_FAULT = Style(ink="error", line=1.5, dash=(4, 2), layer=2)


def link_shapes(
    link: Link, pipe_x: float, cell: Area, tip: str, steps: tuple[int, ...]
) -> list[Shape]:
    """An arrow between the instruction's pipe and its cell, and the other cores' names."""
    style = _FAULT if link.kind in ("race", "deadlock") else _SYNC
    y, text_style = cell.centre[1], SMALL._replace(ink=style.ink, size=11)
    near, far = (pipe_x + 10, y), (cell.x + 8, y)
    shapes: list[Shape] = [
        Box(Style(layer=1), cell, tip, steps),
        Label(text_style, (cell.x + 12, y), _text(link, text_style, cell.width - 12)),
    ]
    if link.kind == "barrier":
        return [*shapes, Line(style._replace(line=3), (near, far))]
    return shapes + arrow(
        style, *((far, near) if link.kind in ("wait", "deadlock") else (near, far))
    )


def _text(link: Link, style: Style, width: float) -> str:
    if link.kind == "deadlock":
        return tr("never ends")
    if not link.others:
        return tr("none")
    names = cores_text(link.cores)
    fits = text_width(names, style) <= width
    return names if fits else tr("{count:,} cores", count=len(link.cores))
