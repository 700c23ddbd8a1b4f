"""The pictures of a comparison, and the labs that show them."""

import re

import pytest

import explorer as ex
from explorer.hardware.buffers import ON_CHIP
from explorer.kernels.sized import PROGRAMS
from explorer.render.shapes import Box, Label
from explorer.views.compare.cards import HEIGHT
from tests.pictures import assert_legible
from tests.test_compare import copy_out, ping_pong
from tests.test_vulkan import TEXT, TWO_DEVICES


def shapes(panel):
    return panel.player.still().shapes(panel.step)


def texts(panel):
    return [shape.text for shape in shapes(panel) if isinstance(shape, Label)]


def labels(panel):
    return list(panel.player.shown.comparison.verdicts)


def test_the_tile_grows_and_stops_on_each_limit():
    panel = ex.explore(panel="compare", targets="Android 2022")
    sizes = panel.player.shown.series.sizes
    assert sizes[panel.step] == 28_672
    panel.step = sizes.index(24_576)
    assert {"192/192 KiB", "24,576", "23,520", "! warning: reserved"} <= set(texts(panel))
    panel.step += 1
    assert {"64 B over", "✗ UB overflows"} <= set(texts(panel))
    assert "gives out at this size: UB on A2A3" in panel.caption
    view = panel.player.shown
    assert [sizes[view.step_of(found, panel.by)] for found in view.findings] == [2056, 24_584]


@pytest.mark.parametrize("size", [1000, 30_000, 200_000])
def test_a_bar_and_its_overflow_are_to_scale(size):
    panel = ex.explore(ex.compare(ping_pong, "A2A3", size=size, strict=False))
    boxes = [shape for shape in shapes(panel) if isinstance(shape, Box) and shape.tip]
    (whole,) = (b.area for b in boxes if b.style.fill == "idle" and b.tip.startswith("UB"))
    drawn = sum(b.area.width for b in boxes if b.style.fill.startswith(("tensor", "overflow")))
    assert drawn / whole.width == pytest.approx(8 * size / 196_608, rel=0.01)


def test_what_if_changes_one_target_and_not_the_picker():
    panel = ex.explore(panel="compare", targets=["A2A3", "vulkan"], what_if="ub", kib=224)
    verdicts = panel.player.shown.comparison.verdicts
    assert list(verdicts.items())[:2] == [("A2A3 (UB 224 KiB)", "fits"), ("A2A3", "overflows")]
    panel.view = "traffic"
    panel.set(what_if="shared memory")
    assert labels(panel) == ["A2A3", "vulkan (16 KiB)"]
    panel.set(kib=224)
    assert panel.player.shown.comparison.verdicts == {
        "A2A3": "overflows",
        "vulkan (224 KiB)": "falls back",
    }
    assert "Adds" in texts(panel)


@pytest.mark.parametrize("op", PROGRAMS)
def test_every_op_is_legible_at_its_largest(op):
    others = ["Ascend910", "Android 2022", "RX 7800 XT"]
    panel = ex.explore(panel="compare", op=op, size=PROGRAMS[op].most, targets=others)
    assert_legible(shapes(panel), HEIGHT)


def test_a_crowded_comparison_is_legible():
    def program(arch):
        m = ex.Machine(arch, strict=False)
        types = ["int8", "uint8", "int32", "half", "float", "uint64", "float8_e5m2", "bf16", "i16"]
        for buffer, dtype in zip(ON_CHIP, types, strict=True):
            x, tile = m.gm("x", [1] * 4096, dtype), m.alloc(buffer, "t" * 99, 4096, dtype)
            m.data_copy(tile, x, 4096)
        return m

    targets = {"$a$ very long label " * 9: "A5", "b": "MC62", "c": "vulkan", "d": "A2A3"}
    panel = ex.explore(ex.compare(program, targets | dict.fromkeys("efg", "Apple M1")))
    for panel.view, panel.step in (("fit", 0), ("traffic", 5), ("fit", 6)):
        assert_legible(shapes(panel), panel.player.height)
    assert "g" in texts(panel)
    assert "b" not in texts(panel)


def test_two_runs_and_a_search_are_drawn():
    panel = ex.explore(ex.compare(copy_out("A5"), copy_out("A5", padded=True)))
    assert "differs" in texts(panel)
    assert "out[8]: 0.0 here" in panel.caption
    growth = ex.explore(ex.largest_fit(ping_pong, ["A5", "Kirin9030"]), step=-1)
    assert growth.caption.startswith("At size 32,769, it fits nowhere.")


def test_a_bad_setting_changes_nothing():
    panel = ex.explore(panel="compare", targets="A5")
    for settings in ({"op": "softmax", "size": 9999}, {"targets": ["A5"] * 6}, {"targets": "A6"}):
        with pytest.raises(ex.ExplorerError):
            panel.set(**settings)
    panel.set()
    assert labels(panel) == ["A2A3", "A5"]


def test_device_files_join_the_targets():
    panel = ex.explore(panel="compare", targets=[])
    target_list, chosen = panel._lab.target_list, panel._lab.controls["targets"]
    target_list.open("cut.txt", TEXT[:9000].encode())
    assert "cut off" in target_list.message.value
    target_list.open("two.txt", TWO_DEVICES.encode())
    assert "has 2 devices" in target_list.message.value
    assert labels(panel) == ["A2A3"]
    chosen.menu.value = chosen.menu.options[-1][1]
    target_list.open("one.txt", TEXT.encode())
    limits = [row.checks[0].limit for row in panel.player.shown.comparison if row.checks]
    assert limits == [49152, 32768]
    chosen.children[1].click()
    assert labels(panel) == ["A2A3", "llvmpipe (LLVM 15.0.6, 256 bits)"]


def test_a_device_stands_beside_the_buffers():
    panel = ex.explore(panel="hierarchy", count=4096, device="android2022")
    assert {"32/192 KiB", "32/16 KiB", "✗ TVM refuses"} <= set(texts(panel))
    assert [finding.code for finding in panel.player.shown.findings] == ["tvm-refuses"]
    assert_legible(shapes(panel))
    panel.step = 0
    assert {"16/16 KiB", "✓ fits"} <= set(texts(panel))
    panel.set(device="vulkan -max_shared_memory_per_block=65536")
    panel.set(tiles=3)
    assert {"48/64 KiB", "→ falls back"} <= set(texts(panel))
    panel.set(device=None)
    assert "shared memory" not in texts(panel)


def test_every_figure_of_a_stopped_run_is_a_lower_bound():
    def program(arch, size):
        m = ex.Machine(arch)
        m.data_copy(m.alloc("UB", "first", 1024, "int8"), m.gm("x", [1] * 1024, "int8"), 1024)
        m.alloc("UB", "second", size, "int8")
        return m

    result = ex.compare(program, ["A2A3", "A5"], size=199 * 1024)
    stopped, whole = result.table().rows
    assert (stopped[2:4], whole[2:4]) == (
        ("≥204,800 of 196,608", "≥1"),
        ("204,800 of 262,144", "1"),
    )
    assert "≥1,024  1,024" in repr(result)
    assert "≥204,800" in repr(result[0])
    assert {"≥200/192 KiB", "≥1", "≥1 KiB", "200/256 KiB"} <= set(texts(ex.explore(result)))
    assert "≥" not in repr(result[1]) + str(result.csv_rows())


def test_a_card_names_every_buffer_that_overflows_or_counts_them():
    panel = ex.explore(panel="compare", op="matmul", size=176, targets=["Kirin9030", "A5"])
    assert {"✗ L0A and L0B overflow", "✗ L0A, L0B and L0C overflow"} <= set(texts(panel))
    panel.set(targets=["Kirin9030", "A5", "RTX 4070", "Android 15"])
    assert "✗ 3 buffers overflow" in texts(panel)


def test_a_reason_is_never_cut_within_a_number(english_afterwards):
    ex.set_language("zh")
    targets = ["A5", "Kirin9030", "KirinX90", "RTX 4070", "Android 2022"]
    cut = [t for t in texts(ex.explore(panel="compare", op="matmul", targets=targets)) if "…" in t]
    assert cut
    assert not any(re.search(r",\d{0,2}…", text) for text in cut)


def test_traffic_is_level_on_cards_with_and_without_an_estimate():
    drawn = shapes(ex.explore(panel="compare"))
    heights = [each.at[1] for each in drawn if isinstance(each, Label) and each.text == "Traffic"]
    assert heights == [heights[0]] * 3


def test_a_run_that_stops_at_once_has_no_lower_bound_of_zero():
    def program(arch):
        m = ex.Machine(arch)
        m.data_copy(m.alloc("UB", "tile", 199 * 1024, "int8"), m.gm("x", [1] * 32, "int8"), 32)
        m.alloc("L1", "later", 32, "int8")
        return m

    shown = texts(ex.explore(ex.compare(program, ["A2A3", "A5"])))
    assert shown.count("none yet") == 3  # L1, the instructions and the one path
    assert not {"≥0", "≥0 B", "unused"} & set(shown)


def test_traffic_starts_level_on_cards_with_and_without_an_estimate():
    def program(arch):
        m = ex.Machine(arch)
        m.data_copy(m.alloc("UB", "tile", 32, "int8"), m.gm("x", [1] * 32, "int8"), 32)
        return m

    panel = ex.explore(ex.compare(program, ["A2A3", "Kirin9030"]))
    assert texts(panel).count("short run") == 1
    first, second = (s for s in shapes(panel) if isinstance(s, Label) and s.text == "Traffic")
    assert first.at[1] == second.at[1]


@pytest.mark.parametrize(("target", "has_demands"), [("A5", False), ("Android 15", True)])
def test_the_lab_speaks_of_vulkan_demands_only_beside_a_device(target, has_demands):
    (details,) = ex.explore(panel="compare", targets=target).children[-1].children
    assert ("Vulkan demand" in details.value) == has_demands
