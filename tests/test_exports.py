import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor, ImageSequence

import explorer as ex
from explorer import progress
from explorer.exports import access_csv, gif
from explorer.kernels.rows import softmax
from explorer.render.figure import shapes_figure, to_image
from explorer.render.palette import PAINTS
from tests.helpers import brcb_machine
from tests.pictures import cells, picture

HOSTILE = ["<b>x</b>", "$x$", "=1+1", "]]>&\x07", "输入"]


def brcb(repeats=2, strides=(1, 8)):
    m, dst, src = brcb_machine(src_count=8 * repeats + 8, dst_count=256 * repeats)
    m.brcb(dst, src, repeats, strides)
    return m


def named(name):
    m = ex.Machine()
    m.brcb(m.alloc("UB", "dst", 128, "half"), m.alloc("UB", name, 16, "half", values=1), 1)
    return m


def svg_text(path):
    return " ".join(node.text for node in ElementTree.parse(path).findall(".//{*}text"))


def csv_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def filled_blocks(image, m, scale=1):
    """Which of dst's 16 blocks have the colour of their own value."""
    areas = cells(picture(ex.explore(m).player.shown, "block", 0))
    first, image = m.trace.accesses(kind="write")["address"][0], image.convert("RGB")

    def is_filled(block):
        area, _ = areas[first + 32 * block]
        seen = image.getpixel((scale * (area.x + 8), scale * (area.bottom - 8)))
        return seen == ImageColor.getrgb(PAINTS[f"value{(block + 1) % 11}"].light)

    return list(filter(is_filled, range(16)))


def test_a_png_shows_the_step_asked_for_or_else_the_last(tmp_path):
    m = brcb()
    last = Image.open(ex.export(m.trace, tmp_path / "last.png"))
    third = Image.open(ex.export(m, f" {tmp_path}/My step.PNG ", step=2, scale=1))
    assert (last.width, filled_blocks(last, m, 2)) == (1920, list(range(16)))
    assert (third.width, filled_blocks(third, m)) == (960, [0, 1, 2])


def test_a_gif_has_a_frame_for_each_step(tmp_path):
    m, fractions = brcb(), []
    path = ex.export(m, tmp_path / "a.gif", steps=range(6, 10), speed=4, progress=fractions.append)
    frames = [
        (frame.info["duration"], filled_blocks(frame, m))
        for frame in ImageSequence.Iterator(Image.open(path))
    ]
    assert frames == [(250 if count < 10 else 2000, list(range(count))) for count in (7, 8, 9, 10)]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@settings(max_examples=3)
@given(st.sampled_from(["memory", "banks"]), st.integers(0, 999), st.sampled_from([1, 1.3]))
def test_painting_only_what_changed_gives_the_whole_picture(view, first, scale):
    run = softmax(np.random.default_rng(0).integers(-4, 5, (2, 16)))
    panel = ex.explore(run, view=view)
    first %= panel.steps - 2
    frames, height = gif._frame_shapes(panel.step_range()._replace(steps=range(first, first + 3)))
    frames = list(frames)
    *_, painted = gif._painted(frames, height, scale)
    assert np.array_equal(painted, to_image(shapes_figure(frames[-1], height), scale))


@pytest.mark.parametrize(("repeats", "frames"), [(1, 8), (26, 26)])
def test_a_short_trace_steps_by_block_and_a_longer_one_by_repeat(
    tmp_path, monkeypatch, repeats, frames
):
    monkeypatch.setattr(gif, "shapes_figure", lambda shapes, height: height)
    shades = iter(range(99))
    monkeypatch.setattr(
        gif, "to_image", lambda *_: Image.new("RGB", (960, 9), ["white", "red"][next(shades) % 2])
    )
    assert Image.open(ex.export(brcb(repeats), tmp_path / "a.gif")).n_frames == frames


def test_a_panel_exports_what_it_shows_and_stays_as_it_is(tmp_path):
    panel = ex.explore(arch="A5", preset="overrun", step=11)
    text = svg_text(ex.export(panel, tmp_path / "a.svg"))
    for expected in ("Buffers of A5", "Repeat 1, block 2: src[10] = 11", "128 bytes past the end"):
        assert expected in text
    assert "Repeat 1 reads" in svg_text(ex.export(panel, tmp_path / "a.svg", by="Repeat"))
    assert "off chip" in svg_text(ex.export(panel, tmp_path / "a.svg", view="hierarchy"))
    assert (panel.player.shown.name, panel.by, panel.step) == ("memory", "block", 11)


@settings(max_examples=20)
@given(st.integers(1, 4), st.integers(1, 2), st.integers(0, 16))
def test_a_csv_has_the_addresses_of_the_manuals_loop(tmp_path_factory, repeats, block, repeat):
    m = brcb(repeats, (block, repeat))
    rows = csv_rows(ex.export(m, tmp_path_factory.mktemp("csv") / "a.csv"))
    dst = -(-(16 * repeats + 16) // 32) * 32
    assert [(r["tensor"], int(r["address"])) for r in rows if r["kind"] == "write"] == [
        ("dst", dst + 32 * (i * repeat + j * block)) for i in range(repeats) for j in range(8)
    ]
    assert {(r["name"], r["pipe"], r["tensor"]) for r in rows if r["kind"] == "read"} == {
        ("Brcb", "V", "src")
    }


def test_a_csv_agrees_with_the_trace_on_every_core(tmp_path):
    run = ex.broadcast_to(np.ones((100, 1), "f"), (100, 100))
    accesses = run.trace.accesses()

    def table(**options):
        rows = csv_rows(ex.export(run, tmp_path / "a.csv", **options))
        return [tuple(row[name] for name in accesses.dtype.names) for row in rows]

    expected = [tuple(map(str, row)) for row in accesses.tolist()]
    assert table() == expected
    assert table(steps=range(3, 5)) == [row for row in expected if row[0] in ("3", "4")]
    assert (tmp_path / "a.csv").read_bytes().startswith(b"instruction,")


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(tmp_path, name):
    m = named(name)
    shown = name.replace("\x07", "\ufffd")
    assert f"{shown}[7] = 1 fills" in svg_text(ex.export(m, tmp_path / "a.svg"))
    path = ex.export(m, tmp_path / "a.csv")
    assert csv_rows(path)[0]["tensor"] == ("'=1+1" if name == "=1+1" else name)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf") == (name == "输入")


def test_a_program_that_did_nothing_is_exported_too(tmp_path):
    m = ex.Machine()
    assert csv_rows(ex.export(m, tmp_path / "a.csv")) == []
    assert Image.open(ex.export(m, tmp_path / "a.gif")).n_frames == 1
    assert "Nothing has run" in svg_text(ex.export(m, tmp_path / "a.svg"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {}, r"must end in \.png, \.svg, \.gif, \.html or \.csv"),
        ("missing/a.csv", {}, "its folder does not exist"),
        ("a.png", {"steps": range(3)}, "Did you mean 'step'"),
        ("a.png", {"step": 800}, "at most 799"),
        ("a.png", {"scale": 100}, "from 0.5 to 4"),
        ("a.png", {"view": "tiling"}, "memory, program"),
        ("a.gif", {"speed": float("nan")}, "from 0.1 to 50"),
        ("a.gif", {"by": "block"}, "800 steps by block.* up to 500"),
        ("a.gif", {"steps": range(200), "scale": 2}, "up to 125"),
        ("a.gif", {"steps": (3, 9)}, r"such as range\(3, 10\)"),
        ("a.gif", {"steps": range(5, 5)}, r"part of range\(0, 800\)"),
        ("a.html", {"steps": range(10**30)}, r"part of range\(0, 800\)"),
        ("a.html", {"steps": range(4), "step": 9}, "not among the steps"),
        ("a.csv", {"progress": "yes"}, "must be a function"),
        ("a.csv", {}, "takes up to 100"),
    ],
)
def test_a_refusal_names_its_cause_and_loses_nothing(tmp_path, monkeypatch, name, options, message):
    monkeypatch.setattr(access_csv, "MAX_ROWS", 100)
    mine = tmp_path / name.rpartition("/")[2]
    mine.write_text("mine")
    with pytest.raises(ex.ExplorerError, match=message):
        ex.export(brcb(100), tmp_path / name, **options)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(mine, "mine")]


@pytest.mark.parametrize("name", ["a.gif", "a.html", "a.csv"])
def test_an_interrupt_leaves_no_partial_file(tmp_path, monkeypatch, name):
    def interrupt(_fraction):
        raise KeyboardInterrupt

    monkeypatch.setattr(progress, "UPDATE_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        ex.export(brcb(), tmp_path / name, progress=interrupt)
    assert list(tmp_path.iterdir()) == []


def test_a_long_export_prints_its_progress(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    ex.export(brcb(), tmp_path / "a.html")
    assert re.search(r"Exporting HTML: 100%.* 16/16 steps .*\n$", capsys.readouterr().err)


def test_a_download_is_of_the_view_that_was_on_show():
    panel, sent = ex.explore(), []
    panel.player.send = lambda message, buffers: sent.append((message["download"], buffers))
    request = {
        "requestId": 1,
        "revision": panel.player.revision,
        "suffix": "svg",
        "step": 11,
        "speed": 2,
    }
    panel._on_message(None, {"download": request | {"everyStop": False}}, [])
    reply, [svg] = sent[-1]
    assert reply["name"] == "A2A3-memory-step-12.svg"
    assert "Repeat 1, block 2" in svg_text(io.BytesIO(svg))
    panel.set(repeat_time=1)
    panel._on_message(None, {"download": request}, [])
    assert "Try again" in sent[-1][0]["error"]
