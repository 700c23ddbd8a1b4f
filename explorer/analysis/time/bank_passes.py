"""How many passes over UB's banks each repeat needs: `banks.rounds` for all repeats at once."""

from collections import Counter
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
    first_repeat: int
    is_write: bool
    pattern: Pattern


class Passes(NamedTuple):
    cycles: int
    has_conflict: bool  # between its reads and its writes, which counts only in a single pass


@lru_cache(maxsize=1024)
def bank_passes(banks: Banks, accesses: tuple[BankAccess, ...]) -> Counter[Passes]:
    """How many rounds there are of each kind. A round is a repeat, or 8 blocks of a longer one."""
    parts = max(int(pieces(each.pattern).block.max(initial=0)) for each in accesses)
    parts = parts // BLOCKS_PER_REPEAT + 1
    repeats = max(each.first_repeat + each.pattern.repeats for each in accesses)
    reads, writes = (
        _blocks_by_bank(banks, [a for a in accesses if a.is_write == kind], repeats, parts)
        for kind in (False, True)
    )
    is_used = reads.any(axis=(0, 1)) | writes.any(axis=(0, 1))
    reads, writes = reads[..., is_used], writes[..., is_used]
    group_reads, group_writes = reads.sum(axis=0), writes.sum(axis=0)
    passes = np.maximum.reduce(
        [reads.max(axis=0), ceil_div(group_reads, banks.reads_per_group), group_writes]
    ).max(axis=0)
    if banks.writes_trail and len(passes) > 1:
        writes = np.concatenate([np.zeros_like(writes[..., :1]), writes[..., :-1]], axis=-1)
    conflicts = (reads * writes).any(axis=(0, 1))
    if banks.reads_per_group > 1:
        conflicts |= ((group_reads >= banks.reads_per_group) * group_writes).any(axis=0)
    kinds = Counter((2 * passes + (conflicts & (passes == 1))).tolist())
    return Counter({Passes(kind // 2, bool(kind % 2)): count for kind, count in kinds.items()})


def _blocks_by_bank(
    banks: Banks, accesses: Sequence[BankAccess], repeats: int, parts: int
) -> Offsets:
    """How many distinct blocks there are, by a bank's place in its group, its group and round."""
    keys = np.concatenate([np.zeros(0, np.int64), *(_keys(each, parts) for each in accesses)])
    keys.sort(kind="stable")
    keys = keys[np.diff(keys, prepend=-1) != 0]
    count, rounds = banks.groups * banks.banks_per_group, repeats * parts
    bank = banks.bank(keys % 2**_BLOCK_BITS * BLOCK_BYTES) % count
    table = np.bincount(bank * rounds + (keys >> _BLOCK_BITS), minlength=count * rounds)
    return table.reshape(banks.banks_per_group, banks.groups, rounds)


def _keys(access: BankAccess, parts: int) -> Offsets:
    pattern, row = access.pattern, pieces(access.pattern)
    repeat = np.arange(pattern.repeats)[:, None]
    blocks = (pattern.base + repeat * pattern.repeat_stride + row.offset) // BLOCK_BYTES
    rounds = (access.first_repeat + repeat) * parts + row.block // BLOCKS_PER_REPEAT
    return np.ravel((rounds << _BLOCK_BITS) + blocks)
