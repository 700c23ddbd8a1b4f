"""Faults as data."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from explorer.engine.overlap import Runs
from explorer.errors import ExplorerError
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, counted, listed, rest_note

if TYPE_CHECKING:
    from explorer.trace.trace import Trace

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
_PACKAGE = Path(__file__).parents[1]


class SourceLine(NamedTuple):
    """Where in the user's program a call was made."""

    file: str
    number: int
    text: str


@dataclass(frozen=True, repr=False, slots=True)
class Finding(Tabular):
    """One thing that is wrong or uncertain, where it happened, and what would work."""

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

    def covers(self, start: int, end: int) -> bool:
        """Whether any byte from `start` up to `end` is at fault."""
        if self.runs is not None:
            return self.runs.covers(start, end)
        return max(start, self.address) < min(end, self.address + self.nbytes)

    def __str__(self) -> str:
        return f"{self.severity} [{self.code}] {self.message} {self.hint}"

    def __repr__(self) -> str:
        return str(self)

    def where(self) -> str:
        parts = [f"instruction {self.instruction}"] if self.instruction is not None else []
        parts += [f"core {self.core}"] if self.core else []
        if self.line:
            # A line of a built-in kernel would be taken for one of the user's.
            file = Path(self.line.file)
            parts.append(file.name if _PACKAGE in file.parents else f"line {self.line.number}")
        return ", ".join(parts)

    def table(self) -> Table:
        return Findings([self]).table()


class Findings(Tabular, list[Finding]):
    """A list of findings that prints well."""

    def summary(self) -> str:
        counts = {level: sum(f.severity == level for f in self) for level in SEVERITIES}
        parts = [counted(count, level) for level, count in counts.items() if count]
        return listed(parts) if parts else "no findings"

    def table(self) -> Table:
        return Table(
            self.summary().capitalize(),
            ("Severity", "Code", "Where", "What happened", "What would work"),
            [(f.severity, f.code, f.where(), f.message, f.hint) for f in self[:MAX_TABLE_ROWS]],
            rest_note(len(self)),
        )

    def __repr__(self) -> str:
        # Whole sentences are too long for columns in a terminal.
        lines = [
            f"{f.severity} [{f.code}] at {f.where()}\n  {f.message}\n  {f.hint}"
            for f in self[:MAX_TABLE_ROWS]
        ]
        return "\n".join([self.summary().capitalize(), *lines, *rest_note(len(self))])


class SimulationError(ExplorerError):
    """A strict machine met an error. Memory is as it was before the call."""

    def __init__(self, finding: Finding, trace: Trace) -> None:
        super().__init__(f"[{finding.code}] {finding.message} {finding.hint}")
        self.finding = finding
        self.trace = trace
