"""The on-chip buffers that a kernel has asked for, and the tensors that it knows them by."""

from dataclasses import dataclass, field
from typing import NamedTuple

from explorer.engine.dtypes import DTYPES
from explorer.engine.tensor import Allocation, Tensor


class Flag(NamedTuple):
    event: str
    id: int | None  # None on A5's vector cores, where a queue's buffer has a lock of its own


@dataclass(eq=False)
class Buffer:
    """One buffer of a queue, a TBuf, or the bytes of a tensor that was given an address."""

    tensor: Tensor
    owner: str  # the name of its queue or TBuf
    serial: int = 0  # among its core's buffers
    is_held: bool = True  # False before AllocTensor, and after FreeTensor
    freed_on_line: int | None = None
    filled: Flag | None = None  # up from EnQue to DeQue
    emptied: Flag | None = None  # up from FreeTensor to the next AllocTensor
    own_ids: dict[str, int] = field(default_factory=dict)  # by event, in a queue of depth 0
    user_tag: int = 0
    _loans: dict[tuple[str, str, int], "Loan"] = field(default_factory=dict)

    def loan(self, name: str, type_name: str, offset_bytes: int = 0) -> "Loan":
        """Its bytes from an offset on, under the name and the type of a variable."""
        key = (name, type_name, offset_bytes)
        if key not in self._loans:
            whole, dtype = self.tensor.allocation, DTYPES.get(type_name, DTYPES["uint8"])
            shape = (max(whole.nbytes - offset_bytes, 0) // dtype.itemsize,)
            layout = (name or whole.name, whole.place, whole.address + offset_bytes, shape, dtype)
            part = Allocation(*layout, whole.limit, whole.allocated_at, self.owner)
            self._loans[key] = Loan(part, part.end, self)
        return self._loans[key]


class Loan(NamedTuple):
    """What the handle in a LocalTensor stands for."""

    allocation: Allocation
    end: int
    buffer: Buffer
