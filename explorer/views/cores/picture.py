"""The parts of the cores view, each worked out again only when it changes."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, TypeVar

from explorer.messages import tr
from explorer.render.palette import core_paint
from explorer.render.scene import HEIGHT, SceneBuilder
from explorer.render.shapes import SMALL, Area, Box, Label, Line, Shape, Style, text_width
from explorer.trace.record import Instruction
from explorer.views.cores import lanes, tensor_map
from explorer.views.cores.layout import Layout
from explorer.views.cores.tabs import tabs
from explorer.views.cores.writers import WrittenTensor, WrittenTensors
from explorer.views.subject import Subject
from explorer.views.timeline import Timeline

T = TypeVar("T")
_MAP, _RECTANGLES = "map", "rectangles"  # groups of slots


class CoresPicture:
    def __init__(self, subject: Subject) -> None:
        self._instructions = subject.snapshot.instructions
        self._written, self._lanes = subject.shared(WrittenTensors), lanes.CoreLanes(subject)
        self._layouts: dict[WrittenTensor, Layout] = {}
        self._latest: dict[str, tuple[Hashable, Any]] = {}

    def _cached(self, part: str, key: Hashable, make: Callable[[], T]) -> T:
        if part not in self._latest or self._latest[part][0] != key:
            self._latest[part] = key, make()
        result: T = self._latest[part][1]
        return result

    def show(
        self, builder: SceneBuilder, last_run: int, current: Instruction | None, timeline: Timeline
    ) -> None:
        """The state once instruction `last_run` has run."""
        page, step_at = self._lanes.page(current), timeline.first_step
        make_lanes = partial(self._lanes.shapes, page, step_at)
        builder.show("lanes", self._cached("lanes", (page, timeline), make_lanes))
        builder.show("marker", self._lanes.marker(current, page))
        builder.show("frame", _frame())
        if tensor := self._written.at(last_run):
            self._show_tensor(builder, tensor, last_run, current, timeline)
        else:
            text = tr("No core writes to GM.")
            builder.show(_MAP, [Label(SMALL._replace(size=15, align="center"), (320, 200), text)])

    def _show_tensor(
        self,
        builder: SceneBuilder,
        tensor: WrittenTensor,
        last_run: int,
        current: Instruction | None,
        timeline: Timeline,
    ) -> None:
        if tensor not in self._layouts:
            self._layouts[tensor] = Layout(tensor)
        layout, count = self._layouts[tensor], tensor.stores_until(last_run)
        page, step_at = layout.page(_focus(tensor, last_run)), timeline.first_step
        key = (tensor, page, timeline)
        drawn = self._cached(
            "map", key, lambda: tensor_map.TensorMap(tensor, layout, page, step_at)
        )

        def surroundings() -> list[Shape]:
            summary = tensor_map.summary(tensor, lambda index: self._instructions[index].core)
            bars = tabs(self._written.tensors, tensor, page, step_at)
            return [*bars, *drawn.axes(), *drawn.marks(), *summary]

        builder.show(_MAP, self._cached("surroundings", key, surroundings))
        latest = tensor.stores[max(count - 2, 0) : count]
        own = [store for store in latest if current and store.instruction == current.index]
        outlines = [box for store in own for box in drawn.outline(store)]
        pieces = self._cached("pieces", (tensor, count), lambda: tensor.pieces(count))
        rectangles = self._cached(
            "rectangles", (key, count, len(own)), lambda: list(drawn.writers(pieces, outlines))
        )
        builder.show_each(_RECTANGLES, rectangles)
        builder.show("stored", outlines)


def _focus(tensor: WrittenTensor, last_run: int) -> int:
    """The byte that the page must hold: one that is raced for now, or the latest to be stored."""
    for race in tensor.races:
        if last_run in (race.instruction, race.other):
            return int(tensor.bytes_of(race).starts[0])
    store = tensor.stores[max(tensor.stores_until(last_run) - 1, 0)]
    return store.base + int(store.runs.starts[0])


def _frame() -> list[Shape]:
    x = lanes.AREA.x - 62
    keys = (
        (tr("written"), Style(fill=core_paint(0))),
        (tr("to come"), tensor_map.TO_COME),
        (tr("atomic"), tensor_map.COMBINED),
        (tr("contested"), tensor_map.CONTESTED),
        (tr("never written"), tensor_map.UNWRITTEN),
    )
    lane_keys = (
        (tr("races"), lanes.RACING),
        (tr("waits"), lanes.WAITING),
        (tr("for ever"), lanes.WAITING_FOR_EVER),
    )
    return [
        Line(Style(ink="rule"), ((x, 28), (x, HEIGHT - 2))),
        Label(SMALL._replace(ink="ink", bold=True), (x + 10, 37), tr("Cores: order, not time")),
        *_legend(4, keys),
        *_legend(x + 10, lane_keys),
    ]


def _legend(x: float, keys: Iterable[tuple[str, Style]]) -> list[Shape]:
    shapes: list[Shape] = []
    for name, style in keys:
        width, height = {lanes.WAITING: (22, 6), lanes.RACING: (8, 8)}.get(style, (22, 14))
        key = Area(round(x), HEIGHT - 12 - height / 2, width, height)
        shapes += [Box(style, key), Label(SMALL, (key.right + 6, HEIGHT - 12), name)]
        x = key.right + text_width(name, SMALL) + 24
    return shapes
