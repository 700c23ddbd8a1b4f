"""Whether a Cast met a value that its target type cannot hold."""

import ml_dtypes
import numpy as np

from explorer.engine.rounding import TO_WHOLE
from explorer.trace.origin import Origin


def has_saturated(link: Origin) -> bool:
    """For a link whose own value, and those of its sources, are known."""
    cast = link.instruction
    if not (cast and cast.name == "Cast" and link.is_real and len(link.sources) == 1):
        return False
    (source,), call = link.sources, cast.record.call
    if source.dtype != call.operands[1][2] or source.value is None:
        return False  # The value of a reinterpreted element is not the one that Cast saw.
    given, result = float(source.value), float(link.value)
    if source.dtype == np.int32 and link.dtype == np.float16 and call.state.deq_scale_bits:
        given *= float(np.uint16(call.state.deq_scale_bits).view(np.float16))
    if link.dtype.kind in "iu":
        least, most = float(np.iinfo(link.dtype).min), float(np.iinfo(link.dtype).max)
        mode = str(cast.plan.params["roundMode"]).removeprefix("CAST_")
        with np.errstate(invalid="ignore"):
            given = float(TO_WHOLE.get(mode, np.rint)(np.array(given)))
    else:
        least, most = float(ml_dtypes.finfo(link.dtype).min), float(ml_dtypes.finfo(link.dtype).max)
        if np.isinf(result):
            return bool(np.isfinite(given))
    return given > most == result or given < least == result
