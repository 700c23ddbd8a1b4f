"""DataCopy with Nd2NzParams or Dn2NzParams: a plain matrix in GM becomes fractals in L1.

Each row is cut into blocks. Block j of row i goes to block `i * dstNzNStride + j * dstNzC0Stride`,
and zeros fill out a row's last block.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.layout import Layout, row_major
from explorer.engine.memory import WRITTEN
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.overlap import shared
from explorer.engine.pattern import Bytes, Offsets, Pattern
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_ROWS
from explorer.instructions.address_rules import (
    check_if_simulated,
    limit_work,
    require_operands,
    require_written_once,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition
from explorer.instructions.fields import Field, fields_of
from explorer.instructions.operand_rules import has_path, lies_in, same_type
from explorer.instructions.params import Dn2NzParams, Nd2NzParams
from explorer.messages import tr
from explorer.trace.plan import Loop


@dataclass(frozen=True, eq=False)
class FilledWithZeros(Operation):
    """Copies a row that may be shorter than dst's."""

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return _extended(sources[0], move.dst.pattern.row_bytes, 0)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return _extended(sources[0], move.dst.pattern.row_bytes, WRITTEN)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        return positions[positions < move.sources[0].pattern.row_bytes]


def _extended(rows: Bytes, row_bytes: int, fill: int) -> Bytes:
    missing = row_bytes - rows.shape[1]
    return np.pad(rows, ((0, 0), (0, missing)), constant_values=fill) if missing else rows


_COPY = FilledWithZeros()


# A5's struct has these fields as wide as those of Dn2NzParams.
_WIDE_FIELDS = {
    narrow.name: Field(narrow.name, wide.holds)
    for narrow, wide in zip(fields_of(Nd2NzParams), fields_of(Dn2NzParams), strict=True)
}


def _nd2nz(plan: CheckedPlan) -> None:
    if plan.arch.cube.has_wide_nd2nz_fields:
        plan.fields = _WIDE_FIELDS
    if (plan.operands["src"].buffer, plan.operands["dst"].buffer) in (("GM", "UB"), ("UB", "L1")):
        message = tr("DataCopy with Nd2NzParams is not simulated for a tensor in UB.")
        plan.not_simulated(message, tr("It is from GM to L1."))
    else:
        _copy_matrices(plan, _matrix)


def _dn2nz(plan: CheckedPlan) -> None:
    if plan.arch.cube.has_dn:
        _copy_matrices(plan, _matrix_by_columns)
    else:
        message = tr("DataCopy takes Dn2NzParams only on A5, not on {arch}.", arch=plan.arch.name)
        hint = tr("Copy it with Nd2NzParams, and transpose it on its way into L0A or L0B.")
        plan.report("error", "unsupported", message, hint)


def _copy_matrices(
    plan: CheckedPlan, move_of: Callable[[CheckedPlan, Nd2NzParams, int], Move]
) -> None:
    if not (lies_in(plan, dst="L1", src="GM") and has_path(plan)):
        return
    if not (same_type(plan, "dst", "src") and plan.is_within_limits()):
        return
    params = Nd2NzParams(*plan.call.arguments)
    if params.nd_num > 1 and plan.arch.cube.nd2nz_steps_by_blocks:
        params = _in_whole_blocks(plan, params)
    if params.nd_num and params.n_value and params.d_value:
        plan.moves = [move_of(plan, params, index) for index in range(params.nd_num)]
        require_operands(plan, plan.moves[-1].operands)
        limit_work(plan)
        require_written_once(
            plan, tr("With dstNzNStride 1, dstNzC0Stride is the rows rounded up to 16.")
        )
        if params.nd_num > 1:
            check_if_simulated(plan, _check_matrices_apart)


def _in_whole_blocks(plan: CheckedPlan, params: Nd2NzParams) -> Nd2NzParams:
    stride = params.dst_nz_matrix_stride
    per_block = BLOCK_BYTES // plan.operands["dst"].dtype.itemsize
    if stride % per_block:
        message = tr(
            "DataCopy's dstNzMatrixStride is {stride:,}, which {arch} rounds down to whole blocks: "
            "{stored:,}.",
            stride=stride,
            arch=plan.arch.name,
            stored=stride - stride % per_block,
        )
        hint = tr("Make it a multiple of {count}.", count=per_block)
        plan.report("warning", "alignment", message, hint)
    return params._replace(dst_nz_matrix_stride=stride - stride % per_block)


def _check_matrices_apart(call: PlacedCall) -> None:
    """The matrices lie equally far apart, so if any two meet, the first meets one."""
    first, *others = (move.dst for move in call.moves)
    for index, other in enumerate(others, 1):
        if other.pattern.base >= first.pattern.reach:
            return
        if runs := shared(first.pattern, other.pattern):
            message = tr(
                "DataCopy writes matrices 0 and {index:,} to the same bytes, in no fixed order.",
                index=index,
            )
            hint = tr("dstNzMatrixStride counts elements: make it the size of one matrix in L1.")
            call.report("warning", "overlap", message, hint, "dst", runs)
            return


def _matrix(plan: CheckedPlan, params: Nd2NzParams, index: int) -> Move:
    _, rows, columns, src_apart, pitch, column_stride, row_stride, dst_apart = params
    dst, src = plan.operands["dst"], plan.operands["src"]
    size = dst.dtype.itemsize
    per_block = BLOCK_BYTES // size
    read = Pattern(index * src_apart * size, columns * size, rows, pitch * size)
    written = Pattern(
        base=index * dst_apart * size,
        width=BLOCK_BYTES,
        repeats=rows,
        repeat_stride=row_stride * BLOCK_BYTES,
        bursts=ceil_div(columns, per_block),
        burst_stride=column_stride * BLOCK_BYTES,
    )
    fractals = Layout(
        "Nz",
        (rows, columns),
        (FRACTAL_ROWS, per_block),
        between=(FRACTAL_ROWS * row_stride * per_block, column_stride * per_block),
        within=(row_stride * per_block, 1),
    )
    target = Operand("dst", dst, written, "dstNzNStride", "dstNzC0Stride", layout=fractals)
    source = Operand("src", src, read, tr("row to row"), layout=row_major((rows, columns), pitch))
    return Move(_COPY, target, (source,), index * rows)


def _matrix_by_columns(plan: CheckedPlan, params: Nd2NzParams, index: int) -> Move:
    """The same rows are written, but the elements of each lie srcDValue apart in GM."""
    move, size = _matrix(plan, params, index), plan.operands["dst"].dtype.itemsize
    (source,), rows, columns = move.sources, params.n_value, params.d_value
    read = Pattern(source.pattern.base, size, rows, size, columns, params.src_d_value * size)
    layout = row_major((columns, rows), params.src_d_value).transposed()
    return move._replace(sources=(source._replace(pattern=read, layout=layout),))


DN2NZ = Definition(
    "DataCopy", "MTE2", ("dst", "src", fields_of(Dn2NzParams)), _dn2nz, "Dn2Nz", Loop.ROW
)
ND2NZ = Definition(
    "DataCopy", "MTE2", ("dst", "src", fields_of(Nd2NzParams)), _nd2nz, "Nd2Nz", Loop.ROW
)
