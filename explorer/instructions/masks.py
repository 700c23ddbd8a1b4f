"""The vector mask: which lanes of which repeats an instruction works on, and calls that set it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.dtypes import DTYPES, as_scalar
from explorer.errors import ExplorerError, integer, refuse_set
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, is_sequence
from explorer.messages import sentences, tr
from explorer.trace.plan import CoreState

WORD_BITS = 64
Mask = int | tuple[int, ...]

# What a `state` finding is about, if an earlier call set it. machine/settings.py finds that call.
COUNTER_MODE, STORED_COUNT, STORED_MASK = "counter-mode", "stored-count", "stored-mask"
_LEAVE_COUNTER_MODE = tr(
    "Call set_mask_norm() and reset_mask() after the last call that needs counter mode."
)


class Bitmap(tuple[int, ...]):
    """A mask as 64-bit words, lowest lanes first, that prints as in C++."""

    def __str__(self) -> str:
        return "{" + ", ".join(f"0x{word:X}" for word in self) + "}"


class RepeatRange(NamedTuple):
    """Consecutive repeats with the same mask. Lane i is in use if bit i of `lanes` is set."""

    first_repeat: int
    repeats: int
    lanes: int


def as_mask(value: Any) -> Mask:
    refuse_set("mask", value)
    if not is_sequence(value):
        return integer("mask", value, least=0)
    if isinstance(value, str) or not 1 <= len(value) <= 4:
        raise ExplorerError(
            tr(
                "mask must be a count of lanes or [low, high] bitmaps, not {value}.",
                value=repr(value),
            )
        )
    # AscendC code often writes -1 for a word of ones.
    words = (integer(_MASK_WORD, word, -1, 2**WORD_BITS - 1) for word in value)
    return tuple(word % 2**WORD_BITS for word in words)


_MASK_WORD = tr("each word of mask")


def shown(mask: Mask | None) -> Mask | None:
    return Bitmap(mask) if isinstance(mask, tuple) else mask


def repeat_ranges(plan: CheckedPlan, state: CoreState, lanes: int) -> list[RepeatRange]:
    """The repeats of a call. Counter mode works them out, and ignores repeatTime."""
    every_lane = (1 << lanes) - 1
    if state.counter:
        if not _is_a_count(plan, state, lanes):
            return []
        full, tail = divmod(element_count(state), lanes)
        found = [RepeatRange(0, full, every_lane), RepeatRange(full, 1, (1 << tail) - 1)]
    else:
        found = [RepeatRange(0, plan.stored("repeatTime"), _lanes_in_use(plan, state.mask, lanes))]
    return [each for each in found if each.repeats and each.lanes]


def element_count(state: CoreState) -> int:
    if state.mask is None:
        raise ExplorerError(
            tr("Counter mode needs a count: pass one, or call set_vector_mask(count).")
        )
    return state.mask[0] if isinstance(state.mask, tuple) else state.mask


def _is_a_count(plan: CheckedPlan, state: CoreState, lanes: int) -> bool:
    """Warns if a call in counter mode is written for normal mode. False if it cannot run at all."""
    if plan.arguments.get("count") is not None:
        return True
    repeats, mask = plan.arguments.get("repeatTime") or 1, state.mask
    if mask is None and repeats > 1:
        mask = (2**WORD_BITS - 1,) * 2  # as ResetMask leaves it
    if isinstance(mask, tuple) and mask[0] > (plan.arch.capacity("UB") or 2**32):
        message = tr(
            "{name} runs in counter mode, so it takes its bit mask {mask} for a number of "
            "elements. That is far more than UB holds, and the call is not simulated.",
            name=plan.name,
            mask=Bitmap(mask),
        )
        plan.report("warning", "state", message, _LEAVE_COUNTER_MODE, COUNTER_MODE)
        return False
    count = element_count(state)
    if 0 < count <= lanes and repeats > 1:
        message = tr(
            "{name} runs in counter mode, so it takes its mask of {count} for the number of all "
            "elements, and ignores its {repeats:,} repeats: it works on {count} of {meant:,} "
            "elements.",
            name=plan.name,
            count=count,
            repeats=repeats,
            meant=count * repeats,
        )
        hint = sentences(_LEAVE_COUNTER_MODE, tr("If the mask is a count, pass 1 for repeatTime."))
        about = COUNTER_MODE if plan.arguments.get("mask") is not None else STORED_COUNT
        plan.report("warning", "state", message, hint, about)
    elif not count and isinstance(mask, tuple) and any(mask):
        message = tr(
            "{name} does nothing: in counter mode only the low word of the mask {mask} counts, "
            "and that is 0.",
            name=plan.name,
            mask=Bitmap(mask),
        )
        hint = tr("SetVectorMask takes the high word first: give it 0, and then the count.")
        plan.report("warning", "state", message, hint, COUNTER_MODE)
    return True


def _lanes_in_use(plan: CheckedPlan, mask: Mask | None, lanes: int) -> int:
    every_lane = (1 << lanes) - 1
    if mask is None:
        return every_lane
    if isinstance(mask, tuple):
        in_use = sum(word << WORD_BITS * index for index, word in enumerate(mask)) & every_lane
    else:
        in_use = (1 << min(mask, lanes)) - 1
        if mask > lanes:
            message = tr(
                "{name}'s mask is {mask:,}, but a repeat has only {lanes} lanes to use.",
                name=plan.name,
                mask=mask,
                lanes=lanes,
            )
            hint = tr(
                "If {mask:,} counts elements, pass it as count=, or call set_mask_count() first.",
                mask=mask,
            )
            plan.report("note", "range", message, hint, "mask")
    if not in_use and plan.arch.vector.zero_mask_is_error:
        message = tr(
            "{name}'s mask selects no lane, which {arch}'s checker refuses.",
            name=plan.name,
            arch=plan.arch.name,
        )
        plan.report("error", "range", message, tr("Skip the call when there is nothing to do."))
    elif not in_use and plan.arguments.get("repeatTime") != 0:
        _report_empty_mask(plan, mask, lanes)
    return in_use


def _report_empty_mask(plan: CheckedPlan, mask: Mask, lanes: int) -> None:
    message = tr(
        "{name} does nothing: its mask, {mask}, selects none of its {lanes} lanes.",
        name=plan.name,
        mask=shown(mask),
        lanes=lanes,
    )
    hint = tr(
        "A remainder such as n % {lanes} is 0 for a full repeat, which needs a mask of {lanes}. "
        "If there is nothing to do, skip the call.",
        lanes=lanes,
    )
    if plan.arguments.get("mask") is None:
        plan.report("warning", "state", message, hint, STORED_MASK)
    else:
        stored = tr("To use the mask of set_vector_mask, leave mask= out.")
        plan.report("warning", "state", message, sentences(hint, stored))


def _setting(
    name: str, semantics: Callable[[CheckedPlan], None], *fields: Field, pipe: str = "S"
) -> Definition:
    """A call that changes a register of the vector unit. The hardware keeps it in order with V."""
    return Definition(name, pipe, fields, semantics, uses_state=True)


def _sets(**registers: Any) -> Callable[[CheckedPlan], None]:
    def semantics(plan: CheckedPlan) -> None:
        plan.state_after = plan.call.state._replace(**registers)

    return semantics


def _set_vector_mask(plan: CheckedPlan) -> None:
    plan.state_after = plan.call.state._replace(mask=plan.arguments["mask"])
    plan.params["mask"] = shown(plan.arguments["mask"])


def _set_deq_scale(plan: CheckedPlan) -> None:
    plan.state_after = plan.call.state._replace(deq_scale_bits=plan.arguments["scale"])
    plan.params["scale"] = deq_scale(plan.state_after)


def deq_scale(state: CoreState) -> np.float16 | None:
    bits = state.deq_scale_bits
    return None if bits is None else np.uint16(bits).view(np.float16)


SET_VECTOR_MASK = _setting("SetVectorMask", _set_vector_mask, Field("mask"))
SET_MASK_COUNT = _setting("SetMaskCount", _sets(counter=True))
SET_MASK_NORM = _setting("SetMaskNorm", _sets(counter=False))
RESET_MASK = _setting("ResetMask", _sets(mask=None))
SET_DEQ_SCALE = _setting("SetDeqScale", _set_deq_scale, Field("scale"), pipe="V")


class VectorSettings(Family):
    def set_vector_mask(self, mask: Any, low: int | None = None) -> None:
        """Store a count or [low, high] for calls with no mask. Two numbers are high, low."""
        self._issue(SET_VECTOR_MASK, {}, (as_mask(mask if low is None else (low, mask)),))

    def set_mask_count(self) -> None:
        """Enter counter mode, in which a mask is a number of elements."""
        self._issue(SET_MASK_COUNT, {})

    def set_mask_norm(self) -> None:
        """Leave counter mode."""
        self._issue(SET_MASK_NORM, {})

    def reset_mask(self) -> None:
        """Select every lane."""
        self._issue(RESET_MASK, {})

    def set_deq_scale(self, scale: float) -> None:
        """The float16 factor that Cast applies from int32 to float16."""
        bits = as_scalar("scale", scale, DTYPES["float16"]).view(np.uint16)
        self._issue(SET_DEQ_SCALE, {}, (int(bits),))
