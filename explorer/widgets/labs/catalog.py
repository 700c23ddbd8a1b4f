"""The labs of the explorer, in the order of the lessons."""

from collections.abc import Callable

from explorer.messages import tr
from explorer.widgets.labs.ascendc.lab import AscendCLab
from explorer.widgets.labs.brcb import BrcbLab
from explorer.widgets.labs.broadcast import BroadcastLab
from explorer.widgets.labs.compare import CompareLab
from explorer.widgets.labs.hierarchy import HierarchyLab
from explorer.widgets.labs.lab import Lab
from explorer.widgets.labs.quantize import QuantizeLab
from explorer.widgets.labs.tiles import TilesLab

LABS: dict[str, Callable[[], Lab]] = {
    "brcb": BrcbLab,
    "hierarchy": HierarchyLab,
    "broadcast": BroadcastLab,
    "quantize": QuantizeLab,
    "compare": CompareLab,
    "ascendc": AscendCLab,
    "tiles": TilesLab,
}
LAB_LABELS = {
    "brcb": "Brcb",
    "hierarchy": tr("Hierarchy"),
    "broadcast": tr("Broadcast"),
    "quantize": tr("Quantize"),
    "compare": tr("Compare"),
    "ascendc": "AscendC",
    "tiles": tr("Tiles"),
}
