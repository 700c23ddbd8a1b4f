"""The kinds of file that can be exported."""

from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

from explorer.errors import ExplorerError
from explorer.exports.access_csv import write_csv
from explorer.exports.gif import write_gif
from explorer.exports.labels import GRANULARITY_LABELS
from explorer.exports.page import MAX_CHART_STEPS, write_page
from explorer.exports.step_range import StepRange
from explorer.messages import sentences, tr
from explorer.progress import Meter, Progress
from explorer.render.figure import to_png, to_svg
from explorer.views.time.view import TimeView

PRODUCT_NAME = "Buffer Explorer"


class Format(NamedTuple):
    suffix: str
    purpose: str
    options: tuple[str, ...]
    short_steps: int = 0  # a trace with more is exported at a coarser granularity
    max_steps: int = 0  # 0 for no limit


FORMATS = {
    form.suffix: form
    for form in (
        Format("png", tr("a picture of this step"), ("step", "scale")),
        Format("svg", tr("the same, to scale or edit"), ("step",)),
        Format("gif", tr("an animation"), ("steps", "scale", "speed"), 200, 500),
        Format("html", tr("a page that plays offline"), ("steps", "step", "title"), 5000, 20_000),
        Format("csv", tr("every read and write"), ("steps",)),
    )
}


def write(
    form: Format, ranges: Sequence[StepRange], file: BinaryIO, progress: Progress, **options: Any
) -> None:
    """Only a page takes more than one range of steps."""
    first, count = ranges[0], sum(len(each.steps) for each in ranges)
    scale = options.get("scale", 2 if form.suffix == "png" else 1)
    # Pillow holds every frame of a GIF until the end, so large frames mean fewer.
    limit = int(form.max_steps / max(scale, 1) ** 2)
    if form.suffix == "html" and all(isinstance(each.view, TimeView) for each in ranges):
        limit = MAX_CHART_STEPS
    if limit and count > limit:
        raise _too_long(form, first.by, count, limit)
    title = tr("Exporting {format}", format=form.suffix.upper())
    with Meter(title, count, progress, tr("steps")) as meter:
        match form.suffix:
            case "png":
                file.write(to_png(first.figure(), scale))
            case "svg":
                file.write(to_svg(first.figure()))
            case "gif":
                write_gif(first, file, meter, scale, options.get("speed", 2))
            case "html":
                write_page(ranges, file, meter, str(options.get("title", PRODUCT_NAME)))
            case "csv":
                write_csv(first, file, meter)


def _too_long(form: Format, by: str, count: int, limit: int) -> ExplorerError:
    problem = tr(
        "That is {count:,} steps by {granularity}, and this .{suffix} file takes up to {limit:,}.",
        count=count,
        granularity=GRANULARITY_LABELS[by],
        suffix=form.suffix,
        limit=limit,
    )
    advice = tr("Choose some, as with steps=range({limit}).", limit=limit)
    if by != "instruction":
        advice = tr(
            'Choose some, as with steps=range({limit}), or take longer ones with by="instruction".',
            limit=limit,
        )
    return ExplorerError(sentences(problem, advice))
