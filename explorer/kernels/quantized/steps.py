"""One element's way to the output, as a column of arithmetic. Every number is from its origin."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.moves import Operand
from explorer.engine.tensor import Tensor
from explorer.instructions.cube.fixpipe import FixpipeOperation
from explorer.instructions.cube.word import Fields, stages
from explorer.text import counted
from explorer.trace.origin import Origin
from explorer.trace.provenance import Moment, follow, with_values
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace

_SIGNS = {"Add": "+", "Adds": "+", "Mul": "×", "Muls": "×", "Max": "at least", "Min": "at most"}


class Step(NamedTuple):
    purpose: str
    working: str  # such as "× 0.25"
    value: Any
    place: str  # the type and the buffer
    instruction: int | None  # None for an input


def steps_to(trace: Trace, result: Tensor, index: int, purpose: Callable[[int], str]) -> list[Step]:
    """The steps that led to one element. `purpose` tells what an instruction is for."""
    end = Moment(len(trace.instructions))
    address = result[index].address
    origin = follow(trace.instructions, trace.lifetimes, result, address, end, _matters)
    return _steps(with_values(origin, trace.replay(), end), purpose)


def _matters(instruction: Instruction, source: Operand) -> bool:
    """The K terms of a sum are not listed, so they need not be followed."""
    return (
        source.tensor.buffer in ("L0C", "Bias")
        if instruction.pipe == "M"
        else "Reduce" not in instruction.name
    )


def _steps(origin: Origin, purpose: Callable[[int], str]) -> list[Step]:
    """Each link's first source is the value being worked on. A matrix product ends the chain."""
    links = [origin]
    while links[-1].sources and not _is_product(links[-1]):
        links.append(links[-1].sources[0])
    found: list[Step] = []
    for link in reversed(links):
        place = f"{link.dtype.name} in {link.buffer}"
        if link.instruction is None:
            value = link.value if link.is_real else "unwritten"
            found.append(Step(f"Start from {link.element()}", "", value, place, None))
        else:
            index = link.instruction.index
            found += (
                Step(own_purpose or purpose(index), working, value, own_place or place, index)
                for own_purpose, working, value, own_place in _arithmetic(link, link is origin)
            )
    return found


def _is_product(link: Origin) -> bool:
    return link.instruction is not None and link.instruction.pipe == "M"


def _arithmetic(link: Origin, is_last: bool) -> Iterator[tuple[str, str, Any, str]]:
    """A copy has none, and is left out unless it is the last."""
    assert link.instruction
    name, params = link.instruction.name, link.instruction.params
    operation = link.instruction.moves[0].operation
    if _is_product(link):
        yield "", _product_text(link), link.value, ""
    elif name in _SIGNS:
        operand = (
            params["scalar"] if "scalar" in params else link.sources[-1].value.view(link.dtype)
        )
        yield "", _applied(_SIGNS[name], operand), link.value, ""
    elif name == "Cast":
        rounds = link.dtype.kind in "iu" and link.sources[0].dtype.name == "float32"
        saturates = link.dtype.itemsize == 1
        working = "half to even" if rounds else _range_text(link) if saturates else ""
        yield "", working, link.value, ""
    elif isinstance(operation, FixpipeOperation) and (
        operation.word is not None or len(link.sources) > 1
    ):
        yield from _inside_fixpipe(link, operation)
    elif is_last:
        yield "", "relu" if getattr(operation, "relu", False) else "", link.value, ""


def _applied(sign: str, operand: Any) -> str:
    return f"− {str(operand)[1:]}" if sign == "+" and operand < 0 else f"{sign} {operand!s}"


def _range_text(link: Origin) -> str:
    return "within −128 to 127" if link.dtype.kind == "i" else "within 0 to 255"


def _product_text(link: Origin) -> str:
    """K may be cut into tiles, each of which adds to the sum of those before it."""
    count, start = 0, ""
    part: Origin | None = link
    while part and part.instruction:
        count += part.instruction.params["k"]
        start = next((f" {_applied('+', s.value)}" for s in part.sources if s.buffer == "Bias"), "")
        part = next((source for source in part.sources if source.buffer == "L0C"), None)
    return counted(count, "product") + start


def _inside_fixpipe(link: Origin, drain: FixpipeOperation) -> Iterator[tuple[str, str, Any, str]]:
    """These numbers are in no buffer, so Fixpipe's own arithmetic runs again on the one element."""
    sums, *words = (np.array([source.value]) for source in link.sources)
    word = drain.fields(words[0] if words else None)
    assert isinstance(word, Fields)
    texts = {
        "relu": ("Apply ReLU", "at least 0"),
        "shift": ("Shift", f">> {word.shift[0]}"),
        "scale": ("Multiply by the word's 10-bit scale", f"× {word.scale[0]!s}"),
        "round": ("Round to 9 bits", "half to even"),
        "offset": ("Add the word's offset", _applied("+", word.offset[0])),
    }
    with np.errstate(all="ignore"):
        for stage, value in stages(sums, word, drain.relu, link.dtype):
            if stage in texts:
                yield *texts[stage], value[0], "inside Fixpipe"
    is_integer = link.dtype.itemsize == 1
    yield "Saturate and store", _range_text(link) if is_integer else "", link.value, ""
