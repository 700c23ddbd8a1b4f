"""Where in a program a call was made: a file, a line, and the calls that led there."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from explorer.messages import tr

PACKAGE = Path(__file__).parents[1]
# "In[3]"; traces saved by earlier releases have the name of Jupyter's temporary file.
_NOTEBOOK_CELL = re.compile(r"In\[\d+\]|\d+\.py")


@lru_cache(maxsize=1024)
def is_built_in(file: str) -> bool:
    """Whether it is a module of the package. The C++ examples are there to be read as one's own."""
    return file.endswith(".py") and PACKAGE in Path(file).parents


def file_name(file: str) -> str:
    """Without its folders. A saved trace may come from a system with the other kind of slash."""
    return PureWindowsPath(file).name


class SourceLine(NamedTuple):
    """A call that runs over several lines has the number of its first, and the text of all."""

    file: str
    number: int
    text: str

    @property
    def is_built_in(self) -> bool:
        """Whether it is a line of one of the package's own kernels."""
        return is_built_in(self.file)

    @property
    def is_in_notebook(self) -> bool:
        """Messages do not name a cell, since its number changes each time that it is run."""
        return bool(_NOTEBOOK_CELL.fullmatch(file_name(self.file)))

    def label(self, among: Sequence["SourceLine"] = ()) -> str:
        """'line 12', or 'tile.h, line 12' if any of the user's lines `among` is in another file.

        A built-in kernel goes by its file alone, or its line would be taken for the user's. So
        does line 0, which stands for a place that is not known.
        """
        name = file_name(self.file)
        if self.is_built_in or not self.number:
            return name
        is_ambiguous = any(each.file != self.file and not each.is_built_in for each in among)
        if is_ambiguous and not self.is_in_notebook:
            return tr("{file}, line {line}", file=name, line=self.number)
        return tr("line {line}", line=self.number)


def place_labels(line: SourceLine, callers: Sequence[SourceLine]) -> list[str]:
    """['tile.h, line 12', 'called from add.cpp, line 40']: a line, and the user's nearest call."""
    labels = [line.label(callers)]
    if caller := next((each for each in callers if not each.is_built_in), None):
        labels.append(tr("called from {place}", place=caller.label([line])))
    return labels


class LibraryStep(NamedTuple):
    """An instruction's part in a library call, such as Broadcast, that the line made."""

    name: str
    purpose: str  # the id of a message with no holes
    is_last: bool  # of the call's instructions


class Location(NamedTuple):
    line: SourceLine
    callers: tuple[SourceLine, ...] = ()  # innermost first
    functions: tuple[str, ...] = ("",)  # the function around `line`, then around each caller
    library: LibraryStep | None = None

    def calling(self, line: SourceLine, function: str) -> "Location":
        """The location of a line in a function that was called from here."""
        return Location(line, (self.line, *self.callers), (function, *self.functions))

    def called_from(self, line: SourceLine, function: str) -> "Location":
        """This location, with one more caller at the outer end."""
        return Location(self.line, (*self.callers, line), (*self.functions, function))
