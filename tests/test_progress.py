"""The `progress` option, which broadcasts and exports share."""

import subprocess
import sys
import threading

import numpy as np
import pytest

import explorer as ex
from explorer import progress


@pytest.fixture(params=["broadcast", "export"])
def work(request, tmp_path):
    def broadcast(**options):
        return ex.broadcast_to(np.ones((16, 1), np.float32), (16, 16), **options)

    def export(**options):
        ex.export(broadcast(progress=False), tmp_path / "a.csv", **options)

    return broadcast if request.param == "broadcast" else export


@pytest.mark.parametrize("wanted", [True, np.True_])
def test_true_shows_a_bar_at_once(work, wanted, capsys):
    threads = threading.active_count()
    work(progress=wanted)
    printed = capsys.readouterr()
    assert "100%" in printed.err
    assert (printed.out, threading.active_count()) == ("", threads)


def test_quick_work_is_silent_by_default(work, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 600)
    work(progress=None)
    assert capsys.readouterr().err == ""


def test_false_or_a_function_keeps_slow_work_silent(work, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    fractions = []
    work(progress=False)
    work(progress=fractions.append)
    assert (capsys.readouterr().err, fractions[-1]) == ("", 1)


@pytest.mark.parametrize("value", [1, 0, 0.5, "bar", [], np.zeros(2)], ids=repr)
def test_anything_else_is_refused(work, value):
    with pytest.raises(ex.ExplorerError, match=r"progress must be a function .* True or False"):
        work(progress=value)


def test_a_bar_needs_no_widget_library():
    code = "import sys, explorer as ex; ex.broadcast_to(1, 8, progress=True); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert {"tqdm", "tqdm.auto", "ipywidgets"} & set(loaded.split()) == {"tqdm"}
