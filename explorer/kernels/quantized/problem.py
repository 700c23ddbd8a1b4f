"""The arguments of a quantized matmul, checked as oneDNN checks them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, DType, as_elements, element_type
from explorer.errors import ExplorerError, switch
from explorer.kernels.quantized import casts, masks
from explorer.kernels.quantized.attributes import Refusal, Scale, ZeroPoint, declared
from explorer.kernels.quantized.limits import check_size
from explorer.kernels.quantized.tiling import Sizes
from explorer.messages import sentences, tr
from explorer.text import listed
from explorer.trace.findings import Finding

ARGS = ("src", "weights", "dst")
PER_COLUMN = 2
SCALE_MASKS = {"src": (0,), "weights": (0, PER_COLUMN), "dst": (0,)}
ZERO_POINT_MASKS = {"src": (0, PER_COLUMN), "weights": (0,), "dst": (0, PER_COLUMN)}
UINT8_SHIFT = 128
_FLOAT16_NOTE = Finding(
    "dtype",
    "note",
    tr("oneDNN 3.1 returns unimplemented for a float16 result. This one follows its formula."),
    tr("To compare with oneDNN, ask for float32 or bfloat16."),
)


def is_per_column(attribute: Scale | ZeroPoint | None) -> bool:
    return attribute is not None and attribute.mask == PER_COLUMN


class Problem(NamedTuple):
    src: Array
    weights: Array
    dtype: DType
    bias: Array | None
    relu: bool
    scales: dict[str, Scale]
    zero_points: dict[str, ZeroPoint]

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.src.shape[0], self.weights.shape[1], self.src.shape[1])

    def shape_of(self, arg: str) -> tuple[int, int]:
        m, n, k = self.sizes
        return {"src": (m, k), "weights": (k, n), "dst": (m, n)}[arg]

    def zero_point(self, arg: str) -> Array:
        """As the host reads it: one value, or one for each column."""
        if arg not in self.zero_points:
            return np.zeros(1, np.int64)
        needed = masks.channels(self.zero_points[arg].mask, self.shape_of(arg))
        raw = self.zero_points[arg].supplied(arg).tobytes()
        if len(raw) < 4 * needed:
            raise ExplorerError(
                tr(
                    "The {arg} zero point has {nbytes:,} bytes, but its mask asks for {needed:,} "
                    "of int32. oneDNN would read past the end.",
                    arg=arg,
                    nbytes=len(raw),
                    needed=4 * needed,
                )
            )
        return np.frombuffer(raw, np.int32, needed).astype(np.int64)

    def column_terms(self) -> Array:
        """What the src zero point adds to each column of sums. The weights alone decide it."""
        shifted = self.zero_point("src") - UINT8_SHIFT * (self.src.dtype.kind == "u")
        if not shifted.any():
            return np.zeros(self.sizes.n, np.int64)
        centred = self.weights - self.zero_point("weights")
        return np.asarray(-(shifted[:, None] * centred).sum(axis=0))

    def findings(self) -> list[Finding]:
        attributes = [*self.scales.items(), *self.zero_points.items()]
        return [
            finding
            for arg, each in attributes
            for finding in masks.findings(arg, each, each.supplied(arg).ravel(), self.shape_of(arg))
        ] + [_FLOAT16_NOTE] * (self.dtype == np.float16)


def read_problem(
    src: ArrayLike,
    weights: ArrayLike,
    dtype: object,
    bias: ArrayLike | None,
    relu: bool,
    scales: object,
    zero_points: object,
) -> Problem:
    a, b = _integers("src", src, ("int8", "uint8")), _integers("weights", weights, ("int8",))
    check_shapes(a, b)
    problem = Problem(
        *(a, b, element_type(dtype), bias_row(bias, b.shape[1]), switch("relu", relu)),
        declared("scales", scales, Scale, ARGS),
        declared("zero_points", zero_points, ZeroPoint, ARGS),
    )
    if problem.dtype.name not in casts.TYPES:
        cause = tr(
            "matmul gives no {dtype}, only {types}.",
            dtype=problem.dtype.name,
            types=listed(casts.TYPES),
        )
        raise Refusal("unimplemented", cause)
    for attributes, accepted in (
        (problem.scales, SCALE_MASKS),
        (problem.zero_points, ZERO_POINT_MASKS),
    ):
        for arg, each in attributes.items():
            if each.mask not in accepted[arg]:
                raise Refusal(
                    "unimplemented",
                    tr(
                        "the {name} has the mask {mask}, but matmul takes only {masks} there.",
                        name=each.name(arg),
                        mask=each.mask,
                        masks=listed(map(str, accepted[arg]), "or"),
                    ),
                )
    for arg, scale in problem.scales.items():
        scale.checked(arg)
    for arg, zero_point in problem.zero_points.items():
        if arg == "weights":
            zero_point.checked(arg, single=True)
        problem.zero_point(arg)
    return problem


def check_shapes(src: Array, weights: Array) -> None:
    if src.ndim != 2 or weights.ndim != 2 or src.shape[1] != weights.shape[0]:
        cause = tr(
            "src must be [M, K] and weights [K, N], not {src_shape} and {weights_shape}.",
            src_shape=src.shape,
            weights_shape=weights.shape,
        )
        raise Refusal("invalid_arguments", cause)
    check_size("src", src.shape)
    check_size("weights", weights.shape)
    check_size(tr("the result"), (src.shape[0], weights.shape[1]))


def bias_row(bias: ArrayLike | None, columns: int) -> Array | None:
    if bias is None:
        return None
    row = as_elements("bias", bias, DTYPES["float32"])
    if row.shape not in ((columns,), (1, columns)):
        cause = tr(
            "bias must have one value for each of {columns:,} columns, not {shape}.",
            columns=columns,
            shape=row.shape,
        )
        raise Refusal("invalid_arguments", cause)
    return row.reshape(-1)


def _integers(name: str, given: ArrayLike, types: tuple[str, ...]) -> Array:
    """An array must have one of these types. A list gets the first that holds it."""
    values = as_elements(name, given)
    if not isinstance(given, np.ndarray):
        is_signed = len(types) == 1 or values.max(initial=0) <= 127
        return as_elements(name, values, DTYPES["int8" if is_signed else "uint8"])
    if values.dtype.name not in types:
        cause = tr(
            "{name} must be {types}, not {dtype}.",
            name=name,
            types=listed(types, "or"),
            dtype=values.dtype.name,
        )
        raise Refusal("unimplemented", sentences(cause, _conversion_advice(values.dtype)))
    return values


def _conversion_advice(dtype: DType) -> str:
    if "float8" in dtype.name:
        return tr("fp8 data goes to ex.mx_matmul.")
    return tr("Quantize it with ex.reorder.") if dtype.kind == "f" else tr("Use .astype().")
