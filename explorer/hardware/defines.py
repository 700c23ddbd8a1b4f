"""Sizes and alignments read from the compiler's -DPTO_* flags."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from explorer.errors import ExplorerError, choice
from explorer.messages import tr

MAX_VALUE_CHARACTERS = 200

_MACRO_BUFFER = {
    "UBUF": "UB",
    "CBUF": "L1",
    "L0A": "L0A",
    "L0B": "L0B",
    "L0C": "L0C",
    "BIAS": "Bias",
    "FBUF": "FBuffer",
    "SCALELEFT": "ScaleLeft",
    "SCALERIGHT": "ScaleRight",
}
_KEYWORD = {
    f"PTO_{macro}_{figure}_BYTES": buffer + suffix
    for macro, buffer in _MACRO_BUFFER.items()
    for figure, suffix in (("SIZE", ""), ("ALIGN", "_align"))
}
# A value runs on over spaces, until the next flag, comment or line.
_DEFINITION = re.compile(
    r"(?:-D|(?<!\w))(PTO_\w+)[ \t]*=?[ \t]*"
    r"((?:(?!(?<![^\s'\"])(?:-[-a-z]|PTO_|\S+\.[a-z])|/[/*])[^\n\r;])*)",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"\b(0x[0-9a-f]+|\d+)(?:ull|llu|ul|lu|ll|u|l)?\b", re.IGNORECASE)
_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.LShift: lambda value, bits: value << min(bits, 64),
    ast.RShift: operator.rshift,
}


def read_defines(defines: Any) -> tuple[dict[str, int], list[str]]:
    """The overrides among some compiler flags, as keywords, and the platforms that they name."""
    if defines is None or defines is False:
        return {}, []
    is_several = np.iterable(defines) and not isinstance(defines, str | bytes | Mapping)
    text = "\n".join(map(str, defines)) if is_several else str(defines)
    overrides, platforms = {}, []
    for macro, value in _DEFINITION.findall(text):
        name = macro.upper()
        if name.startswith("PTO_NPU_ARCH_"):
            platforms.append(name)
        elif any(word in name for word in ("SIZE", "ALIGN", "BYTES")):
            overrides[_KEYWORD[choice(tr("macro"), macro, _KEYWORD)]] = _value(macro, value)
    if text.strip() and not overrides and not platforms:
        raise ExplorerError(
            tr(
                "defines sets no buffer size or alignment. "
                "Write it as for the compiler, such as '-DPTO_UBUF_SIZE_BYTES=(128u*1024u)'."
            )
        )
    return overrides, platforms


def _value(macro: str, expression: str) -> int:
    plain = re.sub(r"""['"\\]""", "", expression).strip()
    try:
        if len(plain) > MAX_VALUE_CHARACTERS:
            raise ValueError(plain)
        return _evaluate(ast.parse(_LITERAL.sub(_decimal, plain), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        raise ExplorerError(
            tr(
                "defines gives {macro} the value {value!r}. It needs a byte count made of whole "
                "numbers, brackets and + - * / << >>, such as (128u*1024u).",
                macro=macro,
                value=plain[:MAX_VALUE_CHARACTERS],
            )
        ) from None


def _decimal(literal: re.Match[str]) -> str:
    """C reads a leading zero as octal."""
    digits = literal[1].lower()
    return str(int(digits, 16 if digits.startswith("0x") else 8 if digits[0] == "0" else 10))


def _evaluate(node: ast.expr) -> int:
    match node:
        case ast.Constant(value) if type(value) is int:
            return value
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
    raise ValueError(ast.dump(node))
