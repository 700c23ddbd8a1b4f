"""For instructions that list the address of every item, since no strides describe them."""

import numpy as np

from explorer.engine.limits import MAX_OVERRUN_BYTES
from explorer.engine.moves import Move, Operand
from explorer.engine.pattern import Offsets, bytes_of
from explorer.engine.picking import Pick, covering
from explorer.instructions.address_rules import check_if_simulated, is_written_once, require_bounds
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.masks import RepeatRange
from explorer.messages import tr

OFFSET_BYTES = 4  # of each of Gather's offsets


def fits(plan: CheckedPlan, role: str, parts: list[RepeatRange], lanes: int) -> bool:
    """False, with a `bounds` error, if so many repeats reach far past the end of UB."""
    nbytes = sum(part.repeats for part in parts) * lanes * plan.operands[role].dtype.itemsize
    if is_too_far := nbytes > far_past_ub(plan):
        require_bounds(plan, role, nbytes)
    return not is_too_far


def far_past_ub(plan: CheckedPlan) -> int:
    """The number of bytes beyond which nothing is simulated."""
    return (plan.arch.capacity("UB") or 0) + MAX_OVERRUN_BYTES


def picking(
    plan: CheckedPlan,
    role: str,
    phrase: str,
    read: Offsets,
    written: Offsets,
    size: int,
    chooser: Operand | None = None,
    entries: Offsets | int = 0,
) -> Move:
    """The move that takes `size` bytes from each of `read` to its place in `written`."""
    source, target = covering(bytes_of(read, size)), covering(bytes_of(written, size))
    starts, chosen_by = np.zeros((2, target.width // size), np.int32)
    items = (written - target.base) // size
    starts[items], chosen_by[items] = read - source.base, entries
    entry_bytes = 1 if chooser and chooser.lane_bits else OFFSET_BYTES
    operation = Pick(
        phrase, item_bytes=size, starts=starts, entries=chosen_by, entry_bytes=entry_bytes
    )
    sources = (Operand(role, plan.operands[role], source), *filter(None, [chooser]))
    return Move(operation, Operand("dst", plan.operands["dst"], target), sources)


def require_distinct(plan: CheckedPlan, written: Offsets, size: int) -> None:
    """Warn if items of `size` bytes go to one place in dst, which a row with gaps cannot show."""
    places, counts = np.unique(written, return_counts=True)
    if len(places) == len(written):
        return
    twice = Operand("dst", plan.operands["dst"], covering(bytes_of(places[counts > 1], size)))

    def check(call: PlacedCall) -> None:
        hint = tr("Choose dst strides that keep its blocks and repeats apart.")
        is_written_once(call, call.place(twice._replace(pattern=twice.pattern.only(0, 2))), hint)

    check_if_simulated(plan, check)
