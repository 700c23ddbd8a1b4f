"""What a kernel only reports: DumpTensor, a failed assertion, and a call that is not simulated."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.forms import as_message
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore, not_simulated
from explorer.ascendc.bridge.wire import MAX_TRANSFER_BYTES
from explorer.engine.tensor import Tensor
from explorer.messages import tr
from explorer.trace.findings import Finding

MAX_DUMPED_ELEMENTS = MAX_TRANSFER_BYTES // 16


@handles("dump_tensor")
def dump_tensor(core: KernelCore, tensor: Tensor, desc: int, count: int, shape: bytes) -> bytes:
    """The text, in the vendor's layout. Dumping is no access, and orders nothing."""
    if count > min(tensor.size, MAX_DUMPED_ELEMENTS):
        message = tr(
            "DumpTensor is asked for {count:,} elements of {tensor}, and shows {shown:,}.",
            count=count,
            tensor=tensor,
            shown=min(tensor.size, MAX_DUMPED_ELEMENTS),
        )
        core.fault("note", "bounds", message, tr("Its last argument counts elements."))
    values = tensor[: min(count, MAX_DUMPED_ELEMENTS)].numpy() if tensor.size else np.empty(0)
    sizes = np.frombuffer(shape, np.uint32).tolist()
    if sizes and np.prod(sizes, dtype=object) == values.size:
        values = values.reshape(sizes)
    heading = (
        f"DumpTensor: desc={desc}, addr={tensor.address:#x}, data_type={tensor.dtype.name}, "
        f"position={tensor.buffer}, dump_size={count}"
    )
    return f"{heading}\n{_nested(values)}\n".encode()[: 2 * MAX_TRANSFER_BYTES - 256]


def _nested(values: Any) -> str:
    if values.ndim > 1:
        return "[" + ",\n".join(map(_nested, values)) + "]"
    is_whole = values.dtype.kind in "iu"
    return "[" + ", ".join(str(v) if is_whole else f"{float(v):f}" for v in values) + "]"


@handles("assertion_failed", on_device=True)
def assertion_failed(device: Device, condition: str) -> None:
    message = tr("The assertion {condition} failed.", condition=condition)
    message = message if condition else tr("The kernel called Trap.")
    raise device.fatal(Finding("crash", "error", message, tr("Its own message is in stdout.")))


@handles("unsimulated", on_device=True)
def unsimulated(device: Device, what: str) -> None:
    device.report(replace(not_simulated(as_message(what)), subject=what))
