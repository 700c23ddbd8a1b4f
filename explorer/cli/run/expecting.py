"""`--expect`: holding a run's outputs against golden files."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from explorer import diff
from explorer.analysis.diff.result import Diff
from explorer.analysis.diff.run import tolerance
from explorer.cli.run.keeping import output_files
from explorer.cli.run.result import Result
from explorer.cli.run.values import named_file
from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.paths import as_path, check_readable


def check_expected(options: Namespace) -> None:
    """Refuse before the run what would otherwise be refused after it."""
    tolerance("--rtol", options.rtol)
    tolerance("--atol", options.atol)
    outputs = [as_path(file, "y.npy") for _, file in output_files(options)]
    for _, path in _expected(options):
        check_readable(path)
        if any(each.exists() and each.samefile(path) for each in outputs):
            cause = tr("it is the file that --expect reads")
            raise ExplorerError(tr("Cannot write {path!r}: {cause}.", path=str(path), cause=cause))


def diffs_of(result: Result, options: Namespace) -> Iterator[Diff]:
    """Of several launches, the last that has a tensor of the name is compared."""
    for name, path in _expected(options):
        if not result.traces:
            raise ExplorerError(tr("No kernel ran, so there is no {name} to compare.", name=name))
        having = [
            trace
            for trace in result.traces
            if any(event.allocation.name == name for event in trace.lifetimes)
        ]
        trace = (having or result.traces)[-1]
        yield diff(trace, name, path, options.rtol, options.atol, desc=options.desc)


def _expected(options: Namespace) -> Iterator[tuple[str, Path]]:
    for text in options.expect:
        if not (named := named_file(text)):
            raise ExplorerError(
                tr("--expect takes NAME=FILE, such as y=golden.bin, not {text!r}.", text=text)
            )
        yield named[0], as_path(named[1], "golden.bin")
