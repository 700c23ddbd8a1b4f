"""What cores send each other through barriers and flags, and to which of them it goes."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.hardware.cores import CROSS_CORE_FLAG_IDS
from explorer.instructions.between_cores import ONE_VECTOR_CORE_MODE
from explorer.machine.placement import Placement
from explorer.trace.core_order import CoreSync, Progress


class Signal(NamedTuple):
    sync: CoreSync
    progress: Progress  # all that its senders had finished, or knew to be finished


class Route(NamedTuple):
    """Once every sender has set the flag, each receiver's count of it goes up by one."""

    flag: Hashable
    senders: tuple[int, ...]
    receivers: tuple[int, ...]


class Signals:
    """Those of one launch."""

    def __init__(self, places: Sequence[Placement], log: list[CoreSync]) -> None:
        self.places, self._log = places, log
        self.every_core = tuple(range(len(places)))
        self.vector_cores = tuple(each.core for each in places if not each.is_cube)
        self.cube_cores = self.every_core[len(self.vector_cores) :]
        self.in_gm: dict[int, Signal] = {}  # from the last IBSet or IBWait, by the flag's address
        self.first_counters: dict[Hashable, dict[int, int]] = {}  # by software barrier and core
        # What each sender has set, while some other has yet to.
        self._sent: defaultdict[Route, dict[int, deque[tuple[int, Progress]]]] = defaultdict(dict)
        self._arrived: defaultdict[tuple[int, Hashable], deque[Signal]] = defaultdict(deque)

    def of_its_kind(self, core: int) -> tuple[int, ...]:
        return self.cube_cores if self.places[core].is_cube else self.vector_cores

    def flag_route(self, core: int, mode: int, flag_id: int) -> Route:
        """Where CrossCoreSetFlag's flag goes in each of its modes."""
        second, flag = divmod(flag_id, CROSS_CORE_FLAG_IDS)
        if mode == 0:
            return Route(flag, self.of_its_kind(core), self.of_its_kind(core))
        place = self.places[core]
        own, others = (self._in_block(place, kind) for kind in (place.is_cube, not place.is_cube))
        if mode != ONE_VECTOR_CORE_MODE:
            return Route(flag, own, own if mode == 1 else others)
        # The cube core has a range of ids for each of its vector cores.
        if place.is_cube:
            return Route(flag, own, others[second : second + 1])
        return Route(flag + CROSS_CORE_FLAG_IDS * place.index_in_block, (core,), others)

    def _in_block(self, place: Placement, is_cube: bool) -> tuple[int, ...]:
        cores = self.cube_cores if is_cube else self.vector_cores
        count = len(cores) // place.blocks
        return cores[place.block * count : (place.block + 1) * count]

    def send(self, route: Route, core: int, instruction: int, progress: Progress) -> None:
        sent = self._sent[route]
        sent.setdefault(core, deque()).append((instruction, progress))
        if len(sent) == len(route.senders):
            sets, clocks = zip(*(each.popleft() for each in sent.values()), strict=True)
            self._sent[route] = {sender: rest for sender, rest in sent.items() if rest}
            signal = self.logged(sorted(sets), np.maximum.reduce(clocks))
            for receiver in route.receivers:
                self._arrived[receiver, route.flag].append(signal)

    def logged(self, sets: list[int], progress: Progress) -> Signal:
        self._log.append(sync := CoreSync(sets, []))
        return Signal(sync, progress)

    def has_arrived(self, core: int, flag: Hashable) -> bool:
        return bool(self._arrived[core, flag])

    def receivers_over(self, route: Route, count: int) -> list[int]:
        """Those that have more than `count` of its flag still to wait for."""
        return [core for core in route.receivers if len(self._arrived[core, route.flag]) > count]

    def take(self, core: int, flag: Hashable) -> Signal:
        return self._arrived[core, flag].popleft()

    def awaited_cores(self, core: int, flag: Hashable) -> list[int]:
        """Those that have yet to set a flag which some other has."""
        return [
            sender
            for route, sent in self._sent.items()
            if sent and route.flag == flag and core in route.receivers
            for sender in route.senders
            if sender not in sent
        ]
