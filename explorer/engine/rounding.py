"""Conversion between types under AscendC's round modes. Overflow saturates."""

from collections.abc import Callable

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
    if source.kind == "f":
        return target.kind == "f" and target.itemsize > source.itemsize
    is_wide = target.itemsize >= 4 or source.itemsize == 1 or source == np.int16
    return source.kind in "iu" and target.type in (np.float16, np.float32) and is_wide


def convert(values: Array, dtype: DType, mode: str, scale: float = 1.0) -> Array:
    """`values × scale` as `dtype`. float64 holds every value of up to 32 bits exactly."""
    if mode in ("NONE", "RINT") and scale == 1 and _never_overflows(values.dtype, dtype):
        return values.astype(dtype)  # NumPy rounds half to even, and many times faster.
    exact, to_whole = values.astype(np.float64) * scale, TO_WHOLE[mode]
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
