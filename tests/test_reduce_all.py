"""Reductions over pairs and over whole tensors."""

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes
from tests.test_lane_logic import ub

VALUES = np.random.default_rng(0).integers(-9, 10, 9000)


def operands(m, values, dtype="float", tmp_count=512):
    y, tmp = m.alloc("UB", "y", 2, dtype), m.alloc("UB", "tmp", tmp_count, dtype)
    return y, ub(m, values, dtype), tmp


@pytest.mark.parametrize("arch", ["A2A3", "A5", "Ascend310P"])
@pytest.mark.parametrize(("dtype", "bits"), [("half", "uint16"), ("float", "uint32")])
@pytest.mark.parametrize("count", [1, 64, 100, 256, 300, 9000])
def test_counted(arch, dtype, bits, count):
    m, values = ex.Machine(arch), VALUES[:count].copy()
    values[-1], values[count * 2 // 3] = -20, 20
    y, x, tmp = operands(m, values, dtype)
    m.reduce_sum(y, x, tmp, count)
    assert y.numpy()[0] == values.sum()
    for reduce, index in ((m.reduce_max, values.argmax()), (m.reduce_min, values.argmin())):
        reduce(y, x, tmp, count, True)
        assert (y.numpy()[0], y.view(bits).numpy()[1]) == (values[index], index)
    assert m.trace.findings == []


@pytest.mark.parametrize("arch", ["A2A3", "A5"])
@pytest.mark.parametrize(("repeats", "stride"), [(1, 8), (5, 11), (300, 2)])
def test_masked(arch, repeats, stride):
    m = ex.Machine(arch)
    y, x, tmp = operands(m, VALUES, tmp_count=1024)
    indices = [8 * stride * repeat + lane for repeat in range(repeats) for lane in (1, 4, 9)]
    m.reduce_sum(y, x, tmp, [0b1000010010, 0], repeats, stride)
    assert y.numpy()[0] == sum(VALUES[indices])
    leaves = {each.element() for each in m.trace.origin(y, 0) if not each.sources}
    assert leaves == {f"x[{index}]" for index in indices}
    m.reduce_max(y, x, tmp, [0b1000010010, 0], repeats, stride, cal_index=True)
    assert y.view("uint32").numpy()[1] == max(indices, key=lambda index: VALUES[index])


def test_a2a3_adds_repeats_in_order_with_a_count_and_as_a_tree_with_a_mask():
    m, values = ex.Machine(), np.zeros(512)
    values[::128] = 2048, 1, 1, 1
    y, x, tmp = operands(m, values, "half")
    m.reduce_sum(y, x, tmp, 512)
    assert y.numpy()[0] == m.get_acc_val("half") == 2048
    m.reduce_sum(y, x, tmp, 128, 4, 8)
    assert y.numpy()[0] == 2050


def test_one_tensor_may_be_dst_src_and_tmp():
    m = ex.Machine()
    for reduce, rule in ((m.reduce_max, max), (m.reduce_sum, sum)):
        x = ub(m, VALUES[:300], "float")
        reduce(x, x, x, 300)
        assert m.get_value(x, 0) == rule(VALUES[:300])
    assert m.trace.findings == []


@pytest.mark.parametrize(
    ("name", "last", "needed"), [("sum", (), 0), ("max", (), 16), ("max", (True,), 18)]
)
def test_the_room_that_tmp_needs(name, last, needed):
    for count, expected in [(needed, []), (needed - 1, ["bounds"])][: 1 + bool(needed)]:
        m = ex.Machine(strict=False)
        getattr(m, f"reduce_{name}")(*operands(m, VALUES, tmp_count=count), 520, *last)
        assert codes(m, "error") == expected


def test_it_ends_with_flags_for_the_scalar_unit_and_for_copies_out():
    m = ex.Machine(sync="manual")
    y, x, tmp = operands(m, VALUES)
    m.reduce_sum(y, x, tmp, 100)
    assert m.get_value(y, 0) == sum(VALUES[:100])
    m.data_copy_pad(m.gm("out", shape=1, dtype="float"), y, (1, 4, 0, 0))
    assert m.trace.findings == []


def test_an_unwritten_element_spoils_the_sum_in_the_register():
    m = ex.Machine()
    x = m.alloc("UB", "x", 200, "float")
    m.duplicate(x, 1, 150)
    m.reduce_sum(x, x, x, 151)
    m.get_acc_val()
    assert codes(m, "warning") == ["uninitialized"]
    assert "x[150]" in m.trace.findings[0].message


@pytest.mark.parametrize(("arch", "masked"), [("A2A3", 99), ("A5", 0)])
def test_pair_reduce_sum(arch, masked):
    m = ex.Machine(arch)
    x, y = ub(m, VALUES, "float"), ub(m, [99] * 64, "float")
    m.pair_reduce_sum(y, x, 2, 5, 1, 1, 8)
    for row, result in zip(VALUES[:128].reshape(2, 64), y.numpy().reshape(2, 32), strict=True):
        assert result.tolist() == [row[0] + row[1], row[2] + row[3], row[4], *[masked] * 29]


def test_repeat_reduce_sum():
    m = ex.Machine()
    x, y = ub(m, VALUES, "float"), ub(m, [0] * 6, "float")
    m.repeat_reduce_sum(y, x, 3, 10, 0, 1, 2, 4)
    assert y.numpy()[::2].tolist() == [sum(VALUES[32 * r : 32 * r + 10]) for r in range(3)]
