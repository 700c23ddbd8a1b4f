"""Tiling data, tiling keys and the workspace."""

import re

import numpy as np

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.global_memory import Region
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.building.build import PROGRAM
from explorer.ascendc.building.layouts import read_structs
from explorer.ascendc.structs import best_struct, struct_bytes, without_others_fields
from explorer.messages import tr
from explorer.trace.findings import Finding


@handles("read_tiling", on_device=True)
def read_tiling(device: Device, pointer: int, nbytes: int, function: str) -> bytes:
    """`function` is how the compiler spells ReadTiling<Struct>, which has the struct's name."""
    name = re.sub(r".*Struct = |[;\]].*", "", function)
    shown = name.rpartition("::")[2]
    if not (region := device.live_region_at(pointer)):
        message = tr("The pointer to the tiling data is null, or not into GM.")
        hint = tr("Pass the fields of {struct}, in a dict or as bytes.", struct=shown)
        raise device.fatal(Finding("tiling", "error", message, hint))
    if region.fields is not None:
        structs = read_structs(device.build.folder / PROGRAM)
        if name not in structs:
            same_size = {n: dtype for n, dtype in structs.items() if dtype.itemsize == nbytes}
            name = best_struct(region.name, region.fields, same_size)
        fields = without_others_fields(region.fields, structs[name], structs)
        return struct_bytes(shown, fields, structs[name])
    offset = pointer - region.start
    # A host packs the fields, and may leave off the padding that rounds the struct up to 8.
    if offset < 0 or region.nbytes - offset <= nbytes - 8:
        message = tr(
            "{name} has {given:,} bytes, but {struct} takes {nbytes:,}.",
            name=region.name,
            given=region.nbytes - offset,
            struct=shown,
            nbytes=nbytes,
        )
        raise device.fatal(Finding("tiling", "error", message, tr("Pass the whole struct.")))
    return region.read(offset, nbytes)


def settle_fields(device: Device, region: Region) -> None:
    """For a dict that the kernel reads by a cast: it fills the struct whose fields it names."""
    if region.fields is not None and region.contents is None:
        structs = read_structs(device.build.folder / PROGRAM)
        name = best_struct(region.name, region.fields, structs)
        data = struct_bytes(name.rpartition("::")[2], region.fields, structs[name])
        region.contents, region.nbytes = np.frombuffer(data, np.uint8), len(data)


@handles("tiling_key_is", on_device=True)
def tiling_key_is(device: Device, key: int) -> bool:
    device.tiling_keys_tested[key] = None
    return key == device.settings.tiling_key


@handles("user_workspace", on_device=True)
def user_workspace(device: Device, pointer: int, reserved_bytes: int) -> int:
    """A workspace too small to have the system's part is taken to be just the kernel's own."""
    pointer = device.system_workspace or pointer
    region = device.memory.region_at(pointer)
    return pointer + reserved_bytes * bool(region and region.nbytes >= reserved_bytes)


@handles("set_system_workspace", on_device=True)
def set_system_workspace(device: Device, pointer: int) -> None:
    device.system_workspace = pointer


@handles("system_workspace", on_device=True)
def system_workspace(device: Device) -> int:
    return device.system_workspace
