"""`compare`: one program on several targets, or several runs side by side."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from explorer.analysis.compare.arguments import (
    DEFAULT_TARGETS,
    MAX_TARGETS,
    built_in,
    check_signature,
    labelled_targets,
    npus_among,
)
from explorer.analysis.compare.comparison import Comparison
from explorer.analysis.compare.demands import Demands
from explorer.analysis.compare.difference import agreement, divergence
from explorer.analysis.compare.kernels import kernel_program
from explorer.analysis.compare.outcome import (
    Outcome,
    Program,
    of_run,
    on_device,
    run_on,
    whole_run,
    without_demands,
)
from explorer.ascendc.kernel import Kernel
from explorer.errors import ExplorerError
from explorer.hardware.targets import Target, distinct, target_label
from explorer.hardware.vulkan.presets import PRESETS
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.machine.supervision import supervised_by
from explorer.messages import Message, tr, tr_noop
from explorer.trace.trace import Trace, trace_of

_DEMANDS_ON_NPU = tr_noop(
    "Demands can be held only against Vulkan targets. To run on {label}, pass a function that "
    "takes the architecture."
)
_RUN_ON_NPU = tr_noop(
    "A finished run can be held only against Vulkan targets. To run on {label}, pass a function "
    "that takes the architecture."
)


class _Subject(NamedTuple):
    """A program, a run or Demands. One alone needs no label."""

    value: object
    label: str = ""
    title: str = ""


@supervised_by(None)
def compare(program: Any, targets: Any = None, **arguments: Any) -> Comparison:
    """Run `program(arch, **arguments)` on each target. A failure is a row, not an exception.

    `program` may also be the name of a built-in one, a finished run, `Demands`, or a list or dict
    of these. `compare(first, second)` compares two runs. `explore` draws the result.

    An AscendC kernel takes its arguments by name or as `args=[...]`, and the keywords of its `run`.
    """
    if _is_run(targets):
        program, targets = [program, targets], None
    subjects = _subjects(program)
    chosen = None if targets is None else labelled_targets(targets)
    outcomes: list[Outcome] = []
    for subject in subjects:
        rows = _outcomes(subject.value, chosen, arguments)
        for row in rows:
            if subject.label:
                _name_after(subject, row, is_only_row=len(rows) == 1)
            label = distinct(row.label, [each.label for each in outcomes])
            if number := label.removeprefix(row.label):
                row.label, row.title = label, tr("{label}{number}", label=row.title, number=number)
            outcomes.append(row)
    return compare_outcomes(outcomes)


def _name_after(subject: _Subject, row: Outcome, is_only_row: bool) -> None:
    if is_only_row or (row.trace is not None and _is_run(subject.value)):
        row.label, row.title = subject.label, subject.title
    else:
        row.label = f"{subject.label} on {row.label}"  # not prose
        row.title = tr("{program} on {target}", program=subject.title, target=row.title)
    if row.derived_from:
        row.derived_from = subject.title


def _is_run(subject: object) -> bool:
    return isinstance(getattr(subject, "trace", subject), Trace)


def _subjects(program: Any) -> list[_Subject]:
    if isinstance(program, Mapping):
        subjects = [_Subject(each, str(name), str(name)) for name, each in program.items()]
    elif isinstance(program, list | tuple) and not _is_run(program):
        subjects = [
            _Subject(each, f"run {number}", tr("run {number}", number=number))
            for number, each in enumerate(program, 1)
        ]
    else:
        subjects = [_Subject(program)]
    if not 0 < len(subjects) <= MAX_TARGETS:
        raise ExplorerError(tr("compare takes 1 to {limit} programs or runs.", limit=MAX_TARGETS))
    return subjects


def _outcomes(
    subject: object, targets: dict[str, Target] | None, arguments: dict[str, Any]
) -> list[Outcome]:
    if isinstance(subject, str | Kernel) or callable(subject):
        program = _bound(subject, arguments)
        return outcomes_of(program, targets or labelled_targets(DEFAULT_TARGETS))
    if not (isinstance(subject, Demands) or _is_run(subject)):
        raise ExplorerError(
            tr(
                "compare takes a function of an architecture, a kernel, a built-in program's name, "
                "a run or Demands, not {kind}.",
                kind=type(subject).__name__,
            )
        )
    for name in arguments:
        raise ExplorerError(
            tr("{name}= is for a program, but compare was given no function to call.", name=name)
        )
    if isinstance(subject, Demands):
        devices = _devices_only(targets or labelled_targets(PRESETS), _DEMANDS_ON_NPU)
        return [on_device(subject, device, label) for label, device in devices.items()]
    trace = trace_of(subject)
    own = of_run(subject, trace, target_label(trace.arch))
    return [own, *_on_devices(None, [own], _devices_only(targets or {}, _RUN_ON_NPU))]


def _bound(subject: Any, arguments: dict[str, Any]) -> Program:
    if isinstance(subject, Kernel):
        return kernel_program(subject, arguments)
    if isinstance(subject, str):
        sized = built_in(subject)
        subject, arguments = sized.run, {"size": sized.size} | arguments
    usage = f"program({', '.join(['arch', *(f'{name}=...' for name in arguments)])})"
    check_signature(subject, usage, None, **arguments)
    return lambda arch: subject(arch, **arguments)


def _devices_only(targets: dict[str, Target], refusal_id: str) -> dict[str, VulkanTarget]:
    devices = {label: each for label, each in targets.items() if isinstance(each, VulkanTarget)}
    for label in (label for label in targets if label not in devices):
        raise ExplorerError(Message(refusal_id, {"label": label}))
    return devices


def outcomes_of(program: Program, targets: Mapping[str, Target]) -> list[Outcome]:
    runs = {label: run_on(program, arch, label) for label, arch in npus_among(targets).items()}
    devices = {label: each for label, each in targets.items() if isinstance(each, VulkanTarget)}
    rows = runs | {row.label: row for row in _on_devices(program, list(runs.values()), devices)}
    return [rows[label] for label in targets]


def _on_devices(
    program: Program | None, runs: list[Outcome], devices: dict[str, VulkanTarget]
) -> list[Outcome]:
    source = whole_run(program, runs) if devices else None
    if source is None:
        return [without_demands(device, label, runs[0]) for label, device in devices.items()]
    demands, name = Demands.of(source.trace), tr("the run on {label}", label=source.title)
    return [on_device(demands, device, label, name) for label, device in devices.items()]


def compare_outcomes(outcomes: list[Outcome]) -> Comparison:
    """Each run is compared with the first of the soundest: no finding, no error, or an output."""
    runs = [outcome for outcome in outcomes if outcome.trace]
    baseline = min(
        runs, key=lambda run: (not run.has_output, not run.ok, run.verdict != "fits"), default=None
    )
    for run in runs:
        if run is not baseline and run.trace and baseline and baseline.trace:
            label = _quoted(baseline)
            if run.has_output:
                run.agreement = agreement(run.trace, baseline.trace, label)
            differs = run.agreement is not None and run.agreement.same is False
            run.divergence = divergence(run.trace, baseline.trace, label, differs)
    return Comparison(outcomes, baseline)


def _quoted(outcome: Outcome) -> str:
    """A label of several words is hard to pick out of a sentence."""
    return tr('"{label}"', label=outcome.title) if " " in outcome.label else outcome.title
