"""The editor: a box for C++ and one for its arguments, with what the last run said."""

from collections.abc import Callable
from typing import Any, NamedTuple

import anywidget
import traitlets

from explorer.messages import tr
from explorer.render.browser import static_text, widget_script
from explorer.widgets.connection import confirming

MAX_CHARACTERS = 2**20
BOXES = ("code", "arguments")
_WORDS = {
    "code": tr("AscendC code"),
    "arguments": tr("Arguments, in Python"),
    "codePlaceholder": tr(
        "Paste a kernel, a program with main(), or statements such as {example}",
        example="Brcb(dst, src, 2, {1, 8});",  # not prose
    ),
    "argumentsPlaceholder": tr(
        "A run fills in the arguments. Set defines and include_dirs here too."
    ),
    "run": tr("Run (Ctrl+Enter)"),
    "runTip": tr("Build and run the code. In the editor, Tab indents; Escape and then Tab leaves."),
    "save": tr("Save"),
    "saveTip": tr("Download the code. The notebook does not keep it."),
    "hide": tr("Hide code"),
    "show": tr("Show code"),
    "hideTip": tr("Hide or show the editor"),
    "edited": tr("Edited since the last run."),
    "running": tr("Building and running…"),
    "stillRunning": tr("Still waiting for Python…"),
    "compilerOutput": tr("All that the compiler said"),
    "printed": tr("Printed output"),
}


class Mark(NamedTuple):
    box: str
    line: int
    severity: str
    text: str


class Report(NamedTuple):
    summary: str = ""
    severity: str = "note"
    marks: tuple[Mark, ...] = ()  # the first is brought into view
    finding: str = ""  # the worst, since the player's list may be off the screen
    remark: str = ""
    problem: str = ""  # why nothing ran
    folded: str = ""  # the compiler's output
    printed: str = ""


class Editor(anywidget.AnyWidget):
    """`on_edit(box, revision, text)` gets None for a text that is too long to send."""

    _esm, _css = widget_script("editor.js"), static_text("editor.css")
    words = traitlets.Dict().tag(sync=True)
    max_characters = traitlets.Int(MAX_CHARACTERS).tag(sync=True)
    file = traitlets.Unicode().tag(sync=True)
    # A revision and a text. Each edit names the revision that it changes, so one that arrives
    # after another example was chosen still reaches its own draft.
    code = traitlets.Tuple((0, "")).tag(sync=True)
    arguments = traitlets.Tuple((0, "")).tag(sync=True)
    report = traitlets.Dict().tag(sync=True)
    is_edited = traitlets.Bool().tag(sync=True)  # since the run that the report is about

    def __init__(
        self,
        on_edit: Callable[[str, int, str | None], None],
        on_run: Callable[[], None],
        on_reword: Callable[[], None],
    ) -> None:
        super().__init__()
        self._on_edit, self._on_run, self._on_reword = on_edit, on_run, on_reword
        self._reports = 0
        self.show_report(Report)
        self.on_msg(self._on_message)

    def show_report(self, make_report: Callable[[], Report]) -> None:
        """The report is made again for another language."""
        self.is_edited, self._make_report = False, make_report
        self._reports += 1  # so that the same report again is still a change
        self._word_report()

    def reword(self) -> None:
        self._on_reword()
        self._word_report()

    def _word_report(self) -> None:
        report = self._make_report()
        marks = [mark._asdict() for mark in report.marks]
        with self.hold_sync():
            self.words = {name: str(text) for name, text in _WORDS.items()}
            self.report = report._asdict() | {"marks": marks, "number": self._reports}

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        with confirming(self, message):
            if edit := message.get("edit"):
                self.is_edited = True
                self._on_edit(edit["name"], edit["revision"], edit["text"])
            elif "run" in message:
                self._on_run()
