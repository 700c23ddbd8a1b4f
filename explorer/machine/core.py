"""A core, and the machine that holds the cores."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import as_elements, element_type
from explorer.engine.limits import MAX_ADDRESS, MAX_CORES, MAX_QUEUE_BUFFERS
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, are_plain_integers, choice, integer, switch
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import ON_CHIP, buffer_name
from explorer.hardware.lookup import ArchName, get_arch
from explorer.instructions import copy, copy_pad, scalar, sync
from explorer.instructions.call import Call
from explorer.instructions.cube import nd2nz
from explorer.machine.cube_unit import CubeUnit
from explorer.machine.queue import Queue, position_pipes
from explorer.machine.recorder import Recorder, check_gm_size
from explorer.machine.vector_unit import VectorUnit
from explorer.text import counted
from explorer.trace.findings import Finding, SimulationError
from explorer.trace.trace import Trace


class Core(VectorUnit, CubeUnit):
    """One AI core, with its own nine buffers and pipes. All the cores of a machine share GM."""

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
        count, kind = integer("count", count, 0, MAX_ADDRESS), element_type(dtype)
        if address is not None:
            address = integer("address", address, 0, MAX_ADDRESS)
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

    def data_copy(self, dst: Tensor, src: Tensor, params: int | tuple[int, ...]) -> None:
        """DataCopy. `params` is a count of elements, rounded down to whole blocks, or
        (block_count, block_len, src_gap, dst_gap) with the last three in blocks.

        Eight numbers are Nd2NzParams, which turn a matrix in GM into fractals in L1: (ndNum,
        nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride,
        dstNzMatrixStride).
        """
        self._run_again(self._plan_copy, dst, src, params)

    def _plan_copy(self, _: Arch, dst: Tensor, src: Tensor, params: Any) -> Call:
        to_fractals = isinstance(params, tuple | list) and len(params) == len(nd2nz.RANGES)
        return self._plan_once(nd2nz.nd2nz if to_fractals else copy.data_copy, dst, src, params)

    def data_copy_pad(
        self, dst: Tensor, src: Tensor, params: copy.Bursts, pad: copy_pad.Pad | None = None
    ) -> None:
        """DataCopyPad, between GM and UB. `params` is (block_count, block_len_bytes, src_gap,
        dst_gap), and a gap is bytes in GM but blocks in UB. Into UB, `pad` is (is_pad,
        left_padding, right_padding, value), in elements."""
        self._own(dst=dst, src=src)
        # A tile tends to go out to many places in GM, by copies that differ in nothing else.
        repeatable = dst.buffer == "GM" and pad is None and are_plain_integers(params)
        plans, key = self._recorder.plans, (dst.allocation, dst.dtype, src, params)
        earlier = plans.get(key) if repeatable else None
        call = earlier and copy_pad.moved_in_gm(earlier, dst)
        if call is None:
            call = copy_pad.data_copy_pad(self.arch, dst, src, params, pad)
            if repeatable and call.moves and not call.findings:
                self._remember(key, call)
        self._run(call)

    def get_value(self, tensor: Tensor, index: int) -> Any:
        """GetValue: one element, read on the scalar pipe. It is 0 if the read could not be made."""
        self._own(tensor=tensor)
        call = scalar.get_value(self.arch, self.index, tensor, index)
        self._run(call)
        return call.moves[0].dst.tensor.numpy()[0] if call.moves else tensor.dtype.type(0)

    def set_value(self, tensor: Tensor, index: int, value: Any) -> None:
        """SetValue: one element, written on the scalar pipe."""
        self._own(tensor=tensor)
        self._run(scalar.set_value(self.arch, tensor, index, value))

    def set_flag(self, event: str, event_id: int = 0) -> None:
        """SetFlag: for "MTE2_V", raise a flag once MTE2 has finished all that came before."""
        self._run_again(sync.numbered_flag, "set", event, event_id)

    def wait_flag(self, event: str, event_id: int = 0) -> None:
        """WaitFlag: for "MTE2_V", hold V until that flag is up, and lower it."""
        self._run_again(sync.numbered_flag, "wait", event, event_id)

    def pipe_barrier(self, pipe: str) -> None:
        """PipeBarrier: let a pipe, or "ALL", finish what came before."""
        self._run_again(sync.pipe_barrier, pipe)

    def report(self, *findings: Finding) -> None:
        """Add findings that a program has made itself. In strict mode an error raises."""
        self._recorder.report(findings, self.index, None)

    def queue(self, position: str, name: str, count: int, dtype: object, buffers: int = 1) -> Queue:
        """A TQue at "VECIN" or "VECOUT". It takes `buffers` × `count` elements of UB at once."""
        pipes, name = position_pipes(position), _tensor_name(name)
        buffers = integer("buffers", buffers, 1, MAX_QUEUE_BUFFERS)
        tensors: list[Tensor] = []
        try:
            for index in range(buffers):
                own_name = f"{name}.{index}" if buffers > 1 else name
                tensors.append(self.alloc("UB", own_name, count, dtype))
        except SimulationError:
            for tensor in tensors:
                self.free(tensor)
            raise
        return Queue(self._recorder, name, pipes, tensors)

    def __repr__(self) -> str:
        return f"<Core {self.index} of {self.arch.name}>"


class Machine(Core):
    """A simulated NPU. Called directly, it is its core 0.

    With `strict=True` the first error raises `SimulationError`. With `strict=False` it is recorded
    in `trace.findings`, and the machine goes on as the hardware would.

    `sync` says what is ordered without being asked: everything ("auto"), V with V ("flags", the
    compiler's default), or nothing that the hardware does not order itself ("manual").
    """

    def __init__(
        self, arch: ArchName = "A2A3", strict: bool = True, sync: str = "auto", cores: int = 1
    ) -> None:
        sync = choice("sync", sync, ("auto", "flags", "manual"))
        cores = integer("cores", cores, 1, MAX_CORES)
        recorder = Recorder(Trace(get_arch(arch), cores), switch("strict", strict), sync)
        super().__init__(recorder, 0)
        self._others = [Core(recorder, index) for index in range(1, cores)]

    @property
    def strict(self) -> bool:
        return self._recorder.strict

    @property
    def sync(self) -> str:
        return self._recorder.sync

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
