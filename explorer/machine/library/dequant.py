"""AscendDequant, as A2 does it: int32 × scale, worked out in float32."""

from typing import Any, NamedTuple

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES, as_scalar, type_name
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import MAX_REPEATS
from explorer.machine.library.call import LibraryCall, per_block, pieces
from explorer.messages import tr, tr_noop

MODES = ("SINGLE_ROW", "MULTI_ROW")
_FLOAT_BYTES, _PER_BLOCK, _PER_REPEAT = 4, 8, 64
_KEEP_EVEN = 1  # GatherMask's pattern that selects the first of each two elements

_SCALES = tr_noop("The scales go to the temporary buffer, as float32")
_WIDEN = tr_noop("The int32 input becomes float32")
_SCALE = tr_noop("Multiply each row by the scales")
_STORE = tr_noop("The products go to the result, in its own type")


class DequantParams(NamedTuple):
    """`m` rows of `n` elements, of which the first `cal_count` in each are scaled."""

    m: int
    n: int
    cal_count: int


def dequant(
    call: LibraryCall,
    dst: Tensor,
    src: Tensor,
    scale: Any,
    params: DequantParams,
    count: int,
    mode: str,
) -> None:
    """`count` is that of the elements of src, and may end within a row."""
    _check(call, dst, src, scale, params)
    rows, width, scaled = params
    if mode == "SINGLE_ROW" and rows == 1 and not (scaled % per_block(dst) or width % scaled):
        width = scaled  # The one row counts as several, which all take the same scales.
    pitch = round_up(width, per_block(dst))
    src = call.operand("src", src, count)
    dst = call.operand("dst", dst, (count - 1) // width * pitch + (count - 1) % width + 1)
    if isinstance(scale, Tensor):
        scale = call.operand("deqScale", scale, scaled)
    else:
        scale = as_scalar("scale", scale, DTYPES["float32"])
    scales = call.tmp_as("float32")
    work = scales[round_up(scaled, _PER_BLOCK)]
    call.require_tmp(work.address - scales.address + width * _FLOAT_BYTES)

    _load_scales(call, scales, scale, scaled)
    for first, length in pieces(count, work.size // width * width):
        call.stage(_WIDEN)
        call.count(length)
        call.vector(call.core.cast, work, src[first], "NONE")
        _multiply(call, work, scales, length, width, scaled)
        _store(call, dst[first // width * pitch], work, length, width)


def tmp_bytes(rows: int, width: int) -> tuple[int, int]:
    """The most that helps, and the least that the host's function gives."""
    fixed = _PER_REPEAT + width + _PER_BLOCK
    return (fixed + rows * width) * _FLOAT_BYTES, (fixed + width) * _FLOAT_BYTES


def _check(call: LibraryCall, dst: Tensor, src: Tensor, scale: Any, params: DequantParams) -> None:
    call.require_type("src", src, ["int32"])
    is_packed = isinstance(scale, Tensor) and type_name(scale.dtype) == "uint64"
    if isinstance(scale, Tensor):
        call.require_type("deqScale", scale, ["float32", "bfloat16", "uint64"])
    call.require_type("dst", dst, ["float16"] if is_packed else ["float32", "bfloat16"])
    call.require_multiple("n", params.n, _PER_BLOCK)
    call.require(
        params.m > 0 and 0 < params.cal_count <= params.n,
        "range",
        tr(
            "AscendDequant is to scale {count:,} elements in each of {m:,} rows of {n:,}.",
            count=params.cal_count,
            m=params.m,
            n=params.n,
        ),
        tr("Give it at least one row, and a calCount from 1 to n."),
    )


def _load_scales(call: LibraryCall, scales: Tensor, given: Any, count: int) -> None:
    core = call.core
    call.stage(_SCALES)
    if not isinstance(given, Tensor):
        core.duplicate(scales, given, count)
        call.barrier()
        given = scales
    if given.dtype.itemsize == 8:  # The low half of each uint64 is a float32.
        core.gather_mask(scales, given.view("float32"), _KEEP_EVEN, True, 2 * count, (1, 1, 8, 8))
        call.barrier()
        return
    call.count(count)
    if given.dtype == scales.dtype:
        call.vector(core.adds, scales, given, 0)
    else:
        call.vector(core.cast, scales, given, "NONE")


def _multiply(
    call: LibraryCall, work: Tensor, scales: Tensor, count: int, width: int, scaled: int
) -> None:
    core, (rows, rest) = call.core, divmod(count, width)
    call.stage(_SCALE)
    if rows and width > MAX_REPEATS * _PER_BLOCK:  # too far for a repeat stride
        call.count(scaled)
        for row in range(rows):
            core.mul(work[row * width], work[row * width], scales, repeat=1)
        call.barrier()
    elif rows:
        _multiply_by_columns(call, work, scales, rows, width, scaled)
    if rest:
        call.count(rest)
        call.vector(core.mul, work[rows * width], work[rows * width], scales)


def _multiply_by_columns(
    call: LibraryCall, work: Tensor, scales: Tensor, rows: int, width: int, scaled: int
) -> None:
    """An instruction takes 64 columns, with a repeat for each row."""
    core, strides = call.core, (1, 1, 1, width // _PER_BLOCK, width // _PER_BLOCK, 0)
    tail = scaled % _PER_REPEAT
    if scaled > tail:
        call.count(rows * _PER_REPEAT)
        for column in range(0, scaled - tail, _PER_REPEAT):
            core.mul(work[column], work[column], scales[column], strides=strides)
    call.barrier()
    if tail:
        call.lanes(tail)
        for row, repeats in pieces(rows, MAX_REPEATS):
            part = work[row * width + scaled - tail]
            call.vector(
                core.mul, part, part, scales[scaled - tail], repeat=repeats, strides=strides
            )


def _store(call: LibraryCall, dst: Tensor, work: Tensor, count: int, width: int) -> None:
    core, pitch = call.core, round_up(width, per_block(dst))
    mode = "RINT" if type_name(dst.dtype) == "bfloat16" else "NONE"
    call.stage(_STORE)
    if dst.dtype == work.dtype:
        call.count(count)
        core.adds(dst, work, 0, repeat=1)
    else:
        # Where a row of dst has padding, each needs a cast of its own.
        for first, length in pieces(count, count if pitch == width else width):
            if first == 0 or length < width:
                call.count(length)
            core.cast(dst[first // width * pitch], work[first], mode, repeat=1)
    call.barrier()
