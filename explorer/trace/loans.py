"""When queues lent their buffers. What a buffer holds as a new loan begins is stale."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from explorer.engine.memory import Place
from explorer.engine.tensor import Tensor


@dataclass(eq=False, slots=True)
class QueueBuffer:
    queue: str
    event: str  # that of EnQue and DeQue, such as "MTE2_V"
    start: int
    end: int
    # For each loan, the number of instructions that ran before it.
    lent_at: "array[int]" = field(default_factory=lambda: array("q"))


class Loans:
    """Only a running machine has these. A saved trace keeps the findings that came of them."""

    def __init__(self) -> None:
        self._buffers: defaultdict[Place, dict[Tensor, QueueBuffer]] = defaultdict(dict)

    def add_queue(self, name: str, event: str, tensors: Sequence[Tensor]) -> None:
        for each in tensors:
            buffer = QueueBuffer(name, event, each.address, each.end)
            self._buffers[each.allocation.place][each] = buffer

    def begin(self, tensor: Tensor, position: int) -> None:
        """AllocTensor has handed out this buffer."""
        lent_at = self._buffers[tensor.allocation.place][tensor].lent_at
        if lent_at:
            tensor.store.make_stale(tensor.address, tensor.end)
        lent_at.append(position)

    def buffers_at(self, place: Place, address: int) -> Iterator[QueueBuffer]:
        """The latest first. There are several if a pool was reset."""
        buffers = reversed(self._buffers[place].values())
        return (each for each in buffers if each.start <= address < each.end)

    def queue_that_lent(self, place: Place, address: int, writer: int, reader: int) -> str | None:
        """The queue that lent a byte again between these two instructions, if one did."""
        for each in self.buffers_at(place, address):
            later = bisect_right(each.lent_at, writer, lo=min(1, len(each.lent_at)))
            if later < len(each.lent_at) and each.lent_at[later] <= reader:
                return each.queue
        return None
