"""`diff`: an output, element by element against the values that it should have."""

from typing import Any

import numpy as np

from explorer.analysis.diff.expected import read_expected
from explorer.analysis.diff.result import Diff
from explorer.engine.dtypes import Array
from explorer.engine.memory import STALE
from explorer.engine.operations import element_validity
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, as_float, integer
from explorer.messages import tr
from explorer.trace.trace import trace_of
from explorer.trace.writers import last_writers


def diff(
    source: object,
    name: str | Tensor,
    expected: Any,
    rtol: float = 0,
    atol: float = 0,
    *,
    desc: int | None = None,
) -> Diff:
    """Hold a tensor of a run or a trace against an array, or a .npy, raw or DumpTensor file.

    An element is right within `atol + rtol * abs(expected)`. `desc` chooses among the dumps in a
    log. The result has `count`, `first`, `groups` and `origin`, and `explore` draws it.
    """
    trace = trace_of(source)
    if not isinstance(name, str | Tensor):
        holes = {"argument": "name", "example": "'y'", "value": type(name).__name__}
        raise ExplorerError(tr("{argument} must be like {example}, not {value}.", **holes))
    tensor = name if isinstance(name, Tensor) else trace.tensor(name)
    trace.check_owns("name", tensor)
    rtol, atol = tolerance("rtol", rtol), tolerance("atol", atol)
    read = read_expected(expected, tensor, None if desc is None else integer("desc", desc, 0))
    # A program with its own main gives its outputs no shape.
    shape = read.values.shape if len(tensor.shape) < 2 <= read.values.ndim else tensor.shape
    tensor = Tensor(
        *(trace.memory, tensor.allocation, tensor.address, tensor.end, tensor.dtype, shape or (1,))
    )
    actual, right = tensor.numpy(), read.values.reshape(tensor.shape)
    validity = tensor.store.span(tensor.address, tensor.end).validity
    is_real = element_validity(validity[None], tensor.dtype.itemsize).reshape(tensor.shape) >= STALE
    is_wrong = _differs(actual, right, rtol, atol + read.error) | ~is_real
    if np.ma.is_masked(expected):
        is_wrong &= ~expected.mask.reshape(tensor.shape)
    writers = last_writers(trace.instructions, tensor).reshape(tensor.shape)
    return Diff(trace, tensor, actual, right, is_wrong, is_real, writers, read.notes)


def tolerance(name: str, value: object) -> float:
    if isinstance(value, bool) or not 0 <= (number := as_float(value)) < np.inf:
        raise ExplorerError(
            tr("{name} must be a number from 0 up, not {value}.", name=name, value=repr(value))
        )
    return number


@np.errstate(all="ignore")
def _differs(actual: Array, expected: Array, rtol: float, atol: float) -> Array:
    """A real number is also right if it is the expected one, rounded to its type. NaN is NaN."""
    is_whole = actual.dtype.kind in "iu"
    differs: Array = actual != (expected if is_whole else expected.astype(actual.dtype))
    ours, theirs = actual[differs].astype(np.float64), expected[differs].astype(np.float64)
    is_close = np.isnan(ours) & np.isnan(theirs)
    if rtol or atol:
        is_close |= np.isclose(ours, theirs, rtol, atol)
    differs[differs] = ~is_close
    return differs
