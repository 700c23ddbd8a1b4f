"""The tile lab, and its kernel."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.kernels.activation import activation
from explorer.render.shapes import Box
from tests.helpers import codes
from tests.pictures import assert_legible
from tests.test_compare_panel import shapes, texts

TRUTH = {
    "relu": lambda x: np.where(x > 0, x, 0),
    "silu": lambda x: x * (1 + np.tanh(x / 2)) / 2,
    "gelu": lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
}


@settings(max_examples=15)
@given(st.sampled_from(list(TRUTH)), st.integers(1, 40), st.integers(1, 2), st.integers(1, 100))
def test_the_kernel_is_right_at_any_tile_size(op, tile_blocks, buffers, blocks):
    trace = activation("A2A3", op, 8 * tile_blocks, buffers, 8 * blocks).trace
    x, y = (trace.tensor(name).numpy().astype(float) for name in "xy")
    assert trace.findings == []
    np.testing.assert_allclose(y, TRUTH[op](x), rtol=1e-4, atol=1e-7)


@pytest.fixture(scope="module")
def panel():
    return ex.explore(panel="tiles")


@settings(max_examples=10)
@given(
    st.sampled_from(ex.ARCHITECTURES),
    st.sampled_from(list(TRUTH)),
    st.integers(8, 64).map(lambda steps: 512 * steps),
    st.booleans(),
)
@example(ex.get_arch("A2A3"), "relu", 512, True)
@example(ex.get_arch("A2A3"), "silu", 11_776, True)
@example(ex.get_arch("A5"), "gelu", 32_768, True)
@example(ex.get_arch("A5", UB=4096), "relu", 8192, False)
def test_any_setting_shows_ub_and_what_is_known_of_the_time(panel, arch, op, tile, double):
    panel.set(arch=arch, op=op, tile=tile, double_buffering=double)
    needed = (4 if double else 2) * 4 * tile
    said = " ".join(texts(panel))
    assert [each.value for each in panel.children[1].children[:3]] == [op, double, tile]
    assert f"{needed // 1024} KiB" in said
    assert ("No estimate of time" if arch.rates is None else "an estimated") in said
    is_too_much = needed > arch.usable("UB")
    assert bool({"capacity", "reserved"} & set(codes(panel))) == is_too_much
    assert not is_too_much or "✗" in said
    assert arch.rates is None or ("does not fit" in said) == is_too_much
    assert_legible(shapes(panel), panel.player.height)
    assert panel.player.height == 410


def test_the_bar_grows_with_the_tile_and_the_baseline_stays(panel):
    def widths(**settings):
        panel.set(arch="A2A3", **settings)
        boxes = (each for each in shapes(panel) if isinstance(each, Box))
        return [box.area.width for box in boxes if box.style.fill in ("allocated0", "allocated1")]

    whole = widths(tile=8192, double_buffering=False)[0]
    assert widths(tile=4096, double_buffering=True) == pytest.approx([whole] * 2 + [whole / 2] * 4)


def test_the_advised_tile_is_the_largest_that_fits(panel):
    panel.set(arch="A2A3", tile=16_384, double_buffering=True)
    assert "at most 11,760" in panel.player.shown.findings[0].hint
    assert [bool(activation("A2A3", "relu", n, 2).trace.findings) for n in (11_760, 11_768)] == [
        *(False, True)
    ]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"tile": 1000}, "a multiple of 512"),
        ({"tile": 0}, "at least 512"),
        ({"tile": 10**6}, "at most 32,?768"),
        ({"double_buffering": 2}, "True or False"),
        ({"op": "gel"}, "gelu"),
    ],
)
def test_a_bad_setting_is_refused_and_not_rounded(panel, setting, message):
    before = panel.state()
    with pytest.raises(ex.ExplorerError, match=message):
        panel.set(**setting)
    assert panel.state() == before
