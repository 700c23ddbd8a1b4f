"""Keeps the picture of one grid in step with memory."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from explorer.engine.memory import WRITTEN, Data, Memory
from explorer.engine.overlap import Runs, Span
from explorer.engine.tensor import Allocation
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import REGISTER
from explorer.messages import tr
from explorer.render.cells import State, cell_shapes, cell_tip, fault_shapes
from explorer.render.scene import SceneBuilder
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
    text_width,
)
from explorer.render.values import elements
from explorer.text import address_text, counted
from explorer.trace.findings import Finding
from explorer.views.memory.grids import TITLE_HEIGHT, Grid, Page
from explorer.views.memory.packed import byte_shapes, index_element, unpacked_elements

_NAME = TEXT._replace(size=15, bold=True)
_ADDRESS = SMALL._replace(mono=True, align="right")


class GridCells:
    """Redraws only the cells that changed, so that a scene grows with the writes alone."""

    def __init__(
        self,
        builder: SceneBuilder,
        slot: tuple[Hashable, ...],
        grid: Grid,
        arch: Arch,
        memory: Memory,
        live: Sequence[Allocation],
        findings: Sequence[Finding],
    ) -> None:
        self._builder, self._slot, self.grid = builder, slot, grid
        place = grid.tensor.allocation.place
        self._store = memory[place]
        self._capacity = None if place[0] == REGISTER else arch.capacity(place[0])
        self._tensors = [each for each in live if each.place == place]
        self._faults = [f for f in findings if f.buffer == place[0] and f.severity != "note"]
        self._written: set[int] = set()  # cells, by address
        self._stale: set[int] = set()
        self._kept: dict[
            int, tuple[Data, NDArray[np.bool_]]
        ] = {}  # by cell: bytes, and which were read
        self.page: Page = ()

    @property
    def span(self) -> Span:
        """The addresses on the page."""
        return self.grid.row_address(self.page[0]), self.grid.row_address(self.page[-1] + 1)

    def changed(self, written: Runs, by_this_operand: bool) -> None:
        grid = self.grid
        for start, end in zip(written.starts.tolist(), written.ends.tolist(), strict=True):
            cells = range(grid.cell_start(start), end, grid.cell_bytes)
            self._stale.update(cells)
            if by_this_operand:
                self._written.update(cells)

    def keep(self, read: Runs, only_first: bool) -> None:
        """Show these bytes as they are now, whatever is written to them later.

        Bytes that were read before show this read, unless `only_first`.
        """
        size = self.grid.cell_bytes
        for start, end in zip(read.starts.tolist(), read.ends.tolist(), strict=True):
            for address in range(self.grid.cell_start(start), end, size):
                _, was_read = self._kept.get(address, (None, np.zeros(size, bool)))
                is_read = np.zeros(size, bool)
                is_read[max(start - address, 0) : end - address] = True
                from_before = was_read if only_first else was_read & ~is_read
                self._kept[address] = self._shown(address, from_before), was_read | is_read
                self._stale.add(address)

    def _shown(self, address: int, as_kept: NDArray[np.bool_] | None = None) -> Data:
        """A cell's bytes: those that were read as they were then, and the rest as they are now."""
        now = self._store.span(address, address + self.grid.cell_bytes)
        kept, was_read = self._kept.get(address, (now, np.zeros(1, bool)))
        as_kept = was_read if as_kept is None else as_kept
        return Data(*(np.where(as_kept, old, new) for old, new in zip(kept, now, strict=True)))

    def show_page(self, page: Page) -> None:
        if page != self.page:
            self.page = page
            self._stale = {address for address, _ in self.grid.cells(page)}
            self._builder.show((*self._slot, "frame"), [*self._title(), *self._addresses()])
            for index in range(
                len(page) * self.grid.columns, self.grid.max_rows * self.grid.columns
            ):
                self._builder.show((*self._slot, index), ())

    def refresh(self, repeat: int) -> None:
        """Redraw what is stale. A grid that no step has used yet opens at this repeat."""
        grid = self.grid
        self.show_page(self.page or grid.page(repeat))
        for address in sorted(self._stale):
            if area := grid.cell(self.page, address):
                row, within = divmod(address - grid.tensor.address, grid.row_bytes)
                index = self.page.index(row) * grid.columns + within // grid.cell_bytes
                self._builder.show((*self._slot, index), self._cell(address, area))
        self._stale.clear()

    def _cell(self, address: int, area: Area) -> list[Shape]:
        grid, end = self.grid, address + self.grid.cell_bytes
        owners = [each for each in self._tensors if each.address < end and address < each.end]
        state: State = "gap"
        if address in self._written or grid.touched.covers(address, end):
            state = "pending" if grid.written and address not in self._written else "live"
        fault = next((f for f in self._faults if f.covers(address, end)), None)
        outside = address >= grid.tensor.allocation.end
        if state == "gap" and outside and not fault:
            return []
        data = self._shown(address) if self._kept else self._store.span(address, end)
        lane_bits = grid.operand.lane_bits
        run = unpacked_elements(data, lane_bits) if lane_bits else elements(data, grid.tensor.dtype)
        if grid.holds_index(address) and state == "live":
            run = index_element(data)
        tip = cell_tip(grid.tensor.buffer, address, grid.cell_bytes, run, owners, self._capacity)
        size = min(grid.tensor.dtype.itemsize, grid.cell_bytes)
        link = (grid.operand.role, address, size, grid.cell_bytes // size)
        if lane_bits == 1 and run[0].validity == WRITTEN:
            shapes = byte_shapes(area, run, state, tip, link)
        else:
            shapes = cell_shapes(area, run, state, tip, link)
        if fault and (state != "gap" or fault.code == "truncated"):
            shapes += fault_shapes(area, fault.severity)
        return shapes

    def outlines(self, style: Style, touched: Runs) -> list[Shape]:
        """A frame around exactly these bytes, cell by cell."""
        first, last = self.span
        on_page = (touched.ends > first) & (touched.starts < last)
        starts, ends = touched.starts[on_page].tolist(), touched.ends[on_page].tolist()
        shapes: list[Shape] = []
        for start, end in zip(starts, ends, strict=True):
            for address, area in self.grid.cells(self.page, start, end):
                scale = area.width / self.grid.cell_bytes
                left, right = max(start - address, 0), min(end - address, self.grid.cell_bytes)
                x, width = area.x + left * scale, (right - left) * scale
                shapes.append(Box(style, Area(x - 1, area.y - 1, width + 2, area.height + 2)))
        return shapes

    def _title(self) -> list[Shape]:
        grid, tensor = self.grid, self.grid.tensor
        x, y = grid.area.x, grid.area.y + TITLE_HEIGHT / 2
        name = shortened(str(tensor), _NAME, 200)
        about = self._description()
        about_x = x + text_width(name, _NAME) + 10
        about = shortened(about, SMALL, grid.area.right - about_x - 8)
        return [Label(_NAME, (x, y), name), Label(SMALL, (about_x, y + 1), about)]

    def _description(self) -> str:
        """'as src0; float16 in UB; a cell is a block of 16 elements'."""
        grid, tensor, role = self.grid, self.grid.tensor, self.grid.operand.role
        end = tensor.allocation.end
        is_overrun = tensor.allocation.nbytes and grid.touched.span[1] > end
        notes = [
            tr("as {role}", role=role) if role != tensor.name else "",
            tr("{dtype} in {buffer}", dtype=tensor.dtype.name, buffer=tensor.buffer),
            tr("it ends at {address}", address=address_text(end - 1)) if is_overrun else "",
            self._cell_text(),
            "" if grid.holds_all(self.page) else tr("part shown"),
        ]
        return tr("; ").join(filter(None, notes))

    def _cell_text(self) -> str:
        grid = self.grid
        if grid.operand.lane_bits == 1:
            return tr("a cell is one byte, with its lowest bit on the left")
        if grid.operand.lane_bits:
            return tr("a cell is {count} int4 numbers, two to a byte", count=2 * grid.cell_bytes)
        if grid.by_element:
            return tr("a cell is one element")
        per_cell = counted(grid.cell_bytes // grid.tensor.dtype.itemsize, "element")
        return tr("a cell is a block of {elements}", elements=per_cell)

    def _addresses(self) -> Iterator[Shape]:
        """Each row's address, and a rule wherever rows are left out or the buffer ends."""
        grid, cells_area, capacity = self.grid, self.grid.cells_area, self._capacity
        for index, row in enumerate(self.page):
            address, top = grid.row_address(row), cells_area.y + index * grid.row_height
            beyond = capacity is not None and address >= capacity
            style = _ADDRESS._replace(ink="error") if beyond else _ADDRESS
            text = address_text(address)
            style = style._replace(size=min(12, 12 * 8 // len(text)))
            yield Label(style, (cells_area.x - 7, top + (grid.row_height - grid.row_gap) / 2), text)
            if index and row != self.page[index - 1] + 1:
                y = top - grid.row_gap / 2
                zigzag = tuple((x, y + (2 if x % 8 else -2)) for x in range(12, 60, 4))
                yield Line(Style(ink="soft"), zigzag)
