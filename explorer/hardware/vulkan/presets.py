"""Some real devices. docs/vulkan.md gives the source of each."""

from explorer.hardware.vulkan.target import (
    FLAGS,
    LIMITS,
    MAX_VALUE,
    Values,
    VulkanTarget,
    packed_version,
)
from explorer.messages import tr

_ALL: Values = dict.fromkeys(FLAGS, True)
_BELOW_64_BITS: Values = {name: True for name in FLAGS if not name.endswith("64")}


def _android_note(profile: str) -> str:
    return tr(
        "From Google's {profile}. These are guaranteed minimums. A real phone may offer more.",
        profile=profile,
    )


def _device(
    name: str,
    version: tuple[int, int, int],
    subgroup_operations: int | None,
    limits: tuple[int, ...],
    flags: Values,
    note: str,
) -> VulkanTarget:
    """Limits come in the order push constants, uniform range, storage range, shared memory and
    storage buffers. What a source is silent on is left out."""
    values = {"vulkan_api_version": packed_version(*version)} | flags
    values |= zip(LIMITS, limits, strict=True)
    if subgroup_operations is not None:
        values["supported_subgroup_operations"] = subgroup_operations
    return VulkanTarget(name=name, notes=(note,)).changed(values)


ANDROID_2022 = _device(
    *("Android 2022", (1, 1, 106), None, (128, 16384, 2**27, 16384, 4)),
    flags={"supports_storage_buffer_storage_class": True, "supports_int16": True},
    note=_android_note("VP_ANDROID_vulkan_profile_2022"),
)
ANDROID_15 = _device(
    *("Android 15", (1, 3, 273), 63, (128, 16384, 2**27, 16384, 12)),
    flags=_BELOW_64_BITS,
    note=_android_note("VP_ANDROID_15_requirements"),
)
PRESETS = (
    VulkanTarget(notes=(tr("TVM's defaults, which hold for a target that states nothing."),)),
    ANDROID_2022,
    ANDROID_15,
    _device(
        *("llvmpipe", (1, 3, 230), 191, (128, 65536, 2**27, 32768, 32)),
        flags=_ALL,
        note=tr("From vulkaninfo on Mesa 22.3.6, whose driver runs on the CPU."),
    ),
    _device(
        *("Apple M1", (1, 1, 176), None, (4096, MAX_VALUE, MAX_VALUE, 32768, 31)),
        flags=_BELOW_64_BITS | {"supports_float64": False, "supports_int64": False},
        note=tr(
            "From gpuinfo.org: driver 0.2.1911 on macOS 11.2. It reports conformance 0.0.0, "
            "so with from_device TVM would lower its API version to 0.0.0."
        ),
    ),
    _device(
        *("Intel UHD 620", (1, 3, 215), 255, (256, 134_217_724, 1_073_741_820, 32768, 200)),
        flags=_ALL,
        note=tr("From gpuinfo.org: driver 0.404.2125 on Windows."),
    ),
    _device(
        *("RTX 4070", (1, 3, 277), 511, (256, 65536, MAX_VALUE, 49152, 2**20)),
        flags=_ALL,
        note=tr("From gpuinfo.org: driver 551.61 on Windows."),
    ),
    _device(
        *("RX 7800 XT", (1, 3, 270), 255, (128, MAX_VALUE, MAX_VALUE, 32768, MAX_VALUE)),
        flags=_ALL,
        note=tr("From gpuinfo.org: driver 2.0.294 on Windows."),
    ),
)

# Later Android profiles inherit these from files of their own.
PARENT_PROFILES = {
    "VP_ANDROID_vulkan_profile_2022": ANDROID_2022,
    "VP_ANDROID_baseline_2022": ANDROID_2022,
    "VP_ANDROID_15_requirements": ANDROID_15,
}
