"""A button that opens a file of the browser's computer, and the line that says how it went."""

from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets
import traitlets

from explorer.errors import ExplorerError
from explorer.exports.labels import player_labels
from explorer.messages import reworded, sentences, tr
from explorer.render.browser import widget_script
from explorer.text import size_text
from explorer.widgets.connection import confirming


class Upload(anywidget.AnyWidget):
    """`on_file` gets a file's name and contents. It refuses one by raising an `ExplorerError`.

    Text of several lines that is pasted into a sibling of class "bx-takes-file" arrives as a file
    with no name.
    """

    _esm = widget_script("upload.js")
    label = traitlets.Unicode().tag(sync=True)
    tip = traitlets.Unicode().tag(sync=True)
    labels = traitlets.Dict().tag(sync=True)
    max_bytes = traitlets.Int().tag(sync=True)

    def __init__(
        self, label: str, tip: str, max_bytes: int, on_file: Callable[[str, bytes], None]
    ) -> None:
        super().__init__(label=label, tip=tip, max_bytes=max_bytes, labels=player_labels())
        self._on_file = on_file
        self._received = bytearray()
        # A Label is plain text, and the classes stop MathJax from reading a name as a formula.
        self.message = ipywidgets.Label(layout={"display": "none"})
        for name in ("bx-message", "tex2jax_ignore", "mathjax_ignore"):
            self.message.add_class(name)
        self.on_msg(self._on_message)

    def say(self, text: str) -> None:
        self.message.value, self.message.layout.display = reworded(text), None if text else "none"

    def reword(self) -> None:
        with self.hold_sync():
            self.label, self.tip = reworded(self.label), reworded(self.tip)
            self.labels = player_labels()

    def open_file(self, name: str, content: bytes) -> None:
        self.say("")
        try:
            self._on_file(name, content)
        except ExplorerError as error:
            self._refuse(name, error.message)

    def _refuse(self, name: str, reason: str) -> None:
        self._received = bytearray()
        if name:
            self.say(sentences(tr("{file} was not opened.", file=name), reason))
        else:
            self.say(sentences(tr("The pasted text was not used."), reason))

    def _on_message(self, _widget: object, message: dict[str, Any], buffers: list[Any]) -> None:
        with confirming(self, message):
            if "unreadable" in message:
                self._refuse(message["name"], tr("The browser could not read it."))
            elif "offset" in message:
                self._receive(message["name"], message["size"], message["offset"], buffers[0])

    def _receive(self, name: str, size: int, offset: int, part: bytes) -> None:
        if size > self.max_bytes:
            limit = size_text(self.max_bytes)
            self._refuse(name, tr("It is over the limit of {limit}.", limit=limit))
        elif offset <= len(self._received):  # Otherwise it repeats the end of a finished file.
            self._received[offset:] = part
            if len(self._received) == size:
                content, self._received = bytes(self._received), bytearray()
                self.open_file(name, content)
