"""Vector instructions from C++. The headers name the `Core` method, and pass its arguments."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.dtypes import element_type
from explorer.engine.rounding import convert
from explorer.engine.tensor import Tensor
from explorer.hardware.casts import ROUND_MODES
from explorer.instructions import params
from explorer.instructions.fields import wrapped
from explorer.instructions.forms import lanes_per_repeat
from explorer.instructions.masks import WORD_BITS, Mask, element_count
from explorer.instructions.reduce_all import REDUCE_SUM
from explorer.messages import tr

Fields = tuple[int, ...]

_STRIDES_BY_LENGTH = {
    2: params.DuplicateStrides,
    4: params.UnaryRepeatParams,
    6: params.BinaryRepeatParams,
}
_NARROWEST_STRIDE_MAX = 255


@handles("vector")
def _vector(core: KernelCore, method: str, *arguments: Any, **form: Any) -> None:
    if method == "cast" and arguments[2] not in ROUND_MODES:
        core.not_simulated(tr("Cast with the round mode {mode}", mode=arguments[2]))
    else:
        getattr(core, method)(*arguments, **form)


@handles("vector_repeats")
def _repeats(
    core: KernelCore, method: str, mask: Mask | None, repeat: int, strides: Fields, *operands: Any
) -> None:
    mask = _unsigned(mask)
    may_wrap = not 0 <= min(strides) <= max(strides) <= _NARROWEST_STRIDE_MAX
    if may_wrap and _repeats_run(core, method, mask, repeat, operands) <= 1:
        # A kernel often gives the pitch of its rows even if it has only one, which is harmless.
        struct = params.CopyRepeatParams if method == "copy" else _STRIDES_BY_LENGTH[len(strides)]
        half = len(strides) // 2
        strides = strides[:half] + wrapped(strides, struct)[half:]
    _vector(core, method, *operands, mask=mask, repeat=repeat, strides=strides)


def _repeats_run(
    core: KernelCore, method: str, mask: Mask | None, repeat: int, operands: Sequence[Any]
) -> float:
    """In counter mode the mask settles this, for every instruction but Copy."""
    state = core.vector_state
    if not state.counter or method == "copy":
        return repeat
    tensors = {str(i): each for i, each in enumerate(operands) if isinstance(each, Tensor)}
    if method == "select":
        del tensors["1"]  # The type of its bits has no bearing on its lanes.
    count = element_count(state if mask is None else state._replace(mask=mask))
    return count / lanes_per_repeat(tensors)


@handles("vector_reduce")
def _reduce(
    core: KernelCore,
    method: str,
    mask: Mask | None,
    repeat: int,
    strides: Fields,
    dst: Tensor,
    src: Tensor,
    order: str,
) -> None:
    if dst.dtype != src.dtype and core.arch.name == "A5" and src.dtype.kind in "iu":
        core.not_simulated(tr("A reduction into a wider type"))
        return
    form = {"mask": _unsigned(mask), "repeat": repeat, "strides": strides}
    _vector(core, method, dst, src, **form, **({"order": order} if order else {}))


@handles("vector_masked")
def _masked(
    core: KernelCore,
    method: str,
    mask: Mask | None,
    repeat: int,
    stride_name: str,
    stride: int,
    *operands: Any,
) -> None:
    """For an instruction that has a single stride."""
    _vector(core, method, *operands, mask=_unsigned(mask), repeat=repeat, **{stride_name: stride})


@handles("accumulator_bits")
def _accumulator_bits(core: KernelCore) -> int:
    """GetAccVal with no type. It reads as many bytes as the last sum has."""
    records = reversed(core.trace.instructions.records)
    calls = (each.call for each in records if each.core == core.index)
    last = next((call for call in calls if call.opcode == REDUCE_SUM.opcode), None)
    total = core.get_acc_val(last.operands[0][2] if last else "float32")
    return int.from_bytes(total.tobytes(), "little")


@handles("vector_brcb")
def _brcb(
    core: KernelCore, dst: Tensor, src: Tensor, repeat: int, strides: tuple[int, int]
) -> None:
    if repeat <= 1:  # so its repeat stride may wrap harmlessly
        strides = strides[0], wrapped(strides, params.BrcbRepeatParams)[1]
    core.brcb(dst, src, repeat, strides)


@handles("vector_setting")
def _setting(core: KernelCore, method: str, *values: Any) -> None:
    """A cube core has no vector unit, and AscendC makes these do nothing there."""
    if core.kind != "cube":
        getattr(core, method)(*map(_unsigned, values))


def _unsigned(mask: Mask | None) -> Mask | None:
    """A bitmap's words arrive as signed numbers."""
    return tuple(word % 2**WORD_BITS for word in mask) if isinstance(mask, tuple) else mask


@handles("cast_scalar")
def _cast_scalar(core: KernelCore, value: Any, type_name: str, round_mode: str) -> Any:
    return convert(np.array([value]), element_type(type_name), round_mode)[0]
