"""Finding the line of a Python program that made a call, and the calls that led there."""

import ast
import linecache
import sysconfig
from contextlib import suppress
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from explorer.trace.location import Location, SourceLine

MAX_CALLERS = 8
_SIMULATOR = ("explorer.instructions", "explorer.machine")
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_UNKNOWN = Location(SourceLine("", 0, ""))


class _Node:
    """A stack of frames, from the innermost outward. Its children have one more frame each."""

    __slots__ = ("children", "code", "is_whole", "location", "package")

    def __init__(self, location: Location | None, package: str, is_whole: bool) -> None:
        self.location, self.package, self.is_whole = location, package, is_whole
        self.children: dict[tuple[int, int], _Node] = {}
        self.code: CodeType | None = None  # kept, so that its id is not given to another


class Locator:
    """Works each location out once. Another call from the same place costs a look-up a frame."""

    def __init__(self) -> None:
        self._root = _Node(None, "", False)

    def locate(self, frame: FrameType | None) -> Location:
        """The innermost line outside the simulator, from `frame` outward."""
        node = self._root
        while frame is not None and not node.is_whole:
            key = (id(frame.f_code), frame.f_lasti)  # Code objects are slow to hash.
            node = node.children.get(key) or node.children.setdefault(key, _child(node, frame))
            frame = frame.f_back
        return node.location or _UNKNOWN

    def __reduce__(self) -> tuple[Any, ...]:
        return Locator, ()


def _child(node: _Node, frame: FrameType) -> _Node:
    code, module = frame.f_code, str(frame.f_globals.get("__name__", ""))
    location, package = node.location, node.package or module.partition(".")[0]
    if module.startswith(_SIMULATOR):
        child = _Node(location, node.package, False)
    elif location and _is_host(module, code.co_filename, package):
        child = _Node(location, package, True)
    else:
        line = _source_line(frame)
        if location is None:
            location = Location(line, (), (code.co_name,))
        elif line[:2] != (location.line, *location.callers)[-1][:2]:  # not so a comprehension's
            location = location.called_from(line, code.co_name)
        is_top = code.co_name == "<module>" or len(location.callers) == MAX_CALLERS
        child = _Node(location, package, is_top)
    child.code = code
    return child


def _is_host(module: str, file: str, package: str) -> bool:
    """Whether a frame belongs to what runs the program, such as a test runner or a panel."""
    if module.partition(".")[0] == "explorer":
        return not module.startswith("explorer.kernels")
    return file.startswith(_LIBRARIES) and module.partition(".")[0] != package


def _source_line(frame: FrameType) -> SourceLine:
    code, number = frame.f_code, frame.f_lineno
    first, last, start, end = next(islice(code.co_positions(), frame.f_lasti // 2, None))
    lines = linecache.getlines(code.co_filename, frame.f_globals)
    text = "".join(lines[number - 1 : number])
    if first and last and first < last <= len(lines):
        # Columns count bytes. Python rewrites the call itself on one line, without its comments.
        rows = [line.encode() for line in lines[first - 1 : last]]
        call = b"".join([rows[0][start:], *rows[1:-1], rows[-1][:end]])
        with suppress(SyntaxError, ValueError):  # The file has changed since it was run.
            text = rows[0][:start].decode() + ast.unparse(ast.parse(call, mode="eval"))
    return SourceLine(code.co_filename, number, text.strip())
