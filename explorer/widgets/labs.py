"""The labs of the explorer, in the order of the lessons."""

from collections.abc import Callable

from explorer.widgets.brcb_lab import BrcbLab
from explorer.widgets.broadcast_lab import BroadcastLab
from explorer.widgets.compare_lab import CompareLab
from explorer.widgets.hierarchy_lab import HierarchyLab
from explorer.widgets.lab import Lab
from explorer.widgets.quantize_lab import QuantizeLab

LABS: dict[str, Callable[[], Lab]] = {
    "brcb": BrcbLab,
    "hierarchy": HierarchyLab,
    "broadcast": BroadcastLab,
    "quantize": QuantizeLab,
    "compare": CompareLab,
}
