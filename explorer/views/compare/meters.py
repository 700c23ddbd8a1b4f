"""The lines of which a target's card is made: bars against a limit, and plain facts."""

from explorer.analysis.compare.checks import Check
from explorer.analysis.compare.labels import SHARED_MEMORY
from explorer.analysis.compare.usage import BufferUse
from explorer.render.capacity_bar import capacity_bar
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
from explorer.text import size_text

LINE = 16
OVERFLOW_SHARE = 0.14  # of a bar's room, kept for what lies past the limit
WIDE = 200  # a card with less room than this takes the short names

# A verdict is told by its sign as well as by its colour.
SIGNS = {
    **dict.fromkeys(("overflows", "fails", "TVM refuses", "Vulkan forbids"), ("✗", "error")),
    "warning": ("!", "warning"),
    "unconfirmed": ("?", "warning"),
    "falls back": ("→", "stride"),
    "fits": ("✓", "read"),
}
_SHORT_NAMES = {
    "storage buffers": "buffers",
    "largest buffer": "largest",
    "push constants": "scalars",
    "uniform buffer": "scalars",
    "storage class": "class",
}
_FIGURE = TEXT._replace(size=12, align="right")


def fact(area: Area, name: str, figure: str, ink: str = "ink", tip: str = "") -> list[Shape]:
    """A name on the left and a figure on the right. The name gives way if there is no room."""
    style, y = _FIGURE._replace(ink=ink), area.y + LINE / 2
    figure = shortened(figure, style, area.width - min(text_width(name, SMALL), 34) - 4)
    name = shortened(name, SMALL, area.width - text_width(figure, style) - 4)
    labels = [Label(SMALL, (area.x, y), name), Label(style, (area.right, y), figure)]
    return [*labels, *([Box(Style(), area._replace(height=LINE), tip)] if tip else [])]


def amount(area: Area, name: str, figure: str, share: float, tip: str) -> list[Shape]:
    """A fact over a pale bar, whose length is its share of the largest of its kind."""
    bar = Area(area.x, area.y + 1, max(area.width * share, 1), LINE - 2)
    return [*([Box(Style(fill="lit"), bar)] if share else []), *fact(area, name, figure, tip=tip)]


def fraction_text(nbytes: int, limit_bytes: int) -> str:
    """'224/192 KiB'. A small excess, which would be lost in rounding, is '64 B over'."""
    whole = size_text(limit_bytes).replace("4096 MiB", "4 GiB").replace("1024 MiB", "1 GiB")
    number, unit = whole.split()
    scale = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}[unit]
    part = nbytes / scale
    text = f"{part:.1f}".removesuffix(".0") if part < 100 else f"{part:,.0f}"
    if nbytes > limit_bytes and float(text.replace(",", "")) <= float(number):
        return f"{size_text(nbytes - limit_bytes)} over"
    return f"{'~0' if nbytes and text == '0' else text}/{whole}"


def buffer_meter(area: Area, name: str, use: BufferUse) -> list[Shape]:
    """A line of text, and under it a bar with a segment for each tensor."""
    capacity, usable = use.capacity_bytes, use.usable_bytes
    if not capacity or usable is None:
        figure = "absent" if capacity == 0 else f"{size_text(use.needed_bytes)} of ?"
        tip = f"{name}: {use.needed_bytes:,} bytes are needed"
        return fact(area, name, figure, "error" if capacity == 0 else "warning", tip)
    ink = "error" if use.overflows else "warning" if use.is_past_usable else "ink"
    tip = f"{name}: {use.needed_bytes:,} of {capacity:,} bytes"
    tip += f"\nA kernel may use {usable:,}" if usable < capacity else ""
    figure = fraction_text(use.needed_bytes, capacity)
    room = Area(area.x, area.y + LINE + 1, area.width, area.height - LINE - 4)
    # The box is the capacity. It shrinks once an overflow would no longer fit to scale.
    last = max((segment.end for segment in use.segments), default=1) or 1
    box = room._replace(width=max(room.width * min(1 - OVERFLOW_SHARE, capacity / last), 1.5))
    bar = capacity_bar(name, use.needed_bytes, use.segments, capacity, usable, box, room.right)
    if text_width(name + figure, SMALL) + 4 > area.width:
        name = name.replace(SHARED_MEMORY, "shared")
    return [*fact(area, name, figure, ink, tip), *bar]


def check_line(area: Area, check: Check) -> list[Shape]:
    """One demand of a Vulkan device, with its sign."""
    (sign, ink), rest = SIGNS[check.verdict], Area(area.x + 13, area.y, area.width - 13, LINE)
    name, figure = check.name, _check_figure(check)
    if figure and area.width < WIDE:
        name = _SHORT_NAMES.get(name, name)
    if text_width(name + figure, SMALL) + 4 > rest.width and isinstance(check.limit, str):
        figure = ""
    tip = f"{check.name}: {check.amounts()}\n{check.reason}"
    return [
        Label(SMALL._replace(ink=ink, bold=True), (area.x, area.y + LINE / 2), sign),
        *fact(rest, name, figure, "ink" if check.verdict == "fits" else ink),
        Box(Style(), area._replace(height=LINE), tip),
    ]


def _check_figure(check: Check) -> str:
    if isinstance(check.asked, str) or isinstance(check.limit, str):
        return "" if check.verdict == "fits" else str(check.limit)
    if check.in_bytes:
        return fraction_text(check.asked, check.limit)
    return f"{check.asked:,}/{check.limit:,}" if check.limit < 10**5 else f"{check.asked:,}/many"
