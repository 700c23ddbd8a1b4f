"""The Chinese lessons are the English ones, with every text translated and nothing else changed."""

import ast
import json
import re

import nbformat
import pytest

from explorer.exercises.catalog import EXERCISES
from tests.lessons import LESSONS, ROOT, cells
from tools.translate_lessons import CATALOG, ENGLISH, chinese_path, extracted, translated
from tools.update_catalog import problems, read_catalog

each_lesson = pytest.mark.parametrize("lesson", ENGLISH, ids=lambda path: path.stem)
TRANSLATIONS = read_catalog(CATALOG)


def test_every_text_has_its_translation():
    assert list(problems(TRANSLATIONS, extracted())) == []
    saved = [*ROOT.glob("notebooks/zh/*.ipynb"), *ROOT.glob("notebooks/zh/solutions/*.ipynb")]
    assert set(saved) == set(map(chinese_path, ENGLISH))


@pytest.mark.parametrize(
    "text", ["Scroll down", "record faults", "The copy works", "left alone", "about 6 lines"]
)
def test_a_change_to_the_english_asks_for_a_new_translation(text, tmp_path):
    lesson = next(each for each in reversed(LESSONS) if text in each.read_text("utf-8"))
    changed = tmp_path / lesson.name
    changed.write_text(lesson.read_text("utf-8").replace(text, f"{text} now"), "utf-8")
    found = problems(TRANSLATIONS, extracted([changed]))
    (missing,) = [each for each in found if each.startswith("missing")]
    assert f"{text} now" in missing


@each_lesson
def test_the_saved_lesson_is_made_from_todays_english(lesson):
    def parts(notebook):
        return [(cell.id, cell.metadata, cell.source) for cell in notebook.cells]

    saved = nbformat.read(chinese_path(lesson), as_version=4)
    assert parts(saved) == parts(translated(lesson, TRANSLATIONS)), "run: make notebooks"


def code_without_text(notebook):
    tree = ast.parse("\n".join(source for kind, source in cells(notebook) if kind == "code"))
    lines = [ast.unparse(statement) for statement in tree.body]
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            node.values = [each for each in node.values if not isinstance(each, ast.Constant)]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return list(zip(lines, map(ast.dump, tree.body), strict=True))


@each_lesson
def test_the_code_differs_only_in_text_and_in_setting_the_language(lesson):
    chinese = code_without_text(chinese_path(lesson))
    setting = [line for line, _ in chinese].index("import explorer as ex") + 1
    assert chinese.pop(setting)[0] == "ex.set_language('zh')"
    assert [tree for _, tree in chinese] == [tree for _, tree in code_without_text(lesson)]


def facts(text):
    """Its code, its links within the course and its numbers of more than one digit."""
    code, links = re.findall(r"`[^`]+`", text), re.findall(r"\]\((\w+\.ipynb)\)", text)
    numbers = re.findall(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?!\w)", text, re.ASCII)
    return {*code, *links, *(each for each in numbers if len(each) > 1)}


def test_a_translation_keeps_the_numbers_and_the_code():
    differences = {each.id: facts(each.id) ^ facts(each.string) for each in TRANSLATIONS if each.id}
    assert {text: differing for text, differing in differences.items() if differing} == {}


def test_bold_text_ends_where_markdown_can_see_it():
    """Stars that stand between a punctuation mark and a letter are shown as stars."""
    for each in TRANSLATIONS:
        for before, bold, after in re.findall(r"(.?)\*\*(.+?)\*\*(?=(.?))", each.string):
            assert bold[0].isalnum() or not before.isalnum(), each.string
            assert bold[-1].isalnum() or not after.isalnum(), each.string


@each_lesson
def test_each_language_links_to_the_other(lesson):
    for here, there in ((lesson, chinese_path(lesson)), (chinese_path(lesson), lesson)):
        link = re.search(r"\]\((.+?)\)", cells(here)[0][1])[1]
        assert (here.parent / link).resolve() == there


@each_lesson
def test_the_saved_tasks_and_grades_are_chinese(lesson):
    saved = json.loads(chinese_path(lesson).read_text("utf-8"))["cells"]
    checks = [cell for cell in saved if "".join(cell["source"]).endswith(", answer)")]
    assert checks
    for cell in checks:
        assert re.search("[\u4e00-\u9fff]", "".join(cell["outputs"][-1]["data"]["text/plain"]))


def table_rows(page):
    """The lesson and the code in each row of a table that names a lesson."""
    rows = re.findall(r"^\|(?: \d|.* \d+ \|).*", (ROOT / page).read_text("utf-8"), re.MULTILINE)
    return [re.findall(r"`[^`]+`|(?<=\| )\d+(?= \|)", row) for row in rows]


def test_the_chinese_guide_has_the_same_plan_misconceptions_and_exercises():
    rows = table_rows("docs/teaching.zh.md")
    assert len(rows) > len(LESSONS)
    assert rows == table_rows("docs/teaching.md")


def test_the_chinese_readme_counts_the_exercises():
    assert f" {len(EXERCISES)} 道" in (ROOT / "README.zh.md").read_text("utf-8")
