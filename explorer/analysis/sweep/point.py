"""One point of a sweep: what became of the program with one value. It keeps no trace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from explorer.analysis.compare.labels import verdict_label
from explorer.analysis.compare.outcome import Outcome, exception_finding, judged
from explorer.analysis.compare.usage import BufferUse
from explorer.analysis.time.estimate import Estimate, estimate
from explorer.analysis.time.timing import Timing, timing
from explorer.ascendc.runs import ProgramRun
from explorer.errors import choice
from explorer.hardware.buffers import ON_CHIP
from explorer.messages import sentences, tr
from explorer.text import Table, Tabular, clipped_text
from explorer.trace.findings import Finding
from explorer.trace.trace import Trace, worst_trace

MAX_LABEL_LENGTH = 60


@dataclass(repr=False, eq=False)
class Point(Tabular):
    """The verdict is "fits", "warning", "overflows", "fails" or "unconfirmed", as in `compare`."""

    value: Any
    verdict: str
    finding: Finding | None = None  # its first error, or else its first warning
    cause: str = ""  # of a verdict other than "fits"
    buffers: dict[str, BufferUse] = field(default_factory=dict)
    timing: Timing | None = None  # None after an error
    stopped: bool = False  # at an error, so it might have gone on to allocate more

    @property
    def duration_us(self) -> float | None:
        """None after an error, or if the architecture's rates are unknown."""
        return self.timing.duration_us if self.timing else None

    @property
    def bottleneck(self) -> str | None:
        return self.timing.bottleneck if self.timing else None

    @property
    def caveats(self) -> list[str]:
        """Where its run is outside the model of time."""
        return [each.message for each in self.timing.caveats] if self.timing else []

    @property
    def fits(self) -> bool:
        """It has no error, and stays within the usable part of every buffer."""
        is_past_usable = any(use.is_past_usable for use in self.buffers.values())
        return self.verdict in ("fits", "warning") and not is_past_usable

    @property
    def verdict_text(self) -> str:
        is_in_reserve = self.verdict == "warning" and not self.fits
        return tr("past usable") if is_in_reserve else verdict_label(self.verdict)

    @property
    def duration_text(self) -> str:
        return self.timing.duration_text if self.timing else ""

    def peak(self, buffer: str = "UB") -> int:
        """The bytes that it needs there, or at least these if it stopped."""
        use = self.buffers.get(choice("buffer", buffer, ON_CHIP))
        return use.needed_bytes if use else 0

    def peak_text(self, buffer: str) -> str:
        """'98,304', or '≥262,144' if it stopped."""
        return f"{'≥' * self.stopped}{self.peak(buffer):,}"

    def description(self, label: str) -> str:
        """Its verdict with the cause, and its time."""
        verdict = tr("{label}: {verdict}.", label=label, verdict=self.verdict_text)
        time = ""
        if self.bottleneck:
            time = tr(
                "It takes an estimated {time}, and {pipe} is the busiest pipe.",
                time=self.duration_text,
                pipe=self.bottleneck,
            )
        return sentences(verdict, time, self.cause)

    def table(self) -> Table:
        rows = [
            (name, self.peak_text(name), *map(_limit_text, (use.capacity_bytes, use.usable_bytes)))
            for name, use in self.buffers.items()
        ]
        header = (tr("Buffer"), tr("Peak bytes"), tr("Capacity"), tr("Usable"))
        notes = [self.finding.hint if self.finding else "", *self.caveats]
        return Table(
            self.description(value_text(self.value)), header, rows, list(filter(None, notes))
        )


def _limit_text(nbytes: int | None) -> str:
    return tr("unknown") if nbytes is None else f"{nbytes:,}"


def point_of_run(value: object, run: object, traces: Sequence[Trace]) -> Point:
    """A program with several launches takes the sum of their times, and the most of each buffer."""
    outcomes = {trace: judged(run, trace, "") for trace in traces}
    worst = outcomes[worst_trace(traces)]
    point = Point(value, worst.verdict, buffers=_fullest(list(outcomes.values())))
    point.stopped = worst.error is not None
    if worst.verdict != "fits":
        point.finding, point.cause = worst.finding, _cause(worst)
    if worst.finding and worst.finding.severity == "error":
        return point
    if isinstance(run, ProgramRun) and run.returncode:
        message = tr("The program ended with code {code}.", code=run.returncode)
        finding = Finding("exception", "error", message, "")
        return Point(value, "fails", finding, message, point.buffers)
    # A program may return its own estimate, as for another clock.
    point.timing = timing(run) if isinstance(run, Estimate) else timing(*map(estimate, traces))
    return point


def point_of_exception(value: object, error: Exception, note: str) -> Point:
    """The exception is not kept, since its frames hold the machine."""
    finding = exception_finding(error)
    return Point(value, "fails", finding, sentences(finding.message, note))


def _cause(outcome: Outcome) -> str:
    """A pool or a temporary buffer can be too small while its buffer still has room."""
    use = outcome.buffers.get(outcome.limit)
    return outcome.brief() if use and use.overflows else outcome.explanation()


def _fullest(outcomes: Sequence[Outcome]) -> dict[str, BufferUse]:
    uses = [each for outcome in outcomes for each in outcome.buffers.items()]
    largest = dict(sorted(uses, key=lambda each: each[1].needed_bytes))
    return {name: largest[name]._replace(segments=()) for name, _ in uses}


def value_text(value: object) -> str:
    """'4,096', '(4096, 2)' or 'tile=4096, buffers=2'."""
    if isinstance(value, Mapping):
        text = ", ".join(f"{name}={_plain_text(each)}" for name, each in value.items())
    elif isinstance(value, Integral) and not isinstance(value, bool):
        text = f"{int(value):,}"
    else:
        text = _plain_text(value)
    return brief(text)


def brief(text: str) -> str:
    """On one line, and short enough for a cell of a table."""
    return clipped_text(" ".join(str(text).split()), MAX_LABEL_LENGTH)


def _plain_text(value: object) -> str:
    if isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim):
        return "(" + ", ".join(map(_plain_text, value[:MAX_LABEL_LENGTH])) + ")"
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):g}"
    return str(getattr(value, "__name__", None) or getattr(value, "name", None) or value)
