"""The cores view, and the listing's column for other cores, read back as a viewer would."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.render.palette import core_paint
from explorer.render.shapes import Box, Label, text_width
from explorer.views.catalog import open_view, views_of
from explorer.views.cores import lanes, tensor_map
from explorer.views.cores.layout import MAX_RECTANGLES, Layout
from explorer.views.cores.words import cores_text, part_text
from explorer.views.cores.writers import NEVER, SEVERAL, WrittenTensors, to_come
from explorer.views.subject import Subject
from tests.pictures import assert_legible, picture


def fill_rows(cores, shape, rows_of):
    m = ex.Machine(cores=cores)
    y = m.gm("y", shape=shape, dtype="float")

    def body(core):
        tile = core.alloc("UB", "tile", shape[1], "float")
        core.duplicate(tile, core.index, shape[1])
        for row in rows_of(core.index):
            core.data_copy(y[row * shape[1]], tile, shape[1])

    m.launch(body)
    return m


def fill_columns(cores, shape):
    m = ex.Machine(cores=cores)
    y = m.gm("y", shape=shape, dtype="float")

    def body(core):
        tile = core.alloc("UB", "tile", 512 * 16, "float", values=core.index)
        core.data_copy(y[16 * core.index], tile, (512, 2, 0, 2 * cores - 2))

    m.launch(body)
    return m


def exchange(cores, waits=True, leaver=None):
    """Each core stores a block, and loads its neighbour's."""
    m = ex.Machine(cores=cores, strict=False)
    y = m.gm("y", np.zeros((cores, 8)), "float")

    def body(core):
        if core.index == leaver:
            return
        tile = core.alloc("UB", "tile", 8, "float", values=1)
        for _ in range(core.index % 3 + 1):
            core.data_copy(y[8 * core.index], tile, 8)
        if waits:
            core.sync_all()
        core.data_copy(tile, y[8 * ((core.index + 1) % cores)], 8)

    m.launch(body)
    return m


def shown(source, view="cores", step=-1, listing=False):
    return picture(open_view(source, view, listing), "instruction", step)


def texts(shapes):
    return [str(each.text) for each in shapes if isinstance(each, Label)]


def boxes(shapes, style):
    """Without the legend's, which has no tip."""
    return [each for each in shapes if isinstance(each, Box) and each.style == style and each.tip]


def step_of(trace, name, core):
    return next(each.index for each in trace.instructions if (each.name, each.core) == (name, core))


NOT_YET = 77
STORES = st.tuples(
    *(st.integers(*limits) for limits in ((0, 3), (0, 99), (1, 6), (1, 9), (0, 20))), st.booleans()
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(STORES, min_size=1, max_size=8), st.sampled_from([(288,), (12, 24), (2, 3, 48)]))
def test_the_rectangles_match_a_plain_loop_after_each_store(stores, shape):
    m = ex.Machine(cores=4)
    y = m.gm("y", np.zeros(shape), "float")
    truth = [np.full(288, NOT_YET)]
    for number, (index, first, bursts, length, gap, is_atomic) in enumerate(stores):
        core, writers = m.core(index), truth[-1].copy()
        core.set_atomic_add("float") if is_atomic else core.set_atomic_none()
        tile = core.alloc("UB", f"tile{number}", 96, "float", values=1)
        core.data_copy_pad(y[first], tile, (bursts, 4 * length, 0, 4 * gap))
        for at in (first + b * (length + gap) + i for b in range(bursts) for i in range(length)):
            writers[at] = SEVERAL if is_atomic and writers[at] not in (NOT_YET, index) else index
        truth.append(writers)
    (tensor,) = WrittenTensors(Subject(m)).tensors
    page = Layout(tensor).page(0)
    for count in [*range(len(truth)), 1]:
        painted = np.full((page.lines, page.line_bytes), 99)
        for top, bottom, left, right, writer in page.rectangles(tensor.pieces(count)):
            assert (painted[top:bottom, left:right] == 99).all()
            painted[top:bottom, left:right] = writer
        so_far = np.where(truth[count] == NOT_YET, to_come(truth[-1]), truth[count])
        expected = np.where(truth[-1] == NOT_YET, NEVER, so_far).repeat(4)
        assert painted.ravel()[: len(expected)].tolist() == expected.tolist()


def test_an_overlap_and_a_lost_tail_are_marked_and_named():
    m = fill_rows(2, (10, 64), lambda core: range(4 * core, 4 * core + 5))
    shapes = shown(m)
    (contested,), (unwritten,) = (
        boxes(shapes, tensor_map.CONTESTED),
        boxes(shapes, tensor_map.UNWRITTEN),
    )
    line = tensor_map.AREA.height / 10
    assert [(each.area.y - tensor_map.AREA.y) / line for each in (contested, unwritten)] == [4, 9]
    assert "Contested by cores 0 and 1: 256 bytes, in y[4]" in texts(shapes)
    assert "Never written: 256 bytes, in y[9]" in texts(shapes)
    panel = ex.explore(m)
    assert (panel.player.view, panel.step) == ("cores", step_of(m.trace, "DataCopy", 1))
    assert re.search(r"^Core 1\. .* races with DataCopy on core 0, line \d+\.$", panel.caption)


@pytest.mark.parametrize(
    "make",
    [
        lambda: fill_rows(48, (480, 4096), lambda core: range(10 * core, 10 * core + 10)),
        lambda: fill_columns(48, (512, 768)),
        lambda: fill_columns(48, 512 * 768),
    ],
)
def test_each_of_48_cores_is_named_on_its_own_colour(make):
    shapes = shown(make())
    assert_legible(shapes)
    parts = [each for each in shapes if isinstance(each, Box) and "Written by" in each.tip]
    names = [each for each in shapes if isinstance(each, Label) and each.style.ink == "digit"]
    assert len(parts) == len(names) == 48
    for name in names:
        (x, y), core = name.at, int(name.text.split()[-1])
        (part,) = [p for p in parts if p.area.x < x < p.area.right and p.area.y < y < p.area.bottom]
        assert part.style.fill == core_paint(core)
        assert part.tip.endswith(f"core {core}")


def test_rows_dealt_out_in_turn_are_shown_a_page_at_a_time():
    m = fill_rows(48, (2000, 8), lambda core: (r for r in range(core, 2000, 48) if r != 7))
    shapes = shown(m)
    assert_legible(shapes)
    assert (
        0
        < sum("Written by" in each.tip for each in shapes if isinstance(each, Box))
        <= MAX_RECTANGLES
    )
    assert any(re.fullmatch(r"showing y\[\d+:2000\]", text) for text in texts(shapes))
    assert "Never written: 32 bytes, in y[7]" in texts(shapes)


def test_one_byte_in_millions_can_be_seen():
    m = ex.Machine(cores=2)
    y = m.gm("y", shape=4_000_000, dtype="int8")
    for core in map(m.core, range(2)):
        tile = core.alloc("UB", "tile", 32, "int8", values=core.index)
        core.data_copy_pad(y[3_000_000 + 31 * core.index], tile, (1, 32, 0, 0))
    (mark,) = boxes(shown(m), tensor_map.CONTESTED)
    assert mark.tip.startswith("y[3000031]\n")
    assert min(mark.area.width, mark.area.height) >= 5


def test_a_barrier_holds_every_lane_until_the_slowest_arrives():
    waits = [each.area for each in shown(exchange(3)) if each.style == lanes.WAITING]
    waits = sorted(waits, key=lambda area: area.y)[:-1]  # The lowest is in the legend.
    unit = lanes.AREA.width / 5  # three stores, the barrier and a load
    assert [round((each.x - lanes.AREA.x) / unit) for each in waits] == [1, 2, 3]
    assert {round((each.right - lanes.AREA.x) / unit) for each in waits} == {4}


@pytest.mark.parametrize("cores", [2, 48])
def test_a_deadlock_opens_on_who_waits_and_who_has_returned(cores):
    m = exchange(cores, leaver=1)
    panel = ex.explore(m)
    assert (panel.player.view, panel.step) == ("cores", panel.steps - 1)
    assert panel.caption.startswith("No core can go on")
    shapes = shown(m, listing=True)
    assert_legible(shapes, 516)
    assert len(boxes(shapes, lanes.WAITING_FOR_EVER)) == cores - 1
    assert (texts(shapes).count("returned"), texts(shapes).count("never ends")) == (1, 1)


def test_a_core_that_waits_for_a_flag_in_gm_has_not_returned():
    m = ex.Machine(cores=3, strict=False)
    flags = m.gm("flags", np.zeros(64), "int32")
    m.launch(lambda c: c.index == 0 or c.ib_wait(flags, c.alloc("UB", "word", 8, "int32"), 0, 0))
    tips = [each.tip for each in boxes(shown(m), lanes.WAITING_FOR_EVER)]
    assert tips == ["Core 1 waits here for ever.", "Core 2 waits here for ever."]
    assert texts(shown(m)).count("returned") == 1


def test_the_listing_leads_from_each_side_of_a_race_to_the_other():
    m = exchange(2, waits=False)
    store, load = step_of(m.trace, "DataCopy", 0), len(m.trace.instructions) - 1
    for own, other, name in ((store, load, "core 1"), (load, store, "core 0")):
        shapes = shown(m, "program", own)
        cells = [each for each in shapes if isinstance(each, Box) and "It races" in each.tip]
        assert (other,) in [each.link for each in cells]
        assert name in texts(shapes)


def test_flags_name_the_cores_at_their_other_end():
    m = ex.Machine(cores=3)
    flags = m.gm("flags", np.zeros(64), "int32")

    def body(core):
        if core.is_cube:
            core.cross_core_wait_flag(3)
            return
        core.cross_core_set_flag(2, "MTE3", 3)
        call = core.ib_wait if core.index == 0 else core.ib_set
        call(flags, core.alloc("UB", "word", 8, "int32"), 1, 0)

    m.launch(body, mix=(1, 2))
    view = open_view(m, "program")
    for name, core, sentence in (
        ("CrossCoreWaitFlag", 2, "It waits for cores 0 and 1, at line"),
        ("CrossCoreSetFlag", 0, "It lets core 2 go on, at line"),
        ("IBWait", 0, "It waits for core 1, at line"),
        ("IBSet", 1, "It lets core 0 go on, at line"),
    ):
        step = step_of(m.trace, name, core)
        assert sentence in view.scene("instruction", step).caption(step)
    assert "cube 2" in texts(shown(m))


@pytest.mark.parametrize("options", [{}, {"waits": False}, {"leaver": 2}])
def test_a_saved_trace_draws_the_same(options, tmp_path):
    m = exchange(4, **options)
    ex.save(m, tmp_path / "cores.trace")
    assert shown(ex.load(tmp_path / "cores.trace"), listing=True) == shown(m, listing=True)


def test_it_is_offered_for_several_cores_even_if_nothing_is_written():
    assert "cores" not in views_of(Subject(ex.Machine()))
    assert "No core writes to GM." in texts(shown(ex.Machine(cores=2)))


def test_a_clean_run_opens_in_it_only_on_request_and_then_with_its_tensor_whole():
    m = fill_rows(2, (4, 8), lambda core: (core, core + 2))
    assert ex.explore(m).player.view == "memory"
    assert ex.explore(m, view="cores").step == len(m.trace.instructions) - 1
    tips = [each.tip for each in boxes(shown(m, step=1), tensor_map.TO_COME)]
    assert sorted(tips) == [f"y[{row}]\nTo come, from core {row % 2}" for row in (1, 2, 3)]


@pytest.mark.parametrize(
    ("shape", "first", "stop", "text"),
    [
        (24, 3, 4, "y[3]"),
        ((4, 6), 6, 18, "y[1:3]"),
        ((4, 6), 7, 9, "y[1, 1:3]"),
        ((4, 6), 7, 14, "y[1, 1] to y[2, 1]"),
        ((2, 3, 4), 12, 24, "y[1]"),
        ((2, 3, 4), 16, 24, "y[1, 1:3]"),
    ],
)
def test_parts_are_named_as_numpy_slices_them(shape, first, stop, text):
    y = ex.Machine().gm("y", shape=shape, dtype="float")
    assert part_text(y.allocation, 4 * first, 4 * stop) == text


def test_cores_are_named_in_ranges():
    assert cores_text([5, 0, 1, 2]) == "cores 0 to 2 and 5"
    assert cores_text(range(0, 48, 2)) == "24 cores"


@pytest.mark.parametrize(
    ("mode", "words"),
    [("add", "adds them atomically to"), ("max", "the maximum in"), ("min", "the minimum in")],
)
def test_a_caption_says_that_a_store_is_atomic(mode, words):
    m = ex.Machine(cores=2)
    getattr(m, f"set_atomic_{mode}")("float")
    m.data_copy(m.gm("y", range(8), "float"), m.alloc("UB", "tile", 8, "float", values=1), 8)
    assert f"{words} 32 bytes of y in GM." in ex.explore(m, view="cores", step=-1).caption


@pytest.mark.parametrize("share", [10, 12, 14, 20])
def test_no_contested_outline_crosses_the_name_of_a_core(share):
    m = ex.Machine(cores=4)
    y = m.gm("y", shape=4 * share + 4, dtype="float")

    def body(core):
        tile = core.alloc("UB", "tile", 24, "float", values=core.index)
        core.data_copy_pad(y[share * core.index], tile, (1, 4 * (share + 4), 0, 0))

    m.launch(body)
    shapes = shown(m)
    names = [s for s in shapes if isinstance(s, Label) and s.style.ink == "digit"]
    marks = [box.area for box in boxes(shapes, tensor_map.CONTESTED)]
    assert {str(name.text)[-1] for name in names} == set("0123")
    assert marks
    for name, mark in product(names, marks):
        (x, y), half = name.at, text_width(name.text, name.style) / 2
        if mark.y <= y <= mark.bottom:
            assert min(abs(x - mark.x), abs(x - mark.right)) >= half


def test_the_outline_of_the_current_store_crosses_no_name():
    shapes = shown(fill_rows(4, (8, 64), lambda core: (2 * core, 2 * core + 1)))
    (outline,) = (
        each.area for each in shapes if each.style == tensor_map.STORED_NOW and each.area.x < 600
    )
    (name,) = (each for each in shapes if each.style.ink == "digit" and each.text == "core 3")
    assert abs(name.at[1] - outline.y) > name.style.size / 2


def test_only_a_name_on_hatching_has_a_plain_patch_under_it():
    m = ex.Machine(cores=3)
    y = m.gm("y", shape=(2, 8), dtype="float")

    def body(core):
        tile = core.alloc("UB", "tile", 8, "float", values=core.index)
        core.data_copy(y[8 * min(core.index, 1)], tile, 8)

    m.launch(body)
    shapes = shown(m)
    (hatching,) = boxes(shapes, tensor_map.CONTESTED)
    (name,) = (each for each in shapes if each.style.ink == "digit" and each.text == "core 2")
    above = [each for each in shapes if hatching.style.layer < each.style.layer < name.style.layer]
    in_map = [each for each in above if isinstance(each, Box) and each.area.x < 600]
    (patch,) = (each for each in in_map if each.area.y >= tensor_map.AREA.y)
    assert patch.style.fill == core_paint(2)
    assert patch.area.centre == pytest.approx(name.at)
    assert patch.area.width > text_width(name.text, name.style)
