"""What a cell of memory looks like, and the legend that says so."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from explorer.engine.allocator import ceil_div
from explorer.engine.memory import UNWRITTEN, WRITTEN
from explorer.engine.tensor import Allocation
from explorer.messages import clauses, tr
from explorer.render.legend import legend_places
from explorer.render.shapes import Area, Bands, Box, Label, Line, Shape, Style, text_width
from explorer.render.values import Element, summary
from explorer.text import address_text, range_text, slice_bounds

# live: read or already written by this instruction. pending: to be written. gap: left alone.
State = Literal["live", "pending", "gap"]

READ = Style(ink="read", line=2.5, dash=(5, 3), layer=4)
WRITE = Style(ink="ink", line=3, layer=4)
_FRAME: dict[State, Style] = {
    "live": Style(ink="rule", layer=1),
    "pending": Style(ink="soft", dash=(2, 2), layer=1),
    "gap": Style(fill="idle"),
}
_SIZES = (20, 18, 16, 14, 13, 12, 11, 10)


def cell_shapes(
    area: Area, run: tuple[Element, ...], state: State, tip: str, link: tuple[object, ...] = ()
) -> list[Shape]:
    shapes: list[Shape] = [Box(_FRAME[state], area, tip, link)]
    if state != "live" and all(element.validity == UNWRITTEN for element in run):
        dot = Label(Style(ink="soft", size=14, align="center", layer=3), area.centre, "·")
        return [*shapes, dot] if state == "gap" else shapes
    fills, ink = tuple(element.paint for element in run), "soft"
    if state == "live" and is_solid(run):
        shapes.append(Bands(Style(), area, fills[:1]))
        ink = "digit" if run[0].validity == WRITTEN else "ink"
    elif state == "live":
        # Text is hard to read on stripes, so the colours of mixed values go in a strip below.
        strip_height = max(round(area.height / 3), 6)
        shapes.append(
            Bands(Style(), area._replace(y=area.bottom - strip_height, height=strip_height), fills)
        )
        area, ink = area._replace(height=area.height - strip_height + 2), "ink"
    first, last = run[0].brief, run[-1].brief
    texts = (first,) if len(set(run)) == 1 else (f"{first}…{last}", f"{first}…", _rough(run[0]))
    # Ranges differ in length, and would otherwise each get a size of their own.
    tallest = area.height - 3 if len(texts) == 1 else min(area.height - 3, 11 + (area.width > 60))
    if fitted := _fitted(texts, area.width - 2, tallest, ink):
        shapes.append(Label(fitted[0], area.centre, fitted[1]))
    return shapes


def is_solid(run: tuple[Element, ...]) -> bool:
    """Whether one colour fills the cell. Values that only share a colour must not look equal."""
    return len({(e.paint, e.text if e.validity == WRITTEN else "") for e in run}) == 1


def _rough(first: Element) -> str:
    """'~3e-04…', for a cell with no room for all the digits of its first value."""
    return f"~{float(first.brief):.0e}…" if first.validity == WRITTEN else "…"


@lru_cache(maxsize=1024)
def _fitted(
    texts: tuple[str, ...], width: float, height: float, ink: str
) -> tuple[Style, str] | None:
    """The first text that fits, in the largest type that it fits in."""
    for text in texts:
        for size in _SIZES:
            style = Style(ink=ink, size=size, align="center", layer=3)
            if size <= height and text_width(text, style) <= width:
                return style, text
    return None


def fault_shapes(area: Area, severity: str) -> list[Shape]:
    """A heavy frame and a folded corner, which show without colour too."""
    x, y, side = area.right, area.y, min(10, area.height / 2, area.width / 4)
    corner = ((x - side, y), (x, y), (x, y + side))
    # An edge of the background's colour sets both off from a cell that is as bright as they are.
    return [
        Box(Style(ink="paper", line=5, layer=1), area),
        Line(Style(ink="paper", line=3, layer=1), corner[::2]),
        Box(Style(ink=severity, line=2.5, layer=2), area),
        Line(Style(fill=severity, layer=5), corner),
    ]


def magnified(area: Area, run: tuple[Element, ...]) -> Bands:
    """Every element of one block, side by side."""
    texts = tuple(element.brief for element in run)
    widest = max(texts, key=len)
    fitted = _fitted((widest,), area.width / len(run) - 2, min(area.height - 3, 14), "digit")
    style = (fitted[0] if fitted else Style(ink="digit"))._replace(fill="paper", layer=1)
    shown = tuple(e.brief if e.validity == WRITTEN else "" for e in run) if fitted else ()
    return Bands(style, area, tuple(element.paint for element in run), shown)


def cell_tip(
    buffer: str,
    address: int,
    nbytes: int,
    run: tuple[Element, ...],
    owners: Iterable[Allocation],
    capacity: int | None,
) -> str:
    """A cell's address, tensor and value."""
    places = [_place_in(owner, address, nbytes) for owner in owners]
    if capacity is not None and address >= capacity:
        places.append(tr("past the end of {buffer}", buffer=buffer))
    value = summary(run)
    if len(run) > 1 and len(set(run)) == 1 and run[0].validity == WRITTEN:
        value = tr("{value}, in all {count} elements", count=len(run), value=value)
    elif len(set(run)) > 1:
        value = ", ".join(str(element.text) for element in run)
    where = range_text(address, address + nbytes) if nbytes > 1 else address_text(address)
    return f"{buffer} {where}\n{clauses(*places) or tr('no tensor')}\n{value}"


def _place_in(owner: Allocation, address: int, nbytes: int) -> str:
    size = owner.dtype.itemsize
    first = max(address - owner.address, 0) // size
    stop = ceil_div(min(address + nbytes, owner.end) - owner.address, size)
    return f"{owner.name}[{slice_bounds(first, stop)}]"


def legend(area: Area) -> list[Shape]:
    value, blank = Element(WRITTEN, "7", "7", "value7"), Element(UNWRITTEN, "", "?", "padding")
    fault = tr("fault")
    entries: Sequence[tuple[str, Element, State, Style | None]] = (
        (tr("read"), value, "live", READ),
        (tr("write"), value, "live", WRITE),
        (tr("earlier write"), value, "live", None),
        (tr("to come"), blank, "pending", None),
        (tr("gap"), blank, "gap", None),
        (tr("padding or unwritten"), blank, "live", None),
        (fault, value, "live", None),
    )
    shapes: list[Shape] = []
    first = Area(area.x + 2, area.y + 2, 22, area.height - 4)
    places = legend_places((name for name, *_ in entries), first, indent=5, gap=11)
    for (name, element, state, outline), (swatch, label) in zip(entries, places, strict=True):
        shapes += cell_shapes(swatch, (element,), state, "")
        shapes += [Box(outline, swatch)] if outline else []
        shapes += fault_shapes(swatch, "error") if name is fault else []
        shapes.append(label)
    return shapes
