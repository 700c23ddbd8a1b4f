"""Reductions: one result for each repeat (WholeReduce), or for each block (BlockReduce)."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.engine.dtypes import Array, DType
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import Reduce
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import choice, integer
from explorer.hardware.buffers import BLOCKS_PER_REPEAT
from explorer.hardware.vector import FLOATS, REDUCE_ORDERS
from explorer.instructions.address_rules import require_alignment
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family, Parameter
from explorer.instructions.fields import Field, Limits, Struct, field_names, fields_of
from explorer.instructions.forms import (
    COUNT,
    MASK,
    REPEAT_TIME,
    lanes_per_repeat,
    read_form,
    settle_form,
)
from explorer.instructions.lanewise import Method, has_suitable_operands, named
from explorer.instructions.masks import repeat_ranges
from explorer.instructions.params import ReduceStrides
from explorer.instructions.repeats import finish, operand
from explorer.messages import tr, tr_noop

MAX_STRIDE = 2**16 - 1
_SIMULATED = (*FLOATS, "int16", "uint16", "int32", "uint32")
_BY_BLOCK_HELP = "One result per block. `repeat` comes before `mask`, as in AscendC."  # not prose
Selected = NDArray[np.bool_]
ByOrder = dict[str, Reduce]


def _pairwise_sum(lanes: Array, selected: Selected) -> Array:
    """Neighbours are added, then their sums, each rounded to the element type."""
    sums: Array = np.where(selected, lanes, lanes.dtype.type(0))
    while sums.shape[-1] > 1:
        sums = sums[..., 0::2] + sums[..., 1::2]
    return sums


def _least_wanted(dtype: DType, sign: int) -> Any:
    """The value that never wins: the lowest for a maximum, or with `sign` -1 the highest."""
    if dtype.kind in "iu":
        return dtype.type(np.iinfo(dtype).min if sign > 0 else np.iinfo(dtype).max)
    return dtype.type(-sign * np.inf)


def _extreme(lanes: Array, selected: Selected, sign: int, order: str) -> Array:
    """The largest lane, or with `sign` -1 the smallest. An index is stored as unsigned bits."""
    masked = np.where(selected, lanes, _least_wanted(lanes.dtype, sign))
    index = (masked.argmax if sign > 0 else masked.argmin)(axis=-1, keepdims=True)
    # Where all that it has is infinity, that may be a lane which the mask leaves out.
    index = np.maximum(index, selected.argmax(axis=-1, keepdims=True))
    rows = masked.reshape(-1, lanes.shape[-1])
    value = rows[np.arange(len(rows)), index.ravel()].reshape(index.shape)
    if order == "ONLY_INDEX":
        return np.asarray(index, np.uint32)
    index_bits = index.astype(f"u{lanes.itemsize}").view(lanes.dtype)
    parts = {"ONLY_VALUE": [value], "VALUE_INDEX": [value, index_bits]}
    return np.concatenate(parts.get(order, [index_bits, value]), axis=-1)


def _extremes(sign: int, value: str, index: str, both: str) -> ByOrder:
    phrases = dict.fromkeys(REDUCE_ORDERS, both) | {"ONLY_VALUE": value, "ONLY_INDEX": index}
    return {
        order: Reduce(phrase, function=partial(_extreme, sign=sign, order=order))
        for order, phrase in phrases.items()
    }


SUM_BY_ORDER = {
    "ONLY_VALUE": Reduce(tr_noop("the sum of {first} goes to {place}"), function=_pairwise_sum)
}
MAX_BY_ORDER = _extremes(
    1,
    tr_noop("the largest of {first} goes to {place}"),
    tr_noop("the index of the largest of {first} goes to {place}"),
    tr_noop("the largest of {first}, with its index, goes to {place}"),
)
MIN_BY_ORDER = _extremes(
    -1,
    tr_noop("the smallest of {first} goes to {place}"),
    tr_noop("the index of the smallest of {first} goes to {place}"),
    tr_noop("the smallest of {first}, with its index, goes to {place}"),
)


def _reduce(plan: CheckedPlan, operations: ByOrder, results: int) -> None:
    """Each repeat gives `results` outputs."""
    _, state = settle_form(plan, ReduceStrides, (1, 1, 8), has_counted_syntax=False)
    (_, dst_stride), *src_strides = (
        (name, integer(name, plan.arguments[name], 0, 2**31 - 1))
        for name in field_names(ReduceStrides)
    )
    order = plan.arguments.get("order", "ONLY_VALUE")
    if "order" in plan.params:
        plan.params["order"] = f"ORDER_{order}"
    if not (_keeps_its_type(plan) and has_suitable_operands(plan, _SIMULATED)):
        return
    _check_strides(plan)
    _check_order(plan)
    dst, lanes = plan.operands["dst"], lanes_per_repeat(plan.operands)
    width = {"ONLY_VALUE": dst.dtype.itemsize, "ONLY_INDEX": 4}.get(order, 2 * dst.dtype.itemsize)
    # dstRepStride counts the output of one repeat, which is also dst's alignment.
    pitch, moves = dst_stride * results * width, []
    for part in repeat_ranges(plan, state, lanes):
        source = operand(plan, "src", lanes, part, *src_strides)
        is_fed = np.asarray(source.pattern.selected().reshape(results, -1).any(axis=1))
        operation, mask = operations[order], None
        if not is_fed.all():
            operation, is_written = _for_empty_blocks(plan, operation, is_fed)
            mask = None if is_written.all() else is_written.repeat(width).tobytes()
        written = Pattern(
            part.first_repeat * pitch, width, part.repeats, pitch, results, width, mask
        )
        moves.append(Move(operation, Operand("dst", dst, written), (source,), part.first_repeat))
    require_alignment(plan, "src")
    require_alignment(plan, "dst", results * width)
    finish(plan, moves)


def _keeps_its_type(plan: CheckedPlan) -> bool:
    """False for A5's sums of 16-bit integers into 32-bit ones."""
    src, dst = plan.operands["src"].dtype, plan.operands["dst"].dtype
    widens = plan.name == "WholeReduceSum" and src.kind == dst.kind and src.itemsize == 2
    if widens and dst.kind in "iu" and dst.name in plan.types.listed:
        message = tr("{name} of {type} is not simulated.", name=plan.name, type=src.name)
        plan.not_simulated(message, tr("Cast to {type} first.", type=dst.name), "dtype")
        return False
    return True


def _check_strides(plan: CheckedPlan) -> None:
    for name in field_names(ReduceStrides):
        if plan.arguments[name] > MAX_STRIDE:
            plan.report_outside("warning", name, Limits(0, MAX_STRIDE))


def _check_order(plan: CheckedPlan) -> None:
    order, orders = plan.arguments.get("order"), plan.arch.vector.reduce_orders
    if order and orders and order not in orders:
        plan.unconfirmed(
            tr(
                "The manual does not list the order {order} for {name} on {arch}.",
                order=order,
                name=plan.name,
                arch=plan.arch.name,
            )
        )


def _for_empty_blocks(
    plan: CheckedPlan, operation: Reduce, is_fed: Selected
) -> tuple[Reduce, Selected]:
    """The operation and the results that it writes, where the mask leaves out whole blocks."""
    rule = plan.arch.vector.empty_block
    if rule == "unknown":
        plan.unconfirmed(
            tr(
                "No source says what {name} writes on {arch} for a block that the mask leaves "
                "out. Here it writes nothing.",
                name=plan.name,
                arch=plan.arch.name,
            )
        )
    if rule in ("kept", "unknown"):
        return operation, is_fed
    if rule == "saturated" and plan.operands["dst"].dtype == np.float16:
        operation = replace(operation, function=partial(_saturated, operation.function))
    return operation, np.ones_like(is_fed)


def _saturated(function: Callable[..., Array], lanes: Array, selected: Selected) -> Array:
    """A block with no lane in use gives float16's largest number in place of an infinity."""
    result, most = function(lanes, selected), np.finfo(np.float16).max
    return np.where(selected.any(axis=-1, keepdims=True), result, result.clip(-most, most))


def _define(name: str, operations: ByOrder, results: int, *parameters: Parameter) -> Definition:
    return Definition(
        name,
        "V",
        ("dst", "src", COUNT, *parameters),
        partial(_reduce, operations=operations, results=results),
        uses_state=True,
    )


def _whole_sum(name: str, operations: ByOrder) -> Method:
    definition = _define(name, operations, 1, MASK, REPEAT_TIME, *fields_of(ReduceStrides))

    def method(
        self: Family,
        dst: Tensor,
        src: Tensor,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """One result per repeat. The `strides` are dst by repeat, src by block, src by repeat."""
        tensors = self._operands(dst=dst, src=src)
        given = (args, count, mask, repeat, strides, others)
        self._issue(definition, tensors, read_form(given, tensors, ReduceStrides))

    return named(method, name)


def _whole_extreme(name: str, operations: ByOrder) -> Method:
    parameters = (MASK, REPEAT_TIME, *fields_of(ReduceStrides), Field("order"))
    definition = _define(name, operations, 1, *parameters)

    def method(
        self: Family,
        dst: Tensor,
        src: Tensor,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        order: str | None = "VALUE_INDEX",
        **others: Any,
    ) -> None:
        """As `whole_reduce_sum`. It writes (value, index) pairs unless `order="ONLY_VALUE"`."""
        if args and isinstance(args[-1], str):
            args, order = args[:-1], args[-1]
        tensors = self._operands(dst=dst, src=src)
        form = read_form((args, count, mask, repeat, strides, others), tensors, ReduceStrides)
        spelled = re.sub(r"(?i)^.*order[_ ]", "", str(order or "VALUE_INDEX"))
        self._issue(definition, tensors, (*form, choice("order", spelled, REDUCE_ORDERS)))

    return named(method, name)


def _by_block(name: str, operations: ByOrder) -> Method:
    parameters = (REPEAT_TIME, MASK, *fields_of(ReduceStrides))
    definition = _define(name, operations, BLOCKS_PER_REPEAT, *parameters)
    return repeat_first_method(definition, ReduceStrides, _BY_BLOCK_HELP)


def repeat_first_method(definition: Definition, struct: Struct, help_text: str) -> Method:
    """The method of an instruction that takes its repeatTime before its mask."""

    def method(
        self: Family,
        dst: Tensor,
        src: Tensor,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        tensors = self._operands(dst=dst, src=src)
        given = (args, count, mask, repeat, strides, others)
        repeat_first = len(args) > 1 or mask is not None
        count, mask, repeat, *rest = read_form(given, tensors, struct, repeat_first)
        self._issue(definition, tensors, (count, repeat, mask, *rest))

    method.__doc__ = help_text
    return named(method, definition.name)


class Reductions(Family):
    whole_reduce_sum = _whole_sum("WholeReduceSum", SUM_BY_ORDER)
    whole_reduce_max = _whole_extreme("WholeReduceMax", MAX_BY_ORDER)
    whole_reduce_min = _whole_extreme("WholeReduceMin", MIN_BY_ORDER)
    block_reduce_sum = _by_block("BlockReduceSum", SUM_BY_ORDER)
    block_reduce_max = _by_block("BlockReduceMax", MAX_BY_ORDER)
    block_reduce_min = _by_block("BlockReduceMin", MIN_BY_ORDER)
