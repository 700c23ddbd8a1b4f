"""Element types, by their NumPy or AscendC names."""

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.errors import ExplorerError, fold, unknown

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


def element_type(dtype: object) -> DType:
    """The type that `dtype` names: 'half', 'fp16' and np.float16 are all float16."""
    is_numpy_type = isinstance(dtype, type) and issubclass(dtype, np.generic)
    name = _SPELLINGS.get(fold(getattr(dtype, "__name__", "") if is_numpy_type else dtype))
    if name is None:
        raise unknown("dtype", dtype, DTYPES)
    return DTYPES[name]


@cache
def type_name(dtype: DType) -> str:
    """NumPy works a dtype's name out afresh each time, which is slow beside an instruction."""
    return str(dtype.name)


def as_elements(argument: str, values: ArrayLike, dtype: DType | None = None) -> Array:
    """A private, contiguous copy of `values`. Floats may round; nothing may overflow or be cut."""
    try:
        given = np.asarray(values)
    except ValueError:
        raise ExplorerError(f"{argument} must be numbers in rows of equal length.") from None
    if given.dtype.kind != "b" and given.dtype.name not in DTYPES:
        raise ExplorerError(f"{argument} must be real numbers, not {given.dtype.name} values.")
    dtype = element_type(given.dtype.name) if dtype is None else dtype
    with np.errstate(all="ignore"):
        elements = given.astype(dtype, order="C")
    if given.dtype != dtype:
        exact = dtype.kind in "iu"
        lost = elements != given if exact else np.isfinite(given) & ~np.isfinite(elements)
        if lost.any():
            raise ExplorerError(f"{argument} has {given[lost][0]}, which {dtype.name} cannot hold.")
    return elements


def as_scalar(argument: str, value: Any, dtype: DType) -> Any:
    """One number, in the type of the tensors that it is used with."""
    elements = as_elements(argument, value, dtype)
    if elements.ndim:
        raise ExplorerError(f"{argument} must be one number, not {elements.size:,}.")
    return elements[()]
