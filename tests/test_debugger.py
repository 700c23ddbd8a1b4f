import numpy as np
import pytest

import explorer as ex
from explorer.kernels.rows import dynamic_quant, rms_norm, softmax
from explorer.plots.cells import READ
from explorer.plots.film import VIEWS, Film
from explorer.plots.shapes import Box, Label, Line
from explorer.plots.timeline import GRAINS
from tests.helpers import brcb_machine
from tests.pictures import assert_legible, outlined, picture
from tests.test_field_cases import DIAGNOSES, rows_rounded_down, wrong_kind_of_sync

X = np.random.default_rng(0).normal(size=(3, 76))


@pytest.mark.parametrize("kernel", [softmax, rms_norm, dynamic_quant])
def test_every_instruction_steps_and_is_legible(kernel):
    film = Film(kernel(X).trace, listing=True)
    for by in GRAINS:
        assert all(film.scene_of(by, range(len(film.timeline(by)))).captions)
    firsts = {each.name: each.index for each in reversed(film.trace.instructions)}
    for position in firsts.values():
        assert_legible(picture(film, "block", film.timeline("block").steps_of(position)[-1]), 516)


@pytest.mark.parametrize("case", DIAGNOSES)
def test_every_view_draws_every_field_case(case):
    m = ex.Machine(strict=False, sync="manual")
    case(m, repaired=False)
    panel = ex.explore(m)
    for view in VIEWS:
        panel.view = view
        panel.step = panel.player.film.step_of(m.trace.findings[0], panel.by)
        assert_legible(panel.player.still().shapes(panel.step), 516)


def test_a_zero_stride_is_seen_rereading_one_block():
    m = ex.Machine(strict=False)
    rows_rounded_down(m, repaired=True)
    film, (_, blocks) = Film(m.trace), m.trace.instructions[1].moves[0].sources
    for step in film.timeline("block").steps_of(1)[8:16]:
        assert outlined(picture(film, "block", step), READ)[-1] == blocks.tensor.address + 32
    assert "(tmp block 1×1 + 7×0 = 1)" in film.scene("block", step).caption(step)


def test_a_click_follows_the_value_that_is_on_show():
    m, dst, src = brcb_machine()
    m.brcb(dst, src, 2, (1, 4))
    film, block_5 = Film(m.trace), dst.address + 5 * 32
    origins = [film.origin("block", step, "dst", block_5) for step in (4, 5, 8, 9)]
    assert [origin.value for origin in origins] == [None, 6, 6, 10]
    assert [film.step_of_link(origin, "block") for origin in origins] == [None, 5, 5, 9]


def test_the_program_has_source_lines_and_arrows():
    def arrows(repaired):
        m = ex.Machine(strict=False, sync="manual")
        wrong_kind_of_sync(m, repaired)
        shapes = picture(Film(m.trace, "program", listing=True), "instruction", 0)
        assert any("m.get_value(cell, 0)" in s.text for s in shapes if isinstance(s, Label))
        assert [s.link for s in shapes if isinstance(s, Box) and s.link][:2] == [(0,), (1,)]
        lines = [s for s in shapes if isinstance(s, Line) and len(s.points) == 2]
        return [s.style.ink for s in lines if all(a != b for a, b in zip(*s.points, strict=True))]

    assert (arrows(repaired=False), arrows(repaired=True)) == (["error"], ["stride"])
