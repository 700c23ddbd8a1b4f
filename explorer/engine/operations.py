"""Operations that make new values: constants, arithmetic lane by lane, and reductions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.engine.dtypes import Array
from explorer.engine.memory import PADDING, WRITTEN, Data
from explorer.engine.moves import Move, Operation, Rearrange
from explorer.engine.pattern import Bytes, Offsets


@dataclass(frozen=True, eq=False, kw_only=True)
class Fill(Operation):
    """Writes one element over and over, and reads nothing."""

    element: bytes

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        """One row, which serves for every repeat."""
        shape = (1, move.dst.pattern.row_bytes)
        values = np.resize(np.frombuffer(self.element, np.uint8), shape)
        return Data(values, np.full(shape, self.validity, np.uint8))


@dataclass(frozen=True, eq=False, kw_only=True)
class Dummy(Rearrange):
    """Copies bytes only to fill a block out. They are marked as padding, whatever they hold."""

    validity: int = PADDING

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        values, validity = super().apply(move, sources)
        return Data(values, np.full_like(validity, self.validity))


@dataclass(frozen=True, eq=False, kw_only=True)
class Lanewise(Operation):
    """Lane i of dst is a function of lane i of each source. Their widths may differ."""

    function: Callable[..., Array]

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        typed = [(d, o.tensor.dtype) for d, o in zip(sources, move.sources, strict=True)]
        lanes = [np.ascontiguousarray(data.values).view(dtype) for data, dtype in typed]
        with np.errstate(all="ignore"):
            result = self.function(*lanes).astype(move.dst.tensor.dtype, copy=False)
        values = result.view(np.uint8)
        if all(data.validity.min() == WRITTEN for data in sources):
            return Data(values, np.full_like(values, WRITTEN))
        validity = [element_validity(data.validity, dtype.itemsize) for data, dtype in typed]
        return Data(values, np.minimum.reduce(validity).repeat(result.itemsize, axis=1))

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        size = move.sources[source].tensor.dtype.itemsize
        lanes = np.unique(positions // move.dst.tensor.dtype.itemsize)
        return (lanes[:, None] * size + np.arange(size)).ravel()


@dataclass(frozen=True, eq=False, kw_only=True)
class Reduce(Operation):
    """The source's row falls into equal groups, and each burst of dst sums up one of them.

    `function` gets the lanes by repeat and group, and which of them the mask lets through.
    """

    function: Callable[[Array, NDArray[np.bool_]], Array]

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        (source,), (data,), written = move.sources, sources, move.dst.pattern
        dtype, grouped = source.tensor.dtype, (len(data.values), written.bursts, -1)
        selected = source.pattern.selected().reshape(grouped[1:])
        lanes = np.ascontiguousarray(data.values).view(dtype).reshape(grouped)
        with np.errstate(all="ignore"):
            result = np.ascontiguousarray(self.function(lanes, selected[:, :: dtype.itemsize]))
        validity = data.validity.reshape(grouped).min(axis=2, where=selected, initial=WRITTEN)
        values = result.reshape(len(result), -1).view(np.uint8)
        return Data(values, validity.repeat(written.width, axis=1))

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        read, written = move.sources[0].pattern, move.dst.pattern
        selected = np.flatnonzero(read.selected())
        groups = selected // (read.row_bytes // written.bursts)
        return selected[np.isin(groups, positions // written.width)]


def element_validity(validity: Bytes, element_bytes: int) -> Bytes:
    """The validity of each element in some rows of bytes: the lowest among its bytes."""
    lowest: Bytes = np.minimum.reduce(
        [validity[:, byte::element_bytes] for byte in range(element_bytes)]
    )
    return lowest
