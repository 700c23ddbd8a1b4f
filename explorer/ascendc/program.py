"""A program with its own main(), which launches kernels through acl and <<< >>>."""

from collections.abc import Iterable, Mapping
from os import PathLike

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.building.build import build
from explorer.ascendc.building.request import existing_folder, make_request
from explorer.ascendc.execution import checked_settings, execute
from explorer.ascendc.kernel import SourceLike
from explorer.ascendc.runs import ProgramRun
from explorer.errors import ExplorerError
from explorer.hardware.lookup import ArchName
from explorer.messages import tr


def run_program(
    path_or_text: SourceLike,
    arch: ArchName = "A2A3",
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[str | PathLike[str]] = (),
    args: Iterable[object] = (),
    cwd: str | PathLike[str] | None = None,
    strict: bool = True,
    sync: str = "compiler",
    timeout: float | None = 60,
    *,
    tiling_header: SourceLike | None = None,
) -> ProgramRun:
    """Build a C++ program, and run it in the folder `cwd` with the command-line `args`.

    It runs with your own rights, like any notebook cell: this is not a sandbox. `strict` and
    `sync` are those of `Machine`, and `timeout` is in seconds.
    """
    settings = checked_settings(arch, strict, sync, timeout)
    if isinstance(args, str) or not isinstance(args, Iterable):
        raise ExplorerError(tr("args must be a list, not {value}.", value=repr(args)))
    folder = None if cwd is None else existing_folder("cwd", cwd)
    request = make_request(path_or_text, defines, include_dirs, tiling_header, kernel=None)
    made = build(request._replace(npu_arch=settings.arch.npu_arch))
    device = Device(made, request.source.file, settings)
    outcome = execute(device, [str(each) for each in args], folder)
    run = ProgramRun(*outcome[:3], device.traces, device.reporter.trace)
    if outcome.error:
        outcome.error.run = run  # type: ignore[attr-defined]
        raise outcome.error
    return run
