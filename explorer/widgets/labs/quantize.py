"""The quantization lab: one made-up layer, and a control for each way to quantize it."""

import re
from math import prod

import ipywidgets

from explorer.analysis.granularity import MASKS, OPS, ZERO_POINTS, Experiment
from explorer.engine.allocator import round_up
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.cube import MX_K_MULTIPLE
from explorer.kernels.broadcast.axes import as_shape
from explorer.trace.trace import Trace
from explorer.views.film import Film, refusal_film
from explorer.views.quantized.view import QuantizedFilm
from explorer.widgets.labs.lab import Lab, dropdown, number_box, text_box

MAX_SIDE, MAX_TILES = 512, 512
_SIDE = re.compile(r"(?i)([mnk])\W*(\d{1,9})")
_UNUSED = {
    "quantize": ("k", "result", "epilogue"),
    "dequantize": ("k", "result", "epilogue"),
    "matmul": (),
    "mx_matmul": ("dtype", "result", "scales", "zero_points", "coverage", "epilogue"),
}


class QuantizeLab(Lab):
    by = "instruction"
    views = ("matrices", "element", "error", "hierarchy", "memory")
    step_after_change = None

    def __init__(self) -> None:
        results = ("int8", "uint8", "float16", "float32", "int32")
        super().__init__(
            {
                "op": dropdown("", OPS, "matmul", "The operation"),
                "m": number_box("M", 20, 1, MAX_SIDE, "Rows of src and of the result"),
                "n": number_box("N", 32, 1, MAX_SIDE, "Columns of the result"),
                "k": number_box("K", 40, 1, MAX_SIDE, "Products in each sum"),
                "dtype": dropdown("type", ("int8", "uint8"), "int8", "The quantized type"),
                "result": dropdown("result", results, "int8", "The type of a matmul's result"),
                "epilogue": dropdown("epilogue", ("vector", "fixpipe"), "vector", "What scales it"),
                "scales": dropdown("scales", [*MASKS], "per column", "In a matmul, the weights'"),
                "zero_points": dropdown("zero points", ZERO_POINTS, "none", "Which have one"),
                "coverage": number_box("range %", 100, 10, 200, "Below 100, results saturate", 10),
                "tile": text_box("tile", "", "Sides set by hand, such as n=512"),
                "element": text_box("follow", "0, 0", "A row and a column, for the element view"),
            }
        )
        self.controls["tile"].placeholder = "to fit; or n=512"
        self.row.insert(7, ipywidgets.Box(layout={"flex": "0 0 100%"}))

    def film(self, arch: Arch) -> Film:
        """Settings that are refused are explained in place, like any other fault."""
        try:
            experiment, element = self._experiment(arch), self._element()
            return QuantizedFilm(experiment.run, element=element, trials=experiment.trials)
        except ExplorerError as error:
            return refusal_film(arch, "unsupported", error)

    def opening_position(self, trace: Trace) -> int:
        """The heart of the program: its first matrix product, or else its last multiplication."""
        products = [each.index for each in trace.instructions if each.pipe == "M"]
        scalings = [each.index for each in trace.instructions if each.name == "Mul"]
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
                f"The panel runs up to {MAX_TILES} tiles, and that makes {count:,}."
            )
        return Experiment(
            arch, shape=shape, tile=tile, coverage=coverage, has_outliers=is_mx, **values
        )

    def _element(self) -> tuple[int, int]:
        values = self.values
        numbers = re.findall(r"-?\d{1,9}", values["element"])
        if len(numbers) != 2:
            raise ExplorerError(f"follow takes a row and a column, not {values['element'][:40]!r}.")
        row = integer("The row to follow", int(numbers[0]), 0, values["m"] - 1)
        return row, integer("The column to follow", int(numbers[1]), 0, values["n"] - 1)


def _typed_tile(text: str) -> dict[str, int]:
    """Nothing, some sides such as n=512, or m, n and k in that order."""
    if not _SIDE.search(text):
        sides = as_shape("tile", text) if text.strip() else ()
        named = list(zip("mnk?", sides, strict=False))
    elif re.search(r"\w", _SIDE.sub("", text)):
        raise ExplorerError(f"The tile must be sides such as m=32, n=512, not {text[:40]!r}.")
    else:
        named = _SIDE.findall(text)
    return {choice("side of a tile", s, "mnk"): integer(s, int(size), least=1) for s, size in named}
