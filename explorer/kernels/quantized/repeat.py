"""Repeating 32-bit values in GM, as `np.resize(np.repeat(values, each), length)` would.

An operand in UB starts on a block, but a burst into GM may start at any element. So values that
are to lie closer than a block apart are put together in GM.
"""

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.tensor import Tensor
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.kernels.broadcast.tiler import MAX_BRCB_ROWS
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.tiles import FIXED_BYTES
from explorer.kernels.rows import PER_BLOCK

VALUE_BYTES = 4


def repeated(m: AnnotatedMachine, values: Tensor, count: int, each: int, length: int) -> Tensor:
    """`values` is in GM or UB, and `count` of them are read. `length` elements must fit in UB,
    unless they are just the `count` × `each` of the first pass."""
    result = m.scratch(f"{values.name}_repeated", (length,), values.dtype.name)
    _repeat_each(m, result, values, count, each)
    _double(m, result, count * each)
    return result


def count_instructions(arch: Arch, count: int, each: int, length: int) -> int:
    """What `repeated` takes, worked out without running it."""
    doublings = (ceil_div(length, count * each) - 1).bit_length()
    return ceil_div(count, _values_at_once(arch)) * (2 + ceil_div(each, PER_BLOCK)) + 2 * doublings


def _values_at_once(arch: Arch) -> int:
    """Each takes its own room in UB, and a block."""
    fitting = ((arch.usable("UB") or 0) - FIXED_BYTES) // (VALUE_BYTES + BLOCK_BYTES)
    return min(max(fitting // PER_BLOCK, 1) * PER_BLOCK, MAX_BRCB_ROWS)


def _repeat_each(m: AnnotatedMachine, dst: Tensor, values: Tensor, count: int, each: int) -> None:
    """Brcb gives each value a block, and a burst takes up to 8 copies from there."""
    room = min(_values_at_once(m.arch), round_up(count, PER_BLOCK))
    loaded = m.alloc("UB", "values", room, values.dtype)
    blocks = m.alloc("UB", "blocks", room * PER_BLOCK, values.dtype)
    for first in range(0, count, room):
        bursts, source = min(room, count - first), values[first]
        if source.buffer == "GM":
            m.data_copy_pad(loaded, source, (1, bursts * VALUE_BYTES, 0, 0))
            source = loaded
        m.brcb(blocks, source, ceil_div(bursts, PER_BLOCK))
        for done in range(0, each, PER_BLOCK):
            copies = min(PER_BLOCK, each - done)
            params = (bursts, copies * VALUE_BYTES, 0, (each - copies) * VALUE_BYTES)
            m.data_copy_pad(dst[first * each + done], blocks, params)
    m.free(blocks)
    m.free(loaded)


def _double(m: AnnotatedMachine, dst: Tensor, filled: int) -> None:
    """Copy what is filled to just after itself, until `dst` is full."""
    if filled == dst.size:
        return
    part = m.alloc("UB", "part", round_up(dst.size // 2, PER_BLOCK), dst.dtype)
    while filled < dst.size:
        count = min(filled, dst.size - filled)
        m.data_copy_pad(part, dst, (1, count * VALUE_BYTES, 0, 0))
        m.data_copy_pad(dst[filled], part, (1, count * VALUE_BYTES, 0, 0))
        filled += count
    m.free(part)
