"""Bands: the rectangles of a matrix that go through UB, and the vector steps taken on each."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.dtypes import DType
from explorer.engine.tensor import Tensor
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.kernels.quantized.macros import fill_from_first, invert
from explorer.kernels.quantized.program import Program
from explorer.kernels.rows import LANES, MAX_COLUMNS, MAX_TILE_ROWS, PER_BLOCK, chunks

PITCH_MULTIPLE = 32  # so that every row starts on a block, even in an 8-bit type
MAX_SINGLE_ROW = 2**16
# Beside the band itself: values for each column, values and their blocks for each row, and staging.
COLUMN_BYTES, ROW_BYTES, FIXED_BYTES = 4 * 4, 2 * (4 + BLOCK_BYTES), 768

Along = Literal["all", "rows", "columns"]
Binary = Callable[..., None]
_COMMON_SRC1 = (1, 1, 0, 8, 8, 0)


class Band(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int

    def split(self, rows: int, columns: int) -> Iterator["Band"]:
        """Smaller ones, down each strip of columns in turn, so that its values are loaded once."""
        bottom, right = self.row + self.rows, self.column + self.columns
        for column in range(self.column, right, columns):
            for row in range(self.row, bottom, rows):
                yield Band(row, column, min(rows, bottom - row), min(columns, right - column))

    def pieces(self, rows: int, columns: int) -> int:
        return ceil_div(self.rows, rows) * ceil_div(self.columns, columns)


def fit_band(
    arch: Arch, rows: int, columns: int, element_bytes: int, flat: bool = False
) -> tuple[int, int]:
    """The rows and columns of a band that fits usable UB. A `flat` one has no values per column."""

    def nbytes() -> int:
        pitch = round_up(columns, PITCH_MULTIPLE)
        beside = 0 if flat else pitch * COLUMN_BYTES + round_up(rows, 8) * ROW_BYTES
        return rows * pitch * element_bytes + beside + FIXED_BYTES

    rows = min(rows, MAX_TILE_ROWS)
    columns = min(columns, MAX_SINGLE_ROW if flat else MAX_COLUMNS)
    while nbytes() > (arch.usable("UB") or 0) and (rows > 1 or columns > PITCH_MULTIPLE):
        # One instruction takes 64 columns of every row, so a narrow band needs the fewest.
        if columns > LANES or rows == 1:
            columns = round_up(columns // 2, LANES if columns > LANES else PITCH_MULTIPLE)
        else:
            rows = round_up(rows // 2, 8) if rows > 8 else rows // 2
    return rows, columns


class Bench:
    """Tensors in UB that each hold one band, with their rows a pitch apart."""

    def __init__(self, m: Program, rows: int, columns: int) -> None:
        self.m, self.rows, self.pitch = m, rows, round_up(columns, PITCH_MULTIPLE)
        self._tensors: dict[str, Tensor] = {}

    def tensor(self, name: str, dtype: DType | str, count: int | None = None) -> Tensor:
        """The tensor of this name, allocated when it is first asked for."""
        if name not in self._tensors:
            self._tensors[name] = self.m.alloc("UB", name, count or self.rows * self.pitch, dtype)
        return self._tensors[name]

    def free(self) -> None:
        while self._tensors:
            self.m.free(self._tensors.popitem()[1])

    def count(self, band: Band) -> int:
        """The elements from a band's first to its last. The padding between rows goes along."""
        return (band.rows - 1) * self.pitch + band.columns

    def load(self, dst: Tensor, matrix: Tensor, gm_pitch: int, band: Band) -> None:
        in_gm, length, gm_gap, ub_gap = self._bursts(matrix, gm_pitch, band)
        self.m.data_copy_pad(dst, in_gm, (band.rows, length, gm_gap, ub_gap))

    def store(self, matrix: Tensor, gm_pitch: int, src: Tensor, band: Band) -> None:
        in_gm, length, gm_gap, ub_gap = self._bursts(matrix, gm_pitch, band)
        self.m.data_copy_pad(in_gm, src, (band.rows, length, ub_gap, gm_gap))

    def _bursts(self, matrix: Tensor, gm_pitch: int, band: Band) -> tuple[Tensor, int, int, int]:
        size = matrix.dtype.itemsize
        length, start = band.columns * size, matrix[band.row * gm_pitch + band.column]
        if band.rows == 1:
            return start, length, 0, 0
        ub_gap = (self.pitch * size - length) // BLOCK_BYTES
        return start, length, gm_pitch * size - length, ub_gap

    def cast(self, name: str, dtype: DType | str, src: Tensor, mode: str, band: Band) -> Tensor:
        dst = self.tensor(name, dtype)
        self.m.cast(dst, src, mode, self.count(band))
        return dst

    def with_common(self, operation: Binary, work: Tensor, block: Tensor, band: Band) -> None:
        """Every lane meets the same block."""
        operation(work, work, block, self.count(band), strides=_COMMON_SRC1)

    def with_constant(
        self, operation: Binary, work: Tensor, name: str, value: float, band: Band
    ) -> None:
        if name not in self._tensors:
            self.m.duplicate(self.tensor(name, work.dtype, PER_BLOCK), value, PER_BLOCK)
        self.with_common(operation, work, self._tensors[name], band)


class Channels:
    """32-bit values that a band is combined with: one for all, or one for each row or column."""

    def __init__(self, bench: Bench, values: Tensor, along: Along, inverted: bool = False) -> None:
        """`values` is in GM, or is a staging tensor in UB."""
        self._bench, self._values, self._along, self._inverted = bench, values, along, inverted
        self._held: tuple[tuple[int, int], Tensor] | None = None

    def apply(self, operation: Binary, work: Tensor, band: Band) -> None:
        bench, pitch = self._bench, self._bench.pitch // PER_BLOCK
        span = {
            "all": (0, 1),
            "rows": (band.row, band.rows),
            "columns": (band.column, band.columns),
        }
        if self._held is None or self._held[0] != span[self._along]:
            self._held = span[self._along], self._fetch(*span[self._along], work.dtype)
        src1 = self._held[1]
        if self._along == "all":
            bench.with_common(operation, work, src1, band)
            return
        by_row = self._along == "rows"
        strides = (1, 1, 0, pitch, pitch, 1) if by_row else (1, 1, 1, pitch, pitch, 0)
        for at, mask in chunks(band.columns):
            operation(work[at], work[at], src1 if by_row else src1[at], mask, band.rows, strides)

    def _fetch(self, first: int, count: int, dtype: DType) -> Tensor:
        bench, m, values = self._bench, self._bench.m, self._values[first]
        room = {"all": PER_BLOCK, "rows": round_up(bench.rows, 8), "columns": bench.pitch}
        name = f"{values.name}_ub"
        if values.buffer == "GM":
            values, supplied = bench.tensor(name, values.dtype, room[self._along]), values
            if self._along == "all":
                fill_from_first(m, values, supplied)
            else:
                m.data_copy_pad(values, supplied, (1, 4 * count, 0, 0))
        if values.dtype != dtype:
            values, whole = bench.tensor(f"{name}_real", dtype, room[self._along]), values
            m.cast(values, whole, "RINT", count)
        if self._inverted:
            values, plain = bench.tensor(name, dtype, room[self._along]), values
            invert(m, values, plain, count)
        if self._along != "rows":
            return values
        blocks = bench.tensor(f"{self._values.name}_blocks", dtype, room["rows"] * PER_BLOCK)
        # Brcb only moves bits, and some architectures take no int32.
        bits = "uint32" if dtype.kind == "i" else dtype
        m.brcb(blocks.view(bits), values.view(bits), ceil_div(count, 8))
        return blocks
