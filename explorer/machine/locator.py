"""Finding the line of a Python program that made a call, and the calls that led there."""

import ast
import linecache
import sys
import sysconfig
from contextlib import suppress
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from explorer.trace.location import Location, SourceLine

MAX_CALLERS = 8
MAX_BUILT_IN_CALLERS = 1  # In the package's own kernels, only a helper needs its caller shown.
_SIMULATOR = ("explorer.instructions", "explorer.machine", "explorer.kernels.quantized.machine")
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_UNKNOWN = Location(SourceLine("", 0, ""))


class _Node:
    """A stack of frames, from the innermost outward. Its children have one more frame each."""

    __slots__ = ("_all_children", "children", "code", "is_whole", "location", "package")

    def __init__(
        self, code: CodeType | None, location: Location, package: str, is_whole: bool
    ) -> None:
        self.code, self.location, self.package, self.is_whole = code, location, package, is_whole
        self.children: dict[int, _Node] = {}  # the latest at each offset in some code
        self._all_children: dict[tuple[int, int], _Node] = {}

    def child_for(self, frame: FrameType, sources: dict[str, str]) -> "_Node":
        key = (id(frame.f_code), frame.f_lasti)  # A node keeps its code, so no other gets that id.
        if key not in self._all_children:
            self._all_children[key] = _child(self, frame, sources)
        child = self.children[frame.f_lasti] = self._all_children[key]
        return child


class Locator:
    """Works each location out once. Another call from the same place costs a look-up a frame."""

    def __init__(self, sources: dict[str, str] | None = None) -> None:
        """`sources` is given the text of each file that a location names."""
        self._sources = {} if sources is None else sources
        self.supplied: Location | None = None  # stands in for the line of the Python program
        self._root = _Node(None, _UNKNOWN, "", False)

    def location(self, skip: int = 1) -> Location:
        """The innermost line outside the simulator, to which at least `skip` frames belong."""
        if self.supplied:
            return self.supplied
        node = self._root
        frame: FrameType | None = sys._getframe(skip)
        while frame is not None:
            # Code objects are slow to hash, so the key is the offset, and the code is compared.
            child = node.children.get(frame.f_lasti)
            if child is None or child.code is not frame.f_code:
                child = node.child_for(frame, self._sources)
            if child.is_whole:
                return child.location
            node, frame = child, frame.f_back
        return node.location

    def __reduce__(self) -> tuple[Any, ...]:
        return Locator, (self._sources,)


def _child(node: _Node, frame: FrameType, sources: dict[str, str]) -> _Node:
    code, module = frame.f_code, str(frame.f_globals.get("__name__", ""))
    location, package = node.location, node.package or module.partition(".")[0]
    if module.startswith(_SIMULATOR):
        return _Node(code, location, node.package, False)
    if location is _UNKNOWN:
        location = Location(_source_line(frame, sources), (), (code.co_name,))
    elif _is_host(module, code.co_filename, package):
        return _Node(code, location, package, True)
    elif (line := _source_line(frame, sources))[:2] != (location.line, *location.callers)[-1][:2]:
        # A comprehension has a frame of its own, but on the line of the function around it.
        location = location.called_from(line, code.co_name)
    most = MAX_BUILT_IN_CALLERS if location.line.is_built_in else MAX_CALLERS
    return _Node(
        code, location, package, code.co_name == "<module>" or len(location.callers) == most
    )


def _is_host(module: str, file: str, package: str) -> bool:
    """Whether a frame belongs to what runs the program, such as a test runner or a panel."""
    if module.partition(".")[0] == "explorer":
        return not module.startswith("explorer.kernels")
    return file.startswith(_LIBRARIES) and module.partition(".")[0] != package


def _file_of(frame: FrameType) -> str:
    """A notebook's cell goes by its prompt, such as "In[3]", and not by its temporary file."""
    file, get_shell = frame.f_code.co_filename, frame.f_globals.get("get_ipython")
    if (shell := get_shell and get_shell()) and (cell := shell.compile.format_code_name(file)):
        return str(cell[1])
    return file


def _source_line(frame: FrameType, sources: dict[str, str]) -> SourceLine:
    code, number, file = frame.f_code, frame.f_lineno, _file_of(frame)
    first, last, start, end = next(islice(code.co_positions(), frame.f_lasti // 2, None))
    if file not in sources:
        linecache.checkcache(code.co_filename)  # It may have been edited since an earlier run.
    lines = linecache.getlines(code.co_filename, frame.f_globals)
    if lines and file not in sources:
        sources[file] = "".join(lines)
    text = "".join(lines[number - 1 : number])
    if first and last and first < last <= len(lines):
        # Columns count bytes. Python rewrites the call itself on one line, without its comments.
        rows = [line.encode() for line in lines[first - 1 : last]]
        call = b"".join([rows[0][start:], *rows[1:-1], rows[-1][:end]])
        with suppress(SyntaxError, ValueError):  # The file has changed since it was run.
            text = rows[0][:start].decode() + ast.unparse(ast.parse(call, mode="eval"))
    return SourceLine(file, number, text.strip())
