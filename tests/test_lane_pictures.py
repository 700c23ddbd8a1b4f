"""What the Memory view shows of bits, offsets and indices."""

import pytest

import explorer as ex
from explorer.render.shapes import Bands, Label
from tests.every_instruction import logic_and_gathers
from tests.pictures import assert_legible, bare_view, picture
from tests.test_lane_logic import ub

X = [3, -1, 4, -1, -5, 9, -2, 6] * 8


def shown(m, step=0):
    """The caption, the texts of each close-up from the top down, and every label."""
    shapes = picture(bare_view(m.trace), "block", step)
    rows = sorted((s.area.y, s.texts) for s in shapes if isinstance(s, Bands) and s.texts)
    labels = {shape.text for shape in shapes if isinstance(shape, Label)}
    return ex.explore(m, step=step).caption, [" ".join(texts) for _, texts in rows], labels


def test_a_comparison_stands_lane_over_lane():
    m = ex.Machine()
    m.compares(
        m.alloc("UB", "bits", 32, "uint8"), ub(m, [1, *[-1] * 7, *X[8:]], "float"), 0, "GT", 64
    )
    caption, rows, labels = shown(m)
    assert rows == ["1 -1 -1 -1 -1 -1 -1 -1", "0 0 0 0 0 0 0 0", "1 0 0 0 0 0 0 0"]
    assert "x[0:8] > 0 gives the bits 10000000" in caption
    assert "bits[0] is 0b00000001" in caption
    assert "10000000" in labels


def test_a_selection_colours_only_what_is_chosen():
    m = ex.Machine()
    y, bits = m.alloc("UB", "y", 64, "float"), ub(m, [0, 0b00000110] * 4, "uint8", "bits")
    m.select(y, bits, ub(m, X, "float"), 7, count=13)
    assert shown(m, 1)[1] == ["0 1 1 0 0", " -1 4  ", "7   7 7", "7 -1 4 7 7"]


def test_a_gather_turns_its_offsets_into_indices():
    m = ex.Machine()
    offsets = ub(m, [16, 0, 4], "uint32", "offsets")
    m.gather(m.alloc("UB", "y", 8, "float"), ub(m, X, "float"), offsets, 4, 3)
    caption, rows, labels = shown(m)
    assert (rows[0], rows[2]) == ("16 0 4", "9 -1 4")
    assert {"5", "1", "2", "index in x"} <= labels
    assert "(4 + 16) ÷ 4 = 5, so y[0] gets element 5 of x, which is 9" in caption


@pytest.mark.parametrize(("source", "target"), [("half", "int8"), ("int8", "half")])
def test_a_cast_stands_lane_over_lane(source, target):
    m = ex.Machine()
    m.cast(m.alloc("UB", "y", 64, target), ub(m, X, source), "NONE", 64)
    assert shown(m)[1] == [" ".join(map(str, X[:16]))] * 2


def test_the_index_of_a_maximum_is_shown_as_one():
    m = ex.Machine()
    x = ub(m, X, "float")
    m.reduce_max(m.alloc("UB", "y", 8, "float"), x, x, 64, True)
    assert {"9", "[5]"} <= shown(m)[2]


@pytest.mark.parametrize("by", ["block", "instruction"])
def test_every_step_is_drawn_and_the_fullest_layouts_are_legible(by):
    trace = logic_and_gathers().trace
    view, pictures = bare_view(trace), []
    while len(pictures) < len(view.timeline(by)):
        scene = view.scene(by, len(pictures))
        pictures += map(scene.shapes, range(scene.first, scene.stop))
    assert all(pictures)
    for each in trace.instructions:
        if by == "instruction" and each.name in ("Select", "Gather"):
            assert_legible(pictures[each.index])
