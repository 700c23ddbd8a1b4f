"""When each node of the graph starts and ends.

A node starts as early as it can. Copies that use GM at the same time share its bandwidth equally,
so their ends are found in the order of time.
"""

from collections.abc import Sequence
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.time.costs import Cost
from explorer.analysis.time.graph import BEGINNING, Graph

Times = NDArray[np.float64]
Indices = NDArray[np.intp]


class Schedule(NamedTuple):
    """By node. The last entry is that of BEGINNING."""

    start_us: Times
    free_us: Times  # when its pipe can start the next
    end_us: Times
    cause: Indices  # the node that it waited for longest


class SharedGm:
    """Every copy in progress is served at the same speed, so one clock of service does for all."""

    def __init__(self) -> None:
        self._arriving: list[tuple[float, int, float]] = []
        self._in_progress: list[tuple[float, int]] = []  # by the service at which each is done
        self._now_us = self._service_us = 0.0

    def add(self, node: int, start_us: float, gm_us: float) -> None:
        heappush(self._arriving, (start_us, node, gm_us))

    def next_served(self) -> tuple[int, float] | None:
        """The next copy to have had all that it needs of GM, and when."""
        arriving, in_progress = self._arriving, self._in_progress
        while arriving or in_progress:
            sharers, served_us = len(in_progress), inf
            if sharers:
                served_us = self._now_us + (in_progress[0][0] - self._service_us) * sharers
            if not arriving or served_us <= arriving[0][0]:
                self._now_us, (self._service_us, node) = served_us, heappop(in_progress)
                return node, served_us
            start_us, node, gm_us = heappop(arriving)
            if sharers:
                self._service_us += (start_us - self._now_us) / sharers
            self._now_us = start_us
            heappush(in_progress, (self._service_us + gm_us, node))
        return None


def schedule(graph: Graph, costs: Sequence[Cost]) -> Schedule:
    """`costs` are those of the instructions. A join costs nothing."""
    previous, awaited, count = graph.previous, graph.awaited, len(graph.previous)
    costs = [*costs, *[Cost(0.0)] * (count - len(costs))]
    start, free, cause = [0.0] * (count + 1), [0.0] * (count + 1), [BEGINNING] * (count + 1)
    end = [inf] * count + [0.0]  # inf until it is known
    held: dict[int, list[int]] = {}  # by the node whose end they need to know
    ready, gm = list(range(count))[::-1], SharedGm()

    def finish(node: int, free_us: float) -> None:
        free[node] = free_us
        # A pipe completes its work in order.
        end[node] = max(free_us + costs[node].latency_us, end[previous[node]])
        if node in held:
            ready.extend(held.pop(node))

    while True:
        if not ready:
            if (served := gm.next_served()) is None:
                break
            node, served_us = served
            finish(node, max(served_us, start[node] + costs[node].occupied_us))
            continue
        node = ready.pop()
        latest = previous[node]
        start_us = inf if end[latest] == inf else free[latest]
        for other in awaited[node]:
            if end[other] > start_us:
                latest, start_us = other, end[other]
        if start_us == inf:
            held.setdefault(latest, []).append(node)
            continue
        start[node], cause[node] = start_us, latest
        occupied_us, _, gm_us = costs[node]
        if gm_us:
            gm.add(node, start_us, gm_us)
        elif occupied_us:
            finish(node, start_us + occupied_us)
        else:
            free[node] = end[node] = start_us
            if node in held:
                ready.extend(held.pop(node))
    # Only a damaged file can have waits that go round in a circle.
    ends = np.nan_to_num(np.array(end), posinf=0)
    return Schedule(np.array(start), np.array(free), ends, np.array(cause, np.intp))
