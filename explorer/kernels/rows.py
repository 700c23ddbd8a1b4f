"""Softmax, RMSNorm and per-row quantization, written as production kernels write them.

Each reduces its rows to one value apiece, turns those into blocks with Brcb, and lets a block
stride of 0 spread each block along its row. Rows go through UB in tiles, by way of two queues.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES, Array, as_elements
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.hardware.lookup import ArchName
from explorer.machine import Machine
from explorer.messages import tr
from explorer.trace.trace import Trace

LANES, PER_BLOCK = 64, 8  # of float32
MAX_COLUMNS = 2016  # a row's pitch must fit an 8-bit repeat stride
MAX_TILE_ROWS = 240  # within an 8-bit repeatTime, and a multiple of Brcb's 8
TILE_ELEMENTS = 5120


class Run(NamedTuple):
    output: Array
    trace: Trace
    result: Tensor  # the output in GM, for `trace.origin`
    scales: Array | None = None


class Tile(NamedTuple):
    """Some rows of a matrix in UB. `pitch` is the distance between rows, in elements."""

    first_row: int
    rows: int
    columns: int
    pitch: int

    @property
    def pitch_blocks(self) -> int:
        return self.pitch // PER_BLOCK


def chunks(columns: int) -> Iterator[tuple[int, int]]:
    """The first column and the mask of each repeat's worth of 32-bit columns."""
    return ((at, min(LANES, columns - at)) for at in range(0, columns, LANES))


class RowKernel:
    """The part that the three kernels share: tiles in, tiles out, and work along rows."""

    def __init__(self, x: ArrayLike, out_dtype: str, arch: ArchName) -> None:
        values = as_elements("x", x, DTYPES["float32"])
        if values.ndim != 2 or not values.size or values.shape[1] > MAX_COLUMNS:
            raise ExplorerError(
                tr(
                    "x must be rows of 1 to {limit:,} columns, not {shape}.",
                    limit=MAX_COLUMNS,
                    shape=values.shape,
                )
            )
        self.m = m = Machine(arch, sync="flags")
        self.x, self.y = m.gm("x", values), m.gm("y", shape=values.shape, dtype=out_dtype)
        self.rows, self.columns = values.shape
        # Rows must start on a block in the narrowest type that they pass through.
        self.pitch = round_up(self.columns, 32 // self.y.dtype.itemsize)
        self.tile_rows = min(self.rows, MAX_TILE_ROWS, TILE_ELEMENTS // self.pitch)
        self.size = self.tile_rows * self.pitch
        buffers = 2 if self.rows > self.tile_rows else 1
        self._inbound = m.queue("VECIN", "tile", self.size, "float32", buffers)
        self._outbound = m.queue("VECOUT", "out", self.size, out_dtype, buffers)
        padded_rows = round_up(self.tile_rows, PER_BLOCK)
        self.per_row = m.alloc("UB", "per_row", padded_rows, "float32")
        self._partial = m.alloc("UB", "partial", padded_rows, "float32")
        self.blocks = m.alloc("UB", "blocks", padded_rows * PER_BLOCK, "float32")

    def tiles(self) -> Iterator[tuple[Tile, Tensor, Tensor]]:
        """Each tile with its input and output in UB. The output goes to GM on the way back."""
        m, columns, out_size = self.m, self.columns, self.y.dtype.itemsize
        in_gap = (self.pitch - round_up(columns, PER_BLOCK)) // PER_BLOCK
        for first in range(0, self.rows, self.tile_rows):
            rows = min(self.tile_rows, self.rows - first)
            loaded = self._inbound.alloc()
            m.data_copy_pad(loaded, self.x[first * columns], (rows, 4 * columns, 0, in_gap))
            self._inbound.enqueue(loaded)
            source, result = self._inbound.dequeue(), self._outbound.alloc()
            yield Tile(first, rows, columns, self.pitch), source, result
            self._inbound.free(source)
            self._outbound.enqueue(result)
            result = self._outbound.dequeue()
            m.data_copy_pad(self.y[first * columns], result, (rows, out_size * columns, 0, 0))
            self._outbound.free(result)

    def row_max(self, tile: Tile, src: Tensor) -> None:
        self._reduce(tile, src, self.m.max, self.m.whole_reduce_max, "ONLY_VALUE")

    def row_sum(self, tile: Tile, src: Tensor) -> None:
        self._reduce(tile, src, self.m.add, self.m.whole_reduce_sum)

    def _reduce(
        self,
        tile: Tile,
        src: Tensor,
        combine: Callable[..., None],
        reduce: Callable[..., None],
        *order: str,
    ) -> None:
        """Leave one value for each row in `per_row`."""
        for column, mask in chunks(tile.columns):
            dst = self._partial if column else self.per_row
            reduce(dst, src[column], mask, tile.rows, (1, 1, tile.pitch_blocks), *order)
            if column:
                combine(self.per_row, self.per_row, self._partial, tile.rows)

    def spread(self, tile: Tile) -> None:
        """Turn each row's value into a block of `blocks`."""
        self.m.brcb(self.blocks, self.per_row, round_up(tile.rows, 8) // 8, (1, 8))

    def along_rows(
        self, tile: Tile, operation: Callable[..., None], dst: Tensor, src: Tensor
    ) -> None:
        """dst[row, :] = operation(src[row, :], per_row[row])."""
        self.spread(tile)
        strides = (1, 1, 0, tile.pitch_blocks, tile.pitch_blocks, 1)
        for column, mask in chunks(tile.columns):
            operation(dst[column], src[column], self.blocks, mask, tile.rows, strides)

    def run(self, scales: Tensor | None = None) -> Run:
        return Run(self.y.numpy(), self.m.trace, self.y, None if scales is None else scales.numpy())


def softmax(x: ArrayLike, arch: ArchName = "A2A3") -> Run:
    """exp(x - max) / sum along each row of a float32 matrix."""
    kernel = RowKernel(x, "float32", arch)
    m = kernel.m
    for tile, src, out in kernel.tiles():
        kernel.row_max(tile, src)
        kernel.along_rows(tile, m.sub, out, src)
        m.exp(out, out, tile.rows * tile.pitch)
        kernel.row_sum(tile, out)
        kernel.along_rows(tile, m.div, out, out)
    return kernel.run()


def rms_norm(x: ArrayLike, epsilon: float = 1e-6, arch: ArchName = "A2A3") -> Run:
    """x / sqrt(mean(x²) + epsilon) along each row, as float16."""
    kernel = RowKernel(x, "float16", arch)
    m, root = kernel.m, kernel.per_row
    work = m.alloc("UB", "work", kernel.size, "float32")
    for tile, src, out in kernel.tiles():
        m.mul(work, src, src, tile.rows * tile.pitch)
        kernel.row_sum(tile, work)
        m.muls(root, root, 1 / tile.columns, tile.rows)
        m.adds(root, root, epsilon, tile.rows)
        m.sqrt(root, root, tile.rows)
        kernel.along_rows(tile, m.div, work, src)
        m.cast(out, work, "RINT", tile.rows * tile.pitch)
    return kernel.run()


def dynamic_quant(x: ArrayLike, arch: ArchName = "A2A3") -> Run:
    """Each row as int8, with its own scale of max|x| / 127 in `run.scales`."""
    kernel = RowKernel(x, "int8", arch)
    m, scale = kernel.m, kernel.per_row
    scales = m.gm("scales", shape=kernel.rows, dtype="float32")
    work = m.alloc("UB", "work", kernel.size, "float32")
    whole = m.alloc("UB", "whole", kernel.size, "int16")
    half = m.alloc("UB", "half", kernel.size, "float16")
    # Without a floor, a row of zeros would divide 0 by 0.
    floor = m.alloc("UB", "floor", len(scale), "float32")
    m.duplicate(floor, np.finfo(np.float32).tiny, len(floor))
    for tile, src, out in kernel.tiles():
        count = tile.rows * tile.pitch
        m.abs(work, src, count)
        kernel.row_max(tile, work)
        m.muls(scale, scale, 1 / 127, tile.rows)
        m.max(scale, scale, floor, tile.rows)
        kernel.spread(tile)
        strides = (1, 0, tile.pitch_blocks, 1)
        m.copy(work, kernel.blocks, count=tile.pitch, repeat=tile.rows, strides=strides)
        m.div(work, src, work, count)
        # No cast leads straight from float32 to int8.
        m.cast(whole, work, "RINT", count)
        m.cast(half, whole, "RINT", count)
        m.cast(out, half, "TRUNC", count)
        _store_scales(m, scales[tile.first_row], scale, tile.rows)
    return kernel.run(scales)


def _store_scales(m: Machine, dst: Tensor, src: Tensor, count: int) -> None:
    """No queue carries the scales, so their flags are set by hand."""
    m.set_flag("V_MTE3")
    m.wait_flag("V_MTE3")
    m.data_copy_pad(dst, src, (1, 4 * count, 0, 0))
    m.set_flag("MTE3_V")
    m.wait_flag("MTE3_V")
