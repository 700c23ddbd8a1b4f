"""One grid of cells for each operand, laid out as memory is, a page at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from explorer.analysis.space.byte_sets import union
from explorer.engine.moves import Operand
from explorer.engine.overlap import Runs, runs_of
from explorer.engine.pattern import Offsets, runs
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.render.shapes import Area
from explorer.trace.record import Instruction

TITLE_HEIGHT, RULER_HEIGHT = 20, 19
MIN_ROW_HEIGHT, MAX_ROW_HEIGHT = 23, 52
ADDRESS_WIDTH, MARGIN_WIDTH = 66, 104  # left and right of the cells
CELL_GAP = 3
MAX_COLUMNS = 16
MAX_ROW_BYTES = MAX_COLUMNS * BLOCK_BYTES  # A grid shows nothing further from its operand.
_OFFSET_ROLES = ("srcOffset", "offset")  # of the gathers; each element matters by itself

Page = tuple[int, ...]  # row numbers, in order of address


class Grid:
    """The part of a buffer that one operand touches. Cell 0 is the start of its tensor."""

    def __init__(self, uses: Sequence[tuple[Operand, int]], written: bool) -> None:
        """`uses` has the operand of each move that plays this role, with its first repeat."""
        self._uses, self.written = uses, written
        self.operand = max((operand for operand, _ in uses), key=lambda o: o.pattern.nbytes)
        self.tensor, pattern = self.operand.tensor, self.operand.pattern
        self.by_element = pattern.width < BLOCK_BYTES and pattern.repeat_stride <= 2 * BLOCK_BYTES
        self.by_element |= self.operand.lane_bits == 1 or self.operand.role in _OFFSET_ROLES
        self.by_element |= self.operand.has_indices
        self.crowded = False  # whether three grids share the height
        self.has_room_for_ruler = True
        self.cell_bytes = self.tensor.dtype.itemsize if self.by_element else BLOCK_BYTES
        if self.operand.lane_bits == 1:
            self.cell_bytes = 1
        self.columns = self._choose_columns()
        self.row_bytes = self.columns * self.cell_bytes
        self.area, self.row_height, self.max_rows = Area(0, 0, 0, 0), 0.0, 1

    def _choose_columns(self) -> int:
        """One row per repeat where that reads well, so that repeats stand under each other."""
        pattern = self.operand.pattern
        stride, misfit = divmod(pattern.repeat_stride, self.cell_bytes)
        if self.operand.lane_bits == 1:
            return 8
        if self.by_element:
            return (
                MAX_COLUMNS if pattern.nbytes > 8 * self.cell_bytes and self.cell_bytes < 4 else 8
            )
        if pattern.repeats > 1 and not misfit and 8 <= stride <= MAX_COLUMNS:
            return stride
        one_repeat_bytes = pattern.only(0).reach - pattern.base
        is_compact = one_repeat_bytes <= 8 * BLOCK_BYTES or pattern.burst_stride <= 32
        return 8 if is_compact else MAX_COLUMNS

    @property
    def has_block_ruler(self) -> bool:
        has_stride = bool(self.operand.block_stride_name) and self.operand.pattern.bursts > 1
        return has_stride and self.has_room_for_ruler

    @property
    def has_repeat_span(self) -> bool:
        return bool(self.operand.repeat_stride_name) and self.operand.pattern.repeats > 1

    @property
    def has_repeat_ruler(self) -> bool:
        """Whether repeats can start in one row, so that their stride is drawn along it."""
        return (
            self.has_repeat_span
            and not self.crowded
            and 0 < self.operand.pattern.repeat_stride < self.row_bytes
        )

    @property
    def is_roomy(self) -> bool:
        """Whether the gaps between rows are wide enough for an arrow to run along."""
        return self.row_height >= 38

    @property
    def row_gap(self) -> int:
        return 12 if self.is_roomy else 5

    @property
    def trim_height(self) -> int:
        return TITLE_HEIGHT + RULER_HEIGHT * (self.has_block_ruler + self.has_repeat_ruler) + 4

    @cached_property
    def touched(self) -> Runs:
        return union(runs_of(operand.pattern) for operand, _ in self._uses)

    @cached_property
    def _rows_by_repeat(self) -> dict[int, set[int]]:
        rows: dict[int, set[int]] = defaultdict(set)
        for operand, first_repeat in self._uses:
            starts, ends = runs(operand.pattern)
            firsts, lasts = self._rows_of(starts).tolist(), self._rows_of(ends - 1).tolist()
            for repeat, bounds in enumerate(zip(firsts, lasts, strict=True), first_repeat):
                for first, last in set(zip(*bounds, strict=True)):
                    rows[repeat].update(range(first, last + 1))
        return dict(sorted(rows.items()))

    def _rows_of(self, addresses: Offsets) -> Offsets:
        return (addresses - self.tensor.address) // self.row_bytes

    def row_of(self, address: int) -> int:
        return (address - self.tensor.address) // self.row_bytes

    def row_address(self, row: int) -> int:
        return self.tensor.address + row * self.row_bytes

    @cached_property
    def wanted_rows(self) -> int:
        """Rows that nothing touches are shown too if they are few, since gaps are the point."""
        rows = set().union(*self._rows_by_repeat.values())
        whole = max(rows) - min(rows) + 1
        return whole if whole <= 10 else len(rows)

    @cached_property
    def _pages_by_repeat(self) -> dict[int, list[Page]]:
        """As many whole repeats as fit share a page. One that is too long takes several."""
        groups: list[tuple[list[int], set[int]]] = []
        for repeat, rows in self._rows_by_repeat.items():
            if not groups or len(groups[-1][1] | rows) > self.max_rows:
                groups.append(([], set()))
            groups[-1][0].append(repeat)
            groups[-1][1].update(rows)
        pages: dict[int, list[Page]] = {}
        if len(groups) > 1 and len(last := groups[-1][1]) < self.max_rows:
            # A short last page is filled up with the rows before it.
            last.update(sorted(groups[-2][1] - last)[len(last) - self.max_rows :])
        for repeats, rows in groups:
            whole = range(min(rows), max(rows) + 1)
            shown = tuple(whole if len(whole) <= self.max_rows else sorted(rows))
            cut = [shown[at : at + self.max_rows] for at in range(0, len(shown), self.max_rows)]
            pages |= dict.fromkeys(repeats, cut)
        return pages

    def page(self, repeat: int, address: int | None = None) -> Page:
        """The page on which a repeat touches an address; by default, the repeat's first."""
        pages = self._pages_by_repeat.get(repeat) or next(iter(self._pages_by_repeat.values()))
        row = -1 if address is None else self.row_of(address)
        return next((page for page in pages if page[-1] >= row), pages[-1])

    def holds_all(self, page: Page) -> bool:
        return all(pages == [page] for pages in self._pages_by_repeat.values())

    @cached_property
    def cells_area(self) -> Area:
        """Where the cells go."""
        top = self.area.y + TITLE_HEIGHT + RULER_HEIGHT * self.has_block_ruler + self.row_gap - 2
        width = self.area.width - ADDRESS_WIDTH - MARGIN_WIDTH
        return Area(self.area.x + ADDRESS_WIDTH, top, width, self.max_rows * self.row_height)

    def cell(self, page: Page, address: int) -> Area | None:
        """The cell that holds an address, if it is on the page."""
        row, within = divmod(address - self.tensor.address, self.row_bytes)
        if row not in page:
            return None
        pitch = self.cells_area.width / self.columns
        x = self.cells_area.x + within // self.cell_bytes * pitch
        y = self.cells_area.y + page.index(row) * self.row_height
        return Area(round(x), y, round(pitch - CELL_GAP), self.row_height - self.row_gap)

    def holds_index(self, address: int) -> bool:
        is_second = (address - self.tensor.address) // self.cell_bytes % 2 == 1
        return self.operand.has_indices and is_second

    def cell_start(self, address: int) -> int:
        return address - (address - self.tensor.address) % self.cell_bytes

    def cells(self, page: Page, start: int = 0, end: int = 2**62) -> Iterator[tuple[int, Area]]:
        """The address and area of each cell on the page that has a byte in this span."""
        for row in page:
            row_start = self.row_address(row)
            first = max(self.cell_start(start), row_start)
            for address in range(first, min(end, row_start + self.row_bytes), self.cell_bytes):
                if area := self.cell(page, address):
                    yield address, area


def make_grids(instruction: Instruction) -> dict[str, Grid]:
    """A grid for each role: sources first, dst last."""
    uses = defaultdict(list)
    for move in instruction.moves:
        for operand in move.operands:
            uses[operand.role].append((operand, move.first_repeat))
    written = {move.dst.role for move in instruction.moves}
    roles = sorted(uses, key=lambda role: (role == "dst", role in written))
    return {role: Grid(uses[role], role in written) for role in roles}


def arrange(grids: Sequence[Grid], area: Area) -> None:
    """Share out the height. Each grid gets a row, and spare rows go where they are needed most."""
    for grid in grids:
        grid.crowded = len(grids) > 2
        grid.has_room_for_ruler = len(grids) < 4
    height = area.height - sum(grid.trim_height for grid in grids)
    for _ in range(int(height // MIN_ROW_HEIGHT) - len(grids)):
        short = [grid for grid in grids if grid.max_rows < grid.wanted_rows]
        if short:
            # A row of single elements serves many blocks, so such a grid can do with few.
            neediest = min(
                short[::-1], key=lambda grid: grid.max_rows * (6 if grid.by_element else 1)
            )
            neediest.max_rows += 1
    row_height = min(height // sum(grid.max_rows for grid in grids), MAX_ROW_HEIGHT)
    spare = height - row_height * sum(grid.max_rows for grid in grids)
    y = area.y
    for grid in grids:
        grid.row_height = row_height
        grid.area = Area(area.x, y, area.width, grid.trim_height + grid.max_rows * row_height)
        y = grid.area.bottom + min(spare // len(grids), 26)
