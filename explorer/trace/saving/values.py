"""Messages, tuples and source lines as JSON, and back."""

import re
from pathlib import Path
from string import Formatter
from typing import Any

from explorer.messages import Message
from explorer.trace.location import PACKAGE, SourceLine, is_built_in

MAX_HOLES, MAX_MESSAGE_LENGTH = 64, 2**20
_HOLE = re.compile(r"\w+:[+,]*(\d?\.?\d{0,2}[dfgeX%])?")  # its name and its format
_BUILT_IN = "<explorer>/"


def to_json(value: Any) -> Any:
    """A message stays an id and arguments, so that it can be shown in another language."""
    if isinstance(value, Message):
        arguments = {name: to_json(each) for name, each in value.arguments.items()}
        return {"id": value.id, "plural": value.plural_id, "arguments": arguments}
    if isinstance(value, tuple | list):
        return [to_json(each) for each in value]
    return value if value is None or isinstance(value, int | float) else str(value)


def from_json(data: Any) -> Any:
    if isinstance(data, list):
        return tuple(map(from_json, data))
    if not isinstance(data, dict):
        return data
    for message_id in filter(None, (data["id"], data["plural"])):
        _check_holes(message_id)
    arguments = {
        name: list(from_json(each)) if isinstance(each, list) else from_json(each)
        for name, each in data["arguments"].items()
    }
    message = Message(data["id"], arguments, data["plural"])
    require(len(message) <= MAX_MESSAGE_LENGTH)
    return message


def _check_holes(message_id: str) -> None:
    """Python's holes can also reach into objects, or pad to any width. Ours never do."""
    holes = [f"{n}:{spec}" for _, n, spec, _ in Formatter().parse(message_id) if n is not None]
    require(len(holes) <= MAX_HOLES and all(map(_HOLE.fullmatch, holes)))


def file_to_json(file: str) -> str:
    """The package lies elsewhere on a colleague's machine, so its own files go by a mark."""
    return _BUILT_IN + Path(file).relative_to(PACKAGE).as_posix() if is_built_in(file) else file


def file_from_json(file: str) -> str:
    return str(PACKAGE / file.removeprefix(_BUILT_IN)) if file.startswith(_BUILT_IN) else file


def line_to_json(line: SourceLine) -> list[Any]:
    return [file_to_json(line.file), line.number, line.text]


def line_from_json(data: list[Any]) -> SourceLine:
    file, number, text = data
    return SourceLine(file_from_json(file), int(number), str(text))


def require(condition: object) -> None:
    """What is read from a file must meet this."""
    if not condition:
        raise ValueError
