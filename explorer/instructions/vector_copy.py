"""Duplicate and Copy: the vector instructions that move values and work none out."""

from typing import Any

from explorer.engine.dtypes import DTYPES, as_scalar
from explorer.engine.moves import COPY
from explorer.engine.operations import Fill
from explorer.engine.tensor import Tensor
from explorer.errors import integer
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form
from explorer.instructions.lanewise import has_suitable_operands
from explorer.instructions.masks import RepeatRange, element_count
from explorer.instructions.params import CopyRepeatParams, DuplicateStrides
from explorer.instructions.repeats import Lanes
from explorer.messages import tr, tr_noop

MAX_LANES_PER_REPEAT = 2**22
_ANY_TYPE = tuple(DTYPES)
_FILL = Fill(tr_noop("{scalar} fills {place}, {count} times"))


def _duplicate(plan: CheckedPlan) -> None:
    lanes = Lanes(plan, DuplicateStrides)
    if has_suitable_operands(plan, _ANY_TYPE):
        lanes.add_moves(_FILL)


def _copy(plan: CheckedPlan) -> None:
    lanes = Lanes(plan, CopyRepeatParams)
    is_counted, state = lanes.form
    if is_counted and not plan.arch.vector.copy_has_count_form:
        message = tr("Copy takes a bare count only on A5, not on {arch}.", arch=plan.arch.name)
        plan.report(
            "error", "unsupported", message, tr("Add repeat= and strides=, or use data_copy.")
        )
    elif not has_suitable_operands(plan, _ANY_TYPE):
        return
    elif state.counter and not is_counted:
        # Copy's counter mode is the odd one out: the count is per repeat, and repeatTime holds.
        count = integer("count", element_count(state), most=MAX_LANES_PER_REPEAT)
        repeats = plan.stored("repeatTime")
        parts = [RepeatRange(0, repeats, (1 << count) - 1)] if count and repeats else []
        lanes.add_moves_over(COPY, count, parts)
    else:
        lanes.add_moves(COPY)


DUPLICATE = Definition(
    "Duplicate",
    "V",
    ("dst", "scalar", COUNT, MASK, REPEAT_TIME, *fields_of(DuplicateStrides)),
    _duplicate,
    scalar="scalar",
    uses_state=True,
)
VECTOR_COPY = Definition(
    "Copy",
    "V",
    ("dst", "src", COUNT, MASK, REPEAT_TIME, fields_of(CopyRepeatParams)),
    _copy,
    uses_state=True,
)


class VectorCopies(Family):
    def duplicate(
        self,
        dst: Tensor,
        scalar: Any,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """Fill dst, for a `count` or by `mask`, `repeat` and `strides` (block, repeat)."""
        tensors, given = self._operands(dst=dst), (args, count, mask, repeat, strides, others)
        form = read_form(given, tensors, DuplicateStrides)
        self._issue(DUPLICATE, tensors, form, as_scalar("scalar", scalar, dst.dtype))

    def copy(
        self,
        dst: Tensor,
        src: Tensor,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """Copy within UB, as for `abs` with CopyRepeatParams. Counter mode counts per repeat."""
        tensors = self._operands(dst=dst, src=src)
        given = (args, count, mask, repeat, strides, others)
        self._issue(VECTOR_COPY, tensors, read_form(given, tensors, CopyRepeatParams))
