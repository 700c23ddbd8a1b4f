"""An argument that is a list of tensors, in the form that ListTensorDesc reads."""

from collections.abc import Sequence

import numpy as np

from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.messages import tr


def descriptor(shapes: Sequence[tuple[int, ...]], pointers: Sequence[int]) -> bytes:
    """AscendC takes all to have the first one's rank, so shorter shapes get leading ones."""
    rank = max(1, *map(len, shapes))
    words = [8 * (1 + len(shapes) * (1 + rank))]
    for index, shape in enumerate(shapes):
        words += [(index or len(shapes)) << 32 | rank, *[1] * (rank - len(shape)), *shape]
    return np.array([*words, *pointers], np.uint64).tobytes()


@handles("past_list")
def _past_list(core: KernelCore, index: int, count: int) -> None:
    message = tr(
        "A ListTensorDesc is asked for tensor {index:,}, but it has {count:,}.",
        index=index,
        count=count,
    )
    raise core.skip("bounds", message, tr("Keep the index below GetSize()."))
