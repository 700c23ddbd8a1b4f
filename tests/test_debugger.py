import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.kernels.rows import dynamic_quant, rms_norm, softmax
from explorer.render.cells import READ
from explorer.render.shapes import Box, Label, Line
from explorer.views.catalog import open_view, other_view
from explorer.views.timeline import GRANULARITIES
from tests.helpers import brcb_machine
from tests.pictures import assert_legible, bare_view, outlined, picture
from tests.test_field_cases import DIAGNOSES, rows_rounded_down, wrong_kind_of_sync

VIEWS = ("memory", "program", "hierarchy", "banks")
X = np.random.default_rng(0).normal(size=(3, 76))


@pytest.mark.parametrize("kernel", [softmax, rms_norm, dynamic_quant])
def test_every_instruction_steps_and_is_legible(kernel):
    view = open_view(kernel(X).trace)
    for by in GRANULARITIES:
        assert all(view.scene_of(by, range(len(view.timeline(by)))).captions)
    firsts = {each.name: each.index for each in reversed(view.trace.instructions)}
    for position in firsts.values():
        assert_legible(picture(view, "block", view.timeline("block").steps_of(position)[-1]), 516)


@pytest.mark.parametrize("case", DIAGNOSES)
def test_every_view_draws_every_field_case(case):
    m = ex.Machine(strict=False, sync="manual")
    case(m, repaired=False)
    panel = ex.explore(m)
    for name in VIEWS:
        panel.view = name
        panel.step = panel.player.shown.step_of(m.trace.findings[0], panel.by)
        assert_legible(panel.player.still().shapes(panel.step), 516)


def test_a_zero_stride_is_seen_rereading_one_block():
    m = ex.Machine(strict=False)
    rows_rounded_down(m, repaired=True)
    view, (_, blocks) = bare_view(m.trace), m.trace.instructions[1].moves[0].sources
    for step in view.timeline("block").steps_of(1)[8:16]:
        assert outlined(picture(view, "block", step), READ)[-1] == blocks.tensor.address + 32
    assert "(tmp block 1×1 + 7×0 = 1)" in view.scene("block", step).caption(step)


def test_a_click_follows_the_value_that_is_on_show():
    m, dst, src = brcb_machine()
    m.brcb(dst, src, 2, (1, 4))
    view, block_5 = bare_view(m.trace), dst.address + 5 * 32
    origins = [view.snapshot.origin("block", step, "dst", block_5) for step in (4, 5, 8, 9)]
    assert [origin.value for origin in origins] == [None, 6, 6, 10]
    assert [view.snapshot.step_of_link(origin, "block") for origin in origins] == [None, 5, 5, 9]


def test_the_program_has_source_lines_and_arrows():
    def arrows(repaired):
        m = ex.Machine(strict=False, sync="manual")
        wrong_kind_of_sync(m, repaired)
        shapes = picture(open_view(m.trace, "program"), "instruction", 0)
        assert any("m.get_value(cell, 0)" in s.text for s in shapes if isinstance(s, Label))
        assert [s.link for s in shapes if isinstance(s, Box) and s.link][:2] == [(0,), (1,)]
        lines = [s for s in shapes if isinstance(s, Line) and len(s.points) == 2]
        return [s.style.ink for s in lines if all(a != b for a, b in zip(*s.points, strict=True))]

    assert (arrows(repaired=False), arrows(repaired=True)) == (["error"], ["stride"])


@st.composite
def calls(draw):
    """Any instruction with small arguments, mostly wrong. An operand is (tensor, offset)."""
    small, place = st.integers(0, 3) | st.integers(0, 20), st.sampled_from([0, 0, 1, 16, 64, 500])

    def ub(count):
        return [(draw(st.sampled_from("aabbhw")), draw(place)) for _ in range(count)]

    def numbers(count):
        return draw(st.tuples(*[small] * count))

    def form(strides):
        mask = draw(st.integers(0, 130) | st.tuples(*[st.integers(0, 2**64 - 1)] * 2))
        return draw(
            st.sampled_from([[draw(st.integers(0, 300))], [mask, draw(small), numbers(strides)]])
        )

    gm, bursts = ("g", draw(place)), (draw(small), 4 * draw(small), 4 * draw(small), draw(small))
    choices = {
        "brcb": lambda: (ub(2), [draw(small), numbers(2)]),
        "data_copy": lambda: (draw(st.permutations([*ub(2), gm]))[:2], [numbers(4)]),
        "data_copy_pad": lambda: draw(
            st.sampled_from(
                [([gm, *ub(1)], [bursts]), ([*ub(1), gm], [bursts, (True, *numbers(3))])]
            )
        ),
        "sub": lambda: (ub(3), form(6)),
        "copy": lambda: (ub(2), form(4)),
        "cast": lambda: (ub(2), ["RINT", *form(4)]),
        "duplicate": lambda: (ub(1), [3, *form(2)]),
        "whole_reduce_max": lambda: (ub(2), form(3)),
        "block_reduce_sum": lambda: (ub(2), [draw(small), draw(st.integers(0, 128)), numbers(3)]),
        "get_value": lambda: (draw(st.sampled_from([ub(1), [gm]])), [draw(small)]),
        "set_value": lambda: (ub(1), [draw(small), 1]),
        "set_flag": lambda: ([], ["V_S"]),
        "pipe_barrier": lambda: ([], ["ALL"]),
    }
    name = draw(st.sampled_from(list(choices)))
    return name, *choices[name]()


@settings(max_examples=50)
@given(st.sampled_from(["A2A3", "A5", 2002]), st.lists(calls(), min_size=1, max_size=3), st.data())
def test_any_program_can_be_drawn_and_clicked(arch, program, data):
    m = ex.Machine(arch, strict=False, sync="manual")
    tensors = {"g": m.gm("g", range(600), "float"), "b": m.alloc("UB", "b", 600, "float")}
    for name, dtype in (("a", "float"), ("h", "half"), ("w", "int16")):
        tensors[name] = m.alloc("UB", name, 600, dtype, values=range(600))
    for name, operands, rest in program:
        getattr(m, name)(*(tensors[tensor][offset] for tensor, offset in operands), *rest)
    for tensor in tensors.values():
        assert m.trace.values(tensor, after=-1).tobytes() == tensor.numpy().tobytes()

    view, by = open_view(m.trace), data.draw(st.sampled_from(GRANULARITIES))
    steps = len(view.timeline(by))
    step = data.draw(st.integers(0, steps - 1))
    for name in reversed(VIEWS):
        view = other_view(view, name)
        shapes = view.scene_of(by, range(step, step + 1)).shapes(step)
        assert all(0 <= view.step_of(finding, by) < steps for finding in view.findings)
    assert_legible(shapes, 516)
    for box in [s for s in shapes if isinstance(s, Box) and len(s.link) == 4 and s.tip][::9]:
        origin = view.snapshot.origin(by, step, *box.link[:2])
        shown = box.tip.splitlines()[-1].split(",")[0]
        assert origin.is_real == (shown not in ("unwritten", "padding"))
        if origin.is_real:
            np.testing.assert_equal(origin.dtype.type(shown), origin.value)
