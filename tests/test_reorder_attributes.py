"""Masks, zero points and types that oneDNN 3.1.0 was seen to treat in its own way."""

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes

F = np.float32
X = np.random.default_rng(0).normal(0, 40, (2, 3, 4)).astype(F)


@pytest.mark.parametrize(
    ("mask", "shape"), [(5, (2, 1, 4)), (8, (1, 1, 1)), (10, (1, 3, 1)), (13, (2, 1, 4))]
)
def test_a_mask_may_skip_an_axis_or_go_past_the_last(mask, shape):
    scales = np.random.default_rng(1).uniform(0.5, 2, shape).astype(F)
    run = ex.reorder(X, "float32", scales={"src": ex.Scale(scales.ravel(), mask)})
    assert (run.output.tobytes(), codes(run)) == ((X * scales).tobytes(), [])


def test_a_dst_mask_that_skips_an_axis_is_warned_of():
    run = ex.reorder(X, "float32", scales={"dst": ex.Scale([2] * 8, 5)})
    assert (run.output.tobytes(), codes(run)) == ((X / 2).tobytes(), ["scale"])


def test_two_common_scales_are_one_factor_from_float32_to_float32():
    """The bits are oneDNN's. One scale after the other gives 1049681321 for the third."""
    run = ex.reorder(F([0.1, 0.7, 1.3, 91]), "float32", scales={"src": 0.37, "dst": 1.7})
    assert run.output.view("u4").tolist() == [1018317797, 1042023016, 1049681322, 1100903026]


def test_float16_overflows_to_infinity():
    assert ex.reorder(F([1e5, -1e5, 1]), "float16").output.tolist() == [np.inf, -np.inf, 1]


def test_what_onednn_lacks_runs_and_is_reported():
    assert codes(ex.reorder(X, "int8", zero_points={"src": 3})) == ["dtype"]
    assert codes(ex.reorder(X, "int8", zero_points={"dst": 3})) == []
    ones = np.ones((16, 16), np.int8)
    assert codes(ex.quantized_matmul(ones, ones, "float16"), "note") == ["dtype"]
