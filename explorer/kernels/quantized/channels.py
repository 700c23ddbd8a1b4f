"""Scales, biases and zero points in UB, where a tile is combined with them."""

from typing import Literal

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.dtypes import DType
from explorer.engine.tensor import Tensor
from explorer.kernels.quantized.macros import fill_from_first, invert
from explorer.kernels.quantized.tiles import Tile
from explorer.kernels.quantized.workspace import Binary, Workspace
from explorer.kernels.rows import LANES, MAX_COLUMNS, PER_BLOCK, chunks

Along = Literal["all", "rows", "columns"]


class Channels:
    """32-bit values that a tile is combined with: one for all, or one for each row or column."""

    def __init__(self, ub: Workspace, values: Tensor, along: Along, inverted: bool = False) -> None:
        """`values` is in GM, or is a staging tensor in UB."""
        self._ub, self._values, self._along, self._inverted = ub, values, along, inverted
        self._held: tuple[tuple[int, int], Tensor] | None = None

    def apply(self, operation: Binary, work: Tensor, tile: Tile) -> None:
        span = {
            "all": (0, 1),
            "rows": (tile.row, tile.rows),
            "columns": (tile.column, tile.columns),
        }
        if self._held is None or self._held[0] != span[self._along]:
            self._held = span[self._along], self._fetch(*span[self._along], work.dtype)
        src1 = self._held[1]
        if self._along == "all":
            self._ub.with_common(operation, work, src1, tile)
        elif tile.rows < ceil_div(tile.columns, LANES):
            self._row_by_row(operation, work, src1, tile)
        else:
            self._chunk_by_chunk(operation, work, src1, tile)

    def times(self, other: "Channels") -> "Channels":
        """The product of two float32 values that are common to all elements."""
        dtype = self._values.dtype
        product = self._ub.m.alloc("UB", "factor", PER_BLOCK, dtype)
        self._ub.m.mul(product, self._fetch(0, 1, dtype), other._fetch(0, 1, dtype), PER_BLOCK)
        return Channels(self._ub, product, "all")

    def _row_by_row(self, operation: Binary, work: Tensor, src1: Tensor, tile: Tile) -> None:
        """An instruction for each row, which suits a few long ones."""
        for row in range(tile.rows):
            part = work[row * self._ub.pitch]
            if self._along == "rows":
                self._ub.with_common(operation, part, src1[row * PER_BLOCK], tile._replace(rows=1))
            else:
                operation(part, part, src1, tile.columns)

    def _chunk_by_chunk(self, operation: Binary, work: Tensor, src1: Tensor, tile: Tile) -> None:
        """An instruction for every 64 columns, with a repeat for each row."""
        pitch, by_row = self._ub.pitch // PER_BLOCK, self._along == "rows"
        if tile.rows == 1:
            pitch = min(
                pitch, MAX_COLUMNS // PER_BLOCK
            )  # It is never used, but must fit its field.
        strides = (1, 1, 0, pitch, pitch, 1) if by_row else (1, 1, 1, pitch, pitch, 0)
        for at, mask in chunks(tile.columns):
            operation(work[at], work[at], src1 if by_row else src1[at], mask, tile.rows, strides)

    def _fetch(self, first: int, count: int, dtype: DType) -> Tensor:
        ub, m, values = self._ub, self._ub.m, self._values[first]
        room = {"all": PER_BLOCK, "rows": round_up(ub.rows, 8), "columns": ub.pitch}
        name = f"{values.name}_ub"
        if values.buffer == "GM":
            values, supplied = ub.tensor(name, values.dtype, room[self._along]), values
            if self._along == "all":
                fill_from_first(m, values, supplied)
            else:
                m.data_copy_pad(values, supplied, (1, 4 * count, 0, 0))
        if values.dtype != dtype:
            values, whole = ub.tensor(f"{name}_real", dtype, room[self._along]), values
            m.cast(values, whole, "RINT", count)
        if self._inverted:
            values, plain = ub.tensor(name, dtype, room[self._along]), values
            invert(m, values, plain, count)
        if self._along != "rows":
            return values
        blocks = ub.tensor(f"{self._values.name}_blocks", dtype, room["rows"] * PER_BLOCK)
        # Brcb only moves bits, and some architectures take no int32.
        bits = "uint32" if dtype.kind == "i" else dtype
        m.brcb(blocks.view(bits), values.view(bits), ceil_div(count, 8))
        return blocks
