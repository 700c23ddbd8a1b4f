"""Rules on where operands lie. Each adds a check to a plan, which is made on a call's tensors."""

from collections.abc import Sequence
from functools import partial

from explorer.engine.allocator import ceil_div
from explorer.engine.limits import MAX_OVERRUN_BYTES
from explorer.engine.moves import Operand
from explorer.engine.overlap import revisited, shared
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.hardware.buffers import CUBE_ALIGNMENT_BYTES
from explorer.instructions.checked_plan import Check, CheckedPlan, PlacedCall
from explorer.messages import Message, tr, tr_noop
from explorer.text import address_text, counted, range_text, size_text

TMP = "sharedTmpBuffer"  # the role of a temporary buffer, which an instruction writes
ENLARGE = tr_noop("Give {tensor} at least {amount}.")


def require_alignment(plan: CheckedPlan, role: str, boundary: int | None = None) -> None:
    """An on-chip operand starts on its buffer's boundary; a GM one on an element."""
    operand = plan.operands[role]
    boundary = boundary or plan.arch.alignment(operand.buffer) or operand.dtype.itemsize
    plan.need(role, boundary=boundary)
    plan.checks.append(partial(_check_alignment, role=role, boundary=boundary))


def _check_alignment(call: PlacedCall, role: str, boundary: int) -> None:
    tensor = call.tensors[role]
    if tensor.address % boundary == 0:
        return
    if tensor.allocation.address % (call.plan.arch.alignment(tensor.buffer) or 1):
        return  # The allocation itself is misplaced, and has had its finding.
    size, offset_bytes = tensor.dtype.itemsize, tensor.address - tensor.allocation.address
    below = max((offset_bytes - tensor.address % boundary) // size, 0)
    step = max(boundary // size, 1)
    message = tr(
        "{name}'s {role} starts at element offset {offset:,} of {tensor} (byte offset "
        "{offset_bytes:,}, {buffer} address {address}), but it must start on a multiple of "
        "{boundary} bytes.",
        name=call.name,
        role=role,
        offset=tensor.offset,
        tensor=tensor.name,
        offset_bytes=offset_bytes,
        buffer=tensor.buffer,
        address=address_text(tensor.address),
        boundary=boundary,
    )
    hint = tr(
        "Use an offset that is a multiple of {amount}, such as {below:,} or {above:,}.",
        amount=counted(step, "element"),
        below=below,
        above=below + step,
    )
    if offset_bytes % boundary == 0:
        hint = tr(
            "Place {tensor} at a multiple of {boundary}, or leave the address to alloc.",
            tensor=tensor.name,
            boundary=boundary,
        )
    call.report("error", "alignment", message, hint, role, (tensor.address, tensor.address + size))


def require_bounds(plan: CheckedPlan, role: str, nbytes: int, hint_id: str = ENLARGE) -> None:
    """An operand has not been freed, and has `nbytes` from its start."""
    plan.need(role, nbytes=nbytes)
    plan.checks.append(partial(_check_bounds, role=role, nbytes=nbytes, hint_id=hint_id))


def _check_bounds(call: PlacedCall, role: str, nbytes: int, hint_id: str) -> None:
    tensor, end = call.tensors[role], call.bases[role] + nbytes
    if tensor.allocation.freed_on_line is not None:
        _report_freed(call, role)
    elif end > tensor.end:
        _report_overrun(call, role, end, hint_id)
    if end > tensor.allocation.limit:
        call.is_simulated = False
        message = tr(
            "{name} reaches byte {end:,} of {buffer}, more than {overrun} past its end, so the "
            "call is not simulated.",
            name=call.name,
            end=end,
            buffer=tensor.buffer,
            overrun=size_text(MAX_OVERRUN_BYTES),
        )
        hint = tr("Smaller strides or counts will show the damage.")
        call.report("note", "bounds", message, hint, about=tensor.buffer)


def _report_freed(call: PlacedCall, role: str) -> None:
    tensor = call.tensors[role]
    message_id = tr_noop("{name} reads its {role}, {tensor}, which was freed on line {line}.")
    if role == "dst":
        message_id = tr_noop("{name} writes its {role}, {tensor}, which was freed on line {line}.")
    holes = {"name": call.name, "role": role, "tensor": tensor}
    message = Message(message_id, holes | {"line": tensor.allocation.freed_on_line})
    call.report("error", "bounds", message, tr("Free a tensor only after its last use."), role)


def _report_overrun(call: PlacedCall, role: str, end: int, hint_id: str) -> None:
    message_id = tr_noop(
        "{name} reads {excess} past the end of {tensor}: it needs {amount} ({needed_bytes:,} "
        "bytes), and {tensor} has {size:,} ({nbytes:,} bytes)."
    )
    if role in ("dst", TMP):
        message_id = tr_noop(
            "{name} writes {excess} past the end of {tensor}: it needs {amount} ({needed_bytes:,} "
            "bytes), and {tensor} has {size:,} ({nbytes:,} bytes)."
        )
    tensor = call.tensors[role]
    needed_bytes = end - tensor.address
    need = {
        "tensor": tensor,
        "amount": counted(ceil_div(needed_bytes, tensor.dtype.itemsize), "element"),
    }
    holes = {"name": call.name, "excess": counted(end - tensor.end, "byte")}
    sizes = {"needed_bytes": needed_bytes, "size": tensor.size, "nbytes": tensor.nbytes}
    message = Message(message_id, {**holes, **need, **sizes})
    index = len(call.findings)
    call.report("error", "bounds", message, Message(hint_id, need), role, (tensor.end, end))
    if index < len(call.findings):
        call.overruns[index] = role


def require_operands(
    plan: CheckedPlan, operands: Sequence[Operand], hint_id: str = ENLARGE
) -> None:
    """Every operand is aligned, and holds its pattern."""
    for operand in operands:
        require_alignment(plan, operand.role)
        require_bounds(plan, operand.role, operand.pattern.end, hint_id)


def require_cube_operands(
    plan: CheckedPlan, operands: Sequence[Operand], **boundaries: int
) -> None:
    """As `require_operands`, with the cube's coarser boundaries, or those given by role."""
    for role, tensor, *_ in operands:
        require_alignment(plan, role, boundaries.get(role, CUBE_ALIGNMENT_BYTES.get(tensor.buffer)))
    require_operands(plan, operands)


def check_if_simulated(plan: CheckedPlan, check: Check) -> None:
    """Add a check that goes over the bytes, and so must come after those on bounds.

    It may depend only on how the operands overlap: a call that passes it vouches for the rest.
    """
    plan.checks.append(lambda call: check(call) if call.is_simulated else None)


def limit_work(plan: CheckedPlan) -> None:
    """With small strides, any amount of work can stay within bounds."""
    work_bytes = sum(move.repeats * move.operands[0].pattern.row_bytes for move in plan.moves)

    def check(call: PlacedCall) -> None:
        if work_bytes > (limit := call.tensors["dst"].allocation.limit):
            raise ExplorerError(
                tr(
                    "{name} would go over {work_bytes:,} bytes, and the limit is {limit:,}.",
                    name=plan.name,
                    work_bytes=work_bytes,
                    limit=limit,
                )
            )

    if work_bytes > MAX_OVERRUN_BYTES:
        plan.is_always_checked = True
        check_if_simulated(plan, check)


def alias(first: Tensor, second: Tensor) -> bool:
    """Whether two tensors share bytes. If not, any overlap comes from an overrun of one."""
    same_place = first.allocation.place == second.allocation.place
    return same_place and first.address < second.end and second.address < first.end


def are_apart(call: PlacedCall, dst: Operand, source: Operand) -> bool:
    """No byte may be both read and written."""
    both = shared(dst.pattern, source.pattern) if alias(dst.tensor, source.tensor) else None
    if both:
        message = tr(
            "{name} writes {dst} over its own input {source}: they overlap in {buffer} bytes "
            "{span}.",
            name=call.name,
            dst=dst.tensor,
            source=source.tensor,
            buffer=dst.tensor.buffer,
            span=range_text(*both.span),
        )
        hint = tr(
            "Give {dst} bytes of its own, apart from all that {source} supplies.",
            dst=dst.role,
            source=source.role,
        )
        call.report("error", "overlap", message, hint, dst.role, both)
    return not both


def is_written_once(call: PlacedCall, dst: Operand, hint: str) -> bool:
    """Warn if the instruction overwrites its own output."""
    twice = revisited(dst.pattern)
    if twice:
        message = tr(
            "{name} writes some blocks of {dst} more than once, within bytes {span}. Only the last "
            "value stays.",
            name=call.name,
            dst=dst.tensor,
            span=range_text(*twice.span),
        )
        call.report("warning", "overlap", message, hint, dst.role, twice)
    return not twice


def require_written_once(plan: CheckedPlan, hint: str) -> None:
    def check(call: PlacedCall) -> None:
        is_written_once(call, call.moves[0].dst, hint)

    check_if_simulated(plan, check)
