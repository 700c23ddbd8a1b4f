"""What the vector unit does to src before the cube can have it."""

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.tensor import Tensor
from explorer.kernels.quantized.bands import Band, Bench, fit_band
from explorer.kernels.quantized.problem import UINT8_SHIFT
from explorer.kernels.quantized.program import Program, check_tile_count
from explorer.kernels.rows import PER_BLOCK, chunks

ELEMENT_BYTES = 1 + 2 + 1 + 4  # as loaded, as float16, shifted, and as float32


def prepare_source(
    m: Program, src: Tensor, weights_zero_point: int
) -> tuple[Tensor, Tensor | None]:
    """src as int8 and, if the weights have a zero point, what that adds to each row of sums.

    The sum over k of src × (weights − z) is that of src × weights, less z × the sum of src's row.
    """
    (rows, depth), shifts = src.shape, src.dtype.kind == "u"
    if not (shifts or weights_zero_point):
        return src, None
    signed = m.scratch("src_int8", src.shape, "int8") if shifts else src
    row_terms = m.scratch("row_terms", (rows,), "int32") if weights_zero_point else None
    height, width = fit_band(m.arch, rows, depth, ELEMENT_BYTES)
    check_tile_count(Band(0, 0, rows, depth).pieces(height, width))
    bench = Bench(m, height, width)
    for strip in Band(0, 0, rows, depth).split(height, depth):
        for band in strip.split(height, width):
            half = _load_signed(bench, signed, src, band)
            if row_terms is not None:
                _sum_rows(bench, half, band)
        if row_terms is not None:
            m.say("Multiply the row sums by minus the weights zero point")
            sums = bench.tensor("row_sums", "int32")
            m.muls(sums, sums, np.int64(-weights_zero_point).astype(np.int32), strip.rows)
            m.data_copy_pad(row_terms[strip.row], sums, (1, 4 * strip.rows, 0, 0))
    bench.free()
    return signed, row_terms


def _load_signed(bench: Bench, signed: Tensor, src: Tensor, band: Band) -> Tensor:
    """A band of src as float16, which holds every 8-bit integer."""
    m, depth, loaded = bench.m, src.shape[1], bench.tensor("in", src.dtype)
    shifts = signed is not src
    m.say("Shift uint8 down by 128: the cube takes int8" if shifts else "Sum the rows of src")
    bench.load(loaded, src, depth, band)
    half = bench.cast("half", "float16", loaded, "NONE", band)
    if shifts:
        m.adds(half, half, -UINT8_SHIFT, bench.count(band))
        bench.store(signed, depth, bench.cast("out", "int8", half, "RINT", band), band)
    return half


def _sum_rows(bench: Bench, half: Tensor, band: Band) -> None:
    """64 columns sum exactly in float32. All K of them might not, so those sums add in int32."""
    m, count = bench.m, round_up(bench.rows, PER_BLOCK)
    m.say("Sum the rows of src")
    real = bench.cast("v", "float32", half, "NONE", band)
    partial, sums = (
        bench.tensor("partial", "float32", count),
        bench.tensor("row_sums", "int32", count),
    )
    for at, mask in chunks(band.columns):
        m.whole_reduce_sum(partial, real[at], mask, band.rows, (1, 1, bench.pitch // PER_BLOCK))
        is_first = band.column + at == 0
        whole = sums if is_first else bench.tensor("partial_int32", "int32", count)
        m.cast(whole, partial, "RINT", band.rows)
        if not is_first:
            m.add(sums, sums, whole, band.rows)
