"""The kinds of file that can be exported."""

from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

from explorer.errors import ExplorerError
from explorer.exports.access_csv import write_csv
from explorer.exports.clip import Clip
from explorer.exports.gif import write_gif
from explorer.exports.page import write_page
from explorer.progress import Meter, Progress
from explorer.render.figure import to_png, to_svg


class Format(NamedTuple):
    suffix: str
    purpose: str
    options: tuple[str, ...]
    short_steps: int = 0  # a trace with more is exported at a coarser grain
    most_steps: int = 0  # 0 for no limit


FORMATS = {
    form.suffix: form
    for form in (
        Format("png", "a picture of this step", ("step", "scale")),
        Format("svg", "the same, to scale or edit", ("step",)),
        Format("gif", "an animation", ("steps", "scale", "speed"), 200, 500),
        Format("html", "a page that plays offline", ("steps", "step", "title"), 5000, 20_000),
        Format("csv", "every read and write", ("steps",)),
    )
}


def write(
    form: Format, clips: Sequence[Clip], file: BinaryIO, progress: Progress, **options: Any
) -> None:
    """Only a page takes more than one clip."""
    clip, count = clips[0], sum(len(each.steps) for each in clips)
    scale = options.get("scale", 2 if form.suffix == "png" else 1)
    # Pillow holds every frame of a GIF until the end, so large frames mean fewer.
    most = int(form.most_steps / max(scale, 1) ** 2)
    if most and count > most:
        coarser = "" if clip.by == "instruction" else ', or take longer ones with by="instruction"'
        raise ExplorerError(
            f"That is {count:,} steps by {clip.by}, and this .{form.suffix} file takes up to "
            f"{most:,}. Choose some, as with steps=range({most}){coarser}."
        )
    with Meter(f"Exporting {form.suffix.upper()}", count, progress, "steps") as meter:
        match form.suffix:
            case "png":
                file.write(to_png(clip.figure(), scale))
            case "svg":
                file.write(to_svg(clip.figure()))
            case "gif":
                write_gif(clip, file, meter, scale, options.get("speed", 2))
            case "html":
                write_page(clips, file, meter, str(options.get("title", "Buffer Explorer")))
            case "csv":
                write_csv(clip, file, meter)
