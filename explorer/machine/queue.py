"""Queues in TQue's manner: buffers that go round between two pipes, and set their own flags."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice
from explorer.instructions.definition import Definition, Issue
from explorer.instructions.sync import SET_QUEUE_FLAG, WAIT_QUEUE_FLAG
from explorer.machine.reporter import Reporter
from explorer.messages import Message, tr, tr_noop, tr_plural
from explorer.trace.findings import Finding

# The pipe that fills a queue's buffers, and the pipe that uses them.
POSITIONS = {"VECIN": ("MTE2", "V"), "VECOUT": ("V", "MTE3"), "VECIN_VECOUT": ("MTE2", "MTE3")}

_FREED = {
    "enqueue": tr_noop("Cannot enqueue {name}: it was freed on line {line}."),
    "free": tr_noop("Cannot free {name}: it was freed on line {line}."),
}
_NOT_HELD = {
    "enqueue": tr_noop("Cannot enqueue {name}: it is in the queue, not in the program's hands."),
    "free": tr_noop("Cannot free {name}: it is in the queue, not in the program's hands."),
}


def position_pipes(position: str) -> tuple[str, str]:
    return POSITIONS[choice("position", str(position).rpartition("::")[2], POSITIONS)]


@dataclass(eq=False)
class Slot:
    """One of a queue's buffers."""

    tensor: Tensor
    serial: int  # among its core's buffers; with the tensor's name, it names their flags
    loan: Tensor  # the same bytes as last handed out; this stops being valid when it is freed
    awaits_user: bool = False  # freed, with a flag up that the next alloc must wait for


class Queue:
    """Made by `Machine.queue`. A buffer goes through alloc, enqueue, dequeue and free."""

    def __init__(
        self,
        issue: Issue,
        reporter: Reporter,
        name: str,
        pipes: tuple[str, str],
        tensors: Sequence[Tensor],
        first_serial: int,
    ) -> None:
        self.name, self.index = name, tensors[0].core
        self.trace, self.arch = reporter.trace, reporter.trace.arch
        self._issue, self._reporter = issue, reporter
        self._forward, self._back = "_".join(pipes), "_".join(pipes[::-1])
        self._slots = [Slot(each, n, each) for n, each in enumerate(tensors, first_serial)]
        self._free, self._filled = deque(self._slots), deque[Slot]()

    @property
    def nbytes(self) -> int:
        """What all its buffers cost."""
        return sum(slot.tensor.nbytes for slot in self._slots)

    def alloc(self) -> Tensor:
        """AllocTensor: the next free buffer, once its last user has finished with it."""
        if not self._free:
            message = tr_plural(
                "{name} has {count:,} buffer and none is free, so alloc cannot go on.",
                "{name} has {count:,} buffers and none is free, so alloc cannot go on.",
                len(self._slots),
                name=self.name,
            )
            self._fault(message, tr("Free a tensor first, or give the queue another buffer."))
            return self._slots[0].loan
        slot = self._free.popleft()
        if slot.awaits_user:
            self._flag(WAIT_QUEUE_FLAG, self._back, slot)
        slot.loan = slot.tensor.allocation.lent_by(self.name).tensor(self.trace.memory)
        return slot.loan

    def enqueue(self, tensor: Tensor) -> None:
        """EnQue: say that the buffer has been filled."""
        if slot := self._held(tensor, "enqueue"):
            self._flag(SET_QUEUE_FLAG, self._forward, slot)
            self._filled.append(slot)

    def dequeue(self) -> Tensor:
        """DeQue: the oldest filled buffer, once the filling has finished."""
        if not self._filled:
            message = tr("{name} is empty, so dequeue cannot go on.", name=self.name)
            self._fault(message, tr("Enqueue a tensor first."))
            return self._slots[0].loan
        slot = self._filled.popleft()
        self._flag(WAIT_QUEUE_FLAG, self._forward, slot)
        return slot.loan

    def free(self, tensor: Tensor) -> None:
        """FreeTensor: give the buffer back, to be filled again."""
        if slot := self._held(tensor, "free"):
            self._flag(SET_QUEUE_FLAG, self._back, slot, must_be_waited_for=False)
            slot.awaits_user = True
            slot.loan.allocation.freed_on_line = self.trace.instructions.records[
                -1
            ].location.line.number
            self._free.append(slot)

    def _held(self, tensor: Tensor, action: str) -> Slot | None:
        """The slot behind a tensor that the program holds now."""
        self.trace.check_owns("tensor", tensor)
        if (line := tensor.allocation.freed_on_line) is not None:
            message = Message(_FREED[action], {"name": tensor.name, "line": line})
            self._fault(message, tr("Get a buffer with alloc first."), "bounds")
            return None
        slot = next((s for s in self._slots if s.loan.allocation is tensor.allocation), None)
        if slot is None:
            raise ExplorerError(
                tr(
                    "tensor ({tensor}) did not come from the queue {name}.",
                    tensor=tensor,
                    name=self.name,
                )
            )
        if slot in self._filled or slot in self._free:
            message = Message(_NOT_HELD[action], {"name": tensor.name})
            self._fault(message, tr("The order is alloc, enqueue, dequeue, free."))
            return None
        return slot

    def _flag(
        self, call: Definition, event: str, slot: Slot, must_be_waited_for: bool = True
    ) -> None:
        arguments = (event, slot.tensor.allocation.name, slot.serial, must_be_waited_for)
        self._issue(call, {}, arguments)

    def _fault(self, message: Message, hint: str, code: str = "hazard") -> None:
        finding = Finding(code, "error", message, hint, subject=(message.id, self.name))
        self._reporter.report([finding], self.index)

    def __repr__(self) -> str:
        each, count = self._slots[0].tensor.nbytes, len(self._slots)
        return f"<Queue {self.name}: {count} × {each:,} = {self.nbytes:,} bytes of UB>"  # not prose
