"""`buffer-explorer run` on Python scripts, and its reports. tests/ascendc has it on C++."""

import json
import subprocess
import sys

import pytest

import explorer as ex
from tests.command import run_command, run_json
from tests.lessons import ROOT

OVERRUN = """\
import explorer as ex

def fill(m, tile):
    m.duplicate(tile, 1, 72)

m = ex.Machine(strict=False)
tile = m.alloc("UB", "tile", 64, "float32")
for _ in range(3):
    fill(m, tile)
print("done")
"""
RACE = """\
import explorer as ex
m = ex.Machine("A2A3")
x, tile = m.gm("x", range(8), "float"), m.alloc("UB", "tile", 8, "float")
m.data_copy(tile, x, 8)
m.abs(tile, tile, 8)
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def script(tmp_path):
    def write(text, name="k.py"):
        (tmp_path / name).write_text(text, "utf-8")
        return name

    return write


def places(report):
    return [(each["code"], each["line"]) for each in report["findings"]]


def test_a_finding_is_printed_as_a_compiler_would(script):
    code, out, _ = run_command(script(OVERRUN))
    done, heading, source, hint, caller, callers_source, _, summary = out.splitlines()
    assert (code, done) == (1, "done")
    assert heading.startswith("k.py:4: error: ")
    assert heading.endswith(" [bounds]")
    assert source == "    4 | m.duplicate(tile, 1, 72)"
    assert hint.endswith("This happens 3 times.")
    assert (caller, callers_source) == ("k.py:9: note: called from here", "    9 | fill(m, tile)")
    assert summary == "k.py on A2A3: 3 instructions, 1 error."


def test_json_is_alone_on_stdout_whatever_the_script_prints(script):
    name = script(OVERRUN + "import os; os.write(1, b'raw')", "越界 1.py")
    command = [sys.executable, "-m", "explorer", "run", name, "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PYTHONPATH": str(ROOT)})
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, done.stderr) == (1, "done\nraw")
    assert [finding[key] for key in ("code", "severity", "arch", "file", "line", "count")] == [
        *("bounds", "error", "A2A3", name, 4, 3)
    ]
    assert "tile" in finding["message"]
    assert finding["callers"] == [{"file": name, "line": 9, "source": "fill(m, tile)"}]


def test_sarif_has_each_findings_rule_and_places(script):
    code, out, _ = run_command(script(RACE, "a race.py"), "--sync=flags", "--format=sarif")
    (run,) = json.loads(out)["runs"]
    (result,) = run["results"]
    own, other = (result[key][0]["physicalLocation"] for key in ("locations", "relatedLocations"))
    assert (code, result["ruleId"], result["level"]) == (1, "hazard", "error")
    assert own == {"artifactLocation": {"uri": "a%20race.py"}, "region": {"startLine": 5}}
    assert other["region"] == {"startLine": 4}
    assert run["tool"]["driver"]["rules"] == [{"id": "hazard"}]


def test_sync_is_imposed_on_the_script_but_not_on_built_in_kernels(script):
    name = script("import explorer as ex; ex.reorder([[1.0] * 32] * 2, 'int8')\n" + RACE)
    assert run_command(name)[0] == 0
    assert places(run_json(name, "--sync", "Compiler")) == [("hazard", 6)]
    assert ex.Machine().sync == "auto"


def test_an_ignored_error_does_not_stop_a_strict_machine(script):
    name = script(OVERRUN.replace("strict=False", ""))
    assert run_json(name)["runs"][0]["instructions"] == 0
    report = run_json(name, "--ignore", "hazard, Bounds")
    assert (report["exit_code"], report["runs"][0]["instructions"]) == (0, 3)


def test_several_architectures_give_a_table_and_a_file_each(script):
    script("import explorer as ex\nm = ex.Machine('A2A3', strict=False)", "shared.py")
    name = script(
        "from shared import *\n"
        "m.duplicate(m.alloc('UB', 'big', 50 * 1024, 'float'), 0, 8)\n"
        "assert ex.compare('tiles', ['A2A3', 'A5'], size=30_000).verdicts['A2A3'] == 'overflows'"
    )
    code, out, _ = run_command(name, "--arch", "910B", "--arch=A5", "--save", "k.trace")
    rows = {line.split()[0]: line for line in out.splitlines() if line}
    assert code == 1
    assert rows["k.py:2:"].endswith("[capacity] (on A2A3)")
    assert rows["A2A3"].split()[1:4] == ["failed", "1", "error"]
    assert "204,800 of 196,608" in rows["A2A3"]
    assert rows["A5"].split()[1:4] == ["passed", "no", "findings"]
    assert [ex.load(f"k.{name}.trace").arch.name for name in ("A2A3", "A5")] == ["A2A3", "A5"]
    assert ex.get_arch("A2A3").name == "A2A3"


def test_the_machine_at_fault_is_the_one_that_is_kept(script, tmp_path):
    run_command(script(OVERRUN + "ex.Machine()"), "--save", "k.trace", "--html", "k.html")
    assert [each.code for each in ex.load("k.trace").findings] == ["bounds"]
    assert "Duplicate" in (tmp_path / "k.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "code", "expected"),
    [
        ("import sys; assert sys.argv[1:] == ['5', '--arch']; sys.exit()", 0, []),
        ("raise SystemExit(3)", 1, []),
        ("x = 1\nassert x == 2", 1, [("exception", 2)]),
        ("import explorer as ex\nex.Machine('A7')", 1, [("exception", 2)]),
        ("x = 1\nwhile True: x += 1", 1, [("timeout", 2)]),
        ("x = 1\nif x", 2, [("compile", 2)]),
        ("import not_installed", 2, [("exception", 1)]),
    ],
)
def test_how_a_script_ends(script, text, code, expected):
    seconds = "0.2" if "while" in text else "60"
    report = run_json(script(text), "5", "--timeout", seconds, "--", "--arch")
    assert (report["exit_code"], places(report)) == (code, expected)


def test_a_script_without_a_machine_is_said_to_be_unchecked(script):
    assert "nothing was checked" in run_command(script("pass"))[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.py", "No such file"),
        (".", "Is a directory"),
        ("k.py --arch A7", "Unknown architecture 'A7'"),
        ("k.py --ignore bonds", "Did you mean 'bounds'"),
        ("k.py --sync flag", "Did you mean 'flags'"),
        ("k.py -DN=1", "-D is for C++"),
        ("k.py --save k.py", "it is the file that is being run"),
        ("k.py --html k.png", "ends in .html"),
        ("k.py --save no/k.trace", "its folder does not exist"),
    ],
)
def test_a_bad_command_line_is_refused_before_the_run(script, arguments, cause):
    script(OVERRUN)
    code, out, error = run_command(*arguments.split())
    assert (code, out) == (2, "")
    assert cause in error
    assert cause in run_json(*arguments.split())["error"]


def test_source_text_cannot_steer_the_terminal(script):
    out = run_command(script(OVERRUN.replace("72)", "72)  # \x1b[2J")))[1]
    assert "[2J" in out
    assert "\x1b" not in out
