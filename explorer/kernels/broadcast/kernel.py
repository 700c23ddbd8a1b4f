"""What one core does: copy a piece of the input in, build a tile from it, and copy the tile out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import type_name
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.kernels.broadcast.axes import AB
from explorer.kernels.broadcast.tiling import Tiling
from explorer.machine import Core


class Placement(NamedTuple):
    """From instruction `position` on, a core works towards the place at (`a`, `b`) of a batch."""

    position: int
    core: int
    batch: int
    a: int
    b: int


class Slots(NamedTuple):
    """A core's tensors in UB."""

    inputs: list[Tensor]
    tiles: list[Tensor]


def slot_counts(fused: bool) -> tuple[int, int]:
    """ATVC takes this many input and tile slots, whatever the tiler was told of buffers."""
    return (1, 3) if fused else (2, 2)


def pieces_of(span: range, size: int) -> Iterator[range]:
    return (range(start, min(start + size, span.stop)) for start in span[::size])


class CoreKernel:
    """z = broadcast(x), or z = broadcast(x) + y if there is a y."""

    def __init__(
        self,
        core: Core,
        tiling: Tiling,
        tensors: tuple[Tensor, Tensor | None, Tensor],
        on_placement: Callable[[Placement], None],
    ) -> None:
        self.core, self.tiling, self._on_placement = core, tiling, on_placement
        self.x, self.y, self.z = tensors
        self.size = self.x.dtype.itemsize
        self.per_block = BLOCK_BYTES // self.size
        self.height, self.width = tiling.axes.oriented(tiling.A2, tiling.B2)
        self.row_blocks = self.width // self.per_block
        self.all_rows, self.all_columns = tiling.axes.rows_and_columns
        self.slots = self._allocate()
        self._doublings = {tile: self._plan_doubling(tile) for tile in self.slots.tiles}

    def _allocate(self) -> Slots:
        def slots(name: str, count: int, elements: int) -> list[Tensor]:
            return [
                self.core.alloc("UB", f"{name}{k}", elements, self.x.dtype) for k in range(count)
            ]

        t, (inputs, tiles) = self.tiling, slot_counts(self.y is not None)
        return Slots(slots("in", inputs, t.A2 * t.A12), slots("tile", tiles, t.A2 * t.B2))

    def run(self, input_offsets: Sequence[int]) -> None:
        t, share = self.tiling, self.tiling.share(self.core.index)
        # The fused add needs two slots at every place, so it always builds in the first.
        tiles = cycle(self.slots.tiles[:1] if self.y is not None else self.slots.tiles)
        inputs = cycle(self.slots.inputs)
        pieces_along_b = list(pieces_of(share.along_b, t.B2))
        for batch in share.batches if share.along_b else ():
            for fed in pieces_of(share.along_a, t.A12 * t.A2):
                slot = next(inputs)
                for along_a in pieces_of(fed, t.A2):
                    self._start_placement(batch, along_a.start, share.along_b.start)
                    if along_a.start == fed.start:
                        self._copy_in(slot, input_offsets[batch] + fed.start, len(fed))
                    tile = next(tiles)
                    self._build(tile, slot[along_a.start - fed.start])
                    for along_b in pieces_along_b:
                        if along_b.start != share.along_b.start:
                            self._start_placement(batch, along_a.start, along_b.start)
                        self._place(tile, batch, *t.axes.oriented(along_a, along_b))
                    self._order("MTE3_V")

    def _start_placement(self, batch: int, a: int, b: int) -> None:
        self._on_placement(
            Placement(len(self.core.trace.instructions.records), self.core.index, batch, a, b)
        )

    def _order(self, event: str) -> None:
        self.core.set_flag(event)
        self.core.wait_flag(event)

    def _copy_in(self, slot: Tensor, offset: int, count: int) -> None:
        if self.tiling.beyond_atvc:
            # ATVC lacks this flag, so its third copy-in can overtake the reads of its first.
            self._order("V_MTE2")
        self.core.data_copy_pad(slot, self.x[offset], (1, count * self.size, 0, 0))
        self._order("MTE2_V")

    def _build(self, tile: Tensor, values: Tensor) -> None:
        """Put the values at the tile's edge, and double what is filled until it is full."""
        core, widens = self.core, self.tiling.axes.pattern == AB
        if widens:
            strides = (self.row_blocks, 8 * self.row_blocks)
            core.brcb(self._movable(tile), self._movable(values), self.height // 8, strides)
        else:
            core.data_copy(tile, values, (1, self.row_blocks, 0, 0))
        for target, bursts in self._doublings[tile]:
            core.data_copy(target, tile, bursts)
            if widens:
                core.pipe_barrier("V")

    def _movable(self, tensor: Tensor) -> Tensor:
        """Brcb only moves bits, so a type that it lacks goes as unsigned integers."""
        rules, unsigned = self.core.arch.brcb, f"uint{8 * self.size}"
        lacks = rules and type_name(tensor.dtype) not in rules.dtypes and unsigned in rules.dtypes
        return tensor.view(unsigned) if lacks else tensor

    def _plan_doubling(self, tile: Tensor) -> list[tuple[Tensor, tuple[int, int, int, int]]]:
        """Each copy's destination and bursts. The last takes only what is still missing."""
        widens = self.tiling.axes.pattern == AB
        filled, whole = (
            (1, self.row_blocks) if widens else (self.row_blocks, self.height * self.row_blocks)
        )
        copies = []
        while filled < whole:
            blocks = min(filled, whole - filled)
            gap = self.row_blocks - blocks
            bursts = (self.height, blocks, gap, gap) if widens else (1, blocks, 0, 0)
            copies.append((tile[filled * self.per_block], bursts))
            filled += blocks
        return copies

    def _place(self, tile: Tensor, batch: int, rows: range, columns: range) -> None:
        """Copy the tile to one place in the output, trimmed at its edges."""
        core, all_rows, all_columns = self.core, self.all_rows, self.all_columns
        offset = (batch * all_rows + rows.start) * all_columns + columns.start
        bursts = (len(rows), len(columns) * self.size)
        ub_gap = self.row_blocks - ceil_div(len(columns), self.per_block)
        gm_gap = (all_columns - len(columns)) * self.size
        self._order("V_MTE3")
        if self.y is not None:
            _, result, addend = self.slots.tiles
            self._order("MTE3_MTE2")
            core.data_copy_pad(addend, self.y[offset], (*bursts, gm_gap, ub_gap))
            core.pipe_barrier("V")
            self._order("MTE2_V")
            core.add(result, tile, addend, len(rows) * self.width)
            self._order("V_MTE3")
            tile = result
        core.data_copy_pad(self.z[offset], tile, (*bursts, ub_gap, gm_gap))
        if self.y is not None:
            core.pipe_barrier("MTE3")
