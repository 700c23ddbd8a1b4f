"""Comments that waive findings, and the hook that puts findings in another language's terms."""

import runpy
from dataclasses import replace

import pytest

import explorer as ex
from explorer.trace.findings import CODES
from tests.helpers import codes
from tests.lessons import ROOT

WAIVED, KEPT, MISSPELT = [], ["bounds"], ["bounds", "waiver"]


def overrun_at(text, line, strict=False, caller=None):
    """A machine on which this line of some C++ has written past a tensor."""
    m = ex.Machine(strict=strict)
    m.trace.sources["k.cpp"] = text
    tile = m.alloc("UB", "tile", 8, "float32")
    with m.at("k.cpp", caller or line), m.at("k.cpp", line):
        m.duplicate(tile, 1, 16)
    return m


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("// explorer: ignore", WAIVED),
        ("//EXPLORER:IGNORE", WAIVED),
        ("/* buffer-explorer : ignore [ Bounds ] */", WAIVED),
        ("// explorer: ignore(hazard,bounds) on purpose", WAIVED),
        ("// explorer: ignore hazard, bounds", WAIVED),
        ("// explorer: ignore hazard bounds since it is padded", WAIVED),
        ("// explorer: ignore -- it is padded", WAIVED),
        ("// 越界explorer\uff1aignore\uff08hazard\uff0cbounds\uff09故意的", WAIVED),
        ("// NOLINT(readability-magic-numbers, bounds)", WAIVED),
        ("// explorer: ignore[hazard]", KEPT),
        ("// explorer: ignore hazard as bounds are fine", KEPT),
        ("// explorer: ignored", KEPT),
        ("// NOLINT", KEPT),
        ("// NOLINT(cppcoreguidelines-pro-bounds-pointer-arithmetic)", KEPT),
        ("// explorer: ignore[bonds]", MISSPELT),
        ("// explorer: ignore bound", MISSPELT),
        ("// NOLINT(bouds)", MISSPELT),
        ('printf("// explorer: ignore");', KEPT),
        ('printf("\\" // explorer: ignore");', KEPT),
        ('printf(R"x(")" // explorer: ignore)x");', KEPT),
        ("f('\"', 1'000); // explorer: ignore \"", WAIVED),
    ],
)
def test_spellings(comment, expected):
    m = overrun_at(f"int a;\r\nDuplicate(tile, 1.0f, 16); {comment}\r\n", 2)
    assert [finding.code for finding in m.trace.findings] == expected


SPREAD = """\
#define N 16 // one
void f() {
    Abs(a, b, 8);
    Brcb(dst,
         src, 2,  // explorer: ignore
         {1, 8});
    Abs(a, b, 8);
    // explorer: ignore
    Abs(a, b, 8);
    // NOLINTNEXTLINE(bounds)
    Abs(a, b, 8);
    Abs(a, b, 8);
}
"""


def test_a_waiver_covers_its_own_call_and_no_other():
    waived = [line for line in range(1, 14) if not overrun_at(SPREAD, line).trace.findings]
    assert waived == [4, 5, 6, 8, 11]
    assert not overrun_at(SPREAD, 3, caller=4).trace.findings


def test_a_misspelt_waiver_is_named_in_the_error_that_it_failed_to_stop():
    with pytest.raises(ex.SimulationError, match="'bonds'") as raised:
        overrun_at("f(); // explorer: ignore[bonds]", 1, strict=True)
    error, note = raised.value.trace.findings
    assert (error.code, note.line.number) == ("bounds", 1)
    assert "Did you mean 'bounds'" in note.hint


PYTHON = """\
import explorer as ex
m = ex.Machine(strict=False, sync="flags")
x, tile = m.gm("x", range(64), "float"), m.alloc("UB", "tile", 8, "float")
def fill():
    m.duplicate(tile, 1, 16)
m.duplicate(
    tile, 1, 16
)  # explorer: ignore[bounds]
fill()  # explorer: ignore
fill()
m.duplicate(tile, len("# explorer: ignore"), 16)
m.duplicate(tile, 1, 32 // 2)  # explorer: ignore[hazard]
m.set_flag("V_S")  # explorer: ignore[hazard]
m.set_flag("V_MTE3")  # explorer: ignore[hazzard]
m.alloc("UB", "huge", 2**16, "float")  # explorer: ignore[capacity]
"""


@pytest.mark.parametrize("name", ["kernel.py", "kernel"])
def test_waivers_in_python(tmp_path, name):
    (tmp_path / name).write_text(PYTHON)
    findings = runpy.run_path(str(tmp_path / name))["m"].trace.findings
    assert [(f.code, f.line.number, f.count) for f in findings] == [
        *[("bounds", 5, 1), ("bounds", 11, 1), ("bounds", 12, 1)],
        *[("hazard", 14, 1), ("waiver", 14, 1)],
    ]


def test_a_waived_error_runs_on_as_if_the_machine_were_not_strict():
    m = ex.Machine("A5", sync="flags")
    x, y = m.gm("x", range(8), "float"), m.gm("y", shape=8, dtype="float")
    tile, out = (m.alloc("UB", name, 8, "float") for name in ("tile", "out"))
    m.data_copy(tile, x, 8)
    m.abs(out, tile, 8)  # explorer: ignore[hazard]
    m.abs(out, tile, 8)  # The flag counts as present.
    assert out.numpy().tolist() == list(range(8))
    wide, result = m.alloc("UB", "wide", 32, "float", values=1), m.alloc("UB", "r", 8, "float")
    m.cast(result.view("float8_e5m2"), wide, "rint", 32)  # explorer: ignore[unsimulated]
    m.pipe_barrier("ALL")
    m.data_copy(y, result, 8)  # Its unwritten bytes are no news.
    assert not m.trace.findings
    assert [each.code for each in m.trace.waivers.used.values()] == ["hazard", "dtype"]


def test_checks_go_on_after_a_waived_error():
    m = ex.Machine()
    tile = m.alloc("UB", "tile", 16, "float")
    for waived, raised in (("alignment", "bounds"), ("bounds", "alignment")):
        m.trace.sources[waived] = f"f(); // explorer: ignore[{waived}]"
        with pytest.raises(ex.SimulationError, match=rf"\[{raised}\]"), m.at(waived, 1):
            m.duplicate(tile[1:], 0, 64)


def test_an_exercise_takes_no_notice_of_waivers():
    def answer(m, x, y, count):
        m.pipe_barrier("S")  # explorer: ignore

    assert "PIPE_S" in repr(ex.check("first-copy", answer))


def test_every_code_of_the_manual_can_be_waived():
    codes = (ROOT / "docs/findings.md").read_text("utf-8").partition("## Codes\n\n")[2]
    table = codes.partition("\n\n")[0].splitlines()[2:]
    listed = {code.strip("` ") for row in table for code in row.split("|")[1].split(",")}
    assert listed - set(CODES) == {"waiver"}


def test_rewording_comes_before_refusing_and_reaches_flags_left_up():
    def reword(finding):
        if finding.code == "alignment":
            return None
        severity = "note" if finding.code == "bounds" else finding.severity
        return replace(finding, severity=severity, hint=f"C++: {finding.code}")

    m = ex.Machine(sync="flags")
    reporter, tile = m._shared.reporter, m.alloc("UB", "tile", 16, "float")
    reporter.reword = reword
    m.duplicate(tile[1:], 0, 64)
    with pytest.raises(ex.SimulationError, match=r"C\+\+: hazard"):
        m.wait_flag("V_S")
    m.set_flag("V_MTE3")
    reporter.finish()
    assert [f.hint for f in m.trace.findings] == ["C++: bounds", "C++: hazard", "C++: hazard"]
    assert (m.trace.findings[-1].instruction, codes(m)) == (1, ["hazard", "hazard"])
