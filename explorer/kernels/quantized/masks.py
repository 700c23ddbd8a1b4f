"""What a mask asks for, and whether the buffer supplied is that.

oneDNN's macros go by the length of the buffer, but its kernels index by the mask. It checks neither
against the other, so a mismatch is a wrong result with the status success.
"""

from math import prod

import numpy as np

from explorer.engine.dtypes import Array
from explorer.kernels.quantized.attributes import Attribute, Scale
from explorer.text import counted, listed
from explorer.trace.findings import Finding

STAGING_LANES = 16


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
    name, needed = f"The {arg} {attribute.noun}", channels(attribute.mask, shape)
    found = []
    if buffer.dtype != attribute.dtype:
        message = f"{name} is {buffer.dtype}. oneDNN does not check, and takes its bits for int32."
        found.append((message, "Pass int32 values."))
    elif buffer.size != needed:
        message = f"{name} has {_asks_for(attribute.mask, needed)}, but {_supply(buffer.size)}. "
        found.append(
            (message + _effect(arg, attribute, buffer, needed), _advice(buffer, needed, shape))
        )
    if isinstance(attribute, Scale):
        found += _bad_values(arg, buffer[:needed])
    return [Finding("scale", "warning", message, hint) for message, hint in found]


def _asks_for(mask: int, needed: int) -> str:
    axes = axes_of(mask)
    along = (
        f" along {'axis' if len(axes) == 1 else 'axes'} {listed(map(str, axes))}" if axes else ""
    )
    return f"the mask {mask}, which asks for {counted(needed, 'value')}{along}"


def _supply(size: int) -> str:
    return f"{size:,} {'is' if size == 1 else 'are'} supplied"


def _effect(arg: str, attribute: Attribute, buffer: Array, needed: int) -> str:
    is_scale = isinstance(attribute, Scale)
    if is_scale and arg == "dst" and needed == 1:
        return (
            f"Only a lone value is inverted, so the result is multiplied by {buffer[0]!s} instead "
            "of divided by it."
        )
    if buffer.size > needed:
        return "The rest are ignored."
    if not is_scale or buffer.size > 1:
        return "The kernel reads past the end of the buffer."
    if needed > STAGING_LANES:
        return f"The kernel reads past the {STAGING_LANES} lanes that a lone value is staged in."
    if arg == "dst":
        return "It is inverted twice, so the result is multiplied by it instead of divided."
    return f"It serves for all, but only because it is staged in {STAGING_LANES} lanes."


def _advice(buffer: Array, needed: int, shape: tuple[int, ...]) -> str:
    fitting = [mask for mask in adjacent_masks(len(shape)) if channels(mask, shape) == buffer.size]
    other = f", or use the mask {fitting[0]}, which suits the shape {shape}" if fitting else ""
    return f"Supply {counted(needed, 'value')}{other}."


def _bad_values(arg: str, scales: Array) -> list[tuple[str, str]]:
    with np.errstate(all="ignore"):
        used = np.float32(1) / scales if arg == "dst" else scales
    bad = np.flatnonzero((used == 0) | ~np.isfinite(used))
    if not bad.size:
        return []
    value, where = scales[bad[0]], f" at index {bad[0]:,}" if scales.size > 1 else ""
    more = f" (and {counted(bad.size - 1, 'other')} like it)" if bad.size > 1 else ""
    effect = "wipes its values out" if used[bad[0]] == 0 else "makes its values infinite or NaN"
    if arg == "dst":
        effect = f"has the reciprocal {used[bad[0]]!s}, and that {effect}"
    message = f"The {arg} scale is {value!s}{where}{more}, which {effect}."
    return [(message, "A row of zeros has max|x| = 0: give scales a floor, such as 1e-12.")]
