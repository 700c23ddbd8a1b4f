"""Uploads, what a lab remembers, and the requests of the browser."""

from unittest.mock import Mock

import pytest

import explorer as ex
from explorer.widgets.upload import Upload
from tests.helpers import codes
from tests.test_broadcast import LOG


def send(upload, content, offset=0, size=None):
    message = {"name": "a.log", "size": len(content) if size is None else size, "offset": offset}
    upload._on_message(upload, message, [memoryview(content)])


def test_a_file_arrives_once_though_its_parts_come_twice():
    files = []
    upload = Upload("Open", "", 6, lambda name, content: files.append(content))
    for offset, part in [(0, b"old"), (0, b"ab"), (2, b"cd"), (2, b"cd"), (4, b"ef"), (4, b"ef")]:
        send(upload, part, offset, size=6)
    send(upload, b"")
    assert files == [b"abcdef", b""]


@pytest.mark.parametrize(("panel", "mib"), [("broadcast", 256), ("compare", 32)])
def test_a_file_over_the_documented_limit_is_refused_by_its_size(panel, mib):
    [upload] = [each for each in ex.explore(panel=panel)._lab.row if isinstance(each, Upload)]
    send(upload, b"", size=mib * 2**20)
    assert upload.message.value == ""
    send(upload, b"", size=mib * 2**20 + 1)
    assert upload.message.value == f"a.log was not opened. It is over the limit of {mib} MiB."


def test_only_the_tiling_of_a_log_goes_into_the_box():
    panel = ex.explore(panel="broadcast", tiling="other line\n" * 10_000 + LOG)
    controls = panel._lab.controls
    assert len(controls["tiling"].value) < 1000
    assert ex.read_tiling_log(controls["tiling"].value) == ex.read_tiling_log(LOG)
    assert controls["cores"].disabled
    assert controls["n_buffers"].disabled
    panel.set(tiling="A2=16")
    assert not (controls["cores"].disabled)
    assert not (controls["n_buffers"].disabled)


def test_a_long_log_that_is_wrong_is_explained_in_place():
    panel = ex.explore(panel="broadcast", tiling=LOG * 9 + LOG.replace("A2 = 80", "A2 = 8"))
    assert "more than one launch" in panel.trace.findings[0].message
    assert len(panel._lab.values["tiling"]) < 1000


def test_a_bad_log_changes_nothing_and_a_good_one_works_twice():
    panel = ex.explore(panel="broadcast", tiling="A2=16")
    upload = panel._lab.upload
    send(upload, LOG[:300].encode())
    assert "a.log was not opened. The log lacks" in upload.message.value
    assert panel._lab.values["tiling"] == "A2=16"
    for _ in range(2):
        panel.set(shape_in="7, 1")
        send(upload, LOG.encode())
        assert (panel.trace.cores, codes(panel), upload.message.value) == (4, [], "")


@pytest.mark.parametrize(
    ("lab", "view", "name", "bad", "other"),
    [
        ("broadcast", "memory", "shape_in", "7, 1", "1, 100"),
        ("quantize", "hierarchy", "tile", "big", "n=16"),
    ],
)
def test_a_lab_keeps_its_view_and_step(lab, view, name, bad, other):
    panel = ex.explore(panel=lab, view=view, by="repeat", step=3)
    good = panel._lab.values[name]
    for away, back in [({"panel": "brcb"}, {"panel": lab}), ({name: bad}, {name: good})]:
        panel.set(**away)
        panel.set(**back)
        assert (panel.view, panel.by, panel.step) == (view, "repeat", 3)
    for settings in ({name: bad}, {"panel": "brcb"}, {"panel": lab}, {name: other}):
        panel.set(**settings)
    assert (panel.view, panel.by, panel._view_menu.value) == (view, "repeat", view)


def test_a_request_is_confirmed_and_moves_once_if_it_comes_twice(monkeypatch):
    panel, sent = ex.explore(walkthrough="brcb"), []
    monkeypatch.setattr(panel.player, "send", sent.append)
    for number in (1, 2):
        panel._on_message(None, {"moveStops": 1, "fromStop": 0, "confirm": ["a", number]}, [])
    assert panel.stop == 1
    assert [each["confirmed"] for each in sent if "confirmed" in each] == [["a", 1], ["a", 2]]


def test_a_name_stays_text_beside_a_saved_picture(monkeypatch):
    m, display = ex.Machine(), Mock()
    m.duplicate(m.alloc("UB", '"><b>x', 16, "half"), 1, 16)
    monkeypatch.setattr("explorer.widgets.saved_panel.display", display)
    ex.explore(m)._ipython_display_()
    assert "&quot;&gt;&lt;b&gt;x" in display().update.call_args.args[0]["text/html"]
