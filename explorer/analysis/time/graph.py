"""What each instruction has to wait for: its pipe, flags, barriers, other cores and `sync`.

The first nodes are the instructions. After them come joins, which only gather other nodes.
"""

from collections.abc import Hashable, Sequence

from explorer.analysis.time.columns import Columns, pipe_of
from explorer.analysis.time.implied import implied_orders
from explorer.engine.order import Sync
from explorer.hardware.vector import PIPES
from explorer.trace.plan import Plan

BEGINNING = -1  # the node that is complete when the run begins
Nodes = tuple[int, ...]


class Graph:
    def __init__(self, columns: Columns) -> None:
        # A node starts once the previous work on its pipe has left that free, and all the nodes
        # that it awaits are complete.
        self.previous = [BEGINNING] * len(columns.records)
        self.awaited: list[Nodes] = [()] * len(columns.records)
        self.flags: list[tuple[int, int]] = []  # each set, with its wait
        self.signals: list[tuple[int, Sequence[int]]] = []  # a join of senders, and who waits
        self.arrivals: dict[int, int] = {}  # for a SyncAll, the join at which its core arrives
        self._add_instructions(columns)
        self.implied = implied_orders(columns)
        for earlier, later in self.implied:
            self.awaited[later] += (earlier,)
        for sets, waits in columns.trace.core_syncs:
            signal = self.join(tuple(self.arrivals.get(each, each) for each in sets))
            self.signals.append((signal, waits))
            for wait in waits:
                self.awaited[wait] += (signal,)

    def join(self, nodes: Nodes) -> int:
        self.previous.append(BEGINNING)
        self.awaited.append(nodes)
        return len(self.awaited) - 1

    def _add_instructions(self, columns: Columns) -> None:
        edges, launch = set(columns.trace.core_order.launch_edges), BEGINNING
        cores: dict[int, CorePipes] = {}
        plans = map(columns.plans.__getitem__, columns.plan.tolist())
        for index, (core, plan) in enumerate(zip(columns.core.tolist(), plans, strict=True)):
            if index in edges:
                launch = self.join(tuple(n for each in cores.values() for n in each.all_so_far()))
                cores.clear()
            pipes = cores.get(core) or cores.setdefault(core, CorePipes(self, launch))
            if plan.between_cores:
                pipes.add_between_cores(index, plan)
            elif plan.sync:
                pipes.add_sync(index, plan.sync)
            else:
                pipes.add_work(index, plan)


class CorePipes:
    """Adds the instructions of one core in one launch to the graph."""

    def __init__(self, graph: Graph, launch: int) -> None:
        self._graph = graph
        self._last_work = dict.fromkeys(PIPES, BEGINNING)
        self._last_wait = dict.fromkeys(PIPES, BEGINNING)
        # The scalar unit issues every instruction, so what holds it up holds up all that follow.
        self._issued = launch
        self._raised: dict[Hashable, int] = {}

    def all_so_far(self) -> Nodes:
        return (self._issued, *self._last_work.values(), *self._last_wait.values())

    def add_work(self, index: int, plan: Plan) -> None:
        graph, pipe = self._graph, pipe_of(plan)
        graph.previous[index], self._last_work[pipe] = self._last_work[pipe], index
        graph.awaited[index] = (self._issued, self._last_wait[pipe])
        if pipe == "S" or plan.closing_flags:  # The first of those holds the scalar unit.
            self._issued = index

    def add_sync(self, index: int, sync: Sync) -> None:
        kind, source, target, flag, _ = sync
        if kind == "set":
            self._raised[flag] = index
            self._add_set(index, source)
        elif kind == "wait":
            setter = self._raised.pop(flag, BEGINNING)
            if setter != BEGINNING:
                self._graph.flags.append((setter, index))
            self._add_wait(index, target, setter)
        elif source == "ALL":
            self._add_wait(index, "S", *self.all_so_far())
        else:
            self._add_wait(index, source, self._last_work[source])

    def add_between_cores(self, index: int, plan: Plan) -> None:
        """This core's own part. The graph adds that of the others, which may come later."""
        if plan.between_cores == "barrier":
            self._graph.arrivals[index] = self._graph.join(self.all_so_far())
        if plan.sync:
            self.add_sync(index, plan.sync)
        elif plan.between_cores == "wait":
            self._add_wait(index, "S")
        elif plan.pipe == "ALL":
            self._graph.awaited[index] = self.all_so_far()
        else:
            self._add_set(index, plan.pipe)

    def _add_set(self, index: int, pipe: str) -> None:
        """A flag rises when its pipe's work is complete. The pipe goes on meanwhile."""
        self._graph.awaited[index] = (self._last_work[pipe], self._issued, self._last_wait[pipe])

    def _add_wait(self, index: int, pipe: str, *nodes: int) -> None:
        self._graph.previous[index] = self._last_work[pipe]
        self._graph.awaited[index] = (self._issued, self._last_wait[pipe], *nodes)
        self._last_wait[pipe] = index
        if pipe == "S":
            self._issued = index
