"""Putting findings in the trace: each with its location, and one for each cause."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from explorer.machine.locator import Locator
from explorer.trace.findings import Finding, Tally
from explorer.trace.location import Location
from explorer.trace.trace import SimulationError, Trace

Tallies = dict[Hashable, Tally]


class Reporter:
    def __init__(self, trace: Trace, strict: bool) -> None:
        self.trace, self.strict = trace, strict
        self.ignored_codes: set[str] = set()  # among the findings of instructions
        self.locator = Locator()

    def report(self, findings: Sequence[Finding], core: int) -> None:
        """Record findings that belong to no instruction."""
        if findings:
            location = self.locator.location()
            if error := self.refuses(findings):
                raise self.refusal(error, core, location)
            self.trace.finding_log.add(self.tallies(findings, core, location))

    def refuses(self, findings: Iterable[Finding]) -> Finding | None:
        """In strict mode an error stops a call before it changes anything."""
        return next((each for each in findings if self.strict and each.severity == "error"), None)

    def refusal(self, error: Finding, core: int, location: Location) -> SimulationError:
        """Record the error that stops a call, and give the exception to raise."""
        log, cause = self.trace.finding_log, error.cause(location.line)
        # The error that is raised is the one that the trace has, so it takes the first's place.
        count = log.tallies[cause].times + 1 if cause in log.tallies else 1
        error = replace(self._placed(error, core, location, None), count=count, refused=True)
        log.add({cause: Tally(error, count)})
        return SimulationError(error, self.trace)

    def tallies(
        self, findings: Iterable[Finding], core: int, location: Location, index: int | None = None
    ) -> Tallies:
        """What the log is to have for the findings of one call. The caller adds them."""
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
