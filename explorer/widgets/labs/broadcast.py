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
from explorer.kernels.broadcast.log import MAX_LOG_BYTES, read_tiling_log
from explorer.kernels.broadcast.ops import BroadcastRun, add_with_broadcast, broadcast_to
from explorer.kernels.broadcast.tiling import Tiling
from explorer.kernels.lessons import counting
from explorer.messages import sentences, tr, tr_in
from explorer.views.catalog import open_view
from explorer.views.view import View
from explorer.widgets.labs.lab import (
    Details,
    Folded,
    Lab,
    dropdown,
    folded_estimate,
    number_box,
    refusal,
    text_box,
)
from explorer.widgets.upload import Upload

MAX_ELEMENTS, MAX_INSTRUCTIONS = 2**25, 200_000
MAX_TILING_CHARACTERS = 2000  # in its box
_FACTOR = re.compile(r"""['"]?(\w{1,30})['"]?\s*[=:]\s*(\d{1,18})(?![.\w])""")


class BroadcastLab(Lab):
    by = "instruction"
    views = ("tiling", "memory", "time")
    step_after_change = 0

    def __init__(self) -> None:
        types = ("float32", "int32", "float16", "bfloat16", "int16")
        tiling = text_box(tr("tiling"), "", tr("Leave it empty for ATVC's own tiling"))
        tiling.placeholder = tr("ATVC's own; or type A2=16, B2=64; or paste a log")
        tiling.layout = {"width": "200px", "flex": "1 1 200px"}
        tiling.add_class("bx-takes-file")
        super().__init__(
            {
                "op": dropdown(
                    tr("op"),
                    ("broadcast_to", "add_with_broadcast"),
                    "broadcast_to",
                    tr("The operation"),
                ),
                "shape_in": text_box(tr("from"), "100, 1", tr("The input's shape")),
                "shape_out": text_box(tr("to"), "100, 100", tr("The output's shape")),
                "dtype": dropdown(tr("type"), types, "float32", tr("The element type")),
                "n_buffers": dropdown(
                    tr_in("number", "buffers"),
                    {"default": tr("default"), "1": "1", "2": "2"},
                    "default",
                    tr("What the tiler plans for"),
                ),
                "cores": number_box(tr("cores (0: all)"), 0, 0, 1024, tr("The tiler's budget")),
                "tiling": tiling,
                "launch_cores": number_box(
                    tr("launch on (0: coreNum)"), 0, 0, 1024, tr("Cores launched")
                ),
            }
        )
        tip = tr("Read the tiling from ATVC's debug output")
        self.upload = Upload(tr("Open log"), tip, MAX_LOG_BYTES, self._open_log)
        self._settled_tiling = ""
        self._problems: dict[str, str] = {}  # of long logs, by the start that is in the box
        self._progress = ipywidgets.FloatProgress(
            max=1, layout={"visibility": "hidden", "width": "70px"}
        )
        self._details = Details()
        self.row.insert(-2, ipywidgets.Box(layout={"flex": "0 0 100%"}))
        self.row += [self.upload, self._progress, self.upload.message]
        self.footer = [self._details]

    def run(self, arch: Arch) -> View:
        """Settings that mean nothing are explained in place, like any other fault."""
        try:
            run = self._broadcast(arch)
        except ExplorerError as error:
            self._details.show()
            return refusal(arch, "tiling", error)
        finally:
            self._progress.layout.visibility = "hidden"
        beyond = tr("It goes beyond ATVC.") if run.beyond_atvc else ""
        summary = sentences(tr("How the tiling is worked out."), beyond)
        view = open_view(run)
        self._details.show(*folded_estimate(view), Folded(summary, [run.tiling]))
        return view

    def _broadcast(self, arch: Arch) -> BroadcastRun:
        values = self.values
        if problem := self._problems.get(values["tiling"]):
            raise ExplorerError(problem)
        shape_in, shape_out = (
            as_shape(tr("from"), values["shape_in"]),
            as_shape(tr("to"), values["shape_out"]),
        )
        if max(prod(shape_in), prod(shape_out)) > MAX_ELEMENTS:
            raise ExplorerError(
                tr(
                    "The panel runs up to {limit:,} elements. ex.broadcast_to takes more, "
                    "and ex.broadcast_tiling takes any size.",
                    limit=MAX_ELEMENTS,
                )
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

    def _open_log(self, _name: str, content: bytes) -> None:
        self._settled_tiling = ""  # The same log again brings its shapes again.
        self.assign({"tiling": _one_line_log(read_tiling_log(content))})
        self.on_change()

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        values = super().checked(settings)
        if "tiling" in values:
            values["tiling"] = self._for_the_box(values["tiling"])
        return values

    def _for_the_box(self, text: str) -> str:
        """Of a long log, only the tiling is kept or, if it gives none, its start and the reason."""
        if len(text) <= MAX_TILING_CHARACTERS:
            return text
        try:
            return _one_line_log(read_tiling_log(text.encode()))
        except ExplorerError as error:
            start = " ".join(text[:200].split()) + " …"
            self._problems[start] = error.message
            return start

    def settle(self) -> None:
        """A log that has just arrived brings its own shapes, and leaves the tiler no work."""
        text = self.controls["tiling"].value = self._for_the_box(self.values["tiling"])
        self.upload.say("")
        for name in ("cores", "n_buffers"):
            self.controls[name].disabled = _is_log(text)
        if text != self._settled_tiling and _is_log(text):
            with suppress(ExplorerError):  # The run will say what is wrong with it.
                tiling = read_tiling_log(text.encode())
                self.controls["tiling"].value = _one_line_log(tiling)
                for control, field in (("shape_in", "shape"), ("shape_out", "dstShape")):
                    self.controls[control].value = ", ".join(map(str, tiling.to_atvc()[field]))
        self._settled_tiling = self.values["tiling"]


def _one_line_log(tiling: Tiling) -> str:
    """The shortest log that gives this tiling."""
    fields = tiling.to_atvc()
    for name in ("shape", "dstShape"):
        fields |= {f"{name}[{axis}]": size for axis, size in enumerate(fields.pop(name))}
    return "; ".join(f"Tiling data: {name} = {n}" for name, n in fields.items())  # not prose


def _is_log(text: str) -> bool:
    return "[" in text or re.search(r"(?i)tiling\s+data", text) is not None


def _typed_tiling(text: str) -> Any:
    """Nothing, some factors, or a log."""
    if _is_log(text):
        return read_tiling_log(text.encode())
    if rest := re.sub(r"[\s,;{}\uff0c]+", " ", _FACTOR.sub("", text)).strip():
        raise ExplorerError(
            tr(
                "The tiling must be factors such as A2=16, B2=64, or a log, not {text!r}.",
                text=rest[:60],
            )
        )
    return {name: int(value) for name, value in _FACTOR.findall(text)}
