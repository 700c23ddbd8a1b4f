"""The hint for a race whose cause is a queue at the wrong position."""

from explorer.engine.memory import Place
from explorer.messages import sentences, tr
from explorer.trace.trace import Trace


def wrong_position_hint(
    trace: Trace, place: Place, address: int, pipes: tuple[str, str], add_a_flag: str
) -> str:
    """Just `add_a_flag`, unless a copy goes the wrong way for the queue that owns the bytes."""
    buffer = next(trace.loans.buffers_at(place, address), None)
    if buffer and buffer.event == "V_MTE3" and "MTE2" in pipes:
        cause = tr(
            "{queue} is a queue at VECOUT, so it orders only V with MTE3, and never a load from "
            "GM. Load into a queue at VECIN.",
            queue=buffer.queue,
        )
    elif buffer and buffer.event == "MTE2_V" and "MTE3" in pipes:
        cause = tr(
            "{queue} is a queue at VECIN, so it orders only MTE2 with V, and never a store to GM. "
            "Store from a queue at VECOUT.",
            queue=buffer.queue,
        )
    else:
        return add_a_flag
    return sentences(cause, tr("Or keep the queue, and order the two yourself."), add_a_flag)
