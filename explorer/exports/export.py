"""Exports: from what the user asks for to a range of steps, and from that to a whole file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from explorer.analysis.time.estimate import Estimate, estimate
from explorer.errors import ExplorerError, as_float, choice, integer, unknown
from explorer.exports.formats import FORMATS, Format, write
from explorer.exports.labels import GRANULARITY_LABELS
from explorer.exports.step_range import StepRange
from explorer.exports.trace_events import write_trace_events
from explorer.messages import sentences, tr
from explorer.paths import as_path, replacing
from explorer.progress import Progress, checked_progress
from explorer.text import listed
from explorer.views.catalog import open_view, other_view
from explorer.views.time.view import TimeView
from explorer.views.timeline import GRANULARITIES
from explorer.views.view import View

_PART: Sequence[str] = ("view", "by", "step", "steps")  # the options that say what to export
_FRAMING = ("core", "between_us")  # and those that say which part of the time view
_LIMITS = {"scale": (0.5, 4), "speed": (0.1, 50)}


@runtime_checkable
class Showing(Protocol):
    """What a panel has to offer in order to be exported."""

    def step_range(self) -> StepRange:
        """All that is on show."""

    def stop_ranges(self) -> list[StepRange]:
        """What each stop of its walkthrough shows. There are none if it has no walkthrough."""


def export_file(
    source: object, path: str | os.PathLike[str], progress: Progress = None, **given: Any
) -> Path:
    """See `explorer.export`."""
    target, progress = as_path(path, "brcb.gif"), checked_progress(progress)
    given = {name: value for name, value in given.items() if value is not None}
    suffix = target.suffix.lower().strip(". ")
    if suffix == "json":
        return _export_estimate(source, target, progress, given)
    form = _format(suffix, path)
    options = _checked(form, given)
    part = {name: options.pop(name) for name in _PART if name in options}
    framing = {name: options.pop(name) for name in _FRAMING if name in options}
    ranges = [_framed(each, framing, "step" in part) for each in _ranges(source, form, part)]
    with replacing(target) as file:
        write(form, ranges, file, progress, **options)
    return target


def _ranges(source: object, form: Format, part: dict[str, Any]) -> list[StepRange]:
    if not isinstance(source, Showing):
        return [_cut(_whole(open_view(source, part.get("view")), form, part), **part)]
    every_stop = source.stop_ranges() if form.suffix == "html" and not part else []
    return every_stop or [_cut(source.step_range(), **part)]


def _framed(part: StepRange, framing: dict[str, Any], keeps_step: bool) -> StepRange:
    if not framing:
        return part
    if not isinstance(part.view, TimeView):
        raise ExplorerError(
            tr('{option} is an option of view="time" only.', option=next(iter(framing)))
        )
    view = part.view.framed(**framing)
    step = view.opening_step(part.by)
    return part._replace(
        view=view, step=part.step if keeps_step or step not in part.steps else step
    )


def _export_estimate(
    source: object, target: Path, progress: Progress, given: dict[str, Any]
) -> Path:
    for name in given:
        raise unknown(tr("option for a .{suffix} file", suffix="json"), name, ["progress"])
    with replacing(target) as file:
        write_trace_events(
            source if isinstance(source, Estimate) else estimate(source), file, progress
        )
    return target


def _format(suffix: str, path: object) -> Format:
    if form := FORMATS.get("html" if suffix == "htm" else suffix):
        return form
    problem = tr(
        "The name of the file must end in {endings}, and {path!r} does not.",
        endings=listed((f".{name}" for name in FORMATS), "or"),
        path=str(path),
    )
    raise ExplorerError(sentences(problem, tr("An estimate of time can also be saved as .json.")))


def _checked(form: Format, given: dict[str, Any]) -> dict[str, Any]:
    accepted = ("view", "by", *form.options)
    for name, value in given.items():
        if name not in (*accepted, *_FRAMING):
            kind = tr("option for a .{suffix} file", suffix=form.suffix)
            raise unknown(kind, name, (*accepted, "progress"))
        if name in _LIMITS:
            least, most = _LIMITS[name]
            if not least <= as_float(value) <= most:
                raise ExplorerError(
                    tr(
                        "{name} must be from {least} to {most}, not {value}.",
                        name=name,
                        least=least,
                        most=most,
                        value=repr(value),
                    )
                )
    return given


def _whole(view: View, form: Format, part: dict[str, Any]) -> StepRange:
    """Every step. Unless the user counts steps, they are the finest that keep the file short."""
    by, useful = view.by, GRANULARITIES[GRANULARITIES.index(view.by) :]
    if form.short_steps and not part.keys() & {"by", "step", "steps"}:
        short = (each for each in useful if len(view.timeline(each)) <= form.short_steps)
        by = next(short, useful[-1])
    steps = range(len(view.timeline(by)))
    return StepRange(
        view, by, steps, view.opening_step(by) if "steps" in form.options else view.still_step(by)
    )


def _cut(
    whole: StepRange,
    view: object = None,
    by: object = None,
    step: object = None,
    steps: object = None,
) -> StepRange:
    """The part that was asked for."""
    shown = whole.view if view is None else other_view(whole.view, view)
    granularity = whole.by if shown == whole.view else shown.by
    if by is not None:
        granularity = choice("by", by, GRANULARITIES)
    timeline = shown.timeline(granularity)
    count = len(timeline)
    chosen = range(count) if steps is None else _steps(steps, count, granularity)
    if step is not None:
        now = integer("step", step, -count, count - 1) % count
        if now not in chosen:
            raise ExplorerError(
                tr(
                    "step is {step}, which is not among the steps, {steps}.",
                    step=step,
                    steps=chosen,
                )
            )
    else:
        now = whole.step and whole.view.timeline(whole.by).counterpart(whole.step, timeline)
    now = now if now in chosen else chosen[0]
    return whole._replace(view=shown, by=granularity, steps=chosen, step=now)


def _steps(steps: object, count: int, by: str) -> range:
    if isinstance(steps, slice):
        ends = (steps.start, steps.stop, steps.step)
        steps = range(count)[slice(*(end and integer("steps", end) for end in ends))]
    if not isinstance(steps, range) or steps.step != 1:
        raise ExplorerError(
            tr(
                "steps must be consecutive, such as range(3, 10) or slice(-5, None), not {steps}.",
                steps=repr(steps),
            )
        )
    if not 0 <= steps.start < steps.stop <= count:
        raise ExplorerError(
            tr(
                "steps must be a part of range(0, {count}), the steps by {granularity}, "
                "and not {steps}.",
                count=count,
                granularity=GRANULARITY_LABELS[by],
                steps=steps,
            )
        )
    return steps
