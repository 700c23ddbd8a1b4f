"""The paths that users give, and writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from explorer.errors import ExplorerError
from explorer.messages import tr


def as_path(path: object, example: str) -> Path:
    """A path as typed or pasted, perhaps with spaces or quotation marks around it."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
        raise ExplorerError(
            tr(
                "path must be a file's name, such as {example!r}, not {path}.",
                example=example,
                path=repr(path),
            )
        )
    return Path(os.path.expanduser(os.fsdecode(path).strip().strip('"')))


def unreadable(path: Path, error: OSError) -> ExplorerError:
    return ExplorerError(tr("Cannot read {path!r}: {cause}.", path=str(path), cause=error.strerror))


def check_readable(path: Path) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise unreadable(path, error) from None


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """A file that takes the target's place only once it is whole."""
    place = Path(os.path.realpath(target))
    draft = place.parent / f".{secrets.token_hex(8)}.part"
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
        cause = error.strerror if os.path.isdir(place.parent) else tr("its folder does not exist")
        message = tr("Cannot write {path!r}: {cause}.", path=str(target), cause=cause)
        raise ExplorerError(message) from error
