"""The compare lab: one op on several targets, as its tile grows."""

import inspect
from functools import partial
from typing import Any

import ipywidgets
import traitlets

from explorer.analysis.compare.arguments import is_one_target
from explorer.analysis.compare.labels import SHARED_MEMORY
from explorer.analysis.compare.largest import Fits, Search, fits
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import KIB, ON_CHIP
from explorer.hardware.lookup import get_arch
from explorer.hardware.targets import KNOWN_TARGETS, Target, distinct, get_target, target_label
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.kernels.sized import PROGRAMS
from explorer.trace.trace import Trace
from explorer.views.compare.cards import CARDS_PER_PAGE
from explorer.views.compare.view import COMPARISON_VIEWS, GrowthFilm
from explorer.views.film import Film
from explorer.widgets.labs.devices import TargetShelf
from explorer.widgets.labs.lab import Lab, dropdown, number_box

MAX_OTHERS = CARDS_PER_PAGE - 1  # beside the architecture in the picker
MAX_CHIP_CHARACTERS = 13
MAX_KIB = 16_384
TYPES = ("float32", "float16", "bfloat16", "int32", "int16", "int8")
NO_CHANGE, ADD = "nothing", "add a target…"


class TargetChips(ipywidgets.Box):
    """The chosen targets, each a button that takes it away, and a menu that adds one."""

    value = traitlets.Tuple()

    def __init__(self, shelf: TargetShelf, value: tuple[str, ...]) -> None:
        super().__init__(layout={"flex": "1 1 600px", "min_width": "0"})
        self._shelf, self._chips = shelf, [ipywidgets.Button() for _ in range(MAX_OTHERS)]
        self.menu = dropdown("beside", (ADD,), ADD, "Another NPU, or a Vulkan device")
        self.menu.layout = {"width": "180px", "flex": "0 0 auto"}
        self.menu.observe(self._on_pick, "value")
        for index, chip in enumerate(self._chips):
            chip.layout = {"width": "auto", "min_width": "60px", "flex": "0 1 auto"}
            chip.on_click(partial(self._remove, index))
        self.value = value
        self.refresh()

    def refresh(self) -> None:
        for chip, name in zip(self._chips, self.value, strict=False):
            short = (
                name if len(name) <= MAX_CHIP_CHARACTERS else name[: MAX_CHIP_CHARACTERS - 1] + "…"
            )
            chip.description, chip.tooltip = f"× {short}", f"Take {name} away"
        self.menu.options = (ADD, *(name for name in self._shelf.targets if name not in self.value))
        self.menu.value = ADD
        self.children = [self.menu, *self._chips[: len(self.value)]]

    def with_another(self, name: str) -> tuple[str, ...]:
        """When the row is full, the oldest makes room."""
        return (*(each for each in self.value if each != name), name)[-MAX_OTHERS:]

    def _on_pick(self, change: Any) -> None:
        if change.new not in (ADD, None):
            self.value = self.with_another(change.new)

    def _remove(self, index: int, _button: object) -> None:
        self.value = self.value[:index] + self.value[index + 1 :]


class CompareLab(Lab):
    by = "instruction"
    views = COMPARISON_VIEWS

    def __init__(self) -> None:
        self.shelf = TargetShelf(KNOWN_TARGETS, self._on_open)
        self._chips = TargetChips(self.shelf, ("A5", "Kirin9030", "RTX 4070", "Android 2022"))
        self._op, first = next(iter(PROGRAMS.items()))
        what_if = (NO_CHANGE, *ON_CHIP, SHARED_MEMORY)
        super().__init__(
            {
                "op": dropdown("op", [*PROGRAMS], self._op, "The program to run"),
                "size": number_box("grow to", first.size, 1, first.most, "The last size", 1024),
                "dtype": dropdown("type", TYPES, "float32", "The element type"),
                "buffers": number_box("buffers", 2, 1, 2, "2 is double buffering"),
                "what_if": dropdown("what if", what_if, NO_CHANGE, "A capacity to change"),
                "kib": number_box("had KiB", 128, 0, MAX_KIB, "Its new capacity", 16),
                "targets": self._chips,
            }
        )
        self.row.insert(-1, ipywidgets.Box(layout={"flex": "0 0 100%"}))
        self.row += [self.shelf.upload, self.shelf.message]
        self._working = ipywidgets.HTML().add_class("bx-working").add_class("bx-figures")
        self.footer = [self._working]
        self._kib_is_for = NO_CHANGE  # the capacity that the number in its box was meant for
        self._shown: Film | None = None
        self._searched: tuple[object, Fits] = (None, Fits())
        self.assign({})

    def film(self, arch: Arch) -> Film:
        self._start_from_real_capacity(arch)
        values, sized = self.values, PROGRAMS[self._op]
        options = {name: values[name] for name in self._options()}
        targets = self._targets(arch)
        # A change of size alone needs no new search.
        if self._searched[0] != (key := (self._op, options, targets)):
            sizes = range(sized.step, sized.most + 1, sized.step)
            search = Search(partial(sized.run, **options), targets, sizes, sized.unit)
            self._searched = (key, fits(search))
        film = GrowthFilm(self._searched[1], self._title(options), values["size"])
        film.view = self._shown.view if self._shown else film.view
        self._shown = film
        tables = [film.comparison, *(outcome for outcome in film.comparison if outcome.checks)]
        self._working.value = (
            f"<details><summary>The figures at {values['size']:,} {sized.unit}, and each Vulkan "
            f"demand. No shader is run.</summary>"
            f"{'<br>'.join(table._repr_html_() for table in tables)}</details>"
        )
        return film

    def opening_position(self, trace: Trace) -> int:
        return len(self._shown.timeline(self.by)) - 1 if self._shown else 0

    def _options(self) -> list[str]:
        parameters = inspect.signature(PROGRAMS[self._op].run).parameters
        return [name for name in ("dtype", "buffers") if name in parameters]

    def _title(self, options: dict[str, Any]) -> str:
        buffering = {1: "single buffered", 2: "double buffered"}.get(options.get("buffers", 0))
        return ", ".join(filter(None, (self._op, options.get("dtype"), buffering)))

    def _start_from_real_capacity(self, arch: Arch) -> None:
        what_if = self.values["what_if"]
        if what_if not in (self._kib_is_for, NO_CHANGE):
            chosen = (self.shelf.targets[name] for name in self._chips.value)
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
        for name in self._chips.value:
            target = self.shelf.targets[name]
            if what_if == SHARED_MEMORY and isinstance(target, VulkanTarget):
                target = target.changed({"max_shared_memory_per_block": kib * KIB})
                name, what_if = f"{name} ({kib} KiB)", NO_CHANGE
            if target != first:
                targets[distinct(name, targets)] = target
        if what_if == SHARED_MEMORY:
            self.shelf.say("Only a Vulkan device has shared memory. Add one to ask about it.")
        return targets

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The range of `size` is that of the op, and `targets` takes what `compare` does."""
        named = {choice("setting", name, self.controls): value for name, value in settings.items()}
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
                f"The panel shows {MAX_OTHERS} targets beside the architecture in its picker. "
                "ex.compare takes more."
            )
        found = [self.shelf.find(each, get_target) for each in given]
        return tuple(dict.fromkeys(map(self.shelf.name_of, found)))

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
        self.shelf.say("")
        super().assign(values)

    def settle(self) -> None:
        for name in ("dtype", "buffers"):
            self.controls[name].layout.display = None if name in self._options() else "none"
        self.controls["op"].tooltip = " ".join((PROGRAMS[self._op].run.__doc__ or "").split())
        self.controls["kib"].disabled = self.controls["what_if"].value == NO_CHANGE
        self._chips.refresh()

    def _on_open(self, names: list[str]) -> None:
        self.assign({"targets": self._chips.with_another(names[0])} if len(names) == 1 else {})
        self.on_change()
