"""Queues in TQue's manner: buffers that go round between two pipes, and set their own flags."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice
from explorer.instructions import sync
from explorer.machine.recorder import Recorder
from explorer.machine.unit import Unit
from explorer.text import counted
from explorer.trace.findings import Finding

POSITIONS: dict[str, sync.Event] = {
    "VECIN": ("MTE2", "V"),
    "VECOUT": ("V", "MTE3"),
    "VECIN_VECOUT": ("MTE2", "MTE3"),
}


def position_pipes(position: str) -> sync.Event:
    """The pipe that fills a queue's buffers, and the pipe that uses them."""
    return POSITIONS[choice("position", str(position).rpartition("::")[2], POSITIONS)]


@dataclass(eq=False)
class Slot:
    """One of a queue's buffers. It also names that buffer's flags, which no id can clash with."""

    tensor: Tensor
    loan: Tensor  # the same bytes as last handed out; this stops being valid when it is freed
    awaits_user: bool = False  # freed, with a flag up that the next alloc must wait for

    def __str__(self) -> str:
        return self.tensor.name


class Queue(Unit):
    """Made by `Machine.queue`. A buffer goes through alloc, enqueue, dequeue and free."""

    def __init__(
        self, recorder: Recorder, name: str, pipes: sync.Event, tensors: Sequence[Tensor]
    ) -> None:
        super().__init__(recorder, tensors[0].core)
        self.name, self._forward, self._back = name, pipes, (pipes[1], pipes[0])
        self._slots = [Slot(tensor, tensor) for tensor in tensors]
        self._free, self._filled = deque(self._slots), deque[Slot]()

    @property
    def nbytes(self) -> int:
        """What all its buffers cost."""
        return sum(slot.tensor.nbytes for slot in self._slots)

    def alloc(self) -> Tensor:
        """AllocTensor: the next free buffer, once its last user has finished with it."""
        if not self._free:
            buffers = counted(len(self._slots), "buffer")
            message = f"{self.name} has {buffers} and none is free, so alloc cannot go on."
            self._fault(message, "Free a tensor first, or give the queue another buffer.")
            return self._slots[0].loan
        slot = self._free.popleft()
        if slot.awaits_user:
            self._flag("wait", self._back, slot)
        whole = slot.tensor
        slot.loan = Tensor(
            replace(whole.allocation, lent=True), whole.address, whole.shape, whole.dtype
        )
        return slot.loan

    def enqueue(self, tensor: Tensor) -> None:
        """EnQue: say that the buffer has been filled."""
        slot = self._held(tensor, "enqueue")
        if slot:
            self._flag("set", self._forward, slot)
            self._filled.append(slot)

    def dequeue(self) -> Tensor:
        """DeQue: the oldest filled buffer, once the filling has finished."""
        if not self._filled:
            self._fault(
                f"{self.name} is empty, so dequeue cannot go on.", "Enqueue a tensor first."
            )
            return self._slots[0].loan
        slot = self._filled.popleft()
        self._flag("wait", self._forward, slot)
        return slot.loan

    def free(self, tensor: Tensor) -> None:
        """FreeTensor: give the buffer back, to be filled again."""
        slot = self._held(tensor, "free")
        if slot:
            self._flag("set", self._back, slot, optional=True)
            slot.awaits_user = True
            self._recorder.invalidate(slot.loan.allocation)
            self._free.append(slot)

    def _held(self, tensor: Tensor, action: str) -> Slot | None:
        """The slot behind a tensor that the program holds now."""
        self._own(tensor=tensor)
        if freed_by := tensor.allocation.freed_by:
            message = f"Cannot {action} {tensor.name}: it was freed on line {freed_by.number}."
            self._fault(message, "Get a buffer with alloc first.", "bounds")
            return None
        slot = next((s for s in self._slots if s.loan.allocation is tensor.allocation), None)
        if slot is None:
            raise ExplorerError(f"tensor ({tensor}) did not come from the queue {self.name}.")
        if slot in self._filled or slot in self._free:
            message = (
                f"Cannot {action} {tensor.name}: it is in the queue, not in the program's hands."
            )
            self._fault(message, "The order is alloc, enqueue, dequeue, free.")
            return None
        return slot

    def _flag(
        self, kind: Literal["set", "wait"], pipes: sync.Event, slot: Slot, optional: bool = False
    ) -> None:
        self._run(sync.flag(self.arch, kind, pipes, slot, optional))

    def _fault(self, message: str, hint: str, code: str = "hazard") -> None:
        self._recorder.report([Finding(code, "error", message, hint)], self.index, None)

    def __repr__(self) -> str:
        each, count = self._slots[0].tensor.nbytes, len(self._slots)
        return f"<Queue {self.name}: {count} × {each:,} = {self.nbytes:,} bytes of UB>"
