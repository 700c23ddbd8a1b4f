"""Vector instructions that work lane by lane: arithmetic, Duplicate, Copy and Cast."""

import re
from functools import cache, partial
from typing import Any

import numpy as np

from explorer.engine.dtypes import as_scalar, type_name
from explorer.engine.moves import Operation
from explorer.engine.operations import Fill, Lanewise
from explorer.engine.rounding import convert
from explorer.engine.tensor import Tensor
from explorer.errors import choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import BRCB_ALL
from explorer.hardware.vector import NEVER_CAST, ROUND_MODES
from explorer.instructions.call import Call
from explorer.instructions.masks import Form, MaskRegister, Stretch, element_count, repeat_time
from explorer.instructions.repeats import BINARY, UNARY, Strides, lanewise_call
from explorer.text import listed

DUPLICATE = Strides(("dstBlockStride", "dstRepeatStride"), 16, 8)
COPY = Strides(("dstStride", "srcStride", "dstRepeatSize", "srcRepeatSize"), 16, 12)
MAX_LANES_PER_REPEAT = 2**22

REAL_TYPES = ("float16", "bfloat16", "float32")
_NEEDS_REAL_TYPE = ("Div", "Exp", "Sqrt")
_FORMULAS: dict[str, tuple[np.ufunc, str]] = {
    "Add": (np.add, "{0} + {1}"),
    "Sub": (np.subtract, "{0} − {1}"),
    "Mul": (np.multiply, "{0} × {1}"),
    "Div": (np.divide, "{0} ÷ {1}"),
    "Max": (np.maximum, "the larger of {0} and {1}"),
    "Min": (np.minimum, "the smaller of {0} and {1}"),
    "Abs": (np.absolute, "the absolute value of {0}"),
    "Exp": (np.exp, "exp of {0}"),
    "Sqrt": (np.sqrt, "the square root of {0}"),
}
_COPY = Operation()


@cache
def _operation(name: str) -> Lanewise:
    function, formula = _FORMULAS[name]
    return Lanewise(formula + " goes to {place}", function=function)


def arithmetic(
    arch: Arch, name: str, tensors: dict[str, Tensor], form: Form, register: MaskRegister
) -> Call:
    """An instruction on one source or two."""
    struct = BINARY if len(tensors) == 3 else UNARY
    lanes = lanewise_call(arch, name, tensors, {}, struct, form, register)
    if lanes.accepts(name, REAL_TYPES if name in _NEEDS_REAL_TYPE else BRCB_ALL):
        lanes.plan(_operation(name))
    return lanes.call


def with_scalar(
    arch: Arch,
    name: str,
    tensors: dict[str, Tensor],
    scalar: Any,
    form: Form,
    register: MaskRegister,
) -> Call:
    """Adds or Muls. As in AscendC, the scalar is first rounded to the tensors' type."""
    value = as_scalar("scalar", scalar, tensors["dst"].dtype)
    lanes = lanewise_call(arch, name, tensors, {"scalar": value}, UNARY, form, register)
    if lanes.accepts(name, BRCB_ALL):
        function, formula = _FORMULAS[name.removesuffix("s")]
        phrase = formula.replace("{1}", str(value)) + " goes to {place}"
        lanes.plan(Lanewise(phrase, function=partial(function, value)))
    return lanes.call


def duplicate(arch: Arch, dst: Tensor, scalar: Any, form: Form, register: MaskRegister) -> Call:
    value = as_scalar("scalar", scalar, dst.dtype)
    lanes = lanewise_call(
        arch, "Duplicate", {"dst": dst}, {"scalar": value}, DUPLICATE, form, register
    )
    if lanes.accepts("Duplicate", BRCB_ALL):
        lanes.plan(Fill(f"{value!s} fills {{place}}, {{count}} times", element=value.tobytes()))
    return lanes.call


def copy(arch: Arch, tensors: dict[str, Tensor], form: Form, register: MaskRegister) -> Call:
    lanes = lanewise_call(arch, "Copy", tensors, {}, COPY, form, register)
    call = lanes.call
    if form.is_counted and not arch.vector.copy_has_count_form:
        message = f"Copy takes a bare count only on A5, not on {arch.name}."
        call.report("error", "unsupported", message, "Add repeat= and strides=, or use data_copy.")
    elif lanes.accepts("Copy", BRCB_ALL):
        if lanes.state.counter and not form.is_counted:
            # Copy's counter mode is the odd one out: the count is per repeat, and repeatTime holds.
            count = integer("count", element_count(lanes.state), most=MAX_LANES_PER_REPEAT)
            repeats = repeat_time(call)
            parts = [Stretch(0, repeats, (1 << count) - 1)] if count and repeats else []
            lanes.plan_over(_COPY, count, parts)
        else:
            lanes.plan(_COPY)
    return call


def cast(
    arch: Arch,
    tensors: dict[str, Tensor],
    round_mode: str,
    deq_scale: float | None,
    form: Form,
    register: MaskRegister,
) -> Call:
    spelled = re.sub(r"(?i)^.*cast[_ ]?", "", str(round_mode))
    mode = choice("round_mode", spelled, ROUND_MODES)
    lanes = lanewise_call(
        arch, "Cast", tensors, {"roundMode": f"CAST_{mode}"}, UNARY, form, register
    )
    call, dtype = lanes.call, tensors["dst"].dtype
    pair, scale = (type_name(tensors["src"].dtype), type_name(dtype)), 1.0
    if not (call.in_ub(**tensors) and _can_cast(call, pair, mode)):
        return call
    if pair == ("int32", "float16"):
        mode, scale = "RINT", 1.0 if deq_scale is None else deq_scale
        if deq_scale is None:
            message = (
                "Cast from int32 to float16 multiplies by a scale, and none was set; 1 is used."
            )
            call.report("note", "unconfirmed", message, "Call set_deq_scale(1) first.")
    phrase = f"{{0}}, as {pair[1]}, goes to {{place}}"
    lanes.plan(Lanewise(phrase, function=partial(convert, dtype=dtype, mode=mode, scale=scale)))
    return call


def _can_cast(call: Call, pair: tuple[str, str], mode: str) -> bool:
    arch, (source, target) = call.arch, pair
    modes = arch.vector.casts.get(pair)
    what = f"Cast from {source} to {target}"
    if pair in NEVER_CAST and arch.vector.casts:
        message = f"{arch.name} has no {what}."
        call.report("error", "dtype", message, "Go by way of float16, in two casts.")
    elif modes is None and (source.endswith("64") or not set(pair) <= set(BRCB_ALL)):
        message = f"{what} is not simulated."
        call.report("error", "dtype", message, "Sources of up to 32 bits are, apart from float8.")
    elif modes is None:
        call.unconfirmed(f"No source was found for {what} on {arch.name}.")
        return True
    elif mode not in modes:
        message = f"{what} on {arch.name} does not take the round mode {mode}."
        call.report("error", "unsupported", message, f"Use {listed(modes, 'or')}.")
    return mode in (modes or ())
