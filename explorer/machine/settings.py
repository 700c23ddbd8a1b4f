"""Naming the line that set a mask or its mode, in the finding of a call that trips over it."""

from dataclasses import replace

from explorer.instructions.masks import COUNTER_MODE, SET_MASK_COUNT, STORED_COUNT, STORED_MASK
from explorer.messages import sentences, tr
from explorer.trace.findings import Finding
from explorer.trace.location import Location, place_labels
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace


class MaskSettings:
    """Those of one core. It reads the trace only once there is such a finding, and only once."""

    def __init__(self, trace: Trace, core: int) -> None:
        self._instructions, self._core = trace.instructions, core
        self._seen = self._mode_setter = self._mask_setter = 0

    def with_setters(self, findings: list[Finding], location: Location) -> list[Finding]:
        named = (self._named(each, location) if each.code == "state" else each for each in findings)
        return [each for each in named if each]

    def _named(self, finding: Finding, location: Location) -> Finding | None:
        about = finding.subject[-1] if isinstance(finding.subject, tuple) else None
        if about not in (COUNTER_MODE, STORED_COUNT, STORED_MASK):
            return finding
        self._catch_up()
        is_mask = about == STORED_MASK
        setter = self._instructions[self._mask_setter if is_mask else self._mode_setter]
        # A function that sets both the mode and the count means them, whatever repeats it passes.
        if about == STORED_COUNT and not _has_returned(setter.location, location):
            return None
        holes = {"name": setter.name, "where": _place(setter, location)}
        cause = (
            tr("{name} set that mask on {where}.", **holes)
            if is_mask
            else tr("{name} turned counter mode on at {where}, and it is still on.", **holes)
        )
        return replace(finding, message=sentences(finding.message, cause), other=setter.index)

    def _catch_up(self) -> None:
        records, plans = self._instructions.records, self._instructions.plans
        for index in range(self._seen, len(records)):
            call = records[index].call
            if records[index].core == self._core and (after := plans[call].state_after):
                if call.opcode == SET_MASK_COUNT.opcode:
                    self._mode_setter = index
                if after.mask != call.state.mask:
                    self._mask_setter = index
        self._seen = len(records)


def _has_returned(earlier: Location, now: Location) -> bool:
    """Whether the function around an earlier call is no longer among those that are running."""
    depth = len(earlier.callers)
    return depth > 0 and now.callers[-depth:] != earlier.callers


def _place(setter: Instruction, now: Location) -> list[str]:
    """'line 12, called from line 40' for a helper, which several lines may call."""
    if setter.line.is_built_in or not _has_returned(setter.location, now):
        return [setter.label() if setter.line.is_built_in else setter.line.label([now.line])]
    return place_labels(setter.line, setter.callers)
