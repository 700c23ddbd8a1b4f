"""LoadData: whole fractals go from L1 to L0A or L0B, in the order that the strides give."""

from collections.abc import Callable, Sequence
from typing import Any

from explorer.engine.layout import packed
from explorer.engine.moves import COPY, Move, Operand, Operation
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_BYTES, FRACTAL_ROWS, MX_SCALE_TYPE
from explorer.instructions.address_rules import require_cube_operands, require_written_once
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.cube.load_3d import LOAD_3D
from explorer.instructions.cube.load_rules import (
    check_a5_struct,
    check_l0a_order,
    check_load_type,
    first_fractal,
    has_transposing_load,
)
from explorer.instructions.cube.relayout import Relayout
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Struct, fields_of, struct_of, whole_numbers
from explorer.instructions.operand_rules import has_path, pipe_of_path, same_type, takes_type
from explorer.instructions.params import (
    LoadData2DMxParams,
    LoadData2DParams,
    LoadData2DParamsV2,
    LoadData2dTransposeParams,
    LoadData2dTransposeParamsV2,
    LoadData3DParamsV2,
)
from explorer.messages import tr, tr_noop

_INTO_L1 = ("LoadData", "GM", "L1")


def _along_one_axis(plan: CheckedPlan, params: LoadData2DParams) -> None:
    dtype, hint = plan.operands["dst"].dtype, tr("Transpose it with load_data_with_transpose.")
    transposes = params.if_transpose and _can_transpose(plan)
    if params.addr_mode:
        message = tr("LoadData is not simulated for addrMode 1.")
        plan.not_simulated(message, tr("Load the fractals one by one."))
    elif transposes and dtype.itemsize != 2:
        message = tr("LoadData is not simulated for ifTranspose on {type}.", type=dtype.name)
        plan.not_simulated(message, hint)
    elif params.repeat_times:
        check_load_type(plan)
        check_l0a_order(plan, params)
        read = _fractals(first_fractal(plan, params), 1, params.repeat_times, params.src_stride)
        written = _fractals(0, 1, params.repeat_times, 1 + params.dst_gap)
        _add_move(plan, _transpose(2) if transposes else COPY, written, read)


def _can_transpose(plan: CheckedPlan) -> bool:
    """ifTranspose means nothing on the way into L1."""
    return plan.operands["dst"].buffer != "L1"


def _along_two_axes(plan: CheckedPlan, params: LoadData2DParamsV2) -> None:
    m_start, k_start, m_step, k_step, src_stride, dst_stride, transposes, _ = params
    check_a5_struct(plan, params)
    if not (m_step and k_step):
        return
    read = _fractals(m_start + k_start * src_stride, m_step, k_step, src_stride)
    if not (transposes and _can_transpose(plan)):
        _add_move(plan, COPY, _fractals(0, m_step, k_step, dst_stride), read)
    elif _has_whole_squares(plan, m_step, k_step):
        _transpose_strips(plan, read, dst_stride)


def _has_whole_squares(plan: CheckedPlan, m_step: int, k_step: int) -> bool:
    """A square of 8-bit data is two fractals tall, and one of 32-bit data two fractals wide."""
    dtype = plan.operands["dst"].dtype
    field, step = {1: ("mStep", m_step), 4: ("kStep", k_step)}.get(dtype.itemsize, ("", 0))
    if step % 2:
        message = tr(
            "LoadData's {field} is {step}, but it must be even to transpose {type}.",
            field=field,
            step=step,
            type=dtype.name,
        )
        plan.report("error", "range", message, tr("Round it up, and pad the matrix in L1."))
    return step % 2 == 0


def _transpose_strips(plan: CheckedPlan, strips: Pattern, dst_stride: int) -> None:
    """Each repeat turns a column of squares into a row of them."""
    size = plan.operands["dst"].dtype.itemsize
    per_block, side, rows = BLOCK_BYTES // size, _square_side(size), strips.width // BLOCK_BYTES
    across, apart = side // per_block, strips.repeat_stride
    read = Pattern(
        strips.base, strips.width, strips.repeats // across, across * apart, across, apart
    )
    width = side * BLOCK_BYTES
    written = Pattern(0, width, read.repeats, width, rows // per_block, dst_stride * FRACTAL_BYTES)
    _add_move(plan, _transpose(size, rows), written, read)


def _scales(plan: CheckedPlan, params: LoadData2DMxParams) -> None:
    """A fractal of MX scales is one block: 16 rows by 2 groups."""
    x_start, y_start, x_step, y_step, src_stride, dst_stride = params
    if takes_type(plan, "dst", (MX_SCALE_TYPE,)) and x_step and y_step:
        start, width = (x_start * src_stride + y_start) * BLOCK_BYTES, y_step * BLOCK_BYTES
        read = Pattern(start, width, x_step, src_stride * BLOCK_BYTES)
        _add_move(plan, COPY, Pattern(0, width, x_step, dst_stride * BLOCK_BYTES), read)


def _transposing(plan: CheckedPlan, params: LoadData2dTransposeParams) -> None:
    """Each repeat transposes a square: one fractal of a 16-bit type, or two of another."""
    start, repeats, src_stride, dst_gap, fractal_gap = params
    per_square = _fractals_per_square(plan)
    read = _fractals(start * per_square, per_square, repeats, src_stride * per_square)
    _transpose_squares(plan, read, dst_gap, fractal_gap)


def _transposing_by_fractals(plan: CheckedPlan, params: LoadData2dTransposeParamsV2) -> None:
    check_a5_struct(plan, params)
    # A repeat takes four fractals of 32-bit data, and the manual does not say how they lie.
    if plan.operands["dst"].dtype.itemsize > 2:
        _type_not_simulated(plan, tr("8-bit and 16-bit types are."))
        return
    read = _fractals(params.start_index, 1, params.repeat_times, params.src_stride)._replace(
        bursts=_fractals_per_square(plan), burst_stride=(1 + params.src_frac_gap) * FRACTAL_BYTES
    )
    _transpose_squares(plan, read, params.dst_gap, params.dst_frac_gap)


def _transpose_squares(plan: CheckedPlan, read: Pattern, dst_gap: int, fractal_gap: int) -> None:
    if has_transposing_load(plan) and read.repeats:
        written = _fractals(0, 1, read.repeats, 1 + dst_gap)._replace(
            bursts=_fractals_per_square(plan), burst_stride=(1 + fractal_gap) * FRACTAL_BYTES
        )
        _add_move(plan, _transpose(plan.operands["dst"].dtype.itemsize), written, read)


def _fractals_per_square(plan: CheckedPlan) -> int:
    size = plan.operands["dst"].dtype.itemsize
    return _square_side(size) ** 2 * size // FRACTAL_BYTES


def _square_side(element_bytes: int) -> int:
    return max(BLOCK_BYTES // element_bytes, FRACTAL_ROWS)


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


def _transpose(element_bytes: int, rows: int = 0) -> Relayout:
    """Of `rows` rows that are one square wide, or else of one square."""
    side, per_block = _square_side(element_bytes), BLOCK_BYTES // element_bytes
    rows, fractal = rows or side, (FRACTAL_ROWS, per_block)
    return Relayout(
        tr_noop("a column, {first}, becomes the row in {place}"),
        read=packed("Nz", (rows, side), fractal),
        written=packed("Nz", (side, rows), fractal).transposed(),
    )


def _define(name: str, overload: str, struct: Struct, load: Callable[..., None]) -> Definition:
    """`load` gets the parameters as their fields hold them, if the operands suit."""

    def semantics(plan: CheckedPlan) -> None:
        plan.pipe = pipe_of_path(plan, otherwise="MTE1")
        # LoadData shares the path from GM to L1 with DataCopy.
        is_into_l1 = (name, plan.operands["src"].buffer, plan.operands["dst"].buffer) == _INTO_L1
        carrier = "DataCopy" if is_into_l1 else "LoadData"
        if not (has_path(plan, carrier=carrier) and same_type(plan, "dst", "src")):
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
        ("LoadDataWithTranspose", "V2", LoadData2dTransposeParamsV2, _transposing_by_fractals),
    )
} | {LoadData3DParamsV2: LOAD_3D}


class LoadData(Family):
    def load_data(
        self,
        dst: Tensor,
        src: Tensor,
        params: LoadData2DParams
        | LoadData2DParamsV2
        | LoadData2DMxParams
        | LoadData3DParamsV2
        | Sequence[int],
    ) -> None:
        """LoadData: fractals of 512 bytes into L1, L0A or L0B, or MX scales into the Scale pair.

        `params` is LoadData2DParams, LoadData2DParamsV2 or LoadData3DParamsV2; for MX scales,
        LoadData2DMxParams.
        """
        tensors = self._operands(dst=dst, src=src)
        if dst.buffer in ("ScaleLeft", "ScaleRight"):
            self._load(tensors, params, LoadData2DMxParams)
        else:
            self._load(tensors, params, LoadData2DParams, LoadData2DParamsV2, LoadData3DParamsV2)

    def load_data_with_transpose(
        self,
        dst: Tensor,
        src: Tensor,
        params: LoadData2dTransposeParams | LoadData2dTransposeParamsV2 | Sequence[int],
    ) -> None:
        """Transpose squares of 32×32 8-bit elements, or 16×16 wider ones, on their way in.

        `params` is (startIndex, repeatTimes, srcStride, dstGap, dstFracGap). The first and the
        third count squares, and the gaps count fractals. A5 also has LoadData2dTransposeParamsV2.
        """
        tensors = self._operands(dst=dst, src=src)
        self._load(tensors, params, LoadData2dTransposeParams, LoadData2dTransposeParamsV2)

    def _load(self, tensors: dict[str, Tensor], params: Any, *overloads: Struct) -> None:
        struct = struct_of("params", params, *overloads)
        if isinstance(params, tuple | list):
            params = tuple(int(each) if isinstance(each, bool) else each for each in params)
        self._issue(_OVERLOADS[struct], tensors, whole_numbers("params", params, struct))
