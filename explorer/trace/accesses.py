"""Access patterns expanded to one row per block."""

from collections.abc import Iterable

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.moves import Operand
from explorer.engine.pattern import pieces
from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.trace.record import Instruction

MAX_ROWS = 10_000_000

ACCESS = np.dtype(
    [
        ("instruction", np.int32),
        ("core", np.int16),
        ("buffer", "U10"),
        ("kind", "U5"),
        ("address", np.int64),
        ("nbytes", np.int32),
        ("repeat", np.int32),
        ("block", np.int32),
    ]
)


def access_table(
    instructions: Iterable[Instruction], buffer: str | None, kind: str | None
) -> Array:
    """The accesses in execution order: within a repeat, a move reads before it writes."""
    wanted = [
        (instruction, operand, operand_kind, move.first_repeat)
        for instruction in instructions
        for move, operand, operand_kind in instruction.accesses(buffer, kind)
    ]
    count = sum(count_rows(operand) for _, operand, _, _ in wanted)
    if count > MAX_ROWS:
        raise ExplorerError(
            tr(
                "That is {count:,} accesses, and the limit is {limit:,}. "
                "Narrow it with buffer=, kind=, core= or instruction=.",
                count=count,
                limit=MAX_ROWS,
            )
        )
    table = np.concatenate([np.empty(0, ACCESS), *(access_rows(*each) for each in wanted)])
    ordered: Array = table[np.lexsort((table["repeat"], table["instruction"]))]
    return ordered


def count_rows(operand: Operand) -> int:
    return operand.pattern.repeats * len(pieces(operand.pattern).block)


def access_rows(instruction: Instruction, operand: Operand, kind: str, first_repeat: int) -> Array:
    pattern, row = operand.pattern, pieces(operand.pattern)
    repeat = np.arange(pattern.repeats)[:, None]
    rows = np.empty((pattern.repeats, len(row.block)), ACCESS)
    rows["instruction"], rows["core"] = instruction.index, instruction.core
    rows["buffer"], rows["kind"] = operand.tensor.buffer, kind
    rows["address"] = pattern.base + repeat * pattern.repeat_stride + row.offset
    rows["nbytes"], rows["repeat"], rows["block"] = row.nbytes, first_repeat + repeat, row.block
    return rows.ravel()
