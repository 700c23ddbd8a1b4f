"""What the labs have in common: named controls that set the arguments of one program."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any, ClassVar, NamedTuple

import ipywidgets

from explorer.analysis.time.timing import timing
from explorer.engine.dtypes import element_type
from explorer.errors import ExplorerError, choice, integer, switch
from explorer.hardware.arch import Arch
from explorer.machine import Machine
from explorer.messages import sentences, tr
from explorer.text import Tabular, columns
from explorer.trace.findings import Finding
from explorer.views.catalog import open_view
from explorer.views.time.runs import runs_of
from explorer.views.view import View


class Lab:
    """A subclass gives the controls and the program. `on_change` is called once per change."""

    views: ClassVar[tuple[str, ...]] = ()  # what its menu of views offers, if it has one
    by: ClassVar[str] = "block"
    # The last, so that the whole effect is seen at once. None is the opening step.
    step_after_change: ClassVar[int | None] = -1

    def __init__(self, controls: dict[str, Any], header: Sequence[ipywidgets.Widget] = ()) -> None:
        self.controls, self.header = controls, header
        self.footer: list[ipywidgets.Widget] = []
        self.row = list(controls.values())
        self.on_change: Callable[[], None] = lambda: None
        self.last_view: str | None = None  # of its menu, the one that was on show last
        self._quiet = False
        for control in controls.values():
            control.observe(self._changed, "value")

    def run(self, arch: Arch) -> View:
        """Run the program with the controls' values, and give the view to start with."""
        raise NotImplementedError

    def opening_position(self, view: View) -> int:
        """The instruction at whose first step the lab opens."""
        return 0

    def opening_step(self, view: View, by: str) -> int:
        return view.timeline(by).first_step(self.opening_position(view))

    def offered_views(self, shown: View) -> tuple[str, ...]:
        """What the menu of views offers, if that depends on the program."""
        return self.views

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Settings from Python as values for the controls, which would clamp them in silence."""
        values: dict[str, Any] = {}
        for given, value in settings.items():
            name = choice(tr("setting"), given, self.controls)
            control = self.controls[name]
            if hasattr(control, "options"):
                spelled = element_type(value).name if name == "dtype" else value
                values[name] = choice(name, spelled, _option_values(control))
            elif isinstance(control.value, str):
                values[name] = _as_typed(value)
            elif isinstance(control.value, bool):
                values[name] = switch(name, value)
            else:
                values[name] = integer(name, value, control.min, control.max)
        return values

    def assign(self, values: dict[str, Any]) -> None:
        """Set controls without calling `on_change`."""
        with self._quietly():
            for name, value in values.items():
                self.controls[name].value = value
            self.settle()

    def settle(self) -> None:
        """Bring anything that depends on the controls up to date."""

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        was_quiet, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = was_quiet

    def _changed(self, _change: object) -> None:
        if not self._quiet:
            self.assign({})
            self.on_change()


def refusal(arch: Arch, code: str, error: ExplorerError) -> View:
    """For settings that give no run at all: the reason stands in place of the picture."""
    m = Machine(arch, strict=False)
    m.report(Finding(code, "error", error.message, ""))
    return open_view(m.trace, listing=False)


def _as_typed(value: object) -> str:
    """A shape or some factors, as a user would type them."""
    if isinstance(value, dict):
        return ", ".join(f"{name}={number}" for name, number in value.items())
    return ", ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


def text_box(label: str, value: str, tooltip: str) -> Any:
    layout = {"width": "120px", "flex": "1 1 120px"}
    return ipywidgets.Text(
        value, description=label, tooltip=tooltip, continuous_update=False, layout=layout
    )


def dropdown(
    label: str, options: Sequence[Any] | Mapping[str, str], value: Any, tooltip: str
) -> Any:
    """A mapping gives each value's label. A sequence is of names that are shown as they are."""
    if isinstance(options, Mapping):
        options = menu_options(options)
    layout = {"width": "max-content"}
    return ipywidgets.Dropdown(
        description=label, options=options, value=value, tooltip=tooltip, layout=layout
    )


def menu_options(labels: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(label, value) for value, label in labels.items()]


def _option_values(menu: Any) -> list[str]:
    return [option[1] if isinstance(option, tuple) else option for option in menu.options]


def number_box(label: str, value: int, least: int, most: int, tooltip: str, step: int = 1) -> Any:
    box = ipywidgets.BoundedIntText(value, least, most, step, tooltip=tooltip)

    def fit(_change: object) -> None:
        box.layout.width = f"{7 * columns(box.description) + 8 * len(str(most)) + 46}px"

    box.observe(fit, "description")
    box.description = label
    return box


class Folded(NamedTuple):
    """Tables that stay folded under a line of text until it is clicked."""

    summary: str
    tables: Sequence[Tabular]

    def html(self) -> str:
        body = "<br>".join(table._repr_html_() for table in self.tables)
        return f"<details><summary>{escape(str(self.summary))}</summary>{body}</details>"


class Details(ipywidgets.HTML):
    """What a lab folds away under its player."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("bx-details")
        self.show()

    def show(self, *parts: Folded) -> None:
        self._parts = parts
        self.reword()

    def reword(self) -> None:
        self.value = "".join(part.html() for part in self._parts)


def folded_estimate(view: View) -> list[Folded]:
    """A line on the run's time, over its table. The time view then uses the same estimate."""
    if not view.trace.instructions:  # A program that was refused is not one that takes 0 ns.
        return []
    (estimate,) = view.subject.shared(runs_of).estimates
    pipe = estimate.bottleneck
    summary = tr("{pipe} is the busiest pipe.", pipe=pipe) if pipe else ""
    return [Folded(sentences(timing(estimate).headline, summary), [estimate])]
