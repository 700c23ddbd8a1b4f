"""From the bytes of an argument to what a handler takes: a tensor, a scalar or a tuple."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from struct import Struct
from typing import Any

import numpy as np

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import CallSkippedError
from explorer.ascendc.bridge.kernel_core import KernelCore, not_simulated
from explorer.ascendc.bridge.local_tensors import loan_of
from explorer.ascendc.bridge.tiling import settle_fields
from explorer.ascendc.bridge.wire import TENSOR, Argument
from explorer.engine.dtypes import DTYPES, DType
from explorer.engine.limits import MAX_ADDRESS
from explorer.engine.tensor import Allocation, Tensor
from explorer.messages import tr

Converter = Callable[[bytes], Any]


def constants(arguments: Sequence[Argument]) -> list[tuple[int, str | None]]:
    """The position and value of each text and None. They are the same in every call from a site."""
    return [
        (i, a.text if a.kind == "t" else None) for i, a in enumerate(arguments) if a.kind in "tn"
    ]


def converter(device: Device, argument: Argument) -> Converter | None:
    """None for a number, which needs none, for bytes, and for a constant."""
    kind, text = argument
    if kind == "f":
        return Struct(f"={int(text) // 8}q").unpack
    if kind not in "vLG":
        return None
    if text not in DTYPES:
        return partial(_unknown_type, device, text)
    if kind == "v":
        return partial(_scalar, DTYPES[text])
    return partial(_local_tensor if kind == "L" else _global_tensor, device, DTYPES[text])


def _unknown_type(device: Device, name: str, _: bytes) -> None:
    what = (
        tr("A tensor of this element type")
        if name == "unknown"
        else tr("The type {name}", name=name)
    )
    device.report(not_simulated(what))
    raise CallSkippedError


@lru_cache(maxsize=1024)
def _scalar(dtype: DType, bits: bytes) -> Any:
    return np.frombuffer(bits, dtype, 1)[0]


def _local_tensor(device: Device, dtype: DType, raw: bytes) -> Tensor:
    """It reaches to the end of its buffer, since on a device a smaller size stops nothing."""
    handle, offset = TENSOR.unpack(raw)
    core = device.core
    assert core
    allocation, end, buffer = core.handle_table.loans.get(handle) or loan_of(core, handle)
    if buffer.freed_on_line is not None:
        message = tr(
            "{name} is used after its FreeTensor on line {line}. Its bytes are still there, but "
            "the queue no longer keeps other pipes off them.",
            name=allocation.name,
            line=buffer.freed_on_line,
        )
        hint = tr("Call FreeTensor after the last use.")
        core.fault("warning", "bounds", message, hint, ("freed", allocation.identity))
    start = allocation.address + offset
    if start < buffer.tensor.address:
        raise _before_start(core, allocation, offset)
    end = end - (end - start) % dtype.itemsize if end > start else start
    return Tensor(core.trace.memory, allocation, start, end, dtype)


def _global_tensor(device: Device, dtype: DType, raw: bytes) -> Tensor:
    pointer, offset = TENSOR.unpack(raw)
    core, region = device.core, device.memory.region_at(pointer)
    assert core
    if region is None or region.freed_on_line is not None:
        raise _not_in_gm(core, pointer, region.freed_on_line if region else None)
    if not (whole := region.tensor):
        settle_fields(device, region)
        whole = region.tensor_on(core, dtype)
    offset += pointer - region.start
    if offset < 0:
        raise _before_start(core, whole.allocation, offset)
    start, end = whole.address + min(offset, MAX_ADDRESS), whole.end
    end = end - (end - start) % dtype.itemsize if end > start else start
    return Tensor(whole.memory, whole.allocation, start, end, dtype)


def _before_start(core: KernelCore, allocation: Allocation, offset: int) -> CallSkippedError:
    message = tr(
        "An operand lies {nbytes:,} bytes before the start of {name}.",
        nbytes=-offset,
        name=allocation.name,
    )
    return core.skip("bounds", message, tr("Its offset is negative, or it has overflowed."))


def _not_in_gm(core: KernelCore, pointer: int, freed_on_line: int | None) -> CallSkippedError:
    if freed_on_line is not None:
        message = tr("A GlobalTensor's memory was freed on line {line}.", line=freed_on_line)
        return core.skip("bounds", message, tr("Call aclrtFree after the last launch."))
    if 0 <= pointer < 2**32:
        message = tr("A GlobalTensor here has no memory: its pointer is null.")
        hint = tr("Call SetGlobalBuffer first, with an argument that is not null.")
        return core.skip("bounds", message, hint)
    message = tr("A GlobalTensor here does not point into GM.")
    return core.skip("bounds", message, tr("A kernel reaches only memory from aclrtMalloc."))
