"""A kernel that Python supplies with its arguments."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike

from explorer.ascendc.arguments import Arguments
from explorer.ascendc.bridge.device import Device
from explorer.ascendc.building.build import Build, build
from explorer.ascendc.building.request import Request, make_request
from explorer.ascendc.execution import checked_settings, execute
from explorer.ascendc.runs import KernelRun, Outputs
from explorer.ascendc.source import Source
from explorer.ascendc.unwritten_outputs import report_unwritten
from explorer.engine.limits import MAX_CORES
from explorer.errors import ExplorerError, integer
from explorer.hardware.lookup import ArchName, get_arch
from explorer.instructions.global_memory import CLEAN_CACHE
from explorer.messages import tr
from explorer.trace.trace import Trace

SourceLike = str | bytes | PathLike[str] | Source


class Kernel:
    """`load_kernel` makes one. It is built again for an architecture when it first runs there."""

    def __init__(self, request: Request) -> None:
        self._request = request
        first = _first_build(request)
        self.name, self.parameters, self.source = first.kernel, first.parameters, request.source

    def run(
        self,
        *arguments: object,
        cores: int = 1,
        arch: ArchName = "A2A3",
        tiling_key: int = 0,
        strict: bool = True,
        sync: str = "compiler",
        timeout: float | None = 60,
    ) -> KernelRun:
        """Launch it on `cores` blocks, with one argument for each of its parameters.

        An array is copied to GM, an `Output` is GM with no value yet, and None is a null pointer.
        A number is a scalar. A dict fills the tiling data, or a struct, by the names of its fields.
        Bytes are taken as they are. `strict` and `sync` are those of `Machine`, and `timeout` is
        in seconds.
        """
        settings = checked_settings(arch, strict, sync, timeout, tiling_key)
        blocks = integer("cores", cores, 1, MAX_CORES)
        target = {"npu_arch": settings.arch.npu_arch, "tiling_key": settings.tiling_key}
        made = build(self._request._replace(**target))  # type: ignore[arg-type]
        device = Device(made, self.source.file, settings)
        given = Arguments(self.name, made.parameters, arguments, device.memory)
        device.arguments, device.blocks_to_launch = list(given.passed), blocks
        device.on_launch = given.copy_to_gm
        outcome = execute(device)
        trace = device.reporter.trace
        run = KernelRun(_outputs(given, trace), trace, outcome.stdout, outcome.stderr)
        if outcome.error:
            outcome.error.run = run  # type: ignore[attr-defined]
            raise outcome.error
        _check_tiling_key(device, run)
        if device.launch is None and outcome.returncode == 0:  # It did not end early.
            report_unwritten(device.reporter, given.outputs(), device.kernel_location)
        return run

    def __repr__(self) -> str:
        return f"<Kernel {self.name}({', '.join(each.name for each in self.parameters)})>"


def load_kernel(
    path_or_text: SourceLike,
    name: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[str | PathLike[str]] = (),
    tiling_header: SourceLike | list[SourceLike] | None = None,
) -> Kernel:
    """Build an AscendC kernel with the system's C++ compiler, or raise `CompileError`.

    `name` picks one of several kernels, and gives a template its arguments: "add<half>".
    `tiling_header` is the op_host header whose BEGIN_TILING_DATA_DEF generates the tiling struct.
    """
    kernel = "" if name is None else str(name)
    return Kernel(make_request(path_or_text, defines, include_dirs, tiling_header, kernel))


def _first_build(request: Request) -> Build:
    """For A2A3, or else for A5, which has names that the older chips lack."""
    try:
        return build(request)
    except ExplorerError:
        with suppress(ExplorerError):
            return build(request._replace(npu_arch=get_arch("A5").npu_arch))
        raise


def _outputs(given: Arguments, trace: Trace) -> Outputs:
    written = {
        record.allocations[0]
        for record in trace.instructions.records
        if record.allocations and record.call.operands[0][:2] == ("dst", "GM")
        if record.call.opcode != CLEAN_CACHE.opcode  # Its dst only says which line it means.
    }
    return Outputs(
        (region.name, region.tensor.numpy())
        for region in given.in_gm
        if region.tensor and (region.is_written_raw or region.tensor.allocation in written)
    )


def _check_tiling_key(device: Device, run: KernelRun) -> None:
    """A kernel with no branch for its key does nothing, which must not pass for a clean run."""
    keys, key = list(device.tiling_keys_tested), device.settings.tiling_key
    if keys and key not in keys and not run.outputs and not run.findings:
        raise ExplorerError(
            tr(
                "The kernel has no branch for tiling_key={key}. It tests {keys}.",
                key=key,
                keys=keys,
            )
        )
