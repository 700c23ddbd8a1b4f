"""Brcb: each repeat takes 8 elements and fills one 32-byte block with each.

Block j of repeat r is block `r * dstRepStride + j * dstBlkStride` of dst, and gets src[8r + j].
"""

from functools import cache, partial

import numpy as np

from explorer.engine.dtypes import type_name
from explorer.engine.moves import SCRATCH, Move, Operand
from explorer.engine.operations import Rearrange
from explorer.engine.overlap import revisited
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integer
from explorer.hardware.arch import BrcbRules
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT
from explorer.instructions import brcb_emulation
from explorer.instructions.address_rules import (
    are_apart,
    check_if_simulated,
    is_written_once,
    require_alignment,
    require_operands,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Bits, Field, fields_of, whole_numbers
from explorer.instructions.operand_rules import in_ub, same_type, takes_type
from explorer.instructions.params import BrcbRepeatParams
from explorer.messages import tr, tr_noop

_ENLARGE = tr_noop(
    "Give {tensor} at least {amount}, or lower repeatTime: each repeat takes 8 values, so n values "
    "need ceil(n / 8)."
)
_ENLARGE_OR_CLOSE_GAPS = tr_noop(
    "Give {tensor} at least {amount}, or lower repeatTime or the strides. They count blocks, and "
    "{{1, 8}} leaves no gaps."
)


def _brcb(plan: CheckedPlan) -> None:
    if plan.arch.vector.brcb_resets_mask:
        plan.state_after = plan.call.state._replace(mask=None)
    if (rules := _rules(plan)) is None:
        return
    repeats, block_stride, repeat_stride = map(plan.stored, plan.fields)
    if block_stride == 0:
        block_stride = _zero_block_stride(plan, rules)
    if repeats == 0:
        _no_repeats(plan, rules)
        return
    move = _move(plan, repeats, block_stride, repeat_stride)
    # It is in several parts only where an emulation's offset wraps.
    parts = brcb_emulation.wrap_offsets(plan, move) if rules.emulated else [move]
    farthest = max((part.dst for part in parts), key=lambda operand: operand.pattern.end)
    has_gaps = block_stride > 1 or (repeat_stride > BLOCKS_PER_REPEAT and repeats > 1)
    require_operands(plan, [move.sources[0]], _ENLARGE)
    require_operands(plan, [farthest], _ENLARGE_OR_CLOSE_GAPS if has_gaps else _ENLARGE)
    written = [part.dst for part in parts]
    check_if_simulated(
        plan, partial(_check_overlap, rules=rules, src=move.sources[0], parts=written)
    )
    transposes = rules.emulated and block_stride == 1
    plan.moves = brcb_emulation.through_scratch(plan, parts) if transposes else parts


def _move(plan: CheckedPlan, repeats: int, block_stride: int, repeat_stride: int) -> Move:
    dst, src = plan.operands["dst"], plan.operands["src"]
    size = src.dtype.itemsize
    read = Pattern(0, size, repeats, BLOCKS_PER_REPEAT * size, BLOCKS_PER_REPEAT, size)
    written = Pattern(
        base=0,
        width=BLOCK_BYTES,
        repeats=repeats,
        repeat_stride=repeat_stride * BLOCK_BYTES,
        bursts=BLOCKS_PER_REPEAT,
        burst_stride=block_stride * BLOCK_BYTES,
    )
    target = Operand("dst", dst, written, "dstRepStride", "dstBlkStride")
    return Move(_fill(size), target, (Operand("src", src, read),))


@cache
def _fill(element_bytes: int) -> Rearrange:
    block, byte = np.divmod(np.arange(BLOCKS_PER_REPEAT * BLOCK_BYTES), BLOCK_BYTES)
    order = block * element_bytes + byte % element_bytes
    return Rearrange(tr_noop("{first} fills {place}, {count} times"), order=order)


def _rules(plan: CheckedPlan) -> BrcbRules | None:
    """The architecture's rules, if it can run Brcb on these operands at all."""
    rules, arch, dtype = plan.arch.brcb, plan.arch.name, plan.operands["src"].dtype
    if rules is None:
        message = tr("{arch} has no Brcb instruction.", arch=arch)
        plan.report(
            "error", "unsupported", message, tr("Choose a later architecture, such as A2A3.")
        )
        return None
    unsigned, advice = f"uint{8 * dtype.itemsize}", ""
    if unsigned in rules.dtypes:
        advice = tr(
            "Brcb only moves bits, so .view('{type}') on both operands works.", type=unsigned
        )
    elif unsigned == "uint64":
        advice = tr("NumPy's default types have 64 bits: convert with astype.")
    if not (
        in_ub(plan, "dst", "src")
        and same_type(plan, "dst", "src")
        and takes_type(plan, "src", rules.dtypes, advice)
    ):
        return None
    if "support" in rules.unconfirmed:
        plan.unconfirmed(
            tr("The manual says that {arch} lacks Brcb; this follows AscendC's code.", arch=arch)
        )
    if type_name(dtype) in rules.unconfirmed:
        plan.unconfirmed(
            tr("The manual does not list {type} for Brcb on {arch}.", type=dtype.name, arch=arch)
        )
    return rules


def _zero_block_stride(plan: CheckedPlan, rules: BrcbRules) -> int:
    """The block stride that takes effect when the field holds 0."""
    arch = plan.arch.name
    if plan.arguments["dstBlkStride"] == 0:
        message = tr("Brcb's dstBlkStride is 0, which on {arch} is treated as 1.", arch=arch)
        if not rules.zero_stride_is_one:
            message = tr(
                "Brcb's dstBlkStride is 0, which on {arch} sends all 8 values of a repeat to one "
                "block, which keeps only the last.",
                arch=arch,
            )
        hint = tr("The manual leaves 0 undefined: write 1 for blocks that follow one another.")
        plan.report("warning", "stride-zero", message, hint)
        if "zero stride" in rules.unconfirmed:  # not prose
            plan.unconfirmed(
                tr(
                    "{arch} hands a dstBlkStride of 0 to the hardware. Treating it as 1 follows "
                    "the manual's pseudocode.",
                    arch=arch,
                )
            )
    return 1 if rules.zero_stride_is_one else 0


def _no_repeats(plan: CheckedPlan, rules: BrcbRules) -> None:
    require_alignment(plan, "src")
    require_alignment(plan, "dst")
    if "zero repeats" in rules.unconfirmed:  # not prose
        plan.unconfirmed(
            tr(
                "With repeatTime 0, AscendC's code for {arch} writes nothing, but its manual does "
                "not promise that.",
                arch=plan.arch.name,
            )
        )


def _check_overlap(call: PlacedCall, rules: BrcbRules, src: Operand, parts: list[Operand]) -> None:
    """The operands are those of Brcb itself, whatever an emulation does on the way."""
    source, written = call.place(src), [call.place(part) for part in parts]
    all(are_apart(call, part, source) for part in written)
    # A stride that is 0 or that wrapped has its finding already, and overlap is only its effect.
    dst = written[0]
    block_stride = dst.pattern.burst_stride // BLOCK_BYTES
    if block_stride and revisited(dst.pattern) and "range" not in call.plan.codes:
        hint = tr(
            "A dstRepStride of {stride:,} (8 × dstBlkStride) keeps repeats apart.",
            stride=8 * block_stride,
        )
        is_written_once(call, dst, hint)
        if "overlapping writes" in rules.unconfirmed:  # not prose
            call.unconfirmed(
                tr(
                    "That the last write wins follows the manual's pseudocode; no source confirms "
                    "it for {arch} hardware.",
                    arch=call.plan.arch.name,
                )
            )


_REPEAT_TIME = Field("repeatTime", Bits(8, tr("Split it into calls of at most 255 repeats.")))
BRCB = Definition(
    "Brcb",
    "V",
    ("dst", "src", _REPEAT_TIME, fields_of(BrcbRepeatParams)),
    _brcb,
    uses_state=True,
    implicit=(SCRATCH,),
)


class Brcb(Family):
    def brcb(
        self,
        dst: Tensor,
        src: Tensor,
        repeat: int,
        strides: BrcbRepeatParams | tuple[int, int] = (1, 8),
    ) -> None:
        """Brcb: each repeat reads 8 elements of `src` and fills one block of `dst` with each.

        `strides` is (dstBlkStride, dstRepStride), start to start, in blocks.
        """
        tensors = self._operands(dst=dst, src=src)
        strides_given = whole_numbers("strides", strides, BrcbRepeatParams)
        if self.arch.brcb and self.arch.brcb.emulated:
            # The toolchain's scratch area starts where usable UB ends.
            area = (self.arch.usable("UB") or 0, brcb_emulation.SCRATCH_BYTES)
            tensors[SCRATCH] = self._implicit(SCRATCH, "UB", *area, dst.dtype)
        self._issue(BRCB, tensors, (integer("repeat", repeat), *strides_given))
