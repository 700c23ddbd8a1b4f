"""MX: fp8 data, with one power of two for every 32 elements along K."""

from collections.abc import Mapping
from typing import NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, as_elements, element_type
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.cube import (
    FRACTAL_ROWS,
    MX_GROUP,
    MX_K_MULTIPLE,
    MX_SCALE_TYPE,
    MX_TYPES,
)
from explorer.hardware.lookup import ArchName
from explorer.instructions.cube.mmad import why_no_mx
from explorer.kernels.quantized.cube import Cube, padded
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.problem import bias_row, check_shapes
from explorer.kernels.quantized.run import QuantizedRun, described
from explorer.kernels.quantized.tiling import Extras, Sizes, choose_tile
from explorer.messages import tr
from explorer.text import listed
from explorer.trace.findings import Finding

EXPONENT_BIAS, NAN_EXPONENT = 127, 255


class MxMatrix(NamedTuple):
    """Each value is `data` × 2^(e − 127), where e is its group's byte in `scales`."""

    data: Array
    scales: Array


def mx_quantize(x: ArrayLike, axis: int, dtype: object = "float8_e4m3fn") -> MxMatrix:
    """An input for `mx_matmul`, made in NumPy: `axis` is K, so 1 for src and 0 for weights."""
    values, kind = as_elements("x", x, DTYPES["float32"]), element_type(dtype)
    axis = integer("axis", axis, 0, 1)
    form = ml_dtypes.finfo(DTYPES[choice("dtype", kind, MX_TYPES)])
    if values.ndim != 2 or not values.size or values.shape[axis] % MX_GROUP:
        raise ExplorerError(
            tr(
                "x must be 2-D, with a multiple of {group} along axis {axis}, not {shape}.",
                group=MX_GROUP,
                axis=axis,
                shape=values.shape,
            )
        )
    rows = values if axis else values.T
    groups = rows.reshape(len(rows), -1, MX_GROUP)
    largest = np.abs(groups).max(axis=2, keepdims=True)
    # The group's largest value lands among the type's largest exponent.
    exponents = np.maximum((largest.view(np.int32) >> 23 & 0xFF) - (form.maxexp - 1), 0)
    exponents[np.isnan(largest)] = NAN_EXPONENT
    scaled = np.ldexp(groups.astype(np.float64), EXPONENT_BIAS - exponents)
    data = scaled.clip(float(form.min), float(form.max)).astype(kind).reshape(rows.shape)
    scales = exponents[..., 0].astype(np.uint8).view(MX_SCALE_TYPE)
    return MxMatrix(data, scales) if axis else MxMatrix(data.T, scales.T)


def mx_matmul(
    src: tuple[ArrayLike, ArrayLike],
    weights: tuple[ArrayLike, ArrayLike],
    arch: ArchName = "A5",
    *,
    bias: ArrayLike | None = None,
    tile: tuple[int, int, int] | Mapping[str, int] | None = None,
    strict: bool = True,
) -> QuantizedRun:
    """`src` [M, K] times `weights` [K, N], as float32. Each is a pair of fp8 data and e8m0 scales,
    as from `mx_quantize`; the scales are [M, K ÷ 32] and [K ÷ 32, N]."""
    a, b = _operand("src", src, 1), _operand("weights", weights, 0)
    check_shapes(a.data, b.data)
    whole, m = Sizes(len(a.data), b.data.shape[1], len(b.data)), AnnotatedMachine(arch, strict)
    row = bias_row(bias, whole.n)
    chosen = choose_tile(m.arch, whole, Extras(bias=row is not None, mx=True), tile)
    source, result = m.gm("src", a.data), m.gm("dst", shape=whole[:2], dtype="float32")
    title = "MX " + " × ".join(described(x.data.shape, x.data.dtype) for x in (a, b))
    if not m.arch.cube.has_mx:
        m.report(Finding("unsupported", "error", *why_no_mx(m.arch)))
        return m.finish(title, result, chosen)
    for name, operand in (("src", a), ("weights", b)):
        if (operand.scales.view(np.uint8) == NAN_EXPONENT).any():
            message = tr(
                "A scale of {name} is the byte {byte}, which means NaN.",
                name=name,
                byte=NAN_EXPONENT,
            )
            m.report(
                Finding("scale", "warning", message, tr("Look for a NaN in {name}.", name=name))
            )
    scales = m.gm("src_scales", _fractals(a.scales)), m.gm("weights_scales", _fractals(b.scales.T))
    m.host_work.append(tr("the scales were arranged in fractals"))
    cube = Cube(
        m, source, b.data, chosen, None if row is None else m.gm("bias_row", padded(row)), scales
    )
    for part in cube.tiles():
        product = cube.product(part)
        m.annotate(tr("Store"))
        cube.store(result, product, part)
    return m.finish(title, result, chosen)


def _operand(name: str, pair: object, axis: int) -> MxMatrix:
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise ExplorerError(
            tr(
                "{name} must be (data, scales), such as ex.mx_quantize(x, axis={axis}).",
                name=name,
                axis=axis,
            )
        )
    data, scales = (as_elements(name, part) for part in pair)
    if data.dtype.name not in MX_TYPES or scales.dtype.name not in (MX_SCALE_TYPE, "uint8"):
        raise ExplorerError(
            tr(
                "{name} must be {types} with scales of {mx_scale_type} or their uint8 bytes, not "
                "{data_type} with {scale_type}.",
                name=name,
                types=listed(MX_TYPES, "or"),
                mx_scale_type=MX_SCALE_TYPE,
                data_type=data.dtype.name,
                scale_type=scales.dtype.name,
            )
        )
    if data.ndim != 2 or data.shape[axis] % MX_K_MULTIPLE:
        raise ExplorerError(
            tr(
                "{name} must be a matrix whose K is a multiple of {multiple}, not {shape}.",
                name=name,
                multiple=MX_K_MULTIPLE,
                shape=data.shape,
            )
        )
    wanted = tuple(size // MX_GROUP if at == axis else size for at, size in enumerate(data.shape))
    if scales.shape != wanted:
        raise ExplorerError(
            tr(
                "The scales of {name} must have the shape {wanted}, one for every {group} along "
                "axis {axis}, not {shape}.",
                name=name,
                wanted=wanted,
                group=MX_GROUP,
                axis=axis,
                shape=scales.shape,
            )
        )
    return MxMatrix(data, scales.view(MX_SCALE_TYPE))


def _fractals(scales: Array) -> Array:
    """[rows, groups] as [rows ÷ 16, groups ÷ 2, 16, 2]."""
    rows = padded(scales, fill=1)
    return rows.reshape(-1, FRACTAL_ROWS, rows.shape[1] // 2, 2).transpose(0, 2, 1, 3)
