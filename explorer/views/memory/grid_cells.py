"""Keeps the picture of one lane in step with memory."""

from collections.abc import Hashable, Iterator, Sequence

from explorer.engine.memory import Memory
from explorer.engine.overlap import Runs, Span
from explorer.engine.tensor import Allocation
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import REGISTER
from explorer.render.cells import State, cell_shapes, cell_tip, fault_shapes
from explorer.render.scene import Stage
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
from explorer.views.memory.grids import TITLE_HEIGHT, Lane, Page

_NAME = TEXT._replace(size=15, bold=True)
_ADDRESS = SMALL._replace(mono=True, align="right")


class LaneView:
    """Redraws only the cells that changed, so that a scene grows with the writes alone."""

    def __init__(
        self,
        stage: Stage,
        slot: tuple[Hashable, ...],
        lane: Lane,
        arch: Arch,
        memory: Memory,
        live: Sequence[Allocation],
        findings: Sequence[Finding],
    ) -> None:
        self._stage, self._slot, self.lane = stage, slot, lane
        place = lane.tensor.allocation.place
        self._store = memory[place]
        self._capacity = None if place[0] == REGISTER else arch.capacity(place[0])
        self._tensors = [each for each in live if each.place == place]
        self._faults = [f for f in findings if f.buffer == place[0] and f.severity != "note"]
        self._written: set[int] = set()  # cells, by address
        self._stale: set[int] = set()
        self.page: Page = ()

    @property
    def span(self) -> Span:
        """The addresses on the page."""
        return self.lane.row_address(self.page[0]), self.lane.row_address(self.page[-1] + 1)

    def changed(self, written: Runs, by_this_operand: bool) -> None:
        lane = self.lane
        for start, end in zip(written.starts.tolist(), written.ends.tolist(), strict=True):
            cells = range(lane.cell_start(start), end, lane.cell_bytes)
            self._stale.update(cells)
            if by_this_operand:
                self._written.update(cells)

    def turn_to(self, page: Page) -> None:
        if page != self.page:
            self.page = page
            self._stale = {address for address, _ in self.lane.cells(page)}
            self._stage.show((*self._slot, "frame"), [*self._title(), *self._addresses()])
            for index in range(
                len(page) * self.lane.columns, self.lane.most_rows * self.lane.columns
            ):
                self._stage.show((*self._slot, index), ())

    def refresh(self, repeat: int) -> None:
        """Redraw what is stale. A lane that no step has used yet opens at this repeat."""
        lane = self.lane
        self.turn_to(self.page or lane.page(repeat))
        for address in sorted(self._stale):
            if area := lane.cell(self.page, address):
                row, within = divmod(address - lane.tensor.address, lane.row_bytes)
                index = self.page.index(row) * lane.columns + within // lane.cell_bytes
                self._stage.show((*self._slot, index), self._cell(address, area))
        self._stale.clear()

    def _cell(self, address: int, area: Area) -> list[Shape]:
        lane, end = self.lane, address + self.lane.cell_bytes
        owners = [each for each in self._tensors if each.address < end and address < each.end]
        state: State = "gap"
        if address in self._written or lane.touched.covers(address, end):
            state = "pending" if lane.written and address not in self._written else "live"
        fault = next((f for f in self._faults if f.covers(address, end)), None)
        outside = address >= lane.tensor.allocation.end
        if state == "gap" and outside and not fault:
            return []
        run = elements(self._store.span(address, end), lane.tensor.dtype)
        tip = cell_tip(lane.tensor.buffer, address, lane.cell_bytes, run, owners, self._capacity)
        link = (lane.operand.role, address, lane.tensor.dtype.itemsize, len(run))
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
            for address, area in self.lane.cells(self.page, start, end):
                scale = area.width / self.lane.cell_bytes
                left, right = max(start - address, 0), min(end - address, self.lane.cell_bytes)
                x, width = area.x + left * scale, (right - left) * scale
                shapes.append(Box(style, Area(x - 1, area.y - 1, width + 2, area.height + 2)))
        return shapes

    def _title(self) -> list[Shape]:
        lane, tensor = self.lane, self.lane.tensor
        x, y = lane.area.x, lane.area.y + TITLE_HEIGHT / 2
        name = shortened(str(tensor), _NAME, 200)
        per_cell = counted(lane.cell_bytes // tensor.dtype.itemsize, "element")
        unit = "one element" if lane.by_element else f"a block of {per_cell}"
        role = "" if lane.operand.role == tensor.name else f"as {lane.operand.role}; "
        about = f"{role}{tensor.dtype.name} in {tensor.buffer}; a cell is {unit}"
        about += "" if lane.holds_all(self.page) else "; part shown"
        about_x = x + text_width(name, _NAME) + 10
        about = shortened(about, SMALL, lane.area.right - about_x - 8)
        return [Label(_NAME, (x, y), name), Label(SMALL, (about_x, y + 1), about)]

    def _addresses(self) -> Iterator[Shape]:
        """Each row's address, and a rule wherever rows are left out or the buffer ends."""
        lane, grid, capacity = self.lane, self.lane.grid, self._capacity
        for index, row in enumerate(self.page):
            address, top = lane.row_address(row), grid.y + index * lane.row_height
            beyond = capacity is not None and address >= capacity
            style = _ADDRESS._replace(ink="error") if beyond else _ADDRESS
            text = address_text(address)
            style = style._replace(size=min(12, 12 * 8 // len(text)))
            yield Label(style, (grid.x - 7, top + (lane.row_height - lane.row_gap) / 2), text)
            if index and row != self.page[index - 1] + 1:
                y = top - lane.row_gap / 2
                zigzag = tuple((x, y + (2 if x % 8 else -2)) for x in range(12, 60, 4))
                yield Line(Style(ink="soft"), zigzag)
