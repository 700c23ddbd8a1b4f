"""oneDNN's quantized matmul, on the cube unit."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from explorer.errors import choice
from explorer.hardware.lookup import ArchName
from explorer.kernels.quantized import fixpipe_epilogue, vector_epilogue
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.problem import read_problem
from explorer.kernels.quantized.run import QuantizedRun, described
from explorer.messages import tr

EPILOGUES = {"vector": vector_epilogue.run, "fixpipe": fixpipe_epilogue.run}


def quantized_matmul(
    src: ArrayLike,
    weights: ArrayLike,
    dtype: object,
    arch: ArchName = "A2A3",
    *,
    bias: ArrayLike | None = None,
    relu: bool = False,
    scales: Mapping[str, Any] | None = None,
    zero_points: Mapping[str, Any] | None = None,
    epilogue: str = "vector",
    tile: tuple[int, int, int] | Mapping[str, int] | None = None,
    strict: bool = True,
) -> QuantizedRun:
    """int8 or uint8 `src` [M, K] times int8 `weights` [K, N], stored as `dtype`.

    `scales` and `zero_points` are keyed by "src", "weights" and "dst". The "vector" epilogue is
    oneDNN's, bit for bit; "fixpipe" is cheaper and coarser. `tile` is (m, n, k), or some of them
    as in {"n": 512}; the rest are chosen to fit.
    """
    epilogue = choice("epilogue", epilogue, EPILOGUES)
    problem = read_problem(src, weights, dtype, bias, relu, scales, zero_points)
    m = AnnotatedMachine(arch, strict)
    m.report(*problem.findings())
    source = m.gm("src", problem.src)
    result = m.gm("dst", shape=problem.shape_of("dst"), dtype=problem.dtype)
    chosen = EPILOGUES[epilogue](m, problem, source, result, tile)
    operands = " × ".join(described(x.shape, x.dtype) for x in (problem.src, problem.weights))
    title = tr(
        "{operands} to {dtype}, {epilogue} epilogue,",
        operands=operands,
        dtype=problem.dtype.name,
        epilogue=epilogue,
    )
    return m.finish(title, result, chosen)
