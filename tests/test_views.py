"""The registry of views, and what they show of a finding's count and an instruction's callers."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import explorer as ex
from explorer.render.shapes import TEXT, Box, Label
from explorer.trace.location import SourceLine
from explorer.views.catalog import open_view, other_view, views_of
from explorer.views.findings import finding_heading
from explorer.views.overview import GROUP, MAIN
from explorer.views.program.calls import call_tip, distinct_callers, source_shapes
from explorer.views.trace_view import TraceView
from explorer.views.view import REGISTRY, register
from tests.pictures import assert_legible, picture
from tests.test_compare import ping_pong
from tests.test_exports import brcb, svg_text
from tests.test_project import python

PLAIN = ["memory", "program", "time", "map", "hierarchy", "banks"]


@pytest.fixture
def pipe_view():
    @register
    class PipeView(TraceView):
        name, label, advice, by = "pipe", "Which pipe", "Read the name.", "repeat"

        @classmethod
        def applies_to(cls, subject):
            return subject.has_trace and subject.snapshot.trace.arch.name == "A2A3"

        def draw(self, builder, now):
            text = f"It runs on {now.instruction.pipe}"
            builder.show((GROUP, "pipe"), [Label(TEXT, MAIN.centre, text)])
            builder.end_step("A new view.", len(now.steps))

    yield
    del REGISTRY["pipe"]


@pytest.mark.usefixtures("pipe_view")
def test_a_registered_view_is_in_the_debugger_and_in_exports(tmp_path):
    panel = ex.explore(brcb())
    buttons, advice = panel.children[0].children
    buttons.label = "Which pipe"
    assert (panel.view, panel.by, panel.steps) == ("pipe", "repeat", 2)
    assert (panel.caption, advice.value) == ("A new view.", "Read the name.")
    assert "It runs on V" in svg_text(ex.export(brcb(), tmp_path / "a.svg", view="pipe"))
    with pytest.raises(ex.ExplorerError, match="Unknown view 'pipe'"):
        ex.explore(ex.Machine("A5"), view="pipe")


def test_a_new_module_among_the_views_is_found(tmp_path):
    (tmp_path / "toy.py").write_text(
        "from explorer.views.program.view import ProgramView\n"
        "from explorer.views.view import register\n"
        "@register\n"
        "class Toy(ProgramView):\n"
        "    name = 'toy'\n"
    )
    code = (
        "import explorer as ex, explorer.views\n"
        f"explorer.views.__path__.append({str(tmp_path)!r})\n"
        "print(ex.explore(ex.Machine(), view='toy').view)"
    )
    assert python("-c", code) == "toy\n"


def matmul():
    return ex.quantized_matmul(np.ones((2, 8), np.int8), np.ones((8, 2), np.int8), "int32")


@pytest.mark.parametrize(
    ("make", "opening", "names"),
    [
        (brcb, "memory", PLAIN),
        (lambda: ex.bank_conflicts(brcb()), "banks", PLAIN),
        (lambda: ex.broadcast_to(np.ones((8, 1), "f"), (8, 8)), "tiling", ["tiling", *PLAIN]),
        (lambda: ex.reorder([[1.0]], "int8"), "element", ["element", *PLAIN]),
        (matmul, "matrices", ["element", "matrices", *PLAIN]),
        (lambda: matmul().follow(0), "element", ["element", "matrices", *PLAIN]),
        (lambda: matmul().trace, "memory", ["matrices", *PLAIN]),
        (lambda: ex.compare(ping_pong, "A5", size=8), "fit", ["fit", "traffic"]),
    ],
)
def test_a_source_has_the_views_that_suit_it_and_each_draws(make, opening, names):
    view = open_view(make())
    assert (view.name, list(views_of(view.subject))) == (opening, names)
    for name in names:
        assert picture(other_view(view, name), "instruction", 0), name


def test_whatever_leads_to_a_run_has_its_views():
    run = ex.broadcast_to(np.ones((8, 1), "f"), (8, 8))
    assert open_view(SimpleNamespace(trace=run.trace, run=run)).name == "tiling"
    assert open_view(SimpleNamespace(trace=run.trace, run=None)).name == "memory"
    with pytest.raises(ex.ExplorerError, match="not set"):
        open_view(set())


def test_exports_load_no_widget_library(tmp_path):
    code = """
import sys, numpy as np, explorer as ex
run = ex.broadcast_to(np.ones((8, 1), "f"), (8, 8))
for suffix in ("png", "svg", "gif", "html", "csv"):
    ex.export(run, f"{sys.argv[1]}/run.{suffix}")
    ex.export(run.trace, f"{sys.argv[1]}/trace.{suffix}", by="instruction")
print(*sys.modules)
"""
    loaded = set(python("-c", code, tmp_path).split())
    assert not {"ipywidgets", "anywidget", "traitlets"} & loaded
    # The magic is there from the start, but loads its panel only when a cell uses it.
    assert {each for each in loaded if "explorer.widgets." in each} == {"explorer.widgets.magic"}
    assert len([path for path in tmp_path.iterdir() if path.stat().st_size]) == 10


def test_a_finding_is_listed_with_its_line_and_count(tmp_path):
    m = ex.Machine(strict=False)
    m.report(ex.Finding("bounds", "error", "It is too long.", "Cut it.", count=3))
    (found,) = m.trace.findings
    heading = f"Error (bounds), line {found.line.number}, 3 times:"
    (row,) = json.loads(ex.explore(m).player.contents)["findings"]
    assert (row["heading"], row["text"]) == (heading, "It is too long. Cut it.")
    assert f"{heading} It is too long." in svg_text(ex.export(m, tmp_path / "a.svg"))
    assert heading in ex.export(m, tmp_path / "a.html").read_text()
    built_in = found.line._replace(file=ex.__file__)
    assert finding_heading(replace(found, count=1, line=built_in)) == "Error (bounds):"


def test_a_row_leaves_out_the_callers_of_the_whole_program():
    def called_from(*numbers):
        return SimpleNamespace(callers=[SourceLine("a.py", number, "") for number in numbers])

    first, last = called_from(90), called_from(30, 90)
    assert [c.number for c in distinct_callers(called_from(7, 20, 90), first, last)] == [7, 20]
    assert distinct_callers(first, first, last) == []


def test_long_lines_and_their_callers_share_a_row():
    line, caller = SourceLine("a.py", 3, "x" * 200), SourceLine("b.py", 12, "y" * 200)
    shapes = source_shapes(line, [caller], TEXT._replace(mono=True), MAIN._replace(width=380))
    assert [shape.text[:7] for shape in shapes] == ["xxxxxxx", "← 12: y"]
    assert_legible([*shapes, Label(TEXT, (MAIN.x + 384, MAIN.centre[1]), "next")])
    tip = call_tip(SimpleNamespace(line=line, callers=[caller] * 8))
    assert (tip.count("called from b.py, line 12"), tip[-15:]) == (6, "... and 2 more.")


def test_a_barrier_made_through_a_helper_shows_the_call_that_led_there():
    def wait(m):
        m.pipe_barrier("V")

    m = ex.Machine()
    wait(m)
    wait(m)
    shapes = picture(open_view(m, "program"), "instruction", 0)
    rows = [s.text for s in shapes if isinstance(s, Label) and s.text.startswith("←")]
    tips = [s.tip for s in shapes if isinstance(s, Box) and s.link]
    for each, row, tip in zip(m.trace.instructions, rows, tips, strict=True):
        number = each.callers[0].number
        assert row.startswith(f"← {number}: wait(m)")
        assert f"called from line {number}: wait(m)" in tip
    assert rows[0] != rows[1]
