"""How numbers, lists and tables are written, as plain text and in notebooks."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple

from explorer.messages import tr, tr_plural

MAX_TABLE_ROWS = 40
MAX_UNBROKEN_COLUMNS = 16  # A cell such as '134,217,728 B' stays on one line.


Unit = Literal["byte", "element", "value", "block", "repeat", "tile", "core", "instruction"]
_UNITS: dict[Unit, Callable[[int], str]] = {
    "byte": lambda count: tr_plural("{count:,} byte", "{count:,} bytes", count),
    "element": lambda count: tr_plural("{count:,} element", "{count:,} elements", count),
    "value": lambda count: tr_plural("{count:,} value", "{count:,} values", count),
    "block": lambda count: tr_plural("{count:,} block", "{count:,} blocks", count),
    "repeat": lambda count: tr_plural("{count:,} repeat", "{count:,} repeats", count),
    "tile": lambda count: tr_plural("{count:,} tile", "{count:,} tiles", count),
    "core": lambda count: tr_plural("{count:,} core", "{count:,} cores", count),
    "instruction": lambda count: tr_plural(
        "{count:,} instruction", "{count:,} instructions", count
    ),
}


def counted(count: int, unit: Unit) -> str:
    """An amount in one of the common units: '1 block', '2,040 blocks'."""
    return _UNITS[unit](count)


def listed(words: Iterable[str], conjunction: Literal["and", "or"] = "and") -> str:
    """'a, b and c'."""
    *others, last = words
    if not others:
        return last
    if conjunction == "or":
        return tr("{others} or {last}", others=others, last=last)
    return tr("{others} and {last}", others=others, last=last)


def labelled(label: str, text: str) -> str:
    """'tile: 32 bytes', with the colon of the language."""
    return tr("{label}: {text}", label=label, text=text)


def with_remark(text: str, remark: str) -> str:
    """'UB (192 KiB)', with the brackets of the language."""
    return tr("{text} ({remark})", text=text, remark=remark)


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
    return tr("{first} to {last}", first=address_text(start), last=address_text(end - 1))


def slice_bounds(first: int, stop: int) -> str:
    """What goes between the brackets for some elements: '3' or '0:16'."""
    return str(first) if stop - first == 1 else f"{first}:{stop}"


def clipped_text(text: str, length: int) -> str:
    """At most `length` characters, of which the last is an ellipsis if any are left out."""
    return text if len(text) <= length else text[: length - 1] + "…"


def columns(text: str) -> int:
    """How wide some text is in a terminal, where a Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def _cell_html(tag: str, text: str) -> str:
    is_short = tag == "td" and columns(text) <= MAX_UNBROKEN_COLUMNS
    style = "text-align:left;white-space:nowrap" if is_short else "text-align:left"
    return f'<{tag} style="{style}">{escape(text)}</{tag}>'


class Table(NamedTuple):
    """Rows of text under a title, with notes below."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def text(self) -> str:
        grid = [list(map(str, row)) for row in (self.header, *self.rows)] if self.rows else []
        widths = [max(map(columns, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(_padded, row, widths)).rstrip() for row in grid]
        return "\n".join(map(str, [self.title, *lines, *self.notes]))

    def html(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(_cell_html(tag, str(cell)) for cell in cells) + "</tr>"

        body = "".join(line("td", row) for row in self.rows)
        # Without keep-all, a narrow column breaks a Chinese word between its characters.
        grid = (
            '<table style="margin-left:0;table-layout:auto;word-break:keep-all">'
            f"<thead>{line('th', self.header)}</thead><tbody>{body}</tbody></table>"
        )
        notes = "".join(f"<div>{escape(str(note))}</div>" for note in self.notes)
        # The classes stop MathJax from reading a name such as $x$ as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(str(self.title))}</b>'
            f"{grid if self.rows else ''}{notes}</div>"
        )


def rest_note(count: int) -> list[str]:
    """What to say under a table that shows only its first rows."""
    rest = count - MAX_TABLE_ROWS
    return [tr("... and {count:,} more.", count=rest)] if rest > 0 else []


class Tabular:
    """Prints as a table: aligned text in a terminal, HTML in a notebook."""

    def table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()
