"""A lane for each core. An instruction is one unit long, so this shows order and not time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from explorer.messages import tr, tr_plural
from explorer.render.palette import core_paint
from explorer.render.shapes import SMALL, Area, Box, Label, Line, Shape, Style, arrow
from explorer.trace.record import Instruction
from explorer.views.cores.links import CoreLinks
from explorer.views.subject import Subject

AREA = Area(700, 50, 252, 324)
WAITING = Style(fill="stride", layer=1)
RACING = Style(fill="contested_lines", ink="error", layer=2)
WAITING_FOR_EVER = Style(fill="overflow", ink="error", layer=1)
MAX_LANE_HEIGHT, MIN_LABEL_PITCH = 40, 14
MAX_WAITS_DRAWN = 600  # past this they are too narrow to tell apart, so the lanes show a part
MAX_RACES_DRAWN = 600
_SIGNAL = Style(ink="stride", line=1.2, layer=2)
_RACE = Style(ink="error", line=1.5, dash=(4, 2), layer=3)
_LAUNCH = Style(ink="ink", dash=(2, 2), layer=2)
_ENDING_WIDTH = 70  # kept free for how a core ends, if there is a deadlock


class CoreLanes:
    def __init__(self, subject: Subject) -> None:
        self._instructions, trace = subject.snapshot.instructions, subject.snapshot.trace
        self._links, self._stuck_cores = subject.shared(CoreLinks), subject.snapshot.stuck_cores
        self._cores, self._first_cube_core = trace.cores, trace.cores - trace.cube_cores
        self._pitch = min(AREA.height / trace.cores, MAX_LANE_HEIGHT)
        self._by_core: defaultdict[int, list[int]] = defaultdict(list)
        self._starts: list[int] = []  # of each instruction
        self._launches = [0]  # where each starts: once every core has ended the one before
        for each in self._instructions:
            if each.index and each.index in subject.snapshot.launch_edges:
                self._launches.append(self._latest_end())
            earlier = self._by_core[each.core]
            self._starts.append(max(self._end(earlier[-1]) if earlier else 0, self._launches[-1]))
            earlier.append(each.index)
        self._length = self._latest_end()
        self._waits = [each for each in self._links.calls if each.index in self._links.sets_of]
        self._waits.sort(key=lambda each: self._starts[each.index])
        starts = [self._starts[each.index] for each in self._waits]
        self._page_edges = sorted({0, *starts[MAX_WAITS_DRAWN::MAX_WAITS_DRAWN], self._length})
        self._width = AREA.width - _ENDING_WIDTH * bool(self._stuck_cores)

    def _latest_end(self) -> int:
        return max((self._end(own[-1]) for own in self._by_core.values() if own), default=1)

    def _end(self, index: int) -> int:
        """A wait lasts until all that it waits for is done."""
        sets = self._links.sets_of.get(index, ())
        own = self._starts[index]
        if self._instructions[index].plan.between_cores == "barrier":
            return max([own, *(self._starts[each] for each in sets)]) + 1
        return max([own, *(self._starts[each] + 1 for each in sets)]) + 1

    def page(self, current: Instruction | None) -> range:
        """The part of the lanes that is in view."""
        at = self._starts[current.index] if current else self._length - 1
        number = bisect_right(self._page_edges, at)
        return range(*self._page_edges[number - 1 : number + 1])

    def _x(self, at: float, page: range) -> float:
        return round(AREA.x + self._width * min(max((at - page.start) / len(page), 0), 1), 1)

    def _bar(self, core: int, start: int, end: int, page: range) -> Area:
        left, height = self._x(start, page), self._pitch * 0.66
        top = AREA.y + self._pitch * (core + 0.17)
        return Area(left, round(top, 1), max(self._x(end, page) - left, 2), round(height, 1))

    def _centre(self, index: int, page: range) -> tuple[float, float]:
        start = self._starts[index]
        return self._bar(self._instructions[index].core, start, start + 1, page).centre

    def shapes(self, page: range, step_at: Callable[[int], int]) -> list[Shape]:
        shapes: list[Shape] = []
        for core in range(self._cores):
            shapes += [*self._lane(core, page, step_at), *self._ending(core, page, step_at)]
        for each in self._waits:
            if self._starts[each.index] < page.stop and self._end(each.index) > page.start:
                shapes += self._wait(each, page, step_at)
        for start in self._launches[1:MAX_WAITS_DRAWN]:
            x, bottom = self._x(start, page), AREA.y + self._pitch * self._cores
            shapes += [Line(_LAUNCH, ((x, AREA.y), (x, bottom)))] if start in page else []
        return [*shapes, *self._racers(page, step_at), *self._footer(page)]

    def _lane(self, core: int, page: range, step_at: Callable[[int], int]) -> Iterator[Shape]:
        own, whole = self._by_core[core], self._bar(core, page.start, page.stop, page)
        is_cube = core >= self._first_cube_core
        name = tr("cube {core}", core=core) if is_cube else tr("core {core}", core=core)
        if core % _label_step(self._pitch) == 0:
            style = SMALL._replace(align="right", size=11)
            yield Label(style, (AREA.x - 6, whole.centre[1]), name)
        count = tr_plural("{count:,} instruction", "{count:,} instructions", len(own))
        tip = tr("{name}: {count}", name=name, count=count)
        yield Box(Style(), whole, tip, tuple(map(step_at, own[:1])))
        yield Line(Style(ink="rule"), ((whole.x, whole.centre[1]), (whole.right, whole.centre[1])))
        if own and (end := self._end(own[-1])) > page.start:
            yield Box(Style(fill=core_paint(core), layer=1), self._bar(core, 0, end, page))

    def _wait(self, each: Instruction, page: range, step_at: Callable[[int], int]) -> list[Shape]:
        end = self._end(each.index)
        area = self._bar(each.core, self._starts[each.index], end, page)
        thin = area._replace(y=area.y + area.height * 0.35, height=area.height * 0.3)
        tip = "\n".join([str(each), each.label()])
        shapes: list[Shape] = [
            Box(Style(fill="paper", ink="paper", layer=1), area, tip, (step_at(each.index),)),
            Box(WAITING, thin),
        ]
        if each.plan.between_cores == "barrier":
            top = AREA.y + self._pitch * each.core
            line = ((area.right, top), (area.right, top + self._pitch))
            return [*shapes, Line(_SIGNAL._replace(line=2.5), line)]
        # It is the last of the signals that ends the wait.
        last = max(self._links.sets_of[each.index], key=self._starts.__getitem__)
        tip_at = (self._x(end - 0.5, page), area.centre[1])
        return shapes + arrow(_SIGNAL, self._centre(last, page), tip_at, head=min(self._pitch, 7))

    def _ending(self, core: int, page: range, step_at: Callable[[int], int]) -> Iterator[Shape]:
        """In a deadlock, each core either waits for ever or has returned."""
        if not self._stuck_cores or page.stop < self._length:
            return
        lane = self._bar(core, page.start, page.stop, page)
        if core in self._stuck_cores:
            own, tip = self._by_core[core], str(tr("Core {core} waits here for ever.", core=core))
            start = self._end(own[-1]) if own else self._launches[-1]
            if stuck := self._links.stuck.get(core):
                start, tip = self._starts[stuck.index], "\n".join([str(stuck), stuck.label(), tip])
            left = self._x(start, page)
            area = lane._replace(x=left, width=AREA.right - left)
            yield Box(WAITING_FOR_EVER, area, tip, tuple(map(step_at, own[-1:])))
        elif self._pitch >= MIN_LABEL_PITCH or self._has_room_to_name(core):
            style = SMALL._replace(align="right", ink="ink", size=11, layer=4)
            yield Box(
                Style(fill="paper", layer=3), Area(lane.right + 4, lane.centre[1] - 6, 68, 12)
            )
            yield Label(style, (AREA.right, lane.centre[1]), tr("returned"))

    def _has_room_to_name(self, core: int) -> bool:
        """Whether the cores just above it all wait, so that none of them has a label."""
        above = range(max(core - _label_step(self._pitch) + 1, 0), core)
        return all(each in self._stuck_cores for each in above)

    def _racers(self, page: range, step_at: Callable[[int], int]) -> Iterator[Shape]:
        in_view = (index for index in self._links.rivals if self._starts[index] in page)
        for index in islice(in_view, MAX_RACES_DRAWN):
            each, (x, y) = self._instructions[index], self._centre(index, page)
            size = min(max(self._pitch / 3, 4), 9)
            area = Area(x - size / 2, y - size / 2, size, size)
            yield Box(RACING, area, "\n".join([str(each), each.label()]), (step_at(index),))

    def _footer(self, page: range) -> list[Shape]:
        if len(page) == self._length:
            return []
        number, pages = self._page_edges.index(page.stop), len(self._page_edges) - 1
        text = tr("part {part:,} of {parts:,}", part=number, parts=pages)
        return [Label(SMALL._replace(align="right", size=11), (AREA.right, AREA.bottom + 8), text)]

    def marker(self, current: Instruction | None, page: range) -> list[Shape]:
        if current is None:
            return []
        start = self._starts[current.index]
        area = self._bar(current.core, start, start + 1, page)
        frame = Box(Style(ink="ink", line=2, layer=4), area._replace(width=max(area.width, 4)))
        rivals = self._links.rivals.get(current.index, [])[:MAX_RACES_DRAWN]
        return [frame, *(Line(_RACE, (area.centre, self._centre(each, page))) for each in rivals)]


def _label_step(pitch: float) -> int:
    """Every lane has its name, or every 2nd, 4th and so on."""
    step = 1
    while step * pitch < MIN_LABEL_PITCH:
        step *= 2
    return step
