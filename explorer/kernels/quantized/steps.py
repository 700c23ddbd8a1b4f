"""One element's way to the output, as a column of arithmetic. Every number is from its origin."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.moves import Operand
from explorer.engine.tensor import Tensor
from explorer.instructions.cube.fixpipe import FixpipeOperation
from explorer.instructions.cube.word import Fields, stages
from explorer.messages import Message, tr, tr_noop, tr_plural
from explorer.trace.origin import Origin
from explorer.trace.provenance import Moment, follow, with_values
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace

_WORKING = {
    **dict.fromkeys(("Add", "Adds"), "+ {operand}"),
    **dict.fromkeys(("Mul", "Muls"), "× {operand}"),
    "Max": tr_noop("at least {operand}"),
    "Min": tr_noop("at most {operand}"),
}


class Step(NamedTuple):
    purpose: str
    working: str  # such as "× 0.25"
    value: Any
    place: str  # the type and the buffer
    instruction: int | None  # None for an input


def origin_of(trace: Trace, result: Tensor, index: int) -> Origin:
    """Where one element came from, as far back as a matrix product."""
    end = Moment(len(trace.instructions))
    address = result[index].address
    origin = follow(trace.instructions, trace.lifetimes, result, address, end, _matters)
    return with_values(origin, trace.replay(), end)


def _matters(instruction: Instruction, source: Operand) -> bool:
    """The K terms of a sum are read where Mmad found them, and not followed further."""
    return (
        source.tensor.buffer in ("L0C", "Bias")
        if instruction.pipe == "M"
        else "Reduce" not in instruction.name
    )


def _chain(origin: Origin) -> list[Origin]:
    """Each link's first source is the value being worked on. A matrix product ends the chain."""
    links = [origin]
    while links[-1].sources and not _is_product(links[-1]):
        links.append(links[-1].sources[0])
    return links


def partial_sums(origin: Origin) -> list[Origin]:
    """The element in L0C after each tile along K, in order. Empty if it is no matrix product."""
    parts: list[Origin] = []
    part: Origin | None = _chain(origin)[-1]
    while part and _is_product(part):
        parts.append(part)
        part = next((source for source in part.sources if source.buffer == "L0C"), None)
    return parts[::-1]


def steps_to(origin: Origin, purpose: Callable[[int], str]) -> list[Step]:
    """The steps that led to one element. `purpose` tells what an instruction is for."""
    found: list[Step] = []
    for link in reversed(_chain(origin)):
        place = tr("{dtype} in {buffer}", dtype=link.dtype.name, buffer=link.buffer)
        if link.instruction is None:
            value = link.value if link.is_real else tr("unwritten")
            found.append(
                Step(tr("Start from {element}", element=link.element()), "", value, place, None)
            )
        else:
            index = link.instruction.index
            for own_purpose, working, number, own_place in _arithmetic(link, link is origin):
                value = number if link.is_real else tr("no real value")
                found.append(
                    Step(own_purpose or purpose(index), working, value, own_place or place, index)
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
    elif name in _WORKING:
        operand = (
            params["scalar"] if "scalar" in params else link.sources[-1].value.view(link.dtype)
        )
        yield "", _applied(name, operand), link.value, ""
    elif name == "Cast":
        rounds = link.dtype.kind in "iu" and link.sources[0].dtype.name == "float32"
        saturates = link.dtype.itemsize == 1
        working = tr("half to even") if rounds else _range_text(link) if saturates else ""
        yield "", working, link.value, ""
    elif isinstance(operation, FixpipeOperation) and (
        operation.word is not None or len(link.sources) > 1
    ):
        yield from _inside_fixpipe(link, operation)
    elif is_last:
        yield "", "relu" if getattr(operation, "relu", False) else "", link.value, ""


def _applied(opcode: str, operand: Any) -> str:
    if opcode in ("Add", "Adds") and operand < 0:
        return f"− {str(operand).removeprefix('-')}"
    return Message(_WORKING[opcode], {"operand": str(operand)})


def _range_text(link: Origin) -> str:
    return tr("within −128 to 127") if link.dtype.kind == "i" else tr("within 0 to 255")


def _product_text(link: Origin) -> str:
    parts = partial_sums(link)
    count = sum(part.instruction.params["k"] for part in parts if part.instruction)
    bias = next((source for source in parts[0].sources if source.buffer == "Bias"), None)
    products = tr_plural("{count:,} product", "{count:,} products", count)
    if bias is None:
        return products
    return tr("{products} {plus_bias}", products=products, plus_bias=_applied("Add", bias.value))


def _inside_fixpipe(link: Origin, fixpipe: FixpipeOperation) -> Iterator[tuple[str, str, Any, str]]:
    """These numbers are in no buffer, so Fixpipe's own arithmetic runs again on the one element."""
    sums, *words = (np.array([source.value]) for source in link.sources)
    word = fixpipe.fields(words[0] if words else None)
    assert isinstance(word, Fields)
    texts = {
        "relu": (tr("Apply ReLU"), _applied("Max", 0)),
        "shift": (tr("Shift"), f">> {word.shift[0]}"),
        "scale": (tr("Multiply by the word's 10-bit scale"), f"× {word.scale[0]!s}"),
        "round": (tr("Round to 9 bits"), tr("half to even")),
        "offset": (tr("Add the word's offset"), _applied("Add", word.offset[0])),
    }
    with np.errstate(all="ignore"):
        for stage, value in stages(sums, word, fixpipe.relu, link.dtype):
            if stage in texts:
                yield *texts[stage], value[0], tr("inside Fixpipe")
    is_integer = link.dtype.itemsize == 1
    yield tr("Saturate and store"), _range_text(link) if is_integer else "", link.value, ""
