"""In the quantize lab, figures are those of the run, and controls do only what they seem to."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.analysis.granularity import OPS, sample
from tests.pictures import assert_legible
from tests.test_quantize_panel import experiment, shown, texts


def quantize_lab(**settings):
    return ex.explore(panel="quantize", **settings)


def test_negative_inputs_that_uint8_loses_are_counted():
    x = sample(20, 40, 2, 2, mean=0.8)
    lost = (np.rint(x / (x.max() / 255)) < 0).sum()
    panel = quantize_lab(dtype="uint8", view="error")
    assert texts(shown(panel)).count(f"{lost} of 2,080") == 4
    assert f"{lost} negative values of src became 0" in panel.caption
    assert_legible(shown(panel))
    panel.set(zero_points="src and dst")
    assert texts(shown(panel)).count("0 of 2,080") == 4
    assert "negative" not in panel.caption


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
@pytest.mark.parametrize("result", ["int8", "uint8"])
def test_the_results_that_saturate_are_those_of_the_run(dtype, result):
    options = {"op": "matmul", "shape": (6, 8, 40), "dtype": dtype, "result": result}
    trial = experiment(**options, coverage=0.4).trial(("vector", "common"))
    clamped = [steps[-3].value != steps[-1].value for steps in map(trial.run.follow, range(48))]
    assert any(clamped)
    assert trial.saturated.ravel().tolist() == clamped


@pytest.mark.parametrize("op", OPS)
def test_a_greyed_out_control_changes_nothing(op):
    others = {"k": 70, "dtype": "uint8", "result": "uint8", "epilogue": "fixpipe"}
    others |= {"scales": "common", "zero_points": "all", "coverage": 50}
    panel = quantize_lab(arch="A5", op=op, result="float16", view="error")
    before = shown(panel)
    greyed = {name: value for name, value in others.items() if panel._lab.controls[name].disabled}
    assert greyed
    panel.set(**greyed)
    assert shown(panel) == before


@settings(max_examples=15)
@given(
    st.sampled_from(["A2A3", "A5", "Kirin9030"]),
    st.tuples(*[st.sampled_from([1, 4, 17, 70])] * 3),
    st.sampled_from([np.int8, np.uint8]),
    st.sampled_from([None, {"k": 32}, (16, 16, 32)]),
    st.data(),
)
def test_the_terms_are_the_operands_and_add_up(arch, sizes, dtype, tile, data):
    (m, n, k), rng = sizes, np.random.default_rng(sizes)
    src, weights = (
        rng.integers(256, size=s).astype(t) for s, t in (((m, k), dtype), ((k, n), "i1"))
    )
    row, column = data.draw(st.integers(0, m - 1)), data.draw(st.integers(0, n - 1))
    steps = ex.quantized_matmul(src, weights, "int32", arch, tile=tile).follow((row, column))
    left = src[row].astype(int) - 128 * (dtype is np.uint8)
    wanted = [f"{a} × {b}" for a, b in zip(left, weights[:, column], strict=True)]
    assert [term.working for term in steps.terms[:3]] == wanted[:3]
    assert sum(term.value for term in steps.terms) == steps[0].value


@pytest.mark.parametrize("tile", [None, {"k": 64}])
def test_mx_shows_the_scales_of_its_groups(tile):
    a = ex.mx_quantize(sample(20, 192, 30, 900, mean=0), axis=1)
    b = ex.mx_quantize(sample(192, 20, 900, 30, mean=0), axis=0)
    steps = ex.mx_matmul(a, b, tile=tile).follow((17, 18))
    scalings = [term for term in steps.terms if "scales" in term.purpose]
    left, right = (s.view(np.uint8).astype(int) - 127 for s in (a.scales[17], b.scales[:, 18]))
    wanted = [f"× 2^{left[group]} × 2^{right[group]}" for group in (0, 1)]
    assert [term.working for term in scalings] == [*wanted, "4 groups"]
    assert sum(term.value for term in scalings) == pytest.approx(steps[0].value, rel=1e-5)
    assert set(wanted) <= set(texts(shown(ex.explore(steps))))


@pytest.mark.parametrize(
    ("settings", "followed", "notice"),
    [
        ({"m": 8}, "7, 3", "The 8 × 32 result has no element 15, 3, so 7, 3 is followed."),
        ({"n": 2}, "15, 1", "no element 15, 3"),
        ({"element": "-1, 3"}, "0, 3", "no element -1, 3"),
        ({"element": "first"}, "0, 0", "a row and a column"),
    ],
)
def test_an_element_that_is_not_there_blanks_no_view(settings, followed, notice):
    panel = quantize_lab(element="15, 3", view="element")
    panel.set(**settings)
    assert f"The way to dst[{followed}]" in texts(shown(panel))
    assert notice in panel._lab.notice.value
    assert panel._lab.values["element"] == settings.get("element", "15, 3")


def test_k_is_raised_for_mx_only_while_it_is_chosen():
    panel = quantize_lab(arch="A5", op="mx_matmul")
    assert "40 is raised to 64" in panel._lab.notice.value
    panel.set(op="matmul")
    assert (panel._lab.values["k"], panel._lab.notice.value) == (40, "")
    panel.set(op="mx_matmul", k=128)
    panel.set(op="matmul", k=5)
    assert panel._lab.values["k"] == 5


def test_arithmetic_on_unwritten_bytes_gives_no_number():
    panel = quantize_lab(arch="Ascend310P", dtype="uint8", epilogue="fixpipe")  # It has no Bias.
    values = [step.value for step in panel.player.shown.subject.run.follow(0)]
    assert values == ["unwritten", *["no real value"] * 4]
