"""The calls of explorer/cores.h that differ from a `Core`'s own methods."""

from typing import Any

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.tensor import Tensor


@handles("is_waiting", on_device=True)
def is_waiting(device: Device) -> int:
    return int(device.is_waiting())


@handles("hardware_sync_all")
def hardware_sync_all(core: KernelCore, vector_only: bool) -> None:
    core.sync_all(vector_only=vector_only)


@handles("clean_entire_cache")
def clean_entire_cache(core: KernelCore) -> None:
    core.data_cache_clean_and_invalid(entire=True)


@handles("fill_output")
def fill_output(core: KernelCore, dst: Tensor, size: int, value: Any) -> None:
    if not core.is_cube:
        core.init_output(dst, size, value)


@handles("fill_global_memory")
def fill_global_memory(core: KernelCore, dst: Tensor, size: int, value: Any) -> None:
    if not core.is_cube:
        core.init_global_memory(dst, size, value)
