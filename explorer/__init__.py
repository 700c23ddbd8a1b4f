"""Buffer Explorer: see every byte that moves through the on-chip memory of an Ascend NPU."""

import sys
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.analysis.banks import bank_conflicts
from explorer.analysis.compare.demands import Demands
from explorer.analysis.compare.largest import largest_fit
from explorer.analysis.compare.run import compare
from explorer.analysis.diff.run import diff
from explorer.analysis.space.usage import usage
from explorer.analysis.sweep.run import sweep
from explorer.analysis.time.estimate import estimate
from explorer.ascendc.arguments import Output
from explorer.ascendc.compile_error import CompileError
from explorer.ascendc.kernel import load_kernel
from explorer.ascendc.program import run_program
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.lookup import get_arch
from explorer.hardware.vulkan.read import vulkan_devices, vulkan_target
from explorer.instructions import params
from explorer.instructions.cube.word import fixpipe_word
from explorer.kernels.broadcast.log import read_tiling_log
from explorer.kernels.broadcast.ops import add_with_broadcast, broadcast_to
from explorer.kernels.broadcast.tiler import broadcast_tiling
from explorer.kernels.quantized.attributes import Scale, ZeroPoint
from explorer.kernels.quantized.matmul import quantized_matmul
from explorer.kernels.quantized.mx import mx_matmul, mx_quantize
from explorer.kernels.quantized.reorder import reorder
from explorer.language import follow_environment, set_language
from explorer.machine import Machine
from explorer.saving import load, save
from explorer.trace.findings import Finding
from explorer.trace.trace import SimulationError, Trace
from explorer.widgets.magic import add_magic

if TYPE_CHECKING:
    from explorer.exercises import check, exercise

__version__ = "0.1.0"

__all__ = [
    "ARCHITECTURES",
    "Arch",
    "CompileError",
    "Demands",
    "ExplorerError",
    "Finding",
    "Machine",
    "Output",
    "Scale",
    "SimulationError",
    "Tensor",
    "Trace",
    "ZeroPoint",
    "add_with_broadcast",
    "bank_conflicts",
    "broadcast_tiling",
    "broadcast_to",
    "check",
    "compare",
    "diff",
    "estimate",
    "exercise",
    "explore",
    "export",
    "fixpipe_word",
    "get_arch",
    "largest_fit",
    "load",
    "load_kernel",
    "mx_matmul",
    "mx_quantize",
    "params",
    "quantized_matmul",
    "read_tiling_log",
    "reorder",
    "run_program",
    "save",
    "set_language",
    "sweep",
    "usage",
    "vulkan_devices",
    "vulkan_target",
]


def __getattr__(name: str) -> Any:
    """The exercises draw, and so are loaded only when one is asked for."""
    if name not in ("check", "exercise", "exercises"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")  # not prose
    exercises = import_module("explorer.exercises")
    return exercises if name == "exercises" else getattr(exercises, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def explore(trace: object = None, **settings: Any) -> Any:
    """The explorer's panels, or a player that steps through your own trace.

    `explore(arch="A5", panel="brcb", preset="gaps")` opens a panel with these settings;
    docs/labs.md lists them. The result's `step` and `by` can be read and set from Python.
    `projector=True` fills the window in large type, and `walkthrough="brcb"` gives a guided tour.
    An estimate opens on its timeline, and a list or a dict of runs sets them side by side.
    """
    # Imported here, so that a program that only simulates never loads the widget libraries.
    from explorer.widgets.app import open_panel

    return open_panel(trace, **settings)


def export(source: object, path: str | PathLike[str], **options: Any) -> Path:
    """Save a trace, a run or what a panel shows as .png, .svg, .gif, .html or .csv.

    A picture shows one `step`, and the others take a range of `steps`. Both count as in
    `explore(source)`, and `view` and `by` mean the same. docs/exports.md has every option.
    A .json file holds the estimated time of each instruction, as trace events for Perfetto.
    """
    from explorer.exports.export import export_file

    return export_file(source, path, **options)


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext explorer` adds the `%%ascendc` magic."""
    add_magic(shell)


follow_environment()

# In a notebook, importing the package is enough.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    add_magic(_shell)
