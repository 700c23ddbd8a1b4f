"""A target is an NPU or a Vulkan device. Finding either by name, and naming it."""

import os
import re
from collections.abc import Collection
from contextlib import suppress

from explorer.errors import ExplorerError, unknown
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.lookup import ArchName, get_arch
from explorer.hardware.vulkan.presets import PRESETS
from explorer.hardware.vulkan.read import Source, preset_named, vulkan_target
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.messages import tr
from explorer.text import size_text

Target = Arch | VulkanTarget
TargetName = ArchName | Source
KNOWN_TARGETS: tuple[Target, ...] = (*ARCHITECTURES, *PRESETS)


def get_target(name: TargetName) -> Target:
    """Whatever `get_arch` or `vulkan_target` takes."""
    if isinstance(name, Arch | int):
        return get_arch(name)
    if isinstance(name, str) and not os.path.isfile(name):
        with suppress(ExplorerError):
            return get_arch(name)
        if not (preset_named(name) or re.search(r"[=./\\{]| -", name)):
            raise unknown(tr("target"), name[:200], (target.name for target in KNOWN_TARGETS))
    return vulkan_target(name)


def target_label(target: Target) -> str:
    """Its name, with any size that was overridden: 'A5 (UB 128 KiB)'."""
    buffers = target.buffers if isinstance(target, Arch) else ()
    changed = (buffer for buffer in buffers if buffer.status == "overridden")
    sizes = ", ".join(f"{each.name} {size_text(each.capacity_bytes or 0)}" for each in changed)
    return f"{target.name} ({sizes})" if sizes else target.name


def distinct(label: str, taken: Collection[str]) -> str:
    """The label itself or, if it is taken, the label with a number."""
    numbered = (f"{label} ({number})" for number in range(2, len(taken) + 2))
    return label if label not in taken else next(each for each in numbered if each not in taken)
