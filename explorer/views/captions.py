"""The sentence under each step, with its arithmetic filled in."""

from collections import Counter
from collections.abc import Sequence

from explorer.engine.allocator import ceil_div
from explorer.engine.memory import Data
from explorer.engine.moves import Operand
from explorer.engine.order import Sync
from explorer.engine.pattern import Offsets, pieces
from explorer.engine.tensor import Allocation, Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.messages import Message, sentences, tr, tr_noop, tr_plural
from explorer.render.values import elements, summary
from explorer.text import counted, listed, range_text, slice_bounds
from explorer.trace.findings import Finding
from explorer.trace.lifetimes import neighbour_at
from explorer.trace.plan import Loop
from explorer.trace.record import Instruction
from explorer.views.timeline import Iteration

MAX_TENSORS_NAMED = 4
STOPPING_CODES = ("crash", "timeout")  # these end a run even with strict=False

# By the atomic mode of the instruction's stores.
_INSTRUCTION_CAPTIONS = {
    "": tr_noop("{name}, on pipe {pipe}, reads {read} and writes {written}."),
    "add": tr_noop("{name}, on pipe {pipe}, reads {read} and adds them atomically to {written}."),
    "max": tr_noop("{name}, on pipe {pipe}, reads {read} and keeps the maximum in {written}."),
    "min": tr_noop("{name}, on pipe {pipe}, reads {read} and keeps the minimum in {written}."),
}
# By what one round of the instruction's outer loop is. `action` says what the step does.
_BLOCK_CAPTIONS = {
    Loop.REPEAT: tr_noop("Repeat {number}, block {block}: {action}."),
    Loop.BURST: tr_noop("Burst {number}, block {block}: {action}."),
    Loop.ROW: tr_noop("Row {number}, block {block}: {action}."),
    None: tr_noop("{name}: {action}."),
}
_REPEAT_CAPTIONS = {
    Loop.REPEAT: tr_noop("Repeat {number} reads {read}, and writes {written}."),
    Loop.BURST: tr_noop("Burst {number} reads {read}, and writes {written}."),
    Loop.ROW: tr_noop("Row {number} reads {read}, and writes {written}."),
    None: tr_noop("{name} reads {read}, and writes {written}."),
}


def with_purpose(purpose: str, caption: str) -> str:
    return str(tr("{purpose}. {caption}", purpose=purpose, caption=caption) if purpose else caption)


def block_caption(
    instruction: Instruction,
    iteration: Iteration,
    block: int,
    written: Offsets,
    read: Sequence[tuple[Offsets, Data]],
    live: Sequence[Allocation],
    action: str = "",
) -> str:
    """`written` has the addresses written; `read` has each source's addresses and bytes.

    `action` says what the step does, in place of its operation's phrase.
    """
    move = iteration.move
    sources = [
        _source_text(source, iteration, addresses, data, block)
        for source, (addresses, data) in zip(move.sources, read, strict=True)
    ]
    place = tr(
        "{place}, bytes {addresses}",
        place=_block_place(move.dst, iteration, written, block),
        addresses=range_text(int(written[0]), int(written[-1]) + 1),
    )
    action = action or move.describe(sources, place, len(written) // move.dst.tensor.dtype.itemsize)
    caption = Message(
        _BLOCK_CAPTIONS[instruction.loop],
        {"name": instruction.name, "number": iteration.repeat, "block": block, "action": action},
    )
    touched = zip(move.operands, [*(addresses for addresses, _ in read), written], strict=True)
    overruns = [_overrun_text(operand.tensor, addresses, live) for operand, addresses in touched]
    return sentences(caption, next(filter(None, overruns[::-1]), ""))


def _overrun_text(tensor: Tensor, addresses: Offsets, live: Sequence[Allocation]) -> str:
    """Whose bytes they are, if they are past the end of the tensor and in another."""
    if not len(addresses) or not (
        neighbour := neighbour_at(tensor.allocation, int(addresses[-1]), live)
    ):
        return ""
    start = max(int(addresses[0]), neighbour.address, tensor.allocation.end)
    if neighbour.dtype.itemsize == tensor.dtype.itemsize:
        there = slice_text(neighbour.tensor(tensor.memory), start, int(addresses[-1]) + 1)
    else:  # Its indices would seem to count the elements that are being moved.
        there = tr(
            "bytes {first:,} to {last:,} of {tensor}",
            first=start - neighbour.address,
            last=int(addresses[-1]) - neighbour.address,
            tensor=neighbour.name,
        )
    return tr("That is past the end of {tensor}, in {there}.", tensor=tensor.name, there=there)


def _source_text(
    source: Operand, iteration: Iteration, addresses: Offsets, data: Data, block: int
) -> str:
    """A strided source is named by its block's arithmetic, and any other by its values."""
    if not len(addresses):
        return tr("no element of {tensor}", tensor=source.tensor)
    start, end = int(addresses[0]), int(addresses[-1]) + 1
    count = counted(len(addresses) // source.tensor.dtype.itemsize, "element")
    if source.lane_bits or source.has_indices:
        return slice_text(source.tensor, start, end)
    if not source.block_stride_name:
        values = summary(elements(data, source.tensor.dtype))
        if end - start > len(addresses):
            return tr(
                "{amount} of {tensor} ({values})", amount=count, tensor=source.tensor, values=values
            )
        return f"{slice_text(source.tensor, start, end)} = {values}"
    if source.pattern.bursts == iteration.move.dst.pattern.bursts:
        return f"({_block_place(source, iteration, addresses, block)})"
    if end - start == len(addresses):
        return slice_text(source.tensor, start, end)
    return tr("{amount} of {tensor}", amount=count, tensor=source.tensor)


def _block_place(operand: Operand, iteration: Iteration, addresses: Offsets, block: int) -> str:
    """'dst block 1×16 + 2×2 = 20', with as much of the sum as applies."""
    tensor, pattern = operand.tensor, operand.pattern
    start, end = int(addresses[0]), int(addresses[-1]) + 1
    on_blocks = not (
        pattern.repeat_stride % BLOCK_BYTES or (pattern.base - tensor.address) % BLOCK_BYTES
    )
    if pattern.width < BLOCK_BYTES or operand.lane_bits or not on_blocks:
        return slice_text(tensor, start, end)
    number = (start - tensor.address) // BLOCK_BYTES
    repeat_stride = pattern.repeat_stride // BLOCK_BYTES
    block_stride = pattern.burst_stride // BLOCK_BYTES if operand.block_stride_name else 1
    plain = not operand.block_stride_name and pattern.repeats == 1
    if plain or number != iteration.repeat * repeat_stride + block * block_stride:
        return tr("{tensor} block {number}", tensor=tensor, number=number)
    within = f"{block}×{block_stride}" if operand.block_stride_name else f"{block}"
    arithmetic = f"{iteration.repeat}×{repeat_stride} + {within} = {number}"
    return tr("{tensor} block {number}", tensor=tensor, number=arithmetic)


def slice_text(tensor: Tensor, start: int, end: int) -> str:
    """'src[10]' or 'x[0:16]', counted from the start of the whole tensor."""
    size, origin = tensor.dtype.itemsize, tensor.allocation.address
    first, stop = (start - origin) // size, ceil_div(end - origin, size)
    return f"{tensor.name}[{slice_bounds(first, stop)}]"


def repeat_caption(instruction: Instruction, iterations: Sequence[Iteration]) -> str:
    def covered(written: bool) -> str:
        # Of several moves on one operand, the longest stands for all.
        by_length = sorted(iterations, key=lambda iteration: len(iteration.blocks))
        texts = {
            operand.role: _repeat_text(operand, iteration)
            for iteration in by_length
            for operand in ((iteration.move.dst,) if written else iteration.move.sources)
        }
        return listed(texts.values()) if texts else tr("nothing")

    subject = {"name": instruction.name, "number": iterations[0].repeat}
    operands = {"read": covered(written=False), "written": covered(written=True)}
    return Message(_REPEAT_CAPTIONS[instruction.loop], subject | operands)


def _repeat_text(operand: Operand, iteration: Iteration) -> str:
    tensor, pattern = operand.tensor, operand.pattern.only(iteration.local_repeat)
    first, misfit = divmod(pattern.base - tensor.address, BLOCK_BYTES)
    if not operand.block_stride_name or misfit:
        return slice_text(tensor, pattern.base, pattern.end)
    blocks = counted(len(set(pieces(pattern).block.tolist())), "block")
    stride = pattern.repeat_stride // BLOCK_BYTES
    start = (
        f"{iteration.repeat}×{stride} = {first}"
        if first == iteration.repeat * stride
        else str(first)
    )
    return tr(
        "{blocks} of {tensor} from block {start} in steps of {stride}",
        blocks=blocks,
        tensor=tensor,
        start=start,
        stride=pattern.burst_stride // BLOCK_BYTES,
    )


def instruction_caption(instruction: Instruction, findings: Sequence[Finding]) -> str:
    if instruction.plan.caption:
        return instruction.plan.caption
    if instruction.sync:
        return _sync_caption(instruction.sync)
    if instruction.moves:
        return Message(
            _INSTRUCTION_CAPTIONS[instruction.plan.atomic],
            {
                "name": instruction.name,
                "pipe": instruction.pipe,
                "read": _amounts(instruction, "read"),
                "written": _amounts(instruction, "write"),
            },
        )
    if any(f.severity == "error" and f.instruction is not None for f in findings):
        return tr("{call} moves no bytes: see the error below.", call=instruction)
    return tr("{call} moves no bytes.", call=instruction)


def _sync_caption(sync: Sync) -> str:
    if sync.kind == "set":
        return tr(
            "A flag for {target} goes up once {source} has finished all that came before.",
            source=sync.source,
            target=sync.target,
        )
    if sync.kind == "wait":
        return tr(
            "{target} waits here until the flag from {source} is up, and lowers it.",
            source=sync.source,
            target=sync.target,
        )
    if sync.source == "ALL":
        return tr("All that came before on every pipe finishes before anything more starts there.")
    return tr(
        "All that came before on {pipe} finishes before anything more starts there.",
        pipe=sync.source,
    )


def _amounts(instruction: Instruction, kind: str) -> str:
    """'32 bytes of src in UB', for each tensor that is read, or written."""
    tally: Counter[tuple[str, str]] = Counter()
    for _, operand, _ in instruction.accesses(kind=kind):
        tally[str(operand.tensor), operand.tensor.buffer] += operand.pattern.nbytes
    parts = [
        tr("{size} of {tensor} in {buffer}", size=counted(size, "byte"), tensor=name, buffer=buffer)
        for (name, buffer), size in tally.items()
    ]
    return listed(parts) if parts else tr("nothing")


def ends_the_run(finding: Finding) -> bool:
    return finding.refused or finding.code in (*STOPPING_CODES, "deadlock")


def explains_the_end(finding: Finding) -> bool:
    """Whether the last step is better described by this finding than by how much has run."""
    return bool(finding.call) or finding.unsimulated or finding.code in STOPPING_CODES


def fault_caption(finding: Finding) -> str:
    """For the step of a finding that belongs to no instruction."""
    assert finding.line
    where = {"line": finding.line.number, "call": finding.call}
    if finding.unsimulated:
        return Message(tr_noop("Line {line} is not simulated, and so changes nothing here."), where)
    if finding.code in STOPPING_CODES:
        return Message(tr_noop("The run ends at line {line}, as described below."), where)
    if finding.call:
        return Message(tr_noop("{call}, on line {line}, is refused, and changes nothing."), where)
    if finding.severity == "error":
        return Message(tr_noop("Line {line} has an error, described below."), where)
    return Message(tr_noop("Line {line} has a warning, described below."), where)


def closing_caption(ran: int, allocated: Sequence[Allocation], findings: Sequence[Finding]) -> str:
    """For the step after the last instruction."""
    names = [
        tr("{tensor} in {buffer}", tensor=each.name, buffer=each.place[0])
        for each in allocated[:MAX_TENSORS_NAMED]
    ]
    if (rest := len(allocated) - len(names)) > 0:
        names.append(tr("{count:,} more", count=rest))
    has_error = any(finding.severity == "error" for finding in findings)
    return sentences(
        tr_plural("{count:,} instruction has run.", "{count:,} instructions have run.", ran)
        if ran
        else tr("No instruction has run."),
        tr("The program allocates {tensors}.", tensors=listed(names)) if names else "",
        tr("An error follows, described below.") if has_error else "",
    )
