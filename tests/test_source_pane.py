"""What the source pane is given. tests/browser/test_source_pane.py has what it does with that."""

import json
import pickle
import runpy
import subprocess
import sys
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer as ex
from explorer.trace.location import PACKAGE, SourceLine, place_labels
from explorer.views.source.files import MAX_LINES, SourceFile, distinct_names
from explorer.views.timeline import GRANULARITIES
from tests.lessons import ROOT
from tests.source_programs import HELPERS, MAIN, stopped_at_once, two_files
from tests.test_saving import FORMAT_1, edited
from tests.test_true_pictures import faults_between_instructions


@pytest.fixture
def trace(tmp_path):
    return two_files(tmp_path)


def texts(panel):
    """The text of each line, by file and number."""
    return {
        file["name"]: {n: "".join(text for _, text in tokens) for n, *tokens in file["lines"]}
        for file in json.loads(panel.player.source)["files"]
    }


def places(panel):
    """For each step, its core and its frames of (file, first line, last line, function)."""
    source, rows = json.loads(panel.player.source), json.loads(panel.player.contents)["sourceRows"]
    steps = []
    for count, location, core in zip(*rows.values(), strict=True):
        frames = source["locations"][location] if location >= 0 else []
        steps += count * [(core, [(source["files"][f]["name"], *rest) for f, *rest in frames])]
    return steps


def test_the_pane_has_each_file_whole_as_it_was_when_it_ran(trace, tmp_path):
    (tmp_path / "main.py").write_text("changed")
    assert texts(ex.explore(trace)) == {
        "main.py": dict(enumerate(MAIN.splitlines(), 1)),
        "helpers.py": dict(enumerate(HELPERS.splitlines(), 1)),
    }


def test_a_script_that_is_edited_and_run_again_has_its_new_text(tmp_path):
    for call in ('m.pipe_barrier("V")', 'm.pipe_barrier("MTE2")'):
        (tmp_path / "a.py").write_text(f"{call}\n")
        runpy.run_path(str(tmp_path / "a.py"), {"m": (m := ex.Machine())})
        assert m.trace.sources == {str(tmp_path / "a.py"): f"{call}\n"}


def test_a_notebook_s_cells_go_by_their_prompts():
    cells = [
        "def f(m):\n    m.pipe_barrier('V')\n",
        "import explorer\nf(m := explorer.Machine())\n",
    ]
    program = (
        "from IPython import InteractiveShell\n"
        f"for cell in {[*cells, 'print(m.trace.sources)']!r}:\n"
        "    InteractiveShell.instance().run_cell(cell, store_history=True)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT)
    assert printed.strip() == str({"In[1]": cells[0], "In[2]": cells[1]})


def test_a_step_has_its_statement_and_its_callers(trace):
    steps = places(ex.explore(trace, by="instruction"))
    assert steps[:3] == [
        (0, [("main.py", 8, 8, "")]),
        (0, [("helpers.py", 3, 6, "compute"), ("main.py", 9, 9, "")]),
        (0, [("helpers.py", 8, 8, "compute"), ("main.py", 9, 9, "")]),
    ]
    assert [(core, frames[0][1]) for core, frames in steps[14:18]] == [
        *((1, 8), (1, 11), (1, 12), (2, 8))
    ]


@pytest.mark.parametrize("by", GRANULARITIES)
def test_every_step_and_every_finding_has_its_own_line(by):
    panel = ex.explore(faults_between_instructions(), by=by)
    steps, view = places(panel), panel.player.shown
    assert len(steps) == panel.steps
    for each in panel.trace.instructions:
        for step in view.timeline(by).steps_of(each.index):
            assert steps[step][1][0][1] == each.line.number
    for finding in panel.trace.findings:
        core, frames = steps[view.step_of(finding, by)]
        assert (core, frames[0][1]) == (finding.core, finding.line.number)


def test_a_trace_with_no_instruction_shows_its_finding_s_line():
    panel = ex.explore(stopped_at_once("int *p;\r\n*p = 1;\r\n", 2))
    assert texts(panel) == {"kernel.cpp": {1: "int *p;", 2: "*p = 1;"}}
    assert places(panel) == [(0, [("kernel.cpp", 2, 2, "")])]


def test_there_is_no_pane_without_source_or_in_a_lab_of_built_in_kernels():
    exec("m.pipe_barrier('V')", {"m": (m := ex.Machine())})
    for panel in (ex.explore(ex.Machine()), ex.explore(m), ex.explore(panel="broadcast")):
        assert (panel.player.source, json.loads(panel.player.contents)["sourceRows"]) == ("", None)
    assert "kernel.py" in texts(ex.explore(panel.trace))


def test_the_source_is_saved_and_pickled(trace, tmp_path):
    loaded = ex.load(ex.save(trace, tmp_path / "a.trace"))
    assert set(trace.sources.values()) == {MAIN, HELPERS}
    assert loaded.sources == pickle.loads(pickle.dumps(trace)).sources == trace.sources
    assert places(ex.explore(loaded)) == places(ex.explore(trace))
    with pytest.raises(ex.ExplorerError, match="damaged"):
        ex.load(edited(tmp_path / "b.trace", lambda tables: tables.update(sources={"a.py": 1})))


def test_without_the_source_only_the_lines_that_made_calls_are_shown(trace, tmp_path):
    trace.sources.clear()
    shown = texts(ex.explore(ex.load(ex.save(trace, tmp_path / "a.trace"))))
    assert shown["helpers.py"] == {
        3: "core.muls(tile, tile, 2, 64)",
        8: "core.brcb(blocks, tile, 2)",
    }
    old = ex.load(FORMAT_1 / "vector.trace")
    first = old.instructions[0].line
    assert texts(ex.explore(old))["every_instruction.py"][first.number] == first.text


@given(
    st.lists(
        st.sampled_from([*"\"'\\#()a1 \f\u2028中\udc80", "/*", "*/", "//", '"""', 'R"(', "\n"])
    ),
    st.sampled_from(["a.cpp", "a.py"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_highlighting_changes_no_character_and_no_line_number(parts, path, line_end):
    text = "".join(parts) + ";"
    file = SourceFile(path, "\ufeff" + text.replace("\n", line_end), {})
    shown = {n: "".join(token.text for token in line) for n, line in file.lines.items()}
    assert shown == dict(enumerate(text.split("\n"), 1))


def test_cpp_is_highlighted_and_a_statement_ends_with_its_brackets():
    text = 'if (n) {\n  Add<float>(z, x,  // (\n      f(")"), 8);\n  /* a\n  b */ return;\n}\nf(\n'
    file = SourceFile("add.ASC", text, {})
    assert [file.last_line_of(number) for number in (1, 2, 3, 7, 99)] == [1, 3, 3, 7, 99]
    kinds = {token.text.strip(): token.kind for token in chain(*file.lines.values())}
    assert [kinds[text] for text in ("if", "float", "// (", "b */", '")"', "8", "f")] == [
        *("keyword", "type", "comment", "comment", "string", "number", "call")
    ]


def test_of_a_huge_file_only_the_lines_near_a_call_are_shown():
    file = SourceFile("table.h", "1,\n" * 5 * MAX_LINES + "x" * 10**6, {20_000: "1,", 50_001: ""})
    assert list(file.lines) == [*range(19_970, 20_031), *range(49_971, 50_002)]
    assert sum(len(token.text) for token in file.lines[50_001]) == 1001


def test_files_of_one_name_get_their_folders():
    paths = ["/a/host/tiling.h", "C:\\a\\kernel\\tiling.h", "/a/kernel/add.cpp"]
    assert distinct_names(paths) == ["host/tiling.h", "kernel/tiling.h", "add.cpp"]


@pytest.mark.parametrize(
    ("file", "caller", "expected"),
    [
        ("/a/k.cpp", "/a/k.cpp", ["line 3", "called from line 9"]),
        ("/a/t.h", "/a/k.cpp", ["t.h, line 3", "called from k.cpp, line 9"]),
        ("/a/t.py", "In[2]", ["t.py, line 3", "called from line 9"]),
        (str(PACKAGE / "kernels/rows.py"), "/a/k.py", ["rows.py", "called from line 9"]),
        (str(PACKAGE / "examples/k.cpp"), str(PACKAGE / "kernels/rows.py"), ["line 3"]),
    ],
)
def test_a_place_names_its_file_if_the_calls_span_files(file, caller, expected):
    assert place_labels(SourceLine(file, 3, ""), [SourceLine(caller, 9, "")]) == expected


def test_a_finding_s_heading_names_its_file_if_the_program_has_several(trace):
    rows = json.loads(ex.explore(trace).player.contents)["findings"]
    assert [row["heading"] for row in rows] == [
        "Error (bounds), helpers.py, line 8, 6 times:",
        "Error (capacity), main.py, line 11:",
    ]


def test_show_source_takes_only_true_or_false(trace):
    with pytest.raises(ex.ExplorerError, match="show_source must be True or False"):
        ex.explore(trace).show_source = "no"


def test_a_finding_whose_line_is_not_known_cites_its_file_alone():
    panel = ex.explore(stopped_at_once("int *p;\n", 0))
    (row,) = json.loads(panel.player.contents)["findings"]
    assert (row["heading"], places(panel)) == ("Error (crash), kernel.cpp:", [(0, [])])
    assert texts(panel) == {"kernel.cpp": {1: "int *p;"}}


def test_the_findings_that_only_the_bank_view_has_are_on_their_lines():
    m = ex.Machine()
    a, b = (m.alloc("UB", name, 128, "float", values=1) for name in "ab")
    m.add(a, a, b, 128)
    player = ex.explore(m, view="banks").player
    (row,) = json.loads(player.contents)["findings"]
    frames = json.loads(player.source)["locations"][row["location"]]
    assert frames[0][1] == m.trace.instructions[0].line.number
