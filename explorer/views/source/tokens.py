"""Source text as lines of tokens. The browser colours them by kind, and puts them in as text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String

CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c", ".asc", ".cce", ".h", ".hpp", ".hh", ".inc", ".inl")
MAX_STATEMENT_LINES = 24
# The first that fits wins. source.css has a colour for each.
_KINDS = (
    (Comment.Preproc, "directive"),
    (Comment.PreprocFile, "string"),
    (Comment, "comment"),
    (Keyword.Type, "type"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Decorator, "directive"),
    (Name.Class, "type"),
    (String, "string"),
    (Number, "number"),
)
_BRACKET_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}


class Token(NamedTuple):
    kind: str  # "" for plain text
    text: str


Line = Sequence[Token]


def is_cpp(file: str) -> bool:
    return file.lower().endswith(CPP_SUFFIXES)


@lru_cache(maxsize=64)  # A lab shows the same text again after each change of a setting.
def token_lines(text: str, is_cpp: bool) -> list[Line]:
    """A line for each of the text's. Its lines must end in "\\n" alone."""
    lines: list[list[Token]] = [[]]
    for kind, run in groupby(_tokens(text, is_cpp), key=lambda token: token.kind):
        first, *others = "".join(token.text for token in run).split("\n")
        lines[-1].append(Token(kind, first))
        lines += ([Token(kind, part)] for part in others)
    return [[token for token in line if token.text] for line in lines[:-1]]


def _tokens(text: str, is_cpp: bool) -> Iterator[Token]:
    lexer = get_lexer_by_name("cpp" if is_cpp else "python")
    for start, token_type, part in lexer.get_tokens_unprocessed(text + "\n"):
        is_before_bracket = text.startswith("(", start + len(part))
        yield Token(_kind(token_type, is_before_bracket), part)


@lru_cache
def _kind(token_type: Any, is_before_bracket: bool) -> str:
    other = "call" if is_before_bracket and token_type in Name else ""
    return next((kind for family, kind in _KINDS if token_type in family), other)


def statement_length(lines: Sequence[Line]) -> int:
    """How many of these lines it takes to close the brackets that the first one opens."""
    depth = 0
    for count, line in enumerate(lines[:MAX_STATEMENT_LINES], 1):
        code = "".join(token.text for token in line if not token.kind)
        for character in code:
            depth = max(depth + _BRACKET_DEPTH.get(character, 0), 0)
        if not depth:
            return count
    return 1
