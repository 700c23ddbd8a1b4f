"""The player: scenes go to the browser, which steps through them without the kernel."""

from typing import Any

import anywidget
import traitlets

from explorer.errors import ExplorerError, choice, integer
from explorer.exports.clip import Clip, Narration
from explorer.exports.formats import FORMATS
from explorer.exports.player_data import PAINT_TABLE, SCRIPT, STYLE, describe_reel, to_json
from explorer.render.scene import Scene
from explorer.views.film import Film, grain_of
from explorer.views.timeline import GRAINS


class Player(anywidget.AnyWidget):
    """Shows a film. `step` and `by` follow the browser, and the browser follows them."""

    _esm, _css = SCRIPT, STYLE
    _paints = traitlets.Dict(PAINT_TABLE).tag(sync=True)
    _formats = traitlets.Tuple(tuple(form._asdict() for form in FORMATS.values())).tag(sync=True)
    _grains = traitlets.Tuple(GRAINS).tag(sync=True)
    _reel = traitlets.Unicode().tag(sync=True)
    _sent = traitlets.List[Any]().tag(sync=True)  # starts with the reel that the browser meant

    step = traitlets.Any(0).tag(sync=True)
    by = traitlets.Any("block").tag(sync=True)
    projector = traitlets.Any(False).tag(sync=True)
    view = traitlets.Any("memory")

    def __init__(self, film: Film, by: str = "block", step: int = 0) -> None:
        super().__init__()
        self._take = 0  # counts reels, so that a late message about an old one is ignored
        self._loading = self._from_browser = False
        self._narration: Narration | None = None
        self._narrated_film: Film | None = None
        self.load(film, by, step)
        self.on_msg(self._on_message)

    def load(self, film: Film, by: str, step: int) -> None:
        """Show another film. A negative step counts from its end."""
        self.film, self._timeline = film, film.timeline(choice("by", by, GRAINS))
        self._take += 1
        self._loading = True
        try:
            with self.hold_sync():
                self.by, self.step = by, step
                self._pushed = self._timeline.window(self.step)
                scene = film.scene_of(self.by, self._pushed)
                self.height, self.view = scene.height, film.view
                clip = self.clip()
                reel = describe_reel(clip._replace(narration=self._narration), self._take)
                strayed = clip.narration != self._narration
                self._reel = to_json(reel | {"scene": scene.to_json(), "strayed": strayed})
        finally:
            self._loading = False

    def is_showing(self, take: int) -> bool:
        """Whether the reel that a message from the browser meant is still the one on show."""
        return take == self._take

    @property
    def steps(self) -> int:
        return len(self._timeline)

    def narrate(self, narration: Narration, film: Film | None) -> None:
        """Say this from the next `load` on. With any other film, it is marked as out of date."""
        self._narration, self._narrated_film = narration, film

    def clip(self) -> Clip:
        """All that is on show."""
        narration = self._narration if self.film is self._narrated_film else None
        return Clip(self.film, self.by, range(self.steps), self.step, narration)

    def still(self) -> Scene:
        """A scene of the current step alone."""
        return self.clip().still()

    @traitlets.validate("projector")
    def _valid_projector(self, proposal: Any) -> bool:
        if proposal.value not in (True, False):
            raise ExplorerError(f"projector must be True or False, not {proposal.value!r}.")
        return bool(proposal.value)

    @traitlets.validate("step")
    def _valid_step(self, proposal: Any) -> int:
        return integer("step", proposal.value, -self.steps, self.steps - 1) % self.steps

    @traitlets.validate("by")
    def _valid_by(self, proposal: Any) -> str:
        return choice("by", proposal.value, GRAINS)

    @traitlets.validate("view")
    def _valid_view(self, proposal: Any) -> str:
        return choice("view", proposal.value, self.film.views)

    @traitlets.observe("view")
    def _on_view(self, change: Any) -> None:
        if not self._loading:
            film, by = self.film, grain_of(change.new)
            film.view = change.new
            self.load(film, by, self._timeline.counterpart(self.step, film.timeline(by)))

    @traitlets.observe("by")
    def _on_by(self, change: Any) -> None:
        if not self._loading:
            step = self._timeline.counterpart(self.step, self.film.timeline(change.new))
            self.load(self.film, change.new, step)

    @traitlets.observe("step")
    def _on_step(self, change: Any) -> None:
        # The browser could ask, but a kernel that is busy in a loop would not hear it.
        if not (self._loading or self._from_browser) and change.new not in self._pushed:
            self._pushed = self._timeline.window(change.new)
            self._send_scene(change.new)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        """A step from the browser may belong to a film just replaced. Its grain still counts."""
        take = sync_data.get("_sent", [self._take])[0]
        if take != self._take or sync_data.get("step", 0) >= self.steps:
            sync_data = {name: value for name, value in sync_data.items() if name != "step"}
            self.send_state("step")
        self._from_browser = True
        try:
            super().set_state(sync_data)
        finally:
            self._from_browser = False

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("take") != self._take:
            return
        if len(message.get("link", ())) == 2:
            self.film.view, position = message["link"]
            by = grain_of(self.film.view)
            self.load(self.film, by, self.film.timeline(by).steps_of(position)[0])
        elif "link" in message:
            self._send_origin(message["step"], message["link"], message["across"])
        else:
            self._send_scene(message["want"])

    def _send_origin(self, step: int, link: list[Any], across: float) -> None:
        """`link` is a cell's, and `across` is how far along the cell the click was."""
        role, address, element_bytes, count = link
        origin = self.film.origin(
            self.by, step, role, address + int(across * count) * element_bytes
        )
        rows = [
            {
                "depth": depth,
                "text": text,
                "step": source and self.film.step_of_link(source, self.by),
                "real": source is None or source.is_real,
            }
            for depth, source, text in origin.outline()
        ]
        title = f"Where {origin.element()} came from"
        self.send({"take": self._take, "origin": {"title": title, "rows": rows}})

    def _send_scene(self, step: int) -> None:
        self.send({"take": self._take, "scene": to_json(self.film.scene(self.by, step).to_json())})
