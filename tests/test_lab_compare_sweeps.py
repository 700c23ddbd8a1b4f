"""In the compare lab, captions agree with cards, and no control changes another in silence."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.hardware.buffers import ON_CHIP
from explorer.kernels.sized import PROGRAMS
from explorer.widgets.labs.compare import TYPES
from tests.pictures import assert_legible
from tests.test_compare_panel import labels, shapes, texts
from tests.test_vulkan import TEXT

FIVE = ["A5", "Kirin9030", "KirinX90", "RTX 4070", "Android 2022"]


def compare_lab(**settings):
    return ex.explore(panel="compare", **settings)


def offered(panel):
    return [name for _, name in panel._lab.controls["targets"].menu.options]


@settings(max_examples=12)
@given(
    st.sampled_from([*PROGRAMS]),
    st.floats(0, 1),
    st.sampled_from(TYPES),
    st.sampled_from(ex.ARCHITECTURES),
    st.sampled_from(["nothing", "shared memory", *ON_CHIP]),
    st.sampled_from([0, 3, 40, 300]),
)
@example("matmul", 170 / 384, "int8", "A2A3", "nothing", 0)
@example("tiles", 49_153 / 262_144, "float16", "A2A3", "nothing", 0)
@example("broadcast", 1, "float32", "A2A3", "UB", 40)
def test_captions_cards_and_limits_agree(op, share, dtype, arch, what_if, kib):
    size = max(round(share * PROGRAMS[op].most), 1)
    controls = {"op": op, "size": size, "dtype": dtype, "what_if": what_if, "kib": kib}
    panel = compare_lab(arch=arch, targets=["Kirin9030", "RTX 4070"], **controls)
    assert {name: panel._lab.values[name] for name in controls} == controls
    fits, rows = panel._lab._searched[1], panel.player.shown.comparison
    found = [finding.message for finding in panel.player.shown.findings]
    event = panel.caption.partition("Next to give out")[2]
    passing = re.search(r"it fits on (.*?)\.( |$)|$", panel.caption)[1] or ""
    for fit, row in zip(fits, rows, strict=True):
        assert row.ok == (size <= (fit.size or 0))
        assert row.ok == any(name in (row.title, "every target") for name in names_in(passing))
        assert row.ok != any(re.match(rf"{re.escape(row.title)}[,:]", text) for text in found)
        assert row.ok or not re.search(rf"on {re.escape(row.title)}(\.|,| and)", event)
        if row.trace and not row.error:
            assert all(use.peak_bytes == row.trace.peak(b) for b, use in row.buffers.items())
    assert_legible(shapes(panel), panel.player.height)


def names_in(listing):
    return re.split(", | and ", listing)


def test_a_size_that_is_padded_says_so():
    panel = compare_lab(op="matmul", size=170, targets=[])
    assert panel.caption == (
        "At 170 elements a side (padded to 176), it fits nowhere. "
        "What gives out at this size: L0A on A2A3."
    )
    assert panel.trace.peak("L0C") == 4 * 176 * 176


def test_what_if_on_an_npu_leaves_a_device_alone():
    panel = compare_lab(op="broadcast", size=2048, targets="RTX 4070")
    before = panel.player.shown.comparison["RTX 4070"].checks
    panel.set(what_if="UB", kib=32)
    assert panel.player.shown.comparison["RTX 4070"].checks == before
    assert "Tiles as in the run on A2A3." in texts(panel)


def test_not_simulated_is_not_a_failure():
    panel = compare_lab(op="matmul", dtype="float16", size=32, targets=["Kirin9030"])
    assert {"? not simulated", "unknown", "not compared"} <= set(texts(panel))
    assert panel.caption.startswith(
        "At 32 elements a side, it fits on A2A3. On Kirin9030 it is not simulated."
    )


def test_a_missing_instruction_is_no_matter_of_size():
    panel = compare_lab(op="softmax", size=1, targets=["Ascend910"])
    assert "No size works on Ascend910." in panel.caption
    assert "unsupported on" not in panel.caption


def test_a_run_that_stopped_may_need_more():
    row = ex.compare("softmax", ex.get_arch(UB=16_384), size=200)[0]
    assert row.brief() == "It needs at least 20,480 bytes of UB, which has 16,384."


def test_a_sixth_target_drops_none():
    panel = compare_lab(targets=FIVE)
    menu = panel._lab.controls["targets"].menu
    assert menu.disabled
    panel._lab.target_list.open("one.txt", TEXT.encode())
    assert labels(panel) == ["A2A3", *FIVE]
    assert "Take a target away" in panel._lab.notice.value
    panel._lab.controls["targets"].children[1].click()
    assert not menu.disabled
    assert offered(panel)[-1].startswith("llvmpipe")


def test_the_pickers_own_target_is_offered_only_once_it_is_changed():
    panel = compare_lab(targets=[])
    assert "A2A3" not in offered(panel)
    panel.set(arch="A5")
    assert ("A2A3" in offered(panel), "A5" in offered(panel)) == (True, False)
    panel.set(what_if="UB", kib=64)
    assert "A5" in offered(panel)


def test_what_if_changes_the_chosen_target():
    panel = compare_lab(targets=FIVE, what_if="shared memory", what_if_on="android2022", kib=64)
    assert labels(panel)[-2:] == ["RTX 4070", "Android 2022 (64 KiB)"]
    panel._lab.controls["what_if_on"].value = "RTX 4070"
    assert labels(panel)[-2:] == ["RTX 4070 (48 KiB)", "Android 2022"]
    panel.set(what_if="UB", what_if_on="Kirin9030", kib=300)
    assert labels(panel)[:3] == ["A2A3", "A5", "Kirin9030 (UB 300 KiB)"]
    state = panel.state()
    panel.set(targets=["A5"])
    assert labels(panel) == ["A2A3", "A5"]
    assert "300 KiB were for Kirin9030" in panel._lab.notice.value
    panel.restore(state)
    assert labels(panel)[2] == "Kirin9030 (UB 300 KiB)"
    for name in ("MC62", "RTX 4070"):
        with pytest.raises(ex.ExplorerError, match="must be one of targets"):
            panel.set(what_if_on=name)


def test_a_capacity_is_not_carried_to_another_architecture():
    panel = compare_lab(size=24_576, targets=[], what_if="UB")
    assert panel.player.shown.comparison.verdicts == {"A2A3": "warning"}  # the reserve stays
    panel.set(arch="A5")
    assert (labels(panel), panel._lab.values["kib"]) == (["A5"], 256)
    panel.set(arch="Kirin9030", kib=100)
    assert labels(panel) == ["Kirin9030 (UB 100 KiB)"]


def test_a_new_op_keeps_a_chosen_type_and_tells_of_its_size():
    panel = compare_lab(size=100, dtype="float16", targets=[])
    panel.set(op="matmul")
    assert panel._lab.values["dtype"] == "float16"
    assert "matmul starts from 176" in panel._lab.notice.value
    panel._lab.controls["size"].value = 0
    assert panel.caption.startswith("At 16 elements")
    assert "smallest size is 16" in panel._lab.notice.value
