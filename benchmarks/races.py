"""The time of the check for races between cores, to that of the run which it checks."""

import sys
import time

import numpy as np

import explorer as ex
from benchmarks.timing import report
from explorer.machine import Core

TILE = 64


def exchange(cores: int, tiles: int, reads_back: bool) -> ex.Machine:
    """Cores store tiles by turns. After a barrier, each may read those of its neighbour."""
    m = ex.Machine(cores=cores)
    work = m.gm("work", np.zeros(tiles * TILE), "float")

    def body(core: Core) -> None:
        tile = core.alloc("UB", "tile", TILE, "float", values=core.index)
        for number in range(core.index, tiles, cores):
            core.data_copy(work[number * TILE], tile, TILE)
        core.sync_all()
        for number in range((core.index + 1) % cores, tiles * reads_back, cores):
            core.data_copy(tile, work[number * TILE], TILE)

    m.launch(body)
    return m


def run_and_check_seconds(cores: int, tiles: int, reads_back: bool) -> tuple[float, float]:
    """The best of 5. A trace keeps its findings, so each round needs a new one."""
    runs, checks = [], []
    for _ in range(5):
        start = time.process_time()
        m = exchange(cores, tiles, reads_back)
        ran = time.process_time()
        assert m.trace.findings == []
        runs.append(ran - start)
        checks.append(time.process_time() - ran)
    return min(runs), min(checks)


def piled_up_seconds(stores: int) -> float:
    """The check's time where each store of 4 KiB starts one element after the last."""
    m = ex.Machine(cores=48)
    y = m.gm("y", np.zeros(stores + 1024), "float")

    def body(core: Core) -> None:
        tile = core.alloc("UB", "tile", 1024, "float", values=core.index)
        for number in range(core.index * stores // 48, (core.index + 1) * stores // 48):
            core.data_copy(y[number], tile, 1024)

    m.launch(body)
    start = time.process_time()
    assert [each.code for each in m.trace.findings] == ["race"]
    return time.process_time() - start


def main() -> int:
    apart_run, apart = run_and_check_seconds(48, 9600, reads_back=False)
    run, shared = run_and_check_seconds(48, 9600, reads_back=True)
    _, on_two = run_and_check_seconds(2, 9600, reads_back=True)
    _, tenth = run_and_check_seconds(48, 960, reads_back=True)
    piled_up = piled_up_seconds(9600) / piled_up_seconds(960)
    return report(
        [
            ("no byte shared, to the run", apart / apart_run, 0.25),
            ("every byte shared, to the run", shared / run, 3),
            ("  to the same on 2 cores", shared / on_two, 2),
            ("  to a tenth of the work", shared / tenth, 15),
            ("racing stores that pile up, to a tenth of them", piled_up, 15),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
