"""What a mask asks for, and whether the buffer supplied is that.

oneDNN's macros go by the length of the buffer, but its kernels index by the mask. It checks neither
against the other, so a mismatch is a wrong result with the status success.
"""

from math import prod

import numpy as np

from explorer.engine.dtypes import Array
from explorer.kernels.quantized.attributes import Attribute, Scale
from explorer.messages import Message, sentences, tr, tr_noop, tr_plural
from explorer.text import counted, listed
from explorer.trace.findings import Finding

STAGING_LANES = 16
# By whether the scale is inverted, and whether the factor is then 0.
_BAD_SCALE = {
    (False, True): tr_noop("The {arg} scale is {value}, which wipes its values out."),
    (False, False): tr_noop("The {arg} scale is {value}, which makes its values infinite or NaN."),
    (True, True): tr_noop(
        "The {arg} scale is {value}, which has the reciprocal {reciprocal}, and that wipes its "
        "values out."
    ),
    (True, False): tr_noop(
        "The {arg} scale is {value}, which has the reciprocal {reciprocal}, and that makes its "
        "values infinite or NaN."
    ),
}


def axes_of(mask: int) -> list[int]:
    return [axis for axis in range(mask.bit_length()) if mask >> axis & 1]


def channels(mask: int, shape: tuple[int, ...]) -> int:
    """How many values a mask asks for."""
    return prod(shape[axis] for axis in axes_of(mask))


def adjacent_masks(axes: int) -> list[int]:
    """0, and every mask whose axes follow one another."""
    spans = ((first, stop) for stop in range(axes + 1) for first in range(stop))
    return [0, *((1 << stop) - (1 << first) for first, stop in spans)]


def findings(
    arg: str, attribute: Attribute, buffer: Array, shape: tuple[int, ...]
) -> list[Finding]:
    """The `scale` warnings for one attribute of a tensor of this shape."""
    name, needed = attribute.name(arg), channels(attribute.mask, shape)
    found: list[tuple[str, str]] = []
    if buffer.dtype != attribute.dtype:
        message = tr(
            "The {name} is {dtype}. oneDNN does not check, and takes its bits for int32.",
            name=name,
            dtype=buffer.dtype,
        )
        found.append((message, tr("Pass int32 values.")))
    elif buffer.size != needed:
        mismatch = _mismatch(name, attribute.mask, needed, buffer.size)
        effect = _effect(arg, attribute, buffer, needed)
        found.append((sentences(mismatch, effect), _advice(buffer, needed, shape)))
    if isinstance(attribute, Scale):
        found += _bad_values(arg, buffer[:needed])
    return [Finding("scale", "warning", message, hint) for message, hint in found]


def _mismatch(name: str, mask: int, needed: int, supplied: int) -> str:
    values = counted(needed, "value")
    if axes := axes_of(mask):
        values = tr_plural(
            "{values} along axis {axes}",
            "{values} along axes {axes}",
            len(axes),
            values=values,
            axes=listed(map(str, axes)),
        )
    return tr_plural(
        "The {name} has the mask {mask}, which asks for {values}, but {count:,} is supplied.",
        "The {name} has the mask {mask}, which asks for {values}, but {count:,} are supplied.",
        supplied,
        name=name,
        mask=mask,
        values=values,
    )


def _effect(arg: str, attribute: Attribute, buffer: Array, needed: int) -> str:
    is_scale = isinstance(attribute, Scale)
    if is_scale and arg == "dst" and needed == 1:
        return tr(
            "Only a lone value is inverted, so the result is multiplied by {value} instead of "
            "divided by it.",
            value=str(buffer[0]),
        )
    if buffer.size > needed:
        return tr("The rest are ignored.")
    if not is_scale or buffer.size > 1:
        return tr("The kernel reads past the end of the buffer.")
    if needed > STAGING_LANES:
        return tr(
            "The kernel reads past the {lanes} lanes that a lone value is staged in.",
            lanes=STAGING_LANES,
        )
    if arg == "dst":
        return tr("It is inverted twice, so the result is multiplied by it instead of divided.")
    return tr(
        "It serves for all, but only because it is staged in {lanes} lanes.", lanes=STAGING_LANES
    )


def _advice(buffer: Array, needed: int, shape: tuple[int, ...]) -> str:
    fitting = [mask for mask in adjacent_masks(len(shape)) if channels(mask, shape) == buffer.size]
    values = counted(needed, "value")
    if fitting:
        return tr(
            "Supply {values}, or use the mask {mask}, which suits the shape {shape}.",
            values=values,
            mask=fitting[0],
            shape=shape,
        )
    return tr("Supply {values}.", values=values)


def _bad_values(arg: str, scales: Array) -> list[tuple[str, str]]:
    with np.errstate(all="ignore"):
        used = np.float32(1) / scales if arg == "dst" else scales
    bad = np.flatnonzero((used == 0) | ~np.isfinite(used))
    if not bad.size:
        return []
    value = str(scales[bad[0]])
    if scales.size > 1:
        value = tr("{value} at index {index:,}", value=value, index=bad[0])
    if bad.size > 1:
        value = tr_plural(
            "{value} (and {count:,} other like it)",
            "{value} (and {count:,} others like it)",
            bad.size - 1,
            value=value,
        )
    wording = _BAD_SCALE[arg == "dst", bool(used[bad[0]] == 0)]
    message = Message(wording, {"arg": arg, "value": value, "reciprocal": str(used[bad[0]])})
    return [(message, tr("A row of zeros has max|x| = 0: give scales a floor, such as 1e-12."))]
