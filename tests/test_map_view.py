"""The map view, read back from its shapes."""

from contextlib import nullcontext

import numpy as np
import pytest

import explorer as ex
from explorer.render.shapes import Box, Label, Line
from explorer.views.map.marks import BOTH, MIN_MARK_HEIGHT, READ, WRITE
from tests.pictures import assert_legible, bare_view, picture


def shapes_at(source, step=0):
    return picture(bare_view(source, "map"), "instruction", step)


def texts(shapes):
    return [str(shape.text) for shape in shapes if isinstance(shape, Label)]


def filled(shapes, paint):
    """Without the legend."""
    boxes = (s for s in shapes if isinstance(s, Box) and s.style.fill == paint)
    return [box.area for box in boxes if box.area.y < 380]


def lifetimes(shapes, name):
    boxes = (s for s in shapes if isinstance(s, Box) and s.style.fill == "idle")
    return [box.area for box in boxes if box.tip.startswith(f"{name}:")]


def wasteful(arch="A2A3"):
    m = ex.Machine(arch)
    source = m.gm("source", np.ones(8192), "half")
    x, gamma = (m.alloc("UB", name, 10752, "half") for name in ("x", "gamma"))
    m.alloc("UB", "tiny", 16, "half")
    m.data_copy(gamma, source, 1536)
    m.data_copy(x, source, 5376)
    m.mul(x[5376], x, gamma, 1536)
    m.adds(x, x, 1, 10752)
    return m


def test_what_is_never_touched_is_hatched_to_scale_and_said():
    shapes = shapes_at(wasteful())
    (gamma,), (x,), (tiny,) = (lifetimes(shapes, name) for name in ("gamma", "x", "tiny"))
    assert gamma.height == pytest.approx(x.height, abs=1)
    waste, all_of_tiny = filled(shapes, "untouched")
    assert (waste.bottom, all_of_tiny) == (gamma.bottom, tiny)
    assert waste.height == pytest.approx(gamma.height * 18432 / 21504, abs=1)
    assert "18,432 of the 21,504 bytes of gamma are never touched." in texts(shapes)
    assert {"tiny", "18,432 (86%)", "32 (100%)"} <= set(texts(shapes))
    assert_legible(shapes)


def test_a_write_lies_at_its_addresses_and_its_estimated_time():
    m = wasteful()
    shapes, estimate = shapes_at(m), ex.estimate(m)
    (gamma,) = lifetimes(shapes, "gamma")
    (write,) = (area for area in filled(shapes, WRITE) if gamma.y <= area.y < gamma.bottom)
    assert write.height == pytest.approx(gamma.height / 7, abs=1)
    assert write.width == pytest.approx(
        gamma.width * estimate.end_us[0] / estimate.duration_us, abs=2
    )
    assert any(area.y == gamma.y for area in filled(shapes, READ))
    assert max(area.right for area in filled(shapes, BOTH)) == gamma.right
    assert "estimated time" in texts(shapes)


def test_with_no_rates_the_axis_is_the_order_of_instructions():
    shapes = shapes_at(wasteful("Kirin9030"))
    (gamma,) = lifetimes(shapes, "gamma")
    assert min(filled(shapes, WRITE)).width == pytest.approx(gamma.width / 4, abs=1)
    assert {"instruction order", "#3"} <= set(texts(shapes))


def link_at(shapes, x, y):
    """That of the topmost box, as in the browser."""
    boxes = (s for s in reversed(shapes) if isinstance(s, Box) and (s.tip or s.link))
    return next(
        b.link for b in boxes if b.area.x <= x < b.area.right and b.area.y <= y <= b.area.bottom
    )


def test_a_click_on_a_mark_or_a_name_leads_to_its_instruction():
    shapes = shapes_at(wasteful("Kirin9030"))
    (gamma,), (x,) = (lifetimes(shapes, name) for name in ("gamma", "x"))
    spots = [(1, gamma), (3, x), (5, gamma), (7, x), (3, gamma)]
    links = [link_at(shapes, a.x + a.width * eighths / 8, a.y + 4) for eighths, a in spots]
    assert links == [(0,), (1,), (2,), (3,), ()]
    assert link_at(shapes, 20, x.centre[1]) == (1,)


def test_gaps_between_bursts_are_not_drawn_as_written():
    m = ex.Machine()
    m.data_copy(m.alloc("UB", "x", 64, "float"), m.gm("g", np.ones(16), "float"), (2, 1, 0, 3))
    shapes = shapes_at(m)
    (x,) = lifetimes(shapes, "x")
    eighths = [
        [(round(8 * (a.y - x.y) / x.height), round(8 * a.height / x.height)) for a in sorted(areas)]
        for areas in (filled(shapes, WRITE), filled(shapes, "untouched"))
    ]
    assert eighths == [[(0, 1), (4, 1)], [(1, 3), (5, 3)]]


def test_tensors_that_take_turns_at_one_address_are_named_in_their_boxes():
    m = ex.Machine("Kirin9030")
    for name in ("first", "second"):
        tensor = m.alloc("UB", name, 64, "float")
        m.duplicate(tensor, 0, 64)
        m.free(tensor)
    shapes = shapes_at(m)
    (first,), (second,) = (lifetimes(shapes, name) for name in ("first", "second"))
    assert (first.right, first.y) == (second.x, second.y)
    assert [texts(shapes).count(name) for name in ("first", "second")] == [2, 2]


@pytest.mark.parametrize("count", [9, 22, 40, 64, 400])
def test_every_tensor_is_named_however_small(count):
    m, names = ex.Machine(), [f"tensor{index}" for index in range(count)]
    for index, name in enumerate(names):
        m.duplicate(m.alloc("UB", name, 30000 if index == 1 else 8, "float"), 0, 4)
    shapes = shapes_at(m)
    tips = " ".join(shape.tip for shape in shapes if isinstance(shape, Box))
    assert set(names) <= set(
        texts(shapes) if count <= 64 else tips.replace(",", " ").replace(":", " ").split()
    )
    assert_legible(shapes)


@pytest.mark.parametrize("strict", [True, False])
def test_an_overflow_lies_past_the_usable_limit(strict):
    m = ex.Machine(strict=strict)
    m.alloc("UB", "a", 40000, "float")
    with pytest.raises(ex.SimulationError) if strict else nullcontext():
        m.alloc("UB", "b", 20000, "float")
    shapes = shapes_at(m, -1)
    limit = min(s.points[0][1] for s in shapes if isinstance(s, Line) and s.style.ink == "error")
    (a,), (reserve,), (beyond,) = (
        lifetimes(shapes, "a"),
        *(filled(shapes, p) for p in ("reserved", "overflow")),
    )
    assert a.bottom < limit == reserve.y < beyond.y
    assert ("43,392" in texts(shapes)) == strict
    assert_legible(shapes)


def test_it_opens_on_the_busiest_core_and_follows_the_step():
    m = ex.Machine(cores=3)
    for index, count in ((0, 8), (1, 64)):
        m.core(index).duplicate(m.core(index).alloc("UB", "t", 64, "float"), 0, count)
    m.core(2).pipe_barrier("ALL")
    panel = ex.explore(ex.usage(m))
    assert (panel.view, panel.step) == ("map", 1)
    assert "Core 0: 224 of the 256 bytes of t are never touched." in texts(shapes_at(m, 0))
    assert texts(shapes_at(m, 2))[-1] == "No tensor is on chip"


def test_a_long_run_has_a_close_up_and_few_shapes():
    m = ex.Machine("Kirin9030")
    tensors = [m.alloc("UB", f"t{index}", 1024, "float") for index in range(8)]
    for index in range(3000):
        m.duplicate(tensors[index * 5 % 8][index % 120 * 8], 0, 8)
    shapes = shapes_at(m, 2900)
    frames = [s.area for s in shapes if isinstance(s, Box) and s.style.layer == 5]
    assert link_at(shapes, *max(frames).centre) == (2900,)
    assert (len(frames), "close-up" in texts(shapes), len(shapes) < 6000) == (2, True, True)
    assert_legible(shapes)


def test_the_stack_of_a_library_call_is_named_though_not_allocated():
    m = ex.Machine()
    column, rows = (
        m.alloc("UB", "column", 8, "float", values=1),
        m.alloc("UB", "rows", 160, "float"),
    )
    m.broadcast(rows, column, (8, 20), (8, 1))
    assert "stack" in texts(shapes_at(m))


def test_a_cube_kernel_has_a_panel_for_each_buffer():
    ones = np.ones((32, 32), "int8")
    run = ex.quantized_matmul(ones, ones, "float")
    shapes = shapes_at(run)
    assert {"UB", "L1", "L0A", "L0B", "L0C"} <= set(texts(shapes))
    assert {use.name for use in ex.usage(run).values()} <= set(texts(shapes))
    assert_legible(shapes)


@pytest.mark.parametrize("first", [0, 4000, 8184])
def test_one_block_of_a_large_tensor_is_enlarged_within_that_tensor(first):
    m = ex.Machine()
    tensors = [m.alloc("UB", name, 8192, "float") for name in ("above", "large", "below")]
    m.duplicate(tensors[1][first], 0, 8)
    shapes = shapes_at(m)
    (mark,), (large,) = filled(shapes, WRITE), lifetimes(shapes, "large")
    assert mark.height == MIN_MARK_HEIGHT
    assert large.y <= mark.y <= large.y + large.height * first / 8192 <= mark.bottom <= large.bottom
