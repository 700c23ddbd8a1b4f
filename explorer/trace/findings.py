"""Faults as data."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from struct import Struct
from typing import Literal, NamedTuple

from explorer.engine.limits import MAX_ADDRESS
from explorer.engine.overlap import Runs
from explorer.errors import ExplorerError, choice, integer
from explorer.messages import clauses, identity, tr, tr_plural
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, listed, rest_note
from explorer.trace.location import SourceLine, place_labels

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
SEVERITY_WORDS = {"error": tr("error"), "warning": tr("warning"), "note": tr("note")}
# Those that a program's own lines can have, and so a comment can waive.
CODES = (
    *("alignment", "bank-conflict", "bounds", "capacity", "crash", "deadlock", "dtype"),
    *("exception", "hazard", "overlap", "race", "range", "reserved", "scale"),
    *("stale", "state", "stride-zero", "tiling", "timeout", "truncated", "unchecked"),
    *("unconfirmed", "uninitialized", "unsimulated", "unsupported", "unwritten"),
)
ROOM_CODES = ("capacity", "reserved")  # for what does not fit its buffer

# Its position, core, address and nbytes, whether it has the gaps of the first, and its other or -1.
Occurrence = tuple[int, int, int, int, bool, int]
OCCURRENCE = Struct("<IHqq?i")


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
    unsimulated: bool = False  # the chip may run the call, but the simulator cannot
    refused: bool = False  # strict mode raised it, and so its line changed nothing
    call: str = ""  # in AscendC, if what was refused is an instruction
    later: bytes = field(default=b"", compare=False)  # an OCCURRENCE for each time after the first
    # What tells it from other faults on its line. None if only its whole message does.
    subject: Hashable = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "severity", choice("severity", self.severity, SEVERITIES))
        for name, most in (("address", 2**62), ("nbytes", None)):
            object.__setattr__(self, name, integer(name, getattr(self, name), 0, most))
        if not isinstance(self.code, str):
            raise ExplorerError(tr("code must be some text, not {value}.", value=repr(self.code)))

    def cause(self, line: SourceLine | None) -> Hashable:
        """Equal each time that a loop, or another core, comes back to the same fault."""
        if self.subject is not None:
            return self.code, line, self.subject
        # A note is about the architecture, and so is news only once in a whole program.
        return self.code, self.severity != "note" and line, identity(self.message)

    def occurrences(self) -> Iterator["Finding"]:
        """This finding, and then one like it at the place of each later time that its cause had."""
        yield self
        again = tr("As the first time: {message}", message=self.message)
        for position, core, address, nbytes, has_gaps, other in OCCURRENCE.iter_unpack(self.later):
            shift = address - self.address
            yield replace(
                self,
                message=again,
                address=address,
                nbytes=nbytes,
                core=core,
                instruction=None if self.instruction is None else position,
                position=position,
                runs=Runs(*(each + shift for each in self.runs))
                if has_gaps and self.runs
                else None,
                other=None if other < 0 else other,
                later=b"",
            )

    def covers(self, start: int, end: int) -> bool:
        """Whether any byte from `start` up to `end` is at fault."""
        if self.runs is not None:
            return self.runs.covers(start, end)
        return max(start, self.address) < min(end, self.address + self.nbytes)

    def __str__(self) -> str:
        times = f" ({times_text(self.count)})" if self.count > 1 else ""
        text = tr("{first} {second}", first=self.message, second=self.hint)
        return f"{SEVERITY_WORDS[self.severity]} [{self.code}] {text}{times}"

    def __repr__(self) -> str:
        return str(self)

    def where(self) -> str:
        parts: list[str] = []
        if self.instruction is not None:
            parts.append(tr("instruction {index}", index=self.instruction))
        if self.core:
            parts.append(tr("core {core}", core=self.core))
        if self.line:
            parts += place_labels(self.line, self.callers)
        if self.count > 1:
            parts.append(times_text(self.count))
        return clauses(*parts)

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


class Tally(NamedTuple):
    """A cause has come up again, or for the first time."""

    first: Finding
    times: int
    latest: Occurrence | None = None  # None for the first


class FindingLog:
    """One finding for each cause. Adding a tally twice is as good as adding it once."""

    def __init__(self) -> None:
        self.tallies: dict[Hashable, Tally] = {}
        self._later: defaultdict[Hashable, bytearray] = defaultdict(bytearray)

    def add(self, tallies: Mapping[Hashable, Tally]) -> None:
        for cause, tally in tallies.items():
            if tally.latest:
                start = (tally.times - 2) * OCCURRENCE.size
                self._later[cause][start:] = OCCURRENCE.pack(*tally.latest)
        self.tallies.update(tallies)

    def next_tally(
        self, cause: Hashable, finding: Finding, position: int, core: int
    ) -> Tally | None:
        """The tally once a cause has come up again here; None if it is new."""
        if cause not in self.tallies:
            return None
        first, times, _ = self.tallies[cause]
        if first.severity == "note":  # Pictures do not mark notes.
            return Tally(first, times + 1)
        # Bytes with gaps between them can be told from their span only if they lie as the first's.
        nbytes = min(finding.nbytes, MAX_ADDRESS) if _gaps(finding) in ([], _gaps(first)) else 0
        has_gaps = bool(nbytes and _gaps(finding))
        other = -1 if finding.other is None else finding.other
        return Tally(first, times + 1, (position, core, finding.address, nbytes, has_gaps, other))

    def findings(self) -> list[Finding]:
        return [
            first
            if times == first.count
            else replace(first, count=times, later=bytes(self._later[cause]))
            for cause, (first, times, _) in self.tallies.items()
        ]


def _gaps(finding: Finding) -> list[bytes]:
    if finding.runs is None or len(finding.runs.starts) == 1:
        return []
    return [(edges - finding.address).tobytes() for edges in finding.runs]
