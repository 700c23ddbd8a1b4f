"""Brcb on the Ascend 310P, which has no such instruction: AscendC builds it from a transpose.

A square whose every row is the 8 source values turns, when transposed, into rows of one value.

With a block stride of 0 or 1, each repeat stages that square in scratch, which starts where usable
UB ends. The 16-bit square is staged whole here, although AscendC masks off the half of each row
whose transpose is overwritten afterwards. With a larger stride, a repeat reads 8 scalars and fills
8 blocks.
"""

from functools import cache
from itertools import groupby

import numpy as np

from explorer.engine.moves import SCRATCH, Move, Operand, Operation
from explorer.engine.operations import Rearrange
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT, KIB, REPEAT_BYTES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.messages import tr, tr_noop

OFFSET_ELEMENTS = 2**16  # the emulation counts elements in uint16 variables
SCRATCH_BYTES = 8 * KIB
SQUARE_OFFSET_BYTES = {2: 1024, 4: 0}  # by element size
SAVED_OFFSET_BYTES = 1536

_SAVE = Operation(tr_noop("{first}, which the transpose will overwrite, is saved in {place}"))
_RESTORE = Operation(tr_noop("{first} is restored to {place}"))


def wrap_offsets(plan: CheckedPlan, move: Move) -> list[Move]:
    """The move as the emulation addresses it, cut in parts wherever its offset wraps."""
    dst, (src,) = move.dst, move.sources
    wrap_bytes = OFFSET_ELEMENTS * dst.tensor.dtype.itemsize
    asked = dst.pattern
    pattern = asked._replace(
        repeat_stride=asked.repeat_stride % wrap_bytes
        if asked.repeats > 1
        else asked.repeat_stride,
        burst_stride=asked.burst_stride % wrap_bytes,
    )
    # Only the transposing code keeps a running offset; the other multiplies in 32 bits.
    wrapping_stride = pattern.repeat_stride if asked.burst_stride == BLOCK_BYTES else 0
    parts = []
    for wraps, group in groupby(range(move.repeats), lambda r: r * wrapping_stride // wrap_bytes):
        repeats = list(group)
        written = pattern.only(repeats[0], len(repeats))
        written = written._replace(base=written.base - wraps * wrap_bytes)
        read = src._replace(pattern=src.pattern.only(repeats[0], len(repeats)))
        parts.append(Move(move.operation, dst._replace(pattern=written), (read,), repeats[0]))
    if len(parts) > 1 or pattern != asked:
        wrap_blocks = wrap_bytes // BLOCK_BYTES
        message = tr(
            "{arch} emulates Brcb with 16-bit element offsets, which wrap at {wrap_blocks:,} "
            "blocks of {type}. These strides reach block {last:,}, so some blocks land too early.",
            arch=plan.arch.name,
            wrap_blocks=wrap_blocks,
            type=dst.tensor.dtype.name,
            last=asked.end // BLOCK_BYTES - 1,
        )
        hint = tr(
            "Split it into calls that each stay within {wrap_blocks:,} blocks of their dst.",
            wrap_blocks=wrap_blocks,
        )
        plan.report("error", "range", message, hint)
    return parts


def through_scratch(plan: CheckedPlan, parts: list[Move]) -> list[Move]:
    """The same writes, made the way the emulation makes them."""
    return [move for part in parts for move in _transposed(part, plan.operands[SCRATCH])]


def _transposed(part: Move, scratch: Tensor) -> list[Move]:
    size, first = scratch.dtype.itemsize, part.first_repeat
    side = BLOCK_BYTES // size

    def in_scratch(offset_bytes: int, blocks: int) -> Operand:
        pattern = Pattern(offset_bytes, BLOCK_BYTES, part.repeats, 0, blocks, BLOCK_BYTES)
        return Operand(SCRATCH, scratch, pattern)

    square = in_scratch(SQUARE_OFFSET_BYTES[size], side)
    output = part.dst._replace(pattern=part.dst.pattern._replace(bursts=side))
    stage, transpose = _stage_and_transpose(size)
    moves = [Move(stage, square, part.sources, first), Move(transpose, output, (square,), first)]
    if side == BLOCKS_PER_REPEAT:
        return moves
    # A 16 × 16 transpose writes 16 blocks. The 8 too many are saved first and put back after.
    after = part.dst.pattern._replace(base=part.dst.pattern.base + REPEAT_BYTES)
    spill, saved = part.dst._replace(pattern=after), in_scratch(SAVED_OFFSET_BYTES, 8)
    return [Move(_SAVE, saved, (spill,), first), *moves, Move(_RESTORE, spill, (saved,), first)]


@cache
def _stage_and_transpose(element_bytes: int) -> tuple[Rearrange, Rearrange]:
    side = BLOCK_BYTES // element_bytes
    square = np.arange(side * BLOCK_BYTES).reshape(side, side, element_bytes)
    return (
        Rearrange(
            tr_noop("{first} is staged as a row in {place}"),
            order=square.ravel() % (BLOCKS_PER_REPEAT * element_bytes),
        ),
        Rearrange(
            tr_noop("a column of the staged square becomes {place}"),
            order=square.swapaxes(0, 1).ravel(),
        ),
    )
