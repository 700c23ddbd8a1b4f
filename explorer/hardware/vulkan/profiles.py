"""Reading Khronos profiles, which `vulkaninfo --json` writes too, and its older "devsim" JSON."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

from explorer.errors import ExplorerError, choice, fold
from explorer.hardware.vulkan.presets import PARENT_PROFILES
from explorer.hardware.vulkan.properties import Properties
from explorer.hardware.vulkan.target import MAX_DEVICES, Values, VulkanTarget, field_value
from explorer.messages import tr

Json = Mapping[str, Any]


def from_devsim(document: Json) -> VulkanTarget:
    properties = _properties(document)
    entries = document.get("ArrayOfVkExtensionProperties")
    if not isinstance(entries, list) or properties.get("maxComputeSharedMemorySize") is None:
        raise ExplorerError(tr("This vulkaninfo JSON lacks the device's limits or its extensions."))
    for entry in entries:
        properties.extensions.add(fold(_object(entry, tr("An extension")).get("extensionName")))
    return properties.device("device")


class ProfileFile:
    """Named blocks of capabilities, and the profiles that are made of them."""

    def __init__(self, document: Json) -> None:
        self._profiles = _object(document.get("profiles"), '"profiles"')
        blocks = _object(document.get("capabilities"), '"capabilities"')
        self._blocks = {name: _block(name, block) for name, block in blocks.items()}
        self._block_values = {name: block.values() for name, block in self._blocks.items()}
        self._targets: dict[str, VulkanTarget | None] = {}  # None while it is being worked out
        if not 0 < len(self._profiles) <= MAX_DEVICES:
            raise ExplorerError(
                tr(
                    "The file has {count:,} profiles, and 1 to {limit} are read.",
                    count=len(self._profiles),
                    limit=MAX_DEVICES,
                )
            )

    def targets(self) -> list[VulkanTarget]:
        targets = [self._target(name) for name in self._profiles]
        if not any(target.stated for target in targets):
            raise ExplorerError(tr("The file's profiles state none of the fields that TVM reads."))
        return targets

    def _target(self, name: str) -> VulkanTarget:
        if name not in self._targets:
            self._targets[name] = None
            self._targets[name] = self._build(name, _object(self._profiles[name], name))
        if (target := self._targets[name]) is None:
            raise ExplorerError(tr("The profile {name} inherits from itself.", name=name))
        return target

    def _build(self, name: str, profile: Json) -> VulkanTarget:
        entries = _array(profile.get("capabilities"), _member("capabilities", name))
        parts = [self._guaranteed(entry) for entry in entries]
        if "api-version" in profile and not any("vulkan_api_version" in part for part in parts):
            version = field_value("vulkan_api_version", profile["api-version"], "api-version")
            parts.append({"vulkan_api_version": version})
        notes: list[str] = []
        for parent in map(str, _array(profile.get("profiles", []), _member("profiles", name))):
            known = (
                self._target(parent) if parent in self._profiles else PARENT_PROFILES.get(parent)
            )
            if known:
                parts.append(known.stated_values())
            else:
                notes.append(
                    tr(
                        "It inherits {parent}, which is not in the file and is left out.",
                        parent=parent,
                    )
                )
        if len(entries) == 1 and isinstance(entries[0], str) and not profile.get("profiles"):
            block = self._blocks[self._block_name(entries[0])]
            if block.get("deviceName") or block.get("conformanceVersion"):
                return block.device(str(profile.get("label") or name)).changed(_all_of(parts))
        notes.append(tr("A profile gives guaranteed minimums. A real device may offer more."))
        return VulkanTarget(name=name, notes=tuple(notes)).changed(_all_of(parts))

    def _guaranteed(self, entry: object) -> Values:
        """A list names alternatives, so only what all of them offer is certain."""
        names = list(map(str, entry)) if isinstance(entry, list) else [str(entry)]
        options = [self._block_values[self._block_name(name)] for name in names] or [{}]
        common = [name for name in options[0] if all(name in option for option in options)]
        return {name: _combined(name, options, min, operator.and_) for name in common}

    def _block_name(self, name: str) -> str:
        return (
            name
            if name in self._blocks
            else choice(tr("block of capabilities"), name, self._blocks)
        )


def _all_of(parts: Sequence[Values]) -> Values:
    """A device meets every part, so it offers the most that any of them asks."""
    return {name: _combined(name, parts, max, operator.or_) for name in set[str]().union(*parts)}


def _combined(
    name: str,
    parts: Sequence[Values],
    numbers: Callable[[int, int], int],
    bits: Callable[[int, int], int],
) -> int:
    combine = bits if name == "supported_subgroup_operations" else numbers
    return reduce(combine, (part[name] for part in parts if name in part))


def _block(name: str, block: object) -> Properties:
    groups = _object(block, tr("The block {name}", name=name))
    properties = _properties({group: groups.get(group) for group in ("features", "properties")})
    extensions = _object(groups.get("extensions", {}), _member("extensions", name))
    properties.extensions.update(map(fold, extensions))
    return properties


def _properties(structs: Json) -> Properties:
    properties, pending = Properties(), [structs]
    for struct in pending:
        for name, value in struct.items():
            properties.add(name, value)
            if isinstance(value, Mapping):
                pending.append(value)
    return properties


def _member(key: str, owner: str) -> str:
    return tr('"{key}" of {owner}', key=key, owner=owner)


def _object(value: object, what: str) -> Json:
    if not isinstance(value, Mapping):
        raise ExplorerError(
            tr("{what} is missing from the file, or is not a JSON object.", what=what)
        )
    return value


def _array(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise ExplorerError(
            tr("{what} is missing from the file, or is not a JSON array.", what=what)
        )
    return value
