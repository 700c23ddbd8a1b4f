"""The player: scenes go to the browser, which steps through them without the kernel."""

from typing import Any

import anywidget
import traitlets

from explorer.errors import ExplorerError, choice, integer
from explorer.exports.formats import FORMATS
from explorer.exports.labels import player_labels
from explorer.exports.player_data import (
    PAINT_TABLE,
    describe_chart,
    describe_contents,
    describe_source,
)
from explorer.exports.step_range import Narration, StepRange
from explorer.language import FOLLOWERS, LANGUAGES, current_language
from explorer.messages import tr
from explorer.render.browser import style, to_json, widget_script
from explorer.render.scene import Scene
from explorer.views.catalog import other_view, views_of
from explorer.views.subject import Subject
from explorer.views.time.view import TimeView
from explorer.views.timeline import GRANULARITIES
from explorer.views.view import View


class Player(anywidget.AnyWidget):
    """Shows a view. `step` and `by` follow the browser, and the browser follows them."""

    _esm, _css = widget_script("widget.js"), style()
    paints = traitlets.Dict(PAINT_TABLE).tag(sync=True)
    labels = traitlets.Dict().tag(sync=True)
    formats = traitlets.List[Any]().tag(sync=True)
    granularities = traitlets.Tuple(GRANULARITIES).tag(sync=True)
    languages = traitlets.Dict(LANGUAGES).tag(sync=True)
    # That of the words above, and the one in use. If they differ, the browser asks for new words.
    # So a change of language costs nothing for the panels that earlier runs of a cell left behind.
    language = traitlets.Unicode().tag(sync=True)
    wanted_language = traitlets.Unicode().tag(sync=True)
    # JSON in one string, since ipywidgets would walk every list of a dict in Python.
    contents = traitlets.Unicode().tag(sync=True)
    source = traitlets.Unicode().tag(sync=True)
    chart = traitlets.Unicode().tag(sync=True)

    # The browser changes these by a request, which unlike a trait's update survives a lost message.
    step = traitlets.Any(0).tag(sync=True, echo_update=False)
    by = traitlets.Any("block").tag(sync=True, echo_update=False)
    projector = traitlets.Any(False).tag(sync=True, echo_update=False)
    show_source = traitlets.Any(True).tag(sync=True, echo_update=False)
    # The revision, a count and the step, when Python moves it. The browser follows this and not
    # `step`, of which the notebook may restore an old value on reconnecting.
    jump = traitlets.Tuple((0, 0, 0)).tag(sync=True)
    view = traitlets.Any("memory")  # the name of `shown`

    def __init__(
        self, view: View, by: str = "block", step: int = 0, with_built_in_source: bool = False
    ) -> None:
        super().__init__(wanted_language=current_language(), **_words())
        FOLLOWERS.add(self)
        self._with_built_in_source = with_built_in_source
        self.revision = 0  # counts loads, so that a late message about an earlier one is ignored
        self._loading = self._from_browser = False
        self._narration: Narration | None = None
        self._narrated: Subject | None = None
        self.load(view, by, step)
        self.on_msg(self._on_message)

    def load(self, view: View, by: str, step: int) -> None:
        """Show another view. A negative step counts from its end."""
        self.shown, self._timeline = view, view.timeline(choice("by", by, GRANULARITIES))
        self.revision += 1
        self._loading = True
        try:
            with self.hold_sync():
                self.by, self.step = by, step
                self._pushed = self._timeline.window(self.step)
                scene = view.scene_of(self.by, self._pushed)
                self.height, self.view = scene.height, view.name
                self.source = describe_source(self.step_range())
                self.chart = describe_chart(view)
                self.contents = self._contents(scene)
        finally:
            self._loading = False

    def reword(self) -> None:
        with self.hold_sync():
            for name, value in _words().items():
                setattr(self, name, value)
            self.load(self.shown, self.by, self.step)

    def _contents(self, scene: Scene) -> str:
        whole = self.step_range()
        described = describe_contents(whole._replace(narration=self._narration), self.revision)
        out_of_date = whole.narration != self._narration
        return to_json(described | {"scene": scene.to_json(), "outOfDate": out_of_date})

    @property
    def film(self) -> View:
        """The name under which release 0.1 documented `shown`."""
        return self.shown

    @property
    def steps(self) -> int:
        return len(self._timeline)

    def narrate(self, narration: Narration, subject: Subject | None) -> None:
        """Say this from the next `load` on. With another subject, it is marked as out of date."""
        self._narration, self._narrated = narration, subject

    def step_range(self) -> StepRange:
        """All that is on show."""
        narration = self._narration if self.shown.subject is self._narrated else None
        return StepRange(
            self.shown, self.by, range(self.steps), self.step, narration, self._with_built_in_source
        )

    def still(self) -> Scene:
        """A scene of the current step alone."""
        return self.step_range().still()

    @traitlets.validate("projector", "show_source")
    def _valid_switch(self, proposal: Any) -> bool:
        if proposal.value not in (True, False):
            raise ExplorerError(
                tr(
                    "{name} must be True or False, not {value}.",
                    name=proposal.trait.name,
                    value=repr(proposal.value),
                )
            )
        return bool(proposal.value)

    @traitlets.validate("step")
    def _valid_step(self, proposal: Any) -> int:
        return integer("step", proposal.value, -self.steps, self.steps - 1) % self.steps

    @traitlets.validate("by")
    def _valid_by(self, proposal: Any) -> str:
        return choice("by", proposal.value, GRANULARITIES)

    @traitlets.validate("view")
    def _valid_view(self, proposal: Any) -> str:
        return choice("view", proposal.value, views_of(self.shown.subject))

    @traitlets.observe("view")
    def _on_view(self, change: Any) -> None:
        if not self._loading:
            view = other_view(self.shown, change.new)
            self.load(view, view.by, self._timeline.counterpart(self.step, view.timeline(view.by)))

    @traitlets.observe("by")
    def _on_by(self, change: Any) -> None:
        if not self._loading:
            step = self._timeline.counterpart(self.step, self.shown.timeline(change.new))
            self.load(self.shown, change.new, step)

    @traitlets.observe("step")
    def _on_step(self, change: Any) -> None:
        if self._loading or self._from_browser:
            return
        self.jump = (self.revision, self.jump[1] + 1, change.new)
        # The browser could ask, but a kernel that is busy in a loop would not hear it.
        if change.new not in self._pushed:
            self._pushed = self._timeline.window(change.new)
            self._send_scene(change.new)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        """A step from the browser may belong to a view just replaced. Its `by` still counts."""
        revision = sync_data.get("last_sent", [self.revision])[0]  # the one the browser meant
        if revision != self.revision or sync_data.get("step", 0) >= self.steps:
            sync_data = {name: value for name, value in sync_data.items() if name != "step"}
            self.send_state("step")
        self._from_browser = True
        try:
            super().set_state(sync_data)
        finally:
            self._from_browser = False

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "state" in message:
            self.set_state(message["state"])
        if message.get("revision") != self.revision:
            return
        if "run" in message and isinstance(self.shown, TimeView):
            run = self.shown.of_run(message["run"])
            self.load(run, run.by, run.timeline(run.by).steps_of(message["position"])[0])
        elif len(message.get("link", ())) == 2:
            name, position = message["link"]
            view = other_view(self.shown, name)
            self.load(view, view.by, view.timeline(view.by).steps_of(position)[0])
        elif "link" in message:
            self._send_origin(message["step"], message["link"], message["across"])
        else:
            self._send_scene(message["want"])

    def _send_origin(self, step: int, link: list[Any], across: float) -> None:
        """`link` is a cell's, and `across` is how far along the cell the click was."""
        role, address, element_bytes, count = link
        snapshot = self.shown.subject.snapshot
        origin = snapshot.origin(self.by, step, role, address + int(across * count) * element_bytes)
        rows = [
            {
                "depth": depth,
                "text": str(text),
                "step": source and snapshot.step_of_link(source, self.by),
                "real": source is None or source.is_real,
            }
            for depth, source, text in origin.outline()
        ]
        title = tr("Where {element} came from", element=origin.element())
        self.send({"revision": self.revision, "origin": {"title": title, "rows": rows}})

    def _send_scene(self, step: int) -> None:
        scene = self.shown.scene(self.by, step)
        self.send({"revision": self.revision, "scene": to_json(scene.to_json())})


def _words() -> dict[str, Any]:
    formats = [form._asdict() | {"purpose": str(form.purpose)} for form in FORMATS.values()]
    return {"language": current_language(), "labels": player_labels(), "formats": formats}
