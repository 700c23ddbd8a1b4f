"""The targets that a lab offers by name, and the button that adds those of a file."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets

from explorer.errors import ExplorerError
from explorer.hardware.targets import Target, distinct, target_label
from explorer.hardware.vulkan.read import vulkan_devices
from explorer.messages import sentences, tr

MAX_NAME_CHARACTERS = 40


class TargetList:
    """`on_open` is told the names of the devices in a file that has just been opened."""

    def __init__(self, targets: Iterable[Target], on_open: Callable[[list[str]], None]) -> None:
        self.targets = {target.name: target for target in targets}
        self._on_open = on_open
        self.upload = ipywidgets.FileUpload(
            description=tr("Open device"),
            tooltip=tr("The output of vulkaninfo, a Khronos profile or a TVM target"),
            layout={"width": "150px"},
        )
        self.upload.observe(self._on_upload, "value")
        # A Label is plain text, and the classes stop MathJax from reading a name as a formula.
        self.message = ipywidgets.Label(layout={"display": "none"})
        for name in ("bx-message", "tex2jax_ignore", "mathjax_ignore"):
            self.message.add_class(name)

    def find(self, given: Any, look_up: Callable[[Any], Target]) -> Target:
        """A target that is in the list by name, or else whatever `look_up` makes of it."""
        return (
            self.targets[given]
            if isinstance(given, str) and given in self.targets
            else look_up(given)
        )

    def name_of(self, target: Target) -> str:
        """The name under which a target is kept. One that is new is added."""
        for name, known in self.targets.items():
            if (known, known.name) == (target, target.name):
                return name
        name = distinct(target_label(target)[:MAX_NAME_CHARACTERS], self.targets)
        self.targets[name] = target
        return name

    def say(self, text: str) -> None:
        self.message.value, self.message.layout.display = str(text), None if text else "none"

    def open(self, filename: str, content: bytes) -> None:
        """A file that cannot be read is explained, and changes nothing."""
        try:
            devices = vulkan_devices(content)
        except ExplorerError as error:
            self.say(sentences(tr("{file} was not opened.", file=filename), error.message))
            return
        names = list(dict.fromkeys(map(self.name_of, devices)))
        self._on_open(names)
        if len(names) > 1:
            some = "; ".join(names[:4]) + "; …" * (len(names) > 4)
            self.say(
                tr(
                    "{file} has {count} devices. Choose from the end of the menu: {names}",
                    file=filename,
                    count=len(names),
                    names=some,
                )
            )
        else:
            self.say(sentences(*devices[0].notes))

    def _on_upload(self, change: Any) -> None:
        for file in change.new:
            self.open(file.name, bytes(file.content))
        self.upload.value = ()
