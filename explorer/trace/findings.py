"""Faults as data."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from explorer.engine.overlap import Runs
from explorer.errors import ExplorerError, choice, integer
from explorer.messages import identity, tr, tr_plural
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, listed, rest_note
from explorer.trace.location import SourceLine

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
SEVERITY_WORDS = {"error": tr("error"), "warning": tr("warning"), "note": tr("note")}


@dataclass(frozen=True, repr=False, slots=True)
class Finding(Tabular):
    """One thing that is wrong or uncertain, where it first happened, and what would work."""

    code: str
    severity: Severity
    message: str
    hint: str
    buffer: str | None = None
    address: int = 0  # with nbytes, the span from the first byte at fault to the last
    nbytes: int = 0
    core: int = 0
    instruction: int | None = None  # None for an allocation, or a call that strict mode refused
    position: int = 0  # the number of instructions that ran before it
    line: SourceLine | None = None
    runs: Runs | None = field(default=None, compare=False)  # if only some of the span is at fault
    other: int | None = None  # a second instruction that is involved, such as the one raced with
    other_pipe: str | None = field(default=None, compare=False)  # for a race
    count: int = 1  # how often its cause came up
    callers: tuple[SourceLine, ...] = ()  # the calls that led to `line`, innermost first
    # What tells it from other faults on its line. None if only its whole message does.
    subject: Hashable = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "severity", choice("severity", self.severity, SEVERITIES))
        for name in ("address", "nbytes"):
            object.__setattr__(self, name, integer(name, getattr(self, name), least=0))
        if not isinstance(self.code, str):
            raise ExplorerError(tr("code must be some text, not {value}.", value=repr(self.code)))

    def cause(self, line: SourceLine | None) -> Hashable:
        """Equal each time that a loop, or another core, comes back to the same fault."""
        if self.subject is not None:
            return self.code, line, self.subject
        # A note is about the architecture, and so is news only once in a whole program.
        return self.code, self.severity != "note" and line, identity(self.message)

    def covers(self, start: int, end: int) -> bool:
        """Whether any byte from `start` up to `end` is at fault."""
        if self.runs is not None:
            return self.runs.covers(start, end)
        return max(start, self.address) < min(end, self.address + self.nbytes)

    def __str__(self) -> str:
        times = f" ({times_text(self.count)})" if self.count > 1 else ""
        return f"{SEVERITY_WORDS[self.severity]} [{self.code}] {self.message} {self.hint}{times}"

    def __repr__(self) -> str:
        return str(self)

    def where(self) -> str:
        parts: list[str] = []
        if self.instruction is not None:
            parts.append(tr("instruction {index}", index=self.instruction))
        if self.core:
            parts.append(tr("core {core}", core=self.core))
        if self.line:
            parts.append(self.line.label())
        if caller := next((line for line in self.callers if not line.is_built_in), None):
            parts.append(tr("called from line {line}", line=caller.number))
        if self.count > 1:
            parts.append(times_text(self.count))
        return tr("{parts}", parts=parts)

    def table(self) -> Table:
        return Findings([self]).table()


def times_text(count: int) -> str:
    return tr_plural("{count:,} time", "{count:,} times", count)


class Findings(Tabular, list[Finding]):
    """A list of findings that prints well."""

    def summary(self) -> str:
        errors, warnings, notes = (sum(f.severity == level for f in self) for level in SEVERITIES)
        parts = [
            *[tr_plural("{count:,} error", "{count:,} errors", errors)] * bool(errors),
            *[tr_plural("{count:,} warning", "{count:,} warnings", warnings)] * bool(warnings),
            *[tr_plural("{count:,} note", "{count:,} notes", notes)] * bool(notes),
        ]
        return listed(parts) if parts else tr("no findings")

    def _title(self) -> str:
        return self.summary() if self else tr("No findings")

    def table(self) -> Table:
        return Table(
            self._title(),
            (tr("Severity"), tr("Code"), tr("Where"), tr("What happened"), tr("What would work")),
            [
                (SEVERITY_WORDS[f.severity], f.code, f.where(), f.message, f.hint)
                for f in self[:MAX_TABLE_ROWS]
            ],
            rest_note(len(self)),
        )

    def __repr__(self) -> str:
        # Whole sentences are too long for columns in a terminal.
        lines = [self._title()]
        for severity, code, where, message, hint in self.table().rows:
            heading = tr(
                "{severity} [{code}] at {where}", severity=severity, code=code, where=where
            )
            lines += [heading, f"  {message}", f"  {hint}"]
        return "\n".join(map(str, [*lines, *rest_note(len(self))]))


class FindingLog(dict[Hashable, tuple[Finding, int]]):
    """For each cause, its finding and how often it has come up."""

    def findings(self) -> list[Finding]:
        return [each if count == 1 else replace(each, count=count) for each, count in self.values()]

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "FindingLog":
        """Findings that know their lines already, with those of one cause merged."""
        log = cls()
        for finding in findings:
            first, count = log.get(cause := finding.cause(finding.line), (finding, 0))
            log[cause] = first, count + 1
        return log
