"""Broadcast, as A2 does it. A column goes through Brcb and Copy, and a row through Or."""

from math import prod

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.dtypes import type_name
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT, MAX_REPEATS
from explorer.instructions.address_rules import alias
from explorer.machine.library.call import LibraryCall, per_block, pieces
from explorer.messages import tr, tr_noop

Shape = tuple[int, ...]

TYPES = ("int8", "uint8", "int16", "uint16", "float16", "bfloat16", "int32", "uint32", "float32")
_HALVES_PER_BLOCK = 16
_KEEP_ALL = 7  # GatherMask's pattern that selects every element

_TO_HALF = tr_noop("The vector unit cannot move single bytes, so they become float16")
_TO_BYTES = tr_noop("The float16 values become bytes again")
_SAME_SHAPE = tr_noop("The shapes are the same, so this is a copy")
_READ_VALUE = tr_noop("The one source value is read by the scalar unit")
_FILL = tr_noop("That value fills the result")
_ZEROS = tr_noop("A block of zeros is made, for Or to copy with")
_STACK_ROWS = tr_noop("The row is copied to each row of the result, by an Or with zeros")
_TO_BLOCKS = tr_noop("Each value of the column fills one temporary block")
_WIDEN = tr_noop("Each temporary block is repeated along its row")
_PACK = tr_noop("The rows are packed together, without their padding")


def broadcast(
    call: LibraryCall, dst: Tensor, src: Tensor, dst_shape: Shape, src_shape: Shape, axis: int
) -> None:
    call.require_type("src", src, TYPES)
    call.require_type("dst", dst, [type_name(src.dtype)])
    dst_count, src_count = prod(dst_shape), prod(src_shape)
    _check_shapes(call, dst_shape, src_shape, axis, min(per_block(src), _HALVES_PER_BLOCK))
    dst, src = call.operand("dst", dst, dst_count), call.operand("src", src, src_count)
    call.require_tmp(tmp_bytes(dst_shape, src_shape, src.dtype.itemsize, exact=True)[1])
    if src.dtype.itemsize > 1:
        is_in_place = 1 < src_count < dst_count and alias(dst[:dst_count], src[:src_count])
        if is_in_place:
            _warn_of_overlap(call, dst, src)
        with call.overlapping(is_in_place):
            _spread(call, dst, src, call.tmp_as(src.dtype), dst_shape, src_count, axis)
        return
    wide_src = call.tmp_as("float16")
    wide_dst = wide_src[round_up(src_count, _HALVES_PER_BLOCK)]
    rest = wide_dst[round_up(dst_count, _HALVES_PER_BLOCK)]
    call.stage(_TO_HALF)
    call.count(src_count)
    call.vector(call.core.cast, wide_src, src, "NONE")
    _spread(call, wide_dst, wide_src, rest, dst_shape, src_count, axis)
    call.stage(_TO_BYTES)
    call.count(dst_count)
    call.vector(call.core.cast, dst, wide_dst, "NONE")


def tmp_bytes(
    dst_shape: Shape, src_shape: Shape, element_bytes: int, exact: bool = False
) -> tuple[int, int]:
    """The most that helps and the least that works. The host's figures may not be `exact`."""
    counts, for_casts = (prod(dst_shape), prod(src_shape)), 0
    if element_bytes == 1:
        element_bytes = 2
        for_casts = sum(round_up(count * element_bytes, BLOCK_BYTES) for count in counts)
    if counts[1] in (1, counts[0]):
        return (for_casts + BLOCK_BYTES * (for_casts > 0 and not exact),) * 2
    if src_shape[1] != 1:
        return (for_casts + BLOCK_BYTES,) * 2
    rows, row_bytes = dst_shape[0], dst_shape[1] * element_bytes
    padded_bytes = round_up(row_bytes, BLOCK_BYTES) if row_bytes % BLOCK_BYTES else 0
    most = round_up(rows, BLOCKS_PER_REPEAT) * BLOCK_BYTES + rows * padded_bytes
    least = BLOCK_BYTES // element_bytes * (BLOCK_BYTES + padded_bytes)
    return for_casts + most, for_casts + least


def _check_shapes(
    call: LibraryCall, dst_shape: Shape, src_shape: Shape, axis: int, block_elements: int
) -> None:
    shapes = {"src": str(list(src_shape)), "dst": str(list(dst_shape))}
    call.require(
        len(src_shape) == len(dst_shape) <= 2
        and min(dst_shape) > 0
        and all(old in (1, new) for old, new in zip(src_shape, dst_shape, strict=True)),
        "range",
        tr("Broadcast cannot turn the shape {src} into {dst}.", **shapes),
        tr("Give both one axis or both two. Each size of the source is 1, or that of the result."),
    )
    if prod(src_shape) in (1, prod(dst_shape)):
        return
    growing = src_shape.index(1)
    call.require(
        axis == growing,
        "range",
        tr(
            "Broadcast's axis is {axis}, but from {src} to {dst} the other grows.",
            axis=axis,
            **shapes,
        ),
        tr("Set the axis to {axis}.", axis=growing),
    )
    if axis == 0:
        call.require_multiple(tr("the length of a row"), dst_shape[1], block_elements)


def _warn_of_overlap(call: LibraryCall, dst: Tensor, src: Tensor) -> None:
    """It is no error, since a row that is its own result's first row is only rewritten."""
    message = tr(
        "Broadcast's dst ({dst}) and src ({src}) share bytes, which its manual does not allow.",
        dst=dst,
        src=src,
    )
    call.warn("overlap", message, tr("Give dst bytes of its own."))


def _spread(
    call: LibraryCall,
    dst: Tensor,
    src: Tensor,
    tmp: Tensor,
    shape: Shape,
    src_count: int,
    axis: int,
) -> None:
    if src_count == prod(shape):
        call.stage(_SAME_SHAPE)
        call.count(src_count)
        call.vector(call.core.copy, dst, src, strides=(1, 1, 8, 8))
    elif src_count == 1:
        _fill(call, dst, src, prod(shape))
    elif axis == 0:
        _stack_rows(call, dst, src, tmp, *shape)
    else:
        _widen_column(call, dst, src, tmp, *shape)


def _fill(call: LibraryCall, dst: Tensor, src: Tensor, count: int) -> None:
    core = call.core
    call.stage(_READ_VALUE)
    core.set_flag("V_S")
    core.wait_flag("V_S")
    value = core.get_value(src, 0)
    core.set_flag("S_V")
    core.wait_flag("S_V")
    call.stage(_FILL)
    core.duplicate(dst, value, count)
    call.barrier()


def _stack_rows(
    call: LibraryCall, dst: Tensor, src: Tensor, tmp: Tensor, rows: int, columns: int
) -> None:
    core, row_blocks = call.core, columns // per_block(src)
    dst, src, zeros = (each.view("uint16") for each in (dst, src, tmp))
    row_halves = row_blocks * _HALVES_PER_BLOCK
    call.stage(_ZEROS)
    core.duplicate(zeros, 0, _HALVES_PER_BLOCK)
    call.barrier()
    call.stage(_STACK_ROWS)
    if row_blocks >= MAX_REPEATS:
        call.count(row_halves)
        for row in range(rows):
            core.or_(dst[row * row_halves], src, zeros, strides=(1, 1, 0, 8, 8, 0))
    else:
        # A repeat takes one block of the source to 8 rows.
        for first, count in pieces(rows, BLOCKS_PER_REPEAT):
            if first == 0 or count < BLOCKS_PER_REPEAT:
                call.lanes(count * _HALVES_PER_BLOCK)
            strides = (row_blocks, 0, 0, 1, 1, 0)
            core.or_(dst[first * row_halves], src, zeros, repeat=row_blocks, strides=strides)
    call.barrier()


def _widen_column(
    call: LibraryCall, dst: Tensor, src: Tensor, tmp: Tensor, rows: int, columns: int
) -> None:
    """As many rows at a time as the temporary buffer has room for."""
    block = per_block(src)
    row_blocks, is_ragged = ceil_div(columns, block), columns % block > 0
    room_per_row = block + (row_blocks * block if is_ragged else 0)
    for first, count in pieces(rows, tmp.size // (block * room_per_row) * block):
        target = dst[first * columns]
        padded = tmp[count * block] if is_ragged else target
        _to_blocks(call, tmp, src[first], count)
        _repeat_blocks(call, padded, tmp, count, row_blocks)
        if is_ragged:
            call.stage(_PACK)
            call.core.gather_mask(
                target, padded, _KEEP_ALL, True, columns, (1, count, row_blocks, 0)
            )
            call.barrier()


def _to_blocks(call: LibraryCall, blocks: Tensor, column: Tensor, rows: int) -> None:
    call.stage(_TO_BLOCKS)
    # With 16-bit values, an odd number of repeats would leave the next source off a block's edge.
    most = MAX_REPEATS if column.dtype.itemsize == 4 else MAX_REPEATS - 1
    for first, repeats in pieces(ceil_div(rows, BLOCKS_PER_REPEAT), most):
        row = first * BLOCKS_PER_REPEAT
        call.core.brcb(blocks[row * per_block(column)], column[row], repeats, (1, 8))
    call.barrier()


def _repeat_blocks(
    call: LibraryCall, dst: Tensor, blocks: Tensor, rows: int, row_blocks: int
) -> None:
    block = per_block(dst)
    call.stage(_WIDEN)
    call.count(row_blocks * block)
    for first, count in pieces(rows, MAX_REPEATS):
        target, source = dst[first * row_blocks * block], blocks[first * block]
        call.core.copy(target, source, repeat=count, strides=(1, 0, row_blocks, 1))
    call.barrier()
