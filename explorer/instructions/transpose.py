"""Transpose and TransDataTo5HD, which turn rows into columns."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.engine.moves import Move, Operand
from explorer.engine.pattern import Offsets, Pattern, bytes_of
from explorer.engine.picking import Transposition, covering
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.vector import MOVABLE
from explorer.instructions.address_rules import (
    TMP,
    are_apart,
    check_if_simulated,
    require_bounds,
    require_operands,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of, is_sequence, struct_of, whole_numbers
from explorer.instructions.lanewise import has_suitable_operands
from explorer.instructions.operand_rules import in_ub, same_type, takes_type
from explorer.instructions.params import TransDataTo5HDParams, TransposeParamsExt
from explorer.instructions.repeats import finish
from explorer.instructions.scattered import far_past_ub
from explorer.messages import tr, tr_noop

SIDE = 16  # the rows of one square, and the addresses in each list
TRANSPOSE_TYPES = ("ND2ND_B16", "NCHW2NHWC", "NHWC2NCHW")
_UP_TO_32_BITS = ("int8", "uint8", *MOVABLE)
_COLUMN = tr_noop("a column, {first}, becomes a row in {place}")
_REORDERED = tr_noop("with the axes exchanged, {first} goes to {place}")


def _transposed(rows: int, columns: int, size: int) -> Offsets:
    """For each byte of a matrix's transpose, where it is in the matrix."""
    return bytes_of(np.arange(rows * columns).reshape(rows, columns).T.ravel() * size, size)


def _square(plan: CheckedPlan) -> None:
    if has_suitable_operands(plan, ("int16", "uint16", "float16", "bfloat16")):
        _add_square(plan)


def _add_square(plan: CheckedPlan) -> None:
    square = Pattern(0, SIDE * BLOCK_BYTES)
    dst, src = (Operand(role, plan.operands[role], square) for role in ("dst", "src"))
    require_operands(plan, (src, dst))
    finish(plan, [Move(Transposition(_COLUMN, order=_transposed(SIDE, SIDE, 2)), dst, (src,))])


def _axes(plan: CheckedPlan) -> None:
    kind = plan.arguments["transposeType"]
    plan.params["transposeType"], is_square = f"TRANSPOSE_{kind}", kind == "ND2ND_B16"
    types = ("int16", "uint16", "float16") if is_square else _UP_TO_32_BITS
    if not (
        in_ub(plan, *plan.roles)
        and same_type(plan, "dst", "src")
        and takes_type(plan, "dst", types)
        and plan.is_within_limits()
    ):
        return
    images, channels, height, width = (plan.arguments[f"{axis}Size"] for axis in "nchw")
    if is_square:
        _add_square(plan)
    elif images * channels * height * width and _has_whole_blocks(plan, height * width):
        _add_images(plan, images, channels, height * width, kind == "NCHW2NHWC")


def _has_whole_blocks(plan: CheckedPlan, pixels: int) -> bool:
    per_block = BLOCK_BYTES // plan.operands["dst"].dtype.itemsize
    if pixels % per_block or pixels > 4095:
        message = tr(
            "Transpose's hSize × wSize is {pixels:,}, but it must be a multiple of {per_block}, "
            "and at most 4,095.",
            pixels=pixels,
            per_block=per_block,
        )
        plan.report("error", "range", message, tr("Pad each plane out to whole blocks."))
    return not plan.has_error


def _add_images(
    plan: CheckedPlan, images: int, channels: int, pixels: int, is_channels_first: bool
) -> None:
    size = plan.operands["dst"].dtype.itemsize
    nbytes = channels * pixels * size
    pattern = Pattern(0, nbytes, images, nbytes)
    dst, src = (Operand(role, plan.operands[role], pattern) for role in ("dst", "src"))
    require_operands(plan, (src, dst))
    if plan.arch.name != "Ascend310P":
        squares = channels + 2 if is_channels_first else 2 * channels + 1
        require_bounds(plan, TMP, squares * (32 if size == 1 else SIDE) * BLOCK_BYTES)
    if nbytes < far_past_ub(plan):
        shape = (channels, pixels) if is_channels_first else (pixels, channels)
        plan.moves = [Move(Transposition(_REORDERED, order=_transposed(*shape, size)), dst, (src,))]

        def check_overlap(call: PlacedCall) -> None:
            are_apart(call, call.place(dst), call.place(src))

        check_if_simulated(plan, check_overlap)


def _to_5hd(plan: CheckedPlan) -> None:
    lists = [np.array(plan.params.pop(name), np.int64) for name in ("dstOffsets", "srcOffsets")]
    repeats, *strides = map(plan.stored, ("repeatTimes", "dstRepStride", "srcRepStride"))
    for name in ("dstHighHalf", "srcHighHalf"):
        plan.params[name] = bool(plan.stored(name))
    if not (
        has_suitable_operands(plan, _UP_TO_32_BITS) and _start_on_blocks(plan, lists) and repeats
    ):
        return
    # The one repeat of a call starts a stride in, which is not so for the first of several.
    dst_starts, src_starts = (
        starts + stride * BLOCK_BYTES * (repeats == 1)
        for starts, stride in zip(lists, strides, strict=True)
    )
    written, read = _columns(plan, dst_starts, src_starts)
    dst, src = (
        Operand(
            role, plan.operands[role], _repeated(addresses, repeats, stride), f"{role}RepStride"
        )
        for role, addresses, stride in zip(("dst", "src"), (written, read), strides, strict=True)
    )
    order = np.zeros(dst.pattern.row_bytes, np.int64)
    order[_positions(dst.pattern, written)] = _positions(src.pattern, read)
    require_operands(plan, (src, dst))
    plan.moves = [Move(Transposition(_COLUMN, order=order), dst, (src,))]


def _start_on_blocks(plan: CheckedPlan, lists: Sequence[Offsets]) -> bool:
    for name, offsets in zip(("dstList", "srcList"), lists, strict=True):
        if len(wrong := np.flatnonzero(offsets % BLOCK_BYTES)):
            message = tr(
                "TransDataTo5HD's {list}[{index}] is {offset:,} bytes after the lowest address "
                "in the list, but each must be a multiple of 32.",
                list=name,
                index=int(wrong[0]),
                offset=int(offsets[wrong[0]]),
            )
            plan.report(
                "error", "alignment", message, tr("Pad each row out to whole blocks."), name
            )
            return False
    return True


def _columns(
    plan: CheckedPlan, dst_starts: Offsets, src_starts: Offsets
) -> tuple[Offsets, Offsets]:
    """Each byte that the first repeat writes, and the byte that it gets."""
    size = plan.operands["dst"].dtype.itemsize
    dst_half, src_half = (
        SIDE * plan.params[f"{role}HighHalf"] * (size == 1) for role in ("dst", "src")
    )
    columns = np.arange(min(BLOCK_BYTES // size, SIDE)) * size + src_half
    read = bytes_of((columns[:, None] + src_starts).ravel(), size)
    # A column of 32-bit elements fills two blocks, and one of 8-bit elements half a block.
    return bytes_of(dst_starts + dst_half, len(read) // SIDE), read


def _repeated(addresses: Offsets, repeats: int, stride: int) -> Pattern:
    """A burst for each block if they are evenly spaced, and else one row with gaps."""
    blocks = np.unique(addresses // BLOCK_BYTES) * BLOCK_BYTES
    pattern, steps = covering(addresses), np.unique(np.diff(blocks))
    if len(steps) == 1:
        in_use = np.isin(bytes_of(blocks, BLOCK_BYTES), addresses)
        bursts = (len(blocks), int(steps[0]), None if in_use.all() else in_use.tobytes())
        pattern = Pattern(pattern.base, BLOCK_BYTES, 1, 0, *bursts)
    return pattern._replace(repeats=repeats, repeat_stride=stride * BLOCK_BYTES)


def _positions(pattern: Pattern, addresses: Offsets) -> Offsets:
    return pattern.addresses(0, np.arange(pattern.row_bytes)).searchsorted(addresses)


SQUARE = Definition("Transpose", "V", ("dst", "src"), _square, loop=None)
AXES = Definition(
    "Transpose",
    "V",
    ("dst", "src", TMP, fields_of(TransposeParamsExt)),
    _axes,
    overload="axes",
)
_LISTS = (Field("dstOffsets"), Field("srcOffsets"))  # in bytes, from the lowest address of each
TO_5HD = Definition(
    "TransDataTo5HD", "V", ("dst", "src", fields_of(TransDataTo5HDParams), *_LISTS), _to_5hd
)


class Transposes(Family):
    def transpose(
        self, dst: Tensor, src: Tensor, shared_tmp_buffer: Tensor | None = None, params: Any = None
    ) -> None:
        """Transpose 16 × 16 elements of 16 bits or, with TransposeParamsExt, exchange axes."""
        if shared_tmp_buffer is None and params is None:
            self._issue(SQUARE, self._operands(dst=dst, src=src))
            return
        tensors = self._operands(dst=dst, src=src, sharedTmpBuffer=shared_tmp_buffer)
        struct_of("params", params, TransposeParamsExt)
        *sizes, kind = params if is_sequence(params) and len(params) else (None,)
        fields = whole_numbers("params", (*sizes, 0), TransposeParamsExt)[:-1]
        spelled = re.sub("(?i)^.*transpose_", "", str(kind))
        self._issue(AXES, tensors, (*fields, choice("transpose_type", spelled, TRANSPOSE_TYPES)))

    def trans_data_to_5hd(
        self, dst_list: Sequence[Tensor], src_list: Sequence[Tensor], params: Any = (0, 0, 1, 0, 0)
    ) -> None:
        """Transpose the 16 blocks at which `src_list` starts into those of `dst_list`.

        `params` is TransDataTo5HDParams, or a tuple of its fields.
        """
        dst, dst_offsets = self._spanning("dst_list", dst_list)
        src, src_offsets = self._spanning("src_list", src_list)
        if isinstance(params, tuple | list) and len(params) > 2:
            struct_of("params", params, TransDataTo5HDParams)
            params = (
                *(int(each) if type(each) is bool else each for each in params[:2]),
                *params[2:],
            )
        fields = whole_numbers("params", params, TransDataTo5HDParams)
        self._issue(TO_5HD, {"dst": dst, "src": src}, (*fields, dst_offsets, src_offsets))

    def _spanning(self, argument: str, tensors: Any) -> tuple[Tensor, tuple[int, ...]]:
        """One tensor that holds all of a list, and where in it each entry starts."""
        if not isinstance(tensors, list | tuple) or len(tensors) != SIDE:
            raise ExplorerError(tr("{argument} must be a list of 16 tensors.", argument=argument))
        self._operands(**{f"{argument}[{index}]": each for index, each in enumerate(tensors)})
        first, *_, last = sorted(tensors, key=lambda each: each.address)
        is_near = last.address <= first.allocation.limit
        if len({(each.buffer, each.dtype) for each in tensors}) > 1 or not is_near:
            message = tr("{argument} must be of one type, and in one buffer.", argument=argument)
            raise ExplorerError(message)
        whole = Tensor(first.memory, first.allocation, first.address, last.end, first.dtype)
        return whole, tuple(each.address - first.address for each in tensors)
