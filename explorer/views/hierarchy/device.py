"""The memory hierarchy, with a Vulkan device beside the NPU's buffers."""

from collections.abc import Sequence
from dataclasses import replace

from explorer.analysis.compare.demands import Demands, shared_arrays
from explorer.analysis.compare.labels import SHARED_MEMORY
from explorer.analysis.compare.outcome import Outcome, on_device
from explorer.engine.tensor import Allocation
from explorer.hardware.vulkan.target import VulkanTarget
from explorer.render.scene import Stage
from explorer.render.shapes import TEXT, Area, Label, Line, Shape, Style, shortened
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace
from explorer.views.compare.meters import LINE, SIGNS, buffer_meter, check_line
from explorer.views.film import Film
from explorer.views.hierarchy.occupancy import occupancy

_BARS, _DEVICE = Area(586, 24, 370, 200), Area(586, 232, 370, 154)
_HEADING = TEXT._replace(size=14, bold=True)


class DeviceFilm(Film):
    """At each step, the device is asked for the tensors that are on the chip just then."""

    def __init__(self, trace: Trace, device: VulkanTarget) -> None:
        super().__init__(trace, "hierarchy")
        self._device = device
        self.outcome = on_device(Demands.of(trace), device, device.name)

    @property
    def findings(self) -> list[Finding]:
        if not (finding := self.outcome.finding):
            return super().findings
        message = f"{self._device.name}: {finding.message}"
        last = len(self.trace.instructions)
        return [*super().findings, replace(finding, message=message, position=last)]

    def _add_surroundings(
        self,
        stage: Stage,
        instruction: Instruction | None,
        position: int,
        core: int,
        live: Sequence[Allocation],
        by: str,
    ) -> None:
        super()._add_surroundings(stage, instruction, position, core, live, by)
        shapes: list[Shape] = []
        if self.view == "hierarchy":
            now = Demands.of(self.trace)
            now.shared = shared_arrays(live)
            stage.show("bars", occupancy(self.trace.arch, live, _BARS, 13))
            shapes = _device_shapes(on_device(now, self._device, self._device.name), _DEVICE)
        stage.show("device", shapes)


def _device_shapes(outcome: Outcome, area: Area) -> list[Shape]:
    (sign, ink), y = SIGNS[outcome.verdict], area.y + 14
    verdict = _HEADING._replace(ink=ink, align="right")
    shapes: list[Shape] = [
        Line(Style(ink="rule"), ((area.x, area.y), (area.right, area.y))),
        Label(_HEADING, (area.x, y), shortened(f"Vulkan: {outcome.label}", _HEADING, 220)),
        Label(verdict, (area.right, y), f"{sign} {outcome.verdict}"),
        *buffer_meter(
            Area(area.x, y + 12, area.width, 42), SHARED_MEMORY, outcome.buffers[SHARED_MEMORY]
        ),
    ]
    others = (check for check in outcome.checks if check.name != SHARED_MEMORY)
    for row, check in enumerate(others):
        shapes += check_line(Area(area.x, y + 56 + row * LINE, area.width, LINE), check)
    return shapes
