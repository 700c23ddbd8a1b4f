"""Where in a program a call was made: a file, a line, and the calls that led there."""

from pathlib import Path
from typing import NamedTuple

from explorer.messages import tr

PACKAGE = Path(__file__).parents[1]


class SourceLine(NamedTuple):
    """A call that runs over several lines has the number of its first, and the text of all."""

    file: str
    number: int
    text: str

    @property
    def is_built_in(self) -> bool:
        """Whether it is a line of one of the package's own kernels."""
        return PACKAGE in Path(self.file).parents

    def label(self) -> str:
        """A built-in kernel goes by its file, or its line would be taken for the user's."""
        return Path(self.file).name if self.is_built_in else tr("line {line}", line=self.number)


class Location(NamedTuple):
    line: SourceLine
    callers: tuple[SourceLine, ...] = ()  # innermost first
    functions: tuple[str, ...] = ("",)  # the function around `line`, then around each caller

    def calling(self, line: SourceLine, function: str) -> "Location":
        """The location of a line in a function that was called from here."""
        return Location(line, (self.line, *self.callers), (function, *self.functions))

    def called_from(self, line: SourceLine, function: str) -> "Location":
        """This location, with one more caller at the outer end."""
        return Location(self.line, (*self.callers, line), (*self.functions, function))
