"""Each lesson's time, peak memory and size, on one core. It needs Linux, to pin the core."""

import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

LESSONS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))
TARGETS = {"seconds": 30, "peak MB": 500, "file MB": 1}
PRINT_PEAK_KIB = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"


def measure(lesson: Path) -> tuple[float, float, float]:
    """From the start of a fresh kernel to its shutdown. The memory is the kernel's own."""
    notebook = nbformat.read(lesson, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(PRINT_PEAK_KIB))
    start = time.perf_counter()
    NotebookClient(notebook, store_widget_state=False).execute()
    seconds = time.perf_counter() - start
    peak_bytes = 1024 * int(notebook.cells[-1].outputs[0].text)
    return seconds, peak_bytes / 1e6, lesson.stat().st_size / 1e6


def main() -> int:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Kernels inherit it.
    print(f"{'':34}" + "".join(f"{name:>10}" for name in TARGETS))
    misses = 0
    for lesson in LESSONS:
        figures = measure(lesson)
        missed = any(x >= most for x, most in zip(figures, TARGETS.values(), strict=True))
        row = "".join(f"{figure:10.2f}" for figure in figures)
        print(f"{lesson.name:34}{row}  {'MISSES ITS TARGET' if missed else ''}", flush=True)
        misses += missed
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
