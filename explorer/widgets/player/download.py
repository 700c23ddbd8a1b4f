"""The Export button's side in Python. The browser saves the file, so none is ever replaced."""

import io
from typing import Any

from explorer.errors import ExplorerError
from explorer.exports.formats import FORMATS, write
from explorer.widgets.player.widget import Player
from explorer.widgets.walkthrough import Walkthrough


def send_download(player: Player, walkthrough: Walkthrough | None, request: dict[str, Any]) -> None:
    """Answer a request from exporter.js, even after an interrupt: it waits until then."""

    def reply(buffers: list[bytes] | None = None, **message: object) -> None:
        player.send({"download": {"ticket": request["ticket"], **message}}, buffers)

    file, outcome = io.BytesIO(), {"error": "The export was stopped."}
    try:
        if not player.is_showing(request["take"]):
            raise ExplorerError("The picture changed before the export began. Try again.")
        form, clip, step = FORMATS[request["suffix"]], player.clip(), request["step"]
        subject = clip.film.trace.arch.name if clip.film.has_grains else "targets"
        name = f"{subject}-{clip.film.view}"
        if walkthrough and request["everyStop"]:
            clips, name = walkthrough.clips(), "walkthrough"
        elif "steps" in form.options:
            steps = range(request["first"], request["last"] + 1)
            clips = [clip._replace(steps=steps, step=step if step in steps else steps[0])]
        else:
            clips, name = [clip._replace(step=step)], f"{name}-step-{step + 1}"
        write(form, clips, file, lambda done: reply(progress=done), speed=request["speed"])
        outcome = {"name": f"{name}.{form.suffix}"}
    except ExplorerError as error:
        outcome = {"error": str(error)}
    finally:
        reply([file.getvalue()] if "name" in outcome else None, **outcome)
