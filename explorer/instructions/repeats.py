"""The model that all vector instructions share: repeats of 8 blocks, two strides and a mask.

Lane i of repeat r is element `i % E` of block `r * repStride + i // E * blkStride`, where a block
has E elements.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.pattern import Offsets, Pattern
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT
from explorer.instructions.address_rules import (
    check_if_simulated,
    is_written_once,
    limit_work,
    require_alignment,
    require_bounds,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.fields import Struct, field_names
from explorer.instructions.forms import Form, lanes_per_repeat, settle_form
from explorer.instructions.masks import RepeatRange, repeat_ranges
from explorer.instructions.vector_overlap import check_lane_overlap
from explorer.messages import tr, tr_noop

_ENLARGE = tr_noop("Give {tensor} at least {amount}, or check the count and strides.")
Stride = tuple[str, int]  # its name, and its value in blocks


class Lanes:
    """A call that works lane by lane. `struct` has each block stride, then each repeat stride.

    `roles` names the operand that each pair of strides is for, or is "" for a pair that is unused.
    """

    def __init__(self, plan: CheckedPlan, struct: Struct, roles: Sequence[str] = ()) -> None:
        self._plan, self._names, self._roles = plan, field_names(struct), roles or plan.roles
        tensors = {role: plan.operands[role] for role in self._roles if role}
        self.per_repeat = lanes_per_repeat(tensors)
        blocks = [
            self.per_repeat * tensors[role].dtype.itemsize // BLOCK_BYTES
            if role
            else BLOCKS_PER_REPEAT
            for role in self._roles
        ]
        self.form: Form = settle_form(plan, struct, [1] * len(blocks) + blocks)

    def ranges(self) -> list[RepeatRange]:
        return repeat_ranges(self._plan, self.form.state, self.per_repeat)

    def add_moves(
        self, operation: Operation, may_accumulate: bool = False, reads_dst: bool = False
    ) -> None:
        self.add_moves_over(operation, self.per_repeat, self.ranges(), may_accumulate, reads_dst)

    def add_moves_over(
        self,
        operation: Operation,
        lanes: int,
        parts: Sequence[RepeatRange],
        may_accumulate: bool = False,
        reads_dst: bool = False,
    ) -> None:
        """One move for each range of repeats. If it `reads_dst`, that is its last source."""
        moves = [
            Move(operation, dst, (*sources, *[dst] * reads_dst), part.first_repeat)
            for part, (dst, *sources) in zip(parts, self.operands(lanes, parts), strict=True)
        ]
        self.finish(moves, may_accumulate)

    def operands(self, lanes: int, parts: Sequence[RepeatRange]) -> list[list[Operand]]:
        """For each range of repeats, the operands that have strides."""
        strides, roles = self._stored_strides(), self._roles
        return [
            [
                operand(self._plan, role, lanes, part, *strides[index :: len(roles)])
                for index, role in enumerate(roles)
                if role
            ]
            for part in parts
        ]

    def finish(self, moves: list[Move], may_accumulate: bool = False) -> None:
        for role in self._plan.roles:
            require_alignment(self._plan, role)
        finish(self._plan, moves, may_accumulate)

    def _stored_strides(self) -> list[Stride]:
        """The strides as their fields hold them."""
        plan = self._plan
        strides = [(name, plan.stored(name)) for name in self._names]
        if self._roles[0] and plan.arguments[self._names[0]] == 0:
            message = tr(
                "{name}'s {field} is 0, which is undefined. Here every block of a repeat lands on "
                "the first.",
                name=plan.name,
                field=self._names[0],
            )
            hint = tr("Use 1 for blocks that follow one another.")
            plan.report("warning", "stride-zero", message, hint)
        return strides


def operand(
    plan: CheckedPlan, role: str, lanes: int, part: RepeatRange, block: Stride, repeat: Stride
) -> Operand:
    tensor = plan.operands[role]
    size = tensor.dtype.itemsize
    blocks = ceil_div(lanes * size, BLOCK_BYTES)
    pattern = Pattern(
        base=part.first_repeat * repeat[1] * BLOCK_BYTES,
        width=BLOCK_BYTES,
        repeats=part.repeats,
        repeat_stride=repeat[1] * BLOCK_BYTES,
        bursts=blocks,
        burst_stride=block[1] * BLOCK_BYTES,
        mask=_byte_mask(part.lanes, blocks * BLOCK_BYTES // size, size),
    )
    return Operand(role, tensor, pattern, repeat[0], block[0])


def lanes_in(parts: Sequence[RepeatRange], lanes: int) -> tuple[Offsets, Offsets]:
    """The repeat and the number of every lane in use, in order."""
    repeats, numbers = [], []
    for part in parts:
        in_use = np.array([lane for lane in range(lanes) if part.lanes >> lane & 1])
        repeats.append((part.first_repeat + np.arange(part.repeats)).repeat(len(in_use)))
        numbers.append(np.tile(in_use, part.repeats))
    return np.concatenate(repeats), np.concatenate(numbers)


@lru_cache(maxsize=256)
def _byte_mask(in_use: int, lanes: int, element_bytes: int) -> bytes | None:
    if in_use == (1 << lanes) - 1:
        return None
    packed = np.frombuffer(in_use.to_bytes(ceil_div(lanes, 8), "little"), np.uint8)
    return np.unpackbits(packed, count=lanes, bitorder="little").repeat(element_bytes).tobytes()


def finish(plan: CheckedPlan, moves: list[Move], may_accumulate: bool = False) -> None:
    """Give a plan its moves, with bounds and overlap checked over all of them together."""
    plan.moves = moves
    for same_role in zip(*(move.operands for move in moves), strict=True):
        require_bounds(plan, same_role[0].role, max(o.pattern.end for o in same_role), _ENLARGE)
    limit_work(plan)

    def check_overlap(call: PlacedCall) -> None:
        if not check_lane_overlap(call, may_accumulate):
            hint = tr("Choose dst strides that keep its blocks and repeats apart.")
            all(is_written_once(call, move.dst, hint) for move in call.moves)

    # A stride that wrapped or is 0 has its finding already, and overlap is only its effect.
    if moves and plan.codes.isdisjoint(("range", "stride-zero")):
        check_if_simulated(plan, check_overlap)
