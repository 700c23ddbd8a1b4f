"""The cache and the quick ways to run a call change nothing but the time."""

import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.engine.memory import WRITTEN, Memory
from explorer.engine.moves import schedule
from explorer.engine.pattern import Pattern
from tests import programs
from tests.helpers import codes, facts, python_calls


@settings(max_examples=250)
@given(programs.scripts)
def test_the_cache_never_changes_a_result(script):
    ways = (lambda m: None, lambda m: m.trace.instructions.plans.clear())
    cached, afresh = (facts(programs.run(script, each).trace) for each in ways)
    assert cached == afresh


@settings(max_examples=300)
@given(programs.scripts)
def test_memory_is_what_running_each_repeat_in_turn_leaves(script):
    trace, plain = programs.run(script).trace, Memory()
    for event in trace.lifetimes:
        if event.begins:
            event.allocation.initialize(plain)
    for instruction in trace.instructions:
        for move, repeat in schedule(instruction.moves):
            move.run(plain, repeat)
    for place in trace.memory:
        ours, theirs = (memory[place].span(0, 2**16) for memory in (trace.memory, plain))
        # Which NaN a sum of two gives is up to NumPy's loops.
        dtype = script[2]
        assert np.array_equal(ours.values.view(dtype), theirs.values.view(dtype), equal_nan=True)
        assert np.array_equal(ours.validity == WRITTEN, theirs.validity == WRITTEN)


@given(
    st.tuples(
        *(st.integers(least, 4) for least in (0, 1, 1)),
        st.integers(0, 16),
        st.integers(1, 4),
        st.integers(0, 5),
    ),
    st.none() | st.integers(1, 16) | st.lists(st.booleans(), min_size=16, max_size=16),
)
def test_a_simplified_pattern_has_the_same_bytes_in_the_same_order(fields, mask):
    def addresses(p):
        row = [b * p.burst_stride + i for b in range(p.bursts) for i in range(p.width)]
        row = [at for n, at in enumerate(row) if p.mask is None or p.mask[n]]
        return [p.base + r * p.repeat_stride + at for r in range(p.repeats) for at in row]

    pattern = Pattern(*fields)
    if mask is not None:
        bits = mask if isinstance(mask, list) else [n < mask for n in range(16)]
        pattern = pattern._replace(mask=bytes([True, *bits[1 : pattern.row_bytes]]))
    assert addresses(pattern.simplified()) == addresses(pattern.trimmed()) == addresses(pattern)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(("name", "function"), [("add", np.add), ("sub", np.subtract)])
@pytest.mark.parametrize("lanes", [1, 40, 64])
def test_an_accumulation_rounds_after_every_repeat(dtype, name, function, lanes):
    rows = np.random.default_rng(0).normal(0, 100, (200, 256 // np.dtype(dtype).itemsize))
    m = ex.Machine()
    x = m.alloc("UB", "x", rows.size, dtype, values=rows)
    rows, total = x.numpy().reshape(rows.shape), x.numpy()[:lanes]
    getattr(m, name)(x, x[rows.shape[1]], x, lanes, 199, (1, 1, 1, 0, 8, 0))
    for row in rows[1:]:
        total = function(row[:lanes], total)
    assert x.numpy()[:lanes].tobytes() == total.tobytes()
    assert np.array_equal(x.numpy()[lanes:], rows.reshape(-1)[lanes:])


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("name", ["max", "min"])
@pytest.mark.parametrize("values", [(-3, 1, 2.5, np.inf), (0.0, -0.0), (1, 2, 3, 4, 5, np.nan)])
def test_a_running_extreme_is_that_of_one_call_for_each_row(dtype, name, values):
    lanes = 256 // np.dtype(dtype).itemsize
    rows = np.random.default_rng(0).choice(values, 4 * lanes)
    m = ex.Machine()
    x, y = (m.alloc("UB", each, rows.size, dtype, values=rows) for each in "xy")
    getattr(m, name)(x, x[lanes], x, 40, 3, (1, 1, 1, 0, 8, 0))
    for row in (1, 2, 3):
        getattr(m, name)(y, y[row * lanes], y, 40)
    assert x.numpy().tobytes() == y.numpy().tobytes() != rows.astype(dtype).tobytes()


@pytest.mark.parametrize("strides", [(0, 8, 0), (8, 8, 0), (0, 8, 8)])
def test_every_legal_accumulation_costs_a_few_calls_a_repeat(strides):
    m, values = ex.Machine(), np.random.default_rng(0).normal(0, 100, (2, 200, 64)).astype("f")
    total, x = (
        m.alloc("UB", n, 200 * 64, "float", values=v) for n, v in zip("tx", values, strict=True)
    )
    # The first call sets the mask, which is part of a plan's key, so the second is planned too.
    for _ in range(3):
        calls = python_calls(lambda: m.add(total, x, total, 64, 200, (1, 1, 1, *strides)))
        for repeat in range(200):
            to, first, second = (repeat * stride // 8 for stride in strides)
            values[0, to] = values[1, first] + values[0, second]
    assert np.array_equal(total.numpy(), values[0].ravel())
    assert calls < 3 * 200


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (lambda m, a, x, n: m.data_copy(a, x, n(64)), float),
        (lambda m, a, x, n: m.data_copy(a, x, (n(1), 8, 0, 0)), bool),
        (lambda m, a, x, n: m.data_copy_pad(x, a, (1, n(64), 0, 0)), float),
        (lambda m, a, x, n: m.abs(a, a, n(64)), float),
        (lambda m, a, x, n: m.abs(a, a, 64, 1, (n(1), 1, 8, 8)), bool),
        (lambda m, a, x, n: m.set_flag("MTE2_V", n(1)), bool),
    ],
)
def test_an_earlier_call_does_not_let_a_wrong_type_through(right, wrong):
    m = ex.Machine()
    a, x = m.alloc("UB", "a", 64, "float", values=1), m.gm("x", range(64), "float")
    right(m, a, x, int)
    with pytest.raises(ex.ExplorerError, match="whole number"):
        right(m, a, x, wrong)


def test_scalars_that_compare_equal_stay_apart():
    m = ex.Machine()
    a, wide = m.alloc("UB", "a", 16, "half"), m.alloc("UB", "wide", 16, "int32", values=1)
    for zero in (0.0, -0.0):
        m.duplicate(a, zero, 16)
        assert np.signbit(a.numpy()[0]) == np.signbit(zero)
        m.set_deq_scale(zero)
        m.cast(a, wide, "NONE", 16)
        assert np.signbit(a.numpy()[0]) == np.signbit(zero)


def test_one_plan_serves_every_address_core_and_scalar_and_survives_a_free():
    m = ex.Machine(cores=3)
    for step in range(30):
        core = m.core(step % 3)
        a = core.alloc("UB", "a", 512, "float", values=step)
        core.adds(a[8 * step], a[8 * step], step, 64)
        assert core.get_value(a, 8 * step) == 2 * step
        core.free(a)
    assert len(m.trace.instructions.plans) == 2


def test_a_plan_follows_the_cores_own_mask():
    m = ex.Machine(cores=2)
    tiles = [m.core(k).alloc("UB", "a", 64, "float", values=0) for k in range(2)]
    m.core(1).set_vector_mask(5)
    for k, tile in enumerate(tiles):
        m.core(k).adds(tile, tile, 1, repeat=1)
    assert [tile.numpy().sum() for tile in tiles] == [64, 5]


def test_a_record_holds_no_callable_and_no_memory():
    m = ex.Machine()
    a = m.alloc("UB", "a", 64, "float", values=1)
    m.muls(a, a, 3, 64)
    pending, kinds = [m.trace.instructions.records[0]], set()
    for each in pending:
        kinds.add(type(each).__name__)
        assert not callable(each)
        pending += each if isinstance(each, tuple) else []
        pending += [getattr(each, name) for name in getattr(each, "__dataclass_fields__", ())]
    assert "Allocation" in kinds
    assert not kinds & {"Memory", "Store", "Tensor", "Trace"}


@pytest.mark.parametrize("sync", ["auto", "flags"])
def test_a_trace_keeps_at_most_400_bytes_an_instruction(sync):
    m, count = ex.Machine(sync=sync), 2000
    x, y = m.gm("x", np.ones(8 * count, "f")), m.gm("y", np.ones(8 * count, "f"))
    a = m.alloc("UB", "a", 8 * count, "float", values=0)
    tracemalloc.start()
    for at in range(0, 8 * count, 8):
        m.data_copy(a[at : at + 8], x[at : at + 8], 8)
    m.pipe_barrier("ALL")
    for at in range(0, 8 * count, 8):
        m.muls(a[at : at + 8], a[at : at + 8], at, 8)
        m.add(a[at : at + 8], a[at : at + 8], a[at : at + 8], 8)
    m.pipe_barrier("ALL")
    for at in range(0, 8 * count, 8):
        m.data_copy(y[at : at + 8], a[at : at + 8], 8)
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert y.numpy()[-1] == 2 * (8 * count - 8)
    assert kept / len(m.trace.instructions) <= 400


def interleaved_copies(count):
    m = ex.Machine(sync="flags", strict=False)
    y, a = m.gm("y", shape=count * 512, dtype="float"), m.alloc("UB", "a", 512, "float", values=1)
    for i in range(count):
        m.data_copy(y[i * 8 :], a, (64, 1, 0, count - 1))
    assert (codes(m), y.numpy().sum()) == ([], y.size)
    m.data_copy(y[count * 8 * 63 + 8 * 7], a, 8)
    assert [finding.other for finding in m.trace.findings] == [7]


def test_interleaved_copies_cost_in_proportion_to_their_number():
    few, many = (python_calls(lambda k=k: interleaved_copies(k)) for k in (80, 800))
    assert many <= 10 * few


shapes = st.tuples(st.integers(1, 4), st.sampled_from([4, 8, 20]), st.sampled_from([0, 4, 12, 28]))


@settings(max_examples=200)
@given(
    st.lists(shapes, min_size=1, max_size=3),
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 60)), max_size=12),
)
def test_races_between_strided_copies_against_sets_of_bytes(kinds, steps):
    m = ex.Machine(sync="flags", strict=False)
    y, a = m.gm("y", shape=256, dtype="float"), m.alloc("UB", "a", 64, "float", values=1)
    unfinished, expected = {}, []
    for index, (kind, offset) in enumerate(steps):
        count, width, gap = kinds[kind % len(kinds)]
        with m.at("kernel.cpp", index):
            m.data_copy_pad(y[offset], a, (count, width, 0, gap))
        own = {
            4 * offset + burst * (width + gap) + i for burst in range(count) for i in range(width)
        }
        if earlier := [other for other, written in unfinished.items() if written & own]:
            expected.append((index, max(earlier)))
            unfinished.clear()  # The missing barrier now counts as present.
        unfinished[index] = own
    assert [(finding.instruction, finding.other) for finding in m.trace.findings] == expected
