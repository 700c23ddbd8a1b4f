"""Every access to GM in a trace, as arrays, and which of them come near another core's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.engine.pattern import Offsets, Pattern
from explorer.trace.plan import Call
from explorer.trace.record import Instructions

ADDRESS_BITS = 33


class Touches(NamedTuple):
    """Parallel arrays. An entry is all that an instruction reads or writes, or one run of that."""

    starts: Offsets
    ends: Offsets
    cores: Offsets
    keys: Offsets  # twice the instruction's index, plus 1 for a write
    shapes: Offsets

    def only(self, chosen: NDArray[np.bool_] | Offsets | slice) -> "Touches":
        return Touches(*(column[chosen] for column in self))


def gm_spans(
    instructions: Instructions, race_edges: Sequence[int] | None = None
) -> tuple[Touches, list[Pattern]]:
    """Each access to GM, from its first byte to its last, and the patterns that they have.

    The race check passes the edges between launches. Each tensor of each launch then gets addresses
    of its own, above `ADDRESS_BITS`, and the workspace in which cores meet is left out.
    """
    records, shapes = instructions.records, list[Pattern]()
    parts = [np.empty((len(Touches._fields), 0), np.int64)]
    numbers: dict[object, int] = {}
    for call, indices in _calls_on_gm(instructions):
        plan, own = instructions.plans[call], [records[index] for index in indices]
        if plan.between_cores and race_edges is not None:
            continue
        addresses = np.frombuffer(b"".join([each.spans for each in own]), np.int64)
        bases, at = addresses.reshape(len(own), -1).copy(), np.array(indices)
        bases[:, 0] += np.array([each.element for each in own]) * call.operands[0][2].itemsize
        cores = [each.core for each in own]
        for access in (each for each in plan.accesses() if each.buffer == "GM"):
            base = bases[:, access.slot]
            if race_edges is not None:
                launches = np.searchsorted(race_edges, at, "right").tolist()
                tensors = zip(launches, [r.allocations[access.slot] for r in own], strict=True)
                spaces = np.array([numbers.setdefault(each, len(numbers)) for each in tensors])
                base = base + (spaces << ADDRESS_BITS)
            keys, shape = 2 * at + (access.kind == "write"), np.full(len(own), len(shapes))
            parts.append(np.array([base + access.start, base + access.end, cores, keys, shape]))
            shapes.append(access.shape)
    return Touches(*np.concatenate(parts, axis=1)), shapes


def _calls_on_gm(instructions: Instructions) -> Iterator[tuple[Call, list[int]]]:
    records, by_call = instructions.records, defaultdict(list)
    for index, record in enumerate(records):
        if record.allocations and record.is_simulated:
            by_call[id(record.call)].append(index)  # Records share a call, which is slow to hash.
    for indices in by_call.values():
        call = records[indices[0]].call
        if any(buffer == "GM" for _, buffer, _ in call.operands):
            yield call, indices


def near_another_core(touches: Touches) -> Touches:
    """Those in a chain of overlapping ones that has a write, and more than one core."""
    if not len(touches.keys):
        return touches
    touches = touches.only(np.argsort(touches.starts, kind="stable"))
    is_first = starts_a_chain(touches)
    firsts, cores = np.flatnonzero(is_first), touches.cores
    has_two_cores = np.minimum.reduceat(cores, firsts) < np.maximum.reduceat(cores, firsts)
    has_write = np.maximum.reduceat(touches.keys & 1, firsts) == 1
    return touches.only((has_two_cores & has_write)[np.cumsum(is_first) - 1])


def starts_a_chain(touches: Touches) -> NDArray[np.bool_]:
    """Whether each overlaps none before it. They are in the order of their starts."""
    return np.append(True, touches.starts[1:] >= np.maximum.accumulate(touches.ends)[:-1])


class CoreDependence:
    """Where what one core does to GM can make a difference to another. It errs towards yes."""

    def __init__(self, instructions: Instructions) -> None:
        spans, _ = gm_spans(instructions)
        self._dependent = np.unique(near_another_core(spans).keys >> 1)
        writes = spans.only(spans.keys & 1 == 1)
        self._writes = writes.only(np.argsort(writes.keys))

    def latest(self, position: int) -> int:
        """The last instruction before this one whose order with another core's matters, or -1."""
        count = self._dependent.searchsorted(position)
        return int(self._dependent[count - 1]) if count else -1

    def cores_writing(self, start: int, end: int, among: range) -> set[int]:
        """The cores that may write to these bytes of GM, in these instructions."""
        first, stop = self._writes.keys.searchsorted((2 * among.start, 2 * among.stop))
        writes = self._writes.only(slice(first, stop))
        return set(writes.cores[(writes.starts < end) & (writes.ends > start)].tolist())
