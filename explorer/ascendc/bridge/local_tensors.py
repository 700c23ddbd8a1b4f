"""LocalTensor: giving one its bytes, and finding them again from its handle."""

from explorer.ascendc.bridge.addresses import on_chip_pointer
from explorer.ascendc.bridge.buffers import Buffer, Loan
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.dtypes import DTYPES
from explorer.engine.tensor import Tensor
from explorer.messages import tr


def lend(core: KernelCore, handle: int, buffer: Buffer, type_name: str, offset: int = 0) -> None:
    core.handle_table.loans[handle] = buffer.loan(core.handle_table.variable(), type_name, offset)


def loan_of(core: KernelCore, handle: int) -> Loan:
    if loan := core.handle_table.loans.get(handle):
        return loan
    message = tr("A LocalTensor here has been declared, but not given any memory.")
    raise core.skip("bounds", message, tr("Assign it the result of AllocTensor, DeQue or Get."))


@handles("get_tensor")
def get_tensor(core: KernelCore, owner: int, tensor: int, type_name: str, offset: int) -> None:
    if not isinstance(buffer := core.objects.get(owner), Buffer):
        return  # Kernels often Get a TBuf that only another branch sets up and uses.
    lend(core, tensor, buffer, type_name, offset)


@handles("place_tensor")
def place_tensor(
    core: KernelCore, handle: int, buffer: str, address: int, nbytes: int, type_name: str
) -> None:
    name = core.handle_table.variable() or f"{buffer}@{address}"
    tensor = core.tensor_at(buffer, name, address, nbytes, DTYPES.get(type_name, DTYPES["uint8"]))
    if tensor not in core.placed_loans:
        core.placed_loans[tensor] = Loan(tensor.allocation, tensor.end, Buffer(tensor, name))
    core.handle_table.loans[handle] = core.placed_loans[tensor]


@handles("local_address")
def local_address(core: KernelCore, handle: int, offset_bytes: int) -> int:
    allocation, _, _ = loan = loan_of(core, handle)
    if allocation.place[0] == "UB":
        core.addressed[allocation.address] = loan
    return on_chip_pointer(allocation.place[0], allocation.address + offset_bytes)


@handles("peek")
def peek(core: KernelCore, tensor: Tensor, index: int) -> bytes:
    """The value of `tensor(index)`. Its GetValue, if it has one, comes next and is checked."""
    start = tensor.address + index * tensor.dtype.itemsize
    if (end := start + tensor.dtype.itemsize) > tensor.allocation.limit:
        return b""
    return tensor.store.span(start, end).values.tobytes()


@handles("set_user_tag")
def set_user_tag(core: KernelCore, handle: int, tag: int) -> None:
    loan_of(core, handle).buffer.user_tag = tag


@handles("user_tag")
def user_tag(core: KernelCore, handle: int) -> int:
    return loan_of(core, handle).buffer.user_tag
