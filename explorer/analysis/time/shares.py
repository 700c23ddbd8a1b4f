"""How busy each pipe is, in the terms of the vendor's profiler."""

from typing import NamedTuple

import numpy as np

from explorer.analysis.time.columns import Flags
from explorer.analysis.time.schedule import Schedule, Times
from explorer.analysis.time.workload import Workload
from explorer.hardware.vector import PIPES

_MSPROF = {"S": "scalar", "V": "vec", "M": "cube", "FIX": "fixpipe"}
_CUBE_PIPES = ("MTE1", "M", "FIX")
CUBE_BUFFERS = ("L1", "L0A", "L0B", "L0C")


class Share(NamedTuple):
    """One pipe of the vector cores or of the cube cores, as a mean over those that work."""

    pipe: str
    is_cube: bool
    name: str  # in msprof's PipeUtilization.csv, whose columns add _time(us) and _ratio
    busy_us: float
    ratio: float  # of the duration
    cores: int


def busy_by_core(workload: Workload, times: Schedule) -> Times:
    """By core and pipe. Where an instruction overlaps the one before, the time counts once."""
    work = np.flatnonzero(workload.is_work)
    previous = np.array(workload.graph.previous, np.int64)[work]
    own_us = times.end_us[work] - np.maximum(times.start_us[work], times.end_us[previous])
    lanes = workload.trace.cores * len(PIPES)
    return np.bincount(workload.lane[work], own_us, lanes).astype(float).reshape(-1, len(PIPES))


def shares(busy_us: Times, is_cube: bool, duration_us: float) -> list[Share]:
    """Of the cores of one kind, which are the rows of `busy_us`."""
    found = []
    for pipe, total_us in zip(PIPES, busy_us.sum(axis=0).tolist(), strict=True):
        if total_us:
            unit = "aic" if is_cube or pipe in _CUBE_PIPES else "aiv"
            name, mean_us = f"{unit}_{_MSPROF.get(pipe, pipe.lower())}", total_us / len(busy_us)
            found.append(Share(pipe, is_cube, name, mean_us, mean_us / duration_us, len(busy_us)))
    return found


def working_cores(workload: Workload) -> frozenset[int]:
    """Those that move data. One that only sets a mask and returns has no work."""
    moves_data = workload.is_work & workload.where([plan.has_moves for plan in workload.plans])
    return _cores(workload, moves_data if moves_data.any() else workload.is_work)


def cube_cores(workload: Workload) -> frozenset[int]:
    """Those that a launch made cube cores, and those that use the cube's buffers but not UB."""

    def users(buffers: tuple[str, ...]) -> frozenset[int]:
        uses = [any(b in buffers for _, b, _ in plan.call.operands) for plan in workload.plans]
        return _cores(workload, workload.where(uses))

    launched = range(workload.trace.cores - workload.trace.cube_cores, workload.trace.cores)
    return frozenset(launched) | (users(CUBE_BUFFERS) - users(("UB",)))


def _cores(workload: Workload, instructions: Flags) -> frozenset[int]:
    return frozenset(np.flatnonzero(np.bincount(workload.core[instructions])).tolist())
