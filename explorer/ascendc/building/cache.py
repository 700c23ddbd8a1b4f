"""The folder where builds are kept. Several processes may use it at once."""

import hashlib
import os
import pickle
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.paths import cause_of

MAX_ENTRIES = 600  # a build takes up to three
_PACKAGE = Path(__file__).parents[1]


def cache_folder() -> Path:
    chosen = os.environ.get("BUFFER_EXPLORER_CACHE")
    return Path(chosen or user_cache_path("buffer-explorer")).expanduser().absolute() / "builds"


def entry_path(kind: str, *key: object) -> Path:
    """Where the entry that depends on all of `key` is, or will be."""
    text = repr((_own_version(), key)).encode(errors="backslashreplace")
    return cache_folder() / f"{kind}-{hashlib.sha256(text).hexdigest()[:32]}"


@cache
def _own_version() -> tuple[Path, list[bytes]]:
    """A build also depends on the code that made it, and on where its headers are."""
    patterns = ("building/*.py", "co*.py", "entries.py", "runtime/*", "include/explorer/[bl]*.h")
    paths = sorted(str(path) for pattern in patterns for path in _PACKAGE.glob(pattern))
    return _PACKAGE, fingerprints(paths)


def fingerprints(paths: Iterable[str]) -> list[bytes]:
    return [_fingerprint(Path(path)) for path in paths]


def _fingerprint(path: Path) -> bytes:
    """A folder's changes when a file is added, which may hide a header found further on."""
    try:
        if path.is_dir():
            return str(path.stat().st_mtime_ns).encode()
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return b""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Within the cache, so that what is made there can be moved into place in one step."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix="scratch-", dir=cache_folder())
    except OSError as error:
        raise ExplorerError(
            tr(
                "Cannot keep builds in {folder}: {reason}. Set BUFFER_EXPLORER_CACHE to another "
                "folder.",
                folder=cache_folder(),
                reason=cause_of(error),
            )
        ) from None
    with scratch as name:
        yield Path(name)


def is_kept(path: Path) -> bool:
    """Asking counts as using it."""
    with suppress(OSError):
        os.utime(path)
    return path.exists()


def keep(made: Path, path: Path) -> None:
    with suppress(OSError):  # Another process has just made the same folder.
        made.replace(path)


def store(value: object, path: Path, scratch: Path) -> None:
    (scratch / "value").write_bytes(pickle.dumps(value))
    keep(scratch / "value", path)


def stored(path: Path) -> Any:
    """None if it is not there."""
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        return pickle.loads(path.read_bytes()) if is_kept(path) else None
    return None


def prune() -> None:
    """Remove the entries that have gone unused for longest."""
    with suppress(OSError):  # Another process is doing the same.
        entries = sorted(cache_folder().iterdir(), key=lambda path: -path.stat().st_mtime)
        for path in entries[MAX_ENTRIES:]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
