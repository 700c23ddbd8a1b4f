"""The paths that users give, and writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from explorer.errors import ExplorerError
from explorer.messages import tr

# Python has the operating system's words in English only.
_CAUSES: dict[int | None, str] = {
    errno.ENOENT: tr("No such file or directory"),
    errno.EACCES: tr("Permission denied"),
    errno.EISDIR: tr("Is a directory"),
    errno.ENOTDIR: tr("Not a directory"),
    errno.ENAMETOOLONG: tr("File name too long"),
    errno.ENOSPC: tr("No space left on device"),
    errno.EROFS: tr("Read-only file system"),
}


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


def cause_of(error: Exception) -> str:
    """Why a file could not be used, without the file's name."""
    if isinstance(error, OSError):
        return _CAUSES.get(error.errno) or error.strerror or str(error)
    return str(error)


def unreadable(path: Path, error: OSError) -> ExplorerError:
    return ExplorerError(
        tr("Cannot read {path!r}: {cause}.", path=str(path), cause=cause_of(error))
    )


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
        cause = cause_of(error) if os.path.isdir(place.parent) else tr("its folder does not exist")
        message = tr("Cannot write {path!r}: {cause}.", path=str(target), cause=cause)
        raise ExplorerError(message) from error
