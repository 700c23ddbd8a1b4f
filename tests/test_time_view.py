"""The time view, read back from its shapes and compared with the estimate that it draws."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.hardware.vector import PIPES
from explorer.render.chart_shapes import COLUMN_WIDTH, STYLES
from explorer.render.scene import HEIGHT
from explorer.render.shapes import Box, Label, Line
from explorer.views.catalog import open_view
from tests.pictures import assert_legible
from tests.test_cores_view import exchange


def stream(buffers, tiles=6, tile=4096, cores=1, arch="A2A3"):
    """Load, compute and store. Each core has a tile more than the one before."""
    m = ex.Machine(arch, sync="flags", cores=cores)
    x = m.gm("x", np.ones((cores, (tiles + cores) * tile), "float32"))
    z = m.gm("z", shape=x.shape, dtype="float")
    for core in map(m.core, range(cores)):
        xs = core.queue("VECIN", "xs", tile, "float", buffers)
        zs = core.queue("VECOUT", "zs", tile, "float", buffers)
        for index in range(tiles + core.index):
            first = (core.index * (tiles + cores) + index) * tile
            a = xs.alloc()
            core.data_copy(a, x[first], tile)
            xs.enqueue(a)
            a, b = xs.dequeue(), zs.alloc()
            core.exp(b, a, tile)
            core.div(b, b, a, tile)
            zs.enqueue(b)
            xs.free(a)
            b = zs.dequeue()
            core.data_copy(z[first], b, tile)
            zs.free(b)
    return m


def barriers():
    m = ex.Machine(cores=3)

    def body(core):
        tile = core.alloc("UB", "tile", 8192, "float")
        for _ in range(1 + 5 * core.index):
            core.duplicate(tile, 0, 8192)
        core.sync_all()
        for _ in range(9 - 4 * core.index):
            core.duplicate(tile, 1, 8192)

    m.launch(body)
    return m


class Picture:
    def __init__(self, source, step=None, **framing):
        self.view = view = open_view(source, "time").framed(**framing)
        step = view.opening_step(view.by) if step is None else step
        scene = view.scene(view.by, step)
        self.shapes, self.caption = scene.shapes(step), scene.caption(step)
        self.texts = [shape.text for shape in self.shapes if isinstance(shape, Label)]

    def time(self, x):
        """By the first and last numbers on the axis."""
        area = self.view.chart.chart.area
        ticks = [s for s in self.shapes if s.style == STYLES["tick"] and s.at[1] > area.bottom]
        (x0, t0), (x1, t1) = ((tick.at[0], float(tick.text)) for tick in (ticks[0], ticks[-1]))
        return t0 + (x - x0) * (t1 - t0) / (x1 - x0)

    def drawn(self, fill, kind=Box):
        area = self.view.chart.chart.area
        found = [s for s in self.shapes if isinstance(s, kind) and s.style.fill == fill]
        top = (lambda s: s.area.y) if kind is Box else (lambda s: s.points[0][1])
        return [s for s in found if s.style.layer == 1 and area.y <= top(s) <= area.bottom]

    def times(self, boxes):
        return np.array(sorted((self.time(b.area.x), self.time(b.area.right)) for b in boxes))


def work(estimate, pipe, core=0):
    own = estimate.is_work & (estimate.pipe == PIPES.index(pipe)) & (estimate.core == core)
    return np.column_stack([estimate.start_us[own], estimate.end_us[own]])


def test_work_stalls_and_the_critical_path_lie_where_the_axis_says():
    e = ex.estimate(stream(1))
    picture = Picture(e)
    for pipe in ("MTE2", "V", "MTE3"):
        assert picture.times(picture.drawn(pipe)) == pytest.approx(work(e, pipe))
    stalls = sorted(zip(e.stalls["start_us"], e.stalls["end_us"], strict=True))
    assert picture.times(picture.drawn("stall")) == pytest.approx(np.array(stalls))
    path = np.column_stack([e.start_us, e.end_us])[e.critical_path]
    assert picture.times(picture.drawn("ink")) == pytest.approx(path)
    assert "waits for MTE2" in Picture(e, between_us=(0, 1)).texts


def test_a_copy_that_is_overtaken_keeps_its_whole_length():
    e = ex.estimate(stream(2))
    copies, picture = work(e, "MTE2"), Picture(e, step=0)
    assert copies[1, 0] < copies[0, 1]
    frames = [s for s in picture.shapes if s.style == STYLES["current"]]
    assert picture.time(frames[0].area.x + 1) == pytest.approx(copies[0, 0], abs=1e-9)
    assert picture.time(frames[-1].area.right - 1) == pytest.approx(copies[0, 1])
    assert (
        np.isclose(picture.times(picture.drawn("MTE2")), [copies[1, 0], copies[0, 1]]).all(1).any()
    )


def test_each_flag_has_an_arrow_from_its_set_to_its_wait():
    e = ex.estimate(stream(2))
    picture = Picture(e)
    shafts = [
        n
        for n, s in enumerate(picture.shapes)
        if s.style in (STYLES["flag"], STYLES["criticalFlag"])
        if s.points[0][1] < picture.view.chart.chart.area.bottom
    ]
    ends = [(picture.shapes[n].points[0][0], picture.shapes[n + 1].points[0][0]) for n in shafts]
    drawn = {tuple(np.round(picture.time(np.array(xs)), 6)) for xs in ends}
    raised, flags = {}, set()
    for each in e.trace.instructions:
        if each.sync and each.sync.kind == "set":
            raised[each.sync.flag] = e.end_us[each.index]
        elif each.sync:
            flags.add((round(raised[each.sync.flag], 6), round(e.start_us[each.index], 6)))
    assert drawn == flags
    start_us, end_us = max(flags, key=lambda times: times[1] - times[0])
    inside = Picture(e, between_us=(start_us + 0.01, end_us - 0.01))
    shafts = [
        [inside.time(x) for x, _ in s.points] for s in inside.shapes if s.style == STYLES["flag"]
    ]
    assert pytest.approx([start_us + 0.01, end_us - 0.01]) in shafts


@pytest.fixture(scope="module")
def crowded():
    return ex.estimate(stream(2, tiles=400, tile=64))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.floats(0, 0.9), st.floats(0.002, 1), st.sampled_from(["MTE2", "V", "MTE3"]))
def test_at_any_zoom_a_lane_is_as_full_as_its_pipe_is_busy(crowded, start, length, pipe):
    start_us, end_us = np.array([start, min(start + length, 1)]) * crowded.duration_us
    busy_us, until = 0, start_us
    for first, last in work(crowded, pipe).clip(start_us, end_us):
        busy_us, until = busy_us + last - max(first, until), last
    picture = Picture(crowded, between_us=(start_us, end_us))
    (chart, *_), columns = picture.view.chart, picture.drawn(pipe, Line)
    lane = next(a for n, a in chart.pages[0].areas.items() if chart.lanes[n].paint == pipe)
    height = lane.height - 3
    filled = sum(b.area.width for b in picture.drawn(pipe) if b.area.height == height)
    heights = [polygon.points[0][1] - y for polygon in columns for _, y in polygon.points[1:-1:2]]
    filled += sum(heights) / height * COLUMN_WIDTH
    assert filled / lane.width == pytest.approx(busy_us / (end_us - start_us), abs=0.02)


def test_a_crowded_picture_says_so_and_a_lone_short_instruction_still_shows(crowded):
    assert any(
        "height is the share" in text and "Zoom in" in text for text in Picture(crowded).texts
    )
    assert not any("Zoom in" in text for text in Picture(crowded, between_us=(1, 1.2)).texts)
    m = stream(1, tiles=40)
    m.get_value(m.alloc("UB", "one", 8, "float", values=1), 0)
    picture = Picture(m)
    assert [box.area.width for box in picture.drawn("S")] == [1]


def test_two_runs_share_a_scale_and_say_which_is_faster():
    one, two = ex.estimate(stream(1)), ex.estimate(stream(2))
    picture = Picture({"one": one, "two": two})
    finishes = [s.points[0][0] for s in picture.shapes if s.style == STYLES["finish"]]
    assert list(map(picture.time, finishes)) == pytest.approx([one.duration_us, two.duration_us])
    ratio = f"{one.duration_us / two.duration_us:.2f}"
    assert f"two: an estimated {two.duration_text}, {ratio} times as fast as one" in picture.texts
    assert any(f"{ratio} times as long as Run 1" in text for text in Picture([two, one]).texts)
    assert any("about the same" in text for text in Picture((one, one)).texts)
    assert picture.view.height == HEIGHT


def test_the_heading_has_the_shares_the_bottleneck_and_the_caveats():
    e = ex.estimate(stream(2), clock_mhz=1650)
    texts = Picture(e).texts
    assert f"An estimated {e.duration_text}" in texts
    for pipe, name in (("MTE2", "aiv_mte2_ratio"), ("V", "aiv_vec_ratio")):
        assert texts[texts.index(name) - 1] == f"{e.busy_us(pipe) / e.duration_us:.0%}"
    assert e.caveats
    for sentence in (e.summary, *e.caveats, "1,650 MHz"):
        assert str(sentence) in " ".join(texts)


def test_it_opens_on_the_core_that_ends_last_and_can_show_any_or_all():
    e = ex.estimate(stream(1, cores=3, tiles=2))
    assert Picture(e).caption.startswith("Core 2.")
    for core, tiles in ((None, 4), (0, 2), (1, 3), ("all", 9)):
        assert len(Picture(e, core=core).drawn("V")) == 2 * tiles


def test_a_stall_names_the_very_buffer_that_it_waits_for():
    e = ex.estimate(stream(2))
    chart = Picture(e).view.chart.chart
    stalls = next(lane.stalls for lane in chart.lanes if lane.paint == "MTE3")
    tips = [chart.kinds[kind].tip.partition(",")[0] for kind in stalls.kinds]
    rows = e.stalls[e.stalls["pipe"] == PIPES.index("MTE3")]
    names = [e.trace.instructions[int(each)].params["dst"].name for each in rows["waits_for"]]
    assert tips == [f"Waits for V to finish Div ({name})" for name in names]
    assert set(names) == {"zs.0", "zs.1"}


def test_a_wait_between_cores_names_the_core_that_is_late():
    assert "waits for core 2" in Picture(barriers(), core=0).texts
    picture = Picture(barriers(), core="all")
    assert [s for s in picture.shapes if s.style == STYLES["criticalFlag"]]


def test_a_caption_tells_when_its_instruction_runs_and_what_held_it_up():
    e = ex.estimate(stream(1))
    panel = ex.explore(e)
    panel.step = first = next(each.index for each in e.trace.instructions if each.name == "Exp")
    assert f"Exp starts on V at {e.start_us[first]:.3f} µs" in panel.caption
    assert re.search("V waits .* for DataCopy on MTE2.* critical path", panel.caption)
    panel.by = "block"
    assert (panel.step, panel.steps) == (first, len(e.trace.instructions))


@pytest.mark.parametrize(
    ("make", "framing"),
    [
        (lambda: stream(2), {"between_us": (0.5, 0.52)}),
        (lambda: stream(2, cores=20, tiles=1, tile=64), {"core": "all"}),
        (barriers, {"core": "all"}),
        (lambda: ex.explore(panel="quantize").trace, {}),
        (lambda: {"W" * 90: stream(1), "$x$\n" * 40: stream(2, arch="A5")}, {}),
        (lambda: [stream(1, arch="Kirin9030"), ex.Machine(), barriers(), stream(2)], {"core": 2}),
    ],
)
def test_no_text_is_clipped_or_covered(make, framing):
    picture = Picture(make(), **framing)
    assert_legible(picture.shapes, picture.view.height)


def test_with_no_figures_or_no_work_it_says_so():
    assert "rates of Kirin9030 are unknown" in " ".join(Picture(stream(1, arch="Kirin9030")).texts)
    assert "Nothing takes any time" in Picture(ex.Machine()).texts


def test_a_click_on_another_run_brings_its_steps_and_its_views():
    one, many = stream(1), stream(2, cores=2)
    panel = ex.explore([one, many])
    buttons, chart = panel.children[0].children[0], panel.player.chart
    assert "cores" not in dict(buttons.options).values()
    panel.player._handle_custom_msg(
        {"revision": panel.player.revision, "run": 1, "position": 7}, []
    )
    assert (panel.trace, panel.step, panel.view) == (many.trace, 7, "time")
    assert panel.player.chart == chart
    buttons.value = "cores"
    assert (panel.trace, panel.view) == (many.trace, "cores")


def test_an_estimate_follows_a_machine_that_has_run_on():
    m = stream(1, tiles=1)
    early = ex.estimate(m, clock_mhz=900)
    m.duplicate(m.alloc("UB", "late", 8192, "float"), 0, 8192)
    panel = ex.explore(early, step=-1)
    assert panel.caption.startswith("Duplicate starts")
    assert json.loads(panel.player.chart)["duration"] == ex.estimate(m, 900).duration_us


def test_a_picture_is_exported_whole_or_in_part(tmp_path):
    e = ex.estimate(stream(1, cores=2))
    whole = ex.export(e, tmp_path / "a.svg").read_text()
    part = ex.export(e, tmp_path / "b.svg", core=0, between_us=(1, 1.1)).read_text()
    assert ("core 1, A2A3" in whole, ">1.05<" in whole) == (True, False)
    assert ("core 0, A2A3" in part, ">1.04<" in part, "Core 0." in part) == (True, True, True)


@pytest.mark.parametrize(
    ("count", "options", "problem"),
    [
        (5, {}, "From 1 to 4 runs"),
        (0, {}, "From 1 to 4 runs"),
        (1, {"core": 1}, "a core that ran"),
        (1, {"between_us": (2, 1)}, "between_us must be"),
        (1, {"between_us": (0, float("nan"))}, "between_us must be"),
        (1, {"between_us": 3}, "between_us must be"),
        (1, {"core": 0, "view": "memory"}, 'view="time" only'),
    ],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, count, options, problem):
    with pytest.raises(ex.ExplorerError, match=problem):
        ex.export([stream(1, tiles=1)] * count, tmp_path / "a.png", **options)
    assert not list(tmp_path.iterdir())


def refused_on_core_1(after_work):
    m = ex.Machine(cores=4)
    tiles = [m.core(index).alloc("UB", "tile", 64, "float") for index in range(4)]
    for index in range(4):
        if after_work or index != 1:
            m.core(index).duplicate(tiles[index], 0, 64)
    with pytest.raises(ex.SimulationError):
        m.core(1).alloc("UB", "huge", 2**17, "float")
    return m


@pytest.mark.parametrize("after_work", [True, False])
def test_a_fault_is_shown_on_its_own_core_and_not_on_the_last_that_ran(after_work):
    picture = Picture(refused_on_core_1(after_work))
    assert any(text.startswith("core 1, A2A3") for text in picture.texts)
    assert ("Core 1 does nothing in this run." in picture.texts) != after_work


def test_a_deadlock_is_shown_on_the_core_that_its_finding_names():
    m = exchange(48, leaver=0)
    (deadlock,) = m.trace.findings
    assert deadlock.core != m.trace.instructions[-1].core
    assert any(text.startswith(f"core {deadlock.core}, A2A3") for text in Picture(m).texts)
