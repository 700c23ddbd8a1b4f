"""Arithmetic, lane by lane. Each entry is all that there is of its instruction."""

import numpy as np

from explorer.hardware.vector import FLOATS
from explorer.instructions.definition import Family
from explorer.instructions.lanewise import binary, unary, with_scalar
from explorer.instructions.operand_rules import KIRINS, at_least, only
from explorer.messages import tr_noop

_NUMBERS = ("int16", "float16", "int32", "float32")
_REALS = ("float16", "bfloat16", "float32")

# Whether a list of types is known to be complete differs from one instruction to the next.
_ONLY_NUMBERS = only(_NUMBERS, "A2A3", *KIRINS) | at_least(_NUMBERS, "A5")
_ANY_NUMBERS = only(_NUMBERS, "A2A3") | at_least(_NUMBERS, "A5", *KIRINS)
_ONLY_FLOATS = only(FLOATS, "A2A3", *KIRINS) | at_least(FLOATS, "A5")
_ANY_FLOATS = only(FLOATS, "A2A3") | at_least(FLOATS, "A5", *KIRINS)
_CLAMPED = only(_NUMBERS, "A2A3", *KIRINS, "Ascend310P", "Ascend310B") | at_least(
    (*_NUMBERS, "bfloat16"), "A5"
)


class Arithmetic(Family):
    add = binary("Add", np.add, tr_noop("{first} + {second} goes to {place}"), _ONLY_NUMBERS)
    sub = binary("Sub", np.subtract, tr_noop("{first} − {second} goes to {place}"), _ONLY_NUMBERS)
    mul = binary("Mul", np.multiply, tr_noop("{first} × {second} goes to {place}"), _ONLY_NUMBERS)
    div = binary(
        "Div",
        np.divide,
        tr_noop("{first} ÷ {second} goes to {place}"),
        _ONLY_FLOATS,
        _REALS,
        may_accumulate=False,
    )
    max = binary(
        "Max",
        np.maximum,
        tr_noop("the larger of {first} and {second} goes to {place}"),
        _ANY_NUMBERS,
    )
    min = binary(
        "Min",
        np.minimum,
        tr_noop("the smaller of {first} and {second} goes to {place}"),
        _ANY_NUMBERS,
    )

    abs = unary(
        "Abs", np.absolute, tr_noop("the absolute value of {first} goes to {place}"), _ANY_FLOATS
    )
    exp = unary("Exp", np.exp, tr_noop("exp of {first} goes to {place}"), _ANY_FLOATS, _REALS)
    sqrt = unary(
        "Sqrt", np.sqrt, tr_noop("the square root of {first} goes to {place}"), _ANY_FLOATS, _REALS
    )
    ln = unary(
        "Ln",
        np.log,
        tr_noop("the natural logarithm of {first} goes to {place}"),
        only(FLOATS, "A2A3", "A5", *KIRINS, "Ascend910", "Ascend310P", "Ascend310B"),
        _REALS,
    )

    adds = with_scalar("Adds", np.add, tr_noop("{first} + {scalar} goes to {place}"), _ONLY_NUMBERS)
    muls = with_scalar(
        "Muls", np.multiply, tr_noop("{first} × {scalar} goes to {place}"), _ONLY_NUMBERS
    )
    maxs = with_scalar(
        "Maxs", np.maximum, tr_noop("the larger of {first} and {scalar} goes to {place}"), _CLAMPED
    )
    mins = with_scalar(
        "Mins", np.minimum, tr_noop("the smaller of {first} and {scalar} goes to {place}"), _CLAMPED
    )
