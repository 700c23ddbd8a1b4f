"""One tensor in GM, coloured by the core that wrote each part."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.space.byte_sets import shifted
from explorer.engine.allocator import ceil_div
from explorer.engine.overlap import Runs
from explorer.messages import tr
from explorer.render.dimensions import MatrixArea, extent_text
from explorer.render.palette import core_paint
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Shape,
    Style,
    shortened,
    text_width,
)
from explorer.text import counted, listed
from explorer.views.cores.layout import MAX_LINES, MAX_RECTANGLES, Layout, Page, Rectangle
from explorer.views.cores.words import cores_text, part_text
from explorer.views.cores.writers import NEVER, SEVERAL, Pieces, Store, WrittenTensor, to_come

AREA = Area(84, 92, 540, 240)
MAX_LINE_HEIGHT, MIN_MARK_SIZE, MAX_PARTS_NAMED = 44, 5, 3
TO_COME = Style(fill="idle", ink="rule")
COMBINED = Style(fill="filler", ink="paper")
UNWRITTEN = Style(fill="padding", ink="warning", line=1.5, layer=1)
CONTESTED = Style(fill="contested", ink="error", line=2, layer=2)
STORED_NOW = Style(ink="ink", line=2, layer=4)
_AXIS = SMALL._replace(size=11)


class TensorMap:
    """One page of a tensor. `step_at` gives the step of an instruction, for a click."""

    def __init__(
        self, tensor: WrittenTensor, layout: Layout, page: Page, step_at: Callable[[int], int]
    ) -> None:
        self._tensor, self._layout, self._page, self._step_at = tensor, layout, page, step_at
        self._allocation = tensor.allocation
        self._area = AREA._replace(height=min(AREA.height, MAX_LINE_HEIGHT * page.lines))
        self._matrix = MatrixArea(self._area, range(page.lines), range(page.line_bytes))
        self._last_stores = {store.core: store.instruction for store in tensor.stores}
        self._contested = [self._mark_area(each) for each in self._rectangles(tensor.contested)]

    def writers(self, pieces: Pieces, outlines: Sequence[Box]) -> Iterator[list[Shape]]:
        """The shapes of each rectangle. Names keep clear of these outlines and the contested."""
        marks = np.array([*self._contested, *(each.area for each in outlines)]).reshape(-1, 4)
        for each in self._page.rectangles(pieces):
            area, where = self._area_of(each), self._text_of(each)
            if each.writer < SEVERAL:
                writer = to_come(each.writer)
                tip = "\n".join([where, tr("To come, from {core}", core=_names(writer)[0])])
                box = Box(TO_COME, area, tip, self._link(writer))
                yield self._named(box, marks, "soft", writer)
            elif each.writer == SEVERAL:
                tip = "\n".join([where, tr("Several cores, atomically")])
                box = Box(COMBINED, area, tip, self._link(SEVERAL))
                yield self._named(box, marks, "ink", SEVERAL)
            elif each.writer != NEVER:
                tip = "\n".join([where, tr("Written by core {core}", core=each.writer)])
                style = Style(fill=core_paint(each.writer), ink="paper", line=0.8)
                box = Box(style, area, tip, self._link(each.writer))
                yield self._named(box, marks, "digit", each.writer)

    def _named(self, box: Box, marks: NDArray[np.float64], ink: str, writer: int) -> list[Shape]:
        """A name that must lie on hatching gets a plain patch under it."""
        room = _clear_part(box.area, marks)
        if not (name := _name(room, ink, writer)):
            return [box]
        (x, y), height = name.at, name.style.size + 3
        width = text_width(name.text, name.style) + 6
        is_hatched = any(m.x < x < m.right and m.y < y < m.bottom for m in self._contested)
        # In a small part, a patch would hide that it is contested.
        if not is_hatched or width + 6 > room.width or height + 6 > room.height:
            return [box, name]
        patch = Area(x - width / 2, y - height / 2, width, height)
        return [box, Box(Style(fill=box.style.fill, layer=3), patch), name]

    def _link(self, writer: int) -> tuple[int]:
        """To its last store."""
        last = self._last_stores.get(writer, self._tensor.stores[-1].instruction)
        return (self._step_at(last),)

    def marks(self) -> list[Shape]:
        """They are the same at every step, and large enough to see whatever their bytes."""
        has_values = self._allocation.preload is not None
        never = tr("No core writes it, so it keeps its values") if has_values else ""
        shapes: list[Shape] = []
        for each in self._rectangles(self._tensor.unwritten):
            tip = "\n".join([self._text_of(each), never or tr("No core writes this")])
            shapes.append(
                Box(UNWRITTEN._replace(ink=unwritten_ink(self._tensor)), self._mark_area(each), tip)
            )
        for each in self._rectangles(self._tensor.contested):
            start = self._allocation.address + self._offset(each.top, each.left)
            race = next(r for r in self._tensor.races if r.covers(start, start + 1))
            tip = "\n".join([self._text_of(each), tr("Contested: click for the race")])
            shapes.append(
                Box(CONTESTED, self._mark_area(each), tip, (self._step_at(race.position),))
            )
        return shapes

    def outline(self, store: Store) -> list[Box]:
        runs = shifted(store.runs, store.base)
        return [Box(STORED_NOW, self._area_of(each)) for each in self._rectangles(runs)]

    def axes(self) -> list[Shape]:
        """The element or row with which each line starts, and what a line holds."""
        page, area = self._page, self._area
        item_bytes = self._allocation.dtype.itemsize
        has_rows = len(self._allocation.shape) > 1 and page.line_bytes % self._row_bytes == 0
        has_rows = has_rows and page.start % self._row_bytes == 0
        unit = self._row_bytes if has_rows else item_bytes
        across = counted(page.line_bytes // item_bytes, "element")
        if has_rows and page.line_bytes > unit:
            across = tr(
                "{rows:,} rows of {elements}",
                rows=page.line_bytes // unit,
                elements=counted(unit // item_bytes, "element"),
            )
        right, y = _AXIS._replace(align="right"), area.y - 10
        shapes: list[Shape] = [
            Label(right, (area.x - 6, y), tr("row") if has_rows else tr("element")),
            Label(_AXIS, (area.x + 16, y), tr("each line has {contents}", contents=across)),
        ]
        if self._layout.page_count > 1:
            part = part_text(self._allocation, page.start, page.end)
            text = shortened(tr("showing {part}", part=part), right, 250)
            shapes.append(Label(right, (area.right, y), text))
        for line in range(0, page.lines, ceil_div(page.lines, MAX_LINES)):
            y = area.y + area.height * (line + 0.5) / page.lines
            shapes.append(Label(right, (area.x - 6, y + 1), f"{self._offset(line, 0) // unit:,}"))
        return shapes

    @property
    def _row_bytes(self) -> int:
        return self._allocation.shape[-1] * self._allocation.dtype.itemsize

    def _rectangles(self, runs: Runs) -> Iterator[Rectangle]:
        pieces = Pieces(*runs, np.zeros_like(runs.starts))
        return islice(self._page.rectangles(pieces), 4 * MAX_RECTANGLES)

    def _offset(self, line: int, byte: int) -> int:
        return self._page.start + line * self._page.line_bytes + byte

    def _area_of(self, each: Rectangle) -> Area:
        return self._matrix.area_of(range(each.top, each.bottom), range(each.left, each.right))

    def _mark_area(self, each: Rectangle) -> Area:
        area = self._area_of(each)
        width, height = max(area.width, MIN_MARK_SIZE), max(area.height, MIN_MARK_SIZE)
        return Area(area.centre[0] - width / 2, area.centre[1] - height / 2, width, height)

    def _text_of(self, each: Rectangle) -> str:
        start, end = self._offset(each.top, each.left), self._offset(each.bottom - 1, each.right)
        if each.bottom - each.top == 1 or each.right - each.left == self._page.line_bytes:
            return part_text(self._allocation, start, end)
        if self._page.line_bytes == self._layout.row_bytes:
            first, size = start // self._page.line_bytes, self._allocation.dtype.itemsize
            rows = range(first, first + each.bottom - each.top)
            return extent_text(rows, range(each.left // size, ceil_div(each.right, size)))
        first_part = part_text(self._allocation, start, start + each.right - each.left)
        return tr("{part}, and those below it", part=first_part)


def unwritten_ink(tensor: WrittenTensor) -> str:
    """Bytes that no core writes are less of a worry in a tensor that starts with values."""
    return "warning" if tensor.allocation.preload is None else "soft"


def _clear_part(area: Area, marks: NDArray[np.float64]) -> Area:
    """A large part that no mark's outline crosses. Each row of `marks` is an area."""
    corners, sizes = marks[:, :2], marks[:, 2:]
    meets = (corners < (area.right, area.bottom)) & (corners + sizes > area[:2])
    for mark in marks[meets.all(axis=1)].tolist():
        area = _largest_part(area, Area(*mark))
    return area


def _largest_part(area: Area, mark: Area) -> Area:
    """Of those that a mark cuts an area into. Text reads better beside its hatching than on it."""
    x, y = max(area.x, mark.x), max(area.y, mark.y)
    within = Area(x, y, min(area.right, mark.right) - x, min(area.bottom, mark.bottom) - y)
    if within.width <= 0 or within.height <= 0:
        return area
    sides = (
        area._replace(width=x - area.x),
        area._replace(x=within.right, width=area.right - within.right),
        area._replace(height=y - area.y),
        area._replace(y=within.bottom, height=area.bottom - within.bottom),
    )
    side = max(sides, key=lambda each: each.width * each.height)
    return side if 2 * side.width * side.height > within.width * within.height else within


def _name_area(area: Area, core: int) -> Area:
    """Narrow columns take turns at two heights, and so each number can be a little wider."""
    if not (8 < area.width < 20 and area.height > 60):
        return area
    x, y = area.centre
    return Area(x - 0.7 * area.width, y - 16 * (core % 2), 1.4 * area.width, 16)


def _names(writer: int) -> tuple[str, str]:
    if writer == SEVERAL:
        return tr("several cores"), "+"
    return tr("core {core}", core=writer), str(writer)


def _name(area: Area, ink: str, writer: int) -> Label | None:
    """The longer of its names if that fits, in the largest type that it fits in."""
    area, names = _name_area(area, writer), _names(writer)
    for name in names:
        for size in (13, 11, 9) if name == names[-1] else (13, 11):
            style = Style(ink=ink, size=size, align="center", layer=4)
            if text_width(name, style) <= area.width - 1 and size + 1 <= area.height:
                return Label(style, area.centre, name)
    return None


def summary(tensor: WrittenTensor, core_of: Callable[[int], int]) -> list[Shape]:
    """The marks in words, for an exported picture has no tips."""
    racers = {core_of(i or 0) for race in tensor.races for i in (race.instruction, race.other)}
    contested = tr("No byte of {name} is contested.", name=tensor.allocation.name)
    unwritten = tr("All of {name} is written by the end.", name=tensor.allocation.name)
    if tensor.races:
        contested = tr(
            "Contested by {cores}: {parts}",
            cores=cores_text(racers),
            parts=_parts_text(tensor, tensor.contested),
        )
    if tensor.unwritten.nbytes:
        unwritten = tr("Never written: {parts}", parts=_parts_text(tensor, tensor.unwritten))
    lines = (
        (contested, "error" if tensor.races else "soft", 350),
        (unwritten, unwritten_ink(tensor) if tensor.unwritten.nbytes else "soft", 369),
    )
    return [
        Label(TEXT._replace(ink=ink), (4, y), shortened(text, TEXT, AREA.right))
        for text, ink, y in lines
    ]


def _parts_text(tensor: WrittenTensor, runs: Runs) -> str:
    spans = zip(*(side[:MAX_PARTS_NAMED].tolist() for side in runs), strict=True)
    parts = [part_text(tensor.allocation, start, end) for start, end in spans]
    if (rest := len(runs.starts) - len(parts)) > 0:
        parts[1:] = [tr("{count:,} more", count=rest + len(parts) - 1)]
    return tr("{size}, in {parts}", size=counted(runs.nbytes, "byte"), parts=listed(parts))
