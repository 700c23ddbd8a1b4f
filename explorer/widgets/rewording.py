"""Putting widgets into the language now in use, with no change to any setting.

Widgets are given messages, and not plain text, so that they can be worded again.
"""

import ipywidgets

from explorer.messages import Message, reworded

_TEXT_TRAITS = ("description", "tooltip", "placeholder")


def reword(widget: ipywidgets.Widget) -> None:
    """A widget with words in other places has a `reword` method of its own."""
    for name in (*_TEXT_TRAITS, *["value"] * isinstance(widget, ipywidgets.Label)):
        if isinstance(text := getattr(widget, name, None), Message):
            setattr(widget, name, reworded(text))
    if options := getattr(widget, "options", None):
        # To set `options` again would choose the first, and so change a setting.
        labels = (option[0] if isinstance(option, tuple) else option for option in options)
        widget.set_trait("_options_labels", tuple(map(str, labels)))
    if hasattr(widget, "reword"):
        widget.reword()
    for child in getattr(widget, "children", ()):
        reword(child)
