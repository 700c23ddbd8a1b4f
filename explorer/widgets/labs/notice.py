"""A line under a lab's controls, for whatever the lab did that was not asked for."""

import ipywidgets

from explorer.messages import reworded, sentences


class Notice(ipywidgets.Label):
    """It takes no room while it is empty."""

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})
        # These classes stop MathJax from reading a user's text as a formula.
        for name in ("bx-message", "tex2jax_ignore", "mathjax_ignore"):
            self.add_class(name)
        self._pending: list[str] = []

    def add(self, sentence: str) -> None:
        self._pending.append(sentence)

    def show(self) -> None:
        """Show what was added since the last time, in place of what is there."""
        text, self._pending = reworded(sentences(*self._pending)), []
        self.value, self.layout.display = text, None if text else "none"
