"""A broadcast in three zooms: the output cut into cores, one core's share, and the tile in UB."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import product

from explorer.engine.allocator import ceil_div
from explorer.engine.memory import Memory
from explorer.engine.tensor import Allocation
from explorer.kernels.broadcast.kernel import Placement, pieces_of
from explorer.kernels.broadcast.ops import BroadcastRun
from explorer.messages import tr, tr_plural
from explorer.render.cells import READ, WRITE
from explorer.render.dimensions import MatrixArea, dimension, extent_text
from explorer.render.legend import box_legend
from explorer.render.palette import core_paint
from explorer.render.scene import SceneBuilder
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Shape,
    Style,
    shortened,
    text_width,
)
from explorer.text import counted
from explorer.trace.record import Instruction
from explorer.views.hierarchy.occupancy import BufferStrip, used_bytes
from explorer.views.subject import Subject
from explorer.views.tiling.tile import Slots, slots_of, tile_caption, tile_shapes

MAX_TILES_ACROSS = 16
SLOT_GROUP = "tiling"
_OUTPUT, _SHARE, _TILE = Area(30, 66, 236, 214), Area(372, 66, 180, 214), Area(700, 66, 240, 214)
_LABEL_MARGINS = 15  # of a label that stands between two of those
_SLOTS, _LOAD = Area(30, 362, 480, 38), Area(640, 357, 316, 34)
_HEADING = TEXT._replace(size=14, bold=True)
_PREPARING = Style(ink="ink", dash=(2, 2), line=2, layer=4)


class TilingPicture:
    def __init__(self, subject: Subject) -> None:
        run, self._instructions = subject.run, subject.snapshot.instructions
        assert isinstance(run, BroadcastRun)
        self._run, self._tiling, self._axes = run, run.tiling, run.tiling.axes
        self._positions = [placement.position for placement in run.placements]
        self._by_core: defaultdict[int, list[Placement]] = defaultdict(list)
        for placement in run.placements:
            self._by_core[placement.core].append(placement)
        self._written = Counter[int]()  # bytes of output, by core
        self._stored_at: dict[int, int] = {}  # the copy-out of each placement, by its position
        for each in self._instructions:
            if (
                each.pipe == "MTE3"
                and each.moves
                and each.moves[0].dst.tensor.allocation is run.result.allocation
            ):
                self._written[each.core] += each.moves[0].dst.pattern.nbytes
                self._stored_at[self._placement_at(each.index).position] = each.index

    def _placement_at(self, position: int) -> Placement:
        return self._run.placements[max(bisect_right(self._positions, position) - 1, 0)]

    def show(
        self,
        builder: SceneBuilder,
        instruction: Instruction,
        memory: Memory,
        live: Sequence[Allocation],
        step_at: Callable[[int], int],
    ) -> str | None:
        """Draw the state after an instruction. Gives its caption, if it has one of its own."""
        placement = self._placement_at(instruction.index)
        since = self._tile_start(placement)
        history = self._instructions[since : instruction.index + 1]
        slots = slots_of(self._run, live)
        builder.show((SLOT_GROUP, "output"), self._output(placement, step_at))
        builder.show((SLOT_GROUP, "share"), self._share(placement))
        builder.show((SLOT_GROUP, "progress"), self._progress(placement, instruction.index))
        builder.show((SLOT_GROUP, "tile"), tile_shapes(self._tiling, slots, history, memory, _TILE))
        builder.show((SLOT_GROUP, "slots"), self._slots(instruction.core, slots))
        builder.show((SLOT_GROUP, "load"), self._load(instruction.core, step_at))
        return tile_caption(self._run, instruction)

    def _tile_start(self, placement: Placement) -> int:
        first_b = self._tiling.share(placement.core).along_b.start
        places_before = (placement.b - first_b) // self._tiling.B2
        return self._run.placements[
            bisect_right(self._positions, placement.position) - 1 - places_before
        ].position

    def _output(self, placement: Placement, step_at: Callable[[int], int]) -> list[Shape]:
        """Whatever no core covers stays hatched."""
        t, axes = self._tiling, self._axes
        rows, columns = axes.rows_and_columns
        matrix = MatrixArea(_OUTPUT, range(rows), range(columns))
        size = f"{rows:,} × {columns:,}"
        if axes.batches > 1:
            part = placement.batch + 1
            size = tr(
                "{size}, part {part:,} of {parts:,}", size=size, part=part, parts=axes.batches
            )
        shapes: list[Shape] = [
            Label(_HEADING, (4, 11), tr("The output, by core")),
            Label(SMALL, (4, 30), shortened(size, SMALL, 300)),
            Box(Style(fill="overflow"), _OUTPUT, tr("No core writes this")),
        ]
        for core, placements in self._by_core.items():
            share = t.share(core)
            if placement.batch in share.batches:
                down, across = axes.oriented(share.along_a, share.along_b)
                area = matrix.area_of(down, across)
                tip = "\n".join([tr("Core {core}", core=core), extent_text(down, across)])
                fill = core_paint(core)
                shapes.append(
                    Box(
                        Style(fill=fill, ink="paper", line=0.8),
                        area,
                        tip,
                        (step_at(placements[0].position),),
                    )
                )
                shapes += _name_if_it_fits(area, tr("core {core}", core=core), str(core))
                shapes += [Box(WRITE._replace(line=2), area)] if core == placement.core else []
        vertical, horizontal = axes.oriented(
            f"A0 = {counted(t.A0, 'core')}", f"B0 = {counted(t.B0, 'core')}"
        )
        return [
            *shapes,
            *dimension(_OUTPUT, "top", horizontal),
            *dimension(_OUTPUT, "right", vertical, _SHARE.x - _OUTPUT.right - _LABEL_MARGINS),
        ]

    def _page(self, placement: Placement) -> tuple[range, range]:
        """The part of a core's share that is in view, along A and along B."""

        def around(at: int, span: range, size: int) -> range:
            page = MAX_TILES_ACROSS * size
            start = at - (at - span.start) % page
            return range(start, min(start + page, span.stop))

        share, t = self._tiling.share(placement.core), self._tiling
        return around(placement.a, share.along_a, t.A2), around(placement.b, share.along_b, t.B2)

    def _places(self, placement: Placement) -> list[tuple[Placement, Area, str]]:
        t, (along_a, along_b) = self._tiling, self._page(placement)
        matrix, found = MatrixArea(_SHARE, *self._axes.oriented(along_a, along_b)), []
        placements, per_tile = (
            self._by_core[placement.core],
            ceil_div(len(t.share(placement.core).along_b), t.B2),
        )
        # A core fills its places tile by tile, so a neighbour's index follows from this one's.
        now = bisect_left(placements, placement)
        for a, b in product(pieces_of(along_a, t.A2), pieces_of(along_b, t.B2)):
            index = (
                now + (a.start - placement.a) // t.A2 * per_tile + (b.start - placement.b) // t.B2
            )
            down, across = self._axes.oriented(a, b)
            found.append(
                (placements[index], matrix.area_of(down, across), extent_text(down, across))
            )
        return found

    def _share(self, placement: Placement) -> list[Shape]:
        t, share, page = self._tiling, self._tiling.share(placement.core), self._page(placement)
        advice = tr("Click a tile to step through its blocks")
        if page != share[1:]:
            advice = tr("Click a tile to step through its blocks; part shown")
        shapes: list[Shape] = [
            Label(_HEADING, (346, 11), tr("Core {core}, by tile", core=placement.core)),
            Label(SMALL, (346, 30), advice),
        ]
        for each, area, where in self._places(placement):
            # The tiles of one copy-in share a shade, so that A12 and A11 can be counted.
            copy_in = (each.a - share.along_a.start) // (t.A12 * t.A2)
            style = Style(fill="paper" if copy_in % 2 else "idle", ink="rule")
            link = ("memory", self._tile_start(each))
            tip = "\n".join([tr("Copy-in {number}", number=copy_in), where])
            shapes.append(Box(style, area, tip, link))
        copy_ins = tr_plural("{count:,} copy-in", "{count:,} copy-ins", t.A11)
        along_a = tr(
            "A11 = {copy_ins}\nof A12 = {tiles}", copy_ins=copy_ins, tiles=counted(t.A12, "tile")
        )
        along_b = tr_plural("B1 = {count:,} place", "B1 = {count:,} places", t.B1)
        vertical, horizontal = self._axes.oriented(along_a, along_b)
        return [
            *shapes,
            *dimension(_SHARE, "top", horizontal),
            *dimension(_SHARE, "right", vertical, _TILE.x - _SHARE.right - _LABEL_MARGINS),
        ]

    def _progress(self, placement: Placement, position: int) -> list[Shape]:
        shapes: list[Shape] = []
        fill = core_paint(placement.core)
        for each, area, _ in self._places(placement):
            stored_at = self._stored_at.get(each.position, position + 1)
            if stored_at <= position:
                shapes.append(Box(Style(fill=fill, ink="paper", layer=1), area))
            if each == placement and stored_at >= position:
                shapes.append(Box(WRITE if stored_at == position else _PREPARING, area))
        return shapes + _legend(fill)

    def _slots(self, core: int, slots: Slots) -> list[Shape]:
        arch, both = self._run.trace.arch, [*slots.inputs, *slots.tiles]
        title = tr(
            "UB of core {core}: {used:,} of {capacity:,} bytes",
            core=core,
            used=used_bytes(both),
            capacity=arch.capacity("UB"),
        )
        about = tr(
            "Each input slot has {input_size}; each tile slot has {tile_size}",
            input_size=counted(slots.inputs[0].nbytes, "byte"),
            tile_size=counted(slots.tiles[0].nbytes, "byte"),
        )
        return [
            Label(_HEADING, (4, 344), title),
            *BufferStrip(arch, "UB", both, 0, _SLOTS).shapes,
            Label(SMALL, (_SLOTS.x, 394), about),
        ]

    def _load(self, current: int, step_at: Callable[[int], int]) -> list[Shape]:
        cores, most = self._run.trace.cores, max(self._written.values(), default=0) or 1
        width = min(_LOAD.width / cores, 40)
        about = tr(
            "{cores}; the busiest writes {size}",
            cores=counted(cores, "core"),
            size=counted(most, "byte"),
        )
        shapes: list[Shape] = [
            Label(_HEADING, (_LOAD.x, 344), tr("Bytes written, by core")),
            Label(SMALL, (_LOAD.x, 402), about),
        ]
        for core in range(cores):
            slot = _LOAD._replace(x=_LOAD.x + core * width, width=width * 0.8)
            height = max(_LOAD.height * self._written[core] / most, 2)
            style = Style(fill=core_paint(core) if self._written[core] else "error")
            if core == current:
                style = style._replace(ink="ink", line=2, layer=1)
            link = tuple(
                step_at(placement.position) for placement in self._by_core.get(core, ())[:1]
            )
            shapes.append(Box(style, slot._replace(y=slot.bottom - height, height=height)))
            tip = tr("Core {core}: {size}", core=core, size=counted(self._written[core], "byte"))
            shapes.append(Box(Style(), slot, tip, link))
        return shapes


def _name_if_it_fits(area: Area, *names: str) -> list[Shape]:
    style = Style(ink="digit", size=13, align="center", layer=3)
    fitting = [n for n in names if text_width(n, style) < area.width - 4 and area.height > 15]
    return [Label(style, area.centre, fitting[0])] if fitting else []


def _legend(done: str) -> list[Shape]:
    keys = (
        (tr("no core writes it"), Style(fill="overflow", ink="rule")),
        (tr("to come"), Style(fill="idle", ink="rule")),
        (tr("being prepared"), _PREPARING),
        (tr("copied out"), Style(fill=done, ink="soft")),
        (tr("read"), READ),
        (tr("write"), WRITE),
        (tr("padding or unwritten"), Style(fill="padding", ink="rule")),
    )
    return box_legend(keys, Area(30, 300, 22, 14))
