"""Built-in programs with a size to vary, for `compare`, `largest_fit` and the compare lab."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import Array, element_type
from explorer.errors import integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_ROWS
from explorer.kernels import rows
from explorer.kernels.broadcast.ops import BroadcastRun, broadcast_to
from explorer.kernels.lessons import check_input_size, counting
from explorer.kernels.quantized.attributes import Scale
from explorer.kernels.quantized.cube import cut_into_fractals, fractal_elements, load_fractals
from explorer.kernels.quantized.matmul import quantized_matmul
from explorer.kernels.quantized.run import QuantizedRun
from explorer.kernels.quantized.tiles import Tile
from explorer.machine import Machine
from explorer.messages import tr
from explorer.trace.trace import Trace

ROW_COLUMNS = 64


def tiles(arch: Arch, size: int, dtype: str = "float32", buffers: int = 2) -> Trace:
    """y = x + 1 over two tiles of `size` elements, in one buffer or in two by turns."""
    m, count = Machine(arch, strict=False), _whole_blocks(size, dtype)
    x = m.gm("x", counting(2 * count, dtype))
    y = m.gm("y", shape=2 * count, dtype=dtype)
    slots = [m.alloc("UB", name, count, dtype) for name in _slot_names(buffers)]
    for iteration in range(2):
        tile = slots[iteration % buffers]
        m.data_copy(tile, x[iteration * count], count)
        m.adds(tile, tile, 1, count)
        m.data_copy(y[iteration * count], tile, count)
    return m.trace


def add(arch: Arch, size: int, dtype: str = "float32", buffers: int = 2) -> Trace:
    """z = x + y over two tiles. Each of the three operands has its own buffers."""
    m, count = Machine(arch, strict=False), _whole_blocks(size, dtype)
    x, y = (m.gm(name, counting(2 * count, dtype)) for name in "xy")
    z = m.gm("z", shape=2 * count, dtype=dtype)
    slots = [
        [m.alloc("UB", f"{operand} {name}", count, dtype) for operand in "xyz"]
        for name in _slot_names(buffers)
    ]
    for iteration in range(2):
        left, right, total = slots[iteration % buffers]
        m.data_copy(left, x[iteration * count], count)
        m.data_copy(right, y[iteration * count], count)
        m.add(total, left, right, count)
        m.data_copy(z[iteration * count], total, count)
    return m.trace


def matmul(arch: Arch, size: int, dtype: str = "int8", buffers: int = 2) -> Trace:
    """The sum of two products of square tiles, whose operands take one buffer each or two."""
    m, side = Machine(arch, strict=False), round_up(integer("size", size, 1), FRACTAL_ROWS)
    kind, square = element_type(dtype), Tile(0, 0, side, side)
    check_input_size(2 * side * side, kind)
    values = np.resize(np.arange(7).astype(kind), (side, 2 * side))
    x, w = (m.gm(name, values, kind) for name in "xw")
    count, sums = fractal_elements(square, kind), "int32" if kind.kind in "iu" else "float32"
    slots = [
        [
            (matrix, *(m.alloc(each, f"{matrix} {name}", count, kind) for each in ("L1", buffer)))
            for matrix, buffer in ((x, "L0A"), (w, "L0B"))
        ]
        for name in _slot_names(buffers)
    ]
    c = m.alloc("L0C", "sums", side * side, sums)
    for iteration in range(2):
        for matrix, staged, loaded in slots[iteration % buffers]:
            cut_into_fractals(m, staged, matrix, square._replace(column=iteration * side))
            load_fractals(m, loaded, staged, square)
        a, b = (loaded for _, _, loaded in slots[iteration % buffers])
        m.mmad(c, a, b, (side, side, side), init=not iteration)
    m.fixpipe(m.gm("y", shape=(side, side), dtype=sums), c, (side, side, side, side))
    return m.trace


def scaled_matmul(arch: Arch, size: int) -> QuantizedRun:
    """An int8 product of `size` columns in one tile, which Fixpipe scales column by column."""
    columns = round_up(integer("size", size, 1), FRACTAL_ROWS)
    src, weights = (counting(32 * count, "int8").reshape(count, 32) for count in (16, columns))
    scales = {"weights": Scale([2.0**-12] * columns, mask=2)}
    return quantized_matmul(
        src,
        weights.T,
        "int8",
        arch,
        scales=scales,
        epilogue="fixpipe",
        tile={"n": columns},
        strict=False,
    )


def broadcast(arch: Arch, size: int, dtype: str = "float32", buffers: int = 2) -> BroadcastRun:
    """A column of `size` values to 64 columns, on one core. ATVC's tiler sizes the tiles."""
    column = counting(integer("size", size, 1), dtype).reshape(size, 1)
    return broadcast_to(column, (size, ROW_COLUMNS), arch, cores=1, n_buffers=buffers, strict=False)


def softmax(arch: Arch, size: int) -> rows.Run:
    """Softmax of `size` rows of 64 float32."""
    return rows.softmax(_matrix(size), arch)


def dynamic_quant(arch: Arch, size: int) -> rows.Run:
    """`size` rows of 64 float32 become int8, by way of int16 and float16."""
    return rows.dynamic_quant(_matrix(size), arch)


def _matrix(size: int) -> Array:
    values = counting(integer("size", size, 1) * ROW_COLUMNS, "float32") % 13
    return values.reshape(size, ROW_COLUMNS)


def _whole_blocks(size: int, dtype: str) -> int:
    return round_up(integer("size", size, 1), BLOCK_BYTES // element_type(dtype).itemsize)


def _slot_names(buffers: int) -> tuple[str, ...]:
    return ("ping", "pong")[: integer("buffers", buffers, 1, 2)]


class Sized(NamedTuple):
    """`run(arch, size)` may also take `dtype` and `buffers`, and the lab then offers them."""

    run: Callable[..., object]
    unit: str  # what its size counts
    size: int  # the default
    most: int  # as far as the lab and the search go
    step: int = 1
    summary: str = ""
    in_blocks: bool = False  # whether it pads its size to whole blocks of its type

    def multiple(self, dtype: str) -> int:
        """The program pads its size to a multiple of this."""
        return BLOCK_BYTES // element_type(dtype).itemsize if self.in_blocks else self.step


PROGRAMS = {
    "tiles": Sized(
        *(tiles, tr("elements"), 28_672, 262_144, 8),
        summary=tr(
            "y = x + 1 over two tiles of `size` elements, in one buffer or in two by turns."
        ),
        in_blocks=True,
    ),
    "add": Sized(
        *(add, tr("elements"), 8192, 262_144, 8),
        summary=tr("z = x + y over two tiles. Each of the three operands has its own buffers."),
        in_blocks=True,
    ),
    "matmul": Sized(
        *(matmul, tr("elements a side"), 176, 384, FRACTAL_ROWS),
        summary=tr(
            "The sum of two products of square tiles, whose operands take one buffer each or two."
        ),
    ),
    "scaled_matmul": Sized(
        *(scaled_matmul, tr("columns"), 512, 1024, FRACTAL_ROWS),
        summary=tr(
            "An int8 product of `size` columns in one tile, which Fixpipe scales column by column."
        ),
    ),
    "broadcast": Sized(
        *(broadcast, tr("rows"), 256, 2048),
        summary=tr(
            "A column of `size` values to 64 columns, on one core. ATVC's tiler sizes the tiles."
        ),
    ),
    "softmax": Sized(
        *(softmax, tr("rows"), 64, 256), summary=tr("Softmax of `size` rows of 64 float32.")
    ),
    "dynamic_quant": Sized(
        *(dynamic_quant, tr("rows"), 64, 256),
        summary=tr("`size` rows of 64 float32 become int8, by way of int16 and float16."),
    ),
}
