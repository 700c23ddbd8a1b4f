"""One file of a program, as the source pane shows it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PureWindowsPath
from typing import Any

from explorer.trace.location import file_name, is_built_in
from explorer.views.source.tokens import (
    Line,
    is_cpp,
    statement_length,
    token_lines,
)

# Of a longer file, such as one with a table of data, only the lines near a call are shown.
MAX_LINES, MAX_CHARACTERS, NEARBY_LINES = 10_000, 500_000, 30
MAX_LINE_CHARACTERS, MAX_STATEMENT_LINES, TAB_WIDTH = 1000, 30, 4
_LINE_END = re.compile(r"\r\n|\r|\n")  # as compilers count them; splitlines() knows more


class SourceFile:
    """`cited` has the text of each line that a location names, by its number.

    Without the whole `text`, as in a trace that an earlier release saved, those are all there is.
    """

    def __init__(self, path: str, text: str, cited: Mapping[int, str]) -> None:
        self.path, self._cited = path, cited
        texts = {number: " ".join(line.split()) for number, line in cited.items() if line}
        texts |= _numbered_lines(text, cited)
        numbers = sorted(texts)
        joined = "\n".join(_shortened(texts[number]) for number in numbers)
        self.lines: dict[int, Line] = dict(
            zip(numbers, token_lines(joined, is_cpp(path)), strict=False)
        )

    def last_line_of(self, number: int) -> int:
        """Of the statement that starts on a line."""
        following = map(self.lines.get, range(number, number + MAX_STATEMENT_LINES))
        lines = [line or () for line in takewhile(lambda line: line is not None, following)]
        return number + statement_length(lines, self._cited.get(number, "")) - 1

    def to_json(self, name: str) -> dict[str, Any]:
        return {
            "name": name,
            "isBuiltIn": is_built_in(self.path),
            "lines": [[number, *line] for number, line in self.lines.items()],
        }


def _numbered_lines(text: str, cited: Mapping[int, str]) -> dict[int, str]:
    lines = _LINE_END.split(text.removeprefix("\ufeff").rstrip()) if text.strip() else []
    numbered = dict(enumerate(lines, 1))
    if len(lines) <= MAX_LINES and len(text) <= MAX_CHARACTERS:
        return numbered
    reach = range(-NEARBY_LINES, NEARBY_LINES + 1)
    near = {number + offset for number in cited or [1] for offset in reach}
    return {number: numbered[number] for number in near & numbered.keys()}


def _shortened(line: str) -> str:
    line = line.expandtabs(TAB_WIDTH)
    return line if len(line) <= MAX_LINE_CHARACTERS else line[:MAX_LINE_CHARACTERS] + "…"


def distinct_names(paths: Sequence[str]) -> list[str]:
    """Each file's name, with its folder if another file has that name too."""
    counts = Counter(map(file_name, paths))
    return [
        "/".join(PureWindowsPath(path).parts[-1 if counts[file_name(path)] == 1 else -2 :])
        for path in paths
    ]
