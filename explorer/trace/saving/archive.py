"""The container of a saved trace: a ZIP file with a version, some JSON and some raw bytes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.paths import cause_of, replacing
from explorer.text import size_text

FORMAT, VERSION = "buffer-explorer-trace", 1
MAX_BYTES = {  # of each member, unpacked
    "version.json": 2**10,
    "trace.json": 256 * 2**20,
    "records.bin": MAX_INSTRUCTIONS * 48,
    "operands.bin": MAX_INSTRUCTIONS * 6 * 24,
    "preloads.bin": 3 * 2**30,
}
MAX_FILE_BYTES = 4 * 2**30
_ZIP_START = b"PK\3\4"


class Contents(NamedTuple):
    tables: dict[str, Any]
    records: bytes
    operands: bytes
    preloads: list[Any]  # buffers to write one after another; once read, a single one


def write(path: Path, contents: Contents) -> None:
    members = {
        "version.json": [json.dumps({"format": FORMAT, "version": VERSION}).encode()],
        "trace.json": [json.dumps(contents.tables, separators=(",", ":")).encode()],
        "records.bin": [contents.records],
        "operands.bin": [contents.operands],
        "preloads.bin": contents.preloads,
    }
    for name, parts in members.items():
        _check_size(path, sum(map(len, parts)), MAX_BYTES[name])
    with replacing(path) as file, ZipFile(file, "w") as archive:
        for name, parts in members.items():
            info = ZipInfo(name)  # with no date, so that the same trace gives the same file
            # Inputs are mostly noise, which takes long to pack and gets no smaller.
            info.compress_type = ZIP_STORED if name == "preloads.bin" else ZIP_DEFLATED
            with archive.open(info, "w", force_zip64=True) as member:
                member.writelines(parts)


@contextmanager
def reading(path: Path) -> Iterator[Contents]:
    """What goes wrong within the `with` block is put down to the file as well."""
    _check_start(path)
    try:
        with ZipFile(path) as archive:
            _check_version(path, archive)
            for name, most in MAX_BYTES.items():
                _check_size(path, archive.getinfo(name).file_size, most)
            tables, records, operands, preloads = (_read(archive, n) for n in list(MAX_BYTES)[1:])
        yield Contents(json.loads(tables), records, operands, [preloads])
    except RefusedFile:
        raise
    except Exception as error:  # Wrong contents can fail in as many ways as there are checks.
        raise RefusedFile(
            tr(
                "{path!r} is cut short or damaged, or is no saved trace. Copy or save it again.",
                path=str(path),
            )
        ) from error


class RefusedFile(ExplorerError):
    """A file cannot be used, for a reason that the message gives."""


def _read(archive: ZipFile, name: str) -> bytes:
    """No more than its stated size is unpacked, whatever it really holds."""
    info = archive.getinfo(name)
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile(name)
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _check_start(path: Path) -> None:
    try:
        nbytes = path.stat().st_size
        with path.open("rb") as file:
            start = file.read(len(_ZIP_START))
    except OSError as error:
        message = tr("Cannot read {path!r}: {cause}.", path=str(path), cause=cause_of(error))
        raise RefusedFile(message) from None
    if not start:
        raise RefusedFile(tr("{path!r} is empty. Copy or save it again.", path=str(path)))
    _check_size(path, nbytes, MAX_FILE_BYTES)
    if not _ZIP_START.startswith(start):
        raise _foreign(path)


def _check_version(path: Path, archive: ZipFile) -> None:
    name = "version.json"
    if name not in archive.namelist() or archive.getinfo(name).file_size > MAX_BYTES[name]:
        raise _foreign(path)
    header = json.loads(_read(archive, name))
    if header.get("format") != FORMAT:
        raise _foreign(path)
    if header["version"] > VERSION:
        raise RefusedFile(
            tr(
                "{path!r} is from a newer Buffer Explorer: it has format {found}, and this one "
                "reads up to {known}. Upgrade to open it.",
                path=str(path),
                found=header["version"],
                known=VERSION,
            )
        )


def _foreign(path: Path) -> RefusedFile:
    return RefusedFile(tr("{path!r} is not a trace that ex.save wrote.", path=str(path)))


def _check_size(path: Path, nbytes: int, most: int) -> None:
    if nbytes > most:
        raise RefusedFile(
            tr(
                "{path!r} is too large for a saved trace: it needs {size} where the limit is "
                "{limit}.",
                path=str(path),
                size=size_text(nbytes),
                limit=size_text(most),
            )
        )
