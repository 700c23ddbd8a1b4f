"""Counter mode that was left on, and a mask of 0."""

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes

FULL = 2**64 - 1


@pytest.fixture
def m():
    return ex.Machine()


def operands(m):
    src = m.alloc("UB", "src", 256, "float", values=np.arange(256) + 1)
    return m.alloc("UB", "dst", 256, "float", values=0), src


def fill_in_counter_mode(m):
    m.set_mask_count()
    m.duplicate(m.alloc("UB", "pad", 24, "float"), 0, mask=24)


@pytest.mark.parametrize(
    ("stored", "form", "written"),
    [
        (None, {"mask": 64, "repeat": 2}, 64),
        (None, {"mask": [FULL, 0], "repeat": 1}, 0),
        (None, {"mask": [FULL, FULL], "repeat": 2}, 0),
        (64, {"repeat": 2}, 64),
        ("reset", {"repeat": 2}, 0),
    ],
)
def test_counter_mode_left_on_names_the_line_that_set_it(m, stored, form, written):
    dst, src = operands(m)
    fill_in_counter_mode(m)
    if stored:
        m.reset_mask() if stored == "reset" else m.set_vector_mask(stored)
    m.abs(dst, src, **form)
    (finding,) = m.trace.findings
    setter = m.trace.instructions[finding.other]
    assert (finding.code, finding.severity, setter.name) == ("state", "warning", "SetMaskCount")
    assert f"turned counter mode on at line {setter.line.number}, called from" in finding.message
    assert "18,446" not in str(finding)
    assert np.count_nonzero(dst.numpy()) == written


@pytest.mark.parametrize(
    ("count", "form"),
    [
        (150, {"repeat": 1}),
        (24, {"repeat": 8}),
        (150, {"mask": 150, "repeat": 3}),
        (130, {"mask": [130, 0], "repeat": 1}),
        (24, {"count": 24, "repeat": 2}),
        (0, {"repeat": 1}),
    ],
)
def test_counter_mode_on_purpose_is_clean(m, count, form):
    dst, src = operands(m)
    m.set_mask_count()
    m.set_vector_mask(count)
    m.abs(dst, src, **form)
    assert m.trace.findings == []
    assert np.count_nonzero(dst.numpy()) == count


def test_each_core_has_its_own_setter():
    m = ex.Machine(cores=2)
    fill_in_counter_mode(m.core(1))
    m.set_mask_count()
    m.core(1).abs(*operands(m.core(1)), 64, 2)
    assert [(each.core, each.other) for each in m.trace.findings] == [(1, 0)]


def test_a_count_in_the_high_word_does_nothing(m):
    m.set_mask_count()
    m.set_vector_mask(150, 0)
    m.abs(*operands(m), repeat=1)
    assert "high word first" in m.trace.findings[0].hint


@pytest.mark.parametrize("mask", [0, [0, 0], [0, 1]])
def test_a_mask_that_selects_no_lane_is_one_warning(m, mask):
    _, src = operands(m)
    dst = m.alloc("UB", "result", 64, "float")
    m.abs(dst, src, mask=mask, repeat=1)
    m.data_copy(m.gm("y", shape=64, dtype="float"), dst, 64)
    assert codes(m) == ["state"]
    assert not dst.numpy().any()


def test_a_stored_mask_of_0_names_the_call_that_stored_it(m):
    m.set_vector_mask(8)
    m.set_vector_mask(128 % 64)
    m.abs(*operands(m), repeat=2)
    (finding,) = m.trace.findings
    assert finding.other == 1
    assert f"SetVectorMask set that mask on line {finding.line.number - 1}." in finding.message


def test_an_empty_tail_is_clean(m):
    dst, src = operands(m)
    m.abs(dst, src, 0)
    m.abs(dst, src, mask=0, repeat=0)
    assert m.trace.findings == []


def test_the_scalar_pipe_sets_the_mask_and_needs_no_flag():
    m = ex.Machine(sync="manual")
    m.set_mask_count()
    m.set_vector_mask(8)
    m.abs(*operands(m), repeat=1)
    m.set_mask_norm()
    m.reset_mask()
    m.set_deq_scale(1)
    assert [each.pipe for each in m.trace.instructions] == list("SSVSSV")
    assert m.trace.findings == []
