"""While an atomic mode is on, a copy to GM is combined with the values that are there."""

import numpy as np

from explorer.engine.atomic import Atomic
from explorer.engine.dtypes import DTYPES, DType, type_name
from explorer.engine.moves import Move
from explorer.instructions.checked_plan import CheckedPlan
from explorer.messages import tr, tr_noop

_FUNCTIONS = {"add": np.add, "max": np.maximum, "min": np.minimum}
_PHRASES = {
    "add": tr_noop("{first} is added atomically to what is in {place}"),
    "max": tr_noop("{place} keeps the greater of its own value and {first}"),
    "min": tr_noop("{place} keeps the lesser of its own value and {first}"),
}


def make_stores_atomic(plan: CheckedPlan) -> None:
    """Change the moves of a call that was made with an atomic mode on, if it copies to GM."""
    state, targets = plan.call.state, [move.dst for move in plan.moves]
    if plan.pipe not in ("MTE3", "FIX") or {each.tensor.buffer for each in targets} != {"GM"}:
        return
    dtype, own_type = DTYPES[state.atomic_type], targets[0].tensor.dtype
    if any(each.pattern.width % dtype.itemsize for each in targets):
        message = tr(
            "{name} stores a part of a {type} atomically.", name=plan.name, type=state.atomic_type
        )
        plan.not_simulated(message, tr("Store whole elements of the atomic mode's type."))
        return
    if dtype != own_type:
        _report_other_type(plan, own_type)
    plan.moves = [_atomic_move(move, state.atomic, dtype) for move in plan.moves]
    plan.atomic = state.atomic
    plan.needs_no_barrier = True  # Atomic stores give the same result in any order.


def _atomic_move(move: Move, mode: str, dtype: DType) -> Move:
    function = _FUNCTIONS[mode]
    operation = Atomic(_PHRASES[mode], store=move.operation, function=function, dtype=dtype)
    old = move.dst._replace(is_access=False)  # The core does not fetch it.
    return move._replace(operation=operation, sources=(*move.sources, old))


def _report_other_type(plan: CheckedPlan, own_type: DType) -> None:
    message = tr(
        "{name} stores {type}, but the atomic mode is set for {atomic_type}, so it takes the "
        "bytes for that type.",
        name=plan.name,
        type=type_name(own_type),
        atomic_type=plan.call.state.atomic_type,
    )
    hint = tr("Set the atomic mode for the type of dst, or turn it off before this store.")
    plan.report("warning", "dtype", message, hint)
