"""`ex.estimate`, and what it returns."""

from functools import cached_property
from typing import Any

import numpy as np

from explorer.analysis.time import causes
from explorer.analysis.time.caveats import Caveat, caveats
from explorer.analysis.time.columns import Indices
from explorer.analysis.time.schedule import schedule
from explorer.analysis.time.shares import Share, busy_by_core, cube_cores, shares, working_cores
from explorer.analysis.time.wording import JOBS, time_text
from explorer.analysis.time.workload import Workload
from explorer.engine.dtypes import Array
from explorer.errors import ExplorerError, as_float, choice
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.rates import Rates
from explorer.hardware.vector import PIPES
from explorer.messages import tr
from explorer.text import Table, Tabular, counted, listed
from explorer.trace.trace import Trace, trace_of

MIN_CLOCK_MHZ, MAX_CLOCK_MHZ = 100, 10_000
SATURATED = 0.85  # A pipe that is busy for this much of the time has little left to overlap.
UNEVEN = 1.4  # A core whose pipe works this many times the mean has too much of the work.


class Estimate(Tabular):
    """When each instruction would run. The arrays have an entry for each, in the trace's order.

    If the architecture has no figures, `known` is false, times are None and the arrays are empty.
    """

    def __init__(
        self, trace: Trace, workload: Workload, rates: Rates | None, launches: int = 1
    ) -> None:
        self.trace, self._workload, self._launches = trace, workload, launches
        self._rates, self._times = rates, schedule(workload, rates)
        self.known, self.clock_mhz = rates is not None, rates.clock_mhz if rates else None
        self.core, self.pipe, self.is_work = workload.core, workload.pipe, workload.is_work
        self.start_us, self.free_us, self.end_us = (a[: len(self.core)] for a in self._times[:3])
        self.duration_us = float(self.end_us.max(initial=0)) if rates else None

    def busy_us(self, pipe: str) -> float | None:
        """How long a pipe has an instruction incomplete, as a mean over the working cores.

        In a mixed kernel those are of the kinds that use it: for "M", only the cube cores.
        """
        name = choice("pipe", pipe, PIPES)
        own = [each for each in self.shares if each.pipe == name]
        total_us, cores = sum(s.busy_us * s.cores for s in own), sum(s.cores for s in own)
        return total_us / max(cores, 1) if self.known else None

    @property
    def bottleneck(self) -> str | None:
        """The busiest pipe."""
        return self._busiest.pipe if self._busiest else None

    @property
    def duration_text(self) -> str:
        return time_text(self.duration_us)

    @cached_property
    def shares(self) -> list[Share]:
        """Of each pipe that works. In a mixed kernel, the cube cores' come first."""
        busy_us, cores = self._busy_by_core, self.working_cores
        kinds = {True: cores & self.cube_cores, False: cores - self.cube_cores}
        return [
            share
            for is_cube, own in kinds.items()
            for share in shares(busy_us[sorted(own)], is_cube, self.duration_us or 0)
        ]

    @cached_property
    def working_cores(self) -> frozenset[int]:
        return working_cores(self._workload)

    @cached_property
    def cube_cores(self) -> frozenset[int]:
        return cube_cores(self._workload)

    @cached_property
    def gm_ratio(self) -> float:
        """How much of the bandwidth that all cores share is in use, over the whole run."""
        if not (self._rates and self.duration_us):
            return 0.0
        gm_us = np.array([work.cost(self._rates).gm_us for work in self._workload.works])
        return float(gm_us[self._workload.work].sum() / self.duration_us)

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
        if not (top := self._busiest):
            return tr("No instruction does any work.")
        holes = {"pipe": top.pipe, "job": JOBS[top.pipe], "ratio": top.ratio}
        if self.gm_ratio >= SATURATED:
            return tr(
                "GM's bandwidth is the bottleneck: the cores use {used:.0%} of it, and {pipe} "
                "({job}) is busy {ratio:.0%} of the time.",
                used=self.gm_ratio,
                **holes,
            )
        if top.ratio >= SATURATED:
            return tr(
                "{pipe} ({job}) is the bottleneck: it is busy {ratio:.0%} of the time.", **holes
            )
        if (core := self._overloaded_core(top)) is not None:
            return tr(
                "{pipe} ({job}) is the busiest pipe, but works only {ratio:.0%} of the time: core "
                "{core} has much more to do than most.",
                core=core,
                **holes,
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
            cores=counted(len(self.working_cores), "core"),
        )
        rows = [
            (each.pipe, JOBS[each.pipe], time_text(each.busy_us), f"{each.ratio:.0%}", each.name)
            for each in self.shares
        ]
        header = (tr("Pipe"), tr("Does"), tr("Busy"), tr("Share"), tr("In msprof"))
        return Table(title, header, rows, [self.summary, *map(str, self.caveats)])

    def __reduce__(self) -> tuple[Any, ...]:
        return _estimate_of, (self.trace, self._rates, self._launches)

    @cached_property
    def _busiest(self) -> Share | None:
        return max(self.shares, key=lambda each: each.busy_us, default=None)

    @cached_property
    def _busy_by_core(self) -> Array:
        return busy_by_core(self._workload, self._times)

    def _overloaded_core(self, share: Share) -> int | None:
        cores = [c for c in sorted(self.working_cores) if (c in self.cube_cores) == share.is_cube]
        busy_us = self._busy_by_core[cores, PIPES.index(share.pipe)]
        return cores[busy_us.argmax()] if busy_us.max() > UNEVEN * share.busy_us else None


def estimate(source: object, clock_mhz: float | None = None) -> Estimate:
    """How long a trace, a machine or a run would take on a device, and where the time goes.

    It is an estimate, and docs/time.md gives its error. `clock_mhz` is for another model of chip.
    """
    trace = trace_of(source)
    rates = trace.arch.rates
    if clock_mhz is not None:
        clock = _checked_clock(clock_mhz)
        rates = rates and rates._replace(clock_mhz=clock)
    return _estimate_of(trace, rates, len(getattr(source, "traces", ())))


def _estimate_of(trace: Trace, rates: Rates | None, launches: int) -> Estimate:
    workload = Workload(trace if rates else Trace(trace.arch, trace.cores))
    return Estimate(trace, workload, rates, launches)


def _checked_clock(clock_mhz: object) -> float:
    if MIN_CLOCK_MHZ <= (clock := as_float(clock_mhz)) <= MAX_CLOCK_MHZ:
        return clock
    raise ExplorerError(
        tr(
            "clock_mhz must be a number of MHz from {least:,} to {most:,}, such as 1800, not "
            "{value}.",
            least=MIN_CLOCK_MHZ,
            most=MAX_CLOCK_MHZ,
            value=repr(clock_mhz),
        )
    )
