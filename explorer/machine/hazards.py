"""The findings for pipes that race, and for flags that do not pair up."""

from collections.abc import Sequence

import numpy as np

from explorer.engine.moves import Move
from explorer.engine.order import Race, Sync
from explorer.engine.overlap import Runs, merged, shared
from explorer.machine.queue_hints import wrong_position_hint
from explorer.messages import Message, sentences, tr, tr_noop
from explorer.text import range_text
from explorer.trace.findings import Finding
from explorer.trace.plan import Plan
from explorer.trace.record import Instruction, accesses_of, call_text
from explorer.trace.trace import Trace

_RACES = {
    ("read", "write"): tr_noop(
        "{name} on pipe {pipe} reads {tensor} ({buffer} {span}) while {other} on pipe "
        "{other_pipe} ({where}) may still be writing those bytes: "
        "nothing orders the two."
    ),
    ("write", "write"): tr_noop(
        "{name} on pipe {pipe} writes {tensor} ({buffer} {span}) while {other} on pipe "
        "{other_pipe} ({where}) may still be writing those bytes: "
        "nothing orders the two."
    ),
    ("write", "read"): tr_noop(
        "{name} on pipe {pipe} writes {tensor} ({buffer} {span}) while {other} on pipe "
        "{other_pipe} ({where}) may still be reading those bytes: "
        "nothing orders the two."
    ),
}


def unpaired_finding(trace: Trace, plan: Plan, sync: Sync, setter: int | None) -> Finding:
    """For a wait with no flag up, or for a set while `setter`'s flag is still up."""
    call = call_text(plan, plan.params)
    if setter is None:
        message = tr(
            "{call} waits for a flag that nothing has set: {pipe} hangs.",
            call=call,
            pipe=sync.target,
        )
        hint = tr("Call set_flag first, with the same pipes in the same order, and the same id.")
    else:
        message = tr(
            "{call} sets a flag that is still up from line {line}. A flag is one bit, so what "
            "follows is undefined.",
            call=call,
            line=trace.instructions[setter].line.number,
        )
        hint = tr("Wait for it in between, or use another id.")
    subject = (sync.kind, sync.source, sync.target)
    return Finding("hazard", "error", message, hint, other=setter, subject=subject)


def race_finding(trace: Trace, plan: Plan, moves: Sequence[Move], name: str, race: Race) -> Finding:
    """`moves` are those of the later call, and `name` is that of its tensor."""
    earlier, buffer = trace.instructions[race.earlier], race.access.buffer
    at = _raced_bytes(earlier, moves, race)
    start, end = at.span
    holes = {"name": plan.name, "pipe": plan.pipe, "tensor": name, "buffer": buffer}
    others = {"other": earlier.name, "other_pipe": earlier.pipe}
    where = {"span": range_text(start, end), "where": _cited(earlier)}
    message = Message(_RACES[race.access.kind, race.earlier_kind], {**holes, **others, **where})
    event = f"{earlier.pipe}_{plan.pipe}"
    hint: str = tr('Put set_flag("{event}") and wait_flag("{event}") between them.', event=event)
    if earlier.pipe == plan.pipe:
        hint = tr('Put pipe_barrier("{pipe}") between them.', pipe=plan.pipe)
    pipes = (earlier.pipe, plan.pipe)
    hint = wrong_position_hint(trace, (buffer, earlier.core), start, pipes, hint)
    doubtful = event == "V_V" and trace.arch.sync.vector_order == "unknown"
    if doubtful:
        doubt = tr("Whether {arch} orders V with V by itself is unconfirmed.", arch=trace.arch.name)
        hint = sentences(hint, doubt)
    return Finding(
        "unconfirmed" if doubtful else "hazard",
        "note" if doubtful else "error",
        *(message, hint, buffer, start, end - start),
        runs=at,
        other=earlier.index,
        other_pipe=earlier.pipe,
        subject=(earlier.line, event),
    )


def _cited(instruction: Instruction) -> str:
    if instruction.line.is_built_in:
        return instruction.label()
    return tr(
        "instruction {index}, line {line}", index=instruction.index, line=instruction.line.number
    )


def _raced_bytes(earlier: Instruction, moves: Sequence[Move], race: Race) -> Runs:
    """All that the two share in the race's buffer. Either may be made of several moves."""
    buffer = race.access.buffer
    common = [
        both
        for _, first, _ in earlier.accesses(buffer, race.earlier_kind)
        for _, second, _ in accesses_of(moves, buffer, race.access.kind)
        if (both := shared(first.pattern, second.pattern))
    ]
    return merged(*map(np.concatenate, zip(*common, strict=True)))
