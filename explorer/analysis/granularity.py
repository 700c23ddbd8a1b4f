"""What finer scales buy and what they cost, tried on one made-up layer.

Choosing the scales and judging the error are done in NumPy. Every quantized value comes from a run.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from explorer.engine.dtypes import Array
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.hardware.cube import MX_GROUP
from explorer.kernels.quantized.attributes import Scale
from explorer.kernels.quantized.matmul import quantized_matmul
from explorer.kernels.quantized.mx import MxMatrix, mx_matmul, mx_quantize
from explorer.kernels.quantized.reorder import reorder
from explorer.kernels.quantized.run import QuantizedRun
from explorer.messages import tr

OPS = ("quantize", "dequantize", "matmul", "mx_matmul")
PER_ROW, PER_COLUMN = "per row", "per column"  # not prose
MASKS = {"common": 0, PER_ROW: 1, PER_COLUMN: 2}
ZERO_POINTS = ("none", "src and dst", "all")  # not prose
_LABELS = {
    "common": tr("common"),
    PER_ROW: tr("per row"),
    PER_COLUMN: tr("per column"),
    "groups": tr("per 32 along K"),
    "scales": tr("scales"),
    "vector": tr("vector"),
}
MIN_SCALE, OUTLIER_FACTOR = 1e-12, 32


class Coding(NamedTuple):
    """How real values become integers of some type."""

    scale: Array  # in a shape that broadcasts
    mask: int = 0
    zero_point: int = 0

    def attributes(self, arg: str) -> dict[str, Any]:
        zero_points = {arg: self.zero_point} if self.zero_point else {}
        return {"scales": {arg: Scale(self.scale.ravel(), self.mask)}, "zero_points": zero_points}

    def decoded(self, stored: Array) -> Array:
        """The real values that some integers stand for."""
        return np.asarray((stored.astype(np.float64) - self.zero_point) * self.scale)


class SaturatedInputs(NamedTuple):
    """How many of a matmul's operands lay beyond their type when they were quantized."""

    elements: int
    total: int
    negative: int = 0  # those that became 0, as uint8 with no zero point has nothing below it


class Result(NamedTuple):
    run: QuantizedRun
    error: Array  # in real units
    saturated: Array
    inputs: SaturatedInputs | None = None


class Trial(NamedTuple):
    """One way to quantize. `refusal` says why it has no result, if it has none."""

    key: tuple[str, str]  # such as ("vector", "common"): what sets it apart from its neighbours
    is_chosen: bool
    run: QuantizedRun | None = None
    error: Array = np.zeros((0, 0))  # in real units
    saturated: Array = np.zeros((0, 0), bool)
    inputs: SaturatedInputs | None = None  # for a matmul
    refusal: str = ""

    @property
    def title(self) -> tuple[str, ...]:
        """The key as it is shown."""
        return tuple(_LABELS.get(part, part) for part in self.key)

    @property
    def scale_bytes(self) -> int:
        lifetimes = self.run.trace.lifetimes if self.run else []
        tensors = [e.allocation for e in lifetimes if e.begins and e.allocation.place[0] == "GM"]
        return sum(each.nbytes for each in tensors if each.name.endswith(("_scales", "_words")))


def sample(rows: int, columns: int, row_spread: float, column_spread: float, mean: float) -> Array:
    """Random values whose rows and columns differ in size by up to these factors."""
    rng = np.random.default_rng([rows, columns])
    by_row, by_column = row_spread ** -rng.random((rows, 1)), column_spread ** -rng.random(columns)
    return (rng.normal(mean, 1, (rows, columns)) * by_row * by_column).astype(np.float32)


def _calibrate(x: Array, dtype: str, mask: int, centred: bool, coverage: float = 1) -> Coding:
    """The scales with which this share of x's range fits the type. One zero point serves all."""
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    low, high = min(float(x.min()), 0), max(float(x.max()), MIN_SCALE)
    zero_point = min(round(least - low / (high - low) * (most - least)), most - 1) if centred else 0
    needed = np.maximum(
        x / (most - zero_point), x / (least - zero_point) if least < zero_point else 0
    )
    over = tuple(axis for axis in (0, 1) if not mask >> axis & 1)
    scale = np.maximum(needed.max(over, keepdims=True) * coverage, MIN_SCALE)
    return Coding(scale.astype(np.float32), mask, zero_point)


@dataclass(frozen=True)
class Experiment:
    """The settings of the quantization panel."""

    arch: Arch
    op: str
    shape: tuple[int, int, int]  # M, N and K
    dtype: str
    result: str
    scales: str
    zero_points: str
    coverage: float
    epilogue: str
    tile: dict[str, int]
    has_outliers: bool = False  # large parts of src along K, which meet small weights

    @property
    def run(self) -> QuantizedRun:
        return self._result.run

    def trials(self) -> list[Trial]:
        """This experiment and its neighbours."""
        if self.op == "mx_matmul":
            plain = replace(self, op="matmul", dtype="int8", result="float32", tile={})
            plain = replace(plain, zero_points="none", epilogue="vector")
            others = {
                ("int8", name): replace(plain, scales=name) for name in ("common", PER_COLUMN)
            }
            others["MX", "groups"] = self
        elif self.op == "matmul":
            others = {
                (epilogue, name): replace(self, scales=name, epilogue=epilogue)
                for name in ("common", PER_COLUMN)
                for epilogue in ("vector", "fixpipe")
            }
        else:
            others = {(name, "scales"): replace(self, scales=name) for name in MASKS}
        # This experiment keeps its run, which an equal copy would have to repeat.
        return [
            self.trial(key, is_chosen=True) if other == self else other.trial(key)
            for key, other in others.items()
        ]

    def trial(self, key: tuple[str, str], is_chosen: bool = False) -> Trial:
        try:
            result = self._result
        except ExplorerError as error:
            return Trial(key, is_chosen, refusal=error.message)
        if errors := [f.message for f in result.run.trace.findings if f.severity == "error"]:
            return Trial(key, is_chosen, refusal=errors[0])
        return Trial(key, is_chosen, *result)

    @cached_property
    def _result(self) -> Result:
        m, n, k = self.shape
        if self.op.endswith("quantize"):
            return self._round_trip(sample(m, n, 30, 4, mean=0.8))
        x, w = sample(m, k, 2, 2, mean=0.8), sample(k, n, 1, 30, mean=0)
        if self.has_outliers:
            by_group = np.where(np.arange(k) // MX_GROUP % 2, 1, OUTLIER_FACTOR).astype(np.float32)
            x, w = x * by_group, w / by_group[:, None]
        real = x.astype(np.float64) @ w
        if self.op == "matmul":
            return self._matmul(x, w, real)
        operands = mx_quantize(x, axis=1), mx_quantize(w, axis=0)
        run = mx_matmul(*operands, self.arch, tile=self.tile, strict=False)
        count = _mx_saturated(operands[0], x, axis=1) + _mx_saturated(operands[1], w, axis=0)
        inputs = SaturatedInputs(count, x.size + w.size)
        return Result(run, run.output - real, np.zeros(real.shape, bool), inputs)

    def _round_trip(self, x: Array) -> Result:
        centred = self.zero_points != "none"
        coding = _calibrate(x, self.dtype, MASKS[self.scales], centred, self.coverage)
        tile = (self.tile.get("m", len(x)), self.tile.get("n", x.shape[1])) if self.tile else None
        options: dict[str, Any] = {"arch": self.arch, "tile": tile, "strict": False}
        there = reorder(x, self.dtype, **coding.attributes("dst"), **options)
        back = reorder(there.output, "float32", **coding.attributes("src"), **options)
        run = there if self.op == "quantize" else back
        return Result(run, back.output - x, _saturated(there.output, x, coding))

    def _matmul(self, x: Array, w: Array, real: Array) -> Result:
        centred, is_coded = self.zero_points != "none", self.result.endswith("int8")
        codings = {
            "src": _calibrate(x, self.dtype, 0, centred),
            "weights": _calibrate(w, "int8", MASKS[self.scales], self.zero_points == "all"),
        }
        # The operands come from an earlier layer, which need not have run on this architecture.
        src = reorder(x, self.dtype, **codings["src"].attributes("dst")).output
        weights = reorder(w, "int8", **codings["weights"].attributes("dst")).output
        if is_coded:
            codings["dst"] = _calibrate(real, self.result, 0, centred, self.coverage)
        run = quantized_matmul(
            *(src, weights, self.result, self.arch),
            scales={arg: Scale(c.scale.ravel(), c.mask) for arg, c in codings.items()},
            zero_points={arg: c.zero_point for arg, c in codings.items() if c.zero_point},
            epilogue=self.epilogue,
            tile=self.tile,
            strict=False,
        )
        in_src = int(_saturated(src, x, codings["src"]).sum())
        in_weights = int(_saturated(weights, w, codings["weights"]).sum())
        negative = in_src if self.dtype == "uint8" and not centred else 0
        inputs = SaturatedInputs(in_src + in_weights, x.size + w.size, negative)
        if not is_coded:
            return Result(run, run.output - real, np.zeros(real.shape, bool), inputs)
        # What saturates is the product of the operands as they were stored, not the true one.
        dst = codings["dst"]
        product = codings["src"].decoded(src) @ codings["weights"].decoded(weights)
        saturated = _saturated(run.output, product, dst)
        return Result(run, dst.decoded(run.output) - real, saturated, inputs)


def _mx_saturated(stored: MxMatrix, real: Array, axis: int) -> int:
    """How many values would have rounded to more than the largest that fp8 has."""
    form = ml_dtypes.finfo(stored.data.dtype)
    last_step = float(form.eps) * 2.0 ** (form.maxexp - 1)
    scaled = real / stored.scales.astype(np.float64).repeat(MX_GROUP, axis)
    return int((np.abs(scaled) > float(form.max) + last_step / 2).sum())


def _saturated(stored: Array, real: Array, coding: Coding) -> Array:
    """Where the type's limit was stored, in place of a value beyond it."""
    limits, wanted = np.iinfo(stored.dtype), np.rint(real / coding.scale + coding.zero_point)
    below = (stored == limits.min) & (wanted < limits.min)
    return np.asarray(below | (stored == limits.max) & (wanted > limits.max))
