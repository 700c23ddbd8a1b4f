"""Kernels in a notebook: the `%%ascendc` magic, and the functions that take a kernel or its run."""

import subprocess
import sys

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import explorer as ex
from tests.ascendc.scale_kernel import (
    COPY_OUT_LINE,
    DUPLICATE_LINE,
    PROGRAM,
    SCALE,
    TILING,
    expected_y,
)
from tests.lessons import ROOT

X = np.arange(32, dtype="float32")
ARGUMENTS = [X, ex.Output(32, "float"), 2, None, TILING]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # A shell replaces it.
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))
    shell.user_ns.update(ex=ex, x=X, tiling=TILING)
    shell.run_cell("%load_ext explorer").raise_error()
    yield shell
    InteractiveShell.clear_instance()


def test_importing_the_package_adds_the_magic(tmp_path):
    code = "import explorer; print('ascendc' in get_ipython().magics_manager.magics['cell'])"
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "-c", code]
    assert subprocess.check_output(command, text=True, cwd=ROOT).strip().endswith("True")


def test_a_cell_defines_its_kernel(shell, capsys):
    shell.run_cell(f"%%ascendc\n{SCALE}").raise_error()
    assert "scale.run(x, y, factor, workspace, tiling)" in capsys.readouterr().out
    assert shell.user_ns["scale"].run(*ARGUMENTS, cores=2).outputs["y"].tolist() == expected_y(2)


def test_a_call_on_the_first_line_runs_it_and_lines_are_the_cells(shell):
    call = "scale(x, ex.Output(32, 'float'), 3, None, {**tiling}, cores=2)  # a comment"
    result = shell.run_cell(f"%%ascendc -D NO_BARRIER --arch A5 --to run {call}\n{SCALE}")
    run = shell.user_ns["run"]
    assert result.result.player.shown.subject.source is run
    assert (run.trace.arch.name, run.outputs["y"].tolist()) == ("A5", expected_y(3))
    assert [(f.code, f.line.number) for f in run.trace.findings] == [("hazard", COPY_OUT_LINE + 1)]


def test_a_program_and_bare_statements_are_run(shell, capsys):
    shell.run_cell(f"%%ascendc --to run\n{PROGRAM}").raise_error()
    assert "built for 2201" in capsys.readouterr().out
    assert shell.user_ns["run"].trace.instructions[0].line.number == DUPLICATE_LINE + 1
    shell.run_cell("%%ascendc --to run\n\nBrcb(dst, src, 2, {1, 8});").raise_error()
    lines = {each.name: each.line.number for each in shell.user_ns["run"].trace.instructions}
    assert lines["Brcb"] == 3


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("\n\nBrcb(dst, scr, 2, {1, 8});", "cell.cpp:3: error"),
        (" --arhc A5\nint a;", "--arhc"),
        (" --arch A7\nint a;", "Unknown architecture"),
        (f" scale(x, 1\n{SCALE}", "On the first line"),
        (f" scal(x)\n{SCALE}", "Did you mean 'scale'"),
        (f" scale(z)\n{SCALE}", "'z' is not defined"),
        (f" scale(x)\n{SCALE}", "factor"),
    ],
    ids=range(7),
)
def test_a_mistake_fails_the_cell_without_a_traceback(shell, capsys, cell, cause):
    assert isinstance(shell.run_cell(f"%%ascendc{cell}").error_in_exec, ex.ExplorerError)
    shown = capsys.readouterr().out
    assert cause in shown
    assert "Traceback" not in shown


@pytest.fixture(scope="module")
def kernel():
    return ex.load_kernel(SCALE)


def test_compare_runs_a_kernel_on_each_target(kernel):
    result = ex.compare(kernel, ["A2A3", "A5"], args=ARGUMENTS[:-1], tiling=TILING, cores=2)
    assert (result.verdicts, result.outputs_agree) == ({"A2A3": "fits", "A5": "fits"}, True)
    assert result["A5"].trace.tensor("y").numpy().tolist() == expected_y(2)
    with pytest.raises(ex.ExplorerError, match="x, y, factor, workspace, tiling"):
        ex.compare(kernel, ["A5"], x=X)
    with pytest.raises(ex.ExplorerError, match="Did you mean 'cores'"):
        ex.compare(kernel, args=ARGUMENTS, core=2)


def test_runs_can_be_explored_exported_saved_and_compared(kernel, tmp_path):
    for run, name in ((kernel.run(*ARGUMENTS, cores=2), "Muls"), (ex.run_program(PROGRAM), "Dup")):
        assert ex.explore(run).player.shown.subject.source is run
        assert name in ex.export(run, tmp_path / "run.csv").read_text("utf-8")
        loaded = ex.load(ex.save(run, tmp_path / "run.trace"))
        assert loaded.sources == run.trace.sources
        assert ex.compare(run, loaded).outputs_agree
