"""LoadData with LoadData3DParamsV2, as matrix products use it.

It was made to unfold an image for a convolution. With a 1×1 filter it moves a whole matrix in one
call, from Nz in L1 to the layout of L0A or L0B, and can transpose it.
"""

import numpy as np

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.layout import Layout, packed
from explorer.engine.moves import Move, Operand
from explorer.engine.pattern import Pattern
from explorer.hardware.buffers import BLOCK_BYTES, KIB
from explorer.hardware.cube import FRACTAL_ROWS
from explorer.instructions.address_rules import require_cube_operands
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.cube.relayout import NO_SOURCE, Relayout, origins
from explorer.instructions.definition import Definition
from explorer.instructions.fields import fields_of
from explorer.instructions.operand_rules import has_path, lies_in, same_type, takes_type
from explorer.instructions.params import LoadData3DParamsV2
from explorer.messages import tr, tr_noop

_TYPES = ("int8", "uint8", "float16", "bfloat16", "int32", "uint32", "float32")
_TRANSPOSED_TYPES = _TYPES[2:]
MAX_MATRIX_BYTES = 512 * KIB


def _load(plan: CheckedPlan) -> None:
    params = LoadData3DParamsV2(*plan.call.arguments)
    if not (lies_in(plan, src="L1") and has_path(plan, carrier="LoadData")):
        return
    if not (same_type(plan, "dst", "src") and plan.is_within_limits()):
        return
    if not all(params[:5]):  # A size of 0 makes it do nothing.
        return
    if why := _why_not_simulated(plan, params):
        plan.not_simulated(why, tr("LoadData2DParams and LoadData2DParamsV2 are."))
        return
    transposes = params.en_transpose or plan.operands["dst"].buffer == "L0B"
    if takes_type(plan, "dst", _TRANSPOSED_TYPES if transposes else _TYPES):
        plan.moves = [_move(plan, params)]
        require_cube_operands(plan, plan.moves[0].operands)


def _why_not_simulated(plan: CheckedPlan, params: LoadData3DParamsV2) -> str | None:
    dst = plan.operands["dst"]
    per_block = BLOCK_BYTES // dst.dtype.itemsize
    if plan.arch.name != "A2A3":
        return tr("LoadData3DParamsV2 is not simulated for {arch}.", arch=plan.arch.name)
    if {params.filter_w, params.filter_h, params.stride_w, params.stride_h} != {1}:
        return tr("LoadData3DParamsV2 is simulated only for a 1×1 filter with strides of 1.")
    is_inside = (
        params.m_start_pt + params.m_extension <= round_up(params.l1_h * params.l1_w, FRACTAL_ROWS)
        and params.k_start_pt + params.k_extension <= params.channel_size
    )
    if params.channel_size % per_block or params.k_start_pt % per_block or not is_inside:
        return tr(
            "LoadData3DParamsV2 is simulated only where channelSize and kStartPt are whole "
            "blocks, and what is loaded lies inside the matrix."
        )
    if params.m_start_pt >= params.l1_h * params.l1_w:
        return tr("LoadData3DParamsV2 is not simulated for an mStartPt past the last row.")
    if params.m_extension * params.k_extension * dst.dtype.itemsize > MAX_MATRIX_BYTES:
        return tr("LoadData3DParamsV2 is not simulated for a matrix that is larger than L1.")
    return None


def _move(plan: CheckedPlan, params: LoadData3DParamsV2) -> Move:
    dst, src = plan.operands["dst"], plan.operands["src"]
    size, all_rows = dst.dtype.itemsize, params.l1_h * params.l1_w
    per_block, strip_bytes = BLOCK_BYTES // size, all_rows * BLOCK_BYTES
    rows = min(params.m_extension, all_rows - params.m_start_pt)
    shape = rows, round_up(params.k_extension, per_block)
    read = Pattern(
        base=params.k_start_pt // per_block * strip_bytes + params.m_start_pt * BLOCK_BYTES,
        width=rows * BLOCK_BYTES,
        bursts=ceil_div(params.k_extension, per_block),
        burst_stride=strip_bytes,
    )
    in_l1 = packed("Nz", shape, (FRACTAL_ROWS, per_block))
    in_l1 = in_l1._replace(between=(FRACTAL_ROWS * per_block, all_rows * per_block))
    in_l0 = _layout_in_l0(dst.buffer, shape, per_block, params.en_transpose)._replace(shape=shape)
    phrase = tr_noop("{first} is arranged in fractals in {place}")
    operation = Relayout(phrase, read=packed("Nz", shape, (rows, per_block)), written=in_l0)
    target = Operand("dst", dst, _data_only(operation, size), layout=in_l0)
    return Move(operation, target, (Operand("src", src, read, layout=in_l1),))


def _layout_in_l0(buffer: str, shape: tuple[int, int], per_block: int, transposes: bool) -> Layout:
    """Where the element in each row and column of L1's matrix goes."""
    fractal, transposed = (FRACTAL_ROWS, per_block), (shape[1], round_up(shape[0], FRACTAL_ROWS))
    if buffer == "L0B":
        return packed("Nz", transposed, fractal).transposed()
    return (
        packed("Zz", transposed, fractal).transposed()
        if transposes
        else packed("Zz", shape, fractal)
    )


def _data_only(operation: Relayout, element_bytes: int) -> Pattern:
    """No source says what pads the fractals, so those bytes are left as they were."""
    nbytes = operation.written.size * element_bytes
    is_data = origins(operation.read, operation.written, element_bytes, nbytes) != NO_SOURCE
    return Pattern(0, nbytes, mask=None if np.all(is_data) else is_data.tobytes())


LOAD_3D = Definition(
    "LoadData", "MTE1", ("dst", "src", fields_of(LoadData3DParamsV2)), _load, "3D", loop=None
)
