"""The time of `ex.estimate`, with its table and caveats, to that of the run which it estimates."""

import gc
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import explorer as ex
from benchmarks.timing import report
from explorer.analysis.time.bank_passes import bank_passes
from explorer.kernels.rows import softmax
from explorer.machine import Core

TILE = 64  # The smaller the tiles, the less the run has to do, and the worse the ratio.


def stream(tiles: int, cores: int = 1, sync: str = "auto", has_queues: bool = False) -> ex.Machine:
    """y = |x|, in 3 instructions a tile, or 11 with queues."""
    m = ex.Machine(sync=sync, cores=cores)
    x, y = m.gm("x", np.ones(tiles * TILE), "float"), m.gm("y", shape=tiles * TILE, dtype="float")

    def plain(core: Core) -> None:
        a, b = (core.alloc("UB", name, TILE, "float") for name in "ab")
        for first in range(core.index * TILE, x.size, cores * TILE):
            core.data_copy(a, x[first], TILE)
            core.abs(b, a, TILE)
            core.data_copy(y[first], b, TILE)

    def queued(core: Core) -> None:
        xs, ys = (core.queue(at, at, TILE, "float", 2) for at in ("VECIN", "VECOUT"))
        for first in range(core.index * TILE, x.size, cores * TILE):
            core.data_copy(a := xs.alloc(), x[first], TILE)
            xs.enqueue(a)
            core.abs(b := ys.alloc(), a := xs.dequeue(), TILE)
            xs.free(a)
            ys.enqueue(b)
            core.data_copy(y[first], b := ys.dequeue(), TILE)
            ys.free(b)

    m.launch(queued if has_queues else plain)
    return m


def run_and_estimate_seconds(program: Callable[[], object]) -> tuple[float, float]:
    """In CPU time, the best of 5."""
    runs, estimates = [], []
    for _ in range(5):
        bank_passes.cache_clear()
        gc.collect()
        start = time.process_time()
        run = program()
        ran = time.process_time()
        repr(ex.estimate(run))
        runs.append(ran - start)
        estimates.append(time.process_time() - ran)
    return min(runs), min(estimates)


def main() -> int:
    square = np.ones((512, 512), "int8")
    programs = {
        "a stream": partial(stream, 33_333),
        "  on 48 cores": partial(stream, 33_333, cores=48),
        "  with queues": partial(stream, 9_091, has_queues=True),
        "  with queues, and races checked": partial(stream, 9_091, sync="flags", has_queues=True),
        "a softmax": partial(softmax, np.ones((1024, 256))),
        "a broadcast": partial(ex.broadcast_to, np.ones((20_000, 1), "float32"), (20_000, 200)),
        "a quantized matmul": partial(ex.quantized_matmul, square, square, "float32"),
    }
    seconds = {name: run_and_estimate_seconds(program) for name, program in programs.items()}
    _, tenth = run_and_estimate_seconds(partial(stream, 3_333))
    rows = [(name, estimate / run, 1.0) for name, (run, estimate) in seconds.items()]
    return report([*rows, ("the stream, to a tenth of it", seconds["a stream"][1] / tenth, 15)])


if __name__ == "__main__":
    sys.exit(main())
