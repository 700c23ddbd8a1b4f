"""AscendQuant, as A2 does it: int8(x × scale + offset), worked out in float16 whatever x is."""

from typing import Any

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES, as_scalar, type_name
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES, REPEAT_BYTES
from explorer.machine.library.call import LibraryCall, pieces
from explorer.messages import tr_noop

_HALF_BYTES = 2

_NARROW_FACTORS = tr_noop("The float32 factors become float16, over their own first bytes")
_NARROW = tr_noop("The input is rounded to float16, in which all the arithmetic is done")
_SCALE = tr_noop("Multiply by the scale")
_OFFSET = tr_noop("Add the offset")
_ROUND = tr_noop("Round to int8")


def quant(
    call: LibraryCall, dst: Tensor, src: Tensor, scale: Any, offset: Any, count: int, channels: int
) -> None:
    """`channels` is the length of a row: the number of scales, or `count` if there is only one."""
    call.require_type("dst", dst, ["int8"])
    call.require_type("src", src, ["float16", "float32"])
    if isinstance(scale, Tensor):
        call.require_multiple("calCount", count, channels)
        if count > channels:  # so that each row of dst starts on a block
            call.require_multiple("scaleCount", channels, BLOCK_BYTES)
    dst, src = call.operand("dst", dst, count), call.operand("src", src, count)
    scale = _checked_factor(call, "scale", scale, src, channels)
    offset = _checked_factor(call, "offset", offset, src, channels)
    call.require_tmp(BLOCK_BYTES * _HALF_BYTES)
    scale, offset = _as_half(call, scale, channels), _as_half(call, offset, channels)
    if isinstance(scale, Tensor) and not isinstance(offset, Tensor) and src.dtype != scale.dtype:
        call.barrier()
    # A piece is a whole number of blocks of dst.
    most = call.tmp.nbytes // _HALF_BYTES // BLOCK_BYTES * BLOCK_BYTES
    for row, _ in pieces(count, channels or 1):
        for first, length in pieces(channels, most):
            factors = (
                each[first] if isinstance(each, Tensor) else each for each in (scale, offset)
            )
            _quantize(call, dst[row + first], src[row + first], length, *factors)


def tmp_bytes(count: int) -> tuple[int, int]:
    """The most that helps, and the least that the host's function gives."""
    least = 2 * REPEAT_BYTES
    return max(round_up(count * _HALF_BYTES, BLOCK_BYTES), least), least


def _checked_factor(call: LibraryCall, role: str, factor: Any, src: Tensor, channels: int) -> Any:
    if isinstance(factor, Tensor):
        call.require_type(role, factor, [type_name(src.dtype)])
        return call.operand(role, factor, channels)
    with np.errstate(over="ignore"):
        return np.float16(as_scalar(role, factor, DTYPES["float32"]))


def _as_half(call: LibraryCall, factor: Any, channels: int) -> Any:
    if not isinstance(factor, Tensor) or factor.dtype.itemsize == _HALF_BYTES:
        return factor
    call.stage(_NARROW_FACTORS)
    call.count(channels)
    with call.overlapping():
        call.core.cast(factor.view("float16"), factor, "NONE", repeat=1)
    return factor.view("float16")


def _quantize(
    call: LibraryCall, dst: Tensor, src: Tensor, count: int, scale: Any, offset: Any
) -> None:
    core, work = call.core, call.tmp_as("float16")
    is_wide = src.dtype.itemsize > _HALF_BYTES
    call.stage(_NARROW if is_wide else _SCALE)
    call.count(count)
    if is_wide:
        call.vector(core.cast, work, src, "NONE")
        src = work
    call.stage(_SCALE)
    call.vector(core.mul if isinstance(scale, Tensor) else core.muls, work, src, scale)
    call.stage(_OFFSET)
    call.vector(core.add if isinstance(offset, Tensor) else core.adds, work, work, offset)
    call.stage(_ROUND)
    call.vector(core.cast, dst, work, "NONE")
