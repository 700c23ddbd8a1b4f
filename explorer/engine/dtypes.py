"""Element types, by their NumPy or AscendC names."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.engine.limits import check_gm_size
from explorer.errors import ExplorerError, fold, integer, refuse_set, unknown
from explorer.messages import tr

DType = np.dtype[Any]
Array = NDArray[Any]

_TYPES = (
    *(np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64),
    *(np.float16, ml_dtypes.bfloat16, np.float32, np.float64),
    *(ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float8_e8m0fnu),
)
DTYPES: dict[str, DType] = {np.dtype(kind).name: np.dtype(kind) for kind in _TYPES}

# As in AscendC, "float" has 32 bits. NumPy would give it 64.
_SPELLINGS = {
    **{fold(name) + suffix: name for name in DTYPES for suffix in ("", "t")},
    **{f"{short}{bits}": f"int{bits}" for short in "is" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"{short}{bits}": f"float{bits}" for short in ("f", "fp") for bits in (16, 32, 64)},
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "bf16": "bfloat16",
    "int": "int32",
}
_CPP_NAMES = {
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "float8_e4m3fn": "fp8_e4m3fn_t",
    "float8_e5m2": "fp8_e5m2_t",
    "float8_e8m0fnu": "fp8_e8m0_t",
}
_NUMPY_CODE = re.compile(r"[<>=|][iuf][1248]")


def element_type(dtype: object) -> DType:
    """The type that `dtype` names: 'half', 'fp16' and np.float16 are all float16."""
    if type(dtype) is str and dtype in _SPELLINGS:
        return DTYPES[_SPELLINGS[dtype]]
    if isinstance(dtype, np.dtype) and type_name(dtype) in DTYPES:
        return DTYPES[type_name(dtype)]
    spelled: Any = dtype
    is_numpy_type = isinstance(dtype, type) and issubclass(dtype, np.generic)
    # NumPy's own codes count bytes, so '<i8' is int64, whereas a bare 'i8' counts bits.
    if is_numpy_type or _NUMPY_CODE.fullmatch(str(dtype)):
        with suppress(TypeError):  # An abstract type, such as np.floating, has no size.
            spelled = np.dtype(spelled).name
    name = _SPELLINGS.get(fold(spelled))
    if name is None:
        raise unknown("dtype", dtype, DTYPES)
    return DTYPES[name]


@cache
def type_name(dtype: DType) -> str:
    """NumPy works a dtype's name out afresh each time, which is slow beside an instruction."""
    return str(dtype.name)


def cpp_type_name(name: str) -> str:
    """'float16' gives 'half', and 'int8' gives 'int8_t'."""
    return _CPP_NAMES.get(name, f"{name}_t")


def least_nbytes(values: Any, dtype: DType | None) -> int:
    """At least how large `as_elements` would make these, found without taking that memory."""
    if isinstance(values, list | tuple):
        return len(values) and len(values) * least_nbytes(values[0], dtype)
    if isinstance(values, range):
        count = max(0, -((values.start - values.stop) // values.step))  # len() may overflow
        return count * (8 if dtype is None else dtype.itemsize)
    item_bytes = getattr(values, "itemsize", 1) if dtype is None else dtype.itemsize
    return int(item_bytes * (values.size if isinstance(values, np.ndarray) else 1))


def as_elements(argument: str, values: ArrayLike, dtype: DType | None = None) -> Array:
    """A private, contiguous copy of `values`. Floats may round; nothing may overflow or be cut."""
    check_gm_size(argument, least_nbytes(values, dtype))
    given = _as_array(argument, values)
    numbers = given.astype(np.float64) if given.dtype == object else given
    dtype = element_type(numbers.dtype.name) if dtype is None else dtype
    with np.errstate(all="ignore"):
        elements = numbers.astype(dtype, order="C")
    if given.dtype != dtype:
        exact = dtype.kind in "iu"
        lost = elements != given if exact else np.isfinite(numbers) & ~np.isfinite(elements)
        if lost.any():
            raise ExplorerError(
                tr(
                    "{argument} has {value}, which {type} cannot hold.",
                    argument=argument,
                    value=str(given[lost][0]),
                    type=dtype.name,
                )
            )
    return elements


def _as_array(argument: str, values: ArrayLike) -> Array:
    if isinstance(values, range) and max(abs(values.start), abs(values.stop)) < 2**53:
        return np.arange(values.start, values.stop, values.step)  # with no Python int for each
    refuse_set(argument, values)
    try:
        given = np.asarray(values)
    except ValueError:
        message = tr("{argument} must be numbers in rows of equal length.", argument=argument)
        raise ExplorerError(message) from None
    if given.dtype == object and _has_long_integers(argument, given):
        return given
    if given.dtype.kind != "b" and given.dtype.name not in DTYPES:
        raise ExplorerError(
            tr(
                "{argument} must be real numbers, not {type} values.",
                argument=argument,
                type=given.dtype.name,
            )
        )
    return given


def _has_long_integers(argument: str, given: Array) -> bool:
    """NumPy takes -10**30 for an object and not a number, though a float32 holds it."""
    whole = [integer(argument, each) for each in given.flat if type(each) is int]
    are_numbers = all(type(each) in (int, float) for each in given.flat)
    return are_numbers and any(not -(2**63) <= each < 2**64 for each in whole)


def as_scalar(argument: str, value: Any, dtype: DType) -> Any:
    """One number, in the type of the tensors that it is used with."""
    if type(value) is dtype.type:
        return value
    kinds, least, most = _SAFE_SCALARS[dtype]
    if type(value) in kinds and least <= value <= most:
        return dtype.type(value)
    elements = as_elements(argument, value, dtype)
    if elements.ndim:
        raise ExplorerError(
            tr(
                "{argument} must be one number, not {size:,}.",
                argument=argument,
                size=elements.size,
            )
        )
    return elements[()]


def _safe_scalars(dtype: DType) -> tuple[tuple[type, ...], float, float]:
    """The Python numbers that need no check to become this type, by kind and range."""
    if dtype.kind in "iu":
        return (int,), np.iinfo(dtype).min, np.iinfo(dtype).max
    most = min(float(ml_dtypes.finfo(dtype).max), 2**24)
    return (int, float) if dtype.itemsize > 1 else (), -most, most


_SAFE_SCALARS = {dtype: _safe_scalars(dtype) for dtype in DTYPES.values()}
