"""A C++ source, whether a user gives its path, its text or its bytes."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from explorer.errors import ExplorerError
from explorer.files import is_file_name
from explorer.messages import tr
from explorer.paths import cause_of
from explorer.text import size_text

MAX_SOURCE_BYTES = 8 * 2**20
_LINE_DIRECTIVE = re.compile(r'\s*#\s*line\s+(\d{1,6})(?:\s+"(.*)")?\s*$')


class Source(NamedTuple):
    file: str  # an absolute path, or just a name for text that is in no file
    text: str

    @property
    def folder(self) -> Path:
        """Where its own #include lines are looked for. For text, that is the current folder."""
        return Path(self.file).absolute().parent

    def texts_by_file(self) -> dict[str, str]:
        """Its lines, each at the place that a #line directive gives it."""
        files: dict[str, dict[int, str]] = {}
        file, number = self.file, 1
        for line in self.text.split("\n"):
            if directive := _LINE_DIRECTIVE.match(line):
                file, number = directive[2] or file, int(directive[1])
            else:
                files.setdefault(file, {})[number] = line
                number += 1
        return {
            name: "\n".join(lines.get(n, "") for n in range(1, max(lines) + 1))
            for name, lines in files.items()
        }


def read_source(source: object, name: str = "kernel.cpp") -> Source:
    """`name` is for a source that is not a file."""
    if isinstance(source, Source):
        return Source(source.file, _plain(source.text))
    if is_file_name(source) and not (isinstance(source, str) and _is_statement(source)):
        path = os.path.abspath(os.path.expanduser(str(source).strip().strip("\"'")))
        return Source(path, _text_only(path, _file_bytes(path)))
    if not isinstance(source, str | bytes):
        raise ExplorerError(
            tr("A source is a path or some C++ text, not {kind}.", kind=type(source).__name__)
        )
    _check_size(name, len(source))
    return Source(name, _text_only(name, source) if isinstance(source, bytes) else _plain(source))


def decoded(data: bytes) -> str:
    """Chinese editors save GBK, which GB 18030 includes, as often as UTF-8."""
    if data.isascii():
        return _plain(data.decode())
    from bs4 import UnicodeDammit  # slow to import, and most sources do without

    return _plain(UnicodeDammit(data, user_encodings=["utf-8", "gb18030"]).unicode_markup or "")


def _text_only(name: str, data: bytes) -> str:
    if bytes(4) in data:  # UTF-16 has at most two in a row.
        raise ExplorerError(tr("{name} is not a text file, and so not C++.", name=name))
    return decoded(data)


def _plain(text: str) -> str:
    """Text that is pasted from a web page can have spaces that a compiler does not take."""
    return re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").replace("\xa0", " ")


def _is_statement(text: str) -> bool:
    return ";" in text and not os.path.isfile(text)


def _file_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = cause_of(error)
        raise ExplorerError(
            tr("Cannot read the source {name!r}: {reason}.", name=path[:300], reason=reason)
        ) from None
    _check_size(path, len(data))
    return data


def _check_size(name: str, nbytes: int) -> None:
    if nbytes > MAX_SOURCE_BYTES:
        limit = size_text(MAX_SOURCE_BYTES)
        raise ExplorerError(tr("{name} is over the limit of {limit}.", name=name, limit=limit))
