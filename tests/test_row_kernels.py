import numpy as np
import pytest

import explorer as ex
from explorer.kernels.rows import dynamic_quant, rms_norm, softmax
from tests.helpers import codes

SHAPES = [(1, 1), (8, 64), (12, 96), (13, 67), (300, 7), (5, 2016), (61, 250)]
pytestmark = [
    pytest.mark.parametrize("arch", ["A2A3", "A5", "Kirin9030", "KirinX90"]),
    pytest.mark.parametrize("shape", SHAPES, ids=str),
]


def matrix(shape):
    return np.random.default_rng(1).normal(0, 3, shape).astype(np.float32)


def test_softmax(shape, arch):
    x = matrix(shape)
    run, powers = softmax(x, arch), np.exp(x.astype(float))
    np.testing.assert_allclose(run.output, powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)
    assert codes(run) == []


def test_rms_norm(shape, arch):
    x = matrix(shape)
    run = rms_norm(x, 1e-5, arch)
    expected = x / np.sqrt((x.astype(float) ** 2).mean(axis=1, keepdims=True) + 1e-5)
    np.testing.assert_allclose(run.output, expected, rtol=6e-4, atol=1e-7)
    assert codes(run) == []


def test_dynamic_quant(shape, arch):
    x = matrix(shape)
    x[1:2] = 0
    run = dynamic_quant(x, arch)
    scales = np.maximum(abs(x).max(axis=1) * np.float32(1 / 127), np.finfo(np.float32).tiny)
    assert (run.scales == scales).all()
    assert (run.output == np.rint(x / scales[:, None])).all()
    assert codes(run) == []
    assert ex.bank_conflicts(run).known == (arch in ("A2A3", "A5"))
