"""Conversion between types under AscendC's round modes.

An integer saturates. A real number overflows as in IEEE 754, which is the manual's INF/NAN mode.
"""

from collections.abc import Callable
from functools import cache, partial

import ml_dtypes
import numpy as np

from explorer.engine.dtypes import Array, DType


def _half_away_from_zero(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _to_odd(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where((whole != x) & (whole % 2 == 0), whole + np.sign(x), whole)


TO_WHOLE: dict[str, Callable[[Array], Array]] = {
    "NONE": np.rint,
    "RINT": np.rint,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "ROUND": _half_away_from_zero,
    "TRUNC": np.trunc,
    "ODD": _to_odd,
}


def _numpy_rounds_once(source: DType, target: DType) -> bool:
    """Whether `astype` goes straight to a real type. Other pairs go by way of a third."""
    if source == target or source.itemsize > 4:
        return False
    return target.type in (np.float16, np.float32) or (
        source == np.float32 and target == ml_dtypes.bfloat16
    )


def converter(
    source: DType, dtype: DType, mode: str, scale: float = 1.0
) -> Callable[[Array], Array]:
    """`convert`, for many calls. NumPy is slow with float16, so there it is a table look-up."""
    if source.itemsize == 2 and np.float16 in (source, dtype) and scale == 1:
        table = _table(source, dtype, mode)
        return lambda values: table.take(values.view(np.uint16))
    return partial(convert, dtype=dtype, mode=mode, scale=scale)


@cache
def _table(source: DType, dtype: DType, mode: str) -> Array:
    with np.errstate(all="ignore"):
        return convert(np.arange(2**16, dtype=np.uint16).view(source), dtype, mode)


def convert(values: Array, dtype: DType, mode: str, scale: float = 1.0) -> Array:
    """`values` as `dtype`. A `scale` multiplies them on the way to a real type."""
    # NumPy itself rounds half to even, and many times faster than the general way.
    if mode in ("NONE", "RINT") and scale == 1 and _numpy_rounds_once(values.dtype, dtype):
        return values.astype(dtype)
    if dtype.kind in "iu":
        return _to_integers(values, dtype, mode)
    exact = _as_float64(values) * scale
    if dtype == values.dtype:
        return (TO_WHOLE[mode](exact) + 0.0).astype(dtype)  # The sum turns −0 into +0.
    return _to_reals(exact, dtype, mode)


def _to_integers(values: Array, dtype: DType, mode: str) -> Array:
    """NaN becomes 0."""
    limits = np.iinfo(dtype)
    if values.dtype.kind in "iu":
        own = np.iinfo(values.dtype)
        return values.clip(max(limits.min, own.min), min(limits.max, own.max)).astype(dtype)
    # float32 is exact enough where it holds both the source and the limits of the target.
    is_small = values.itemsize <= 4 and dtype.itemsize <= 2
    whole = TO_WHOLE[mode](values.astype(np.float32 if is_small else np.float64))
    whole[np.isnan(whole)] = 0
    if dtype.itemsize < 8:
        return whole.clip(limits.min, limits.max, out=whole).astype(dtype)
    # The largest int64 has no float64, so the top is put in after the conversion.
    return np.where(whole >= limits.max, limits.max, whole.clip(limits.min).astype(dtype))


def _as_float64(values: Array) -> Array:
    """Where 53 bits are too few, the last one is set if any was lost, so rounding stays right."""
    if values.dtype.kind in "iu" and values.itemsize == 8:
        lost = values % 2**11
        is_inexact = (np.abs(values.astype(np.float64)) >= 2**53) & (lost != 0)
        values = np.where(is_inexact, (values - lost) | 2**11, values)
    return values.astype(np.float64)


def _to_reals(exact: Array, dtype: DType, mode: str) -> Array:
    # Count in units of the target's last place: then every mode is a rounding to a whole number.
    form = ml_dtypes.finfo(dtype)
    exponent = np.maximum(np.frexp(exact)[1] - 1, form.minexp)
    last_place = np.ldexp(1.0, exponent - form.nmant)
    rounded = TO_WHOLE[mode](exact / last_place) * last_place
    # A mode that never rounds away from zero stops at the largest number, short of infinity.
    least = float(form.min) if mode in ("CEIL", "TRUNC", "ODD") else -np.inf
    most = float(form.max) if mode in ("FLOOR", "TRUNC", "ODD") else np.inf
    return np.where(np.isfinite(exact), rounded.clip(least, most), exact).astype(dtype)
