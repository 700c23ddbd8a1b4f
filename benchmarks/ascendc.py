"""A kernel in C++ beside its Python form, and its build beside the compiler's own start."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import ml_dtypes
import numpy as np

import explorer as ex
from benchmarks.kernels import output, quantize_rows, quantize_rows_in_numpy
from benchmarks.timing import report, seconds
from explorer.ascendc.compiler import find_compiler

SOURCE = Path(__file__).with_name("quantize_rows.cpp")
Figures = list[tuple[str, float, float]]


def running() -> Figures:
    x = np.random.default_rng(0).standard_normal((1024, 7168), "float32").astype(ml_dtypes.bfloat16)
    kernel = ex.load_kernel(SOURCE)

    def in_cpp(rows: int = len(x)) -> np.ndarray:
        y = ex.Output((rows, x.shape[1]), "int8")
        return kernel.run(x[:rows], y, rows, x.shape[1], cores=48).outputs["y"]

    assert np.array_equal(in_cpp(), quantize_rows_in_numpy(x))
    jobs = (lambda: output(quantize_rows, x), in_cpp, lambda: in_cpp(len(x) // 10))
    python, whole, tenth = seconds(*jobs)
    return [
        (f"quantize_rows in C++, to its Python form's {1000 * python:.0f} ms", whole / python, 1.5),
        ("  to a tenth of the work", whole / tenth, 12),
    ]


def building(folder: Path) -> Figures:
    plain, caches = folder / "plain.cpp", count()
    plain.write_text("#include <iostream>\n#include <vector>\n")
    command = [*find_compiler().command, "-std=c++20", "-c", plain, "-o", folder / "plain.o"]

    def first() -> None:
        """With an empty cache, so the runtime is compiled too."""
        os.environ["BUFFER_EXPLORER_CACHE"] = str(folder / f"cache{next(caches)}")
        ex.load_kernel(SOURCE)

    jobs = (lambda: subprocess.run(command, check=True), first, lambda: ex.load_kernel(SOURCE))
    baseline, cold, cached = seconds(*jobs, rounds=5)
    name = Path(command[0]).name
    return [
        (f"first build, to {name}'s {1000 * baseline:.0f} ms for two headers", cold / baseline, 4),
        ("  a cached one, to the same", cached / baseline, 0.1),
    ]


def main() -> int:
    with TemporaryDirectory() as folder:
        return report(running() + building(Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
