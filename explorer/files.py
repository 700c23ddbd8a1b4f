"""The text of a log or a device file, whether a user gives its path or its contents."""

import os
import re
from pathlib import Path

from explorer.errors import ExplorerError
from explorer.text import size_text


def is_file_name(source: object) -> bool:
    """Contents have a second line, or something that assigns a value."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    is_content = not source.strip() or re.search(r"[\n\r={]", source.strip())
    return not is_content or os.path.isfile(source)


def text_of(source: object, noun: str, most_bytes: int) -> str:
    """`noun` is what to call it in a message."""
    if is_file_name(source):
        name = str(source).strip().strip("\"'")
        try:
            with Path(name).expanduser().open("rb") as file:
                source = file.read(most_bytes + 1)
        except (OSError, ValueError, RuntimeError) as error:
            reason = getattr(error, "strerror", error)
            raise ExplorerError(f"Cannot read the {noun} {name[:200]!r}: {reason}.") from None
    if not isinstance(source, str | bytes):
        raise ExplorerError(f"A {noun} is a path or some text, not {type(source).__name__}.")
    if len(source) > most_bytes:
        raise ExplorerError(f"The {noun} is over the limit of {size_text(most_bytes)}.")
    text = source.decode(errors="ignore") if isinstance(source, bytes) else source
    # Every line that matters is ASCII, so without its NULs a file from PowerShell reads the same.
    return text.replace("\0", "").replace("\ufeff", "").replace("\xa0", " ")
