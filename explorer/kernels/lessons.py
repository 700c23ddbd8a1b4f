"""The small programs behind the labs. They run on after a fault, so that it can be seen."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import Array, DType, element_type
from explorer.engine.limits import MAX_GM_BYTES
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.machine import Machine
from explorer.messages import tr, tr_plural
from explorer.text import size_text
from explorer.trace.findings import ROOM_CODES
from explorer.trace.trace import Trace

_LARGEST_EXACT = {"int8": 120, "uint8": 248, "bfloat16": 256, "float16": 2048}


def check_input_size(count: int, dtype: DType) -> None:
    """A made-up input is refused before it takes any memory."""
    if count * dtype.itemsize > MAX_GM_BYTES:
        raise ExplorerError(
            tr(
                "The input would take {nbytes:,} bytes, and the limit is {limit}.",
                nbytes=count * dtype.itemsize,
                limit=size_text(MAX_GM_BYTES),
            )
        )


def counting(count: int, dtype: str) -> Array:
    """1, 2, 3 and so on, starting again before the type would round or overflow."""
    kind = element_type(dtype)
    check_input_size(count, kind)
    cycle = np.arange(1, _LARGEST_EXACT.get(kind.name, 30_000) + 1).astype(kind)
    return np.tile(cycle, count // len(cycle) + 1)[:count]


def brcb_program(
    arch: Arch,
    dtype: str,
    repeat_time: int,
    dst_blk_stride: int,
    dst_rep_stride: int,
    dst_blocks: int | None = None,
) -> Trace:
    """Copy 8 values per repeat into UB, and Brcb them. By default dst is just large enough."""
    per_block = BLOCK_BYTES // element_type(dtype).itemsize
    repeats = max(repeat_time, 1)
    count = round_up(8 * repeats, per_block)
    needed_blocks = (repeats - 1) * dst_rep_stride + 7 * max(dst_blk_stride, 1) + 1

    m = Machine(arch, strict=False)
    x = m.gm("x", counting(count, dtype))
    src = m.alloc("UB", "src", count, dtype)
    dst = m.alloc("UB", "dst", (dst_blocks or needed_blocks) * per_block, dtype)
    if dst_blocks:
        m.alloc("UB", "neighbour", 8 * per_block, dtype, values=0)
    m.data_copy(src, x, count)
    m.brcb(dst, src, repeat_time, (dst_blk_stride, dst_rep_stride))
    return m.trace


class _AnyTypeMachine(Machine):
    """For a lesson about room, in which any type may stand for those that Bias and FBuffer hold."""

    def __init__(self, arch: Arch) -> None:
        super().__init__(arch, strict=False)
        self._shared.reporter.ignored_codes.add("dtype")


def tiles_program(arch: Arch, buffer: str, tiles: int, count: int, dtype: str) -> Trace:
    """Bring tiles from GM to a buffer by the shortest route, and keep them all there."""
    m = _AnyTypeMachine(arch)
    x = m.gm("x", counting(tiles * count, dtype))
    # No copy leads to L0C, which only the cube unit fills, or to a buffer that is absent.
    route = arch.route("GM", buffer)
    for index in range(tiles):
        if route is None:
            m.alloc(buffer, f"tile{index}", count, dtype)
            continue
        source = x[index * count :]
        for hop in route:
            name = f"tile{index}" if hop is route[-1] else f"staged{index}"
            target = m.alloc(hop.target, name, count, dtype)
            m.data_copy(target, source, count)
            if source.buffer != "GM":
                m.free(source)
            source = target
    advise_on_tiles(m.trace, buffer, tiles, count, dtype)
    return m.trace


def advise_on_tiles(trace: Trace, buffer: str, tiles: int, count: int, dtype: str) -> None:
    """The machine advises on one tensor at a time, but here all the tiles have one size."""
    if trace.findings:
        _replace_hints(trace, _tile_hints(trace.arch, buffer, tiles, count, dtype))


def _largest_tile(arch: Arch, buffer: str, tiles: int, dtype: str) -> int:
    """The most elements, in whole copy units, that each tile can have in usable room."""

    def is_too_large(count: int) -> bool:
        m = Machine(arch, strict=False)
        for hop in (arch.route("GM", buffer) or [])[:-1]:
            m.alloc(hop.target, "staged", count, dtype)
        for _ in range(tiles):
            m.alloc(buffer, "tile", count, dtype)
        return any(finding.code in ROOM_CODES for finding in m.trace.findings)

    unit = _copy_unit(arch, buffer, dtype)
    most = _room_bytes(arch, buffer) // element_type(dtype).itemsize
    return unit * bisect_left(range(unit, most + 1, unit), True, key=is_too_large)


def _room_bytes(arch: Arch, buffer: str) -> int:
    """If the buffer's size is unknown, a tile still has to fit L1 on its way there."""
    usable = arch.usable(buffer)
    return (arch.usable("L1") or 0) if usable is None else usable


def _copy_unit(arch: Arch, buffer: str, dtype: str) -> int:
    """DataCopy moves a multiple of this many elements."""
    bias_bytes = arch.cube.bias_unit_bytes * (2 if arch.cube.bias_length_is_even else 1)
    units = {"Bias": bias_bytes, "FBuffer": arch.cube.fbuffer_burst_bytes}
    return units.get(buffer, BLOCK_BYTES) // element_type(dtype).itemsize


def _tile_hints(arch: Arch, buffer: str, tiles: int, count: int, dtype: str) -> dict[str, str]:
    most, unit = _largest_tile(arch, buffer, tiles, dtype), _copy_unit(arch, buffer, dtype)
    if not most:
        return dict.fromkeys(ROOM_CODES, tr("Use fewer tiles, or another buffer."))
    if arch.usable(buffer) is None:  # Only L1, which stages one tile at a time, can be too small.
        buffer, tiles = "L1", 1
    room = tr_plural(
        "The usable part of {buffer} holds {count:,} tile of at most {most:,} {type} elements.",
        "The usable part of {buffer} holds {count:,} tiles of at most {most:,} {type} elements.",
        tiles,
        buffer=buffer,
        most=most,
        type=dtype,
    )
    whole = tr(
        "Give each tile a multiple of {unit} elements, such as {nearest:,}.",
        unit=unit,
        nearest=min(round_up(count, unit), most),
    )
    return dict.fromkeys(ROOM_CODES, room) | {"truncated": whole}


def _replace_hints(trace: Trace, by_code: dict[str, str]) -> None:
    log = trace.finding_log
    for cause, tally in list(log.tallies.items()):
        if hint := by_code.get(tally.first.code):
            log.add({cause: tally._replace(first=replace(tally.first, hint=hint))})
