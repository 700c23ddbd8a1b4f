"""DataCopyPad: bursts of any number of bytes between GM and UB.

Lengths are bytes. A gap is bytes in GM and blocks in UB, where every burst starts a new block.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES, DType, as_elements, as_scalar, element_type, type_name
from explorer.engine.memory import PADDING
from explorer.engine.moves import COPY, Move, Operand
from explorer.engine.operations import Dummy, Fill
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integer, refuse_set
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions.address_rules import require_alignment, require_bounds
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.copy import note_empty_copy
from explorer.instructions.definition import Definition, Family, Parameter
from explorer.instructions.fields import Field, fields_of, struct_of, whole_numbers
from explorer.instructions.operand_rules import same_type
from explorer.instructions.params import DataCopyExtParams, DataCopyPadExtParams, DataCopyParams
from explorer.messages import tr, tr_noop
from explorer.trace.plan import Loop

_ENLARGE = tr_noop(
    "Give {tensor} at least {amount}; blockLen counts bytes, and a gap is bytes in GM but blocks "
    "in UB."
)
_DUMMY = tr_noop("dummy copies of {first} fill out the block, in {place}")
_ARBITRARY = Fill(tr_noop("arbitrary padding fills {place}"), PADDING)
_PADDING_VALUE = Fill(tr_noop("the padding value {scalar} fills {place}"))


def _copy_pad(plan: CheckedPlan) -> None:
    inbound = plan.operands["src"].buffer == "GM"
    plan.pipe = "MTE2" if inbound else "MTE3"
    if not (_is_supported(plan) and same_type(plan, "dst", "src")):
        return
    bursts, length = plan.stored("blockCount"), _burst_bytes(plan)
    gm_role, ub_role = ("src", "dst") if inbound else ("dst", "src")
    gm_gap, ub_gap = _gaps(plan, length, f"{gm_role}Gap", f"{ub_role}Gap")
    if bursts == 0 or length == 0:
        note_empty_copy(plan)
        return
    left, right = _pad_bytes(plan)
    filled = round_up(left + length + right, BLOCK_BYTES)
    in_gm = Pattern(0, length, bursts, length + gm_gap)
    in_ub = Pattern(0, filled, bursts, filled + ub_gap * BLOCK_BYTES)
    outer = Operand(gm_role, plan.operands[gm_role], in_gm, f"blockLen + {gm_role}Gap")
    pitch_name = tr("padded burst + {gap}", gap=f"{ub_role}Gap")
    inner = Operand(ub_role, plan.operands[ub_role], in_ub, pitch_name)

    require_alignment(plan, ub_role)
    require_bounds(plan, gm_role, in_gm.reach, _ENLARGE)
    # The rest of the last block is not held against the tensor: AscendC allocates whole blocks.
    require_bounds(plan, ub_role, in_ub.reach - filled + left + length + right, _ENLARGE)
    plan.moves = (
        _copy_in(plan, inner, outer, left, right) if inbound else [Move(COPY, outer, (inner,))]
    )


def _is_supported(plan: CheckedPlan) -> bool:
    arch, source, target = plan.arch, plan.operands["src"].buffer, plan.operands["dst"].buffer
    if arch.copy_pad == "no":
        message = tr("{arch} has no DataCopyPad instruction.", arch=arch.name)
        hint = tr("Use data_copy, with lengths rounded up to whole blocks.")
        plan.report("error", "unsupported", message, hint)
        return False
    if (source, target) == ("GM", "L1") and arch.cube.pads_into_l1:
        hint = tr("Use data_copy, with lengths rounded up to whole blocks.")
        plan.not_simulated(tr("DataCopyPad from GM to L1 is not simulated."), hint)
        return False
    if {source, target} != {"GM", "UB"}:
        message = tr(
            "DataCopyPad copies between GM and UB, not from {source} to {target}.",
            source=source,
            target=target,
        )
        plan.report("error", "unsupported", message, tr("Use data_copy for other paths."))
        return False
    if arch.copy_pad != "yes":
        plan.unconfirmed(tr("No manual lists DataCopyPad for {arch}.", arch=arch.name))
    return True


def _burst_bytes(plan: CheckedPlan) -> int:
    length, size = plan.stored("blockLen"), plan.operands["dst"].dtype.itemsize
    if length % size:
        message = tr(
            "DataCopyPad's blockLen is {length:,} bytes, which is no whole number of {size}-byte "
            "elements.",
            length=length,
            size=size,
        )
        hint = tr(
            "blockLen counts bytes: for {length:,} elements, pass {nbytes:,}.",
            length=length,
            nbytes=length * size,
        )
        plan.report("error", "alignment", message, hint)
    return length - length % size


def _gaps(plan: CheckedPlan, length: int, in_gm: str, in_ub: str) -> tuple[int, int]:
    """The gap in GM and the gap in UB, given the names of their fields."""
    if not plan.arch.copy_pad_steps_back:
        return plan.stored(in_gm), plan.stored(in_ub)
    steps_back = in_gm == "srcGap" and -length <= plan.arguments[in_gm] < 0
    return plan.arguments[in_gm] if steps_back else plan.stored(in_gm, 40), plan.stored(in_ub, 16)


def _pad_bytes(plan: CheckedPlan) -> tuple[int, int]:
    size = plan.operands["dst"].dtype.itemsize
    left = size * integer("left_padding", plan.arguments.get("leftPadding", 0), 0, 255)
    right = size * integer("right_padding", plan.arguments.get("rightPadding", 0), 0, 255)
    if max(left, right) > BLOCK_BYTES:
        message = tr(
            "DataCopyPad pads with {nbytes:,} bytes, but the most is 32 a side.",
            nbytes=max(left, right),
        )
        hint = tr("Padding counts elements: use at most {most}.", most=BLOCK_BYTES // size)
        plan.report("error", "range", message, hint)
    if size == 8 and plan.arguments.get("isPad"):
        plan.is_always_checked = True
        plan.checks.append(_check_wide_padding_value)
    return left, right


def _check_wide_padding_value(call: PlacedCall) -> None:
    if call.scalar != 0:
        message = tr("DataCopyPad pads {type} only with 0.", type=call.tensors["dst"].dtype.name)
        call.report("error", "range", message, tr("Pad with 0, then overwrite it."))


def _copy_in(plan: CheckedPlan, dst: Operand, src: Operand, left: int, right: int) -> list[Move]:
    """Each burst is its left padding, its data, and whatever fills out its last block."""
    length, size = src.pattern.width, dst.tensor.dtype.itemsize
    rest = dst.pattern.width - left - length

    def part(offset: int, nbytes: int) -> Operand:
        return dst._replace(pattern=dst.pattern._replace(base=offset, width=nbytes))

    data = Move(COPY, part(left, length), (src,))
    has_value = plan.arguments.get("isPad") or "valueType" in plan.arguments
    if not (left or right or (has_value and plan.arch.copy_pad_fills_with_value)):
        first = src._replace(pattern=src.pattern._replace(width=size), is_access=False)
        dummy = Move(Dummy(_DUMMY, order=np.arange(rest) % size), part(length, rest), (first,))
        return [data, dummy] if rest else [data]
    filler = _PADDING_VALUE if has_value else _ARBITRARY
    moves = [Move(filler, part(0, left), ()), data, Move(filler, part(left + length, rest), ())]
    return [move for move in moves if move.dst.pattern.width]


def _copy_with_stored_value(plan: CheckedPlan) -> None:
    """The call's scalar is what SetPadValue left, and the record keeps it."""
    given, dtype = plan.params.pop("valueType"), plan.operands["dst"].dtype
    plan.syntax = PADDED.syntax
    if given != dtype.name:
        message = tr(
            "SetPadValue was given {given}, but DataCopyPad takes its bits for {type}.",
            given=given,
            type=dtype.name,
        )
        plan.report("warning", "dtype", message, tr("Give it a {type} value.", type=dtype.name))
    if dtype.itemsize == 8:
        plan.unconfirmed(
            tr("No source says how a 64-bit padding value is stored. Here it is whole.")
        )
    _copy_pad(plan)


def _set_pad_value(plan: CheckedPlan) -> None:
    bits, dtype = plan.arguments["paddingValue"], DTYPES[plan.params.pop("type")]
    plan.params["paddingValue"], plan.syntax = _from_bits(bits, dtype), ("paddingValue",)
    if not plan.arch.has_pad_register:
        message = tr("SetPadValue is only on A2A3 and A5, not on {arch}.", arch=plan.arch.name)
        plan.report("error", "unsupported", message, tr("Give DataCopyPad the value, with isPad."))


def _bits(value: Any) -> int:
    return int.from_bytes(value.tobytes(), "little")


def _from_bits(bits: int, dtype: DType) -> Any:
    return np.frombuffer(bits.to_bytes(8, "little"), dtype)[0]


_BURSTS = fields_of(DataCopyExtParams)[:4]  # Its last field is reserved.
_PAD: Parameter = (*fields_of(DataCopyPadExtParams)[:3], "paddingValue")
PLAIN = Definition("DataCopyPad", "", ("dst", "src", _BURSTS), _copy_pad, loop=Loop.BURST)
PADDED = Definition(
    "DataCopyPad",
    "",
    ("dst", "src", _BURSTS, _PAD),
    _copy_pad,
    "padded",
    Loop.BURST,
    scalar="paddingValue",
)
WITH_STORED_VALUE = Definition(
    "DataCopyPad",
    "",
    ("dst", "src", _BURSTS, _PAD, Field("valueType")),
    _copy_with_stored_value,
    "stored",
    Loop.BURST,
    scalar="paddingValue",
)
SET_PAD_VALUE = Definition(
    "SetPadValue", "S", (Field("paddingValue"), Field("type")), _set_pad_value
)


class DataCopyPad(Family):
    # What SetPadValue stored: a NumPy scalar, or a Python number that is to take dst's type.
    _pad_value: Any = None

    def set_pad_value(self, value: Any, dtype: object = None) -> None:
        """SetPadValue: what `data_copy_pad` pads with when is_pad is false.

        A plain number takes the type of each copy. With a `dtype`, or as a NumPy scalar, it is
        stored as bits, as in AscendC.

        It lasts until a copy with is_pad stores its own value.
        """
        is_plain = dtype is None and not isinstance(value, np.generic)
        own_type = as_elements("value", value).dtype if dtype is None else element_type(dtype)
        scalar = as_scalar("value", value, own_type)
        self._issue(SET_PAD_VALUE, {}, (_bits(scalar), own_type.name))
        self._pad_value = scalar.item() if is_plain else scalar

    def data_copy_pad(
        self,
        dst: Tensor,
        src: Tensor,
        params: DataCopyExtParams | Sequence[int],
        pad: DataCopyPadExtParams | tuple[bool, int, int, Any] | None = None,
    ) -> None:
        """DataCopyPad, between GM and UB.

        `params` is DataCopyExtParams(block_count, block_len, src_gap, dst_gap). The length is in
        bytes, and a gap is bytes in GM but blocks in UB. Into UB, `pad` is
        DataCopyPadExtParams(is_pad, left_padding, right_padding, padding_value), in elements.
        """
        tensors, bursts = self._operands(dst=dst, src=src), _bursts(params)
        if pad is None:
            self._issue(PLAIN, tensors, bursts)
            return
        *padding, value = _padding(pad)
        if src.buffer != "GM":
            raise ExplorerError(tr("pad applies only to a copy from GM into UB."))
        scalar = as_scalar(tr("the padding value"), value, dst.dtype)
        is_pad, left, right = padding
        if self._pad_value is not None and not is_pad and (left or right):
            scalar, given = _stored_value(self._pad_value, dst.dtype)
            self._issue(WITH_STORED_VALUE, tensors, (*bursts, *padding, given), scalar)
            return
        self._issue(PADDED, tensors, (*bursts, *padding), scalar)
        if self._pad_value is not None and is_pad:  # AscendC passes it by the same register.
            self._pad_value = scalar


def _stored_value(value: Any, dtype: DType) -> tuple[Any, str]:
    """The padding that a copy of this type gets, and the type that it was given in."""
    if isinstance(value, np.generic):
        padding = _from_bits(_bits(value), dtype)
        return padding, type_name(dtype if padding == value else value.dtype)
    return as_scalar(tr("the padding value"), value, dtype), type_name(dtype)


def _bursts(params: Any) -> tuple[int, ...]:
    """A plain tuple may leave the reserved field out, and then has those of DataCopyParams."""
    if type(params) is not tuple:
        struct_of("params", params, DataCopyExtParams)
    if isinstance(params, (tuple, list)) and len(params) > len(_BURSTS):
        return whole_numbers("params", params, DataCopyExtParams)[:-1]
    return whole_numbers("params", params, DataCopyParams)


def _padding(pad: Any) -> tuple[bool, int, int, Any]:
    refuse_set("pad", pad)
    struct_of("pad", pad, DataCopyPadExtParams)
    is_four = isinstance(pad, tuple | list) and len(pad) == 4
    if not is_four or np.ndim(pad[0]) or pad[0] not in (True, False):
        raise ExplorerError(
            tr(
                "pad must be (is_pad, left_padding, right_padding, value), not {pad}.",
                pad=repr(pad),
            )
        )
    left, right = integer("left_padding", pad[1], 0, 255), integer("right_padding", pad[2], 0, 255)
    return bool(pad[0]), left, right, pad[3]
