"""Searching C++ as text. Nothing here parses it: that is the compiler's job."""

import re
from collections.abc import Iterator

_NOT_CODE = re.compile(
    r"""//(?:\\\n|[^\n])* | /\*.*?(?:\*/|\Z)
    | R"(?P<delimiter>\w{0,16})\(.*?(?:\)(?P=delimiter)"|\Z)
    | "(?:\\.|[^"\\\n])*" | (?<![0-9a-fA-F])'(?:\\.|[^'\\\n])+'
    | ^[ \t]*\#(?:\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_CLOSERS = {"(": ")", "{": "}"}


def blanked(text: str) -> str:
    """Spaces in place of all but its line ends."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def code_only(text: str) -> str:
    """The text with its comments, strings and directives blanked, so that positions still hold."""
    return _NOT_CODE.sub(lambda match: blanked(match[0]), text)


def closing(code: str, opening: int) -> int:
    """The position of the bracket that closes the one at `opening`; the end if there is none."""
    pair, depth = code[opening] + _CLOSERS[code[opening]], 0
    for bracket in re.compile(f"[{pair}]").finditer(code, opening):
        depth += 1 if bracket[0] == pair[0] else -1
        if depth == 0:
            return bracket.start()
    return len(code)


def comma_separated(code: str) -> Iterator[str]:
    """The parts of a list, leaving whole those that have commas within brackets."""
    start = depth = 0
    for mark in re.finditer(r"[,<>()\[\]{}]", code):
        depth += (mark[0] in "<([{") - (mark[0] in ">)]}")
        if mark[0] == "," and depth == 0:
            yield code[start : mark.start()].strip()
            start = mark.end()
    if code[start:].strip():
        yield code[start:].strip()
