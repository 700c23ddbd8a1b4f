"""What a finding advises inside an exercise.

The simulator's own hint knows one call, and not the task. So it may suggest enlarging a tensor
that is given, or rounding a count up where only rounding down can pass.
"""

from dataclasses import replace

from explorer.exercises.task import Exercise
from explorer.messages import tr
from explorer.trace.findings import Findings
from explorer.trace.trace import Trace

_NO_ROOM = tr("Add up the bytes of all your tensors in this buffer: they must fit together.")

# By code. The simulator's hints for the other codes hold whatever the task is.
GENERAL_ADVICE = {
    "bounds": tr(
        "The tensors that you are given have the right size. Check this call's offsets, counts "
        "and strides, and then the size of any tensor that you allocate."
    ),
    "truncated": tr(
        "Check the count. If it is right, DataCopyPad can move exactly that many bytes."
    ),
    "overlap": tr("Check where each operand starts, and its strides."),
    "uninitialized": tr(
        "Check the count and strides of the call that should have written that element, and of "
        "the call that read it."
    ),
    "capacity": _NO_ROOM,
    "reserved": _NO_ROOM,
}


def advised_findings(exercise: Exercise, trace: Trace) -> Findings:
    """The trace's findings, with hints that suit the exercise."""
    advice = {**GENERAL_ADVICE, **exercise.advice}
    return Findings(replace(each, hint=advice.get(each.code, each.hint)) for each in trace.findings)
