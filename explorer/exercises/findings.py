"""A verdict as findings, which a panel lists, marks and leads to like the simulator's own."""

from explorer.analysis.diff.finding import wrong_result
from explorer.exercises.attempt import Attempt
from explorer.exercises.grader import Verdict
from explorer.exercises.values import Difference
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction


def verdict_findings(verdict: Verdict) -> list[Finding]:
    """What only the grader knows. A problem of the whole program comes after its last step."""
    run, found = verdict.attempt, verdict.difference
    writer = verdict.origin.instruction if verdict.origin else None
    end = len(run.trace.instructions)
    problems = [Finding("exercise", "error", text, "", position=end) for text in verdict.problems]
    return [_wrong_result(run, found, writer), *problems] if found else problems


def _wrong_result(run: Attempt, found: Difference, writer: Instruction | None) -> Finding:
    hint = tr("No instruction wrote it.")
    if writer:
        hint = tr("Click its cell in the picture to see where the value came from.")
    tensor = run.outputs[found.right.name]
    return wrong_result(run.trace, tensor, found.is_wrong, writer, found.sentence(), hint)
