"""Arithmetic, lane by lane. Each entry is all that there is of its instruction."""

from typing import Any

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.special_values import divide, maximum, minimum
from explorer.hardware.vector import REALS
from explorer.instructions.definition import Family
from explorer.instructions.lanewise import binary, unary, with_scalar
from explorer.messages import tr_noop


def _relu(lanes: Array) -> Array:
    return maximum(lanes, lanes.dtype.type(0))


def _leaky_relu(lanes: Array, slope: Any) -> Array:
    return np.where(np.signbit(lanes), lanes * slope, lanes)  # −0 is multiplied too


def _reciprocal(lanes: Array) -> Array:
    return divide(np.ones_like(lanes), lanes)


def _rsqrt(lanes: Array) -> Array:
    """It is rounded once, at the end."""
    return np.asarray(1 / np.sqrt(lanes.astype(np.float64)), lanes.dtype)


class Arithmetic(Family):
    add = binary("Add", np.add, tr_noop("{first} + {second} goes to {place}"))
    sub = binary("Sub", np.subtract, tr_noop("{first} − {second} goes to {place}"))
    mul = binary("Mul", np.multiply, tr_noop("{first} × {second} goes to {place}"))
    div = binary("Div", divide, tr_noop("{first} ÷ {second} goes to {place}"), may_accumulate=False)
    max = binary("Max", maximum, tr_noop("the larger of {first} and {second} goes to {place}"))
    min = binary("Min", minimum, tr_noop("the smaller of {first} and {second} goes to {place}"))

    abs = unary("Abs", np.absolute, tr_noop("the absolute value of {first} goes to {place}"))
    exp = unary("Exp", np.exp, tr_noop("exp of {first} goes to {place}"), REALS)
    sqrt = unary("Sqrt", np.sqrt, tr_noop("the square root of {first} goes to {place}"), REALS)
    ln = unary("Ln", np.log, tr_noop("the natural logarithm of {first} goes to {place}"), REALS)
    reciprocal = unary("Reciprocal", _reciprocal, tr_noop("1 ÷ {first} goes to {place}"))
    rsqrt = unary("Rsqrt", _rsqrt, tr_noop("1 ÷ the square root of {first} goes to {place}"), REALS)
    relu = unary("Relu", _relu, tr_noop("the larger of {first} and 0 goes to {place}"))

    adds = with_scalar("Adds", np.add, tr_noop("{first} + {scalar} goes to {place}"))
    muls = with_scalar("Muls", np.multiply, tr_noop("{first} × {scalar} goes to {place}"))
    maxs = with_scalar(
        "Maxs", maximum, tr_noop("the larger of {first} and {scalar} goes to {place}")
    )
    mins = with_scalar(
        "Mins", minimum, tr_noop("the smaller of {first} and {scalar} goes to {place}")
    )
    leaky_relu = with_scalar(
        "LeakyRelu",
        _leaky_relu,
        tr_noop("{first}, times {scalar} where it is negative, goes to {place}"),
    )
