"""From estimates to the lanes, events and arrows of a chart."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explorer.analysis.time.estimate import Estimate
from explorer.hardware.vector import PIPES
from explorer.messages import tr
from explorer.render.chart import Arrows, Kind, Lane, Numbers, Spans, Times
from explorer.trace.record import Instruction

MAX_NAME_LENGTH = 24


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
        self.kinds: list[Kind] = []
        self.first_events: list[int] = []
        self._kind_numbers: dict[Hashable, int] = {}
        self._event_count = 0

    def add(self, estimate: Estimate) -> RunLanes:
        first = self._event_count
        self.first_events.append(first)
        self._event_count += len(estimate.start_us)
        keys = estimate.core.astype(np.int64) * len(PIPES) + estimate.pipe
        used, lanes = np.unique(keys, return_inverse=True)
        parts = (self._work(estimate), self._stalls(estimate), self._critical(estimate))
        owners = (estimate.is_work, estimate.stalls["instruction"], estimate.critical_path)
        by_lane = [
            _split(spans._replace(events=spans.events + first), lanes[own], len(used))
            for spans, own in zip(parts, owners, strict=True)
        ]
        numbers: dict[int, dict[str, int]] = {}
        lanes += len(self.lanes)
        for key, work, stalls, critical in zip(used.tolist(), *by_lane, strict=True):
            core, pipe = key // len(PIPES), PIPES[key % len(PIPES)]
            numbers.setdefault(core, {})[pipe] = len(self.lanes)
            name = tr("{pipe} of core {core}", pipe=pipe, core=core)
            self.lanes.append(
                Lane(
                    name,
                    pipe,
                    _without_overlap(work),
                    _tails(work),
                    stalls,
                    _without_overlap(critical),
                )
            )
        sources, targets, is_critical = _arrows(estimate, lanes)
        owner = np.where(
            estimate.core[sources] == estimate.core[targets], estimate.core[sources], -1
        )

        def arrows_of(core: int) -> Arrows:
            own = owner == core
            return Arrows(sources[own] + first, targets[own] + first, is_critical[own])

        return RunLanes(numbers, lanes, {core: arrows_of(core) for core in numbers}, arrows_of(-1))

    def _work(self, estimate: Estimate) -> Spans:
        events, instructions = np.flatnonzero(estimate.is_work), estimate.trace.instructions
        kinds = []
        for index in events.tolist():
            record = instructions.records[index]
            # Records share their calls and locations, which are slow to hash.
            key = (id(record.call), id(record.location), *(a.name for a in record.allocations))
            if key not in self._kind_numbers:
                self._add_kind(key, _work_kind(instructions[index]))
            kinds.append(self._kind_numbers[key])
        return _spans(estimate.start_us[events], estimate.end_us[events], events, kinds)

    def _stalls(self, estimate: Estimate) -> Spans:
        """A click on one leads to the wait, or else to the instruction that is held up."""
        stalls, records = estimate.stalls, estimate.trace.instructions.records
        events = np.where(stalls["through"] >= 0, stalls["through"], stalls["instruction"])
        causes = stalls["waits_for"]
        other_cores = np.where(estimate.core[causes] == stalls["core"], -1, estimate.core[causes])
        kinds = []
        for event, cause, core in zip(
            *(a.tolist() for a in (events, causes, other_cores)), strict=True
        ):
            key = (
                core,
                id(records[event].location),
                id(records[cause].location),
                id(records[cause].call),
            )
            if key not in self._kind_numbers:
                instructions = estimate.trace.instructions
                self._add_kind(key, _stall_kind(instructions[event], instructions[cause]))
            kinds.append(self._kind_numbers[key])
        return _spans(stalls["start_us"], stalls["end_us"], events, kinds)

    def _critical(self, estimate: Estimate) -> Spans:
        path = estimate.critical_path
        return _spans(estimate.start_us[path], estimate.end_us[path], path, [0] * len(path))

    def _add_kind(self, key: Hashable, kind: Kind) -> None:
        if kind not in self._kind_numbers:
            self._kind_numbers[kind] = len(self.kinds)
            self.kinds.append(kind)
        self._kind_numbers[key] = self._kind_numbers[kind]


def _spans(starts: Times, ends: Times, events: Numbers, kinds: Sequence[int]) -> Spans:
    return Spans(starts, ends, events.astype(np.int64), np.array(kinds, np.int64))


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
    if instruction.line.is_built_in:
        return Kind(texts, texts[0])
    return Kind(texts, tr("{call}, {line}", call=texts[0], line=instruction.label()))


def _stall_kind(held: Instruction, cause: Instruction) -> Kind:
    call = _work_kind(cause).tip
    if held.core == cause.core:
        text = tr("waits for {pipe}", pipe=cause.pipe)
        tip = tr("Waits for {pipe} to finish {call}", pipe=cause.pipe, call=call)
    else:
        text = tr("waits for core {core}", core=cause.core)
        tip = tr("Waits for core {core} to finish {call}", core=cause.core, call=call)
    return Kind((text, tr("waits")), tip)
