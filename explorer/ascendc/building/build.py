"""Building a source, or finding the build that was made of it before.

The cache is asked twice. The first time needs no compiler: it goes by the request, and by the
contents of the files that it included last time. The second goes by the preprocessed text, so a
macro or an architecture that changes nothing in a source costs no compilation.
"""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from explorer.ascendc.building import cache
from explorer.ascendc.building.layouts import Parameter, read_parameters
from explorer.ascendc.building.line_table import LineTable, read_line_table
from explorer.ascendc.building.request import Request
from explorer.ascendc.building.translation import Translation, translate
from explorer.ascendc.compile_error import first_error
from explorer.ascendc.compiler import Compiler, CompilerFailedError, find_compiler

RUNTIME = Path(__file__).parents[1] / "runtime" / "runtime.cpp"
PROGRAM, CUBE_LIBRARY, _DEBUG_INFO = "program", "cube.so", "debug-info"

# With no optimisation and a frame for every function, the stack says which lines made a call.
# Fused multiply-adds would round scalar arithmetic differently from one host to the next.
_FLAGS = ("-O0", "-fno-omit-frame-pointer", "-fPIC", "-ffp-contract=off", "-fsigned-char")
_DEBUG_FLAGS = ("-gdwarf-4", "-gpubnames")
_RUNTIME_FLAGS = ("-O1", "-g0", "-fno-omit-frame-pointer", "-fPIC", "-D__NPU_ARCH__=0", "-c")


class Build(NamedTuple):
    folder: Path
    sources: dict[str, str]  # the user's own files, as they were
    kernel: str  # the name of the one that it runs, if it is not a program
    parameters: tuple[Parameter, ...]
    line_tables: dict[str, LineTable]  # of PROGRAM, and perhaps of CUBE_LIBRARY


class _Known(NamedTuple):
    """A request's last build, which holds while these paths have these fingerprints."""

    build: Build
    paths: list[str]
    fingerprints: list[bytes]


def build(request: Request) -> Build:
    compiler = find_compiler()
    path = cache.entry_path("request", compiler, request)
    known: _Known | None = cache.stored(path)
    is_current = known and cache.fingerprints(known.paths) == known.fingerprints
    if known and is_current and _is_whole(known.build.folder):
        return known.build
    with cache.scratch_folder() as scratch:
        known = _build_anew(request, compiler, scratch)
        cache.store(known, path, scratch)
    cache.prune()
    return known.build


def _build_anew(request: Request, compiler: Compiler, scratch: Path) -> _Known:
    parts = {PROGRAM: translate(request, "VEC", compiler, scratch)}
    if parts[PROGRAM].needs_cube_cores:
        parts[CUBE_LIBRARY] = translate(request, "CUBE", compiler, scratch)
    sources = {file: text for part in parts.values() for file, text in part.sources.items()}
    included = {file for part in parts.values() for file in part.files if os.path.isabs(file)}
    paths = sorted({*included, *request.include_folders} - {request.source.file})
    fingerprints = cache.fingerprints(paths)

    folder = cache.entry_path("build", compiler, [part.text for part in parts.values()])
    if not _is_whole(folder):
        try:
            cache.keep(_compiled(parts, compiler, scratch, sources), folder)
        except CompilerFailedError as failure:
            output = re.sub(r"^\S*\bld(?:\.\w+)?: ", "", str(failure), flags=re.MULTILINE)
            output = output.replace(f"{scratch}/", "")
            raise first_error(output, request.source.file, sources) from None
    entry = parts[PROGRAM].entry
    made = Build(folder, sources, entry.name if entry else "", *cache.stored(folder / _DEBUG_INFO))
    return _Known(made, paths, fingerprints)


def _is_whole(folder: Path) -> bool:
    """A cleaner may have removed its files but not the folder, which would then block a new one."""
    if cache.is_kept(folder) and not all((folder / n).exists() for n in (PROGRAM, _DEBUG_INFO)):
        shutil.rmtree(folder, ignore_errors=True)
    return folder.exists()


def _compiled(
    parts: dict[str, Translation], compiler: Compiler, scratch: Path, sources: dict[str, str]
) -> Path:
    """A folder with the programs, and with what their debug information says."""
    made = scratch / "made"
    made.mkdir()
    runtime = _compile_objects(parts, compiler, scratch)
    links = {
        PROGRAM: [str(runtime), "-pie", "-rdynamic", "-pthread", "-ldl"],
        CUBE_LIBRARY: ["-shared"],
    }
    compiler.run(scratch, *([f"{name}.o", *links[name], "-o", f"made/{name}"] for name in parts))
    entry = parts[PROGRAM].entry
    parameters = read_parameters(made / PROGRAM, entry.parameters) if entry else ()
    line_tables = {name: read_line_table(made / name, sources) for name in parts}
    cache.store((parameters, line_tables), made / _DEBUG_INFO, scratch)
    return made


def _compile_objects(parts: dict[str, Translation], compiler: Compiler, scratch: Path) -> Path:
    """It gives the path of the runtime's object, which is compiled alongside if need be."""
    jobs = []
    for name, part in parts.items():
        (scratch / f"{name}.ii").write_text(part.text, "utf-8", "surrogateescape")
        # Hidden, so that the two builds of a mixed kernel each keep their own functions.
        flags = (*_FLAGS, *_DEBUG_FLAGS, "-fvisibility=hidden")
        jobs.append([*flags, "-c", f"{name}.ii", "-o", f"{name}.o"])
    runtime = cache.entry_path("runtime", compiler).with_suffix(".o")
    if cache.is_kept(runtime):
        compiler.run(scratch, *jobs)
    else:
        compiler.run(scratch, *jobs, [*_RUNTIME_FLAGS, str(RUNTIME), "-o", "runtime.o"])
        cache.keep(scratch / "runtime.o", runtime)
    return runtime
