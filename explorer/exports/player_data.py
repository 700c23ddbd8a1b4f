"""What the player's JavaScript is given, whether it runs in a notebook or in an exported page."""

import json
from importlib.resources import files
from typing import Any

from explorer.exports.clip import Clip
from explorer.render.palette import PAINTS

MAX_FINDINGS_SHOWN = 100


def asset(*names: str) -> str:
    return "\n".join(
        files("explorer.render").joinpath("static", name).read_text("utf-8") for name in names
    )


SCRIPT = asset(
    *("elements.js", "painter.js", "reel.js", "origin.js", "pointer.js", "guide.js"),
    *("exporter.js", "projector.js", "player.js", "keys.js", "mount.js"),
)
STYLE = asset("player.css", "frame.css")
PAINT_TABLE = {name: paint._asdict() for name, paint in PAINTS.items()}


def to_json(value: object) -> str:
    # Sent as one string, since ipywidgets would walk every list of a dict in Python.
    return json.dumps(value, separators=(",", ":"), check_circular=False)


def describe_reel(clip: Clip, take: int) -> dict[str, Any]:
    """All but the scenes. `take` tells this reel from those before it."""
    return {
        "take": take,
        "by": clip.by,
        "step": clip.step,
        "first": clip.steps.start,
        "last": clip.steps[-1],
        "steps": len(clip.film.timeline(clip.by)),
        "hasGrains": clip.film.has_grains,
        "findings": _describe_findings(clip),
        "narration": clip.narration and clip.narration._asdict(),
    }


def _describe_findings(clip: Clip) -> list[dict[str, Any]]:
    findings = clip.findings()
    rows = [
        {
            "severity": finding.severity,
            "label": f"{finding.severity.capitalize()} ({finding.code})",
            "text": f"{finding.message} {finding.hint}",
            "step": clip.film.step_of(finding, clip.by),
        }
        for finding in findings[:MAX_FINDINGS_SHOWN]
    ]
    if rest := len(findings) - len(rows):
        text = "findings are in trace.findings."
        rows.append({"severity": "note", "label": f"{rest:,} more", "text": text, "step": 0})
    return rows
