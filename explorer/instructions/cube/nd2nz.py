"""DataCopy with Nd2NzParams: a plain matrix in GM becomes fractals in L1.

Each row is cut into blocks. Block j of row i goes to block `i * dstNzNStride + j * dstNzC0Stride`,
and zeros fill out a row's last block.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.layout import Layout, row_major
from explorer.engine.memory import WRITTEN, Data
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.pattern import Offsets, Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integers
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_ROWS
from explorer.instructions.call import Call
from explorer.instructions.checks import check_operands, check_work, check_written_once
from explorer.instructions.copy import check_path
from explorer.trace.record import struct_signature

RANGES = {
    "ndNum": (0, 4095),
    "nValue": (0, 16384),
    "dValue": (0, 65535),
    "srcNdMatrixStride": (0, 65535),
    "srcDValue": (1, 65535),
    "dstNzC0Stride": (1, 16384),
    "dstNzNStride": (1, 16384),
    "dstNzMatrixStride": (0, 65535),
}
ND2NZ = struct_signature("DataCopy", ("dst", "src"), tuple(RANGES), "row")


@dataclass(frozen=True, eq=False)
class FilledWithZeros(Operation):
    """Copies a row that may be shorter than dst's."""

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        values, validity = sources[0]
        if missing := move.dst.pattern.row_bytes - values.shape[1]:
            tail = ((0, 0), (0, missing))
            return Data(np.pad(values, tail), np.pad(validity, tail, constant_values=WRITTEN))
        return sources[0]

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        return positions[positions < move.sources[0].pattern.width]


_COPY = FilledWithZeros()


def nd2nz(arch: Arch, dst: Tensor, src: Tensor, params: Sequence[int]) -> Call:
    fields = integers("params", params, tuple(RANGES))
    call = Call(arch, ND2NZ, "MTE2", dst=dst, src=src, **fields)
    if not (call.lies_in(dst="L1", src="GM") and check_path(call, dst, src)):
        return call
    if not (call.same_type(dst=dst, src=src) and call.in_range(RANGES)):
        return call
    matrices, rows, columns = fields["ndNum"], fields["nValue"], fields["dValue"]
    if matrices and rows and columns:
        moves = [_matrix(dst, src, fields, index) for index in range(matrices)]
        if check_operands(call, moves[-1].dst, moves[-1].sources):
            check_work(call, moves)
            hint = f"With dstNzNStride 1, dstNzC0Stride is the rows rounded up to {FRACTAL_ROWS}."
            check_written_once(call, moves[0].dst, hint)
            call.moves = moves
    return call


def _matrix(dst: Tensor, src: Tensor, fields: dict[str, int], index: int) -> Move:
    _, rows, columns, src_apart, pitch, column_stride, row_stride, dst_apart = fields.values()
    size = dst.dtype.itemsize
    per_block = BLOCK_BYTES // size
    read = Pattern(src.address + index * src_apart * size, columns * size, rows, pitch * size)
    written = Pattern(
        base=dst.address + index * dst_apart * size,
        width=BLOCK_BYTES,
        repeats=rows,
        repeat_stride=row_stride * BLOCK_BYTES,
        bursts=ceil_div(columns, per_block),
        burst_stride=column_stride * BLOCK_BYTES,
    )
    fractals = Layout(
        "Nz",
        (rows, columns),
        (FRACTAL_ROWS, per_block),
        between=(FRACTAL_ROWS * row_stride * per_block, column_stride * per_block),
        within=(row_stride * per_block, 1),
    )
    target = Operand("dst", dst, written, "dstNzNStride", "dstNzC0Stride", layout=fractals)
    source = Operand("src", src, read, "row to row", layout=row_major((rows, columns), pitch))
    return Move(_COPY, target, (source,), index * rows)
