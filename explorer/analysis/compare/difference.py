"""Whether two runs give the same output, and where they first part."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from explorer.analysis.compare.usage import live
from explorer.engine.dtypes import Array
from explorer.engine.memory import WRITTEN, Memory
from explorer.engine.operations import element_validity
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Allocation, Tensor
from explorer.text import counted, listed
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace

Key = tuple[str, int]  # a tensor's name, and how many earlier ones have that name


class Agreement(NamedTuple):
    """`same` is None where there is nothing to compare."""

    same: bool | None
    text: str


class Divergence(NamedTuple):
    """The index of the first instruction at which two runs part, and how they do."""

    instruction: int
    text: str


def agreement(trace: Trace, baseline: Trace, label: str) -> Agreement:
    """The outputs are the tensors written in GM or, if there are none, those written on the chip.
    They are matched by name, and compared bit for bit."""
    for in_gm in (True, False):
        ours, theirs = _tensors(trace, in_gm), _tensors(baseline, in_gm)
        our_outputs, their_outputs = _written(trace, ours), _written(baseline, theirs)
        if outputs := list(dict.fromkeys(our_outputs + their_outputs)):
            break
    pairs = [(ours[key], theirs[key]) for key in outputs if key in ours and key in theirs]
    unmatched = [key[0] for key in outputs if key not in ours or key not in theirs]
    if not pairs and len(our_outputs) == len(their_outputs) == 1:
        pairs, unmatched = [(ours[our_outputs[0]], theirs[their_outputs[0]])], []
    if not pairs:
        return Agreement(None, f"It has no output in common with {label}.")
    for pair in pairs:
        if text := _difference(*pair, label):
            return Agreement(False, text)
    names = _some_of(dict.fromkeys(tensor.name for tensor, _ in pairs))
    rest = f" Only one of them has {_some_of(unmatched)}." if unmatched else ""
    return Agreement(True, f"It agrees with {label} on every bit of {names}.{rest}")


def _some_of(words: Iterable[str]) -> str:
    names = list(words)
    return listed(names if len(names) < 5 else [*names[:3], f"{len(names) - 3:,} more"])


def _tensors(trace: Trace, in_gm: bool) -> dict[Key, Allocation]:
    seen = Counter[str]()
    tensors = {}
    for each in live(trace.lifetimes):
        if (each.place[0] == "GM") == in_gm and each.end <= each.limit:
            tensors[each.name, seen[each.name]] = each
            seen[each.name] += 1
    return tensors


def _written(trace: Trace, tensors: dict[Key, Allocation]) -> list[Key]:
    # A queue lends a copy of its allocation, so they are told apart by where they lie.
    written = {
        (target.place, target.address, target.name)
        for instruction in trace.instructions
        for target in (move.dst.tensor.allocation for move in instruction.moves)
    }
    return [key for key, a in tensors.items() if (a.place, a.address, a.name) in written]


def _difference(ours: Allocation, theirs: Allocation, label: str) -> str:
    if (ours.dtype, ours.nbytes) != (theirs.dtype, theirs.nbytes):
        return f"{ours.name} is {_form(ours)}, but {_form(theirs)} in {label}."
    (values, real), (other_values, other_real) = _elements(ours), _elements(theirs)
    bits = f"u{ours.dtype.itemsize}"
    differs = (real != other_real) | (real & (values.view(bits) != other_values.view(bits)))
    if not differs.any():
        return ""
    first = int(differs.argmax())
    here, there = (
        str(each[first]) if is_real[first] else "unwritten"
        for each, is_real in ((values, real), (other_values, other_real))
    )
    return (
        f"{ours.name} differs in {np.count_nonzero(differs):,} of "
        f"{counted(len(values), 'element')}. The first is {ours.name}[{first}]: {here} here, and "
        f"{there} in {label}."
    )


def _form(tensor: Allocation) -> str:
    return f"{tensor.nbytes // tensor.dtype.itemsize:,} × {tensor.dtype.name}"


def _elements(tensor: Allocation) -> tuple[Array, Array]:
    """Its values, and whether each is real. An unwritten 0 is not the same as a written one."""
    values, validity = tensor.memory[tensor.place].span(tensor.address, tensor.end)
    lowest = element_validity(validity[None], tensor.dtype.itemsize)[0]
    return values.view(tensor.dtype), lowest == WRITTEN


def divergence(trace: Trace, baseline: Trace, label: str, by_value: bool) -> Divergence | None:
    """The first call that differs. With `by_value`, a same call that writes other bytes counts."""
    replays = (trace.replay(), baseline.replay())
    for index, (ours, theirs) in enumerate(zip_longest(trace.instructions, baseline.instructions)):
        if ours is None:
            return Divergence(index, f"It ends where {label} goes on to {_call(theirs)}.")
        if theirs is None:
            return Divergence(index, f"It goes on to {_call(ours)} where {label} ends.")
        if (ours.core, str(ours)) != (theirs.core, str(theirs)):
            how = f"{_call(ours)} here, {_call(theirs)} in {label}"
            return Divergence(index, f"They part at instruction {index}: {how}.")
        if by_value:
            for replay in replays:
                replay.seek(index)
                replay.advance()
            if _wrote_differently((ours, theirs), [replay.memory for replay in replays]):
                how = f"{_call(ours)} writes other bytes in {label}"
                return Divergence(index, f"They part at instruction {index}: {how}.")
    return None


def _call(instruction: Instruction) -> str:
    return f"{instruction}{f' on core {instruction.core}' if instruction.core else ''}"


def _wrote_differently(pair: tuple[Instruction, Instruction], memories: list[Memory]) -> bool:
    """Whether the two destinations differ anywhere that either instruction wrote."""
    if any("dst" not in instruction.params for instruction in pair):
        return False
    targets: list[Tensor] = [instruction.params["dst"] for instruction in pair]
    for pattern in (each for instruction in pair for each in _written_within_dst(instruction)):
        ours, theirs = (
            memory[dst.allocation.place].read(pattern._replace(base=dst.address + pattern.base))
            for dst, memory in zip(targets, memories, strict=True)
        )
        real = ours.validity == WRITTEN
        differs = (real != (theirs.validity == WRITTEN)) | (real & (ours.values != theirs.values))
        if (differs & pattern.selected()).any():
            return True
    return False


def _written_within_dst(instruction: Instruction) -> Iterator[Pattern]:
    """Counted from the start of dst, since two runs may have placed it differently."""
    dst = instruction.params["dst"]
    for written in (move.dst for move in instruction.moves):
        if written.tensor.allocation is dst.allocation:
            yield written.pattern._replace(base=written.pattern.base - dst.address)
