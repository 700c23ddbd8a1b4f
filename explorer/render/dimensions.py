"""Drawing part of a matrix to fit an area, with its sizes marked along the edges."""

from typing import Literal, NamedTuple

from explorer.messages import sentences, tr
from explorer.render.shapes import Area, Label, Line, Shape, Style, shortened, wrapped

_LINE = Style(ink="stride", line=1.5, layer=2)
_TEXT = Style(ink="stride", size=13, layer=3)
SIDE_TEXT_WIDTH = 74


class MatrixArea(NamedTuple):
    """Some rows and columns, stretched to fill an area. Its proportions are not the matrix's."""

    area: Area
    rows: range
    columns: range

    def area_of(self, rows: range, columns: range) -> Area:
        """Where these lie. However few they are, they stay visible."""
        x_scale, y_scale = self.area.width / len(self.columns), self.area.height / len(self.rows)
        width = max(min(len(columns) * x_scale, self.area.width), 2)
        height = max(min(len(rows) * y_scale, self.area.height), 2)
        x = min(
            self.area.x + (columns.start - self.columns.start) * x_scale, self.area.right - width
        )
        y = min(self.area.y + (rows.start - self.rows.start) * y_scale, self.area.bottom - height)
        return Area(round(x, 1), round(y, 1), round(width, 1), round(height, 1))


def dimension(
    area: Area, side: Literal["top", "right"], text: str, width: float = SIDE_TEXT_WIDTH
) -> list[Shape]:
    """A bracket along one side of an area, with its label, which has `width` on the right."""
    parts = str(text).split("\n")
    if side == "top":
        y, style = area.y - 7, _TEXT._replace(align="center")
        bracket = ((area.x, y + 4), (area.x, y), (area.right, y), (area.right, y + 4))
        label = shortened(sentences(*parts), style, area.width + 120)
        return [Line(_LINE, bracket), Label(style, (area.centre[0], y - 9), label)]
    x, style = area.right + 7, _TEXT._replace(size=12)
    lines = [line for part in parts for line in wrapped(part, style, width)]
    top = area.centre[1] - 7.5 * (len(lines) - 1)
    return [
        Line(_LINE, ((x - 4, area.y), (x, area.y), (x, area.bottom), (x - 4, area.bottom))),
        *(Label(style, (x + 4, top + 15 * index), line) for index, line in enumerate(lines)),
    ]


def extent_text(rows: range, columns: range) -> str:
    return tr(
        "rows {top:,} to {bottom:,}, columns {left:,} to {right:,}",
        top=rows[0],
        bottom=rows[-1],
        left=columns[0],
        right=columns[-1],
    )
