"""The vector unit against the manual's table of results at the boundaries of each type."""

import re
from collections import defaultdict
from itertools import product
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
        names, all_types, *first = head.split()
        for name, types in product(names.split(","), all_types.split(",")):
            TABLE[name] += [(types, *first, *cell.split("=")) for cell in cells.split()]

MISPRINTS = {
    # The manual prints ±65504 for these, which no int16 holds.
    *(("Cast", "float16>int16", value) for value in ("min", "max", "inf", "-inf")),
    # It has max + max = max, against its own min + min = -inf and its claim to follow IEEE 754.
    *product(("Axpy", "MulAddDst"), ("float16", "float32"), ["max"], ["1"], ["max"]),
}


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


def int4_result(m, types, value):
    halves, packed = m.alloc("UB", "halves", 16, "half"), m.alloc("UB", "packed", 32, "int8")
    if types.startswith("int4"):
        m.set_value(packed, 0, {"min": 0b1000, "max": 0b0111}[value])
        m.cast_from_int4(halves, packed, "NONE", 2)
        return halves.numpy()[0]
    m.duplicate(halves, number(value, "float16"), 2)
    m.cast_to_int4(packed, halves, "RINT", 2)
    return packed.numpy()[0] >> 4


def compared(m, name, dtype, mode, first, second):
    a, b = (m.alloc("UB", "x", 128, dtype, values=number(each, dtype)) for each in (first, second))
    bits = m.alloc("UB", "bits", 32, "uint8")
    getattr(m, name.lower())(bits, a, b if name == "Compare" else b.numpy()[0], mode, 128)
    return bits.numpy()[0] & 1


def result_of(name, types, *inputs):
    m = ex.Machine()
    if "int4" in types:
        result = int4_result(m, types, *inputs)
    else:
        result = (compared if name.startswith("Compare") else computed)(m, name, types, *inputs)
    assert codes(m, "error", "warning", "note") == []
    return result


def computed(m, name, types, *inputs):
    source, _, target = types.partition(">")
    method = getattr(m, re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
    count = (32 if name.startswith("Block") else 256) // np.dtype(source).itemsize
    dst = m.alloc("UB", "dst", 128, target or source)
    first, *others = (
        m.alloc("UB", f"src{i}", count, source, values=lanes_of(each, source, count))
        for i, each in enumerate(inputs)
    )
    if name == "Cast":
        method(dst, first, m.arch.vector.casts.listed[source, target][0], 1)
    elif name in ("Axpy", "MulAddDst"):
        second, dst = others
        method(dst, first, second.numpy()[0] if name == "Axpy" else second, 1)
    elif name.startswith("Reduce"):
        method(dst, first, m.alloc("UB", "work", 128, source), count)
    elif "Reduce" in name:
        method(dst, first, mask=count, repeat=1)
    elif name in ("Adds", "Muls", "Maxs", "Mins", "LeakyRelu"):
        method(dst, first, number(inputs[1], source), 1)
    else:
        method(dst, first, *others, 1)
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


def test_on_a5_a_nan_is_unequal_to_itself():
    assert compared(ex.Machine("A5"), "Compare", "float32", "NE", "nan", "nan") == 1
