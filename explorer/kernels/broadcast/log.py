"""Reading a tiling back from what ATVC prints with ATVC_DEBUG_MODE=1."""

import os
import re
from typing import Any

from explorer.errors import ExplorerError, fold
from explorer.files import text_of
from explorer.kernels.broadcast.tiling import FIELDS, Tiling, from_atvc
from explorer.messages import tr
from explorer.text import listed

MAX_LOG_BYTES = 256 * 2**20

_PRINTED = [name for name in FIELDS if not name.lower().endswith("shape")]
_PRINTED += [f"{name}[{axis}]" for name in ("shape", "dstShape") for axis in (0, 1)]
_NAME = {fold(name): name for name in _PRINTED}
_ENTRY = re.compile(
    r"tiling\s++data\s*+:\s*+(?:policy\.)?([\w\[\] ]{1,40}?)\s*+=\s*+(-?\w*(?:[.,]\d+)*)", re.I
)
_OTHER_TEMPLATE = re.compile(r"\[ATVC\]\s*\[(?!Broadcast)", re.I)


def read_tiling_log(source: str | bytes | os.PathLike[str]) -> Tiling:
    """The tiling in a log, given as a path or as its text. Other lines are passed over."""
    found: dict[str, tuple[int, int]] = {}  # each field's value, and the line that gave it
    text = text_of(source, tr("log"), MAX_LOG_BYTES)
    for number, line in enumerate(text.splitlines(), 1):
        for printed, value in () if _OTHER_TEMPLATE.search(line) else _ENTRY.findall(line):
            if name := _NAME.get(fold(printed)):
                _note(found, name, value, number)
    if not found:
        raise ExplorerError(
            tr(
                "The log has no line such as '[ATVC][Broadcast] Tiling data: A0 = 2'. ATVC prints "
                "them when it is built with ATVC_DEBUG_MODE=1."
            )
        )
    if missing := [name for name in _PRINTED if name not in found]:
        raise ExplorerError(
            tr("The log lacks {missing}. It may have been cut off.", missing=listed(missing))
        )
    fields: dict[str, Any] = {name: value for name, (value, _) in found.items()}
    for name in ("shape", "dstShape"):
        fields[name] = [fields.pop(f"{name}[{axis}]") for axis in (0, 1)]
    return from_atvc(fields)


def _note(found: dict[str, tuple[int, int]], name: str, text: str, line: int) -> None:
    if not text.isdecimal() or len(text) > 20:
        raise ExplorerError(
            tr(
                "Line {line} of the log gives {name} as {text}, which is no count.",
                line=line,
                name=name,
                text=repr(text[:30]),
            )
        )
    value, first_line = found.setdefault(name, (int(text), line))
    if value != int(text):
        raise ExplorerError(
            tr(
                "The log gives {name} as {value:,} on line {first_line} and {second:,} on line "
                "{line}. It holds more than one launch, or is cut off: keep the lines of one.",
                name=name,
                value=value,
                first_line=first_line,
                second=int(text),
                line=line,
            )
        )
