"""The targets that a lab offers by name, and the button that adds those of a file."""

from collections.abc import Callable, Iterable
from typing import Any

from explorer.hardware.targets import Target, distinct, target_label
from explorer.hardware.vulkan.read import MAX_FILE_BYTES, vulkan_devices
from explorer.messages import sentences, tr
from explorer.widgets.upload import Upload

MAX_NAME_CHARACTERS = 40


class TargetList:
    """`on_open` is told the names of the devices in a file that has just been opened."""

    def __init__(self, targets: Iterable[Target], on_open: Callable[[list[str]], None]) -> None:
        self.targets = {target.name: target for target in targets}
        self._on_open = on_open
        tip = tr("The output of vulkaninfo, a Khronos profile or a TVM target")
        self.upload = Upload(tr("Open device"), tip, MAX_FILE_BYTES, self._add_devices)
        self.message = self.upload.message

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
        self.upload.say(text)

    def open(self, filename: str, content: bytes) -> None:
        """A file that cannot be read is explained, and changes nothing."""
        self.upload.open_file(filename, content)

    def _add_devices(self, filename: str, content: bytes) -> None:
        devices = vulkan_devices(content)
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
