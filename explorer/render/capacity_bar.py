"""One buffer as a bar: its tensors, its reserve, and whatever lies past its end."""

from collections.abc import Sequence

from explorer.analysis.compare.usage import Segment
from explorer.messages import tr
from explorer.render.palette import TENSOR_PAINTS
from explorer.render.shapes import Area, Box, Label, Line, Shape, Style, text_width
from explorer.text import counted, labelled, range_text

MIN_SEGMENT_WIDTH, MIN_NAMED_HEIGHT = 3, 12


def capacity_bar(
    buffer: str,
    used_bytes: int,
    segments: Sequence[Segment],
    capacity: int,
    usable: int,
    area: Area,
    limit_x: float,
    paints: Sequence[str] = TENSOR_PAINTS,
) -> list[Shape]:
    """`area` stands for the capacity. What lies beyond is drawn to scale as far as `limit_x`."""

    def x_of(address: int) -> float:
        return min(area.x + area.width * address / capacity, limit_x)

    tip = tr(
        "{buffer}: {used:,} of {capacity:,} bytes allocated",
        buffer=buffer,
        used=used_bytes,
        capacity=capacity,
    )
    shapes: list[Shape] = [
        Box(Style(fill="idle"), area, tip),
        Box(Style(ink="soft", layer=2), area),
    ]
    reserve_x = area.right
    if usable < capacity:
        x = reserve_x = min(x_of(usable), area.right - 2)
        tip = tr(
            "Reserved: a kernel may use {usable:,} of {capacity:,} bytes",
            usable=usable,
            capacity=capacity,
        )
        shapes.append(Box(Style(fill="reserved"), area._replace(x=x, width=area.right - x), tip))
        shapes.append(Line(Style(ink="ink", layer=2), ((x, area.y - 3), (x, area.bottom + 3))))
    edge = area.x
    for index, segment in sorted(enumerate(segments), key=lambda pair: pair[1].start):
        # A small tensor is widened to be seen, and nudges its neighbours along by a little.
        x = min(max(x_of(segment.start), edge), x_of(segment.start) + 3 * MIN_SEGMENT_WIDTH)
        end = min(max(x_of(segment.end), x + MIN_SEGMENT_WIDTH), area.right)
        if end >= max(x, edge) + 1:
            paint = paints[index % len(paints)]
            place = area._replace(x=x, width=end - x)
            shapes += _segment(buffer, segment, paint, place, reserve_x)
            edge = end
    last = max((segment.end for segment in segments), default=0)
    if last > capacity:
        beyond = area._replace(x=area.right, width=max(x_of(last) - area.right, 4))
        tip = tr(
            "{size} past the end of {buffer}", size=counted(last - capacity, "byte"), buffer=buffer
        )
        shapes.append(Box(Style(fill="overflow", ink="error", layer=1), beyond, tip))
    return shapes


def _segment(
    buffer: str, segment: Segment, paint: str, area: Area, reserve_x: float
) -> list[Shape]:
    """Its name keeps to the left of the reserve, whose line would strike it through."""
    name, start, end = segment
    tip = f"{labelled(name, counted(end - start, 'byte'))}\n{buffer} {range_text(start, end)}"
    box = Box(Style(fill=paint, layer=1), area, tip)
    style = Style(ink="digit", size=min(13, area.height - 2), align="center", layer=3)
    room = area._replace(width=min(area.right, reserve_x) - area.x)
    has_room = room.height >= MIN_NAMED_HEIGHT and text_width(name, style) < room.width - 4
    return [box, Label(style, room.centre, name)] if has_room and name.isprintable() else [box]
