"""Which executor suits an instruction."""

from collections.abc import Sequence

from explorer.engine.executors.direct import Contiguous, OneRunCopy, StridedCopy
from explorer.engine.executors.general import Executor
from explorer.engine.executors.in_order import InOrder
from explorer.engine.memory import WRITTEN
from explorer.engine.moves import COPY, Move, Operand, are_entangled, touch
from explorer.engine.operations import Fill, Lanewise
from explorer.engine.overlap import revisited
from explorer.engine.pattern import Pattern


def executor_for(moves: Sequence[Move], placed: Sequence[Move], roles: Sequence[str]) -> Executor:
    """The patterns of `moves` count from each operand's start, and `placed` has real addresses."""
    if are_entangled(placed) or _reads_changed_bytes(placed):
        return InOrder(moves, roles, placed)
    if len(moves) == 1 and moves[0].operation is COPY and _has_matching_bursts(moves[0]):
        has_no_gaps = all(each.pattern.simplified().is_one_run for each in moves[0].operands)
        is_whole = moves[0].dst.pattern.nbytes == moves[0].sources[0].pattern.nbytes
        return (OneRunCopy if has_no_gaps and is_whole else StridedCopy)(moves, roles)
    operation = moves[0].operation
    if isinstance(operation, Lanewise | Fill) and operation.validity == WRITTEN:
        by_role = list(zip(*(move.operands for move in moves), strict=False))
        if all(move.operation is operation for move in moves) and all(map(_is_one_run, by_role)):
            return Contiguous(moves, roles)
    return Executor(moves, roles)


def _reads_changed_bytes(placed: Sequence[Move]) -> bool:
    """Whether a source shares bytes with dst in any way but plainly in place."""
    places = {move.dst.tensor.allocation.place for move in placed}
    return any(
        touch(writer.dst, source)
        and (
            reader is not writer
            or source.pattern != writer.dst.pattern
            or revisited(source.pattern)
        )
        for reader in placed
        for source in reader.sources
        if source.tensor.allocation.place in places
        for writer in placed
    )


def _has_matching_bursts(move: Move) -> bool:
    read, written = move.sources[0].pattern.trimmed(), move.dst.pattern.trimmed()
    is_plain = read.mask is None and written.mask is None and not revisited(written)
    return is_plain and read.bursts == written.bursts and read.width >= written.width


def _is_one_run(operands: Sequence[Operand]) -> bool:
    """Whether the moves take an operand's bytes one after another, from its start."""
    end = 0
    for operand in operands:
        pattern = operand.pattern.simplified()
        if pattern != Pattern(end, pattern.width):
            return False
        end += pattern.width
    return True
