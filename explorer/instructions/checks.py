"""Checks on where operands lie, shared by every instruction."""

from collections.abc import Sequence

from explorer.engine.allocator import ceil_div
from explorer.engine.limits import MAX_OVERRUN_BYTES
from explorer.engine.moves import Move, Operand
from explorer.engine.overlap import revisited, shared
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.hardware.buffers import CUBE_ALIGNMENT_BYTES
from explorer.instructions.call import Call
from explorer.text import address_text, counted, range_text, size_text


def check_alignment(call: Call, role: str, tensor: Tensor, boundary: int | None = None) -> None:
    """An on-chip operand starts on its buffer's boundary; a GM one on an element."""
    buffer, size = tensor.buffer, tensor.dtype.itemsize
    buffer_boundary = call.arch.alignment(buffer)
    if tensor.address % (boundary := boundary or buffer_boundary or size) == 0:
        return
    if tensor.allocation.address % (buffer_boundary or 1):
        return  # The allocation itself is misplaced, and has had its finding.
    offset_bytes = tensor.address - tensor.allocation.address
    below = (offset_bytes - tensor.address % boundary) // size
    step = max(boundary // size, 1)
    message = (
        f"{call.name}'s {role} starts at element offset {tensor.offset:,} of {tensor.name} (byte "
        f"offset {offset_bytes:,}, {buffer} address {address_text(tensor.address)}), but it must "
        f"start on a multiple of {boundary} bytes."
    )
    hint = (
        f"Use an offset that is a multiple of {counted(step, 'element')}, such as "
        f"{max(below, 0):,} or {max(below, 0) + step:,}."
    )
    if offset_bytes % boundary == 0:
        hint = f"Place {tensor.name} at a multiple of {boundary}, or leave the address to alloc."
    call.report(
        "error", "alignment", message, hint, tensor, (tensor.address, tensor.address + size)
    )


def check_bounds(call: Call, operand: Operand, end: int, verb: str, advice: str = "") -> bool:
    """Report an operand that is freed or too small. False if it goes too far to be simulated."""
    role, tensor = operand.role, operand.tensor
    simulated = end <= tensor.allocation.limit
    if tensor.allocation.freed_by is not None:
        message = (
            f"{call.name} {verb} its {role}, {tensor}, which was freed on line "
            f"{tensor.allocation.freed_by.number}."
        )
        call.report("error", "bounds", message, "Free a tensor only after its last use.", tensor)
    elif end > tensor.end:
        needed_bytes = end - tensor.address
        needed = ceil_div(needed_bytes, tensor.dtype.itemsize)
        message = (
            f"{call.name} {verb} {counted(end - tensor.end, 'byte')} past the end of {tensor}: "
            f"it needs {counted(needed, 'element')} ({needed_bytes:,} bytes), and {tensor} has "
            f"{tensor.size:,} ({tensor.nbytes:,} bytes)."
        )
        hint = f"Give {tensor} at least {counted(needed, 'element')}{advice}."
        call.report("error", "bounds", message, hint, tensor, (tensor.end, end))
    if not simulated:
        message = (
            f"{call.name} reaches byte {end:,} of {tensor.buffer}, more than "
            f"{size_text(MAX_OVERRUN_BYTES)} past its end, so the call is not simulated."
        )
        call.report("note", "bounds", message, "Smaller strides or counts will show the damage.")
    return simulated


def check_operands(call: Call, dst: Operand, sources: Sequence[Operand], advice: str = "") -> bool:
    """Check the alignment and bounds of every operand. False if the call cannot be simulated."""
    simulated = True
    for operand in (*sources, dst):
        check_alignment(call, operand.role, operand.tensor)
        verb = "writes" if operand is dst else "reads"
        simulated &= check_bounds(call, operand, operand.pattern.end, verb, advice)
    return simulated


def check_cube_operands(
    call: Call, dst: Operand, sources: Sequence[Operand], **boundaries: int
) -> bool:
    """As `check_operands`, with the cube's coarser boundaries, or those given by role."""
    for role, tensor, *_ in (*sources, dst):
        boundary = boundaries.get(role, CUBE_ALIGNMENT_BYTES.get(tensor.buffer))
        check_alignment(call, role, tensor, boundary)
    return check_operands(call, dst, sources)


def check_work(call: Call, moves: Sequence[Move]) -> None:
    """With small strides, any amount of work can stay within bounds."""
    work_bytes = sum(move.repeats * move.operands[0].pattern.row_bytes for move in moves)
    if work_bytes > (limit := moves[0].dst.tensor.allocation.limit):
        raise ExplorerError(
            f"{call.name} would go over {work_bytes:,} bytes, and the limit is {limit:,}."
        )


def alias(first: Tensor, second: Tensor) -> bool:
    """Whether two tensors share bytes. If not, any overlap comes from an overrun of one."""
    same_place = first.allocation.place == second.allocation.place
    return same_place and first.address < second.end and second.address < first.end


def check_apart(call: Call, dst: Operand, source: Operand) -> None:
    """No byte may be both read and written."""
    both = shared(dst.pattern, source.pattern) if alias(dst.tensor, source.tensor) else None
    if both:
        message = (
            f"{call.name} writes {dst.tensor} over its own input {source.tensor}: they overlap in "
            f"{dst.tensor.buffer} bytes {range_text(*both.span)}."
        )
        hint = f"Give {dst.role} bytes of its own, apart from all that {source.role} supplies."
        call.report("error", "overlap", message, hint, dst.tensor, both)


def check_written_once(call: Call, dst: Operand, hint: str) -> bool:
    """Warn if the instruction overwrites its own output. True if it does not."""
    twice = revisited(dst.pattern)
    if twice:
        message = (
            f"{call.name} writes some blocks of {dst.tensor} more than once, within bytes "
            f"{range_text(*twice.span)}. Only the last value stays."
        )
        call.report("warning", "overlap", message, hint, dst.tensor, twice)
    return not twice
