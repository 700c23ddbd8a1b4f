"""When each node of the graph starts and ends.

A node starts as early as it can. Copies that use GM at the same time share its bandwidth equally,
so their ends are found in the order of time.
"""

from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.time.columns import Indices
from explorer.analysis.time.costs import Cost
from explorer.analysis.time.graph import BEGINNING
from explorer.analysis.time.workload import Workload
from explorer.hardware.rates import Rates

Times = NDArray[np.float64]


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


def schedule(workload: Workload, rates: Rates | None) -> Schedule:
    """Only a workload with no instructions can do without rates."""
    previous, awaited = workload.graph.previous, workload.graph.awaited
    costs, count = _costs(workload, rates) if rates else [], len(previous)
    start, free, cause = [0.0] * (count + 1), [0.0] * (count + 1), [BEGINNING] * (count + 1)
    end = [inf] * count + [0.0]  # inf until it is known
    held: dict[int, list[int]] = {}  # by the node whose end they need to know
    ready, gm = list(range(count - 1, -1, -1)), SharedGm()
    while True:
        if ready:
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
            occupied_us, latency_us, gm_us = costs[node]
            if gm_us:
                gm.add(node, start_us, gm_us)
                continue
            free_us = start_us + occupied_us
        elif served := gm.next_served():
            node, served_us = served
            occupied_us, latency_us, _ = costs[node]
            free_us = max(served_us, start[node] + occupied_us)
        else:
            break
        free[node], end[node] = free_us, free_us + latency_us
        if occupied_us and end[previous[node]] > end[node]:
            end[node] = end[previous[node]]  # A pipe completes its work in order.
        if node in held:
            ready += held.pop(node)
    # Only a damaged file can have waits that go round in a circle, and so never end.
    ends = np.nan_to_num(np.array(end), posinf=0)
    return Schedule(np.array(start), np.array(free), ends, np.array(cause, np.int64))


def _costs(workload: Workload, rates: Rates) -> list[Cost]:
    """By node. A join costs nothing."""
    costs = [work.cost(rates) for work in workload.works]
    uses_gm = np.array([each.gm_us > 0 for each in costs], bool)[workload.work]
    pipes_on_gm = np.count_nonzero(np.bincount(workload.lane[uses_gm]))
    if all(each.gm_us * pipes_on_gm <= each.occupied_us for each in costs):
        costs = [each._replace(gm_us=0.0) for each in costs]  # GM never holds a copy up.
    joins = len(workload.graph.previous) - len(workload.work)
    return [*map(costs.__getitem__, workload.work.tolist()), *[Cost(0.0)] * joins]
