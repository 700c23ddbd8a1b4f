"""The estimate's schedule against a machine that is stepped through time, the plain way."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.analysis.banks import rounds
from explorer.analysis.time.estimate import Estimate
from explorer.analysis.time.workload import Workload
from explorer.hardware.vector import PIPES

EVENTS = ("MTE2_V", "V_MTE2", "V_MTE3", "MTE3_V", "MTE2_MTE3", "V_S", "S_MTE2")
TILE = 512
PLACES = st.sampled_from([0, 64, TILE, 2 * TILE])
STEPS = st.one_of(
    st.tuples(
        st.sampled_from(["load", "store", "rows", "abs"]),
        PLACES,
        PLACES,
        st.sampled_from([8, 64, TILE]),
    ),
    st.tuples(st.sampled_from(["get", "put"]), PLACES),
    st.tuples(st.sampled_from(["set", "wait", "flag", "flag"]), st.sampled_from(EVENTS)),
    st.tuples(st.just("barrier"), st.sampled_from(["V", "MTE2", "ALL"])),
)


def run(sync, phases):
    """Each phase has a list of steps for every core, and ends as its first entry says."""
    m = ex.Machine(strict=False, sync=sync, cores=len(phases[0]) - 1)
    gm = m.gm("gm", np.ones(4 * TILE), "float")
    tiles = [m.core(n).alloc("UB", "ub", 4 * TILE, "float", values=1) for n in range(m.cores)]

    def body(core):
        ub = tiles[core.index]
        calls = {
            "load": lambda a, b, count: core.data_copy(ub[a], gm[b], count),
            "store": lambda a, b, count: core.data_copy(gm[a], ub[b], count),
            "rows": lambda a, b, count: core.data_copy(ub[a], gm[b], (count // 8, 1, 0, 1)),
            "abs": lambda a, b, count: core.abs(ub[a], ub[b], count),
            "get": lambda a: core.get_value(ub, a + 8),
            "put": lambda a: core.set_value(ub, a + 8, 1),
            "set": core.set_flag,
            "wait": core.wait_flag,
            "flag": lambda event: (core.set_flag(event), core.wait_flag(event)),
            "barrier": core.pipe_barrier,
        }
        for ending, *steps in phases:
            for name, *arguments in steps[core.index]:
                calls[name](*arguments)
            if ending == "all":
                core.sync_all()
            elif ending == "flag":
                core.cross_core_set_flag(0, "MTE3", 1)
                core.cross_core_wait_flag(1)

    m.launch(body)
    return m.trace


def bytes_of(instruction, kind):
    return {
        (operand.tensor.buffer, address)
        for _, operand, _ in instruction.accesses(kind=kind)
        if operand.tensor.buffer != "register"
        for repeat in range(operand.pattern.repeats)
        for address in operand.pattern.addresses(
            repeat, np.flatnonzero(operand.pattern.selected())[::4]
        ).tolist()
    }


def needs(trace):
    """For each instruction, those that must have left their pipe, and those that must be over."""
    instructions, raised = list(trace.instructions), {}
    lane = ["S" if each.pipe == "ALL" else each.pipe for each in instructions]
    kind = [
        each.sync.kind if each.sync else each.plan.between_cores or "work" for each in instructions
    ]
    reads, writes = ([bytes_of(each, kind) for each in instructions] for kind in ("read", "write"))
    left, over = defaultdict(set), defaultdict(set)
    for i, each in enumerate(instructions):
        for j in (j for j in range(i) if instructions[j].core == each.core and kind[j] != "set"):
            is_in_lane = lane[j] == lane[i]
            clashes = writes[j] & (reads[i] | writes[i]) or reads[j] & writes[i]
            if (
                lane[j] == "S"
                or each.pipe == "ALL"
                or (is_in_lane and (kind[j] != "work" or kind[i] in ("set", "barrier")))
                or (trace.sync == "auto" and clashes and not is_in_lane)
            ):
                over[i].add(j)
            elif is_in_lane:
                left[i].add(j)
        if each.sync and kind[i] == "set":
            raised[each.core, each.sync.flag] = i
        elif each.sync and (each.core, each.sync.flag) in raised:
            over[i].add(raised.pop((each.core, each.sync.flag)))
    arrivals = {i: set(nodes) for i, nodes in over.items()}
    for sets, waits in trace.core_syncs:
        for wait in waits:
            over[wait].update(*(arrivals.get(i, ()) if i in waits else {i} for i in sets))
    return lane, kind, left, over


def stepped(trace, costs):
    """Time goes from one event to the next, and the copies in progress share GM meanwhile."""
    lane, kind, left, over = needs(trace)
    cores = [each.core for each in trace.instructions]
    now, start, free, end, owed = 0.0, {}, {}, {}, {}

    def release(i):
        free[i] = max(now, start[i] + costs[i].occupied_us)
        before = [
            end[j] for j in range(i) if (cores[j], lane[j], kind[j]) == (cores[i], lane[i], "work")
        ]
        end[i] = max([free[i] + costs[i].latency_us, *before]) if kind[i] == "work" else now

    def can_start(i):
        times = [free.get(j, np.inf) for j in left[i]] + [end.get(j, np.inf) for j in over[i]]
        return i not in start and max(times, default=0) <= now

    while len(end) < len(costs):
        if (i := next(filter(can_start, range(len(costs))), None)) is not None:
            start[i], owed[i] = now, costs[i].gm_us
        else:
            events = [time for time in (*free.values(), *end.values()) if time > now]
            then = min(events + [now + rest * len(owed) for rest in owed.values()])
            owed, now = {i: rest - (then - now) / len(owed) for i, rest in owed.items()}, then
        for i in [i for i, rest in owed.items() if rest < 1e-12]:
            del owed[i]
            release(i)
    return [[times[i] for i in range(len(costs))] for times in (start, end)]


@st.composite
def programs(draw):
    cores = draw(st.integers(1, 3))
    steps = [st.lists(STEPS, min_size=2, max_size=9)] * cores
    return draw(
        st.lists(st.tuples(st.sampled_from(["", "all", "flag"]), *steps), min_size=1, max_size=2)
    )


@settings(max_examples=120)
@given(
    st.sampled_from(["auto", "auto", "flags", "manual"]), programs(), st.sampled_from([60, 1420])
)
def test_the_schedule_is_that_of_a_stepped_machine(sync, phases, gm_gb_per_s):
    trace = run(sync, phases)
    rates = trace.arch.rates
    rates = rates._replace(fitted=rates.fitted._replace(gm_gb_per_s=gm_gb_per_s))
    workload = Workload(trace)
    e = Estimate(trace, workload, rates)
    start, end = stepped(trace, [workload.works[each].cost(rates) for each in workload.work])
    assert e.start_us == pytest.approx(start, abs=1e-9)
    assert e.end_us == pytest.approx(end, abs=1e-9)
    check_explanations(e)


def check_explanations(e):
    """The stalls fill each pipe's gaps, and the critical path has none."""
    for core, pipe in set(zip(e.core[e.is_work], e.pipe[e.is_work], strict=True)):
        stalls = e.stalls[(e.stalls["core"] == core) & (e.stalls["pipe"] == pipe)]
        last_us = e.end_us[e.is_work & (e.core == core) & (e.pipe == pipe)].max()
        busy_us = e._busy_by_core[core, pipe]
        assert busy_us + sum(stalls["end_us"] - stalls["start_us"]) == pytest.approx(last_us)
    assert np.array_equal(e.end_us[e.stalls["waits_for"]], e.stalls["end_us"])
    assert (e.arrows["start_us"] <= e.arrows["end_us"]).all()
    if len(path := e.critical_path):
        assert (e.start_us[path[0]], e.end_us[path[-1]]) == (0, e.duration_us)
        starts = e.start_us[path[1:]]
        assert ((starts == e.free_us[path[:-1]]) | (starts == e.end_us[path[:-1]])).all()
    assert all(0 <= e.busy_us(pipe) <= e.duration_us * 1.000001 for pipe in PIPES)


BLOCKS = st.one_of(st.integers(0, 40), st.integers(2000, 2100), st.integers(0, 3000))
STRIDES = st.one_of(
    st.just((1, 1, 1, 8, 8, 8)),
    st.tuples(*[st.sampled_from([0, 1, 2, 8, 16])] * 3, *[st.sampled_from([0, 1, 8, 9])] * 3),
)


@settings(max_examples=150)
@given(
    st.sampled_from(["A2A3", "A5"]),
    st.tuples(BLOCKS, BLOCKS, BLOCKS),
    STRIDES,
    st.sampled_from([1, 2, 3, 20]),
    st.sampled_from([64, 20]),
)
def test_bank_passes_are_those_of_the_bank_report(arch, blocks, strides, repeats, mask):
    m = ex.Machine(arch, strict=False)
    ub = m.alloc("UB", "ub", 32_768, "float", values=1)
    m.add(*(ub[8 * block] for block in blocks), mask, repeats, strides)
    played = rounds(m.arch.banks, m.trace.instructions[0])
    expected = Counter((r.cycles, r.cycles == 1 and "read/write" in r.conflicts) for r in played)
    (work,), found = Workload(m.trace).works, Counter()
    for each in work.repeats:
        found[each.passes, each.has_conflict] += each.number
    assert found == expected
