"""The macros of oneDNN 3.0 to 3.2 that fetch scales and zero points, as steps on a Machine.

Each returns what the C++ pointer would point at: the staging tensor in UB, or the caller's own
buffer in GM. None stands for an attribute that was never declared.
"""

import numpy as np

from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice
from explorer.hardware.buffers import BLOCKS_PER_REPEAT
from explorer.kernels.quantized.attributes import Kind, Refusal, Scale, ZeroPoint, as_attribute
from explorer.kernels.quantized.masks import STAGING_LANES
from explorer.kernels.rows import PER_BLOCK
from explorer.machine import Core, Machine
from explorer.messages import tr

SCALED_ARGS = ("src", "src1", "weights", "dst", "dw_weights", "dw_dst")
INVERTED_ARGS = ("dst", "dw_dst")  # dw_dst is the dst of a depthwise post-op


def arg_scales_buffer(m: Machine, arg: str, scale: Scale | None) -> Tensor:
    """DEFINE_ARG_SCALES_BUFFER. A lone value fills all 16 lanes, inverted if it is a dst's."""
    arg = choice("arg", arg, SCALED_ARGS)
    return _scales_buffer(m, arg, scale, inverted=arg in INVERTED_ARGS)


def output_scales_buffer(m: Machine, scale: Scale | None) -> Tensor:
    """DEFINE_SCALES_BUFFER, for the legacy output scales, which are never inverted."""
    return _scales_buffer(m, "output", scale, inverted=False)


def arg_scale_value(m: Machine, arg: str, scale: Scale | None) -> Tensor:
    """ASSIGN_ARG_SCALE_VALUE, of binary ops. It takes one value, and leaves it where it is."""
    arg = choice("arg", arg, SCALED_ARGS)
    scale = _checked(m, "scale", scale, Scale)
    if scale is None:
        return _staging(m, arg, 1)
    values = scale.checked(arg, single=True)
    _staging(m, arg, 0)
    return m.gm(f"{arg}_scales", values)


def zero_point_value(m: Machine, arg: str, zero_point: ZeroPoint | None) -> int:
    """DEFINE_ZERO_POINT_VALUE: one int32, copied into the scalar unit."""
    zero_point = _checked(m, "zero_point", zero_point, ZeroPoint)
    if zero_point is None:
        return 0
    return int(m.get_value(m.gm(f"{arg}_zero_point", zero_point.checked(arg, single=True)), 0))


def zero_points_buffer(m: Machine, arg: str, zero_point: ZeroPoint | None) -> Tensor:
    """DEFINE_ZERO_POINTS_BUFFER. Neither type nor shape is checked: the bytes are read as int32."""
    zero_point = _checked(m, "zero_point", zero_point, ZeroPoint)
    if zero_point is None:
        return m.gm(f"default_{arg}_zero_point", np.zeros(1, np.int32))
    supplied = zero_point.supplied(arg).reshape(-1)
    if supplied.nbytes < 4:
        raise Refusal(
            "invalid_arguments", tr("the {arg} zero point is shorter than one int32.", arg=arg)
        )
    raw = supplied.view(np.uint8)
    return m.gm(f"{arg}_zero_points", raw[: raw.size // 4 * 4].view(np.int32))


def _checked(m: object, argument: str, value: object, kind: type[Kind]) -> Kind | None:
    if not isinstance(m, Core):
        raise ExplorerError(tr("m must be a Machine, not {kind}.", kind=type(m).__name__))
    return as_attribute(argument, value, kind)


def _scales_buffer(m: Machine, arg: str, scale: Scale | None, inverted: bool) -> Tensor:
    scale = _checked(m, "scale", scale, Scale)
    if scale is None:
        return _staging(m, arg, 1)
    values = scale.checked(arg)
    staging, supplied = _staging(m, arg, 0), m.gm(f"{arg}_scales", values)
    if supplied.size > 1:
        return supplied
    fill_from_first(m, staging, supplied, inverted)
    return staging


def _staging(m: Machine, arg: str, value: float) -> Tensor:
    staging = m.alloc("UB", f"{arg}_scales_buf16", STAGING_LANES, "float32")
    m.duplicate(staging, value, STAGING_LANES)
    return staging


def fill_from_first(m: Machine, dst: Tensor, supplied: Tensor, inverted: bool = False) -> None:
    """Fill a few lanes with the first value of a buffer in GM, or with its reciprocal."""
    value = m.alloc("UB", "value", PER_BLOCK, "float32")
    blocks = m.alloc("UB", "blocks", BLOCKS_PER_REPEAT * PER_BLOCK, "float32")
    m.data_copy_pad(value, supplied, (1, 4, 0, 0))
    if inverted:
        invert(m, value, value, 1)
    m.brcb(blocks, value, 1)
    m.copy(dst, blocks, mask=dst.size, repeat=1, strides=(1, 0, 8, 8))
    m.free(blocks)
    m.free(value)


def invert(m: Machine, dst: Tensor, src: Tensor, count: int) -> None:
    """dst = 1 ÷ src. Multiplying by that later is not the same as dividing: it rounds twice."""
    ones = m.alloc("UB", "ones", PER_BLOCK, "float32")
    m.duplicate(ones, 1, PER_BLOCK)
    m.div(dst, ones, src, count, strides=(1, 0, 1, 8, 0, 8))
    m.free(ones)
