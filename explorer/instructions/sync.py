"""Flags and barriers, which put pipes in order."""

import re
from typing import Literal

from explorer.errors import ExplorerError, choice, fold, integer
from explorer.hardware.arch import Arch
from explorer.hardware.vector import PIPES
from explorer.instructions.call import Call
from explorer.trace.record import Signature, Sync

SET_FLAG = Signature("SetFlag", "<{event}>({eventID})")
WAIT_FLAG = Signature("WaitFlag", "<{event}>({eventID})")
PIPE_BARRIER = Signature("PipeBarrier", "<PIPE_{barrier}>()")
SYSTEM_FLAG_IDS = (6, 7)

Event = tuple[str, str]  # the pipe that sets a flag, and the pipe that waits for it
_EVENTS = {fold(a + b): (a, b) for a in PIPES for b in PIPES if a != b}


def event_pipes(event: str) -> Event:
    """'MTE2_V', 'mte2->v' and 'HardEvent::MTE2_V' all give ('MTE2', 'V')."""
    pipes = _EVENTS.get(fold(str(event).rpartition("::")[2]))
    if pipes is None:
        raise ExplorerError(
            f"event must name two different pipes, such as 'MTE2_V', not {event!r}. "
            f"The pipes are {', '.join(PIPES)}."
        )
    return pipes


def flag(
    arch: Arch, kind: Literal["set", "wait"], pipes: Event, name: object, optional: bool = False
) -> Call:
    """Set or wait for the flag that `name` picks out: an id, or one of a queue's buffers."""
    signature, pipe = (SET_FLAG, pipes[0]) if kind == "set" else (WAIT_FLAG, pipes[1])
    call = Call(arch, signature, pipe, event="_".join(pipes), eventID=name)
    if arch.sync.pairs is not None and frozenset(pipes) not in arch.sync.pairs:
        if kind == "set":
            message = f"{arch.name} has no flag between {pipes[0]} and {pipes[1]}."
            hint = "They belong to different units. Order them by way of MTE2 or MTE3."
            call.report("error", "unsupported", message, hint)
        return call
    call.sync = Sync(kind, *pipes, (pipes, name), must_be_waited_for=not optional)
    return call


def numbered_flag(arch: Arch, kind: Literal["set", "wait"], event: str, event_id: int) -> Call:
    event_id, rules = integer("event_id", event_id), arch.sync
    call = flag(arch, kind, event_pipes(event), event_id)
    if kind == "wait":
        return call
    if not 0 <= event_id < rules.flag_ids:
        message = f"SetFlag's id is {event_id:,}, but {arch.name} has 0 to {rules.flag_ids - 1}."
        call.report("error", "range", message, "Reuse an id once its flag has been waited for.")
    elif event_id >= rules.confirmed_flag_ids:
        call.unconfirmed(f"AscendC itself uses only {rules.confirmed_flag_ids} ids on {arch.name}.")
    elif event_id in SYSTEM_FLAG_IDS:
        message = "The manual leaves the flag ids 6 and 7 to the system."
        call.report("note", "range", message, "Use 0 to 5.")
    return call


def pipe_barrier(arch: Arch, pipe: str) -> Call:
    pipe = choice("pipe", re.sub(r"(?i)^\s*pipe[_ ]?", "", str(pipe)), (*PIPES, "ALL"))
    call = Call(arch, PIPE_BARRIER, pipe, barrier=pipe)
    if pipe == "S":
        message = "PipeBarrier does not take PIPE_S."
        call.report("error", "unsupported", message, "Leave it out: the scalar unit runs in order.")
    else:
        call.sync = Sync("barrier", pipe, pipe)
    return call
