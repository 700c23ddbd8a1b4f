"""Following an element back through a trace, in one sweep from its end to its start."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from explorer.engine.memory import UNWRITTEN, WRITTEN, Place
from explorer.engine.moves import Move, Operand, schedule
from explorer.engine.tensor import Allocation, Tensor
from explorer.trace.leftovers import LineRuns
from explorer.trace.lifetimes import Lifetime, live_at, neighbour_at
from explorer.trace.origin import Kind, Origin
from explorer.trace.record import Instruction, Instructions, Record
from explorer.trace.replay import Replay
from explorer.trace.saturation import saturation_of
from explorer.trace.scalar_reads import ScalarReads

MAX_LINKS = 100_000
SCALAR_RANK = 99  # after every operand

Matters = Callable[[Instruction, Operand], bool]  # whether a source is to be followed


class Moment(NamedTuple):
    """A point in a trace: `iterations` into the instruction at `position`, or right after it."""

    position: int
    iterations: int | None = 0


class Want(NamedTuple):
    """A link is waiting to learn who wrote a byte that it read through `tensor`."""

    link: Origin
    tensor: Tensor
    rank: int  # keeps the link's sources in the order of its operands


def follow(
    instructions: Instructions,
    lifetimes: Sequence[Lifetime],
    tensor: Tensor,
    address: int,
    moment: Moment,
    matters: Matters = lambda _instruction, _source: True,
    texts: Mapping[str, str] | None = None,
) -> Origin:
    """The origin of the element at an address, without values. `with_values` adds those.

    With the `texts` of the program's files, scalars are followed too.
    """
    scalars = None if texts is None else ScalarReads(instructions, lifetimes, texts)
    sweep = _Sweep(tensor, address, matters, scalars)
    allocs = [event for event in lifetimes if event.begins and event.position <= moment.position]
    records = instructions.records
    for position in range(moment.position, -1, -1):
        if position < len(records) and sweep.may_need(position, records[position]):
            sweep.undo(
                instructions[position], moment.iterations if position == moment.position else None
            )
        while allocs and allocs[-1].position == position:
            sweep.undo_allocation(allocs.pop().allocation)
        if sweep.is_done:
            break
    origin = sweep.finish()
    _name_neighbours(origin, lifetimes, moment)
    _mark_leftovers(origin, instructions)
    return origin


def _mark_leftovers(origin: Origin, instructions: Sequence[Instruction]) -> None:
    on_chip = [
        (source, source.instruction, link.instruction)
        for link in origin
        for source in link.sources
        if link.instruction and source.instruction and source.buffer != "GM"
    ]
    first = min((writer.index for _, writer, _ in on_chip), default=0)
    stop = max((reader.index for _, _, reader in on_chip), default=0)
    runs = LineRuns(instructions[first:stop])
    for source, writer, reader in on_chip:
        if source.kind != "scalar" and not source.refill:
            source.refill = runs.refill(writer, reader)


def _name_neighbours(origin: Origin, lifetimes: Sequence[Lifetime], moment: Moment) -> None:
    """An element past the end of its tensor goes by the name of the tensor that it lies in."""
    live = cache(partial(live_at, lifetimes))
    for link in origin:
        if link.address >= link.allocation.end:
            position = link.instruction.index if link.instruction else moment.position
            neighbour = neighbour_at(link.allocation, link.address, live(position))
            link.overrun, link.allocation = link.allocation, neighbour or link.allocation


class _Sweep:
    def __init__(
        self, tensor: Tensor, address: int, matters: Matters, scalars: ScalarReads | None
    ) -> None:
        self._matters, self._scalars = matters, scalars
        # By the index of a GetValue: the links whose scalar it supplied, and how that is known.
        self._scalar_wants: defaultdict[int, list[tuple[Origin, bool]]] = defaultdict(list)
        self._wants: defaultdict[Place, dict[int, list[Want]]] = defaultdict(dict)
        self._sorted: defaultdict[Place, list[int]] = defaultdict(list)
        self._ranks: dict[Origin, dict[Origin, tuple[int, int]]] = defaultdict(dict)
        self._root = Origin("parts", tensor.allocation, address, tensor.dtype)
        self._links = [self._root]  # each comes before all its sources
        self._want(Want(self._root, tensor, 0), range(address, address + tensor.dtype.itemsize))

    @property
    def is_done(self) -> bool:
        is_waiting = self._scalar_wants or any(self._sorted.values())
        return len(self._links) > MAX_LINKS or not is_waiting

    def _want(self, want: Want, addresses: Sequence[int]) -> None:
        place = want.tensor.allocation.place
        for address in addresses:
            if address not in self._wants[place]:
                insort(self._sorted[place], address)
            self._wants[place].setdefault(address, []).append(want)

    def _wanted(self, place: Place, start: int, end: int) -> list[int]:
        addresses = self._sorted[place]
        return addresses[bisect_left(addresses, start) : bisect_left(addresses, end)]

    def _settle(self, place: Place, address: int, source: Origin) -> None:
        del self._sorted[place][bisect_left(self._sorted[place], address)]
        for want in self._wants[place].pop(address):
            self._ranks[want.link].setdefault(source, (want.rank, source.address))

    def may_need(self, position: int, record: Record) -> bool:
        """Whether an instruction has an operand in a buffer with bytes that are waited for."""
        for allocation in record.allocations:
            if self._sorted.get(allocation.place):
                return True
        return position in self._scalar_wants

    def undo(self, instruction: Instruction, iterations: int | None) -> None:
        """Step back over the first `iterations` of an instruction, or all of it."""
        if instruction.index in self._scalar_wants:
            self._undo_scalar_read(instruction)
        if any(self._wanted(*span) for span in instruction.written_spans()):
            played = list(enumerate(schedule(instruction.moves)))[:iterations]
            for iteration, (move, repeat) in reversed(played):
                self._undo_iteration(instruction, iteration, move, repeat)

    def _undo_scalar_read(self, instruction: Instruction) -> None:
        move, wants = instruction.moves[0], self._scalar_wants.pop(instruction.index)
        register, size = move.dst.tensor, move.dst.tensor.dtype.itemsize
        link = Origin("scalar", register.allocation, register.address, register.dtype, instruction)
        link.is_matched_by_value = all(is_by_value for _, is_by_value in wants)
        self._links.append(link)
        for user, _ in wants:
            self._ranks[user][link] = (SCALAR_RANK, instruction.index)
        for source in move.sources:
            addresses = source.pattern.addresses(0, np.arange(size)).tolist()
            self._want(Want(link, source.tensor, 0), addresses)

    def _want_scalar(self, link: Origin, instruction: Instruction) -> None:
        for read, is_by_value in self._scalars.behind(instruction) if self._scalars else ():
            self._scalar_wants[read.index].append((link, is_by_value))

    def _undo_iteration(
        self, instruction: Instruction, iteration: int, move: Move, repeat: int
    ) -> None:
        tensor, pattern = move.dst.tensor, move.dst.pattern.only(repeat)
        place = tensor.allocation.place
        size = tensor.dtype.itemsize
        validity = move.operation.validity
        kind: Kind = (
            "padding" if validity != WRITTEN else "computed" if move.sources else "constant"
        )
        links: dict[int, Origin] = {}  # by position in the row
        for address in self._wanted(place, pattern.base, pattern.reach):
            position = pattern.position_of(address)
            if position is None:
                continue
            into = position % size
            if position - into not in links:
                link = Origin(
                    kind, tensor.allocation, address - into, tensor.dtype, instruction, iteration
                )
                link.validity, links[position - into] = validity, link
            self._settle(place, address, links[position - into])
        # Only now are the sources asked for, since an iteration reads before it writes.
        sources = [pair for pair in enumerate(move.sources) if self._matters(instruction, pair[1])]
        for position, link in links.items():
            self._links.append(link)
            self._want_scalar(link, instruction)
            for rank, source in sources if kind == "computed" else ():
                fed = move.feeds(repeat, rank, np.arange(position, position + size))
                addresses = source.pattern.addresses(repeat, fed).tolist()
                self._want(Want(link, source.tensor, rank), addresses)

    def undo_allocation(self, allocation: Allocation) -> None:
        """Step back over an allocation, which is as far as its bytes go if it set them."""
        wanted = self._wanted(allocation.place, allocation.address, allocation.end)
        if allocation.preload is not None:
            self._end_at("input", allocation.place, wanted, allocation)
        elif allocation.fresh:
            self._end_at("unwritten", allocation.place, wanted, allocation)

    def _end_at(
        self, kind: Kind, place: Place, addresses: Sequence[int], owner: Allocation | None
    ) -> None:
        leaves: dict[int, Origin] = {}
        for address in addresses:
            allocation = owner or self._wants[place][address][0].tensor.allocation
            start = address - (address - allocation.address) % allocation.dtype.itemsize
            if start not in leaves:
                leaves[start] = leaf = Origin(kind, allocation, start, allocation.dtype)
                leaf.validity = UNWRITTEN if kind == "unwritten" else WRITTEN
                if owner and owner.preload is not None:
                    leaf.value = owner.preload.flat[leaf.index]
            self._settle(place, address, leaves[start])
        self._links += leaves.values()

    def finish(self) -> Origin:
        kind: Kind = "unexplored" if len(self._links) > MAX_LINKS else "unwritten"
        for place, addresses in self._sorted.items():
            self._end_at(kind, place, list(addresses), None)
        for link in reversed(self._links):
            ranks = self._ranks[link]
            link.sources = sorted(ranks, key=ranks.__getitem__)
            # A scalar with no real value has had its finding, and counts as real from then on.
            elements = (source for source in link.sources if source.kind != "scalar")
            link.validity = min([link.validity, *(source.validity for source in elements)])
        root, first = self._root, self._root.sources[0]
        return first if (first.address, first.dtype) == (root.address, root.dtype) else root


def with_values(origin: Origin, replay: Replay, moment: Moment) -> Origin:
    """Fill in what each link held, by running the trace again."""
    due: defaultdict[Moment, list[Origin]] = defaultdict(list)
    for link in origin:
        if link.instruction:
            due[Moment(link.instruction.index, link.iteration + 1)].append(link)
    if origin.kind == "parts":
        due[moment].append(origin)
    for position in sorted({moment.position for moment in due}):
        for iterations, near in replay.iterations(position):
            for link in due.get(Moment(position, iterations), ()):
                store = (near if link.instruction else replay.memory)[link.allocation.place]
                values, _ = store.span(link.address, link.address + link.dtype.itemsize)
                link.value = values.view(link.dtype)[0]
    for link in origin:
        link.saturation = saturation_of(link)
    return origin
