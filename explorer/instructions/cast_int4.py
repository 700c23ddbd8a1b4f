"""Casts to and from int4. Two such numbers share a byte, the first in its low bits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer.engine.dtypes import DTYPES, Array, type_name
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import as_lanes, element_validity
from explorer.engine.pattern import Bytes, Offsets, bytes_of
from explorer.engine.rounding import converter
from explorer.instructions.cast import CAST, can_cast, cast_method
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import field_names
from explorer.instructions.lanewise import Method
from explorer.instructions.masks import RepeatRange
from explorer.instructions.operand_rules import in_ub, takes_type
from explorer.instructions.params import UnaryRepeatParams
from explorer.instructions.repeats import Lanes
from explorer.messages import tr, tr_noop

MIN_INT4, MAX_INT4 = -8, 7
_PACK = tr_noop("{first}, as int4 with two to a byte, goes to {place}")
_UNPACK = tr_noop("the int4 numbers in {first}, as {type}, go to {place}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Pack(Operation):
    to_int8: Callable[[Array], Array]

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        numbers = self.to_int8(*as_lanes(move, sources)).clip(MIN_INT4, MAX_INT4).view(np.uint8)
        return np.asarray(numbers[:, 0::2] & 0xF | numbers[:, 1::2] << 4)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return element_validity(sources[0], _pair_bytes(move.sources[0]))

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        size = _pair_bytes(move.sources[0])
        return bytes_of(positions * size, size)


@dataclass(frozen=True, eq=False)
class Unpack(Operation):
    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        packed = sources[0].view(np.int8)
        numbers = np.stack([packed << 4, packed], axis=-1).reshape(len(packed), -1) >> 4
        return np.asarray(numbers.astype(move.dst.tensor.dtype).view(np.uint8))

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        return sources[0].repeat(_pair_bytes(move.dst), axis=1)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        return np.unique(positions // _pair_bytes(move.dst))


def _pair_bytes(wide: Operand) -> int:
    return 2 * wide.tensor.dtype.itemsize


def _cast(plan: CheckedPlan, packed: str) -> None:
    """`packed` is the role of the operand that holds int4."""
    mode, wide = plan.arguments["roundMode"], plan.operands["src" if packed == "dst" else "dst"]
    plan.params["roundMode"] = f"CAST_{mode}"
    stride = f"{packed}RepStride"
    is_default = plan.arguments[field_names(UnaryRepeatParams)[0]] is None
    lanes = Lanes(plan, UnaryRepeatParams)
    if is_default:  # Its lanes are half as wide as those of the bytes that hold them.
        plan.arguments[stride] //= 2
        plan.params |= {stride: plan.arguments[stride]} if stride in plan.params else {}
    names = (type_name(wide.dtype), "int4")
    if not (
        in_ub(plan, "dst", "src")
        and takes_type(plan, packed, ("int8", "uint8"), tr("Each byte holds two int4 numbers."))
        and can_cast(plan, names if packed == "dst" else (names[1], names[0]), mode)
        and takes_type(plan, "src" if packed == "dst" else "dst", ("float16", "bfloat16", "int16"))
    ):
        return
    operation: Operation = Unpack(_UNPACK)
    if packed == "dst":
        operation = Pack(_PACK, to_int8=converter(wide.dtype, DTYPES["int8"], mode))
    parts = lanes.ranges()
    if not all(_has_whole_bytes(plan, part) for part in parts):
        return
    as_bytes = lanes.operands(lanes.per_repeat // 2, list(map(_by_byte, parts)))
    moves = []
    for part, (dst, src), narrow in zip(
        parts, lanes.operands(lanes.per_repeat, parts), as_bytes, strict=True
    ):
        if packed == "dst":
            dst = narrow[0]._replace(lane_bits=4)
        else:
            src = narrow[1]._replace(lane_bits=4)
        moves.append(Move(operation, dst, (src,), part.first_repeat))
    lanes.finish(moves)


def _by_byte(part: RepeatRange) -> RepeatRange:
    """The same repeats, with a bit for each pair of lanes."""
    return part._replace(lanes=int(f"{part.lanes:b}"[::-2][::-1], 2))


def _has_whole_bytes(plan: CheckedPlan, part: RepeatRange) -> bool:
    if _by_byte(part) == _by_byte(part._replace(lanes=part.lanes >> 1)):
        return True
    message = tr("A Cast of int4 that uses only one of the two numbers in a byte is not simulated.")
    plan.not_simulated(message, tr("Use an even count, or a mask that keeps neighbours together."))
    return False


def _method(name: str, packed: str, help_text: str) -> Method:
    semantics = partial(_cast, packed=packed)
    definition = Definition(CAST.name, "V", CAST.parameters, semantics, name, uses_state=True)
    return cast_method(definition, help_text)


class Int4Casts(Family):
    cast_to_int4 = _method(
        "to_int4",
        "dst",
        "As `cast`, into a dst of bytes that hold two int4 each.",  # not prose
    )
    cast_from_int4 = _method(
        "from_int4",
        "src",
        "As `cast`, from a src of bytes that hold two int4 each.",  # not prose
    )
