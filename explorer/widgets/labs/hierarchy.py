"""The memory hierarchy: send tiles to a buffer, and watch the route and the room left."""

from typing import Any

from explorer.errors import fold
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP
from explorer.hardware.vulkan.presets import PRESETS
from explorer.hardware.vulkan.read import vulkan_target
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.kernels.lessons import tiles_program
from explorer.messages import tr
from explorer.views.catalog import open_view
from explorer.views.hierarchy.device import BesideDevice
from explorer.views.view import View
from explorer.widgets.labs.devices import TargetList
from explorer.widgets.labs.lab import (
    Lab,
    dropdown,
    menu_options,
    number_box,
)
from explorer.widgets.labs.notice import Notice

NO_DEVICE = "none"


class HierarchyLab(Lab):
    by = "instruction"

    def __init__(self) -> None:
        types = ("int8", "float16", "bfloat16", "int32", "float32")
        self.target_list = TargetList(PRESETS, self._on_open)
        device = dropdown(
            "Vulkan", self._device_labels(), NO_DEVICE, tr("A device to show beside the NPU")
        )
        device.layout.max_width = "175px"
        super().__init__(
            {
                "buffer": dropdown(
                    tr("send to"), ON_CHIP, "UB", tr("The buffer that receives the tiles")
                ),
                "tiles": number_box(
                    tr("tiles"), 2, 1, 4, tr("2 tiles at once is double buffering")
                ),
                "count": number_box(
                    tr("elements each"), 12288, 0, 512_000, tr("The size of a tile"), 1024
                ),
                "dtype": dropdown(tr("type"), types, "float32", tr("The element type")),
                "device": device,
            }
        )
        self.notice = Notice()
        self.row += [self.target_list.upload, self.target_list.message, self.notice]

    def run(self, arch: Arch) -> View:
        values = self.values
        device = self.target_list.targets.get(values.pop("device"))
        trace = tiles_program(arch, **values)
        self._say_if_unreachable(arch, values["buffer"])
        source = BesideDevice(trace, device) if isinstance(device, VulkanTarget) else trace
        return open_view(source, "hierarchy", listing=False)

    def _say_if_unreachable(self, arch: Arch, buffer: str) -> None:
        """An absent buffer has a finding of its own."""
        if arch.route("GM", buffer) is None and arch.capacity(buffer) != 0:
            self.notice.add(
                tr("No copy leads from GM to {buffer}, so the tiles only take room.", buffer=buffer)
            )
            if buffer == "L0C":
                self.notice.add(tr("The cube unit fills it with its results."))
        self.notice.show()

    def _device_labels(self) -> dict[str, str]:
        return {NO_DEVICE: tr("none"), **{name: name for name in self.target_list.targets}}

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """`device` takes whatever `vulkan_target` does."""
        values = super().checked({k: v for k, v in settings.items() if fold(k) != "device"})
        for given in (value for name, value in settings.items() if fold(name) == "device"):
            if given is None or (isinstance(given, str) and fold(given) == NO_DEVICE):
                values["device"] = NO_DEVICE
            else:
                values["device"] = self.target_list.name_of(
                    self.target_list.find(given, vulkan_target)
                )
        return values

    def assign(self, values: dict[str, Any]) -> None:
        menu = self.controls["device"]
        chosen = {"device": menu.value}  # New options would take the menu back to its first.
        if len(menu.options) <= len(self.target_list.targets):
            with self._quietly():
                menu.options = menu_options(self._device_labels())
        self.target_list.say("")
        super().assign(chosen | values)

    def _on_open(self, names: list[str]) -> None:
        self.assign({"device": names[0]} if len(names) == 1 else {})
        self.on_change()
