"""An atomic store: a copy whose values are combined with those that it would replace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.engine.dtypes import DType
from explorer.engine.moves import Move, Operation
from explorer.engine.operations import element_validity
from explorer.engine.pattern import Bytes, Offsets


@dataclass(frozen=True, eq=False, kw_only=True)
class Atomic(Operation):
    """The last source is dst itself. The others are those of `store`, the plain copy."""

    store: Operation
    function: np.ufunc
    dtype: DType

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        *others, old = sources
        new = self.store.compute(plain_store(move), others)[:, : old.shape[1]]
        lanes = (np.ascontiguousarray(rows).view(self.dtype) for rows in (old, new))
        result: Bytes = self.function(*lanes).view(np.uint8)
        return result

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        *others, old = sources
        new = self.store.propagate(plain_store(move), others)[:, : old.shape[1]]
        size = self.dtype.itemsize
        return element_validity(np.minimum(old, new), size).repeat(size, axis=1)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        if source == len(move.sources) - 1:
            return positions
        return self.store.feeds(plain_store(move), source, positions)


def plain_store(move: Move) -> Move:
    """The move as it is with no atomic mode on."""
    if isinstance(move.operation, Atomic):
        return move._replace(operation=move.operation.store, sources=move.sources[:-1])
    return move
