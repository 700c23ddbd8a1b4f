"""The lab's controls, and how the editor is kept in step with the drafts."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from explorer.ascendc.compile_error import CompileError
from explorer.ascendc.examples import EXAMPLES
from explorer.ascendc.source import read_source
from explorer.errors import ExplorerError, choice
from explorer.hardware.arch import Arch
from explorer.messages import tr
from explorer.views.catalog import open_view, views_of
from explorer.views.view import View
from explorer.widgets.labs.ascendc.drafts import OWN, Draft, Drafts
from explorer.widgets.labs.ascendc.editor import BOXES, MAX_CHARACTERS, Editor
from explorer.widgets.labs.ascendc.runner import report_of_error, report_of_run, run_draft
from explorer.widgets.labs.lab import Lab, dropdown, menu_options, refusal
from explorer.widgets.upload import Upload


class AscendCLab(Lab):
    views = ("memory",)
    step_after_change = None

    def __init__(self) -> None:
        self._drafts = Drafts()
        self._loaded = [OWN]  # for each revision in the editor, the draft that its edits go to
        self._too_long: set[int] = set()  # the revisions whose latest edit did not fit
        self._menu = dropdown(
            tr("example"),
            self._drafts.labels(),
            next(iter(EXAMPLES)),
            tr("Your edits stay in this menu"),
        )
        super().__init__({"example": self._menu})
        tip = tr("Open a .cpp or .asc file")
        self.upload = Upload(tr("Open file"), tip, MAX_CHARACTERS, self._open_file)
        self.editor = Editor(self._on_edit, lambda: self.on_change(), self._reword_examples)
        self._menu.layout.max_width = "290px"  # A file's name may be long.
        self.row += [self.upload, self.editor, self.upload.message]
        self.assign({})

    @property
    def _draft(self) -> Draft:
        return self._drafts[self._menu.value]

    @property
    def values(self) -> dict[str, Any]:
        draft = self._draft
        return {"example": self._menu.value, "code": draft.code, "arguments": draft.arguments}

    def run(self, arch: Arch) -> View:
        draft = self._draft
        try:
            if self._too_long & {getattr(self.editor, box)[0] for box in BOXES}:
                raise _too_long()
            outcome = run_draft(draft, arch)
        except ExplorerError as error:
            self.editor.show_report(partial(report_of_error, error, draft.file))
            return refusal(arch, "compile" if isinstance(error, CompileError) else "setup", error)
        except KeyboardInterrupt:
            stopped = ExplorerError(tr("The run was interrupted."))
            self.editor.show_report(partial(report_of_error, stopped, draft.file))
            raise
        finally:
            self._load_editor()
        self.editor.show_report(partial(report_of_run, outcome, draft.file))
        return open_view(outcome.trace)

    def offered_views(self, shown: View) -> tuple[str, ...]:
        return tuple(views_of(shown.subject))

    def opening_step(self, view: View, by: str) -> int:
        """That of the worst finding, or else the first."""
        faults = [each for each in view.findings if each.severity != "note"]
        worst = min(faults, key=lambda each: each.severity != "error", default=None)
        return 0 if worst is None else view.step_of(worst, by)

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        values = {choice(tr("setting"), n, self.values): value for n, value in settings.items()}
        if "example" in values:
            values["example"] = choice("example", values["example"], self._drafts)
        if not isinstance(values.get("arguments", ""), str):
            raise ExplorerError(tr('arguments must be lines of Python, such as "rows = 12".'))
        if "code" in values:
            values |= self._checked_code(values["code"], "example" in values)
        return values

    def _checked_code(self, code: Any, has_example: bool) -> dict[str, Any]:
        """Code from Python is a new entry in the menu, unless it is a change to a named one."""
        file, text = read_source(code)
        if len(text) > MAX_CHARACTERS:
            raise _too_long()
        label = Path(file).name if isinstance(code, PathLike) or code == file else tr("Your code")
        return {"code": text} if has_example else {"code": text, "new": Draft(label, file)}

    def assign(self, values: dict[str, Any]) -> None:
        name = self._drafts.add(values["new"]) if "new" in values else self._menu.value
        name = values.get("example", name)
        for box in values.keys() & BOXES:
            name = self._change(name, box, values[box])
        self._choose(name)
        self.upload.say("")
        self._load_editor()

    def _change(self, name: str, box: str, text: str) -> str:
        """The name of the draft that has the change."""
        if getattr(self._drafts[name], box) != text:
            name = self._drafts.editable(name)
            setattr(self._drafts[name], box, text)
        return name

    def _choose(self, name: str) -> None:
        with self._quietly():
            if len(self._menu.options) != len(self._drafts):
                self._menu.options = menu_options(self._drafts.labels())
            self._menu.value = name

    def _load_editor(self) -> None:
        name, draft = self._menu.value, self._draft
        with self.editor.hold_sync():
            self.editor.file = Path(draft.file).name
            for box in BOXES:
                revision, text = getattr(self.editor, box)
                if (self._loaded[revision], text) != (name, getattr(draft, box)):
                    setattr(self.editor, box, (len(self._loaded), getattr(draft, box)))
                    self._loaded.append(name)

    def _reword_examples(self) -> None:
        self._drafts.reword()
        self._load_editor()

    def _on_edit(self, box: str, revision: int, text: str | None) -> None:
        if text is None:
            self._too_long.add(revision)
            return
        self._too_long.discard(revision)
        name = self._loaded[revision]
        changed = self._change(name, box, text)
        on_show = [getattr(self.editor, each)[0] for each in BOXES]
        is_on_show = name == self._menu.value and revision in on_show
        for each in on_show if is_on_show else [revision]:
            self._loaded[each] = changed
        self._choose(changed if is_on_show else self._menu.value)
        if is_on_show:
            setattr(self.editor, box, (revision, text))

    def _open_file(self, name: str, content: bytes) -> None:
        self.assign({"new": Draft(name, name, read_source(content).text)})
        self.on_change()


def _too_long() -> ExplorerError:
    return ExplorerError(tr("The editor takes up to {limit:,} characters.", limit=MAX_CHARACTERS))
