"""Wherever a time is shown, it is that of `estimate`, and is called an estimate."""

import csv
import pickle
from pathlib import Path

import pytest

import explorer as ex
from explorer.exercises import Budget, Case, Exercise
from explorer.kernels.activation import activation
from tests.command import run_command, run_json
from tests.test_compare_panel import texts

TARGETS = ["A2A3", "A5", "Kirin9030", "RTX 4070"]
SCRIPT = """\
from explorer.kernels.activation import activation
for _ in range({launches}):
    activation("A2A3", "silu", {tile}, 2)
"""


def silu(arch, tile=4096):
    return activation(arch, "silu", tile, 2)


def reads_twice(arch):
    m = ex.Machine(arch)
    x, tile = m.gm("x", range(64), "float"), m.alloc("UB", "tile", 64, "float")
    m.data_copy(tile, x, 64)
    m.data_copy(tile, x, 64)
    return m


@pytest.fixture(scope="module")
def estimates():
    return [ex.estimate(silu(arch)) for arch in TARGETS[:2]]


def test_compare_has_it_in_its_table_cards_and_csv(estimates, tmp_path):
    result, times = ex.compare(silu, TARGETS), [each.duration_text for each in estimates]
    table = result.table()
    assert table.header[-2:] == ("Output", "Estimated time")
    assert [row[-1] for row in table.rows] == [*times, "unknown", "-"]
    said = texts(ex.explore(result))
    assert [said[at + 1] for at, text in enumerate(said) if text == "estimate"] == [
        *(*times, "unknown")
    ]
    with ex.export(result, tmp_path / "a.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["estimated_us"] for row in rows] == [
        *(*(str(each.duration_us) for each in estimates), "", "")
    ]
    assert [row["peak_UB_bytes"] for row in rows] == ["65536"] * 3 + [""]
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_compare_says_when_a_run_is_outside_the_model_and_gives_an_error_no_time():
    result = ex.compare({"twice": reads_twice("A2A3"), "too large": silu("A2A3", 16_384)})
    assert result.table().rows[0][-1].endswith("(outside the model)")
    assert any("for twice: " in note and "L2" in note for note in result.table().notes)
    assert "outside the model" in texts(ex.explore(result))
    assert result["too large"].timing is None


@pytest.fixture
def script(tmp_path, monkeypatch):
    def write(launches=1, tile=4096):
        Path("k.py").write_text(SCRIPT.format(launches=launches, tile=tile))
        return "k.py"

    monkeypatch.chdir(tmp_path)
    return write


def test_the_command_gives_it_in_text_in_a_table_and_in_json(script, estimates):
    first = estimates[0]
    line = run_command(script())[1].splitlines()[0]
    assert line == f"Estimated time on A2A3: {first.duration_text}. {first.summary}"
    assert "on Kirin9030: unknown." in run_command("k.py", "--arch", "Kirin9030")[1]
    _, header, *rows = run_command("k.py", "--arch", ",".join(TARGETS[:3]))[1].splitlines()
    column = header.index("Estimated time")
    assert [row[column:] for row in rows] == [*(e.duration_text for e in estimates), "unknown"]

    known, unknown = run_json(script(launches=2), "--arch", "A2A3,Kirin9030")["runs"]
    assert (known["estimated_us"], unknown["estimated_us"]) == (2 * first.duration_us, None)
    assert [each["bottleneck"] for each in known["estimates"]] == [first.bottleneck] * 2
    assert known["estimates"][0]["busy_us"]["aiv_vec"] == first.busy_us("V")
    assert "for 2 launches together" in run_command("k.py")[1]


def test_the_command_gives_none_after_an_error(script):
    assert "Estimated" not in run_command(script(tile=16_384))[1]
    (run,) = run_json("k.py")["runs"]
    assert (run["estimated_us"], run["estimates"]) == (None, [])


@pytest.mark.parametrize(
    ("lab", "refused"), [("broadcast", {"tiling": "?"}), ("quantize", {"tile": "?"})]
)
def test_a_lab_has_it_under_the_picture_and_never_an_old_one(lab, refused):
    panel = ex.explore(panel=lab)
    footer = panel.children[-1].children[0]
    assert f"Estimated time: {ex.estimate(panel.trace).duration_text} (" in footer.value
    panel.view = "time"
    panel.arch = "Kirin9030"
    assert "Estimated time: unknown." in footer.value
    panel.set(**refused)
    assert footer.value == ""


def test_a_lab_gives_no_time_for_a_program_that_never_started():
    panel = ex.explore(panel="broadcast", tiling="A2=3")
    assert not panel.trace.instructions
    assert "Estimated time" not in panel.children[-1].children[0].value


def copying(time_us, arch="A2A3"):
    def make(inputs):
        x = inputs.distinct(8192)
        return Case({"x": x}, {"y": x}, budget=Budget(time_us=time_us), arch=arch)

    return Exercise(name="copy", task="", make=make)


def copy(m, x, y):
    tile = m.alloc("UB", "tile", 8192, "float")
    m.data_copy(tile, x, 8192)
    m.data_copy(y, tile, 8192)


def test_a_time_budget_is_held_against_the_estimate():
    time_us = ex.estimate(ex.check(copying(None), copy).trace).duration_us
    assert "µs of estimated time" in repr(ex.exercise(copying(5)))
    assert ex.check(copying(time_us + 0.01), copy)
    late = ex.check(copying(time_us - 0.001), copy)
    assert not late
    assert "µs of estimated time, where the limit is" in repr(late)
    assert ex.estimate(late.trace).summary in repr(late)
    assert ex.explore(late, view="time").view == "time"


def test_a_time_budget_that_could_not_fail_is_refused():
    with pytest.raises(ex.ExplorerError, match="rates of Kirin9030 are unknown"):
        ex.check(copying(5, "Kirin9030"), copy)
    with pytest.raises(ex.ExplorerError, match="time_us must be like"):
        ex.check(copying(float("nan")), copy)
