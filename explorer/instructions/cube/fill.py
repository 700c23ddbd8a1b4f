"""Fill, once called InitConstValue: one value goes all over blocks of L1, L0A or L0B."""

from collections.abc import Sequence
from typing import Any

from explorer.engine.dtypes import as_scalar
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import FILL_WITH_SCALAR
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integer
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_BYTES
from explorer.instructions.address_rules import require_cube_operands
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import field_names, fields_of, is_sequence, struct_of
from explorer.instructions.operand_rules import lies_in, takes_type
from explorer.instructions.params import InitConstValueParams
from explorer.messages import tr
from explorer.text import listed


def _fill(plan: CheckedPlan) -> None:
    dst, rules = plan.operands["dst"], plan.arch.cube
    is_in_l0 = dst.buffer in ("L0A", "L0B") and rules.fills_l0
    plan.pipe, unit_bytes = ("MTE1", FRACTAL_BYTES) if is_in_l0 else ("MTE2", BLOCK_BYTES)
    if not (is_in_l0 or lies_in(plan, dst="L1")):
        return
    if not rules.fill_types:  # The older chips ignore some of its fields.
        message = tr("Fill is not simulated for {arch}.", arch=plan.arch.name)
        plan.not_simulated(message, tr("Copy the values from GM."))
        return
    repeats, blocks, gap = plan.call.arguments
    if takes_type(plan, "dst", rules.fill_types) and plan.is_within_limits() and repeats and blocks:
        pattern = Pattern(0, blocks * unit_bytes, repeats, (blocks + gap) * unit_bytes)
        plan.moves = [Move(FILL_WITH_SCALAR, Operand("dst", dst, pattern, tr("blocks apart")), ())]
        require_cube_operands(plan, [plan.moves[0].dst])


FILL = Definition(
    "Fill",
    "",
    ("dst", (*fields_of(InitConstValueParams)[:-1], "initValue")),
    _fill,
    scalar="initValue",
)


class Fill(Family):
    def fill(self, dst: Tensor, params: InitConstValueParams | Sequence[Any]) -> None:
        """Fill L1, L0A or L0B with one value. `params` is (repeatTimes, blockNum, dstGap,
        initValue); blockNum and dstGap count blocks in L1, but fractals in L0A and L0B."""
        tensors = self._operands(dst=dst)
        names = field_names(struct_of("params", params, InitConstValueParams))
        if not is_sequence(params) or len(params) != len(names):
            raise ExplorerError(tr("params must have {fields}.", fields=listed(names)))
        sizes = tuple(map(integer, names[:-1], params))
        self._issue(FILL, tensors, sizes, as_scalar("initValue", params[-1], dst.dtype))
