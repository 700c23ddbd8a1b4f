"""DataCopy: bursts of whole blocks. Its strides are gaps, from the end of a burst to the next."""

from collections.abc import Sequence

from explorer.engine.moves import COPY, Move, Operand
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integer
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions.address_rules import (
    ENLARGE,
    are_apart,
    check_if_simulated,
    require_operands,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.cube.nd2nz import DN2NZ, ND2NZ
from explorer.instructions.cube.tables import (
    TABLES,
    check_table_bursts,
    copy_units,
    table_types_suit,
)
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of, is_sequence, struct_of, whole_numbers
from explorer.instructions.operand_rules import has_path, pipe_of_path, same_type
from explorer.instructions.params import DataCopyParams, Dn2NzParams, Nd2NzParams
from explorer.messages import tr, tr_noop
from explorer.text import counted
from explorer.trace.plan import Loop

MAX_BURST_BLOCKS = 2**16 - 1
_ENLARGE_BY_UNIT = {
    32: tr_noop("Give {tensor} at least {amount}; blockLen counts 32-byte blocks."),
    64: tr_noop("Give {tensor} at least {amount}; blockLen counts 64-byte blocks."),
    128: tr_noop("Give {tensor} at least {amount}; blockLen counts 128-byte blocks."),
}


def _counted_copy(plan: CheckedPlan) -> None:
    if _can_copy(plan):
        _add_bursts(plan, ENLARGE, 1, _whole_blocks(plan), 0, 0)


def _strided_copy(plan: CheckedPlan) -> None:
    if _can_copy(plan):
        _add_bursts(plan, _ENLARGE_BY_UNIT[_unit_bytes(plan)], *map(plan.stored, plan.fields))


def _can_copy(plan: CheckedPlan) -> bool:
    plan.pipe = pipe_of_path(plan, otherwise="-")
    if not has_path(plan):
        return False
    is_table = plan.operands["dst"].buffer in TABLES
    return table_types_suit(plan) if is_table else same_type(plan, "dst", "src")


def _add_bursts(
    plan: CheckedPlan, hint_id: str, bursts: int, length: int, src_gap: int, dst_gap: int
) -> None:
    units = copy_units(plan)
    width = units.nbytes(length)
    if plan.operands["dst"].buffer in TABLES:
        check_table_bursts(plan, bursts, length)
    if bursts == 0 or length == 0:
        note_empty_copy(plan)
        return

    def operand(role: str, gap_bytes: int) -> Operand:
        pattern = Pattern(0, width, bursts, width + gap_bytes)
        return Operand(role, plan.operands[role], pattern, f"blockLen + {role}Gap")

    dst, src = operand("dst", units.nbytes(dst_gap)), operand("src", src_gap * BLOCK_BYTES)
    plan.moves = [Move(COPY, dst, (src,))]
    require_operands(plan, plan.moves[0].operands, hint_id)
    check_if_simulated(plan, _check_apart)


def _check_apart(call: PlacedCall) -> None:
    are_apart(call, call.moves[0].dst, *call.moves[0].sources)


def _unit_bytes(plan: CheckedPlan) -> int:
    """What blockLen counts."""
    return copy_units(plan).counted_bytes


def note_empty_copy(plan: CheckedPlan) -> None:
    if not plan.arch.empty_copy_documented:
        plan.unconfirmed(
            tr("No source says that an empty copy does nothing on {arch}.", arch=plan.arch.name)
        )


def _whole_blocks(plan: CheckedPlan) -> int:
    """A count becomes one burst of whole blocks, and what is left over is silently dropped."""
    count = plan.arguments["count"]
    per_block = _unit_bytes(plan) // plan.operands["dst"].dtype.itemsize
    blocks, dropped = divmod(count, per_block)
    if not 0 <= blocks <= MAX_BURST_BLOCKS:
        message = tr(
            "DataCopy's count of {count:,} is {blocks:,} blocks, but the 16-bit blockLen holds "
            "only 0 to {most:,}, so it wraps to {stored:,}.",
            count=count,
            blocks=blocks,
            most=MAX_BURST_BLOCKS,
            stored=blocks & MAX_BURST_BLOCKS,
        )
        hint = tr("Copy 0 to {most:,} elements at a time.", most=MAX_BURST_BLOCKS * per_block)
        plan.report("error", "range", message, hint)
    elif dropped:
        plan.report_with_tensors("warning", "truncated", _report_truncated)
    return int(blocks & MAX_BURST_BLOCKS)


def _report_truncated(call: PlacedCall) -> None:
    dst, count, unit = call.tensors["dst"], call.plan.arguments["count"], _unit_bytes(call.plan)
    size = dst.dtype.itemsize
    moved = count - count % (unit // size)
    message = tr(
        "DataCopy moves whole {unit}-byte blocks, so of {amount} ({nbytes:,} bytes) it moves "
        "{moved:,} and drops {dropped}.",
        unit=unit,
        amount=counted(count, "element"),
        nbytes=count * size,
        moved=moved,
        dropped=count - moved,
    )
    hint = tr("Round the count up to {count:,}.", count=moved + unit // size)
    if {dst.buffer, call.tensors["src"].buffer} == {"GM", "UB"}:
        hint = tr(
            "Round the count up to {count:,}, or copy exactly {nbytes:,} bytes with DataCopyPad.",
            count=moved + unit // size,
            nbytes=count * size,
        )
    span = (dst.address + moved * size, dst.address + count * size)
    call.report("warning", "truncated", message, hint, "dst", span)


COUNTED = Definition("DataCopy", "", ("dst", "src", Field("count")), _counted_copy, loop=Loop.BURST)
STRIDED = Definition(
    "DataCopy", "", ("dst", "src", fields_of(DataCopyParams)), _strided_copy, "bursts", Loop.BURST
)
_OVERLOADS = {DataCopyParams: STRIDED, Nd2NzParams: ND2NZ, Dn2NzParams: DN2NZ}


class DataCopy(Family):
    def data_copy(
        self, dst: Tensor, src: Tensor, params: int | DataCopyParams | Nd2NzParams | Sequence[int]
    ) -> None:
        """DataCopy. `params` is a count of elements, which is rounded down to whole blocks, or:

        DataCopyParams(block_count, block_len, src_gap, dst_gap), with the last three in blocks;
        Nd2NzParams(...), which turns a matrix in GM into fractals in L1.
        """
        tensors = self._operands(dst=dst, src=src)
        if type(params) is int or not (type(params) is tuple or is_sequence(params)):
            self._issue(COUNTED, tensors, (integer("count", params),))
        else:
            struct = struct_of("params", params, *_OVERLOADS)
            self._issue(_OVERLOADS[struct], tensors, whole_numbers("params", params, struct))
