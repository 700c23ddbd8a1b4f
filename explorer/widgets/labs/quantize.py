"""The quantization lab: one made-up layer, and a control for each way to quantize it."""

import re
from math import prod

import ipywidgets

from explorer.analysis.granularity import OPS, PER_COLUMN, PER_ROW, ZERO_POINTS, Experiment
from explorer.engine.allocator import round_up
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.cube import MX_K_MULTIPLE
from explorer.kernels.broadcast.axes import as_shape
from explorer.messages import tr
from explorer.views.catalog import open_view
from explorer.views.quantized.view import RunWithTrials
from explorer.views.view import View
from explorer.widgets.labs.lab import (
    Lab,
    dropdown,
    number_box,
    refusal,
    text_box,
)

MAX_SIDE, MAX_TILES = 512, 512
_SIDE = re.compile(r"(?i)([mnk])\W*(\d{1,9})")
_UNUSED = {
    "quantize": ("k", "result", "epilogue"),
    "dequantize": ("k", "result", "epilogue"),
    "matmul": (),
    "mx_matmul": ("dtype", "result", "scales", "zero_points", "coverage", "epilogue"),
}
_EPILOGUES = {"vector": tr("vector"), "fixpipe": "fixpipe"}
_SCALES = {"common": tr("common"), PER_ROW: tr("per row"), PER_COLUMN: tr("per column")}
_ZERO_POINTS = dict(zip(ZERO_POINTS, (tr("none"), tr("src and dst"), tr("all")), strict=True))


class QuantizeLab(Lab):
    by = "instruction"
    views = ("matrices", "element", "error", "hierarchy", "memory")
    step_after_change = None

    def __init__(self) -> None:
        results = ("int8", "uint8", "float16", "float32", "int32")
        super().__init__(
            {
                "op": dropdown("", OPS, "matmul", tr("The operation")),
                "m": number_box("M", 20, 1, MAX_SIDE, tr("Rows of src and of the result")),
                "n": number_box("N", 32, 1, MAX_SIDE, tr("Columns of the result")),
                "k": number_box("K", 40, 1, MAX_SIDE, tr("Products in each sum")),
                "dtype": dropdown(tr("type"), ("int8", "uint8"), "int8", tr("The quantized type")),
                "result": dropdown(
                    tr("result"), results, "int8", tr("The type of a matmul's result")
                ),
                "epilogue": dropdown(tr("epilogue"), _EPILOGUES, "vector", tr("What scales it")),
                "scales": dropdown(
                    tr("scales"), _SCALES, PER_COLUMN, tr("In a matmul, the weights'")
                ),
                "zero_points": dropdown(
                    tr("zero points"), _ZERO_POINTS, "none", tr("Which have one")
                ),
                "coverage": number_box(
                    tr("range %"), 100, 10, 200, tr("Below 100, results saturate"), 10
                ),
                "tile": text_box(tr("tile"), "", tr("Sides set by hand, such as n=512")),
                "element": text_box(
                    tr("follow"), "0, 0", tr("A row and a column, for the element view")
                ),
            }
        )
        self.controls["tile"].placeholder = tr("to fit; or n=512")
        self.row.insert(7, ipywidgets.Box(layout={"flex": "0 0 100%"}))

    def run(self, arch: Arch) -> View:
        """Settings that are refused are explained in place, like any other fault."""
        try:
            experiment, element = self._experiment(arch), self._element()
            source = RunWithTrials(experiment.run, element, experiment.trials)
        except ExplorerError as error:
            return refusal(arch, "unsupported", error)
        # The menu of views stays the same, even for an operation that has no matrices.
        return open_view(source, "matrices", listing=False, also_offer=["matrices"])

    def opening_position(self, view: View) -> int:
        """The heart of the program: its first matrix product, or else its last multiplication."""
        products = [each.index for each in view.trace.instructions if each.pipe == "M"]
        scalings = [each.index for each in view.trace.instructions if each.name == "Mul"]
        return next(iter(products[:1] or scalings[-1:]), 0)

    def settle(self) -> None:
        op = self.values["op"]
        for name, control in self.controls.items():
            control.disabled = name in _UNUSED[op]
        depth = self.controls["k"]
        depth.step = MX_K_MULTIPLE if op == "mx_matmul" else 1
        depth.value = round_up(depth.value, depth.step)

    def _experiment(self, arch: Arch) -> Experiment:
        values = self.values
        shape = values.pop("m"), values.pop("n"), values.pop("k")
        tile, coverage = _typed_tile(values.pop("tile")), values.pop("coverage") / 100
        is_mx = values["op"] == "mx_matmul"
        del values["element"]
        count = prod(
            size // tile.get(side, size) or 1 for side, size in zip("mnk", shape, strict=True)
        )
        if count > MAX_TILES:
            raise ExplorerError(
                tr(
                    "The panel runs up to {limit} tiles, and that makes {count:,}.",
                    limit=MAX_TILES,
                    count=count,
                )
            )
        return Experiment(
            arch, shape=shape, tile=tile, coverage=coverage, has_outliers=is_mx, **values
        )

    def _element(self) -> tuple[int, int]:
        values = self.values
        numbers = re.findall(r"-?\d{1,9}", values["element"])
        if len(numbers) != 2:
            raise ExplorerError(
                tr("follow takes a row and a column, not {text!r}.", text=values["element"][:40])
            )
        row = integer(tr("The row to follow"), int(numbers[0]), 0, values["m"] - 1)
        return row, integer(tr("The column to follow"), int(numbers[1]), 0, values["n"] - 1)


def _typed_tile(text: str) -> dict[str, int]:
    """Nothing, some sides such as n=512, or m, n and k in that order."""
    if not _SIDE.search(text):
        sides = as_shape(tr("tile"), text) if text.strip() else ()
        named = list(zip("mnk?", sides, strict=False))
    elif re.search(r"\w", _SIDE.sub("", text)):
        raise ExplorerError(
            tr("The tile must be sides such as m=32, n=512, not {text!r}.", text=text[:40])
        )
    else:
        named = _SIDE.findall(text)
    return {
        choice(tr("side of a tile"), s, "mnk"): integer(s, int(size), least=1) for s, size in named
    }
