"""The instructions that data steers, and those that reorder, against plain loops and NumPy."""

import operator

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes
from tests.test_lane_logic import ub

A, B = np.random.default_rng(1).integers(0, 5, (2, 512))
BITS = np.random.default_rng(2).integers(0, 256, 96).astype("uint8")


def bit(packed, index):
    return int(packed[index // 8]) >> index % 8 & 1


def sources(m, tensor, index):
    return [each.element() for each in m.trace.origin(tensor, index).sources]


@pytest.mark.parametrize("dtype", ["half", "float"])
@pytest.mark.parametrize("mode", ["LT", "GT", "EQ", "LE", "GE", "NE"])
def test_compare_sets_a_bit_for_each_lane(dtype, mode):
    m, holds = ex.Machine(), getattr(operator, mode.lower())
    a, b, bits = ub(m, A, dtype), ub(m, B, dtype), m.alloc("UB", "bits", 32, "uint8")
    m.compare(bits, a, b, mode, 256)
    assert [bit(bits.numpy(), i) for i in range(256)] == [holds(A[i], B[i]) for i in range(256)]
    m.compares(bits, a, 2, mode, 256)
    assert [bit(bits.numpy(), i) for i in range(256)] == [holds(A[i], 2) for i in range(256)]
    assert sources(m, bits, 20) == [f"x[{i}]" for i in range(160, 168)]


@pytest.mark.parametrize(
    ("arch", "form", "expected", "found"),
    [
        ("A2A3", (70,), [255] * 8 + [9] * 8, ["truncated"]),
        ("A5", (70,), [255] * 8 + [63] + [9] * 7, []),
        ("A2A3", (3, 2, (1, 1, 8, 8)), [255] * 16, []),
        ("A5", (3, 2, (1, 1, 8, 8)), [7, *[9] * 7] * 2, []),
    ],
)
def test_a2a3_compares_whole_repeats_whatever_the_mask(arch, form, expected, found):
    m = ex.Machine(arch)
    bits = ub(m, [9] * 16, "uint8")
    m.compares(bits, ub(m, A, "float"), 9, "LT", *form)
    assert (bits.numpy().tolist(), codes(m, "warning")) == (expected, found)


def test_the_origin_of_a_byte_of_bits_names_both_inputs():
    m = ex.Machine()
    bits = m.alloc("UB", "bits", 32, "uint8")
    m.compare(bits, *(m.alloc("UB", name, 64, "float", values=1) for name in "ab"), "EQ", 64)
    assert "15 more elements of a and b" in repr(m.trace.origin(bits, 0))


def test_int32_is_compared_only_for_equality_on_a2a3():
    m = ex.Machine()
    with pytest.raises(ex.SimulationError, match="only with the mode EQ"):
        m.compares(ub(m, BITS), ub(m, A, "int32"), 1, "LT", 64)


@pytest.mark.parametrize(("dtype", "lanes"), [("half", 128), ("float", 64)])
@pytest.mark.parametrize("mode", [0, 1, 2])
def test_select_takes_only_the_chosen_input(dtype, lanes, mode):
    m = ex.Machine()
    a, b, y = ub(m, A, dtype, "a"), ub(m, B + 10, dtype, "b"), m.alloc("UB", "y", 300, dtype)
    m.select(y, ub(m, BITS).view("uint64"), a, -1 if mode == 1 else b, mode, 300)
    chosen = [bit(BITS, i if mode else i % lanes) for i in range(300)]
    others = [-1] * 300 if mode == 1 else B + 10
    assert y.numpy().tolist() == [A[i] if chosen[i] else others[i] for i in range(300)]
    for i in range(0, 300, 23):
        assert sources(m, y, i) == ([f"a[{i}]"] if chosen[i] else [f"b[{i}]"] * (mode != 1))


def test_select_with_strides_and_a_mask_in_place():
    m = ex.Machine()
    a, b = ub(m, A, "float"), ub(m, B + 10, "float")
    m.select(a, ub(m, BITS), a, b, "VSEL_TENSOR_TENSOR_MODE", 20, 3, (1, 1, 2, 16, 16, 1))
    expected = A.copy()
    for repeat, lane in np.ndindex(3, 20):
        if not bit(BITS, 64 * repeat + lane):
            expected[128 * repeat + lane] = B[8 * repeat + lane // 8 * 16 + lane % 8] + 10
    assert a.numpy().tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("last_bits", "cause"), [(255, None), (254, "never[72]"), (None, "bits[9]")]
)
def test_an_input_that_is_not_chosen_may_be_unwritten(last_bits, cause):
    m = ex.Machine()
    bits, never = m.alloc("UB", "bits", 32, "uint8"), m.alloc("UB", "never", 80, "float")
    for index, value in enumerate([255] * 9 + [last_bits] * (last_bits is not None)):
        m.set_value(bits, index, value)
    y = ub(m, A[:80], "float")
    m.select(y, bits, y, never if last_bits else 0, count=80)
    m.data_copy(m.gm("out", shape=80, dtype="float"), y, 80)
    assert [cause in each.message for each in m.trace.findings] == [True] * bool(cause)


def test_a_count_rounded_up_for_compare_raises_no_alarm():
    m = ex.Machine()
    x, bits = m.alloc("UB", "x", 64, "float"), m.alloc("UB", "bits", 32, "uint8")
    m.create_vec_index(x, -5, 13)
    m.compares(bits, x, 0, "GT", 64)
    m.select(x, bits, x, 0, count=13)
    assert (m.get_value(x, 12), m.trace.findings) == (7, [])


@pytest.mark.parametrize("dtype", ["half", "float"])
def test_gather(dtype):
    m, indices = ex.Machine(), np.random.default_rng(3).integers(0, 500, 300)
    x, y = ub(m, range(512), dtype), ub(m, [-1] * 512, dtype, "y")
    size, lanes = x.dtype.itemsize, 256 // x.dtype.itemsize
    offsets = ub(m, indices * size, "uint32", "offsets")
    m.gather(y, x, offsets, 2 * size, 5, 2, 16)
    expected = np.full(512, -1)
    for repeat, lane in np.ndindex(2, 5):
        expected[2 * lanes * repeat + lane] = indices[lanes * repeat + lane] + 2
    assert y.numpy().tolist() == expected.tolist()
    m.gather(y, x, offsets, 0, 300)
    assert y.numpy()[:300].tolist() == indices.tolist()
    assert sources(m, y, 200) == [f"x[{indices[200]}]", "offsets[200]"]
    assert str(m.trace.instructions[-1]) == "Gather(y, x, offsets, 0, 300)"
    assert m.trace.findings == []


@pytest.mark.parametrize(
    ("offset", "code"), [(6, "alignment"), (256, "bounds"), (2**32 - 4, "bounds")]
)
def test_a_bad_offset_is_named(offset, code):
    m = ex.Machine(strict=False)
    x, y = ub(m, range(64), "float"), m.alloc("UB", "y", 8, "float")
    m.gather(y, x, ub(m, [0, 4, offset, 8], "uint32", "offsets"), 0, 4)
    assert codes(m, "error") == [code]
    assert f"offsets[2] leads to byte {offset:,}" in m.trace.findings[0].message


def test_gather_reads_only_what_its_offsets_name():
    m = ex.Machine(sync="flags")
    x, y = ub(m, range(24), "float"), m.alloc("UB", "y", 8, "float")
    m.data_copy(x[8], m.gm("late", range(8), "float"), 8)
    m.gather(y, x, ub(m, [0, 92], "uint32"), 0, 2)
    with pytest.raises(ex.SimulationError, match="hazard"):
        m.gather(y, x, ub(m, [0, 40], "uint32"), 0, 2)


def test_gather_refuses_to_work_in_place_and_warns_of_writing_twice():
    m = ex.Machine(strict=False)
    x, offsets = ub(m, range(64), "float"), ub(m, [0] * 128, "uint32")
    m.gather(x, x, offsets, 0, 8)
    m.gather(x[32], x, offsets, 0, 8, 2, 0)
    assert (codes(m, "error"), codes(m, "warning")) == (["overlap"], ["overlap"])


def test_gatherb():
    m, blocks = ex.Machine(), np.random.default_rng(4).integers(0, 32, 16)
    x, y = ub(m, range(512), "uint16"), ub(m, [0] * 512, "uint16")
    m.gatherb(y, x, ub(m, blocks * 32, "uint32"), 2, (2, 16))
    assert np.array_equal(y.numpy().reshape(32, 16)[::2], x.numpy().reshape(32, 16)[blocks])


@pytest.mark.parametrize(
    ("pattern", "first", "step"),
    [(1, 0, 2), (2, 1, 2), (3, 0, 4), (4, 1, 4), (5, 2, 4), (6, 3, 4), (7, 0, 1)],
)
def test_gather_mask_packs_in_place_by_a_fixed_pattern(pattern, first, step):
    m = ex.Machine()
    x, expected = ub(m, range(512), "half"), list(range(first, 512, step))
    assert m.gather_mask(x, x, pattern, False, 0, (1, 4, 8, 0)) == len(expected)
    assert (x.numpy()[: len(expected)].tolist(), m.trace.findings) == (expected, [])


def test_gather_mask_by_a_tensor_in_counter_mode():
    m = ex.Machine()
    x, y = ub(m, range(512), "float"), m.alloc("UB", "y", 140, "float")
    count = m.gather_mask(y, x, ub(m, BITS, name="bits").view("uint32"), True, 70, (2, 2, 20, 1))
    kept = [(r, i) for r, i in np.ndindex(2, 70) if bit(BITS, 256 * r + i)]
    assert y.numpy()[:count].tolist() == [160 * r + i // 8 * 16 + i % 8 for r, i in kept]
    assert sources(m, y, count - 1)[0] == f"x[{int(y.numpy()[count - 1])}]"
    with pytest.raises(ex.SimulationError, match="earlier repeat wrote"):
        m.gather_mask(x[64], x, 7, False, 0, (1, 2, 8, 0))


@pytest.mark.parametrize("dtype", ["int16", "half", "int32", "float"])
def test_sequences(dtype):
    m = ex.Machine()
    y = ub(m, [0] * 300, dtype)
    lanes, per_block = 256 // y.dtype.itemsize, 32 // y.dtype.itemsize
    m.create_vec_index(y, 5, 20, 2, 2, 8)
    expected = [0] * 300
    for repeat, lane in np.ndindex(2, 20):
        place = lanes * repeat + lane // per_block * 2 * per_block + lane % per_block
        expected[place] = 5 + lanes * repeat + lane
    assert y.numpy().tolist() == expected
    m.create_vec_index(y, -7, 300)
    assert y.numpy().tolist() == list(range(-7, 293))
    m.arith_progression(y, 2, 3, 300)
    assert y.numpy().tolist() == list(range(2, 902, 3))


def test_transpose():
    m, values = ex.Machine(), np.arange(512)
    x, y = ub(m, values, "half"), m.alloc("UB", "y", 512, "half")
    tmp = m.alloc("UB", "tmp", 9 * 512, "uint8")
    m.transpose(y, x, tmp, (2, 4, 8, 8, "TRANSPOSE_NCHW2NHWC"))
    assert np.array_equal(y.numpy(), values.reshape(2, 4, 8, 8).transpose(0, 2, 3, 1).ravel())
    m.transpose(x, y, tmp, ex.params.TransposeParamsExt(2, 4, 8, 8, "NHWC2NCHW"))
    assert np.array_equal(x.numpy(), values)
    m.transpose(x, x)
    assert np.array_equal(x.numpy()[:256], values[:256].reshape(16, 16).T.ravel())
    assert m.trace.findings == []
    with pytest.raises(ex.SimulationError, match="past the end of tmp"):
        m.transpose(y, x, tmp, (1, 8, 8, 8, "NCHW2NHWC"))


@pytest.mark.parametrize("dtype", ["half", "float"])
def test_trans_data_to_5hd_transposes_rows_that_lie_anywhere(dtype):
    m, rows = ex.Machine(), [3, 0, 17, *range(4, 17)]
    values = np.arange(18 * 32).reshape(18, 32)
    x, y = ub(m, values.ravel(), dtype), m.alloc("UB", "y", 512, dtype)
    per_block = 32 // x.dtype.itemsize
    lists = [y[per_block * i] for i in range(16)], [x[32 * row] for row in rows]
    m.trans_data_to_5hd(*lists, (False, False, 32 // per_block, 16, 1))
    assert np.array_equal(y.numpy().reshape(32, 16), values[rows].T)
    assert (sources(m, y, 16 * 20 + 2), m.trace.findings) == ([f"x[{17 * 32 + 20}]"], [])


def test_trans_data_to_5hd_of_bytes_uses_half_blocks_and_one_repeat_starts_a_stride_in():
    m, values = ex.Machine(), np.random.default_rng(5).integers(0, 99, (17, 32))
    x, y = ub(m, values.ravel(), "int8"), ub(m, [-1] * 512, "int8")
    lists = ([each[32 * i] for i in range(16)] for each in (y, x))
    m.trans_data_to_5hd(*lists, ex.params.TransDataTo5HDParams(False, True, 1, 0, 1))
    assert np.array_equal(
        y.numpy().reshape(16, 32), np.c_[values[1:, 16:].T, np.full((16, 16), -1)]
    )
