"""`ex.estimate`, and what it returns."""

from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.time import causes
from explorer.analysis.time.caveats import Caveat, caveats
from explorer.analysis.time.schedule import Indices, schedule
from explorer.analysis.time.wording import JOBS, time_text
from explorer.analysis.time.workload import NO_WORK, ONE_CYCLE, Workload
from explorer.engine.dtypes import Array
from explorer.errors import ExplorerError, choice
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.rates import Rates
from explorer.hardware.vector import PIPES
from explorer.messages import tr
from explorer.text import Table, Tabular, counted, listed
from explorer.trace.trace import Trace, trace_of

MIN_CLOCK_MHZ, MAX_CLOCK_MHZ = 100, 10_000
SATURATED = 0.85  # A pipe that is busy for this much of the time has little left to overlap.
_MSPROF = {"S": "scalar", "V": "vec", "M": "cube", "FIX": "fixpipe"}
_CUBE_PIPES = ("MTE1", "M", "FIX")


class Share(NamedTuple):
    """One pipe of the vector cores or of the cube cores, as a mean over those that work."""

    pipe: str
    is_cube: bool
    name: str  # in msprof's PipeUtilization.csv, whose columns add _time(us) and _ratio
    busy_us: float
    ratio: float  # of the duration


class Estimate(Tabular):
    """When each instruction would run. The arrays have an entry for each, in the trace's order.

    If the architecture has no figures, `known` is false, times are None and the arrays are empty.
    """

    def __init__(
        self, trace: Trace, workload: Workload, rates: Rates | None, launches: int = 1
    ) -> None:
        self.trace, self._workload, self._launches = trace, workload, launches
        self.known, self.clock_mhz = rates is not None, rates.clock_mhz if rates else None
        costs = [work.cost(rates) for work in workload.works] if rates else []
        self._times = schedule(workload.graph, [costs[each] for each in workload.work.tolist()])
        self.start_us, self.free_us, self.end_us = (
            a[: len(workload.work)] for a in self._times[:3]
        )
        self.core, self.pipe, self.is_work = workload.core, workload.pipe, workload.work != NO_WORK
        self.duration_us = float(self.end_us.max(initial=0)) if rates else None

    def busy_us(self, pipe: str) -> float | None:
        """How long a pipe has an instruction incomplete, as a mean over the working cores."""
        name = choice("pipe", pipe, PIPES)
        if not self.known:
            return None
        shares = [each for each in self.shares if each.pipe == name]
        cores = [len(self._working_cores(each.is_cube)) for each in shares]
        return (
            float(np.average([each.busy_us for each in shares], weights=cores)) if shares else 0.0
        )

    @property
    def bottleneck(self) -> str | None:
        """The busiest pipe."""
        return max(self.shares, key=lambda each: each.busy_us).pipe if self.shares else None

    @property
    def duration_text(self) -> str:
        return tr("unknown") if self.duration_us is None else time_text(self.duration_us)

    @cached_property
    def shares(self) -> list[Share]:
        shares = []
        for is_cube in (True, False):
            cores = self._working_cores(is_cube)
            for pipe, busy_us in zip(PIPES, self._busy_by_core[cores].sum(axis=0), strict=True):
                if busy_us and self.duration_us:
                    unit = "aic" if is_cube or pipe in _CUBE_PIPES else "aiv"
                    name, mean = f"{unit}_{_MSPROF.get(pipe, pipe.lower())}", busy_us / len(cores)
                    shares.append(
                        Share(pipe, is_cube, name, float(mean), float(mean / self.duration_us))
                    )
        return shares

    @cached_property
    def cube_cores(self) -> frozenset[int]:
        """Those that a launch made cube cores, and those that use the cube's buffers but not UB."""
        on_cube, on_ub = (self._cores_that_use(b) for b in (("L1", "L0A", "L0B", "L0C"), ("UB",)))
        launched = range(self.trace.cores - self.trace.cube_cores, self.trace.cores)
        return frozenset(launched) | on_cube - on_ub

    @cached_property
    def stalls(self) -> Array:
        """Each time that a pipe stands idle before an `instruction`, and what that `waits_for`.

        `through` is the WaitFlag or the barrier that holds it, or -1 if the program has none.
        """
        return causes.stalls(self._workload, self._times)

    @cached_property
    def arrows(self) -> Array:
        """From a `source` to a `target`. The `kind` is "flag", "core", or "data" for `sync`'s."""
        return causes.arrows(self._workload, self._times)

    @cached_property
    def critical_path(self) -> Indices:
        """The instructions of which each holds up the next, and the last ends the run."""
        return causes.critical_path(self._workload, self._times)

    @cached_property
    def caveats(self) -> list[Caveat]:
        """The ways in which this trace is outside the model."""
        return list(caveats(self._workload, self.duration_us or 0, self._launches))

    @property
    def summary(self) -> str:
        """One sentence on the bottleneck."""
        if not self.known:
            return tr(
                "The rates of {arch} are unknown, so there is no estimate. {known} have figures.",
                arch=self.trace.arch.name,
                known=listed(each.name for each in ARCHITECTURES if each.rates),
            )
        if not self.shares:
            return tr("No instruction does any work.")
        top = max(self.shares, key=lambda each: each.busy_us)
        holes = {"pipe": top.pipe, "job": JOBS[top.pipe], "ratio": top.ratio}
        if top.ratio >= SATURATED:
            return tr(
                "{pipe} ({job}) is the bottleneck: it is busy {ratio:.0%} of the time.", **holes
            )
        return tr(
            "{pipe} ({job}) is the busiest pipe, but works only {ratio:.0%} of the time: the pipes "
            "wait for each other.",
            **holes,
        )

    def stall_text(self, stall: Any) -> str:
        """A sentence for one row of `stalls`."""
        awaited = self.trace.instructions[int(stall["waits_for"])]
        holes = {"pipe": PIPES[stall["pipe"]], "name": awaited.name, "other": awaited.pipe}
        holes |= {"time": time_text(stall["end_us"] - stall["start_us"]), "where": awaited.label()}
        if awaited.core == stall["core"]:
            return tr("{pipe} waits {time} for {name} on {other} ({where}).", **holes)
        return tr(
            "{pipe} waits {time} for {name} on {other} of core {core} ({where}).",
            core=awaited.core,
            **holes,
        )

    def table(self) -> Table:
        if not self.known:
            return Table(self.summary, (), [])
        title = tr(
            "Estimate: {time} on {arch} at {clock:,g} MHz, with {cores}",
            time=self.duration_text,
            arch=self.trace.arch.name,
            clock=self.clock_mhz,
            cores=counted(len(self._working_cores(True)) + len(self._working_cores(False)), "core"),
        )
        rows = [
            (each.pipe, JOBS[each.pipe], time_text(each.busy_us), f"{each.ratio:.0%}", each.name)
            for each in self.shares
        ]
        header = (tr("Pipe"), tr("Does"), tr("Busy"), tr("Share"), tr("In msprof"))
        return Table(title, header, rows, [self.summary, *map(str, self.caveats)])

    @cached_property
    def _busy_by_core(self) -> Array:
        """By core and pipe. Where an instruction overlaps the one before, the time counts once."""
        previous = np.array(self._workload.graph.previous[: len(self.core)], np.intp)
        own_us = self.end_us - np.maximum(self.start_us, self._times.end_us[previous])
        lanes, count = self.core * len(PIPES) + self.pipe, self.trace.cores * len(PIPES)
        return np.bincount(lanes, own_us * self.is_work, count).reshape(-1, len(PIPES))

    def _working_cores(self, is_cube: bool) -> list[int]:
        """Those that move data. One that only sets a mask and returns has no work."""
        moves_data = self._workload.work > ONE_CYCLE
        cores = np.flatnonzero(
            np.bincount(self.core[moves_data if moves_data.any() else self.is_work])
        )
        return [core for core in cores.tolist() if (core in self.cube_cores) == is_cube]

    def _cores_that_use(self, buffers: tuple[str, ...]) -> set[int]:
        calls = (each.plan.call for each in self._workload.calls)
        uses = np.array([any(b in buffers for _, b, _ in call.operands) for call in calls], bool)
        return set(np.unique(self.core[uses[self._workload.call]]).tolist())


def estimate(source: object, clock_mhz: float | None = None) -> Estimate:
    """How long a trace, a machine or a run would take on a device, and where the time goes.

    It is an estimate, and docs/time.md gives its error. `clock_mhz` is for another model of chip.
    """
    trace = trace_of(source)
    rates = trace.arch.rates
    if clock_mhz is not None:
        clock = _checked_clock(clock_mhz)
        rates = rates and rates._replace(clock_mhz=clock)
    workload = Workload(trace if rates else Trace(trace.arch, trace.cores))
    return Estimate(trace, workload, rates, len(getattr(source, "traces", ())))


def _checked_clock(clock_mhz: object) -> float:
    if isinstance(clock_mhz, Real) and MIN_CLOCK_MHZ <= float(clock_mhz) <= MAX_CLOCK_MHZ:
        return float(clock_mhz)
    raise ExplorerError(
        tr(
            "clock_mhz must be a number of MHz from {least:,} to {most:,}, such as 1800, not "
            "{value}.",
            least=MIN_CLOCK_MHZ,
            most=MAX_CLOCK_MHZ,
            value=repr(clock_mhz),
        )
    )
