"""The explorer: an architecture picker and the labs, over one player."""

from typing import Any

import ipywidgets

from explorer.errors import ExplorerError, choice, unknown
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.lookup import ArchName, get_arch
from explorer.plots.film import Film
from explorer.plots.films import film_of
from explorer.widgets.debugger import Debugger
from explorer.widgets.lab import Lab, dropdown
from explorer.widgets.labs import LABS
from explorer.widgets.panel import Panel
from explorer.widgets.player import Player


def open_panel(source: object, **settings: Any) -> Panel:
    """The explorer, or a player for a trace or for anything that has one."""
    view, by, step = (settings.pop(name, None) for name in ("view", "by", "step"))
    if source is None:
        panel: Panel = Explorer(**settings)
    else:
        if isinstance(source, str | int | Arch):
            raise ExplorerError("explore takes a trace first. For a lab, write explore(arch='A5').")
        for name in settings:
            raise unknown("setting for a trace", name, ("view", "by", "step"))
        panel = Debugger(film_of(source))
    if view is not None:
        at_start = panel.step == 0
        panel.view = view
        if at_start:
            panel.step = 0
    if by is not None:
        panel.by = by
    if step is not None:
        panel.step = step
    return panel


class Explorer(Panel):
    """`set(...)` changes the controls from Python, with the keywords that `explore` takes."""

    def __init__(self, arch: ArchName = "A2A3", panel: str = "brcb", **settings: Any) -> None:
        self._labs: dict[str, Lab] = {}
        self._quiet = False
        self._picker = dropdown("Architecture", _arch_options(), ARCHITECTURES[0], "Which NPU")
        self._tabs = ipywidgets.ToggleButtons(options=[(name.capitalize(), name) for name in LABS])
        self._header, self._controls = (ipywidgets.Box().add_class("bx-controls") for _ in range(2))
        self._footer = ipywidgets.VBox()
        self._view_menu = dropdown("view", (), None, "Which picture to show")
        self._assign(arch, panel, settings)

        film = self._film()
        opening = film.timeline(self._lab.by).steps_of(self._lab.opening_position(film.trace))
        player = Player(film, self._lab.by, self._lab.step_after_change if settings else opening[0])
        super().__init__(player, above=[self._header, self._controls])
        self.children += (self._footer,)
        player.observe(self._follow_view, "view")
        self._view_menu.observe(self._choose_view, "value")
        self._picker.observe(self._on_change, "value")
        self._tabs.observe(self._on_tab, "value")

    @property
    def arch(self) -> Arch:
        return self.trace.arch

    @arch.setter
    def arch(self, arch: ArchName) -> None:
        self.set(arch=arch)

    def set(self, arch: ArchName | None = None, panel: str | None = None, **settings: Any) -> None:
        """Change some controls and show the result. A bad setting changes nothing."""
        before = self._lab
        self._assign(arch or self.arch, panel or self._tabs.value, settings)
        self._show(self.by if self._lab is before else self._lab.by)

    @property
    def _lab(self) -> Lab:
        return self._lab_named(self._tabs.value)

    def _lab_named(self, name: str) -> Lab:
        if name not in self._labs:
            self._labs[name] = LABS[name]()
            self._labs[name].on_change = self._on_change
        return self._labs[name]

    def _assign(self, arch: ArchName, panel: str, settings: dict[str, Any]) -> None:
        chosen, panel = get_arch(arch), choice("panel", panel, LABS)
        values = self._lab_named(panel).checked(settings)
        self._quiet = True
        if all(chosen != option for _, option in self._picker.options):
            self._picker.options = [*_arch_options(), (f"{chosen.name} (overridden)", chosen)]
        self._picker.value, self._tabs.value = chosen, panel
        self._lab.assign(values)
        self._lay_out()
        self._quiet = False

    def _lay_out(self) -> None:
        menu = [self._view_menu] if self._lab.views else []
        self._header.children = [self._picker, self._tabs, *self._lab.header, *menu]
        if self._view_menu.options != self._lab.views:
            self._view_menu.options = self._lab.views
            self._view_menu.value = next(iter(self._lab.views), None)
        self._footer.children = self._lab.footer
        self._controls.children = self._lab.row

    def _film(self) -> Film:
        return self._lab.film(self._picker.value)

    def _show(self, by: str) -> None:
        film = self._film()
        self.player.load(
            film, by if film.view == self.view else self._lab.by, self._lab.step_after_change
        )

    def _on_change(self, _change: object = None) -> None:
        if not self._quiet:
            self._show(self.by)

    def _follow_view(self, change: Any) -> None:
        # A run's memory view is tall, and needs the room of the controls.
        is_close_up = self.player.film.run is not None and change.new == "memory"
        self._controls.layout.display = "none" if is_close_up else None
        if change.new in self._view_menu.options and self.player.film.run:
            self._view_menu.value = change.new

    def _choose_view(self, change: Any) -> None:
        if not self._quiet and change.new in self.player.film.views:
            self.view = change.new

    def _on_tab(self, _change: object) -> None:
        if not self._quiet:
            self._assign(self._picker.value, self._tabs.value, {})
            self._show(self._lab.by)


def _arch_options() -> list[tuple[str, Arch]]:
    return [(f"{arch.name} ({arch.npu_arch})", arch) for arch in ARCHITECTURES]
