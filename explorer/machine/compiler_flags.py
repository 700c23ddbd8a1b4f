"""The flags that the vendor's compiler inserts by itself, with `--cce-auto-sync=on`.

One is taken to stand right before an instruction that shares bytes with an earlier one, if nothing
else orders the two. Like any flag, it orders all the earlier work of its pipe.
"""

from collections.abc import Sequence

from explorer.engine.order import PipeOrder, Use
from explorer.trace.plan import Call, Plan
from explorer.trace.record import Record

_PARTNERS_OF_S = ("V", "MTE2", "MTE3")
_SCALAR_STORE_TO_GM = ("GM", "S", "write")  # The manual's list leaves out GlobalTensor::SetValue.


def inserted_flags(
    order: PipeOrder, plan: Plan, bases: Sequence[int], records: Sequence[Record]
) -> list[str]:
    """The pipes that the compiler makes a call wait for, since nothing else does."""
    races = order.latest_races(plan.pipe, plan.accesses(), bases, only=_is_seen_by_compiler)
    return [
        race.earlier_pipe
        for race in races
        if _is_on_vector_core(plan.call if plan.pipe != "S" else records[race.earlier].call)
    ]


def _is_seen_by_compiler(first: Use, second: Use) -> bool:
    pipes = {first[1], second[1]}
    is_pair = any(pipes == {"S", partner} for partner in _PARTNERS_OF_S)
    return is_pair and _SCALAR_STORE_TO_GM not in (first, second)


def _is_on_vector_core(call: Call) -> bool:
    """A copy between GM and a buffer of the cube runs on a cube core, where nothing is inserted."""
    return any(buffer == "UB" for _, buffer, _ in call.operands)
