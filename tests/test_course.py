"""Every lesson has one shape, and together they cover the misconceptions and the exercises."""

import ast
import inspect
import json
import re
from itertools import pairwise

import pytest

import explorer as ex
from explorer.exercises.catalog import EXERCISES
from tests import test_lesson_claims
from tests.lessons import LESSONS, ROOT, answers, cells, function
from tools.translate_lessons import FOLDED_NOTE

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
MISCONCEPTIONS = {
    "buffer sizes count elements": 1,
    "double buffering is free": 1,
    "Brcb fills a row, one value per repeat": 2,
    "counts have no limit": 2,
    "any offset or length will do": 3,
    "all strides share one unit": 3,
    "lines finish in order": 4,
    "no error means a right result": 9,
    "cores run in the order of their numbers": 11,
    "the arithmetic takes the time": 12,
    "two buffers are twice as fast": 12,
}
GUIDE = (ROOT / "docs/teaching.md").read_text("utf-8")


def number(lesson):
    return int(lesson.name[:2])


def prose(lesson):
    return "\n\n".join(source for kind, source in cells(lesson) if kind == "markdown")


def section(lesson, title):
    return prose(lesson).partition(f"\n## {title}\n")[2].partition("\n## ")[0]


@each_lesson
def test_it_opens_with_its_number_and_goals(lesson):
    title, _other_language, goals = prose(lesson).split("\n\n")[:3]
    assert title.startswith(f"# {number(lesson)}. ")
    assert goals.startswith("After this lesson you can")
    assert lesson == LESSONS[0] or f"]({lesson.name})" in prose(LESSONS[0])


@each_lesson
def test_it_ends_with_a_quiz_exercises_a_summary_and_a_link(lesson):
    assert re.findall(r"^## (.+)", prose(lesson), re.M)[-3:] == ["Quiz", "Exercises", "Summary"]
    assert 2 <= section(lesson, "Quiz").count("<details><summary>Answer</summary>") <= 5
    summary = section(lesson, "Summary")
    assert len(re.findall(r"^- ", summary, re.M)) >= 3
    onward = (number(lesson) + 1) % len(LESSONS)
    last_line = cells(lesson)[-1][1].splitlines()[-1]
    lead = "Next" if onward else "Back to the start"
    assert re.fullmatch(rf"{lead}: \[{onward}\. .+\]\({onward:02}_\w+\.ipynb\)", last_line)


@each_lesson
def test_a_prediction_comes_before_each_panel(lesson):
    for (_, before), (kind, source) in pairwise(cells(lesson)):
        if kind == "code" and "ex.explore(" in source:
            assert re.search(r"\*\*[^*]+\?\*\*", before), source


@each_lesson
def test_nothing_on_show_gives_a_prediction_away(lesson):
    saved = json.loads(lesson.read_text("utf-8"))["cells"]
    asked = [at for at, (_, text) in enumerate(cells(lesson)) if re.search(r"\?\*\*", text)]
    assert asked
    for at in asked:
        code, answer = saved[at + 1 : at + 3]
        assert code["metadata"]["jupyter"]["outputs_hidden"]
        note, *outputs = code["outputs"]
        assert "".join(note["data"]["text/markdown"]) == FOLDED_NOTE
        assert outputs
        assert answer["source"][0].startswith("<details><summary>")


@each_lesson
def test_no_cell_has_an_assert_to_stop_a_learner_who_changes_it(lesson):
    code = ast.parse("\n".join(source for kind, source in cells(lesson) if kind == "code"))
    assert not any(isinstance(node, ast.Assert) for node in ast.walk(code))


@each_lesson
def test_every_number_in_the_prose_is_in_an_assert(lesson):
    """Single digits are left out, since most of them only count steps or name lessons."""
    code = ast.parse(
        inspect.getsource(getattr(test_lesson_claims, f"test_lesson_{number(lesson)}"))
    )
    asserts = [node for node in ast.walk(code) if isinstance(node, ast.Assert)]
    checked = {n.value for a in asserts for n in ast.walk(a) if isinstance(n, ast.Constant)}
    text = re.sub(r"`[^`]*`|\[lesson \d+|\]\([^)]*\)|(?:# |\[)\d+\. ", "", prose(lesson))
    written = re.findall(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?!\w)", text, re.ASCII)
    stated = {float(each.replace(",", "")) for each in written if len(each) > 1}
    assert stated - checked == set()


@each_lesson
def test_its_exercises_are_shown_and_left_unsolved(lesson):
    own = [name for name, each in EXERCISES.items() if each.lesson == number(lesson)]
    starters = answers(lesson)
    assert list(starters) == own
    for name, source in starters.items():
        assert ("code", f'ex.exercise("{name}")') in cells(lesson)
        assert EXERCISES[name].signature() in source
        expected = "failed" if EXERCISES[name].is_repair else "unanswered"
        assert ex.check(name, function(source)).status == expected


def test_each_misconception_is_corrected_where_the_guide_says():
    pattern = r'> \*\*Misconception \(误区\): "(.+?)"\.\*\* In fact'
    met = {(text, number(each)) for each in LESSONS for text in re.findall(pattern, prose(each))}
    for text, lesson in MISCONCEPTIONS.items():
        assert (text, lesson) in met
        assert f"| {text} | {lesson} |" in GUIDE


def test_the_guide_lists_each_exercise_by_lesson_and_level():
    rows = re.findall(r"^\| (\d+) \|(.*)\|(.*)\|(.*)\|$", GUIDE.partition("## Exercises")[2], re.M)
    listed = {
        (name, int(lesson), level)
        for lesson, *columns in rows
        for level, column in zip(("easy", "medium", "hard"), columns, strict=True)
        for name in re.findall(r"`(.+?)`", column)
    }
    assert listed == {(each.name, each.lesson, each.level) for each in EXERCISES.values()}


def test_the_plan_fills_ninety_minutes():
    slots = [tuple(map(int, slot)) for slot in re.findall(r"^\| (\d+) to (\d+) \|", GUIDE, re.M)]
    assert (slots[0][0], slots[-1][1]) == (0, 90)
    assert all(earlier[1] == later[0] for earlier, later in pairwise(slots))


@each_lesson
def test_no_paragraph_sits_under_a_folded_answer_as_if_it_were_the_answer(lesson):
    for _, source in cells(lesson):
        assert not re.search(r"^</details>\n\n[^#]", source, re.M), source
