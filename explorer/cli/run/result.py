"""What came of running a file on one architecture."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from explorer import CompileError
from explorer.analysis.diff.result import Diff
from explorer.analysis.time.estimate import Estimate, estimate
from explorer.analysis.time.timing import Timing, timing
from explorer.engine.dtypes import Array
from explorer.trace.findings import Finding, Findings
from explorer.trace.location import SourceLine
from explorer.trace.trace import Trace
from explorer.trace.waivers import is_among


class ExitCode(IntEnum):
    CLEAN = 0
    FAULTY = 1
    NOT_RUN = 2


class Diagnostic(NamedTuple):
    """A finding, with what a report says of it besides."""

    finding: Finding
    arch: str
    other_line: SourceLine | None = None  # that of the second instruction involved

    def lines(self) -> list[SourceLine]:
        """Its line and then its callers, from the first that is the user's own."""
        lines = [line for line in (self.finding.line, *self.finding.callers) if line and line.file]
        own = [line for line in lines if not line.is_built_in]
        return own or lines


@dataclass
class Result:
    arch: str  # empty for a script that was left to choose its own
    traces: Sequence[Trace] = ()
    own_findings: Sequence[Finding] = ()  # those of no trace, such as a compile error
    returncode: int = 0  # the program's own
    was_run: bool = True
    details: str = ""  # the compiler's whole output
    outputs: Mapping[str, Array] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    diffs: list[Diff] = field(default_factory=list)  # one for each --expect

    def collect(self, ignored_codes: Sequence[str]) -> None:
        """Fill `diagnostics`. A fault that comes back in a later launch is given once."""
        found = [_diagnostic(each, trace) for trace in self.traces for each in trace.findings]
        found += [Diagnostic(each, self.arch) for each in self.own_findings]
        self.diagnostics = _merged(
            [each for each in found if not (self.was_run and is_among(each.finding, ignored_codes))]
        )

    def add_diff(self, diff: Diff) -> None:
        self.diffs.append(diff)
        if diff.finding:
            self.diagnostics.append(_diagnostic(diff.finding, diff.trace))

    @property
    def findings(self) -> Findings:
        return Findings(each.finding for each in self.diagnostics)

    @property
    def exit_code(self) -> ExitCode:
        if not self.was_run:
            return ExitCode.NOT_RUN
        is_faulty = self.returncode or any(each.severity != "note" for each in self.findings)
        return ExitCode.FAULTY if is_faulty else ExitCode.CLEAN

    @property
    def instruction_count(self) -> int:
        return sum(len(trace.instructions) for trace in self.traces)

    @cached_property
    def estimates(self) -> list[Estimate]:
        """One for each launch. After an error there are none: its repair may change the time."""
        has_failed = self.returncode or any(each.severity == "error" for each in self.findings)
        return [] if has_failed else [estimate(trace) for trace in self.traces]

    @property
    def timing(self) -> Timing | None:
        return timing(*self.estimates) if self.estimates else None


@dataclass
class Report:
    """All that the command has to say."""

    file: str
    results: list[Result] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)
    error: str = ""  # what stopped the command itself, such as a file that is missing

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [each for result in self.results for each in result.diagnostics]

    @property
    def exit_code(self) -> int:
        return int(ExitCode.NOT_RUN if self.error else max(r.exit_code for r in self.results))


def _merged(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    first_of_cause: dict[object, Diagnostic] = {}
    for each in diagnostics:
        cause = (each.arch, each.finding.cause(each.finding.line), str(each.finding.message))
        if first := first_of_cause.get(cause):
            count = first.finding.count + each.finding.count
            each = first._replace(finding=replace(first.finding, count=count))
        first_of_cause[cause] = each
    return list(first_of_cause.values())


def _diagnostic(finding: Finding, trace: Trace) -> Diagnostic:
    other = None if finding.other is None else trace.instructions[finding.other].line
    return Diagnostic(finding, trace.arch.name, other)


def shown_path(file: str) -> str:
    """A file under the working folder goes by its relative path, as editors and CI expect."""
    path = Path(os.path.abspath(file))
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file


def compile_failure(error: CompileError, arch: str) -> Result:
    line = SourceLine(error.file, error.line, error.text) if error.line else None
    finding = Finding("compile", "error", error.reason, error.hint, line=line)
    return Result(arch, own_findings=[finding], was_run=False, details=error.output)
