"""Making and freeing a machine's tensors."""

from collections import defaultdict
from math import lcm

from explorer.engine.allocator import Allocator
from explorer.engine.dtypes import Array, DType
from explorer.engine.limits import MAX_OVERRUN_BYTES, check_gm_size, check_simulated
from explorer.engine.memory import Place
from explorer.engine.tensor import Allocation, Tensor
from explorer.hardware.buffers import BLOCK_BYTES, CUBE_ALIGNMENT_BYTES
from explorer.machine.reporter import Reporter
from explorer.machine.room import placement_findings
from explorer.messages import tr
from explorer.trace.findings import Finding
from explorer.trace.lifetimes import Lifetime


class Allocations:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter, self._trace = reporter, reporter.trace
        self._allocators: defaultdict[Place, Allocator] = defaultdict(Allocator)

    def limit(self, buffer: str) -> int:
        """The address up to which an on-chip buffer is simulated."""
        return (self._trace.arch.capacity(buffer) or 0) + MAX_OVERRUN_BYTES

    def find(self, place: Place, nbytes: int) -> int:
        """The lowest free address on a boundary that suits PTO, the cube and the blocks alike."""
        arch_boundary = self._trace.arch.alignment(place[0]) or 1
        boundary = lcm(arch_boundary, CUBE_ALIGNMENT_BYTES.get(place[0], BLOCK_BYTES))
        return self._allocators[place].find(nbytes, boundary)

    def allocate(
        self,
        place: Place,
        name: str,
        shape: tuple[int, ...],
        dtype: DType,
        address: int | None = None,
        preload: Array | None = None,
    ) -> Tensor:
        trace = self._trace
        allocation = Allocation(
            *(name, place, address or 0, shape, dtype, self.limit(place[0])),
            allocated_at=len(trace.instructions),
            fresh=address is None,
            preload=preload,
        )
        if address is None:
            allocation.address = self.find(place, allocation.nbytes)
        self._check(allocation)
        self._record(Lifetime(allocation.allocated_at, allocation, begins=True))
        return allocation.tensor(trace.memory)

    def _check(self, allocation: Allocation) -> None:
        buffer, core = allocation.place
        if buffer == "GM":
            check_gm_size(allocation.name, allocation.end)
            allocation.limit = allocation.end + MAX_OVERRUN_BYTES
            return
        findings = placement_findings(self._trace.arch, allocation)
        if allocation.preload is not None and not self._reporter.refuses(findings):
            check_simulated(allocation.name, allocation.end, allocation.limit)
        self._reporter.report(findings, core)

    def free(self, tensor: Tensor) -> None:
        allocation = tensor.allocation
        if allocation.queue is not None:
            message = tr(
                "{name} belongs to a queue, so the machine cannot free it.", name=tensor.name
            )
            self._refuse(tensor, message, tr("Call the queue's free."))
        elif (line := allocation.freed_on_line) is not None:
            message = tr("{name} was already freed, on line {line}.", name=tensor.name, line=line)
            self._refuse(tensor, message, tr("Free each tensor once."))
        else:
            line = self._reporter.locator.location().line.number
            self._record(Lifetime(len(self._trace.instructions), allocation, begins=False), line)

    def _refuse(self, tensor: Tensor, message: str, hint: str) -> None:
        finding = Finding("bounds", "error", message, hint, subject=tensor.allocation.identity)
        self._reporter.report([finding], tensor.core)

    def _record(self, event: Lifetime, freed_on_line: int | None = None) -> None:
        """Change the allocator, memory and the trace together, even if an interrupt comes."""
        trace, allocation = self._trace, event.allocation
        count, place = len(trace.lifetimes), allocation.place

        def commit(allocator: Allocator) -> None:
            _follow(allocator, event)
            if event.begins:
                allocation.initialize(trace.memory)
            allocation.freed_on_line = freed_on_line
            trace.peak_bytes[place] = max(trace.peak_bytes[place], allocator.used_bytes)
            trace.lifetimes[count:] = [event]

        try:
            commit(self._allocators[place])
        except BaseException:
            self._allocators[place] = Allocator()
            for earlier in trace.lifetimes[:count]:
                if earlier.allocation.place == place:
                    _follow(self._allocators[place], earlier)
            commit(self._allocators[place])
            raise


def _follow(allocator: Allocator, event: Lifetime) -> None:
    (allocator.take if event.begins else allocator.release)(event.allocation)
