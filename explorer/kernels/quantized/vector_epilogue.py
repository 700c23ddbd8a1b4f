"""oneDNN's matmul formula on the vector unit, one float32 operation at a time.

dst = store(relu(acc × src scale × weights scale + bias) × (1 ÷ dst scale) + dst zero point)
"""

from collections.abc import Iterator

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES
from explorer.engine.tensor import Tensor
from explorer.hardware.cube import FRACTAL_ROWS
from explorer.kernels.quantized import casts, macros
from explorer.kernels.quantized.bands import Band, Bench, Channels, fit_band
from explorer.kernels.quantized.cube import Cube
from explorer.kernels.quantized.problem import ARGS, Problem, is_per_column
from explorer.kernels.quantized.program import Program, check_tile_count
from explorer.kernels.quantized.source import prepare_source
from explorer.kernels.quantized.tiling import Extras, Sizes, choose_tile


def run(m: Program, problem: Problem, src: Tensor, result: Tensor, by_hand: object) -> Sizes:
    tile = choose_tile(m.arch, problem.sizes, Extras(), by_hand)
    m.say("Fetch the weights zero point")
    zero_point = macros.zero_point_value(m, "weights", problem.zero_points.get("weights"))
    signed, row_terms = prepare_source(m, src, zero_point)
    cube = Cube(m, signed, problem.weights, tile)
    epilogue = Epilogue(m, problem, tile, row_terms)
    for part in cube.tiles():
        product = cube.product(part)
        for band in epilogue.bands(product, part):
            out = epilogue.apply(band)
            m.say("Store")
            epilogue.bench.store(result, problem.sizes.n, out, band)
        m.free(product)
    return tile


class Epilogue:
    def __init__(self, m: Program, problem: Problem, tile: Sizes, row_terms: Tensor | None) -> None:
        self._m, self._problem = m, problem
        element_bytes = casts.bytes_per_element(DTYPES["int32"], problem.dtype)
        self._size = fit_band(m.arch, tile.m, tile.n, element_bytes)
        check_tile_count(Band(0, 0, *problem.sizes[:2]).pieces(*self._size))
        self.bench = bench = Bench(m, *self._size)
        path = m.arch.path("L0C", "UB")
        shape = (tile.m, round_up(tile.n, FRACTAL_ROWS))
        self._workspace = (
            None if path and path.confirmed else m.scratch("workspace", shape, "int32")
        )
        self._row_terms = None if row_terms is None else Channels(bench, row_terms, "rows")
        self._column_terms = None
        if (terms := problem.column_terms()).any():
            m.host_work.append("the weights' column sums were multiplied by the src zero point")
            in_gm = m.gm("column_terms", terms.astype(np.int32))
            self._column_terms = Channels(bench, in_gm, "columns")
        self._scales = {arg: self._fetch_scales(arg) for arg in ARGS}
        self._bias = (
            None if problem.bias is None else Channels(bench, m.gm("bias", problem.bias), "columns")
        )
        self._zero_point = self._fetch_zero_point()

    def _fetch_scales(self, arg: str) -> Channels:
        scale = self._problem.scales.get(arg)
        self._m.say(f"Fetch the {arg} scale")
        pointer = macros.arg_scales_buffer(self._m, arg, scale)
        return Channels(self.bench, pointer, "columns" if is_per_column(scale) else "all")

    def _fetch_zero_point(self) -> Channels | int:
        m, zero_point = self._m, self._problem.zero_points.get("dst")
        m.say("Fetch the dst zero point")
        pointer = macros.zero_points_buffer(m, "dst", zero_point)
        if is_per_column(zero_point):
            return Channels(self.bench, pointer, "columns")
        return int(m.get_value(pointer, 0))

    def bands(self, product: Tensor, tile: Band) -> Iterator[Band]:
        """Bring each band of a tile from L0C to UB."""
        m, bench, workspace = self._m, self.bench, self._workspace
        height = round_up(tile.rows, FRACTAL_ROWS)
        if workspace is not None:
            m.say(f"Send the sums to GM: {m.arch.name} has no confirmed path from L0C to UB")
            columns = round_up(tile.columns, FRACTAL_ROWS)
            m.fixpipe(workspace, product, (columns, tile.rows, height, workspace.shape[1]))
        for band in tile.split(*self._size):
            acc = bench.tensor("acc", "int32")
            within = band._replace(row=band.row - tile.row, column=band.column - tile.column)
            if workspace is not None:
                m.say("Load the sums")
                bench.load(acc, workspace, workspace.shape[1], within)
            else:
                m.say("Send the sums straight to UB")
                start = within.column * height + within.row * FRACTAL_ROWS
                columns = round_up(band.columns, FRACTAL_ROWS)
                m.fixpipe(acc, product[start], (columns, band.rows, height, bench.pitch))
            yield band

    def apply(self, band: Band) -> Tensor:
        m, bench, acc = self._m, self.bench, self.bench.tensor("acc", "int32")
        if self._column_terms:
            m.say("Column sum, for the src zero point")
            self._column_terms.apply(m.add, acc, band)
        if self._row_terms:
            m.say("Row sum, for the weights zero point")
            self._row_terms.apply(m.add, acc, band)
        work = casts.to_float32(bench, acc, band)
        for arg in ("src", "weights"):
            m.say(f"Multiply by the {arg} scale")
            self._scales[arg].apply(m.mul, work, band)
        if self._bias:
            m.say("Add the bias")
            self._bias.apply(m.add, work, band)
        if self._problem.relu:
            m.say("Apply ReLU")
            bench.with_constant(m.max, work, "zeros", 0, band)
        m.say("Multiply by 1 ÷ the dst scale")
        self._scales["dst"].apply(m.mul, work, band)
        m.say("Add the dst zero point")
        if isinstance(self._zero_point, Channels):
            self._zero_point.apply(m.add, work, band)
        else:
            m.adds(work, work, np.float32(self._zero_point), bench.count(band))
        return casts.from_float32(bench, work, self._problem.dtype, band)
