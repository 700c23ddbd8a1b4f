"""Where the addresses of each buffer lie in the picture.

Tensors are to scale, but none is lower than its line of text, and free space is shrunk. Many
tensors go into two or three columns, each with a time axis of its own.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from explorer.analysis.space.buffers import BufferSpace
from explorer.engine.pattern import Offsets
from explorer.render.scene import WIDTH
from explorer.render.shapes import Area
from explorer.views.map.bands import Band, joined

AREA = Area(4, 44, WIDTH - 8, 330)
HEADER_HEIGHT, COLUMN_GAP, MIN_HEIGHT = 19, 14, 2
MAX_FREE_SHARE, MAX_RESERVED_SHARE = 0.3, 0.06  # of the height of all of a buffer's tensors


class Form(NamedTuple):
    """The widths are those of the text to the left of a plot. A width of 0 leaves that out."""

    columns: int
    line_height: int
    text_size: int
    name_width: int
    bytes_width: int
    untouched_width: int
    address_width: int

    @property
    def text_width(self) -> int:
        return sum(self[3:])


FORMS = (
    Form(1, 17, 13, 140, 66, 130, 58),
    Form(1, 13, 11, 140, 66, 116, 58),
    Form(2, 13, 11, 112, 54, 46, 0),
    Form(3, 12, 10, 104, 0, 40, 0),
)


class Segment(NamedTuple):
    """The addresses between two neighbouring edges of bands, and the bands that start there."""

    buffer: BufferSpace
    start: int
    end: int
    bands: Sequence[Band]
    weight: float  # its height, where no line of text needs more


@dataclass(eq=False)
class Panel:
    """A buffer, or as much of it as is in one column."""

    buffer: BufferSpace
    form: Form
    x: int  # where its text starts
    plot: Area
    segments: Sequence[Segment]
    edges_y: Sequence[int]  # of the segments

    @property
    def start(self) -> int:
        return self.segments[0].start

    @property
    def end(self) -> int:
        return self.segments[-1].end

    @property
    def is_lowest(self) -> bool:
        return self.plot.bottom >= AREA.bottom

    def strip(self, left: int, width: int | None = None) -> "Panel":
        """The same, with an upright strip of its plot. By default that is the rest of it."""
        plot = self.plot._replace(x=self.plot.x + left, width=width or self.plot.width - left)
        return replace(self, plot=plot)

    @cached_property
    def pixel_rows(self) -> tuple[Offsets, Offsets]:
        """For each row of pixels, its first address and the one after its last."""
        addresses = [*(each.start for each in self.segments), self.end]
        every_y = np.arange(self.edges_y[0], self.edges_y[-1] + 1)
        edges = np.interp(every_y, self.edges_y, addresses).astype(np.int64)
        return edges[:-1], np.maximum(edges[1:], edges[:-1] + 1)

    def rows_of(self, starts: Offsets | int, ends: Offsets | int) -> tuple[Offsets, Offsets]:
        """The first row of pixels that has any of these addresses, and the one after the last."""
        row_starts, row_ends = self.pixel_rows
        return row_ends.searchsorted(starts, side="right"), row_starts.searchsorted(ends)

    def area_of(self, start: int, end: int, left: int = 0, right: int | None = None) -> Area:
        """Some addresses, between two columns of pixels. Its height is 0 if they lie elsewhere."""
        top, bottom = map(int, self.rows_of(start, end))
        width = (self.plot.width if right is None else right) - left
        return Area(self.plot.x + left, self.plot.y + top, width, max(bottom - top, 0))


def panels(
    tensors: Mapping[BufferSpace, Sequence[Band]], others: Mapping[BufferSpace, Sequence[Band]]
) -> list[Panel]:
    """In the first form that has room. If none has, neighbouring tensors share their lines."""
    most = FORMS[-1].columns * int(AREA.height) // FORMS[-1].line_height  # lines for one buffer
    while True:
        segments = [
            segment
            for buffer, bands in tensors.items()
            for segment in _segments(buffer, [*joined(bands, most), *others[buffer][-most:]])
        ]
        for form in FORMS:
            if columns := _columns(segments, form):
                return [p for n, each in enumerate(columns) for p in _placed(each, form, n)]
        most = most * 9 // 10


def _segments(buffer: BufferSpace, bands: Sequence[Band]) -> Iterator[Segment]:
    edges = sorted({0, *(edge for band in bands for edge in band[:2])})
    used = [band for band in bands if band.kind not in ("free", "reserved")]
    is_used = np.zeros(len(edges) - 1, bool)
    for band in used:
        is_used[bisect_left(edges, band.start) : bisect_left(edges, band.end)] = True
    sizes = np.diff(edges).astype(float)
    reserved = {band.start for band in bands if band.kind == "reserved"}
    shares = np.where(np.isin(edges[:-1], list(reserved)), MAX_RESERVED_SHARE, MAX_FREE_SHARE)
    sizes = np.where(is_used, sizes, np.minimum(sizes, shares * sizes[is_used].sum() + 1))
    # Buffers differ a thousandfold in size, so each has a scale of its own.
    weights = sizes / max(sizes.sum(), 1) * sqrt(len(used) + 1)
    for (start, end), weight in zip(pairwise(edges), weights.tolist(), strict=True):
        yield Segment(buffer, start, end, [each for each in bands if each.start == start], weight)


def _least_height(segment: Segment, form: Form) -> int:
    return max(len(segment.bands) * form.line_height, MIN_HEIGHT)


def _columns(segments: Sequence[Segment], form: Form) -> list[list[Segment]] | None:
    """As even as they can be. None if they do not fit."""
    for height in range(HEADER_HEIGHT, int(AREA.height) + form.line_height, form.line_height):
        columns: list[list[Segment]] = []
        room = -1
        for segment in segments:
            is_new_buffer = bool(columns) and segment.buffer is not columns[-1][-1].buffer
            room -= _least_height(segment, form) + HEADER_HEIGHT * is_new_buffer
            if room < 0:
                columns.append([])
                room = min(height, int(AREA.height)) - HEADER_HEIGHT - _least_height(segment, form)
            columns[-1].append(segment)
        if len(columns) <= form.columns and all(_room(each, form) >= 0 for each in columns):
            return columns
    return None


def _room(column: Sequence[Segment], form: Form) -> float:
    """The height that is left when each segment has the least that it needs."""
    headers = HEADER_HEIGHT * len({each.buffer for each in column})
    return AREA.height - headers - sum(_least_height(each, form) for each in column)


def _heights(column: Sequence[Segment], form: Form) -> Offsets:
    """In proportion to the weights, but for those that would then be too low."""
    least = np.array([_least_height(each, form) for each in column])
    weights, total = np.array([each.weight for each in column]), least.sum() + _room(column, form)
    is_to_scale, scale = np.ones(len(column), bool), 0.0
    while is_to_scale.any():
        scale = (total - least[~is_to_scale].sum()) / weights[is_to_scale].sum()
        if not (too_low := is_to_scale & (scale * weights < least)).any():
            break
        is_to_scale &= ~too_low
    extra = np.where(is_to_scale, scale * weights - least, 0)
    heights: Offsets = least + np.diff(extra.cumsum().round(), prepend=0).astype(np.int64)
    return heights


def _placed(column: Sequence[Segment], form: Form, index: int) -> Iterator[Panel]:
    pitch = int(AREA.width + COLUMN_GAP) // form.columns
    x, y = int(AREA.x) + index * pitch, int(AREA.y)
    sized = zip(column, _heights(column, form).tolist(), strict=True)
    for buffer, own in groupby(sized, key=lambda pair: pair[0].buffer):
        segments, heights = zip(*own, strict=True)
        edges_y = np.cumsum([y + HEADER_HEIGHT, *heights]).tolist()
        width, y = pitch - COLUMN_GAP - form.text_width, edges_y[-1]
        plot = Area(x + form.text_width, edges_y[0], width, y - edges_y[0])
        yield Panel(buffer, form, x, plot, segments, edges_y)
