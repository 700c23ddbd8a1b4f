"""The attributes of a reorder that are out of the ordinary, as oneDNN 3.1 treats them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from explorer.engine.dtypes import DType
from explorer.errors import ExplorerError
from explorer.kernels.quantized import masks
from explorer.kernels.quantized.attributes import Scale, ZeroPoint
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.messages import tr
from explorer.trace.findings import Finding


def within_axes(scale: Scale, axes: int) -> Scale:
    """The bits of a mask past the last axis are ignored."""
    return replace(scale, mask=scale.mask % (1 << axes))


def over_adjacent_axes(
    m: AnnotatedMachine, arg: str, scale: Scale, shape: tuple[int, ...]
) -> Scale:
    """The same scales, repeated along any axis that the mask skips between two that it picks."""
    if scale.mask in masks.adjacent_masks(len(shape)):
        return scale
    picked, needed = masks.axes_of(scale.mask), masks.channels(scale.mask, shape)
    if (values := scale.checked(arg)).size < needed:
        raise ExplorerError(
            tr(
                "The {arg} scale has {count:,} values, but its mask asks for {needed:,}. oneDNN "
                "would read past the end.",
                arg=arg,
                count=values.size,
                needed=needed,
            )
        )
    if arg == "dst":
        m.report(_skipped_axis_warning(scale.mask))
    spanned = range(picked[0], picked[-1] + 1)
    sparse = values[:needed].reshape([shape[axis] if axis in picked else 1 for axis in spanned])
    m.host_work.append(tr("the {arg} scales were repeated along the skipped axes", arg=arg))
    dense = np.broadcast_to(sparse, [shape[axis] for axis in spanned])
    return Scale(dense.ravel(), sum(1 << axis for axis in spanned))


def _skipped_axis_warning(mask: int) -> Finding:
    message = tr(
        "The dst scale's mask {mask} skips an axis. oneDNN 3.1 accepts it, but its result is then "
        "wrong; this one follows the formula.",
        mask=mask,
    )
    hint = tr("Repeat the scales along that axis, and add it to the mask.")
    return Finding("scale", "warning", message, hint)


def zero_point_findings(
    zero_points: Mapping[str, ZeroPoint], types: Mapping[str, DType]
) -> list[Finding]:
    hint = tr("A zero point belongs to the integer side: dst to quantize, src to dequantize.")
    return [
        Finding("dtype", "warning", _zero_point_message(arg, types[arg]), hint)
        for arg in zero_points
        if types[arg].kind not in "iu"
    ]


def _zero_point_message(arg: str, dtype: DType) -> str:
    return tr(
        "{arg} is {type} and has a zero point, for which oneDNN 3.1 returns unimplemented.",
        arg=arg,
        type=dtype.name,
    )
