"""Compare and Compares, which make a bit for each lane, and Select, which chooses by such bits."""

import re
from typing import Any

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import as_scalar, type_name
from explorer.engine.moves import Move, Operand
from explorer.engine.pattern import Pattern
from explorer.engine.picking import BYTE_BITS, Comparison, Selection
from explorer.engine.special_values import Function, less_or_greater
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice
from explorer.hardware.buffers import BLOCKS_PER_REPEAT, REPEAT_BYTES
from explorer.hardware.vector import SIMULATED_TYPES
from explorer.hardware.vector_types import KIRINS
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, Struct, fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form
from explorer.instructions.masks import RepeatRange, repeat_ranges
from explorer.instructions.operand_rules import (
    in_ub,
    same_type,
    takes_listed_type,
    takes_type,
)
from explorer.instructions.params import BinaryRepeatParams, UnaryRepeatParams
from explorer.instructions.repeats import Lanes
from explorer.instructions.scattered import fits
from explorer.instructions.steering import (
    CONTENTS,
    UNREAL,
    contents,
    hide_contents,
    lanes_spanned,
    passed_bytes,
    unreal_bytes,
)
from explorer.messages import tr, tr_noop

RELATIONS: dict[str, tuple[Function, str]] = {
    "LT": (np.less, "<"),
    "GT": (np.greater, ">"),
    "EQ": (np.equal, "="),
    "LE": (np.less_equal, "≤"),
    "GE": (np.greater_equal, "≥"),
    "NE": (np.not_equal, "≠"),
}
SAME_BITS, WITH_SCALAR, TWO_TENSORS = SELECT_MODES = (
    "VSEL_CMPMASK_SPR",
    "VSEL_TENSOR_SCALAR_MODE",
    "VSEL_TENSOR_TENSOR_MODE",
)
_MASKED_ON = ("A5", "Ascend310B", "MC62")  # the others compare whole repeats, whatever the mask
_COMPARE_PHRASE = tr_noop("comparing {first} with {second} sets the bits of {place}")
_COMPARES_PHRASE = tr_noop("comparing {first} with {scalar} sets the bits of {place}")
_SELECT_PHRASE = tr_noop("the bits choose between {first} and {second} for {place}")
_SELECT_SCALAR_PHRASE = tr_noop("the bits choose between {first} and {scalar} for {place}")


def _compare(plan: CheckedPlan) -> None:
    sources = [role for role in plan.roles if role != "dst"]
    has_scalar = len(sources) == 1
    struct: Struct = UnaryRepeatParams if has_scalar else BinaryRepeatParams
    lanes, mode = Lanes(plan, struct, ["", *sources]), plan.arguments["cmpMode"]
    if not _can_compare(plan, sources, mode):
        return
    function, symbol = RELATIONS[mode]
    if mode == "NE" and not plan.arch.vector.nan_is_unequal:
        function = less_or_greater
    phrase = _COMPARES_PHRASE if has_scalar else _COMPARE_PHRASE
    operation = Comparison(phrase, function=function, symbol=symbol)
    parts = lanes.ranges() if plan.arch.name in _MASKED_ON else _whole_repeats(plan, lanes)
    moves = [
        Move(operation, _bits(plan, "dst", lanes, part), tuple(read), part.first_repeat)
        for part, read in zip(parts, lanes.operands(lanes.per_repeat, parts), strict=True)
    ]
    lanes.finish(moves)


def _can_compare(plan: CheckedPlan, sources: list[str], mode: str) -> bool:
    advice = tr("Its dst holds one bit for each element.")
    if not (
        in_ub(plan, *plan.roles)
        and same_type(plan, *sources)
        and takes_listed_type(plan, "src0", (*SIMULATED_TYPES, "float64"))
        and takes_type(plan, "dst", ("uint8", "int8"), advice)
    ):
        return False
    is_int32 = type_name(plan.operands["src0"].dtype) == "int32"
    if is_int32 and mode != "EQ" and plan.arch.name in ("A2A3", *KIRINS):
        message = tr(
            "{name} on {arch} takes int32 only with the mode EQ, not {mode}.",
            name=plan.name,
            arch=plan.arch.name,
            mode=mode,
        )
        plan.report("error", "dtype", message, tr("Cast to float32 first."))
        return False
    return True


def _whole_repeats(plan: CheckedPlan, lanes: Lanes) -> list[RepeatRange]:
    """The call neither uses its mask nor stores it, and a count is rounded down to repeats."""
    plan.state_after, state, per_repeat = None, plan.call.state, lanes.per_repeat
    if (count := plan.arguments["count"]) is None:
        return repeat_ranges(
            plan, state if state.counter else state._replace(mask=None), per_repeat
        )
    repeats, dropped = divmod(count, per_repeat)
    if dropped:
        message = tr(
            "{name} on {arch} works on whole repeats of {lanes} elements, so it leaves out the "
            "last {dropped} of {count:,}.",
            name=plan.name,
            arch=plan.arch.name,
            lanes=per_repeat,
            dropped=dropped,
            count=count,
        )
        hint = tr("Round the count up to {count:,}.", count=(repeats + 1) * per_repeat)
        plan.report("warning", "truncated", message, hint)
    return [RepeatRange(0, repeats, 2**per_repeat - 1)] if repeats else []


def _bits(
    plan: CheckedPlan, role: str, lanes: Lanes, part: RepeatRange, advances: bool = True
) -> Operand:
    """The bytes that hold a bit for each lane in use. Those of one block make a burst."""
    nbytes = lanes.per_repeat // BYTE_BITS
    width, stride = max(nbytes // BLOCKS_PER_REPEAT, 1), nbytes * advances
    in_use = bytes(map(bool, part.lanes.to_bytes(nbytes, "little")))
    mask = None if all(in_use) else in_use
    base = part.first_repeat * stride
    pattern = Pattern(base, width, part.repeats, stride, nbytes // width, width, mask)
    return Operand(role, plan.operands[role], pattern, lane_bits=1)


def _select(plan: CheckedPlan) -> None:
    hide_contents(plan)
    has_scalar = "src1" not in plan.roles
    roles = ["dst", "src0", "" if has_scalar else "src1"]
    lanes, advances = Lanes(plan, BinaryRepeatParams, roles), plan.arguments["selMode"] != SAME_BITS
    if not (
        in_ub(plan, *plan.roles)
        and same_type(plan, *filter(None, roles))
        and takes_listed_type(plan, "dst", SIMULATED_TYPES)
        and takes_type(plan, "selMask", ("uint8", "uint16", "uint32", "uint64"))
    ):
        return
    parts, moves = lanes.ranges(), []
    if not fits(plan, "dst", parts, lanes.per_repeat):
        return
    for part, (dst, *read) in zip(parts, lanes.operands(lanes.per_repeat, parts), strict=True):
        bits = _bits(plan, "selMask", lanes, part, advances)
        operation = _selection(plan, bits.pattern, has_scalar)
        moves.append(Move(operation, dst, (*read, bits), part.first_repeat))
    lanes.finish(moves)


def _selection(plan: CheckedPlan, bits: Pattern, has_scalar: bool) -> Selection:
    starts = bits.base + np.arange(bits.repeats)[:, None] * bits.repeat_stride
    addresses = starts + np.arange(bits.row_bytes)
    return Selection(
        _SELECT_SCALAR_PHRASE if has_scalar else _SELECT_PHRASE,
        bits=passed_bytes(plan, CONTENTS, bits.reach)[addresses],
        is_real=passed_bytes(plan, UNREAL, bits.reach)[addresses] == 0,
    )


_COUNT_OR_MASK = (COUNT, MASK, REPEAT_TIME)
COMPARE = Definition(
    "Compare",
    "V",
    ("dst", "src0", "src1", Field("cmpMode"), *_COUNT_OR_MASK, fields_of(BinaryRepeatParams)),
    _compare,
    uses_state=True,
)
COMPARES = Definition(
    "Compares",
    "V",
    ("dst", "src0", "scalar", Field("cmpMode"), *_COUNT_OR_MASK, fields_of(UnaryRepeatParams)),
    _compare,
    scalar="scalar",
    uses_state=True,
)
_AFTER_SOURCES = (
    Field("selMode"),
    *_COUNT_OR_MASK,
    fields_of(BinaryRepeatParams),
    CONTENTS,
    UNREAL,
)
SELECT = Definition(
    "Select", "V", ("dst", "selMask", "src0", "src1", *_AFTER_SOURCES), _select, uses_state=True
)
SELECT_SCALAR = Definition(
    "Select",
    "V",
    ("dst", "selMask", "src0", "scalar", *_AFTER_SOURCES),
    _select,
    overload="scalar",
    scalar="scalar",
    uses_state=True,
)


class Comparisons(Family):
    def compare(
        self,
        dst: Tensor,
        src0: Tensor,
        src1: Tensor,
        cmp_mode: str,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """Bit i of dst is 1 if src0[i] is LT, GT, EQ, LE, GE or NE src1[i]; then as for `add`."""
        tensors = self._operands(dst=dst, src0=src0, src1=src1)
        form = read_form((args, count, mask, repeat, strides, others), tensors, BinaryRepeatParams)
        self._issue(COMPARE, tensors, (_cmp_mode(cmp_mode), *form))

    def compares(
        self,
        dst: Tensor,
        src0: Tensor,
        scalar: Any,
        cmp_mode: str,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """As `compare`, against one number. Its strides are UnaryRepeatParams."""
        tensors = self._operands(src0=src0, dst=dst)  # A scalar has the first operand's type.
        form = read_form((args, count, mask, repeat, strides, others), tensors, UnaryRepeatParams)
        number = as_scalar("scalar", scalar, src0.dtype)
        self._issue(COMPARES, tensors, (_cmp_mode(cmp_mode), *form), number)

    compare_scalar = compares  # its older name

    def select(
        self,
        dst: Tensor,
        sel_mask: Tensor,
        src0: Tensor,
        src1: Any,
        sel_mode: str | int | None = None,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """dst[i] is src0[i] if bit i of `sel_mask` is 1, and else src1[i], or src1 if a number.

        In the mode "VSEL_CMPMASK_SPR" (0), every repeat uses the first repeat's bits. In
        "VSEL_TENSOR_SCALAR_MODE" (1) and "VSEL_TENSOR_TENSOR_MODE" (2), one of which is the
        default, each has its own. The rest is as for `add`.
        """
        tensors, scalar = self._operands(dst=dst, selMask=sel_mask, src0=src0), None
        if has_tensor := isinstance(src1, Tensor):
            tensors |= self._operands(src1=src1)
        else:
            scalar = as_scalar("src1", src1, dst.dtype)
        mode, given = _sel_mode(sel_mode, has_tensor), (args, count, mask, repeat, strides, others)
        form = read_form(given, {"dst": dst}, BinaryRepeatParams)
        per_repeat = REPEAT_BYTES // dst.dtype.itemsize
        lanes = lanes_spanned(form, self.vector_state, per_repeat)
        nbytes = ceil_div(min(lanes, per_repeat) if mode == SAME_BITS else lanes, BYTE_BITS)
        bits = (contents(sel_mask, nbytes), unreal_bytes(sel_mask, nbytes))
        self._issue(SELECT if has_tensor else SELECT_SCALAR, tensors, (mode, *form, *bits), scalar)


def _cmp_mode(name: object) -> str:
    """'LT', 'lt' and 'CMPMODE::LT' all give 'LT'."""
    return choice("cmp_mode", re.sub("^.*::", "", str(name)), tuple(RELATIONS))


def _sel_mode(given: object, has_tensor: bool) -> str:
    """By its number, or by its name with or without 'SELMODE::VSEL_' and '_MODE'."""
    if given is None:
        return TWO_TENSORS if has_tensor else WITH_SCALAR
    spelled = re.sub("(?i)^(.*::)?(vsel_)?|_mode$", "", str(given)).upper()
    names = ("CMPMASK_SPR", "TENSOR_SCALAR", "TENSOR_TENSOR")
    by_spelling = dict(zip((*"012", *names), SELECT_MODES * 2, strict=True))
    mode = by_spelling.get(spelled) or choice("sel_mode", str(given), SELECT_MODES)
    if has_tensor == (mode == WITH_SCALAR):
        raise ExplorerError(
            tr(
                "Select's mode is {mode}, but src1 is a number in {other}, and only there.",
                mode=mode,
                other=WITH_SCALAR,
            )
        )
    return mode
