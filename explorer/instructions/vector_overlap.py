"""When a vector instruction's dst may share bytes with a source.

Within a repeat the two must coincide exactly or not at all, and no repeat may read what an earlier
one wrote. The exceptions are accumulating in src1, and an instruction that adds to dst.

A narrower result over the start of its source gets only a note, and so does a wider result whose
source lies at its end.
"""

from collections.abc import Sequence
from itertools import combinations
from math import gcd

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import type_name
from explorer.engine.moves import Operand, touch
from explorer.engine.overlap import merged, revisited
from explorer.engine.pattern import Offsets, pieces
from explorer.instructions.address_rules import alias
from explorer.instructions.checked_plan import PlacedCall
from explorer.messages import Message, tr, tr_noop
from explorer.text import range_text

_PARTLY = tr_noop(
    "{name}'s dst ({dst}) and {role} ({source}) overlap only partly within a repeat, in UB bytes "
    "{span}."
)
_STALE = tr_noop(
    "{name}'s repeat {repeat} reads {role} ({source}) where an earlier repeat wrote dst ({dst}), "
    "in UB bytes {span}."
)
_NARROWS = tr_noop(
    "{name} writes a smaller result over the start of its own source. The general rule on overlap "
    "does not cover that."
)
_WIDENS = tr_noop(
    "{name} writes a larger result over its own source, which lies at that result's end. No value "
    "is overwritten before its turn, but the manual promises nothing for such an overlap."
)


def check_lane_overlap(call: PlacedCall, may_accumulate: bool) -> bool:
    """Report the first source that overlaps dst illegally. True if so, or if dst accumulates."""
    accumulates, dsts = False, [move.dst for move in call.moves]
    for sources in zip(*(move.sources for move in call.moves), strict=True):
        dst, source = dsts[0], sources[0]
        pairs = ((one, other) for one in dsts for other in sources)
        if not alias(dst.tensor, source.tensor) or _is_plainly_in_place(dsts, sources):
            continue
        if any(touch(*pair) for pair in pairs):
            is_accumulator = source.role == "dst" or (
                may_accumulate and _is_accumulator(dst, source)
            )
            accumulates |= is_accumulator
            if not _overlap_is_legal(call, dsts, sources, is_accumulator):
                return True
    return accumulates


def _is_plainly_in_place(dsts: Sequence[Operand], sources: Sequence[Operand]) -> bool:
    """Whether every byte is read and written once, by the same lane."""
    pairs = zip(dsts, sources, strict=True)
    coincide = all(d.pattern == s.pattern and not revisited(d.pattern) for d, s in pairs)
    return coincide and not any(touch(*pair) for pair in combinations(dsts, 2))


def _is_accumulator(dst: Operand, source: Operand) -> bool:
    return (
        source.role == "src1"
        and type_name(dst.tensor.dtype) in ("float16", "float32", "int32")
        and 0 in (dst.pattern.repeat_stride, source.pattern.repeat_stride)
    )


def _unit_bytes(operands: Sequence[Operand]) -> int:
    """The most bytes that all these operands use or leave together: as a rule, a whole block."""
    unit = 0
    for _, _, pattern, *_ in operands:
        row = pieces(pattern)
        unit = gcd(
            unit, pattern.base, pattern.repeat_stride, np.gcd.reduce([row.offset, row.nbytes], None)
        )
    return unit


def _repeats_that_matter(operands: Sequence[Operand]) -> int:
    """Later ones are past the tensors, and so have their error, or else only do the same again."""
    strides = [(each.tensor.nbytes, each.pattern.repeat_stride) for each in operands]
    return max([2, *(ceil_div(nbytes, stride) for nbytes, stride in strides if stride)])


def _units_of(
    call: PlacedCall, operands: Sequence[Operand], unit: int, most_repeats: int
) -> tuple[Offsets, Offsets]:
    """The repeat and the address of every unit of bytes touched, in order."""
    repeats, addresses = [], []
    for move, (_, _, pattern, *_) in zip(call.moves, operands, strict=True):
        row = pattern.addresses(0, np.flatnonzero(pattern.selected())[::unit])
        own_repeats = np.arange(min(pattern.repeats, most_repeats))
        repeats.append((move.first_repeat + own_repeats).repeat(len(row)))
        addresses.append((own_repeats[:, None] * pattern.repeat_stride + row).ravel())
    return np.concatenate(repeats), np.concatenate(addresses)


def _overlap_is_legal(
    call: PlacedCall, dsts: Sequence[Operand], sources: Sequence[Operand], is_accumulator: bool
) -> bool:
    dst, source = dsts[0].tensor, sources[0]
    unit, repeats = _unit_bytes([*dsts, *sources]), _repeats_that_matter([dsts[0], source])
    written_in, written = _units_of(call, dsts, unit, repeats)
    read_in, read = _units_of(call, sources, unit, repeats)

    def refuse(message_id: str, at: Offsets, hint: str, **holes: int) -> bool:
        runs = merged(at, at + unit)
        names = {"name": call.name, "dst": dst, "role": source.role, "source": source.tensor}
        message = Message(message_id, {**names, **holes, "span": range_text(*runs.span)})
        call.report("error", "overlap", message, hint, "dst", runs)
        return False

    span = int(max(written.max(), read.max())) + 1
    clashes = np.isin(read_in * span + read, written_in * span + written)
    if len(read) == len(written):
        clashes &= np.isin(read_in, read_in[read != written])
    # In these two ways, a lane overwrites only its own input and those of earlier lanes.
    narrows_in_place = len(written) < len(read) and dst.address == source.tensor.address
    widens_in_place = len(written) > len(read) and read.max() >= written.max()
    if clashes.any() and not (narrows_in_place or widens_in_place):
        hint = tr("Make the two coincide exactly, strides and all, or give dst bytes of its own.")
        return refuse(_PARTLY, read[clashes], hint)
    addresses, first = np.unique(written, return_index=True)
    nearest = addresses.searchsorted(read).clip(max=len(addresses) - 1)
    stale = (addresses[nearest] == read) & (written_in[first[nearest]] < read_in)
    if stale.any() and not is_accumulator:
        hint = tr("Give dst bytes of its own, or split the call with a barrier in between.")
        return refuse(_STALE, read[stale], hint, repeat=read_in[stale][0])
    if clashes.any():
        call.unconfirmed(Message(_NARROWS if narrows_in_place else _WIDENS, {"name": call.name}))
    return True
