"""Queues in TQue's manner: buffers that go round between two pipes, and set their own flags."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

from explorer.engine.limits import MAX_QUEUE_BUFFERS
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice
from explorer.instructions.definition import Definition, Issue
from explorer.instructions.sync import SET_QUEUE_FLAG, WAIT_QUEUE_FLAG
from explorer.machine.reporter import Reporter
from explorer.messages import Message, tr, tr_noop, tr_plural
from explorer.trace.findings import Finding, Severity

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


class QueueLimits:
    """What all the queues of one core share: TPipe's table of buffers, and the ids of flags."""

    def __init__(self) -> None:
        self.buffers = 0
        self.in_use: Counter[tuple[str, str]] = Counter()  # buffers ever allocated, by their pipes


class Queue:
    """Made by `Machine.queue`. A buffer goes through alloc, enqueue, dequeue and free."""

    def __init__(
        self,
        issue: Issue,
        reporter: Reporter,
        name: str,
        pipes: tuple[str, str],
        tensors: Sequence[Tensor],
        limits: QueueLimits,
    ) -> None:
        self.name, self.index = name, tensors[0].core
        self.trace, self.arch = reporter.trace, reporter.trace.arch
        self._issue, self._reporter = issue, reporter
        self._forward, self._back = "_".join(pipes), "_".join(pipes[::-1])
        self._slots = [Slot(each, n, each) for n, each in enumerate(tensors, limits.buffers)]
        self._pipes, self._limits, self._next = pipes, limits, 0
        self._count_buffers()
        self._free, self._filled = deque(self._slots), deque[Slot]()
        self.trace.loans.add_queue(name, self._forward, tensors)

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
        slot = self._next_free()
        if slot.awaits_user:
            self._flag(WAIT_QUEUE_FLAG, self._back, slot)
        else:
            self._count_first_use()
        self.trace.loans.begin(slot.tensor, len(self.trace.instructions.records))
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

    def _next_free(self) -> Slot:
        """AllocTensor goes round the buffers in turn, whatever order they were freed in."""
        while True:
            slot, self._next = self._slots[self._next], (self._next + 1) % len(self._slots)
            if slot in self._free:
                self._free.remove(slot)
                return slot

    def _count_buffers(self) -> None:
        before = self._limits.buffers
        self._limits.buffers += len(self._slots)
        if before <= MAX_QUEUE_BUFFERS < self._limits.buffers:
            message = tr(
                "With {name}, the queues have {count} buffers, but a kernel may have only {most}.",
                name=self.name,
                count=self._limits.buffers,
                most=MAX_QUEUE_BUFFERS,
            )
            self._fault(message, tr("Use fewer, larger buffers."), "range", "warning")

    def _count_first_use(self) -> None:
        """From then on a buffer needs a flag id of its own, when it is filled or freed."""
        self._limits.in_use[self._pipes] += 1
        if self._limits.in_use[self._pipes] == self.arch.sync.flag_ids + 1:
            message = tr(
                "With {name}, more than {most} buffers are in use at one position. {arch} has no "
                "flag for the next, and may hang.",
                name=self.name,
                most=self.arch.sync.flag_ids,
                arch=self.arch.name,
            )
            hint = tr("Put several tensors in one buffer, and reach them by offsets.")
            self._fault(message, hint, "range", "warning")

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

    def _fault(
        self, message: Message, hint: str, code: str = "hazard", severity: Severity = "error"
    ) -> None:
        finding = Finding(code, severity, message, hint, subject=(message.id, self.name))
        self._reporter.report([finding], self.index)

    def __repr__(self) -> str:
        each, count = self._slots[0].tensor.nbytes, len(self._slots)
        size = tr(
            "{count} × {each:,} = {total:,} bytes of UB", count=count, each=each, total=self.nbytes
        )
        return f"<Queue {self.name}: {size}>"
