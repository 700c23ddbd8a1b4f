"""The time of `usage` and of the map's first picture, to that of the run which they show."""

import sys
import time
from collections.abc import Callable

import numpy as np

import explorer as ex
from benchmarks.timing import report
from explorer.views.catalog import open_view

TILE, INSTRUCTIONS = 64, 100_000


def tiles(tensors: int, frees: bool) -> ex.Machine:
    """Tiles go through some tensors by turns. With `frees`, each has a tensor of its own."""
    m, count = ex.Machine(), INSTRUCTIONS // 3
    x = m.gm("x", np.zeros(count * TILE), "float")
    kept = [m.alloc("UB", f"kept{index}", 16 * TILE, "float") for index in range(tensors)]
    for index in range(count):
        tile = kept[index % tensors][index % 15 * TILE]
        if frees:
            tile = m.alloc("UB", "tile", TILE, "float")
        m.data_copy(tile, x[index * TILE], TILE)
        m.adds(tile, tile, 1, TILE)
        m.data_copy(x[index * TILE], tile, TILE)
        if frees:
            m.free(tile)
    return m


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def ratios(name: str, tensors: int, frees: bool) -> list[tuple[str, float, float]]:
    """The picture's time includes the estimate's."""
    runs: list[ex.Machine] = []
    run = cpu_seconds(lambda: runs.append(tiles(tensors, frees)))
    table = cpu_seconds(lambda: repr(ex.usage(runs[0])))
    picture = cpu_seconds(lambda: open_view(runs[0], "map").scene("instruction", INSTRUCTIONS // 2))
    return [(f"usage, {name}", table / run, 1), (f"map, {name}", picture / run, 3)]


def main() -> int:
    rows = [*ratios("8 tensors", 8, False), *ratios("40 tensors", 40, False)]
    return report([*rows, *ratios("a tensor for each tile", 1, True)])


if __name__ == "__main__":
    sys.exit(main())
