"""The tensors of one buffer, and which of their bytes are read and written.

A byte counts as touched if any instruction reads or writes it while the tensor is allocated,
under whatever name. So the run would not miss the bytes that are never touched.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from explorer.analysis.space.accesses import Accesses
from explorer.analysis.space.byte_sets import clipped, gaps, shifted, spans_of, union
from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.engine.memory import Place
from explorer.engine.overlap import Runs
from explorer.engine.tensor import Allocation
from explorer.messages import tr
from explorer.text import Table, Tabular, address_text, listed
from explorer.trace.lifetimes import Lifetime

MAX_SPANS_SHOWN = 4
_QUEUE_BUFFER = re.compile(r"(.+)\.\d+", re.DOTALL)  # "loads.1" is a buffer of the queue "loads"


class Extent(NamedTuple):
    """Where a part lies. `base` is the address from which its offsets count."""

    start: int
    end: int
    base: int


@dataclass(eq=False)
class Part:
    """A tensor, or one buffer of a queue. If it is freed and made again, it is the same part."""

    name: str
    # For each place where it has lain, the instructions that ran while it was there.
    lifetimes: dict[Extent, list[range]] = field(default_factory=dict)
    # `measure` sets the rest. These bytes are offsets, and not addresses.
    read: Runs = field(init=False)
    written: Runs = field(init=False)
    untouched: Runs = field(init=False)
    nbytes: int = field(init=False)

    def untouched_at(self, extent: Extent) -> Runs:
        """As addresses."""
        return clipped(shifted(self.untouched, extent.base), extent.start, extent.end)

    def measure(self, accesses: Accesses) -> None:
        read, written = [], []
        for (start, end, base), lifetimes in self.lifetimes.items():
            near = set[int]().union(*(accesses.near(start, end, each) for each in lifetimes))
            read.append(shifted(clipped(accesses.touched(near, False), start, end), -base))
            written.append(shifted(clipped(accesses.touched(near, True), start, end), -base))
        self.read, self.written = union(read), union(written)
        first = min(each.start - each.base for each in self.lifetimes)
        stop = max(each.end - each.base for each in self.lifetimes)
        self.untouched = gaps(union([self.read, self.written]), first, stop)
        self.nbytes = stop - first


@dataclass(repr=False, eq=False)
class TensorUse(Tabular):
    """A tensor, a TBuf, or a queue with all its buffers. Each byte counts once."""

    name: str
    buffer: str
    core: int
    parts: Sequence[Part]  # a queue's buffers, or the tensors that have this name at one time
    variables: Sequence[str] = ()  # what C++ calls the tensors that it takes from it

    @property
    def address(self) -> int:
        return min(extent.start for part in self.parts for extent in part.lifetimes)

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self.parts)

    @property
    def read_bytes(self) -> int:
        return sum(part.read.nbytes for part in self.parts)

    @property
    def written_bytes(self) -> int:
        return sum(part.written.nbytes for part in self.parts)

    @property
    def untouched_bytes(self) -> int:
        return sum(part.untouched.nbytes for part in self.parts)

    @property
    def touched_bytes(self) -> int:
        return self.nbytes - self.untouched_bytes

    @property
    def summary(self) -> str:
        return untouched_sentence(self.name, self.untouched_bytes, self.nbytes)

    def table(self) -> Table:
        rows = [
            (
                part.name,
                f"{self.buffer} {address_text(min(part.lifetimes).start)}",
                *(f"{n:,}" for n in (part.nbytes, part.read.nbytes, part.written.nbytes)),
                _offsets_text(part.untouched),
            )
            for part in self.parts
        ]
        header = (tr("Tensor"), tr("Address"), tr("Bytes"), tr("Read"), tr("Written"))
        known_as = tr("The source also calls it {names}.", names=list(self.variables))
        notes = [known_as] if self.variables else []
        return Table(self.summary, (*header, tr("Offsets never touched")), rows, notes)


def untouched_sentence(name: str, untouched: int, nbytes: int) -> str:
    holes = {"name": name, "untouched": untouched, "nbytes": nbytes}
    if not untouched:
        return tr("All {nbytes:,} bytes of {name} are touched.", **holes)
    if untouched == nbytes:
        return tr("None of the {nbytes:,} bytes of {name} is ever touched.", **holes)
    return tr("{untouched:,} of the {nbytes:,} bytes of {name} are never touched.", **holes)


def _offsets_text(runs: Runs) -> str:
    first_runs = spans_of(Runs(*(side[:MAX_SPANS_SHOWN] for side in runs)))
    spans = [tr("{first:,} to {last:,}", first=start, last=end - 1) for start, end in first_runs]
    if rest := len(runs.starts) - len(spans):
        spans.append(tr("{count:,} more", count=rest))
    return listed(spans) if spans else ""


def tensor_uses(place: Place, events: Iterable[Lifetime], accesses: Accesses) -> list[TensorUse]:
    """For the allocations and accesses of one buffer of one core, in the order of addresses."""
    parts = _parts(events)
    names, owned = {part.name for part in parts}, defaultdict(list)
    for part in parts:
        part.measure(accesses)
        owned[_owner(part.name, names)].append(part)
    variables: defaultdict[str | None, dict[str, None]] = defaultdict(dict)
    for each in accesses.tensors:
        if each.name not in names or _owner(each.name, names) != each.queue:
            variables[each.queue][each.name] = None
    uses = [TensorUse(name, *place, own, tuple(variables[name])) for name, own in owned.items()]
    return sorted(uses, key=lambda use: use.address)


def _owner(name: str, names: set[str]) -> str:
    """The queue that has a buffer of this name, or else the name itself."""
    match = _QUEUE_BUFFER.fullmatch(name)
    return match[1] if match and {f"{match[1]}.0", f"{match[1]}.1"} <= names else name


class _Namesakes:
    """Sorts the allocations that have one name into parts."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._live: dict[Allocation, tuple[Part, Extent, int]] = {}  # and its lifetime's index
        self._idle: list[Part] = []

    def allocate(self, allocation: Allocation, position: int) -> None:
        part, extent = self._part_for(allocation.name, allocation.address, allocation.end)
        lifetimes = part.lifetimes.setdefault(extent, [])
        self._live[allocation] = part, extent, len(lifetimes)
        lifetimes.append(range(position, MAX_INSTRUCTIONS))

    def free(self, allocation: Allocation, position: int) -> None:
        part, extent, index = self._live.pop(allocation)
        part.lifetimes[extent][index] = range(part.lifetimes[extent][index].start, position)
        if all(other is not part for other, _, _ in self._live.values()):
            self._idle.append(part)

    def _part_for(self, name: str, start: int, end: int) -> tuple[Part, Extent]:
        """The one that has some of these bytes now, or else one that was freed, or a new one."""
        for part, extent, _ in self._live.values():
            if extent.start < end and start < extent.end:
                return part, Extent(start, end, extent.base)
        extent = Extent(start, end, start)
        if not self._idle:
            self.parts.append(Part(name))
            return self.parts[-1], extent
        part = max(self._idle, key=lambda idle: extent in idle.lifetimes)
        self._idle.remove(part)
        return part, extent


def _parts(events: Iterable[Lifetime]) -> list[Part]:
    by_name: defaultdict[str, _Namesakes] = defaultdict(_Namesakes)
    for position, allocation, begins in events:
        namesakes = by_name[allocation.name]
        (namesakes.allocate if begins else namesakes.free)(allocation, position)
    return [part for each in by_name.values() for part in each.parts]
