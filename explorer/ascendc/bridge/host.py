"""What host code asks of the device: memory, copies, launches and facts about the chip."""

from explorer.ascendc.bridge.addresses import is_on_device
from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import not_simulated
from explorer.ascendc.bridge.launch import Turn
from explorer.ascendc.bridge.pools import end_pipe
from explorer.ascendc.entries import Block
from explorer.engine.limits import MAX_CORES, MAX_GM_BYTES
from explorer.hardware.buffers import ON_CHIP
from explorer.messages import tr
from explorer.text import size_text
from explorer.trace.findings import Finding

MAX_LAUNCHES = 1000
MAX_TRACED_GM_BYTES = 2 * MAX_GM_BYTES  # Each launch's trace has its own copy of what it used.

# Whether the target and the source are on the device, for each aclrtMemcpyKind in turn.
_MEMCPY_KINDS = {
    "ACL_MEMCPY_HOST_TO_HOST": (False, False),
    "ACL_MEMCPY_HOST_TO_DEVICE": (True, False),
    "ACL_MEMCPY_DEVICE_TO_HOST": (False, True),
    "ACL_MEMCPY_DEVICE_TO_DEVICE": (True, True),
}


@handles("unsimulated", on_device=True)
def unsimulated(device: Device, what: str) -> None:
    device.report(not_simulated(what))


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


@handles("next_argument", on_device=True)
def next_argument(device: Device) -> bytes:
    return device.arguments.pop(0)


@handles("blocks_to_launch", on_device=True)
def blocks_to_launch(device: Device) -> int:
    return device.blocks_to_launch


@handles("kernel", on_device=True)
def kernel(
    device: Device, name: str, parameters: str, cube: int, vector: int, pointers: tuple[int, ...]
) -> None:
    """A kernel has been called, and is about to be launched."""
    if device.core:
        raise device.fatal(not_simulated(tr("A call of {name} from another kernel", name=name)))
    device.block = Block(cube, vector)
    for parameter, pointer in reversed(list(zip(parameters.split(), pointers, strict=False))):
        if region := device.memory.region_at(pointer):
            region.name = parameter
            region.is_tiling |= "tiling" in parameter.lower()
            if "workspace" in parameter.lower():
                device.system_workspace = pointer


@handles("launch", on_device=True)
def launch(device: Device, blocks: int) -> int:
    most = MAX_CORES // (sum(device.block) or 1)
    if not 1 <= blocks <= most:
        message = tr("The kernel is launched on {blocks:,} blocks.", blocks=blocks)
        hint = tr("From 1 to {most:,} are simulated.", most=most)
        raise device.fatal(Finding("range", "error", message, hint, unsimulated=blocks > most))
    traced_bytes = sum(trace.peak_bytes["GM", 0] for trace in device.traces)
    if len(device.traces) == MAX_LAUNCHES or traced_bytes > MAX_TRACED_GM_BYTES:
        what = tr(
            "A program of over {launches:,} launches, or whose launches use over {size} in all,",
            launches=MAX_LAUNCHES,
            size=size_text(MAX_TRACED_GM_BYTES),
        )
        raise device.fatal(not_simulated(what))
    return len(device.begin_launch(blocks).cores)


@handles("next_core", on_device=True)
def next_core(device: Device) -> Turn | int:
    """-1 once the launch is over."""
    running = device.launch
    assert running
    if device.core and not running.is_suspended(device.core):
        end_pipe(device, with_barrier=False)  # A TPipe that is a global has no other end.
    if turn := running.next_turn():
        device.core = running.cores[turn.core]
        return turn
    if deadlock := running.deadlock():
        finding, core, device.locator.supplied = deadlock
        device.core = running.cores[core]
        raise device.fatal(finding)
    device.end_launch()
    return -1


@handles("sync_all", on_device=True)
def sync_all(device: Device, vector_cores_only: bool) -> None:
    if device.launch and device.core:
        device.launch.wait_for_all(device.core, vector_cores_only)
