"""The acl calls that allocate, copy and free device memory."""

from explorer.ascendc.bridge.addresses import is_on_device
from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import handles
from explorer.engine.limits import MAX_GM_BYTES
from explorer.messages import tr
from explorer.text import size_text
from explorer.trace.findings import Finding

# Whether the target and the source are on the device, for each aclrtMemcpyKind in turn.
_MEMCPY_KINDS = {
    "ACL_MEMCPY_HOST_TO_HOST": (False, False),
    "ACL_MEMCPY_HOST_TO_DEVICE": (True, False),
    "ACL_MEMCPY_DEVICE_TO_HOST": (False, True),
    "ACL_MEMCPY_DEVICE_TO_DEVICE": (True, True),
}


@handles("device_malloc", on_device=True)
def device_malloc(device: Device, nbytes: int) -> int:
    if region := device.memory.allocate(f"gm{len(device.memory.regions)}", nbytes):
        return region.start
    message = tr("aclrtMalloc cannot give {nbytes:,} more bytes.", nbytes=nbytes)
    hint = tr("At most {limit} of GM are simulated.", limit=size_text(MAX_GM_BYTES))
    device.report(Finding("unsimulated", "error", message, hint, unsimulated=True))
    return 0


@handles("device_free", on_device=True)
def device_free(device: Device, pointer: int) -> bool:
    region = device.live_region_at(pointer)
    if region and region.start == pointer:
        device.memory.free(region, device.locator.location().line.number)
        return True
    if pointer:
        message = tr("aclrtFree is given a pointer that is freed already, or not from aclrtMalloc.")
        device.report(Finding("bounds", "error", message, tr("Free each allocation once.")))
    return False


@handles("check_memcpy", on_device=True)
def check_memcpy(
    device: Device, target: int, target_bytes: int, source: int, nbytes: int, kind: int
) -> bool:
    ends = (is_on_device(target), is_on_device(source))
    message: str
    hint = tr("Sizes count bytes, and the target comes first.")
    if nbytes > target_bytes:
        message = tr(
            "aclrtMemcpy is to copy {nbytes:,} bytes, but is told that the target has {most:,}.",
            nbytes=nbytes,
            most=target_bytes,
        )
    elif not (message := _misfit(device, target, nbytes) or _misfit(device, source, nbytes)):
        stated = list(_MEMCPY_KINDS)[kind : kind + 1]
        if stated and _MEMCPY_KINDS[stated[0]] != ends:
            actual = next(name for name, each in _MEMCPY_KINDS.items() if each == ends)
            doubt = tr("This is {actual}, but it says {stated}.", actual=actual, stated=stated[0])
            device.report(Finding("unsupported", "warning", doubt, hint))
        return True
    device.report(Finding("bounds", "error", message, hint))
    return False


def _misfit(device: Device, pointer: int, nbytes: int) -> str:
    if not is_on_device(pointer):
        return ""
    if not (region := device.live_region_at(pointer)):
        return tr("aclrtMemcpy is given device memory that has been freed.")
    offset = pointer - region.start
    if 0 <= offset <= region.nbytes - nbytes:
        return ""
    return tr(
        "aclrtMemcpy is to copy {nbytes:,} bytes at byte {offset:,} of an allocation of {size:,}.",
        nbytes=nbytes,
        offset=offset,
        size=region.nbytes,
    )


@handles("read_device", on_device=True)
def read_device(device: Device, pointer: int, nbytes: int) -> bytes:
    region = device.memory.region_at(pointer)
    assert region
    return region.read(pointer - region.start, nbytes)


@handles("write_device", on_device=True)
def write_device(device: Device, pointer: int, data: bytes) -> None:
    region = device.memory.region_at(pointer)
    assert region
    region.write(pointer - region.start, data)


@handles("no_time", on_device=True)
def no_time(device: Device) -> None:
    message = tr("Time is not simulated, so aclrtEventElapsedTime gives 0.")
    device.report(Finding("unsimulated", "note", message, tr("Measure it on an NPU.")))
