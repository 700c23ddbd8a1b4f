"""Running a draft, whatever kind of text it is, and wording the outcome for the editor."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from explorer.ascendc.compile_error import CompileError
from explorer.ascendc.entries import kernel_names
from explorer.ascendc.kernel import load_kernel
from explorer.ascendc.program import run_program
from explorer.ascendc.snippet import kind_of, provided_tensors, run_statements
from explorer.ascendc.source import Source
from explorer.errors import ExplorerError, integer
from explorer.hardware.arch import Arch
from explorer.messages import sentences, tr
from explorer.text import counted
from explorer.trace.findings import SEVERITIES, Finding
from explorer.trace.trace import Trace
from explorer.views.findings import finding_text
from explorer.widgets.labs.ascendc import arguments
from explorer.widgets.labs.ascendc.drafts import Draft
from explorer.widgets.labs.ascendc.editor import Mark, Report

TIMEOUT_SECONDS = 20
MAX_PRINTED = 20_000  # characters
# Variables of the arguments box that are options, and not arguments.
BUILD_OPTIONS = ("defines", "include_dirs", "tiling_header")
RUN_OPTIONS = ("sync", "timeout")


class Outcome(NamedTuple):
    trace: Trace
    printed: str
    remark: str = ""


def run_draft(draft: Draft, arch: Arch) -> Outcome:
    """Arguments that are missing are added to the draft, for the user to see and change."""
    if not draft.code.strip():
        raise ExplorerError(tr("There is no code yet. Paste some, or open a file."))
    draft.drop_stale_arguments()
    run = {"program": _run_program, "kernel": _run_kernel, "statements": _run_statements}
    return run[kind_of(draft.code)](draft, arch, arguments.evaluate(draft.arguments))


def _options(variables: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: variables[name] for name in names if name in variables}


def _run_options(variables: dict[str, Any], *others: str) -> dict[str, Any]:
    defaults = {"strict": False, "timeout": TIMEOUT_SECONDS}
    return defaults | _options(variables, *RUN_OPTIONS, *others)


def _supply(draft: Draft, lines: list[str], variables: dict[str, Any]) -> None:
    if lines:
        is_untouched = draft.arguments == draft.supplied
        draft.arguments = "\n".join([*draft.arguments.splitlines(), *lines, ""])
        draft.supplied = draft.arguments if is_untouched else ""
        variables |= arguments.evaluate("\n".join(lines))


def _run_statements(draft: Draft, arch: Arch, variables: dict[str, Any]) -> Outcome:
    missing = {n: each for n, each in provided_tensors(draft.code).items() if n not in variables}
    _supply(draft, arguments.tensor_lines(missing), variables)
    options = _run_options(variables, *BUILD_OPTIONS)
    run = run_statements(Source(draft.file, draft.code), arch, variables=variables, **options)
    return Outcome(run.trace, run.stdout)


def _run_kernel(draft: Draft, arch: Arch, variables: dict[str, Any]) -> Outcome:
    first, *others = kernel_names(draft.code)
    if others and "name" not in variables:
        _supply(draft, [f'name = "{first}"'], variables)
    source, name = Source(draft.file, draft.code), variables.get("name")
    kernel = load_kernel(source, name, **_options(variables, *BUILD_OPTIONS))
    missing = [each for each in kernel.parameters if each.name not in variables]
    guesses = arguments.guessed_lines(missing, draft.code)
    _supply(draft, guesses + ["cores = 1"] * bool(missing and "cores" not in variables), variables)
    values = [variables[each.name] for each in kernel.parameters]
    arguments.refuse_dots(
        _options(variables, *(p.name for p in kernel.parameters)), draft.arguments
    )
    run = kernel.run(*values, arch=arch, **_run_options(variables, "cores", "tiling_key"))
    is_guessed = missing or draft.has_guessed_arguments
    remark = tr("The arguments are guesses: check their types and sizes, and the number of cores.")
    return Outcome(run.trace, run.stdout, remark if is_guessed else "")


def _run_program(draft: Draft, arch: Arch, variables: dict[str, Any]) -> Outcome:
    options = _run_options(variables, *BUILD_OPTIONS, "args", "cwd")
    run = run_program(Source(draft.file, draft.code), arch, **options)
    remarks: list[str] = []
    if run.returncode:
        remarks.append(tr("The program ended with status {status}.", status=run.returncode))
    trace = run.trace
    if (count := len(run.traces)) > 1:
        faulty = (n for n, each in enumerate(run.traces, 1) if _worst(each.findings) != "note")
        number = integer("launch", variables.get("launch", next(faulty, count)), 1, count)
        remarks.append(tr("This is launch {number} of {count}.", number=number, count=count))
        trace = run.traces[number - 1]
    return Outcome(trace, run.stdout + run.stderr, sentences(*remarks))


def report_of_run(outcome: Outcome, file: str) -> Report:
    trace, findings = outcome.trace, outcome.trace.findings
    worst_first = sorted(findings, key=lambda each: SEVERITIES.index(each.severity))
    marks = tuple(mark for each in worst_first if (mark := _mark(each, file)))
    summary = tr(
        "{instructions}, {findings}.",
        instructions=counted(len(trace.instructions), "instruction"),
        findings=findings.summary(),
    )
    faults = [each for each in worst_first if each.severity != "note"]
    return Report(
        *(str(summary), _worst(findings), marks),
        finding=str(finding_text(faults[0])) if faults else "",
        remark=str(outcome.remark),
        printed=_shortened(outcome.printed),
    )


def _worst(findings: Iterable[Finding]) -> str:
    return min((each.severity for each in findings), key=SEVERITIES.index, default="note")


def _mark(finding: Finding, file: str) -> Mark | None:
    """A finding in an included file is marked at the call that led there."""
    lines = [each for each in (finding.line, *finding.callers) if each and each.file == file]
    return Mark("code", lines[0].number, finding.severity, str(finding)) if lines else None


def report_of_error(error: ExplorerError, file: str) -> Report:
    report = Report(str(tr("Not run.")), "error", problem=str(error))
    if isinstance(error, arguments.ArgumentsError):
        text = tr("Arguments, line {line}: {reason}", line=error.line, reason=error.message)
        mark = Mark("arguments", error.line, "error", str(error))
        return report._replace(marks=(mark,), problem=str(text))
    if isinstance(error, CompileError):
        report = report._replace(summary=str(tr("Not built.")), folded=_shortened(error.output))
        if error.file == file and error.line:
            text = tr("Line {line}: {reason}", line=error.line, reason=error.reason)
            mark = Mark("code", error.line, "error", str(error.reason))
            return report._replace(marks=(mark,), problem=f"{text}\n{error.hint}".strip())
    return report


def _shortened(text: str) -> str:
    if (rest := len(text) - MAX_PRINTED) <= 0:
        return text
    return f"{text[:MAX_PRINTED]}\n{tr('... and {count:,} more characters.', count=rest)}"
