"""Buffers as bars: what is allocated, against what there is."""

from collections.abc import Sequence

import numpy as np

from explorer.analysis.compare.usage import Segment
from explorer.engine.overlap import Span, merged
from explorer.engine.tensor import Allocation
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import KIB, ON_CHIP
from explorer.messages import tr
from explorer.render.capacity_bar import capacity_bar
from explorer.render.shapes import SMALL, TEXT, Area, Box, Label, Line, Shape, Style, text_width
from explorer.text import range_text, size_text

OVERFLOW_SHARE = 0.17  # of a bar's room, kept for what lies past the buffer's end
MAX_KIB_CAPACITY = 10 * KIB * KIB  # from here on, `size_text` gives MiB


def used_bytes(tensors: Sequence[Allocation]) -> int:
    """Bytes under more than one tensor count once."""
    starts, ends = np.array([[t.address for t in tensors], [t.end for t in tensors]], np.int64)
    return merged(starts, ends).nbytes


def occupancy(arch: Arch, live: Sequence[Allocation], area: Area, size: float) -> list[Shape]:
    """One bar for each of the nine buffers, labelled in type of this size."""
    text = TEXT._replace(size=size)
    name_width = text_width("ScaleRight", text) + 6
    figure_width = text_width("1024/1024 KiB", text) + 2
    pitch = area.height / len(ON_CHIP)
    shapes: list[Shape] = []
    for index, buffer in enumerate(ON_CHIP):
        tensors = [each for each in live if each.place[0] == buffer]
        y, height = round(area.y + (index + 0.16) * pitch), round(0.68 * pitch)
        room = Area(area.x + name_width, y, area.width - name_width - figure_width, height)
        middle, capacity = room.centre[1], arch.capacity(buffer)
        shapes.append(
            Label(text._replace(ink="ink" if capacity else "soft"), (area.x, middle), buffer)
        )
        if capacity:
            scale = room._replace(width=round(room.width * (1 - OVERFLOW_SHARE)))
            shapes += bar(arch, buffer, tensors, scale, room.right - 4)
            figure, ink = _figure(arch, buffer, tensors)
            shapes.append(
                Label(text._replace(ink=ink, align="right"), (area.right, middle), figure)
            )
        else:
            ink = "error" if tensors and capacity == 0 else "soft"
            remark = _remark(arch, capacity, tensors)
            shapes.append(Label(text._replace(ink=ink), (room.x, middle), remark))
    return shapes


def _figure(arch: Arch, buffer: str, tensors: Sequence[Allocation]) -> tuple[str, str]:
    capacity, usable = arch.capacity(buffer) or 0, arch.usable(buffer) or 0
    used, end = used_bytes(tensors), max((each.end for each in tensors), default=0)
    ink = "error" if end > capacity else "warning" if end > usable else "ink" if used else "soft"
    whole = size_text(capacity) + ("?" if arch.buffer(buffer).status == "unconfirmed" else "")
    # Rounding, or gaps between the tensors, would hide an overflow in a fraction.
    if end > capacity and used < capacity + max(KIB, capacity / 100):
        return tr("{size} over", size=size_text(end - capacity)), ink
    if not KIB <= capacity < MAX_KIB_CAPACITY or used >= 9999 * KIB:
        return f"{used / capacity:.0%}" if used < 100 * capacity else tr("far over"), ink
    if 0 < used < KIB / 10:
        return f"<0.1/{whole}", ink
    kib = f"{used / KIB:.1f}".removesuffix(".0") if used < 100 * KIB else f"{used / KIB:.0f}"
    return f"{kib}/{whole}", ink


def _remark(arch: Arch, capacity: int | None, tensors: Sequence[Allocation]) -> str:
    if capacity == 0:
        return tr("not on {arch}", arch=arch.name)
    return (
        tr("{size} of unknown", size=size_text(used_bytes(tensors)))
        if tensors
        else tr("size unknown")
    )


def bar(
    arch: Arch, buffer: str, tensors: Sequence[Allocation], area: Area, limit_x: float
) -> list[Shape]:
    capacity, usable = arch.capacity(buffer) or 1, arch.usable(buffer) or 1
    segments = tuple(Segment(each.name, each.address, each.end) for each in tensors)
    return capacity_bar(buffer, used_bytes(tensors), segments, capacity, usable, area, limit_x)


class BufferStrip:
    """One whole buffer, with a marker for the part of it that the operands' grids show."""

    def __init__(
        self, arch: Arch, buffer: str, tensors: Sequence[Allocation], reach: int, area: Area
    ) -> None:
        """`reach` is where the instruction's accesses end, which may be past the buffer."""
        self._area, capacity = area, arch.capacity(buffer)
        self._extent = max(capacity or 0, reach, *(each.end for each in tensors))
        middle = area.y + 7
        self.shapes: list[Shape] = [
            Label(SMALL._replace(align="right"), (area.x - 7, middle), buffer)
        ]
        whole = Area(area.x, area.y, area.width, 14)
        if not capacity:
            self.shapes.append(Box(Style(ink="rule", dash=(3, 3)), whole))
            return
        inside = whole._replace(width=max(self._x_of(capacity) - area.x, 4))
        self.shapes += bar(arch, buffer, tensors, inside, area.right)
        if reach > capacity:
            beyond = Area(inside.right, area.y, max(self._x_of(reach) - inside.right, 4), 14)
            self.shapes.append(Box(Style(fill="overflow", ink="error"), beyond))
        over = self._extent > capacity
        text = (
            tr("{size} over", size=size_text(self._extent - capacity))
            if over
            else size_text(capacity)
        )
        style = SMALL._replace(ink="error") if over else SMALL
        self.shapes.append(Label(style, (area.right + 9, middle), text))

    def _x_of(self, address: int) -> float:
        return self._area.x + self._area.width * min(address / self._extent, 1)

    def marker(self, span: Span) -> list[Shape]:
        x0, y = self._x_of(span[0]), self._area.y + 16
        x1 = max(self._x_of(span[1]), x0 + 5)
        text = tr("in view: {addresses}", addresses=range_text(*span))
        label = Label(SMALL, (x1 + 6, y + 7), text)
        if x1 + text_width(text, SMALL) > self._area.right + 80:
            label = Label(SMALL._replace(align="right"), (x0 - 6, y + 7), text)
        if x1 - x0 > text_width(text, SMALL) + 12:
            label = Label(SMALL._replace(align="center"), ((x0 + x1) / 2, y + 12), text)
        bracket = ((x0, y), (x0, y + 4), (x1, y + 4), (x1, y))
        return [Line(Style(ink="ink", line=1.5, layer=2), bracket), label]
