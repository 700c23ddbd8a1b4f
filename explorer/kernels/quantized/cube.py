"""The cube's part of a matmul: tiles go from GM through L1 to L0A and L0B, and sum up in L0C."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.dtypes import Array, DType
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES, MAX_REPEATS
from explorer.hardware.cube import (
    FRACTAL_BYTES,
    FRACTAL_ROWS,
    MX_ADDRESS_RATIO,
    MX_K_MULTIPLE,
)
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.tiles import Tile
from explorer.kernels.quantized.tiling import Sizes
from explorer.machine import Machine
from explorer.messages import tr

_ROW_PURPOSES = {
    "Bias": tr("Bring the bias to Bias, by way of L1"),
    "FBuffer": tr("Bring the words to FBuffer, by way of L1"),
}
_CUT_PURPOSES = (tr("Cut src into fractals"), tr("Cut the weights into fractals"))
_LOAD_PURPOSES = (
    tr("Load the fractals of src into L0A"),
    tr("Load the fractals of the weights into L0B"),
)


def padded(values: Array, fill: int = 0) -> Array:
    """Constants with their first axis filled out to whole fractals."""
    missing = round_up(len(values), FRACTAL_ROWS) - len(values)
    return np.concatenate([values, np.full((missing, *values.shape[1:]), fill, values.dtype)])


def _grid(part: Tile, dtype: DType) -> tuple[int, int]:
    """How many fractals a part of a matrix takes, down and across."""
    return ceil_div(part.rows, FRACTAL_ROWS), ceil_div(part.columns * dtype.itemsize, BLOCK_BYTES)


def fractal_elements(part: Tile, dtype: DType) -> int:
    return prod(_grid(part, dtype)) * FRACTAL_BYTES // dtype.itemsize


def cut_into_fractals(m: Machine, l1: Tensor, matrix: Tensor, part: Tile) -> None:
    pitch, height = matrix.shape[1], round_up(part.rows, FRACTAL_ROWS)
    start = matrix[part.row * pitch + part.column]
    m.data_copy(l1, start, (1, part.rows, part.columns, 0, pitch, height, 1, 0))


def load_fractals(m: Machine, dst: Tensor, l1: Tensor, part: Tile) -> None:
    """From L1 into L0A or L0B, in the order that the architecture wants there."""
    (down, across), each = _grid(part, dst.dtype), FRACTAL_BYTES // dst.dtype.itemsize
    if dst.buffer == "L0A" and m.arch.cube.l0a_layout == "Zz":
        # L1 has the fractals column by column, and L0A wants them row by row.
        for row in range(down):
            m.load_data(dst[row * across * each], l1, (row, across, down, 0, 0, False, 0))
    elif m.arch.cube.loads_in_two_axes:
        m.load_data(dst, l1, (0, 0, down, across, down, down, False, 0))
    else:
        for first in range(0, down * across, MAX_REPEATS):
            repeats = min(MAX_REPEATS, down * across - first)
            m.load_data(dst[first * each], l1, (first, repeats, 1, 0, 0, False, 0))


class Cube:
    """Both operands are 8-bit matrices in GM whose rows run along K."""

    def __init__(
        self,
        m: AnnotatedMachine,
        src: Tensor,
        weights: Array,
        tile: Sizes,
        bias: Tensor | None = None,
        mx_scales: tuple[Tensor, Tensor] | None = None,
    ) -> None:
        self.m, self._tile, self._bias, self._mx_scales = m, tile, bias, mx_scales
        self.whole = Sizes(src.shape[0], weights.shape[1], src.shape[1])
        # Transposed, the weights' fractals are already those that L0B wants.
        self._operands = src, m.gm("weights_t", padded(weights.T))
        m.host_work.append(tr("the weights were transposed and padded"))

    def tiles(self) -> Iterator[Tile]:
        return Tile(0, 0, self.whole.m, self.whole.n).split(self._tile.m, self._tile.n)

    def product(self, tile: Tile) -> Tensor:
        """One tile of the result, in L0C. The caller frees it."""
        m, columns = self.m, round_up(tile.columns, FRACTAL_ROWS)
        sums = "float32" if self._mx_scales else "int32"
        acc = m.alloc("L0C", "c", round_up(tile.rows, FRACTAL_ROWS) * columns, sums)
        for k in range(0, self.whole.k, self._tile.k):
            depth = min(self._tile.k, self.whole.k - k)
            bias = None if k or self._bias is None else self.row("Bias", "bias", self._bias, tile)
            a, a_scales = self._operand(0, Tile(tile.row, k, tile.rows, depth))
            b, b_scales = self._operand(1, Tile(tile.column, k, columns, depth))
            scales = (a_scales, b_scales) if a_scales is not None and b_scales is not None else None
            m.annotate(tr("Multiply and accumulate"))
            # m = 1 would mean GEMV, which wants A as a plain row.
            rows = FRACTAL_ROWS if tile.rows == 1 else tile.rows
            m.mmad(acc, a, b, (rows, tile.columns, depth), bias=bias, init=not k, scales=scales)
            for tensor in (a, b, bias, a_scales, b_scales):
                if tensor is not None:
                    m.free(tensor)
        return acc

    def store(self, result: Tensor, product: Tensor, tile: Tile, *mode: str, **how: Any) -> None:
        """Send a tile to its place in the result, by Fixpipe with these options, and free it."""
        params = (tile.columns, tile.rows, round_up(tile.rows, FRACTAL_ROWS), self.whole.n)
        self.m.fixpipe(result[tile.row * self.whole.n + tile.column], product, params, *mode, **how)
        self.m.free(product)

    def row(self, buffer: str, name: str, values: Tensor, tile: Tile) -> Tensor:
        """A value for each of a tile's columns, in Bias or FBuffer, which only L1 can fill."""
        m, count = self.m, round_up(tile.columns, FRACTAL_ROWS)
        m.annotate(_ROW_PURPOSES[buffer])
        staged = m.alloc("L1", f"{name}_l1", count, values.dtype)
        m.data_copy(staged, values[tile.column], count)
        loaded = m.alloc(buffer, name, count, values.dtype)
        m.data_copy(loaded, staged, count)
        m.free(staged)
        return loaded

    def _operand(self, side: int, part: Tile) -> tuple[Tensor, Tensor | None]:
        m, matrix = self.m, self._operands[side]
        name, buffer = (("a", "L0A"), ("b", "L0B"))[side]
        count = fractal_elements(part, matrix.dtype)
        m.annotate(_CUT_PURPOSES[side])
        staged = m.alloc("L1", f"{name}_l1", count, matrix.dtype)
        cut_into_fractals(m, staged, matrix, part)
        m.annotate(_LOAD_PURPOSES[side])
        loaded = m.alloc(buffer, name, count, matrix.dtype)
        load_fractals(m, loaded, staged, part)
        m.free(staged)
        return loaded, self._scales(side, loaded, part) if self._mx_scales else None

    def _scales(self, side: int, operand: Tensor, part: Tile) -> Tensor:
        """In GM, each block has the scales of 16 rows and 64 columns."""
        assert self._mx_scales
        m, scales, buffer = self.m, self._mx_scales[side], ("ScaleLeft", "ScaleRight")[side]
        down, across = ceil_div(part.rows, FRACTAL_ROWS), part.columns // MX_K_MULTIPLE
        pitch, count = self.whole.k // MX_K_MULTIPLE, down * across * BLOCK_BYTES
        first = part.row // FRACTAL_ROWS * pitch + part.column // MX_K_MULTIPLE
        name = f"{operand.name}_scales"
        m.annotate(tr("Bring the scales to {buffer}, by way of L1", buffer=buffer))
        staged = m.alloc("L1", f"{name}_l1", count, scales.dtype)
        m.data_copy(staged, scales[first * BLOCK_BYTES], (down, across, pitch - across, 0))
        loaded = m.alloc(buffer, name, count, scales.dtype, operand.address // MX_ADDRESS_RATIO)
        m.load_data(loaded, staged, (0, 0, down, across, across, across))
        m.free(staged)
        return loaded
