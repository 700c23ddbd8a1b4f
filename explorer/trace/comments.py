"""The comments in C++ or Python source, and the lines of the calls that each stands in."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_CPP_TOKEN = re.compile(
    r"""
      (?P<comment> //(?:\\\r?\n|[^\n])* | /\*.*?\*/ )
    | (?:u8|[uUL])?R"(?P<fence>[^\s()\\]*)\(.*?\)(?P=fence)"    # a raw string
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \d[\w']* | \w+ | \\\r?\n | \S | \n                        # 1'000 is one number
    """,  # not prose
    re.VERBOSE | re.DOTALL,
)


class Comment(NamedTuple):
    text: str
    line: int  # the last, if it has several
    covers: set[int]  # its own lines, and any by which a call around it may be known


def comments_of(file: str, text: str) -> list[Comment]:
    """A notebook's cell has no suffix to go by, so whatever parses as Python is Python."""
    try:
        return _python_comments(text, ast.parse(text))
    except (SyntaxError, ValueError, RecursionError):
        is_python = file.endswith(".py")
        return _python_comments(text, ast.parse("")) if is_python else list(_cpp_comments(text))


def _python_comments(text: str, tree: ast.AST) -> list[Comment]:
    calls = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and node.lineno != node.end_lineno
    ]
    comments = []
    with suppress(tokenize.TokenError, SyntaxError):  # The file has changed since it was run.
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                line = token.start[0]
                around = [each for each in calls if each.lineno <= line <= (each.end_lineno or 0)]
                # In a chain of methods, Python gives a call the line of its method's name.
                starts = {n or 0 for each in around for n in (each.lineno, each.func.end_lineno)}
                comments.append(Comment(token.string, line, {line, *starts}))
    return comments


def _cpp_comments(text: str) -> Iterator[Comment]:
    """Compilers differ in which line of a call they name, so a comment covers its statement."""
    comments, statements = _cpp_pieces(text)
    for comment, first, last in comments:
        around = [range(a, b + 1) for a, b in statements if a <= last and first <= b]
        yield Comment(comment, last, set(range(first, last + 1)).union(*around))


def _cpp_pieces(text: str) -> tuple[list[tuple[str, int, int]], list[tuple[int, int]]]:
    """The comments, and the statements of several lines, each with its first and last line."""
    comments, statements = [], []
    line, start, depth, is_directive = 1, 0, 0, False  # `start` is 0 between statements
    for match in _CPP_TOKEN.finditer(text):
        token = match[0]
        last = line + token.count("\n")
        if match["comment"]:
            comments.append((token, line, last))
        elif token == "#" or is_directive:
            is_directive = token != "\n"
        elif token != "\n":
            start, depth = start or line, max(0, depth + (token == "(") - (token == ")"))
            if token == ";" or (token in "{}" and not depth):
                statements += [(start, line)] * (start < line)
                start = depth = 0
        line = last
    return comments, statements
