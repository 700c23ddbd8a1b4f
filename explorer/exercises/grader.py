"""Grading: an answer runs on every case, until one shows something wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from explorer.analysis.time.estimate import estimate
from explorer.exercises.advice import advised_findings
from explorer.exercises.attempt import Answer, Attempt, attempt
from explorer.exercises.kernel_attempt import KernelAnswer, kernel_attempts
from explorer.exercises.task import Case, Exercise
from explorer.exercises.values import Difference, TensorValues, difference
from explorer.messages import sentences, tr
from explorer.trace.findings import Findings
from explorer.trace.origin import Origin

SEEDS = (0, 1, 2)
CARRIED_BY_PYTHON = tr(
    "The result did not come through the buffers: replayed on other inputs, the same "
    "instructions go wrong. Let instructions move and compute the values, not numpy() or "
    "values=."
)


@dataclass(frozen=True)
class Verdict:
    """The first attempt that went wrong or, if none did, the first of all."""

    attempt: Attempt
    problems: list[str] = field(default_factory=list)
    faults: Findings = field(default_factory=Findings)
    difference: Difference | None = None
    inputs_passed: int = 0
    is_unanswered: bool = False

    @property
    def passed(self) -> bool:
        return not (self.is_unanswered or self.problems or self.faults or self.difference)

    @cached_property
    def origin(self) -> Origin | None:
        """Where the first wrong element came from."""
        run, found = self.attempt, self.difference
        return run.trace.origin(run.outputs[found.right.name], found.first) if found else None


def grade_kernel(exercise: Exercise, answer: KernelAnswer) -> Verdict:
    return _on_every_case(exercise, kernel_attempts(answer, exercise.sync))


def grade(exercise: Exercise, answer: Answer) -> Verdict:
    on_true_inputs = _on_every_case(exercise, lambda case: attempt(answer, case, exercise.sync))
    if not on_true_inputs.passed:
        return on_true_inputs
    # Every value was right. But Python can read the inputs too, so see what happens if it cannot.
    for size in exercise.sizes:
        case, substitute = exercise.case(size, SEEDS[-1]), exercise.case(size, SEEDS[-2])
        verdict = _judge(exercise, attempt(answer, case, exercise.sync, substitute))
        if not verdict.passed:
            return replace(verdict, problems=[CARRIED_BY_PYTHON])
    return on_true_inputs


def _on_every_case(exercise: Exercise, run_on: Callable[[Case], Attempt]) -> Verdict:
    passes: list[Verdict] = []
    for seed in SEEDS:
        for size in exercise.sizes:
            run = run_on(exercise.case(size, seed))
            if run.is_blank and not passes:
                return Verdict(run, is_unanswered=True)
            verdict = _judge(exercise, run)
            if not verdict.passed:
                return replace(verdict, inputs_passed=len(passes))
            passes.append(verdict)
    return replace(passes[0], inputs_passed=len(passes))


def _judge(exercise: Exercise, run: Attempt) -> Verdict:
    findings = advised_findings(exercise, run.trace)
    faults = Findings(finding for finding in findings if finding.severity != "note")
    if run.stopped:
        return Verdict(run, [run.stopped], faults)
    wrong = _first_difference(run, exercise.tolerance)
    problems = _over_budget(run) + _broken_rules(exercise, run)
    if wrong and run.returned_something:
        problems.append(
            tr("What you return is not graded. Leave the result in {name}.", name=wrong.right.name)
        )
    return Verdict(run, problems, faults, wrong)


def _first_difference(run: Attempt, tolerance: float) -> Difference | None:
    """The outputs are read from a replay, so only what the trace records can have made them."""
    replay = run.trace.replay()
    replay.seek(len(run.trace.instructions))
    for name, wanted in run.case.outputs.items():
        yours = TensorValues.of_tensor(run.outputs[name], replay.memory, wanted.shape)
        if found := difference(yours, TensorValues.of_array(name, wanted), tolerance):
            return found
    return None


def _over_budget(run: Attempt) -> list[str]:
    problems: list[str] = [
        tr(
            "Over budget: {used:,} {what}, where the limit is {allowed:,}.",
            used=cost.used,
            what=cost.what,
            allowed=cost.allowed,
        )
        for cost in run.case.budget.costs(run.trace)
        if cost.used > cost.allowed
    ]
    return problems + (_where_the_time_goes(run) if problems else [])


def _where_the_time_goes(run: Attempt) -> list[str]:
    if (limit_us := run.case.budget.time_us) is None:
        return []
    timed, advice = estimate(run.trace), tr('ex.explore(grade, view="time") shows the pipes.')
    return [sentences(timed.summary, advice)] if (timed.duration_us or 0) > limit_us else []


def _broken_rules(exercise: Exercise, run: Attempt) -> list[str]:
    used = {each.name for each in run.trace.instructions}
    broken: list[str] = [
        tr("This exercise asks for {name}.", name=name)
        for name in exercise.needs
        if name not in used
    ]
    if "GetValue" in used and "GetValue" not in exercise.needs:
        broken.append(tr("GetValue takes one element at a time. Here, move whole blocks instead."))
    if any(each.code == "unchecked" for each in run.trace.findings):
        broken.append(tr("A raw pointer goes around the buffers. Here, use instructions instead."))
    return broken + [sentence for rule in exercise.rules if (sentence := rule(run.trace))]
