"""The on-chip buffers of a run, core by core."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from explorer.analysis.space.accesses import Accesses, accesses_by_place
from explorer.analysis.space.byte_sets import of_spans, union, without
from explorer.analysis.space.tensors import TensorUse, tensor_uses
from explorer.engine.memory import Place
from explorer.engine.overlap import Runs
from explorer.hardware.buffers import ON_CHIP
from explorer.trace.lifetimes import Lifetime
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace


@dataclass(eq=False)
class BufferSpace:
    """One buffer of one core."""

    name: str
    core: int
    events: Sequence[Lifetime]
    accesses: Accesses
    peak_bytes: int

    @cached_property
    def tensors(self) -> list[TensorUse]:
        return tensor_uses((self.name, self.core), self.events, self.accesses)

    @cached_property
    def allocated(self) -> Runs:
        """The bytes that a tensor has at some time."""
        return of_spans({(each.address, each.end) for _, each, _ in self.events})

    @cached_property
    def touched(self) -> Runs:
        every = range(len(self.accesses.footprints))
        return union(self.accesses.touched(every, is_write) for is_write in (False, True))

    @property
    def is_used(self) -> bool:
        return bool(self.allocated.nbytes or self.touched.nbytes)

    @property
    def untouched_bytes(self) -> int:
        """Those that are allocated, and that nothing touches at any time."""
        return without(self.allocated, self.touched).nbytes

    @property
    def stray(self) -> Runs:
        """The bytes that are touched but never allocated: a library's stack, or an overrun."""
        return without(self.touched, self.allocated)


class Space:
    """`instructions` and `lifetimes` are those of the trace, or of its beginning."""

    def __init__(
        self, trace: Trace, instructions: Sequence[Instruction], lifetimes: Sequence[Lifetime]
    ) -> None:
        self._trace = trace
        accesses = accesses_by_place(instructions)
        events: defaultdict[Place, list[Lifetime]] = defaultdict(list)
        for event in lifetimes:
            events[event.allocation.place].append(event)
        self._buffers = {
            place: BufferSpace(*place, events[place], accesses[place], trace.peak_bytes[place])
            for place in {*events, *accesses}
            if place[0] in ON_CHIP
        }

    def buffers(self, core: int) -> list[BufferSpace]:
        """Those that a core uses."""
        return [self._buffers[name, core] for name in ON_CHIP if (name, core) in self._buffers]

    def busiest_cores(self) -> list[int]:
        """The core that reads and writes most bytes on chip: one of each kind, in a mixed launch.

        Between equals, it is the one that allocates most, and then the first.
        """
        moved, allocated = Counter[int](), Counter[int]()
        for each in self._buffers.values():
            moved[each.core] += each.accesses.bytes_moved
            allocated[each.core] += each.peak_bytes
        first_cube = self._trace.cores - self._trace.cube_cores
        kinds = ([core for core in moved if (core >= first_cube) == cube] for cube in (False, True))
        return [max(kind, key=lambda c: (moved[c], allocated[c], -c)) for kind in kinds if kind]
