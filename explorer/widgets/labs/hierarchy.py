"""The memory hierarchy: send tiles to a buffer, and watch the route and the room left."""

from typing import Any

from explorer.errors import fold
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP
from explorer.hardware.vulkan.presets import PRESETS
from explorer.hardware.vulkan.read import vulkan_target
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.kernels.lessons import tiles_program
from explorer.views.film import Film
from explorer.views.hierarchy.device import DeviceFilm
from explorer.widgets.labs.devices import TargetShelf
from explorer.widgets.labs.lab import Lab, dropdown, number_box

NO_DEVICE = "none"


class HierarchyLab(Lab):
    by = "instruction"

    def __init__(self) -> None:
        types = ("int8", "float16", "bfloat16", "int32", "float32")
        self.shelf = TargetShelf(PRESETS, self._on_open)
        device = dropdown(
            "Vulkan", (NO_DEVICE, *self.shelf.targets), NO_DEVICE, "A device to show beside the NPU"
        )
        device.layout.max_width = "175px"
        super().__init__(
            {
                "buffer": dropdown("send to", ON_CHIP, "UB", "The buffer that receives the tiles"),
                "tiles": number_box("tiles", 2, 1, 4, "2 tiles at once is double buffering"),
                "count": number_box("elements each", 12288, 0, 512_000, "The size of a tile", 1024),
                "dtype": dropdown("type", types, "float32", "The element type"),
                "device": device,
            }
        )
        self.row += [self.shelf.upload, self.shelf.message]

    def film(self, arch: Arch) -> Film:
        values = self.values
        device = self.shelf.targets.get(values.pop("device"))
        trace = tiles_program(arch, **values)
        if isinstance(device, VulkanTarget):
            return DeviceFilm(trace, device)
        return Film(trace, "hierarchy")

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """`device` takes whatever `vulkan_target` does."""
        values = super().checked({k: v for k, v in settings.items() if fold(k) != "device"})
        for given in (value for name, value in settings.items() if fold(name) == "device"):
            if given is None or (isinstance(given, str) and fold(given) == NO_DEVICE):
                values["device"] = NO_DEVICE
            else:
                values["device"] = self.shelf.name_of(self.shelf.find(given, vulkan_target))
        return values

    def assign(self, values: dict[str, Any]) -> None:
        menu = self.controls["device"]
        chosen = {"device": menu.value}  # New options would take the menu back to its first.
        if len(menu.options) <= len(self.shelf.targets):
            with self._quietly():
                menu.options = (NO_DEVICE, *self.shelf.targets)
        self.shelf.say("")
        super().assign(chosen | values)

    def _on_open(self, names: list[str]) -> None:
        self.assign({"device": names[0]} if len(names) == 1 else {})
        self.on_change()
