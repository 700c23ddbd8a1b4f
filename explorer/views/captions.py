"""The sentence under each step, with its arithmetic filled in."""

from collections import Counter
from collections.abc import Sequence

from explorer.engine.memory import Data
from explorer.engine.moves import Operand
from explorer.engine.pattern import Offsets, pieces
from explorer.engine.tensor import Allocation, Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.render.values import elements, summary
from explorer.text import counted, listed, range_text
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction
from explorer.views.timeline import Turn

_SYNC_SENTENCES = {
    "set": "A flag for {target} goes up once {source} has finished all that came before.",
    "wait": "{target} waits here until the flag from {source} is up, and lowers it.",
    "barrier": "All that came before on {source} finishes before anything more starts there.",
}


def block_caption(
    instruction: Instruction,
    turn: Turn,
    block: int,
    written: Offsets,
    read: Sequence[tuple[Offsets, Data]],
) -> str:
    """`written` has the addresses written; `read` has each source's addresses and bytes."""
    move = turn.move
    sources = [
        _source_text(source, turn, addresses, data, block)
        for source, (addresses, data) in zip(move.sources, read, strict=True)
    ]
    place = _block_place(move.dst, turn, written, block)
    sentence = move.describe(
        sources,
        place=f"{place}, bytes {range_text(int(written[0]), int(written[-1]) + 1)}",
        count=len(written) // move.dst.tensor.dtype.itemsize,
    )
    round_name = instruction.loop and instruction.loop.name.capitalize()
    heading = f"{round_name} {turn.repeat}, block {block}" if round_name else instruction.name
    return f"{heading}: {sentence}."


def _source_text(source: Operand, turn: Turn, addresses: Offsets, data: Data, block: int) -> str:
    """A strided source is named by its block's arithmetic, and any other by its values."""
    start, end = int(addresses[0]), int(addresses[-1]) + 1
    count = counted(len(addresses) // source.tensor.dtype.itemsize, "element")
    if not source.block_stride_name:
        values = summary(elements(data, source.tensor.dtype))
        if end - start > len(addresses):
            return f"{count} of {source.tensor} ({values})"
        return f"{slice_text(source.tensor, start, end)} = {values}"
    if source.pattern.bursts == turn.move.dst.pattern.bursts:
        return f"({_block_place(source, turn, addresses, block)})"
    if end - start == len(addresses):
        return slice_text(source.tensor, start, end)
    return f"{count} of {source.tensor}"


def _block_place(operand: Operand, turn: Turn, addresses: Offsets, block: int) -> str:
    """'dst block 1×16 + 2×2 = 20', with as much of the sum as applies."""
    tensor, pattern = operand.tensor, operand.pattern
    start, end = int(addresses[0]), int(addresses[-1]) + 1
    on_blocks = not (
        pattern.repeat_stride % BLOCK_BYTES or (pattern.base - tensor.address) % BLOCK_BYTES
    )
    if pattern.width < BLOCK_BYTES or not on_blocks:
        return slice_text(tensor, start, end)
    number = (start - tensor.address) // BLOCK_BYTES
    repeat_stride = pattern.repeat_stride // BLOCK_BYTES
    block_stride = pattern.burst_stride // BLOCK_BYTES if operand.block_stride_name else 1
    plain = not operand.block_stride_name and pattern.repeats == 1
    if plain or number != turn.repeat * repeat_stride + block * block_stride:
        return f"{tensor} block {number}"
    within = f"{block}×{block_stride}" if operand.block_stride_name else f"{block}"
    return f"{tensor} block {turn.repeat}×{repeat_stride} + {within} = {number}"


def slice_text(tensor: Tensor, start: int, end: int) -> str:
    """'src[10]' or 'x[0:16]', counted from the start of the whole tensor."""
    size, origin = tensor.dtype.itemsize, tensor.allocation.address
    first, stop = (start - origin) // size, -((origin - end) // size)
    return f"{tensor.name}[{first}]" if stop - first == 1 else f"{tensor.name}[{first}:{stop}]"


def repeat_caption(instruction: Instruction, turns: Sequence[Turn]) -> str:
    def covered(written: bool) -> str:
        # Of several moves on one operand, the longest stands for all.
        by_length = sorted(turns, key=lambda turn: len(turn.blocks))
        texts = {
            operand.role: _repeat_text(operand, turn)
            for turn in by_length
            for operand in ((turn.move.dst,) if written else turn.move.sources)
        }
        return listed(texts.values()) if texts else "nothing"

    round_name = instruction.loop and instruction.loop.name.capitalize()
    subject = f"{round_name} {turns[0].repeat}" if round_name else instruction.name
    return f"{subject} reads {covered(False)}, and writes {covered(True)}."


def _repeat_text(operand: Operand, turn: Turn) -> str:
    tensor, pattern = operand.tensor, operand.pattern.only(turn.local_repeat)
    first, misfit = divmod(pattern.base - tensor.address, BLOCK_BYTES)
    if not operand.block_stride_name or misfit:
        return slice_text(tensor, pattern.base, pattern.end)
    blocks = counted(len(set(pieces(pattern).block.tolist())), "block")
    stride = pattern.repeat_stride // BLOCK_BYTES
    start = f"{turn.repeat}×{stride} = {first}" if first == turn.repeat * stride else str(first)
    return f"{blocks} of {tensor} from block {start} in steps of {pattern.burst_stride // 32}"


def instruction_caption(instruction: Instruction, findings: Sequence[Finding]) -> str:
    if sync := instruction.sync:
        source = "every pipe" if sync.source == "ALL" else sync.source
        return _SYNC_SENTENCES[sync.kind].format(source=source, target=sync.target)
    if not instruction.moves:
        faulty = any(f.severity == "error" and f.instruction is not None for f in findings)
        return f"{instruction} moves no bytes{': see the error below' if faulty else ''}."
    read: Counter[str] = Counter()
    written: Counter[str] = Counter()
    for _, operand, kind in instruction.accesses():
        tally = written if kind == "write" else read
        tally[f"{operand.tensor} in {operand.tensor.buffer}"] += operand.pattern.nbytes

    def amounts(tally: Counter[str]) -> str:
        parts = [f"{counted(nbytes, 'byte')} of {name}" for name, nbytes in tally.items()]
        return listed(parts) if parts else "nothing"

    return (
        f"{instruction.name}, on pipe {instruction.pipe}, reads {amounts(read)} and writes "
        f"{amounts(written)}."
    )


def closing_caption(ran: int, born: Sequence[Allocation], findings: Sequence[Finding]) -> str:
    """For the step after the last instruction."""
    names = [f"{each.name} in {each.place[0]}" for each in born[:4]]
    names += [f"{len(born) - 4:,} more"] if len(born) > 4 else []
    parts = [f"After {counted(ran, 'instruction')}" if ran else "No instruction has run"]
    parts += [f"the program allocates {listed(names)}"] if names else []
    if any(finding.severity == "error" for finding in findings):
        parts.append("an error follows, described below")
    return "; ".join(parts).replace("; ", ", " if ran else "; ", 1) + "."
