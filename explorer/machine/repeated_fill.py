"""Telling a use of DataCopyPad's fill from an accident.

A burst of one element fills its block with copies of it, and kernels broadcast scales that way.
The same call is also a common mistake for loading a column, whose reader then takes the copies
for the next values. So the copies count as padding until a reader treats each block as one value.
"""

from collections.abc import Sequence

import numpy as np

from explorer.engine.memory import EXCUSED, PADDING, WRITTEN, Data, Store
from explorer.engine.moves import COPY, Move, Operand
from explorer.engine.operations import Lanewise
from explorer.engine.pattern import Bytes, Pattern
from explorer.hardware.buffers import BLOCK_BYTES

_FILL = (PADDING, EXCUSED)  # before and after a first use


def accept_fill(moves: Sequence[Move]) -> bool:
    """Excuse the copies that these moves are about to use on purpose. True if there are any."""
    used = [source for move in moves for source in move.sources if _uses_fill(move, source)]
    for source in used:
        store = source.tensor.store
        values, validity = store.read(source.pattern)
        store.write(source.pattern, Data(values.copy(), np.maximum(validity, EXCUSED)))
    return bool(used)


def _uses_fill(move: Move, source: Operand) -> bool:
    """Whether it spreads each block over several, or copies all the blocks that there are."""
    pattern, store, size = source.pattern, source.tensor.store, source.tensor.dtype.itemsize
    is_copy = move.operation is COPY
    if source.tensor.buffer != "UB" or pattern.base % BLOCK_BYTES or pattern.width % BLOCK_BYTES:
        return False
    if not (is_copy or isinstance(move.operation, Lanewise)):
        return False
    if not (_is_filled(store, pattern.base, size) and _are_filled(*store.read(pattern), size)):
        return False
    if _spreads(pattern):
        return True
    return is_copy and pattern.nbytes > BLOCK_BYTES and not _is_filled(store, pattern.reach, size)


def _spreads(pattern: Pattern) -> bool:
    by_block = pattern.bursts > 1 and pattern.burst_stride == 0
    return by_block or (pattern.repeats > 1 and pattern.repeat_stride == 0)


def _is_filled(store: Store, address: int, element_bytes: int) -> bool:
    end = address + BLOCK_BYTES
    if end > store.size or store.validity[address + element_bytes] != PADDING:
        return False
    return _are_filled(store.values[address:end], store.validity[address:end], element_bytes)


def _are_filled(values: Bytes, validity: Bytes, element_bytes: int) -> bool:
    """Whether each block has one real element, and then padding that is equal to it."""
    shape = (-1, BLOCK_BYTES // element_bytes, element_bytes)
    values, validity = values.reshape(shape), validity.reshape(shape)
    is_one_real = (validity[:, 0] == WRITTEN).all() and np.isin(validity[:, 1:], _FILL).all()
    return bool(is_one_real and (values == values[:, :1]).all())
