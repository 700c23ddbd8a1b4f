import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.kernels.lessons import brcb_program, tiles_program
from explorer.render.cells import READ, WRITE
from explorer.render.figure import step_figure, to_png
from explorer.render.shapes import Bands, Box, Label
from explorer.views.timeline import GRANULARITIES
from explorer.widgets.labs.brcb import PRESETS
from tests.helpers import brcb_machine
from tests.pictures import assert_legible, bare_view, cells, outlined, picture

A2A3 = ex.get_arch("A2A3")


def test_captions_work_the_arithmetic():
    view = bare_view(brcb_program(A2A3, "float16", 2, 2, 16))
    assert view.scene("block", 11).caption(11) == (
        "Repeat 1, block 2: src[10] = 11 fills dst block 1×16 + 2×2 = 20, "
        "bytes 0x2A0 to 0x2BF, 16 times."
    )
    assert "from block 1×16 = 16 in steps of 2" in view.scene("repeat", 2).caption(2)
    assert "writes 512 bytes of dst" in view.scene("instruction", 1).caption(1)
    assert [len(view.timeline(by)) for by in GRANULARITIES] == [17, 3, 2]


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 20), st.integers(0, 40), st.data())
def test_every_cell_shows_what_a_plain_loop_has_written_by_then(repeats, blk, rep, data):
    m, dst, src = brcb_machine("A2A3", "float32", 320, 8 * 2000)
    m.brcb(dst, src, repeats, (blk, rep))
    step = data.draw(st.integers(0, 8 * repeats - 1))
    address_of = [dst.address + 32 * (n // 8 * rep + n % 8 * blk) for n in range(step + 1)]
    written = {address: f"{n % 100 + 1}, in all 8 elements" for n, address in enumerate(address_of)}
    shapes = picture(bare_view(m.trace), "block", step)
    for address, (_, tip) in cells(shapes).items():
        if address >= dst.address:
            assert tip.splitlines()[-1] == written.get(address, "unwritten")
    assert outlined(shapes, WRITE) == [address_of[-1]]
    assert outlined(shapes, READ) == [src.address + 4 * step]


@pytest.mark.parametrize("arch", ["A2A3", "Ascend310P"])
@pytest.mark.parametrize("by", GRANULARITIES)
def test_a_picture_is_the_same_however_it_is_reached(arch, by):
    view = bare_view(brcb_program(ex.get_arch(arch), "float16", 70, 1, 5))
    steps = len(view.timeline(by))
    for step in (steps - 1, 0, steps // 2, steps // 3):
        alone = bare_view(view.trace).scene_of(by, range(step, step + 1))
        assert set(picture(view, by, step)) == set(alone.shapes(step))


@pytest.mark.parametrize("by", GRANULARITIES)
def test_windows_cover_every_step_once_and_stay_small(by):
    view, step = bare_view(brcb_program(A2A3, "float32", 255, 2, 16)), 0
    while step < len(view.timeline(by)):
        scene = view.scene(by, step)
        assert (scene.first, len(scene.captions)) == (step, scene.stop - step)
        assert len(json.dumps(scene.to_json())) < 1_500_000
        step = scene.stop


def test_a_value_keeps_its_colour():
    shapes = picture(bare_view(brcb_program(A2A3, "float16", 1, 1, 8)), "block", 8)
    fills = {shape.area: shape.fills for shape in shapes if isinstance(shape, Bands)}
    drawn = cells(shapes)
    sources = [fills[drawn[2 * j][0]] for j in range(8)]
    assert sources == [fills[drawn[32 + 32 * j][0]] for j in range(8)]
    assert len(set(sources)) == 8


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_are_legible(preset):
    panel = ex.explore(preset=preset)
    for step in (0, panel.steps // 2, panel.steps - 1):
        assert_legible(picture(panel.player.shown, "block", step))


@pytest.mark.parametrize("arch", ex.ARCHITECTURES, ids=lambda arch: arch.name)
def test_architectures_are_legible(arch):
    assert_legible(
        picture(
            bare_view(tiles_program(arch, "UB", 4, 512_000, "float32"), "hierarchy"),
            "instruction",
            3,
        )
    )
    assert_legible(picture(bare_view(brcb_program(arch, "float16", 255, 1, 8)), "repeat", -1))


@settings(max_examples=40)
@given(
    st.sampled_from(ex.ARCHITECTURES),
    st.sampled_from(["int8", "float16", "float32", "int64"]),
    st.integers(0, 5) | st.integers(0, 300),
    *[st.integers(0, 20) | st.integers(0, 65535)] * 2,
    st.sampled_from([None, 4]),
    st.sampled_from(GRANULARITIES),
    st.integers(0, 9999),
)
def test_any_setting_draws_something_legible(arch, dtype, repeats, blk, rep, blocks, by, step):
    view = bare_view(brcb_program(arch, dtype, repeats, blk, rep, blocks))
    shapes = picture(view, by, -1 - step % len(view.timeline(by)))
    assert cells(shapes) or any("moves no bytes" in s.text for s in shapes if isinstance(s, Label))
    assert_legible(shapes)
    assert all(0 <= view.step_of(f, by) < len(view.timeline(by)) for f in view.findings)


def test_occupancy_is_to_scale_and_follows_the_step():
    view = bare_view(tiles_program(A2A3, "UB", 2, 28_672, "float32"), "hierarchy")

    def areas(step):
        boxes = [s for s in picture(view, "instruction", step) if isinstance(s, Box)]
        return {box.tip.partition(":")[0]: box.area for box in boxes}

    first, second = areas(0), areas(1)
    assert "tile1" not in first
    assert first["tile0"].width / first["UB"].width == pytest.approx(114_688 / 196_608)
    assert first["Reserved"].width / first["UB"].width == pytest.approx(8448 / 196_608)
    beyond = second["32,768 bytes past the end of UB"]
    assert (beyond.x, beyond.width) == pytest.approx((first["UB"].right, first["UB"].width / 6))


def test_a_finding_leads_to_the_first_block_at_fault():
    view = bare_view(brcb_program(A2A3, "float16", 2, 1, 8, dst_blocks=12))
    step = view.step_of(view.findings[0], "block")
    assert "= 12, bytes" in view.scene("block", step).caption(step)


def test_programs_without_instructions_still_have_a_picture():
    m = ex.Machine()
    assert bare_view(m.trace).scene("block", 0).captions == ["No instruction has run."]
    with pytest.raises(ex.SimulationError):
        m.alloc("UB", "big", 10**6, "half")
    texts = [s.text for s in picture(bare_view(m.trace), "block", 0) if isinstance(s, Label)]
    assert any("2,000,000 bytes" in text for text in texts)


def test_names_stay_text_in_figures():
    m = ex.Machine()
    src = m.alloc("UB", r"$\nope$ 数据", 16, "half", values=1)
    m.brcb(m.alloc("UB", "{0}" * 80, 128, "half"), src, 1)
    scene = bare_view(m.trace).scene("block", 0)
    figure = step_figure(scene, 0)
    assert r"$\nope$ 数据" in [text.get_text() for text in figure.axes[0].texts]
    assert to_png(figure).startswith(b"\x89PNG")
