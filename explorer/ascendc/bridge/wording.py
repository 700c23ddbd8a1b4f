"""Findings in the terms of C++. The simulator words them for a Python program."""

from dataclasses import replace

from explorer.ascendc.bridge.hints import IN_CPP, ROOM_IN_ELEMENTS
from explorer.engine.dtypes import DTYPES
from explorer.messages import Message, sentences, tr
from explorer.trace.findings import Finding

# Unsimulated calls that can put two cores in order, or make their stores atomic.
_MAY_PREVENT_A_RACE = {
    *("GroupBarrier", "NotifyEvent", "NotifyNextBlock", "WaitEvent", "WaitPreBlock"),
    *("AtomicAdd", "AtomicCas", "AtomicExch", "AtomicMax", "AtomicMin"),  # Locks are built on them.
    *("ReadGmByPassDCache", "WriteGmByPassDCache", "asc_vf_call", "VF_CALL"),
    "The Matmul library",  # not prose
    *("SetStoreAtomicConfig", "SetCtrlSpr", "set_atomic_add", "set_ctrl"),
}


class CppWording:
    """The `reword` of one launch's reporter."""

    def __init__(self) -> None:
        self._has_unknown_bytes = self._has_unknown_order = False
        self._last_unchanged: Finding | None = None  # A loop makes the same note in every round.

    def __call__(self, finding: Finding) -> Finding | None:
        if finding is self._last_unchanged and not self._has_unknown_bytes:
            return finding
        if finding.unsimulated:
            self._has_unknown_bytes = True
            self._has_unknown_order |= finding.subject in _MAY_PREVENT_A_RACE
            if finding.severity == "error":  # Its own code would read as the kernel's fault.
                finding = replace(finding, code="unsimulated")
        elif finding.code in ("uninitialized", "stale", "unwritten") and self._has_unknown_bytes:
            return None  # The call that was not simulated may be the one that writes them.
        elif finding.other_pipe and self._has_unknown_bytes:
            return None  # Or it may put two pipes in order, as most library calls do.
        elif finding.code == "race" and self._has_unknown_order:
            return None
        message, hint = in_cpp(finding.message), in_cpp(finding.hint)
        if self._has_unknown_bytes and not finding.unsimulated and finding.severity != "note":
            hint = sentences(tr("An earlier call was not simulated, and may be the cause."), hint)
        if message is finding.message and hint is finding.hint:
            self._last_unchanged = finding
            return finding
        return replace(finding, message=message, hint=hint)


def in_cpp(text: str) -> str:
    """The text itself if nothing in it speaks Python."""
    if not isinstance(text, Message):
        return text
    parts = {n: in_cpp(v) if isinstance(v, Message) else v for n, v in text.arguments.items()}
    if text.id in IN_CPP:
        if text.id == ROOM_IN_ELEMENTS:  # InitBuffer counts bytes, where Python counts elements.
            parts["nbytes"] = text.arguments["count"] * DTYPES[text.arguments["type"]].itemsize
        return Message(IN_CPP[text.id], parts)
    is_same = all(parts[name] is value for name, value in text.arguments.items())
    return text if is_same else Message(text.id, parts, text.plural_id)
