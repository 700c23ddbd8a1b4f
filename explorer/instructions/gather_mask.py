"""GatherMask: the elements whose bit is 1 are packed together at the start of dst."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.moves import Move, Operand
from explorer.engine.overlap import merged
from explorer.engine.pattern import Offsets, Pattern
from explorer.engine.picking import BYTE_BITS, unpacked
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integer, switch
from explorer.hardware.buffers import BLOCK_BYTES, REPEAT_BYTES
from explorer.hardware.vector import SIMULATED_TYPES
from explorer.instructions.address_rules import (
    check_if_simulated,
    require_alignment,
    require_bounds,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, field_names, fields_of, whole_numbers, wrapped
from explorer.instructions.operand_rules import in_ub, same_type, takes_listed_type, takes_type
from explorer.instructions.params import GatherMaskParams
from explorer.instructions.scattered import far_past_ub, picking
from explorer.instructions.steering import CONTENTS, contents, from_hex, hide_contents
from explorer.messages import tr, tr_noop

MAX_LANES = 2**20  # of one call, over all its repeats
# For each fixed pattern, the byte that it repeats.
PATTERNS = {1: 0x55, 2: 0xAA, 3: 0x11, 4: 0x22, 5: 0x44, 6: 0x88, 7: 0xFF}
_FIXED_PHRASE = tr_noop("the pattern keeps {first}, packed into {place}")
_PHRASE = tr_noop("the bits that are 1 keep {first}, packed into {place}")


class Kept(NamedTuple):
    """The elements that a call keeps, in order."""

    repeats: Offsets
    addresses: Offsets  # in src0
    bit_addresses: Offsets  # of the byte of src1Pattern that has each one's bit


def _lanes_per_repeat(size: int, reduce_mode: bool, mask: int) -> int:
    return mask if reduce_mode else REPEAT_BYTES // size


def _pattern_bytes(lanes: int, params: GatherMaskParams) -> int:
    last_repeat = (params.repeat_times - 1) * params.src1_repeat_stride * BLOCK_BYTES
    return last_repeat + ceil_div(lanes, BYTE_BITS) if params.repeat_times and lanes else 0


@lru_cache(maxsize=16)
def _kept(size: int, lanes: int, params: GatherMaskParams, pattern: int | str) -> Kept:
    """`pattern` is the number of a fixed one, or the contents of a tensor."""
    if (total := params.repeat_times * lanes) > MAX_LANES:
        raise ExplorerError(
            tr(
                "GatherMask would go over {total:,} elements, and the limit is {limit:,}.",
                total=total,
                limit=MAX_LANES,
            )
        )
    repeats, within = np.divmod(np.arange(total), max(lanes, 1))
    bits = repeats * params.src1_repeat_stride * BLOCK_BYTES * BYTE_BITS + within
    if isinstance(pattern, int):
        is_kept = PATTERNS[pattern] >> within % BYTE_BITS & 1 == 1
    else:
        flags = unpacked(from_hex(pattern, len(pattern) // 2 + 1))
        is_kept = flags[bits.clip(max=len(flags) - 1)]
    blocks, offsets = np.divmod(within * size, BLOCK_BYTES)
    blocks = repeats * params.src0_repeat_stride + blocks * params.src0_block_stride
    addresses = blocks * BLOCK_BYTES + offsets
    return Kept(repeats[is_kept], addresses[is_kept], bits[is_kept] // BYTE_BITS)


def _gather_mask(plan: CheckedPlan) -> None:
    hide_contents(plan)
    arguments, size = plan.arguments, plan.operands["dst"].dtype.itemsize
    params = GatherMaskParams(*map(plan.stored, field_names(GatherMaskParams)))
    lanes = _lanes_per_repeat(size, arguments["reduceMode"], arguments["mask"])
    plan.state_after = plan.call.state._replace(counter=False)
    if plan.arch.name == "A2A3":  # AscendC's code stores the argument as it is, even a 0.
        plan.state_after = plan.state_after._replace(mask=(arguments["mask"], 0))
    if not _has_suitable_operands(plan):
        return
    is_fixed = "src1Pattern" in arguments
    kept = _kept(size, lanes, params, arguments["src1Pattern" if is_fixed else CONTENTS.name])
    reaches = {
        "dst": len(kept.addresses) * size,
        "src0": int(kept.addresses.max(initial=-size)) + size,
    }
    if not is_fixed:
        reaches["src1Pattern"] = _pattern_bytes(lanes, params)
    for role, nbytes in reaches.items():
        require_alignment(plan, role)
        require_bounds(plan, role, nbytes)
    if reaches["dst"] and max(reaches.values()) < far_past_ub(plan):
        plan.moves = [_packing(plan, kept, reaches.get("src1Pattern"))]
        check_if_simulated(plan, lambda call: _check_overlap(call, kept))


def _has_suitable_operands(plan: CheckedPlan) -> bool:
    if plan.arch.name == "Ascend310P" and plan.arguments["reduceMode"]:
        message = tr("GatherMask's counter mode on Ascend310P is not simulated.")
        plan.not_simulated(message, tr("Its mask counts all repeats together there."))
        return False
    bits = f"uint{BYTE_BITS * plan.operands['dst'].dtype.itemsize}"
    return (
        in_ub(plan, *plan.roles)
        and same_type(plan, "dst", "src0")
        and takes_listed_type(plan, "dst", SIMULATED_TYPES)
        and ("src1Pattern" not in plan.roles or takes_type(plan, "src1Pattern", (bits,)))
    )


def _packing(plan: CheckedPlan, kept: Kept, pattern_bytes: int | None) -> Move:
    size = plan.operands["dst"].dtype.itemsize
    items = (kept.addresses, np.arange(len(kept.addresses)) * size, size)
    if pattern_bytes is None:
        return picking(plan, "src0", _FIXED_PHRASE, *items)
    bits = Operand(
        "src1Pattern", plan.operands["src1Pattern"], Pattern(0, pattern_bytes), lane_bits=1
    )
    return picking(plan, "src0", _PHRASE, *items, bits, kept.bit_addresses)


def _check_overlap(call: PlacedCall, kept: Kept) -> None:
    """It may pack a tensor in place, as long as no repeat reads what an earlier one wrote."""
    dst, read = call.tensors["dst"], call.bases["src0"] + kept.addresses
    index = (read - dst.address) // dst.dtype.itemsize
    is_written = (index >= 0) & (index < len(read))
    is_stale = is_written & (kept.repeats[index * is_written] < kept.repeats)
    if is_stale.any():
        message = tr(
            "GatherMask's repeat {repeat} reads {src} where an earlier repeat wrote {dst}.",
            repeat=int(kept.repeats[is_stale][0]),
            src=call.tensors["src0"],
            dst=dst,
        )
        hint = tr("Give dst bytes of its own, or start it where src0 starts.")
        runs = merged(read[is_stale], read[is_stale] + dst.dtype.itemsize)
        call.report("error", "overlap", message, hint, "dst", runs)


_AFTER_PATTERN = (Field("reduceMode"), Field("mask"), fields_of(GatherMaskParams))
FIXED = Definition(
    "GatherMask",
    "V",
    ("dst", "src0", Field("src1Pattern"), *_AFTER_PATTERN),
    _gather_mask,
    overload="fixed",
    loop=None,
    uses_state=True,
)
BY_TENSOR = Definition(
    "GatherMask",
    "V",
    ("dst", "src0", "src1Pattern", *_AFTER_PATTERN, CONTENTS),
    _gather_mask,
    loop=None,
    uses_state=True,
)


class GatherMask(Family):
    def gather_mask(
        self,
        dst: Tensor,
        src0: Tensor,
        src1_pattern: Tensor | int,
        reduce_mode: bool = False,
        mask: int = 0,
        params: Any = (1, 1, 8, 8),
    ) -> int:
        """Pack the elements whose bit is 1 into dst, and return how many there are (`rsvdCnt`).

        The bits are a tensor, or a fixed pattern: 1 and 2 keep the first or second of every two
        elements, 3 to 6 one of every four, and 7 all. A repeat is 256 bytes or, in `reduce_mode`,
        `mask` elements. `params` is GatherMaskParams, or a tuple of its fields.
        """
        tensors, size = self._operands(dst=dst, src0=src0), dst.dtype.itemsize
        reduce_mode, mask = switch("reduce_mode", reduce_mode), integer("mask", mask, 0, 2**32 - 1)
        fields = whole_numbers("params", params, GatherMaskParams)
        stored = GatherMaskParams(*wrapped(fields, GatherMaskParams))
        lanes = _lanes_per_repeat(size, reduce_mode, mask)
        pattern: int | str
        if isinstance(src1_pattern, Tensor):
            tensors |= self._operands(src1Pattern=src1_pattern)
            pattern = contents(src1_pattern, _pattern_bytes(lanes, stored))
            has_run = self._issue(BY_TENSOR, tensors, (reduce_mode, mask, *fields, pattern))
        else:
            pattern = integer("src1_pattern", src1_pattern, min(PATTERNS), max(PATTERNS))
            has_run = self._issue(FIXED, tensors, (pattern, reduce_mode, mask, *fields))
        return len(_kept(size, lanes, stored, pattern).addresses) if has_run else 0
