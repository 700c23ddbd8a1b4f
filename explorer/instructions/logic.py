"""Logic on the bits of each lane, and shifts."""

from functools import partial
from typing import Any

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.operations import Lanewise
from explorer.engine.tensor import Tensor
from explorer.errors import integer, switch
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form
from explorer.instructions.lanewise import binary, has_suitable_operands, unary
from explorer.instructions.params import UnaryRepeatParams
from explorer.instructions.repeats import Lanes
from explorer.messages import tr, tr_noop

INTEGERS = tuple(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u"))
_LEFT = tr_noop("{first}, shifted left, goes to {place}")
_RIGHT = tr_noop("{first}, shifted right, goes to {place}")


def _inverted(lanes: Array) -> Array:
    """A5 inverts the bits of floats too."""
    return (~lanes.view(f"u{lanes.itemsize}")).view(lanes.dtype)


def _shifted_left(lanes: Array, bits: int) -> Array:
    """As the manual has it, a signed number keeps its sign, and loses the bits after it."""
    width = 8 * lanes.itemsize
    shifted = lanes << bits if bits < width else np.zeros_like(lanes)
    if lanes.dtype.kind == "u" or bits > width:
        return shifted
    return np.asarray(shifted & np.iinfo(lanes.dtype).max | lanes & np.iinfo(lanes.dtype).min)


def _shifted_right(lanes: Array, bits: int, rounds: bool) -> Array:
    """Rounding adds the last bit that was shifted out, and only to a signed number."""
    width = 8 * lanes.itemsize
    shifted = lanes >> min(bits, width)
    if rounds and bits and lanes.dtype.kind == "i":
        shifted += lanes >> min(bits - 1, width) & 1
    return shifted


def _shift(plan: CheckedPlan) -> None:
    lanes, bits = Lanes(plan, UnaryRepeatParams), plan.arguments["scalarValue"]
    rounds = plan.arguments.get("roundEn")
    if not rounds:
        plan.params.pop("roundEn", None)
    if not (has_suitable_operands(plan, INTEGERS) and _can_shift(plan, bits, bool(rounds))):
        return
    if rounds is None:
        lanes.add_moves(Lanewise(_LEFT, function=partial(_shifted_left, bits=bits)))
    else:
        lanes.add_moves(
            Lanewise(_RIGHT, function=partial(_shifted_right, bits=bits, rounds=rounds))
        )


def _can_shift(plan: CheckedPlan, bits: int, rounds: bool) -> bool:
    width, arch = 8 * plan.operands["dst"].dtype.itemsize, plan.arch.name
    if bits < 0 or (bits > width and arch != "A5"):
        message = tr(
            "{name} shifts by {bits:,} bits, but it takes 0 to {width}.",
            name=plan.name,
            bits=bits,
            width=width,
        )
        plan.report("error", "range", message, tr("Keep the shift in that range."))
        return False
    if rounds and arch in ("A5", "Ascend310B"):
        message = tr("ShiftRight on {arch} cannot round.", arch=arch)
        plan.report("error", "unsupported", message, tr("Add half of the divisor first."))
        return False
    return True


_SHIFT = (
    "dst",
    "src",
    Field("scalarValue"),
    COUNT,
    MASK,
    REPEAT_TIME,
    fields_of(UnaryRepeatParams),
)
SHIFT_LEFT = Definition("ShiftLeft", "V", _SHIFT, _shift, uses_state=True)
SHIFT_RIGHT = Definition("ShiftRight", "V", (*_SHIFT, Field("roundEn")), _shift, uses_state=True)


class Logic(Family):
    # Python keeps `and`, `or` and `not` for itself.
    and_ = binary(
        "And", np.bitwise_and, tr_noop("{first} AND {second} goes to {place}"), INTEGERS, False
    )
    or_ = binary(
        "Or", np.bitwise_or, tr_noop("{first} OR {second} goes to {place}"), INTEGERS, False
    )
    not_ = unary("Not", _inverted, tr_noop("{first}, with every bit flipped, goes to {place}"))

    def shift_left(
        self,
        dst: Tensor,
        src: Tensor,
        scalar: int,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """Shift by `scalar` bits; a signed number keeps its sign. The rest is as for `adds`."""
        tensors = self._operands(dst=dst, src=src)
        form = read_form((args, count, mask, repeat, strides, others), tensors, UnaryRepeatParams)
        self._issue(SHIFT_LEFT, tensors, (integer("scalar", scalar), *form))

    def shift_right(
        self,
        dst: Tensor,
        src: Tensor,
        scalar: int,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        round_en: bool = False,
        **others: Any,
    ) -> None:
        """As `shift_left`. With `round_en`, a signed number is rounded half up, and not down."""
        if args and type(args[-1]) is bool:
            args, round_en = args[:-1], args[-1]
        tensors = self._operands(dst=dst, src=src)
        form = read_form((args, count, mask, repeat, strides, others), tensors, UnaryRepeatParams)
        arguments = (integer("scalar", scalar), *form, switch("round_en", round_en))
        self._issue(SHIFT_RIGHT, tensors, arguments)
