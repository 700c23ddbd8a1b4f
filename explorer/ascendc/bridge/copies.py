"""DataCopy and DataCopyPad from C++, where they move bytes unchanged."""

from typing import Any

from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.tensor import Tensor
from explorer.instructions import params
from explorer.instructions.fields import Struct, wrapped
from explorer.messages import tr

Fields = tuple[int, ...]

_SHORT_FIELDS = ("blockLen", "srcGap", "dstGap")
_SHORT_MAX = 2**16 - 1


def _without_idle_gaps(bursts: Fields, struct: Struct) -> Fields:
    """One burst has no gap after it, so its gaps may wrap harmlessly."""
    has_gaps = bursts[2] or bursts[3]
    return bursts[:2] + wrapped(bursts, struct)[2:] if has_gaps and bursts[0] <= 1 else bursts


@handles("copy_blocks")
def _copy_blocks(core: KernelCore, dst: Tensor, src: Tensor, amount: int | Fields) -> None:
    if isinstance(amount, tuple):
        amount = _without_idle_gaps(amount, params.DataCopyParams)
    core.data_copy(dst, src, amount)


@handles("copy_enhanced")
def _copy_enhanced(
    core: KernelCore, dst: Tensor, src: Tensor, bursts: Fields, pad_mode: int
) -> None:
    """The extra parameters matter only where they pad, or where the copy touches L0C."""
    if pad_mode or "L0C" in (dst.buffer, src.buffer) or dst.dtype != src.dtype:
        core.not_simulated(tr("DataCopy with DataCopyEnhancedParams"))
    else:
        _copy_blocks(core, dst, src, bursts)


@handles("copy_bytes")
def _copy_bytes(
    core: KernelCore, is_compact: int, dst: Tensor, src: Tensor, bursts: Fields, *pad: Any
) -> None:
    if is_compact:
        core.not_simulated("DataCopyPad<PaddingMode::Compact>")
    elif dst.buffer == "L1":
        core.not_simulated(tr("DataCopyPad into L1"))
    else:
        # The narrowest gap that any chip has is that of DataCopyParams.
        bursts = _without_idle_gaps(bursts, params.DataCopyParams)
        core.data_copy_pad(dst, src, bursts, pad or None)


@handles("copy_bytes_16_bit")
def _copy_bytes_16_bit(
    core: KernelCore, is_compact: int, dst: Tensor, src: Tensor, bursts: Fields, *pad: Any
) -> None:
    """DataCopyPad with DataCopyParams, whose fields are narrower than the instruction's."""
    count, *given = _without_idle_gaps(bursts, params.DataCopyParams)
    stored = wrapped(bursts, params.DataCopyParams)[1:]
    for field, value, kept in zip(_SHORT_FIELDS, given, stored, strict=True):
        if value != kept:
            message = tr(
                "DataCopyPad's {field} is {value:,}, but in DataCopyParams it has 16 bits and "
                "holds only 0 to {most:,}, so it wraps to {stored:,}.",
                field=field,
                value=value,
                most=_SHORT_MAX,
                stored=kept,
            )
            core.fault("error", "range", message, tr("Use DataCopyExtParams, which is wider."))
    _copy_bytes(core, is_compact, dst, src, (count, *stored), *pad)
