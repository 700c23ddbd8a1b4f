"""A legend: a row of swatches, each with its name beside it."""

from collections.abc import Iterable, Iterator

from explorer.render.shapes import SMALL, Area, Box, Label, Shape, Style, text_width


def legend_places(
    names: Iterable[str], first: Area, indent: int = 6, gap: int = 18
) -> Iterator[tuple[Area, Label]]:
    """Each swatch has the size of the `first`. Its name has `indent` before it, and `gap` after."""
    x = first.x
    for name in names:
        text_x = x + first.width + indent
        yield first._replace(x=round(x)), Label(SMALL, (text_x, first.centre[1]), name)
        x = text_x + text_width(name, SMALL) + gap


def box_legend(
    keys: Iterable[tuple[str, Style]], first: Area, indent: int = 6, gap: int = 18
) -> list[Shape]:
    """For swatches that are plain boxes."""
    names, styles = zip(*keys, strict=True)
    places = zip(styles, legend_places(names, first, indent, gap), strict=True)
    return [shape for style, (swatch, label) in places for shape in (Box(style, swatch), label)]
