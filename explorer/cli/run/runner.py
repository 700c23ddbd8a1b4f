"""Running a file on one architecture: as a script, a program or a kernel, whichever it is."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from explorer import CompileError, load_kernel, run_program
from explorer.ascendc.entries import has_main
from explorer.ascendc.options import build_keywords, print_output, run_keywords
from explorer.ascendc.source import Source, read_source
from explorer.cli.run.kernel_arguments import kernel_arguments
from explorer.cli.run.result import Result, compile_failure
from explorer.cli.run.script import run_script
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.hardware.lookup import get_arch
from explorer.machine.supervision import Supervisor
from explorer.messages import tr
from explorer.paths import check_readable

_FOR_KERNELS = ("cores", "tiling_key", "output", "kernel")
_FOR_CPP = {"define": "-D", "include_dir": "-I", "tiling_header": "--tiling-header"}


def run_file(path: Path, arch: Arch | None, ignored: Sequence[str], options: Namespace) -> Result:
    check_readable(path)
    if path.suffix.lower() == ".py":
        return _run_python(path, arch, ignored, options)
    arch, source = arch or get_arch(), read_source(path)
    try:
        if has_main(source.text) and not options.kernel:
            return _run_program(source, arch, options)
        return _run_kernel(source, arch, options)
    except CompileError as error:
        return compile_failure(error, arch.name)


def _run_python(
    path: Path, arch: Arch | None, ignored: Sequence[str], options: Namespace
) -> Result:
    for option in _given(options, [*_FOR_KERNELS, *_FOR_CPP]):
        raise ExplorerError(
            tr(
                "{option} is for C++, and this is a Python script. Its own arguments go after --.",
                option=option,
            )
        )
    supervisor = Supervisor(arch, options.sync and run_keywords(options)["sync"], ignored)
    return run_script(path, options.arguments, supervisor, options.timeout)


def _run_program(source: Source, arch: Arch, options: Namespace) -> Result:
    for option in _given(options, _FOR_KERNELS):
        raise ExplorerError(
            tr(
                "{option} is for a kernel, and this file has a main that launches its own. To run "
                "one of its kernels alone, add --kernel NAME.",
                option=option,
            )
        )
    keywords = build_keywords(options) | run_keywords(options)
    run = run_program(source, arch=arch, args=options.arguments, cwd=Path.cwd(), **keywords)
    print_output(run)
    return Result(arch.name, run.traces, returncode=run.returncode)


def _run_kernel(source: Source, arch: Arch, options: Namespace) -> Result:
    kernel = load_kernel(source, options.kernel, **build_keywords(options))
    run = kernel.run(
        *kernel_arguments(kernel, options.arguments),
        cores=1 if options.cores is None else options.cores,
        arch=arch,
        tiling_key=options.tiling_key or 0,
        **run_keywords(options),
    )
    print_output(run)
    return Result(arch.name, [run.trace], outputs=run.outputs)


def _given(options: Namespace, names: Sequence[str]) -> list[str]:
    """Those of these options that were given, as they are spelt."""
    return [
        _FOR_CPP.get(name, "--" + name.replace("_", "-"))
        for name in names
        if getattr(options, name) not in (None, [])
    ]
