"""CreateVecIndex and ArithProgression, which write numbers that rise in equal steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.engine.dtypes import Array, as_scalar
from explorer.engine.memory import WRITTEN
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.pattern import Bytes, Offsets, bytes_of
from explorer.engine.picking import covering
from explorer.engine.tensor import Tensor
from explorer.errors import integer
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from explorer.hardware.vector_types import Types
from explorer.instructions.address_rules import require_alignment, require_bounds
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, field_names, fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form, settle_form
from explorer.instructions.lanewise import has_suitable_operands
from explorer.instructions.masks import RepeatRange, repeat_ranges
from explorer.instructions.params import DuplicateStrides
from explorer.instructions.repeats import lanes_in
from explorer.instructions.scattered import far_past_ub, fits, require_distinct
from explorer.messages import tr_noop
from explorer.trace.plan import CoreState

_NUMBERS = ("int16", "float16", "int32", "float32")
_PHRASE = tr_noop("{count} numbers of the sequence that starts at {scalar} go to {place}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Progression(Operation):
    """Element i of dst's row is number `terms[i]` of the sequence that starts at the scalar."""

    terms: Offsets
    step: float

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        """As in AscendC, each block and then each repeat is the last plus a constant, rounded."""
        dtype = move.dst.tensor.dtype
        per_block = BLOCK_BYTES // dtype.itemsize
        wide = np.int64 if dtype.kind == "i" else np.float32
        step: Array = np.asarray(self.step, wide)
        block = (move.scalar.astype(wide) + np.arange(per_block, dtype=wide) * step).astype(dtype)
        repeat = _extended(block, step * per_block, BLOCKS_PER_REPEAT)
        numbers = _extended(repeat, step * len(repeat), int(self.terms.max()) // len(repeat) + 1)
        return numbers[None, self.terms].view(np.uint8)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return np.full((1, move.dst.pattern.row_bytes), WRITTEN, np.uint8)


def _extended(first: Array, increment: Array, times: int) -> Array:
    rows = np.full((times, len(first)), increment.astype(first.dtype))
    rows[0] = first
    return np.add.accumulate(rows, dtype=first.dtype).ravel()


def _create_vec_index(plan: CheckedPlan) -> None:
    _, state = settle_form(plan, DuplicateStrides, (1, BLOCKS_PER_REPEAT))
    block_stride, repeat_stride = map(plan.stored, field_names(DuplicateStrides))
    lanes = REPEAT_BYTES // plan.operands["dst"].dtype.itemsize
    _write(plan, repeat_ranges(plan, state, lanes), 1, block_stride, repeat_stride)


def _arith_progression(plan: CheckedPlan) -> None:
    lanes = REPEAT_BYTES // plan.operands["dst"].dtype.itemsize
    parts = repeat_ranges(plan, CoreState(True, plan.arguments["count"]), lanes)
    _write(plan, parts, plan.arguments["diffValue"], 1, BLOCKS_PER_REPEAT)


def _write(
    plan: CheckedPlan, parts: list[RepeatRange], step: float, block_stride: int, repeat_stride: int
) -> None:
    dst, simulated = plan.operands["dst"], ("int8", *_NUMBERS, "int64")
    size, lanes = dst.dtype.itemsize, REPEAT_BYTES // dst.dtype.itemsize
    if not (has_suitable_operands(plan, simulated) and parts and fits(plan, "dst", parts, lanes)):
        return
    repeats, within = lanes_in(parts, lanes)
    blocks, offsets = np.divmod(within * size, BLOCK_BYTES)
    written = (repeats * repeat_stride + blocks * block_stride) * BLOCK_BYTES + offsets
    require_alignment(plan, "dst")
    require_bounds(plan, "dst", int(written.max()) + size)
    if written.max() < far_past_ub(plan):
        pattern = covering(bytes_of(written, size))
        terms = np.zeros(pattern.width // size, np.int64)
        terms[(written - pattern.base) // size] = repeats * lanes + within
        operation = Progression(_PHRASE, terms=terms, step=step)
        plan.moves = [Move(operation, Operand("dst", dst, pattern), ())]
        require_distinct(plan, written, size)


CREATE_VEC_INDEX = Definition(
    "CreateVecIndex",
    "V",
    ("dst", "firstValue", COUNT, MASK, REPEAT_TIME, *fields_of(DuplicateStrides)),
    _create_vec_index,
    loop=None,
    scalar="firstValue",
    uses_state=True,
)
ARITH_PROGRESSION = Definition(
    "ArithProgression",
    "V",
    ("dst", "firstValue", Field("diffValue"), COUNT),
    _arith_progression,
    loop=None,
    types={
        "A2A3": Types(_NUMBERS, is_complete=True),
        "A5": Types((*_NUMBERS, "int64")),
        "Ascend310P": Types(_NUMBERS),
        "Ascend310B": Types(is_absent=True),
        "Ascend910": Types(is_absent=True),
    },
    scalar="firstValue",
)


class Sequences(Family):
    def create_vec_index(
        self,
        dst: Tensor,
        first_value: Any,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """dst[i] = first_value + i. The rest is as for `duplicate`."""
        tensors, given = self._operands(dst=dst), (args, count, mask, repeat, strides, others)
        form = read_form(given, tensors, DuplicateStrides)
        self._issue(
            CREATE_VEC_INDEX, tensors, form, as_scalar("first_value", first_value, dst.dtype)
        )

    def arith_progression(self, dst: Tensor, first_value: Any, diff_value: Any, count: int) -> None:
        """dst[i] = first_value + i × diff_value, for a `count` of elements."""
        tensors = self._operands(dst=dst)
        first = as_scalar("first_value", first_value, dst.dtype)
        step = as_scalar("diff_value", diff_value, dst.dtype).item()
        self._issue(ARITH_PROGRESSION, tensors, (step, integer("count", count, 0)), first)

    arange = arith_progression  # its newer name
