"""Functions that are defined twice: once for the host, and once with `__aicore__`.

The vendor's compiler tells the two apart, and the host's cannot. Where they say exactly the same,
one will do for both.
"""

import re
from collections.abc import Iterator

from explorer.ascendc.building.rewrite import Edit
from explorer.ascendc.code_text import closing

_END_OF_HEADING = re.compile(r"[{};]")
_NAMESPACE = re.compile(r"\bnamespace\b\s*([\w:]*)\s*$")
_WORD = re.compile(r"\S+")


def repeated_functions(code: str, text: str) -> Iterator[Edit]:
    """`code` is `text` with its strings blanked. A function that has any string is left alone."""
    seen = set()
    for scope, start, end in _inline_functions(code):
        words = tuple(text[start:end].split())
        if (scope, words) in seen and words == tuple(code[start:end].split()):
            yield from (Edit(*word.span(), "") for word in _WORD.finditer(code, start, end))
        seen.add((scope, words))


def _inline_functions(code: str) -> Iterator[tuple[str, int, int]]:
    """The namespace, the start and the end of each that is defined outside a class."""
    scopes: list[str] = []
    start = 0
    while mark := _END_OF_HEADING.search(code, start):
        heading, end = code[start : mark.start()], mark.end()
        if mark[0] == "}":
            del scopes[-1:]
        elif mark[0] == "{" and (namespace := _NAMESPACE.search(heading)):
            scopes.append(namespace[1])
        elif mark[0] == "{":
            end = closing(code, mark.start()) + 1
            if "(" in heading and re.search(r"\binline\b", heading):
                yield "::".join(scopes), mark.start() - len(heading.lstrip()), end
        start = end
