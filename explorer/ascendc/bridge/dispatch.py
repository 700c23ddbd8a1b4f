"""Running the calls that a child has sent, each at its own line."""

from struct import Struct
from typing import Any

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import CORE_HANDLERS, DEVICE_HANDLERS, CallSkippedError
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.ascendc.bridge.operands import constants, converter
from explorer.ascendc.bridge.wire import RECORD_HEADER, Channel, SiteDefinition, reply_bytes
from explorer.ascendc.structs import FieldError
from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.trace import SimulationError

MAX_TENSORS = 2_000_000  # each AllocTensor, DeQue and Get of a launch counts
MAX_ALLOCATIONS = 200_000
MAX_SITES = 100_000
_INSTRUCTIONS, _TENSORS, _ALLOCATIONS = tr("instructions"), tr("tensors"), tr("allocations")
_SITES = tr("different chains of calls")


class Site:
    """A place in the source that makes a call, reached by one chain of callers."""

    def __init__(self, device: Device, definition: SiteDefinition) -> None:
        self.name, self.stack, arguments = definition
        self.location = device.source_map.location(self.stack)
        self.variable: str | None = None
        self.is_on_device = self.name in DEVICE_HANDLERS
        handlers = DEVICE_HANDLERS if self.is_on_device else CORE_HANDLERS
        self.handler = handlers.get(self.name) or getattr(KernelCore, self.name)
        self.layout = Struct(f"={RECORD_HEADER.size}x" + "".join(a.format for a in arguments))
        self.ends_in_bytes = bool(arguments) and arguments[-1].kind == "y"
        self.constants = constants(arguments)
        converters = [converter(device, each) for each in arguments]
        self.converters = [(index, each) for index, each in enumerate(converters) if each]


class Dispatcher:
    def __init__(self, device: Device, channel: Channel) -> None:
        self._device, self._channel = device, channel
        self._sites: dict[int, Site] = {}
        self._site: Site | None = None  # that of the call being made
        device.handle_table.variable = self._variable

    def run_calls(self) -> bytes:
        """Those that are waiting. It gives the result of the last, which the child may need."""
        calls, position, result = self._channel.take_calls(), 0, None
        while position < len(calls):
            number, size = RECORD_HEADER.unpack_from(calls, position)
            if number:
                result = self._run(self._sites[number], calls, position, position + size)
            else:
                contents = calls[position + RECORD_HEADER.size : position + size]
                site = Site(self._device, self._channel.site_definition(contents))
                self._sites[len(self._sites) + 1] = site
            position += size
        self._check_size()
        return reply_bytes(result)

    def _check_size(self) -> None:
        """A loop that never ends must not use up this process's memory before its time is up."""
        device = self._device
        for count, most, things in (
            (len(device.reporter.trace.instructions), MAX_INSTRUCTIONS, _INSTRUCTIONS),
            (len(device.handle_table.loans), MAX_TENSORS, _TENSORS),
            (len(device.reporter.trace.lifetimes), MAX_ALLOCATIONS, _ALLOCATIONS),
            (len(self._sites), MAX_SITES, _SITES),
        ):
            if count >= most:
                message = tr(
                    "The run was stopped here after {most:,} {things}, which is the limit.",
                    most=most,
                    things=things,
                )
                hint = tr("Check that this loop ends. If the run is just long, use smaller inputs.")
                raise device.fatal(Finding("timeout", "error", message, hint)) from None

    def _run(self, site: Site, calls: bytes, start: int, end: int) -> Any:
        device, self._site = self._device, site
        if site.location is not device.source_map.nowhere:
            device.locator.supplied = site.location
        receiver = device if site.is_on_device else device.core
        if receiver is None:
            message = tr("Host code makes a call that only a kernel can.")
            hint = tr("Move it into a kernel, and launch that with <<< >>>.")
            raise device.fatal(Finding("unsupported", "error", message, hint))
        values = list(site.layout.unpack_from(calls, start))
        if site.ends_in_bytes:
            values[-1] = calls[start + site.layout.size : end]
        for index, constant in site.constants:
            values[index] = constant
        try:
            for index, convert in site.converters:
                values[index] = convert(values[index])
            return site.handler(receiver, *values)
        except CallSkippedError:
            return None
        except ExplorerError as error:
            if site.is_on_device or isinstance(error, SimulationError | FieldError):
                raise
            return self._report_refused(error)

    def _report_refused(self, error: ExplorerError) -> None:
        """What Python would raise for an argument that means nothing is a finding at its line."""
        self._check_size()
        hint, subject = tr("Check the call's arguments."), getattr(error.message, "id", None)
        self._device.report(Finding("range", "error", error.message, hint, subject=subject))

    def _variable(self) -> str:
        site = self._site
        assert site
        if site.variable is None:
            site.variable = self._device.source_map.variable(site.name, site.stack)
        return site.variable
