"""Axpy and MulAddDst, which add a product to dst. Their float16 sources may feed a float32 dst."""

from functools import partial
from typing import Any

from explorer.engine.dtypes import Array, as_scalar, type_name
from explorer.engine.operations import Lanewise
from explorer.engine.special_values import on_chip
from explorer.engine.tensor import Tensor
from explorer.hardware.vector import SIMULATED_TYPES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Struct, fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form
from explorer.instructions.operand_rules import in_ub, same_type, takes_listed_type
from explorer.instructions.params import BinaryRepeatParams, UnaryRepeatParams
from explorer.instructions.repeats import Lanes
from explorer.messages import tr_noop


def _mul_add_dst(first: Array, second: Any, dst: Array) -> Array:
    """The product is rounded to dst's type, and then the sum."""
    product: Array = first.astype(dst.dtype, copy=False) * second.astype(dst.dtype, copy=False)
    return product + dst


def _axpy(src: Array, dst: Array, scalar: Any) -> Array:
    return _mul_add_dst(src, scalar, dst)


def _add_product(plan: CheckedPlan, struct: Struct, phrase: str) -> None:
    lanes, (_, *sources) = Lanes(plan, struct), plan.roles
    dtype = plan.operands["dst"].dtype
    widens = (type_name(plan.operands[sources[0]].dtype), type_name(dtype)) == (
        "float16",
        "float32",
    )
    if (
        in_ub(plan, *plan.roles)
        and same_type(plan, *(sources if widens else plan.roles))
        and takes_listed_type(plan, "dst", SIMULATED_TYPES)
    ):
        function = on_chip(_axpy if len(sources) == 1 else _mul_add_dst, dtype)
        lanes.add_moves(Lanewise(phrase, function=function), reads_dst=True)


AXPY = Definition(
    "Axpy",
    "V",
    ("dst", "src", "scalar", COUNT, MASK, REPEAT_TIME, fields_of(UnaryRepeatParams)),
    partial(
        _add_product,
        struct=UnaryRepeatParams,
        phrase=tr_noop("{first} × {scalar} is added to {place}"),
    ),
    scalar="scalar",
    uses_state=True,
)
MUL_ADD_DST = Definition(
    "MulAddDst",
    "V",
    ("dst", "src0", "src1", COUNT, MASK, REPEAT_TIME, fields_of(BinaryRepeatParams)),
    partial(
        _add_product,
        struct=BinaryRepeatParams,
        phrase=tr_noop("{first} × {second} is added to {place}"),
    ),
    uses_state=True,
)


class MultiplyAdd(Family):
    def axpy(
        self,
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
        """dst += src × scalar, with the scalar in src's type. The rest is as for `adds`."""
        tensors = self._operands(dst=dst, src=src)
        form = read_form((args, count, mask, repeat, strides, others), tensors, UnaryRepeatParams)
        self._issue(AXPY, tensors, form, as_scalar("scalar", scalar, src.dtype).astype(dst.dtype))

    def mul_add_dst(
        self,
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
        """dst += src0 × src1. The rest is as for `add`."""
        tensors = self._operands(dst=dst, src0=src0, src1=src1)
        given = (args, count, mask, repeat, strides, others)
        self._issue(MUL_ADD_DST, tensors, read_form(given, tensors, BinaryRepeatParams))
