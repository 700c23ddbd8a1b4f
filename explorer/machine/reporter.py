"""Putting findings in the trace: each with its location, and one for each cause."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from explorer.machine.locator import Locator
from explorer.machine.room import with_scratch_use
from explorer.messages import sentences
from explorer.trace.findings import Finding, Tally
from explorer.trace.location import Location
from explorer.trace.record import Instruction
from explorer.trace.trace import SimulationError, Trace
from explorer.trace.waivers import is_among, misspelling_notes

Tallies = dict[Hashable, Tally]


class Reporter:
    def __init__(self, trace: Trace, strict: bool) -> None:
        self.trace, self.strict = trace, strict
        self.ignored_codes: set[str] = set()  # among the findings of instructions
        self._completed: set[Hashable] = set()  # the causes whose words `finish` has added to
        self.locator = Locator(trace.sources)
        # Puts a finding in another language's terms, or drops it. It is given the finding before
        # that has a location, perhaps more than once, and never its own result.
        self.reword: Callable[[Finding], Finding | None] | None = None

    def report(
        self, findings: Sequence[Finding], core: int, location: Location | None = None
    ) -> None:
        """Record findings that belong to no instruction."""
        if findings:
            location = location or self.locator.location()
            if error := self.refuses(findings, location):
                raise self.refusal(error, core, location)
            self.trace.finding_log.add(self.tallies(findings, core, location))

    def finish(self) -> None:
        """The program has ended, so what was still open goes in the log. It never raises."""
        self._log(self.trace.open_findings())
        self.trace.close_findings()
        log = self.trace.finding_log.tallies
        for cause, tally in log.items():
            if tally.first.code == "reserved" and cause not in self._completed:
                self._completed.add(cause)
                log[cause] = tally._replace(first=with_scratch_use(tally.first, self.trace))

    def finish_launch(self) -> None:
        """A mode that one launch leaves on is a fault, even if the next turns it off."""
        self._log(self.trace.unended_atomics())
        self.trace.atomics_left_on.clear()

    def _log(self, findings: Iterable[tuple[Instruction, Finding]]) -> None:
        for each, finding in findings:
            tallies = self.tallies([finding], each.core, each.location, each.index)
            self.trace.finding_log.add(tallies)

    def refuses(
        self, findings: Iterable[Finding], location: Location | None = None
    ) -> Finding | None:
        """In strict mode an error stops a call before it changes anything, unless it is waived."""
        for each in self._reworded(findings) if self.strict else ():
            if each.severity == "error":
                location = location or self.locator.location()
                if not is_among(each, self.trace.waived_codes(location)):
                    return each
        return None

    def refusal(self, error: Finding, core: int, location: Location) -> SimulationError:
        """Record the error that `refuses` gave, and give the exception to raise."""
        log, cause = self.trace.finding_log, error.cause(location.line)
        # The error that is raised is the one that the trace has, so it takes the first's place.
        count = log.tallies[cause].times + 1 if cause in log.tallies else 1
        error = replace(self._placed(error, core, location, None), count=count, refused=True)
        if notes := misspelling_notes(self.trace.waived_codes(location)):
            error = replace(error, hint=sentences(error.hint, notes[0].message))
        log.add({cause: Tally(error, count)} | self._counted(notes, core, location, None))
        return SimulationError(error, self.trace)

    def tallies(
        self, findings: Iterable[Finding], core: int, location: Location, index: int | None = None
    ) -> Tallies:
        """What the log is to have for the findings of one call. The caller adds them."""
        findings = self._reworded(findings)
        if codes := self.trace.waived_codes(location):
            kept, used = [], self.trace.waivers.used
            for each in findings:
                if not is_among(each, codes):
                    kept.append(each)
                elif (cause := each.cause(location.line)) not in used:
                    used[cause] = self._placed(each, core, location, index)
            findings = kept and kept + misspelling_notes(codes)
        return self._counted(findings, core, location, index)

    def is_new(self, finding: Finding, location: Location) -> bool:
        """Whether its words will be kept, and so are worth working out."""
        cause = finding.cause(location.line)
        if cause in self.trace.waivers.used:
            return not is_among(finding, self.trace.waived_codes(location))
        return cause not in self.trace.finding_log.tallies

    def _reworded(self, findings: Iterable[Finding]) -> Iterable[Finding]:
        return filter(None, map(self.reword, findings)) if self.reword else findings

    def _counted(
        self, findings: Iterable[Finding], core: int, location: Location, index: int | None
    ) -> Tallies:
        tallies: Tallies = {}
        log, position = self.trace.finding_log, self._position(index)
        for finding in findings:
            if (cause := finding.cause(location.line)) not in tallies:
                tally = log.next_tally(cause, finding, position, core)
                tallies[cause] = tally or Tally(
                    self._placed(finding, core, location, index), finding.count
                )
        return tallies

    def _position(self, index: int | None) -> int:
        return len(self.trace.instructions) if index is None else index

    def _placed(
        self, finding: Finding, core: int, location: Location, index: int | None
    ) -> Finding:
        return replace(
            finding,
            core=core,
            instruction=index,
            position=self._position(index),
            line=location.line,
            callers=location.callers,
            later=b"",
        )
