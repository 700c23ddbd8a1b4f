"""Raw pointers into device memory. The child borrows a page when it touches one, and returns it."""

import numpy as np

from explorer.ascendc.bridge.addresses import on_chip_place
from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import RunEndedError, handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.ascendc.bridge.tiling import settle_fields
from explorer.engine.dtypes import DTYPES
from explorer.engine.tensor import Allocation, Tensor
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.lifetimes import live_at


@handles("read_page", on_device=True)
def read_page(device: Device, pointer: int, page_bytes: int) -> bytes:
    """The page around `pointer`, which is the first byte of it that the kernel has touched."""
    core = _running_core(device)
    if place := on_chip_place(pointer):
        buffer, address = place
        if buffer != "UB" or address >= (core.arch.capacity(buffer) or 0):
            message = tr(
                "A raw pointer reaches byte {at:,} of {buffer}.", at=address, buffer=buffer
            )
            raise _refusal(device, message, tr("The scalar unit reaches only UB and GM."))
        _note_unchecked(core, buffer)
        start = address - address % page_bytes
        return (
            core.trace.memory[buffer, core.index].span(start, start + page_bytes).values.tobytes()
        )
    if not (region := device.live_region_at(pointer)):
        message = tr("A raw pointer reaches GM that is not allocated.")
        raise _refusal(device, message, tr("Check its offset, and that it has not been freed."))
    settle_fields(device, region)
    offset = pointer - region.start
    if not 0 <= offset < region.nbytes:
        message = tr(
            "A raw pointer reaches byte {offset:,} of {name}, which has {nbytes:,}.",
            offset=offset,
            name=region.name,
            nbytes=region.nbytes,
        )
        raise _refusal(device, message, tr("Check its offset, and the size of the argument."))
    if not region.is_tiling:
        _note_unchecked(core, region.name)
    return region.read(offset - offset % page_bytes, page_bytes)


@handles("write_page", on_device=True)
def write_page(device: Device, pointer: int, page: bytes) -> None:
    """Each element that has changed is recorded as a SetValue, at the first write to the page."""
    core, new = _running_core(device), np.frombuffer(page, np.uint8)
    if place := on_chip_place(pointer):
        start, store = place[1], core.trace.memory["UB", core.index]
        old = store.span(start, start + len(page)).values.tobytes()
        live = live_at(core.trace.lifetimes, len(core.trace.instructions))
        owners = [each for each in live if each.place == ("UB", core.index)]
        end = start + len(page)
    else:
        region = device.memory.region_at(pointer)
        assert region
        whole, region.is_written_raw = region.tensor_on(core, DTYPES["uint32"]), True
        start = whole.address + pointer - region.start
        store = whole.store
        owners = [whole.allocation]
        old, end = region.read(pointer - region.start, len(page)), min(start + len(page), whole.end)
    changed = start + np.flatnonzero(new != np.frombuffer(old, np.uint8))
    # A write of the value that was there cannot be seen, so none of the page counts as unwritten.
    store.excuse(start, end)
    done = 0
    for address in changed.tolist():
        if address >= done:
            done = _store(core, _owner(core, owners, address), address, page, start)


def _owner(core: KernelCore, owners: list[Allocation], address: int) -> Tensor:
    """The latest tensor that has this byte. If none has, a SetValue past one's end will say so."""
    before = [each for each in owners if each.address <= address]
    if not before:
        message = tr("A raw pointer writes byte {at:,} of UB, where no tensor is.", at=address)
        raise core.skip("bounds", message, tr("Allocate those bytes first."))
    holding = [each for each in before if address < each.end]
    owner = holding[-1] if holding else max(before, key=lambda each: each.end)
    return owner.tensor(core.trace.memory)


def _store(core: KernelCore, tensor: Tensor, address: int, page: bytes, page_start: int) -> int:
    """Write the element around a byte, and give the address after it."""
    size = tensor.dtype.itemsize
    index = (address - tensor.address) // size
    first = tensor.address + index * size
    core.set_value(tensor, index, np.frombuffer(page, tensor.dtype, 1, first - page_start)[0])
    return first + size


def _running_core(device: Device) -> KernelCore:
    if not device.core:
        message = tr("Host code reads or writes device memory through a pointer.")
        raise _refusal(device, message, tr("Copy it with aclrtMemcpy."))
    return device.core


def _refusal(device: Device, message: str, hint: str) -> RunEndedError:
    return device.fatal(Finding("bounds", "error", message, hint))


def _note_unchecked(core: KernelCore, name: str) -> None:
    message = tr(
        "{name} is reached through a raw pointer. The values are right, but such a read is not "
        "recorded, nor checked for races or for unwritten bytes.",
        name=name,
    )
    core.fault("note", "unchecked", message, tr("GetValue and SetValue are checked in full."))
