"""Reductions: one result for each repeat (WholeReduce), or for each block (BlockReduce)."""

import re
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from explorer.engine.dtypes import Array
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import Reduce
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import choice, integer, integers
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCKS_PER_REPEAT
from explorer.hardware.vector import FLOATS
from explorer.instructions.call import Call
from explorer.instructions.checks import check_alignment
from explorer.instructions.masks import Form, MaskRegister, in_effect, stretches
from explorer.instructions.repeats import begin, finish, lanes_per_repeat, operand, takes_type

FIELDS = ("dstRepStride", "srcBlkStride", "srcRepStride")
ORDERS = ("VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX")
Selected = NDArray[np.bool_]


def _pairwise_sum(lanes: Array, selected: Selected) -> Array:
    """Neighbours are added, then their sums, each rounded to the element type."""
    sums: Array = np.where(selected, lanes, lanes.dtype.type(0))
    while sums.shape[-1] > 1:
        sums = sums[..., 0::2] + sums[..., 1::2]
    return sums


def _extreme(lanes: Array, selected: Selected, sign: int, order: str) -> Array:
    """The largest lane, or with `sign` -1 the smallest. An index is stored as unsigned bits."""
    signed = sign * lanes
    best = signed.max(axis=-1, where=selected, initial=-np.inf, keepdims=True)
    index = (selected & ((signed == best) | np.isnan(signed))).argmax(axis=-1, keepdims=True)
    value = np.take_along_axis(lanes, index, axis=-1)
    if order == "ONLY_INDEX":
        return np.asarray(index, np.uint32)
    index_bits = index.astype(f"u{lanes.itemsize}").view(lanes.dtype)
    parts = {"ONLY_VALUE": [value], "VALUE_INDEX": [value, index_bits]}
    return np.concatenate(parts.get(order, [index_bits, value]), axis=-1)


@cache
def _operation(kind: str, order: str) -> Reduce:
    if kind == "Sum":
        return Reduce("the sum of {0} goes to {place}", function=_pairwise_sum)
    what = f"the {'largest' if kind == 'Max' else 'smallest'} of {{0}}"
    phrase = {"ONLY_VALUE": what, "ONLY_INDEX": f"the index of {what}"}
    return Reduce(
        phrase.get(order, f"{what}, with its index,") + " goes to {place}",
        function=partial(_extreme, sign=1 if kind == "Max" else -1, order=order),
    )


def reduce(
    arch: Arch,
    name: str,
    tensors: dict[str, Tensor],
    order: str | None,
    form: Form,
    register: MaskRegister,
) -> Call:
    """`order` is for WholeReduceMax and Min, and None for the rest."""
    fields = integers("strides", (1, 1, 8) if form.strides is None else form.strides, FIELDS)
    for field, value in fields.items():
        integer(field, value, 0, 2**31 - 1)
    whole, state = name.startswith("Whole"), in_effect(form, register)
    tail = "{mask}, {repeatTime}" if whole else "{repeatTime}, {mask}"
    tail += "".join(f", {{{field}}}" for field in FIELDS) + (", {order}" if order else "")
    call = begin(arch, name, tensors, {}, form, state, fields, tail)
    if order:
        order = choice("order", re.sub(r"(?i)^.*order[_ ]", "", str(order)), ORDERS)
        call.params["order"] = f"ORDER_{order}"
    dst, src = tensors["dst"], tensors["src"]
    if not (
        call.in_ub(**tensors)
        and call.same_type(**tensors)
        and takes_type(call, "Reduce", src, FLOATS)
    ):
        return call

    order, size, lanes = order or "ONLY_VALUE", src.dtype.itemsize, lanes_per_repeat(src)
    width = {"ONLY_VALUE": size, "ONLY_INDEX": 4}.get(order, 2 * size)
    results = 1 if whole else BLOCKS_PER_REPEAT
    # dstRepStride counts the output of one repeat, which is also dst's alignment.
    pitch = fields["dstRepStride"] * results * width
    moves = []
    for part in stretches(call, state, lanes):
        source = operand("src", src, lanes, part, list(fields.items())[1:])
        fed = source.pattern.selected().reshape(results, -1).any(axis=1)
        mask = None if fed.all() else fed.repeat(width).tobytes()
        base = dst.address + part.first_repeat * pitch
        target = Operand(
            "dst", dst, Pattern(base, width, part.repeats, pitch, results, width, mask)
        )
        moves.append(Move(_operation(name[-3:], order), target, (source,), part.first_repeat))
    check_alignment(call, "src", src)
    check_alignment(call, "dst", dst, boundary=results * width)
    finish(call, moves)
    return call
