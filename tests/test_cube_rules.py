"""The cube's loads, types and limits where they differ between architectures."""

import numpy as np
import pytest

import explorer as ex
from explorer.engine.dtypes import element_type
from tests.helpers import codes

EVERY = ("error", "warning", "note")


def numbered_fractals(arch, buffer="L0A", dtype="float16"):
    m, each = ex.Machine(arch, strict=False), 512 // element_type(dtype).itemsize
    l1 = m.alloc("L1", "l1", 8 * each, dtype, values=np.arange(8).repeat(each))
    return m, m.alloc(buffer, "dst", 4 * each, dtype), l1


@pytest.mark.parametrize(
    ("arch", "buffer", "transposes", "expected", "notes"),
    [
        ("A2A3", "L0A", False, [1, 4], []),
        ("A2A3", "L0B", True, [1, 4], []),
        ("A5", "L0A", False, [3, 6], ["unconfirmed"]),
        ("A5", "L0A", True, [3, 6], ["unconfirmed"]),
        ("A5", "L0B", True, [0, 3], ["unconfirmed"]),
    ],
)
def test_where_start_index_leads(arch, buffer, transposes, expected, notes):
    m, dst, l1 = numbered_fractals(arch, buffer)
    m.load_data(dst, l1, (1, 2, 3, 0, 0, transposes, 0))
    assert (dst.numpy()[:512:256].tolist(), codes(m, *EVERY)) == (expected, notes)


@pytest.mark.parametrize(
    ("arch", "buffer", "expected"),
    [
        ("A2A3", "L0A", []),
        ("A5", "L0B", []),
        ("A5", "L0A", ["error"]),
        ("Kirin9030", "L0B", ["error"]),
        ("Ascend310P", "L0B", ["warning"]),
    ],
)
def test_who_has_the_transposing_load(arch, buffer, expected):
    m, dst, l1 = numbered_fractals(arch, buffer)
    m.load_data_with_transpose(dst, l1, (0, 1, 1, 0, 0))
    assert [f.severity for f in m.trace.findings if f.code == "unsupported"] == expected


@pytest.mark.parametrize(
    ("arch", "dtype", "params", "expected"),
    [
        ("Kirin9030", "float16", (0, 1, 1, 0, 0, False, 0), []),
        ("Kirin9030", "int8", (0, 1, 1, 0, 0, False, 0), ["unconfirmed"]),
        ("Kirin9030", "float32", (0, 1, 1, 0, 0, False, 0), ["dtype"]),
        ("A2A3", "float8_e4m3fn", (0, 1, 1, 0, 0, False, 0), ["dtype"]),
        ("A2A3", "float16", (0, 0, 1, 1, 1, 1, False, 0), ["unsupported"]),
        ("A5", "float8_e4m3fn", (0, 0, 1, 1, 1, 1, False, 0), []),
        ("A5", "int8", (0, 0, 1, 1, 1, 1, True, 0), ["range"]),
    ],
)
def test_the_types_and_structs_of_load_data(arch, dtype, params, expected):
    m, dst, l1 = numbered_fractals(arch, dtype=dtype)
    m.load_data(dst, l1, params)
    assert codes(m, *EVERY) == expected


def test_load_data_also_goes_from_gm_to_l1():
    m, _, l1 = numbered_fractals("A2A3")
    m.load_data(l1, m.gm("x", np.full(256, 9), "half"), (0, 1, 1, 0, 0, False, 0))
    assert (l1.numpy()[255:257].tolist(), codes(m, *EVERY)) == ([9, 1], [])


def product_by_rows_of_fractals(arch):
    """32 × 32 halves, loaded into L0A as A2A3 wants them."""
    m, values = ex.Machine(arch), np.arange(1024).reshape(32, 32) % 7
    l1, a = m.alloc("L1", "l1", 1024, "half"), m.alloc("L0A", "a", 1024, "half")
    m.data_copy(l1, m.gm("x", values, "half"), (1, 32, 32, 0, 32, 32, 1, 0))
    for row in range(2):
        m.load_data(a[512 * row], l1[256 * row], (0, 2, 2, 0, 0, False, 0))
    c = m.alloc("L0C", "c", 512, "float")
    m.mmad(c, a, m.alloc("L0B", "b", 512, "half", values=1), (32, 16, 32))
    m.fixpipe(m.gm("y", shape=(32, 16), dtype="float"), c, (16, 32, 32, 16))
    return m


def test_a2a3s_layout_of_l0a_is_reported_on_a5_and_compare_says_first_that_outputs_differ():
    comparison = ex.compare(product_by_rows_of_fractals, ["A2A3", "A5"])
    assert comparison.verdicts == {"A2A3": "fits", "A5": "warning"}
    assert "(Nz)" in comparison["A5"].finding.message
    assert repr(comparison).startswith("The outputs differ.")
    assert "Passed" not in repr(comparison)


@pytest.mark.parametrize(
    ("arch", "left", "right", "sums"),
    [
        ("Ascend310P", "uint8", "uint8", "int32"),
        ("Ascend310P", "uint8", "int8", "int32"),
        ("Ascend910", "uint8", "uint8", "uint32"),
        ("A5", "float8_e4m3fn", "float8_e5m2", "float32"),
    ],
)
def test_mmad_takes_the_types_that_the_manual_lists(arch, left, right, sums):
    m, value = ex.Machine(arch), -2 if right == "int8" else 2
    a, b = m.alloc("L0A", "a", 512, left, values=192), m.alloc("L0B", "b", 512, right, values=value)
    m.mmad(c := m.alloc("L0C", "c", 256, sums), a, b, (16, 16, 32))
    assert (set(c.numpy().tolist()), codes(m)) == ({32 * 192 * value}, [])


def sent_out(arch, columns, buffer="GM", dtype="float32", values=1, *mode, **how):
    m = ex.Machine(arch, strict=False)
    c = m.alloc("L0C", "c", 256, "float32", values=np.resize(values, 256))
    dst = m.gm("y", shape=256, dtype=dtype) if buffer == "GM" else m.alloc(buffer, "y", 256, dtype)
    m.fixpipe(dst, c, (columns, 16, 16, 16), *mode, **how)
    return dst.numpy()[:3], codes(m)


def test_fixpipes_limits():
    assert sent_out("A5", 8, "UB")[1] == []
    assert sent_out("A5", 4, "UB")[1] == ["alignment"]
    assert sent_out("A5", 4, "GM")[1] == []
    assert sent_out("Ascend310P", 16)[1] == ["unsupported"]
    tiny = ex.fixpipe_word(1e-39)
    assert sent_out("A2A3", 16, "GM", "int8", 1, "QF322B8_PRE", deq_scalar=tiny)[1] == ["scale"]


def test_fixpipe_overflows_as_cast_does():
    result, _ = sent_out("A2A3", 16, "GM", "float16", [1e5, np.inf, np.nan], "F322F16")
    np.testing.assert_array_equal(result, [np.inf, np.inf, np.nan])


@pytest.mark.parametrize(
    ("arch", "stride", "second", "expected"),
    [("A5", 24, 16, ["alignment"]), ("A5", 32, 32, []), ("A2A3", 0, 0, ["overlap"])],
)
def test_where_nd2nz_puts_the_next_matrix(arch, stride, second, expected):
    m = ex.Machine(arch)
    l1 = m.alloc("L1", "l1", 64, "half", values=0)
    m.data_copy(l1, m.gm("x", np.repeat([1, 2], 16), "half"), (2, 1, 16, 16, 16, 1, 1, stride))
    assert (l1.numpy().tolist().index(2), codes(m)) == (second, expected)
