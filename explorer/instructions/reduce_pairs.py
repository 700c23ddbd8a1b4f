"""PairReduceSum, which adds neighbours, and RepeatReduceSum, which adds up each repeat."""

from functools import partial
from typing import NamedTuple

from explorer.engine.moves import Move, Operand
from explorer.engine.pattern import Pattern
from explorer.errors import integer
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions.address_rules import require_alignment
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family, Parameter
from explorer.instructions.fields import Struct, fields_of
from explorer.instructions.forms import (
    COUNT,
    MASK,
    REPEAT_TIME,
    lanes_per_repeat,
    settle_form,
)
from explorer.instructions.lanewise import Method, has_suitable_operands
from explorer.instructions.masks import repeat_ranges
from explorer.instructions.params import ReduceStrides
from explorer.instructions.reduce import SUM_BY_ORDER, repeat_first_method
from explorer.instructions.repeats import finish, operand

_ZERO_WHERE_MASKED = ("A5", "Ascend310B")  # the others skip a pair that has no lane in use


class RepeatSumStrides(NamedTuple):
    """AscendC passes these one by one. A repeat has one result, so the first has no effect."""

    dst_blk_stride: int
    src_blk_stride: int
    dst_rep_stride: int
    src_rep_stride: int


def _sums(plan: CheckedPlan, struct: Struct, of_pairs: bool) -> None:
    defaults = [1] * (len(struct._fields) - 1) + [8]
    _, state = settle_form(plan, struct, defaults, has_counted_syntax=False)
    (_, dst_stride), *src_strides = (
        (name, integer(name, plan.arguments[name], 0, 2**16 - 1))
        for name in ("dstRepStride", "srcBlkStride", "srcRepStride")
    )
    if not has_suitable_operands(plan):
        return
    dst, lanes = plan.operands["dst"], lanes_per_repeat(plan.operands)
    size, results = dst.dtype.itemsize, lanes // 2 if of_pairs else 1
    pitch, moves = dst_stride * results * size, []  # dstRepStride counts the output of one repeat
    writes_all = plan.arch.name in _ZERO_WHERE_MASKED and not state.counter
    for part in repeat_ranges(plan, state, lanes):
        source = operand(plan, "src", lanes, part, *src_strides)
        fed = source.pattern.selected().reshape(results, -1).any(axis=1)
        mask = None if writes_all or fed.all() else fed.repeat(size).tobytes()
        written = Pattern(part.first_repeat * pitch, size, part.repeats, pitch, results, size, mask)
        moves.append(
            Move(
                SUM_BY_ORDER["ONLY_VALUE"],
                Operand("dst", dst, written),
                (source,),
                part.first_repeat,
            )
        )
    require_alignment(plan, "src")
    require_alignment(plan, "dst", BLOCK_BYTES if of_pairs else size)
    finish(plan, moves)


def _method(name: str, struct: Struct, of_pairs: bool, help_text: str) -> Method:
    parameters: tuple[Parameter, ...] = ("dst", "src", COUNT, REPEAT_TIME, MASK, *fields_of(struct))
    semantics = partial(_sums, struct=struct, of_pairs=of_pairs)
    definition = Definition(name, "V", parameters, semantics, uses_state=True)
    return repeat_first_method(definition, struct, help_text)


class PairReductions(Family):
    pair_reduce_sum = _method(
        "PairReduceSum",
        ReduceStrides,
        True,
        "dst[i] = src[2i] + src[2i + 1]. Its arguments are as for `block_reduce_sum`.",  # not prose
    )
    repeat_reduce_sum = _method(
        "RepeatReduceSum",
        RepeatSumStrides,
        False,
        "`whole_reduce_sum` with `repeat` before `mask`, and strides as in `abs`.",  # not prose
    )
