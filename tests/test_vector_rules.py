"""The vector unit's types, casts and special cases on each architecture."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import explorer as ex
from explorer.engine.dtypes import DTYPES
from explorer.hardware.catalog import ARCHITECTURES
from tests.helpers import codes

EVERY = ("error", "warning", "note")


def verdicts(m):
    return [(finding.severity, finding.code) for finding in m.trace.findings]


def result(arch, name, dtype, *sources, form=None, target=None):
    m, count = ex.Machine(arch, strict=False), len(sources[0])
    dst = m.alloc("UB", "dst", count, target or dtype, values=1)
    tensors = [m.alloc("UB", f"src{i}", count, dtype, values=v) for i, v in enumerate(sources)]
    getattr(m, name)(dst, *tensors, *(form or (count,)))
    return dst.numpy(), verdicts(m)


@pytest.mark.parametrize(
    ("arch", "name", "dtype", "form", "expected"),
    [
        ("Ascend310P", "add", "float16", (8,), []),
        ("A5", "add", "bfloat16", (8,), []),
        ("A5", "add", "int8", (8,), []),
        ("A5", "add", "int8", (8, 1), [("warning", "dtype")]),
        ("A5", "mul", "int8", (8,), [("warning", "dtype")]),
        ("Ascend910", "add", "int16", (8,), [("warning", "dtype")]),
        ("A2A3", "add", "int8", (8,), [("error", "dtype")]),
        ("Kirin9030", "max", "uint16", (8,), [("note", "unconfirmed")]),
        ("MC62", "add", "float16", (8,), [("note", "unconfirmed")]),
    ],
)
def test_only_what_no_manual_settles_is_unconfirmed(arch, name, dtype, form, expected):
    assert result(arch, name, dtype, [3] * 8, [2] * 8, form=form)[1] == expected


def test_an_instruction_that_the_architecture_lacks_is_warned_of():
    copied, found = result("Ascend310P", "copy", "float16", [3] * 8, form=(8, 1))
    assert (copied.tolist(), found) == ([3] * 8, [("warning", "unsupported")])


@pytest.mark.parametrize(
    "arch", [each for each in ARCHITECTURES if each.name != "MC62"], ids=lambda a: a.name
)
def test_every_documented_cast_keeps_a_small_number_or_is_not_simulated(arch):
    for (source, target), modes in arch.vector.casts.listed.items():
        for mode in modes if {source, target} <= set(DTYPES) else ():
            m = ex.Machine(arch, strict=False)
            m.set_deq_scale(1)
            dst = m.alloc("UB", "dst", 8, target)
            m.cast(dst, m.alloc("UB", "src", 8, source, values=6), mode, 8)
            if target.startswith(("float8", "float64")):
                assert [finding.unsimulated for finding in m.trace.findings] == [True]
            else:
                assert (dst.numpy().tolist(), verdicts(m)) == ([6] * 8, []), (source, target, mode)


@pytest.mark.parametrize(
    ("arch", "source", "target", "mode", "expected"),
    [
        ("A2A3", "float32", "float32", "RINT", []),
        ("A2A3", "int16", "int32", "NONE", [("error", "dtype")]),
        ("A5", "int16", "int32", "NONE", []),
        ("A5", "int32", "float32", "NONE", []),
        ("Ascend310P", "float32", "int32", "RINT", []),
        ("Ascend310P", "float16", "int8", "RINT", [("warning", "unsupported")]),
        ("KirinX90", "float16", "uint8", "CEIL", []),
        ("KirinX90", "float32", "float16", "RINT", [("note", "unconfirmed")]),
        ("Kirin9030", "float32", "int8", "RINT", [("warning", "dtype")]),
    ],
)
def test_casts_are_held_against_each_table(arch, source, target, mode, expected):
    assert result(arch, "cast", source, [1] * 8, form=(mode, 8), target=target)[1] == expected


def test_casts_at_the_edges():
    def cast(arch, values, source, target, mode):
        return result(arch, "cast", source, values, form=(mode, len(values)), target=target)[0]

    halves = cast("A2A3", [1e5, np.inf, np.nan], "float32", "float16", "NONE")
    np.testing.assert_array_equal(halves, [np.inf, np.inf, np.nan])
    assert cast("A5", [2**24 + 1, 2**24 + 3], "int32", "float32", "NONE").tolist() == [
        2**24,
        2**24 + 4,
    ]
    # By way of float64, the last bit would be lost, and the rest taken for a tie.
    above_a_tie = 2**60 + 2**36 + 1
    rounded = cast("A2A3", [above_a_tie, -above_a_tie], "int64", "float32", "RINT")
    assert [Fraction(float(each)) for each in rounded] == [2**60 + 2**37, -(2**60) - 2**37]


@pytest.mark.parametrize(
    ("arch", "dtype", "name", "expected"),
    [
        ("A2A3", "float32", "max", 1),
        ("A5", "float32", "sum", 0),
        ("A5", "float32", "max", -np.inf),
        ("A5", "float16", "min", np.inf),
        ("Ascend310B", "float32", "min", np.inf),
        ("Ascend310B", "float16", "max", -65504),
    ],
)
def test_a_block_that_the_mask_leaves_out(arch, dtype, name, expected):
    lanes = 128 // np.dtype(dtype).itemsize
    reduced, found = result(arch, f"block_reduce_{name}", dtype, [2] * 2 * lanes, form=(1, lanes))
    assert reduced[3:9].tolist() == [16 if name == "sum" else 2, *[expected] * 4, 1]
    assert found == []


def test_a5_reduces_integers():
    values = np.int32([-5, -(2**31), -3, -4] * 2)
    assert result("A5", "whole_reduce_max", "int32", values, form=(4, 1))[0][:2].tolist() == [-3, 2]
    assert result("A5", "whole_reduce_sum", "uint32", range(8), form=(8, 1))[0][0] == 28


def test_the_strides_and_orders_of_a_reduction():
    ones = [1] * 64
    too_far = result("A2A3", "whole_reduce_sum", "float32", ones, form=(64, 1, 1, 1, 70_000))
    assert too_far[1] == [("warning", "range")]
    for arch, expected in (("KirinX90", [("note", "unconfirmed")]), ("A2A3", [])):
        form = (64, 1, 1, 1, 8, "ONLY_VALUE")
        assert result(arch, "whole_reduce_max", "float32", ones, form=form)[1] == expected


@pytest.mark.parametrize(("arch", "lanes"), [("A2A3", 64), ("A5", 8)])
def test_a_counted_call_resets_the_stored_mask_except_on_a5(arch, lanes):
    m = ex.Machine(arch)
    x, y = (m.alloc("UB", name, 64, "float", values=0) for name in "xy")
    m.set_vector_mask(8)
    m.add(x, x, x, 64)
    m.adds(y, y, 1, repeat=1)
    assert y.numpy().sum() == lanes


def test_a5_divides_integers_toward_zero():
    quotients, found = result("A5", "div", "int32", [7, -7, 7, 2**31 - 1], [2, 2, -2, 1])
    assert (quotients.tolist(), found) == ([3, -3, -3, 2**31 - 1], [])


@pytest.mark.parametrize(("arch", "expected"), [("A5", 0), ("A2A3", np.exp(np.float32(-100)))])
def test_a5_flushes_a_subnormal_result(arch, expected):
    assert result(arch, "exp", "float32", [-100, 0])[0].tolist() == [expected, 1]


def test_bfloat16_does_not_survive_a_float16_muls_by_one():
    """The infinities of bfloat16 are NaNs as float16, and a NaN's bits are not kept."""
    m, bits = ex.Machine(), np.uint16([0x7F80, 0xFF80, 0x7C01, 0x3F80])
    src = m.alloc("UB", "src", 4, "bfloat16", values=bits.view(ml_dtypes.bfloat16))
    dst = m.alloc("UB", "dst", 4, "bfloat16")
    m.muls(dst.view("half"), src.view("half"), 1, 4)
    np.testing.assert_array_equal(dst.numpy().astype("float32"), [np.nan] * 3 + [1])
    assert codes(m, *EVERY) == []
