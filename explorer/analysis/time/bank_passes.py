"""How many passes over UB's banks each repeat needs: `banks.rounds` for all repeats at once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.pattern import Offsets, Pattern, pieces
from explorer.hardware.banks import Banks
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT

_BLOCK_BITS = 32  # A key is a round's number, and then a block's.


class BankAccess(NamedTuple):
    slot: int  # of its operand, from whose address the pattern counts
    is_write: bool
    pattern: Pattern


class Repeats(NamedTuple):
    """Some repeats that fare alike. One of over 8 blocks counts as several."""

    number: int
    passes: int
    has_conflict: bool  # between reads and writes, which counts only if there is a single pass


def lowest_alike(banks: Banks, bases: Sequence[int], reach: int) -> tuple[int, ...]:
    """Addresses that meet in the banks just as these do, so that a loop needs few results.

    Operands of up to `reach` bytes keep their banks' ranges, and their distance if they overlap.
    """
    period = BLOCK_BYTES * banks.groups * (banks.banks_per_group if banks.interleaved else 1)
    range_bytes = _range_bytes(banks)
    rotation, alike = min(bases) % period // BLOCK_BYTES * BLOCK_BYTES, {}
    last, shift = -range_bytes, 0
    for base in sorted(bases):
        if base // range_bytes != last // range_bytes:
            lowest = base // range_bytes * range_bytes
            shift = base - lowest - (base - rotation) % period
        elif base - last >= reach + period:
            shift += (base - last - reach) // period * period
        last, alike[base] = base, base - shift
        if max(base, alike[base]) % range_bytes + reach > range_bytes:
            return tuple(bases)  # An operand may run on into the next range.
    return tuple(alike[base] for base in bases)


@lru_cache(maxsize=4096)
def bank_passes(
    banks: Banks, accesses: tuple[BankAccess, ...], bases: tuple[int, ...]
) -> list[Repeats]:
    """For the accesses of one move."""
    if not accesses:
        return []
    repeats = accesses[0].pattern.repeats
    if repeats > 2 and _moves_in_step(banks, accesses, bases):
        # Only the first repeat can differ from the rest, as no earlier one's writes meet its reads.
        two = tuple(each._replace(pattern=each.pattern.only(0, 2)) for each in accesses)
        found = bank_passes(banks, two, bases)
        return [*found, found[-1]._replace(number=repeats - 2)]
    reads, writes = _blocks_by_bank(banks, accesses, bases)
    group_reads, group_writes = reads.sum(axis=0), writes.sum(axis=0)
    passes = np.maximum.reduce(
        [reads.max(axis=0), ceil_div(group_reads, banks.reads_per_group), group_writes]
    ).max(axis=0)
    if banks.writes_trail and len(passes) > 1:
        writes = np.concatenate([np.zeros_like(writes[..., :1]), writes[..., :-1]], axis=-1)
    conflicts = (reads * writes).any(axis=(0, 1))
    if banks.reads_per_group > 1:
        conflicts |= ((group_reads >= banks.reads_per_group) * group_writes).any(axis=0)
    numbers = np.bincount(2 * passes + (conflicts & (passes == 1))).tolist()
    kinds = (Repeats(number, kind // 2, bool(kind % 2)) for kind, number in enumerate(numbers))
    return [each for each in kinds if each.number and each.passes]


def _moves_in_step(banks: Banks, accesses: Sequence[BankAccess], bases: Sequence[int]) -> bool:
    """Whether each repeat is one round, and is the one before with all its banks rotated alike."""
    first, range_bytes = accesses[0].pattern, _range_bytes(banks)
    return first.repeat_stride % BLOCK_BYTES == 0 and all(
        pattern.repeat_stride == first.repeat_stride
        and pieces(pattern).block.max(initial=0) < BLOCKS_PER_REPEAT
        and bases[slot] % range_bytes + pattern.reach <= range_bytes
        for slot, _, pattern in accesses
    )


def _range_bytes(banks: Banks) -> int:
    """Of the part of UB that one bank of each group serves, or all of them if they alternate."""
    return 2**_BLOCK_BITS if banks.interleaved else BLOCK_BYTES * banks.groups * banks.rows


def _blocks_by_bank(banks: Banks, accesses: Sequence[BankAccess], bases: Sequence[int]) -> Offsets:
    """How many distinct blocks are read and written: by a group's bank, the group and the round."""
    rows = [pieces(each.pattern) for each in accesses]
    parts = max(int(row.block.max(initial=0)) for row in rows) // BLOCKS_PER_REPEAT + 1
    rounds = parts * max(each.pattern.repeats for each in accesses)
    keys = []
    for (slot, is_write, pattern), row in zip(accesses, rows, strict=True):
        repeat = np.arange(pattern.repeats)[:, None]
        addresses = repeat * pattern.repeat_stride + (row.offset + (bases[slot] + pattern.base))
        round_ = repeat * parts + (row.block // BLOCKS_PER_REPEAT + is_write * rounds)
        keys.append(((round_ << _BLOCK_BITS) + addresses // BLOCK_BYTES).ravel())
    ordered = np.sort(np.concatenate(keys), kind="stable")
    distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
    count = banks.groups * banks.banks_per_group
    bank = banks.bank((distinct & 2**_BLOCK_BITS - 1) * BLOCK_BYTES) % count
    table = np.bincount(bank * 2 * rounds + (distinct >> _BLOCK_BITS), minlength=count * 2 * rounds)
    return table.reshape(banks.banks_per_group, banks.groups, 2, rounds).transpose(2, 0, 1, 3)
