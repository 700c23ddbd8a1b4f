"""A range of steps as an animated GIF."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageColor

from explorer.exports.step_range import StepRange
from explorer.progress import Meter
from explorer.render.figure import CAPTION, shapes_figure, to_image, typeset
from explorer.render.palette import PAINTS, TENSOR_PAINTS, VALUE_PAINTS
from explorer.render.scene import WIDTH
from explorer.render.shapes import Area, Bands, Box, Label, Line, Shape, Style, text_width

LAST_FRAME_MS = 2000  # so that the result can be read before the loop starts again
BAR_HEIGHT = 4


def write_gif(part: StepRange, file: BinaryIO, meter: Meter, scale: float, speed: float) -> None:
    """`speed` is in steps per second."""
    palette = _palette()

    def frames() -> Iterator[Image.Image]:
        for done, picture in enumerate(_painted(*_frame_shapes(part), scale)):
            yield picture.quantize(palette=palette, dither=Image.Dither.NONE)
            meter.update(done + 1)

    rest, frame_ms = frames(), 10 * round(100 / speed)  # a GIF counts hundredths of a second
    durations = [frame_ms] * (len(part.steps) - 1) + [max(frame_ms, LAST_FRAME_MS)]
    next(rest).save(file, "gif", save_all=True, append_images=rest, duration=durations, loop=0)


def _frame_shapes(part: StepRange) -> tuple[Iterator[list[Shape]], int]:
    """The shapes of each frame, and a height with room for the longest caption."""
    scenes = [part.view.scene_of(part.by, window) for window in part.windows()]
    top = max(scene.height for scene in scenes)
    captions = [typeset([(CAPTION, text)], top) for scene in scenes for text in scene.captions]
    findings, bottom = typeset(
        part.finding_paragraphs(),
        max(end for _, end in captions) - 12,
    )
    height = 4 * round(bottom / 4) + BAR_HEIGHT
    pictures = (scene.shapes(step) for scene in scenes for step in range(scene.first, scene.stop))
    frames = (
        [*shapes, *caption, *findings, _progress_bar((index + 1) / len(captions), height)]
        for index, (shapes, (caption, _)) in enumerate(zip(pictures, captions, strict=True))
    )
    return frames, height


def _progress_bar(fraction: float, bottom: int) -> Box:
    area = Area(0, bottom - BAR_HEIGHT, round(WIDTH * fraction), BAR_HEIGHT)
    return Box(Style(fill="read"), area)


def _painted(frames: Iterable[Sequence[Shape]], height: int, scale: float) -> Iterator[Image.Image]:
    """Little changes from step to step, so only the shapes near a change are painted again."""
    before: set[Shape] = set()
    picture = None
    for shapes in frames:
        changed = np.full((height, WIDTH), picture is None)
        for shape in before.symmetric_difference(shapes):
            for pixels in _reach(shape):
                changed[pixels] = True
        needed = [shape for shape in shapes if any(changed[each].any() for each in _reach(shape))]
        fresh = to_image(shapes_figure(needed, height), scale)
        mask = Image.fromarray(changed).resize(fresh.size)
        picture, before = Image.composite(fresh, picture or fresh, mask), set(shapes)
        yield picture


def _reach(shape: Shape) -> list[tuple[slice, slice]]:
    """Rows and columns of pixels that together cover all that a shape paints."""
    margin = 2 + shape.style.line

    def span(start: float, end: float) -> slice:
        return slice(max(int(start - margin), 0), max(int(end + margin) + 1, 0))

    return [(span(area.y, area.bottom), span(area.x, area.right)) for area in _bounds(shape)]


def _bounds(shape: Shape) -> list[Area]:
    match shape:
        case Box(area=area) | Bands(area=area):
            return [area]
        case Label(style=style, at=(x, y), text=text):
            width = 1.2 * text_width(text, style) + style.size  # the width is only an estimate
            left = x - width * {"left": 0, "center": 0.5, "right": 1}[style.align]
            return [Area(left, y - 0.75 * style.size, width, 1.5 * style.size)]
        case Line(style=style, points=points):
            parts = [points] if style.fill else pairwise(points)
            corners = [(np.min(part, axis=0), np.max(part, axis=0)) for part in parts]
            return [Area(*least, *(most - least)) for least, most in corners]


def _palette() -> Image.Image:
    """Every paint, and the blends at the edges of text. One table for all frames stops flicker."""
    rgb = {name: np.array(ImageColor.getrgb(paint.light)[:3]) for name, paint in PAINTS.items()}
    inks = ("ink", "soft", "read", "stride", "error", "warning")
    edges = [(ink, "paper", 9) for ink in inks]
    edges += [("digit", fill, 6) for fill in (*VALUE_PAINTS, *TENSOR_PAINTS, "lit")]
    edges += [(fill, "paper", 2) for fill in VALUE_PAINTS]
    colours = list(np.unique(list(rgb.values()), axis=0))
    for ink, ground, shades in edges:
        for blend in np.linspace(rgb[ink], rgb[ground], shades + 2, dtype=int):
            # Pillow matches colours coarsely, and would take a close blend for the paint itself.
            if abs(np.array(colours) - blend).max(axis=1).min() > 8:
                colours.append(blend)
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.array(colours, np.uint8).tobytes())
    return palette
