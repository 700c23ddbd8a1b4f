"""LoadData: whole fractals go from L1 to L0A or L0B, in the order that the strides give."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from explorer.engine.moves import COPY, Move, Operand, Operation
from explorer.engine.operations import Rearrange
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_BYTES, MX_SCALE_TYPE
from explorer.instructions.address_rules import require_cube_operands, require_written_once
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Struct, fields_of, struct_of, whole_numbers
from explorer.instructions.operand_rules import has_path, pipe_of_path, same_type, takes_type
from explorer.instructions.params import (
    LoadData2DMxParams,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
)
from explorer.messages import tr, tr_noop


def _along_one_axis(plan: CheckedPlan, params: LoadData2DParams) -> None:
    dtype, hint = (
        plan.operands["dst"].dtype,
        tr("Transpose 8-bit data with load_data_with_transpose."),
    )
    if params.addr_mode:
        plan.not_simulated(tr("LoadData is not simulated for addrMode 1."), hint)
    elif params.if_transpose and dtype.itemsize != 2:
        message = tr("LoadData is not simulated for ifTranspose on {type}.", type=dtype.name)
        plan.not_simulated(message, hint)
    elif params.repeat_times:
        read = _fractals(params.start_index, 1, params.repeat_times, params.src_stride)
        written = _fractals(0, 1, params.repeat_times, 1 + params.dst_gap)
        _add_move(plan, _transpose(2) if params.if_transpose else COPY, written, read)


def _along_two_axes(plan: CheckedPlan, params: LoadData2DParamsV2) -> None:
    m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes, _ = params
    if not plan.arch.cube.loads_in_two_axes:
        plan.unconfirmed(
            tr("No source was found for LoadData2DParamsV2 on {arch}.", arch=plan.arch.name)
        )
    if transposes:
        message = tr("LoadData is not simulated for ifTranspose in LoadData2DParamsV2.")
        plan.not_simulated(message, tr("Use load_data_with_transpose."))
    elif m_step and k_step:
        read = _fractals(m_start + k_start * src_stride, m_step, k_step, src_stride)
        _add_move(plan, COPY, _fractals(0, m_step, k_step, dst_stride), read)


def _scales(plan: CheckedPlan, params: LoadData2DMxParams) -> None:
    """A fractal of MX scales is one block: 16 rows by 2 groups."""
    x_start, y_start, x_step, y_step, src_stride, dst_stride = params
    if takes_type(plan, "dst", (MX_SCALE_TYPE,)) and x_step and y_step:
        start, width = (x_start * src_stride + y_start) * BLOCK_BYTES, y_step * BLOCK_BYTES
        read = Pattern(start, width, x_step, src_stride * BLOCK_BYTES)
        _add_move(plan, COPY, Pattern(0, width, x_step, dst_stride * BLOCK_BYTES), read)


def _transposing(plan: CheckedPlan, params: LoadData2dTransposeParams) -> None:
    """Each repeat transposes a square: two fractals of an 8-bit type, or one of a 16-bit type."""
    start, repeats, src_stride, dst_gap, fractal_gap = params
    size = plan.operands["dst"].dtype.itemsize
    if size > 2:
        _type_not_simulated(plan, tr("8-bit and 16-bit types are."))
    elif repeats:
        per_square = 2 // size
        read = _fractals(start * per_square, per_square, repeats, src_stride * per_square)
        written = _fractals(0, 1, repeats, 1 + dst_gap)._replace(
            bursts=per_square, burst_stride=(1 + fractal_gap) * FRACTAL_BYTES
        )
        _add_move(plan, _transpose(size), written, read)


def _type_not_simulated(plan: CheckedPlan, hint: str) -> None:
    name = plan.operands["dst"].dtype.name
    message = tr("{name} is not simulated for {type}.", name=plan.name, type=name)
    plan.not_simulated(message, hint)


def _fractals(first: int, at_a_time: int, repeats: int, stride: int) -> Pattern:
    """All the arguments count fractals."""
    return Pattern(
        first * FRACTAL_BYTES, at_a_time * FRACTAL_BYTES, repeats, stride * FRACTAL_BYTES
    )


def _add_move(plan: CheckedPlan, operation: Operation, written: Pattern, read: Pattern) -> None:
    # Pictures count blocks, which these parameters do not, so the strides get no parameter's name.
    target = Operand("dst", plan.operands["dst"], written, tr("blocks apart"))
    source = Operand("src", plan.operands["src"], read, tr("blocks apart"))
    plan.moves = [Move(operation, target, (source,))]
    require_cube_operands(plan, [source, target])
    require_written_once(plan, tr("Choose dst strides that keep the fractals apart."))


@cache
def _transpose(element_bytes: int) -> Rearrange:
    side = BLOCK_BYTES // element_bytes
    square = np.arange(side * BLOCK_BYTES).reshape(side, side, element_bytes)
    phrase = tr_noop("a column, {first}, becomes the row in {place}")
    return Rearrange(phrase, order=square.transpose(1, 0, 2).ravel())


def _define(name: str, overload: str, struct: Struct, load: Callable[..., None]) -> Definition:
    """`load` gets the parameters as their fields hold them, if the operands suit."""

    def semantics(plan: CheckedPlan) -> None:
        plan.pipe = pipe_of_path(plan, otherwise="MTE1")
        if not (has_path(plan, carrier="LoadData") and same_type(plan, "dst", "src")):
            return
        if plan.operands["dst"].dtype.itemsize > 4:
            _type_not_simulated(plan, tr("Types of up to 32 bits are."))
        else:
            load(plan, struct(*map(plan.stored, plan.fields)))

    return Definition(name, "", ("dst", "src", fields_of(struct)), semantics, overload)


_OVERLOADS = {
    struct: _define(name, overload, struct, load)
    for name, overload, struct, load in (
        ("LoadData", "", LoadData2DParams, _along_one_axis),
        ("LoadData", "V2", LoadData2DParamsV2, _along_two_axes),
        ("LoadData", "Mx", LoadData2DMxParams, _scales),
        ("LoadDataWithTranspose", "", LoadData2dTransposeParams, _transposing),
    )
}


class LoadData(Family):
    def load_data(
        self,
        dst: Tensor,
        src: Tensor,
        params: LoadData2DParams | LoadData2DParamsV2 | LoadData2DMxParams | Sequence[int],
    ) -> None:
        """LoadData: fractals of 512 bytes into L0A or L0B, or MX scales into the Scale pair.

        `params` is LoadData2DParams or LoadData2DParamsV2; for MX scales, LoadData2DMxParams.
        """
        tensors = self._operands(dst=dst, src=src)
        if dst.buffer in ("ScaleLeft", "ScaleRight"):
            self._load(tensors, params, LoadData2DMxParams)
        else:
            self._load(tensors, params, LoadData2DParams, LoadData2DParamsV2)

    def load_data_with_transpose(
        self, dst: Tensor, src: Tensor, params: LoadData2dTransposeParams | Sequence[int]
    ) -> None:
        """Transpose squares of 32×32 8-bit or 16×16 16-bit elements on their way in.

        `params` is (startIndex, repeatTimes, srcStride, dstGap, dstFracGap). The first and the
        third count squares, and the gaps count fractals.
        """
        self._load(self._operands(dst=dst, src=src), params, LoadData2dTransposeParams)

    def _load(self, tensors: dict[str, Tensor], params: Any, *overloads: Struct) -> None:
        struct = struct_of("params", params, *overloads)
        if isinstance(params, tuple | list):
            params = tuple(int(each) if isinstance(each, bool) else each for each in params)
        self._issue(_OVERLOADS[struct], tensors, whole_numbers("params", params, struct))
