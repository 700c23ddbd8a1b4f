"""A traced 512 × 512 × 512 int8 matmul beside NumPy's. docs/benchmarks.md explains."""

import sys
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import explorer as ex
from benchmarks.timing import report, seconds

SIDE = 512
SRC_SCALE, DST_SCALE = 0.02, 1.5


def inputs(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    src, weights = rng.integers(-128, 128, (2, side, side), np.int8)
    return src, weights, rng.uniform(0.01, 0.02, side).astype(np.float32)


def plain(src: np.ndarray, weights: np.ndarray, scales: np.ndarray) -> np.ndarray:
    sums = (src.astype(np.float64) @ weights.astype(np.float64)).astype(np.float32)
    v = sums * np.float32(SRC_SCALE) * scales * (1 / np.float32(DST_SCALE))
    return np.rint(v.clip(-128, 127)).astype(np.int8)


def traced(src: np.ndarray, weights: np.ndarray, scales: np.ndarray, **options: str) -> np.ndarray:
    every = {"src": SRC_SCALE, "weights": ex.Scale(scales, mask=2), "dst": DST_SCALE}
    return ex.quantized_matmul(src, weights, "int8", scales=every, **options).output


@threadpool_limits.wrap(limits=1)
def main() -> int:
    data = inputs(SIDE)
    assert np.array_equal(traced(*data), plain(*data))
    numpy, a2a3, a5, fixpipe, doubled = seconds(
        partial(plain, *data),
        partial(traced, *data),
        partial(traced, *data, arch="A5"),
        partial(traced, *data, epilogue="fixpipe"),
        partial(traced, *inputs(2 * SIDE)),
    )
    return report(
        [
            (f"A2A3, vector, to NumPy's {1000 * numpy:.1f} ms", a2a3 / numpy, 20),
            ("A5, vector", a5 / numpy, 20),
            ("A2A3, Fixpipe", fixpipe / numpy, 20),
            ("twice each side: 8 times the arithmetic", doubled / a2a3, 8),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
