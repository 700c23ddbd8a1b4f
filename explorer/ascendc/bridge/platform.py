"""What host code can ask about the chip."""

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import not_simulated
from explorer.hardware.buffers import ON_CHIP
from explorer.messages import tr

# The numbers of SocVersion, in tiling/platform/platform_ascendc.h.
_SOC_VERSIONS = {
    "Ascend910": 0,
    "A2A3": 1,
    "Ascend310P": 2,
    "Ascend310B": 3,
    "A5": 4,
    "MC62": 17,
    "KirinX90": 19,
    "Kirin9030": 20,
}
_UNKNOWN_SOC = 99999


@handles("soc_version", on_device=True)
def soc_version(device: Device) -> int:
    return _SOC_VERSIONS.get(device.settings.arch.name, _UNKNOWN_SOC)


@handles("core_count", on_device=True)
def core_count(device: Device, kind: str) -> int:
    arch = device.settings.arch
    if (count := arch.cube_cores if kind == "cube" else arch.cores) is None:
        device.report(not_simulated(tr("The number of cores of {arch}", arch=arch.name)))
    return count or 1


@handles("buffer_bytes", on_device=True)
def buffer_bytes(device: Device, buffer: str) -> int:
    arch = device.settings.arch
    nbytes = arch.capacity(buffer) if buffer in ON_CHIP else None
    if nbytes is None:
        device.report(not_simulated(tr("The size of {buffer}", buffer=buffer)))
    return (buffer == "UB" and arch.asc_ub_bytes) or nbytes or 0
