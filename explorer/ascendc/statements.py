"""What a line of C++ is part of: its statement, its function, and the variable that it names."""

import re
from bisect import bisect_right

from explorer.ascendc.code_text import code_only
from explorer.trace.location import SourceLine

MAX_STATEMENT_LINES = 30
MAX_HEADING_CHARACTERS = 4000

_HEADING = re.compile(r"(~?\w+)\s*(?:<[^()]*>)?\s*\(")
_NOT_FUNCTIONS = {"if", "for", "while", "switch", "catch", "constexpr", "alignas", "decltype"}
_ARGUMENTS = r"(?:<[^;()]*>)?\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_VARIABLE = r"(\w+)\s*(?:\[[^\]]*\]\s*)*"


def _assigned_from(call: str) -> str:
    """`x = queue.Call<T>()`, but not a slice of that, which would have another start."""
    return rf"{_VARIABLE}=[^;=(]*?\b(?:{call})\s*{_ARGUMENTS}(?!\s*\[)"


def _first_argument_of(call: str) -> str:
    return rf"\b{call}\s*(?:<[^;()]*>)?\s*\((?:[^,;()]*?(?:\.|->))?[\s*]*{_VARIABLE}[,)]"


# For each call that makes a tensor or a buffer, how the source says what that is called.
_NAMINGS = {
    call: re.compile("|".join(patterns))
    for call, patterns in {
        "alloc_tensor": (_assigned_from("AllocTensor"), _first_argument_of("AllocTensor")),
        "deque": (_assigned_from("DeQue"), _first_argument_of("DeQue")),
        "get_tensor": (_assigned_from("Get|GetWithOffset|AllocTensor|DeQue"),),
        "place_tensor": (
            _assigned_from("Alloc|LocalTensor"),
            rf"[>,]\s*(\w+)\s*(?:{_ARGUMENTS}|\{{)",
        ),
        "pop_stack_buffer": (_first_argument_of("PopStackBuffer"),),
        "init_buffer": (_first_argument_of("InitBuffer"),),
        "init_pool": (_first_argument_of("InitBufPool"),),
    }.items()
}


def variables_named(call: str, statement: str) -> list[str]:
    """One for each time that the statement makes this call, if it names the result."""
    return ["".join(match.groups("")) for match in _NAMINGS[call].finditer(code_only(statement))]


class SourceFile:
    def __init__(self, name: str, text: str) -> None:
        self._name, self._lines = name, text.split("\n")
        code = code_only(text)
        self._code_lines = code.split("\n")
        self._is_continued = _continued_lines(self._code_lines)
        self._function_starts, self._function_names = _functions(code)

    def statement(self, number: int) -> SourceLine:
        """The statement around a line. One of several lines is given on one, without comments."""
        if number > len(self._lines):
            return SourceLine(self._name, number, "")
        first = last = number - 1
        while first > max(0, number - MAX_STATEMENT_LINES) and self._is_continued[first - 1]:
            first -= 1
        while last < min(len(self._lines) - 1, first + MAX_STATEMENT_LINES):
            if not self._is_continued[last]:
                break
            last += 1
        if first == last:
            return SourceLine(self._name, number, self._lines[first].strip())
        parts = (self._without_comment(index) for index in range(first, last + 1))
        return SourceLine(self._name, first + 1, " ".join(filter(None, parts)))

    def _without_comment(self, index: int) -> str:
        line, code_length = self._lines[index], len(self._code_lines[index].rstrip())
        return (line[:code_length] + re.split(r"/[/*]", line[code_length:])[0]).strip()

    def function(self, number: int) -> str:
        return self._function_names[bisect_right(self._function_starts, number) - 1]


def _continued_lines(code_lines: list[str]) -> list[bool]:
    """For each line, whether its statement goes on in the next."""
    continued, depth = [False], 0
    for line in map(str.strip, code_lines):
        depth = 0 if line.endswith(";") else max(0, depth + line.count("(") - line.count(")"))
        is_open = depth > 0 or not line.endswith((";", "{", "}", ":", ")", "else", "const"))
        continued.append(is_open if line else continued[-1])
    return continued[1:]


def _functions(code: str) -> tuple[list[int], list[str]]:
    """The line on which each function's body opens, and its name."""
    starts, names = [0], [""]
    line, counted_to, heading_start, depth_in_function = 1, 0, 0, 0
    for mark in re.finditer(r"[{};]", code):
        if depth_in_function:
            depth_in_function += (mark[0] == "{") - (mark[0] == "}")
        elif mark[0] == "{":
            heading = code[max(heading_start, mark.start() - MAX_HEADING_CHARACTERS) : mark.start()]
            if heading.count("(") > heading.count(")"):  # a bare statement's argument in braces
                heading = ""
            called = (each for each in _HEADING.findall(heading) if not each.startswith("__"))
            if name := next((each for each in called if each not in _NOT_FUNCTIONS), ""):
                line, counted_to = line + code.count("\n", counted_to, mark.start()), mark.start()
                starts.append(line)
                names.append(name)
                depth_in_function = 1
        heading_start = mark.end()
    return starts, names
