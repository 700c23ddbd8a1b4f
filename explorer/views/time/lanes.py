"""From estimates to the lanes, events and arrows of a chart."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explorer.analysis.time.estimate import Estimate
from explorer.hardware.vector import PIPES
from explorer.messages import tr
from explorer.render.chart import Arrows, Kind, Lane, Numbers, Spans
from explorer.trace.record import Instruction

MAX_NAME_LENGTH, BETWEEN_CORES = 24, -1


class RunLanes(NamedTuple):
    """The part of a chart that one run makes."""

    lanes: dict[int, dict[str, int]]  # the number of each lane, by core and pipe
    event_lanes: Numbers
    in_cores: dict[int, Arrows]
    between_cores: Arrows


class LaneBuilder:
    """Collects the lanes of one run after another."""

    def __init__(self) -> None:
        self.lanes: list[Lane] = []
        self.first_events: list[int] = []
        self._kind_numbers: dict[Kind, int] = {}
        self._event_count = 0

    def add(self, estimate: Estimate) -> RunLanes:
        first = self._event_count
        self.first_events.append(first)
        self._event_count += len(estimate.start_us)
        keys = estimate.core.astype(np.int64) * len(PIPES) + estimate.pipe
        used, lanes = np.unique(keys, return_inverse=True)
        by_lane = [
            _split(spans._replace(events=spans.events + first), lanes[owners], len(used))
            for spans, owners in self._work_stalls_and_path(estimate)
        ]
        lanes += len(self.lanes)
        numbers: dict[int, dict[str, int]] = {}
        for key, work, stalls, critical in zip(used.tolist(), *by_lane, strict=True):
            core, pipe = key // len(PIPES), PIPES[key % len(PIPES)]
            numbers.setdefault(core, {})[pipe] = len(self.lanes)
            name = tr("{pipe} of core {core}", pipe=pipe, core=core)
            parts = (_without_overlap(work), _tails(work), stalls, _without_overlap(critical))
            self.lanes.append(Lane(name, pipe, *parts))
        sources, targets, is_critical = _arrows(estimate, lanes)
        cores = estimate.core[sources]
        cores = np.where(cores == estimate.core[targets], cores, BETWEEN_CORES)

        def arrows_of(core: int) -> Arrows:
            own = cores == core
            return Arrows(sources[own] + first, targets[own] + first, is_critical[own])

        in_cores = {core: arrows_of(core) for core in numbers}
        return RunLanes(numbers, lanes, in_cores, arrows_of(BETWEEN_CORES))

    def _work_stalls_and_path(self, estimate: Estimate) -> list[tuple[Spans, Numbers]]:
        """Each with the instructions in whose lanes its spans lie."""
        kinds, stalls = self._work_kinds(estimate), estimate.stalls
        every = Spans(estimate.start_us, estimate.end_us, np.arange(len(kinds)), kinds)
        work, path = every.take(estimate.is_work), every.take(estimate.critical_path)
        # A click on a stall leads to its wait, or else to the instruction that is held up.
        waits = np.where(stalls["through"] >= 0, stalls["through"], stalls["instruction"])
        idle = Spans(
            stalls["start_us"], stalls["end_us"], waits, self._stall_kinds(estimate, kinds)
        )
        return [(work, work.events), (idle, stalls["instruction"]), (path, path.events)]

    def _work_kinds(self, estimate: Estimate) -> Numbers:
        """For each instruction; that of a flag is never shown."""
        instructions, known = estimate.trace.instructions, {}
        kinds = np.zeros(len(estimate.is_work), np.int64)
        for index in np.flatnonzero(estimate.is_work).tolist():
            record = instructions.records[index]
            # Records share their calls and locations, which are slow to hash.
            key = (id(record.call), id(record.location), *(a.name for a in record.allocations))
            if key not in known:
                known[key] = self._number(_work_kind(instructions[index]))
            kinds[index] = known[key]
        return kinds

    def _stall_kinds(self, estimate: Estimate, work_kinds: Numbers) -> Numbers:
        causes, cores = estimate.stalls["waits_for"], estimate.stalls["core"]
        other_cores = np.where(estimate.core[causes] == cores, -1, estimate.core[causes])
        keys = np.column_stack([work_kinds[causes], estimate.pipe[causes], other_cores])
        distinct, which = np.unique(keys, axis=0, return_inverse=True)
        work = self.kinds
        numbers = [
            self._number(_stall_kind(work[kind].tip, PIPES[pipe], core))
            for kind, pipe, core in distinct.tolist()
        ]
        return np.array(numbers, np.int64)[which.ravel()]

    def _number(self, kind: Kind) -> int:
        return self._kind_numbers.setdefault(kind, len(self._kind_numbers))

    @property
    def kinds(self) -> list[Kind]:
        return list(self._kind_numbers)


def _split(spans: Spans, lanes: Numbers, count: int) -> list[Spans]:
    """The spans of each lane, in the order of time."""
    order = np.lexsort((spans.starts, lanes))
    cuts = np.searchsorted(lanes[order], np.arange(count + 1))
    return [spans.take(order[first:stop]) for first, stop in pairwise(cuts)]


def _without_overlap(spans: Spans) -> Spans:
    """An instruction may start before the last is complete, and then takes the lane over.

    Together they cover the time for which the pipe is busy.
    """
    busy_until = np.maximum.accumulate(spans.ends)
    return spans._replace(ends=np.minimum(busy_until, np.append(spans.starts[1:], np.inf)))


def _tails(work: Spans) -> Spans:
    """What is left of each instruction once the next has taken the lane."""
    busy_until = np.append(0, np.maximum.accumulate(work.ends))[:-1]
    starts = np.maximum(np.append(work.starts, np.inf)[1:], busy_until)
    return work._replace(starts=starts).take(starts < work.ends)


def _arrows(estimate: Estimate, lanes: Numbers) -> Arrows:
    """Flags, and the critical path from lane to lane. Of those that coincide, one is kept."""
    path, flags = estimate.critical_path, estimate.arrows
    sources, targets = np.append(path[:-1], flags["source"]), np.append(path[1:], flags["target"])
    places = (estimate.end_us[sources], estimate.start_us[targets], lanes[sources], lanes[targets])
    _, kept = np.unique(np.column_stack(places), axis=0, return_index=True)
    kept = kept[lanes[sources[kept]] != lanes[targets[kept]]]
    return Arrows(sources[kept], targets[kept], kept < len(path) - 1)


def _work_kind(instruction: Instruction) -> Kind:
    name = instruction.name
    on_chip = (each.name for each in instruction.record.allocations if each.place[0] != "GM")
    tensor = " ".join(next(on_chip, "").split())[:MAX_NAME_LENGTH]
    texts = (f"{name} {tensor}", name, tensor) if tensor else (name,)
    call = f"{name} ({tensor})" if tensor else name
    if instruction.line.is_built_in:
        return Kind(texts, call)
    return Kind(texts, tr("{call}, {line}", call=call, line=instruction.label()))


def _stall_kind(call: str, pipe: str, other_core: int) -> Kind:
    if other_core < 0:
        text = tr("waits for {pipe}", pipe=pipe)
        tip = tr("Waits for {pipe} to finish {call}", pipe=pipe, call=call)
    else:
        text = tr("waits for core {core}", core=other_core)
        tip = tr("Waits for core {core} to finish {call}", core=other_core, call=call)
    return Kind((text, tr("waits")), tip)
