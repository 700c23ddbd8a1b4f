"""Built-in programs with a size to vary, for `compare`, `largest_fit` and the compare lab."""

from collections.abc import Callable
from typing import NamedTuple

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import Array, element_type
from explorer.engine.trace import Trace
from explorer.errors import integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.kernels import rows
from explorer.kernels.broadcast.ops import BroadcastRun, broadcast_to
from explorer.kernels.lessons import counting
from explorer.machine import Machine

ROW_COLUMNS = 64
FRACTAL_SIDE = 16  # the cube unit works on squares of this many elements a side


def tiles(arch: Arch, size: int, dtype: str = "float32", buffers: int = 2) -> Trace:
    """y = x + 1 over two tiles of `size` elements, in one buffer or in two by turns."""
    m, count = Machine(arch, strict=False), _whole_blocks(size, dtype)
    x = m.gm("x", counting(2 * count, dtype))
    y = m.gm("y", shape=2 * count, dtype=dtype)
    slots = [m.alloc("UB", name, count, dtype) for name in _slot_names(buffers)]
    for turn in range(2):
        tile = slots[turn % buffers]
        m.data_copy(tile, x[turn * count], count)
        m.adds(tile, tile, 1, count)
        m.data_copy(y[turn * count], tile, count)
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
    for turn in range(2):
        left, right, total = slots[turn % buffers]
        m.data_copy(left, x[turn * count], count)
        m.data_copy(right, y[turn * count], count)
        m.add(total, left, right, count)
        m.data_copy(z[turn * count], total, count)
    return m.trace


def cube_operands(arch: Arch, size: int, dtype: str = "float16", buffers: int = 2) -> Trace:
    """The room that a product of two square tiles needs: both go through L1 to L0A and L0B, beside
    a 32-bit accumulator in L0C. Nothing is multiplied."""
    m, count = Machine(arch, strict=False), round_up(integer("size", size, 1), FRACTAL_SIDE) ** 2
    for operand, buffer in (("a", "L0A"), ("b", "L0B")):
        source = m.gm(operand, counting(count, dtype))
        for name in _slot_names(buffers):
            staged = m.alloc("L1", f"{operand} {name}", count, dtype)
            m.data_copy(staged, source, count)
            m.data_copy(m.alloc(buffer, name, count, dtype), staged, count)
    m.alloc("L0C", "sums", count, "int32" if element_type(dtype).kind in "iu" else "float32")
    return m.trace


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


PROGRAMS = {
    "tiles": Sized(tiles, "elements", 28_672, 262_144, 8),
    "add": Sized(add, "elements", 8192, 262_144, 8),
    "cube_operands": Sized(cube_operands, "elements a side", 128, 512, FRACTAL_SIDE),
    "broadcast": Sized(broadcast, "rows", 256, 2048),
    "softmax": Sized(softmax, "rows", 64, 256),
    "dynamic_quant": Sized(dynamic_quant, "rows", 64, 256),
}
