"""The simulated NPU that one child process uses: its GM, and a trace for each launch."""

from collections.abc import Callable
from typing import NamedTuple

from explorer.ascendc.bridge.global_memory import GlobalMemory, Region
from explorer.ascendc.bridge.handlers import RunEndedError
from explorer.ascendc.bridge.kernel_core import HandleTable, KernelCore
from explorer.ascendc.bridge.launch import Launch, placements_of
from explorer.ascendc.bridge.wording import CppWording
from explorer.ascendc.building.build import Build
from explorer.ascendc.entries import UNSTATED
from explorer.ascendc.source_map import SourceMap
from explorer.hardware.arch import Arch
from explorer.instructions.families import make_plan
from explorer.machine.locator import Locator
from explorer.machine.reporter import Reporter
from explorer.machine.shared import Shared
from explorer.machine.supervision import enrol
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.location import Location
from explorer.trace.trace import Trace


class Settings(NamedTuple):
    arch: Arch
    strict: bool
    sync: str
    timeout_seconds: float
    tiling_key: int = 0


class Device:
    def __init__(self, build: Build, main_file: str, settings: Settings) -> None:
        self.build, self.settings = build, settings
        self.source_map, self.locator = SourceMap(build, main_file), Locator()
        self.locator.supplied = self.source_map.nowhere
        self.memory, self.handle_table = GlobalMemory(), HandleTable()
        self.traces: list[Trace] = []
        # Host code has no trace of its own, so its findings go in that of the latest launch.
        self.reporter: Reporter = self._new_machine(cores=1).reporter
        self.launch: Launch | None = None
        self.core: KernelCore | None = None  # None while host code runs
        self.block = UNSTATED  # of the kernel that is launched next
        self.unlaunched: Location | None = None  # where that kernel was called
        self.kernel_location = self.source_map.nowhere  # where it is defined
        self.system_workspace = 0
        self.tiling_keys_tested: dict[int, None] = {}
        # For `Kernel.run`: the child asks for these, and GM is laid out as the launch begins.
        self.arguments: list[bytes] = []
        self.blocks_to_launch = 1
        self.on_launch: Callable[[KernelCore], None] | None = None

    def _new_machine(self, cores: int) -> Shared:
        trace = Trace(self.settings.arch, cores, make_plan)
        trace.sources = self.source_map.sources
        shared = Shared(trace, self.settings.strict, self.settings.sync)
        enrol(shared)
        shared.reporter.locator, shared.reporter.reword = self.locator, CppWording()
        return shared

    def begin_launch(self, blocks: int) -> Launch:
        self._keep_host_findings()
        places = placements_of(self.block, blocks)
        shared = self._new_machine(len(places))
        self.handle_table.loans.clear()
        self.launch = Launch(shared, self.block, places, self.handle_table)
        self.reporter = shared.reporter
        self.traces.append(shared.trace)
        if self.on_launch:
            self.on_launch(self.launch.cores[0])
        return self.launch

    def is_waiting(self) -> bool:
        """Whether the core that made the last call is to be suspended."""
        return bool(self.launch and self.core and self.core.index in self.launch.scheduler.waits)

    def end_launch(self) -> None:
        self.reporter.finish()
        self.launch = self.core = None
        if not self.on_launch:
            for region in self.memory.regions.values():
                region.keep_results()

    def check_launched(self) -> None:
        if self.unlaunched:
            self.locator.supplied, self.unlaunched = self.unlaunched, None
            message = tr("This kernel is called like a function, so it does not run.")
            hint = tr("Launch it: kernel<<<blocks, nullptr, stream>>>(arguments).")
            self.report(Finding("unsupported", "error", message, hint))

    def close(self) -> None:
        """The run is over. If that is early, a flag or a mode that is still on is no fault."""
        self.reporter.trace.unpaired_flags.clear()
        self.reporter.trace.atomics_left_on.clear()
        self.reporter.finish()
        self._keep_host_findings()

    def _keep_host_findings(self) -> None:
        if not self.traces and self.reporter.trace.findings:
            self.traces.append(self.reporter.trace)

    def report(self, finding: Finding) -> None:
        self.reporter.report([finding], self.core.index if self.core else 0)

    def fatal(self, finding: Finding) -> RunEndedError:
        """Report what the program cannot survive, and give the exception to raise."""
        self.report(finding)
        return RunEndedError()

    def live_region_at(self, pointer: int) -> Region | None:
        region = self.memory.region_at(pointer)
        return region if region and region.freed_on_line is None else None
