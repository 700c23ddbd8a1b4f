"""TPipe and TBufPool: each hands out rising addresses, and takes them back only all at once."""

from collections import Counter
from dataclasses import dataclass, field

from explorer.ascendc.bridge.buffers import Buffer
from explorer.ascendc.bridge.device import Device
from explorer.ascendc.bridge.flags import alloc_event_id
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import TPIPE, KernelCore
from explorer.ascendc.bridge.local_tensors import place_tensor
from explorer.ascendc.bridge.queues import Queue
from explorer.engine.allocator import round_up
from explorer.engine.limits import MAX_QUEUE_BUFFERS
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.messages import tr
from explorer.trace.findings import Finding

_CUBE_START_FLAGS = 3  # On a cube core TPipe raises M_MTE1 0 to 2, for the Matmul library.


@dataclass
class Pool:
    name: str = "TPipe"
    start: int = 0
    end: int | None = None  # None for TPipe, which has the whole of every buffer
    used_bytes: Counter[str] = field(default_factory=Counter)  # by buffer
    buffers: list[Buffer] = field(default_factory=list)
    queues: list[Queue] = field(default_factory=list)
    start_flags: list[int] = field(default_factory=list)
    chosen_addresses: list[int] = field(default_factory=list)  # by a kernel's own kind of pool

    def take(self, core: KernelCore, buffer: str, name: str, nbytes: int) -> int:
        """The address of the next `nbytes`."""
        if self.chosen_addresses:
            address = self.chosen_addresses.pop(0)
        else:
            address = self.start + self.used_bytes[buffer]
            self.used_bytes[buffer] += nbytes
        if self.end is not None and address + nbytes > self.end:
            message = tr(
                "With {name} ({nbytes:,} bytes), the pool {pool} needs {needed:,} bytes, but it "
                "has {size:,}.",
                name=name,
                nbytes=nbytes,
                pool=self.name,
                needed=address + nbytes - self.start,
                size=self.end - self.start,
            )
            hint = tr("Give InitBufPool a greater length, or call the pool's Reset first.")
            start = max(address, self.end)
            core.report(
                Finding("capacity", "error", message, hint, buffer, start, address + nbytes - start)
            )
        return address

    def await_queues(self) -> None:
        for queue in self.queues:
            queue.await_all_emptied()

    def rewind(self, core: KernelCore) -> None:
        self.await_queues()
        for buffer in self.buffers:
            core.free(buffer.tensor)
        self.used_bytes, self.buffers, self.queues = Counter(), [], []


def _pool(core: KernelCore, handle: int) -> Pool:
    if handle == TPIPE and TPIPE not in core.objects:
        core.objects[TPIPE] = Pool()
    if not isinstance(pool := core.objects.get(handle), Pool):
        message = tr("This TBufPool has no memory yet.")
        raise core.skip("bounds", message, tr("Call InitBufPool for it first."))
    return pool


def _all_pools(core: KernelCore) -> list[Pool]:
    return [each for each in core.objects.values() if isinstance(each, Pool)]


@handles("init_buffer")
def init_buffer(
    core: KernelCore,
    pool_handle: int,
    handle: int,
    buffer: str,
    source: str,
    target: str,
    depth: int,
    count: int,
    nbytes: int,
) -> None:
    """A TBuf has no `source` and no `target`."""
    pool, name = _pool(core, pool_handle), core.handle_table.variable() or "buffer"
    nbytes = round_up(nbytes, BLOCK_BYTES)
    _check_count(core, pool, count)
    core.check_on_chip(buffer)
    made = []
    for index in range(count):
        own_name = f"{name}.{index}" if count > 1 else name
        tensor = core.alloc(
            buffer, own_name, nbytes, "uint8", pool.take(core, buffer, name, nbytes)
        )
        made.append(Buffer(tensor, name, serial=handle * MAX_QUEUE_BUFFERS + index))
    pool.buffers += made
    if source:
        pool.queues.append(Queue(core, made, (source, target), depth))
    core.objects[handle] = pool.queues[-1] if source else made[0]


def _check_count(core: KernelCore, pool: Pool, count: int) -> None:
    if not 1 <= count <= MAX_QUEUE_BUFFERS:
        message = tr("InitBuffer is asked for {count:,} buffers.", count=count)
        hint = tr("The number of buffers comes first, and then the bytes of each.")
        raise core.skip("range", message, hint)
    if len(pool.buffers) + count > MAX_QUEUE_BUFFERS:
        message = tr("{pool} has room for {most} buffers.", pool=pool.name, most=MAX_QUEUE_BUFFERS)
        core.fault(
            "error", "range", message, tr("Call InitBuffer once for each, outside any loop.")
        )


@handles("init_pool")
def init_pool(
    core: KernelCore, parent: int, handle: int, buffer: str, nbytes: int, shared: int | None
) -> None:
    name, nbytes = core.handle_table.variable() or "TBufPool", round_up(nbytes, BLOCK_BYTES)
    if shared is None:
        start = _pool(core, parent).take(core, buffer, name, nbytes)
    else:
        start = _pool(core, shared).start
    core.objects[handle] = Pool(name, start, start + nbytes)


@handles("pool_address")
def pool_address(core: KernelCore, handle: int, buffer: str) -> int:
    pool = _pool(core, handle)
    return pool.start + pool.used_bytes[buffer]


@handles("set_pool_address")
def set_pool_address(core: KernelCore, handle: int, buffer: str, address: int) -> None:
    pool = _pool(core, handle)
    pool.used_bytes[buffer] = address - pool.start


@handles("choose_address")
def choose_address(core: KernelCore, handle: int, address: int) -> None:
    _pool(core, handle).chosen_addresses.append(address)


@handles("reset_pool")
def reset_pool(core: KernelCore, handle: int) -> None:
    """There is no barrier in it: only the queues' own flags order what reuses the bytes."""
    if handle != TPIPE:
        _pool(core, handle).rewind(core)
        return
    had_start_flags = bool(_pool(core, TPIPE).start_flags)
    _await_start_flags(core)
    for pool in _all_pools(core):
        pool.rewind(core)
    core.event_ids.release_all()
    init_soc_state(core)
    if had_start_flags:
        _set_start_flags(core)


# A TPipe or a TBufPool that is a global is made and destroyed by the host, with no core running.


@handles("begin_pipe", on_device=True)
def begin_pipe(device: Device) -> None:
    if core := device.core:
        reset_pool(core, TPIPE)
        if core.kind == "cube" and not _pool(core, TPIPE).start_flags:
            _set_start_flags(core)


@handles("end_pipe", on_device=True)
def end_pipe(device: Device, with_barrier: bool) -> None:
    """Its buffers stay allocated, so that the last step still shows what the kernel used."""
    if core := device.core:
        for pool in _all_pools(core):
            pool.await_queues()
        _await_start_flags(core)
        if with_barrier:
            core.pipe_barrier("ALL")


@handles("end_pool", on_device=True)
def end_pool(device: Device, handle: int) -> None:
    if device.core and handle in device.core.objects:
        _pool(device.core, handle).await_queues()


@handles("init_soc_state")
def init_soc_state(core: KernelCore) -> None:
    if core.vector_state.counter:
        core.set_mask_norm()
    if core.vector_state.mask is not None:
        core.reset_mask()
    if core.vector_state.atomic:
        core.set_atomic_none()


@handles("pop_stack_buffer")
def pop_stack_buffer(core: KernelCore, handle: int, buffer: str, type_name: str) -> int:
    address = _pool(core, TPIPE).used_bytes[buffer]
    nbytes = max((core.arch.usable(buffer) or 0) - address, 0)
    if buffer == "UB":
        nbytes = core.arch.stack_bytes(address)
    with core.using_the_reserve():
        place_tensor(core, handle, buffer, address, nbytes, type_name)
    return nbytes


def _set_start_flags(core: KernelCore) -> None:
    flags = _pool(core, TPIPE).start_flags
    for _ in range(_CUBE_START_FLAGS):
        flags.append(alloc_event_id(core, "M_MTE1"))
        core.set_flag("M_MTE1", flags[-1])


def _await_start_flags(core: KernelCore) -> None:
    flags = _pool(core, TPIPE).start_flags
    while flags:
        core.wait_flag("M_MTE1", flags.pop(0))
