"""LoadData: whole fractals go from L1 to L0A or L0B, in the order that the strides give."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from explorer.engine.dtypes import type_name
from explorer.engine.moves import Move, Operand, Operation, Rearrange
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integers
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_BYTES, MX_SCALE_TYPE
from explorer.instructions.call import Call
from explorer.instructions.checks import check_cube_operands, check_written_once
from explorer.instructions.copy import COPY, check_path
from explorer.trace.record import struct_signature

# The width in bits of each field, in AscendC's order.
ALONG_ONE_AXIS = {"startIndex": 16, "repeatTimes": 8, "srcStride": 16, "sid": 8, "dstGap": 16}
ALONG_ONE_AXIS |= {"ifTranspose": 1, "addrMode": 8}
ALONG_TWO_AXES = {"mStartPosition": 32, "kStartPosition": 32, "mStep": 8, "kStep": 8}
ALONG_TWO_AXES |= {"srcStride": 31, "dstStride": 16, "ifTranspose": 1, "sid": 8}
TRANSPOSING = {"startIndex": 16, "repeatTimes": 8, "srcStride": 16, "dstGap": 16, "dstFracGap": 16}
MX_SCALES = {"xStartPosition": 16, "yStartPosition": 16, "xStep": 8, "yStep": 8}
MX_SCALES |= {"srcStride": 16, "dstStride": 16}


def load_data(arch: Arch, dst: Tensor, src: Tensor, params: Sequence[int]) -> Call:
    """The buffer of dst and the number of parameters say which of AscendC's structs is meant."""
    if dst.buffer in ("ScaleLeft", "ScaleRight"):
        return _load_scales(arch, dst, src, params)
    if isinstance(params, tuple | list) and len(params) == len(ALONG_TWO_AXES):
        return _load_along_two_axes(arch, dst, src, params)
    call, stored = _begin(arch, "LoadData", dst, src, params, ALONG_ONE_AXIS)
    if stored is None:
        return call
    start, repeats, src_stride, _, dst_gap, transposes, backwards = stored
    if backwards or (transposes and dst.dtype.itemsize != 2):
        what = "addrMode 1" if backwards else f"ifTranspose on {dst.dtype.name}"
        call.not_simulated(what, "Transpose 8-bit data with load_data_with_transpose.")
    elif repeats:
        read = _fractals(src, start, 1, repeats, src_stride)
        written = _fractals(dst, 0, 1, repeats, 1 + dst_gap)
        operation = _transpose(2) if transposes else COPY
        _plan(call, operation, written, read)
    return call


def load_data_with_transpose(arch: Arch, dst: Tensor, src: Tensor, params: Sequence[int]) -> Call:
    """Each repeat transposes a square: two fractals of an 8-bit type, or one of a 16-bit type."""
    call, stored = _begin(arch, "LoadDataWithTranspose", dst, src, params, TRANSPOSING)
    if stored is None:
        return call
    start, repeats, src_stride, dst_gap, fractal_gap = stored
    if dst.dtype.itemsize > 2:
        call.not_simulated(dst.dtype.name, "8-bit and 16-bit types are.")
    elif repeats:
        per_square = 2 // dst.dtype.itemsize
        read = _fractals(src, start * per_square, per_square, repeats, src_stride * per_square)
        written = _fractals(dst, 0, 1, repeats, 1 + dst_gap)._replace(
            bursts=per_square, burst_stride=(1 + fractal_gap) * FRACTAL_BYTES
        )
        _plan(call, _transpose(dst.dtype.itemsize), written, read)
    return call


def _load_along_two_axes(arch: Arch, dst: Tensor, src: Tensor, params: Sequence[int]) -> Call:
    call, stored = _begin(arch, "LoadData", dst, src, params, ALONG_TWO_AXES)
    if stored is None:
        return call
    m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes, _ = stored
    if not arch.cube.loads_in_two_axes:
        call.unconfirmed(f"No source was found for LoadData2DParamsV2 on {arch.name}.")
    if transposes:
        call.not_simulated("ifTranspose in LoadData2DParamsV2", "Use load_data_with_transpose.")
    elif m_step and k_step:
        read = _fractals(src, m_start + k_start * src_stride, m_step, k_step, src_stride)
        written = _fractals(dst, 0, m_step, k_step, dst_stride)
        _plan(call, COPY, written, read)
    return call


def _load_scales(arch: Arch, dst: Tensor, src: Tensor, params: Sequence[int]) -> Call:
    """A fractal of MX scales is one block: 16 rows by 2 groups."""
    call, stored = _begin(arch, "LoadData", dst, src, params, MX_SCALES)
    if stored is None or not call.takes_type(dst, (MX_SCALE_TYPE,)):
        return call
    x_start, y_start, x_step, y_step, src_stride, dst_stride = stored
    if x_step and y_step:
        start, width = (x_start * src_stride + y_start) * BLOCK_BYTES, y_step * BLOCK_BYTES
        read = Pattern(src.address + start, width, x_step, src_stride * BLOCK_BYTES)
        written = Pattern(dst.address, width, x_step, dst_stride * BLOCK_BYTES)
        _plan(call, COPY, written, read)
    return call


def _begin(
    arch: Arch, name: str, dst: Tensor, src: Tensor, params: Sequence[int], bits: dict[str, int]
) -> tuple[Call, list[int] | None]:
    """The call, and its parameters as their fields hold them. None if the operands do not suit."""
    if isinstance(params, tuple | list):
        params = [int(value) if isinstance(value, bool) else value for value in params]
    fields, path = integers("params", params, tuple(bits)), arch.path(src.buffer, dst.buffer)
    signature = struct_signature(name, ("dst", "src"), tuple(bits))
    call = Call(arch, signature, path.pipe if path else "MTE1", dst=dst, src=src, **fields)
    if not (check_path(call, dst, src, "LoadData") and call.same_type(dst=dst, src=src)):
        return call, None
    if dst.dtype.itemsize > 4:
        call.not_simulated(type_name(dst.dtype), "Types of up to 32 bits are.")
        return call, None
    return call, [call.field(name, width) for name, width in bits.items()]


def _fractals(tensor: Tensor, first: int, at_a_time: int, repeats: int, stride: int) -> Pattern:
    """All the arguments count fractals."""
    base = tensor.address + first * FRACTAL_BYTES
    return Pattern(base, at_a_time * FRACTAL_BYTES, repeats, stride * FRACTAL_BYTES)


def _plan(call: Call, operation: Operation, written: Pattern, read: Pattern) -> None:
    # Pictures count blocks, which these parameters do not, so the strides get no parameter's name.
    target = Operand("dst", call.params["dst"], written, "blocks apart")
    source = Operand("src", call.params["src"], read, "blocks apart")
    if check_cube_operands(call, target, [source]):
        check_written_once(call, target, "Choose dst strides that keep the fractals apart.")
        call.moves = [Move(operation, target, (source,))]


@cache
def _transpose(element_bytes: int) -> Rearrange:
    side = BLOCK_BYTES // element_bytes
    square = np.arange(side * BLOCK_BYTES).reshape(side, side, element_bytes)
    phrase = "a column, {0}, becomes the row in {place}"
    return Rearrange(phrase, order=square.transpose(1, 0, 2).ravel())
