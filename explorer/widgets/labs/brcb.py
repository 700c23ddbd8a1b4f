"""The Brcb lab: one call, with a control for each argument."""

from typing import Any

import ipywidgets

from explorer.errors import choice, fold
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import BRCB_ALL
from explorer.kernels.lessons import brcb_program
from explorer.messages import tr
from explorer.text import counted
from explorer.views.catalog import open_view
from explorer.views.view import View
from explorer.widgets.labs.lab import (
    Lab,
    dropdown,
    number_box,
)

_FIELDS = ("repeat_time", "dst_blk_stride", "dst_rep_stride", "dst_size")
PRESETS = {
    name: dict(zip(_FIELDS, values, strict=True))
    for name, values in {
        "contiguous": (2, 1, 8, "enough"),
        "gaps": (2, 2, 16, "enough"),
        "interleaved": (2, 2, 1, "enough"),
        "overlap": (2, 1, 4, "enough"),
        "stride 0": (2, 0, 8, "enough"),
        "overrun": (2, 1, 8, "12 blocks"),
        "overflow": (4, 1, 3072, "enough"),
        "wrap": (257, 1, 8, "enough"),
    }.items()
}
CUSTOM = "custom"
_PRESET_LABELS = {
    "contiguous": tr("contiguous"),
    "gaps": tr("gaps"),
    "interleaved": tr("interleaved"),
    "overlap": tr("overlap"),
    "stride 0": tr("stride 0"),
    "overrun": tr("overrun"),
    "overflow": tr("overflow"),
    "wrap": tr("wrap"),
    CUSTOM: tr("custom"),
}
DST_BLOCKS: dict[str, int | None] = {"enough": None}
DST_BLOCKS |= {f"{blocks} blocks": blocks for blocks in (4, 8, 12, 16, 32, 64)}  # not prose


class BrcbLab(Lab):
    def __init__(self) -> None:
        self._preset = dropdown(
            tr("preset"), _PRESET_LABELS, "contiguous", tr("Settings to start from")
        )
        self._preset.observe(self._on_preset, "value")
        self._call = ipywidgets.Label(tooltip=tr("The same call in AscendC")).add_class("bx-code")
        repeat_time = number_box(
            "repeatTime", 2, 0, 300, tr("How many groups of 8 values. Its field holds 0 to 255.")
        )
        slider = ipywidgets.IntSlider(
            *(2, 0, 300),
            readout=False,
            tooltip="repeatTime",
            layout={"width": "60px", "flex": "1 1 60px"},
        )
        ipywidgets.link((repeat_time, "value"), (slider, "value"))
        sizes = {
            name: counted(blocks, "block") if blocks else tr("enough")
            for name, blocks in DST_BLOCKS.items()
        }
        controls = {
            "dtype": dropdown(
                tr("type"), BRCB_ALL, "float16", tr("The element type of src and dst")
            ),
            "repeat_time": repeat_time,
            "dst_blk_stride": number_box(
                "dstBlkStride", 1, 0, 65535, tr("Blocks from one value's block to the next")
            ),
            "dst_rep_stride": number_box(
                "dstRepStride", 8, 0, 65535, tr("Blocks from one repeat's start to the next")
            ),
            "dst_size": dropdown(tr("dst size"), sizes, "enough", tr("How large dst is")),
        }
        super().__init__(controls, header=[self._preset])
        self.footer = [self._call]
        self.row.insert(self.row.index(repeat_time) + 1, slider)
        self.assign({})

    def run(self, arch: Arch) -> View:
        values = self.values
        trace = brcb_program(arch, dst_blocks=DST_BLOCKS[values.pop("dst_size")], **values)
        return open_view(trace, listing=False)

    def opening_position(self, view: View) -> int:
        return len(view.trace.instructions) - 1

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        others = {name: value for name, value in settings.items() if fold(name) != "preset"}
        named = [choice("preset", settings[name], PRESETS) for name in settings.keys() - others]
        return (PRESETS[named[0]] if named else {}) | super().checked(others)

    def settle(self) -> None:
        values = {name: self.values[name] for name in _FIELDS}
        self._preset.value = next((n for n, preset in PRESETS.items() if preset == values), CUSTOM)
        self._call.value = "Brcb(dst, src, {}, {{{}, {}}});".format(*values.values())  # not prose

    def _on_preset(self, change: Any) -> None:
        if not self._quiet and change.new != CUSTOM:
            self.assign(PRESETS[change.new])
            self.on_change()
