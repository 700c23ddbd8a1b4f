"""One row of a comparison: what became of a program on one target."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from explorer.analysis.compare.checks import Check, vulkan_checks, worst
from explorer.analysis.compare.demands import NO_SHADER, Demands
from explorer.analysis.compare.difference import Agreement, Divergence
from explorer.analysis.compare.labels import (
    FALLS_BACK,
    SHARED_MEMORY,
    UNSIMULATED,
    limit_label,
    verdict_label,
)
from explorer.analysis.compare.pickling import survives_pickling
from explorer.analysis.compare.usage import BufferUse, buffer_uses, traffic
from explorer.analysis.time.estimate import estimate
from explorer.analysis.time.timing import Timing, timing
from explorer.engine.limits import MAX_OVERRUN_BYTES
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP
from explorer.hardware.lookup import get_arch
from explorer.hardware.targets import Target, target_label
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.messages import sentences, tr
from explorer.text import Table, Tabular
from explorer.trace.findings import SEVERITIES, Finding
from explorer.trace.trace import SimulationError, Trace

Program = Callable[[Arch], object]
_PASSING = ("fits", "warning", FALLS_BACK)
# A call that is not simulated may well run on the chip.
_VERDICT_OF_ERROR = {"capacity": "overflows", UNSIMULATED: "unconfirmed"}


class ProgramNotSaved(ExplorerError):
    """A search was pickled without its program. That is no fault of any target."""


@dataclass(repr=False, eq=False)
class Outcome(Tabular):
    """On an NPU the verdict is "fits", "warning", "overflows" or "fails". On a Vulkan device it is
    "fits", "falls back", "TVM refuses" or "Vulkan forbids". Either may be "unconfirmed"."""

    label: str  # what a comparison is indexed by
    target: Target
    verdict: str
    finding: Finding | None = None  # the first of the worst kind
    buffers: dict[str, BufferUse] = field(default_factory=dict)
    traffic: dict[tuple[str, str], int] = field(default_factory=dict)
    instructions: Counter[str] = field(default_factory=Counter)
    trace: Trace | None = None
    error: Exception | None = None  # what stopped the program, if anything did
    agreement: Agreement | None = None  # with the first run that finished
    divergence: Divergence | None = None
    checks: tuple[Check, ...] = ()
    derived_from: str = ""  # the run behind a Vulkan device's demands
    title: str = ""  # the label as it is shown

    def __post_init__(self) -> None:
        self.title = self.title or self.label

    def __getstate__(self) -> dict[str, Any]:
        """An exception that cannot be pickled is replaced by one with its text."""
        if isinstance(self.error, SimulationError) or survives_pickling(self.error):
            return vars(self)
        return vars(self) | {"error": RuntimeError(self.finding.message if self.finding else "")}

    @property
    def ok(self) -> bool:
        return self.verdict in _PASSING

    @property
    def finished(self) -> bool:
        return self.trace is not None and self.error is None

    @property
    def sign(self) -> str:
        """What goes before its figures: a run that stopped might have gone on to use more."""
        return "≥" if self.error else ""

    @property
    def has_output(self) -> bool:
        """Bytes past a buffer's end are simulated, but no chip has them to give a result from."""
        overflows = any(use.overflows for use in self.buffers.values())
        return self.finished and not overflows and self.limit != UNSIMULATED

    @cached_property
    def timing(self) -> Timing | None:
        """Its estimated time. A run with an error has none, and nor has a Vulkan device."""
        has_error = self.finding is not None and self.finding.severity == "error"
        return None if self.trace is None or has_error else timing(estimate(self.trace))

    @property
    def limit(self) -> str:
        """The buffer, the demand or the kind of fault that the verdict is about, if it is bad."""
        if self.ok or self.finding is None:
            return ""
        if self.checks:
            return worst(self.checks).name
        is_about_room = self.finding.code in ("capacity", "unconfirmed")
        return (is_about_room and self.finding.buffer) or _kind(self.finding)

    def explanation(self) -> str:
        """Its first finding, and how it differs from the baseline."""
        return sentences(
            self.finding.message if self.finding else "",
            self.agreement.text if self.agreement and self.agreement.same is False else "",
            self.divergence.text if self.divergence else "",
        )

    def brief(self) -> str:
        """The explanation in fewer words, where there is a shorter one."""
        if self.verdict == "overflows":
            return self.room_text(self.limit)
        return worst(self.checks).brief() if self.checks and self.finding else self.explanation()

    def room_text(self, buffer: str) -> str:
        use = self.buffers[buffer]
        holes = {
            "needed": use.needed_bytes,
            "buffer": limit_label(buffer),
            "capacity": use.capacity_bytes,
        }
        if self.error:  # It stopped, and might have gone on to allocate more.
            return tr(
                "It needs at least {needed:,} bytes of {buffer}, which has {capacity:,}.", **holes
            )
        return tr("It needs {needed:,} bytes of {buffer}, which has {capacity:,}.", **holes)

    def table(self) -> Table:
        title = tr("{label}: {text}", label=self.title, text=verdict_label(self.verdict))
        return self._demands_table(title) if self.checks else self._buffers_table(title)

    def _demands_table(self, title: str) -> Table:
        rows = [
            (c.label, *map(c.amount_text, (c.asked, c.limit)), verdict_label(c.verdict), c.reason)
            for c in self.checks
        ]
        source = tr("The demands are those of {run}.", run=self.derived_from)
        header = (tr("Demand"), tr("Asks for"), tr("Limit"), tr("Verdict"), tr("Reason"))
        return Table(title, header, rows, [source, NO_SHADER] if self.derived_from else [NO_SHADER])

    def _buffers_table(self, title: str) -> Table:
        uses = [
            (
                *(name, f"{self.sign}{use.peak_bytes:,}", f"{self.sign}{use.end_bytes:,}"),
                *(tr("unknown") if nbytes is None else f"{nbytes:,}" for nbytes in use[2:4]),
            )
            for name, use in self.buffers.items()
        ]
        notes = [self.explanation(), self.finding.hint if self.finding else ""]
        notes.append(self.timing.explanation if self.timing else "")
        header = (tr("Buffer"), tr("Peak bytes"), tr("Ends at"), tr("Capacity"), tr("Usable"))
        return Table(title, header, uses, list(filter(None, notes)))


def run_on(program: Program, arch: Arch, label: str) -> Outcome:
    """Whatever the program raises becomes a row, so that the other targets are still seen."""
    try:
        result = program(arch)
    except SimulationError as error:
        result = error
    except ProgramNotSaved:
        raise
    except Exception as error:
        return Outcome(label, arch, "fails", exception_finding(error), error=error)
    trace = returned_trace(result)
    if trace.arch.name != arch.name or (_overrides(arch) and not _overrides(trace.arch)):
        raise ExplorerError(
            tr(
                "The program was given {given}, but ran on {used}. Pass its argument on as it is: "
                "ex.Machine(arch), or arch=arch.",
                given=target_label(arch),
                used=target_label(trace.arch),
            )
        )
    return of_run(result, trace, label)


def returned_trace(result: object) -> Trace:
    trace = getattr(result, "trace", result)
    if not isinstance(trace, Trace):
        raise ExplorerError(
            tr(
                "The program must return its Machine, a run or a trace, not {kind}.",
                kind=type(result).__name__,
            )
        )
    return trace


def _kind(finding: Finding) -> str:
    return UNSIMULATED if finding.unsimulated else finding.code


def exception_finding(error: Exception) -> Finding:
    text = f"{type(error).__name__}: {error}".strip()
    return Finding(
        "exception", "error", error.message if isinstance(error, ExplorerError) else text, ""
    )


def _overrides(arch: Arch) -> bool:
    return any(buffer.status == "overridden" for buffer in arch.buffers)


def of_run(run: object, trace: Trace, label: str) -> Outcome:
    outcome = judged(run, trace, label)
    outcome.traffic = traffic(trace)
    outcome.instructions = Counter(instruction.name for instruction in trace.instructions)
    return outcome


def judged(run: object, trace: Trace, label: str) -> Outcome:
    """Its verdict and its buffers, without the counts that take a pass over the instructions."""
    error = run if isinstance(run, SimulationError) else None
    buffers, findings = buffer_uses(trace), trace.findings
    first = min(findings, key=lambda each: SEVERITIES.index(each.severity), default=None)
    unchecked = [name for name, use in buffers.items() if use.capacity_bytes is None]
    verdict = "warning" if first and first.severity == "warning" else "fits"
    if first and first.severity == "error":
        verdict = _VERDICT_OF_ERROR.get(_kind(first), "fails")
    elif unchecked:
        verdict = "unconfirmed"
        first = next(f for f in findings if f.code == "unconfirmed" and f.buffer in unchecked)
    return Outcome(label, trace.arch, verdict, first, buffers, trace=trace, error=error)


def on_device(demands: Demands, target: VulkanTarget, label: str, source: str = "") -> Outcome:
    checks = vulkan_checks(demands, target)
    asked, limit = demands.shared_bytes, target.max_shared_memory_per_block
    shared = {SHARED_MEMORY: BufferUse(asked, asked, limit, limit, demands.shared_segments())}
    deciding = worst(checks)
    return Outcome(
        *(label, target, deciding.verdict, deciding.finding(), shared),
        checks=checks,
        derived_from=source,
    )


def whole_run(program: Program | None, outcomes: Iterable[Outcome]) -> Outcome | None:
    """The first run that went to its end. One that stopped for want of room is given more, since
    its demands would otherwise end where it did."""
    for outcome in outcomes:
        if outcome.finished:
            return outcome
        if program and outcome.verdict == "overflows" and isinstance(outcome.target, Arch):
            arch = outcome.target
            room = {name: MAX_OVERRUN_BYTES for name in ON_CHIP if arch.capacity(name)}
            label = tr("{arch} with enlarged buffers", arch=arch.name)
            if (again := run_on(program, get_arch(arch, defines="", **room), label)).finished:
                return again
    return None


def without_demands(target: VulkanTarget, label: str, stopped: Outcome) -> Outcome:
    message = tr(
        "The program did not finish on {label}, so its demands are not known.", label=stopped.title
    )
    hint = tr("Mend that first, or state them by hand with ex.Demands.")
    return Outcome(label, target, "unconfirmed", Finding("unconfirmed", "note", message, hint))
