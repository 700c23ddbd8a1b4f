"""Where the vector unit's arithmetic differs from NumPy's: zeros, NaNs and subnormal numbers."""

from collections.abc import Callable
from functools import wraps
from inspect import unwrap
from typing import Any

import ml_dtypes
import numpy as np

from explorer.engine.dtypes import Array, DType

Function = Callable[..., Array]

# The manual says only that a NaN gives a NaN. These bits are a NaN as bfloat16 too.
HALF_NAN_BITS = 0x7FFF
_SIGN_BITS = {size: np.dtype(f"u{size}").type(1 << 8 * size - 1) for size in (1, 2, 4, 8)}


def maximum(first: Array, second: Any) -> Array:
    """+0 is above −0, whichever comes first."""
    return _with_zeros_settled(np.maximum(first, second), first, second, np.bitwise_and)


def minimum(first: Array, second: Any) -> Array:
    """−0 is below +0, whichever comes first."""
    return _with_zeros_settled(np.minimum(first, second), first, second, np.bitwise_or)


def extreme_at_once(function: Function, start: Array, rows: Array) -> Array | None:
    """A running maximum or minimum of rows, if it is one whose order makes no difference.

    The order can decide the sign of a zero and the bits of a NaN, so with those there is None.
    """
    plain = {maximum: np.maximum, minimum: np.minimum}.get(unwrap(function))
    if plain is None:
        return None
    result: Array = plain(start, plain.reduce(rows))
    return None if _has_any((result == 0) | (result != result)) else result


def _with_zeros_settled(result: Array, first: Array, second: Any, combine: np.ufunc) -> Array:
    """Where two zeros meet and one is negative, `combine` gives the sign from their bits."""
    if result.dtype.kind in "iu":
        return result
    sign = _SIGN_BITS[result.itemsize]
    first, second = first.view(sign.dtype), second.view(sign.dtype)
    if not _has_any(are_zeros := (first | second) == sign):
        return result
    return np.where(are_zeros, combine(first, second).view(result.dtype), result)


def less_or_greater(first: Array, second: Any) -> Array:
    """Like ≠, but false if either is a NaN."""
    return np.asarray((first < second) | (first > second))


def divide(first: Array, second: Array) -> Array:
    """Integers are rounded toward zero, as in C. No source says what ÷ 0 gives; here it is 0."""
    if first.dtype.kind not in "iu":
        return np.asarray(first / second)
    return np.asarray((first - np.fmod(first, second)) // second)


def on_chip(function: Function, dtype: DType, flushes: bool = False) -> Function:
    """Arithmetic whose results are of this type, as the vector unit does it."""
    if flushes and dtype.kind not in "iu":
        function = _flushing(function, dtype)
    return _with_one_nan(function) if dtype == np.float16 else function


def _flushing(function: Function, dtype: DType) -> Function:
    """A subnormal result becomes a zero of its sign."""
    least, zero = ml_dtypes.finfo(dtype).smallest_normal, dtype.type(0)

    def flushed(*lanes: Any) -> Array:
        result = function(*lanes)
        is_tiny = np.abs(result) < least
        return np.where(is_tiny, result * zero, result) if _has_any(is_tiny) else result

    return flushed


def _with_one_nan(function: Function) -> Function:
    """NumPy passes a NaN's bits on, so other types would seem to survive float16 arithmetic."""
    nan = np.uint16(HALF_NAN_BITS).view(np.float16)

    @wraps(function)
    def with_one_nan(*lanes: Any) -> Array:
        result = function(*lanes)
        return np.where(is_nan, nan, result) if _has_any(is_nan := np.isnan(result)) else result

    return with_one_nan


def _has_any(flags: Array) -> bool:
    """Several times quicker than `any` on the few hundred lanes of a call."""
    return b"\1" in flags.tobytes()
