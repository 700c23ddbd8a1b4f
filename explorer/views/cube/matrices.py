"""The operands of a cube instruction, drawn as the matrices that they are."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from math import prod

import numpy as np

from explorer.engine.memory import Memory
from explorer.engine.moves import Operand
from explorer.engine.overlap import merged
from explorer.engine.pattern import runs
from explorer.engine.tensor import Allocation
from explorer.hardware.cube import FRACTAL_BYTES
from explorer.messages import tr
from explorer.render.cells import READ, WRITE
from explorer.render.legend import box_legend
from explorer.render.shapes import TEXT, Area, Label, Shape, Style
from explorer.trace.record import Instruction
from explorer.views.cube.fractals import (
    FOOTER_HEIGHT,
    PADDING,
    PAINT_OF,
    TITLE_HEIGHT,
    UNDEFINED,
    Pane,
    fractals_of,
    pane_shapes,
)
from explorer.views.subject import Subject

MAX_ELEMENTS_DRAWN, MAX_LOADS_FOLLOWED, LARGEST_CELL = 2**20, 32, 12
GAP, MIN_WIDTH, BRIEF_HEIGHT = 30, 172, 78
_BESIDE = ("bias", "words", "fmScale", "filterScale")  # drawn small, under the matrices
_SIGN = TEXT._replace(size=20, align="center")


class Matrices:
    """LoadData moves fractals without knowing their matrix. The nearest instruction that does
    know, on the same tensor, lends its layout."""

    def __init__(self, subject: Subject) -> None:
        self._known: defaultdict[Allocation, list[tuple[int, Operand]]] = defaultdict(list)
        self._loads: defaultdict[Allocation, list[Instruction]] = defaultdict(list)
        for each in subject.snapshot.instructions:
            if not each.relative_moves:
                continue
            if each.relative_moves[0].dst.layout:
                for operand in each.moves[0].operands:
                    self._known[operand.tensor.allocation].append((each.index, operand))
            elif _is_load(each):
                self._loads[each.moves[0].dst.tensor.allocation].append(each)

    @property
    def has_matrices(self) -> bool:
        return bool(self._known)

    def panes(self, instruction: Instruction) -> dict[str, Pane]:
        """By role, dst last. There are none unless the layout of every operand is known."""
        operands = instruction.moves[0].operands if len(instruction.moves) == 1 else ()
        found = {operand.role: self._pane(instruction, operand) for operand in operands}
        panes = {role: pane for role, pane in found.items() if pane}
        return panes if len(panes) == len(found) else {}

    def _pane(self, instruction: Instruction, operand: Operand) -> Pane | None:
        matrix = operand if operand.layout else self._borrowed(instruction, operand)
        if not (matrix and matrix.layout) or prod(matrix.layout.padded) > MAX_ELEMENTS_DRAWN:
            return None
        move, layout, is_dst = instruction.moves[0], matrix.layout, operand.role == "dst"
        other = (move.sources[0] if is_dst else move.dst).layout
        is_cut = layout.is_plain and operand.role not in _BESIDE
        return Pane(
            *(operand.tensor, matrix.pattern.base, layout),
            cut=(other if is_cut and other else layout).fractal,
            touched=merged(*runs(operand.pattern)),
            outline=WRITE if is_dst else READ,
            paints=self._paints_brought(operand.tensor.allocation, instruction.index),
        )

    def _borrowed(self, instruction: Instruction, operand: Operand) -> Operand | None:
        if not _is_load(instruction) or operand.tensor.buffer == "GM":
            return None
        known = self._known.get(operand.tensor.allocation, [])
        at = bisect_left(known, instruction.index, key=lambda pair: pair[0])
        at -= operand.role == "src"
        return known[at][1] if 0 <= at < len(known) else None

    def _paints_brought(self, allocation: Allocation, position: int) -> dict[int, str]:
        """A fractal keeps the colour that it had in L1, so one in the wrong place shows."""
        loads = [each for each in self._loads.get(allocation, []) if each.index <= position]
        paints: dict[int, str] = {}
        for load in loads[-MAX_LOADS_FOLLOWED:]:
            (read,), written = load.moves[0].sources, load.moves[0].dst.pattern
            source = self._pane(load, read)
            before = (
                {fractal.start: fractal.paint for fractal in fractals_of(source)} if source else {}
            )
            starts = np.arange(0, written.row_bytes, FRACTAL_BYTES)
            for repeat in range(written.repeats):
                pairs = zip(
                    *(p.addresses(repeat, starts).tolist() for p in (read.pattern, written)),
                    strict=True,
                )
                paints |= {new: before[old] for old, new in pairs if old in before}
        return paints


def _is_load(instruction: Instruction) -> bool:
    return instruction.name.startswith("LoadData")  # the name in AscendC, which is not translated


def matrix_shapes(panes: dict[str, Pane], memory: Memory, area: Area) -> list[Shape]:
    main = [pane for role, pane in panes.items() if role not in _BESIDE]
    beside = [pane for role, pane in panes.items() if role in _BESIDE]
    tallest, trim = max(pane.layout.padded[0] for pane in main), TITLE_HEIGHT + FOOTER_HEIGHT + 4
    columns = [pane.layout.padded[1] for pane in main]
    room = area.width - 4 - GAP * (len(main) - 1)
    tall = (area.height - BRIEF_HEIGHT * bool(beside) - trim) / tallest
    side = min(tall, wide := _widest_cell(columns, room), LARGEST_CELL)
    # Elements stay square, unless that would make slivers of the matrices.
    cell = (side, side) if side >= 2 else (min(tall, 2), min(wide, 2))
    shapes: list[Shape] = []
    slot = Area(area.x + 2 - GAP, area.y, 0, trim + tallest * cell[0])
    for pane, count, sign in zip(
        main, columns, ("", *("×=" if len(main) == 3 else "→")), strict=True
    ):
        slot = slot._replace(x=slot.right + GAP, width=max(count * cell[1], MIN_WIDTH))
        shapes += pane_shapes(pane, memory, slot, cell, brief=False)
        shapes += [Label(_SIGN, (slot.x - GAP / 2, slot.y + TITLE_HEIGHT + 22), sign)] * bool(sign)
    pitch = area.width / max(len(beside), 2)
    for index, pane in enumerate(beside):
        own = Area(area.x + 2 + index * pitch, slot.bottom + 4, pitch - 16, BRIEF_HEIGHT - 8)
        rows, count = pane.layout.padded
        own_cell = min((own.height - TITLE_HEIGHT) / rows, 14), min(own.width / count, 12)
        shapes += pane_shapes(pane, memory, own, own_cell, brief=True)
    return shapes


def _widest_cell(columns: Sequence[int], room: float) -> float:
    """The matrices share the room, and even a narrow one needs enough for its title."""
    narrow_first = sorted(columns)
    return min(
        (room - narrow * MIN_WIDTH) / sum(narrow_first[narrow:]) for narrow in range(len(columns))
    )


def matrix_legend(area: Area) -> list[Shape]:
    entries = (
        (tr("data, a colour for each fractal"), Style(fill="value1", ink="soft")),
        (tr("padding"), Style(fill=PAINT_OF[PADDING], ink="soft")),
        (tr("no real value"), Style(fill=PAINT_OF[UNDEFINED], ink="soft")),
        (tr("read"), READ),
        (tr("write"), WRITE),
    )
    return box_legend(entries, Area(area.x + 2, area.y + 2, 22, area.height - 4), indent=5, gap=11)
