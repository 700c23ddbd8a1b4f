"""From Vulkan's own names for a device's properties to the fields of a target."""

from dataclasses import dataclass, field, replace
from typing import Any

from explorer.errors import fold
from explorer.hardware.vulkan.target import (
    FIELDS,
    SOURCE,
    STORAGE_CLASS,
    SUBGROUP_BITS,
    Values,
    VulkanTarget,
    field_value,
    packed_version,
    subgroup_name,
)

# TVM reads each of these features only from a device that lists its extension.
EXTENSION_OF = {
    "supports_storage_buffer_8bit_access": "VK_KHR_8bit_storage",
    "supports_storage_buffer_16bit_access": "VK_KHR_16bit_storage",
    "supports_float16": "VK_KHR_shader_float16_int8",
    "supports_int8": "VK_KHR_shader_float16_int8",
}
_SUBGROUP = "supported_subgroup_operations"
_COMPUTE_STAGE_BIT = 0x20
_KNOWN_OPERATIONS = frozenset(map(fold, SUBGROUP_BITS))


@dataclass
class Properties:
    """What a file says of one device. A name counts in whichever struct it comes first."""

    found: dict[str, Any] = field(default_factory=dict)
    extensions: set[str] = field(default_factory=set)

    def add(self, name: str, value: object) -> Any:
        # Vulkan11Properties repeats the subgroup's properties under a prefix.
        key = fold(name).replace("subgroupsupported", "supported")
        return self.found.setdefault(key, value)

    def get(self, name: str) -> Any:
        return self.found.get(fold(name))

    def lists(self, extension: str) -> bool:
        return fold(extension) in self.extensions

    def values(self) -> Values:
        """The fields that it states."""
        given = {
            name: self.get(SOURCE[name]) for name in FIELDS if fold(SOURCE[name]) in self.found
        }
        if isinstance(operations := given.get(_SUBGROUP), list):
            # A later Vulkan may have operations that no demand can name.
            given[_SUBGROUP] = [op for op in operations if subgroup_name(op) in _KNOWN_OPERATIONS]
        if self.lists(STORAGE_CLASS):
            given["supports_storage_buffer_storage_class"] = True
        return {name: field_value(name, value, SOURCE[name]) for name, value in given.items()}

    def device(self, name: str) -> VulkanTarget:
        """The target of a real device, whose list of extensions is complete."""
        values = {"supports_storage_buffer_storage_class": False} | self.values()
        target = VulkanTarget(name=str(self.get("deviceName") or name).strip()).changed(values)
        return replace(target, queried=self.queried(target))

    def queried(self, target: VulkanTarget) -> Values:
        """What TVM's from_device would make of the fields that it does not take as they are."""
        seen: Values = {name: False for name, ext in EXTENSION_OF.items() if not self.lists(ext)}
        if target.vulkan_api_version < packed_version(1, 1) or not self._has_compute_stage():
            seen[_SUBGROUP] = 0
        conformance = self._conformance()
        if conformance is not None and conformance >> 12 < target.vulkan_api_version >> 12:
            seen["vulkan_api_version"] = conformance
        return seen

    def _has_compute_stage(self) -> bool:
        stages = self.get("supportedStages")
        if str(stages).isdecimal():
            return bool(int(stages) & _COMPUTE_STAGE_BIT)
        names = stages if isinstance(stages, list) else ["compute"]
        return any("compute" in fold(name) or fold(name).endswith("stageall") for name in names)

    def _conformance(self) -> int | None:
        """The version whose tests the driver has passed, as major.minor.0."""
        version = self.get("conformanceVersion")
        parts = (
            version.split(".") if isinstance(version, str) else map(self.get, ("major", "minor"))
        )
        digits = [str(part) for part in parts][:2]
        known = len(digits) == 2 and all(part.isdecimal() and len(part) < 4 for part in digits)
        if known and self.lists("VK_KHR_driver_properties"):
            return packed_version(*map(int, digits))
        return None
