import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.engine.memory import WRITTEN
from explorer.kernels.rows import softmax
from tests.helpers import brcb_machine


def leaves(origin):
    return {(leaf.kind, leaf.name, leaf.index) for leaf in origin.leaves()}


@pytest.mark.parametrize("arch", ["A2A3", "Ascend310P"])
def test_an_element_leads_back_to_gm(arch):
    m = ex.Machine(arch)
    x = m.gm("x", np.arange(1, 17, dtype=np.float16))
    src, dst = m.alloc("UB", "src", 16, "half"), m.alloc("UB", "dst", 256, "half")
    m.data_copy(src, x, 16)
    m.brcb(dst, src, 2)
    for index in (37, 165):
        chain = [link for link in m.trace.origin(dst, index).chain() if link.name != "scratch"]
        assert [(link.name, link.index) for link in chain] == [
            ("dst", index),
            ("src", index // 16),
            ("x", index // 16),
        ]
        assert {link.value for link in chain} == {index // 16 + 1}
    assert m.trace.origin(dst, 37, after=0).kind == "unwritten"


def test_a_softmax_value_depends_on_its_own_row_alone():
    run = softmax(np.random.default_rng(0).normal(size=(5, 70)))
    origin = run.trace.origin(run.result, (3, 9))
    assert leaves(origin) == {("input", "x", 3 * 70 + column) for column in range(70)}
    assert origin.value == run.output[3, 9]
    division = origin.sources[0]
    assert division.value == division.sources[0].value / division.sources[1].value
    assert "more elements of" in repr(origin)


blocks = st.integers(0, 15)
steps = st.tuples(st.sampled_from(["add", "brcb", "copy", "duplicate"]), blocks, blocks, blocks)


@settings(max_examples=60)
@given(st.lists(steps, max_size=8), st.integers(0, 255))
def test_leaves_against_sets_carried_forward(script, index):
    m = ex.Machine(strict=False)
    t = m.alloc("UB", "t", 256, "int32")
    m.data_copy(t, m.gm("x", range(128), "int32"), 128)
    made_of = [{("input", "x", i) if i < 128 else ("unwritten", "t", i)} for i in range(256)]
    for name, *starts in script:
        to, a, b = (8 * start for start in starts)
        if name == "add":
            m.add(t[to], t[a], t[b], 20, 2, (1, 1, 0, 3, 8, 1))
            for r in range(2):
                made = [made_of[a + 64 * r + i] | made_of[b + 8 * r + i % 8] for i in range(20)]
                made_of[to + 24 * r : to + 24 * r + 20] = made
        elif name == "brcb":
            m.brcb(t[to], t[a], 1)
            made_of[to : to + 64] = [made_of[a + i // 8] for i in range(64)]
        elif name == "copy":
            m.data_copy(t[to], t[a], 16)
            made_of[to : to + 16] = made_of[a : a + 16]
        else:
            m.duplicate(t[to], 5, 3)
            made_of[to : to + 3] = [{("constant", "t", to + i)} for i in range(3)]
    origin = m.trace.origin(t, index)
    assert (leaves(origin), origin.value or 0) == (made_of[index], t.numpy()[index])
    m.get_value(t, index)
    unwritten = any(kind == "unwritten" for kind, _, _ in made_of[index])
    assert origin.is_real != unwritten
    assert (m.trace.memory["UB", 0].validity[4 * index] != WRITTEN) == unwritten


def test_a_reinterpreted_element_has_a_part_from_each_writer():
    m = ex.Machine()
    halves = m.alloc("UB", "halves", 16, "uint16")
    m.set_value(halves, 0, 7)
    origin = m.trace.origin(halves.view("uint32"), 0)
    assert (origin.value, origin.is_real) == (7, False)
    assert leaves(origin) == {("constant", "halves", 0), ("unwritten", "halves", 1)}


def test_reused_memory_does_not_lead_to_its_last_owner():
    m, dst, src = brcb_machine()
    m.brcb(dst, src, 2)
    m.free(dst)
    assert m.trace.origin(m.alloc("UB", "later", 256, "half"), 3).kind == "unwritten"
    with pytest.raises(ex.ExplorerError, match="at most 15"):
        m.trace.origin(src, 16)


def test_a_long_chain_needs_no_recursion():
    m = ex.Machine()
    t = m.alloc("UB", "t", 8, "int32", values=0)
    for _ in range(1500):
        m.adds(t, t, 1, 8)
    assert [link.value for link in m.trace.origin(t, 0).chain()] == list(range(1500, -1, -1))
