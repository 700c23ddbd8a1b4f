"""Buffer Explorer: see every byte that moves through the on-chip memory of an Ascend NPU."""

from typing import Any

from explorer.analysis.banks import bank_conflicts
from explorer.engine.findings import Finding, SimulationError
from explorer.engine.tensor import Tensor
from explorer.engine.trace import Trace
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.lookup import get_arch
from explorer.kernels.broadcast.log import read_tiling_log
from explorer.kernels.broadcast.ops import add_with_broadcast, broadcast_to
from explorer.kernels.broadcast.tiler import broadcast_tiling
from explorer.machine import Machine

__version__ = "0.1.0"

__all__ = [
    "ARCHITECTURES",
    "Arch",
    "ExplorerError",
    "Finding",
    "Machine",
    "SimulationError",
    "Tensor",
    "Trace",
    "add_with_broadcast",
    "bank_conflicts",
    "broadcast_tiling",
    "broadcast_to",
    "explore",
    "get_arch",
    "read_tiling_log",
]


def explore(trace: object = None, **settings: Any) -> Any:
    """The explorer's panels, or a player that steps through your own trace.

    `explore(arch="A5", panel="brcb", preset="gaps")` opens a panel with these settings;
    docs/panels.md lists them. The result's `step` and `by` can be read and set from Python.
    """
    # Imported here, so that a program that only simulates never loads the widget libraries.
    from explorer.widgets.app import open_panel

    return open_panel(trace, **settings)
