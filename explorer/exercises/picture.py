"""The pictures: what an exercise gives and wants, and a wrong result beside the right one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explorer.engine.allocator import ceil_div
from explorer.engine.memory import PADDING, UNWRITTEN, WRITTEN
from explorer.exercises.task import Case
from explorer.exercises.values import Difference, TensorValues
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT
from explorer.messages import Message, tr, tr_noop
from explorer.render.cells import cell_shapes, fault_shapes, is_solid
from explorer.render.scene import WIDTH
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Bands,
    Box,
    Label,
    Point,
    Shape,
    Style,
    shortened,
    text_width,
)
from explorer.render.values import Element, summary

HALF, GUTTER, GRID_WIDTH = WIDTH // 2, 66, 400
HEADING_HEIGHT, ROW_PITCH, WIDEST_CELL, WIDEST_ELEMENT = 42, 32, 100, 60
MAX_ELEMENT_COLUMNS, MAX_FLAT_ELEMENTS, TASK_ROWS, COMPARED_ROWS = 16, 32, 4, 6
CLOSE_UP_HEIGHT = 88

TITLE = TEXT._replace(size=15, bold=True)
FIRST_WRONG = Style(ink="error", line=3.5, layer=5)
_SMALLEST = TEXT._replace(size=10)  # the smallest type that a cell uses
_EITHER_THEME = {
    **dict.fromkeys(("ink", "soft"), "either_ink"),
    **{name: f"either_{name}" for name in ("rule", "idle", "error", "padding")},
}
_RIGHT, _CENTRED = SMALL._replace(align="right"), SMALL._replace(align="center")


class Picture(NamedTuple):
    shapes: list[Shape]
    height: float


class Grid(NamedTuple):
    """A tensor cut into cells, and the rows and columns of them that are in view."""

    size: int
    row_elements: int
    cell_elements: int
    is_matrix: bool
    rows: range
    columns: range
    width: int = GRID_WIDTH

    def span(self, row: int, column: int) -> range:
        """The elements of one cell. It is empty past the end of the tensor."""
        start = row * self.row_elements + column * self.cell_elements
        row_end = min((row + 1) * self.row_elements, self.size)
        return range(start, min(start + self.cell_elements, row_end))

    def cells(self, x: float, y: float) -> Iterator[tuple[Area, range]]:
        for down, row in enumerate(self.rows):
            for across, column in enumerate(self.columns):
                if span := self.span(row, column):
                    left, top = x + GUTTER + across * self.pitch, y + down * ROW_PITCH
                    yield Area(left, top + HEADING_HEIGHT, self.pitch - 3, ROW_PITCH - 4), span

    @property
    def row_cells(self) -> int:
        return ceil_div(self.row_elements, self.cell_elements)

    @property
    def pitch(self) -> int:
        widest = WIDEST_CELL if self.cell_elements > 1 else WIDEST_ELEMENT
        return min(self.width // len(self.columns), widest)

    @property
    def height(self) -> int:
        return HEADING_HEIGHT + ROW_PITCH * len(self.rows)

    def note(self) -> str:
        note = tr("a cell is an element")
        if self.cell_elements > 1:
            note = tr("a cell is a block of {count} elements", count=self.cell_elements)
        shown = sum(len(span) for _, span in self.cells(0, 0))
        return tr("{note} (part shown)", note=note) if shown < self.size else note


def _grid_of(tensor: TensorValues, max_rows: int, around: int = 0) -> Grid:
    """A matrix keeps its rows, and a flat tensor is folded. A short one has a cell an element."""
    values, is_matrix = tensor.values, tensor.values.ndim > 1
    by_element = values.shape[-1] <= (MAX_ELEMENT_COLUMNS if is_matrix else MAX_FLAT_ELEMENTS)
    per_cell = 1 if by_element else BLOCK_BYTES // values.dtype.itemsize
    per_row = values.shape[-1] if is_matrix else min(BLOCKS_PER_REPEAT * per_cell, values.size)
    row, offset = divmod(around, per_row)
    max_columns = MAX_ELEMENT_COLUMNS if by_element else BLOCKS_PER_REPEAT
    rows = _window(row, ceil_div(values.size, per_row), max_rows)
    columns = _window(offset // per_cell, ceil_div(per_row, per_cell), max_columns)
    return Grid(values.size, per_row, per_cell, is_matrix, rows, columns)


def _narrowed(grid: Grid, around: int, *tensors: TensorValues) -> Grid:
    """The grid with as few columns as it takes for every cell to have room for its number."""
    column, count = around % grid.row_elements // grid.cell_elements, grid.row_cells
    while len(grid.columns) > 1 and _text_room(grid, tensors) > grid.pitch:
        grid = grid._replace(columns=_window(column, count, len(grid.columns) - 1))
    return grid


def _text_room(grid: Grid, tensors: Sequence[TensorValues]) -> float:
    runs = [tensor.elements(span) for tensor in tensors for _, span in grid.cells(0, 0)]
    texts = {run[0].brief + "…" * (len(set(run)) > 1) for run in runs}
    return max(text_width(text, _SMALLEST) for text in texts) + 5


def _window(centre: int, count: int, most: int) -> range:
    start = max(min(centre - most // 2, count - most), 0)
    return range(start, min(start + most, count))


def _grid_shapes(title: str, tensor: TensorValues, grid: Grid, x: float, y: float) -> list[Shape]:
    title = shortened(title, TITLE, 150)
    note_at = (x + 14 + text_width(title, TITLE), y + 13)
    shapes: list[Shape] = [Label(TITLE, (x + 4, y + 12), title), Label(SMALL, note_at, grid.note())]
    return shapes + _cell_shapes(tensor, grid, x, y)


def _cell_shapes(tensor: TensorValues, grid: Grid, x: float, y: float) -> list[Shape]:
    """The cells, with the names of their rows and columns."""
    shapes: list[Shape] = []
    for area, span in grid.cells(x, y):
        run = tensor.elements(span)
        shapes += _cell(area, run, f"{tensor.element_name(span.start)}\n{summary(run)}")
        row, offset = divmod(span.start, grid.row_elements)
        column = offset // grid.cell_elements
        if row == grid.rows.start:
            heading = f"{offset}" if grid.is_matrix else f"+{column}"
            shapes.append(Label(_CENTRED, (area.centre[0], area.y - 9), heading))
        if column == grid.columns.start:
            shapes.append(Label(_RIGHT, (area.x - 6, area.centre[1]), _row_name(grid, row)))
    return shapes


def _cell(area: Area, run: tuple[Element, ...], tip: str = "") -> list[Shape]:
    is_gap = all(element.validity == UNWRITTEN for element in run)
    shapes = cell_shapes(area, run, "gap" if is_gap else "live", tip)
    if is_solid(run):
        return shapes
    # No ink is easy to read on both a light page and a dark one, so a range gets a background.
    return [
        Box(Style(fill="mixed"), area),
        *(
            each._replace(style=each.style._replace(ink="digit"))
            if isinstance(each, Label)
            else each
            for each in shapes
        ),
    ]


def _red_corner(area: Area) -> Shape:
    *_frames, corner = fault_shapes(area, "error")
    return corner


def _row_name(grid: Grid, row: int) -> str:
    if grid.is_matrix:
        return tr("row {row}", row=row)
    first = row * BLOCKS_PER_REPEAT
    has_room = grid.cell_elements > 1 and first < 100
    return tr("block {block}", block=first) if has_room else str(first)


def task_picture(case: Case) -> Picture:
    """The inputs down the left, and the outputs that they should give down the right."""
    shapes: list[Shape] = []
    bottoms = []
    given, wanted = tr_noop("Given: {name}"), tr_noop("Wanted: {name}")
    for x, title_id, tensors in ((0, given, case.inputs), (HALF, wanted, case.outputs)):
        y = 2
        for name, values in tensors.items():
            tensor = TensorValues.of_array(name, values)
            grid = _narrowed(_grid_of(tensor, TASK_ROWS), 0, tensor)
            shapes += _grid_shapes(Message(title_id, {"name": name}), tensor, grid, x, y)
            y += grid.height + 6
        bottoms.append(y)
    return _picture(shapes, max(bottoms))


def difference_picture(found: Difference) -> Picture:
    """The cells around the first wrong element, on both sides, and a close-up if it is a block."""
    grid = _grid_of(found.right, COMPARED_ROWS, found.first)
    grid = _narrowed(grid, found.first, found.yours, found.right)
    name = found.right.name
    shapes = _grid_shapes(tr("Yours: {name}", name=name), found.yours, grid, 0, 2)
    shapes += _grid_shapes(tr("Wanted: {name}", name=name), found.right, grid, HALF, 2)
    shapes += _marks(found, grid, (0, 2), (HALF, 2))
    y = grid.height + 16
    if grid.cell_elements > 1:
        first_block = next(span for _, span in grid.cells(0, 0) if found.first in span)
        shapes += _close_up(found, first_block, y)
        y += CLOSE_UP_HEIGHT
    return _picture(shapes + _legend(y), y + 24)


def stacked_difference(found: Difference, area: Area) -> list[Shape]:
    """For a narrow area: the learner's output above the right one, around the first mistake."""
    rows = int((area.height / 2 - HEADING_HEIGHT) // ROW_PITCH)
    grid = _grid_of(found.right, rows, found.first)._replace(width=int(area.width) - GUTTER + 12)
    grid = _narrowed(grid, found.first, found.yours, found.right)
    yours_at, right_at = (area.x - 8, area.y), (area.x - 8, area.y + grid.height + 2)
    name, style = found.right.name, TITLE._replace(size=13)
    shapes = _marks(found, grid, yours_at, right_at)
    yours = tr("Yours at the end: {name}", name=name)
    if grid.cell_elements > 1:
        yours = tr("Yours at the end: {name}, in blocks", name=name)
    for title, tensor, (x, y) in (
        (yours, found.yours, yours_at),
        (tr("Wanted: {name}", name=name), found.right, right_at),
    ):
        shapes.append(Label(style, (area.x, y + 12), shortened(title, style, area.width)))
        shapes += _cell_shapes(tensor, grid, x, y)
    return shapes


def _marks(found: Difference, grid: Grid, yours_at: Point, right_at: Point) -> list[Shape]:
    """A corner on each wrong cell, and a frame round the first in both grids."""
    shapes: list[Shape] = []
    for (yours, span), (right, _) in zip(grid.cells(*yours_at), grid.cells(*right_at), strict=True):
        if found.first in span:
            shapes += [Box(FIRST_WRONG, yours), Box(FIRST_WRONG, right)]
        if found.is_wrong[span.start : span.stop].any():
            shapes.append(_red_corner(yours))
    return shapes


def _close_up(found: Difference, block: range, y: float) -> list[Shape]:
    first, last = (found.right.element_name(index) for index in (block[0], block[-1]))
    span = tr("{first} to {last}", first=first, last=last) if len(block) > 1 else first
    heading = tr("The first block that differs: {span}", span=span)
    shapes: list[Shape] = [Label(TEXT, (4, y + 8), shortened(heading, TEXT, WIDTH - 8))]
    pitch = min((HALF + GRID_WIDTH) / len(block), 70)
    rows = ((y + 22, tr("yours"), found.yours), (y + 50, tr("wanted"), found.right))
    for top, name, tensor in rows:
        shapes.append(Label(_RIGHT, (GUTTER - 6, top + 12), name))
        for offset, element in enumerate(tensor.elements(block)):
            area = Area(GUTTER + offset * pitch, top, pitch - 1, 24)
            shapes += _cell(area, (element,))
            if tensor is found.yours and found.is_wrong[block[offset]]:
                shapes.append(_red_corner(area))
    return shapes


def _legend(y: float) -> list[Shape]:
    entries = (
        (tr("first cell that differs"), Element(WRITTEN, "7", "7", "value7")),
        (tr("wrong"), Element(WRITTEN, "7", "7", "value7")),
        (tr("unwritten"), Element(UNWRITTEN, "", "", "padding")),
        (tr("padding"), Element(PADDING, "", "?", "padding")),
    )
    swatches = [Area(GUTTER + x, y, 26, 18) for x in (0, 200, 300, 420)]
    shapes = [Box(FIRST_WRONG, swatches[0]), _red_corner(swatches[1])]
    for swatch, (name, element) in zip(swatches, entries, strict=True):
        shapes += _cell(swatch, (element,))
        shapes.append(Label(SMALL, (swatch.right + 7, swatch.centre[1]), name))
    return shapes


def for_either_theme(shapes: Sequence[Shape]) -> list[Shape]:
    """The same shapes in paints that show on a light page and on a dark one."""

    def paint(name: str) -> str:
        return _EITHER_THEME.get(name, name)

    def repainted(shape: Shape) -> Shape:
        if isinstance(shape, Bands):
            shape = shape._replace(fills=tuple(map(paint, shape.fills)))
        style = shape.style
        return shape._replace(style=style._replace(fill=paint(style.fill), ink=paint(style.ink)))

    return list(map(repainted, shapes))


def _picture(shapes: list[Shape], height: float) -> Picture:
    return Picture(sorted(shapes, key=lambda shape: shape.style.layer), height)
