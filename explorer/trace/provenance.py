"""Following an element back through a trace, in one sweep from its end to its start."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from explorer.engine.memory import UNWRITTEN, WRITTEN, Place
from explorer.engine.moves import Move, Operand, schedule
from explorer.engine.tensor import Allocation, Tensor
from explorer.trace.origin import Kind, Origin
from explorer.trace.record import Instruction
from explorer.trace.replay import Lifetime, Replay, live_at, neighbour_at

MAX_LINKS = 100_000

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
    instructions: Sequence[Instruction],
    lifetimes: Sequence[Lifetime],
    tensor: Tensor,
    address: int,
    moment: Moment,
    matters: Matters = lambda _instruction, _source: True,
) -> Origin:
    """The origin of the element at an address, without values. `with_values` adds those."""
    sweep = _Sweep(tensor, address, matters)
    allocs = [event for event in lifetimes if event.begins and event.position <= moment.position]
    for position in range(moment.position, -1, -1):
        if position < len(instructions):
            sweep.undo(
                instructions[position], moment.iterations if position == moment.position else None
            )
        while allocs and allocs[-1].position == position:
            sweep.undo_allocation(allocs.pop().allocation)
        if sweep.is_done:
            break
    origin = sweep.finish()
    _name_neighbours(origin, lifetimes, moment)
    return origin


def _name_neighbours(origin: Origin, lifetimes: Sequence[Lifetime], moment: Moment) -> None:
    """An element past the end of its tensor goes by the name of the tensor that it lies in."""
    live = cache(partial(live_at, lifetimes))
    for link in origin:
        if link.address >= link.allocation.end:
            position = link.instruction.index if link.instruction else moment.position
            neighbour = neighbour_at(link.allocation, link.address, live(position))
            link.overrun, link.allocation = link.allocation, neighbour or link.allocation


class _Sweep:
    def __init__(self, tensor: Tensor, address: int, matters: Matters) -> None:
        self._matters = matters
        self._wants: defaultdict[Place, dict[int, list[Want]]] = defaultdict(dict)
        self._sorted: defaultdict[Place, list[int]] = defaultdict(list)
        self._ranks: dict[Origin, dict[Origin, tuple[int, int]]] = defaultdict(dict)
        self._root = Origin("parts", tensor.allocation, address, tensor.dtype)
        self._links = [self._root]  # each comes before all its sources
        self._want(Want(self._root, tensor, 0), range(address, address + tensor.dtype.itemsize))

    @property
    def is_done(self) -> bool:
        return len(self._links) > MAX_LINKS or not any(self._sorted.values())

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

    def undo(self, instruction: Instruction, iterations: int | None) -> None:
        """Step back over the first `iterations` of an instruction, or all of it."""
        if any(self._wanted(*span) for span in instruction.written_spans()):
            played = list(enumerate(schedule(instruction.moves)))[:iterations]
            for iteration, (move, repeat) in reversed(played):
                self._undo_iteration(instruction, iteration, move, repeat)

    def _undo_iteration(
        self, instruction: Instruction, iteration: int, move: Move, repeat: int
    ) -> None:
        tensor, pattern = move.dst.tensor, move.dst.pattern.only(repeat)
        place, size, validity = (
            tensor.allocation.place,
            tensor.dtype.itemsize,
            move.operation.validity,
        )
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
        # Only now are the sources asked for, since a iteration reads before it writes.
        sources = [pair for pair in enumerate(move.sources) if self._matters(instruction, pair[1])]
        for position, link in links.items():
            self._links.append(link)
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
            link.validity = min([link.validity, *(source.validity for source in link.sources)])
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
        for iterations in replay.iterations(position):
            for link in due.get(Moment(position, iterations), ()):
                store = replay.memory[link.allocation.place]
                values, _ = store.span(link.address, link.address + link.dtype.itemsize)
                link.value = values.view(link.dtype)[0]
    return origin
