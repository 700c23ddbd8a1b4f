"""GetValue and SetValue: the scalar unit reads or writes one element."""

from typing import Any

from explorer.engine.dtypes import as_scalar
from explorer.engine.limits import MAX_ADDRESS
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import Fill
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Allocation, Tensor
from explorer.errors import integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import REGISTER
from explorer.instructions.call import Call
from explorer.instructions.checks import check_bounds
from explorer.trace.record import Signature

GET_VALUE = Signature("GetValue", "({src}, {index})", "")
SET_VALUE = Signature("SetValue", "({dst}, {index}, {value})", "")
_LOAD = Operation("{0} is read into the scalar unit")


def get_value(arch: Arch, core: int, src: Tensor, index: int) -> Call:
    """The value lands in a register, so that it can be followed like any other."""
    call = Call(arch, GET_VALUE, "S", src=src, index=integer("index", index, 0, MAX_ADDRESS))
    if source := _element(call, "src", src, "reads"):
        size = src.dtype.itemsize
        slot = Allocation(
            "value", (REGISTER, core), 0, size, src.dtype, size, src.allocation.memory
        )
        register = Operand(
            "dst", Tensor(slot, 0, (1,), src.dtype), Pattern(0, size), is_access=False
        )
        call.moves = [Move(_LOAD, register, (source,))]
    return call


def set_value(arch: Arch, dst: Tensor, index: int, scalar: Any) -> Call:
    index, value = integer("index", index, 0, MAX_ADDRESS), as_scalar("value", scalar, dst.dtype)
    call = Call(arch, SET_VALUE, "S", dst=dst, index=index, value=value)
    if target := _element(call, "dst", dst, "writes"):
        call.moves = [
            Move(Fill(f"{value!s} goes to {{place}}", element=value.tobytes()), target, ())
        ]
    return call


def _element(call: Call, role: str, tensor: Tensor, verb: str) -> Operand | None:
    if tensor.buffer not in ("UB", "GM"):
        message = f"{call.name} reaches only UB and GM, but {tensor} is in {tensor.buffer}."
        call.report("error", "unsupported", message, "Copy it to one of them first.")
        return None
    size = tensor.dtype.itemsize
    operand = Operand(role, tensor, Pattern(tensor.address + call.params["index"] * size, size))
    return operand if check_bounds(call, operand, operand.pattern.end, verb) else None
