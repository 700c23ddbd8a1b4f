"""oneDNN's reorder, which quantizes and dequantizes. Each step is rounded to float32.

dst = store((src − src zero point) × src scale × (1 ÷ dst scale) + dst zero point)
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, DType, as_elements, element_type
from explorer.engine.tensor import Tensor
from explorer.hardware.lookup import ArchName
from explorer.kernels.quantized import casts, macros, masks
from explorer.kernels.quantized.attributes import Refusal, Scale, ZeroPoint, declared
from explorer.kernels.quantized.channels import Channels
from explorer.kernels.quantized.limits import check_size, check_tile_count
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.reorder_attributes import (
    over_adjacent_axes,
    within_axes,
    zero_point_findings,
)
from explorer.kernels.quantized.reorder_plan import Plan, plan_reorder
from explorer.kernels.quantized.repeat import repeated
from explorer.kernels.quantized.run import QuantizedRun, described
from explorer.kernels.quantized.tiles import Tile
from explorer.kernels.quantized.workspace import Workspace
from explorer.messages import tr
from explorer.text import listed

ARGS = ("src", "dst")
_MULTIPLYING = {
    "src": tr("Multiply by the {arg} scale", arg="src"),
    "dst": tr("Multiply by 1 ÷ the dst scale"),
    "both": tr("Multiply by the src scale ÷ the dst scale"),
}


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
    _check(values, target, scale, zero_point)
    scale = {arg: within_axes(each, values.ndim) for arg, each in scale.items()}
    m = AnnotatedMachine(arch, strict)
    for arg, each in scale.items():
        m.report(*masks.findings(arg, each, each.checked(arg), values.shape))
    m.report(*zero_point_findings(zero_point, {"src": values.dtype, "dst": target}))
    scale = {arg: over_adjacent_axes(m, arg, each, values.shape) for arg, each in scale.items()}
    mask = max((each.mask for each in scale.values()), default=0)
    element_bytes = casts.bytes_per_element(values.dtype, target)
    plan = plan_reorder(m.arch, values.shape, mask, element_bytes, tile)
    check_tile_count(plan.tile_count)
    source, result = m.gm("src", values), m.gm("dst", shape=values.shape, dtype=target)
    _kernel(Workspace(m, *plan.tile), result, source, plan, scale, zero_point)
    title = tr(
        "Reorder of {src} to {dtype}", src=described(values.shape, values.dtype), dtype=target.name
    )
    return m.finish(title, result, plan.tile)


def _kernel(
    ub: Workspace,
    result: Tensor,
    source: Tensor,
    plan: Plan,
    scales: dict[str, Scale],
    zero_points: dict[str, ZeroPoint],
) -> None:
    m, factors, zero = ub.m, {}, {}
    for arg in ARGS:
        factors[arg] = _fetch_scales(ub, arg, scales.get(arg), source.shape, plan)
        m.annotate(tr("Fetch the {arg} zero point", arg=arg))
        zero[arg] = np.float32(macros.zero_point_value(m, arg, zero_points.get(arg)))
    if _joins_scales(source, result, scales, zero_points):
        m.annotate(tr("Multiply the two scales"))
        factors = {"both": factors["src"].times(factors["dst"])}
    loaded = ub.tensor("v" if source.dtype.name == "float32" else "in", source.dtype)
    for start, tile in _tiles(plan, source.size):
        m.annotate(tr("Load"))
        ub.load(loaded, source[start], plan.columns, tile)
        work = casts.to_float32(ub, loaded, tile)
        if zero["src"]:
            m.annotate(tr("Subtract the src zero point"))
            m.adds(work, work, -zero["src"], ub.count(tile))
        for arg, factor in factors.items():
            m.annotate(_MULTIPLYING[arg])
            factor.apply(m.mul, work, tile)
        m.annotate(tr("Add the dst zero point"))
        m.adds(work, work, zero["dst"], ub.count(tile))
        out = casts.from_float32(ub, work, result.dtype, tile)
        m.annotate(tr("Store"))
        ub.store(result[start], plan.columns, out, tile)


def _joins_scales(
    source: Tensor, result: Tensor, scales: dict[str, Scale], zero_points: dict[str, ZeroPoint]
) -> bool:
    """From float32 to float32, oneDNN makes one factor of two common scales, and so rounds once."""
    has_two_common = [scale.mask for scale in scales.values()] == [0, 0]
    return has_two_common and not zero_points and source.dtype == result.dtype == np.float32


def _fetch_scales(
    ub: Workspace, arg: str, scale: Scale | None, shape: tuple[int, ...], plan: Plan
) -> Channels:
    ub.m.annotate(tr("Fetch the {arg} scale", arg=arg))
    pointer = macros.arg_scales_buffer(ub.m, arg, scale)
    if scale is None or masks.channels(scale.mask, shape) == 1:
        return Channels(ub, pointer, "all")
    if plan.repetition:
        ub.m.annotate(tr("Repeat the {arg} scales, so that each element has its own", arg=arg))
        pointer = repeated(ub.m, pointer, *plan.repetition)
    # The macro inverts only a lone value, so reorder inverts per-axis scales itself.
    return Channels(ub, pointer, plan.along, inverted=arg == "dst")


def _tiles(plan: Plan, size: int) -> Iterator[tuple[int, Tile]]:
    """Where each matrix starts, and a tile of it. Tiles that need the same scales come together."""
    for tile in Tile(0, 0, plan.rows, plan.columns).split(*plan.tile):
        for start in range(0, size, plan.rows * plan.columns):
            # Only the last row of a flat plan is ever cut short.
            yield start, tile._replace(columns=min(tile.columns, size - start))


def _source(src: ArrayLike) -> Array:
    if isinstance(src, np.ndarray):
        check_size("src", src.shape)
        return as_elements("src", np.atleast_1d(src))
    values = np.atleast_1d(as_elements("src", src, DTYPES["float32"]))
    check_size("src", values.shape)
    return values


def _check(
    values: Array, target: DType, scales: dict[str, Scale], zero_points: dict[str, ZeroPoint]
) -> None:
    """Refuse what oneDNN refuses, in its order."""
    for arg, dtype in zip(ARGS, (values.dtype, target), strict=True):
        if dtype.name not in casts.TYPES:
            raise Refusal(
                "unimplemented",
                tr(
                    "reorder takes no {dtype} {arg}, only {types}. Use .astype().",
                    dtype=dtype.name,
                    arg=arg,
                    types=listed(casts.TYPES),
                ),
            )
    for arg, scale in scales.items():
        scale.checked(arg)
    for arg, zero_point in zero_points.items():
        zero_point.checked(arg, single=True)
    per_axis = {scale.mask for scale in scales.values()} - {0}
    if len(per_axis) > 1:
        raise Refusal(
            "invalid_arguments",
            tr(
                "the src scale has the mask {src_mask} and the dst scale {dst_mask}, but two masks "
                "that are not 0 must be equal.",
                src_mask=scales["src"].mask,
                dst_mask=scales["dst"].mask,
            ),
        )
