"""GetValue and SetValue: the scalar unit reads or writes one element."""

from typing import Any

from explorer.engine.dtypes import as_scalar
from explorer.engine.limits import MAX_ADDRESS
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import FILL_WITH_SCALAR
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integer
from explorer.hardware.buffers import REGISTER
from explorer.instructions.address_rules import require_bounds
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.operand_rules import refuse
from explorer.messages import tr, tr_noop

INTO_REGISTER = Operation(tr_noop("{first} is read into the scalar unit"))


def _get_value(plan: CheckedPlan) -> None:
    if source := _element(plan, "src"):
        register = Operand("dst", plan.operands["dst"], source.pattern, is_access=False)
        plan.moves = [Move(INTO_REGISTER, register, (source,))]


def _set_value(plan: CheckedPlan) -> None:
    if target := _element(plan, "dst"):
        plan.moves = [Move(FILL_WITH_SCALAR, target, ())]


def _element(plan: CheckedPlan, role: str) -> Operand | None:
    operand = plan.operands[role]
    if operand.buffer not in ("UB", "GM"):
        refuse(
            plan,
            "unsupported",
            lambda tensors: tr(
                "{name} reaches only UB and GM, but {tensor} is in {buffer}.",
                name=plan.name,
                tensor=tensors[role],
                buffer=operand.buffer,
            ),
            tr("Copy it to one of them first."),
        )
        return None
    require_bounds(plan, role, operand.dtype.itemsize)
    return Operand(role, operand, Pattern(0, operand.dtype.itemsize))


GET_VALUE = Definition(
    "GetValue", "S", ("src", "index"), _get_value, loop=None, is_indexed=True, implicit=("dst",)
)
SET_VALUE = Definition(
    "SetValue",
    "S",
    ("dst", "index", "value"),
    _set_value,
    loop=None,
    is_indexed=True,
    scalar="value",
)


class ScalarAccess(Family):
    def get_value(self, tensor: Tensor, index: int) -> Any:
        """GetValue: one element, read on the scalar pipe. It is 0 if the read could not be made."""
        self._operands(tensor=tensor)
        # The value lands in a register, so that it can be followed like any other.
        register = self._implicit("value", REGISTER, 0, tensor.dtype.itemsize, tensor.dtype)
        element = integer("index", index, 0, MAX_ADDRESS)
        if self._issue(GET_VALUE, {"src": tensor, "dst": register}, element=element):
            return register.numpy()[0]
        return tensor.dtype.type(0)

    def set_value(self, tensor: Tensor, index: int, value: Any) -> None:
        """SetValue: one element, written on the scalar pipe."""
        self._operands(tensor=tensor)
        element = integer("index", index, 0, MAX_ADDRESS)
        scalar = as_scalar("value", value, tensor.dtype)
        self._issue(SET_VALUE, {"dst": tensor}, (), scalar, element)
