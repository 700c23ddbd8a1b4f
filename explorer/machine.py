"""The machine that programs call. Instructions keep AscendC's names, argument order and units."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import as_elements, element_type
from explorer.engine.limits import MOST_ADDRESS, MOST_CORES
from explorer.engine.recorder import Recorder, check_gm_size
from explorer.engine.tensor import Tensor
from explorer.engine.trace import Trace
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP, buffer_name
from explorer.hardware.lookup import ArchName, get_arch
from explorer.instructions import brcb, copy
from explorer.instructions.call import Call
from explorer.text import counted


class Core:
    """One AI core, with its own nine buffers and pipes. All the cores of a machine share GM."""

    def __init__(self, recorder: Recorder, index: int) -> None:
        self._recorder = recorder
        self.index = index
        self.trace: Trace = recorder.trace
        self.arch: Arch = recorder.trace.arch

    def gm(
        self,
        name: str,
        values: ArrayLike | None = None,
        dtype: object = None,
        *,
        shape: int | tuple[int, ...] | None = None,
    ) -> Tensor:
        """A tensor in global memory: a copy of `values`, or an unwritten one of this `shape`."""
        name = _tensor_name(name)
        kind = None if dtype is None else element_type(dtype)
        if values is not None and shape is None:
            check_gm_size(name, values.nbytes if isinstance(values, np.ndarray) else 0)
            data = as_elements("values", values, kind)
            return self._recorder.allocate(("GM", 0), name, data.shape, data.dtype, None, data)
        if values is not None or shape is None or kind is None:
            raise ExplorerError("gm takes either values, or a shape and a dtype.")
        sizes = shape if isinstance(shape, tuple | list) else (shape,)
        shape = tuple(integer("shape", size, least=0) for size in sizes)
        return self._recorder.allocate(("GM", 0), name, shape, kind, None, None)

    def alloc(
        self,
        buffer: str,
        name: str,
        count: int,
        dtype: object,
        address: int | None = None,
        values: ArrayLike | None = None,
    ) -> Tensor:
        """A tensor of `count` elements in an on-chip buffer.

        It goes in the lowest gap that fits, or at the byte `address`, even over another tensor.
        `values` preloads it, with one value per element or one for all.
        """
        place = (buffer_name(buffer, ON_CHIP), self.index)
        count, kind = integer("count", count, 0, MOST_ADDRESS), element_type(dtype)
        if address is not None:
            address = integer("address", address, 0, MOST_ADDRESS)
        data = None if values is None else as_elements("values", values, kind)
        if data is not None:
            if data.ndim and data.size != count:
                given = counted(data.size, "element")
                raise ExplorerError(f"values has {given}, but count is {count:,}.")
            data = np.broadcast_to(data.reshape(-1), count)
        return self._recorder.allocate(place, _tensor_name(name), (count,), kind, address, data)

    def free(self, tensor: Tensor) -> None:
        """Give back a tensor's whole allocation. Its bytes stay until something overwrites them."""
        self._own(tensor=tensor)
        self._recorder.free(tensor)

    def data_copy(self, dst: Tensor, src: Tensor, params: int | copy.Bursts) -> None:
        """DataCopy. `params` is a count of elements, rounded down to whole blocks, or
        (block_count, block_len, src_gap, dst_gap) with the last three in blocks."""
        self._own(dst=dst, src=src)
        self._run(copy.data_copy(self.arch, dst, src, params))

    def brcb(
        self, dst: Tensor, src: Tensor, repeat: int, strides: tuple[int, int] = (1, 8)
    ) -> None:
        """Brcb: each repeat reads 8 elements of `src` and fills one block of `dst` with each.

        `strides` is (dstBlkStride, dstRepStride), start to start, in blocks.
        """
        self._own(dst=dst, src=src)
        self._run(brcb.brcb(self.arch, dst, src, repeat, strides))

    def _own(self, **tensors: Any) -> None:
        for argument, tensor in tensors.items():
            self.trace.check_owns(argument, tensor)
            if tensor.core != self.index and tensor.buffer != "GM":
                raise ExplorerError(
                    f"{argument} ({tensor}) is in the {tensor.buffer} of core {tensor.core}, which "
                    f"core {self.index} cannot reach. Cores share only GM."
                )

    def _run(self, call: Call) -> None:
        self._recorder.run(
            self.index, call.pipe, call.signature, call.params, call.moves, call.findings
        )

    def __repr__(self) -> str:
        return f"<Core {self.index} of {self.arch.name}>"


class Machine(Core):
    """A simulated NPU. Called directly, it is its core 0.

    With `strict=True` the first error raises `SimulationError`. With `strict=False` it is recorded
    in `trace.findings`, and the machine goes on as the hardware would.
    """

    def __init__(
        self, arch: ArchName = "A2A3", strict: bool = True, sync: str = "auto", cores: int = 1
    ) -> None:
        if not isinstance(strict, bool | np.bool_):
            raise ExplorerError(f"strict must be True or False, not {strict!r}.")
        self.sync = choice("sync", sync, ("auto",))
        cores = integer("cores", cores, 1, MOST_CORES)
        recorder = Recorder(Trace(get_arch(arch), cores), bool(strict))
        super().__init__(recorder, 0)
        self._others = [Core(recorder, index) for index in range(1, cores)]

    @property
    def strict(self) -> bool:
        return self._recorder.strict

    @property
    def cores(self) -> int:
        return self.trace.cores

    def core(self, index: int) -> Core:
        """Core `index`, which has the same methods as the machine."""
        index = integer("core", index, 0, self.cores - 1)
        return self._others[index - 1] if index else self

    def __repr__(self) -> str:
        ran = counted(len(self.trace.instructions), "instruction")
        return f"<Machine {self.arch.name}, {counted(self.cores, 'core')}, {ran}>"


def _tensor_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise ExplorerError(f"name must be some text to call the tensor by, not {name!r}.")
    return name
