"""Brcb: each repeat takes 8 elements and fills one 32-byte block with each.

Block j of repeat r is block `r * dstRepStride + j * dstBlkStride` of dst, and gets src[8r + j].
"""

from functools import cache

import numpy as np

from explorer.engine.dtypes import type_name
from explorer.engine.moves import Move, Operand, Rearrange
from explorer.engine.overlap import revisited
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integer, integers
from explorer.hardware.arch import Arch, BrcbRules
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT
from explorer.instructions import brcb_emulation
from explorer.instructions.call import Call
from explorer.instructions.checks import (
    alias,
    check_alignment,
    check_apart,
    check_operands,
    check_written_once,
)
from explorer.trace.record import Signature

BRCB = Signature("Brcb", "({dst}, {src}, {repeatTime}, {{{dstBlkStride}, {dstRepStride}}})")


def brcb(arch: Arch, dst: Tensor, src: Tensor, repeat: int, strides: tuple[int, int]) -> Call:
    fields = integers("strides", strides, ("dstBlkStride", "dstRepStride"))
    call = Call(arch, BRCB, "V", dst=dst, src=src, repeatTime=integer("repeat", repeat), **fields)
    rules = _rules(call, dst, src)
    if rules is None:
        return call
    repeats = call.field("repeatTime", 8, "Split it into calls of at most 255 repeats.")
    block_stride, repeat_stride = call.field("dstBlkStride", 16), call.field("dstRepStride", 16)
    if block_stride == 0:
        block_stride = _zero_block_stride(call, rules)
    if repeats == 0:
        _no_repeats(call, rules, dst, src)
        return call

    size = src.dtype.itemsize
    read = Pattern(src.address, size, repeats, BLOCKS_PER_REPEAT * size, BLOCKS_PER_REPEAT, size)
    written = Pattern(
        base=dst.address,
        width=BLOCK_BYTES,
        repeats=repeats,
        repeat_stride=repeat_stride * BLOCK_BYTES,
        bursts=BLOCKS_PER_REPEAT,
        burst_stride=block_stride * BLOCK_BYTES,
    )
    target = Operand("dst", dst, written, "dstRepStride", "dstBlkStride")
    move = Move(_fill(size), target, (Operand("src", src, read),))
    parts = brcb_emulation.wrap_offsets(call, move) if rules.emulated else [move]
    if _check(call, rules, parts):
        transposes = rules.emulated and block_stride == 1
        call.moves = brcb_emulation.through_scratch(arch, parts) if transposes else parts
    return call


@cache
def _fill(element_bytes: int) -> Rearrange:
    block, byte = np.divmod(np.arange(BLOCKS_PER_REPEAT * BLOCK_BYTES), BLOCK_BYTES)
    order = block * element_bytes + byte % element_bytes
    return Rearrange("{0} fills {place}, {count} times", order=order)


def _rules(call: Call, dst: Tensor, src: Tensor) -> BrcbRules | None:
    """The architecture's rules, if it can run Brcb on these tensors at all."""
    rules, arch = call.arch.brcb, call.arch.name
    if rules is None:
        hint = "Choose a later architecture, such as A2A3."
        call.report("error", "unsupported", f"{arch} has no Brcb instruction.", hint)
        return None
    unsigned = f"uint{8 * src.dtype.itemsize}"
    advice = " NumPy's default types have 64 bits: convert with astype." * (unsigned == "uint64")
    if unsigned in rules.dtypes:
        advice = f" Brcb only moves bits, so .view('{unsigned}') on both operands works."
    if not (
        call.in_ub(dst=dst, src=src)
        and call.same_type(dst=dst, src=src)
        and call.takes_type(src, rules.dtypes, advice)
    ):
        return None
    if "support" in rules.unconfirmed:
        call.unconfirmed(f"The manual says that {arch} lacks Brcb; this follows AscendC's code.")
    if type_name(src.dtype) in rules.unconfirmed:
        call.unconfirmed(f"The manual does not list {src.dtype.name} for Brcb on {arch}.")
    return rules


def _zero_block_stride(call: Call, rules: BrcbRules) -> int:
    """The block stride that takes effect when the field holds 0."""
    if call.params["dstBlkStride"] == 0:
        effect = "is treated as 1"
        if not rules.zero_stride_is_one:
            effect = "sends all 8 values of a repeat to one block, which keeps only the last"
        message = f"Brcb's dstBlkStride is 0, which on {call.arch.name} {effect}."
        hint = "The manual leaves 0 undefined: write 1 for blocks that follow one another."
        call.report("warning", "stride-zero", message, hint)
        if "zero stride" in rules.unconfirmed:
            call.unconfirmed(
                f"{call.arch.name} hands a dstBlkStride of 0 to the hardware. Treating it as 1 "
                "follows the manual's pseudocode."
            )
    return 1 if rules.zero_stride_is_one else 0


def _no_repeats(call: Call, rules: BrcbRules, dst: Tensor, src: Tensor) -> None:
    check_alignment(call, "src", src)
    check_alignment(call, "dst", dst)
    if "zero repeats" in rules.unconfirmed:
        call.unconfirmed(
            f"With repeatTime 0, AscendC's code for {call.arch.name} writes nothing, but its "
            "manual does not promise that."
        )


def _check(call: Call, rules: BrcbRules, parts: list[Move]) -> bool:
    """Check the whole instruction. It is in several parts only where an offset wrapped."""
    first, last = parts[0], parts[-1]
    dst, src = first.dst, first.sources[0]
    if first is not last:
        dst = max((part.dst for part in parts), key=lambda operand: operand.pattern.end)
        src = src._replace(pattern=src.pattern.only(0, last.first_repeat + last.repeats))
    advice = ", or lower repeatTime: each repeat takes 8 values, so n values need ceil(n / 8)"
    if not check_operands(call, dst, [src], advice):
        return False
    for part in parts if alias(dst.tensor, src.tensor) else ():
        if not any(finding.code == "overlap" for finding in call.findings):
            check_apart(call, part.dst, src)

    # A stride that is 0 or that wrapped has its finding already, and overlap is only its effect.
    block_stride = dst.pattern.burst_stride // BLOCK_BYTES
    if (
        block_stride
        and revisited(dst.pattern)
        and not any(finding.code == "range" for finding in call.findings)
    ):
        hint = f"A dstRepStride of {8 * block_stride:,} (8 × dstBlkStride) keeps repeats apart."
        if not check_written_once(call, dst, hint) and "overlapping writes" in rules.unconfirmed:
            call.unconfirmed(
                f"That the last write wins follows the manual's pseudocode; no source confirms it "
                f"for {call.arch.name} hardware."
            )
    return True
