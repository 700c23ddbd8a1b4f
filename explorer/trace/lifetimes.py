"""When each tensor of a trace is made and freed."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from explorer.engine.tensor import Allocation


class Lifetime(NamedTuple):
    """An allocation is made or freed, after `position` instructions have run."""

    position: int
    allocation: Allocation
    begins: bool


def live_at(lifetimes: Iterable[Lifetime], position: int) -> list[Allocation]:
    """The tensors that are allocated when the instruction at `position` runs, oldest first."""
    live: dict[Allocation, None] = {}
    for event in takewhile(lambda event: event.position <= position, lifetimes):
        if event.begins:
            live[event.allocation] = None
        else:
            del live[event.allocation]
    return list(live)


def neighbour_at(own: Allocation, address: int, live: Sequence[Allocation]) -> Allocation | None:
    """The tensor that holds an address past the end of another, if any does."""
    holders = (
        each
        for each in reversed(live)
        if each.place == own.place and each.address <= address < each.end
    )
    return next(holders, None) if address >= own.end else None
