"""Running `buffer-explorer run` in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

import pytest

from explorer.cli.launcher import main


def run_command(*arguments):
    """Its exit code, stdout and stderr."""
    out, error = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(error), pytest.raises(SystemExit) as stop:
        main(["run", *map(str, arguments)])
    return stop.value.code, out.getvalue(), error.getvalue()


def run_json(*arguments):
    code, out, _ = run_command("--format", "json", *arguments)
    report = json.loads(out)
    assert report["exit_code"] == code
    return report
