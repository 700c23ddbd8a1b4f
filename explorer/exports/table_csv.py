"""Results that are tables, as CSV, and what every CSV file needs for spreadsheets."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, BinaryIO, Protocol, runtime_checkable

_LIKE_A_FORMULA = re.compile(r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]|[\t\r]")


@runtime_checkable
class HasRows(Protocol):
    def csv_rows(self) -> list[Sequence[object]]:
        """The header comes first. None is an empty cell."""


def write_table(source: HasRows, file: BinaryIO) -> None:
    rows = [list(map(_cell, row)) for row in source.csv_rows()]
    csv_writer(file, (cell for row in rows for cell in row if isinstance(cell, str))).writerows(
        rows
    )


def _cell(value: object) -> object:
    return value if value is None or isinstance(value, Real) else as_text(str(value))


def csv_writer(file: BinaryIO, texts: Iterable[str]) -> Any:
    """`texts` are those of the cells to come that may not be ASCII."""
    # Excel needs the byte order mark to read Chinese, but it trips up simpler readers.
    encoding = "utf-8" if all(text.isascii() for text in texts) else "utf-8-sig"
    return csv.writer(codecs.getwriter(encoding)(file, "replace"))


def as_text(name: str) -> str:
    """A spreadsheet would work out =1+1, unless an apostrophe comes first."""
    return f"'{name}" if _LIKE_A_FORMULA.match(name) else name
