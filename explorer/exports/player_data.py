"""What the player's scripts are given, whether they run in a notebook or in an exported page."""

from typing import Any

from explorer.exports.step_range import Narration, StepRange
from explorer.messages import tr, tr_plural
from explorer.render.browser import to_json
from explorer.render.chart_json import chart_json, differences
from explorer.render.palette import PAINTS
from explorer.views.findings import finding_badge, finding_text
from explorer.views.library_calls import describe_library_calls
from explorer.views.source.index import SourceIndex
from explorer.views.subject import Subject
from explorer.views.time.view import TimeView
from explorer.views.trace_view import TraceView
from explorer.views.view import View

MAX_FINDINGS_SHOWN = 100
PAINT_TABLE = {name: paint._asdict() for name, paint in PAINTS.items()}


def describe_contents(part: StepRange, revision: int) -> dict[str, Any]:
    """All but the scenes and the source. `revision` tells these contents from earlier ones."""
    view, source = part.view, part.source_index()
    return {
        "revision": revision,
        "by": part.by,
        "step": part.step,
        "first": part.steps.start,
        "last": part.steps[-1],
        "steps": len(view.timeline(part.by)),
        "hasGranularity": isinstance(view, TraceView) and not isinstance(view, TimeView),
        "heightAboveListing": view.height_above_listing if isinstance(view, TraceView) else None,
        "sourceRows": source and source.rows_json(view.timeline(part.by), part.steps),
        "chart": _describe_shown_chart(view),
        "libraryCalls": _describe_library_calls(part),
        "findings": _describe_findings(part),
        "narration": part.narration and _describe_narration(part.narration),
    }


def describe_source(part: StepRange) -> str:
    """As JSON. It is the same for every view of a subject, so it is sent apart from the rest."""
    return part.view.subject.shared(_source_json) if part.source_index() else ""


def _source_json(subject: Subject) -> str:
    return to_json(subject.shared(SourceIndex).source_json())


def describe_chart(view: View) -> str:
    """As JSON. It is the same for all its runs, so it too is sent apart from the rest."""
    return view.subject.shared(_chart_json) if isinstance(view, TimeView) else ""


def _chart_json(subject: Subject) -> str:
    shown = TimeView(subject).chart
    return to_json(chart_json(shown.chart)) if shown else ""


def _describe_shown_chart(view: View) -> dict[str, Any] | None:
    if not (isinstance(view, TimeView) and (shown := view.chart)):
        return None
    return {
        "run": shown.run,
        "steps": differences(shown.steps),
        "framing": shown.framing,
        "otherSteps": list(shown.other_steps.items()),
    }


def _describe_library_calls(part: StepRange) -> list[dict[str, Any]]:
    if not isinstance(part.view, TraceView) or isinstance(part.view, TimeView):
        return []
    return describe_library_calls(part.view.subject, part.view.timeline(part.by))


def _describe_narration(narration: Narration) -> dict[str, Any]:
    return {"lines": list(map(str, narration.lines)), "stop": narration.stop}


def _describe_findings(part: StepRange) -> list[dict[str, Any]]:
    """`badge` stands for a finding where there is no room for its heading and text."""
    findings, source = part.findings(), part.source_index()
    rows = [
        {
            "severity": finding.severity,
            "badge": finding_badge(finding),
            "heading": part.heading(finding),
            "text": str(finding_text(finding)),
            "step": part.view.step_of(finding, part.by),
            "location": source and source.number_of(finding),
        }
        for finding in findings[:MAX_FINDINGS_SHOWN]
    ]
    if rest := len(findings) - len(rows):
        badge = tr("{count:,} more", count=rest)
        heading = tr_plural(
            "{count:,} more finding is in trace.findings.",
            "{count:,} more findings are in trace.findings.",
            rest,
        )
        rows.append({"severity": "note", "badge": badge, "heading": heading, "text": "", "step": 0})
    return rows
