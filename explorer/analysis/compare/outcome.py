"""One row of a comparison: what became of a program on one target."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from explorer.analysis.compare.checks import SHARED_MEMORY, Check, vulkan_checks, worst
from explorer.analysis.compare.demands import NO_SHADER, Demands
from explorer.analysis.compare.difference import Agreement, Divergence
from explorer.analysis.compare.usage import BufferUse, buffer_uses, traffic
from explorer.engine.limits import MAX_OVERRUN_BYTES
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP
from explorer.hardware.lookup import get_arch
from explorer.hardware.targets import Target, target_label
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.text import Table, Tabular
from explorer.trace.findings import SEVERITIES, Finding, SimulationError
from explorer.trace.trace import Trace

Program = Callable[[Arch], object]
_PASSING = ("fits", "warning", "falls back")


@dataclass(repr=False, eq=False)
class Outcome(Tabular):
    """On an NPU the verdict is "fits", "warning", "overflows" or "fails". On a Vulkan device it is
    "fits", "falls back", "TVM refuses" or "Vulkan forbids". Either may be "unconfirmed"."""

    label: str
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

    @property
    def ok(self) -> bool:
        return self.verdict in _PASSING

    @property
    def finished(self) -> bool:
        return self.trace is not None and self.error is None

    @property
    def has_output(self) -> bool:
        """Bytes past a buffer's end are simulated, but no chip has them to give a result from."""
        return self.finished and not any(use.overflows for use in self.buffers.values())

    @property
    def limit(self) -> str:
        """The buffer, the demand or the kind of fault that the verdict is about, if it is bad."""
        if self.ok or self.finding is None:
            return ""
        if self.checks:
            return worst(self.checks).name
        is_about_room = self.verdict in ("overflows", "unconfirmed")
        return (is_about_room and self.finding.buffer) or self.finding.code

    def story(self) -> str:
        """Its first finding, and how it differs from the run that it is held against."""
        parts = [self.finding.message] if self.finding else []
        if self.agreement and self.agreement.same is False:
            parts.append(self.agreement.text)
        return " ".join([*parts, *([self.divergence.text] if self.divergence else [])])

    def brief(self) -> str:
        """The story in fewer words, where there is a shorter way to tell it."""
        if self.verdict == "overflows":
            return self.room_text(self.limit)
        return worst(self.checks).brief() if self.checks and self.finding else self.story()

    def room_text(self, buffer: str) -> str:
        use = self.buffers[buffer]
        return f"It needs {use.needed_bytes:,} bytes of {buffer}, which has {use.capacity_bytes:,}."

    def table(self) -> Table:
        title = f"{self.label}: {self.verdict}"
        if self.checks:
            rows = [
                (c.name, c.amount_text(c.asked), c.amount_text(c.limit), c.verdict, c.reason)
                for c in self.checks
            ]
            source = [f"The demands are those of {self.derived_from}."] if self.derived_from else []
            header = ("Demand", "Asks for", "Limit", "Verdict", "Reason")
            return Table(title, header, rows, [*source, NO_SHADER])
        uses = [
            (name, *("unknown" if nbytes is None else f"{nbytes:,}" for nbytes in use[:4]))
            for name, use in self.buffers.items()
        ]
        notes = [self.story(), self.finding.hint if self.finding else ""]
        header = ("Buffer", "Peak bytes", "Ends at", "Capacity", "Usable")
        return Table(title, header, uses, list(filter(None, notes)))


def run_on(program: Program, arch: Arch, label: str) -> Outcome:
    """Whatever the program raises becomes a row, so that the other targets are still seen."""
    try:
        result = program(arch)
    except SimulationError as error:
        result = error
    except Exception as error:
        kind = "" if isinstance(error, ExplorerError) else f"{type(error).__name__}: "
        finding = Finding("exception", "error", f"{kind}{error}".strip(), "")
        return Outcome(label, arch, "fails", finding, error=error)
    trace = getattr(result, "trace", result)
    if not isinstance(trace, Trace):
        raise ExplorerError(
            f"The program must return its Machine, a run or a trace, not {type(result).__name__}."
        )
    if trace.arch.name != arch.name or (_overrides(arch) and not _overrides(trace.arch)):
        raise ExplorerError(
            f"The program was given {target_label(arch)}, but ran on {target_label(trace.arch)}. "
            "Pass its argument on as it is: ex.Machine(arch), or arch=arch."
        )
    return of_run(result, trace, label)


def _overrides(arch: Arch) -> bool:
    return any(buffer.status == "overridden" for buffer in arch.buffers)


def of_run(run: object, trace: Trace, label: str) -> Outcome:
    error = run if isinstance(run, SimulationError) else None
    buffers, findings = buffer_uses(trace), trace.findings
    first = min(findings, key=lambda each: SEVERITIES.index(each.severity), default=None)
    unchecked = [name for name, use in buffers.items() if use.capacity_bytes is None]
    verdict = "warning" if first and first.severity == "warning" else "fits"
    if first and first.severity == "error":
        verdict = "overflows" if first.code == "capacity" else "fails"
    elif unchecked:
        verdict = "unconfirmed"
        first = next(f for f in findings if f.code == "unconfirmed" and f.buffer in unchecked)
    counts = Counter(instruction.name for instruction in trace.instructions)
    return Outcome(label, trace.arch, verdict, first, buffers, traffic(trace), counts, trace, error)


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
            label = f"{arch.name} with enlarged buffers"
            if (again := run_on(program, get_arch(arch, defines="", **room), label)).finished:
                return again
    return None


def without_demands(target: VulkanTarget, label: str, stopped: Outcome) -> Outcome:
    message = f"The program did not finish on {stopped.label}, so its demands are not known."
    hint = "Mend that first, or state them by hand with ex.Demands."
    return Outcome(label, target, "unconfirmed", Finding("unconfirmed", "note", message, hint))
