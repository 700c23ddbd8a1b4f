"""Where each element of a matrix lies, when the matrix is stored as a grid of fractals.

A name such as Nz gives the order of the fractals, then the order inside one: Z runs along the
rows, and N down the columns. ND is a plain matrix, row after row, and DN column after column.
"""

from typing import Any, NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import Array
from explorer.engine.pattern import Offsets

Pair = tuple[int, int]  # down, and across
_TRANSPOSED = str.maketrans("ZNzn", "NZnz")


class Layout(NamedTuple):
    """Strides count elements, start to start."""

    name: str
    shape: Pair
    fractal: Pair
    between: Pair  # from one fractal to the next
    within: Pair  # from one element of a fractal to the next

    @property
    def is_plain(self) -> bool:
        """Whether it has no fractals."""
        return self.name in ("ND", "DN")

    @property
    def grid(self) -> Pair:
        """How many fractals it takes."""
        return ceil_div(self.shape[0], self.fractal[0]), ceil_div(self.shape[1], self.fractal[1])

    @property
    def padded(self) -> Pair:
        """Its shape, rounded up to whole fractals."""
        return self.grid[0] * self.fractal[0], self.grid[1] * self.fractal[1]

    @property
    def size(self) -> int:
        """The elements from its first to the last of its padding."""
        return int(self.position(self.padded[0] - 1, self.padded[1] - 1)) + 1

    def position(self, row: Any, column: Any) -> Offsets:
        """Where some elements lie. The arguments broadcast."""
        down, row = divmod(row, self.fractal[0])
        across, column = divmod(column, self.fractal[1])
        start = down * self.between[0] + across * self.between[1]
        return np.asarray(start + row * self.within[0] + column * self.within[1])

    def transposed(self) -> "Layout":
        """The same bytes, taken for the transposed matrix."""
        name = self.name[::-1] if self.is_plain else self.name.translate(_TRANSPOSED)
        return Layout(name, *((across, down) for down, across in self[1:]))

    def matrix(self, stored: Array) -> Array:
        """The matrix, padding and all, out of its elements in the order of memory."""
        stored = np.ascontiguousarray(stored[: self.size])
        shape = (self.grid[0], self.fractal[0], self.grid[1], self.fractal[1])
        steps = (self.between[0], self.within[0], self.between[1], self.within[1])
        strides = [step * stored.itemsize for step in steps]
        return np.ndarray(shape, stored.dtype, stored, 0, strides).reshape(self.padded)


def packed(name: str, shape: Pair, fractal: Pair) -> Layout:
    """The layout of this name, with no gaps."""
    layout, each = Layout(name, shape, fractal, (0, 0), (0, 0)), fractal[0] * fractal[1]
    down, across = layout.grid
    return layout._replace(
        between=(across * each, each) if name[0] == "Z" else (each, down * each),
        within=(fractal[1], 1) if name[1] == "z" else (1, fractal[0]),
    )


def row_major(shape: Pair, pitch: int) -> Layout:
    return Layout("ND", shape, shape, (0, 0), (pitch, 1))
