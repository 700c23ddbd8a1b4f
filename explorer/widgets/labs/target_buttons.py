"""The compare lab's row of targets."""

from collections.abc import Collection
from functools import partial
from typing import Any

import ipywidgets
import traitlets

from explorer.messages import tr
from explorer.text import clipped_text
from explorer.views.compare.cards import CARDS_PER_PAGE
from explorer.widgets.labs.devices import TargetList
from explorer.widgets.labs.lab import dropdown, menu_options

MAX_OTHERS = CARDS_PER_PAGE - 1  # beside the architecture in the picker
MAX_BUTTON_CHARACTERS = 13
NO_TARGET = ""


class TargetButtons(ipywidgets.Box):
    """The chosen targets, each a button that takes it away, and a menu that adds one."""

    value = traitlets.Tuple()

    def __init__(self, target_list: TargetList, value: tuple[str, ...]) -> None:
        super().__init__(layout={"flex": "1 1 600px", "min_width": "0"})
        self._target_list = target_list
        self._buttons = [ipywidgets.Button() for _ in range(MAX_OTHERS)]
        self.menu = dropdown(tr("beside"), (), None, tr("Another NPU, or a Vulkan device"))
        self.menu.layout = {"width": "210px", "flex": "0 0 auto"}
        self.menu.observe(self._on_pick, "value")
        for index, button in enumerate(self._buttons):
            button.layout = {"width": "auto", "min_width": "60px", "flex": "0 1 auto"}
            button.on_click(partial(self._remove, index))
        self.value = value

    @property
    def is_full(self) -> bool:
        return len(self.value) >= MAX_OTHERS

    def refresh(self, on_show: Collection[str]) -> None:
        """The menu leaves out the chosen targets, and those that have a card for another reason."""
        for button, name in zip(self._buttons, self.value, strict=False):
            short = clipped_text(name, MAX_BUTTON_CHARACTERS)
            button.description, button.tooltip = f"× {short}", tr("Take {name} away", name=name)
        others = {n: n for n in self._target_list.targets if n not in (*self.value, *on_show)}
        prompt = tr("full: take one away") if self.is_full else tr("add a target…")
        self.menu.options = menu_options({NO_TARGET: prompt, **others})
        self.menu.value, self.menu.disabled = NO_TARGET, self.is_full
        self.children = [self.menu, *self._buttons[: len(self.value)]]

    def _on_pick(self, change: Any) -> None:
        if change.new not in (NO_TARGET, None, *self.value) and not self.is_full:
            self.value = (*self.value, change.new)

    def _remove(self, index: int, _button: object) -> None:
        self.value = self.value[:index] + self.value[index + 1 :]
