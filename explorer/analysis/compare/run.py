"""`compare`: one program on several targets, or several runs side by side."""

from collections.abc import Mapping
from typing import Any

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
from explorer.analysis.compare.outcome import (
    Outcome,
    Program,
    of_run,
    on_device,
    run_on,
    whole_run,
    without_demands,
)
from explorer.errors import ExplorerError
from explorer.hardware.targets import Target, distinct, target_label
from explorer.hardware.vulkan.presets import PRESETS
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.trace.trace import Trace, trace_of


def compare(program: Any, targets: Any = None, **arguments: Any) -> Comparison:
    """Run `program(arch, **arguments)` on each target. A failure is a row, not an exception.

    `program` may also be the name of a built-in one, a finished run, `Demands`, or a list or dict
    of these. `compare(first, second)` compares two runs. `explore` draws the result.
    """
    if _is_run(targets):
        program, targets = [program, targets], None
    subjects = _subjects(program)
    chosen = None if targets is None else labelled_targets(targets)
    outcomes: list[Outcome] = []
    for name, subject in subjects.items():
        rows = _outcomes(subject, chosen, arguments)
        for row in rows:
            is_its_own = len(rows) == 1 or (row.trace is not None and _is_run(subject))
            label = name if name and is_its_own else f"{name} on {row.label}" if name else row.label
            row.label = distinct(label, [each.label for each in outcomes])
            row.derived_from = name if name and row.derived_from else row.derived_from
            outcomes.append(row)
    return held_together(outcomes)


def _is_run(subject: object) -> bool:
    return isinstance(getattr(subject, "trace", subject), Trace)


def _subjects(program: Any) -> dict[str, Any]:
    """What is compared, by name. One alone needs no name."""
    if isinstance(program, list | tuple) and not _is_run(program):
        program = {f"run {number}": each for number, each in enumerate(program, 1)}
    if not isinstance(program, Mapping):
        return {"": program}
    if not 0 < len(program) <= MAX_TARGETS:
        raise ExplorerError(f"compare takes 1 to {MAX_TARGETS} programs or runs.")
    return {str(name): subject for name, subject in program.items()}


def _outcomes(
    subject: object, targets: dict[str, Target] | None, arguments: dict[str, Any]
) -> list[Outcome]:
    if isinstance(subject, str) or callable(subject):
        program = _bound(subject, arguments)
        return outcomes_of(program, targets or labelled_targets(DEFAULT_TARGETS))
    if not (isinstance(subject, Demands) or _is_run(subject)):
        raise ExplorerError(
            "compare takes a function of an architecture, a built-in program's name, a run or "
            f"Demands, not {type(subject).__name__}."
        )
    for name in arguments:
        raise ExplorerError(f"{name}= is for a program, but compare was given no function to call.")
    if isinstance(subject, Demands):
        devices = _devices_only(targets or labelled_targets(PRESETS), "Demands")
        return [on_device(subject, device, label) for label, device in devices.items()]
    trace = trace_of(subject)
    own = of_run(subject, trace, target_label(trace.arch))
    return [own, *_on_devices(None, [own], _devices_only(targets or {}, "A finished run"))]


def _bound(subject: Any, arguments: dict[str, Any]) -> Program:
    if isinstance(subject, str):
        sized = built_in(subject)
        subject, arguments = sized.run, {"size": sized.size} | arguments
    usage = f"program({', '.join(['arch', *(f'{name}=...' for name in arguments)])})"
    check_signature(subject, usage, None, **arguments)
    return lambda arch: subject(arch, **arguments)


def _devices_only(targets: dict[str, Target], what: str) -> dict[str, VulkanTarget]:
    devices = {label: each for label, each in targets.items() if isinstance(each, VulkanTarget)}
    for label in (label for label in targets if label not in devices):
        raise ExplorerError(
            f"{what} can be held only against Vulkan targets. To run on {label}, pass a function "
            "that takes the architecture."
        )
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
    demands, name = Demands.of(source.trace), f"the run on {source.label}"
    return [on_device(demands, device, label, name) for label, device in devices.items()]


def held_together(outcomes: list[Outcome]) -> Comparison:
    """Each run is held against the first of the soundest: no finding, no error, or an output."""
    runs = [outcome for outcome in outcomes if outcome.trace]
    baseline = min(
        runs, key=lambda run: (not run.has_output, not run.ok, run.verdict != "fits"), default=None
    )
    for run in runs:
        if run is not baseline and run.trace and baseline and baseline.trace:
            label = f'"{baseline.label}"' if " " in baseline.label else baseline.label
            if run.has_output:
                run.agreement = agreement(run.trace, baseline.trace, label)
            differs = run.agreement is not None and run.agreement.same is False
            run.divergence = divergence(run.trace, baseline.trace, label, differs)
    return Comparison(outcomes, baseline)
