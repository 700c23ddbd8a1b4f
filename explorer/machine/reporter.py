"""Putting findings in the trace: each with its location, and one for each cause."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from explorer.machine.locator import Locator
from explorer.trace.findings import Finding
from explorer.trace.location import Location
from explorer.trace.trace import SimulationError, Trace

Entries = dict[Hashable, tuple[Finding, int]]


class Reporter:
    def __init__(self, trace: Trace, strict: bool) -> None:
        self.trace, self.strict = trace, strict
        self.ignored_codes: set[str] = set()  # among the findings of instructions
        self.locator = Locator()

    def report(self, findings: Sequence[Finding], core: int) -> None:
        """Record findings that belong to no instruction."""
        if findings:
            location = self.locator.location()
            self.refuse_errors(findings, core, location)
            self.trace.finding_log.update(
                self.entries(with_causes(findings, location), core, location)
            )

    def refuse_errors(self, findings: Iterable[Finding], core: int, location: Location) -> None:
        """In strict mode an error stops a call before it changes anything."""
        error = self.strict and next((each for each in findings if each.severity == "error"), None)
        if error:
            log, cause = self.trace.finding_log, error.cause(location.line)
            # The error that is raised is the one that the trace has, so it takes the first's place.
            count = log[cause][1] + 1 if cause in log else 1
            error = replace(self._placed(error, core, location, None), count=count)
            log[cause] = error, count
            raise SimulationError(error, self.trace)

    def entries(
        self,
        findings: Iterable[tuple[Hashable, Finding]],
        core: int,
        location: Location,
        instruction: int | None = None,
    ) -> Entries:
        """What the log is to have for these causes. The log itself is left to the caller."""
        entries = {}
        for cause, finding in findings:
            first, count = self.trace.finding_log.get(cause, (None, 0))
            if cause not in entries:
                entries[cause] = (
                    first or self._placed(finding, core, location, instruction),
                    count + 1,
                )
        return entries

    def _placed(
        self, finding: Finding, core: int, location: Location, index: int | None
    ) -> Finding:
        return replace(
            finding,
            core=core,
            instruction=index,
            position=len(self.trace.instructions) if index is None else index,
            line=location.line,
            callers=location.callers,
        )


def with_causes(findings: Iterable[Finding], location: Location) -> list[tuple[Hashable, Finding]]:
    return [(finding.cause(location.line), finding) for finding in findings]
