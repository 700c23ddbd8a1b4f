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
from explorer.kernels.quantized.channels import Channels
from explorer.kernels.quantized.cube import Cube
from explorer.kernels.quantized.limits import check_tile_count
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.problem import ARGS, Problem, is_per_column
from explorer.kernels.quantized.source import prepare_source
from explorer.kernels.quantized.tiles import Tile, fit_tile
from explorer.kernels.quantized.tiling import Extras, Sizes, choose_tile
from explorer.kernels.quantized.workspace import Workspace
from explorer.messages import tr


def run(
    m: AnnotatedMachine, problem: Problem, src: Tensor, result: Tensor, by_hand: object
) -> Sizes:
    cube_tile = choose_tile(m.arch, problem.sizes, Extras(), by_hand)
    m.annotate(tr("Fetch the weights zero point"))
    zero_point = macros.zero_point_value(m, "weights", problem.zero_points.get("weights"))
    signed, row_terms = prepare_source(m, src, zero_point)
    cube = Cube(m, signed, problem.weights, cube_tile)
    epilogue = Epilogue(m, problem, cube_tile, row_terms)
    for part in cube.tiles():
        product = cube.product(part)
        for tile in epilogue.tiles(product, part):
            out = epilogue.apply(tile)
            m.annotate(tr("Store"))
            epilogue.ub.store(result, problem.sizes.n, out, tile)
        m.free(product)
    return cube_tile


class Epilogue:
    def __init__(
        self, m: AnnotatedMachine, problem: Problem, tile: Sizes, row_terms: Tensor | None
    ) -> None:
        self._m, self._problem = m, problem
        element_bytes = casts.bytes_per_element(DTYPES["int32"], problem.dtype)
        self._size = fit_tile(m.arch, tile.m, tile.n, element_bytes)
        check_tile_count(Tile(0, 0, *problem.sizes[:2]).pieces(*self._size))
        self.ub = ub = Workspace(m, *self._size)
        path = m.arch.path("L0C", "UB")
        shape = (tile.m, round_up(tile.n, FRACTAL_ROWS))
        self._workspace = (
            None if path and path.confirmed else m.scratch("workspace", shape, "int32")
        )
        self._row_terms = None if row_terms is None else Channels(ub, row_terms, "rows")
        self._column_terms = None
        if (terms := problem.column_terms()).any():
            m.host_work.append(tr("the weights' column sums were multiplied by the src zero point"))
            in_gm = m.gm("column_terms", terms.astype(np.int32))
            self._column_terms = Channels(ub, in_gm, "columns")
        self._scales = {arg: self._fetch_scales(arg) for arg in ARGS}
        self._bias = (
            None if problem.bias is None else Channels(ub, m.gm("bias", problem.bias), "columns")
        )
        self._zero_point = self._fetch_zero_point()

    def _fetch_scales(self, arg: str) -> Channels:
        scale = self._problem.scales.get(arg)
        self._m.annotate(tr("Fetch the {arg} scale", arg=arg))
        pointer = macros.arg_scales_buffer(self._m, arg, scale)
        return Channels(self.ub, pointer, "columns" if is_per_column(scale) else "all")

    def _fetch_zero_point(self) -> Channels | int:
        m, zero_point = self._m, self._problem.zero_points.get("dst")
        m.annotate(tr("Fetch the dst zero point"))
        pointer = macros.zero_points_buffer(m, "dst", zero_point)
        if is_per_column(zero_point):
            return Channels(self.ub, pointer, "columns")
        return int(m.get_value(pointer, 0))

    def tiles(self, product: Tensor, part: Tile) -> Iterator[Tile]:
        """Bring a part of the result from L0C to UB, in tiles that fit there."""
        m, ub, workspace = self._m, self.ub, self._workspace
        height = round_up(part.rows, FRACTAL_ROWS)
        if workspace is not None:
            m.annotate(
                tr(
                    "Send the sums to GM: {arch} has no confirmed path from L0C to UB",
                    arch=m.arch.name,
                )
            )
            columns = round_up(part.columns, FRACTAL_ROWS)
            m.fixpipe(workspace, product, (columns, part.rows, height, workspace.shape[1]))
        for tile in part.split(*self._size):
            acc = ub.tensor("acc", "int32")
            within = tile._replace(row=tile.row - part.row, column=tile.column - part.column)
            if workspace is not None:
                m.annotate(tr("Load the sums"))
                ub.load(acc, workspace, workspace.shape[1], within)
            else:
                m.annotate(tr("Send the sums straight to UB"))
                start = within.column * height + within.row * FRACTAL_ROWS
                columns = round_up(tile.columns, FRACTAL_ROWS)
                m.fixpipe(acc, product[start], (columns, tile.rows, height, ub.pitch))
            yield tile

    def apply(self, tile: Tile) -> Tensor:
        m, ub, acc = self._m, self.ub, self.ub.tensor("acc", "int32")
        if self._column_terms:
            m.annotate(tr("Column sum, for the src zero point"))
            self._column_terms.apply(m.add, acc, tile)
        if self._row_terms:
            m.annotate(tr("Row sum, for the weights zero point"))
            self._row_terms.apply(m.add, acc, tile)
        work = casts.to_float32(ub, acc, tile)
        for arg in ("src", "weights"):
            m.annotate(tr("Multiply by the {arg} scale", arg=arg))
            self._scales[arg].apply(m.mul, work, tile)
        if self._bias:
            m.annotate(tr("Add the bias"))
            self._bias.apply(m.add, work, tile)
        if self._problem.relu:
            m.annotate(tr("Apply ReLU"))
            ub.with_constant(m.max, work, "zeros", 0, tile)
        m.annotate(tr("Multiply by 1 ÷ the dst scale"))
        self._scales["dst"].apply(m.mul, work, tile)
        m.annotate(tr("Add the dst zero point"))
        if isinstance(self._zero_point, Channels):
            self._zero_point.apply(m.add, work, tile)
        else:
            m.adds(work, work, np.float32(self._zero_point), ub.count(tile))
        return casts.from_float32(ub, work, self._problem.dtype, tile)
