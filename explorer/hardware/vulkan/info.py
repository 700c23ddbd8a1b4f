"""Reading the text that vulkaninfo prints."""

import re
from dataclasses import replace

from explorer.errors import ExplorerError, fold
from explorer.hardware.vulkan.properties import EXTENSION_OF, Properties
from explorer.hardware.vulkan.target import (
    LIMITS,
    SOURCE,
    VulkanTarget,
    limited_devices,
    packed_version,
)
from explorer.messages import tr
from explorer.text import listed

_ALWAYS_PRINTED = (*LIMITS, "supports_float64", "supports_int64", "supports_int16")
_HEADING = "vulkan instance version"  # not prose
_ENTRY = re.compile(r"(\w++)\s*+=\s*+(.*)")
_LIST = re.compile(r"(\w++)\s*+:\s*+(?:count\s*+=\s*+\d++)?", re.IGNORECASE)
_EXTENSION = re.compile(r"(VK_\w++)\s*+:\s*+extension\s++revision", re.IGNORECASE)
_EXTENSION_COUNT = re.compile(r"Device\s++Extensions:?\s*+count\s*+=\s*+(\d{1,6})", re.IGNORECASE)
_GPU_NUMBER = re.compile(r"\bGPU(?: id ?[=:] ?)?(\d{1,3})\b")
# Each device begins with its API version. That of the instance is written another way.
_DEVICE_START = re.compile(r"^[^\S\n]*+(?=apiVersion[^\S\n]*+=)", re.IGNORECASE | re.MULTILINE)


def is_vulkaninfo(text: str) -> bool:
    return bool(_DEVICE_START.search(text)) or _HEADING in text.lower()


def from_vulkaninfo(text: str) -> list[VulkanTarget]:
    text = "\n".join(text.splitlines())
    _, *sections = _DEVICE_START.split(text)
    if not sections:
        raise ExplorerError(
            tr("This vulkaninfo output ends before its first device. Was it cut off?")
        )
    devices = limited_devices(
        _device(section, f"GPU{index}") for index, section in enumerate(sections)
    )
    if (named := len(set(_GPU_NUMBER.findall(text)))) > len(devices):
        # Each device that is here is whole, and a user may have kept only their own.
        note = tr(
            "The file names {named} devices but describes {described}. Was it cut off?",
            named=named,
            described=len(devices),
        )
        return [replace(device, notes=(note,)) for device in devices]
    return devices


def _device(section: str, label: str) -> VulkanTarget:
    properties, announced = _properties(section)
    target = properties.device(label)
    in_core = target.vulkan_api_version >= packed_version(1, 2)
    expected = [name for name, ext in EXTENSION_OF.items() if in_core or properties.lists(ext)]
    missing = [SOURCE[name] for name in (*_ALWAYS_PRINTED, *expected) if name not in target.stated]
    if announced is None or len(properties.extensions) < announced:
        missing.append(tr("its full list of extensions"))
    if missing:
        some = (
            missing
            if len(missing) < 5
            else [*missing[:3], tr("{count:,} more", count=len(missing) - 3)]
        )
        raise ExplorerError(
            tr(
                "The vulkaninfo output for {label} ({name}) lacks {missing}. It is cut off, or "
                "was made with --summary. Save all of it: vulkaninfo > device.txt",
                label=label,
                name=target.name[:80],
                missing=listed(some),
            )
        )
    return target


def _properties(section: str) -> tuple[Properties, int | None]:
    """A device's properties, and how many extensions it says that it has."""
    properties, announced = Properties(), None
    open_list: list[str] = []
    for line in filter(None, map(str.strip, section.split("\n"))):
        if line.isidentifier():
            open_list.append(line)
            continue
        open_list = []
        if entry := _ENTRY.fullmatch(line):
            properties.add(entry[1], entry[2])
        elif heading := _LIST.fullmatch(line):
            properties.add(heading[1], open_list)
        elif announced is None and (count := _EXTENSION_COUNT.match(line)):
            announced = int(count[1])
        elif (extension := _EXTENSION.match(line)) and len(properties.extensions) < (
            announced or 0
        ):
            properties.extensions.add(fold(extension[1]))
    return properties, announced
