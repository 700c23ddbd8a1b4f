"""Flags and barriers, which put pipes in order."""

import re
from collections.abc import Hashable
from functools import partial
from typing import Literal

from explorer.engine.order import Sync
from explorer.errors import ExplorerError, choice, fold, integer
from explorer.hardware.vector import PIPES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field
from explorer.messages import tr

SYSTEM_FLAG_IDS = (6, 7)
EVENTS = {f"{a}_{b}": (a, b) for a in PIPES for b in PIPES if a != b}  # who sets it, who waits
_SPELLINGS = {fold(event): event for event in EVENTS}
_BARRIERS = (*PIPES, "ALL")

Kind = Literal["set", "wait"]


def _event_name(event: object) -> str:
    """'MTE2_V', 'mte2->v' and 'HardEvent::MTE2_V' all give 'MTE2_V'."""
    if name := _SPELLINGS.get(fold(str(event).rpartition("::")[2])):
        return name
    raise ExplorerError(
        tr(
            "event must name two different pipes, such as 'MTE2_V', not {event}. The pipes are "
            "{pipes}.",
            event=repr(event),
            pipes=list(PIPES),
        )
    )


def pipe_name(pipe: object) -> str:
    """'MTE3' and 'PIPE_MTE3' both give 'MTE3'."""
    return choice("pipe", re.sub(r"(?i)^\s*pipe[_ ]?", "", str(pipe)), _BARRIERS)


def _flag_arguments(event: object, event_id: object) -> tuple[str, int]:
    if type(event) is str and type(event_id) is int and event in EVENTS:
        return event, event_id
    return _event_name(event), integer("event_id", event_id)


def _flag(plan: CheckedPlan, kind: Kind, flag: Hashable, must_be_waited_for: bool = True) -> None:
    event, pairs = plan.arguments["event"], plan.arch.sync.pairs
    source, target = EVENTS[event]
    plan.pipe, plan.template_argument = source if kind == "set" else target, f"<{event}>"
    plan.syntax = ("eventID",)
    if pairs is None or frozenset((source, target)) in pairs:
        plan.sync = Sync(kind, source, target, (event, flag), must_be_waited_for)
    elif kind == "set":
        message = tr(
            "{arch} has no flag between {source} and {target}.",
            arch=plan.arch.name,
            source=source,
            target=target,
        )
        hint = tr("They belong to different units. Order them by way of MTE2 or MTE3.")
        plan.report("error", "unsupported", message, hint, event)


def _wait_flag(plan: CheckedPlan) -> None:
    _flag(plan, "wait", plan.arguments["eventID"])


def _set_flag(plan: CheckedPlan) -> None:
    event_id, rules, arch = plan.arguments["eventID"], plan.arch.sync, plan.arch.name
    _flag(plan, "set", event_id)
    if plan.sync and (event := plan.arguments["event"]) not in rules.events:
        message = tr("AscendC's HardEvent has no {event}, so this does not compile.", event=event)
        hint = tr("Order the two pipes by way of a third, or with a barrier on all pipes.")
        plan.report("warning", "unsupported", message, hint, event)
    if not 0 <= event_id < rules.flag_ids:
        message = tr(
            "SetFlag's id is {id:,}, but {arch} has 0 to {most}.",
            id=event_id,
            arch=arch,
            most=rules.flag_ids - 1,
        )
        plan.report("error", "range", message, tr("Reuse an id once its flag has been waited for."))
    elif event_id >= rules.confirmed_flag_ids:
        plan.unconfirmed(
            tr(
                "AscendC itself uses only {ids} ids on {arch}.",
                ids=rules.confirmed_flag_ids,
                arch=arch,
            )
        )
    elif event_id in SYSTEM_FLAG_IDS:
        message = tr("The manual leaves the flag ids 6 and 7 to the system.")
        plan.report("note", "range", message, tr("Use 0 to 5."))


def _queue_flag(plan: CheckedPlan, kind: Kind) -> None:
    """It goes by the name and serial number of a queue's buffer, which no id can clash with."""
    serial, must_be_waited_for = plan.params.pop("serial"), plan.params.pop("mustBeWaitedFor")
    _flag(plan, kind, (plan.arguments["eventID"], serial), must_be_waited_for)


def _pipe_barrier(plan: CheckedPlan) -> None:
    plan.pipe = pipe = plan.arguments["barrier"]
    plan.template_argument, plan.syntax = f"<PIPE_{pipe}>", ()
    if pipe == "S":
        hint = tr("Leave it out: the scalar unit runs in order.")
        plan.report("error", "unsupported", tr("PipeBarrier does not take PIPE_S."), hint)
    else:
        plan.sync = Sync("barrier", pipe, pipe)


_FLAG = (Field("event"), Field("eventID"))
_QUEUE_FLAG = (*_FLAG, Field("serial"), Field("mustBeWaitedFor"))
SET_FLAG = Definition("SetFlag", "", _FLAG, _set_flag)
WAIT_FLAG = Definition("WaitFlag", "", _FLAG, _wait_flag)
SET_QUEUE_FLAG = Definition("SetFlag", "", _QUEUE_FLAG, partial(_queue_flag, kind="set"), "queue")
WAIT_QUEUE_FLAG = Definition(
    "WaitFlag", "", _QUEUE_FLAG, partial(_queue_flag, kind="wait"), "queue"
)
PIPE_BARRIER = Definition("PipeBarrier", "", (Field("barrier"),), _pipe_barrier)


class Synchronisation(Family):
    def set_flag(self, event: str, event_id: int = 0) -> None:
        """SetFlag: for "MTE2_V", raise a flag once MTE2 has finished all that came before."""
        self._issue(SET_FLAG, {}, _flag_arguments(event, event_id))

    def wait_flag(self, event: str, event_id: int = 0) -> None:
        """WaitFlag: for "MTE2_V", hold V until that flag is up, and lower it."""
        self._issue(WAIT_FLAG, {}, _flag_arguments(event, event_id))

    def pipe_barrier(self, pipe: str) -> None:
        """PipeBarrier: let a pipe, or "ALL", finish what came before."""
        if not (type(pipe) is str and pipe in _BARRIERS):
            pipe = pipe_name(pipe)
        self._issue(PIPE_BARRIER, {}, (pipe,))
