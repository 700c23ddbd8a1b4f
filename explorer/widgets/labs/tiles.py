"""The tile lab: what the size of a tile and double buffering do to the time, and to UB."""

from functools import lru_cache
from typing import Any

import ipywidgets

from explorer.analysis.compare.usage import buffer_uses
from explorer.analysis.time.estimate import Estimate, estimate
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.kernels.activation import ACTIVATIONS, COUNT, activation
from explorer.kernels.lessons import advise_on_tiles
from explorer.messages import tr, tr_in, tr_plural
from explorer.views.catalog import open_view
from explorer.views.time.runs import Runs
from explorer.views.view import View
from explorer.widgets.labs.lab import Lab, dropdown

TILE_STEP, MAX_TILE = 512, 32_768
BASELINE_TILE = 8192  # four of these fit in the UB of A2A3 and of A5


class TilesLab(Lab):
    """The baseline stays as it is, so that the run under it is seen to grow and shrink."""

    by = "instruction"
    views = ("time", "map", "program")
    step_after_change = None

    def __init__(self) -> None:
        tile = ipywidgets.IntSlider(
            *(BASELINE_TILE, TILE_STEP, MAX_TILE, TILE_STEP),
            description=tr("tile"),
            tooltip=tr("Elements in each buffer"),
            readout=False,
            layout={"width": "200px", "flex": "1 1 200px"},
        )
        double = ipywidgets.Checkbox(
            True,
            description=tr("double buffering"),
            tooltip=tr("Two buffers in each queue, instead of one"),
            indent=False,
            layout={"width": "max-content", "margin": "2px 14px", "align_items": "center"},
        )
        op = dropdown(tr("op"), tuple(ACTIVATIONS), "silu", tr("The vector work on each tile"))
        super().__init__({"op": op, "double_buffering": double, "tile": tile})
        self._readout = ipywidgets.Label(layout={"width": "200px"})
        self.row.append(self._readout)
        baseline = tr(
            "Each run takes {count:,} float32 elements. The timeline's baseline has tiles of "
            "{tile:,}, and no double buffering.",
            count=COUNT,
            tile=BASELINE_TILE,
        )
        self._about_baseline = ipywidgets.Label(baseline)
        self.footer = [self._about_baseline]

    def run(self, arch: Arch) -> View:
        op, tile = self.values["op"], self.values["tile"]
        buffers = 2 if self.values["double_buffering"] else 1
        own = _estimated(arch, op, tile, buffers)
        fits = not buffer_uses(own.trace)["UB"].is_past_usable
        name = tr_in("run", "yours") if fits else tr("yours (does not fit)")
        runs = Runs([name], [own], shows_ub=True)
        if own.known:
            runs = Runs([tr("baseline"), name], [_baseline(arch, op), own], 1, shows_ub=True)
        self._about_baseline.layout.display = None if own.known else "none"
        return open_view(runs, "time", listing=False)

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        values = super().checked(settings)
        if values.get("tile", 0) % TILE_STEP:
            raise ExplorerError(
                tr(
                    "tile must be a multiple of {step} here, not {tile:,}. ex.sweep takes any.",
                    step=TILE_STEP,
                    tile=values["tile"],
                )
            )
        return values

    def settle(self) -> None:
        tile = self.values["tile"]
        self._readout.value = tr_plural(
            "{tile:,} elements, {count:,} tile",
            "{tile:,} elements, {count:,} tiles",
            len(range(0, COUNT, tile)),
            tile=tile,
        )


@lru_cache(maxsize=1)
def _baseline(arch: Arch, op: str) -> Estimate:
    return _estimated(arch, op, BASELINE_TILE, 1)


def _estimated(arch: Arch, op: str, tile: int, buffers: int) -> Estimate:
    trace = activation(arch, op, tile, buffers).trace
    advise_on_tiles(trace, "UB", 2 * buffers, tile, "float32")
    return estimate(trace)
