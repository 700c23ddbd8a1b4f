"""A traced 4096 × 4096 broadcast beside NumPy's. docs/benchmarks.md explains."""

import gc
import json
import sys
import tracemalloc

import numpy as np

import explorer as ex
from benchmarks.timing import report, seconds
from explorer.views.catalog import open_view

SIDE = 4096
X = np.arange(SIDE, dtype=np.float32).reshape(SIDE, 1)


def traced(rows: int = SIDE) -> np.ndarray:
    return ex.broadcast_to(X[:rows], (rows, SIDE)).output


def memory_bytes() -> tuple[int, int]:
    """What a run keeps besides the bytes of its buffers, and the most that it holds at once."""
    tracemalloc.start()
    run = ex.broadcast_to(X, (SIDE, SIDE))
    gc.collect()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return kept - sum(2 * store.values.nbytes for store in run.trace.memory.values()), peak


def main() -> int:
    run = ex.broadcast_to(X, (SIDE, SIDE))
    assert (run.output == X).all()
    view, sizes = open_view(run.trace), []
    step = view.timeline("block").steps_of(len(run.trace.instructions) - 3)[-1]

    def seek() -> None:
        """In an open panel, go from the first step to the last block, and make its scene."""
        view.scene_of("block", range(1))
        sizes.append(len(json.dumps(view.scene("block", step).to_json())))

    plain, whole, tenth, seeking, origin = seconds(
        lambda: np.broadcast_to(X, (SIDE, SIDE)).copy(),
        traced,
        lambda: traced(SIDE // 10),
        seek,
        lambda: run.trace.origin(run.result, (SIDE - 1, SIDE - 1)),
    )
    kept, peak = memory_bytes()
    rows = [
        (f"time, to NumPy's {1000 * plain:.0f} ms", whole / plain, 20),
        ("time, to a tenth of the output", whole / tenth, 12),
        ("seek, to the run", seeking / whole, 1),
        ("origin, to the run", origin / whole, 1),
        ("trace without tensors, MB", kept / 1e6, 10),
        ("peak memory, to the output", peak / run.output.nbytes, 4),
        ("scene, MB", max(sizes) / 1e6, 2),
    ]
    return report(rows)


if __name__ == "__main__":
    sys.exit(main())
