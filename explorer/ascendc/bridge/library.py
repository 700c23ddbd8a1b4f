"""The high-level library from C++, and the host's functions that size its temporary buffers.

A tensor reaches to the end of its buffer here, so the headers also pass each GetSize() that counts.
"""

from typing import Any

from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.tensor import Tensor
from explorer.instructions.by_policy import POLICIES
from explorer.machine.library import antiquant, broadcast, dequant, quant, tmp_sizes

Fields = tuple[int, ...]
_SIZE_FUNCTIONS: dict[str, Any] = {
    "Broadcast": broadcast.tmp_bytes,
    "AscendQuant": quant.tmp_bytes,
    "AscendDequant": dequant.tmp_bytes,
    "AscendAntiQuant": antiquant.tmp_bytes,
    "function": tmp_sizes.of_function,
    "Power": tmp_sizes.of_power,
    "reduction": tmp_sizes.of_reduction,
}


@handles("library")
def _library(
    core: KernelCore,
    method: str,
    tmp: Tensor | None,
    tmp_bytes: int,
    *arguments: Any,
    **options: Any,
) -> None:
    """On a cube core the library does nothing."""
    if core.kind != "cube":
        getattr(core, method)(*arguments, tmp=tmp if tmp is None else tmp[:tmp_bytes], **options)


@handles("library_broadcast")
def _broadcast(core: KernelCore, axis: int, *arguments: Any) -> None:
    _library(core, "broadcast", *arguments, axis=axis)


@handles("library_quant")
def _quant(core: KernelCore, scale_count: int, *arguments: Any) -> None:
    _library(core, "ascend_quant", *arguments, scale_count=scale_count)


@handles("library_dequant")
def _dequant(core: KernelCore, count: int, mode: int, *arguments: Any) -> None:
    _library(core, "ascend_dequant", *arguments, count=count, mode=dequant.MODES[mode])


@handles("library_anti_quant")
def _anti_quant(
    core: KernelCore, sizes: Fields, tmp: Any, tmp_bytes: int, dst: Tensor, src: Tensor, *rest: Any
) -> None:
    nbytes, transpose, groups, bits = sizes
    options = {"transpose": bool(transpose), "groups": groups or 1, "int4": bits == 4}
    _library(core, "ascend_anti_quant", tmp, tmp_bytes, dst, src[:nbytes], *rest, **options)


@handles("library_reduce")
def _reduce(core: KernelCore, is_padded: bool, reuse_source: bool, *arguments: Any) -> None:
    _library(core, "reduce_by_pattern", *arguments, is_padded=is_padded, reuse_source=reuse_source)


@handles("library_by_policy")
def _by_policy(
    core: KernelCore, method: str, policy: int, k_dim: int, round_mode: str, *arguments: Any
) -> None:
    """Only Quantize has a round mode."""
    options = {"round_mode": round_mode} if round_mode else {}
    if core.kind != "cube":
        getattr(core, method)(*arguments, policy=POLICIES[policy], k_dim=k_dim, **options)


@handles("library_tmp_bytes", on_device=True)
def _tmp_bytes(device: Device, which: int, function: str, *arguments: Any) -> int:
    """`which` is 0 for the most that helps, and 1 for the least. The figures are A2's."""
    return int(_SIZE_FUNCTIONS[function](*arguments)[which])
