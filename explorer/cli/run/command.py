"""The steps of the command: run on each architecture, keep the runs, and report."""

import contextlib
import io
import os
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterator, Sequence

from explorer.cli.run.expecting import check_expected, diffs_of
from explorer.cli.run.json_report import json_report
from explorer.cli.run.keeping import check_targets, keep
from explorer.cli.run.options import chosen_archs, ignored_codes, parse
from explorer.cli.run.result import Report
from explorer.cli.run.runner import run_file
from explorer.cli.run.sarif_report import sarif_report
from explorer.cli.run.text_report import text_report
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.messages import tr
from explorer.paths import as_path

INTERRUPTED, READER_GONE = 130, 141  # as a shell reports SIGINT and SIGPIPE
_STDOUT, _STDERR = 1, 2


def run_command(arguments: Sequence[str]) -> int:
    """Gives the exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The terminal may lack Chinese.
    options = parse(arguments)
    try:
        report = _report(options)
        _print(report, options)
    except KeyboardInterrupt:
        print(tr("Interrupted."), file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as in `| head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), _STDOUT)
        return READER_GONE
    return report.exit_code


def _report(options: Namespace) -> Report:
    report = Report(options.file)
    try:
        with contextlib.nullcontext() if options.format == "text" else _stdout_on_stderr():
            _run_and_keep(options, report)
    except ExplorerError as error:
        report.error = error.message
    except BrokenPipeError:
        raise
    except Exception:  # Python's own exit code, 1, would blame the user's file.
        traceback.print_exc()
        report.error = tr("The simulator itself failed. Please report this, with the traceback.")
    return report


def _run_and_keep(options: Namespace, report: Report) -> None:
    path = as_path(options.file, "add.asc")
    archs, ignored = chosen_archs(options), ignored_codes(options)
    check_targets(options, path)
    check_expected(options)
    targets: Sequence[Arch | None] = archs or [None]  # None leaves a script its own
    for arch in targets:
        result = run_file(path, arch, ignored, options)
        result.collect(ignored)
        report.results.append(result)
        for diff in diffs_of(result, options) if result.was_run else ():
            result.add_diff(diff)
    for result in report.results:
        for written in keep(result, options, len(archs) > 1) if result.was_run else ():
            report.written.append(written)


def _print(report: Report, options: Namespace) -> None:
    if options.format != "text":
        print(json_report(report) if options.format == "json" else sarif_report(report))
    elif report.results:
        is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        print(text_report(report, is_coloured, options.verbose))
    sys.stdout.flush()
    if report.error:
        print(tr("buffer-explorer: error: {message}", message=report.error), file=sys.stderr)


@contextlib.contextmanager
def _stdout_on_stderr() -> Iterator[None]:
    """Keep stdout for the report, also from the processes and libraries that a script starts."""
    sys.stdout.flush()
    saved = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, _STDOUT)
        os.close(saved)
