"""Painting one step of a scene with matplotlib. widgets/painter.js does the same in the browser."""

import io
import warnings
from collections.abc import Sequence
from itertools import groupby

from matplotlib import rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from explorer.engine.findings import Finding
from explorer.plots.palette import PAINTS
from explorer.plots.scene import HEIGHT, WIDTH, Scene
from explorer.plots.shapes import TEXT, Area, Bands, Box, Label, Line, Point, Shape, Style, wrapped

DPI = 72  # so that one of matplotlib's points is one of the scene's pixels
LINE_HEIGHT = 21

Polygon = tuple[Style, Sequence[Point]]


def step_figure(
    scene: Scene, step: int, findings: Sequence[Finding] = (), note: str = ""
) -> Figure:
    """A step with its caption, then any findings and a note."""
    paragraphs = [(TEXT._replace(size=15), scene.caption(step))]
    paragraphs += [(TEXT._replace(ink=f.severity), str(f)) for f in findings]
    paragraphs += [(TEXT._replace(ink="soft", size=12), note)]
    lines = [(s, line) for s, text in paragraphs for line in wrapped(text, s, WIDTH - 8)]
    footer = [
        Label(style, (4, scene.height + LINE_HEIGHT * (index + 0.8)), line)
        for index, (style, line) in enumerate(lines)
    ]
    return shapes_figure(
        [*scene.shapes(step), *footer], scene.height + LINE_HEIGHT * (len(lines) + 0.6)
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
    output = io.BytesIO()
    # A notebook's settings would crop the figure. A name in a script that the font lacks is drawn
    # as boxes, which needs no warning.
    with rc_context({"savefig.bbox": rcParamsDefault["savefig.bbox"]}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(output, format="png", dpi=DPI * scale, metadata={"Software": None})
    return output.getvalue()


def compact_png(png: bytes) -> bytes:
    """The same picture in 256 colours, which is a third of the size and looks no different."""
    output = io.BytesIO()
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(output, "png")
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
                *(x, y + 0.36 * style.size, text),
                color=_colour(style.ink),
                size=style.size,
                family="DejaVu Sans Mono" if style.mono else "DejaVu Sans",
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
    return PAINTS[paint].light if paint else "none"


def _hatch(style: Style) -> str:
    return PAINTS[style.fill].hatch if style.fill else ""


def _dashes(style: Style) -> tuple[float, tuple[float, ...]]:
    """matplotlib counts dashes in line widths."""
    return 0, tuple(length / style.line for length in style.dash)
