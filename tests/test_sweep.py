"""`ex.sweep`, its table, its plot and its files."""

import csv
import gc
import pickle
import weakref
from itertools import count, product

import numpy as np
import pytest

import explorer as ex
from explorer.render.shapes import Box, Label, Line
from explorer.views.catalog import open_view
from tests.pictures import assert_legible

SIZE = 2**15


def exp(tile, buffers=2, arch="A2A3", strict=True):
    m = ex.Machine(arch, strict, sync="compiler")
    x, y = m.gm("x", np.zeros(SIZE, "float32")), m.gm("y", shape=SIZE, dtype="float")
    loads = m.queue("VECIN", "loads", tile, "float", buffers)
    stores = m.queue("VECOUT", "stores", tile, "float", buffers)
    for start in range(0, SIZE, tile):
        length, loaded = min(tile, SIZE - start), loads.alloc()
        m.data_copy(loaded, x[start], length)
        loads.enqueue(loaded)
        loaded, result = loads.dequeue(), stores.alloc()
        m.exp(result, loaded[tile % 2], length)  # An odd tile is misaligned.
        loads.free(loaded)
        stores.enqueue(result)
        result = stores.dequeue()
        m.data_copy(y[start], result, length)
        stores.free(result)
    return m


@pytest.fixture(scope="module")
def tiles():
    return ex.sweep(exp, [0, 2047, 2048, 4096, 8192, 12288, 16384], progress=False)


def test_each_point_has_the_figures_of_its_own_run(tiles):
    times = {tile: ex.estimate(exp(tile)).duration_us for tile in (2048, 4096, 8192)}
    assert {p.value: p.duration_us for p in tiles if p.fits} == times
    assert [tiles.at(tile).peak("UB") for tile in times] == [4 * 4 * tile for tile in times]
    assert tiles.best.value == min(times, key=times.get)


def test_a_failure_is_a_point_with_its_cause(tiles):
    verdicts = ["fails", "fails", "fits", "fits", "fits", "warning", "overflows"]
    assert [point.verdict for point in tiles] == verdicts
    assert "count must be at least 1" in tiles.at(0).cause
    assert tiles.at(2047).finding.severity == "error"
    assert "262,144 bytes of UB, which has 196,608" in tiles.at(16384).cause
    assert "ZeroDivisionError" in ex.sweep(lambda n: 1 / n, [0])[0].cause
    assert "◀" in next(
        line for line in repr(tiles).splitlines() if line.startswith(f"{tiles.best.value:,}")
    )


def test_a_value_in_brackets_is_told_from_a_position(tiles):
    assert tiles[np.int64(-1)] is tiles.at(16384)
    with pytest.raises(ex.ExplorerError, match=r"write at\(4096\)"):
        tiles[4096]


def test_points_are_found_by_slices_and_arrays_and_buffers_by_any_spelling(tiles):
    assert [point.value for point in tiles[-2:]] == [12288, 16384]
    grid = np.array([[8192, 1], [8192, 2]])
    assert ex.sweep(lambda tile, buffers: exp(tile, buffers), grid).at(grid[1]).value == (8192, 2)
    assert (tiles.at(2048).peak("ub"), tiles.at(2048).peak("L1")) == (4 * 4 * 2048, 0)
    with pytest.raises(ex.ExplorerError, match="Unknown buffer 'UV'"):
        tiles.at(2048).peak("UV")


def test_an_estimate_that_the_program_returns_keeps_its_clock():
    (point,) = ex.sweep(lambda mhz: ex.estimate(exp(8192), mhz), [900])
    assert point.duration_us == ex.estimate(exp(8192), 900).duration_us


@pytest.mark.parametrize(
    ("tile", "strict", "peak", "arrows"),
    [
        (32768, True, "≥262,144", 2),  # It stops at the second of four buffers.
        (32768, False, "524,288", 2),  # Its bar is cut at the top of the plot.
        (16384, False, "262,144", 0),
    ],
)
def test_a_peak_that_is_only_a_lower_bound_is_marked(tile, strict, peak, arrows):
    result = ex.sweep(lambda tile: exp(tile, strict=strict), [8192, tile])
    assert f" {peak} (" in repr(result)
    assert f" {peak} " in repr(result[1])
    shapes = shapes_of(result)
    # One is over the bar, and one in the key.
    assert sum(isinstance(s, Line) and s.style.fill == "error" for s in shapes) == arrows
    assert_legible(shapes)


def test_a_faster_run_that_does_not_fit_is_not_the_best():
    result = ex.sweep(lambda tile: exp(tile, strict=False), [512, 12288, 16384])
    assert result.at(12288).duration_us < result.at(512).duration_us
    assert (result.best.value, result.at(16384).duration_us) == (512, None)
    assert ex.sweep(exp, [16384]).best is None


@pytest.mark.parametrize(
    ("program", "value"),
    [
        (exp, {"tile": 8192, "buffers": 1}),
        (lambda tile, buffers: exp(tile, buffers), (8192, 1)),
        (lambda pair: exp(*pair), (8192, 1)),
        (lambda pair, cores=8: exp(*pair), (8192, 1)),
        (lambda settings: exp(**settings), {"tile": 8192, "buffers": 1}),
        (lambda **settings: exp(**settings).trace, {"tile": 8192, "buffers": 1}),
    ],
)
def test_tuples_and_dicts_go_whole_or_unpacked_as_the_program_asks(program, value):
    (point,) = ex.sweep(program, [value])
    assert (point.value, point.verdict, point.peak()) == (value, "fits", 2 * 4 * 8192)


def test_a_tuple_stays_whole_for_a_program_that_requires_one_argument():
    def program(size, cores=8):
        m = ex.Machine(cores=cores)
        m.alloc("UB", "tile", int(np.prod(size)), "float")
        return m

    assert [point.peak() for point in ex.sweep(program, [(8, 2), (8, 4)])] == [64, 128]


def allocating(shape, dtype="float32"):
    m = ex.Machine()
    m.gm("x", shape=shape, dtype=dtype)
    m.alloc("UB", "tile", int(np.prod(shape)), dtype)
    return m


def annotated(size: tuple[int, int], cores=8):
    return allocating(size)


@pytest.mark.parametrize(
    "program",
    [
        allocating,
        annotated,
        lambda shape, cores=8: allocating(shape),
        lambda size, dtype="float32": allocating(size),
        lambda size, strict=True: allocating(size),
        lambda size, *, cores=8: allocating(size),
        lambda size, cores=8: allocating(size[0] * size[1]),
    ],
)
def test_a_tuple_that_is_one_argument_stays_whole(program):
    result = ex.sweep(program, [(8, 2), (8, 4)])
    assert [point.peak() for point in result] == [64, 128]
    assert [name[-3:] for name in result.settings(result[0])] == ["[0]", "[1]"]


def test_a_failure_says_when_a_tuple_may_have_been_meant_for_several_parameters():
    note = 'passed as tile. To set several parameters, use a dict: {"tile": ..., "buffers": ...}.'
    assert ex.sweep(exp, [(512, 1)])[0].cause.endswith(note)
    for program, value in [
        (exp, -1),
        (exp, {"tile": -1}),
        (lambda pair: exp(*pair), (-1, 1)),
        (lambda tile, buffers: exp(tile, buffers), ((8, 2), 1)),
    ]:
        point = ex.sweep(program, [value])[0]
        assert (point.verdict, point.cause) == ("fails", point.finding.message)


@pytest.mark.parametrize(
    ("program", "values", "message"),
    [
        (exp, 512, "values must be a list"),
        (exp, {"tile": [512]}, "values must be a list"),
        (exp, [], "1 to 10,000 values"),
        (exp, count(), "1 to 10,000 values"),
        ([512], exp, "a function of one value first"),
        (lambda: exp(512), [1], r"cannot be called as program\(value\)"),
        (exp, [{"tile": 512, "bufers": 2}], "bufers"),
        (lambda tile: None, [1], "must return its Machine"),
    ],
)
def test_a_call_that_means_nothing_is_refused(program, values, message):
    with pytest.raises(ex.ExplorerError, match=message):
        ex.sweep(program, values)


def test_no_trace_is_kept_even_through_an_exception():
    traces = []

    def program(tile):
        m = exp(8192)
        traces.append(weakref.ref(m.trace))
        m.alloc("UB", "more", 10**6 // tile, "float")
        return m

    result = ex.sweep(program, np.array([0, 1, 10**5], object))
    gc.collect()
    assert [point.verdict for point in result] == ["fails", "overflows", "fits"]
    assert [each() for each in traces] == [None] * 3
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_an_interrupt_keeps_the_points_so_far_and_progress_ends_at_one():
    def program(tile):
        if tile == 1:
            raise KeyboardInterrupt
        return exp(tile)

    fractions = []
    result = ex.sweep(program, [8192, 1, 4096])
    assert ([point.value for point in result], result.interrupted) == ([8192], True)
    assert "Interrupted after 1 of 3 values." in repr(result)
    assert not ex.sweep(program, [8192], progress=fractions.append).interrupted
    assert fractions[-1] == 1
    assert "No value has run." in open_view(ex.sweep(program, [1])).scene("block", 0).caption(0)


def test_without_rates_it_says_so_and_names_no_best():
    result = ex.sweep(lambda tile: exp(tile, 1, "Kirin9030"), [8192, 16384])
    assert (result.best, [point.fits for point in result]) == (None, [True, False])
    assert "unknown" in result.summary
    assert_legible(shapes_of(result))


def test_overflows_are_listed_only_where_nothing_fits(tiles):
    assert [each.code for each in open_view(tiles).findings if each.line] == ["alignment"]
    too_large = ex.sweep(exp, [12288, 16384], progress=False)
    assert [each.code for each in open_view(too_large).findings] == ["reserved", "capacity"]


def shapes_of(result):
    view = open_view(result)
    step = view.opening_step(view.by)
    return view.scene(view.by, step).shapes(step)


def test_the_plot_is_to_scale_and_rings_the_best(tiles):
    shapes = shapes_of(tiles)
    strips = {s.link[0]: s.area for s in shapes if isinstance(s, Box) and s.link}
    bars = {
        tiles[index].value: shape.area
        for index, strip in strips.items()
        for shape in shapes
        if isinstance(shape, Box) and shape.style.layer == 1
        if strip.x < shape.area.centre[0] < strip.right
    }
    lines = [shape for shape in shapes if isinstance(shape, Line)]
    (capacity,) = (s.points[0][1] for s in lines if s.style.ink == "error" and s.style.line == 1.5)
    assert bars[8192].height == pytest.approx(4 * bars[2048].height, abs=0.5)
    assert bars[16384].y < capacity == pytest.approx(bars[12288].y)
    (ring,) = (s for s in lines if s.style.ink == "write" and len(s.points) > 2)
    assert ring.points[0][0] == pytest.approx(bars[tiles.best.value].centre[0])
    assert_legible(shapes)


@pytest.mark.parametrize(
    "values",
    [
        [{"tile": t, "buffers": b} for t, b in product((8192, 16384, 32768), (1, 2))],
        [{"tile": 8192, "arch": arch.name} for arch in ex.ARCHITECTURES],
        list(range(-300, 0)),
        ["a very long name " * 9, "$x$"],
    ],
)
def test_the_plot_is_legible_whatever_the_values(values):
    shapes = shapes_of(ex.sweep(exp, values, progress=False))
    assert_legible(shapes)
    assert len([s for s in shapes if isinstance(s, Box) and s.link]) == len(values)
    assert any(isinstance(s, Label) and "stimated time" in s.text for s in shapes)


def test_files(tiles, tmp_path):
    with ex.export(tiles, tmp_path / "sweep.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    (best,) = (row for row in rows if row["best"] == "True")
    assert [int(row["tile"]) for row in rows] == [point.value for point in tiles]
    assert float(best["estimated_us"]) == tiles.best.duration_us
    assert "fastest that fits" in ex.export(tiles, tmp_path / "sweep.svg").read_text("utf-8")
