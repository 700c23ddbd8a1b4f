"""The operands of one instruction, as it reads and writes them."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from explorer.engine.memory import Data, Memory
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import Lanewise
from explorer.engine.overlap import Runs, merged
from explorer.engine.pattern import Offsets, pieces, runs
from explorer.engine.tensor import Allocation, Tensor
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES, REGISTER
from explorer.messages import tr
from explorer.render.cells import READ, WRITE, magnified
from explorer.render.scene import SceneBuilder
from explorer.render.shapes import (
    SMALL,
    Area,
    Box,
    Label,
    Shape,
    Style,
    arrow,
    shortened,
    text_width,
)
from explorer.render.values import elements
from explorer.trace.findings import Finding
from explorer.trace.lifetimes import neighbour_at
from explorer.trace.record import Instruction
from explorer.views import captions
from explorer.views.hierarchy.occupancy import BufferStrip
from explorer.views.memory import lanes, spans
from explorer.views.memory.grid_cells import GridCells
from explorer.views.memory.grids import ADDRESS_WIDTH, MARGIN_WIDTH, arrange, make_grids
from explorer.views.memory.packed import unpacked_elements
from explorer.views.overview import GROUP
from explorer.views.timeline import Iteration, iterations, overwritten_roles

MAGNIFIER_HEIGHT, STRIP_HEIGHT = 22, 38


class OperandsPicture:
    """Runs an instruction a step at a time on a replay's memory, and draws what it sees."""

    def __init__(
        self,
        builder: SceneBuilder,
        arch: Arch,
        instruction: Instruction,
        memory: Memory,
        live: Sequence[Allocation],
        findings: Sequence[Finding],
        area: Area,
    ) -> None:
        self._builder, self._instruction, self._memory = builder, instruction, memory
        self._findings, self._iterations, self._live = findings, iterations(instruction), live
        self._keeps_first_read = False
        grids = make_grids(instruction)
        self._magnified_roles = [role for role, grid in grids.items() if not grid.by_element]
        table_rows, self._make_table = lanes.table_for(instruction.moves[0])
        if table_rows:
            self._magnified_roles = []
        strip = Area(area.x + ADDRESS_WIDTH, area.bottom - STRIP_HEIGHT + 4, 0, STRIP_HEIGHT)
        strip = strip._replace(width=area.width - ADDRESS_WIDTH - MARGIN_WIDTH - 3)
        magnifiers_height = MAGNIFIER_HEIGHT * (table_rows or len(self._magnified_roles))
        self._magnifiers = strip._replace(y=strip.y - 6 - magnifiers_height)
        arrange(list(grids.values()), area._replace(height=self._magnifiers.y - 4 - area.y))
        self._cells = {
            role: GridCells(builder, (GROUP, role), grid, arch, memory, live, findings)
            for role, grid in grids.items()
        }
        self._overwritten = overwritten_roles(instruction)
        in_buffers = [v for v in self._cells.values() if v.grid.tensor.buffer != REGISTER]
        self._in_strip = max(in_buffers[::-1], key=lambda cells: cells.grid.tensor.buffer != "GM")
        buffer = self._in_strip.grid.tensor.buffer
        tensors = [each for each in live if each.place[0] == buffer]
        reach = max(v.grid.touched.span[1] for v in in_buffers if v.grid.tensor.buffer == buffer)
        self._strip = BufferStrip(arch, buffer, tensors, reach, strip)
        builder.show((GROUP, "strip"), self._strip.shapes)

    def play(self, by: str, steps: range) -> None:
        """Add these of the instruction's own steps to the scene."""
        if by == "block":
            self._play_blocks(steps)
        elif by == "repeat":
            for repeat, group in groupby(self._iterations, key=lambda iteration: iteration.repeat):
                if repeat < steps.stop:
                    self._play_iterations(list(group), visible=repeat in steps, whole=False)
        else:
            self._keeps_first_read = True
            self._play_iterations(self._iterations, visible=True, whole=True)

    def _read(self, iteration: Iteration) -> None:
        """An instruction may write over a source, whose cells must go on showing what was read."""
        for source in iteration.move.sources:
            if source.role in self._overwritten:
                read = merged(*runs(source.pattern.only(iteration.local_repeat)))
                self._cells[source.role].keep(read, self._keeps_first_read)

    def _run(self, iteration: Iteration) -> None:
        self._read(iteration)
        iteration.move.run(self._memory, iteration.local_repeat)
        dst = iteration.move.dst
        self._wrote(dst, merged(*runs(dst.pattern.only(iteration.local_repeat))))

    def _wrote(self, dst: Operand, written: Runs) -> None:
        # Every grid on that buffer is told, since operands may overlap.
        for role, cells in self._cells.items():
            if cells.grid.tensor.allocation.place == dst.tensor.allocation.place:
                cells.changed(written, by_this_operand=role == dst.role)

    def _play_iterations(self, group: Sequence[Iteration], visible: bool, whole: bool) -> None:
        first, shapes = group[0], []
        # An instruction may work in place, so its sources' close-ups are taken before it runs.
        sources = first.move.sources if visible else ()
        seen = {source.role: self._first_block(source, first) for source in sources}
        seen.pop(first.move.dst.role, None)
        if visible and self._make_table:
            rows = first.move.read(self._memory, first.local_repeat)
            positions = _positions(first, 0, 1)
            self._show_table(lanes.Step(first.move, first.local_repeat, positions, rows))
        for iteration in group:
            self._run(iteration)
        if not visible:
            return
        for role, cells in self._cells.items():
            cells.show_page(cells.grid.page(first.repeat))
            shown = [
                iteration for iteration in group if cells.grid.page(iteration.repeat) == cells.page
            ]
            for style, written in ((READ, False), (WRITE, True)):
                shapes += cells.outlines(style, _touched(shown, role, written))
        self._show_focus(first, 0, shapes, seen)
        if whole:
            self._builder.end_step(captions.instruction_caption(self._instruction, self._findings))
        else:
            self._builder.end_step(captions.repeat_caption(self._instruction, group))

    def _play_blocks(self, steps: range) -> None:
        done = 0
        for iteration in self._iterations:
            if done + len(iteration.blocks) <= steps.start:
                self._run(iteration)
            elif done < steps.stop:
                self._play_by_block(iteration, range(steps.start - done, steps.stop - done))
            done += len(iteration.blocks)

    def _play_by_block(self, iteration: Iteration, steps: range) -> None:
        move, dst = iteration.move, iteration.move.dst
        self._read(iteration)
        rows = move.read(self._memory, iteration.local_repeat)
        sources = [Data(row.values.copy(), row.validity.copy()) for row in rows]
        result = move.operation.apply(move, sources)
        store = self._memory[dst.tensor.allocation.place]

        def write(first: int, stop: int) -> Offsets:
            """Store the result's blocks from `first` up to `stop`."""
            positions = _positions(iteration, first, stop)
            addresses = dst.pattern.addresses(iteration.local_repeat, positions)
            store.values[addresses] = result.values[0, positions]
            store.validity[addresses] = result.validity[0, positions]
            self._wrote(dst, _as_runs(addresses))
            return positions

        if steps.start > 0:
            write(0, steps.start)
        for index in range(max(steps.start, 0), min(steps.stop, len(iteration.blocks))):
            self._show_block(
                iteration, int(iteration.blocks[index]), write(index, index + 1), sources
            )

    def _show_block(
        self, iteration: Iteration, block: int, positions: Offsets, sources: Sequence[Data]
    ) -> None:
        move = iteration.move
        written = move.dst.pattern.addresses(iteration.local_repeat, positions)
        read, shapes, seen = [], [], {}
        step = lanes.Step(move, iteration.local_repeat, positions, sources)
        for index, (source, row) in enumerate(zip(move.sources, sources, strict=True)):
            fed = step.read(index)
            addresses = source.pattern.addresses(iteration.local_repeat, fed)
            read.append((addresses, Data(row.values[0, fed], row.validity[0, fed])))
            if not len(fed):
                continue
            shapes += self._outline(source, READ, iteration, addresses)
            # The close-up has the first block that was read, with any lanes masked off in between.
            first_block = fed[fed // BLOCK_BYTES == fed[0] // BLOCK_BYTES]
            kept = np.arange(first_block[0], first_block[-1] + 1)
            data = Data(row.values[0, kept], row.validity[0, kept])
            seen[source.role] = source.pattern.addresses(iteration.local_repeat, kept), data
        shapes += self._outline(move.dst, WRITE, iteration, written)
        stored = self._memory[move.dst.tensor.allocation.place]
        whole = np.arange(written[0], written[-1] + 1)
        seen[move.dst.role] = (whole, Data(stored.values[whole], stored.validity[whole]))
        if len(read) == 1 and len(read[0][0]) and not self._make_table:
            shapes += self._link(move.sources[0], int(read[0][0][0]), move.dst, int(written[0]))
        self._show_focus(iteration, block, shapes, seen)
        touched, action = (written, read, self._live), self._show_table(step)
        caption = captions.block_caption(self._instruction, iteration, block, *touched, action)
        self._builder.end_step(caption)

    def _show_table(self, step: lanes.Step) -> str:
        """Draw a block lane over lane, if its instruction is shown so, and say what it does."""
        if not self._make_table:
            return ""
        rows, action = self._make_table(step)
        per_block = BLOCK_BYTES // step.move.sources[0].tensor.dtype.itemsize
        for index, row in enumerate(rows):
            shapes = lanes.row_shapes(row, self._magnifier_area(index), per_block)
            self._builder.show((GROUP, "lanes", index), shapes)
        return action

    def _magnifier_area(self, index: int) -> Area:
        top = self._magnifiers.y + index * MAGNIFIER_HEIGHT
        return self._magnifiers._replace(y=top, height=MAGNIFIER_HEIGHT - 3)

    def _outline(
        self, operand: Operand, style: Style, iteration: Iteration, addresses: Offsets
    ) -> list[Shape]:
        cells = self._cells[operand.role]
        cells.show_page(cells.grid.page(iteration.repeat, int(addresses[0])))
        return cells.outlines(style, _as_runs(addresses))

    def _link(self, source: Operand, read: int, dst: Operand, written: int) -> list[Shape]:
        """An arrow from the cell read to the cell written. It keeps to the gaps between rows."""
        above, below = self._cells[source.role], self._cells[dst.role]
        start, end = above.grid.cell(above.page, read), below.grid.cell(below.page, written)
        if not (start and end and below.grid.is_roomy):
            return []
        x0, x1, side = start.centre[0], end.centre[0], below.grid.cells_area.right + 3
        y0, y1 = start.bottom + 6, end.y - 9
        route = ((x0, start.bottom), (x0, y0), (side, y0), (side, y1), (x1, y1), (x1, end.y - 1))
        return arrow(Style(ink="read", line=1.5, layer=5), *route, head=6)

    def _show_focus(
        self,
        iteration: Iteration,
        block: int,
        outlines: list[Shape],
        seen: dict[str, tuple[Offsets, Data]],
    ) -> None:
        """Draw what moves with every step. `seen` has the bytes of a single block, by role."""
        builder, written = self._builder, iteration.move.dst.pattern
        for cells in self._cells.values():
            cells.refresh(iteration.repeat)
        builder.show((GROUP, "outlines"), outlines)
        builder.show((GROUP, "marker"), self._strip.marker(self._in_strip.span))
        for operand in iteration.move.operands:
            cells, pattern = self._cells[operand.role], operand.pattern
            start = pattern.only(iteration.local_repeat).base
            if cells.grid.has_block_ruler:
                within = block * pattern.row_bytes // written.row_bytes
                if written.width < BLOCK_BYTES:  # Each of its bursts sums up part of the source.
                    within = block * pattern.bursts // written.bursts
                span = spans.block_span(cells.grid, start, within)
                builder.show(
                    (GROUP, operand.role, "block"), span if operand.block_stride_name else []
                )
            if cells.grid.has_repeat_span:
                span = spans.repeat_span(cells.grid, cells.page, start, iteration.local_repeat == 0)
                builder.show(
                    (GROUP, operand.role, "repeat"), span if operand.repeat_stride_name else []
                )
        for index, role in enumerate(self._magnified_roles):
            builder.show(
                (GROUP, role, "magnifier"), self._magnifier(index, role, iteration, seen.get(role))
            )

    def _first_block(self, operand: Operand, iteration: Iteration) -> tuple[Offsets, Data]:
        row, base = pieces(operand.pattern), operand.pattern.only(iteration.local_repeat).base
        start = base + int(row.offset[0])
        end = start + int(row.nbytes[0])
        values, validity = self._memory[operand.tensor.allocation.place].span(start, end)
        return np.arange(start, end), Data(values.copy(), validity.copy())

    def _magnifier(
        self, index: int, role: str, iteration: Iteration, seen: tuple[Offsets, Data] | None
    ) -> list[Shape]:
        """The elements of the block in focus or, if a step has many blocks, of its first."""
        tensor = self._cells[role].grid.tensor
        if seen is None:
            operand = next((o for o in iteration.move.operands if o.role == role), None)
            if operand is None:
                return []
            seen = self._first_block(operand, iteration)
        addresses, data = seen
        full, lane_bits = self._magnifier_area(index), self._cells[role].grid.operand.lane_bits
        most_bytes = _close_up_bytes(iteration.move, self._cells[role].grid.operand)
        addresses, data = addresses[:most_bytes], Data(*(each[:most_bytes] for each in data))
        area = full._replace(width=full.width * len(addresses) / most_bytes)
        neighbour = neighbour_at(tensor.allocation, int(addresses[0]), self._live)
        owner = neighbour.tensor(self._memory) if neighbour else tensor
        if owner.dtype.itemsize == tensor.dtype.itemsize:
            name = _close_up_name(owner, int(addresses[0]), int(addresses[-1]) + 1)
        else:  # Its indices would not count these.
            name = shortened(owner.name, SMALL, MARGIN_WIDTH + 6)
        run = unpacked_elements(data, lane_bits) if lane_bits else elements(data, tensor.dtype)
        middle, size = area.centre[1], tensor.dtype.itemsize
        return [
            Label(SMALL._replace(align="right"), (area.x - 7, middle), tr("close-up")),
            magnified(area, run),
            Box(Style(), area, link=(role, int(addresses[0]), size, len(addresses) // size)),
            Label(SMALL, (full.right + 6, middle), name),
        ]


def _close_up_name(tensor: Tensor, start: int, end: int) -> str:
    """'dst[16:32]'. Where that is too wide, the last index goes, and then the end of the name."""
    name, width = captions.slice_text(tensor, start, end), MARGIN_WIDTH + 6
    if text_width(name, SMALL) <= width:
        return " ".join(name.split())
    bounds = f"[{(start - tensor.allocation.address) // tensor.dtype.itemsize}…]"
    return shortened(tensor.name, SMALL, width - text_width(bounds, SMALL)) + bounds


def _close_up_bytes(move: Move, operand: Operand) -> int:
    """Where lanes differ in width, as many as the widest has in a block, so that they line up."""
    if operand.lane_bits:
        return BLOCK_BYTES * operand.lane_bits // 16
    if not isinstance(move.operation, Lanewise):
        return BLOCK_BYTES
    widest = max(each.tensor.dtype.itemsize for each in move.operands)
    return BLOCK_BYTES * operand.tensor.dtype.itemsize // widest


def _positions(iteration: Iteration, first: int, stop: int) -> Offsets:
    """The positions in dst's row that an iteration's blocks from `first` up to `stop` write."""
    dst = iteration.move.dst
    start, end = _row_span(dst, int(iteration.blocks[first]), int(iteration.blocks[stop - 1]))
    return start + np.flatnonzero(dst.pattern.selected()[start:end])


def _row_span(operand: Operand, first_block: int, last_block: int) -> tuple[int, int]:
    """Where in an operand's row some consecutive blocks begin and end."""
    row = pieces(operand.pattern._replace(mask=None))
    return int(row.position[first_block]), int(row.position[last_block] + row.nbytes[last_block])


def _as_runs(addresses: Offsets) -> Runs:
    if addresses[-1] - addresses[0] == len(addresses) - 1:
        return Runs(addresses[:1], addresses[-1:] + 1)
    return merged(addresses, addresses + 1)


def _touched(group: Sequence[Iteration], role: str, written: bool) -> Runs:
    """The bytes that some iterations read, or write, through one role."""
    spans = [
        runs(operand.pattern.only(iteration.local_repeat))
        for iteration in group
        for operand in ((iteration.move.dst,) if written else iteration.move.sources)
        if operand.role == role
    ]
    empty = np.empty(0, np.int64)
    starts, ends = (np.concatenate([empty, *(s[side][0] for s in spans)]) for side in (0, 1))
    return merged(starts, ends)
