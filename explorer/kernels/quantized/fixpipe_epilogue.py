"""The epilogue that costs no vector instruction: Fixpipe scales the sums on their way to GM.

dst = saturate(round(relu(acc + bias in units of acc) × one 10-bit scale) + offset)
"""

from typing import NoReturn

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.tensor import Tensor
from explorer.instructions.cube.word import MAX_OFFSET, MIN_OFFSET, fixpipe_word
from explorer.kernels.quantized.attributes import Refusal
from explorer.kernels.quantized.cube import Cube, padded
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.problem import Problem, is_per_column
from explorer.kernels.quantized.source import prepare_source
from explorer.kernels.quantized.tiling import Extras, Sizes, choose_tile
from explorer.messages import sentences, tr

MODES = {"int32": "NoQuant", "float16": "DEQF16", "int8": "REQ8", "uint8": "REQ8"}
LARGEST_PRODUCT = 128 * 128


def run(
    m: AnnotatedMachine, problem: Problem, src: Tensor, result: Tensor, by_hand: object
) -> Sizes:
    _check_expressible(problem)
    with np.errstate(all="ignore"):
        unit = _factor(problem, "src") * _factor(problem, "weights")  # what 1 in acc is worth
        words, bias = _words(problem, unit), _bias(problem, unit)
    per_channel = words is not None and len(words) > 1
    tile = choose_tile(m.arch, problem.sizes, Extras(bias is not None, per_channel), by_hand)
    if words is not None:
        m.host_work.append(tr("the scales were multiplied together and packed into 64-bit words"))
    if bias is not None:
        m.host_work.append(tr("the bias and the src zero point's column sums became one int32 row"))
    signed, _ = prepare_source(m, src, 0)
    cube = Cube(
        m, signed, problem.weights, tile, None if bias is None else m.gm("bias_int32", padded(bias))
    )
    in_gm = m.gm("quant_words", padded(words)) if words is not None and per_channel else None
    scalar = None if words is None or per_channel else int(words[0])
    mode = "V" * per_channel + MODES[problem.dtype.name]
    for part in cube.tiles():
        loaded = None if in_gm is None else cube.row("FBuffer", "words", in_gm, part)
        product = cube.product(part)
        m.annotate(tr("Scale and store") if words is not None else tr("Store"))
        cube.store(result, product, part, mode, deq_scalar=scalar, words=loaded, relu=problem.relu)
        if loaded is not None:
            m.free(loaded)
    return tile


def _refuse(cause: str) -> NoReturn:
    raise Refusal("unimplemented", sentences(cause, tr('Use epilogue="vector".')))


def _check_expressible(problem: Problem) -> None:
    dtype, offsets = problem.dtype, problem.zero_point("dst")
    if dtype.name not in MODES:
        _refuse(
            tr(
                "Fixpipe turns int32 sums into float16, int8, uint8 or int32, not {dtype}.",
                dtype=dtype.name,
            )
        )
    if problem.zero_point("weights").any():
        _refuse(tr("A weights zero point needs a term for each row, and Fixpipe has none."))
    if dtype.itemsize > 1 and offsets.any():
        _refuse(
            tr(
                "Fixpipe adds its offset only to 8-bit results, so {dtype} takes no zero point.",
                dtype=dtype.name,
            )
        )
    if offsets.min() < MIN_OFFSET or offsets.max() > MAX_OFFSET:
        _refuse(
            tr(
                "Fixpipe's offset has 9 bits: a dst zero point is {lowest} to {highest}.",
                lowest=MIN_OFFSET,
                highest=MAX_OFFSET,
            )
        )


def _factor(problem: Problem, arg: str) -> Array:
    """What oneDNN's kernel would multiply by: one value, or one for each column."""
    if arg not in problem.scales:
        return np.ones(1, np.float32)
    scale, n = problem.scales[arg], problem.sizes.n
    values = scale.checked(arg)
    if len(values) == 1:
        return np.float32(1) / values if arg == "dst" else values
    if not is_per_column(scale):
        return values[:1]
    if len(values) < n:
        cause = tr(
            "the {arg} scale has {count:,} values, but its mask asks for {n:,}.",
            arg=arg,
            count=len(values),
            n=n,
        )
        raise Refusal("invalid_arguments", cause)
    return values[:n]


def _words(problem: Problem, unit: Array) -> Array | None:
    scale = unit * _factor(problem, "dst")
    if problem.relu and ((unit < 0).any() or (scale < 0).any()):
        _refuse(
            tr(
                "Fixpipe applies ReLU to the sums before it scales them, so no scale may be "
                "negative."
            )
        )
    if problem.dtype.name == "int32":
        if (scale != 1).any():
            _refuse(tr("Fixpipe passes int32 sums through as they are, so they take no scale."))
        return None
    scale, offsets = np.broadcast_arrays(scale, problem.zero_point("dst"))
    return np.asarray(fixpipe_word(scale, offsets, signed=problem.dtype.kind != "u"))


def _bias(problem: Problem, unit: Array) -> Array | None:
    row = problem.column_terms().astype(np.float64)
    if problem.bias is None and not row.any():
        return None
    if problem.bias is not None:
        row += np.where(problem.bias == 0, 0, np.rint(problem.bias / unit.astype(np.float64)))
    if not (np.abs(row) + problem.sizes.k * LARGEST_PRODUCT < 2**31).all():
        _refuse(
            tr("In units of the sums, the bias and the src zero point do not fit Mmad's int32.")
        )
    return row.astype(np.int32)
