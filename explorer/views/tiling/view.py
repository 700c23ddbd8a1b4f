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
from explorer.render.cells import READ, WRITE
from explorer.render.dimensions import Sheet, dimension
from explorer.render.palette import VALUE_PAINTS
from explorer.render.scene import Stage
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
from explorer.views.hierarchy.occupancy import Strip, used_bytes
from explorer.views.tiling.tile import tile_caption, tile_shapes

MAX_TILES_ACROSS = 16
_OUTPUT, _SHARE, _TILE = Area(30, 66, 236, 214), Area(372, 66, 236, 214), Area(700, 66, 240, 214)
_POOL, _LOAD = Area(30, 362, 480, 38), Area(640, 356, 316, 36)
_HEADING = TEXT._replace(size=14, bold=True)


class TilingView:
    def __init__(self, run: BroadcastRun) -> None:
        self._run, self._tiling, self._axes = run, run.tiling, run.tiling.axes
        self._positions = [visit.position for visit in run.placements]
        self._by_core: defaultdict[int, list[Placement]] = defaultdict(list)
        for visit in run.placements:
            self._by_core[visit.core].append(visit)
        self._written = Counter[int]()  # bytes of output, by core
        self._stored_at: dict[int, int] = {}  # the copy-out of the visit that starts at a position
        for each in run.trace.instructions:
            if each.moves and each.moves[0].dst.tensor.allocation is run.result.allocation:
                self._written[each.core] += each.moves[0].dst.pattern.nbytes
                self._stored_at[self._visit_at(each.index).position] = each.index

    def _visit_at(self, position: int) -> Placement:
        return self._run.placements[max(bisect_right(self._positions, position) - 1, 0)]

    def show(
        self,
        stage: Stage,
        instruction: Instruction,
        memory: Memory,
        live: Sequence[Allocation],
        step_at: Callable[[int], int],
    ) -> str | None:
        """Draw the state after an instruction. Gives its caption, if it has one of its own."""
        visit = self._visit_at(instruction.index)
        since = self._tile_start(visit)
        history = self._run.trace.instructions[since : instruction.index + 1]
        stage.show(("tiling", "output"), self._output(visit, step_at))
        stage.show(("tiling", "share"), self._share(visit))
        stage.show(("tiling", "progress"), self._progress(visit, instruction.index))
        stage.show(("tiling", "tile"), tile_shapes(self._tiling, history, memory, _TILE))
        stage.show(("tiling", "pool"), self._pool(instruction.core, live))
        stage.show(("tiling", "load"), self._load(instruction.core, step_at))
        return tile_caption(self._run, instruction)

    def _tile_start(self, visit: Placement) -> int:
        first_b = self._tiling.share(visit.core).along_b.start
        places_before = (visit.b - first_b) // self._tiling.B2
        return self._run.placements[
            bisect_right(self._positions, visit.position) - 1 - places_before
        ].position

    def _output(self, visit: Placement, step_at: Callable[[int], int]) -> list[Shape]:
        """Whatever no core covers stays hatched."""
        t, axes = self._tiling, self._axes
        rows, columns = axes.rows_and_columns
        sheet = Sheet(_OUTPUT, range(rows), range(columns))
        batch = f", part {visit.batch + 1:,} of {axes.batches:,}" if axes.batches > 1 else ""
        shapes: list[Shape] = [
            Label(_HEADING, (4, 11), "The output, by core"),
            Label(SMALL, (4, 30), shortened(f"{rows:,} × {columns:,}{batch}", SMALL, 300)),
            Box(Style(fill="overflow"), _OUTPUT, "No core writes this"),
        ]
        for core, visits in self._by_core.items():
            share = t.share(core)
            if visit.batch in share.batches:
                down, across = axes.oriented(share.along_a, share.along_b)
                area = sheet.area_of(down, across)
                tip = f"Core {core}\n{_where(down, across)}"
                fill = VALUE_PAINTS[(core + 1) % len(VALUE_PAINTS)]
                shapes.append(
                    Box(
                        Style(fill=fill, ink="paper", line=0.8),
                        area,
                        tip,
                        (step_at(visits[0].position),),
                    )
                )
                shapes += _name_if_it_fits(area, f"core {core}", str(core))
                shapes += [Box(WRITE._replace(line=2), area)] if core == visit.core else []
        vertical, horizontal = axes.oriented(
            f"A0 = {counted(t.A0, 'core')}", f"B0 = {counted(t.B0, 'core')}"
        )
        return [
            *shapes,
            *dimension(_OUTPUT, "top", horizontal),
            *dimension(_OUTPUT, "right", vertical),
        ]

    def _page(self, visit: Placement) -> tuple[range, range]:
        """The part of a core's share that is in view, along A and along B."""

        def around(at: int, span: range, size: int) -> range:
            page = MAX_TILES_ACROSS * size
            start = at - (at - span.start) % page
            return range(start, min(start + page, span.stop))

        share, t = self._tiling.share(visit.core), self._tiling
        return around(visit.a, share.along_a, t.A2), around(visit.b, share.along_b, t.B2)

    def _places(self, visit: Placement) -> list[tuple[Placement, Area, str]]:
        t, (along_a, along_b) = self._tiling, self._page(visit)
        sheet, found = Sheet(_SHARE, *self._axes.oriented(along_a, along_b)), []
        visits, per_tile = (
            self._by_core[visit.core],
            ceil_div(len(t.share(visit.core).along_b), t.B2),
        )
        # A core visits its places tile by tile, so a neighbour's index follows from this one's.
        now = bisect_left(visits, visit)
        for a, b in product(pieces_of(along_a, t.A2), pieces_of(along_b, t.B2)):
            index = now + (a.start - visit.a) // t.A2 * per_tile + (b.start - visit.b) // t.B2
            down, across = self._axes.oriented(a, b)
            found.append((visits[index], sheet.area_of(down, across), _where(down, across)))
        return found

    def _share(self, visit: Placement) -> list[Shape]:
        t, share, page = self._tiling, self._tiling.share(visit.core), self._page(visit)
        part = "" if page == share[1:] else "; part shown"
        shapes: list[Shape] = [
            Label(_HEADING, (346, 11), f"Core {visit.core}, by tile"),
            Label(SMALL, (346, 30), f"Click a tile to step through its blocks{part}"),
        ]
        for each, area, where in self._places(visit):
            # The tiles of one copy-in share a shade, so that A12 and A11 can be counted.
            copy_in = (each.a - share.along_a.start) // (t.A12 * t.A2)
            style = Style(fill="paper" if copy_in % 2 else "idle", ink="rule")
            link = ("memory", self._tile_start(each))
            shapes.append(Box(style, area, f"Copy-in {copy_in}\n{where}", link))
        along_a = f"A11 = {counted(t.A11, 'copy-in')} of A12 = {counted(t.A12, 'tile')}"
        vertical, horizontal = self._axes.oriented(along_a, f"B1 = {counted(t.B1, 'place')}")
        vertical = vertical.replace(" of ", "\nof ")
        return [
            *shapes,
            *dimension(_SHARE, "top", horizontal),
            *dimension(_SHARE, "right", vertical),
        ]

    def _progress(self, visit: Placement, position: int) -> list[Shape]:
        shapes: list[Shape] = []
        fill = VALUE_PAINTS[(visit.core + 1) % len(VALUE_PAINTS)]
        for each, area, _ in self._places(visit):
            if self._stored_at.get(each.position, position + 1) <= position:
                shapes.append(Box(Style(fill=fill, ink="soft", layer=1), area))
            if each == visit:
                stored = self._stored_at.get(each.position) == position
                shapes.append(
                    Box(WRITE if stored else Style(ink="ink", dash=(2, 2), line=2, layer=4), area)
                )
        return shapes + _legend(fill)

    def _pool(self, core: int, live: Sequence[Allocation]) -> list[Shape]:
        arch, slots = self._run.trace.arch, [each for each in live if each.place[0] == "UB"]
        title = f"UB of core {core}: {used_bytes(slots):,} of {arch.capacity('UB'):,} bytes"
        sizes = {each.name.rstrip("0123456789"): each.nbytes for each in slots}
        about = "; ".join(
            f"each {name} slot has {nbytes:,} bytes" for name, nbytes in sizes.items()
        )
        return [
            Label(_HEADING, (4, 344), title),
            *Strip(arch, "UB", slots, 0, _POOL).shapes,
            Label(SMALL, (_POOL.x, 394), about.replace("in slot", "input slot").capitalize()),
        ]

    def _load(self, current: int, step_at: Callable[[int], int]) -> list[Shape]:
        cores, most = self._run.trace.cores, max(self._written.values(), default=0) or 1
        width = min(_LOAD.width / cores, 40)
        shapes: list[Shape] = [
            Label(_HEADING, (_LOAD.x, 344), "Bytes written, by core"),
            Label(SMALL, (_LOAD.x, 402), f"{counted(cores, 'core')}; the busiest writes {most:,}"),
        ]
        for core in range(cores):
            slot = _LOAD._replace(x=_LOAD.x + core * width, width=width * 0.8)
            height = max(_LOAD.height * self._written[core] / most, 2)
            fill = "error" if not self._written[core] else "ink" if core == current else "tensor0"
            link = tuple(step_at(visit.position) for visit in self._by_core.get(core, ())[:1])
            shapes.append(
                Box(Style(fill=fill), slot._replace(y=slot.bottom - height, height=height))
            )
            shapes.append(Box(Style(), slot, f"Core {core}: {self._written[core]:,} bytes", link))
        return shapes


def _where(rows: range, columns: range) -> str:
    return f"rows {rows.start:,} to {rows[-1]:,}, columns {columns.start:,} to {columns[-1]:,}"


def _name_if_it_fits(area: Area, *names: str) -> list[Shape]:
    style = Style(ink="digit", size=13, align="center", layer=3)
    fitting = [n for n in names if text_width(n, style) < area.width - 4 and area.height > 15]
    return [Label(style, area.centre, fitting[0])] if fitting else []


def _legend(done: str) -> list[Shape]:
    shapes: list[Shape] = []
    x = 30.0
    for name, style in (
        ("no core writes it", Style(fill="overflow", ink="rule")),
        ("to come", Style(fill="idle", ink="rule")),
        ("being prepared", Style(ink="ink", dash=(2, 2), line=2)),
        ("copied out", Style(fill=done, ink="soft")),
        ("read", READ),
        ("write", WRITE),
        ("padding or unwritten", Style(fill="padding", ink="rule")),
    ):
        shapes += [Box(style, Area(round(x), 300, 22, 14)), Label(SMALL, (x + 28, 307), name)]
        x += 28 + text_width(name, SMALL) + 18
    return shapes
