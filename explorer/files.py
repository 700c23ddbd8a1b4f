"""The text of a log or a device file, whether a user gives its path or its contents."""

import json
import os
import re
from pathlib import Path

from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.paths import cause_of
from explorer.text import size_text


def is_file_name(source: object) -> bool:
    """Contents have a second line, or something that assigns a value."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    is_content = not source.strip() or re.search(r"[\n\r={]", source.strip())
    return not is_content or os.path.isfile(source)


def text_of(source: object, noun: str, max_bytes: int) -> str:
    """`noun` is what to call it in a message."""
    if is_file_name(source):
        name = str(source).strip().strip("\"'")
        try:
            with Path(name).expanduser().open("rb") as file:
                source = file.read(max_bytes + 1)
        except (OSError, ValueError, RuntimeError) as error:
            reason = cause_of(error)
            raise ExplorerError(
                tr(
                    "Cannot read the {noun} {name!r}: {reason}.",
                    noun=noun,
                    name=name[:200],
                    reason=reason,
                )
            ) from None
    if not isinstance(source, str | bytes):
        raise ExplorerError(
            tr(
                "A {noun} is a path or some text, not {kind}.",
                noun=noun,
                kind=type(source).__name__,
            )
        )
    if len(source) > max_bytes:
        raise ExplorerError(
            tr("The {noun} is over the limit of {limit}.", noun=noun, limit=size_text(max_bytes))
        )
    if isinstance(source, bytes):
        source = source.decode(json.detect_encoding(source), "replace")
    # Text that is pasted from a web page or an editor can bring these along.
    return source.replace("\ufeff", "").replace("\xa0", " ")
