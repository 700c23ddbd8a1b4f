"""Choosing a language, and the product under the real Chinese catalogue."""

import json
import os
import re
import subprocess
import sys
import warnings

import pytest

import explorer as ex
from explorer import language
from explorer.ascendc.bridge.forms import as_message
from explorer.cli.launcher import main
from explorer.exercises.catalog import EXERCISES
from explorer.exercises.picture import task_picture
from explorer.messages import Message, tr, tr_in
from explorer.render.shapes import CHINESE, Label
from explorer.views.catalog import views_of
from explorer.views.view import REGISTRY
from explorer.widgets.labs.catalog import LABS
from tests.command import run_command, run_json
from tests.lessons import ROOT
from tests.pictures import assert_legible
from tests.test_compare import ping_pong
from tests.test_translated_panels import PANELS, refused, words_of

pytestmark = pytest.mark.usefixtures("english_afterwards")
SCRIPT = "import explorer as ex\nex.Machine().alloc('UB', 'x', 10**6, 'half')\n"
ENGLISH = re.compile(r"\b[a-z]+ [a-z]+ [a-z]+\b")


# ASCII punctuation in Chinese text, and a full stop that reads as a decimal point.
MISPUNCTUATED = re.compile(
    r"[:;] |[\u4e00-\u9fff](?:[,:;]| ?\()|[,(] ?[\u4e00-\u9fff]|[：。] |\d。\d"
)


def mispunctuated(texts):
    lines = {line for text in texts for line in str(text).splitlines()}
    return [line for line in lines if CHINESE.search(line) and MISPUNCTUATED.search(line)]


def is_chinese(text):
    return bool(CHINESE.search(str(text))) and not ENGLISH.search(str(text))


@pytest.mark.parametrize(
    ("code", "names"),
    [
        (
            "zh",
            [
                "zh",
                "ZH",
                "zh_CN",
                "zh-Hans",
                "zh-Hans-CN",
                "zh_CN.UTF-8",
                " 中文 ",
                "简体中文",
                "cn",
            ],
        ),
        ("zh", ["Chinese", "Simplified Chinese", "Chinese (Simplified)", "中文（简体）"]),
        (
            "zh",
            ["zh-CN", "zh_Hans", "zh_TW.Big5", "zh-HK", "zh-Hant-TW", "zh_CN@pinyin", "繁體中文"],
        ),
        ("en", ["en", "English", "en_US.UTF-8", "en-GB", "英文"]),
    ],
)
def test_a_language_is_named_as_people_type_it(code, names):
    for name in names:
        ex.set_language("en" if code == "zh" else "zh")
        ex.set_language(name)
        assert (language.current_language(), is_chinese(tr("No findings"))) == (code, code == "zh")


@pytest.mark.parametrize("name", ["fr", "zhuang", "日本語", "", None, 3, "../zh"])
def test_another_language_is_refused_and_changes_nothing(name):
    with pytest.raises(ex.ExplorerError, match="Choose from: en, zh"):
        ex.set_language(name)
    assert language.current_language() == "en"


def test_a_slip_in_the_variable_is_a_warning(monkeypatch):
    monkeypatch.setenv("BUFFER_EXPLORER_LANG", "zn")
    with pytest.warns(UserWarning, match="Unknown BUFFER_EXPLORER_LANG 'zn'"):
        language.follow_environment()
    assert language.current_language() == "en"


def test_the_variable_reaches_the_command_and_changes_only_its_words(tmp_path):
    (script := tmp_path / "a.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "explorer", "run", script, "--format", "json"]
    environment = os.environ | {"BUFFER_EXPLORER_LANG": "zh_CN"}
    printed = subprocess.run(command, capture_output=True, env=environment, cwd=ROOT).stdout
    reports = json.loads(printed), run_json(script)
    words = [[each["findings"][0].pop(key) for key in ("message", "hint")] for each in reports]
    assert [list(map(is_chinese, each)) for each in words] == [[True, True], [False, False]]
    assert reports[0]["findings"] == reports[1]["findings"]
    assert reports[0].keys() == reports[1].keys()


@pytest.mark.parametrize("line", ["--help", "", "a.py --cores x", "a.py --no", "a.py --format jsn"])
def test_argparse_speaks_chinese(line):
    ex.set_language("zh")
    text = "".join(run_command(*line.split())[1:])
    assert CHINESE.search(text)
    assert not re.search("usage|options|argument|error|invalid|show", text)


def test_the_launchers_help_is_in_chinese(capsys):
    with pytest.raises(SystemExit):
        main(["--lang", "zh", "--help"])
    assert is_chinese(capsys.readouterr().out)


@pytest.mark.parametrize(("before", "after"), [("en", "zh"), ("zh", "en")])
def test_a_trace_saved_in_one_language_reads_in_the_other(tmp_path, before, after):
    def said(trace):
        return repr(trace.findings), ex.explore(trace).caption

    traces = {}
    for code in (before, after):
        ex.set_language(code)
        traces[code] = refused().trace
        ex.save(traces[code], tmp_path / code)
    assert said(ex.load(tmp_path / before)) == said(traces[before]) == said(traces[after])
    assert is_chinese(repr(traces[before].findings)) == (after == "zh")


def test_a_compile_error_follows_the_language():
    error = ex.CompileError(tr("No findings"), "a.cpp", 3, "x = 1;", hint=tr("Not built."))
    ex.set_language("zh")
    first, code, hint = str(error.message).split("\n")
    assert (is_chinese(first), code, is_chinese(hint)) == (True, "    3 | x = 1;", True)
    assert "findings" not in first


def test_a_word_may_have_two_translations():
    numerical = tr_in("numerical", "error")
    assert numerical == "error"
    ex.set_language("zh")
    assert str(numerical) not in ("error", tr("error"))


def test_every_form_that_the_headers_describe_is_a_message():
    headers = "".join(p.read_text() for p in (ROOT / "explorer/ascendc/include").rglob("*.h"))
    forms = re.findall(r'Unsimulated\(("[^"]* [^"]*"(?: #Name)?|#Name " [^"]+")\)', headers)
    forms = [
        re.sub('"? ?#Name ?"?', "Add", form).strip('"').replace("'sAdd", "'s Add") for form in forms
    ]
    forms += ["Add " + form for form in re.findall(r'OTHER_FORMS?\(\w+, "(.*?)"', headers)]
    assert len(forms) > 40
    for form in forms:
        assert (type(as_message(form)), as_message(form)) == (Message, form)


def test_tables_for_programs_do_not_change(tmp_path):
    def exported():
        trace = ping_pong("A2A3", 4096)
        sweep = ex.sweep(lambda size: ping_pong("A2A3", size), [4096])
        tables = [
            ex.export(each, tmp_path / "a.csv").read_text("utf-8-sig")
            for each in (trace, sweep, ex.usage(trace))
        ]
        events = json.loads(ex.export(ex.estimate(trace), tmp_path / "a.json").read_bytes())
        keys = [(*event, *event.get("args", ())) for event in events["traceEvents"]]
        return [table.partition("\n")[0] for table in tables], list(events["otherData"]), keys

    in_english = exported()
    ex.set_language("zh")
    assert exported() == in_english


def test_exports_follow_the_language_of_the_moment(tmp_path, chinese_font):
    panel = ex.explore(refused())
    ex.set_language("zh")
    with warnings.catch_warnings(action="error"):
        page, svg, *_ = (
            ex.export(panel, tmp_path / f"a.{kind}") for kind in ("html", "svg", "gif")
        )
    assert '<html lang="zh' in page.read_text("utf-8")
    assert is_chinese("|".join(re.findall(">([^<]*)</text>", svg.read_text("utf-8"))[-4:]))


def assert_legible_if_new(shapes, height, seen):
    """Measuring is slow, so a picture is passed over if all of its Chinese has been seen."""
    chinese = {s.text for s in shapes if isinstance(s, Label) and CHINESE.search(s.text)}
    if chinese - seen:
        assert_legible(shapes, height)
    seen |= chinese


def test_every_lab_and_view_is_legible_and_punctuated_in_chinese(chinese_font):
    ex.set_language("zh")
    labs, views, seen = {"ascendc"}, set(), set()  # That lab has no picture of its own.
    for make in PANELS.values():
        panel = make()
        labs.add(panel.state().controls and panel.state().controls[1])
        for name, view in views_of(panel.player.shown.subject).items():
            step = len(view.timeline(view.by)) // 2
            scene = view.scene_of(view.by, range(step, step + 1))
            assert_legible_if_new(scene.shapes(step), scene.height, seen)
            assert mispunctuated([scene.caption(step), *words_of(scene.shapes(step))]) == []
            views.add(name)
    assert (labs - {None}, views) == (set(LABS), set(REGISTRY))


def test_a_task_and_a_grade_are_punctuated_in_chinese():
    ex.set_language("zh")
    grade = ex.check("paint-two-bands", lambda m, src, dst: m.brcb(dst, src, 2, (1, 16)))
    cards = [ex.exercise("cut-a-rectangle"), grade]
    pages = [
        re.sub("<[^>]*>", "", each._bundles()[0]["text/html"].replace("</div>", "\n"))
        for each in cards
    ]
    assert mispunctuated([*map(repr, cards), *pages]) == []


def test_every_task_is_legible(chinese_font):
    ex.set_language("zh")
    seen = set()
    for exercise in EXERCISES.values():
        assert_legible_if_new(*task_picture(exercise.case()), seen)
    assert seen


@pytest.mark.parametrize("name", ["missing.cpp", "."])
def test_why_a_file_cannot_be_read_is_chinese_too(name, tmp_path):
    m, path = ex.Machine(), tmp_path / name
    m.gm("y", [1])
    ex.set_language("zh")
    for read in (ex.load, ex.load_kernel, ex.vulkan_target, lambda path: ex.diff(m, "y", path)):
        with pytest.raises(ex.ExplorerError) as raised:
            read(path)
        assert is_chinese(raised.value)
