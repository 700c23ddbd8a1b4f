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
from explorer.messages import sentences, tr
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
        return Agreement(None, tr("It has no output in common with {label}.", label=label))
    for pair in pairs:
        if text := _difference(
            pair[0].tensor(trace.memory), pair[1].tensor(baseline.memory), label
        ):
            return Agreement(False, text)
    names = _some_of(dict.fromkeys(tensor.name for tensor, _ in pairs))
    agrees = tr("It agrees with {label} on every bit of {names}.", label=label, names=names)
    rest = tr("Only one of them has {names}.", names=_some_of(unmatched)) if unmatched else ""
    return Agreement(True, sentences(agrees, rest))


def _some_of(words: Iterable[str]) -> str:
    names = list(words)
    return listed(
        names if len(names) < 5 else [*names[:3], tr("{count:,} more", count=len(names) - 3)]
    )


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


def _difference(ours: Tensor, theirs: Tensor, label: str) -> str:
    if (ours.dtype, ours.nbytes) != (theirs.dtype, theirs.nbytes):
        return tr(
            "{name} is {ours}, but {theirs} in {label}.",
            name=ours.name,
            ours=_form(ours),
            theirs=_form(theirs),
            label=label,
        )
    (values, real), (other_values, other_real) = _elements(ours), _elements(theirs)
    bits = f"u{ours.dtype.itemsize}"
    differs = (real != other_real) | (real & (values.view(bits) != other_values.view(bits)))
    if not differs.any():
        return ""
    first = int(differs.argmax())
    here, there = (
        str(each[first]) if is_real[first] else tr("unwritten")
        for each, is_real in ((values, real), (other_values, other_real))
    )
    return tr(
        "{name} differs in {count:,} of {elements}. The first is {name}[{index}]: {here} here, "
        "and {there} in {label}.",
        name=ours.name,
        count=np.count_nonzero(differs),
        elements=counted(len(values), "element"),
        index=first,
        here=here,
        there=there,
        label=label,
    )


def _form(tensor: Tensor) -> str:
    return f"{tensor.size:,} × {tensor.dtype.name}"


def _elements(tensor: Tensor) -> tuple[Array, Array]:
    """Its values, and whether each is real. An unwritten 0 is not the same as a written one."""
    values, validity = tensor.memory[tensor.allocation.place].span(tensor.address, tensor.end)
    lowest = element_validity(validity[None], tensor.dtype.itemsize)[0]
    return values.view(tensor.dtype), lowest == WRITTEN


def divergence(trace: Trace, baseline: Trace, label: str, by_value: bool) -> Divergence | None:
    """The first call that differs. With `by_value`, a same call that writes other bytes counts."""
    replays = (trace.replay(), baseline.replay())
    for index, (ours, theirs) in enumerate(zip_longest(trace.instructions, baseline.instructions)):
        text = _difference_in_calls(index, ours, theirs, label)
        if by_value and not text:
            for replay in replays:
                replay.seek(index)
                replay.advance()
            if _wrote_differently((ours, theirs), [replay.memory for replay in replays]):
                text = tr(
                    "They part at instruction {index}: {call} writes other bytes in {label}.",
                    index=index,
                    call=_call(ours),
                    label=label,
                )
        if text:
            return Divergence(index, text)
    return None


def _difference_in_calls(
    index: int, ours: Instruction | None, theirs: Instruction | None, label: str
) -> str:
    if ours is None:
        assert theirs is not None
        return tr("It ends where {label} goes on to {call}.", label=label, call=_call(theirs))
    if theirs is None:
        return tr("It goes on to {call} where {label} ends.", label=label, call=_call(ours))
    # An instruction prints as AscendC code, which is the same in every language.
    if (ours.core, str(ours)) == (theirs.core, str(theirs)):
        return ""
    return tr(
        "They part at instruction {index}: {ours} here, {theirs} in {label}.",
        index=index,
        ours=_call(ours),
        theirs=_call(theirs),
        label=label,
    )


def _call(instruction: Instruction) -> str:
    if instruction.core:
        return tr("{call} on core {core}", call=str(instruction), core=instruction.core)
    return str(instruction)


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
