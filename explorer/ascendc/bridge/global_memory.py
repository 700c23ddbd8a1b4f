"""What a program has allocated in GM. It outlives a launch, whereas a trace is of one launch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from explorer.ascendc.bridge.addresses import (
    END_REGION,
    FIRST_GM_REGION,
    GM_MARGIN_BYTES,
    REGION_BITS,
)
from explorer.engine.dtypes import DTYPES, Array, DType
from explorer.engine.limits import MAX_GM_BYTES
from explorer.engine.tensor import Tensor
from explorer.machine.core import Core


@dataclass(eq=False)
class Region:
    """One aclrtMalloc, or one pointer among the arguments of `Kernel.run`."""

    start: int  # the pointer that the child has
    nbytes: int
    name: str  # that of the parameter that it was last passed as
    contents: Array | None = None  # its bytes between launches; None if none has been written
    tensor: Tensor | None = None  # in the launch that is running, once that has used it
    fields: Mapping[str, object] | None = None  # tiling data, whose struct is not known yet
    is_tiling: bool = False
    is_written_raw: bool = False  # through a raw pointer, perhaps with no byte changed
    freed_on_line: int | None = None

    def tensor_on(self, core: Core, dtype: DType) -> Tensor:
        """Its bytes have no type, so they take that of the first tensor that is laid over them."""
        if self.tensor is None:
            dtype = DTYPES["uint8"] if self.nbytes % dtype.itemsize else dtype
            if self.contents is None:
                self.tensor = core.gm(self.name, shape=self.nbytes // dtype.itemsize, dtype=dtype)
            else:
                self.tensor = core.gm(self.name, self.contents.view(dtype))
        return self.tensor

    def read(self, offset: int, nbytes: int) -> bytes:
        """Bytes past its end read as zeros."""
        contents = self.contents if self.tensor is None else _bytes_of(self.tensor)
        found = b"" if contents is None else contents[offset : offset + nbytes].tobytes()
        return found.ljust(nbytes, b"\0")

    def write(self, offset: int, data: bytes) -> None:
        """For the host, between launches."""
        if self.contents is None:
            self.contents = np.zeros(self.nbytes, np.uint8)
        self.contents[offset : offset + len(data)] = np.frombuffer(data, np.uint8)

    def keep_results(self) -> None:
        """A launch is over. An atomic add to unwritten bytes changes only their values."""
        if self.tensor and self.tensor.store.planes[:, self.tensor.address : self.tensor.end].any():
            self.contents = _bytes_of(self.tensor).copy()
        self.tensor = None


def _bytes_of(tensor: Tensor) -> Array:
    return tensor.store.span(tensor.address, tensor.end).values


class GlobalMemory:
    def __init__(self) -> None:
        # A freed region is kept, and its addresses are not reused, so that a late use is noticed.
        self.regions: dict[int, Region] = {}
        self._used_bytes = 0

    def allocate(self, name: str, nbytes: int) -> Region | None:
        """None if there is no room."""
        number = FIRST_GM_REGION + len(self.regions)
        if number == END_REGION or self._used_bytes + nbytes > MAX_GM_BYTES:
            return None
        self._used_bytes += nbytes
        self.regions[number] = Region((number << REGION_BITS) + GM_MARGIN_BYTES, nbytes, name)
        return self.regions[number]

    def free(self, region: Region, line: int) -> None:
        self._used_bytes -= region.nbytes
        region.contents, region.freed_on_line = None, line

    def region_at(self, pointer: int) -> Region | None:
        return self.regions.get(pointer >> REGION_BITS)
