"""Launching the kernel on every core, after checking that the tiling covers the output."""

from collections.abc import Callable, Sequence

import numpy as np

from explorer.engine.limits import MAX_CORES, MAX_INSTRUCTIONS, MAX_OVERRUN_BYTES
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT
from explorer.kernels.broadcast.axes import AB
from explorer.kernels.broadcast.kernel import CoreKernel, Placement, slot_counts
from explorer.kernels.broadcast.tiling import Tiling
from explorer.machine import Machine
from explorer.messages import tr, tr_plural
from explorer.text import counted
from explorer.trace.findings import Finding
from explorer.trace.writers import element_label


def count_instructions(tiling: Tiling, cores: int, element_bytes: int, fused: bool) -> int:
    """How many instructions a launch will run, worked out without running it."""
    t, widens = tiling, tiling.axes.pattern == AB
    doublings = (max(t.B2 * element_bytes // BLOCK_BYTES if widens else t.B2, 1) - 1).bit_length()
    per_copy_in, per_tile = 5 if t.beyond_atvc else 3, 3 + doublings * (2 if widens else 1)
    per_place, total = 13 if fused else 3, 0
    for batches, along_a, along_b in map(t.share, range(min(cores, t.coreNum))):
        if along_b:
            copy_ins, tiles = len(along_a[:: t.A12 * t.A2]), len(along_a[:: t.A2])
            places = tiles * len(along_b[:: t.B2])
            total += len(batches) * (copy_ins * per_copy_in + tiles * per_tile + places * per_place)
    return total


def check_size(instructions: int, most: int = MAX_INSTRUCTIONS) -> None:
    if instructions > most:
        raise ExplorerError(
            tr(
                "This broadcast takes {instructions:,} instructions, and the limit is {limit:,}. "
                "Use larger tiles or a smaller shape; broadcast_tiling alone answers for any size.",
                instructions=instructions,
                limit=most,
            )
        )


def launch(
    m: Machine,
    tiling: Tiling,
    tensors: tuple[Tensor, Tensor | None, Tensor],
    cores: int,
    on_progress: Callable[[int], None],
) -> tuple[list[Placement], list[Tensor]]:
    """Run the kernel on `cores` cores. Gives the placements made, and the slots allocated."""
    _, y, z = tensors
    unrunnable = _unrunnable(m, tiling, z.dtype.itemsize, y is not None)
    m.report(*unrunnable, *_too_many_cores(tiling, cores), *_uncovered(tiling, cores, z))
    placements: list[Placement] = []
    slots: list[Tensor] = []

    def on_placement(placement: Placement) -> None:
        placements.append(placement)
        on_progress(placement.position)

    offsets = list(tiling.axes.input_offsets())
    for index in range(0 if unrunnable else min(cores, tiling.coreNum)):
        kernel = CoreKernel(m.core(index), tiling, tensors, on_placement)
        kernel.run(offsets)
        slots += [*kernel.slots.inputs, *kernel.slots.tiles]
    return placements, slots


def _unrunnable(m: Machine, t: Tiling, element_bytes: int, fused: bool) -> list[Finding]:
    name, per_block = t.axes.oriented("A2", "B2")[1], BLOCK_BYTES // element_bytes
    width = getattr(t, name)
    if width % per_block:
        message = tr(
            "{name} is {width:,}, so a row of the tile is not whole blocks. Nothing is run.",
            name=name,
            width=width,
        )
        return [
            Finding(
                "tiling",
                "error",
                message,
                tr("Make {name} a multiple of {per_block}.", name=name, per_block=per_block),
            )
        ]
    rows_used = min(
        t.A2,
        max((len(t.share(core).along_a) for core in range(min(t.coreNum, MAX_CORES))), default=0),
    )
    if t.axes.pattern == AB and rows_used > (rows_filled := t.A2 - t.A2 % BLOCKS_PER_REPEAT):
        message = tr(
            "A2 is {rows:,}, but Brcb fills 8 rows at a time, and so only {filled:,} rows of the "
            "tile. Nothing is run.",
            rows=t.A2,
            filled=rows_filled,
        )
        hint = tr("Make {name} a multiple of {per_block}.", name="A2", per_block=max(per_block, 8))
        return [Finding("tiling", "error", message, hint)]
    inputs, tiles = slot_counts(fused)
    pool_bytes = t.A2 * (inputs * t.A12 + tiles * t.B2) * element_bytes
    capacity = m.arch.capacity("UB") or 0
    if pool_bytes > capacity + MAX_OVERRUN_BYTES:
        message = tr(
            "The slots take {pool_bytes:,} bytes of a UB of {capacity:,}. Nothing is run.",
            pool_bytes=pool_bytes,
            capacity=capacity,
        )
        return [Finding("capacity", "error", message, tr("Lower A2, A12 or B2."))]
    return []


def _too_many_cores(tiling: Tiling, cores: int) -> list[Finding]:
    used = tiling.coreNum
    if cores <= used:
        return []
    message = tr_plural(
        "The kernel is launched on {cores} cores, but coreNum is {used}: core {last} does nothing.",
        "The kernel is launched on {cores} cores, but coreNum is {used}: cores {used} to {last} do "
        "nothing.",
        cores - used,
        cores=cores,
        used=used,
        last=cores - 1,
    )
    return [
        Finding(
            "tiling", "error", message, tr("Launch it on {cores}.", cores=counted(used, "core"))
        )
    ]


def _uncovered(tiling: Tiling, cores: int, z: Tensor) -> list[Finding]:
    gap = _first_gap(tiling, min(cores, tiling.coreNum))
    if gap is None:
        return []
    first, missing = gap
    message = tr(
        "The tiling leaves {missing:,} of {name}'s {elements} unwritten, starting with {element}.",
        missing=missing,
        name=z.name,
        elements=counted(z.size, "element"),
        element=element_label(z, first),
    )
    t, axes = tiling, tiling.axes
    hint = tr(
        "A0 × A11 × A12 × A2 = {a_covered:,} must reach {a:,}, and B0 × B1 × B2 = "
        "{b_covered:,} must reach {b:,}. coreNum and the counts per core must agree with those "
        "factors.",
        a_covered=t.A0 * t.A11 * t.A12 * t.A2,
        a=axes.a,
        b_covered=t.B0 * t.B1 * t.B2,
        b=axes.b,
    )
    if cores < t.coreNum:
        hint = tr(
            "It is made for {planned}, but launched on {cores}.",
            planned=counted(t.coreNum, "core"),
            cores=cores,
        )
    size = z.dtype.itemsize
    return [Finding("tiling", "error", message, hint, "GM", z.address + first * size, size)]


def _first_gap(tiling: Tiling, cores: int) -> tuple[int, int] | None:
    """The first element of the output that no core writes, and how many there are."""
    axes, shares = tiling.axes, [tiling.share(core) for core in range(cores)]
    rows, columns = axes.rows_and_columns
    first, missing = [], 0
    for grid in range(tiling.batch_cores):
        areas = [
            axes.oriented(a, b) for batches, a, b in shares if batches.start == grid and a and b
        ]
        # The areas' edges cut the output into cells, each of which is covered wholly or not at all.
        row_edges, column_edges = _edges(areas, 0, rows), _edges(areas, 1, columns)
        bare = np.ones((len(row_edges) - 1, len(column_edges) - 1), bool)
        for down, across in areas:
            top, bottom = np.searchsorted(row_edges, (down.start, down.stop))
            left, right = np.searchsorted(column_edges, (across.start, across.stop))
            bare[top:bottom, left:right] = False
        if bare.any():
            row, column = np.argwhere(bare)[0]
            first.append((grid * rows + row_edges[row]) * columns + column_edges[column])
            batches = len(range(grid, axes.batches, tiling.batch_cores))
            missing += batches * int(np.diff(row_edges) @ bare @ np.diff(column_edges))
    return (first[0], missing) if first else None


def _edges(areas: Sequence[tuple[range, range]], axis: int, size: int) -> list[int]:
    return sorted({0, size, *(e for area in areas for e in (area[axis].start, area[axis].stop))})
