"""The broadcast lab: shapes and a budget in, and ATVC's tiling and kernel out."""

import re
from collections.abc import Callable
from contextlib import suppress
from math import prod
from typing import Any

import ipywidgets

from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.kernels.broadcast.axes import as_shape
from explorer.kernels.broadcast.log import log_text, read_tiling_log
from explorer.kernels.broadcast.ops import BroadcastRun, add_with_broadcast, broadcast_to
from explorer.kernels.lessons import counting
from explorer.views.film import Film, refusal_film
from explorer.widgets.labs.lab import Lab, dropdown, number_box, text_box

MAX_ELEMENTS, MAX_INSTRUCTIONS = 2**25, 200_000
_FACTOR = re.compile(r"""['"]?(\w{1,30})['"]?\s*[=:]\s*(\d{1,18})(?![.\w])""")


class BroadcastLab(Lab):
    by = "instruction"
    views = ("tiling", "memory")
    step_after_change = 0

    def __init__(self) -> None:
        types = ("float32", "int32", "float16", "bfloat16", "int16")
        tiling = ipywidgets.Textarea(
            description="tiling",
            placeholder="ATVC's own; or type A2=16, B2=64; or paste a log",
            tooltip="Leave it empty for ATVC's own tiling",
            rows=1,
            continuous_update=False,
            layout={"width": "200px", "flex": "1 1 200px"},
        )
        super().__init__(
            {
                "op": dropdown(
                    "op", ("broadcast_to", "add_with_broadcast"), "broadcast_to", "The operation"
                ),
                "shape_in": text_box("from", "100, 1", "The input's shape"),
                "shape_out": text_box("to", "100, 100", "The output's shape"),
                "dtype": dropdown("type", types, "float32", "The element type"),
                "n_buffers": dropdown(
                    "buffers", ("default", "1", "2"), "default", "What the tiler plans for"
                ),
                "cores": number_box("cores (0: all)", 0, 0, 1024, "The tiler's budget"),
                "tiling": tiling,
                "launch_cores": number_box("launch on (0: coreNum)", 0, 0, 1024, "Cores launched"),
            }
        )
        self._upload = ipywidgets.FileUpload(
            description="Open log",
            tooltip="Read the tiling from ATVC's debug output",
            layout={"width": "130px"},
        )
        self._upload.observe(self._on_upload, "value")
        self._settled_tiling = ""
        self._progress = ipywidgets.FloatProgress(
            max=1, layout={"visibility": "hidden", "width": "70px"}
        )
        self._working = ipywidgets.HTML().add_class("bx-working")
        self.row.insert(-2, ipywidgets.Box(layout={"flex": "0 0 100%"}))
        self.row += [self._upload, self._progress]
        self.footer = [self._working]

    def film(self, arch: Arch) -> Film:
        """Settings that mean nothing are explained in place, like any other fault."""
        try:
            run = self._run(arch)
        except ExplorerError as error:
            self._working.value = ""
            return refusal_film(arch, "tiling", error)
        finally:
            self._progress.layout.visibility = "hidden"
        beyond = " It goes beyond ATVC." if run.beyond_atvc else ""
        summary = f"<summary>How the tiling is worked out.{beyond}</summary>"
        self._working.value = f"<details>{summary}{run.tiling._repr_html_()}</details>"
        return Film(run.trace, "tiling", run=run)

    def _run(self, arch: Arch) -> BroadcastRun:
        values = self.values
        shape_in, shape_out = (
            as_shape("from", values["shape_in"]),
            as_shape("to", values["shape_out"]),
        )
        if max(prod(shape_in), prod(shape_out)) > MAX_ELEMENTS:
            raise ExplorerError(
                f"The panel runs up to {MAX_ELEMENTS:,} elements. ex.broadcast_to takes more, "
                "and ex.broadcast_tiling takes any size."
            )
        x, target = counting(prod(shape_in), values["dtype"]).reshape(shape_in), shape_out
        operation: Callable[..., BroadcastRun] = broadcast_to
        if values["op"] == "add_with_broadcast":
            operation = add_with_broadcast
        return operation(
            x,
            target
            if operation is broadcast_to
            else counting(prod(target), values["dtype"]).reshape(target),
            arch,
            cores=values["cores"] or None,
            n_buffers=None if values["n_buffers"] == "default" else int(values["n_buffers"]),
            tiling=_typed_tiling(values["tiling"]),
            launch_cores=values["launch_cores"] or None,
            strict=False,
            progress=self._show_progress,
            most_instructions=MAX_INSTRUCTIONS,
        )

    def _show_progress(self, fraction: float) -> None:
        self._progress.value = fraction
        self._progress.layout.visibility = "visible" if fraction < 1 else "hidden"

    def _on_upload(self, change: Any) -> None:
        for file in change.new:
            self.controls["tiling"].value = log_text(bytes(file.content)) or "(an empty file)"
        self._upload.value = ()

    def settle(self) -> None:
        """A log that has just arrived brings its own shapes."""
        text, self._settled_tiling = self._settled_tiling, self.values["tiling"]
        if text != self._settled_tiling and _is_log(self._settled_tiling):
            with suppress(ExplorerError):  # The run will say what is wrong with it.
                fields = read_tiling_log(self._settled_tiling.encode()).to_atvc()
                for control, field in (("shape_in", "shape"), ("shape_out", "dstShape")):
                    self.controls[control].value = ", ".join(map(str, fields[field]))


def _is_log(text: str) -> bool:
    return "[" in text or re.search(r"(?i)tiling\s+data", text) is not None


def _typed_tiling(text: str) -> Any:
    """Nothing, some factors, or a log."""
    if _is_log(text):
        return read_tiling_log(text.encode())
    if rest := re.sub(r"[\s,;{}\uff0c]+", " ", _FACTOR.sub("", text)).strip():
        raise ExplorerError(
            f"The tiling must be factors such as A2=16, B2=64, or a log, not {rest[:60]!r}."
        )
    return {name: int(value) for name, value in _FACTOR.findall(text)}
