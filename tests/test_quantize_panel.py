"""The pictures of the cube path and of quantized runs, read back as a viewer would."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.analysis.granularity import MASKS, OPS, ZERO_POINTS, Experiment, sample
from explorer.render.shapes import Bands, Box, Label
from explorer.views.catalog import open_view, views_of
from tests.onednn import F, store
from tests.pictures import assert_legible, picture

A2A3 = ex.get_arch("A2A3")


def shown(panel):
    return panel.player.still().shapes(panel.step)


def texts(shapes):
    return [shape.text for shape in shapes if isinstance(shape, Label)]


def at(panel, name, nth=0):
    positions = [each.index for each in panel.trace.instructions if each.name == name]
    panel.step = panel.player.shown.timeline(panel.by).steps_of(positions[nth])[-1]
    return shown(panel)


def experiment(**settings):
    plain = {"op": "quantize", "shape": (20, 32, 40), "dtype": "int8", "result": "int8"}
    plain |= {"scales": "common", "zero_points": "none", "coverage": 1, "epilogue": "vector"}
    return Experiment(A2A3, **plain | {"tile": {}} | settings)


@pytest.mark.parametrize(
    ("arch", "second"),
    [("A2A3", "rows 0 to 15, columns 32 to 63"), ("A5", "rows 16 to 31, columns 0 to 31")],
)
def test_the_fractals_of_l0a_are_numbered_in_the_order_of_memory(arch, second):
    shapes = at(ex.explore(arch=arch, panel="quantize"), "Mmad")
    tips = {shape.tip for shape in shapes if isinstance(shape, Box)}
    assert f"Fractal 1: L0A 0x200 to 0x3FF\n{second}" in tips
    assert f"2,048 bytes, {1 - 20 * 40 / 2048:.0%} padding" in texts(shapes)


def test_the_areas_of_data_zeros_and_unwritten_bytes_are_true():
    shapes = at(ex.explore(panel="quantize"), "DataCopy")
    frames = [s.area for s in shapes if isinstance(s, Box) and "Fractal" in s.tip][-4:]
    left, top, bottom = frames[0].x, frames[0].y, max(frame.bottom for frame in frames)
    elements = {}
    for box in (s for s in shapes if isinstance(s, Box) and s.style.fill and s.style.layer == 0):
        if left <= box.area.x < 680 and top <= box.area.y < bottom - 0.1:
            kind = box.style.fill.rstrip("0123456789")
            share = box.area.width * box.area.height / (frames[0].width * frames[0].height)
            elements[kind] = elements.get(kind, 0) + round(512 * share)
    assert elements == {"value": 20 * 40, "filler": 20 * 24, "padding": 12 * 64}


def test_the_element_view_keeps_pace_with_the_instructions():
    run = ex.reorder([[5.0, 91.0]], "int8", scales={"dst": 14})
    panel = ex.explore(run.follow((0, 1)))
    assert {"The way to dst[0, 1]", "× 0.071428575"} <= set(texts(shown(panel)))

    def reached():
        labels = [s for s in shown(panel) if isinstance(s, Label) and s.style.align == "right"]
        return {label.text for label in labels if label.style.bold}

    assert reached() == {"91.0"}
    panel.step = -1
    assert reached() == {"91.0", "6.5000005", "7.0", "7"}
    assert panel.caption.startswith("Store. DataCopyPad")


def test_a_close_up_shows_what_was_read_even_if_it_is_then_overwritten():
    m = ex.Machine()
    x = m.alloc("UB", "x", 8, "float32", values=3)
    m.muls(x, x, 2, 8)
    close_ups = [
        s.texts[0]
        for s in picture(open_view(m), "instruction", 0)
        if isinstance(s, Bands) and s.texts
    ]
    assert close_ups == ["3", "6"]


@pytest.mark.parametrize("coverage", [1, 0.5])
def test_the_errors_and_costs_are_those_of_numpy(coverage):
    x = sample(20, 32, 30, 4, mean=0.8)
    for trial, axis, count in zip(
        experiment(coverage=coverage).trials(), (None, 1, 0), (1, 20, 32), strict=True
    ):
        scale = F(np.maximum(x / 127, x / -128).max(axis, keepdims=True) * coverage)
        wanted = x * (1 / scale)
        assert np.array_equal(trial.error, store(wanted, "int8") * scale - x)
        assert trial.saturated.sum() == ((wanted > 127.5) | (wanted < -128.5)).sum()
        assert trial.saturated.any() == (coverage < 1)
        assert trial.scale_bytes == 4 * count


def test_the_error_view_sets_the_vector_epilogue_beside_fixpipe():
    vector, fixpipe = (
        experiment(op="matmul", scales="per column", epilogue=e).run.output
        for e in ("vector", "fixpipe")
    )
    panel = ex.explore(panel="quantize", view="error")
    assert f"differ in {(vector != fixpipe).sum()} of 640 results" in panel.caption
    assert {"136 B", "256 B", "in a register"} <= set(texts(shown(panel)))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"scales": "per row"}, "matmul takes only 0 or 2"),
        ({"op": "mx_matmul"}, "MX needs A5"),
        ({"epilogue": "fixpipe", "zero_points": "all"}, "a term for each row"),
        ({"epilogue": "fixpipe", "n": 512, "tile": "N = 512"}, "FBuffer needs 4,096 bytes"),
        ({"tile": "wide"}, "tile"),
        ({"tile": "n=0"}, "at least 1"),
        ({"tile": "16, 16, 32", "m": 512, "n": 512}, "up to 512 tiles"),
        ({"tile": "m=16, n=16", "m": 353, "n": 353}, "that makes 529"),
    ],
)
def test_a_refusal_is_explained_in_place(settings, reason):
    panel = ex.explore(panel="quantize", **settings)
    assert reason in panel.trace.findings[0].message
    assert_legible(shown(panel))


@settings(max_examples=14)
@given(
    st.sampled_from(ex.ARCHITECTURES),
    st.fixed_dictionaries(
        {
            "op": st.sampled_from(OPS),
            **{side: st.sampled_from([1, 17, 300]) for side in "mnk"},
            "dtype": st.sampled_from(["int8", "uint8"]),
            "result": st.sampled_from(["uint8", "float16", "int32"]),
            "scales": st.sampled_from([*MASKS]),
            "zero_points": st.sampled_from(ZERO_POINTS),
            "epilogue": st.sampled_from(["vector", "fixpipe"]),
        }
    ),
    st.floats(0, 0.999),
)
def test_any_setting_gives_a_legible_picture_in_every_view(arch, settings, share):
    panel = ex.explore(arch=arch, panel="quantize", **settings)
    for view in {"matrices", "element", "error"} & set(views_of(panel.player.shown.subject)):
        panel.view = view
        panel.step = int(share * panel.steps)
        assert_legible(shown(panel))


@pytest.mark.parametrize("name", ["matrices", "memory"])
def test_every_cube_instruction_is_drawn_at_every_granularity(name):
    x = np.ones((3, 64))
    scales = {"weights": ex.Scale([2] * 3, 2)}
    runs = (
        ex.mx_matmul(ex.mx_quantize(x, 1), ex.mx_quantize(x.T, 0), bias=[1] * 3),
        ex.quantized_matmul(
            np.int8(x), np.int8(x.T), "int8", scales=scales, epilogue="fixpipe", tile={"k": 32}
        ),
    )
    for run in runs:
        view = open_view(run, name)
        for instruction in run.trace.instructions:
            for by in ("instruction", "repeat", "block"):
                step = view.timeline(by).steps_of(instruction.index)[-1]
                scene = view.scene_of(by, range(step, step + 1))
                assert scene.caption(step).startswith(run.purpose(instruction.index))
            if instruction.pipe in ("M", "FIX"):
                assert_legible(scene.shapes(step), scene.height)


@pytest.mark.parametrize(("stride", "order"), [(1, [0, 1]), (2, [0, 2])])
def test_a_fractal_keeps_its_colour_wherever_it_is_loaded(stride, order):
    m = ex.Machine()
    l1, a = m.alloc("L1", "l1", 2048, "int8"), m.alloc("L0A", "a", 1024, "int8")
    b, c = m.alloc("L0B", "b", 1024, "int8", values=1), m.alloc("L0C", "c", 256, "int32")
    m.data_copy(l1, m.gm("x", np.ones((32, 64), np.int8)), (1, 32, 64, 0, 64, 32, 1, 0))
    m.load_data(a, l1, (0, 2, stride, 0, 0, False, 0))
    m.mmad(c, a, b, (16, 16, 64))
    panel = ex.explore(m, view="matrices")

    def strip(name, buffer):
        boxes = [s for s in at(panel, name) if isinstance(s, Box) and s.style.fill]
        return [box.style.fill for box in boxes if f": {buffer} " in box.tip]

    in_l1 = strip("DataCopy", "L1")
    assert len(set(in_l1)) == 4
    assert strip("LoadData", "L0A") == strip("Mmad", "L0A") == [in_l1[index] for index in order]


@pytest.mark.parametrize(("has_outliers", "best"), [(True, "MX"), (False, "int8")])
def test_mx_beats_int8_only_where_src_is_uneven_along_k(has_outliers, best):
    settings = {"op": "mx_matmul", "shape": (20, 32, 64), "has_outliers": has_outliers}
    trials = replace(experiment(**settings), arch=ex.get_arch("A5")).trials()
    assert min(trials, key=lambda trial: (trial.error**2).mean()).title[0] == best


def test_a_refused_column_names_the_whole_setting_to_use():
    panel = ex.explore(panel="quantize", zero_points="all", view="error")
    shapes = panel.player.still().shapes(panel.step)
    assert 'epilogue="vector"' in "".join(s.text for s in shapes if isinstance(s, Label))


@pytest.mark.parametrize(("op", "scale"), [("quantize", "dst"), ("dequantize", "src")])
def test_the_lab_opens_where_the_scales_are_applied(op, scale):
    assert f"the {scale} scale." in ex.explore(panel="quantize", op=op).caption


def test_errors_that_look_equal_share_the_first_place():
    panel = ex.explore(panel="quantize", view="error", coverage=50)
    assert "least for “vector per column” and “fixpipe per column”." in panel.caption
