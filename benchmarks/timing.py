"""Timing jobs side by side, and judging figures against their targets."""

import gc
import time
from collections.abc import Callable, Sequence


def seconds(*jobs: Callable[[], object], rounds: int = 9) -> list[float]:
    """The best time of each job. They take turns, so that all meet the same load."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            gc.collect()
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def report(rows: Sequence[tuple[str, float, float]]) -> int:
    """Print each name and figure. The result is an exit status: 1 if any is above its target."""
    for name, figure, target in rows:
        print(f"{name:44}{figure:6.2f}  {'' if figure <= target else 'MISSES ITS TARGET'}")
    return 0 if all(figure <= target for _, figure, target in rows) else 1
