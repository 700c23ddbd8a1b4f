"""All that a build depends on, once it has been checked."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from explorer.ascendc.building.macros import user_macros
from explorer.ascendc.building.tiling_header import TilingStructs, generated_structs
from explorer.ascendc.source import Source, read_source
from explorer.errors import ExplorerError
from explorer.messages import tr


class Request(NamedTuple):
    source: Source
    macros: dict[str, str]
    include_folders: tuple[str, ...]  # the source's own is the first
    tiling: TilingStructs
    kernel: str | None  # None for a program; "" for the source's only kernel
    npu_arch: int = 2201
    tiling_key: int = 0


def make_request(
    source: object, defines: object, include_dirs: object, tiling_header: object, kernel: str | None
) -> Request:
    read = read_source(source)
    macros = user_macros({} if defines is None else defines)
    folders = [str(read.folder), *_folders(include_dirs)]
    structs = TilingStructs("", {})
    if tiling_header not in (None, [], ()):
        is_list = isinstance(tiling_header, list) or type(tiling_header) is tuple
        headers: Any = tiling_header if is_list else [tiling_header]
        structs = generated_structs([read_source(each, "tiling.h") for each in headers])
    return Request(read, macros, tuple(folders), structs, kernel)


def _folders(include_dirs: object) -> list[str]:
    if isinstance(include_dirs, str) or not isinstance(include_dirs, Iterable):
        include_dirs = [] if include_dirs is None else [include_dirs]
    assert isinstance(include_dirs, Iterable)
    return [existing_folder("include_dirs", each) for each in include_dirs]


def existing_folder(argument: str, name: object) -> str:
    path = os.path.abspath(os.path.expanduser(str(name).strip()))
    if not os.path.isdir(path):
        raise ExplorerError(
            tr("{argument} names {path!r}, which is not a folder.", argument=argument, path=path)
        )
    return path
