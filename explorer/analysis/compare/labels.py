"""Verdicts and Vulkan demands: the ids that programs compare, and the labels that people read."""

from typing import Final

from explorer.messages import tr

TVM_REFUSES: Final = "TVM refuses"  # not prose
VULKAN_FORBIDS: Final = "Vulkan forbids"  # not prose
FALLS_BACK: Final = "falls back"  # not prose

SHARED_MEMORY: Final = "shared memory"  # not prose
STORAGE_BUFFERS: Final = "storage buffers"  # not prose
LARGEST_BUFFER: Final = "largest buffer"  # not prose
PUSH_CONSTANTS: Final = "push constants"  # not prose
UNIFORM_BUFFER: Final = "uniform buffer"  # not prose
STORAGE_CLASS: Final = "storage class"  # not prose
WARP_BARRIER: Final = "warp barrier"  # not prose

UNSIMULATED: Final = "unsimulated"  # in place of the code of a finding that is marked so

_VERDICTS = {
    "fits": tr("fits"),
    "warning": tr("warning"),
    "overflows": tr("overflows"),
    "fails": tr("fails"),
    "unconfirmed": tr("unconfirmed"),
    FALLS_BACK: tr("falls back"),
    TVM_REFUSES: tr("TVM refuses"),
    VULKAN_FORBIDS: tr("Vulkan forbids"),
}
_DEMANDS = {
    SHARED_MEMORY: tr("shared memory"),
    STORAGE_BUFFERS: tr("storage buffers"),
    LARGEST_BUFFER: tr("largest buffer"),
    PUSH_CONSTANTS: tr("push constants"),
    UNIFORM_BUFFER: tr("uniform buffer"),
    STORAGE_CLASS: tr("storage class"),
    WARP_BARRIER: tr("warp barrier"),
    "subgroups": tr("subgroups"),
    UNSIMULATED: tr("not simulated"),
}


def verdict_label(verdict: str) -> str:
    return _VERDICTS[verdict]


def limit_label(name: str) -> str:
    """The label of a Vulkan demand. A buffer, a type or most findings' codes stay as they are."""
    return _DEMANDS.get(name, name)
