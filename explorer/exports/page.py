"""Steps as one HTML file: the notebook's player, with page.js standing in for the kernel."""

import base64
import zlib
from collections.abc import Sequence
from html import escape
from string import Template
from typing import Any, BinaryIO

from explorer.exports.labels import player_labels
from explorer.exports.player_data import (
    PAINT_TABLE,
    describe_chart,
    describe_contents,
    describe_source,
)
from explorer.exports.step_range import StepRange
from explorer.messages import tr
from explorer.progress import Meter
from explorer.render.browser import inside_script_tag, page_script, static_text, style, to_json
from explorer.render.scene import Scene
from explorer.views.time.view import TimeView
from explorer.views.view import View

MAX_CHART_STEPS = 250_000  # more than of other views, since such a step is only a caption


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
        script=page_script("page.js"),
    )
    file.write(page.encode("utf-8", "replace"))


def _stops_and_scenes(ranges: Sequence[StepRange], meter: Meter) -> dict[str, Any]:
    numbers: dict[tuple[View, str, range], int] = {}  # stops on one view share their scenes
    scenes: list[str] = []
    texts: dict[str, int] = {}  # sources and charts
    parts, run_stops = _with_other_runs(ranges)
    asked_count = sum(len(part.steps) for part in ranges)
    stops, done, count = [], 0, sum(len(part.steps) for part in parts)
    for revision, part in enumerate(parts):
        windows = []
        for steps in part.windows():
            number = numbers.setdefault((part.view, part.by, steps), len(numbers))
            if number == len(scenes):
                scenes.append(_packed(part.view.scene_of(part.by, steps)))
            windows.append({"stop": steps.stop, "scene": number})
            done += len(steps)
            meter.update(done * asked_count // count)
        source, chart = (
            texts.setdefault(text, len(texts))
            for text in (describe_source(part), describe_chart(part.view))
        )
        kept = {"windows": windows, "texts": (source, chart), "runStops": run_stops.get(revision)}
        stops.append(describe_contents(part, revision) | kept)
    return {"stops": stops, "scenes": scenes, "texts": list(texts)}


def _with_other_runs(ranges: Sequence[StepRange]) -> tuple[list[StepRange], dict[int, list[int]]]:
    """A click on a run that is set beside another opens it, so it needs contents of its own.

    Returns all the contents, and for each where to find those of every run.
    """
    parts = list(ranges)
    run_stops: dict[int, list[int]] = {}
    for stop, part in enumerate(ranges):
        if not isinstance(view := part.view, TimeView):
            continue
        places = [stop] * len(view.runs.names)
        for run in set(range(len(places))) - {view.runs.chosen}:
            other, places[run] = view.of_run(run), len(parts)
            steps = range(len(other.timeline(part.by)))[:MAX_CHART_STEPS]
            parts.append(part._replace(view=other, steps=steps, step=0))
        run_stops |= dict.fromkeys(places, places)
    return parts, run_stops


def _packed(scene: Scene) -> str:
    return base64.b64encode(zlib.compress(to_json(scene.to_json()).encode())).decode()
