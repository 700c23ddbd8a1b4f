"""Whether a Cast met a value that its target type cannot hold."""

import ml_dtypes
import numpy as np

from explorer.engine.dtypes import DType
from explorer.engine.rounding import TO_WHOLE
from explorer.trace.origin import Origin, Saturation
from explorer.trace.record import Instruction


def saturation_of(link: Origin) -> Saturation | None:
    """For a link whose own value, and those of its sources, are known."""
    cast = link.instruction
    if not (cast and cast.name == "Cast" and link.is_real and cast.relative_moves):
        return None
    is_int4 = cast.relative_moves[0].dst.lane_bits == 4
    dtype = np.dtype(ml_dtypes.int4) if is_int4 else link.dtype
    # The value of a reinterpreted element is not the one that Cast saw.
    seen = [each for each in link.sources if each.dtype == cast.record.call.operands[1][2]]
    for source in seen:
        if source.value is not None and _is_beyond(cast, source, link, dtype):
            return Saturation(source.value, dtype.name)
    return None


def _is_beyond(cast: Instruction, source: Origin, link: Origin, dtype: DType) -> bool:
    given, result = float(source.value), float(link.value)
    scale_bits = cast.record.call.state.deq_scale_bits
    if source.dtype == np.int32 and dtype == np.float16 and scale_bits:
        given *= float(np.uint16(scale_bits).view(np.float16))
    if link.dtype.kind in "iu":
        mode = str(cast.plan.params["roundMode"]).removeprefix("CAST_")
        with np.errstate(invalid="ignore"):
            given = float(TO_WHOLE.get(mode, np.rint)(np.array(given)))
        return given < ml_dtypes.iinfo(dtype).min or given > ml_dtypes.iinfo(dtype).max
    if np.isinf(result):
        return bool(np.isfinite(given))
    return abs(given) > float(ml_dtypes.finfo(dtype).max) == abs(result)
