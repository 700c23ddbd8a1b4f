"""A scene: a table of shapes, each alive for a range of steps, and a caption per step."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.messages import Message
from explorer.render.chart import ShownChart
from explorer.render.chart_shapes import chart_shapes
from explorer.render.shapes import Box, Label, Shape, Style

WIDTH, HEIGHT = 960, 410


class Row(NamedTuple):
    first: int
    stop: int
    shape: Shape


@dataclass
class Scene:
    """The pictures of the steps from `first` up to, but not including, `stop`."""

    first: int
    stop: int
    height: int = HEIGHT
    rows: list[Row] = field(default_factory=list)
    captions: list[str] = field(default_factory=list)
    chart: ShownChart | None = None  # in place of rows; the browser gets it once for all scenes

    def shapes(self, step: int) -> list[Shape]:
        """What is visible at a step, in the order of painting."""
        if self.chart:
            return sorted(chart_shapes(self.chart, step), key=lambda shape: shape.style.layer)
        return [row.shape for row in self.rows if row.first <= step < row.stop]

    def caption(self, step: int) -> str:
        return self.captions[step - self.first]

    def to_json(self) -> dict[str, Any]:
        """The table for the browser. A row is [first, stop, kind, style, *the shape's fields]."""
        styles: dict[Style, int] = {}
        rows = [
            (
                first,
                stop,
                type(shape).__name__,
                styles.setdefault(shape[0], len(styles)),
                *shape[1:],
            )
            for first, stop, shape in self.rows
        ]
        return {
            "first": self.first,
            "stop": self.stop,
            "size": (WIDTH, self.height),
            "styles": [style._asdict() for style in styles],
            "rows": rows,
            "captions": self.captions,
        }


class SceneBuilder:
    """Builds a scene step by step. Shapes stay in their slot until others replace them."""

    def __init__(self, first: int, height: int) -> None:
        self._scene = Scene(first, first, height)
        self._slots: dict[Hashable, tuple[int, list[Shape]]] = {}

    def show(self, slot: Hashable, shapes: Iterable[Shape]) -> None:
        shapes, now = list(shapes), self._scene.stop
        since, old = self._slots.get(slot, (now, []))
        if shapes != old:
            if since < now:
                self._scene.rows += (Row(since, now, _worded(shape)) for shape in old)
            self._slots[slot] = (now, shapes)

    def show_each(self, group: Hashable, parts: Iterable[list[Shape]]) -> None:
        """Replace a group. A part that was on show already stays in its slot, and adds no rows."""
        wanted = {(group, part[0]): part for part in parts}
        for slot in [s for s in self._slots if isinstance(s, tuple) and s[0] == group]:
            if slot not in wanted:
                self.show(slot, ())
                del self._slots[slot]
        for slot, part in wanted.items():
            self.show(slot, part)

    def shows(self, slot: Hashable) -> bool:
        return slot in self._slots

    def clear(self, group: Hashable) -> None:
        """Empty every slot that is a tuple starting with `group`."""
        self.show_each(group, ())

    def end_step(self, caption: str, count: int = 1) -> None:
        """What is on show makes the next step or, with `count`, that many."""
        self._scene.captions += [str(caption)] * count
        self._scene.stop += count

    def finish(self) -> Scene:
        for slot in self._slots:
            self.show(slot, ())
        self._scene.rows.sort(key=lambda row: row.shape.style.layer)
        return self._scene


def _worded(shape: Shape) -> Shape:
    """The painters take a message's characters, which may be those of an earlier language."""
    if isinstance(shape, Label) and isinstance(shape.text, Message):
        return shape._replace(text=str(shape.text))
    if isinstance(shape, Box) and isinstance(shape.tip, Message):
        return shape._replace(tip=str(shape.tip))
    return shape
