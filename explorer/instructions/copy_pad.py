"""DataCopyPad: bursts of any number of bytes between GM and UB.

Lengths are bytes. A gap is bytes in GM and blocks in UB, where every burst starts a new block.
"""

from typing import Any

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import as_scalar
from explorer.engine.memory import PADDING
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import Dummy, Fill
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integer, integers
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions.call import Call
from explorer.instructions.checks import check_alignment, check_bounds
from explorer.instructions.copy import BURST_FIELDS, COPY, Bursts, check_empty_copy
from explorer.trace.record import Signature

_PARAMS = "({dst}, {src}, {{{blockCount}, {blockLen}, {srcGap}, {dstGap}}}"
_PAD = ", {{{isPad}, {leftPadding}, {rightPadding}, {paddingValue}}}"
PLAIN = Signature("DataCopyPad", _PARAMS + ")", "burst")
PADDED = Signature("DataCopyPad", _PARAMS + _PAD + ")", "burst")

Pad = tuple[bool, int, int, Any]
_ADVICE = "; blockLen counts bytes, and a gap is bytes in GM but blocks in UB"


def data_copy_pad(arch: Arch, dst: Tensor, src: Tensor, params: Bursts, pad: Pad | None) -> Call:
    # DataCopyExtParams ends with a reserved field.
    reserved = ("rsv",) * (isinstance(params, tuple | list) and len(params) > len(BURST_FIELDS))
    fields = integers("params", params, BURST_FIELDS + reserved) | _pad_fields(pad, dst)
    inbound = src.buffer == "GM"
    if pad is not None and not inbound:
        raise ExplorerError("pad applies only to a copy from GM into UB.")
    signature = PLAIN if pad is None else PADDED
    call = Call(arch, signature, "MTE2" if inbound else "MTE3", dst=dst, src=src, **fields)
    if not (_is_supported(call, dst, src) and call.same_type(dst=dst, src=src)):
        return call
    bursts = call.field("blockCount", 12, "Split it into several copies.")
    length = _burst_bytes(call, dst.dtype.itemsize)
    gm_gap, ub_gap = _gaps(call, length, inbound)
    if bursts == 0 or length == 0:
        check_empty_copy(call)
        return call
    gm, ub = (src, dst) if inbound else (dst, src)
    gm_role, ub_role = ("src", "dst") if inbound else ("dst", "src")
    in_gm = Pattern(gm.address, length, bursts, length + gm_gap)
    left, right = _pad_bytes(call, dst) if pad else (0, 0)
    filled = round_up(left + length + right, BLOCK_BYTES)
    in_ub = Pattern(ub.address, filled, bursts, filled + ub_gap * BLOCK_BYTES)
    outer = Operand(gm_role, gm, in_gm, f"blockLen + {gm_role}Gap")
    inner = Operand(ub_role, ub, in_ub, f"padded burst + {ub_role}Gap")

    check_alignment(call, ub_role, ub)
    # The rest of the last block is not held against the tensor: AscendC allocates whole blocks.
    ub_end = in_ub.reach - filled + left + length + right
    verbs = ("reads", "writes") if inbound else ("writes", "reads")
    simulated = check_bounds(call, outer, in_gm.reach, verbs[0], _ADVICE)
    if check_bounds(call, inner, ub_end, verbs[1], _ADVICE) and simulated:
        call.moves = (
            _copy_in(call, inner, outer, left, right) if inbound else [Move(COPY, outer, (inner,))]
        )
    return call


def _pad_fields(pad: Pad | None, dst: Tensor) -> dict[str, Any]:
    if pad is None:
        return {}
    if not isinstance(pad, tuple | list) or len(pad) != 4 or pad[0] not in (True, False):
        raise ExplorerError(
            f"pad must be (is_pad, left_padding, right_padding, value), not {pad!r}."
        )
    return {
        "isPad": bool(pad[0]),
        "leftPadding": integer("left_padding", pad[1], 0, 255),
        "rightPadding": integer("right_padding", pad[2], 0, 255),
        "paddingValue": as_scalar("the padding value", pad[3], dst.dtype),
    }


def _is_supported(call: Call, dst: Tensor, src: Tensor) -> bool:
    arch = call.arch
    if arch.copy_pad == "no":
        hint = "Use data_copy, with lengths rounded up to whole blocks."
        call.report("error", "unsupported", f"{arch.name} has no DataCopyPad instruction.", hint)
        return False
    if {src.buffer, dst.buffer} != {"GM", "UB"}:
        message = f"DataCopyPad copies between GM and UB, not from {src.buffer} to {dst.buffer}."
        call.report("error", "unsupported", message, "Use data_copy for other paths.")
        return False
    if arch.copy_pad != "yes":
        call.unconfirmed(f"No manual lists DataCopyPad for {arch.name}.")
    return True


def _burst_bytes(call: Call, element_bytes: int) -> int:
    length = call.field("blockLen", 21, "Split it into several bursts.")
    if length % element_bytes:
        message = (
            f"DataCopyPad's blockLen is {length:,} bytes, which is no whole number of "
            f"{element_bytes}-byte elements."
        )
        hint = f"blockLen counts bytes: for {length:,} elements, pass {length * element_bytes:,}."
        call.report("error", "alignment", message, hint)
    return length - length % element_bytes


def _gaps(call: Call, length: int, inbound: bool) -> tuple[int, int]:
    """The gap in GM and the gap in UB."""
    in_gm, in_ub = ("srcGap", "dstGap") if inbound else ("dstGap", "srcGap")
    if not call.arch.copy_pad_steps_back:
        return call.field(in_gm, 32), call.field(in_ub, 32)
    steps_back = inbound and -length <= call.params[in_gm] < 0
    return call.params[in_gm] if steps_back else call.field(in_gm, 40), call.field(in_ub, 16)


def _pad_bytes(call: Call, dst: Tensor) -> tuple[int, int]:
    size = dst.dtype.itemsize
    left, right = (call.params[side] * size for side in ("leftPadding", "rightPadding"))
    if max(left, right) > BLOCK_BYTES:
        message = f"DataCopyPad pads with {max(left, right):,} bytes, but the most is 32 a side."
        hint = f"Padding counts elements: use at most {BLOCK_BYTES // size}."
        call.report("error", "range", message, hint)
    if size == 8 and call.params["isPad"] and call.params["paddingValue"] != 0:
        message = f"DataCopyPad pads {dst.dtype.name} only with 0."
        call.report("error", "range", message, "Pad with 0, then overwrite it.")
    return left, right


def _copy_in(call: Call, dst: Operand, src: Operand, left: int, right: int) -> list[Move]:
    """Each burst is its left padding, its data, and whatever fills out its last block."""
    length, size = src.pattern.width, dst.tensor.dtype.itemsize
    rest = dst.pattern.width - left - length

    def part(offset: int, nbytes: int) -> Operand:
        return dst._replace(
            pattern=dst.pattern._replace(base=dst.pattern.base + offset, width=nbytes)
        )

    data = Move(COPY, part(left, length), (src,))
    if not left and not right:
        first = src._replace(pattern=src.pattern._replace(width=size), is_access=False)
        phrase = "dummy copies of {0} fill out the block, in {place}"
        dummy = Move(Dummy(phrase, order=np.arange(rest) % size), part(length, rest), (first,))
        return [data, dummy] if rest else [data]
    value = call.params["paddingValue"]
    filler: Operation = Fill(
        "arbitrary padding fills {place}", element=bytes(size), validity=PADDING
    )
    if call.params["isPad"]:
        filler = Fill(f"the padding value {value!s} fills {{place}}", element=value.tobytes())
    moves = [Move(filler, part(0, left), ()), data, Move(filler, part(left + length, rest), ())]
    return [move for move in moves if move.dst.pattern.width]


def moved_in_gm(earlier: Call, dst: Tensor) -> Call | None:
    """A faultless copy out to GM, aimed at another place. None if that place needs checking."""
    _, width, bursts, pitch, *_ = earlier.moves[0].dst.pattern
    if (bursts - 1) * pitch + width > dst.nbytes:
        return None
    return earlier.on(dst, earlier.params["src"], Pattern(dst.address, width, bursts, pitch))
