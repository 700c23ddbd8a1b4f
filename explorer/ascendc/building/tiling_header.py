"""The struct that an operator's build generates from BEGIN_TILING_DATA_DEF in its host header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explorer.ascendc.code_text import code_only, comma_separated
from explorer.ascendc.source import Source, read_source
from explorer.errors import ExplorerError, fold
from explorer.messages import tr

_NAMESPACE = "ExplorerTiling"  # keeps the header's constants apart from the kernel's own
_DEFINITION = re.compile(
    r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\)(.*?)\bEND_TILING_DATA_DEF\b", re.DOTALL
)
_FIELD = re.compile(r"\bTILING_DATA_FIELD_DEF(_ARR|_STRUCT)?\s*\(((?:[^()]|\([^()]*\))*)\)")
_REGISTRATION = re.compile(r"\bREGISTER_TILING_DATA_CLASS\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
_CONSTANT = re.compile(r"\bconst(?:expr)?\s+(?:u?int\w*|size_t)\s+(\w+)\s*=([^;]+);")
_DEFINE = re.compile(r"^[ \t]*#\s*define\s+(\w+)[ \t]+([^\n/]+)", re.MULTILINE)
_INCLUDE = re.compile(r'^[ \t]*#\s*include\s*"([^"\n]+)"', re.MULTILINE)


class TilingStructs(NamedTuple):
    declarations: str  # C++ to put before the source
    by_operator: dict[str, str]  # by its folded name; "" has the one for any other kernel

    def struct_for(self, kernel: str, tiling_key: int) -> str:
        """The kernel add_rms_norm is that of the operator AddRmsNorm."""
        names = (fold(f"{kernel}_{tiling_key}"), fold(kernel), "")
        return next(filter(None, map(self.by_operator.get, names)), "")


def generated_structs(headers: list[Source]) -> TilingStructs:
    seen: set[str] = set()
    text = "\n".join(part for header in headers for part in _with_included(header, seen))
    code = code_only(text)
    bodies = dict(_DEFINITION.findall(code))
    if not bodies:
        return _plain_header(Source(headers[-1].file, "\n".join(each.text for each in headers)))
    constants = dict(_DEFINE.findall(text)) | dict(_CONSTANT.findall(code))
    structs = [_struct(name, body, constants) for name, body in bodies.items()]
    lines = [f"namespace {_NAMESPACE} {{", *structs, "}"]  # not prose
    lines += [f"using {_NAMESPACE}::{name};" for name in bodies]
    registered = {op: struct for op, struct in _REGISTRATION.findall(code) if struct in bodies}
    # One that is registered as InnerOp is nested in another, and Op_100 is for one tiling key.
    whole = [s for op, s in registered.items() if op != f"{s}Op" and not re.search(r"_\d+$", op)]
    registered[""] = (whole or list(bodies))[-1]
    names = {fold(operator): f"{_NAMESPACE}::{struct}" for operator, struct in registered.items()}
    return TilingStructs("\n".join(lines), names)


def _with_included(header: Source, seen: set[str]) -> Iterator[str]:
    """The texts of the headers beside it that it includes, and then its own."""
    seen.add(header.file)
    for name in _INCLUDE.findall(header.text):
        path = (header.folder / name).resolve()
        if path.is_file() and str(path) not in seen:
            yield from _with_included(read_source(path), seen)
    yield header.text


def _struct(name: str, body: str, constants: dict[str, str]) -> str:
    """Unlike plain C++, a nested struct starts on 8 bytes, and the whole is padded to 8."""
    fields = []
    for kind, arguments in _FIELD.findall(body):
        parts = list(comma_separated(arguments)) or [""]
        size = f"[{_expanded(parts[1], constants)}]" if kind == "_ARR" and parts[2:] else ""
        fields.append(f"{'alignas(8) ' * (kind == '_STRUCT')}{parts[0]} {parts[-1]}{size};")
    return f"struct alignas(8) {name} {{ {' '.join(fields)} }};"  # not prose


def _expanded(expression: str, constants: dict[str, str]) -> str:
    def value(word: re.Match[str]) -> str:
        if word[1] not in constants:
            return word[0]
        others = {name: text for name, text in constants.items() if name != word[1]}
        return f"({_expanded(constants[word[1]], others)})"

    return re.sub(r"(?:\w+::)*(\w+)", value, expression)


def _plain_header(header: Source) -> TilingStructs:
    names = re.findall(r"\b(?:struct|class)\s+(\w+)\s*[{:]", code_only(header.text))
    if not names:
        raise ExplorerError(
            tr(
                "The tiling header {file} has neither BEGIN_TILING_DATA_DEF nor a struct.",
                file=header.file,
            )
        )
    return TilingStructs(header.text, {"": names[-1]})
