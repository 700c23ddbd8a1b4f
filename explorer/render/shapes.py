"""The four shapes of which every picture is made. x runs right and y down, in CSS pixels."""

import re
import unicodedata
from functools import lru_cache
from math import hypot
from typing import Literal, NamedTuple

from explorer.text import columns

Point = tuple[float, float]

CHINESE_RANGES = "\u2e80-\u9fff\uff00-\uffef"  # characters and their punctuation
CHINESE = re.compile(f"[{CHINESE_RANGES}]")
_OPENING, _CLOSING = "（【《「“‘([{", "，。、；：？！）】》」”’…%,.;:?!)]}"
_UNIT = r"(?<=\d )(?:[KMG]i?B|B|[nµm]s)(?![A-Za-z0-9])"
# A line may end after a space, within name="value", or on either side of a Chinese character.
# Punctuation stays with the text that it opens or closes, and a unit with its number.
_LINE_BREAK = re.compile(
    f'(?<= )(?!{_UNIT})|(?<==)(?=")|(?<![{re.escape(_OPENING)}])'
    f"(?:(?<={CHINESE.pattern})|(?={CHINESE.pattern}))(?![ {re.escape(_CLOSING)}])"
)


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


class Style(NamedTuple):
    """Colours are names from the palette. Higher layers are painted later."""

    fill: str = ""
    ink: str = ""  # of an outline, a line or text
    line: float = 1
    dash: tuple[float, ...] = ()
    size: float = 13
    align: Literal["left", "center", "right"] = "left"
    bold: bool = False
    mono: bool = False
    layer: int = 0


class Box(NamedTuple):
    style: Style
    area: Area
    tip: str = ""  # shown while the pointer is over it
    # What a click does: (step,) goes there, (view, position) opens an instruction in another view,
    # and (role, address, element_bytes, count) asks for an origin.
    link: tuple[object, ...] = ()


class Bands(NamedTuple):
    """An area cut into equal upright strips, each with its own paint and, optionally, text."""

    style: Style
    area: Area
    fills: tuple[str, ...]
    texts: tuple[str, ...] = ()


class Label(NamedTuple):
    style: Style
    at: Point  # the text is centred on y
    text: str


class Line(NamedTuple):
    """A polyline or, if its style has a fill, a polygon."""

    style: Style
    points: tuple[Point, ...]


Shape = Box | Bands | Label | Line

TEXT = Style(ink="ink", layer=3)
SMALL = Style(ink="soft", size=12, layer=3)


def arrow(style: Style, *points: Point, head: float = 6) -> list[Shape]:
    """A polyline with a head at its last point."""
    (x0, y0), (x1, y1) = points[-2:]
    length = hypot(x1 - x0, y1 - y0) or 1
    dx, dy = (x1 - x0) / length * head, (y1 - y0) / length * head
    x, y = x1 - dx, y1 - dy
    corners = ((x1, y1), (x - 0.6 * dy, y + 0.6 * dx), (x + 0.6 * dy, y - 0.6 * dx))
    return [
        Line(style, (*points[:-1], (x, y))),
        Line(Style(fill=style.ink, layer=style.layer), corners),
    ]


@lru_cache(maxsize=4096)
def _width_ems(text: str) -> float:
    """Widths are those of DejaVu Sans, the widest font in which a scene is likely to be painted."""

    def ems(character: str) -> float:
        if character in "…mwMW%@" or unicodedata.east_asian_width(character) in "WF":
            return 1.0
        if character in " .,:;·'!|/()[]-fijlrtI":
            return 0.37
        return 0.74 if character.isupper() or character in "+=×→" else 0.64

    return sum(map(ems, text))


def text_width(text: str, style: Style) -> float:
    text = str(text)
    if style.mono:
        wide_count = columns(text) - len(text)  # Each of those takes a whole em.
        return max(0.61 * len(text) + 0.39 * wide_count, 0.9 * _width_ems(text)) * style.size
    return _width_ems(text) * style.size * (1.12 if style.bold else 1)


def shortened(text: str, style: Style, width: float) -> str:
    """The text on one line, cut with an ellipsis if it is wider than `width`."""
    text = " ".join(str(text)[:300].split())
    if text_width(text, style) <= width:
        return text
    while text and text_width(text + "…", style) > width:
        text = text[:-1]
    return text + "…"


def wrapped(text: str, style: Style, width: float) -> list[str]:
    """The text as lines no wider than `width`."""
    lines: list[str] = []
    for part in filter(None, _LINE_BREAK.split(" ".join(str(text).split()))):
        word = part.rstrip()
        if lines and text_width(lines[-1] + word, style) <= width:
            lines[-1] += part
        else:
            lines.append(shortened(word, style, width) + part[len(word) :])
    return [line.rstrip() for line in lines]
