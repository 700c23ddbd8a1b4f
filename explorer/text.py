"""How numbers, lists and tables are written, as plain text and in notebooks."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

MOST_TABLE_ROWS = 40


def counted(count: int, noun: str) -> str:
    """'1 block', '2,040 blocks'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[str], last: str = "and") -> str:
    """'a, b and c'."""
    *most, final = words
    return f"{', '.join(most)} {last} {final}" if most else final


def size_text(nbytes: int) -> str:
    """'544 B', '192 KiB', '183.8 KiB'."""
    for unit, unit_bytes in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if nbytes >= unit_bytes * (1 if unit == "KiB" else 10):
            return f"{nbytes / unit_bytes:.1f}".removesuffix(".0") + f" {unit}"
    return f"{nbytes} B"


def address_text(address: int) -> str:
    return f"0x{address:03X}"


def range_text(start: int, end: int) -> str:
    """The bytes from `start` up to but not including `end`: '0x2A0 to 0x2BF'."""
    return f"{address_text(start)} to {address_text(end - 1)}"


class Table(NamedTuple):
    """Rows of text under a title, with notes below."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def text(self) -> str:
        grid = [self.header, *self.rows] if self.rows else []
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
        return "\n".join([self.title, *lines, *self.notes])

    def html(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            opening = f'<{tag} style="text-align:left">'
            return "<tr>" + "".join(f"{opening}{escape(c)}</{tag}>" for c in cells) + "</tr>"

        body = "".join(line("td", row) for row in self.rows)
        grid = (
            f'<table style="margin-left:0;table-layout:auto"><thead>{line("th", self.header)}'
            f"</thead><tbody>{body}</tbody></table>"
        )
        notes = "".join(f"<div>{escape(note)}</div>" for note in self.notes)
        # The classes stop MathJax from reading a name such as $x$ as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(self.title)}</b>'
            f"{grid if self.rows else ''}{notes}</div>"
        )


def rest_note(count: int) -> list[str]:
    """What to say under a table that shows only its first rows."""
    return [f"... and {count - MOST_TABLE_ROWS:,} more."] if count > MOST_TABLE_ROWS else []


class Tabular:
    """Prints as a table: aligned text in a terminal, HTML in a notebook."""

    def _table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()
