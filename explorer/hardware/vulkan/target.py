"""A Vulkan target: the 15 fields of TVM's SPIRVSupport."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from typing import Any

import numpy as np

from explorer.errors import ExplorerError, choice, fold, integer
from explorer.messages import tr
from explorer.text import Table, Tabular

MAX_VALUE = 2**32 - 1  # every number in SPIRVSupport is a uint32_t
MAX_DEVICES = 200  # in one file
STORAGE_CLASS = "VK_KHR_storage_buffer_storage_class"
SUBGROUP_BITS = {
    name: 1 << bit
    for bit, name in enumerate(
        (
            *("basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative"),
            *("clustered", "quad", "partitioned", "rotate", "rotate_clustered"),
        )
    )
}

Values = dict[str, int]  # some of the fields, by name


def packed_version(major: int, minor: int, patch: int = 0) -> int:
    return major << 22 | minor << 12 | patch


def version_text(packed: int) -> str:
    return f"{packed >> 22}.{packed >> 12 & 0x3FF}.{packed & 0xFFF}"


def subgroup_text(bits: int) -> str:
    return ", ".join(name for name, bit in SUBGROUP_BITS.items() if bits & bit) or tr("none")


def _from(source: str, default: Any, attribute: str = "") -> Any:
    """A field, with Vulkan's name for it, and TVM's where that is not the field's own."""
    return field(default=default, metadata={"source": source, "attribute": attribute})


@dataclass(frozen=True, repr=False)
class VulkanTarget(Tabular):
    """What a device offers a shader. Two targets are equal if their 15 fields are."""

    vulkan_api_version: int = _from("apiVersion", packed_version(1, 0))
    supported_subgroup_operations: int = _from("supportedOperations", 0)
    max_push_constants_size: int = _from("maxPushConstantsSize", 128)
    max_uniform_buffer_range: int = _from("maxUniformBufferRange", 16384)
    max_storage_buffer_range: int = _from("maxStorageBufferRange", 2**27)
    max_shared_memory_per_block: int = _from("maxComputeSharedMemorySize", 16384)
    max_per_stage_descriptor_storage_buffers: int = _from(
        "maxPerStageDescriptorStorageBuffers", 4, "max_per_stage_descriptor_storage_buffer"
    )
    supports_storage_buffer_storage_class: bool = _from(STORAGE_CLASS, False)
    supports_storage_buffer_8bit_access: bool = _from(
        "storageBuffer8BitAccess", False, "supports_8bit_buffer"
    )
    supports_storage_buffer_16bit_access: bool = _from(
        "storageBuffer16BitAccess", False, "supports_16bit_buffer"
    )
    supports_float16: bool = _from("shaderFloat16", False)
    supports_float64: bool = _from("shaderFloat64", False)
    supports_int8: bool = _from("shaderInt8", False)
    supports_int16: bool = _from("shaderInt16", False)
    supports_int64: bool = _from("shaderInt64", False)

    name: str = field(default="vulkan", compare=False)
    stated: frozenset[str] = field(default=frozenset(), compare=False)  # the rest are defaults
    notes: tuple[str, ...] = field(default=(), compare=False)
    # The fields that TVM would see otherwise, if it asked the device itself.
    queried: Mapping[str, int] = field(default_factory=dict, compare=False)

    def changed(self, values: Mapping[str, Any]) -> "VulkanTarget":
        return replace(self, stated=self.stated.union(values), **values)

    def stated_values(self) -> Values:
        return {name: getattr(self, name) for name in FIELDS if name in self.stated}

    def to_tvm(self) -> dict[str, Any]:
        """The dict that `tvm.target.Target` takes."""
        return {"kind": "vulkan"} | {ATTRIBUTE[name]: getattr(self, name) for name in FIELDS}

    def table(self) -> Table:
        rows = [
            (
                name,
                value_text(name, getattr(self, name)),
                SOURCE[name] if name in self.stated else tr("not stated: TVM's default"),
            )
            for name in FIELDS
        ]
        queried = [
            tr(
                "With from_device, TVM would set {name} to {value}.",
                name=name,
                value=value_text(name, value),
            )
            for name, value in self.queried.items()
            if value != getattr(self, name)
        ]
        header = (tr("Field"), tr("Value"), tr("Vulkan's name"))
        title = tr("Vulkan target: {name}", name=self.name)
        return Table(title, header, rows, [*self.notes, *queried])


_FIELDS = [each for each in fields(VulkanTarget) if each.metadata]
FIELDS = tuple(each.name for each in _FIELDS)
SOURCE = {each.name: each.metadata["source"] for each in _FIELDS}
ATTRIBUTE = {each.name: each.metadata["attribute"] or each.name for each in _FIELDS}
FLAGS = tuple(name for name in FIELDS if name.startswith("supports_"))
LIMITS = tuple(name for name in FIELDS if name.startswith("max_"))

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_VERSION = re.compile(r"(?<![\w.])(\d{1,2})\.(\d{1,3})(?:\.(\d{1,4}))?(?!\d)")
_NUMBER = re.compile(r"0x[0-9a-f]{1,16}|\d{1,20}", re.IGNORECASE)


def limited_devices(devices: Iterable[VulkanTarget]) -> list[VulkanTarget]:
    """The devices of a file, which is refused as soon as it proves to have too many."""
    found = list(islice(devices, MAX_DEVICES + 1))
    if len(found) > MAX_DEVICES:
        raise ExplorerError(
            tr("The file has more than the limit of {limit} devices.", limit=MAX_DEVICES)
        )
    return found


def value_text(name: str, value: int) -> str:
    if name == "vulkan_api_version":
        return version_text(value)
    if name == "supported_subgroup_operations":
        return tr("{bits} ({names})", bits=value, names=subgroup_text(value))
    return str(bool(value)).lower() if name in FLAGS else f"{value:,}"


def field_value(name: str, given: object, spelled: str) -> int:
    """A field's value, however its source wrote it. `spelled` is the source's name for it."""
    if name in FLAGS:
        truth = _TRUTHS.get(str(given).strip().lower().removesuffix(".0"))
        if truth is None:
            raise ExplorerError(
                tr(
                    "{argument} must be true or false, not {value}.",
                    argument=spelled,
                    value=_brief(given),
                )
            )
        return truth
    if name == "supported_subgroup_operations" and isinstance(given, list | tuple):
        return subgroup_bits(given)
    if name == "vulkan_api_version" and (version := _VERSION.search(str(given)[:100])):
        return packed_version(*(int(part or 0) for part in version.groups()))
    if isinstance(given, str) and _NUMBER.fullmatch(text := given.strip()):
        given = int(text, 16 if "x" in text.lower() else 10)
    if isinstance(given, bool | np.bool_) or not isinstance(given, numbers.Real) or given % 1 != 0:
        raise ExplorerError(
            tr(
                "{argument} must be a whole number, not {value}.",
                argument=spelled,
                value=_brief(given),
            )
        )
    least = packed_version(1, 0) if name == "vulkan_api_version" and given else 0
    return integer(spelled, math.floor(given), least, MAX_VALUE)


def subgroup_name(name: object) -> str:
    """'VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV' gives 'partitioned'."""
    return re.sub(r"^(vk)?subgroupfeature|bit(nv|khr|ext)?$", "", fold(name))


def subgroup_bits(names: list[Any] | tuple[Any, ...]) -> int:
    chosen = {
        choice(tr("subgroup operation"), subgroup_name(name), SUBGROUP_BITS) for name in names
    }
    return sum(SUBGROUP_BITS[name] for name in chosen)


def _brief(value: object) -> str:
    return repr(value)[:60]
