"""From a request to plain C++ for one kind of core: preprocessing it, and then rewriting it."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from explorer.ascendc.building import rewrite
from explorer.ascendc.building.installed_layout import link_operators, with_real_paths
from explorer.ascendc.building.macros import SEPARATE_CUBE_CORES, arch_macros
from explorer.ascendc.building.preprocessed import INCLUDE_FOLDER, Preprocessed, with_plain_names
from explorer.ascendc.building.repeated_functions import repeated_functions
from explorer.ascendc.building.request import Request
from explorer.ascendc.compile_error import error_at, first_error
from explorer.ascendc.compiler import Compiler, CompilerFailedError
from explorer.ascendc.entries import UNSTATED, Block, Entry, block_of, entries_in, has_main
from explorer.ascendc.source import decoded
from explorer.errors import ExplorerError, choice
from explorer.messages import tr

_UNIT = "unit.cpp"
_TILING_FILE = "<tiling header>"  # not prose


class Translation(NamedTuple):
    text: str
    files: list[str]  # all that it was made of, but for the system's
    sources: dict[str, str]
    entry: Entry | None  # the kernel that it runs, if it is not a program
    needs_cube_cores: bool


def translate(request: Request, core_kind: str, compiler: Compiler, scratch: Path) -> Translation:
    unit = _preprocessed(request, core_kind, compiler, scratch)
    code, sources = unit.users_code, _sources(request, unit.files(users_only=True))
    entries = list(entries_in(code))
    blocks = [_block(request, entry, code) for entry in entries]
    edits = [*rewrite.without_qualifiers(code), *rewrite.launches(code)]
    edits += repeated_functions(code, unit.text)
    try:
        for entry, block in zip(entries, blocks, strict=True):
            edits += rewrite.deferred_body(entry, block, code)
        chosen = _chosen_entry(request, entries, code)
        struct = request.tiling.struct_for(chosen.name if chosen else "", request.tiling_key)
        edits += rewrite.default_tiling(code, struct)
    except rewrite.RewriteError as error:
        raise error_at(error.reason, *unit.line_at(error.position), sources) from None
    if chosen:
        edits += rewrite.entry_point(chosen, _spelled(chosen, request.kernel or ""), code)
        blocks = [blocks[entries.index(chosen)]]
    text, files = rewrite.edited(unit.text, edits), unit.files(users_only=False)
    return Translation(text, files, sources, chosen, any(each.cube_cores for each in blocks))


def _preprocessed(
    request: Request, core_kind: str, compiler: Compiler, scratch: Path
) -> Preprocessed:
    source = request.source
    lines = [
        '#include "kernel_operator.h"',  # not prose
        # After our headers, where a macro such as N cannot replace a name of ours.
        *(f"#define {name} {value}" for name, value in request.macros.items()),
        *(f'#line 1 "{_TILING_FILE}"', request.tiling.declarations),
        *(f"#line 1 {json.dumps(source.file, ensure_ascii=False)}", source.text, ""),
    ]
    (scratch / _UNIT).write_text("\n".join(lines), "utf-8", "surrogateescape")
    macros = arch_macros(request.npu_arch, core_kind)
    macros["TILING_KEY_VAR"] = f"{request.tiling_key}UL"
    # Ours come first, so that a folder of the vendor's own headers in include_dirs does no harm.
    flags = [f"-I{folder}" for folder in (INCLUDE_FOLDER, *request.include_folders)]
    flags += [f"-D{name}={value}" for name, value in macros.items()]
    try:
        return Preprocessed(with_real_paths(_expanded(request, flags, compiler, scratch), scratch))
    except CompilerFailedError as failure:
        output = with_real_paths(str(failure), scratch)
        named = re.findall(r"^(/.*?):\d+:", output, re.MULTILINE)
        users = [os.path.normpath(f) for f in named if not f.startswith(str(INCLUDE_FOLDER))]
        raise first_error(output, source.file, _sources(request, users)) from None


def _expanded(request: Request, flags: list[str], compiler: Compiler, scratch: Path) -> str:
    job = ["-E", *flags, _UNIT, "-o", "unit.ii"]
    try:
        compiler.run(scratch, job)
    except CompilerFailedError as failure:
        is_missing_a_neighbour = re.search(r"error: '?\.\./", str(failure))
        if not (
            is_missing_a_neighbour and (more := link_operators(request.source.folder, scratch))
        ):
            raise
        compiler.run(scratch, [*job, *(f"-I{folder}" for folder in more)])
    return with_plain_names((scratch / "unit.ii").read_text("utf-8", "surrogateescape"))


def _sources(request: Request, files: Iterable[str]) -> dict[str, str]:
    own = {os.path.normpath(name): text for name, text in request.source.texts_by_file().items()}
    headers = [f for f in files if f not in own and os.path.isabs(f) and os.path.isfile(f)]
    return own | {file: decoded(Path(file).read_bytes()) for file in headers}


def _block(request: Request, entry: Entry, code: str) -> Block:
    is_split = request.npu_arch in SEPARATE_CUBE_CORES
    return block_of(entry, code, request.tiling_key) if is_split else UNSTATED


def _chosen_entry(request: Request, entries: list[Entry], code: str) -> Entry | None:
    file, names = request.source.file, list(dict.fromkeys(entry.name for entry in entries))
    if request.kernel is None:
        if not has_main(code):
            message = tr("{file} has no main(). To run a kernel alone, use load_kernel.", file=file)
            raise ExplorerError(message)
        return None
    if not entries:
        raise ExplorerError(
            tr("{file} has no kernel: no function is marked __global__.", file=file)
        )
    name = request.kernel.partition("<")[0].rpartition("::")[2].strip()
    if not name and len(names) > 1:
        raise ExplorerError(
            tr("{file} has several kernels. Give the name of one: {names}.", file=file, names=names)
        )
    entry = next(e for e in entries if e.name == choice(tr("kernel"), name or names[0], names))
    if entry.is_template and "<" not in request.kernel and "=" not in entry.heading:
        reason = tr(
            'This kernel is a template. Give its arguments in its name, as in name="{name}<...>".',
            name=entry.name,
        )
        raise rewrite.RewriteError(reason, entry.body_start)
    return entry


def _spelled(entry: Entry, asked: str) -> str:
    """Its name, with any template arguments."""
    _, bracket, arguments = " ".join(asked.split()).partition("<")
    return entry.name + (bracket + arguments or "<>" * entry.is_template)
