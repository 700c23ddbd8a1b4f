"""Gather and Gatherb, which fetch elements or blocks from the byte offsets in another tensor."""

from typing import Any, NamedTuple

import numpy as np

from explorer.engine.dtypes import DTYPES
from explorer.engine.moves import Operand
from explorer.engine.pattern import Offsets, Pattern, bytes_of
from explorer.engine.tensor import Tensor
from explorer.errors import integer
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES
from explorer.hardware.vector import SIMULATED_TYPES
from explorer.instructions.address_rules import (
    are_apart,
    check_if_simulated,
    require_alignment,
    require_bounds,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of, whole_numbers
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form, settle_form
from explorer.instructions.masks import RepeatRange, repeat_ranges
from explorer.instructions.operand_rules import in_ub, same_type, takes_listed_type, takes_type
from explorer.instructions.params import U16, BrcbRepeatParams
from explorer.instructions.repeats import lanes_in
from explorer.instructions.scattered import (
    OFFSET_BYTES,
    far_past_ub,
    fits,
    picking,
    require_distinct,
)
from explorer.instructions.steering import (
    CONTENTS,
    contents,
    hide_contents,
    lanes_spanned,
    passed_bytes,
)
from explorer.messages import tr, tr_noop

MAX_LANES = 128  # in one repeat, also of an 8-bit type
_PHRASE = tr_noop("the byte offset {second} fetches {first} into {place}")


class GatherStrides(NamedTuple):
    """AscendC passes this one by itself."""

    dst_rep_stride: U16


def _lanes_per_repeat(dst: Tensor) -> int:
    return min(REPEAT_BYTES // dst.dtype.itemsize, MAX_LANES)


def _gather(plan: CheckedPlan) -> None:
    hide_contents(plan)
    size, lanes = plan.operands["dst"].dtype.itemsize, _lanes_per_repeat(plan.operands["dst"])
    is_counted, state = settle_form(plan, GatherStrides, (lanes * size // BLOCK_BYTES,))
    parts = repeat_ranges(plan, state, lanes)
    if not (
        _has_suitable_operands(plan, "srcOffset")
        and parts
        and fits(plan, "srcOffset", parts, lanes)
    ):
        return
    if is_counted and plan.arch.vector.count_resets_mask:
        # AscendC makes it of calls with a mask, and the last one's stays.
        plan.state_after = plan.call.state._replace(mask=parts[-1].lanes.bit_count())
    repeats, within = lanes_in(parts, lanes)
    written = repeats * plan.stored("dstRepStride") * BLOCK_BYTES + within * size
    _fetch(plan, "srcOffset", repeats * lanes + within, written, size)


def _gatherb(plan: CheckedPlan) -> None:
    hide_contents(plan)
    every_block = RepeatRange(0, plan.stored("repeatTime"), 2**BLOCKS_PER_REPEAT - 1)
    block_stride, repeat_stride = plan.stored("dstBlkStride") or 1, plan.stored("dstRepStride")
    if _has_suitable_operands(plan, "offset") and every_block.repeats:
        repeats, blocks = lanes_in([every_block], BLOCKS_PER_REPEAT)
        written = (repeats * repeat_stride + blocks * block_stride) * BLOCK_BYTES
        _fetch(plan, "offset", np.arange(len(written)), written, BLOCK_BYTES)


def _has_suitable_operands(plan: CheckedPlan, offsets: str) -> bool:
    advice = tr('Offsets count bytes. Make them as int32, and pass tensor.view("uint32").')
    return (
        in_ub(plan, *plan.roles)
        and same_type(plan, "dst", "src")
        and takes_listed_type(plan, "dst", SIMULATED_TYPES)
        and takes_type(plan, offsets, ("uint32",), advice)
    )


def _fetch(plan: CheckedPlan, role: str, entries: Offsets, written: Offsets, size: int) -> None:
    """Entry `entries[i]` of the offsets says which `size` bytes go to `written[i]` of dst."""
    entry_bytes = bytes_of(entries * OFFSET_BYTES, OFFSET_BYTES)
    table = passed_bytes(plan, CONTENTS, int(entry_bytes[-1]) + 1).view(DTYPES["uint32"])
    read = table[entries].astype(np.int64) + plan.arguments.get("srcBaseAddr", 0)
    for each in plan.roles:
        require_alignment(plan, each)
    require_bounds(plan, role, table.nbytes)
    _require_aligned_offsets(plan, role, entries, read, size)
    _require_offsets_within_src(plan, role, entries, read, size)
    require_bounds(plan, "dst", int(written.max()) + size)
    if max(read.max(), written.max()) < far_past_ub(plan):
        chooser = Operand(role, plan.operands[role], _whole_entries(entry_bytes))
        plan.moves = [picking(plan, "src", _PHRASE, read, written, size, chooser, entries)]
        check_if_simulated(plan, _check_overlap)
        require_distinct(plan, written, size)


def _whole_entries(entry_bytes: Offsets) -> Pattern:
    """From the first entry on, so that an entry's number says where it is in the row."""
    in_use = np.zeros(int(entry_bytes[-1]) + 1, bool)
    in_use[entry_bytes] = True
    return Pattern(0, len(in_use), mask=None if in_use.all() else in_use.tobytes())


def _require_aligned_offsets(
    plan: CheckedPlan, role: str, entries: Offsets, read: Offsets, size: int
) -> None:
    if not len(wrong := np.flatnonzero(read % size)):
        return

    def check(call: PlacedCall) -> None:
        message = tr(
            "{name}'s {entry} leads to byte {offset:,} of {src}, which is no multiple of {size}.",
            name=call.name,
            entry=_entry_text(call, role, int(entries[wrong[0]])),
            offset=int(read[wrong[0]]),
            src=call.tensors["src"],
            size=size,
        )
        hint = tr("Offsets count bytes, so multiply each index by {size}.", size=size)
        call.report("error", "alignment", message, hint, role, _span(call, role, entries[wrong[0]]))

    plan.report_with_tensors("error", "alignment", check)


def _require_offsets_within_src(
    plan: CheckedPlan, role: str, entries: Offsets, read: Offsets, size: int
) -> None:
    """As `require_bounds`, but it names the first offset that is at fault."""

    def check(call: PlacedCall) -> None:
        src = call.tensors["src"]
        if len(wrong := np.flatnonzero(read + size > src.nbytes)):
            message = tr(
                "{name}'s {entry} leads to byte {offset:,} of {src}, which has only {nbytes:,}.",
                name=call.name,
                entry=_entry_text(call, role, int(entries[wrong[0]])),
                offset=int(read[wrong[0]]),
                src=src,
                nbytes=src.nbytes,
            )
            hint = tr("Check how that offset was made. It counts bytes from the start of src.")
            call.report(
                "error", "bounds", message, hint, role, _span(call, role, entries[wrong[0]])
            )
        call.is_simulated &= src.address + reach <= src.allocation.limit

    reach = int(read.max()) + size
    require_bounds(plan, "src", 0)  # It may have been freed.
    plan.need("src", nbytes=reach)
    plan.checks.append(check)


def _entry_text(call: PlacedCall, role: str, entry: int) -> str:
    offsets = call.tensors[role]
    return f"{offsets.name}[{offsets.offset + entry}]"


def _span(call: PlacedCall, role: str, entry: int) -> tuple[int, int]:
    start = call.tensors[role].address + int(entry) * OFFSET_BYTES
    return start, start + OFFSET_BYTES


def _check_overlap(call: PlacedCall) -> None:
    are_apart(call, call.moves[0].dst, call.moves[0].sources[0])


GATHER = Definition(
    "Gather",
    "V",
    (
        *("dst", "src", "srcOffset", Field("srcBaseAddr")),
        *(COUNT, MASK, REPEAT_TIME, *fields_of(GatherStrides), CONTENTS),
    ),
    _gather,
    loop=None,
    uses_state=True,
)
GATHERB = Definition(
    "Gatherb",
    "V",
    ("dst", "src", "offset", REPEAT_TIME, fields_of(BrcbRepeatParams), CONTENTS),
    _gatherb,
    loop=None,
)


class Gather(Family):
    def gather(
        self,
        dst: Tensor,
        src: Tensor,
        src_offset: Tensor,
        src_base_addr: int = 0,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        dst_rep_stride: int | None = None,
    ) -> None:
        """dst[i] is the element that starts at *byte* `src_base_addr + src_offset[i]` of src.

        It takes a `count`, or `mask`, `repeat` and `dst_rep_stride`.
        """
        tensors = self._operands(dst=dst, src=src, srcOffset=src_offset)
        args = (*args[:2], args[2:]) if len(args) > 2 else args
        strides = None if dst_rep_stride is None else (dst_rep_stride,)
        form = read_form((args, count, mask, repeat, strides, {}), {"dst": dst}, GatherStrides)
        nbytes = OFFSET_BYTES * lanes_spanned(form, self.vector_state, _lanes_per_repeat(dst))
        base = integer("src_base_addr", src_base_addr, 0, 2**32 - 1)
        self._issue(GATHER, tensors, (base, *form, contents(src_offset, nbytes)))

    def gatherb(
        self, dst: Tensor, src: Tensor, offset: Tensor, repeat: int, strides: Any = (1, 8)
    ) -> None:
        """Fetch 8 blocks in each repeat, from the *byte* offsets in `offset`.

        The `strides` are dst's, from block to block and from repeat to repeat.
        """
        tensors, repeat = self._operands(dst=dst, src=src, offset=offset), integer("repeat", repeat)
        offsets = contents(offset, repeat % 256 * BLOCKS_PER_REPEAT * OFFSET_BYTES)
        fields = whole_numbers("strides", strides, BrcbRepeatParams)
        self._issue(GATHERB, tensors, (repeat, *fields, offsets))
