"""Steps as one HTML file: the notebook's player, with page.js standing in for the kernel."""

import base64
import zlib
from collections.abc import Sequence
from html import escape
from string import Template
from typing import Any, BinaryIO

from explorer.exports.labels import player_labels
from explorer.exports.player_data import PAINT_TABLE, describe_contents, describe_source
from explorer.exports.step_range import StepRange
from explorer.messages import tr
from explorer.progress import Meter
from explorer.render.browser import inside_script_tag, script, static_text, style, to_json
from explorer.render.scene import Scene
from explorer.views.view import View


def write_page(ranges: Sequence[StepRange], file: BinaryIO, meter: Meter, title: str) -> None:
    """There is one range of steps, or one for each stop of a walkthrough."""
    texts = {
        "title": title,
        "language": tr("en"),  # Translators: the code of your language, as HTML takes it.
        "needs_script": tr("This page needs JavaScript to draw its pictures."),
        "keys": tr("Arrow keys step, and space plays. Point at a cell for its address and value."),
        "origin": tr("Simulated by Buffer Explorer, not run on an NPU."),
    }
    data = {"paints": PAINT_TABLE, "labels": player_labels(), **_stops_and_scenes(ranges, meter)}
    page = Template(static_text("page.html")).substitute(
        {name: escape(text) for name, text in texts.items()},
        style=style(),
        data=inside_script_tag(to_json(data)),
        script=script("page.js"),
    )
    file.write(page.encode("utf-8", "replace"))


def _stops_and_scenes(ranges: Sequence[StepRange], meter: Meter) -> dict[str, Any]:
    numbers: dict[tuple[View, str, range], int] = {}  # stops on one view share their scenes
    scenes: list[str] = []
    sources: dict[str, int] = {}
    stops, done = [], 0
    for revision, part in enumerate(ranges):
        windows = []
        for steps in part.windows():
            number = numbers.setdefault((part.view, part.by, steps), len(numbers))
            if number == len(scenes):
                scenes.append(_packed(part.view.scene_of(part.by, steps)))
            windows.append({"stop": steps.stop, "scene": number})
            done += len(steps)
            meter.update(done)
        source = sources.setdefault(describe_source(part), len(sources))
        stops.append(describe_contents(part, revision) | {"windows": windows, "source": source})
    return {"stops": stops, "scenes": scenes, "sources": list(sources)}


def _packed(scene: Scene) -> str:
    return base64.b64encode(zlib.compress(to_json(scene.to_json()).encode())).decode()
