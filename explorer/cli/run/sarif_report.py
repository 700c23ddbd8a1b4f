"""The report for code scanning services and editors: SARIF 2.1.0."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from explorer import __version__
from explorer.cli.run.result import Diagnostic, ExitCode, Report, shown_path
from explorer.messages import sentences, tr
from explorer.trace.location import SourceLine

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def sarif_report(report: Report) -> str:
    codes = sorted({each.finding.code for each in report.diagnostics})
    rules = [{"id": code} for code in codes]
    run = {
        "tool": {"driver": {"name": "buffer-explorer", "version": __version__, "rules": rules}},
        "invocations": [_invocation(report)],
        "results": [_result(each, report.file) for each in report.diagnostics],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _invocation(report: Report) -> dict[str, Any]:
    errors = [{"level": "error", "message": _message(report.error)}] if report.error else []
    return {
        "executionSuccessful": report.exit_code != ExitCode.NOT_RUN,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": errors,
    }


def _result(diagnostic: Diagnostic, file: str) -> dict[str, Any]:
    finding = diagnostic.finding
    line, *callers = diagnostic.lines() or [SourceLine(file, 0, "")]
    related = [(caller, tr("called from here")) for caller in callers]
    if diagnostic.other_line:
        related.append((diagnostic.other_line, tr("the other instruction is here")))
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _message(sentences(finding.message, finding.hint)),
        "locations": [_location(line)],
        "relatedLocations": [
            {"id": index, **_location(place), "message": _message(text)}
            for index, (place, text) in enumerate(related)
        ],
        "occurrenceCount": finding.count,
        "properties": {"arch": diagnostic.arch, "core": finding.core},
    }


def _message(text: str) -> dict[str, str]:
    return {"text": str(text)}


def _location(line: SourceLine) -> dict[str, Any]:
    path = Path(shown_path(line.file))
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = {"region": {"startLine": line.number}} if line.number else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}
