"""The vector unit against the manual's table of results at the boundaries of each type."""

import re
from collections import defaultdict
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes

TABLE = defaultdict(list)
for line in (Path(__file__).parent / "data/boundary-values.txt").read_text("utf-8").splitlines():
    if not line.startswith("#"):
        head, cells = line.split(": ")
        name, types, *first = head.split()
        TABLE[name] += [(types, *first, *cell.split("=")) for cell in cells.split()]

# The manual prints ±65504 for these, which no int16 holds.
MISPRINTS = {("Cast", "float16>int16", value) for value in ("min", "max", "inf", "-inf")}


def number(text, dtype):
    if text in ("min", "max"):
        limits = ml_dtypes.finfo(np.dtype(dtype)) if "float" in dtype else np.iinfo(dtype)
        return np.dtype(dtype).type(getattr(limits, text))
    return np.dtype(dtype).type(float(text) if "float" in dtype else int(text))


def lanes_of(pattern, dtype, count):
    if pattern.startswith("1.."):
        last = [number(each, dtype) for each in pattern[3:].split(",")]
        return np.array([1] * (count - len(last)) + last, dtype)
    return np.resize(np.array([number(each, dtype) for each in pattern.split(",")]), count)


def result_of(name, types, *inputs):
    m, (source, _, target) = ex.Machine(), types.partition(">")
    method = getattr(m, re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
    count = (32 if name.startswith("Block") else 256) // np.dtype(source).itemsize
    dst = m.alloc("UB", "dst", 128, target or source)
    first, *others = (
        m.alloc("UB", f"src{i}", count, source, values=lanes_of(each, source, count))
        for i, each in enumerate(inputs)
    )
    if name == "Cast":
        method(dst, first, m.arch.vector.casts.listed[source, target][0], 1)
    elif name.startswith("Reduce"):
        method(dst, first, m.alloc("UB", "work", 128, source), count)
    elif "Reduce" in name:
        method(dst, first, mask=count, repeat=1)
    elif name in ("Adds", "Muls", "Maxs", "Mins", "LeakyRelu"):
        method(dst, first, number(inputs[1], source), 1)
    else:
        method(dst, first, *others, 1)
    assert codes(m, "error", "warning", "note") == []
    return dst.numpy()[0]


def agrees(actual, text):
    expected = number(text, actual.dtype.name)
    if text in ("min", "max", "0", "-0", "inf", "-inf") or actual.dtype.kind in "iu":
        return actual.tobytes() == expected.tobytes()
    # The table prints few digits, and does not tell one NaN from another.
    last_digit = 1e-6 if actual.dtype == np.float16 else 0
    return np.isclose(float(actual), float(expected), 1e-3, last_digit, equal_nan=True)


@pytest.mark.parametrize("name", TABLE)
def test_an_instruction_at_the_boundaries(name):
    cells = [cell for cell in TABLE[name] if (name, *cell[:-1]) not in MISPRINTS]
    results = [(cell, result_of(name, *cell[:-1])) for cell in cells]
    assert [(cell, actual) for cell, actual in results if not agrees(actual, cell[-1])] == []
