"""In the hierarchy lab, advice can be followed, and an overflow looks like one."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.hardware.buffers import ON_CHIP
from explorer.kernels.lessons import tiles_program
from tests.pictures import assert_legible
from tests.test_compare_panel import shapes, texts

ABOUT_SIZE = {"capacity", "reserved", "truncated"}


@settings(max_examples=60)
@given(
    st.sampled_from(ex.ARCHITECTURES),
    st.sampled_from(ON_CHIP),
    st.integers(1, 4),
    st.integers(1, 512_000),
    st.sampled_from(["int8", "float16", "float32"]),
)
@example(ex.get_arch("Kirin9030"), "UB", 2, 20_480, "float32")
@example(ex.get_arch("MC62"), "FBuffer", 2, 512_000, "float32")
def test_the_advised_size_is_the_largest_that_works(arch, buffer, tiles, count, dtype):
    def faults(count):
        findings = tiles_program(arch, buffer, tiles, count, dtype).findings
        return [finding for finding in findings if finding.code in ABOUT_SIZE]

    for finding in faults(count):
        advised = int(re.search(r"(most|such as) ([\d,]+)", finding.hint)[2].replace(",", ""))
        assert not faults(advised)
        assert finding.code == "truncated" or faults(advised + 1)


def test_the_advice_counts_every_tile():
    panel = ex.explore(arch="Kirin9030", panel="hierarchy", count=20_480)
    (finding,) = panel.player.shown.findings
    assert finding.hint == "The usable part of UB holds 2 tiles of at most 15,104 float32 elements."


@pytest.mark.parametrize(
    ("settings", "figure"),
    [
        ({"count": 16_384}, "128/128 KiB"),
        ({"count": 16_392}, "64 B over"),
        ({"count": 20_480}, "160/128 KiB"),
        ({"buffer": "Bias", "tiles": 1, "count": 264}, "32 B over"),
    ],
)
def test_a_small_overflow_is_not_rounded_away(settings, figure):
    panel = ex.explore(arch="Kirin9030", panel="hierarchy", **settings)
    assert figure in texts(panel)
    assert_legible(shapes(panel))
