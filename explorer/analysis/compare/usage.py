"""What a run used: room in each buffer, and bytes on each path."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from explorer.engine.tensor import Allocation
from explorer.hardware.buffers import ON_CHIP, REGISTER
from explorer.messages import tr
from explorer.trace.lifetimes import Lifetime
from explorer.trace.trace import Trace


class Segment(NamedTuple):
    """Where a tensor lies in a buffer."""

    name: str
    start: int
    end: int


class BufferUse(NamedTuple):
    """One buffer at its fullest, on the core that needs most. None means unknown."""

    peak_bytes: int
    end_bytes: int  # where its last tensor ends, or would if a strict machine had not refused it
    capacity_bytes: int | None
    usable_bytes: int | None
    segments: tuple[Segment, ...] = ()

    @property
    def overflows(self) -> bool:
        return self.capacity_bytes is not None and self.end_bytes > self.capacity_bytes

    @property
    def is_past_usable(self) -> bool:
        return self.usable_bytes is not None and self.end_bytes > self.usable_bytes

    @property
    def needed_bytes(self) -> int:
        """The peak. Past a limit it is the end address, since that is what broke the limit."""
        return self.end_bytes if self.is_past_usable else self.peak_bytes


def buffer_uses(trace: Trace) -> dict[str, BufferUse]:
    """The buffers that a run allocated in, or tried to."""
    events: defaultdict[str, list[Lifetime]] = defaultdict(list)
    for event in trace.lifetimes:
        events[event.allocation.place[0]].append(event)
    refused = {
        finding.buffer: finding.address + finding.nbytes
        for finding in sorted(trace.findings, key=lambda each: each.address + each.nbytes)
        if finding.code == "capacity"
    }
    used = (buffer for buffer in ON_CHIP if events[buffer] or buffer in refused)
    return {name: _use(trace, name, events[name], refused.get(name, 0)) for name in used}


def _use(trace: Trace, buffer: str, events: Sequence[Lifetime], refused_end: int) -> BufferUse:
    end = max((event.allocation.end for event in events), default=0)
    capacity, usable = trace.arch.capacity(buffer), trace.arch.usable(buffer)
    tensors = fullest(events, lambda each: each.nbytes)
    if usable is not None and end > usable:
        last = max(range(len(events)), key=lambda index: events[index].allocation.end)
        tensors = _live_after(events, last)
    segments = sorted(
        (Segment(each.name, each.address, each.end) for each in tensors), key=lambda s: s.start
    )
    if refused_end > end:
        segments.append(Segment(tr("refused"), end, refused_end))
    return BufferUse(trace.peak(buffer), max(end, refused_end), capacity, usable, tuple(segments))


def fullest(events: Sequence[Lifetime], nbytes: Callable[[Allocation], int]) -> list[Allocation]:
    """The tensors that one core holds at the moment when they add up to most."""
    totals = Counter[Hashable]()
    most, moment = -1, 0
    for index, (_, allocation, begins) in enumerate(events):
        core = allocation.place[1]
        totals[core] += nbytes(allocation) if begins else -nbytes(allocation)
        if totals[core] > most:
            most, moment = totals[core], index
    return _live_after(events, moment) if events else []


def _live_after(events: Sequence[Lifetime], moment: int) -> list[Allocation]:
    """What is allocated right after an event, on that event's core."""
    core = events[moment].allocation.place[1]
    return [each for each in live(events[: moment + 1]) if each.place[1] == core]


def live(events: Iterable[Lifetime]) -> list[Allocation]:
    """The allocations that these events make and do not free."""
    latest = {event.allocation: event.begins for event in events}
    return [allocation for allocation, begins in latest.items() if begins]


def traffic(trace: Trace) -> dict[tuple[str, str], int]:
    """Bytes by (source, target), on all cores. GM's paths are counted at GM, so without padding;
    the others count the bytes read."""
    moved = Counter[tuple[str, str]]()
    for instruction in trace.instructions:
        for move in instruction.moves:
            target = move.dst.tensor.buffer
            for source in move.sources:
                if source.is_access:
                    counted = move.dst if target == "GM" else source
                    moved[source.tensor.buffer, target] += counted.pattern.nbytes
    # An operand such as a scale may be read on the side, along no path of its own.
    paths = (ends for ends in moved if ends[1] == REGISTER or trace.arch.path(*ends))
    return {ends: moved[ends] for ends in paths}
