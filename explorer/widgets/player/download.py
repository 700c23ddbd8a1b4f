"""The Export button's side in Python. The browser saves the file, so none is ever replaced."""

import io
from dataclasses import replace
from typing import Any

from explorer.errors import ExplorerError
from explorer.exports.export import Showing
from explorer.exports.formats import FORMATS, Format, write
from explorer.exports.step_range import StepRange
from explorer.messages import tr
from explorer.render.chart import Framing
from explorer.views.time.view import TimeView
from explorer.views.trace_view import TraceView
from explorer.widgets.player.widget import Player


def send_download(player: Player, panel: Showing, request: dict[str, Any]) -> None:
    """Answer a request from exporter.js, even after an interrupt: it waits until then."""

    def reply(buffers: list[bytes] | None = None, **message: object) -> None:
        player.send({"download": {"requestId": request["requestId"], **message}}, buffers)

    file = io.BytesIO()
    outcome: dict[str, str] = {"error": tr("The export was stopped.")}
    try:
        if request["revision"] != player.revision:
            raise ExplorerError(tr("The picture changed before the export began. Try again."))
        form = FORMATS[request["suffix"]]
        ranges, name = _requested(panel, form, request)
        write(form, ranges, file, lambda done: reply(progress=done), speed=request["speed"])
        outcome = {"name": f"{name}.{form.suffix}"}
    except ExplorerError as error:
        outcome = {"error": str(error)}
    finally:
        reply([file.getvalue()] if "name" in outcome else None, **outcome)


def _requested(
    panel: Showing, form: Format, request: dict[str, Any]
) -> tuple[list[StepRange], str]:
    """The steps to export, and the file's name without its suffix."""
    if request["everyStop"] and (stops := panel.stop_ranges()):
        return stops, "walkthrough"
    whole, step = panel.step_range(), request["step"]
    if isinstance(whole.view, TimeView) and request.get("framing"):
        whole = whole._replace(view=replace(whole.view, framing=Framing(*request["framing"])))
    about = whole.view.trace.arch.name if isinstance(whole.view, TraceView) else "targets"
    name = f"{about}-{whole.view.name}"
    if "steps" not in form.options:
        return [whole._replace(step=step)], f"{name}-step-{step + 1}"
    steps = range(request["first"], request["last"] + 1)
    return [whole._replace(steps=steps, step=step if step in steps else steps[0])], name
