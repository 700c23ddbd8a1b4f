"""What the debugger shows of a read, of a fault's line and of an overrun is what happened."""

import csv
import re

import numpy as np
import pytest
from hypothesis import given, settings

import explorer as ex
from explorer.analysis.compare.usage import Segment
from explorer.render.capacity_bar import capacity_bar
from explorer.render.shapes import Area, Bands, Box, Label, Line, text_width
from explorer.views.catalog import open_view
from explorer.views.timeline import GRANULARITIES
from tests import programs
from tests.pictures import assert_legible, bare_view, picture


def boxes(view, by, step, role):
    """The cells and close-ups that can be clicked in one operand's grid."""
    shapes = picture(view, by, step)
    return [s for s in shapes if isinstance(s, Box) and s.link[:1] == (role,)]


def first_value(box):
    return float(box.tip.split("\n")[-1].split(",")[0])


def texts(view, by, step):
    return [shape.text for shape in picture(view, by, step) if isinstance(shape, Label)]


@pytest.mark.parametrize("by", GRANULARITIES)
def test_in_place_a_source_shows_what_was_read(by):
    m = ex.Machine()
    dst, bias = (m.alloc("UB", n, 256, "half", values=v) for n, v in (("dst", 6), ("bias", 14)))
    m.add(dst, dst, bias, 256)
    view = open_view(m)
    for step in range(len(view.timeline(by))):
        shown = {role: boxes(view, by, step, role) for role in ("src0", "src1", "dst")}
        assert {first_value(box) for box in shown["src0"] if box.tip} == {6}
        for box in shown["src0"]:
            assert view.snapshot.origin(by, step, *box.link[:2]).value == 6
    assert {first_value(box) for box in shown["dst"] if box.tip} == {20}
    assert view.snapshot.origin(by, step, "dst", 0).value == 20


def test_an_accumulator_shows_what_each_repeat_read():
    m = ex.Machine()
    total, x = (m.alloc("UB", n, 192, "float", values=v) for n, v in (("total", 1), ("x", 10)))
    m.add(total, x, total, 64, 3, (1, 1, 1, 0, 8, 0))
    view = open_view(m)
    for by, expected in (("repeat", [1, 11, 21]), ("instruction", [1])):
        assert [
            first_value(next(b for b in boxes(view, by, s, "src1") if b.tip))
            for s in range(len(expected))
        ] == expected


def test_brcb_over_its_own_source_shows_the_values_that_it_spread():
    m = ex.Machine(strict=False)
    src = m.alloc("UB", "src", 64, "float", values=np.arange(1, 65))
    m.brcb(src, src, 1)
    cells = [box for box in boxes(open_view(m), "block", 7, "src") if box.tip]
    assert [first_value(box) for box in cells] == [*range(1, 9)]


@settings(max_examples=40)
@given(programs.scripts)
def test_a_click_on_a_cell_opens_the_value_that_it_shows(script):
    view = open_view(programs.run(script))
    for by in ("repeat", "instruction"):
        step = len(view.timeline(by)) // 2
        for role in ("src", "src0", "src1"):
            for box in [each for each in boxes(view, by, step, role) if each.tip][:3]:
                origin = view.snapshot.origin(by, step, *box.link[:2])
                shown = box.tip.split("\n")[-1].split(",")[0]
                assert not origin.is_real or shown in (str(origin.value), str(origin.value)[:-2])


def lit_row(view, by, step):
    """The texts of the listing's highlighted row."""
    shapes = picture(view, by, step)
    (lit,) = (
        s.area
        for s in shapes
        if isinstance(s, Box) and s.style.fill == "lit" and s.area.width > 900
    )
    return [s.text for s in shapes if isinstance(s, Label) and lit.y < s.at[1] < lit.bottom]


def faults_between_instructions():
    m = ex.Machine(strict=False, cores=2)
    a = m.alloc("UB", "a", 64, "float", values=1)
    m.abs(a, a, 64)
    m.alloc("UB", "big", 60_000, "float")
    m.core(1).queue("VECIN", "q", 8, "float").dequeue()
    m.exp(a, a, 72)
    m.free(a)
    m.free(a[8])
    m.alloc("L1", "odd", 8, "int8", address=1)
    return m


@pytest.mark.parametrize("by", GRANULARITIES)
@pytest.mark.parametrize("name", ["memory", "program", "map", "hierarchy", "banks"])
def test_every_finding_leads_to_its_own_line(name, by):
    view = open_view(faults_between_instructions(), name)
    assert len(view.trace.findings) == 5
    for finding in view.trace.findings:
        step = view.step_of(finding, by)
        assert {str(finding.line.number), "!"} <= set(row := lit_row(view, by, step))
        assert any(finding.line.text.startswith(text[:15]) and len(text) > 5 for text in row)
        assert_legible(picture(view, by, step), view.height)
        for other in GRANULARITIES if finding.instruction is None else ():
            timelines = view.timeline(by), view.timeline(other)
            assert timelines[0].counterpart(step, timelines[1]) == view.step_of(finding, other)


def test_a_refused_call_is_shown_with_its_line():
    m = ex.Machine()
    a = m.alloc("UB", "a", 64, "float", values=1)
    m.abs(a, a, 64)
    with pytest.raises(ex.SimulationError) as caught:
        m.muls(a[8], a[8], 2, 64)
    panel, line = ex.explore(m), caught.value.finding.line.number
    assert (
        panel.caption
        == f"Muls(a[8], a[8], 2.0, 64), on line {line}, is refused, and changes nothing."
    )
    assert "m.muls(a[8], a[8], 2, 64)" in lit_row(open_view(m), "block", -1)


def test_a_panel_opens_on_an_error_only_if_it_stopped_the_program(tmp_path):
    m = ex.Machine()
    a = m.alloc("UB", "a", 64, "float", values=1)
    m.abs(a, a, 64)
    with pytest.raises(ex.SimulationError):
        m.alloc("UB", "huge", 2**20, "float")
    saved = ex.load(ex.save(m, tmp_path / "stopped.trace"))
    assert [ex.explore(each).step for each in (m, saved)] == [8, 8]  # after the blocks of Abs
    assert ex.explore(m, step=0).step == 0
    m.abs(a, a, 64)
    assert ex.explore(m).step == 0
    assert ex.explore(overrun()[0]).step == 0


def overrun():
    m = ex.Machine(strict=False)
    src = m.alloc("UB", "src", 16, "half", values=np.arange(1, 17))
    dst, neighbour = m.alloc("UB", "dst", 192, "half"), m.alloc("UB", "sums", 64, "half", values=0)
    m.alloc("UB", "safe", 64, "half")
    m.brcb(dst, src, 2)
    return m, dst, neighbour


def test_an_overrun_names_the_neighbour():
    m, dst, neighbour = overrun()
    assert m.trace.findings[0].message.endswith("It runs into sums.")
    origin, view = m.trace.origin(neighbour, 56), open_view(m)
    assert (
        origin.element()
        == view.snapshot.origin("block", 15, "dst", dst.address + 496).element()
        == "sums[56]"
    )
    assert "past the end of dst" in origin.sentence()
    assert view.scene("block", 15).caption(15).endswith("past the end of dst, in sums[48:64].")
    assert "sums[48:64]" in texts(view, "block", 15)
    assert "past the end" not in view.scene("block", 11).caption(11)


def test_a_stride_that_jumps_a_tensor_does_not_name_it():
    m = ex.Machine(strict=False)
    a, _, _ = (m.alloc("UB", name, 64, "float") for name in ("a", "jumped", "hit"))
    m.duplicate(a, 1, 64, 2, (1, 16))
    assert m.trace.findings[0].message.endswith("It runs into hit.")


@pytest.mark.parametrize(
    "settings", [{"preset": "overrun"}, {"panel": "broadcast"}, {"panel": "quantize"}]
)
def test_a_lab_cites_no_line_of_the_library(settings, tmp_path):
    panel = ex.explore(**settings)
    written = [each for each in panel.trace.instructions if "dst" in each.params][-1].params["dst"]
    told = repr(panel.trace.origin(written, 0)) + repr(panel.trace.findings)
    assert "instruction" in told
    assert not re.search(r"line \d", told)
    with ex.export(panel, tmp_path / "a.csv").open() as file:
        assert {row["line"] for row in csv.DictReader(file)} == {""}


def test_a_panels_table_stops_where_the_panel_does(tmp_path):
    m, dst, _ = overrun()
    m.alloc("UB", "late", 8, "float")
    panel = ex.explore(m)
    m.duplicate(dst, 0, 16)
    with ex.export(panel, tmp_path / "a.csv").open() as file:
        assert {row["name"] for row in csv.DictReader(file)} == {"Brcb"}


def test_a_built_in_kernel_s_own_finding_names_that_kernel():
    run = ex.reorder([1.0, 2.0], "float32", scales={"dst": ex.Scale([4, 8])})
    assert [finding.line.label() for finding in run.trace.findings] == ["reorder.py"]


@pytest.mark.parametrize(
    ("neighbour", "close_up"),
    [
        ("y", "y[112:128]"),
        ("neighbour", "neighbour[112…]"),
        ("a_very_long_name", "a_very_…[112…]"),
    ],
)
def test_an_overrun_shows_where_its_tensor_ends_and_whose_bytes_follow(neighbour, close_up):
    def labels(dst_size):
        m = ex.Machine(strict=False)
        src = m.alloc("UB", "src", 16, "half", values=1)
        dst = m.alloc("UB", "dst", dst_size, "half")
        m.alloc("UB", neighbour, 128, "half")
        m.brcb(dst, src, 2)
        return [s.text for s in picture(bare_view(m.trace), "block", -1) if isinstance(s, Label)]

    assert close_up in labels(128)
    assert "it ends at 0x11F" in " ".join(labels(128))
    assert "it ends" not in " ".join(labels(256))


def test_a_block_of_long_numbers_is_not_left_blank():
    m = ex.Machine()
    x = m.gm("x", np.linspace(-0.000329, -0.000321, 64, dtype=np.float32))
    m.data_copy(m.alloc("UB", "tile", 64, "float32"), x, 64)
    texts = [s.text for s in picture(bare_view(m.trace), "block", -1) if isinstance(s, Label)]
    assert texts.count("~-3e-04…") == 2 * 8


def test_values_that_only_share_a_colour_do_not_fill_a_block():
    def stripes(values):
        m = ex.Machine()
        x = m.gm("x", np.tile(np.float32(values), 16))
        m.data_copy(m.alloc("UB", "tile", x.size, "float32"), x, x.size)
        shapes = picture(open_view(m), "instruction", 0)
        return {len(s.fills) for s in shapes if isinstance(s, Bands) and 30 < s.area.width < 100}

    assert stripes([11] * 8) == {1}
    assert stripes(range(11, 99, 11)) == {8}


def test_the_line_of_the_reserve_misses_a_tensors_name():
    def names_and_line(start):
        tile = Segment("tile", start, 100)
        shapes = capacity_bar("UB", 100 - start, [tile], 100, 80, Area(0, 0, 200, 20), 200)
        (line,) = (s for s in shapes if isinstance(s, Line))
        return [s for s in shapes if isinstance(s, Label)], line.points[0][0]

    (name,), x = names_and_line(55)
    assert name.at[0] + text_width(name.text, name.style) / 2 < x
    assert names_and_line(75)[0] == []


@pytest.mark.parametrize("repeat_stride", [0, 1, 8])
def test_no_stride_has_a_lone_tick_that_reads_as_a_minus_sign(repeat_stride):
    m = ex.Machine()
    x, y, tmp = (m.alloc("UB", name, 768, "float32", values=1) for name in ("x", "y", "tmp"))
    m.sub(y, x, tmp, mask=64, repeat=12, strides=(1, 1, 0, 8, 8, repeat_stride))
    shapes = picture(open_view(m), "block", 10)
    spans = [s.points for s in shapes if isinstance(s, Line) and s.style.ink == "stride"]
    for (x0, y0), (x1, y1) in (points for points in spans if len(points) == 2):
        if y0 == y1 and x1 - x0 == 8:
            assert any(points[0] == (x0 + 4, y0) for points in spans)


def test_an_overrun_into_another_type_is_counted_in_bytes():
    m = ex.Machine(strict=False)
    dst = m.alloc("UB", "dst", 8, "float32")
    m.alloc("UB", "raw", 64, "uint8")
    m.data_copy(dst, m.gm("x", range(16), "float32"), 16)
    panel = ex.explore(m, step=1)
    assert panel.caption.endswith("past the end of dst, in bytes 0 to 31 of raw.")
    assert "raw" in texts(open_view(m), "block", 1)
