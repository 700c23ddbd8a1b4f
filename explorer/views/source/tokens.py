"""Source text as lines of tokens. The browser colours them by kind, and puts them in as text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String

CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c", ".asc", ".cce", ".h", ".hpp", ".hh", ".inc", ".inl")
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
_ASCENDC_WORDS = {
    **dict.fromkeys(("__aicore__", "__global__", "__vector__", "__cube__", "__mix__"), "keyword"),
    **dict.fromkeys(("__gm__", "__ubuf__", "__BLOCK_LOCAL__"), "keyword"),
    **dict.fromkeys(("half", "bfloat16_t", "GM_ADDR", "LocalTensor", "GlobalTensor"), "type"),
    **dict.fromkeys(("TPipe", "TQue", "TQueBind", "TBuf", "TBufPool"), "type"),
}
_ARGUMENTS = re.compile(r"(<[^;()\n]{1,100}>)?\(")  # what follows the name in a call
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
        kind = _kind(token_type)
        if not kind and part.isidentifier():
            kind = "call" if _ARGUMENTS.match(text, start + len(part)) else ""
            kind = _ASCENDC_WORDS.get(part, kind) if is_cpp else kind
        yield Token(kind, part)


@lru_cache
def _kind(token_type: Any) -> str:
    return next((kind for family, kind in _KINDS if token_type in family), "")


def statement_length(lines: Sequence[Line], statement: str) -> int:
    """How many of these lines a statement takes, of which a location has the text on one line.

    Python's is reworded there, so brackets that are still open count as well.
    """
    depth, rest = 0, "".join(statement.split())
    for count, (line, following) in enumerate(pairwise([*lines, ()]), 1):
        for character in "".join(token.text for token in line if not token.kind):
            depth = max(depth + _BRACKET_DEPTH.get(character, 0), 0)
        rest = rest.removeprefix(_code(line))
        if not (depth or (rest and following and rest.startswith(_code(following) or " "))):
            return count
    return 1


def _code(line: Line) -> str:
    """Without comments or spaces."""
    return "".join(word for kind, text in line if kind != "comment" for word in text.split())
