"""One launch of a kernel in C++, and its cores."""

from explorer.ascendc.bridge.kernel_core import HandleTable, KernelCore, Kind
from explorer.ascendc.entries import UNSTATED, Block
from explorer.machine.placement import Placement, placements
from explorer.machine.shared import Shared


def placements_of(block: Block, blocks: int) -> list[Placement]:
    return placements(*(Block(0, 1) if block == UNSTATED else block), blocks)


class Launch:
    def __init__(
        self, shared: Shared, block: Block, places: list[Placement], handle_table: HandleTable
    ) -> None:
        self.places, self.scheduler = places, shared.begin_launch(places)
        self.cores = [
            KernelCore(shared, each.core, handle_table, _kind(block, each), all(block))
            for each in places
        ]


def _kind(block: Block, place: Placement) -> Kind | None:
    if block == UNSTATED:
        return None
    return "cube" if place.is_cube else "vector"
