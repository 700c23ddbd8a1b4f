"""Transposes from C++, where TransDataTo5HD's lists may hold bare addresses."""

from explorer.ascendc.bridge.addresses import REGION_BITS
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.dtypes import DTYPES, DType
from explorer.engine.tensor import Tensor
from explorer.instructions.transpose import SIDE, TRANSPOSE_TYPES
from explorer.messages import tr

Fields = tuple[int, ...]

_FIRST_TYPE = 10  # the number of TRANSPOSE_ND2ND_B16 in its enum; the other two follow it


@handles("transpose_axes")
def _axes(
    core: KernelCore, dst: Tensor, src: Tensor, tmp: Tensor, sizes: Fields, kind: int
) -> None:
    if 0 <= kind - _FIRST_TYPE < len(TRANSPOSE_TYPES):
        core.transpose(dst, src, tmp, (*sizes, TRANSPOSE_TYPES[kind - _FIRST_TYPE]))
    elif kind:  # TRANSPOSE_TYPE_NONE does nothing.
        message = tr("Transpose does not take this transposeType.")
        hint = tr("Use TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC or TRANSPOSE_NHWC2NCHW.")
        raise core.skip("unsupported", message, hint)


@handles("transpose_lists")
def _lists(core: KernelCore, type_name: str, params: Fields, *entries: Tensor | int) -> None:
    if type_name not in DTYPES:
        core.not_simulated(tr("The type {name}", name=type_name))
        return
    dtype = DTYPES[type_name]
    tensors = [e if isinstance(e, Tensor) else _tensor_at(core, e, dtype) for e in entries]
    core.trans_data_to_5hd(tensors[:SIDE], tensors[SIDE:], params)


@handles("transpose_stored_lists")
def _stored_lists(core: KernelCore, type_name: str, params: Fields, *lists: Tensor) -> None:
    addresses = [int(address) for each in lists for address in each[:SIDE].numpy()]
    _lists(core, type_name, params, *addresses)


def _tensor_at(core: KernelCore, pointer: int, dtype: DType) -> Tensor:
    """From an address on, in the tensor before it whose address the kernel has taken."""
    address = pointer % 2**REGION_BITS
    if not (starts := [start for start in core.addressed if start <= address]):
        message = tr("TransDataTo5HD has the address {address:,}, in no tensor.", address=address)
        raise core.skip("bounds", message, tr("Take each address with GetPhyAddr."))
    allocation, end, _ = core.addressed[max(starts)]
    end = end - (end - address) % dtype.itemsize if end > address else address
    return Tensor(core.trace.memory, allocation, address, end, dtype)
