"""The explorer: an architecture picker and the labs, over one player."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets

from explorer.errors import ExplorerError, choice, fold
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.lookup import ArchName, get_arch
from explorer.messages import sentences, tr
from explorer.render.scene import HEIGHT
from explorer.views.catalog import open_view, other_view, views_of
from explorer.views.view import REGISTRY, View
from explorer.widgets.debugger import Debugger
from explorer.widgets.labs.catalog import LAB_LABELS, LABS
from explorer.widgets.labs.lab import Lab, dropdown
from explorer.widgets.panel import POSITION, Panel
from explorer.widgets.player.widget import Player
from explorer.widgets.rewording import reword
from explorer.widgets.walkthrough import State, Walkthrough
from explorer.widgets.walkthroughs import WALKTHROUGHS

Controls = tuple[Arch, str, dict[str, Any]]  # the architecture, the lab and its values


def open_panel(
    source: object,
    projector: bool = False,
    walkthrough: object = None,
    stop: int | None = None,
    **settings: Any,
) -> Panel:
    """The explorer, or a player for a trace or for anything that has one."""
    if isinstance(source, str | int | Arch):
        raise ExplorerError(tr("explore takes a trace first. For a lab, write explore(arch='A5')."))
    if isinstance(walkthrough, str):
        walkthrough = stops = WALKTHROUGHS[choice("walkthrough", walkthrough, WALKTHROUGHS)]
        settings = _opening_of(stops[0], source, settings)
    if source is None:
        position = {name: settings.pop(name) for name in POSITION if name in settings}
        panel: Panel = Explorer(**settings)
        settings = position
    else:
        panel = Debugger(open_view(source, settings.get("view")))
    with panel.player.hold_sync():
        if settings:
            panel.set(**settings)
        if walkthrough is not None:
            panel.walkthrough = Walkthrough(panel, walkthrough)
        if walkthrough is not None or stop is not None:
            panel.stop = stop or 0
    panel.projector = projector
    return panel


def _opening_of(stop: dict[str, Any], source: object, settings: dict[str, Any]) -> dict[str, Any]:
    """Where a built-in walkthrough starts. Its numbers hold for its own settings alone."""
    others = [n for n, value in settings.items() if (n, fold(value)) != ("panel", stop["panel"])]
    if not others and source is None:
        return {"panel": stop["panel"]}
    problem = tr("A built-in walkthrough brings its own settings, so it takes no trace.")
    if others:
        problem = tr(
            "A built-in walkthrough brings its own settings, so it takes no {setting}.",
            setting=others[0],
        )
    advice = tr("Open it at another stop with stop=, or write your own as a list of stops.")
    raise ExplorerError(sentences(problem, advice))


class Explorer(Panel):
    """`set(...)` changes the controls from Python, with the keywords that `explore` takes."""

    def __init__(self, arch: ArchName = "A2A3", panel: str = "brcb", **settings: Any) -> None:
        self._labs: dict[str, Lab] = {}
        self._left_at: dict[str, State] = {}  # by lab, what it showed last, refusals apart
        self._quiet = False
        self._picker = dropdown(
            tr("Architecture"), _arch_options(), ARCHITECTURES[0], tr("Which NPU")
        )
        self._tabs = ipywidgets.ToggleButtons(options=[(LAB_LABELS[name], name) for name in LABS])
        self._header, self._controls = (ipywidgets.Box().add_class("bx-controls") for _ in range(2))
        self._footer = ipywidgets.VBox().add_class("bx-footer")
        self._view_menu = dropdown(tr("view"), (), None, tr("Which picture to show"))
        self._assign(*self._checked(arch, panel, settings))

        view = self._lab.run(self.arch)
        self._shown_controls = self._controls_state()
        player = Player(view, self._lab.by, self._first_step(view, self._lab.by, bool(settings)))
        super().__init__(player, above=[self._header, self._controls])
        self.children += (self._footer,)
        self._follow_view(None)
        player.observe(self._follow_view, "contents")
        self._view_menu.observe(self._choose_view, "value")
        self._picker.observe(self._on_change, "value")
        self._tabs.observe(self._on_tab, "value")

    @property
    def arch(self) -> Arch:
        arch: Arch = self._picker.value
        return arch

    @arch.setter
    def arch(self, arch: ArchName) -> None:
        self.set(arch=arch)

    def set(self, arch: ArchName | None = None, panel: str | None = None, **settings: Any) -> None:
        """Change some controls and show the result. A bad setting changes nothing."""
        named = {"arch": arch, "panel": panel}
        super().set(**{name: value for name, value in named.items() if value}, **settings)

    def _set_controls(self, settings: dict[str, Any]) -> None:
        if settings:
            arch, panel = settings.pop("arch", self.arch), settings.pop("panel", self._tabs.value)
            self._assign(*self._checked(arch, panel, settings))
            self._show()

    def _controls_state(self) -> Controls:
        return self._picker.value, self._tabs.value, self._lab.values

    def _view_for(self, controls: Controls) -> View:
        if controls == self._controls_state():
            return self.player.shown
        self._assign(*controls)
        return self._run()

    @property
    def _lab(self) -> Lab:
        return self._lab_named(self._tabs.value)

    def _lab_named(self, name: str) -> Lab:
        if name not in self._labs:
            self._labs[name] = LABS[name]()
            self._labs[name].on_change = self._on_change
        return self._labs[name]

    def _checked(self, arch: ArchName, panel: str, settings: dict[str, Any]) -> Controls:
        chosen, panel = get_arch(arch), choice("panel", panel, LABS)
        return chosen, panel, self._lab_named(panel).checked(settings)

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._quiet = True
        try:
            yield
        finally:
            self._quiet = False

    def _assign(self, arch: Arch, panel: str, values: dict[str, Any]) -> None:
        with self._quietly():
            if all(arch != option for _, option in self._picker.options):
                self._picker.options = [
                    *_arch_options(),
                    (tr("{arch} (overridden)", arch=arch.name), arch),
                ]
            self._picker.value, self._tabs.value = arch, panel
            self._lab.assign(values)
            self._lay_out()

    def _lay_out(self) -> None:
        menu = [self._view_menu] if self._lab.views else []
        self._header.children = [self._picker, self._tabs, *menu, *self._lab.header]
        self._footer.children = self._lab.footer
        self._controls.children = self._lab.row
        for part in (self._header, self._controls, self._footer):
            reword(part)  # The lab may have been made in another language.

    def _run(self) -> View:
        """Note what is about to be replaced, and run the lab."""
        _, panel, _ = controls = self._shown_controls
        if not _is_refusal(self._labs[panel], self.player.shown):
            self._left_at[panel] = State(controls, self.view, self.by, self.step)
        view = self._lab.run(self.arch)
        self._shown_controls = self._controls_state()
        return view

    def _show(self) -> None:
        """A lab keeps its view and granularity. Back at the same settings, it keeps its step."""
        _, before, _ = self._shown_controls
        is_back = before != self._tabs.value or _is_refusal(self._lab, self.player.shown)
        view = self._run()
        by, step, left = self._lab.by, None, self._left_at.get(self._tabs.value)
        if left and not _is_refusal(self._lab, view):
            if is_back and left.controls == self._shown_controls:
                view, step = other_view(view, left.view), left.step
            elif self._lab.views and left.view in views_of(view.subject):
                view = other_view(view, left.view)
            by = left.by if view.name == left.view else by
        self.player.load(view, by, self._first_step(view, by, True) if step is None else step)

    def _first_step(self, view: View, by: str, changed: bool) -> int:
        step = self._lab.step_after_change if changed else None
        return self._lab.opening_step(view, by) if step is None else step

    def _on_change(self, _change: object = None) -> None:
        if not self._quiet:
            self._show()

    def _follow_view(self, _change: object) -> None:
        self._view_menu.disabled = _is_refusal(self._lab, self.player.shown)
        offered = self._lab.offered_views(self.player.shown)
        self._offer(offered)
        in_menu = not self._view_menu.disabled and self.view in offered
        # A close-up with the program under it is tall, and needs the room of the controls.
        is_close_up = in_menu and self.view in self._lab.views[1:] and self.player.height > HEIGHT
        self._controls.layout.display = "none" if is_close_up else None
        if in_menu:
            self._view_menu.value = self._lab.last_view = self.view

    def _offer(self, views: tuple[str, ...]) -> None:
        options = tuple((REGISTRY[name].label, name) for name in views)
        if self._view_menu.options != options:
            with self._quietly():
                self._view_menu.options = options
                self._view_menu.value = next(iter(views), None)

    def _choose_view(self, change: Any) -> None:
        if not self._quiet and change.new in views_of(self.player.shown.subject):
            self.view = change.new

    def _on_tab(self, _change: object) -> None:
        if not self._quiet:
            self._assign(self._picker.value, self._tabs.value, {})
            self._show()


def _is_refusal(lab: Lab, view: View) -> bool:
    """A trace that only explains a bad setting lacks the lab's views."""
    return not views_of(view.subject).keys() >= set(lab.views)


def _arch_options() -> list[tuple[str, Arch]]:
    return [(f"{arch.name} ({arch.npu_arch})", arch) for arch in ARCHITECTURES]
