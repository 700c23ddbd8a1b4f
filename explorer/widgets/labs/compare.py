"""The compare lab: one op on several targets, as its tile grows."""

import inspect
from functools import partial
from typing import Any

import ipywidgets
import traitlets

from explorer.analysis.compare.arguments import is_one_target
from explorer.analysis.compare.labels import (
    SHARED_MEMORY,
    limit_label,
)
from explorer.analysis.compare.largest import Fits, Search, fits
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import KIB, ON_CHIP
from explorer.hardware.lookup import get_arch
from explorer.hardware.targets import KNOWN_TARGETS, Target, distinct, get_target, target_label
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.kernels.sized import PROGRAMS
from explorer.messages import tr
from explorer.views.catalog import open_view
from explorer.views.compare.cards import CARDS_PER_PAGE
from explorer.views.compare.series import GrowthSeries
from explorer.views.view import View
from explorer.widgets.labs.devices import TargetList
from explorer.widgets.labs.lab import (
    Lab,
    details_html,
    dropdown,
    menu_options,
    number_box,
)

MAX_OTHERS = CARDS_PER_PAGE - 1  # beside the architecture in the picker
MAX_BUTTON_CHARACTERS = 13
MAX_KIB = 16_384
TYPES = ("float32", "float16", "bfloat16", "int32", "int16", "int8")
NO_CHANGE, NO_TARGET = "nothing", ""


class TargetButtons(ipywidgets.Box):
    """The chosen targets, each a button that takes it away, and a menu that adds one."""

    value = traitlets.Tuple()

    def __init__(self, target_list: TargetList, value: tuple[str, ...]) -> None:
        super().__init__(layout={"flex": "1 1 600px", "min_width": "0"})
        self._target_list, self._buttons = (
            target_list,
            [ipywidgets.Button() for _ in range(MAX_OTHERS)],
        )
        self.menu = dropdown(tr("beside"), (), None, tr("Another NPU, or a Vulkan device"))
        self.menu.layout = {"width": "180px", "flex": "0 0 auto"}
        self.menu.observe(self._on_pick, "value")
        for index, button in enumerate(self._buttons):
            button.layout = {"width": "auto", "min_width": "60px", "flex": "0 1 auto"}
            button.on_click(partial(self._remove, index))
        self.value = value
        self.refresh()

    def refresh(self) -> None:
        for button, name in zip(self._buttons, self.value, strict=False):
            short = (
                name
                if len(name) <= MAX_BUTTON_CHARACTERS
                else name[: MAX_BUTTON_CHARACTERS - 1] + "…"
            )
            button.description, button.tooltip = f"× {short}", tr("Take {name} away", name=name)
        others = {name: name for name in self._target_list.targets if name not in self.value}
        self.menu.options = menu_options({NO_TARGET: tr("add a target…"), **others})
        self.menu.value = NO_TARGET
        self.children = [self.menu, *self._buttons[: len(self.value)]]

    def with_another(self, name: str) -> tuple[str, ...]:
        """When the row is full, the oldest makes room."""
        return (*(each for each in self.value if each != name), name)[-MAX_OTHERS:]

    def _on_pick(self, change: Any) -> None:
        if change.new not in (NO_TARGET, None):
            self.value = self.with_another(change.new)

    def _remove(self, index: int, _button: object) -> None:
        self.value = self.value[:index] + self.value[index + 1 :]


class CompareLab(Lab):
    by = "instruction"
    views = ("fit", "traffic")

    def __init__(self) -> None:
        self.target_list = TargetList(KNOWN_TARGETS, self._on_open)
        self._chosen = TargetButtons(
            self.target_list, ("A5", "Kirin9030", "RTX 4070", "Android 2022")
        )
        self._op, first = next(iter(PROGRAMS.items()))
        buffers = {name: name for name in ON_CHIP}
        what_if = {NO_CHANGE: tr("nothing"), **buffers, SHARED_MEMORY: limit_label(SHARED_MEMORY)}
        super().__init__(
            {
                "op": dropdown(tr("op"), [*PROGRAMS], self._op, tr("The program to run")),
                "size": number_box(
                    tr("grow to"), first.size, 1, first.most, tr("The last size"), 1024
                ),
                "dtype": dropdown(tr("type"), TYPES, "float32", tr("The element type")),
                "buffers": number_box(tr("buffers"), 2, 1, 2, tr("2 is double buffering")),
                "what_if": dropdown(tr("what if"), what_if, NO_CHANGE, tr("A capacity to change")),
                "kib": number_box(tr("had KiB"), 128, 0, MAX_KIB, tr("Its new capacity"), 16),
                "targets": self._chosen,
            }
        )
        self.row.insert(-1, ipywidgets.Box(layout={"flex": "0 0 100%"}))
        self.row += [self.target_list.upload, self.target_list.message]
        self._details = ipywidgets.HTML().add_class("bx-details").add_class("bx-figures")
        self.footer = [self._details]
        self._kib_is_for = NO_CHANGE  # the capacity that the number in its box was meant for
        self._searched: tuple[object, Fits] = (None, Fits())
        self.assign({})

    def run(self, arch: Arch) -> View:
        self._start_from_real_capacity(arch)
        values, sized = self.values, PROGRAMS[self._op]
        options = {name: values[name] for name in self._options()}
        targets = self._targets(arch)
        # A change of size alone needs no new search.
        if self._searched[0] != (key := (self._op, options, targets)):
            sizes = range(sized.step, sized.most + 1, sized.step)
            search = Search(partial(sized.run, **options), targets, sizes, sized.unit)
            self._searched = (key, fits(search))
        series = GrowthSeries(self._searched[1], self._title(options), values["size"])
        summary = tr(
            "The figures at {size:,} {unit}, and each Vulkan demand. No shader is run.",
            size=values["size"],
            unit=sized.unit,
        )
        devices = [outcome for outcome in series.comparison if outcome.checks]
        self._details.value = details_html(summary, [series.comparison, *devices])
        return open_view(series, self.last_view)

    def opening_position(self, view: View) -> int:
        return len(view.timeline(self.by)) - 1

    def _options(self) -> list[str]:
        parameters = inspect.signature(PROGRAMS[self._op].run).parameters
        return [name for name in ("dtype", "buffers") if name in parameters]

    def _title(self, options: dict[str, Any]) -> str:
        buffering = {1: tr("single buffered"), 2: tr("double buffered")}
        parts = (self._op, options.get("dtype"), buffering.get(options.get("buffers", 0)))
        return tr("{parts}", parts=list(filter(None, parts)))

    def _start_from_real_capacity(self, arch: Arch) -> None:
        what_if = self.values["what_if"]
        if what_if not in (self._kib_is_for, NO_CHANGE):
            chosen = (self.target_list.targets[name] for name in self._chosen.value)
            device = next((t for t in chosen if isinstance(t, VulkanTarget)), VulkanTarget())
            shared_bytes = device.max_shared_memory_per_block
            nbytes = arch.capacity(what_if) if what_if in ON_CHIP else shared_bytes
            with self._quietly():
                self.controls["kib"].value = (nbytes or 0) // KIB
        self._kib_is_for = what_if

    def _targets(self, arch: Arch) -> dict[str, Target]:
        """The picker's architecture comes first. "What if" changes it, or the first device."""
        what_if, kib = self.values["what_if"], self.values["kib"]
        first = get_arch(arch, defines="", **{what_if: kib * KIB}) if what_if in ON_CHIP else arch
        targets: dict[str, Target] = {target_label(first): first}
        for name in self._chosen.value:
            target = self.target_list.targets[name]
            if what_if == SHARED_MEMORY and isinstance(target, VulkanTarget):
                target = target.changed({"max_shared_memory_per_block": kib * KIB})
                name, what_if = f"{name} ({kib} KiB)", NO_CHANGE
            if target != first:
                targets[distinct(name, targets)] = target
        if what_if == SHARED_MEMORY:
            self.target_list.say(
                tr("Only a Vulkan device has shared memory. Add one to ask about it.")
            )
        return targets

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The range of `size` is that of the op, and `targets` takes what `compare` does."""
        named = {
            choice(tr("setting"), name, self.controls): value for name, value in settings.items()
        }
        values = super().checked({k: v for k, v in named.items() if k not in ("size", "targets")})
        if "size" in named:
            most = PROGRAMS[values.get("op", self._op)].most
            values["size"] = integer("size", named["size"], 1, most)
        if "targets" in named:
            values["targets"] = self._names_of(named["targets"])
        return values

    def _names_of(self, targets: Any) -> tuple[str, ...]:
        if is_one_target(targets):
            targets = [targets]
        given = list(targets.values() if isinstance(targets, dict) else targets)
        if len(given) > MAX_OTHERS:
            raise ExplorerError(
                tr(
                    "The panel shows {count} targets beside the architecture in its picker. "
                    "ex.compare takes more.",
                    count=MAX_OTHERS,
                )
            )
        found = [self.target_list.find(each, get_target) for each in given]
        return tuple(dict.fromkeys(map(self.target_list.name_of, found)))

    def assign(self, values: dict[str, Any]) -> None:
        """A new op brings its own range of sizes, and defaults for what is not given."""
        op = values.get("op", self.controls["op"].value)
        if op != self._op:
            self._op, sized, size = op, PROGRAMS[op], self.controls["size"]
            dtype = inspect.signature(sized.run).parameters.get("dtype")
            values = {"size": sized.size} | ({"dtype": dtype.default} if dtype else {}) | values
            with self._quietly():
                size.max, size.step = sized.most, max(sized.most // 256, sized.step)
        if "kib" in values:
            self._kib_is_for = values.get("what_if", self.values["what_if"])
        self.target_list.say("")
        super().assign(values)

    def settle(self) -> None:
        for name in ("dtype", "buffers"):
            self.controls[name].layout.display = None if name in self._options() else "none"
        self.controls["op"].tooltip = str(PROGRAMS[self._op].summary)
        self.controls["kib"].disabled = self.controls["what_if"].value == NO_CHANGE
        self._chosen.refresh()

    def _on_open(self, names: list[str]) -> None:
        self.assign({"targets": self._chosen.with_another(names[0])} if len(names) == 1 else {})
        self.on_change()
