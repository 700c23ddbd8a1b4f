"""What each instruction has to wait for: its pipe, flags, barriers, other cores and `sync`.

The first nodes are the instructions. After them come joins, which only gather other nodes.
"""

from collections.abc import Hashable, Sequence

from explorer.engine.order import PipeOrder, Sync
from explorer.hardware.vector import PIPES
from explorer.machine.compiler_flags import inserted_flags
from explorer.trace.plan import Plan
from explorer.trace.trace import Trace

BEGINNING = -1  # the node that is complete when the run begins
Nodes = tuple[int, ...]


class Graph:
    def __init__(self, trace: Trace) -> None:
        self.trace, count = trace, len(trace.instructions)
        # A node starts once the previous work on its pipe has left that free, and all the nodes
        # that it awaits are complete.
        self.previous = [BEGINNING] * count
        self.awaited: list[Nodes] = [()] * count
        self.flags: list[tuple[int, int]] = []  # each set, with its wait
        self.implied: list[tuple[int, int]] = []  # the orders that `sync` adds
        self.signals: list[tuple[int, Sequence[int]]] = []  # a join of senders, and who waits
        self.arrivals: dict[int, int] = {}  # for a SyncAll, the join at which its core arrives

    def join(self, nodes: Nodes) -> int:
        self.previous.append(BEGINNING)
        self.awaited.append(nodes)
        return len(self.awaited) - 1

    def add_waits_between_cores(self) -> None:
        for sets, waits in self.trace.core_syncs:
            signal = self.join(tuple(self.arrivals.get(each, each) for each in sets))
            self.signals.append((signal, waits))
            for wait in waits:
                self.awaited[wait] += (signal,)


class CorePipes:
    """Adds the instructions of one core in one launch to the graph."""

    def __init__(self, graph: Graph, launch: int, has_implied_order: bool) -> None:
        self._graph = graph
        self._last_work = dict.fromkeys(PIPES, BEGINNING)
        self._waits: dict[str, Nodes] = dict.fromkeys(PIPES, ())  # since each pipe's last work
        # The scalar unit issues every instruction, so what holds it up holds up all that follow.
        self._issued = launch
        self._raised: dict[Hashable, int] = {}
        self.order = PipeOrder(graph.trace.pipes_in_order()) if has_implied_order else None

    def all_so_far(self) -> Nodes:
        waits = (node for nodes in self._waits.values() for node in nodes)
        return (self._issued, *self._last_work.values(), *waits)

    def add_work(self, index: int, plan: Plan, implied: Nodes) -> None:
        graph, pipe = self._graph, plan.pipe
        graph.previous[index], self._last_work[pipe] = self._last_work[pipe], index
        graph.awaited[index] = (self._issued, *self._waits[pipe], *implied)
        self._waits[pipe] = ()
        if pipe == "S":
            self._issued = index
        elif plan.closing_flags:
            self._issued = graph.join((index,))

    def add_sync(self, index: int, sync: Sync) -> None:
        if self.order:
            self.order.synchronise(index, sync)
        if sync.kind == "set":
            self._raised[sync.flag] = index
            self.add_set(index, sync.source)
        elif sync.kind == "wait":
            setter = self._raised.pop(sync.flag, BEGINNING)
            if setter != BEGINNING:
                self._graph.flags.append((setter, index))
            self.add_wait(index, sync.target, (setter,))
        elif sync.source == "ALL":
            self.add_wait(index, "S", self.all_so_far())
        else:
            self.add_wait(index, sync.source, (self._last_work[sync.source],))

    def add_set(self, index: int, pipe: str) -> None:
        """A flag rises when its pipe's work is complete. The pipe goes on meanwhile."""
        if pipe == "ALL":
            self._graph.awaited[index] = self.all_so_far()
        else:
            self._graph.awaited[index] = (self._last_work[pipe], self._issued, *self._waits[pipe])

    def add_wait(self, index: int, pipe: str, nodes: Nodes) -> None:
        self._graph.previous[index] = self._last_work[pipe]
        self._graph.awaited[index] = (self._issued, *self._waits[pipe], *nodes)
        if pipe == "S":
            self._issued = index
        else:
            self._waits[pipe] = (index,)

    def add_between_cores(self, index: int, plan: Plan) -> None:
        """This core's own part. `Graph.add_waits_between_cores` adds that of the others."""
        if plan.between_cores == "barrier":
            self._graph.arrivals[index] = self._graph.join(self.all_so_far())
        if plan.sync:
            self.add_sync(index, plan.sync)
        elif plan.between_cores == "set":
            self.add_set(index, plan.pipe)
        else:
            self.add_wait(index, "S", ())

    def implied_order(self, index: int, plan: Plan, bases: Sequence[int]) -> Nodes:
        """What a call awaits with no flag to say so. The race check's own logic finds it."""
        order, trace = self.order, self._graph.trace
        assert order
        if trace.sync == "auto":
            races = order.latest_races(plan.pipe, plan.accesses(), bases)
            earlier = tuple(race.earlier for race in races)
            for race in races:
                order.assume_finished(race.earlier, race.earlier_pipe, plan.pipe)
        else:
            pipes = inserted_flags(order, plan, bases, trace.instructions.records)
            earlier = tuple(self._last_work[pipe] for pipe in pipes)
            for pipe in pipes:
                order.assume_flag(index, pipe, plan.pipe)
        order.add_accesses(index, plan.accesses(), bases)
        if plan.needs_no_barrier:
            order.waive_barrier(index)
        self._graph.implied += ((each, index) for each in earlier)
        return earlier
