"""The model that all vector instructions share: repeats of 8 blocks, two strides and a mask.

Lane i of repeat r is element `i % E` of block `r * repStride + i // E * blkStride`, where a block
has E elements.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import type_name
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integers
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES, REPEAT_BYTES
from explorer.instructions.call import Call
from explorer.instructions.checks import (
    check_alignment,
    check_bounds,
    check_work,
    check_written_once,
)
from explorer.instructions.masks import Form, MaskRegister, Stretch, in_effect, stretches
from explorer.instructions.vector_overlap import check_lane_overlap
from explorer.trace.record import Signature


class Strides(NamedTuple):
    """A parameter struct: a block stride for each operand, dst first, then a repeat stride each."""

    names: tuple[str, ...]
    block_bits: int
    repeat_bits: int


BINARY = Strides(
    tuple(f"{role}{kind}Stride" for kind in ("Blk", "Rep") for role in ("dst", "src0", "src1")),
    8,
    8,
)
UNARY = Strides(("dstBlkStride", "srcBlkStride", "dstRepStride", "srcRepStride"), 16, 8)


def lanes_per_repeat(*tensors: Tensor) -> int:
    """The widest type decides."""
    return REPEAT_BYTES // max(tensor.dtype.itemsize for tensor in tensors)


def begin(
    arch: Arch,
    name: str,
    tensors: dict[str, Tensor],
    extra: dict[str, Any],
    form: Form,
    state: MaskRegister,
    fields: dict[str, int],
    tail: str = "",
) -> Call:
    """The call as it was written. `tail` is what follows its operands, if that is unusual."""
    params: dict[str, Any] = {**tensors, **extra}
    if form.is_counted and not tail:
        return Call(
            arch, _signature(name, tuple(params), "{count}"), "V", **params, count=form.count
        )
    tail = tail or "{mask}, {repeatTime}, {{" + ", ".join(f"{{{field}}}" for field in fields) + "}}"
    mask = "MASK_PLACEHOLDER" if form.mask is None and form.count is None else state.mask
    repeat = 1 if form.repeat is None else form.repeat
    signature = _signature(name, tuple(params), tail)
    return Call(arch, signature, "V", **params, mask=mask, repeatTime=repeat, **fields)


@cache
def _signature(name: str, leading: tuple[str, ...], tail: str) -> Signature:
    return Signature(name, "(" + "".join(f"{{{param}}}, " for param in leading) + tail + ")")


def stride_fields(struct: Strides, form: Form, tensors: Sequence[Tensor]) -> dict[str, int]:
    """The strides given or, by default, those of contiguous data."""
    if form.strides is not None:
        return integers("strides", form.strides, struct.names)
    lanes = lanes_per_repeat(*tensors)
    contiguous = [1] * len(tensors) + [lanes * t.dtype.itemsize // BLOCK_BYTES for t in tensors]
    return dict(zip(struct.names, contiguous, strict=True))


def stored_strides(call: Call, struct: Strides, fields: dict[str, int]) -> dict[str, int]:
    """The strides as their fields hold them. The counted form has none to overflow."""
    if "count" in call.params:
        return fields
    operands = len(struct.names) // 2
    hint = "Give each row a call of its own, in counter mode, or use a narrower tile."
    stored = {
        name: call.field(name, struct.block_bits if index < operands else struct.repeat_bits, hint)
        for index, name in enumerate(struct.names)
    }
    if fields[struct.names[0]] == 0:
        message = (
            f"{call.name}'s {struct.names[0]} is 0, which is undefined. Here every block of a "
            "repeat lands on the first."
        )
        call.report("warning", "stride-zero", message, "Use 1 for blocks that follow one another.")
    return stored


def takes_type(call: Call, family: str, tensor: Tensor, simulated: Sequence[str]) -> bool:
    """Refuse a type that the architecture is known to lack, and note one that is not known."""
    rules, name = call.arch.vector, type_name(tensor.dtype)
    if name in rules.types.get(family, ()):
        return True
    if family in rules.complete:
        return call.takes_type(tensor, rules.types[family], " Cast to one of them first.")
    if name not in simulated:
        message = f"{call.name} of {name} is not simulated, and no source lists it here."
        call.report("error", "dtype", message, "Cast to float16 or float32 first.")
        return False
    call.unconfirmed(f"No source was found for {call.name} of {name} on {call.arch.name}.")
    return True


def operand(
    role: str, tensor: Tensor, lanes: int, stretch: Stretch, strides: Sequence[tuple[str, int]]
) -> Operand:
    """`strides` has the name and value of the block stride, then of the repeat stride."""
    (block_name, block_stride), (repeat_name, repeat_stride) = strides
    size = tensor.dtype.itemsize
    blocks = ceil_div(lanes * size, BLOCK_BYTES)
    pattern = Pattern(
        base=tensor.address + stretch.first_repeat * repeat_stride * BLOCK_BYTES,
        width=BLOCK_BYTES,
        repeats=stretch.repeats,
        repeat_stride=repeat_stride * BLOCK_BYTES,
        bursts=blocks,
        burst_stride=block_stride * BLOCK_BYTES,
        mask=byte_mask(stretch.lanes, blocks * BLOCK_BYTES // size, size),
    )
    return Operand(role, tensor, pattern, repeat_name, block_name)


@lru_cache(maxsize=256)
def byte_mask(in_use: int, lanes: int, element_bytes: int) -> bytes | None:
    if in_use == (1 << lanes) - 1:
        return None
    packed = np.frombuffer(in_use.to_bytes(ceil_div(lanes, 8), "little"), np.uint8)
    return np.unpackbits(packed, count=lanes, bitorder="little").repeat(element_bytes).tobytes()


def plan_lanes(
    call: Call,
    operation: Operation,
    tensors: dict[str, Tensor],
    strides: dict[str, int],
    lanes: int,
    parts: Sequence[Stretch],
) -> None:
    """Give a call its moves: one for each stretch of repeats."""
    named = list(strides.items())
    moves = []
    for part in parts:
        dst, *sources = (
            operand(role, tensor, lanes, part, named[index :: len(tensors)])
            for index, (role, tensor) in enumerate(tensors.items())
        )
        moves.append(Move(operation, dst, tuple(sources), part.first_repeat))
    for role, tensor in tensors.items():
        check_alignment(call, role, tensor)
    finish(call, moves)


def finish(call: Call, moves: list[Move]) -> None:
    """Check bounds and overlap over all the moves together, and keep them if they can be run."""
    simulated = True
    for same_role in zip(*(move.operands for move in moves), strict=True):
        verb = "writes" if same_role[0].role == "dst" else "reads"
        end = max(each.pattern.end for each in same_role)
        simulated &= check_bounds(call, same_role[0], end, verb, ", or check the count and strides")
    if not (moves and simulated):
        return
    check_work(call, moves)
    call.moves = moves
    # A stride that wrapped or is 0 has its finding already, and overlap is only its effect.
    if not any(f.code in ("range", "stride-zero") and f.severity != "note" for f in call.findings):
        accumulates = check_lane_overlap(call, moves)
        hint = "Choose dst strides that keep its blocks and repeats apart."
        for move in () if accumulates else moves:
            if not check_written_once(call, move.dst, hint):
                break


def lanewise_call(
    arch: Arch,
    name: str,
    tensors: dict[str, Tensor],
    extra: dict[str, Any],
    struct: Strides,
    form: Form,
    register: MaskRegister,
) -> "LaneCall":
    fields, state = stride_fields(struct, form, list(tensors.values())), in_effect(form, register)
    # Duplicate alone takes its strides one by one.
    tail = ""
    if len(tensors) == 1 and not form.is_counted:
        tail = "{mask}, {repeatTime}, " + ", ".join(f"{{{field}}}" for field in fields)
    call = begin(arch, name, tensors, extra, form, state, fields, tail)
    return LaneCall(call, tensors, struct, fields, state)


class LaneCall(NamedTuple):
    """A vector call whose arguments have been read, and whose operation is still to be chosen."""

    call: Call
    tensors: dict[str, Tensor]
    struct: Strides
    fields: dict[str, int]
    state: MaskRegister

    def accepts(self, family: str, simulated: Sequence[str]) -> bool:
        """Whether the operands are in UB and share a type that the instruction takes."""
        call, tensors = self.call, self.tensors
        return (
            call.in_ub(**tensors)
            and call.same_type(**tensors)
            and takes_type(call, family, tensors["dst"], simulated)
        )

    def plan(self, operation: Operation) -> None:
        lanes = lanes_per_repeat(*self.tensors.values())
        self.plan_over(operation, lanes, stretches(self.call, self.state, lanes))

    def plan_over(self, operation: Operation, lanes: int, parts: Sequence[Stretch]) -> None:
        strides = stored_strides(self.call, self.struct, self.fields)
        plan_lanes(self.call, operation, self.tensors, strides, lanes, parts)
