"""A reorder takes few instructions however narrow its rows are, and stays exact."""

from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.kernels.quantized import reorder_plan
from tests.helpers import codes
from tests.onednn import CASES, TYPES, F, run_case, same_bits, store


def scales_for(shape, mask, seed=0):
    """In a shape that broadcasts."""
    spread = [size if mask >> axis & 1 else 1 for axis, size in enumerate(shape)]
    return F(np.random.default_rng(seed).uniform(0.3, 3, spread))


def quantized(shape, mask, **options):
    x, scale = F(np.random.default_rng(1).normal(0, 60, shape)), scales_for(shape, mask)
    run = ex.reorder(x, "int8", scales={"dst": ex.Scale(scale.ravel(), mask)}, **options)
    assert same_bits(run.output, store(x * (F(1) / scale), "int8"))
    assert codes(run) == []
    return run, x, scale


def always_flat(patch):
    """Small tensors are otherwise left in their own rows."""
    patch.setattr(reorder_plan, "_cost", lambda _, plan: 1 if plan.rows == 1 else 10**6)


@pytest.mark.parametrize(
    ("shape", "mask"),
    [
        ((10_000, 2, 3), 2),
        ((100_000, 2, 3), 2),
        ((1_000_000, 2), 1),
        ((100_000, 2), 2),
        ((60_000, 3, 1), 1),
        ((60_000, 3, 1), 2),
        ((60_000, 3, 1), 3),
        ((200_000, 1), 1),
        ((1, 200_000), 2),
        ((2, 50_000, 2), 2),
        ((2, 100_000), 1),
        ((20, 5000, 2), 2),
        ((300, 300, 3), 2),
        ((1000, 3, 70), 2),
        ((30, 2, 5000), 2),
        ((500, 5, 7, 11), 6),
    ],
    ids=str,
)
def test_an_instruction_serves_hundreds_of_elements(shape, mask):
    run, _, _ = quantized(shape, mask)
    assert len(run.trace.instructions) < 50 + prod(shape) / 250
    assert run.trace.peak("UB") <= run.trace.arch.usable("UB")
    assert run.host_work == ()


@settings(max_examples=50)
@given(
    st.tuples(st.integers(1, 40), st.integers(2, 130), st.integers(1, 19)),
    st.sampled_from(["A2A3", "A5", "Kirin9030", "KirinX90"]),
    st.sampled_from([{}, {"UB": 4096}]),
    st.sampled_from([("int8", "float32"), ("float32", "uint8"), ("int32", "int32")]),
)
def test_flat_tiles_follow_the_formula(shape, name, sizes, types):
    src = store(F(np.random.default_rng(shape).normal(50, 90, shape)), types[0])
    spread = {"src": scales_for(shape, 2, 1), "dst": scales_for(shape, 2, 2)}
    scales = {arg: ex.Scale(values.ravel(), 2) for arg, values in spread.items()}
    with pytest.MonkeyPatch.context() as patch:
        always_flat(patch)
        arch = ex.get_arch(name, **sizes)
        run = ex.reorder(src, types[1], arch, scales=scales, zero_points={"src": 3, "dst": -7})
    expected = (F(src) - F(3)) * spread["src"] * (F(1) / spread["dst"]) + F(-7)
    assert same_bits(run.output, store(expected, types[1]))
    on_floats = ["dtype" for each in types if "float" in each]  # oneDNN has no zero point there
    assert (run.tile[0], set(codes(run))) == (1, set(on_floats))


@pytest.mark.parametrize(
    "case",
    [case for case in CASES if case["status"] == "success" and "weights" not in case],
    ids=lambda case: case["id"],
)
def test_flat_tiles_match_onednn(case, monkeypatch):
    always_flat(monkeypatch)
    run = run_case(case, "A2A3")
    expected = np.array(case["expected"], TYPES[case["dst"]["dtype"]])
    assert same_bits(run.output, expected.reshape(case["dst"]["shape"]))


@pytest.mark.parametrize("at", [(0, 0, 0), (777, 1, 0), (9999, 1, 2)])
def test_an_element_leads_back_to_its_own_scale(at):
    run, x, scale = quantized((10_000, 2, 3), 2)
    steps = run.follow(at)
    assert (steps[0].value, steps[-1].value) == (x[at], run.output[at])
    assert f"× {F(1) / scale[0, at[1], 0]!s}" in [step.working for step in steps]
    inputs = [leaf for leaf in run.trace.origin(run.result, at).leaves() if leaf.kind == "input"]
    flat = np.ravel_multi_index(at, x.shape)
    assert {leaf.element() for leaf in inputs} == {f"src[{flat}]", f"dst_scales[{at[1]}]"}


def test_the_repeating_of_scales_is_in_the_trace_and_is_no_output():
    run, _, _ = quantized((10_000, 2, 3), 2)
    spread = next(each for each in run.trace.instructions if each.name == "Brcb")
    assert run.purpose(spread.index).startswith("Repeat the dst scales")
    own_rows, _, _ = quantized((100, 2, 3), 2, tile=(2, 3))
    flat, _, _ = quantized((100, 2, 3), 2)
    assert ex.compare(own_rows, flat)[1].agreement.text.endswith("every bit of dst.")
    assert ex.explore(run.follow((5, 1, 1))).caption


def test_a_tile_set_by_hand_is_rows_and_columns_of_each_matrix():
    run, _, _ = quantized((50, 2, 3), 2, tile=(1, 2))
    stores = [each for each in run.trace.instructions if each.bytes_moved("GM", "write")]
    assert (run.tile, len(stores)) == ((1, 2), 50 * 2 * 2)


def test_a_small_tensor_keeps_its_rows():
    assert quantized((4, 2, 3), 2)[0].tile == (2, 3)


def test_too_few_scales_are_still_onednns_mistake():
    def run(values, channels):
        scales = {"dst": ex.Scale(values, 2)}
        return ex.reorder(np.full((3000, channels, 2), 8, F), "float32", scales=scales)

    assert (run([4], 16).output == 32).all()
    with pytest.raises(ex.SimulationError, match="past the end of dst_scales_buf16"):
        run([4], 17)
    with pytest.raises(ex.SimulationError, match=r"past the end of dst_scales\b"):
        run([4, 2], 3)


def test_a_last_flat_tile_of_a_few_elements_is_right():
    widest = quantized((100_000, 1), 1)[0].tile[1]
    assert quantized((5 * widest + 3, 1), 1)[0].tile == (1, widest)
