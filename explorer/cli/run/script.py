"""Running a Python script, to gather the findings of every Machine that it makes."""

import contextlib
import linecache
import os
import runpy
import signal
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

from explorer import CompileError
from explorer.cli.run.result import Result, compile_failure
from explorer.errors import ExplorerError
from explorer.machine.supervision import Supervisor, supervised_by
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.location import PACKAGE, SourceLine
from explorer.trace.trace import SimulationError

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


class _TimeIsUp(BaseException):
    """Not an Exception, so that the script's own handlers let it through."""


def run_script(
    path: Path, arguments: Sequence[str], supervisor: Supervisor, timeout: float
) -> Result:
    result, script = Result(supervisor.arch.name if supervisor.arch else ""), path.resolve()
    try:
        with _as_main(script, arguments), supervised_by(supervisor), _time_limit(timeout):
            runpy.run_path(str(script), run_name="__main__")
    except SystemExit as stop:
        result.returncode = _exit_status(stop)
    except CompileError as error:
        result = compile_failure(error, result.arch)
    except SimulationError:
        result.returncode = 1  # Its finding is in the trace.
    except _TimeIsUp as stop:
        message = tr("The script was still running after {seconds:g} seconds.", seconds=timeout)
        hint = tr("Look for an endless loop here, or allow more time with --timeout.")
        result.own_findings, result.returncode = [_at_raise("timeout", message, hint, stop)], 1
    except Exception as error:
        result.own_findings, result.returncode = [_exception_finding(error)], 1
        result.was_run = not isinstance(error, SyntaxError | ImportError)
    traces = (machine.trace for machine in supervisor.machines)
    result.traces = [
        each for each in traces if each.instructions or each.lifetimes or each.findings
    ]
    return result


@contextlib.contextmanager
def _as_main(script: Path, arguments: Sequence[str]) -> Iterator[None]:
    """Set up what `python script.py` would, and leave nothing for the next architecture's run."""
    argv, search_path, modules = sys.argv, sys.path[:], set(sys.modules)
    sys.argv = [str(script), *arguments]
    sys.path.insert(0, str(script.parent))
    try:
        with contextlib.chdir(os.curdir):
            yield
    finally:
        sys.argv, sys.path[:] = argv, search_path
        for name in set(sys.modules) - modules:
            if _is_users_file(getattr(sys.modules[name], "__file__", None) or "<"):
                del sys.modules[name]


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    if sys.platform == "win32":  # It has no alarm signal.
        yield
        return

    def stop(*_: object) -> None:
        raise _TimeIsUp

    handler = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)  # again, in case a bare `except` takes it
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


def _exit_status(stop: SystemExit) -> int:
    if stop.code is None or isinstance(stop.code, int):
        return stop.code or 0
    print(stop.code, file=sys.stderr)
    return 1


def _exception_finding(error: Exception) -> Finding:
    if isinstance(error, SyntaxError):
        line = SourceLine(error.filename or "", error.lineno or 0, (error.text or "").strip())
        return Finding("compile", "error", error.msg, "", line=line)
    if isinstance(error, ExplorerError):
        return _at_raise("exception", error.message, "", error)
    message = ": ".join(filter(None, (type(error).__name__, str(error))))
    return _at_raise("exception", message, "", error)


def _at_raise(code: str, message: str, hint: str, error: BaseException) -> Finding:
    """An error at the innermost of the user's own lines that the exception passed through."""
    frames = reversed(list(traceback.walk_tb(error.__traceback__)))
    places = dict.fromkeys((frame.f_code.co_filename, number) for frame, number in frames)
    lines = [
        SourceLine(file, number, linecache.getline(file, number).strip())
        for file, number in places
        if _is_users_file(file)
    ]
    line, callers = next(iter(lines), None), tuple(lines[1:])
    return Finding(code, "error", message, hint, line=line, callers=callers)


def _is_users_file(file: str) -> bool:
    return not file.startswith(("<", str(PACKAGE) + os.sep, *_LIBRARIES))
