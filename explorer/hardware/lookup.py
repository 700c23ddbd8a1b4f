"""Finding an architecture by any of its names, and overriding its figures."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from explorer.errors import ExplorerError, fold, integer, unknown
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP, buffer_name
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.defines import read_defines
from explorer.messages import sentences, tr

MAX_BUFFER_BYTES = 256 * 2**20

ArchName = Arch | str | int

_imposed: list[Arch | None] = [None]


@contextmanager
def imposed_arch(arch: Arch | None) -> Iterator[None]:
    """Within this block every name stands for `arch`, so that a script runs on it unedited."""
    _imposed.append(arch)
    try:
        yield
    finally:
        _imposed.pop()


def get_arch(
    name: ArchName = "A2A3", *, defines: str | Iterable[str] = "", **overrides: int
) -> Arch:
    """The architecture with this platform, product, directory or `__NPU_ARCH__` name.

    `UB=131072` overrides a size and `UB_align=64` an alignment, in bytes. `defines` does the same
    with the compiler's `-DPTO_*` flags; a keyword wins over a flag.
    """
    arch = name if isinstance(name, Arch) else _find(name)
    flags, platforms = read_defines(defines)
    for platform in platforms:
        if _find(platform).name != arch.name:
            raise ExplorerError(
                tr(
                    "defines has {platform}, but the architecture is {arch}.",
                    platform=platform,
                    arch=arch.name,
                )
            )
    if (imposed := _imposed[-1]) and imposed.name != arch.name:
        arch = imposed
    for keyword, value in (flags | overrides).items():
        arch = _override(arch, keyword, value)
    return arch


def _find(name: object) -> Arch:
    key = re.sub(r"^(huawei|ascend|d?ptonpuarch|d?npuarch|dav)+", "", fold(name))
    for arch in ARCHITECTURES:
        exact = (fold(arch.name), str(arch.npu_arch), arch.impl.removeprefix("dav_"))
        if key in exact or re.fullmatch(arch.spellings, key):
            return arch
    numbers = [arch.npu_arch for arch in ARCHITECTURES]
    error = unknown(tr("architecture"), name, (arch.name for arch in ARCHITECTURES))
    others = tr("Product names work too, as do their numbers: {numbers}.", numbers=numbers)
    raise ExplorerError(sentences(error.message, others))


def _override(arch: Arch, keyword: str, value: int) -> Arch:
    name, is_alignment = re.subn(r"(?i)_align(ment)?$", "", keyword)
    buffer = arch.buffer(buffer_name(name, ON_CHIP))
    nbytes = integer(keyword, value, least=1 if is_alignment else 0, most=MAX_BUFFER_BYTES)
    if is_alignment:
        changed = buffer._replace(alignment_bytes=nbytes)
    else:
        changed = buffer._replace(capacity_bytes=nbytes, reserved_bytes=0, status="overridden")
        if buffer.name == "UB":
            arch = replace(arch, reserve_note="")  # Nothing is reserved any more.
    buffers = tuple(changed if other is buffer else other for other in arch.buffers)
    return replace(arch, buffers=buffers)
