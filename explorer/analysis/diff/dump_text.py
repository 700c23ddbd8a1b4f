"""The text that DumpTensor prints, on a device or here, amid the rest of a log."""

import re
from typing import NamedTuple

import numpy as np

from explorer.engine.dtypes import Array, DType, element_type
from explorer.errors import ExplorerError
from explorer.messages import tr

MAX_PREFIX_LENGTH = 200
_HEADING = re.compile(r"DumpTensor\s*:\s*(desc\s*=.*)", re.IGNORECASE)
_FIELD = re.compile(r"(\w+)\s*=\s*(\w+)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SEPARATORS = str.maketrans("[],", "   ")
_NO_VALUE = "-"  # fills out a shape that is larger than the dump


class Dump(NamedTuple):
    line: int  # of its heading
    fields: dict[str, str]  # desc, addr, data_type, position and, in newer logs, dump_size
    body: str

    @property
    def desc(self) -> str:
        return self.fields.get("desc", "")

    @property
    def dtype(self) -> DType:
        return element_type(self.fields.get("data_type", "").removeprefix("DT_"))

    def values(self) -> Array:
        """As float64 if they are real numbers, which the text has rounded."""
        words = [word for word in self._list().translate(_SEPARATORS).split() if word != _NO_VALUE]
        stated = self.fields.get("dump_size", "")
        if stated.isdecimal() and len(words) != int(stated) and "dumpSize is" not in self.body:
            raise ExplorerError(
                tr(
                    "The dump on line {line} has {count:,} values, but its dump_size is {stated}.",
                    line=self.line,
                    count=len(words),
                    stated=stated,
                )
            )
        try:
            return np.array(words, self.dtype if self.dtype.kind in "iu" else np.float64)
        except (ValueError, OverflowError) as error:
            raise ExplorerError(
                tr(
                    "The dump on line {line} has something that is no {type}: {reason}.",
                    line=self.line,
                    type=self.dtype.name,
                    reason=str(error)[:100],
                )
            ) from None

    def _list(self) -> str:
        """From the first bracket that starts a line, to the one that closes it."""
        depth, opening = 0, re.search(r"^[ \t]*\[(?=[\s\[]*([-+\d\]]|nan|inf\b))", self.body, re.M)
        rest = self.body[opening.start() :] if opening else ""
        for bracket in re.finditer(r"[\[\]]", rest):
            depth += 1 if bracket[0] == "[" else -1
            if not depth:
                return rest[: bracket.end()]
        raise ExplorerError(
            tr("The dump on line {line} has no whole list of values in [ ].", line=self.line)
        )


def _without_prefixes(text: str) -> str:
    """A logger may start each line as it does the first heading, but for the digits of the time."""
    heading = _HEADING.search(text)
    prefix = text[: heading.start()].rpartition("\n")[2] if heading else ""
    if not 0 < len(prefix) <= MAX_PREFIX_LENGTH:
        return text
    pattern = r"\d+".join(map(re.escape, re.split(r"\d+", prefix)))
    return re.sub(f"(?m)^{pattern}", "", text)


def dumps_in(text: str) -> list[Dump]:
    between = _HEADING.split(_without_prefixes(_COLOUR.sub("", "\n".join(text.splitlines()))))
    dumps, line = [], 1 + between[0].count("\n")
    for heading, body in zip(between[1::2], between[2::2], strict=True):
        fields = {name.lower(): value for name, value in _FIELD.findall(heading)}
        dumps.append(Dump(line, fields, body))
        line += body.count("\n")
    return dumps
