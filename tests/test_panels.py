import base64
import json

import pytest

import explorer as ex
from explorer.widgets.labs.catalog import LABS
from tests.helpers import brcb_machine, codes


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("contiguous", []),
        ("gaps", []),
        ("interleaved", []),
        ("overlap", ["overlap"]),
        ("Stride 0", ["stride-zero"]),
        ("overrun", ["bounds"]),
        ("overflow", ["capacity"]),
        ("wrap", ["range"]),
    ],
)
def test_presets_show_what_they_name(preset, expected):
    for arch in ("A2A3", "A5", "Kirin9030", "KirinX90"):
        assert codes(ex.explore(arch=arch, preset=preset), "error", "warning")[-1:] == expected


def test_the_step_is_read_and_set_from_python():
    panel = ex.explore()
    assert panel.caption.startswith("Repeat 0, block 0")
    panel.step = 11
    assert panel.caption.startswith("Repeat 1, block 2")
    panel.by = "Repeat"
    assert (panel.by, panel.step, panel.steps) == ("repeat", 2, 3)
    panel.by = "block"
    assert panel.step == 16
    with pytest.raises(ex.ExplorerError, match="at most 16"):
        panel.step = 17


def test_a_control_runs_the_program_again():
    panel = ex.explore()
    controls = {widget.description: widget for widget in panel.children[1].children}
    controls["dstRepStride"].value = 9
    assert "1×9 + 7×1 = 16" in panel.caption
    assert panel.children[0].children[2].value == "custom"
    assert panel.children[-1].children[0].value == "Brcb(dst, src, 2, {1, 9});"


def test_an_overridden_architecture_can_be_shown():
    panel = ex.explore(panel="hierarchy")
    panel.arch = ex.get_arch("A5", UB=64 * 1024)
    assert codes(panel) == ["capacity"]


@pytest.mark.parametrize("buffer", ["UB", "L1", "L0A", "L0C", "Bias", "FBuffer", "ScaleLeft"])
def test_the_hierarchy_lab_fills_any_buffer_anywhere(buffer):
    panel = ex.explore(panel="hierarchy", buffer=buffer, count=128)
    for arch in ex.ARCHITECTURES:
        panel.arch = arch
        assert panel.trace.peak(buffer) == 1024
        assert set(codes(panel)) == ({"unsupported"} if arch.capacity(buffer) == 0 else set())


def test_the_hierarchy_lab_says_why_nothing_is_copied():
    panel = ex.explore(panel="hierarchy", buffer="L0C", count=128)
    assert panel._lab.notice.value.startswith("No copy leads from GM to L0C")
    for buffer in ("UB", "ScaleLeft"):
        panel.set(buffer=buffer)
        assert not panel._lab.notice.value


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"repeat_time": 999}, "at most 300"),
        ({"repeat": 3}, "Did you mean 'repeat_time'"),
        ({"preset": "gap"}, "Did you mean 'gaps'"),
        ({"panel": "nope"}, "brcb, hierarchy"),
    ],
)
def test_a_bad_setting_changes_nothing(settings, message):
    panel = ex.explore()
    with pytest.raises(ex.ExplorerError, match=message):
        panel.set(arch="A5", **settings)
    panel.set()
    assert panel.arch.name == "A2A3"


def test_explore_takes_whatever_has_a_trace():
    m, dst, src = brcb_machine(strict=True)
    m.brcb(dst, src, 1)
    with pytest.raises(ex.SimulationError) as caught:
        m.brcb(dst, src, 3)
    assert [ex.explore(source).steps for source in (m, m.trace, caught.value)] == [9] * 3
    with pytest.raises(ex.ExplorerError, match="arch='A5'"):
        ex.explore("A5")


def test_a_panel_keeps_to_the_trace_as_it_was():
    m, dst, src = brcb_machine()
    m.brcb(dst, src, 1)
    panel = ex.explore(m)
    m.brcb(m.alloc("UB", "later", 8, "half"), src, 2)
    panel.by = "repeat"
    assert panel.steps == 1


def test_messages_about_a_replaced_view_do_no_harm():
    panel, sent = ex.explore(repeat_time=255), []
    panel.player.send = sent.append
    old = json.loads(panel.player.contents)["revision"]
    panel.set(repeat_time=1)
    sent.clear()
    panel.player._on_message(None, {"revision": old, "want": 2000}, [])
    panel.player.set_state({"step": 3, "last_sent": [old, 3, "block"]})
    assert (sent, panel.step) == ([], 8)
    panel.player.set_state({"step": 3, "by": "repeat", "last_sent": [old, 3, "repeat"]})
    assert (panel.by, panel.step) == ("repeat", 1)


def test_a_panel_carries_a_still_picture():
    bundle, _ = ex.explore()._repr_mimebundle_()
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert bundle["text/plain"] == "<Buffer Explorer: A2A3, step 2 of 17>"


def test_a_bad_step_undoes_the_settings_that_came_with_it():
    panel = ex.explore(step=5)
    with pytest.raises(ex.ExplorerError, match="at most 8"):
        panel.set(arch="A5", repeat_time=1, step=12)
    assert (panel.arch.name, panel.steps, panel.step) == ("A2A3", 17, 5)


def test_a_lab_is_built_when_first_opened(monkeypatch):
    built, lab = [], LABS["hierarchy"]
    monkeypatch.setitem(LABS, "hierarchy", lambda: built.append("hierarchy") or lab())
    panel = ex.explore()
    assert built == []
    for name in ("hierarchy", "brcb", "hierarchy"):
        panel.set(panel=name)
    assert built == ["hierarchy"]


def test_a_chosen_view_outlasts_a_change_of_settings():
    panel = ex.explore(panel="broadcast", view="memory")
    menu, controls = panel.children[0].children[2], panel.children[1].layout
    panel.arch = "A5"
    assert (panel.view, menu.value, controls.display) == ("memory", "memory", "none")
    panel.set(shape_in="ten")
    assert controls.display is None
    panel.set(shape_in=(100, 1))
    assert (panel.view, menu.value, controls.display) == ("memory", "memory", "none")
    panel.view = "tiling"
    assert (panel.view, menu.value, controls.display) == ("tiling", "tiling", None)
