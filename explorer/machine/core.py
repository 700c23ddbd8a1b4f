"""A core, and the machine that holds the cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from inspect import iscoroutinefunction, isgeneratorfunction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import Array, DType, as_elements, element_type, least_nbytes
from explorer.engine.limits import MAX_ADDRESS, MAX_CORES, MAX_QUEUE_BUFFERS, check_gm_size
from explorer.engine.tensor import Allocation, Tensor
from explorer.errors import ExplorerError, choice, integer, integers, switch
from explorer.hardware.buffers import BLOCK_BYTES, ON_CHIP, buffer_name
from explorer.hardware.lookup import ArchName, get_arch
from explorer.hardware.vector import PIPES
from explorer.instructions.definition import Tensors
from explorer.instructions.families import make_plan
from explorer.machine.library.methods import Library
from explorer.machine.placement import Placement, placements
from explorer.machine.queue import Queue, QueueLimits, position_pipes
from explorer.machine.recorder import Recorder
from explorer.machine.shared import Shared
from explorer.machine.supervision import enrol
from explorer.machine.threads import CoreThreads
from explorer.machine.waits import Waits
from explorer.messages import clauses, tr
from explorer.text import counted, listed
from explorer.trace.findings import Finding
from explorer.trace.location import Location, SourceLine
from explorer.trace.plan import CoreState
from explorer.trace.trace import SYNC_MODES, SimulationError, Trace

_GM = ("GM", 0)
_MIXES = ((0, 1), (1, 0), (1, 1), (1, 2))


class Core(Library, Waits):
    """One AI core, with its own nine buffers and pipes. All the cores of a machine share GM."""

    def __init__(self, shared: Shared, index: int) -> None:
        self._shared, self.index = shared, index
        self.trace, self.arch = shared.trace, shared.trace.arch
        self._implicit_tensors: dict[tuple[str, DType], Tensor] = {}
        self._queue_limits = QueueLimits()
        self._recorder = Recorder(shared, index)
        self._issue = self._recorder.issue

    @property
    def vector_state(self) -> CoreState:
        """The mask and the other settings that the core's next instruction will run with."""
        return self._recorder.state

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
            nbytes = least_nbytes(values, kind)
            check_gm_size(name, self._shared.allocations.find(_GM, nbytes) + nbytes)
            data = as_elements("values", values, kind)
            return self._allocate(_GM, name, data.shape, data.dtype, None, data)
        if values is not None or shape is None or kind is None:
            raise ExplorerError(tr("gm takes either values, or a shape and a dtype."))
        sizes = shape if isinstance(shape, tuple | list) else (shape,)
        return self._allocate(
            _GM, name, tuple(integer("shape", n, 0) for n in sizes), kind, None, None
        )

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
        data = None if values is None else _preload(values, count, kind)
        return self._allocate(place, _tensor_name(name), (count,), kind, address, data)

    def free(self, tensor: Tensor) -> None:
        """Give back a tensor's whole allocation. Its bytes stay until something overwrites them."""
        self._operands(tensor=tensor)
        self._shared.allocations.free(tensor)

    def report(self, *findings: Finding | Iterable[Finding]) -> None:
        """Add findings that a program has made itself. In strict mode an error raises."""
        flat: list[Any] = [
            f for each in findings for f in (each if isinstance(each, list | tuple) else [each])
        ]
        for each in flat:
            if not isinstance(each, Finding):
                raise ExplorerError(
                    tr(
                        "report takes findings made with ex.Finding, not {type}.",
                        type=type(each).__name__,
                    )
                )
        self._shared.reporter.report(flat, self.index)

    @contextmanager
    def at(self, file: object, line: int, text: str = "", function: str = "") -> Iterator[None]:
        """Within this `with` block, calls on any core count as made on this line of this file.

        It is for programs that run another language's source. One inside another is called by it.
        """
        locator = self._shared.reporter.locator
        where = SourceLine(str(file), integer("line", line, 0), str(text))
        outer = locator.supplied
        if outer is None:
            locator.supplied = Location(where, (), (str(function),))
        else:
            locator.supplied = outer.calling(where, str(function))
        try:
            yield
        finally:
            locator.supplied = outer

    def queue(self, position: str, name: str, count: int, dtype: object, buffers: int = 1) -> Queue:
        """A TQue at "VECIN" or "VECOUT". It takes `buffers` × `count` elements of UB at once.

        As in InitBuffer, each buffer is rounded up to whole blocks.
        """
        pipes, name = position_pipes(position), _tensor_name(name)
        buffers = integer("buffers", buffers, 1, MAX_QUEUE_BUFFERS)
        per_block = BLOCK_BYTES // element_type(dtype).itemsize
        count = round_up(integer("count", count, least=1), per_block)
        tensors: list[Tensor] = []
        try:
            for index in range(buffers):
                own_name = f"{name}.{index}" if buffers > 1 else name
                tensors.append(self.alloc("UB", own_name, count, dtype))
        except SimulationError:
            for tensor in tensors:
                self.free(tensor)
            raise
        return Queue(self._issue, self._shared.reporter, name, pipes, tensors, self._queue_limits)

    def _allocate(self, *arguments: Any) -> Tensor:
        if self._shared.before_call:
            self._shared.before_call()
        return self._shared.allocations.allocate(*arguments)

    def _operands(self, **tensors: Any) -> Tensors:
        memory = self.trace.memory
        for argument in tensors:
            tensor = tensors[argument]
            if type(tensor) is not Tensor or tensor.memory is not memory:
                self.trace.check_owns(argument, tensor)
            buffer, core = tensor.allocation.place
            if core != self.index and buffer != "GM":
                raise ExplorerError(
                    tr(
                        "{argument} ({tensor}) is in the {buffer} of core {core}, which core {own} "
                        "cannot reach. Cores share only GM.",
                        argument=argument,
                        tensor=tensor,
                        buffer=buffer,
                        core=core,
                        own=self.index,
                    )
                )
        return tensors

    def _implicit(self, name: str, buffer: str, address: int, nbytes: int, dtype: DType) -> Tensor:
        if (name, dtype) not in self._implicit_tensors:
            place, shape = (buffer, self.index), (nbytes // dtype.itemsize,)
            allocation = Allocation(name, place, address, shape, dtype, limit=address + nbytes)
            self._implicit_tensors[name, dtype] = allocation.tensor(self.trace.memory)
        return self._implicit_tensors[name, dtype]

    def __repr__(self) -> str:
        return str(tr("<Core {index} of {arch}>", index=self.index, arch=self.arch.name))


class Machine(Core):
    """A simulated NPU. Called directly, it is its core 0.

    With `strict=True` the first error raises `SimulationError`. With `strict=False` it is recorded
    in `trace.findings`, and the machine goes on as the hardware would.

    `sync` says what is ordered without being asked: everything ("auto"); what the vendor's compiler
    orders by default, which is V with V, and S with V, MTE2 and MTE3 ("compiler"); only V with V
    ("flags"); or nothing that the hardware does not order itself ("manual").
    """

    def __init__(
        self, arch: ArchName = "A2A3", strict: bool = True, sync: str = "auto", cores: int = 1
    ) -> None:
        sync = choice("sync", sync, SYNC_MODES)
        cores = integer("cores", cores, 1, MAX_CORES)
        shared = Shared(Trace(get_arch(arch), cores, make_plan), switch("strict", strict), sync)
        enrol(shared)
        super().__init__(shared, 0)
        self._others = [Core(shared, index) for index in range(1, cores)]
        self._recorders = [each._recorder for each in (self, *self._others)]

    @property
    def strict(self) -> bool:
        return self._shared.reporter.strict

    @property
    def sync(self) -> str:
        return self._shared.sync

    @property
    def cores(self) -> int:
        return self.trace.cores

    def core(self, index: int) -> Core:
        """Core `index`, which has the same methods as the machine."""
        index = integer("core", index, 0, self.cores - 1)
        return self._others[index - 1] if index else self

    def launch(self, body: Callable[[Core], object], mix: tuple[int, int] = (0, 1)) -> None:
        """Run `body(core)` on every core. One that has to wait for others is suspended meanwhile.

        `mix` is the cube and vector cores of each block, as in `__mix__(1, 2)`. A launch starts
        after all that came before it has finished, and it has finished when this returns.
        """
        shared = self._shared
        if not callable(body) or isgeneratorfunction(body) or iscoroutinefunction(body):
            raise ExplorerError(
                tr(
                    "launch takes a plain function of one core, as in m.launch(body), not {value}.",
                    value=repr(body),
                )
            )
        if shared.scheduler:
            raise ExplorerError(tr("A launch cannot start while another is running."))
        scheduler = shared.begin_launch(_placements(mix, self.cores))
        try:
            self._finish_every_pipe()
            CoreThreads(shared, scheduler, lambda index: body(self.core(index))).run()
        finally:
            shared.end_launch()
            self._finish_every_pipe()
        if deadlock := scheduler.deadlock():
            finding, core, location = deadlock
            self.trace.stuck_cores = sorted(scheduler.waits)
            shared.reporter.report([finding], core, location)
        else:
            shared.reporter.finish_launch()

    def _finish_every_pipe(self) -> None:
        finished = dict.fromkeys(PIPES, len(self.trace.instructions) - 1)
        for recorder in self._recorders:
            recorder.hold_every_pipe(finished)

    def __repr__(self) -> str:
        ran = counted(len(self.trace.instructions), "instruction")
        return f"<Machine {clauses(self.arch.name, counted(self.cores, 'core'), ran)}>"


def _placements(mix: object, cores: int) -> list[Placement]:
    cube, vector = integers("mix", mix, ("cube_cores", "vector_cores")).values()
    if (cube, vector) not in _MIXES:
        raise ExplorerError(
            tr(
                "mix must be {mixes}, not {mix}.",
                mixes=listed(map(str, _MIXES), "or"),
                mix=str(mix),
            )
        )
    if cores % (cube + vector):
        raise ExplorerError(
            tr(
                "With mix={mix} a block has {count} cores, but the machine has {cores:,}. Give it "
                "a multiple of {count}.",
                mix=str(mix),
                count=cube + vector,
                cores=cores,
            )
        )
    return placements(cube, vector, cores // (cube + vector))


def _preload(values: ArrayLike, count: int, dtype: DType) -> Array:
    """One value for each element. Too many are refused before they take any memory."""
    given = least_nbytes(values, dtype) // dtype.itemsize
    if given <= max(count, 1):
        data = as_elements("values", values, dtype)
        if data.ndim == 0 or data.size == count:
            return np.broadcast_to(data.reshape(-1), count)
        given = data.size
    raise ExplorerError(
        tr(
            "values has {amount}, but count is {count:,}.",
            amount=counted(given, "element"),
            count=count,
        )
    )


def _tensor_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise ExplorerError(
            tr("name must be some text to call the tensor by, not {name}.", name=repr(name))
        )
    return name
