"""TQue and TQueBind: buffers that go round between two pipes, with a flag for each hand-over."""

from collections import deque

from explorer.ascendc.bridge.buffers import Buffer, Flag
from explorer.ascendc.bridge.flags import alloc_event_id
from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.ascendc.bridge.local_tensors import lend, loan_of
from explorer.messages import tr, tr_plural

_LOCKS_BUFFERS = (3510, 5102)  # There a vector queue has a lock for each buffer, and uses no ids.

# The pipe that fills a buffer, and the pipe that uses it, for each path that a queue can stand for.
_PIPES = {
    ("GM", "UB"): ("MTE2", "V"),
    ("UB", "GM"): ("V", "MTE3"),
    ("UB", "UB"): ("MTE2", "MTE3"),
    ("GM", "L1"): ("MTE2", "MTE1"),
    ("UB", "L1"): ("MTE3", "MTE1"),
    ("L1", "UB"): ("MTE1", "V"),
    ("L1", "FBuffer"): ("MTE1", "FIX"),
    ("L0C", "GM"): ("M", "FIX"),
    ("L0C", "L1"): ("M", "FIX"),
    ("L0C", "UB"): ("M", "FIX"),
    **{("GM", buffer): ("MTE2", "M") for buffer in ("L0A", "L0B")},
    **{("L1", buffer): ("MTE1", "M") for buffer in ("L0A", "L0B", "Bias")},
}
_EVENTS = {path: ("_".join(pipes), "_".join(pipes[::-1])) for path, pipes in _PIPES.items()}
_ORDER_HINT = tr("The order is AllocTensor, EnQue, DeQue, FreeTensor.")


class Queue:
    def __init__(
        self, core: KernelCore, buffers: list[Buffer], path: tuple[str, str], depth: int
    ) -> None:
        self.name, self.buffers, self.depth = buffers[0].owner, buffers, depth
        self.filled: deque[Buffer] = deque()
        self._core, self._next = core, 0
        self._forward, self._back = self._events(path)
        self._has_locks = core.arch.npu_arch in _LOCKS_BUFFERS and buffers[0].tensor.buffer == "UB"
        self._loans, self._records = core.trace.loans, core.trace.instructions.records
        self._loans.add_queue(self.name, self._forward, [each.tensor for each in buffers])
        for buffer in buffers:
            buffer.is_held = False
            if depth == 0 and not self._has_locks:  # Its buffers keep their ids for good.
                buffer.own_ids = {e: alloc_event_id(core, e) for e in (self._forward, self._back)}
                buffer.emptied = self._set(self._back, buffer)

    def _events(self, path: tuple[str, str]) -> tuple[str, str]:
        if path not in _EVENTS:
            what = tr("A queue from {source} to {target}", source=path[0], target=path[1])
            self._core.not_simulated(what)
        return _EVENTS.get(path, ("V_V", "V_V"))

    def alloc(self) -> Buffer:
        """The next buffer in turn that is free, once its last user has finished with it."""
        count = len(self.buffers)
        for index in range(self._next, self._next + count):
            if not (buffer := self.buffers[index % count]).is_held:
                self._next, buffer.is_held, buffer.freed_on_line = (index + 1) % count, True, None
                self._await_emptied(buffer)
                self._loans.begin(buffer.tensor, len(self._records))
                return buffer
        message = tr_plural(
            "{name} has {count:,} buffer and none is free, so AllocTensor never returns.",
            "{name} has {count:,} buffers and none is free, so AllocTensor never returns.",
            count,
            name=self.name,
        )
        self._fault(message, tr("Call FreeTensor first, or ask InitBuffer for another buffer."))
        return self.buffers[0]

    def enqueue(self, name: str, buffer: Buffer, path: tuple[str, str]) -> None:
        if not self._is_in_hand("EnQue", name, buffer):
            return
        if 0 < self.depth <= len(self.filled):
            message = tr(
                "{name} has a depth of {depth}, and is full, so EnQue loses a tensor.",
                name=self.name,
                depth=self.depth,
            )
            self._fault(message, tr("Call DeQue first, or give the TQue a greater depth."))
        buffer.filled = self._set(self._events(path)[0], buffer)
        self.filled.append(buffer)

    def dequeue(self) -> Buffer:
        """The oldest filled buffer, once the filling has finished."""
        if not self.filled:
            message = tr("{name} is empty, so DeQue has no tensor to give.", name=self.name)
            self._fault(message, tr("Call EnQue first."))
            return self.buffers[0]
        buffer = self.filled.popleft()
        flag, buffer.filled = buffer.filled, None
        assert flag
        self._wait(flag, buffer)
        return buffer

    def free(self, name: str, buffer: Buffer) -> None:
        if self._is_in_hand("FreeTensor", name, buffer):
            buffer.emptied = self._set(self._back, buffer)
            buffer.is_held, buffer.freed_on_line = False, self._core.line

    def await_all_emptied(self) -> None:
        for buffer in self.buffers:
            self._await_emptied(buffer)

    def _await_emptied(self, buffer: Buffer) -> None:
        if flag := buffer.emptied:
            buffer.emptied = None
            self._wait(flag, buffer)

    def _set(self, event: str, buffer: Buffer) -> Flag:
        if self._has_locks or event in buffer.own_ids:
            flag = Flag(event, buffer.own_ids.get(event))
        else:
            flag = Flag(event, alloc_event_id(self._core, event))
        self._core.set_buffer_flag(flag, buffer)
        return flag

    def _wait(self, flag: Flag, buffer: Buffer) -> None:
        self._core.wait_buffer_flag(flag, buffer)
        if flag.id is not None and flag.event not in buffer.own_ids:
            self._core.event_ids.release(flag.event, flag.id)

    def _is_in_hand(self, call: str, name: str, buffer: Buffer) -> bool:
        if (line := buffer.freed_on_line) is not None:
            message = tr(
                "{call} is given {name}, which was freed on line {line}.",
                call=call,
                name=name,
                line=line,
            )
            self._fault(message, _ORDER_HINT, "bounds")
        elif buffer.filled:
            message = tr("{call} is given {name}, which is in the queue.", call=call, name=name)
            self._fault(message, _ORDER_HINT)
        else:
            return True
        return False

    def _fault(self, message: str, hint: str, code: str = "hazard") -> None:
        self._core.fault("error", code, message, hint, (getattr(message, "id", ""), self.name))


def _queue(core: KernelCore, handle: int) -> Queue:
    if not isinstance(queue := core.objects.get(handle), Queue):
        message = tr("This queue has no buffers yet.")
        raise core.skip("bounds", message, tr("Call InitBuffer for it first."))
    return queue


@handles("alloc_tensor")
def alloc_tensor(core: KernelCore, queue: int, tensor: int, type_name: str) -> None:
    lend(core, tensor, _queue(core, queue).alloc(), type_name)


@handles("enque")
def enque(core: KernelCore, queue: int, tensor: int, source: str, target: str) -> None:
    allocation, _, buffer = loan_of(core, tensor)
    _queue(core, queue).enqueue(allocation.name, buffer, (source, target))


@handles("deque")
def dequeue(core: KernelCore, queue: int, tensor: int, type_name: str) -> None:
    lend(core, tensor, _queue(core, queue).dequeue(), type_name)


@handles("free_tensor")
def free_tensor(core: KernelCore, queue: int, tensor: int) -> None:
    allocation, _, buffer = loan_of(core, tensor)
    _queue(core, queue).free(allocation.name, buffer)


@handles("free_all_event")
def free_all_event(core: KernelCore, queue: int) -> None:
    if queue:
        _queue(core, queue).await_all_emptied()


@handles("tensors_in_queue")
def tensors_in_queue(core: KernelCore, queue: int) -> int:
    return queue and len(_queue(core, queue).filled)


@handles("has_idle_buffer")
def has_idle_buffer(core: KernelCore, queue: int) -> bool:
    return bool(queue) and not all(each.is_held for each in _queue(core, queue).buffers)
