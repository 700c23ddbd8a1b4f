"""The findings for cores that race, and for an atomic mode that is left on."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from explorer.messages import Message, tr, tr_noop
from explorer.text import range_text
from explorer.trace.core_order import CoreOrder
from explorer.trace.findings import Finding
from explorer.trace.races import CoreRace, Use
from explorer.trace.record import Instruction, Instructions

_READ = tr_noop(
    "{name} on core {core} ({where}) reads {tensor} (GM {span}), which {other} on core "
    "{other_core} ({other_where}) writes: nothing orders the two."
)
_WRITE = tr_noop(
    "{name} on core {core} ({where}) writes {tensor} (GM {span}), where {other} on core "
    "{other_core} ({other_where}) writes other values: nothing orders the two."
)
_CACHE_LINE = tr_noop(
    "{name} on core {core} ({where}) and {other} on core {other_core} ({other_where}) store to "
    "one 64-byte cache line of {tensor} (GM {span}). Each core writes the whole line back, and so "
    "may undo the other's store."
)


def race_findings(
    races: Iterable[CoreRace], instructions: Instructions, order: CoreOrder
) -> Iterator[tuple[Instruction, Finding]]:
    """Each is at the read, or else at the lower line, so that it is the same in any run."""
    worded: dict[Hashable, Finding] = {}
    for race in races:
        other, own = sorted(race[:2], key=lambda use: (use.kind == "read", use.line))
        if (own.line, other.line) not in worded:
            pair = instructions[own.instruction], instructions[other.instruction]
            message, hint = _message(race, own, *pair), _hint(race, instructions, order)
            worded[own.line, other.line] = Finding(
                "race", "warning", message, hint, "GM", subject=other.line
            )
        start, end = race.runs.span
        place = {"address": start, "nbytes": end - start, "runs": race.runs}
        finding = replace(worded[own.line, other.line], other=other.instruction, **place)  # type: ignore[arg-type]
        yield instructions[own.instruction], finding


def _message(race: CoreRace, use: Use, own: Instruction, other: Instruction) -> str:
    kind = "read" if use.kind == "read" else "write"
    _, operand, _ = next(own.accesses("GM", kind))
    holes = {
        **{"name": own.name, "core": own.core, "where": own.label()},
        **{"other": other.name, "other_core": other.core, "other_where": other.label()},
        **{"tensor": operand.tensor.name, "span": range_text(*race.runs.span)},
    }
    if race.is_on_cache_line:
        return Message(_CACHE_LINE, holes)
    return Message(_READ if kind == "read" else _WRITE, holes)


def _hint(race: CoreRace, instructions: Instructions, order: CoreOrder) -> str:
    earlier, later = race.earlier, race.later
    if race.is_on_cache_line:
        return tr("Give each core its own 64 bytes, or store from UB with DataCopyPad.")
    known = order.known_to(later.core, later.instruction)[earlier.core]
    if known[earlier.pipe] >= max(earlier.end, earlier.instruction):
        return tr(
            "The cores do wait, but {name} may use a line that was cached before that. Call "
            "DataCacheCleanAndInvalid for it after the wait.",
            name=instructions[later.instruction].name,
        )
    if known[earlier.pipe] >= earlier.instruction:
        return tr(
            "The cores do wait, but SetValue's store may still be in its core's cache. Call "
            "DataCacheCleanAndInvalid for it before the wait."
        )
    if known.max() >= earlier.instruction:
        return tr(
            "A flag passes between the cores, but it does not wait for pipe {pipe}. Set it on that "
            "pipe.",
            pipe=instructions[earlier.instruction].pipe,
        )
    if "read" in (earlier.kind, later.kind):
        return tr("Put SyncAll, or a flag between the cores, between the write and the read.")
    return tr("Give each core its own bytes, store atomically, or put SyncAll between the two.")


def atomic_left_on(setter: Instruction) -> Finding:
    message = tr(
        "{call}, on {where}, is never turned off. Every later copy to GM from its core is atomic "
        "too.",
        call=setter,
        where=setter.label(),
    )
    hint = tr("Call set_atomic_none() after the last store that is meant to be atomic.")
    return Finding("state", "warning", message, hint, subject="atomic")
