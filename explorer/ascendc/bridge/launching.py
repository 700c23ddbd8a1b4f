"""The calls that launch a kernel and give its cores their turns. runtime/cores.cpp makes them."""

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import not_simulated
from explorer.ascendc.bridge.pools import end_pipe
from explorer.ascendc.entries import Block
from explorer.engine.limits import MAX_CORES, MAX_GM_BYTES
from explorer.machine.placement import Placement
from explorer.messages import tr
from explorer.text import size_text
from explorer.trace.findings import Finding
from explorer.trace.location import Location

MAX_LAUNCHES = 1000
MAX_TRACED_GM_BYTES = 2 * MAX_GM_BYTES  # Each launch's trace has its own copy of what it used.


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
    inside = device.kernel_location = device.locator.location()
    device.check_launched()
    device.block = Block(cube, vector)
    device.unlaunched = Location(inside.callers[0]) if inside.callers else inside
    for parameter, pointer in reversed(list(zip(parameters.split(), pointers, strict=False))):
        if region := device.memory.region_at(pointer):
            region.name = parameter
            region.is_tiling |= "tiling" in parameter.lower()
            if "workspace" in parameter.lower():
                device.system_workspace = pointer


@handles("launch", on_device=True)
def launch(device: Device, blocks: int) -> int:
    device.unlaunched = None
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
def next_core(device: Device) -> Placement | int:
    """-1 once the launch is over."""
    running = device.launch
    assert running
    if device.core and not device.is_waiting():
        end_pipe(device, with_barrier=False)  # A TPipe that is a global has no other end.
    if turn := running.scheduler.next_turn():
        core, wait = turn
        device.core = running.cores[core]
        if wait:
            device.locator.supplied = wait.location
            wait.finish()
        return running.places[core]
    if deadlock := running.scheduler.deadlock():
        finding, core, device.locator.supplied = deadlock
        device.core = running.cores[core]
        device.core.trace.stuck_cores = sorted(running.scheduler.waits)
        raise device.fatal(finding)
    device.end_launch()
    return -1
