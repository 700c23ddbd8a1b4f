"""The report for people and editors: findings as a compiler prints them, and then a summary."""

import re
from collections import defaultdict
from collections.abc import Iterator

from explorer.analysis.compare.comparison import caveat_notes, use_text
from explorer.analysis.compare.outcome import of_run
from explorer.analysis.compare.run import compare_outcomes
from explorer.analysis.compare.usage import buffer_uses
from explorer.analysis.time.timing import timing
from explorer.cli.run.result import Diagnostic, ExitCode, Report, Result, shown_path
from explorer.hardware.buffers import ON_CHIP
from explorer.messages import sentences, tr, tr_plural
from explorer.text import Table, counted
from explorer.trace.findings import SEVERITY_WORDS, Finding, times_text
from explorer.trace.location import SourceLine
from explorer.views.captions import ends_the_run

MAX_SOURCE_COLUMNS, MAX_GROUPS_SHOWN = 200, 8
_COLOURS = {"error": "1;31", "warning": "1;35", "note": "1;36"}  # those of gcc
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
_VERDICTS = {
    ExitCode.CLEAN: tr("passed"),
    ExitCode.FAULTY: tr("failed"),
    ExitCode.NOT_RUN: tr("not built"),
}


def text_report(report: Report, is_coloured: bool, is_verbose: bool) -> str:
    results = report.results
    lines = list(_findings(report, is_coloured))
    if details := next(filter(None, (result.details for result in results)), ""):
        lines.append(details.rstrip() if is_verbose else tr("-v shows all that the compiler said."))
    lines += _diffs(results)
    if len(results) > 1:
        lines += [
            *caveat_notes((each.arch, each.timing) for each in results),
            _table(report).text(),
        ]
    else:
        lines += [*_times(results[0]), _summary(report.file, results[0])]
    lines += [tr("Wrote {path}.", path=str(path)) for path in report.written]
    return "\n".join(map(str, lines))


def _findings(report: Report, is_coloured: bool) -> Iterator[str]:
    """A finding that reads the same on several architectures is printed once."""
    archs: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in report.diagnostics:
        archs[tuple(_lines(each, report.file, is_coloured))].append(each.arch)
    every_arch = {each.arch for each in report.diagnostics} | {r.arch for r in report.results}
    for (first, *others), names in archs.items():
        if len(every_arch - {""}) > 1 and any(names):
            first = tr("{finding} (on {archs})", finding=first, archs=names)
        yield from (first, *others, "")


def _lines(diagnostic: Diagnostic, file: str, is_coloured: bool) -> Iterator[str]:
    def heading(line: SourceLine | None, severity: str, text: str) -> str:
        place = f"{shown_path(line.file)}:{line.number}" if line else file
        word = f"{SEVERITY_WORDS[severity]}:"
        word = f"\x1b[{_COLOURS[severity]}m{word}\x1b[0m" if is_coloured else word
        return f"{_printable(place)}: {word} {_printable(text)}"

    finding, lines = diagnostic.finding, diagnostic.lines()
    line = lines[0] if lines else None
    yield heading(line, finding.severity, f"{finding.message} [{finding.code}]")
    yield from _source(line)
    if remark := sentences(finding.hint, _how_often(finding)):
        yield f"{'':>5} = {_printable(str(remark))}"
    for caller in lines[1:]:
        yield heading(caller, "note", tr("called from here"))
        yield from _source(caller)
    if (other := diagnostic.other_line) and other != line and not other.is_built_in:
        yield heading(other, "note", tr("the other instruction is here"))
        yield from _source(other)


def _diffs(results: list[Result]) -> Iterator[str]:
    """For each --expect: that the output is right, or its first groups of wrong elements."""
    for result in results:
        for diff in result.diffs:
            table, rest = diff.table(), len(diff.groups) - MAX_GROUPS_SHOWN
            title = tr("{finding} (on {archs})", finding=table.title, archs=[result.arch])
            notes = [*[tr("... and {count:,} more.", count=rest)] * (rest > 0), *diff.notes]
            rows = table.rows[:MAX_GROUPS_SHOWN]
            text = Table(
                title if len(results) > 1 else table.title, table.header, rows, notes
            ).text()
            yield from (*map(_printable, text.split("\n")), "")


def _how_often(finding: Finding) -> str:
    return sentences(
        tr("This happens {times}.", times=times_text(finding.count)) if finding.count > 1 else "",
        tr("It is first seen on core {core}.", core=finding.core) if finding.core else "",
    )


def _source(line: SourceLine | None) -> Iterator[str]:
    if line and (text := _printable(line.text)):
        cut = text if len(text) <= MAX_SOURCE_COLUMNS else text[:MAX_SOURCE_COLUMNS] + "..."
        yield f"{line.number:>5} | {cut}"


def _printable(text: str) -> str:
    """Source text stays text: it cannot start a line or steer the terminal."""
    return _CONTROL.sub(" ", text)


def _times(result: Result) -> Iterator[str]:
    """A script may use several architectures, and each gets a sum of its own."""
    for arch in dict.fromkeys(each.trace.arch.name for each in result.estimates):
        launches = [each for each in result.estimates if each.trace.arch.name == arch]
        total = timing(*launches)
        time = tr_plural(
            "Estimated time on {arch}: {time}.",
            "Estimated time on {arch}, for {count:,} launches together: {time}.",
            len(launches),
            arch=arch,
            time=total.duration_text,
        )
        yield sentences(time, total.summary if len(launches) == 1 else "")
        yield from map(str, total.caveats)


def _summary(file: str, result: Result) -> str:
    if not result.was_run:
        return tr("{file} could not be built or run.", file=file)
    archs = list(dict.fromkeys(trace.arch.name for trace in result.traces))
    summary = tr(
        "{file} on {archs}: {instructions}, {findings}.",
        file=file,
        archs=archs,
        instructions=counted(result.instruction_count, "instruction"),
        findings=result.findings.summary(),
    )
    if not archs:
        summary = tr("{file} ran no kernel, so nothing was checked.", file=file)
    return str(sentences(summary, _own_failure(result)))


def _own_failure(result: Result) -> str:
    if result.returncode <= 0:
        return tr("The program did not finish.") if result.returncode else ""
    return tr("The program ended with status {status}.", status=result.returncode)


def _table(report: Report) -> Table:
    traces = [trace for result in report.results for trace in result.traces]
    buffers = [name for name in ON_CHIP if any(trace.peak(name) for trace in traces)]
    agreements = _agreements(report.results)
    rows = [
        (
            *(result.arch, _VERDICTS[result.exit_code], result.findings.summary()),
            f"{_sign(result)}{result.instruction_count:,}",
            *(_use(result, name) for name in buffers),
            agreements.get(result.arch, "-"),
            result.timing.text if result.timing else "-",
        )
        for result in report.results
    ]
    header = (
        *(tr("Target"), tr("Verdict"), tr("Findings"), tr("Instructions")),
        *(tr("{name}, bytes", name=name) for name in buffers),
        *(tr("Output"), tr("Estimated time")),
    )
    notes = [
        tr("{label}: {text}", label=result.arch, text=text)
        for result in report.results
        if (text := _own_failure(result))
    ]
    return Table(report.file, header, rows, notes)


def _use(result: Result, buffer: str) -> str:
    uses = [use for trace in result.traces if (use := buffer_uses(trace).get(buffer))]
    return use_text(max(uses, key=lambda use: use.needed_bytes, default=None), _sign(result))


def _sign(result: Result) -> str:
    """As in a comparison: a run that stopped might have gone on to use more."""
    return "≥" if any(map(ends_the_run, result.findings)) else ""


def _agreements(results: list[Result]) -> dict[str, str]:
    """Whether each architecture's last launch wrote the same bytes as the others."""
    last = {result.arch: result.traces[-1] for result in results if result.traces}
    comparison = compare_outcomes([of_run(trace, trace, arch) for arch, trace in last.items()])
    return {outcome.label: comparison.output_text(outcome) for outcome in comparison}
