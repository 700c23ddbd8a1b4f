"""The tensors in UB that bare statements are given. They hold their values from the start."""

from typing import Any

from explorer.ascendc.bridge.buffers import Buffer, Loan
from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import handles


@handles("provide_tensor", on_device=True)
def provide_tensor(device: Device, handle: int, pointer: int) -> None:
    """`pointer` is a kernel's argument, which was given as a dict of what `Core.alloc` takes."""
    core, region = device.core, device.memory.region_at(pointer)
    assert core
    assert region
    options: dict[str, Any] = dict(region.fields or {})
    tensor = core.alloc("UB", region.name, **options)
    core.handle_table.loans[handle] = Loan(
        tensor.allocation, tensor.end, Buffer(tensor, region.name)
    )
