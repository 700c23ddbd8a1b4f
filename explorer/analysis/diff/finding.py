"""A wrong output as a finding, for `diff` and for the grader."""

from dataclasses import replace

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.overlap import Runs
from explorer.engine.tensor import Tensor
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace

WRONG_RESULT = "wrong-result"


def wrong_result(
    trace: Trace,
    tensor: Tensor,
    is_wrong: Array,
    writer: Instruction | None,
    message: str,
    hint: str,
) -> Finding:
    """It covers every wrong element, and belongs to the instruction that wrote the first."""
    edges = np.flatnonzero(np.diff(is_wrong.ravel(), prepend=False, append=False))
    edges = tensor.address + edges * tensor.dtype.itemsize
    runs = Runs(edges[::2], edges[1::2])
    start, end = runs.span
    finding = Finding(
        *(WRONG_RESULT, "error", message, hint),
        *(tensor.buffer, start, end - start),
        position=len(trace.instructions),
        runs=runs,
    )
    if writer is None:
        return finding
    return replace(
        finding,
        core=writer.core,
        instruction=writer.index,
        position=writer.index,
        line=writer.line,
        callers=writer.callers,
    )
