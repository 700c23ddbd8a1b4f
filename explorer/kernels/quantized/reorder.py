"""oneDNN's reorder, which quantizes and dequantizes. Each step is rounded to float32.

dst = store((src − src zero point) × src scale × (1 ÷ dst scale) + dst zero point)
"""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, DType, as_elements, element_type
from explorer.engine.tensor import Tensor
from explorer.errors import integer, integers
from explorer.hardware.arch import Arch
from explorer.hardware.lookup import ArchName
from explorer.kernels.quantized import casts, macros, masks
from explorer.kernels.quantized.attributes import Refusal, Scale, ZeroPoint, declared
from explorer.kernels.quantized.channels import Along, Channels
from explorer.kernels.quantized.limits import check_size, check_tile_count
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.run import QuantizedRun, described
from explorer.kernels.quantized.tiles import Tile, fit_tile
from explorer.kernels.quantized.workspace import Workspace
from explorer.text import listed

ARGS = ("src", "dst")


class Matrices(NamedTuple):
    """A tensor as a pile of matrices, such that the scales run along one side of each."""

    layers: int
    rows: int
    columns: int
    along: Along


def reorder(
    src: ArrayLike,
    dtype: object,
    arch: ArchName = "A2A3",
    *,
    scales: Mapping[str, Any] | None = None,
    zero_points: Mapping[str, Any] | None = None,
    tile: tuple[int, int] | None = None,
    strict: bool = True,
) -> QuantizedRun:
    """`src` as another type. Scales and zero points of "dst" quantize, and of "src" dequantize.

    `tile` is the rows and columns that are in UB at a time; by default, as many as fit.
    """
    values, target = _source(src), element_type(dtype)
    scale = declared("scales", scales, Scale, ARGS)
    zero_point = declared("zero_points", zero_points, ZeroPoint, ARGS)
    mask = _check(values, target, scale, zero_point)
    m, matrices = (
        AnnotatedMachine(arch, strict),
        _matrices(values.shape, mask, flatten=tile is None),
    )
    for arg, each in scale.items():
        m.report(*masks.findings(arg, each, each.checked(arg), values.shape))
    size = _tile_size(m.arch, matrices, casts.bytes_per_element(values.dtype, target), tile)
    source, result = m.gm("src", values), m.gm("dst", shape=values.shape, dtype=target)
    _kernel(Workspace(m, *size), result, source, matrices, size, scale, zero_point)
    return m.finish(
        f"Reorder of {described(values.shape, values.dtype)} to {target.name}", result, size
    )


def _tile_size(
    arch: Arch, matrices: Matrices, element_bytes: int, by_hand: object
) -> tuple[int, int]:
    if by_hand is None:
        size = fit_tile(
            arch, matrices.rows, matrices.columns, element_bytes, matrices.along == "all"
        )
    else:
        sides = integers("tile", by_hand, ("rows", "columns"))
        rows, columns = (integer(name, side, least=1) for name, side in sides.items())
        size = min(rows, matrices.rows), min(columns, matrices.columns)
    check_tile_count(matrices.layers * Tile(0, 0, matrices.rows, matrices.columns).pieces(*size))
    return size


def _kernel(
    ub: Workspace,
    result: Tensor,
    source: Tensor,
    matrices: Matrices,
    size: tuple[int, int],
    scales: dict[str, Scale],
    zero_points: dict[str, ZeroPoint],
) -> None:
    m, factors, zero = ub.m, {}, {}
    for arg in ARGS:
        m.annotate(f"Fetch the {arg} scale")
        pointer = macros.arg_scales_buffer(m, arg, scales.get(arg))
        is_per_axis = arg in scales and masks.channels(scales[arg].mask, source.shape) > 1
        # The macro inverts only a lone value, so reorder inverts per-axis scales itself.
        along = matrices.along if is_per_axis else "all"
        factors[arg] = Channels(ub, pointer, along, inverted=is_per_axis and arg == "dst")
        m.annotate(f"Fetch the {arg} zero point")
        zero[arg] = np.float32(macros.zero_point_value(m, arg, zero_points.get(arg)))
    loaded = ub.tensor("v" if source.dtype.name == "float32" else "in", source.dtype)
    for tile in Tile(0, 0, matrices.rows, matrices.columns).split(*size):
        for start in range(0, source.size, matrices.rows * matrices.columns):
            m.annotate("Load")
            ub.load(loaded, source[start], matrices.columns, tile)
            work = casts.to_float32(ub, loaded, tile)
            if zero["src"]:
                m.annotate("Subtract the src zero point")
                m.adds(work, work, -zero["src"], ub.count(tile))
            m.annotate("Multiply by the src scale")
            factors["src"].apply(m.mul, work, tile)
            m.annotate("Multiply by 1 ÷ the dst scale")
            factors["dst"].apply(m.mul, work, tile)
            m.annotate("Add the dst zero point")
            m.adds(work, work, zero["dst"], ub.count(tile))
            out = casts.from_float32(ub, work, result.dtype, tile)
            m.annotate("Store")
            ub.store(result[start], matrices.columns, out, tile)


def _source(src: ArrayLike) -> Array:
    if isinstance(src, np.ndarray):
        check_size("src", src.shape)
        return as_elements("src", np.atleast_1d(src))
    values = np.atleast_1d(as_elements("src", src, DTYPES["float32"]))
    check_size("src", values.shape)
    return values


def _check(
    values: Array, target: DType, scales: dict[str, Scale], zero_points: dict[str, ZeroPoint]
) -> int:
    """Refuse what oneDNN refuses, in its order. The result is the one mask that is not 0, or 0."""
    for arg, dtype in zip(ARGS, (values.dtype, target), strict=True):
        if dtype.name not in casts.TYPES:
            raise Refusal(
                "unimplemented",
                f"reorder takes no {dtype.name} {arg}, only {listed(casts.TYPES)}. Use .astype().",
            )
    for arg, scale in scales.items():
        if scale.mask not in masks.adjacent_masks(values.ndim):
            raise Refusal(
                "unimplemented",
                f"the {arg} scale has the mask {scale.mask}, but a mask picks adjacent axes, and "
                f"src has the shape {values.shape}. Bit i picks axis i.",
            )
    for arg, scale in scales.items():
        scale.checked(arg)
    for arg, zero_point in zero_points.items():
        zero_point.checked(arg, single=True)
    per_axis = {scale.mask for scale in scales.values()} - {0}
    if len(per_axis) > 1:
        raise Refusal(
            "invalid_arguments",
            f"the src scale has the mask {scales['src'].mask} and the dst scale "
            f"{scales['dst'].mask}, but two masks that are not 0 must be equal.",
        )
    return per_axis.pop() if per_axis else 0


def _matrices(shape: tuple[int, ...], mask: int, flatten: bool) -> Matrices:
    count = masks.channels(mask, shape)
    if count == 1:
        rows = 1 if flatten else prod(shape[:-1])
        return Matrices(1, rows, prod(shape) // rows, "all")
    axes = masks.axes_of(mask)
    before, after = prod(shape[: axes[0]]), prod(shape[axes[-1] + 1 :])
    if axes[-1] == len(shape) - 1 or (after == 1 and before > 1):
        return Matrices(1, before, count, "columns")
    return Matrices(before, count, after, "rows")
