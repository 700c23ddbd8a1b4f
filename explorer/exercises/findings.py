"""A verdict as findings, which a panel lists, marks and leads to like the simulator's own."""

from dataclasses import replace

import numpy as np

from explorer.engine.overlap import merged
from explorer.exercises.attempt import Attempt
from explorer.exercises.grader import Verdict
from explorer.exercises.values import Difference
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction

WRONG_RESULT = "wrong-result"


def verdict_findings(verdict: Verdict) -> list[Finding]:
    """What only the grader knows. A problem of the whole program comes after its last step."""
    run, found = verdict.attempt, verdict.difference
    writer = verdict.origin.instruction if verdict.origin else None
    end = len(run.trace.instructions)
    problems = [Finding("exercise", "error", text, "", position=end) for text in verdict.problems]
    return [_wrong_result(run, found, writer), *problems] if found else problems


def _wrong_result(run: Attempt, found: Difference, writer: Instruction | None) -> Finding:
    """It covers every wrong element, and belongs to the instruction that wrote the first."""
    tensor = run.outputs[found.right.name]
    starts = tensor.address + tensor.dtype.itemsize * np.flatnonzero(found.is_wrong)
    runs = merged(starts, starts + tensor.dtype.itemsize)
    start, end = runs.span
    finding = Finding(
        *(WRONG_RESULT, "error", found.sentence(), tr("No instruction wrote it.")),
        buffer=tensor.buffer,
        address=start,
        nbytes=end - start,
        position=len(run.trace.instructions),
        runs=runs,
    )
    if writer is None:
        return finding
    return replace(
        finding,
        hint=tr("Click its cell in the picture to see where the value came from."),
        core=writer.core,
        instruction=writer.index,
        position=writer.index,
        line=writer.line,
        callers=writer.callers,
    )
