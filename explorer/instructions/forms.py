"""The forms in which a vector instruction can be called. After its operands, each takes one of:

m.div(y, x, v, 512)                                   # a count of contiguous elements
m.div(y, x, v, 64, rows, (1, 1, 0, P, P, 1))          # mask, repeat, strides
m.div(y, x, v, mask=64, repeat=rows, strides=...)     # the same; with no mask, the stored one
m.div(y, x, v, 512, strides=...)                      # counter mode
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integer
from explorer.hardware.buffers import REPEAT_BYTES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.fields import (
    Bits,
    Field,
    Struct,
    field_names,
    is_sequence,
    whole_numbers,
)
from explorer.instructions.masks import as_mask, shown
from explorer.messages import tr
from explorer.trace.plan import CoreState

COUNT, MASK = Field("count"), Field("mask")
REPEAT_TIME = Field(
    "repeatTime", Bits(8, tr("Split it into calls of at most 255 repeats, such as 240."))
)


# What followed the operands of a call: by position; as count, mask, repeat and strides; and by any
# other name.
Given = tuple[Sequence[Any], Any, Any, Any, Any, Mapping[str, Any]]


def lanes_per_repeat(tensors: Mapping[str, Tensor]) -> int:
    """The widest type decides."""
    return REPEAT_BYTES // max(tensor.dtype.itemsize for tensor in tensors.values())


def read_form(
    given: Given, tensors: Mapping[str, Tensor], struct: Struct, repeat_first: bool = False
) -> tuple[Any, ...]:
    """The count, mask, repeat and each stride, with None for what the caller left out.

    One number alone is a count. With a repeat after it, it is a mask. Then come the strides, as
    one struct or one by one.
    """
    args, count, mask, repeat, strides, others = given
    is_by_position = count is mask is repeat is strides is None and not others
    if is_by_position and len(args) == 1 and type(args[0]) is int and args[0] >= 0:
        return (args[0], None, None) + (None,) * len(struct._fields)  # the commonest, and quickest
    for name in others:
        raise ExplorerError(
            tr(
                "{name} is not an argument. Give a count, or mask=, repeat= and strides=.",
                name=name,
            )
        )
    if len(args) == 1 and not repeat_first and not is_sequence(args[0]):
        number = integer("count", args[0])
        if repeat is None or number > lanes_per_repeat(tensors):
            count, args = _once("count", number, count), ()
    if args:
        first, second = args[0], args[1] if len(args) > 1 else None
        mask = _once("mask", second if repeat_first else first, mask)
        repeat = _once("repeat", first if repeat_first else second, repeat)
    if len(args) > 2:
        strides = _once("strides", args[2] if len(args) == 3 else tuple(args[2:]), strides)
    if count is not None and mask is not None:
        raise ExplorerError(tr("Give a count or a mask, not both."))
    if count is None and mask is None and repeat is None and strides is None:
        raise ExplorerError(tr("Give a count of elements, or mask=, repeat= and strides=."))
    return (
        None if count is None else integer("count", count, least=0),
        None if mask is None else as_mask(mask),
        None if repeat is None else integer("repeat", repeat),
        *(
            [None] * len(struct._fields)
            if strides is None
            else whole_numbers("strides", strides, struct)
        ),
    )


def _once(name: str, by_position: Any, by_name: Any) -> Any:
    if by_position is not None and by_name is not None:
        raise ExplorerError(
            tr("{name} was given twice. Give a count, or mask=, repeat= and strides=.", name=name)
        )
    return by_name if by_position is None else by_position


class Form(NamedTuple):
    is_counted: bool  # whether a count was given, and nothing else
    state: CoreState  # the mask that the call works under: its own, or else the core's


def settle_form(
    plan: CheckedPlan, struct: Struct, defaults: Sequence[int], has_counted_syntax: bool = True
) -> Form:
    """Fill in the arguments that were left out, and set the mask that the call leaves behind."""
    arguments, names, before = plan.arguments, field_names(struct), plan.call.state
    count, mask = arguments["count"], arguments["mask"]
    is_counted = count is not None and arguments["repeatTime"] is arguments[names[0]] is None
    state = before if mask is None else before._replace(mask=mask)
    if count is not None:
        state = before._replace(counter=True, mask=count)
    plan.state_after = state
    if is_counted and not plan.arch.vector.count_resets_mask:
        plan.state_after = before
    elif is_counted or (count is not None and not before.counter):
        # AscendC's counted form ends by resetting the mask.
        plan.state_after = before._replace(counter=False, mask=None)

    for name, default in zip(("repeatTime", *names), (1, *defaults), strict=True):
        arguments[name] = default if arguments[name] is None else arguments[name]
    if not (is_counted and has_counted_syntax):
        plan.params.pop("count", None)
        plan.params["mask"] = "MASK_PLACEHOLDER" if count is mask is None else shown(state.mask)
        plan.params |= {name: arguments[name] for name in ("repeatTime", *names)}
    return Form(is_counted, state)
