import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.render.shapes import Box, Label
from explorer.views.catalog import other_view
from tests.helpers import codes
from tests.pictures import assert_legible
from tests.test_broadcast import LOG, broadcasts


def shapes_of(panel):
    return panel.player.still().shapes(panel.step)


def test_play_tells_the_story_of_a_tile():
    panel = ex.explore(panel="broadcast", shape_in="16x1", shape_out="[16, 40]")
    captions = panel.player.shown.scene_of("instruction", range(panel.steps)).captions
    assert [caption for caption in captions if ":" in caption] == [
        "Core 0. Copy-in: 16 elements, from x[0] on, go to in0.",
        "Core 0. Brcb: 16 values from in0 each fill the first block of a row.",
        "Core 0. Doubling: 8 columns become 16, of 40.",
        "Core 0. Doubling: 16 columns become 32, of 40.",
        "Core 0. Doubling: 32 columns become 40, of 40.",
        "Core 0. Copy-out: 16 × 40 elements of tile0 go to z, from row 0 and column 0.",
    ]


def test_every_factor_is_drawn_and_a_tile_leads_to_its_blocks():
    run = ex.broadcast_to(np.ones((96, 1), "f"), (96, 4000), cores=4)
    panel = ex.explore(run)
    text = " ".join(shape.text for shape in shapes_of(panel) if isinstance(shape, Label))
    for name in ("A0", "A11", "A12", "A2", "B0", "B1", "B2"):
        assert f"{name} = {getattr(run.tiling, name):,}" in text
    tile = next(s for s in shapes_of(panel) if isinstance(s, Box) and "rows 8 to 15" in s.tip)
    panel.player._on_message(None, {"revision": panel.player.revision, "link": list(tile.link)}, [])
    assert (panel.view, panel.by) == ("memory", "block")
    assert panel.caption.startswith("Repeat 0, block 0: in0[8] = 1 fills tile1")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_factor_stands_on_one_line_with_its_unit(language, english_afterwards):
    ex.set_language(language)
    panel = ex.explore(panel="broadcast", shape_in=(2048, 1), shape_out=(2048, 1024), cores=24)
    labels = [s.text for s in shapes_of(panel) if isinstance(s, Label)]
    factors = [text for text in labels if re.search(r"A(0|11|12) =", text)]
    assert [
        text.endswith(("cores", "copy-in", "tiles", "核", "搬入，", "分块")) for text in factors
    ] == [True] * 3


def test_a_tile_that_was_copied_out_is_no_longer_being_prepared():
    panel = ex.explore(panel="broadcast", shape_in=(16, 1), shape_out=(16, 40))
    copy_out = next(
        each.index for each in panel.trace.instructions if each.moves and each.pipe == "MTE3"
    )
    for step in range(panel.steps):
        panel.step = step
        dotted = [s for s in shapes_of(panel) if isinstance(s, Box) and s.style.dash == (2, 2)]
        assert len(dotted) - 1 == (step < copy_out)  # One is in the legend.


def test_scenes_of_a_large_run_stay_small():
    panel = ex.explore(panel="broadcast", shape_in=(4096, 1), shape_out=(4096, 4096))
    for name, by in (("tiling", "instruction"), ("memory", "block"), ("memory", "repeat")):
        view = other_view(panel.player.shown, name)
        scene = view.scene(by, len(view.timeline(by)) // 2)
        assert len(json.dumps(scene.to_json())) < 2_000_000


def test_a_log_brings_its_shapes():
    panel = ex.explore(panel="broadcast", shape_in=(1, 8), shape_out=(8, 8))
    panel.set(tiling=LOG)
    assert (panel.trace.cores, codes(panel)) == (4, [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shape_in": "ten"}, "sizes such as"),
        ({"shape_in": "3, 1"}, "axis 0"),
        ({"shape_out": "100, 99999999999"}, "The panel runs up to"),
        ({"tiling": "A2=sixteen"}, "factors such as"),
        ({"tiling": "A7=1"}, "Unknown tiling field"),
        ({"tiling": LOG[:300]}, "lacks"),
        ({"tiling": "B2=12"}, "not whole blocks"),
        ({"arch": 2002}, "no DataCopyPad"),
    ],
)
def test_bad_settings_are_explained_in_place(settings, message):
    panel = ex.explore(panel="broadcast", **settings)
    assert message in panel.trace.findings[0].message
    assert_legible(shapes_of(panel))


@settings(max_examples=40)
@given(
    broadcasts(),
    st.sampled_from(ex.ARCHITECTURES),
    st.sampled_from(["broadcast_to", "add_with_broadcast"]),
    st.dictionaries(
        st.sampled_from(["A0", "A11", "A12", "A2", "B0", "B1", "B2"]),
        st.sampled_from([1, 3, 16, 800]),
        max_size=2,
    ),
    st.integers(0, 9999),
)
def test_any_setting_draws_something_legible(shapes, arch, op, factors, step):
    panel = ex.explore(
        panel="broadcast", arch=arch, op=op, shape_in=shapes[0], shape_out=shapes[2], tiling=factors
    )
    panel.step = step % panel.steps
    assert_legible(shapes_of(panel))
