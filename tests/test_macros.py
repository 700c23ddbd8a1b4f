"""Each row of the table of oneDNN's macros."""

from functools import partial

import numpy as np
import pytest

import explorer as ex
from explorer.kernels.quantized import macros

F = np.float32
SCALE_MACROS = {
    **{arg: partial(macros.arg_scales_buffer, arg=arg) for arg in macros.SCALED_ARGS},
    "legacy": macros.output_scales_buffer,
    "value": partial(macros.arg_scale_value, arg="dst"),
}


def fetched(macro, scale):
    """What the pointer points at, and the lanes of the staging tensor."""
    m = ex.Machine()
    pointer = SCALE_MACROS[macro](m, scale=scale)
    (staging,) = (e.allocation for e in m.trace.lifetimes if e.allocation.name.endswith("buf16"))
    assert (staging.place[0], staging.nbytes) == ("UB", 64)
    lanes = m.trace.memory[staging.place].span(staging.address, staging.end).values.view(F)
    assert not m.trace.findings
    return pointer.buffer, pointer.numpy().tolist(), lanes.tolist()


@pytest.mark.parametrize("macro", SCALE_MACROS)
def test_an_unset_scale_is_16_ones(macro):
    assert fetched(macro, None) == ("UB", [1] * 16, [1] * 16)


@pytest.mark.parametrize(
    ("macro", "lane"), [("src", 4), ("weights", 4), ("legacy", 4), ("dst", 0.25), ("dw_dst", 0.25)]
)
def test_a_lone_scale_fills_the_lanes_and_only_a_dst_is_inverted(macro, lane):
    assert fetched(macro, ex.Scale(4)) == ("UB", [lane] * 16, [lane] * 16)


@pytest.mark.parametrize("macro", ["src", "dst", "dw_dst", "legacy"])
def test_several_scales_stay_in_place_and_the_lanes_stay_zero(macro):
    assert fetched(macro, ex.Scale([4, 8], 1)) == ("GM", [4, 8], [0] * 16)


def test_a_single_value_scale_is_neither_staged_nor_inverted():
    assert fetched("value", ex.Scale(4)) == ("GM", [4], [0] * 16)
    with pytest.raises(ex.ExplorerError, match=r"invalid_arguments: .* one value"):
        fetched("value", ex.Scale([4, 8]))


@pytest.mark.parametrize("macro", SCALE_MACROS)
@pytest.mark.parametrize(
    "values", [None, np.ones(1, np.float16), np.ones((1, 1), F), np.ones((), F)]
)
def test_a_missing_or_misshapen_scale_is_refused(macro, values):
    with pytest.raises(ex.ExplorerError, match="invalid_arguments") as refusal:
        fetched(macro, ex.Scale(values))
    assert refusal.value.status == "invalid_arguments"


def test_a_zero_point_value_is_one_int32():
    value = partial(macros.zero_point_value, ex.Machine(), "src")
    assert (value(None), value(ex.ZeroPoint(-7)), value(ex.ZeroPoint(np.int64(7)))) == (0, -7, 7)
    for bad in (None, [1, 2], [[1]], np.ones(1, np.int8)):
        with pytest.raises(ex.ExplorerError, match="invalid_arguments"):
            value(ex.ZeroPoint(bad))


def test_a_zero_points_buffer_need_only_exist():
    def values(zero_point):
        return macros.zero_points_buffer(ex.Machine(), "src", zero_point).numpy().tolist()

    assert (values(None), values(ex.ZeroPoint([[1, 2]]))) == ([0], [1, 2])
    assert values(ex.ZeroPoint(np.ones(1, F))) == [0x3F800000]
    with pytest.raises(ex.ExplorerError, match="invalid_arguments"):
        values(ex.ZeroPoint(None))
