"""ReduceSum, ReduceMax and ReduceMin: one result for a whole tensor.

As in AscendC's code, each repeat's result goes to sharedTmpBuffer, and those are then combined. The
counted ReduceSum of A2A3 adds them up in a register instead, which GetAccVal reads.

Except on A5 and MC62, a call ends with the flags V_S, S_V and S_MTE3, as AscendC's code does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.dtypes import Array, DType, element_type
from explorer.engine.memory import WRITTEN
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import Reduce, as_lanes
from explorer.engine.pattern import Bytes, Offsets, Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integer, switch
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT, REGISTER, REPEAT_BYTES
from explorer.hardware.vector import SIMULATED_TYPES
from explorer.instructions.address_rules import TMP, require_alignment, require_bounds
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family, Tensors
from explorer.instructions.fields import Bits, Field, fields_of
from explorer.instructions.forms import COUNT, MASK, Given, read_form, settle_form
from explorer.instructions.lanewise import Method, named
from explorer.instructions.masks import RepeatRange, repeat_ranges
from explorer.instructions.operand_rules import in_ub, same_type, takes_listed_type
from explorer.instructions.params import U16
from explorer.instructions.reduce import MAX_BY_ORDER, MIN_BY_ORDER, SUM_BY_ORDER
from explorer.instructions.repeats import operand
from explorer.instructions.scalar import INTO_REGISTER
from explorer.messages import tr, tr_noop
from explorer.trace.plan import Loop

MAX_REPEAT_TIME = 2**15
ACCUMULATOR_ADDRESS = 32  # among the registers, a block after the one that GetValue fills
_REPEATS = Field("repeatTime", Bits(31))
_WITH_REGISTERS = ("A5", "MC62")  # where the vendor's code needs no flags
_CLOSING_FLAGS = (("V", "S"), ("S", "V"), ("S", "MTE3"))
_KEEP = Operation(tr_noop("{first} also stays in the register that GetAccVal reads"))
_PHRASES = {  # by the instruction, and by its number of sources
    "ReduceSum": (
        tr_noop("the sum of {first} goes to {place}"),
        tr_noop("the sum of {first} and {second} goes to {place}"),
    ),
    "ReduceMax": (
        tr_noop("the largest of {first} goes to {place}"),
        tr_noop("the largest of {first} and {second} goes to {place}"),
    ),
    "ReduceMin": (
        tr_noop("the smallest of {first} goes to {place}"),
        tr_noop("the smallest of {first} and {second} goes to {place}"),
    ),
}


class ReduceAllStrides(NamedTuple):
    """AscendC passes this one by itself."""

    src_rep_stride: U16


class Source(NamedTuple):
    """What a last step reads of one operand: its elements in use, and where each is in its row."""

    role: str
    values: Array
    lanes: Offsets


@dataclass(frozen=True, eq=False, kw_only=True)
class Total(Operation):
    """dst depends on every element in use of every source, each of which is one row."""

    function: Callable[[Sequence[Source]], Array]

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        read = []
        for (row,), source in zip(as_lanes(move, sources), move.sources, strict=True):
            lanes = np.flatnonzero(source.pattern.selected()[:: row.itemsize])
            read.append(Source(source.role, row[lanes], lanes))
        return self.function(read).reshape(1, -1).view(np.uint8)[:, : move.dst.pattern.width]

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        pairs = zip(sources, move.sources, strict=True)
        lowest = min(rows.min(where=s.pattern.selected(), initial=WRITTEN) for rows, s in pairs)
        return np.full((1, move.dst.pattern.width), lowest, np.uint8)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        return np.flatnonzero(move.sources[source].pattern.selected())


def _tree_sums(source: Source, lanes: int) -> Array:
    """The pairwise sum of each run of `lanes`, which is a power of two."""
    rows = np.zeros((int(source.lanes[-1]) // lanes + 1, lanes), source.values.dtype)
    rows.flat[source.lanes] = source.values
    return SUM_BY_ORDER["ONLY_VALUE"].function(rows, np.ones(lanes, bool)).ravel()


def _sum(sources: Sequence[Source]) -> Array:
    """A tree over sharedTmpBuffer and over each repeat of src. Those sums are added in order."""
    sums = [
        _tree_sums(each, 1 << int(each.lanes[-1]).bit_length())
        if each.role == TMP
        else _tree_sums(each, REPEAT_BYTES // each.values.itemsize)
        for each in sources
    ]
    return np.add.accumulate(np.concatenate(sums), dtype=sums[0].dtype)[-1:]


def _extreme(sources: Sequence[Source], of_repeat: Reduce, pitch: int, tail_start: int) -> Array:
    """The value and its index in src, whose repeats are `pitch` elements apart."""
    dtype = sources[0].values.dtype
    bits, values, indices = f"u{dtype.itemsize}", [], []
    for role, elements, lanes in sources:
        if role == TMP:  # It has a value and a lane for each repeat.
            values.append(elements[0::2])
            indices.append(lanes[0::2] // 2 * pitch + elements[1::2].view(bits).astype(np.int64))
        else:
            repeats, within = np.divmod(lanes, REPEAT_BYTES // dtype.itemsize)
            values.append(elements)
            indices.append(tail_start + repeats * pitch + within)
    candidates = np.concatenate(values)
    chosen = int(of_repeat.function(candidates[None], np.ones(len(candidates), bool)).item())
    index = np.concatenate(indices)[chosen : chosen + 1].astype(bits).view(dtype)
    return np.concatenate([candidates[chosen : chosen + 1], index])


def _reduce_all(plan: CheckedPlan, by_order: dict[str, Reduce]) -> None:
    _, state = settle_form(plan, ReduceAllStrides, (BLOCKS_PER_REPEAT,))
    roles, size = ("dst", "src", TMP), plan.operands["dst"].dtype.itemsize
    if not (
        in_ub(plan, *roles)
        and same_type(plan, *roles)
        and takes_listed_type(plan, "dst", SIMULATED_TYPES)
    ):
        return
    if not (parts := repeat_ranges(plan, state, REPEAT_BYTES // size)):
        return
    if not state.counter:
        integer("repeatTime", parts[0].repeats, most=MAX_REPEAT_TIME)
    width = size * (2 if plan.arguments.get("calIndex") else 1)
    result = Operand("dst", plan.operands["dst"], Pattern(0, width), has_indices=width > size)
    stride = BLOCKS_PER_REPEAT if state.counter else plan.stored("srcRepStride")
    is_sum, has_registers = plan.name == "ReduceSum", plan.arch.name in _WITH_REGISTERS
    accumulates = is_sum and state.counter and plan.arch.name in ("A2A3", *_WITH_REGISTERS)
    if (
        parts[0].repeats == 1
        or (plan.arch.name == "A2A3" and accumulates)
        or (has_registers and not is_sum)
    ):
        sources, tail_start = [_as_one_row(plan, parts, stride, state.counter)], 0
    else:
        sources = _through_tmp(plan, by_order, parts, stride)
        tail_start = parts[0].repeats * REPEAT_BYTES // size
    function: Callable[[Sequence[Source]], Array] = _sum
    if not is_sum:
        pitch = stride * BLOCK_BYTES // size
        function = partial(
            _extreme, of_repeat=by_order["ONLY_INDEX"], pitch=pitch, tail_start=tail_start
        )
    total = Total(_PHRASES[plan.name][len(sources) - 1], function=function)
    step = sum(move.repeats for move in plan.moves)
    plan.moves.append(Move(total, result, tuple(sources), step))
    if accumulates:
        register = Operand("acc", plan.operands["acc"], result.pattern, is_access=False)
        plan.moves.append(Move(_KEEP, register, (result._replace(is_access=False),), step + 1))
    _require_room(plan, width)
    # With one repeat and an index, AscendC's code is a single instruction.
    if not has_registers and not (width > size and sum(part.repeats for part in parts) == 1):
        plan.needs_no_barrier, plan.closing_flags = True, _CLOSING_FLAGS


def _as_one_row(
    plan: CheckedPlan, parts: Sequence[RepeatRange], stride: int, is_counted: bool
) -> Operand:
    """All of src that takes part, with a burst for each repeat."""
    src, size = plan.operands["src"], plan.operands["src"].dtype.itemsize
    if is_counted:
        count = sum(part.repeats * part.lanes.bit_count() for part in parts)
        return Operand("src", src, Pattern(0, count * size))
    (part,) = parts
    mask = operand(plan, "src", REPEAT_BYTES // size, part, ("", 1), ("", 0)).pattern.mask
    bursts = (part.repeats, stride * BLOCK_BYTES, mask and mask * part.repeats)
    return Operand("src", src, Pattern(0, REPEAT_BYTES, 1, 0, *bursts))


def _through_tmp(
    plan: CheckedPlan, by_order: dict[str, Reduce], parts: Sequence[RepeatRange], stride: int
) -> list[Operand]:
    """Add the move that fills sharedTmpBuffer, and give what the last step reads."""
    (body, *tail), size = parts, plan.operands["src"].dtype.itemsize
    order, width = ("ONLY_VALUE", size) if len(by_order) == 1 else ("VALUE_INDEX", 2 * size)
    strides = (("srcBlkStride", 1), ("srcRepStride", stride))
    source = operand(plan, "src", REPEAT_BYTES // size, body, *strides)
    partial_results = Operand(
        TMP, plan.operands[TMP], Pattern(0, width, body.repeats, width), has_indices=width > size
    )
    plan.moves.append(Move(by_order[order], partial_results, (source,)))
    plan.loop = Loop.REPEAT
    read = [partial_results._replace(pattern=Pattern(0, width * body.repeats))]
    for part in tail:
        rest = Pattern(part.first_repeat * REPEAT_BYTES, part.lanes.bit_count() * size)
        read.append(Operand("src", plan.operands["src"], rest))
    return read


def _require_room(plan: CheckedPlan, result_bytes: int) -> None:
    reaches: dict[str, int] = {}
    for role, _, pattern, *_ in (each for move in plan.moves for each in move.operands):
        reaches[role] = max(reaches.get(role, 0), pattern.end)
    if TMP in reaches and plan.arguments.get("calIndex"):
        reaches[TMP] = _with_later_rounds(reaches[TMP], result_bytes)
    for role in (role for role in ("src", TMP, "dst") if role in reaches):
        require_alignment(plan, role, result_bytes if role == "dst" else None)
        require_bounds(plan, role, reaches[role])


def _with_later_rounds(nbytes: int, result_bytes: int) -> int:
    """To find an index, AscendC keeps the results of every round, each from a new block on."""
    start = 0
    while nbytes > result_bytes:
        start += round_up(nbytes, BLOCK_BYTES)
        nbytes = ceil_div(nbytes, REPEAT_BYTES) * result_bytes
    return start + nbytes


def _get_acc_val(plan: CheckedPlan) -> None:
    source, target = (
        Operand(role, tensor, Pattern(0, tensor.dtype.itemsize), is_access=False)
        for role, tensor in plan.operands.items()
    )
    plan.caption = tr("The scalar unit reads the register in which ReduceSum left its result.")
    plan.moves = [Move(INTO_REGISTER, target, (source,))]
    if plan.arch.name not in ("A2A3", *_WITH_REGISTERS):
        message = tr("The manual does not list GetAccVal for {arch}.", arch=plan.arch.name)
        plan.report("error", "unsupported", message, tr("Read ReduceSum's dst with GetValue."))


def _define(name: str, by_order: dict[str, Reduce], *last: Field) -> Definition:
    return Definition(
        name,
        "V",
        ("dst", "src", TMP, COUNT, MASK, _REPEATS, *fields_of(ReduceAllStrides), *last),
        partial(_reduce_all, by_order=by_order),
        loop=None,
        uses_state=True,
        implicit=("acc",),
    )


def _form(args: Sequence[Any], named: Sequence[Any], tensors: Tensors) -> tuple[Any, ...]:
    """`named` has the count, mask, repeat and stride that were given by name."""
    count, mask, repeat, stride = named
    args = (*args[:2], args[2:]) if len(args) > 2 else args
    given: Given = (args, count, mask, repeat, None if stride is None else (stride,), {})
    return read_form(given, tensors, ReduceAllStrides)


def _extreme_method(name: str, by_order: dict[str, Reduce]) -> Method:
    definition = _define(name, by_order, Field("calIndex"))

    def method(
        self: Family,
        dst: Tensor,
        src: Tensor,
        shared_tmp_buffer: Tensor,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        src_rep_stride: int | None = None,
        cal_index: bool = False,
    ) -> None:
        """As `reduce_sum`. With `cal_index`, dst[1] gets the index, as unsigned bits."""
        if args and isinstance(args[-1], bool | np.bool_):
            args, cal_index = args[:-1], bool(args[-1])
        tensors = self._operands(dst=dst, src=src, sharedTmpBuffer=shared_tmp_buffer)
        form = _form(args, (count, mask, repeat, src_rep_stride), tensors)
        self._issue(definition, tensors, (*form, switch("cal_index", cal_index)))

    return named(method, name)


REDUCE_SUM = _define("ReduceSum", SUM_BY_ORDER)
GET_ACC_VAL = Definition("GetAccVal", "S", (), _get_acc_val, loop=None, implicit=("acc", "dst"))


class TensorReductions(Family):
    def reduce_sum(
        self,
        dst: Tensor,
        src: Tensor,
        shared_tmp_buffer: Tensor,
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        src_rep_stride: int | None = None,
    ) -> None:
        """dst[0] is the sum of `count` elements, or by `mask`, `repeat`, `src_rep_stride`."""
        tensors = self._operands(dst=dst, src=src, sharedTmpBuffer=shared_tmp_buffer)
        form = _form(args, (count, mask, repeat, src_rep_stride), tensors)
        self._issue(REDUCE_SUM, tensors | {"acc": self._accumulator(dst.dtype)}, form)

    reduce_max = _extreme_method("ReduceMax", MAX_BY_ORDER)
    reduce_min = _extreme_method("ReduceMin", MIN_BY_ORDER)

    def get_acc_val(self, dtype: object = "float32") -> Any:
        """The result of the last counted `reduce_sum`, read on the scalar pipe as this type."""
        kind = element_type(dtype)
        register = self._implicit("value", REGISTER, 0, kind.itemsize, kind)
        has_run = self._issue(GET_ACC_VAL, {"acc": self._accumulator(kind), "dst": register})
        return register.numpy()[0] if has_run else kind.type(0)

    get_reduce_repeat_sum_spr = get_acc_val  # its newer name

    def _accumulator(self, dtype: DType) -> Tensor:
        return self._implicit("accumulator", REGISTER, ACCUMULATOR_ADDRESS, dtype.itemsize, dtype)
