"""The compare lab: one op on several targets, as its tile grows."""

import inspect
from functools import partial
from typing import Any

import ipywidgets

from explorer.analysis.compare.arguments import is_one_target
from explorer.analysis.compare.labels import SHARED_MEMORY, limit_label
from explorer.analysis.compare.largest import Fits, Search, fits
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import KIB, ON_CHIP
from explorer.hardware.lookup import get_arch
from explorer.hardware.targets import KNOWN_TARGETS, Target, distinct, get_target, target_label
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.kernels.sized import PROGRAMS
from explorer.messages import clauses, reworded, tr, tr_in
from explorer.views.catalog import open_view
from explorer.views.compare.series import GrowthSeries
from explorer.views.view import View
from explorer.widgets.labs.devices import TargetList
from explorer.widgets.labs.lab import Details, Folded, Lab, dropdown, menu_options, number_box
from explorer.widgets.labs.notice import Notice
from explorer.widgets.labs.target_buttons import MAX_OTHERS, TargetButtons

MAX_KIB = 16_384
TYPES = ("float32", "float16", "bfloat16", "int32", "int16", "int8")
NO_CHANGE = "nothing"
FIRST = ""  # for "what if": the architecture in the picker, or the first device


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
                # A browser's arrows count their steps from the minimum, so that is 0.
                "size": number_box(
                    tr("grow to"), first.size, 0, first.most, tr("The last size"), 1024
                ),
                "dtype": dropdown(tr("type"), TYPES, "float32", tr("The element type")),
                "buffers": number_box(
                    tr_in("number", "buffers"), 2, 1, 2, tr("2 is double buffering")
                ),
                "what_if": dropdown(tr("what if"), what_if, NO_CHANGE, tr("A capacity to change")),
                "what_if_on": dropdown(tr("on"), [FIRST], FIRST, tr("The target to change")),
                "kib": number_box(
                    tr("had KiB"), 128, 0, MAX_KIB, tr("Its new capacity, with no reserve"), 16
                ),
                "targets": self._chosen,
            }
        )
        self.controls["what_if_on"].layout.max_width = "190px"
        self.header = [self.row.pop(0)]  # The op goes up a row, so that "what if" fits on one.
        self.notice = Notice()
        self.row.insert(-1, ipywidgets.Box(layout={"flex": "0 0 100%"}))
        self.row += [self.target_list.upload, self.target_list.message, self.notice]
        self._details = Details()
        self.footer = [self._details]
        self._default_dtype = "float32"
        # The capacity and the target that the number in `kib` is meant for. None: the next run's.
        self._kib_is_for: tuple[str, str] | None = (NO_CHANGE, "")
        self._real_kib = 0
        self._searched: tuple[object, Fits] = (None, Fits())
        self.assign({})

    def run(self, arch: Arch) -> View:
        self._settle_what_if(arch)
        values, sized = self.values, PROGRAMS[self._op]
        options = {name: values[name] for name in self._options()}
        step = sized.multiple(values["dtype"])
        shown = self._targets(arch)
        self._chosen.refresh(on_show=[name for name, t in shown.items() if t == arch])
        # A change of size alone needs no new search.
        if self._searched[0] != (key := (self._op, options, arch, list(shown.items()))):
            sizes = range(step, sized.most + 1, step)
            # Devices take their tiles from the first NPU. "What if" is not to change them.
            npus = {n: t for n, t in self._real_targets(arch).items() if isinstance(t, Arch)}
            search = Search(partial(sized.run, **options), npus | shown, sizes, sized.unit)
            self._searched = (key, fits(search, shown))
        if not values["size"]:
            self.notice.add(tr("The smallest size is {size}, so that is shown.", size=step))
        size = values["size"] or step
        series = GrowthSeries(self._searched[1], self._title(options), size)
        devices = [outcome for outcome in series.comparison if outcome.checks]
        summary = tr("The figures at {size:,} {unit}.", size=size, unit=sized.unit)
        if devices:
            summary = tr(
                "The figures at {size:,} {unit}, and each Vulkan demand. No shader is run.",
                size=size,
                unit=sized.unit,
            )
        self._details.show(Folded(summary, [series.comparison, *devices]))
        self.notice.show()
        return open_view(series, self.last_view)

    def opening_position(self, view: View) -> int:
        return len(view.timeline(self.by)) - 1

    def _options(self) -> list[str]:
        parameters = inspect.signature(PROGRAMS[self._op].run).parameters
        return [name for name in ("dtype", "buffers") if name in parameters]

    def _title(self, options: dict[str, Any]) -> str:
        buffering = {1: tr("single buffered"), 2: tr("double buffered")}
        return clauses(
            self._op, options.get("dtype", ""), buffering.get(options.get("buffers", 0), "")
        )

    def _real_targets(self, arch: Arch) -> dict[str, Target]:
        """The picker's architecture comes first."""
        targets: dict[str, Target] = {target_label(arch): arch}
        for name in self._chosen.value:
            if (target := self.target_list.targets[name]) != arch:
                targets[distinct(name, targets)] = target
        return targets

    def _candidates(self, arch: Arch) -> dict[str, Target]:
        """The targets that have the capacity in "what if", by their values in its menu."""
        values = self.values
        chosen = {name: self.target_list.targets[name] for name in self._chosen.value}
        able = {name: t for name, t in chosen.items() if _has(t, values["what_if"])}
        if values["what_if"] == SHARED_MEMORY:
            return able
        others = {n: t for n, t in able.items() if t != arch or n == values["what_if_on"]}
        return {FIRST: arch} | others

    def _settle_what_if(self, arch: Arch) -> None:
        """Offer the targets that it can change. Each starts from its own real capacity."""
        what_if, menu = self.values["what_if"], self.controls["what_if_on"]
        candidates = self._candidates(arch)
        labels = {name: name or target_label(arch) for name in candidates} or {FIRST: tr("none")}
        name = menu.value if menu.value in labels else next(iter(labels))
        with self._quietly():
            if list(menu.options) != menu_options(labels):
                menu.options = menu_options(labels)
            menu.value = name
        if not candidates:
            self.notice.add(tr("Only a Vulkan device has shared memory. Add one to ask about it."))
        elif what_if != NO_CHANGE:
            self._settle_kib(what_if, labels[name], _capacity_kib(candidates[name], what_if))
        else:
            self._kib_is_for = (NO_CHANGE, "")

    def _settle_kib(self, what_if: str, label: str, real_kib: int) -> None:
        box, meant = self.controls["kib"], self._kib_is_for
        if meant not in (None, (what_if, label)):
            if meant and meant[0] == what_if and box.value != self._real_kib:
                self.notice.add(
                    tr(
                        "The {kib:,} KiB were for {before}. {target} starts from its own size.",
                        kib=box.value,
                        before=meant[1],
                        target=label,
                    )
                )
            with self._quietly():
                box.value = real_kib
        self._kib_is_for, self._real_kib = (what_if, label), real_kib

    def _targets(self, arch: Arch) -> dict[str, Target]:
        """A target for each card, one of them with the capacity that "what if" gives it."""
        what_if, on, kib = (self.values[name] for name in ("what_if", "what_if_on", "kib"))
        cards = {FIRST: arch} | {n: self.target_list.targets[n] for n in self._chosen.value}
        targets: dict[str, Target] = {}
        for name, target in cards.items():
            label = name or target_label(arch)
            if name == on and _has(target, what_if):
                label, target = _with_capacity(label, target, what_if, kib)
            if isinstance(target, VulkanTarget) or target not in targets.values():
                targets[distinct(label, targets)] = target
        return targets

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The range of `size` is that of the op, and `targets` takes what `compare` does."""
        named = {
            choice(tr("setting"), name, self.controls): value for name, value in settings.items()
        }
        own = ("size", "targets", "what_if_on")
        values = super().checked({k: v for k, v in named.items() if k not in own})
        if "size" in named:
            most = PROGRAMS[values.get("op", self._op)].most
            values["size"] = integer("size", named["size"], 1, most)
        if "targets" in named:
            values["targets"] = self._names_of(named["targets"])
        if "what_if_on" in named:
            values["what_if_on"] = self._name_to_change(named["what_if_on"], self.values | values)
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

    def _name_to_change(self, given: Any, values: dict[str, Any]) -> str:
        if given is None:
            return FIRST
        target = self.target_list.find(given, get_target)
        name = self.target_list.name_of(target)
        if name not in values["targets"] or not _has(target, values["what_if"]):
            raise ExplorerError(
                tr(
                    "what_if_on must be one of targets, with the capacity that what_if names, and "
                    "{name} is not. Leave it out to change the architecture in the picker.",
                    name=name,
                )
            )
        return name

    def assign(self, values: dict[str, Any]) -> None:
        op = values.get("op", self.controls["op"].value)
        if op != self._op:
            values = self._start_op(op, values) | values
        if "what_if_on" in values:
            with self._quietly():  # The run that follows offers the others again.
                self.controls["what_if_on"].options = [values["what_if_on"]]
        if "kib" in values:
            self._kib_is_for = None
        self.target_list.say("")
        super().assign(values)

    def _start_op(self, op: str, given: dict[str, Any]) -> dict[str, Any]:
        """A new op brings its own sizes, and its own type unless the user has chosen one."""
        sized, box = PROGRAMS[op], self.controls["size"]
        if "size" not in given and box.value not in (PROGRAMS[self._op].size, sized.size):
            self.notice.add(
                tr(
                    "Each op has its own sizes, so {op} starts from {size:,} {unit}.",
                    op=op,
                    size=sized.size,
                    unit=sized.unit,
                )
            )
        self._op, defaults = op, dict[str, Any](size=sized.size)
        with self._quietly():
            box.max, box.step = sized.most, max(sized.most // 256, sized.step)
        if dtype := inspect.signature(sized.run).parameters.get("dtype"):
            if self.values["dtype"] == self._default_dtype:
                defaults["dtype"] = dtype.default
            self._default_dtype = dtype.default
        return defaults

    def settle(self) -> None:
        for name in ("dtype", "buffers"):
            self.controls[name].layout.display = None if name in self._options() else "none"
        self.controls["op"].tooltip = reworded(PROGRAMS[self._op].summary)
        for name in ("what_if_on", "kib"):
            self.controls[name].disabled = self.controls["what_if"].value == NO_CHANGE

    def _on_open(self, names: list[str]) -> None:
        new = [name for name in names if name not in self._chosen.value] if len(names) == 1 else []
        if new and self._chosen.is_full:
            self.notice.add(
                tr("{name} is now in the menu. Take a target away to make room.", name=new.pop())
            )
        self.assign({"targets": (*self._chosen.value, *new)})
        self.on_change()


def _has(target: Target, capacity: str) -> bool:
    return capacity in (ON_CHIP if isinstance(target, Arch) else (SHARED_MEMORY,))


def _capacity_kib(target: Target, capacity: str) -> int:
    """0 if it is unknown."""
    if isinstance(target, Arch):
        return min((target.capacity(capacity) or 0) // KIB, MAX_KIB)
    return min(target.max_shared_memory_per_block // KIB, MAX_KIB)


def _with_capacity(label: str, target: Target, capacity: str, kib: int) -> tuple[str, Target]:
    if isinstance(target, VulkanTarget):
        return f"{label} ({kib} KiB)", target.changed({"max_shared_memory_per_block": kib * KIB})
    # An override drops the reserve, and makes an unknown size known: only a new number does that.
    if kib == _capacity_kib(target, capacity):
        return label, target
    changed = get_arch(target, defines="", **{capacity: kib * KIB})
    return target_label(changed), changed
