"""The tensors in UB that a tile passes through, and the vector steps taken on it."""

from collections.abc import Callable

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DType
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.kernels.quantized.machine import AnnotatedMachine
from explorer.kernels.quantized.tiles import PITCH_MULTIPLE, Tile
from explorer.kernels.rows import PER_BLOCK

Binary = Callable[..., None]
_COMMON_SRC1 = (1, 1, 0, 8, 8, 0)


class Workspace:
    """Tensors in UB that each hold one tile, with their rows a pitch apart."""

    def __init__(self, m: AnnotatedMachine, rows: int, columns: int) -> None:
        self.m, self.rows, self.pitch = m, rows, round_up(columns, PITCH_MULTIPLE)
        self._tensors: dict[str, Tensor] = {}

    def tensor(self, name: str, dtype: DType | str, count: int | None = None) -> Tensor:
        """The tensor of this name, allocated when it is first asked for."""
        if name not in self._tensors:
            self._tensors[name] = self.m.alloc("UB", name, count or self.rows * self.pitch, dtype)
        return self._tensors[name]

    def free(self) -> None:
        while self._tensors:
            self.m.free(self._tensors.popitem()[1])

    def count(self, tile: Tile) -> int:
        """The elements from a tile's first to its last. The padding between rows goes along."""
        return (tile.rows - 1) * self.pitch + tile.columns

    def load(self, dst: Tensor, matrix: Tensor, gm_pitch: int, tile: Tile) -> None:
        in_gm, length, gm_gap, ub_gap = self._bursts(matrix, gm_pitch, tile)
        self.m.data_copy_pad(dst, in_gm, (tile.rows, length, gm_gap, ub_gap))

    def store(self, matrix: Tensor, gm_pitch: int, src: Tensor, tile: Tile) -> None:
        in_gm, length, gm_gap, ub_gap = self._bursts(matrix, gm_pitch, tile)
        self.m.data_copy_pad(in_gm, src, (tile.rows, length, ub_gap, gm_gap))

    def _bursts(self, matrix: Tensor, gm_pitch: int, tile: Tile) -> tuple[Tensor, int, int, int]:
        size = matrix.dtype.itemsize
        length, start = tile.columns * size, matrix[tile.row * gm_pitch + tile.column]
        if tile.rows == 1:
            return start, length, 0, 0
        ub_gap = (self.pitch * size - length) // BLOCK_BYTES
        return start, length, gm_pitch * size - length, ub_gap

    def cast(self, name: str, dtype: DType | str, src: Tensor, mode: str, tile: Tile) -> Tensor:
        dst = self.tensor(name, dtype)
        self.m.cast(dst, src, mode, self.count(tile))
        return dst

    def with_common(self, operation: Binary, work: Tensor, block: Tensor, tile: Tile) -> None:
        """Every lane meets the same block."""
        operation(work, work, block, self.count(tile), strides=_COMMON_SRC1)

    def with_constant(
        self, operation: Binary, work: Tensor, name: str, value: float, tile: Tile
    ) -> None:
        if name not in self._tensors:
            self.m.duplicate(self.tensor(name, work.dtype, PER_BLOCK), value, PER_BLOCK)
        self.with_common(operation, work, self._tensors[name], tile)
