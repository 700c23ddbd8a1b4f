"""From one rule for a lane to a whole instruction: its definition, and the method that calls it."""

import re
from collections.abc import Callable
from dataclasses import replace
from keyword import iskeyword
from typing import Any

from explorer.engine.dtypes import as_scalar
from explorer.engine.operations import Lanewise
from explorer.engine.special_values import Function, on_chip
from explorer.engine.tensor import Tensor
from explorer.hardware.vector import SIMULATED_TYPES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family, Parameter
from explorer.instructions.fields import Struct, fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form
from explorer.instructions.operand_rules import in_ub, same_type, takes_listed_type
from explorer.instructions.params import BinaryRepeatParams, UnaryRepeatParams
from explorer.instructions.repeats import Lanes
from explorer.messages import Message

Method = Callable[..., None]
_FORMS = """

    It takes a `count` of contiguous elements, or `mask`, `repeat` and `strides`, in that order or
    by name. The strides are {struct}, or a tuple of its fields."""  # not prose


def has_suitable_operands(plan: CheckedPlan, simulated: tuple[str, ...] = SIMULATED_TYPES) -> bool:
    """Whether the operands are in UB and share a type that the instruction takes."""
    return (
        in_ub(plan, *plan.roles)
        and same_type(plan, *plan.roles)
        and takes_listed_type(plan, "dst", simulated)
    )


def _define(
    name: str,
    leading: tuple[str, ...],
    struct: Struct,
    operation: Lanewise,
    simulated: tuple[str, ...],
    may_accumulate: bool = False,
) -> Definition:
    def semantics(plan: CheckedPlan) -> None:
        lanes = Lanes(plan, struct)
        if has_suitable_operands(plan, simulated):
            flushes = name in plan.arch.vector.flushes_subnormals
            function = on_chip(operation.function, plan.operands["dst"].dtype, flushes)
            lanes.add_moves(replace(operation, function=function), may_accumulate)

    parameters: tuple[Parameter, ...] = (*leading, COUNT, MASK, REPEAT_TIME, fields_of(struct))
    scalar = "scalar" if "scalar" in leading else ""
    return Definition(name, "V", parameters, semantics, scalar=scalar, uses_state=True)


def _described(method: Method, name: str, phrase: str, struct: Struct, *sources: str) -> Method:
    """The method with the help that it would have if it were written out."""
    holes = dict(zip(("first", "second"), sources, strict=False), scalar="scalar", place="dst")
    method.__doc__ = f"{name}: {Message(phrase, holes)}." + _FORMS.format(struct=struct.__name__)
    return named(method, name)


def named(method: Method, name: str) -> Method:
    """The method under an instruction's name in snake case, for tracebacks and for help."""
    snake = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
    method.__name__ = method.__qualname__ = snake + "_" * iskeyword(snake)
    return method


def unary(
    name: str,
    function: Function,
    phrase: str,
    simulated: tuple[str, ...] = SIMULATED_TYPES,
) -> Method:
    """dst = function(src). A type must be in `simulated`, whatever the manual lists."""
    operation = Lanewise(phrase, function=function)
    definition = _define(name, ("dst", "src"), UnaryRepeatParams, operation, simulated)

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
        self._issue(definition, tensors, read_form(given, tensors, UnaryRepeatParams))

    return _described(method, name, phrase, UnaryRepeatParams, "src")


def with_scalar(name: str, function: Function, phrase: str) -> Method:
    """dst = function(src, scalar). As in AscendC, the scalar is first rounded to dst's type."""
    operation, leading = Lanewise(phrase, function=function), ("dst", "src", "scalar")
    definition = _define(name, leading, UnaryRepeatParams, operation, SIMULATED_TYPES)

    def method(
        self: Family,
        dst: Tensor,
        src: Tensor,
        scalar: Any,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        tensors = self._operands(dst=dst, src=src)
        given = (args, count, mask, repeat, strides, others)
        form = read_form(given, tensors, UnaryRepeatParams)
        self._issue(definition, tensors, form, as_scalar("scalar", scalar, dst.dtype))

    return _described(method, name, phrase, UnaryRepeatParams, "src")


def binary(
    name: str,
    function: Function,
    phrase: str,
    simulated: tuple[str, ...] = SIMULATED_TYPES,
    may_accumulate: bool = True,
) -> Method:
    """dst = function(src0, src1). One that `may_accumulate` can gather its result in src1."""
    operation, leading = Lanewise(phrase, function=function), ("dst", "src0", "src1")
    definition = _define(name, leading, BinaryRepeatParams, operation, simulated, may_accumulate)

    def method(
        self: Family,
        dst: Tensor,
        src0: Tensor,
        src1: Tensor,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        tensors = self._operands(dst=dst, src0=src0, src1=src1)
        given = (args, count, mask, repeat, strides, others)
        self._issue(definition, tensors, read_form(given, tensors, BinaryRepeatParams))

    return _described(method, name, phrase, BinaryRepeatParams, "src0", "src1")
