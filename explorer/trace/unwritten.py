"""The finding for bytes that hold no real value, once they reach a result."""

import numpy as np

from explorer.engine.memory import WRITTEN, Memory
from explorer.engine.moves import Operand
from explorer.engine.overlap import Runs, merged
from explorer.text import counted
from explorer.trace.findings import Finding
from explorer.trace.origin import Origin


def unreal_bytes(dst: Operand, memory: Memory) -> Runs | None:
    """The bytes that a move has just written without a real value in them."""
    pattern, store = dst.pattern, memory[dst.tensor.allocation.place]
    if store.just_wrote_real(pattern):
        return None
    validity = store.read(pattern).validity
    if validity.min() == WRITTEN:
        return None
    unreal = (validity != WRITTEN).reshape(pattern.repeats, pattern.bursts, pattern.width)
    repeats, bursts, offsets = np.nonzero(np.diff(unreal, prepend=False, append=False))
    addresses = pattern.base + repeats * pattern.repeat_stride + bursts * pattern.burst_stride
    addresses += offsets
    return merged(addresses[::2], addresses[1::2])


def unwritten_finding(dst: Operand, unreal: Runs, origin: Origin) -> Finding:
    """`origin` is that of the first element at fault."""
    chain, tensor = origin.chain(), dst.tensor
    leaf, steps = chain[-1], [link.instruction for link in chain[:-1] if link.instruction]
    if tensor.buffer == "GM":
        effect = (
            f"{steps[0].name} sends {counted(unreal.nbytes, 'byte')} with no real value to "
            f"{tensor.name} in GM. The first element, {origin.element()}, comes from"
        )
    else:
        effect = f"{steps[0].name} returns no real value. It comes from"
    reader = f"{steps[-1].name} reads it on line {steps[-1].line.number}"
    offset = leaf.address - leaf.allocation.address
    if leaf.instruction:
        cause = (
            f"{leaf.element()}, which is padding that {leaf.instruction.name} added on line "
            f"{leaf.instruction.line.number}; {reader}."
        )
        hint = (
            "DataCopyPad fills every burst out to a whole block. Copy the values as one burst, "
            "or keep the padding out with a mask or count."
        )
    else:
        cause = f"{leaf.element()} (byte {offset:,} of {leaf.name}), which nothing wrote; {reader}."
        hint = (
            f"Write {leaf.element()} first, perhaps by rounding a count or repeatTime up, or keep "
            "it out with a mask or count."
        )
    start, end = unreal.span
    return Finding(
        *("uninitialized", "warning", f"{effect} {cause}", hint),
        *(tensor.buffer, start, end - start),
        runs=unreal,
        other=(leaf.instruction or steps[-1]).index,
    )
