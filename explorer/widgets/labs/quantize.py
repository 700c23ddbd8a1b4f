"""The quantization lab: one made-up layer, and a control for each way to quantize it."""

import re
from math import prod
from typing import Any

import ipywidgets

from explorer.analysis.granularity import OPS, PER_COLUMN, PER_ROW, ZERO_POINTS, Experiment
from explorer.engine.allocator import ceil_div, round_up
from explorer.errors import ExplorerError, choice, fold, integer
from explorer.hardware.arch import Arch
from explorer.hardware.cube import MX_K_MULTIPLE
from explorer.kernels.broadcast.axes import as_shape
from explorer.messages import tr
from explorer.views.catalog import open_view
from explorer.views.quantized.view import RunWithTrials
from explorer.views.view import View
from explorer.widgets.labs.lab import (
    Details,
    Lab,
    dropdown,
    folded_estimate,
    number_box,
    refusal,
    text_box,
)
from explorer.widgets.labs.notice import Notice

MAX_SIDE, MAX_TILES = 512, 512
_SIDE = re.compile(r"(?i)([mnk])\W*(\d{1,9})")
_UNUSED = {
    "quantize": ("k", "result", "epilogue"),
    "dequantize": ("k", "result", "epilogue"),
    "matmul": (),
    "mx_matmul": ("dtype", "result", "scales", "zero_points", "coverage", "epilogue"),
}
_OPS = dict(
    zip(OPS, (tr("quantize"), tr("dequantize"), tr("matmul"), tr("MX matmul")), strict=True)
)
_EPILOGUES = {"vector": tr("vector"), "fixpipe": "fixpipe"}
_SCALES = {"common": tr("common"), PER_ROW: tr("per row"), PER_COLUMN: tr("per column")}
_ZERO_POINTS = dict(zip(ZERO_POINTS, (tr("none"), tr("src and dst"), tr("all")), strict=True))


class QuantizeLab(Lab):
    by = "instruction"
    views = ("matrices", "element", "error", "hierarchy", "memory", "time")
    step_after_change = None

    def __init__(self) -> None:
        results = ("int8", "uint8", "float16", "float32", "int32")
        super().__init__(
            {
                "op": dropdown("", _OPS, "matmul", tr("The operation")),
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
                    tr("range %"), 100, 10, 200, tr("Below 100, 8-bit results saturate"), 10
                ),
                "tile": text_box(tr("tile"), "", tr("Sides set by hand, such as n=512")),
                "element": text_box(
                    tr("follow"), "0, 0", tr("A row and a column, for the element view")
                ),
            }
        )
        self.controls["tile"].placeholder = tr("to fit; or n=512")
        self.row.insert(7, ipywidgets.Box(layout={"flex": "0 0 100%"}))
        self.notice = Notice()
        self.row.append(self.notice)
        self._details = Details()
        self.footer = [self._details]
        self._rounded_k: tuple[int, int] | None = None  # K as it was given, and as MX has it

    def run(self, arch: Arch) -> View:
        """Settings that are refused are explained in place, like any other fault."""
        try:
            element, experiment = self._element(), self._experiment(arch)
            source = RunWithTrials(experiment.run, element, experiment.trials)
        except ExplorerError as error:
            self._details.show()
            return refusal(arch, "unsupported", error)
        finally:
            self.notice.show()
        # The menu of views stays the same, even for an operation that has no matrices.
        view = open_view(source, "matrices", listing=False, also_offer=["matrices"])
        self._details.show(*folded_estimate(view))
        return view

    def opening_position(self, view: View) -> int:
        """The heart of the program: its first matrix product, or else the Mul by its scales."""
        products = [each.index for each in view.trace.instructions if each.pipe == "M"]
        scalings = [each.index for each in view.trace.instructions if each.name == "Mul"]
        # The src scale is applied first, and the dst scale last.
        scaling = scalings[:1] if self.values["op"] == "dequantize" else scalings[-1:]
        return next(iter(products[:1] or scaling), 0)

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Any K is taken, though its box may have the limits that MX needs just now."""
        values = super().checked({k: v for k, v in settings.items() if fold(k) != "k"})
        for given in (value for name, value in settings.items() if fold(name) == "k"):
            values["k"] = integer("k", given, 1, MAX_SIDE)
        return values

    def assign(self, values: dict[str, Any]) -> None:
        if "k" in values:
            self.controls["k"].min, self._rounded_k = 1, None
        super().assign(values)

    def settle(self) -> None:
        values = self.values
        for name, control in self.controls.items():
            control.disabled = name in _UNUSED[values["op"]]
        if values["op"] == "matmul" and not values["result"].endswith("int8"):
            self.controls["coverage"].disabled = True
        self._settle_k(MX_K_MULTIPLE if values["op"] == "mx_matmul" else 1)

    def _settle_k(self, multiple: int) -> None:
        """K is rounded up for MX, and goes back to what was given when MX is left."""
        box = self.controls["k"]
        given, rounded = self._rounded_k or (box.value, box.value)
        given = given if box.value == rounded else box.value
        k = round_up(given, multiple)
        # A browser's arrows count their steps from the minimum.
        box.min = box.step = multiple
        box.value, self._rounded_k = k, (given, k)
        if k != given:
            self.notice.add(
                tr(
                    "MX needs a multiple of {multiple} for K, so {given} is raised to {k}.",
                    multiple=multiple,
                    given=given,
                    k=k,
                )
            )

    def _experiment(self, arch: Arch) -> Experiment:
        values = self.values
        shape = values.pop("m"), values.pop("n"), values.pop("k")
        tile, coverage = _typed_tile(values.pop("tile")), values.pop("coverage") / 100
        is_mx = values["op"] == "mx_matmul"
        del values["element"]
        if "k" in _UNUSED[values["op"]] and "k" in tile:
            del tile["k"]
            self.notice.add(tr("Only a matmul has K, so the tile's k is not used."))
        count = prod(
            ceil_div(size, tile.get(side, size)) for side, size in zip("mnk", shape, strict=True)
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
        """The element nearest to the one typed. Its box is left as it is, as M or N may grow."""
        text, m, n = (self.values[name] for name in ("element", "m", "n"))
        typed = [int(number) for number in re.findall(r"-?\d{1,9}", text)]
        if len(typed) != 2:
            self.notice.add(
                tr(
                    "follow takes a row and a column, not {text!r}, so 0, 0 is followed.",
                    text=text[:40],
                )
            )
            return 0, 0
        row, column = min(max(typed[0], 0), m - 1), min(max(typed[1], 0), n - 1)
        if [row, column] != typed:
            self.notice.add(
                tr(
                    "The {m} × {n} result has no element {typed}, so {nearest} is followed.",
                    m=m,
                    n=n,
                    typed=f"{typed[0]}, {typed[1]}",
                    nearest=f"{row}, {column}",
                )
            )
        return row, column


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
