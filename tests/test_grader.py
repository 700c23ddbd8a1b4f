"""What a learner sees: verdicts, pictures and hints, whatever their function does."""

import base64
import io
import re
import sys

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

import explorer as ex
from explorer.exercises import Case, Exercise
from explorer.exercises.catalog import EXERCISES
from explorer.exercises.picture import (
    FIRST_WRONG,
    HALF,
    difference_picture,
    for_either_theme,
    stacked_difference,
    task_picture,
)
from explorer.exercises.values import TensorValues, difference
from explorer.exercises.view import SIDE
from explorer.render.cells import fault_shapes
from explorer.render.palette import EITHER_THEME_PAINTS
from explorer.render.shapes import Area, Box, Label, Line
from tests.pictures import assert_legible, outlined, picture


def painter(repeats, *strides):
    return lambda m, src, dst: m.brcb(dst, src, repeats, strides)


def html(card):
    return "".join(bundle.get("text/html", "") for bundle in card._bundles())


def labels_in(shapes, area):
    texts = (shape for shape in shapes if isinstance(shape, Label))
    return [
        t.text for t in texts if area.x < t.at[0] < area.right and area.y < t.at[1] < area.bottom
    ]


@settings(max_examples=60)
@given(st.integers(1, 2), st.integers(1, 3), st.integers(1, 14))
@example(2, 1, 12)
def test_the_verdict_and_the_marks_agree_with_a_plain_loop(repeats, block_stride, repeat_stride):
    def paint(repeats, block_stride, repeat_stride):
        blocks = ["·"] * 64
        for index in range(8 * repeats):
            blocks[index // 8 * repeat_stride + index % 8 * block_stride] = str(index + 1)
        return blocks[:24]

    yours, right = paint(repeats, block_stride, repeat_stride), paint(2, 1, 12)
    wrong = [block for block in range(24) if yours[block] != right[block]]
    grade = ex.check("paint-two-bands", painter(repeats, block_stride, repeat_stride))
    assert bool(grade) == (not wrong)
    if wrong:
        assert f"dst[{16 * wrong[0]}] is" in repr(grade)
        assert f"Wrong elements: {16 * len(wrong)} of 384." in repr(grade)
        shapes = grade._picture().shapes
        frames = [s.area for s in shapes if isinstance(s, Box) and s.style == FIRST_WRONG][:2]
        assert [labels_in(shapes, f) for f in frames] == [[yours[wrong[0]]], [right[wrong[0]]]]
        assert frames[0].right < HALF < frames[1].x
        # A red corner on each wrong block, on the 16 elements of the close-up, and in the legend.
        assert sum(isinstance(shape, Line) for shape in shapes) == len(wrong) + 16 + 1


@settings(max_examples=40)
@given(st.data(), st.sampled_from([(1,), (5000,), (300, 3), (3, 700)]))
def test_the_first_wrong_element_is_always_in_the_picture(data, shape):
    right = np.ones(shape, data.draw(st.sampled_from(["int8", "float16", "float32"])))
    yours, index = right.copy(), data.draw(st.integers(0, right.size - 1))
    yours.flat[index] = 9
    found = difference(TensorValues.of_array("y", yours), TensorValues.of_array("y", right), 0)
    assert found.sentence().startswith(f"y{np.argwhere(yours == 9)[0].tolist()} is 9,")
    assert "9" in [s.text for s in difference_picture(found).shapes if isinstance(s, Label)]


def test_a_small_result_is_drawn_by_element_as_in_its_task():
    right = np.arange(1, 33, dtype="float16").reshape(4, 8)
    found = difference(*(TensorValues.of_array("y", each) for each in (right + 32, right)), 0)
    labels = {s.text for s in difference_picture(found).shapes if isinstance(s, Label)}
    assert {"a cell is an element", *map(str, range(1, 65))} <= labels


def test_an_unwritten_zero_is_not_a_zero():
    zeros = Exercise(name="zeros", task="", make=lambda _: Case({}, {"y": np.zeros(8, "float32")}))
    grade = ex.check(zeros, lambda m, y: m.pipe_barrier("V"))
    assert "y[0] is unwritten, but it should be 0." in repr(grade)


@pytest.mark.parametrize("name", ["mind-the-gap", "quantize-rows", "double-buffer"])
def test_pictures_are_legible(name):
    assert_legible(*task_picture(EXERCISES[name].case()))
    assert_legible(*ex.check(name, lambda m, *_: m.pipe_barrier("V"))._picture())


def test_a_blank_is_unanswered_wherever_it_stands():
    blanks = [
        lambda m, src, dst: ...,
        lambda m, src, dst: None,
        painter(2, ..., ...),
        lambda m, src, dst: m.set_flag(...),
        lambda m, src, dst: dst[...],
        lambda m, src, dst: 8 * ...,
    ]
    grades = [ex.check("paint-two-bands", blank) for blank in blanks]
    assert {(grade.status, bool(grade)) for grade in grades} == {("unanswered", False)}


def blank_variable(m, src, dst):
    repeats = ...
    m.brcb(dst, src, len(range(repeats)), (1, 12))


def blank_in_a_helper(m, src, dst):
    def paint(strides):
        m.brcb(dst, src, 2, strides)

    paint([1, ...])


@pytest.mark.parametrize("answer", [blank_variable, blank_in_a_helper])
def test_a_blank_is_found_through_variables_and_helpers(answer):
    assert ex.check("paint-two-bands", answer).status == "unanswered"


def error_before_a_blank(m, src, dst):
    later = ...
    m.brcb(dst, src, 2.5, (1, 12))
    m.brcb(dst, src, later, (1, 12))


def error_that_says_ellipsis(m, src, dst):
    raise TypeError("an ellipsis")


@pytest.mark.parametrize(
    "answer",
    [
        error_before_a_blank,
        error_that_says_ellipsis,
        lambda m, src, dst: src.numpy()[..., 99],
        lambda m, src, dst: m.brcb(dst, src.numpy()[...], 2, (1, 12)),
        lambda m, src, dst: m.data_copy(m.alloc("UB", "ellipsis", 16, "half"), dst, 2.5),
    ],
)
def test_another_error_is_not_taken_for_a_blank(answer):
    assert ex.check("paint-two-bands", answer).status == "failed"


def endless_instructions(m, x, y, count):
    tile = m.alloc("UB", "tile", count, "float32")
    while True:
        try:
            m.data_copy(tile, x, count)
        except Exception:
            continue


def endless_tensors(m, x, y, count):
    while True:
        m.free(m.alloc("UB", "tile", count, "float32"))


def misspelt(m, x, y, count):
    m.datacopy(y, x, count)


def own_machine(m, x, y, count):
    ex.Machine().data_copy(y, x, count)


def one_at_a_time(m, x, y, count):
    for index in range(count):
        m.set_value(y, index, m.get_value(x, index))


@pytest.mark.parametrize(
    ("answer", "feedback"),
    [
        (endless_instructions, "Does every loop end?"),
        (endless_tensors, "Does every loop end?"),
        (misspelt, "(m.datacopy(y, x, count)). AttributeError"),
        (own_machine, "belongs to another Machine"),
        (one_at_a_time, "GetValue takes one element at a time"),
        (lambda m, x, y, count: sys.exit(), "SystemExit"),
        (lambda m, x, y: None, "must take these arguments, in order: m, x, y, count."),
        (lambda m, x, y, count: x.numpy(), "What you return is not graded"),
    ],
)
def test_trouble_in_an_answer_becomes_feedback(answer, feedback):
    grade = ex.check("first-copy", answer)
    assert grade.status == "failed"
    assert feedback in repr(grade)


def test_an_interrupt_still_stops_a_check():
    def interrupted(m, src, dst):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ex.check("paint-two-bands", interrupted)


def test_prints_appear_once(capsys):
    def chatty(m, src, dst):
        print("first is", src.numpy()[0])
        m.brcb(dst, src, 2, (1, 12))

    assert re.findall("first is .*", repr(ex.check("paint-two-bands", chatty))) == ["first is 1.0"]
    assert capsys.readouterr().out == ""


def test_a_learners_text_stays_text():
    def hostile_names(m, x, y, count):
        print("<b>x</b>")
        m.data_copy(y, m.alloc("UB", "<b>x</b>", count, "float32"), count)

    def hostile_error(m, x, y, count):
        raise ValueError("<b>x</b>")

    for answer in (hostile_names, hostile_error):
        page = html(ex.check("first-copy", answer))
        assert "&lt;b&gt;x&lt;/b&gt;" in page
        assert "<b>x" not in page


def test_hints_come_one_at_a_time():
    grade, hints = ex.check("paint-a-weave", painter(3, 1, 8)), EXERCISES["paint-a-weave"].hints
    assert not any(hint in repr(grade) for hint in hints)
    assert [grade.hint(number) for number in (1, 2, 3)] == list(hints)
    with pytest.raises(ex.ExplorerError, match="at most 3"):
        grade.hint(4)
    # No fold closes before the last has opened, so each lies inside the one before.
    folds = html(grade).partition("Hint 1 of 3")[2].partition("</details>")[0]
    assert re.findall(r"Hint (\d)", folds) == ["2", "3"]


def test_a_grade_opens_in_the_debugger():
    panel = ex.explore(ex.check("paint-two-bands", painter(2, 1, 9)), step=8)
    assert "src[8] = 9 fills dst block 1×9" in panel.caption


def texts_at(panel, step):
    return [s.text for s in picture(panel.player.shown, panel.by, step) if isinstance(s, Label)]


def test_the_panel_of_a_clean_but_wrong_run_gives_the_verdict_and_marks_what_is_wrong():
    grade = ex.check("paint-two-bands", painter(2, 1, 9))
    panel = ex.explore(grade)
    view = panel.player.shown
    (finding,) = view.findings
    assert (grade.trace.findings, panel.view, finding.code) == ([], "grade", "wrong-result")
    assert "✗ Not yet" in texts_at(panel, 0)
    assert finding.message.startswith("dst[144] is 9, but it should stay unwritten.")
    assert finding.line == grade.trace.instructions[0].line
    assert view.step_of(finding, "block") == 8
    shapes, dst = picture(view, "block", 8), grade.trace.tensor("dst")
    marked = outlined(shapes, fault_shapes(Area(0, 0, 9, 9), "error")[-2].style)
    assert marked == [dst.address + 32 * block for block in range(9, 17)]
    assert_legible(shapes, view.height)


def test_a_fault_between_instructions_is_not_headed_as_the_end():
    def answer(m, src, dst):
        m.alloc("UB", "huge", 10**5, "float")
        m.brcb(dst, src, 2, (1, 12))

    texts = texts_at(ex.explore(ex.check("paint-two-bands", answer)), 0)
    assert "End of the program" not in texts
    assert any(text.startswith('m.alloc("UB", "huge"') for text in texts)


def test_a_wrong_result_leads_to_the_write_that_stays():
    panel = ex.explore(ex.check("paint-two-bands", painter(2, 1, 4)))
    view = panel.player.shown
    panel.step = view.step_of(view.findings[0], panel.by)
    assert "src[8] = 9 fills dst block 1×4" in panel.caption


@pytest.mark.parametrize(
    ("answer", "verdict", "findings"),
    [
        (painter(2, 1, 12), "✓ Passed", []),
        (painter(2, ..., 12), "Not answered yet", []),
        (painter(1, 1, 12), "✗ Not yet", ["No instruction wrote it"]),
        (lambda m, src, dst: 1 / 0, "✗ Not yet", ["ZeroDivisionError"]),
        (lambda *all_: [painter(2, 1, 12)(*all_) for _ in "ab"], "✗ Not yet", ["Over budget"]),
    ],
)
def test_every_kind_of_verdict_is_in_the_panel(answer, verdict, findings):
    panel = ex.explore(ex.check("paint-two-bands", answer))
    view = panel.player.shown
    assert verdict in texts_at(panel, 0)
    assert verdict in texts_at(panel, -1)
    assert all(text in str(found) for text, found in zip(findings, view.findings, strict=True))
    assert_legible(picture(view, panel.by, -1), view.height)


@pytest.mark.parametrize("name", EXERCISES)
def test_no_cell_of_a_picture_is_blank(name):
    grade = ex.check(name, lambda m, *_: m.pipe_barrier("V"))
    side = stacked_difference(grade.difference, SIDE)
    for shapes in (task_picture(EXERCISES[name].case()).shapes, grade._picture().shapes, side):
        areas = [shape.area for shape in shapes if isinstance(shape, Box) and shape.tip]
        assert areas
        assert [area for area in areas if not labels_in(shapes, area)] == []


def test_a_picture_shows_on_a_light_page_and_on_a_dark_one():
    grade = ex.check("paint-two-bands", painter(2, 1, 9))
    png = Image.open(io.BytesIO(base64.b64decode(grade._bundles()[1]["image/png"])))
    assert png.convert("RGBA").getpixel((0, 0))[3] == 0
    labels = [s for s in for_either_theme(grade._picture().shapes) if isinstance(s, Label)]
    # Digits lie on a cell's own colour. All other text lies on the page.
    for ink in {label.style.ink for label in labels} - {"digit"}:
        assert 110 < ImageColor.getcolor(EITHER_THEME_PAINTS[ink].light, "L") < 135


def test_a_range_of_values_has_a_background_of_its_own():
    grade = ex.check("bytes-to-elements", lambda m, *_: m.pipe_barrier("V"))
    shapes = for_either_theme(grade._picture().shapes)
    ranges = [s for s in shapes if isinstance(s, Label) and "…" in s.text]
    backed = [s.area for s in shapes if isinstance(s, Box) and s.style.fill == "mixed"]
    assert {each.style.ink for each in ranges} == {"digit"}
    assert [labels_in(ranges, area) for area in backed] == [["1…8"], ["9…16"], ["17…24"], ["25…32"]]


def test_names_are_found_as_people_type_them():
    assert repr(ex.exercise(" Paint two_bands ")) == repr(ex.exercise("paint-two-bands"))
    assert all(name in repr(ex.exercise()) for name in EXERCISES)
    with pytest.raises(ex.ExplorerError, match="Did you mean 'first-copy'"):
        ex.check("frist-copy", misspelt)
    with pytest.raises(ex.ExplorerError, match=r"def answer\(m, src, dst\)"):
        ex.check("paint-two-bands", (1, 12))
    with pytest.raises(ex.ExplorerError, match="The name comes first"):
        ex.check(misspelt, "first-copy")
