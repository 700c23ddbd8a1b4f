"""Tensors that steer an instruction: Gather's offsets, and the bits of Select and GatherMask.

A plan sees no memory. So a method reads such a tensor first and passes its bytes as one more
argument, and the plan then knows exactly which elements the call reads.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.engine.memory import EXCUSED, Data
from explorer.engine.pattern import Bytes
from explorer.engine.tensor import Tensor
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.fields import Field
from explorer.instructions.masks import element_count
from explorer.trace.plan import CoreState

# In hexadecimal, which a saved trace can hold. They are no part of the call's text.
CONTENTS, UNREAL = Field("contents"), Field("unreal")


def contents(tensor: Tensor, nbytes: int) -> str:
    return _read(tensor, nbytes).values.tobytes().hex()


def unreal_bytes(tensor: Tensor, nbytes: int) -> str:
    """1 for each byte that holds no real value, up to the last such."""
    return (_read(tensor, nbytes).validity < EXCUSED).tobytes().rstrip(b"\0").hex()


def _read(tensor: Tensor, nbytes: int) -> Data:
    """Only what is simulated. A call that needs more, or another buffer, gets its own finding."""
    end = min(tensor.address + nbytes, tensor.allocation.limit)
    if tensor.buffer != "UB" or end <= tensor.address:
        return tensor.store.span(0, 0)
    return tensor.store.span(tensor.address, end)


def passed_bytes(plan: CheckedPlan, field: Field, nbytes: int) -> Bytes:
    return from_hex(plan.arguments[field.name], nbytes)


def from_hex(text: str, nbytes: int) -> Bytes:
    return np.frombuffer(bytes.fromhex(text)[:nbytes].ljust(nbytes, b"\0"), np.uint8)


def hide_contents(plan: CheckedPlan) -> None:
    for field in (CONTENTS, UNREAL):
        plan.params.pop(field.name, None)


def lanes_spanned(form: Sequence[Any], state: CoreState, lanes_per_repeat: int) -> int:
    """How many lanes a call goes over, masked or not. `form` is what `read_form` gives."""
    count, mask, repeat = form[:3]
    if count is not None:
        return int(count)
    if state.counter:
        return element_count(state if mask is None else state._replace(mask=mask))
    return lanes_per_repeat * (1 if repeat is None else int(repeat) % 256)
