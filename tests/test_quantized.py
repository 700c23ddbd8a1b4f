"""ex.reorder and ex.quantized_matmul against oneDNN's own results and formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import codes, noise
from tests.onednn import CASES, TYPES, F, matmul_formula, run_case, same_bits, store

PLATFORMS = ["A2A3", "A5", "Kirin9030", "KirinX90"]
SMALL = {"UB": 6144, "L0A": 1024, "L0B": 1024, "L0C": 2048}
ONES = np.ones((2, 4), np.int8), np.ones((4, 20), np.int8)


def names(run):
    return [instruction.name for instruction in run.trace.instructions]


def paths(run):
    moves = (move for each in run.trace.instructions for move in each.moves if move.sources)
    return {(move.sources[0].tensor.buffer, move.dst.tensor.buffer) for move in moves}


@pytest.mark.parametrize("arch", PLATFORMS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_golden_case_matches_bit_for_bit_or_by_status(case, arch):
    if case["status"] != "success":
        with pytest.raises(ex.ExplorerError, match=f"^{case['status']}: .*(scale|zero point)"):
            run_case(case, arch)
        return
    run = run_case(case, arch)
    expected = np.array(case["expected"], TYPES[case["dst"]["dtype"]])
    assert same_bits(run.output, expected.reshape(case["dst"]["shape"]))
    is_trap = bool({"dst_not_inverted", "staging"} & set(case["tags"]))
    assert codes(run) == ["scale"] * is_trap
    assert bool(codes(run, "note")) == arch.startswith("Kirin")


@st.composite
def matmuls(draw):
    m, n, k = (draw(st.integers(1, most)) for most in (40, 70, 140))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    src = rng.integers(0, 256, (m, k), np.uint8).view(draw(st.sampled_from(["int8", "uint8"])))
    options = {
        "scales": {"src": [1], "weights": [1, n], "dst": [1]},
        "zero_points": {"src": [1, k], "weights": [1], "dst": [1, n]},
    }
    counts = {
        name: {
            arg: size for arg, sizes in each.items() if (size := draw(st.sampled_from([0, *sizes])))
        }
        for name, each in options.items()
    }
    return {
        "src": src,
        "weights": rng.integers(-128, 128, (k, n), np.int8),
        "dtype": draw(st.sampled_from(["int8", "uint8", "int32", "float32"])),
        "bias": F(rng.normal(0, 30, n)) if draw(st.booleans()) else None,
        "relu": draw(st.booleans()),
        "scales": {a: F(rng.uniform(0.01, 0.2, c)) for a, c in counts["scales"].items()},
        "zero_points": {
            a: rng.integers(-99, 200, c, np.int32) for a, c in counts["zero_points"].items()
        },
    }


def run_matmul(problem, arch, **options):
    masked = {
        name: {arg: kind(v, 2 * (len(v) > 1)) for arg, v in problem[name].items()}
        for name, kind in (("scales", ex.Scale), ("zero_points", ex.ZeroPoint))
    }
    return ex.quantized_matmul(**problem | masked, arch=arch, **options)


@settings(max_examples=60)
@given(matmuls(), st.sampled_from(PLATFORMS), st.sampled_from([{}, SMALL]))
def test_any_matmul_follows_the_formula_however_it_is_tiled(problem, name, sizes):
    arch = ex.get_arch(name, **sizes)
    run = run_matmul(problem, arch)
    assert same_bits(run.output, matmul_formula(**problem))
    assert codes(run) == []
    assert all(arch.path(*path) for path in paths(run) if path[1] != "register")


@settings(max_examples=60)
@given(st.data(), st.lists(st.integers(1, 12), min_size=1, max_size=4), st.sampled_from(PLATFORMS))
def test_any_reorder_follows_the_formula(data, shape, name):
    rng = np.random.default_rng(shape)
    types = st.sampled_from(["int8", "uint8", "int32", "float32"])
    src, dtype = store(F(rng.normal(50, 90, shape)), data.draw(types)), data.draw(types)
    first = data.draw(st.integers(0, len(shape) - 1))
    axes = range(first, data.draw(st.integers(first, len(shape))))
    scales, spread = {}, {}
    for arg in ("src", "dst"):
        own = axes if data.draw(st.booleans()) else ()
        spread[arg] = F(rng.uniform(0.3, 3, [s if a in own else 1 for a, s in enumerate(shape)]))
        scales[arg] = ex.Scale(spread[arg].ravel(), sum(1 << axis for axis in own))
    arch = ex.get_arch(name, **data.draw(st.sampled_from([{}, {"UB": 4096}])))
    tile = data.draw(st.sampled_from([None, (3, 5)]))
    run = ex.reorder(src, dtype, arch, scales=scales, zero_points={"src": 3, "dst": -7}, tile=tile)
    expected = (F(src) - F(3)) * spread["src"] * (F(1) / spread["dst"]) + F(-7)
    assert same_bits(run.output, store(expected, dtype))
    on_floats = {"dtype" for each in (src, run.output) if each.dtype.kind == "f"}
    assert set(codes(run)) == on_floats  # oneDNN has no zero point there


@pytest.mark.parametrize(("mask", "shape"), [(0, (1, 1)), (1, (300, 1)), (2, (1, 2500))])
def test_a_reorder_larger_than_ub_is_tiled(mask, shape):
    rng = np.random.default_rng(1)
    x, scale = F(rng.normal(0, 9, (300, 2500))), F(rng.uniform(0.1, 1, shape))
    run = ex.reorder(x, "int8", "Kirin9030", scales={"dst": ex.Scale(scale.ravel(), mask)})
    assert same_bits(run.output, store(x * (F(1) / scale), "int8"))
    assert run.trace.peak("UB") <= run.trace.arch.usable("UB")
    assert codes(run) == []


def test_only_per_row_scales_are_spread_by_brcb():
    def spread(mask):
        run = ex.reorder(np.ones((4, 4), F), "int8", scales={"dst": ex.Scale([1, 2, 4, 8], mask)})
        return [each.params["src"].name for each in run.trace.instructions if each.name == "Brcb"]

    assert (spread(1), spread(2)) == (["dst_scales_ub"], [])


def test_a2a3_reaches_ub_through_gm_and_a5_directly():
    through, direct = (paths(ex.quantized_matmul(*ONES, "int32", arch)) for arch in ("A2A3", "A5"))
    assert through & {("L0C", "GM"), ("L0C", "UB")} == {("L0C", "GM")}
    assert direct & {("L0C", "GM"), ("L0C", "UB")} == {("L0C", "UB")}


def test_the_host_never_touches_src():
    """Every output element leads back to its whole row of src, and to nothing else that varies."""
    src = np.arange(200, 208, dtype=np.uint8).reshape(2, 4)
    run = ex.quantized_matmul(src, ONES[1], "int32", zero_points={"src": 3, "weights": 5})
    leaves = [
        leaf for leaf in run.trace.origin(run.result, (1, 2)).leaves() if leaf.kind == "input"
    ]
    assert sorted(leaf.value for leaf in leaves if leaf.name == "src") == [204, 205, 206, 207]
    assert {leaf.name for leaf in leaves} == {"src", "weights_t", "column_terms"}
    assert "WholeReduceSum" in names(run)
    assert "column sums" in repr(run)


def test_follow_shows_each_number_of_the_formula():
    run = ex.quantized_matmul(
        *([[100, -20]], [[3], [7]], "uint8"),
        bias=[0.75],
        scales={"src": 0.5, "weights": 0.25, "dst": 4},
        zero_points={"src": 10, "weights": 1, "dst": 3},
    )
    values = [step.value for step in run.follow((0, 0))]
    assert values == [160, 80, 0, 0, 0, 0, 0.75, 0.1875, 3.1875, 3, 3, 3, 3]
    workings = [step.working for step in run.follow((0, 0))]
    assert workings[:9] == [
        "2 products",
        "− 80",
        "− 80",
        "",
        "× 0.5",
        "× 0.25",
        "+ 0.75",
        "× 0.25",
        "+ 3.0",
    ]


class TestTraps:
    def quantized(self, value, values, mask, shape=(2, 4)):
        scales = {"dst": ex.Scale(values, mask)}
        return ex.reorder(np.full(shape, value, F), "float32", scales=scales)

    def test_a_second_dst_scale_stops_the_inversion(self):
        assert self.quantized(10, [4], 0).output[0, 0] == 2.5
        run = self.quantized(10, [4, 8], 0)
        assert (run.output == 40).all()
        assert "multiplied by 4.0 instead of divided" in run.trace.findings[0].message

    def test_a_lone_per_axis_dst_scale_is_inverted_twice(self):
        for mask in (1, 2):
            run = self.quantized(8, [4], mask)
            assert (run.output == 32).all()
            assert "inverted twice" in run.trace.findings[0].message

    def test_a_lone_per_column_scale_overruns_its_16_lanes(self):
        scales = {"weights": ex.Scale(2, mask=2)}
        with pytest.raises(ex.SimulationError, match="past the end of weights_scales_buf16"):
            ex.quantized_matmul(*ONES, "float32", scales=scales)
        run = ex.quantized_matmul(*ONES, "float32", scales=scales, strict=False)
        assert codes(run)[:2] == ["scale", "bounds"]
        assert (run.output[:, :16] == 8).all()
        assert (run.output[:, 16:] != 8).all()

    def test_a_float_zero_point_is_taken_for_its_bits(self):
        run = ex.quantized_matmul(*ONES, "int32", zero_points={"src": np.ones(1, F)})
        expected = matmul_formula(*ONES, "int32", None, False, {}, {"src": 0x3F800000})
        assert same_bits(run.output, expected)
        assert codes(run) == ["scale"]

    def test_the_reciprocal_is_not_a_division(self):
        assert ex.reorder([91], "int8", scales={"dst": 14}).output.tolist() == [7]

    def test_a_mask_on_the_wrong_axis_names_the_right_one(self):
        run = self.quantized(8, [1, 2, 4, 8], 2, (4, 3, 1, 1))
        assert run.output[0].ravel().tolist() == [8, 4, 2]
        assert "3 values along axis 1" in run.trace.findings[0].message
        assert "or use the mask 1," in run.trace.findings[0].hint
        assert codes(self.quantized(8, [1, 2, 4, 8], 1, (4, 3, 1, 1))) == []
        assert codes(self.quantized(8, list(range(1, 9)), 3, (2, 4, 3, 1, 1))) == []

    def test_a_row_of_zeros_needs_a_floor_on_its_scale(self):
        x = F([[1, -3, 0.5, 4], [0, 0, 0, 0]])
        scale = np.abs(x).max(axis=1) / F(127)
        broken = ex.reorder(x, "int8", scales={"dst": ex.Scale(scale, 1)})
        assert "is 0.0 at index 1" in broken.trace.findings[0].message
        assert any(np.isnan(step.value) for step in broken.follow((1, 0)))
        mended = ex.reorder(x, "int8", scales={"dst": ex.Scale(np.maximum(scale, F(1e-12)), 1)})
        assert mended.output.tolist() == [[32, -95, 16, 127], [0, 0, 0, 0]]
        assert codes(mended) == []

    @pytest.mark.parametrize("epilogue", ["vector", "fixpipe"])
    @pytest.mark.parametrize("arg", ["src", "weights", "dst"])
    @pytest.mark.parametrize("value", [0, np.inf, np.nan])
    def test_a_zero_or_non_finite_scale_is_diagnosed(self, value, arg, epilogue):
        run = ex.quantized_matmul(*ONES, "int8", scales={arg: value}, epilogue=epilogue)
        assert codes(run) == ["scale"]
        assert f"The {arg} scale is" in run.trace.findings[0].message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scales": {"dst": np.ones(1)}}, "invalid_arguments: the dst scale must be float32"),
        ({"scales": {"dst": []}}, "invalid_arguments: .* 0 values"),
        ({"scales": {"dst": [[1.0]]}}, "invalid_arguments: .* 1-D"),
        ({"scales": {"dst": "big"}}, "must be real numbers"),
        ({"scales": {"dest": 1}}, "Did you mean 'dst'"),
        ({"scales": {"dst": 1, "DST": 2}}, "names dst twice"),
        ({"scales": {"dst": ex.ZeroPoint(1)}}, "is a zero point, not a scale"),
        ({"scales": 0.5}, "must be a dict"),
        ({"scales": {"src": ex.Scale(None, 1)}}, "unimplemented: the src scale has the mask 1"),
        ({"zero_points": {"dst": 0.5}}, "int32 cannot hold"),
        ({"zero_points": {"src": ex.ZeroPoint([1, 2], 2)}}, "would read past the end"),
        ({"zero_points": {"weights": ex.ZeroPoint(1, 2)}}, "unimplemented"),
        ({"bias": [1, 2]}, "invalid_arguments: bias must have one value for each of 20"),
        ({"src": np.ones((2, 4), F)}, "unimplemented: src must be int8 or uint8, not float32"),
        ({"src": np.ones((2, 5), np.int8)}, r"invalid_arguments: src must be \[M, K\]"),
        ({"src": np.ones((0, 4), np.int8)}, "must have 1 to"),
        ({"weights": [[200]] * 4}, "int8 cannot hold"),
        ({"dtype": "int64"}, "unimplemented: matmul gives no int64"),
        ({"epilogue": "fix"}, "Unknown epilogue"),
        ({"relu": "no"}, "relu must be True or False"),
        ({"tile": (16, 8, 32)}, "use a multiple of 16"),
        ({"tile": 16}, r"tile must be \(m, n, k\)"),
        ({"arch": "310P", "scales": {"dst": 2}}, "has no DataCopyPad"),
    ],
)
def test_a_bad_matmul_is_refused_with_its_cause(options, message):
    with pytest.raises(ex.ExplorerError, match=message):
        ex.quantized_matmul(**{"src": ONES[0], "weights": ONES[1], "dtype": "int8"} | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scales": {"src": ex.Scale([1] * 7, 5)}}, "has 7 values, but its mask asks for 8"),
        ({"scales": {"src": ex.Scale([1, 1], 1), "dst": ex.Scale([1] * 3, 2)}}, "must be equal"),
        ({"scales": {"weights": 1}}, "Choose from: src, dst"),
        ({"zero_points": {"dst": ex.ZeroPoint([1, 2], 1)}}, "invalid_arguments: .* one value"),
        ({"src": np.ones(3)}, "unimplemented: reorder takes no float64"),
        ({"src": np.broadcast_to(F(1), (2**14, 2**14))}, "must have 1 to"),
        ({"src": np.ones((300, 300), F), "tile": (1, 1)}, "90,000 tiles"),
        ({"src": np.ones((240, 2000), F), "tile": (240, 2000)}, r"\[capacity\]"),
    ],
)
def test_a_bad_reorder_is_refused_with_its_cause(options, message):
    with pytest.raises(ex.ExplorerError, match=message):
        ex.reorder(**{"src": np.ones((2, 3, 4), F), "dtype": "int8"} | options)


class TestFixpipeEpilogue:
    @settings(max_examples=50)
    @given(matmuls(), st.sampled_from(PLATFORMS), st.sampled_from(["int8", "uint8", "float16"]))
    def test_it_follows_the_manual(self, problem, name, dtype):
        zero_points = problem["zero_points"]
        zero_points.pop("weights", None)
        if dtype == "float16":
            zero_points.pop("dst", None)
        run = run_matmul(problem | {"dtype": dtype}, ex.get_arch(name, **SMALL), epilogue="fixpipe")

        s = {arg: F(problem["scales"].get(arg, [1])) for arg in ("src", "weights", "dst")}
        acc = (problem["src"] - np.int64(zero_points.get("src", 0))) @ problem["weights"]
        if problem["bias"] is not None:
            acc = acc + np.rint(problem["bias"] / np.float64(s["src"] * s["weights"]))
        scale = s["src"] * s["weights"] * (F(1) / s["dst"])
        t = F(acc) * (scale.view(np.uint32) & 0xFFFFE000).view(F)
        t = np.where((acc < 0) & problem["relu"], F(0), t)
        if dtype == "float16":
            expected = t.clip(-65504, 65504).astype(dtype)
        else:
            expected = store(np.rint(t.clip(-256, 255)) + zero_points.get("dst", 0), dtype)
        assert np.array_equal(run.output, expected)
        assert codes(run) == []

    def test_int32_sums_are_exact_where_the_vector_epilogue_rounds(self):
        options = {"zero_points": {"src": -(2**22)}, "bias": [1] * 20}
        exact = ex.quantized_matmul(*ONES, "int32", epilogue="fixpipe", **options)
        assert (exact.output == 2**24 + 5).all()
        assert (ex.quantized_matmul(*ONES, "int32", **options).output == 2**24 + 4).all()

    def test_only_per_channel_scales_use_fbuffer(self):
        def traffic(scale):
            run = ex.quantized_matmul(*ONES, "int8", scales={"weights": scale}, epilogue="fixpipe")
            return run.trace.bytes_moved("FBuffer", "read"), run.trace.peak("UB")

        assert (traffic(2), traffic(ex.Scale([2] * 20, 2))) == ((0, 0), (160, 0))

    def test_512_scales_in_one_tile_overflow_a2a3_and_fit_a5(self):
        def run(arch, **options):
            weights, scales = np.ones((4, 512), np.int8), {"weights": ex.Scale([0.5] * 512, 2)}
            return ex.quantized_matmul(
                ONES[0], weights, "int8", arch, scales=scales, epilogue="fixpipe", **options
            )

        with pytest.raises(ex.SimulationError, match=r"FBuffer needs 4,096 bytes .* has 2,048"):
            run("A2A3", tile={"n": 512})
        assert codes(run("A2A3", tile={"n": 512}, strict=False)) == ["capacity"]
        assert run("A5", tile={"n": 512}).trace.peak("FBuffer") == 4096
        assert run("A2A3").tile == (2, 256, 4)

    def test_follow_shows_the_cut_scale(self):
        options = {"scales": {"src": 0.1}, "zero_points": {"dst": 5}, "epilogue": "fixpipe"}
        steps = ex.quantized_matmul([[100]], [[10]], "int8", **options).follow(0)
        assert [step.value for step in steps] == [1000, 99.9755859375, 100, 105, 105]

    @pytest.mark.parametrize(
        ("dtype", "options", "reason"),
        [
            ("float32", {}, "not float32"),
            ("int8", {"zero_points": {"weights": 1}}, "a term for each row"),
            ("float16", {"zero_points": {"dst": 1}}, "only to 8-bit"),
            ("uint8", {"zero_points": {"dst": 256}}, "9 bits"),
            ("int32", {"scales": {"src": 2}}, "take no scale"),
            ("int8", {"scales": {"src": -1}, "relu": True}, "negative"),
            ("int8", {"scales": {"src": 1e-9}, "bias": [1e9] * 20}, "do not fit"),
        ],
    )
    def test_what_it_cannot_express_is_refused(self, dtype, options, reason):
        with pytest.raises(ex.ExplorerError, match=f"unimplemented: .*{reason}.*vector"):
            ex.quantized_matmul(*ONES, dtype, epilogue="fixpipe", **options)


def test_follow_reaches_the_end_of_the_longest_sum():
    src, weights = np.full((1, 65535), 200, np.uint8), np.ones((65535, 1), np.int8)
    steps = ex.quantized_matmul(src, weights, "int32", zero_points={"weights": 2}).follow(0)
    assert (steps[0].working, steps[-1].value) == ("65,535 products", -200 * 65535)


def test_differently_tiled_runs_agree_whatever_their_workspaces_hold():
    src, weights = noise(200 * 40).reshape(200, 40), noise(40 * 200).view(np.int8).reshape(40, 200)
    runs = ex.compare(lambda arch: ex.quantized_matmul(src, weights, "int32", arch), PLATFORMS)
    assert len({row.buffers["L0C"].peak_bytes for row in runs}) > 1
    assert runs.outputs_agree
