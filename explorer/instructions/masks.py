"""Which lanes of which repeats a vector instruction works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from explorer.errors import ExplorerError, integer
from explorer.hardware.arch import Arch
from explorer.instructions.call import Call
from explorer.trace.record import Signature

WORD_BITS = 64
_ARGUMENTS = ("count", "mask", "repeat", "strides")


class Bitmap(tuple[int, ...]):
    """A mask as 64-bit words, lowest lanes first."""

    def __str__(self) -> str:
        return "{" + ", ".join(f"0x{word:X}" for word in self) + "}"


Mask = int | Bitmap


class MaskRegister(NamedTuple):
    """A core's vector mask. In counter mode it holds a number of elements; None is every lane."""

    counter: bool = False
    mask: Mask | None = None


class Stretch(NamedTuple):
    """Consecutive repeats with the same mask. Lane i is in use if bit i of `lanes` is set."""

    first_repeat: int
    repeats: int
    lanes: int


@dataclass(frozen=True, slots=True)
class Form:
    """How a vector instruction was called. What the caller left out is None."""

    count: int | None
    mask: Mask | None
    repeat: int | None
    strides: Any

    @property
    def is_counted(self) -> bool:
        return self.count is not None and self.repeat is None and self.strides is None


def as_mask(value: Any) -> Mask:
    if not hasattr(value, "__len__"):
        return integer("mask", value, least=0)
    if isinstance(value, str) or not 1 <= len(value) <= 4:
        raise ExplorerError(f"mask must be a count of lanes or [low, high] bitmaps, not {value!r}.")
    # AscendC code often writes -1 for a word of ones.
    words = (integer("each word of mask", word, -1, 2**WORD_BITS - 1) for word in value)
    return Bitmap(word % 2**WORD_BITS for word in words)


def read_form(
    arguments: Sequence[Any], named: dict[str, Any], lanes: int, order: str = "mask repeat"
) -> Form:
    """Sort out the arguments after the operands, which AscendC overloads.

    One number alone is a count. With a repeat after it, it is a mask. Then come the strides, as
    one tuple or one by one.
    """
    given = dict(zip(order.split(), arguments, strict=False))
    if len(arguments) > 2:
        given["strides"] = arguments[2] if len(arguments) == 3 else tuple(arguments[2:])
    if len(arguments) == 1 and "mask" in given and not hasattr(given["mask"], "__len__"):
        number = integer("count", given["mask"])
        if named.get("repeat") is None or number > lanes:
            given = {"count": number}
    for name, value in named.items():
        if name not in _ARGUMENTS or name in given:
            problem = "was given twice" if name in given else "is not an argument"
            raise ExplorerError(f"{name} {problem}. Give a count, or mask=, repeat= and strides=.")
        given[name] = value
    count, mask, repeat, strides = map(given.get, _ARGUMENTS)
    if count is not None and mask is not None:
        raise ExplorerError("Give a count or a mask, not both.")
    if count is None and mask is None and repeat is None and strides is None:
        raise ExplorerError("Give a count of elements, or mask=, repeat= and strides=.")
    return Form(
        None if count is None else integer("count", count, least=0),
        None if mask is None else as_mask(mask),
        None if repeat is None else integer("repeat", repeat),
        strides,
    )


def in_effect(form: Form, register: MaskRegister) -> MaskRegister:
    """The mask that a call works under: its own if it has one, or else the core's."""
    if form.count is not None:
        return MaskRegister(True, form.count)
    return register if form.mask is None else register._replace(mask=form.mask)


def left_behind(form: Form, register: MaskRegister) -> MaskRegister:
    """The core's mask after a call. AscendC's counted form ends by resetting it."""
    if form.is_counted or (form.count is not None and not register.counter):
        return MaskRegister()
    return in_effect(form, register)


def stretches(call: Call, state: MaskRegister, lanes: int) -> list[Stretch]:
    """The repeats of a call. Counter mode works them out, and ignores repeatTime."""
    every_lane = (1 << lanes) - 1
    if state.counter:
        full, tail = divmod(element_count(state), lanes)
        found = [Stretch(0, full, every_lane), Stretch(full, 1, (1 << tail) - 1)]
    else:
        found = [Stretch(0, repeat_time(call), _lanes_in_use(call, state.mask, lanes))]
    return [stretch for stretch in found if stretch.repeats and stretch.lanes]


def repeat_time(call: Call) -> int:
    return call.field("repeatTime", 8, "Split it into calls of at most 255 repeats, such as 240.")


def element_count(state: MaskRegister) -> int:
    if state.mask is None:
        raise ExplorerError("Counter mode needs a count: pass one, or call set_vector_mask(count).")
    return state.mask[0] if isinstance(state.mask, Bitmap) else state.mask


def _lanes_in_use(call: Call, mask: Mask | None, lanes: int) -> int:
    every_lane = (1 << lanes) - 1
    if mask is None:
        return every_lane
    if isinstance(mask, Bitmap):
        in_use = sum(word << WORD_BITS * index for index, word in enumerate(mask)) & every_lane
    else:
        in_use = (1 << min(mask, lanes)) - 1
        if mask > lanes:
            message = f"{call.name}'s mask is {mask:,}, but a repeat has only {lanes} lanes to use."
            hint = (
                f"If {mask:,} counts elements, pass it as count=, or call set_mask_count() first."
            )
            call.report("note", "range", message, hint)
    if not in_use and call.arch.vector.zero_mask_is_error:
        message = f"{call.name}'s mask selects no lane, which {call.arch.name}'s checker refuses."
        call.report("error", "range", message, "Skip the call when there is nothing to do.")
    return in_use


SET_VECTOR_MASK = Signature("SetVectorMask", "({mask})")
SET_MASK_COUNT = Signature("SetMaskCount", "()")
SET_MASK_NORM = Signature("SetMaskNorm", "()")
RESET_MASK = Signature("ResetMask", "()")
SET_DEQ_SCALE = Signature("SetDeqScale", "({scale})")


def setting(arch: Arch, signature: Signature, **params: Any) -> Call:
    """A call that changes a register of the vector unit, and moves no bytes."""
    return Call(arch, signature, "V", **params)
