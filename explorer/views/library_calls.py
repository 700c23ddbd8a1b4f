"""Which steps belong to library calls, so that the player can step over them."""

from typing import Any, NamedTuple

from explorer.messages import tr
from explorer.views.subject import Subject
from explorer.views.timeline import Timeline


class Span(NamedTuple):
    """The instructions of one call, by their index."""

    first: int
    last_write: int
    last: int


def _library_spans(subject: Subject) -> list[Span]:
    spans, first, last_write = [], None, 0
    for index, instruction in enumerate(subject.snapshot.instructions):
        if not (step := instruction.location.library):
            first = None
            continue
        if first is None:
            first = last_write = index
        if instruction.relative_moves:
            last_write = index
        if step.is_last:
            spans.append(Span(first, last_write, index))
            first = None
    return spans


def describe_library_calls(subject: Subject, timeline: Timeline) -> list[dict[str, Any]]:
    """Stepping over a call stops at `result`, the step by which all of its result is written."""
    return [
        {
            "first": timeline.first_step(span.first),
            "result": timeline.steps_of(span.last_write)[-1],
            "last": timeline.steps_of(span.last)[-1],
            "summary": _summary(span.last - span.first + 1),
        }
        for span in subject.shared(_library_spans)
    ]


def _summary(count: int) -> str:
    return str(tr("Stepped over {count:,} instructions.", count=count)) if count > 1 else ""
