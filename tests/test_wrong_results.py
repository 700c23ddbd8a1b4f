"""Programs whose every access is legal, and whose result is wrong: reports, with their repairs."""

import ml_dtypes
import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes

ROWS = np.float32([[1], [2], [4], [8]]) * np.linspace(0, 1, 32, dtype="float32")
QUANTIZED = np.rint((ROWS * (127 / ROWS.max(axis=1, keepdims=True))).astype("half")).astype("int8")
TILES = np.concatenate([np.full(512, 9), np.arange(128)]).astype("float32")
INFINITIES = np.array([np.inf, -np.inf, *range(14)], ml_dtypes.bfloat16)


def counter_mode_left_on(m, repaired):
    def fill(tensor):
        m.set_mask_count()
        m.duplicate(tensor, 0, mask=24)
        if repaired:
            m.set_mask_norm()
            m.reset_mask()

    x, y = m.alloc("UB", "x", 128, "half", values=range(128)), m.alloc("UB", "y", 128, "float")
    fill(m.alloc("UB", "pad", 24, "float"))
    m.cast(y, x, "NONE", 64, 2, (1, 1, 8, 4))
    m.set_flag("V_MTE3")
    m.wait_flag("V_MTE3")
    m.data_copy(m.gm("out", shape=128, dtype="float"), y, 128)
    return np.arange(128)


def load_into_vecout(m, repaired):
    x, out = m.gm("x", range(64), "float"), m.gm("out", shape=64, dtype="float")
    loads = m.queue("VECIN" if repaired else "VECOUT", "loads", 64, "float")
    stores = m.queue("VECOUT", "stores", 64, "float")
    m.data_copy(tile := loads.alloc(), x, 64)
    loads.enqueue(tile)
    m.muls(result := stores.alloc(), loads.dequeue(), 2, 64)
    stores.enqueue(result)
    m.data_copy(out, stores.dequeue(), 64)
    return 2 * np.arange(64)


def first_rows_scales(m, repaired):
    x = m.alloc("UB", "x", 128, "float", values=ROWS)
    maxima = m.alloc("UB", "maxima", 8, "float")
    halves, y = m.alloc("UB", "halves", 128, "half"), m.alloc("UB", "y", 128, "int8")
    out = m.gm("out", shape=(4, 32), dtype="int8")
    m.whole_reduce_max(maxima, x, mask=32, repeat=4, strides=(1, 1, 4), order="ONLY_VALUE")
    for start in (0, 2):
        for row in range(start, start + 2):
            largest = m.get_value(maxima, row if repaired else row - start)
            scale = 127 / largest
            m.muls(x[32 * row], x[32 * row], scale, 32)
            m.cast(halves[32 * row], x[32 * row], "NONE", 32)
            m.cast(y[32 * row], halves[32 * row], "RINT", 32)
            m.set_flag("V_MTE3")
            m.wait_flag("V_MTE3")
            m.data_copy(out[32 * row], y[32 * row], 32)
    return QUANTIZED


def tail_from_a_reused_buffer(m, repaired, in_queue=True, widths=(256, 64)):
    """Each tile has two column blocks, side by side in its buffer. Their sum goes out."""
    x, out = m.gm("x", TILES), m.gm("out", shape=sum(widths), dtype="float")
    loads, own = m.queue("VECIN", "loads", 512, "float"), m.alloc("UB", "own", 512, "float")
    stores = m.queue("VECOUT", "stores", 256, "float")
    for index, width in enumerate(widths):
        tile = loads.alloc() if in_queue else own
        m.data_copy(tile, x[512 * index], (2, width // 8, 0, (256 - width) // 8))
        if in_queue:
            loads.enqueue(tile)
            loads.dequeue()
        second = 256 if repaired or width == 256 else 128
        m.add(result := stores.alloc(), tile, tile[second], width)
        if in_queue:
            loads.free(tile)
        stores.enqueue(result)
        m.data_copy(out[256 * index], stores.dequeue(), width)
        stores.free(result)
    return np.concatenate([np.full(256, 18), 64 + 2 * np.arange(64)])


def bfloat16_moved_by_muls(m, repaired):
    """The infinities of bfloat16 are NaNs as float16, and a NaN's bits are not kept."""
    x = m.alloc("UB", "x", 16, "bfloat16", values=INFINITIES)
    y = m.alloc("UB", "y", 16, "bfloat16")
    if repaired:
        m.copy(y, x, mask=16, repeat=1)
    else:
        m.muls(y.view("half"), x.view("half"), 1, 16)
    m.set_flag("V_MTE3")
    m.wait_flag("V_MTE3")
    m.data_copy(m.gm("out", shape=16, dtype="bfloat16"), y, 16)
    return INFINITIES


# The codes of each, and what its findings must say.
DIAGNOSES = {
    counter_mode_left_on: (["state"], ["SetMaskCount turned counter mode on", "64 of 128"]),
    load_into_vecout: (["hazard"], ["loads is a queue at VECOUT", "Load into a queue at VECIN"]),
    first_rows_scales: ([], []),
    tail_from_a_reused_buffer: (["stale"], ["256 bytes", "out[256]", "[128]", "queue loads"]),
    bfloat16_moved_by_muls: ([], []),
}
each_case = pytest.mark.parametrize("case", DIAGNOSES, ids=lambda case: case.__name__)


def ran(case, repaired, sync="compiler", **options):
    m = ex.Machine(strict=False, sync=sync)
    return m, case(m, repaired, **options)


def assert_diagnosis(trace, case):
    expected_codes, facts = DIAGNOSES[case]
    assert [each.code for each in trace.findings] == expected_codes
    assert [fact for fact in facts if fact not in repr(trace.findings)] == []


def assert_blames_the_first_rows_scale(trace):
    origin = trace.origin(trace.tensor("out"), 2 * 32 + 31)
    assert [link.sources[0].value for link in origin if link.is_saturated] == [508]
    assert "saturated: 508.0 does not fit in int8" in repr(origin)
    (scalar,) = [link for link in origin if link.kind == "scalar"]
    assert not scalar.is_matched_by_value
    assert [(each.element(), each.value) for each in scalar.sources] == [("maxima[0]", 1)]


def assert_blames_the_muls(trace):
    d = ex.diff(trace, "out", INFINITIES)
    assert (d.count, d.values_text(0)) == (2, "out[0] is nan, not inf.")
    assert "y[0] = nan: written by Muls" in repr(d.origin)


def test_a_diff_finds_the_infinities_that_muls_lost():
    assert_blames_the_muls(ran(bfloat16_moved_by_muls, repaired=False)[0].trace)


@each_case
def test_the_diagnosis_survives_saving(case, tmp_path):
    m, _ = ran(case, repaired=False)
    assert_diagnosis(m.trace, case)
    assert_diagnosis(ex.load(ex.save(m, tmp_path / "a.trace")), case)


@each_case
def test_the_repair_is_clean_and_right(case):
    m, expected = ran(case, repaired=True)
    out = m.trace.tensor("out")
    assert m.trace.findings == []
    np.testing.assert_array_equal(out.numpy(), expected)
    assert not any(link.is_saturated or link.refill for link in m.trace.origin(out, -1))


def test_an_origin_has_the_saturation_and_the_scalar(tmp_path):
    m, _ = ran(first_rows_scales, repaired=False)
    assert_blames_the_first_rows_scale(m.trace)
    assert_blames_the_first_rows_scale(ex.load(ex.save(m, tmp_path / "a.trace")))


@pytest.mark.parametrize("in_queue", [True, False])
def test_an_origin_shows_that_an_earlier_tile_wrote_it(in_queue):
    m, _ = ran(tail_from_a_reused_buffer, False, "auto", in_queue=in_queue)
    assert codes(m) == ["stale"] * in_queue
    origin = m.trace.origin(m.trace.tensor("out"), 256)
    assert [(link.index, link.value) for link in origin if link.refill] == [(128, 9)]
    assert "for an earlier tile" in repr(origin)


def test_the_same_tail_in_a_fresh_buffer_is_uninitialized():
    m, _ = ran(tail_from_a_reused_buffer, False, widths=(64,))
    assert codes(m) == ["uninitialized"]


def second_loan(m):
    """Its first 8 elements are this loan's, the next 8 are stale, and the last 8 unwritten."""
    queue = m.queue("VECOUT", "queue", 24, "float")
    m.duplicate(tile := queue.alloc(), 1, 16)
    queue.free(tile)
    m.duplicate(tile := queue.alloc(), 2, 8)
    return tile


@pytest.mark.parametrize(("count", "expected"), [(8, []), (16, ["stale"]), (24, ["uninitialized"])])
def test_stale_bytes_may_be_computed_with_until_they_reach_gm(count, expected):
    m = ex.Machine()
    tile = second_loan(m)
    m.adds(tile, tile, 1, 24)
    m.data_copy(m.gm("out", shape=24, dtype="float"), tile, count)
    assert codes(m) == expected


def test_a_stale_element_that_the_scalar_unit_reads():
    m = ex.Machine()
    assert m.get_value(second_loan(m), 9) == 1
    assert "queue[9], which Duplicate wrote" in m.trace.findings[0].message


def test_a_sum_of_stale_and_unwritten_elements_blames_the_unwritten_one():
    m = ex.Machine()
    total = m.alloc("UB", "total", 8, "float")
    m.whole_reduce_sum(total, second_loan(m), mask=24, repeat=1)
    m.get_value(total, 0)
    assert codes(m) == ["uninitialized"]
    assert "queue[16]" in m.trace.findings[0].message


def test_an_atomic_store_to_unwritten_gm_is_told_to_fill_it():
    m = ex.Machine()
    m.set_atomic_add("float")
    m.data_copy(m.gm("y", shape=8, dtype="float"), m.alloc("UB", "x", 8, "float", values=1), 8)
    assert "Fill y first" in m.trace.findings[0].hint


def test_a_store_from_a_vecin_queue_names_its_position():
    m = ex.Machine(strict=False, sync="compiler")
    m.duplicate(tile := m.queue("VECIN", "loads", 8, "float").alloc(), 1, 8)
    m.data_copy(m.gm("out", shape=8, dtype="float"), tile, 8)
    assert "loads is a queue at VECIN" in m.trace.findings[0].hint


@pytest.mark.parametrize(
    ("source", "value", "target", "mode", "is_saturated"),
    [
        ("half", 127.25, "int8", "RINT", False),
        ("half", 127.25, "int8", "CEIL", True),
        ("half", 127.75, "int8", "RINT", True),
        ("half", -128, "int8", "RINT", False),
        ("half", -3, "uint8", "RINT", True),
        ("half", np.nan, "int8", "RINT", False),
        ("float", 65504, "half", "NONE", False),
    ],
)
def test_a_cast_saturates_only_beyond_its_limit(source, value, target, mode, is_saturated):
    m = ex.Machine()
    y = m.alloc("UB", "y", 32, target)
    m.cast(y, m.alloc("UB", "x", 32, source, values=value), mode, 32)
    assert m.trace.origin(y, 0).is_saturated == is_saturated


def test_either_half_of_a_byte_of_int4_may_saturate():
    m = ex.Machine()
    packed = m.alloc("UB", "packed", 32, "uint8")
    m.cast_to_int4(packed, m.alloc("UB", "x", 6, "half", values=[7.4, -8, 0, 9, -20, 0]), "RINT", 6)
    assert [m.trace.origin(packed, i).is_saturated for i in range(3)] == [False, True, True]
    assert "saturated: 9.0 does not fit in int4" in repr(m.trace.origin(packed, 1))


def test_an_origin_says_where_a_real_number_was_too_large_for_a_cast():
    m = ex.Machine()
    y = m.alloc("UB", "y", 32, "half")
    m.cast(y, m.alloc("UB", "x", 32, "float", values=70_000), "NONE", 32)
    assert "70000.0 does not fit in float16" in repr(m.trace.origin(y, 0))


def test_a_scalar_is_followed_only_where_its_source_is_known():
    m = ex.Machine()
    table = m.alloc("UB", "table", 8, "float", values=[3, 5, 7, 7, 32, 9, 0, 0])
    y = m.alloc("UB", "y", 32, "float")

    def followed():
        scalars = m.trace.origin(y, 0).sources
        return [(each.sources[0].index, each.is_matched_by_value) for each in scalars]

    def fill(number):
        m.duplicate(y, number, 32)

    three = m.get_value(table, 0)
    five = m.get_value(table, 1)
    m.duplicate(y, three * five, 32)
    assert followed() == [(0, False), (1, False)]
    m.duplicate(y, 2 * m.get_value(table, 5), 32)
    assert followed() == [(5, False)]
    m.duplicate(y, 5, 32)
    assert followed() == []
    five = 5.0
    m.duplicate(y, five, 32)
    assert followed() == []
    count = int(m.get_value(table, 4))
    m.duplicate(y, 32.0, count)
    assert followed() == []
    fill(three)
    assert followed() == [(0, True)]
    fill(max(m.get_value(table, 2), m.get_value(table, 3)))
    assert followed() == []
