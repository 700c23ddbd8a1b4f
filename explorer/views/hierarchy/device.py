"""A Vulkan device, drawn beside the NPU's buffers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from explorer.analysis.compare.demands import Demands, shared_arrays
from explorer.analysis.compare.labels import (
    SHARED_MEMORY,
    verdict_label,
)
from explorer.analysis.compare.outcome import Outcome, on_device
from explorer.engine.tensor import Allocation
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.render.shapes import TEXT, Area, Label, Line, Shape, Style, shortened
from explorer.text import labelled
from explorer.trace.findings import Finding
from explorer.trace.trace import Trace
from explorer.views.compare.meters import LINE, SIGNS, buffer_meter, check_line

_HEADING = TEXT._replace(size=14, bold=True)


class BesideDevice(NamedTuple):
    """A trace, and a device that is asked to hold the same tensors."""

    trace: Trace
    device: VulkanTarget

    def findings(self) -> list[Finding]:
        """What the device makes of the whole program, if it objects."""
        name, end = self.device.name, len(self.trace.instructions)
        if not (finding := on_device(Demands.of(self.trace), self.device, name).finding):
            return []
        message = labelled(name, finding.message)
        return [replace(finding, message=message, position=end)]

    def shapes(self, live: Sequence[Allocation], area: Area) -> list[Shape]:
        """The device is asked for the tensors that are on the chip just now."""
        demands = Demands.of(self.trace)
        demands.shared = shared_arrays(live)
        return _device_shapes(on_device(demands, self.device, self.device.name), area)


def _device_shapes(outcome: Outcome, area: Area) -> list[Shape]:
    (sign, ink), y = SIGNS[outcome.verdict], area.y + 14
    verdict = _HEADING._replace(ink=ink, align="right")
    shapes: list[Shape] = [
        Line(Style(ink="rule"), ((area.x, area.y), (area.right, area.y))),
        Label(_HEADING, (area.x, y), shortened(labelled("Vulkan", outcome.title), _HEADING, 220)),
        Label(verdict, (area.right, y), f"{sign} {verdict_label(outcome.verdict)}"),
        *buffer_meter(
            Area(area.x, y + 12, area.width, 42), SHARED_MEMORY, outcome.buffers[SHARED_MEMORY]
        ),
    ]
    others = (check for check in outcome.checks if check.name != SHARED_MEMORY)
    for row, check in enumerate(others):
        shapes += check_line(Area(area.x, y + 56 + row * LINE, area.width, LINE), check)
    return shapes
