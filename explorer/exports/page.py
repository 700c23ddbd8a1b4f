"""Clips as one HTML file: the notebook's player, with page.js standing in for the kernel."""

import base64
import zlib
from collections.abc import Sequence
from html import escape
from string import Template
from typing import BinaryIO

from explorer.exports.clip import Clip
from explorer.exports.player_data import PAINT_TABLE, SCRIPT, STYLE, asset, describe_reel, to_json
from explorer.progress import Meter
from explorer.render.scene import Scene
from explorer.views.film import Film


def write_page(clips: Sequence[Clip], file: BinaryIO, meter: Meter, title: str) -> None:
    """There is one clip, or one for each stop of a walkthrough."""
    places: dict[tuple[Film, str, range], int] = {}  # stops on one film share their scenes
    scenes: list[str] = []
    reels, done = [], 0
    for take, clip in enumerate(clips):
        windows = []
        for steps in clip.windows():
            place = places.setdefault((clip.film, clip.by, steps), len(places))
            if place == len(scenes):
                scenes.append(_packed(clip.film.scene_of(clip.by, steps)))
            windows.append({"stop": steps.stop, "scene": place})
            done += len(steps)
            meter.update(done)
        reels.append(describe_reel(clip, take) | {"windows": windows})
    data = to_json({"paints": PAINT_TABLE, "reels": reels, "scenes": scenes})
    page = Template(asset("page.html")).substitute(
        title=escape(title),
        style=STYLE,
        data=data.replace("<", "\\u003c"),  # or a name such as </script> would end the data
        script=SCRIPT + asset("page.js"),
    )
    file.write(page.encode("utf-8", "replace"))


def _packed(scene: Scene) -> str:
    return base64.b64encode(zlib.compress(to_json(scene.to_json()).encode())).decode()
