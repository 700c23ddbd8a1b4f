"""Conversion between types under AscendC's round modes. Overflow saturates."""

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


def _never_overflows(source: DType, target: DType) -> bool:
    """Whether the target is a real type, of NumPy's own, that spans all of the source's range."""
    if source.kind == "f" or source == ml_dtypes.bfloat16:
        return target.kind == "f" and target.itemsize > source.itemsize
    is_wide = target.itemsize >= 4 or source.itemsize == 1 or source == np.int16
    return source.kind in "iu" and target.type in (np.float16, np.float32) and is_wide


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
    """`values × scale` as `dtype`. float64 holds every value of up to 32 bits exactly."""
    # NumPy itself rounds half to even, and many times faster than the general way.
    if mode in ("NONE", "RINT") and scale == 1:
        if _never_overflows(values.dtype, dtype):
            return values.astype(dtype)
        if values.dtype == np.float32 and dtype in (np.float16, ml_dtypes.bfloat16):
            largest = float(ml_dtypes.finfo(dtype).max)
            return np.where(np.isinf(values), values, values.clip(-largest, largest)).astype(dtype)
    # float32 is exact enough where it holds both the source and the limits of the target.
    is_small = values.dtype.kind == "f" and values.itemsize <= 4 and dtype.itemsize <= 2
    is_small = is_small and dtype.kind in "iu" and scale == 1
    exact = values.astype(np.float32) if is_small else values.astype(np.float64) * scale
    to_whole = TO_WHOLE[mode]
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        whole = to_whole(exact)
        whole[np.isnan(whole)] = 0
        if dtype.itemsize < 8:
            return whole.clip(limits.min, limits.max, out=whole).astype(dtype)
        # The largest int64 has no float64, so the top is put in after the conversion.
        return np.where(whole >= limits.max, limits.max, whole.clip(limits.min).astype(dtype))
    if dtype == values.dtype:
        return to_whole(exact).astype(dtype)
    # Count in units of the target's last place: then every mode is a rounding to a whole number.
    form = ml_dtypes.finfo(dtype)
    exponent = np.maximum(np.frexp(exact)[1] - 1, form.minexp)
    last_place = np.ldexp(1.0, exponent - form.nmant)
    rounded = (to_whole(exact / last_place) * last_place).clip(float(form.min), float(form.max))
    return np.where(np.isfinite(exact), rounded, exact).astype(dtype)
