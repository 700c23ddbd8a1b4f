"""The error for a source that does not build, placed at the user's own line."""

import os
import re
from collections.abc import Mapping
from typing import Any

from explorer.errors import ExplorerError
from explorer.messages import on_lines, sentences, tr

MAX_OUTPUT_CHARACTERS = 200_000
MAX_SHOWN_CHARACTERS = 400  # of the reason, and of the line

_DIAGNOSTIC = re.compile(r"^(?P<file>[^\n]*?):(?P<line>\d+):(?:\d+:)? *(?P<text>.*)$", re.MULTILINE)
# A newer linker puts the place in the object file, such as (.text+0x5), after the line.
_ERROR = re.compile(r"(?:fatal )?error: (.*)|(?:\(\S+\): )?(undefined reference.*)")  # not prose
_LINKER_ERROR = re.compile(r"undefined (?:reference to|symbol).*|error: .*")  # not prose


class CompileError(ExplorerError):
    """`file`, `line` and `reason` are those of the first error. `output` has all of them."""

    def __init__(
        self, reason: str, file: str, line: int, text: str = "", output: str = "", hint: str = ""
    ) -> None:
        """`text` is that of the line. `line` is 0 if the error has none."""
        self.reason, self.file, self.line, self.text = reason, file, line, text
        self.output, self.hint = output[:MAX_OUTPUT_CHARACTERS], hint
        place = f"{file}:{line}" if line else file
        brief = reason if len(reason) <= MAX_SHOWN_CHARACTERS else reason[:MAX_SHOWN_CHARACTERS]
        heading = tr("{place}: error: {reason}", place=place, reason=brief)
        shown = text and f"{line:5} | {text[:MAX_SHOWN_CHARACTERS]}"
        super().__init__(on_lines(heading, shown, sentences(hint, self._rest())))

    def _rest(self) -> str:
        if len(re.findall(r"\berror: ", self.output)) < 2:
            return ""
        return tr("There are more errors. This exception's output has all that the compiler said.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.reason, self.file, self.line, self.text, self.output, self.hint)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this. The Python frames that led here would tell a user nothing."""
        return [f"CompileError: {self}"]


def error_at(
    reason: str, file: str, line: int, sources: Mapping[str, str], output: str = ""
) -> CompileError:
    text = "".join(sources.get(file, "").split("\n")[line - 1 : line]).strip() if line else ""
    return CompileError(reason, file, line, text, output, _hint(reason, text))


def first_error(output: str, main_file: str, sources: Mapping[str, str]) -> CompileError:
    """`sources` are the user's files. An error in another is put on the line that led to it."""
    diagnostics = list(_DIAGNOSTIC.finditer(output))
    for index, diagnostic in enumerate(diagnostics):
        if error := _ERROR.match(diagnostic["text"]):
            # g++ says what led to an error before it, and clang after it.
            before = [each for each in diagnostics[:index] if "required " in each["text"]]
            for each in (diagnostic, *before, *diagnostics[index + 1 :]):
                if (file := os.path.normpath(each["file"])) in sources:
                    return error_at(error[1] or error[2], file, int(each["line"]), sources, output)
            break
    found = _LINKER_ERROR.search(output)
    reason = found[0].removeprefix("error: ") if found else output.strip().partition("\n")[0]
    return error_at(reason, main_file, 0, sources, output)


def _hint(reason: str, text: str) -> str:
    if macro := re.search(r"\bDTYPE_\w+", reason):
        return tr(
            'The operator\'s build supplies {macro}. Pass defines={{"{macro}": "half"}}, or '
            "-D {macro}=half, with the type that you want.",
            macro=macro[0],
        )
    if re.search("No such file|file not found", reason):  # not prose
        return tr("If the header is yours, name its folder in include_dirs, or with -I.")
    if typed := re.search("[\u3000\uff01-\uff5e\u201c\u201d]", text.partition("//")[0]):
        return tr("This line has {character!r}, which is not ASCII.", character=typed[0])
    return ""
