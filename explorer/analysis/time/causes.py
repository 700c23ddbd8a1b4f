"""Why instructions start when they do: the stalls, the arrows and the critical path."""

import numpy as np

from explorer.analysis.time.columns import Flags, Indices
from explorer.analysis.time.graph import BEGINNING
from explorer.analysis.time.schedule import Schedule
from explorer.analysis.time.workload import Workload
from explorer.engine.dtypes import Array
from explorer.trace.plan import Plan

_TIMES = [("start_us", float), ("end_us", float)]
STALL = np.dtype(
    [(name, np.intp) for name in ("instruction", "core", "pipe", "waits_for", "through")] + _TIMES
)
ARROW = np.dtype([("source", np.intp), ("target", np.intp), ("kind", "U4"), *_TIMES])


def stalls(workload: Workload, times: Schedule) -> Array:
    """A pipe stalls from the end of one piece of work to the start of its next."""
    work = np.flatnonzero(workload.is_work)
    idle_since = times.end_us[np.array(workload.graph.previous, np.intp)[work]]
    is_late = times.start_us[work] > idle_since
    held = work[is_late]
    rows = np.zeros(len(held), STALL)
    rows["instruction"], rows["core"], rows["pipe"] = held, workload.core[held], workload.pipe[held]
    rows["start_us"], rows["end_us"] = idle_since[is_late], times.start_us[held]
    rows["waits_for"] = _work_behind(workload, times)[times.cause[held]]
    # Of several waits in a row, the one that counts is the one that was not held by another.
    is_wait = _by_node(workload.where(list(map(_is_wait, workload.plans))), times)
    first_wait = _followed(times.cause, ~is_wait[times.cause])[times.cause[held]]
    rows["through"] = np.where(is_wait[times.cause[held]], first_wait, -1)
    return rows


def arrows(workload: Workload, times: Schedule) -> Array:
    graph = workload.graph
    barrier_of = {arrival: index for index, arrival in graph.arrivals.items()}
    rows = [(*pair, "flag", times.end_us[pair[0]], 0) for pair in graph.flags]
    binding = (pair for pair in dict.fromkeys(graph.implied) if times.cause[pair[1]] == pair[0])
    rows += [(*pair, "data", times.end_us[pair[0]], 0) for pair in binding]
    for signal, waits in graph.signals:
        for last in sorted(graph.awaited[signal], key=times.end_us.__getitem__)[-1:]:
            sender, sent_us = barrier_of.get(last, last), times.end_us[last]
            rows += [(sender, wait, "core", sent_us, 0) for wait in waits if wait != sender]
    table = np.array(rows, ARROW)
    table["end_us"] = times.start_us[table["target"]]
    return table


def critical_path(workload: Workload, times: Schedule) -> Indices:
    behind = _work_behind(workload, times)
    before, path = behind[times.cause].tolist(), []
    node = int(behind[times.end_us.argmax()])
    while node != BEGINNING:
        path.append(node)
        node = before[node]
    return np.array(path[::-1], np.intp)


def _is_wait(plan: Plan) -> bool:
    return plan.sync.kind != "set" if plan.sync else plan.between_cores == "wait"


def _by_node(of_instructions: Flags, times: Schedule) -> Flags:
    return np.pad(of_instructions, (0, len(times.cause) - len(of_instructions)))


def _work_behind(workload: Workload, times: Schedule) -> Indices:
    """For work, itself. For a flag, a barrier or a join, the work that it waited for."""
    stops = _by_node(workload.is_work, times)
    behind = _followed(times.cause, stops)
    return np.where(stops[behind], behind, BEGINNING)


def _followed(links: Indices, stops: Flags) -> Indices:
    """From each node along its links to the first stop, in steps that double in length."""
    reached = np.where(stops, np.arange(len(links)), links)
    while not np.array_equal(further := reached[reached], reached):
        reached = further
    return reached
