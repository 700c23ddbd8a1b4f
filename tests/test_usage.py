"""`ex.usage`, against a loop over every byte."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.analysis.space import byte_sets


def figures(use):
    return use.nbytes, use.read_bytes, use.written_bytes, use.untouched_bytes


def lane_bytes(base, lanes, repeats, block_stride, repeat_stride):
    """The bytes of a float operand, from the manual's rule and not from the trace."""
    return {
        base + 32 * (repeat * repeat_stride + lane // 8 * block_stride) + 4 * (lane % 8) + byte
        for repeat in range(repeats)
        for lane in lanes
        for byte in range(4)
    }


STRIDES = st.tuples(st.integers(1, 2), st.integers(0, 2), st.integers(0, 17), st.integers(0, 17))
ACTIONS = st.one_of(
    st.tuples(st.just("alloc"), st.integers(1, 300), st.none() | st.integers(0, 40)),
    st.tuples(st.just("free"), st.integers(0, 9)),
    *[
        st.tuples(
            *(st.just("adds"), st.integers(0, 9), st.integers(0, 9), st.integers(0, 3)),
            *(st.integers(1, 2**64 - 1), st.integers(1, 3), STRIDES),
        )
    ]
    * 2,
)


@settings(max_examples=40)
@given(st.lists(ACTIONS, min_size=4, max_size=16))
def test_every_byte_of_every_tensor(actions):
    """With masks, strides, overruns, tensors placed over others, and addresses used again."""
    m, live, owned, read, written = ex.Machine(strict=False), [], {}, {}, {}
    for kind, *given_to_it in [("alloc", 200, None), *actions]:
        if kind == "alloc":
            count, block = given_to_it
            tensor = m.alloc("UB", f"t{len(owned)}", count, "float", block and 32 * block, values=1)
            live.append(tensor)
            owned[tensor.name] = set(range(tensor.address, tensor.end))
            read[tensor.name], written[tensor.name] = set(), set()
        elif kind == "free" and len(live) > 1:
            m.free(live.pop(given_to_it[0] % len(live)))
        elif kind == "adds":
            to, source, block, bits, repeats, strides = given_to_it
            dst, src = live[to % len(live)][8 * block], live[source % len(live)]
            m.adds(dst, src, 1, (bits, 0), repeats, strides)
            lanes = [lane for lane in range(64) if bits >> lane & 1]
            for name in (each.name for each in live):
                written[name] |= owned[name] & lane_bytes(
                    dst.address, lanes, repeats, *strides[::2]
                )
                read[name] |= owned[name] & lane_bytes(src.address, lanes, repeats, *strides[1::2])
    expected = {
        name: tuple(map(len, (own, read[name], written[name], own - read[name] - written[name])))
        for name, own in owned.items()
    }
    assert {name: figures(use) for name, use in ex.usage(m).items()} == expected


SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=5)


@settings(max_examples=50)
@given(SPANS, SPANS)
def test_sets_of_bytes(first, second):
    a, b = ({n for span in spans for n in range(*span)} for spans in (first, second))
    rest = byte_sets.without(byte_sets.of_spans(first), byte_sets.of_spans(second))
    assert [n for span in byte_sets.spans_of(rest) for n in range(*span)] == sorted(a - b)
    below = byte_sets.bytes_below(rest, np.arange(32))
    assert below.tolist() == [sum(n < limit for n in a - b) for limit in range(32)]


def queued(rounds):
    m = ex.Machine(sync="flags")
    x, gamma = m.gm("gamma", np.ones(64), "float"), m.queue("VECIN", "gamma", 256, "float", 2)
    for _ in range(rounds):
        tile = gamma.alloc()
        m.data_copy(tile, x, 64)
        gamma.enqueue(tile)
        gamma.free(gamma.dequeue())
    return m


@pytest.mark.parametrize(("rounds", "written"), [(0, 0), (1, 256), (2, 512), (5, 512)])
def test_a_queue_is_one_row_with_all_its_buffers(rounds, written, tmp_path):
    m = queued(rounds)
    for source in (m, ex.load(ex.save(m, tmp_path / "a.trace"))):
        usage = ex.usage(source)
        assert list(usage) == ["gamma"]
        assert figures(usage["gamma"]) == (2048, 0, written, 2048 - written)
        assert usage["gamma.1"].untouched_bytes == 1024 - written // 512 * 256


def test_a_tensor_that_a_loop_makes_again_is_one_row_wherever_it_lies():
    m = ex.Machine()
    for count, first in ((64, 0), (64, 16), (32, 8)):
        m.alloc("UB", f"pad{first}", 8, "float")
        tile = m.alloc("UB", "tile", count, "float")
        m.duplicate(tile[first], 0, 8)
        m.free(tile)
    assert figures(ex.usage(m)["tile"]) == (256, 0, 96, 160)


def test_tensors_with_one_name_at_one_time_add_up_but_shared_bytes_count_once():
    m = ex.Machine()
    for address, count in ((0, 64), (1024, 64), (128, 64)):
        m.duplicate(m.alloc("UB", "tile", count, "float", address), 0, 8)
    use = ex.usage(m)["tile"]
    assert (figures(use), len(use.parts)) == ((384 + 256, 0, 96, 544), 2)


def test_a_name_in_two_buffers_must_be_told_apart():
    m = ex.Machine()
    m.alloc("UB", "a", 16, "half"), m.alloc("L1", "a", 256, "half")
    usage = ex.usage(m)
    assert (usage["a (L1)"].nbytes, usage["a (UB)"].nbytes, usage.get("b")) == (512, 32, None)
    with pytest.raises(ex.ExplorerError, match=r"'a \(UB\)' or 'a \(L1\)'"):
        usage["a"]
    with pytest.raises(ex.ExplorerError, match="Unknown on-chip tensor 'zeta'"):
        usage["zeta"]


def test_the_busiest_core_is_the_one_that_moves_most_bytes():
    m = ex.Machine(cores=4)
    m.launch(lambda c: c.duplicate(c.alloc("UB", "t", 64, "float"), 0, (8, 16, 40, 8)[c.index]))
    assert (ex.usage(m).core, ex.usage(m)["t"].untouched_bytes) == (2, 96)
    assert ex.usage(m, core=1)["t"].untouched_bytes == 192
    with pytest.raises(ex.ExplorerError, match="core must be at most 3"):
        ex.usage(m, core=4)


def test_a_mixed_launch_shows_a_core_of_each_kind():
    m = ex.Machine(cores=3)
    m.launch(lambda c: c.alloc("L1" if c.index == 2 else "UB", f"t{c.index}", 64, "half"), (1, 2))
    assert (ex.usage(m).cores, list(ex.usage(m))) == ((0, 2), ["t0", "t2"])


def test_bytes_outside_every_tensor_and_errors_are_noted():
    m = ex.Machine(strict=False)
    m.duplicate(m.alloc("UB", "t", 8, "float"), 0, 24)
    text = repr(ex.usage(m))
    assert "an overrun: 64." in text
    assert "The run has errors." in text
    assert repr(ex.usage(ex.Machine())) == "No tensor is allocated on chip."


def test_a_temporary_buffer_comes_with_a_caution():
    m = ex.Machine()
    x, work = (m.alloc("UB", name, 256, "float", values=1) for name in ("x", "work"))
    assert "temporary" not in repr(ex.usage(m))
    m.reduce_sum(x, x, work, 256)
    assert "may use more of its temporary buffer" in repr(ex.usage(m))


def test_names_stay_text_in_the_table_and_the_file(tmp_path):
    m = ex.Machine()
    m.duplicate(m.alloc("UB", "=<b>张量", 64, "float"), 0, 8)
    usage = ex.usage(m)
    assert "224 (88%)" in repr(usage)
    assert "=&lt;b&gt;张量" in usage._repr_html_()
    with ex.export(usage, tmp_path / "usage.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["name"], row["nbytes"], row["untouched_bytes"]) == ("'=<b>张量", "256", "224")


def test_a_long_table_keeps_the_tensors_that_waste_most():
    m = ex.Machine()
    for index in range(60):
        m.alloc("UB", f"t{index}", 8 + 8 * (index == 59), "float")
    table = ex.usage(m).table()
    assert (len(table.rows), table.rows[-1][0]) == (40, "t59")


def test_with_nothing_on_chip_a_name_is_refused_for_that_reason():
    with pytest.raises(KeyError, match="No tensor is allocated on chip"):
        ex.usage(ex.Machine())["x"]
