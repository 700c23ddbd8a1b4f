"""Exports: from what the user asks for to a clip, and from the clip to a whole file."""

import copy
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any, BinaryIO

from explorer.errors import ExplorerError, choice, integer, unknown
from explorer.exports.clip import Clip
from explorer.exports.formats import FORMATS, Format, write
from explorer.progress import Progress, checked_progress
from explorer.text import listed
from explorer.views.film import Film, grain_of
from explorer.views.films import film_of
from explorer.views.timeline import GRAINS
from explorer.widgets.panel import Panel

_PART: Sequence[str] = ("view", "by", "step", "steps")  # the options that say what to export
_LIMITS = {"scale": (0.5, 4), "speed": (0.1, 50)}


def export_file(
    source: object, path: str | os.PathLike[str], progress: Progress = None, **given: Any
) -> Path:
    """See `explorer.export`."""
    target, form = _target(path)
    options = _checked(form, {name: value for name, value in given.items() if value is not None})
    progress = checked_progress(progress)
    part = {name: options.pop(name) for name in _PART if name in options}
    clips: Sequence[Clip]
    if isinstance(source, Panel) and source.walkthrough and form.suffix == "html" and not part:
        clips = source.walkthrough.clips()
    elif isinstance(source, Panel):
        clips = [_cut(source.player.clip(), **part)]
    else:
        clips = [_cut(_whole(film_of(source), form, part), **part)]
    with _replacing(target) as file:
        write(form, clips, file, progress, **options)
    return target


def _target(path: object) -> tuple[Path, Format]:
    if not isinstance(path, str | os.PathLike):
        raise ExplorerError(f"path must be a file's name, such as 'brcb.gif', not {path!r}.")
    target = Path(os.path.expanduser(os.fsdecode(path).strip()))
    suffix = target.suffix.lower().strip(". ")
    if form := FORMATS.get("html" if suffix == "htm" else suffix):
        return target, form
    endings = listed((f".{name}" for name in FORMATS), "or")
    raise ExplorerError(f"The name of the file must end in {endings}, and {str(path)!r} does not.")


def _checked(form: Format, given: dict[str, Any]) -> dict[str, Any]:
    accepted = ("view", "by", *form.options)
    for name, value in given.items():
        if name not in accepted:
            raise unknown(f"option for a .{form.suffix} file", name, (*accepted, "progress"))
        if name in _LIMITS:
            least, most = _LIMITS[name]
            if not (isinstance(value, Real) and least <= float(value) <= most):
                raise ExplorerError(f"{name} must be from {least} to {most}, not {value!r}.")
    return given


def _whole(film: Film, form: Format, part: dict[str, Any]) -> Clip:
    """All of a film. Unless the user counts steps, it is at the finest grain that stays short."""
    film.view = choice("view", part.get("view", film.view), film.views)
    grains = GRAINS[GRAINS.index(grain_of(film.view)) :]
    by = grains[0]
    if form.short_steps and not part.keys() & {"by", "step", "steps"}:
        by = next((g for g in grains if len(film.timeline(g)) <= form.short_steps), grains[-1])
    steps = range(len(film.timeline(by)))
    return Clip(film, by, steps, steps[0 if "steps" in form.options else -1])


def _cut(
    clip: Clip, view: object = None, by: object = None, step: object = None, steps: object = None
) -> Clip:
    """The part of a clip that was asked for. The film itself may be on show, and is left alone."""
    film, grain = copy.copy(clip.film), clip.by
    film.view = film.view if view is None else choice("view", view, film.views)
    if film.view != clip.film.view:
        grain = grain_of(film.view)
    grain = grain if by is None else choice("by", by, GRAINS)
    count = len(film.timeline(grain))
    chosen = range(count) if steps is None else _steps(steps, count, grain)
    if step is not None:
        now = integer("step", step, -count, count - 1) % count
        if now not in chosen:
            raise ExplorerError(f"step is {step}, which is not among the steps, {chosen}.")
    else:
        now = clip.step and clip.film.timeline(clip.by).counterpart(clip.step, film.timeline(grain))
    return Clip(film, grain, chosen, now if now in chosen else chosen[0], clip.narration)


def _steps(steps: object, count: int, by: str) -> range:
    if isinstance(steps, slice):
        ends = (steps.start, steps.stop, steps.step)
        steps = range(count)[slice(*(end and integer("steps", end) for end in ends))]
    if not isinstance(steps, range) or steps.step != 1:
        raise ExplorerError(
            f"steps must be consecutive, such as range(3, 10) or slice(-5, None), not {steps!r}."
        )
    if not 0 <= steps.start < steps.stop <= count:
        raise ExplorerError(
            f"steps must be a part of range(0, {count}), the steps by {by}, and not {steps}."
        )
    return steps


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    """A file that takes the target's place only once it is whole."""
    place = Path(os.path.realpath(target))
    draft = place.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if existed := place.exists():
            place.open("r+b").close()  # refuses a folder or a read-only file, before any work
        file = draft.open("xb")
        try:
            with file:
                yield file
            if existed:
                shutil.copymode(place, draft)
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror if os.path.isdir(place.parent) else "its folder does not exist"
        raise ExplorerError(f"Cannot write {str(target)!r}: {cause}.") from error
