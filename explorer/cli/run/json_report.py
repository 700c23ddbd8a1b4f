"""The report for scripts: one JSON object."""

import json
from typing import Any

from explorer.analysis.time.estimate import Estimate
from explorer.cli.run.result import Diagnostic, Report, Result, shown_path
from explorer.trace.location import SourceLine


def json_report(report: Report) -> str:
    whole = {
        "file": report.file,
        "exit_code": report.exit_code,
        "error": str(report.error) or None,
        "findings": [_finding(each, report.file) for each in report.diagnostics],
        "runs": [_run(result) for result in report.results],
        "written": [str(path) for path in report.written],
    }
    return json.dumps(whole, indent=2)


def _finding(diagnostic: Diagnostic, file: str) -> dict[str, Any]:
    finding, lines, other = diagnostic.finding, diagnostic.lines(), diagnostic.other_line
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": str(finding.message),
        "hint": str(finding.hint),
        "arch": diagnostic.arch or None,
        **(_place(lines[0]) if lines else {"file": file, "line": None, "source": ""}),
        "callers": [_place(line) for line in lines[1:]],
        "other": _place(other) if other else None,
        "core": finding.core,
        "count": finding.count,
        "buffer": finding.buffer,
        "address": finding.address,
        "nbytes": finding.nbytes,
        "unsimulated": finding.unsimulated,
    }


def _place(line: SourceLine) -> dict[str, Any]:
    return {"file": shown_path(line.file), "line": line.number, "source": line.text}


def _estimate(estimate: Estimate) -> dict[str, Any]:
    return {
        "arch": estimate.trace.arch.name,
        "duration_us": estimate.duration_us,
        "bottleneck": estimate.bottleneck,
        "busy_us": {share.name: share.busy_us for share in estimate.shares},
        "caveats": [{"code": each.code, "message": str(each)} for each in estimate.caveats],
    }


def _run(result: Result) -> dict[str, Any]:
    return {
        "arch": result.arch or None,
        "exit_code": int(result.exit_code),
        "returncode": result.returncode if result.was_run else None,
        "launches": len(result.traces),
        "instructions": result.instruction_count,
        "estimated_us": timing.duration_us if (timing := result.timing) else None,
        "estimates": list(map(_estimate, result.estimates)),
        "compiler_output": result.details,
        "expected": [
            {"name": d.tensor.name, "size": d.tensor.size, "wrong": d.count, "first": d.first}
            for d in result.diffs
        ],
    }
