"""The findings for bytes that hold no real value, or a stale one, once they reach a result.

`Trace.origin` follows every input of an element, which can be many thousands. To explain a
warning, one bad input at each step is enough. So the machine notes which bytes were bad when an
instruction read them, and the walk back follows a single byte.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.engine.memory import STALE, WRITTEN, Memory
from explorer.engine.moves import SCRATCH, Move, Operand, schedule
from explorer.engine.overlap import Runs, merged
from explorer.engine.pattern import Bytes, Offsets, Pattern
from explorer.engine.tensor import Allocation, Tensor
from explorer.messages import sentences, tr
from explorer.text import counted
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace

CODES = ("uninitialized", "stale")  # the worse first
BadReads = tuple[tuple[bytes, ...], ...]  # by move and source, a bit for each byte of its rows


def _is_bad(validity: Bytes, code: str) -> NDArray[np.bool_]:
    return np.equal(validity, STALE) if code == "stale" else validity < STALE


def bad_reads(moves: Sequence[Move], memory: Memory) -> tuple[BadReads, ...]:
    """For each of `CODES`, which of the bytes that some moves are about to read are bad."""
    read = [move.read(memory) for move in moves]
    return tuple(
        tuple(
            tuple(np.packbits(_is_bad(rows.validity, code)).tobytes() for rows in sources)
            for sources in read
        )
        for code in CODES
    )


def bad_result(dst: Operand, memory: Memory, code: str) -> Runs | None:
    """The bad bytes among those that a move has just written."""
    pattern = dst.pattern
    is_bad = _is_bad(memory[dst.tensor.allocation.place].read(pattern).validity, code)
    if not is_bad.any():
        return None
    is_bad = is_bad.reshape(pattern.repeats, pattern.bursts, pattern.width)
    repeats, bursts, offsets = np.nonzero(np.diff(is_bad, prepend=False, append=False))
    addresses = pattern.base + repeats * pattern.repeat_stride + bursts * pattern.burst_stride
    addresses += offsets
    return merged(addresses[::2], addresses[1::2])


class Cause(NamedTuple):
    """A byte that was never given a real value, and the instruction that first read it."""

    allocation: Allocation
    address: int
    reader: Instruction
    padder: Instruction | None = None  # None if nothing wrote it at all
    earlier_loan: tuple[str, Instruction] | None = None  # if it is stale: the queue, and its writer


def find_cause(
    trace: Trace, reads: Mapping[int, BadReads], tensor: Tensor, address: int, code: str
) -> Cause:
    """Follow a bad byte that the last instruction wrote back to where it came from."""
    owner, reader = tensor.allocation, trace.instructions[-1]
    for event in _backwards(trace):
        if isinstance(event, Allocation):
            if event.fresh and event.place == owner.place and event.address <= address < event.end:
                return Cause(event, address, reader)
        elif any(p == owner.place and a <= address < b for p, a, b in event.written_spans()):
            for move, repeat in reversed(list(schedule(event.moves))):
                position = move.dst.pattern.only(repeat).position_of(address)
                if position is None or move.dst.tensor.allocation.place != owner.place:
                    continue
                queue = trace.loans.queue_that_lent(owner.place, address, event.index, reader.index)
                if queue and code == "stale":
                    return Cause(owner, address, reader, earlier_loan=(queue, event))
                if move.operation.validity != WRITTEN:
                    return Cause(move.dst.tensor.allocation, address, reader, event)
                source, address, is_older = _bad_input(event, move, repeat, position, reads)
                owner, reader = source.tensor.allocation, event
                if is_older:
                    break
    return Cause(owner, address, reader)


def _backwards(trace: Trace) -> Iterator[Instruction | Allocation]:
    """The instructions and new allocations of a trace, from the last to the first."""
    allocs = (event for event in reversed(trace.lifetimes) if event.begins)
    alloc = next(allocs, None)
    for position in range(len(trace.instructions) - 1, -1, -1):
        yield trace.instructions[position]
        while alloc and alloc.position == position:
            yield alloc.allocation
            alloc = next(allocs, None)


def _bad_input(
    instruction: Instruction, move: Move, repeat: int, position: int, reads: Mapping[int, BadReads]
) -> tuple[Operand, int, bool]:
    """A bad byte that went into a position, and whether it was bad before the instruction began."""
    if instruction.index not in reads:  # A plain copy has no note, since it has only one input.
        (source,) = move.sources
        return source, _address(source.pattern, repeat, np.array([position])), True
    bits = reads[instruction.index][instruction.moves.index(move)]
    size = move.dst.tensor.dtype.itemsize
    element = np.arange(size) + position // size * size
    feeds = [move.feeds(repeat, slot, element) for slot in range(len(move.sources))]
    # An accumulator gathers what earlier repeats read, so those count as well.
    for earlier in range(repeat, -1 if move.dst.pattern.repeat_stride == 0 else repeat - 1, -1):
        for source, fed, packed in zip(move.sources, feeds, bits, strict=True):
            bad = fed[_are_set(packed, earlier * source.pattern.row_bytes + fed)]
            if len(bad) and source.role != SCRATCH:
                return source, _address(source.pattern, earlier, bad), True
    # Then an earlier step of this instruction wrote it.
    slot = next((i for i, s in enumerate(move.sources) if _may_meet(s, move.dst)), 0)
    return move.sources[slot], _address(move.sources[slot].pattern, repeat, feeds[slot]), False


def _are_set(packed: bytes, positions: Offsets) -> Offsets:
    return np.flatnonzero(np.frombuffer(packed, np.uint8)[positions >> 3] & 128 >> (positions & 7))


def _address(pattern: Pattern, repeat: int, positions: Offsets) -> int:
    return int(pattern.addresses(repeat, positions[:1])[0])


def _may_meet(source: Operand, dst: Operand) -> bool:
    return source.pattern.base < dst.pattern.reach and dst.pattern.base < source.pattern.reach


def explained(finding: Finding, name: str, tensor: Tensor, cause: Cause) -> Finding:
    """A finding on bytes of `tensor`, put into words. `name` is that of what wrote them."""
    assert finding.runs
    if cause.earlier_loan:
        return _explained_as_stale(finding, name, tensor, cause)
    effect = tr("{name} returns no real value.", name=name)
    if tensor.buffer == "GM":
        effect = tr(
            "{name} sends {amount} with no real value to {tensor} in GM. The first element is "
            "{first}.",
            name=name,
            amount=counted(finding.runs.nbytes, "byte"),
            tensor=tensor.name,
            first=_element(tensor.allocation, finding.address, tensor.dtype.itemsize),
        )
    reason, hint = _reason_and_hint(cause)
    if cause.reader.plan.atomic and cause.allocation.place[0] == "GM":
        hint = tr(
            "An atomic store combines with what is there. Fill {tensor} first: on the host, or on "
            "one core before a SyncAll.",
            tensor=cause.allocation.name,
        )
    other = (cause.padder or cause.reader).index
    return replace(finding, message=sentences(effect, reason), hint=hint, other=other)


def _reason_and_hint(cause: Cause) -> tuple[str, str]:
    owner, padder = cause.allocation, cause.padder
    element = _element(owner, cause.address, owner.dtype.itemsize)
    holes = {"element": element, "reader": cause.reader.name, "where": cause.reader.label()}
    if padder:
        reason = tr(
            "It comes from {element}, which is padding that {padder} added on "
            "{padded_where}; {reader} reads it on {where}.",
            padder=padder.name,
            padded_where=padder.label(),
            **holes,
        )
        hint = tr(
            "DataCopyPad fills every burst out to a whole block. Copy the values as one burst, "
            "or keep the padding out with a mask or count."
        )
    else:
        reason = tr(
            "It comes from {element} (byte {offset:,} of {tensor}), which nothing wrote; "
            "{reader} reads it on {where}.",
            offset=(cause.address - owner.address) // owner.dtype.itemsize * owner.dtype.itemsize,
            tensor=owner.name,
            **holes,
        )
        hint = tr(
            "Write {element} first, perhaps by rounding a count or repeatTime up, or keep it out "
            "with a mask or count.",
            element=element,
        )
    return reason, hint


def _explained_as_stale(finding: Finding, name: str, tensor: Tensor, cause: Cause) -> Finding:
    assert finding.runs
    assert cause.earlier_loan
    owner, (queue, writer) = cause.allocation, cause.earlier_loan
    element = _element(owner, cause.address, owner.dtype.itemsize)
    effect = tr("{name} returns a value that comes from an earlier tile.", name=name)
    if tensor.buffer == "GM":
        effect = tr(
            "{name} sends {amount} from an earlier tile to {tensor} in GM. The first element is "
            "{first}.",
            name=name,
            amount=counted(finding.runs.nbytes, "byte"),
            tensor=tensor.name,
            first=_element(tensor.allocation, finding.address, tensor.dtype.itemsize),
        )
    reason = tr(
        "It comes from {element}, which {writer} wrote on {written_where}, before the queue "
        "{queue} lent that buffer again; {reader} reads it on {where}.",
        element=element,
        writer=writer.name,
        written_where=writer.label(),
        queue=queue,
        reader=cause.reader.name,
        where=cause.reader.label(),
    )
    hint = tr(
        "This tile has not written {element}: check the offsets and counts of a tail, or keep it "
        "out with a mask or count. What must last from tile to tile belongs outside a queue.",
        element=element,
    )
    return replace(finding, message=sentences(effect, reason), hint=hint, other=cause.reader.index)


def _element(allocation: Allocation, address: int, element_bytes: int) -> str:
    return f"{allocation.name}[{(address - allocation.address) // element_bytes}]"
