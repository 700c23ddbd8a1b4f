"""The memory hierarchy: send tiles to a buffer, and watch the route and the room left."""

from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP
from explorer.kernels.lessons import tiles_program
from explorer.plots.film import Film
from explorer.widgets.lab import Lab, dropdown, number_box


class HierarchyLab(Lab):
    by = "instruction"

    def __init__(self) -> None:
        types = ("int8", "float16", "bfloat16", "int32", "float32")
        super().__init__(
            {
                "buffer": dropdown("send to", ON_CHIP, "UB", "The buffer that receives the tiles"),
                "tiles": number_box("tiles", 2, 1, 4, "2 tiles at once is double buffering"),
                "count": number_box("elements each", 12288, 0, 512_000, "The size of a tile", 1024),
                "dtype": dropdown("type", types, "float32", "The element type"),
            }
        )

    def film(self, arch: Arch) -> Film:
        return Film(tiles_program(arch, **self.values), "hierarchy")
