"""Library calls that are simulated as one step: the operands and values, but not the instructions.

Each is worked out in float64 and rounded once, so a device's last bits may differ.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import Array
from explorer.engine.memory import PADDING
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import Fill, Lanewise, Reduce
from explorer.engine.pattern import Pattern
from explorer.hardware.buffers import BLOCK_BYTES, REPEAT_BYTES
from explorer.instructions.address_rules import TMP, require_alignment, require_bounds
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Parameter
from explorer.instructions.fields import Field
from explorer.instructions.operand_rules import in_ub
from explorer.messages import tr_noop

PATTERNS = ("AR", "RA")  # R is the axis that is reduced, and A the one that is kept

TMP_BYTES = Field("tmpBytes")  # how much of the temporary buffer the library may overwrite
_SPOIL = Fill(tr_noop("{place} may be overwritten, and holds no value of use"), PADDING)


def finish_call(plan: CheckedPlan, moves: list[Move]) -> None:
    del plan.params[TMP_BYTES.name]
    plan.state_after = plan.call.state._replace(counter=False, mask=None)
    if not in_ub(plan, *plan.roles):
        return
    if moves and (nbytes := plan.arguments[TMP_BYTES.name]):
        spoiled = Operand(TMP, plan.operands[TMP], Pattern(0, nbytes))
        moves.append(Move(_SPOIL, spoiled, (), moves[-1].first_repeat + moves[-1].repeats))
    plan.moves = moves
    for role, end in {o.role: o.pattern.end for move in moves for o in move.operands}.items():
        require_alignment(plan, role)
        require_bounds(plan, role, end)


def _lanewise(
    name: str, leading: tuple[str, ...], function: Callable[..., Any], phrase: str, form: str = ""
) -> Definition:
    def precisely(*values: Any) -> Array:
        dtype = values[0].dtype
        exact = values if dtype.kind == "i" else (each.astype(np.float64) for each in values)
        return np.asarray(function(*exact), dtype)

    operation = Lanewise(phrase, function=precisely)

    def semantics(plan: CheckedPlan) -> None:
        nbytes = plan.arguments["calCount"] * plan.operands["dst"].dtype.itemsize
        full, tail = divmod(nbytes, REPEAT_BYTES)
        moves = []
        for first, repeats, width in ((0, full, REPEAT_BYTES), (full, 1, tail)):
            pattern = Pattern(first * REPEAT_BYTES, width, repeats, REPEAT_BYTES)
            dst, *sources = (Operand(r, plan.operands[r], pattern) for r in plan.roles if r != TMP)
            if repeats and width:
                moves.append(Move(operation, dst, tuple(sources), first))
        finish_call(plan, moves)

    parameters: tuple[Parameter, ...] = (*leading, TMP, Field("calCount"), TMP_BYTES)
    scalar = "scalar" if "scalar" in leading else ""
    return Definition(name, "V", parameters, semantics, form, None, scalar=scalar, uses_state=True)


def _power(base: Any, exponent: Any) -> Any:
    """A whole number to a negative power is cut toward zero, and a large result wraps."""
    if base.dtype.kind != "i":
        return np.power(base, exponent)
    whole = np.power(base, np.where(exponent < 0, exponent % 2, exponent))
    return np.where((exponent < 0) & (np.abs(base) != 1), 0, whole)


def _reduction(name: str, function: Callable[..., Any], phrase: str) -> Definition:
    def precisely(lanes: Array, _selected: object) -> Array:
        return np.asarray(function(lanes.astype(np.float64), axis=-1), lanes.dtype)

    operation = Reduce(phrase, function=precisely)

    def semantics(plan: CheckedPlan) -> None:
        rows, columns, kind = (plan.arguments[each] for each in ("rows", "columns", "pattern"))
        size = plan.operands["src"].dtype.itemsize
        pitch = round_up(columns * size, BLOCK_BYTES if plan.arguments["srcInnerPad"] else 1)
        if kind == "AR":
            read = Pattern(0, columns * size, rows, pitch)
        else:
            read = Pattern(0, size, columns, size, rows, pitch)
        dst = Operand("dst", plan.operands["dst"], Pattern(0, size, read.repeats, size))
        plan.template_argument = f"<{plan.params.pop('pattern')}>"
        finish_call(plan, [Move(operation, dst, (Operand("src", plan.operands["src"], read),))])

    shape = (Field("rows"), Field("columns"))
    parameters = ("dst", "src", TMP, shape, Field("srcInnerPad"), Field("pattern"), TMP_BYTES)
    return Definition(name, "V", parameters, semantics, "pattern", None, uses_state=True)


def _unary(name: str, function: Callable[..., Any], phrase: str) -> Definition:
    return _lanewise(name, ("dst", "src"), function, phrase)


SIGMOID = _unary(
    "Sigmoid", lambda x: 1 / (1 + np.exp(-x)), tr_noop("the sigmoid of {first} goes to {place}")
)
TANH = _unary("Tanh", np.tanh, tr_noop("tanh of {first} goes to {place}"))
LOG = _unary("Log", np.log, tr_noop("the natural logarithm of {first} goes to {place}"))
LOG2 = _unary("Log2", np.log2, tr_noop("the base-2 logarithm of {first} goes to {place}"))
LOG10 = _unary("Log10", np.log10, tr_noop("the base-10 logarithm of {first} goes to {place}"))

POWER = _lanewise(
    "Power",
    ("dst", "src0", "src1"),
    _power,
    tr_noop("{first} to the power of {second} goes to {place}"),
)
POWER_SCALAR_EXPONENT = _lanewise(
    "Power",
    ("dst", "src0", "scalar"),
    _power,
    tr_noop("{first} to the power of {scalar} goes to {place}"),
    "exponent",
)
POWER_SCALAR_BASE = _lanewise(
    "Power",
    ("dst", "scalar", "src1"),
    lambda exponent, base: _power(base, exponent),
    tr_noop("{scalar} to the power of {first} goes to {place}"),
    "base",
)

REDUCTIONS = {
    "sum": _reduction("ReduceSum", np.sum, tr_noop("the sum of {first} goes to {place}")),
    "mean": _reduction("ReduceMean", np.mean, tr_noop("the mean of {first} goes to {place}")),
    "prod": _reduction("ReduceProd", np.prod, tr_noop("the product of {first} goes to {place}")),
    "max": _reduction("ReduceMax", np.max, tr_noop("the largest of {first} goes to {place}")),
    "min": _reduction("ReduceMin", np.min, tr_noop("the smallest of {first} goes to {place}")),
    # The library takes values of 0 and 1 only, and so finds these as a maximum and a minimum.
    "any": _reduction("ReduceAny", np.max, tr_noop("whether any of {first} is 1 goes to {place}")),
    "all": _reduction("ReduceAll", np.min, tr_noop("whether all of {first} are 1 goes to {place}")),
}
