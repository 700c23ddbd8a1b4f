"""MX quantization and matmul against plain loops."""

import math

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import codes


def real(matrix, axis):
    exponents = matrix.scales.view(np.uint8).astype(int).repeat(32, axis)
    return matrix.data.astype(np.float64) * 2.0 ** (exponents - 127)


def operands(m=4, n=4, k=64, dtype="float8_e4m3fn"):
    rng = np.random.default_rng([m, n, k])
    a = rng.normal(0, 1, (m, k)) * 2.0 ** rng.integers(-3, 4, (m, k // 32)).repeat(32, 1)
    return ex.mx_quantize(a, 1), ex.mx_quantize(rng.normal(0, 1, (k, n)), 0, dtype)


def test_the_quantizer_follows_the_rule_group_by_group():
    x = np.float32(np.random.default_rng(0).normal(0, 1, (3, 64)) * [[1e-3], [500], [0]])
    data, scales = ex.mx_quantize(x, axis=1)
    for row, group in np.ndindex(3, 2):
        values = x[row, 32 * group : 32 * group + 32].astype(float)
        largest = max(abs(values))
        e = max(0, math.floor(math.log2(largest)) + 127 - 8) if largest else 0
        expected = (values * 2.0 ** (127 - e)).clip(-448, 448).astype(ml_dtypes.float8_e4m3fn)
        assert scales.view(np.uint8)[row, group] == e
        assert data[row, 32 * group : 32 * group + 32].tobytes() == expected.tobytes()
    assert ex.mx_quantize(x.T, axis=0).data.T.tobytes() == data.tobytes()


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 3), st.booleans())
def test_the_product_is_summed_in_float64_and_then_gets_its_bias(m, n, k, tiled):
    a, b = operands(m, n, 64 * k, "float8_e5m2" if m % 2 else "float8_e4m3fn")
    bias = np.float32(np.arange(n) / 7)
    run = ex.mx_matmul(a, b, bias=bias, tile=(16, 16, None) if tiled else None)
    assert np.array_equal(run.output, np.float32(real(a, 1) @ real(b, 0)) + bias)
    assert codes(run) == []


def test_tiles_along_k_take_their_own_scales():
    a, b = operands(20, 20, 192)
    run = ex.mx_matmul(a, b, tile={"k": 64})
    assert np.allclose(run.output, real(a, 1) @ real(b, 0), rtol=1e-5, atol=1e-5)
    assert run.trace.peak("ScaleLeft") == run.trace.peak("ScaleRight") == 32 * 64 // 32


def test_an_element_comes_from_one_row_and_one_column_with_their_scales():
    run = ex.mx_matmul(*operands())
    leaves = [leaf.name for leaf in run.trace.origin(run.result, (1, 2)).leaves()]
    counts = {name: leaves.count(name) for name in leaves}
    assert counts == {"src": 64, "weights_t": 64, "src_scales": 2, "weights_scales": 2}


@pytest.mark.parametrize(
    "arch", [each for each in ex.ARCHITECTURES if each.name != "A5"], ids=lambda a: a.name
)
def test_only_a5_has_mx(arch):
    with pytest.raises(ex.SimulationError, match=r"MX needs A5: .* ScaleLeft and ScaleRight"):
        ex.mx_matmul(*operands(), arch)
    assert codes(ex.mx_matmul(*operands(), arch, strict=False)) == ["unsupported"]


def test_bad_operands_are_explained():
    a, b = operands()
    for src, message in (
        (a.data, r"must be \(data, scales\)"),
        ((np.float32(a.data), a.scales), "must be float8_e4m3fn or float8_e5m2"),
        ((a.data[:, :32], a.scales[:, :1]), "multiple of 64"),
        ((a.data, a.scales.T), r"must have the shape \(4, 2\)"),
    ):
        with pytest.raises(ex.ExplorerError, match=message):
            ex.mx_matmul(src, b)
    assert codes(ex.mx_matmul(ex.mx_quantize(np.full((4, 64), np.nan), 1), b)) == ["scale"]


def test_the_two_matmuls_between_them_read_and_write_all_nine_buffers():
    src, scales = np.ones((2, 2), np.uint8), {"weights": ex.Scale([1, 2], mask=2)}
    scaled = ex.quantized_matmul(src, np.int8(src), "int8", scales=scales, epilogue="fixpipe")
    traces = (scaled.trace, ex.mx_matmul(*operands()).trace)
    for kind in ("read", "write"):
        used = {buffer for trace in traces for buffer in trace.accesses(kind=kind)["buffer"]}
        assert len(used - {"GM"}) == 9
