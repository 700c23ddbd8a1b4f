"""Painting one step of a scene with matplotlib. static/painter.js does the same in the browser."""

import io
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from explorer.render.fonts import families, warning_once
from explorer.render.palette import EITHER_THEME_PAINTS, PAINTS
from explorer.render.scene import HEIGHT, WIDTH, Scene
from explorer.render.shapes import (
    CHINESE_RANGES,
    TEXT,
    Area,
    Bands,
    Box,
    Label,
    Line,
    Point,
    Shape,
    Style,
    text_width,
    wrapped,
)

DPI = 72  # so that one of matplotlib's points is one of the scene's pixels
LINE_HEIGHT = 21
CAPTION = TEXT._replace(size=15)

_PAINTS = PAINTS | EITHER_THEME_PAINTS
_SAVING: dict[Any, Any] = {
    "savefig.bbox": None,  # a notebook's own settings would crop or recolour the figure
    "savefig.facecolor": "auto",
    "savefig.transparent": False,
    "svg.fonttype": "none",  # text can be searched and edited
    "svg.hashsalt": "explorer",  # the same picture gives the same file
}
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

Paragraph = tuple[Style, str]
Polygon = tuple[Style, Sequence[Point]]


def step_figure(scene: Scene, step: int, below: Sequence[Paragraph] = ()) -> Figure:
    """A step with its caption, and any paragraphs below that."""
    footer, bottom = typeset([(CAPTION, scene.caption(step)), *below], scene.height)
    return shapes_figure([*scene.shapes(step), *footer], bottom)


def typeset(paragraphs: Sequence[Paragraph], top: float) -> tuple[list[Label], float]:
    """Paragraphs as lines from `top` down, and where they end."""
    lines = [(style, line) for style, text in paragraphs for line in _lines(text, style)]
    labels = [
        Label(style, (4, top + LINE_HEIGHT * (index + 0.8)), line)
        for index, (style, line) in enumerate(lines)
    ]
    return labels, top + LINE_HEIGHT * (len(lines) + 0.6)


def _lines(text: str, style: Style) -> list[str]:
    # A very long word, such as a path, is cut where it could fill a line, and so is shown whole.
    width = WIDTH - 8
    longest = int(width / text_width("W", style))
    return wrapped(
        re.sub(rf"[^\s{CHINESE_RANGES}]{{{longest}}}", r"\g<0> ", str(text)), style, width
    )


def shapes_figure(shapes: Sequence[Shape], height: float = HEIGHT) -> Figure:
    figure = Figure((WIDTH / DPI, round(height) / DPI), DPI, facecolor=_colour("paper"))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(round(height), 0))
    axes.set_axis_off()
    for layer, group in groupby(shapes, key=lambda shape: shape.style.layer):
        polygons = [polygon for shape in group for polygon in _add(axes, shape)]
        for hatch, run in groupby(polygons, key=lambda polygon: _hatch(polygon[0])):
            _add_polygons(axes, list(run), hatch, layer)
    return figure


def to_png(figure: Figure, scale: float = 1) -> bytes:
    return _saved(figure, format="png", dpi=DPI * scale, metadata={"Software": None})


def to_svg(figure: Figure) -> bytes:
    return _saved(figure, format="svg", metadata={"Creator": None, "Date": None})


def to_image(figure: Figure, scale: float = 1) -> Image.Image:
    png = _saved(figure, format="png", dpi=DPI * scale, pil_kwargs={"compress_level": 0})
    return Image.open(io.BytesIO(png)).convert("RGB")


def _saved(figure: Figure, **options: Any) -> bytes:
    output = io.BytesIO()
    with rc_context(_SAVING), warning_once():
        figure.savefig(output, **options)
    return output.getvalue()


def compact_png(png: bytes, is_transparent: bool = False) -> bytes:
    """The same picture in 256 colours, which is a third of the size and looks no different."""
    output = io.BytesIO()
    picture = Image.open(io.BytesIO(png)).convert("RGBA" if is_transparent else "RGB")
    # Only the coarser method keeps transparency.
    method = Image.Quantize.FASTOCTREE if is_transparent else Image.Quantize.MAXCOVERAGE
    picture.quantize(method=method).save(output, "png")
    return output.getvalue()


def _add(axes: Axes, shape: Shape) -> list[Polygon]:
    """Add a shape's lines and text, and return its polygons: many paint faster as one artist."""
    style = shape.style
    match shape:
        case Box(area=area):
            return [(style, _corners(area))] if style.fill or style.ink else []
        case Bands(area=area, fills=fills, texts=texts):
            width = area.width / len(fills)
            strips = [area._replace(x=area.x + i * width, width=width) for i in range(len(fills))]
            for strip, text in zip(strips, texts, strict=False):
                _add(axes, Label(style._replace(layer=style.layer + 1), strip.centre, text))
            styles = (Style(fill=fill, ink=style.fill) for fill in fills)
            return list(zip(styles, map(_corners, strips), strict=True))
        case Label(at=(x, y), text=text):
            axes.text(
                *(x, y + 0.36 * style.size, _NOT_IN_XML.sub("\ufffd", text)),
                color=_colour(style.ink),
                size=style.size,
                family=families(text, style.mono),
                weight="bold" if style.bold else "normal",
                ha=style.align,
                zorder=style.layer + 0.2,
                parse_math=False,
                usetex=False,
            )
        case Line(points=points) if style.fill:
            return [(style, points)]
        case Line(points=points):
            xs, ys = zip(*points, strict=True)
            line = Line2D(xs, ys, lw=style.line, color=_colour(style.ink), solid_capstyle="butt")
            line.set(linestyle=_dashes(style), zorder=style.layer + 0.1)
            axes.add_line(line)
    return []


def _add_polygons(axes: Axes, polygons: Sequence[Polygon], hatch: str, layer: int) -> None:
    styles, corners = zip(*polygons, strict=True)
    fills = [_colour(style.fill) for style in styles]
    if hatch:
        axes.add_collection(PolyCollection(corners, facecolors=fills, zorder=layer), False)
        lines = PolyCollection(corners, facecolors="none", edgecolors=_colour(hatch), zorder=layer)
        lines.set(hatch="///", linewidth=0)
        axes.add_collection(lines, False)
    collection = PolyCollection(
        corners,
        facecolors="none" if hatch else fills,
        edgecolors=[_colour(style.ink) for style in styles],
        linewidths=[style.line for style in styles],
        linestyles=[_dashes(style) for style in styles],
        joinstyle="miter",
        zorder=layer,
    )
    axes.add_collection(collection, False)


def _corners(area: Area) -> list[Point]:
    left, top, right, bottom = area.x, area.y, area.right, area.bottom
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _colour(paint: str) -> str:
    return _PAINTS[paint].light if paint else "none"


def _hatch(style: Style) -> str:
    return _PAINTS[style.fill].hatch if style.fill else ""


def _dashes(style: Style) -> tuple[float, tuple[float, ...]]:
    """matplotlib counts dashes in line widths."""
    return 0, tuple(length / style.line for length in style.dash)
