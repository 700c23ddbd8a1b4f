"""Tiles: the rectangles of a matrix that are on the chip at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from explorer.engine.allocator import ceil_div, round_up
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.kernels.rows import LANES, MAX_COLUMNS, MAX_TILE_ROWS

PITCH_MULTIPLE = 32  # so that every row starts on a block, even in an 8-bit type
MAX_SINGLE_ROW = 2**16
# Beside the tile itself: values for each column, values and their blocks for each row, and staging.
COLUMN_BYTES, ROW_BYTES, FIXED_BYTES = 4 * 4, 2 * (4 + BLOCK_BYTES), 768


class Tile(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int

    def split(self, rows: int, columns: int) -> Iterator["Tile"]:
        """Smaller ones, down each strip of columns in turn, so that its values are loaded once."""
        bottom, right = self.row + self.rows, self.column + self.columns
        for column in range(self.column, right, columns):
            for row in range(self.row, bottom, rows):
                yield Tile(row, column, min(rows, bottom - row), min(columns, right - column))

    def pieces(self, rows: int, columns: int) -> int:
        return ceil_div(self.rows, rows) * ceil_div(self.columns, columns)


def fit_tile(
    arch: Arch, rows: int, columns: int, element_bytes: int, flat: bool = False
) -> tuple[int, int]:
    """The rows and columns of a tile that fits usable UB. A `flat` one has no values per column."""

    def nbytes() -> int:
        pitch = round_up(columns, PITCH_MULTIPLE)
        beside = 0 if flat else pitch * COLUMN_BYTES + round_up(rows, 8) * ROW_BYTES
        return rows * pitch * element_bytes + beside + FIXED_BYTES

    rows = min(rows, MAX_TILE_ROWS)
    columns = min(columns, MAX_SINGLE_ROW if flat else MAX_COLUMNS)
    while nbytes() > (arch.usable("UB") or 0) and (rows > 1 or columns > PITCH_MULTIPLE):
        # One instruction takes 64 columns of every row, so a narrow tile needs the fewest.
        if columns > LANES or rows == 1:
            columns = round_up(columns // 2, LANES if columns > LANES else PITCH_MULTIPLE)
        else:
            rows = round_up(rows // 2, 8) if rows > 8 else rows // 2
    return rows, columns


def longest_row(arch: Arch, element_bytes: int) -> int:
    """The most elements that a tile of one row can have in usable UB."""
    fitting = ((arch.usable("UB") or 0) - FIXED_BYTES) // element_bytes
    return min(max(fitting // PITCH_MULTIPLE, 1) * PITCH_MULTIPLE, MAX_SINGLE_ROW)
