"""When a vector instruction's dst may share bytes with a source.

Within a repeat the two must coincide exactly or not at all, and no repeat may read what an earlier
one wrote. The one exception is accumulating in src1.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from explorer.engine.dtypes import type_name
from explorer.engine.moves import Move, Operand, touch
from explorer.engine.overlap import merged, revisited
from explorer.engine.pattern import Offsets
from explorer.instructions.call import Call
from explorer.instructions.checks import alias
from explorer.text import range_text

_ACCUMULATING = ("Add", "Sub", "Mul", "Max", "Min")


def check_lane_overlap(call: Call, moves: Sequence[Move]) -> bool:
    """Report the first source that overlaps dst illegally. True if dst is src1's accumulator."""
    accumulates, dsts = False, [move.dst for move in moves]
    for sources in zip(*(move.sources for move in moves), strict=True):
        dst, source = dsts[0], sources[0]
        pairs = ((one, other) for one in dsts for other in sources)
        if not alias(dst.tensor, source.tensor) or not any(touch(*pair) for pair in pairs):
            continue
        if _is_plainly_in_place(dsts, sources):
            continue
        may_accumulate = _may_accumulate(call, dst, source)
        accumulates |= may_accumulate
        if not _check_bytes(call, moves, dsts, sources, may_accumulate):
            return True
    return accumulates


def _is_plainly_in_place(dsts: Sequence[Operand], sources: Sequence[Operand]) -> bool:
    """Whether every byte is read and written once, by the same lane."""
    pairs = zip(dsts, sources, strict=True)
    coincide = all(d.pattern == s.pattern and not revisited(d.pattern) for d, s in pairs)
    return coincide and not any(touch(*pair) for pair in combinations(dsts, 2))


def _may_accumulate(call: Call, dst: Operand, source: Operand) -> bool:
    return (
        call.name in _ACCUMULATING
        and source.role == "src1"
        and type_name(dst.tensor.dtype) in ("float16", "float32", "int32")
        and 0 in (dst.pattern.repeat_stride, source.pattern.repeat_stride)
    )


def _bytes_of(moves: Sequence[Move], operands: Sequence[Operand]) -> tuple[Offsets, Offsets]:
    """The repeat and the address of every byte touched, in order."""
    repeats, addresses = [], []
    for move, operand in zip(moves, operands, strict=True):
        pattern = operand.pattern
        row = pattern.addresses(0, np.flatnonzero(pattern.selected()))
        own_repeats = np.arange(pattern.repeats)
        repeats.append((move.first_repeat + own_repeats).repeat(len(row)))
        addresses.append((own_repeats[:, None] * pattern.repeat_stride + row).ravel())
    return np.concatenate(repeats), np.concatenate(addresses)


def _check_bytes(
    call: Call,
    moves: Sequence[Move],
    dsts: Sequence[Operand],
    sources: Sequence[Operand],
    may_accumulate: bool,
) -> bool:
    (written_in, written), (read_in, read) = _bytes_of(moves, dsts), _bytes_of(moves, sources)
    dst, source = dsts[0].tensor, sources[0]

    def refuse(what: str, at: Offsets, hint: str) -> bool:
        runs = merged(at, at + 1)
        message = f"{call.name}'s {what}, in UB bytes {range_text(*runs.span)}."
        call.report("error", "overlap", message, hint, dst, runs)
        return False

    span = int(max(written.max(), read.max())) + 1
    clashes = np.isin(read_in * span + read, written_in * span + written)
    if len(read) == len(written):
        clashes &= np.isin(read_in, read_in[read != written])
    narrows_in_place = len(written) < len(read) and dst.address == source.tensor.address
    if clashes.any() and not narrows_in_place:
        return refuse(
            f"dst ({dst}) and {source.role} ({source.tensor}) overlap only partly within a repeat",
            read[clashes],
            "Make the two coincide exactly, strides and all, or give dst bytes of its own.",
        )
    addresses, first = np.unique(written, return_index=True)
    nearest = addresses.searchsorted(read).clip(max=len(addresses) - 1)
    stale = (addresses[nearest] == read) & (written_in[first[nearest]] < read_in)
    if stale.any() and not may_accumulate:
        return refuse(
            f"repeat {read_in[stale][0]} reads {source.role} ({source.tensor}) where an earlier "
            f"repeat wrote dst ({dst})",
            read[stale],
            "Give dst bytes of its own, or split the call with a barrier in between.",
        )
    if clashes.any():
        call.unconfirmed(
            f"{call.name} writes a smaller result over the start of its own source. The general "
            "rule on overlap does not cover that."
        )
    return True
