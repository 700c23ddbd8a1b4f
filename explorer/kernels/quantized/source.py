"""What the vector unit does to src before the cube can have it."""

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.tensor import Tensor
from explorer.kernels.quantized.limits import check_tile_count
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.problem import UINT8_SHIFT
from explorer.kernels.quantized.tiles import Tile, fit_tile
from explorer.kernels.quantized.workspace import Workspace
from explorer.kernels.rows import PER_BLOCK, chunks
from explorer.messages import tr

ELEMENT_BYTES = 1 + 2 + 1 + 4  # as loaded, as float16, shifted, and as float32


def prepare_source(
    m: AnnotatedMachine, src: Tensor, weights_zero_point: int
) -> tuple[Tensor, Tensor | None]:
    """src as int8 and, if the weights have a zero point, what that adds to each row of sums.

    The sum over k of src × (weights − z) is that of src × weights, less z × the sum of src's row.
    """
    (rows, depth), shifts = src.shape, src.dtype.kind == "u"
    if not (shifts or weights_zero_point):
        return src, None
    signed = m.scratch("src_int8", src.shape, "int8") if shifts else src
    row_terms = m.scratch("row_terms", (rows,), "int32") if weights_zero_point else None
    height, width = fit_tile(m.arch, rows, depth, ELEMENT_BYTES)
    check_tile_count(Tile(0, 0, rows, depth).pieces(height, width))
    ub = Workspace(m, height, width)
    for strip in Tile(0, 0, rows, depth).split(height, depth):
        for tile in strip.split(height, width):
            half = _load_signed(ub, signed, src, tile)
            if row_terms is not None:
                _sum_rows(ub, half, tile)
        if row_terms is not None:
            m.annotate(tr("Multiply the row sums by minus the weights zero point"))
            sums = ub.tensor("row_sums", "int32")
            m.muls(sums, sums, np.int64(-weights_zero_point).astype(np.int32), strip.rows)
            m.data_copy_pad(row_terms[strip.row], sums, (1, 4 * strip.rows, 0, 0))
    ub.free()
    return signed, row_terms


def _load_signed(ub: Workspace, signed: Tensor, src: Tensor, tile: Tile) -> Tensor:
    """A tile of src as float16, which holds every 8-bit integer."""
    m, depth, loaded = ub.m, src.shape[1], ub.tensor("in", src.dtype)
    shifts = signed is not src
    shifting = tr("Shift uint8 down by 128: the cube takes int8")
    m.annotate(shifting if shifts else tr("Sum the rows of src"))
    ub.load(loaded, src, depth, tile)
    half = ub.cast("half", "float16", loaded, "NONE", tile)
    if shifts:
        m.adds(half, half, -UINT8_SHIFT, ub.count(tile))
        ub.store(signed, depth, ub.cast("out", "int8", half, "RINT", tile), tile)
    return half


def _sum_rows(ub: Workspace, half: Tensor, tile: Tile) -> None:
    """64 columns sum exactly in float32. All K of them might not, so those sums add in int32."""
    m, count = ub.m, round_up(ub.rows, PER_BLOCK)
    m.annotate(tr("Sum the rows of src"))
    real = ub.cast("v", "float32", half, "NONE", tile)
    partial = ub.tensor("partial", "float32", count)
    sums = ub.tensor("row_sums", "int32", count)
    for at, mask in chunks(tile.columns):
        m.whole_reduce_sum(partial, real[at], mask, tile.rows, (1, 1, ub.pitch // PER_BLOCK))
        is_first = tile.column + at == 0
        whole = sums if is_first else ub.tensor("partial_int32", "int32", count)
        m.cast(whole, partial, "RINT", tile.rows)
        if not is_first:
            m.add(sums, sums, whole, tile.rows)
