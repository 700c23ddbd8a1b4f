"""Activations, logic, shifts, multiply-adds and int4 casts, against plain Python."""

import math

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes

X = np.linspace(-9, 9, 150)
WORDS = np.random.default_rng(0).integers(0, 2**16, (2, 150)).astype("uint16")


def ub(m, values, dtype=None, name="x"):
    return m.alloc("UB", name, len(values), dtype or values.dtype, values=values)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(
    ("name", "scalars", "rule"),
    [
        ("relu", (), lambda x: max(x, 0)),
        ("leaky_relu", (0.25,), lambda x: x if x >= 0 else x / 4),
        ("reciprocal", (), lambda x: 1 / x),
        ("rsqrt", (), lambda x: x**-0.5 if x > 0 else math.nan),
        ("axpy", (2,), lambda x: 2 * x + 7),
    ],
)
def test_a_rule_for_each_lane(dtype, name, scalars, rule):
    m = ex.Machine()
    x, y = ub(m, X, dtype), ub(m, [7] * 150, dtype, "y")
    getattr(m, name)(y, x, *scalars, 140)
    expected = [*map(rule, x.numpy()[:140].tolist()), *[7] * 10]
    np.testing.assert_array_equal(y.numpy(), np.array(expected, dtype))
    assert m.trace.findings == []


def test_halves_are_multiplied_and_added_as_floats():
    m = ex.Machine()
    x, y = ub(m, [300.25] * 100, "half"), ub(m, range(100), "float", "y")
    m.mul_add_dst(y, x, x, 100)
    m.axpy(y, x, 1000, 100)
    assert y.numpy().tolist() == [300.25**2 + 300_250 + i for i in range(100)]
    assert [each.element() for each in m.trace.origin(y, 70).sources] == ["x[70]", "y[70]"]


@pytest.mark.parametrize("src_type", ["half", "float"])
def test_a_dst_that_stays_put_gathers_every_repeat(src_type):
    m, rows = ex.Machine(), np.arange(192).reshape(3, 64)
    x, y = ub(m, rows.ravel(), src_type), ub(m, [1] * 64, "float", "y")
    stride = 2 * x.dtype.itemsize
    m.axpy(y, x, 2, 64, 3, (1, 1, 0, stride))
    m.mul_add_dst(y, x, x, 64, 3, (1, 1, 1, 0, stride, stride))
    assert y.numpy().tolist() == (1 + (2 * rows + rows**2).sum(axis=0)).tolist()
    assert m.trace.findings == []


def test_adding_to_an_unwritten_dst_gives_no_real_value():
    m = ex.Machine()
    x, y = ub(m, X[:8], "float"), m.alloc("UB", "y", 8, "float")
    m.axpy(y, x, 2, 8)
    m.get_value(y, 3)
    assert codes(m, "warning") == ["uninitialized"]
    assert "y[3]" in m.trace.findings[0].message


def test_logic():
    m, (first, second) = ex.Machine(), WORDS.tolist()
    a, b, y = ub(m, WORDS[0]), ub(m, WORDS[1]), m.alloc("UB", "y", 150, "uint16")
    m.and_(y, a, b, 150)
    assert y.numpy().tolist() == [p & q for p, q in zip(first, second, strict=True)]
    m.or_(y, a, b, 150)
    assert y.numpy().tolist() == [p | q for p, q in zip(first, second, strict=True)]
    m.not_(y, a, 150)
    assert y.numpy().tolist() == [0xFFFF - p for p in first]


@pytest.mark.parametrize(
    ("name", "dtype", "value", "bits", "rounds", "expected"),
    [
        ("shift_left", "uint16", 0b1010101010101010, 1, (), 0b0101010101010100),
        ("shift_left", "int16", 0b1010101010101010, 1, (), 0b1101010101010100),
        ("shift_left", "int16", 0b1010101010101010, 3, (), 0b1101010101010000),
        ("shift_left", "uint16", 0xFFFF, 16, (), 0),
        ("shift_right", "uint16", 0b1010101010101010, 1, (), 0b0101010101010101),
        ("shift_right", "int16", 0b1010101010101010, 3, (), 0b1111010101010101),
        ("shift_right", "int16", 0x8000, 16, (), 0xFFFF),
        ("shift_right", "int16", 17, 5, (True,), 1),
        ("shift_right", "uint16", 17, 5, (True,), 0),
    ],
)
def test_shifts_match_the_manuals_examples(name, dtype, value, bits, rounds, expected):
    m = ex.Machine()
    x = ub(m, [value] * 16, "uint16")
    getattr(m, name)(x.view(dtype), x.view(dtype), bits, 16, 1, (1, 1, 8, 8), *rounds)
    assert x.numpy().tolist() == [expected] * 16


@pytest.mark.parametrize(
    ("arch", "bits", "expected"), [("A2A3", 17, ["range"]), ("A5", 17, []), ("A5", -1, ["range"])]
)
def test_a_shift_is_within_its_range(arch, bits, expected):
    m = ex.Machine(arch, strict=False)
    x = ub(m, [5] * 16, "int16")
    m.shift_right(x, x, bits, 16)
    assert codes(m, "error") == expected


@pytest.mark.parametrize(
    ("mode", "rule"), [("RINT", round), ("FLOOR", math.floor), ("CEIL", math.ceil)]
)
def test_int4_is_rounded_saturated_and_packed_low_bits_first(mode, rule):
    m = ex.Machine()
    x, y, packed = ub(m, X, "half"), ub(m, X, "half", "y"), m.alloc("UB", "packed", 75, "uint8")
    m.cast_to_int4(packed, x, mode, 150)
    numbers = [min(max(rule(each), -8), 7) for each in x.numpy().tolist()]
    pairs = zip(numbers[::2], numbers[1::2], strict=True)
    assert packed.numpy().tolist() == [low % 16 + high % 16 * 16 for low, high in pairs]
    m.cast_from_int4(y, packed, "NONE", 150)
    assert y.numpy().tolist() == numbers
    (byte,) = m.trace.origin(y, 141).sources
    assert [each.element() for each in (byte, *byte.sources)] == ["packed[70]", "x[140]", "x[141]"]
    assert m.trace.findings == []


def test_half_a_byte_of_int4_is_not_simulated():
    m = ex.Machine(strict=False)
    m.cast_to_int4(m.alloc("UB", "packed", 32, "uint8"), ub(m, X, "half"), "RINT", 7)
    assert [finding.unsimulated for finding in m.trace.findings] == [True]
