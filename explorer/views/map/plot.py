"""One panel's plot: the limits, the lifetimes of its tensors, and their reads and writes."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from explorer.analysis.space.byte_sets import spans_of
from explorer.analysis.space.tensors import Extent, Part, untouched_sentence
from explorer.engine.limits import MAX_ADDRESS
from explorer.engine.overlap import merged
from explorer.messages import tr
from explorer.render.shapes import TEXT, Area, Box, Label, Line, Shape, Style, shortened, text_width
from explorer.text import counted, labelled, range_text
from explorer.trace.record import Instruction
from explorer.views.map.axis import TimeAxis
from explorer.views.map.layout import Panel
from explorer.views.map.marks import Marks, bytes_in_rows
from explorer.views.subject import Snapshot

AXIS_TARGET_WIDTH = 12
LIMIT = Style(ink="error", line=2, layer=3)
_NAME = TEXT._replace(size=11, layer=4)
_CURRENT = Style(ink="ink", line=2, layer=5)

Link = Callable[[int], tuple[int]]  # from an instruction to what a click on it does


def plot_shapes(panel: Panel, axis: TimeAxis, snapshot: Snapshot, link: Link) -> Iterator[Shape]:
    arch, plot = snapshot.trace.arch, panel.plot
    usable, capacity = arch.usable(panel.buffer.name), arch.capacity(panel.buffer.name)
    if usable is not None and capacity is not None:
        yield from _limits(panel, usable, capacity)
    yield from _lifetimes(panel, axis, MAX_ADDRESS if usable is None else usable)
    marks = Marks(panel, axis)
    yield from marks.boxes()
    for area, index in marks.targets():
        call = snapshot.instructions[index]
        tip = tr("#{index} {call}, {place}", index=index, call=call, place=call.label())
        yield Box(Style(layer=2), area, str(tip), link(index))
    yield Box(Style(ink="soft", layer=2), plot)
    if panel.is_lowest:
        yield from axis.ticks(plot)
        edges = [*range(0, axis.width, AXIS_TARGET_WIDTH), axis.width]
        for left, right in pairwise(edges) if len(axis.times.indices) else ():
            target = Area(plot.x + left, plot.bottom, right - left, 16)
            yield Box(Style(), target, "", link(axis.instruction_at((left + right) // 2)))


def current_shapes(panel: Panel, axis: TimeAxis, instruction: Instruction) -> Iterator[Shape]:
    """A line at the instruction's start, and a frame around what it touches."""
    times = axis.times.of_instructions(np.array([instruction.index]))
    if not axis.shows(*times)[0]:
        return
    left, right = (int(each[0]) for each in axis.columns(*times))
    x, plot = panel.plot.x + left, panel.plot
    yield Line(_CURRENT._replace(line=1), ((x, plot.y), (x, plot.bottom)))
    operands = (operand for _, operand, _ in instruction.accesses(panel.buffer.name))
    spans = dict.fromkeys((each.pattern.base, each.pattern.end) for each in operands)
    areas = (panel.area_of(*span, left, right) for span in spans)
    yield from (Box(_CURRENT, area) for area in areas if area.height)


def _limits(panel: Panel, usable: int, capacity: int) -> Iterator[Shape]:
    """The reserve, what lies past the end, and a line at the usable limit."""
    for paint, start, end in (("reserved", usable, capacity), ("overflow", capacity, panel.end)):
        if start < end and (area := panel.area_of(start, end)).height:
            yield Box(Style(fill=paint), area)
    if panel.start < usable <= panel.end:
        y = panel.area_of(0, usable).bottom
        yield Line(LIMIT, ((panel.plot.x, y), (panel.plot.right, y)))


def _lifetimes(panel: Panel, axis: TimeAxis, usable: int) -> Iterator[Shape]:
    """A box for each time that a tensor is allocated, hatched where it is never touched."""
    boxes: dict[Area, tuple[Part, Extent]] = {}
    for part in (part for use in panel.buffer.tensors for part in use.parts):
        for extent, lifetimes in part.lifetimes.items():
            if max(extent.start, panel.start) < min(extent.end, panel.end):
                starts, ends = axis.times.of_lifetimes(lifetimes)
                shown = axis.shows(starts, ends)
                for columns in spans_of(merged(*axis.columns(starts[shown], ends[shown]))):
                    boxes.setdefault(panel.area_of(*extent[:2], *columns), (part, extent))
    # The larger come first, so that the pointer finds a tensor that lies within another.
    in_order = sorted(boxes, key=lambda area: -area.width * area.height)
    for area in in_order:
        part, (start, end, _) = boxes[area]
        tip = f"{labelled(part.name, counted(end - start, 'byte'))}\n{range_text(start, end)}"
        yield Box(Style(fill="idle" if end <= usable else ""), area, tip)
    for area in in_order:
        yield from _untouched(panel, area, *boxes[area])
        yield Box(Style(ink="rule", layer=2), area)
    yield from _names(panel, {area: part.name for area, (part, _) in boxes.items()})


def _untouched(panel: Panel, box: Area, part: Part, extent: Extent) -> Iterator[Shape]:
    """The rows of pixels of which at least half of the bytes are never touched."""
    if not part.untouched.nbytes:
        return
    starts, ends = panel.pixel_rows
    rows = np.flatnonzero(2 * bytes_in_rows(part.untouched_at(extent), panel) >= ends - starts)
    tip = untouched_sentence(part.name, part.untouched.nbytes, part.nbytes)
    for top, bottom in spans_of(merged(rows, rows + 1)):
        area = box._replace(y=panel.plot.y + top, height=bottom - top)
        yield Box(Style(fill="untouched"), area, str(tip))


def _names(panel: Panel, names: dict[Area, str]) -> Iterator[Shape]:
    """The margin cannot tell which is which, where several tensors have the same addresses."""
    owners = [set[str]() for _ in range(int(panel.plot.height))]
    rows = {
        area: slice(int(area.y - panel.plot.y), int(area.bottom - panel.plot.y)) for area in names
    }
    for area, name in names.items():
        for row in owners[rows[area]]:
            row.add(name)
    placed: list[Area] = []
    for area, name in names.items():
        text = shortened(name, _NAME, area.width - 8)
        tag = Area(area.x + 1, area.y + 1, text_width(text, _NAME) + 5, 13)
        is_clear = area.height >= tag.height and (text == name or len(text) > 4)
        if is_clear and any(len(row) > 1 for row in owners[rows[area]]):
            while any(_overlap(tag, other) for other in placed):
                tag = tag._replace(y=tag.y + tag.height)
            if tag.bottom <= area.bottom + 1:
                placed.append(tag)
                yield Box(Style(fill="paper", layer=3), tag)
                yield Label(_NAME, (tag.x + 2, tag.centre[1]), text)


def _overlap(one: Area, other: Area) -> bool:
    across = one.x < other.right and other.x < one.right
    return across and one.y < other.bottom and other.y < one.bottom
