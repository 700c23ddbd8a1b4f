"""Races between cores, against happens-before worked out by brute force."""

from itertools import combinations
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.trace import races, shared_bytes
from tests.helpers import codes

ELEMENTS = 96  # of int32: 8 in a block, and 16 in a cache line
PIPES = {"read": "MTE2", "write": "MTE3", "add": "MTE3", "max": "MTE3", "get": "S", "set": "S"}


class Step(NamedTuple):
    kind: str
    line: int = 0
    first: int = 0
    bursts: int = 1
    gap: int = 0
    value: int = 0
    pipe: str = ""

    def elements(self):
        if self.kind in ("get", "set"):
            return {self.first}
        starts = [self.first + 8 * (1 + self.gap) * burst for burst in range(self.bursts)]
        return {start + i for start in starts for i in range(8)}


small, lines = st.integers(1, 2), st.integers(1, 4)
copies = st.builds(
    Step,
    st.sampled_from(["read", "write", "write", "add", "max"]),
    *(lines, st.sampled_from(range(0, 64, 4)), small, st.integers(0, 2), small),
)
scalars = st.builds(
    Step,
    st.sampled_from(["get", "set", "clean"]),
    *(lines, st.sampled_from([0, 1, 17, 90])),
    value=small,
)


@st.composite
def programs(draw):
    """Two blocks of a cube core (4, 5) and two vector cores. Every wait has its sets."""
    cores = [[] for _ in range(6)]
    for _ in range(draw(st.integers(2, 12))):
        if draw(st.integers(0, 2)):
            cores[draw(st.sampled_from([0, 1, 2, 4]))].append(draw(copies | scalars))
            continue
        senders, receivers, mode = draw(
            st.sampled_from(
                [
                    (range(6), range(6), None),
                    (range(4), range(4), 0),
                    ([0, 1], [0, 1], 1),
                    ([0, 1], [4], 2),
                    ([4], [0, 1], 2),
                ]
            )
        )
        flag = sum(step.kind == "signal" for core in cores for step in core) + 1
        for core in senders:
            pipe = "ALL" if mode is None else draw(st.sampled_from(["MTE2", "MTE3"]))
            cores[core].append(Step("signal", first=flag, value=mode, pipe=pipe))
        for core in receivers:
            cores[core].append(Step("wait", first=flag, value=mode))
    return cores


def run(cores, sync):
    m = ex.Machine(cores=6, sync=sync)
    x = m.gm("x", np.zeros(ELEMENTS), "int32")
    flags = sorted({step.first for core in cores for step in core if step.kind == "signal"})

    def body(core):
        for step in cores[core.index]:
            with core.at("kernel.cpp", step.line):
                do(core, step, x, flags)

    m.launch(body, mix=(1, 2))
    return m.trace


def do(core, step, x, flags):
    if step.kind in PIPES:
        core.pipe_barrier("ALL")
    tile = core.alloc("UB", "tile", 16, "int32", values=step.value or 0)
    if step.kind == "signal" and step.value is None:
        core.sync_all(vector_only=False)
    elif step.kind == "signal":
        core.cross_core_set_flag(step.value, step.pipe, flags.index(step.first))
    elif step.kind == "wait" and step.value is not None:
        core.cross_core_wait_flag(flags.index(step.first))
    elif step.kind == "read":
        core.data_copy(tile, x[step.first], (step.bursts, 1, step.gap, 0))
    elif step.kind == "get":
        core.get_value(x, step.first)
    elif step.kind == "set":
        core.set_value(x, step.first, step.value)
    elif step.kind == "clean":
        core.data_cache_clean_and_invalid(x[step.first])
    elif step.kind != "wait":
        if step.kind != "write":
            getattr(core, f"set_atomic_{step.kind}")("int32")
        core.data_copy(x[step.first], tile, (step.bursts, 1, 0, step.gap))
        core.set_atomic_none()


def stay_in_cache(steps, at):
    """The steps on a scalar access's cache line between two cleanings, and the later cleaning."""
    same = [
        n
        for n, step in enumerate(steps)
        if step.kind in ("get", "set", "clean") and step.first // 16 == steps[at].first // 16
    ]
    cleanings = [-1, *(n for n in same if steps[n].kind == "clean"), len(steps)]
    before, after = max(n for n in cleanings if n < at), min(n for n in cleanings if n > at)
    return [n for n in same if before < n < after], after


def happens_before(cores, sync, first, second):
    (core, at), (other, other_at) = first, second
    steps, kind = cores[core], cores[core][at].kind
    if kind == "set":
        at = stay_in_cache(steps, at)[1]
    if cores[other][other_at].kind in ("get", "set"):
        other_at = stay_in_cache(cores[other], other_at)[0][0]
    # The signals that vouch for the access, and then all that they lead to.
    is_done, flags = sync == "auto" or PIPES[kind] == "S", set()
    for step in steps[at + 1 :]:
        is_done |= step.kind in PIPES or step.pipe == "ALL"
        if step.kind == "signal" and (is_done or step.pipe == PIPES[kind]):
            flags.add(step.first)
    for _ in range(12):
        for each in cores:
            knows = False
            for step in each:
                knows |= step.kind == "wait" and step.first in flags
                if knows and step.kind == "signal":
                    flags.add(step.first)
    return any(step.kind == "wait" and step.first in flags for step in cores[other][:other_at])


def brute_force(cores, sync):
    """The pairs of lines that must race, and those that may be excused as reading back."""
    sure, excusable = set(), set()
    accesses = [
        (c, n) for c, core in enumerate(cores) for n, s in enumerate(core) if s.kind in PIPES
    ]
    for pair in combinations(accesses, 2):
        if pair[0][0] == pair[1][0] or any(
            happens_before(cores, sync, *p) for p in (pair, pair[::-1])
        ):
            continue
        steps = a, b = [cores[core][at] for core, at in pair]
        both, kinds = a.elements() & b.elements(), {a.kind, b.kind}
        if kinds == {"set"} and a.first // 16 == b.first // 16:
            stores = [
                [cores[c][n] for n in stay_in_cache(cores[c], at)[0] if cores[c][n].kind == "set"]
                for c, at in pair
            ]
            if len({frozenset({s.first: s.value for s in each}.items()) for each in stores}) > 1:
                sure.add(frozenset(each[0].line for each in stores))
        if not both or kinds <= {"read", "get"} or kinds in ({"add"}, {"max"}):
            continue
        if kinds <= {"write", "set"} and a.value == b.value:
            continue
        reads_back = any(
            reader.kind in ("read", "get")
            and both
            <= {e for s in cores[c][:at] if s.kind in ("write", "set") for e in s.elements()}
            for reader, (c, at) in zip(steps, pair, strict=True)
        )
        (excusable if reads_back else sure).add(frozenset((a.line, b.line)))
    return sure, excusable


def racing_lines(trace):
    return {
        frozenset((each.line.number, trace.instructions[each.other].line.number))
        for each in trace.findings
        if each.code == "race"
    }


@settings(max_examples=120)
@given(programs(), st.sampled_from(["auto", "flags"]), st.sampled_from([1, 1000]))
def test_the_lines_that_race_are_those_of_brute_force(cores, sync, long_chain):
    sure, excusable = brute_force(cores, sync)
    with patch.object(shared_bytes, "MIN_LONG_CHAIN", long_chain):
        assert sure <= racing_lines(run(cores, sync)) <= sure | excusable


def rows(overlap, order=(0, 1), values=(1, 2)):
    """Each core stores 4 rows of 16 floats, with no launch."""
    m = ex.Machine(cores=2)
    y = m.gm("y", shape=(8, 16), dtype="float")
    for index in order:
        core = m.core(index)
        tile = core.alloc("UB", "tile", 64, "float", values=values[index])
        core.data_copy(y[index * (4 - overlap) * 16], tile, 64)
    return m


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_cores_that_overlap_by_a_row(order):
    (race,) = rows(1, order).trace.findings
    assert (race.code, race.severity, race.address, race.nbytes) == ("race", "warning", 192, 64)
    assert all(part in race.message for part in ("core 0", "core 1", "y (GM 0x0C0 to 0x0FF)"))
    assert rows(0, order).trace.findings == rows(1, order, values=(7, 7)).trace.findings == []


@pytest.mark.parametrize("stores_before_barrier", [100, 60])
def test_stores_that_move_on_by_one_element(stores_before_barrier):
    """Core 1 stores after the barrier, and so races only with core 0's stores after it."""
    m = ex.Machine(cores=2)
    y = m.gm("y", np.zeros(300), "float")

    def body(core):
        tile = core.alloc("UB", "tile", 128, "float", values=np.arange(128) + 500 * core.index)
        for step in range(101):
            if step == (0 if core.index else stores_before_barrier):
                core.sync_all()
            if step < 100:
                core.data_copy(y[step], tile, 128)

    m.launch(body)
    contested = {
        address
        for race in m.trace.findings
        for each in race.occurrences()
        for address in range(each.address, each.address + each.nbytes)
    }
    late = range(stores_before_barrier, 100)
    assert contested == {4 * step + byte for step in late for byte in range(512)}


@pytest.mark.parametrize("writer", [0, 1])
def test_a_race_is_at_the_read_and_names_both_lines(writer):
    m = ex.Machine(cores=2)
    x = m.gm("x", range(8), "float")

    def body(core):
        tile = core.alloc("UB", "tile", 8, "float", values=1)
        with core.at("k.cpp", 10 if core.index == writer else 20):
            core.data_copy(*((x, tile) if core.index == writer else (tile, x)), 8)

    m.launch(body)
    (race,) = m.trace.findings
    assert (race.line.number, race.core) == (20, 1 - writer)
    assert "line 10" in race.message
    assert "line 20" in race.message


@pytest.mark.parametrize(("apart", "expected"), [(4, ["race"]), (32, ["race"]), (64, [])])
def test_scalar_stores_that_share_a_cache_line(apart, expected):
    m = ex.Machine(cores=4)
    m.gm("before", range(8), "int32")  # so that y does not start at a multiple of 64
    y = m.gm("y", np.zeros(64), "int32")
    m.launch(lambda core: core.set_value(y, core.index * apart // 4, core.index + 1))
    assert codes(m) == expected
    assert all("cache line" in each.message for each in m.trace.findings)


@pytest.mark.parametrize(
    ("cleans", "hint"),
    [("", "before the wait"), ("writer", "after the wait"), ("writer reader", None)],
)
def test_a_scalar_crosses_a_barrier_only_if_both_caches_are_cleaned(cleans, hint):
    m = ex.Machine(cores=2)
    x = m.gm("x", np.zeros(16), "int32")

    def body(core):
        core.get_value(x, 5)
        if core.index == 0:
            core.set_value(x, 0, 9)
        if ("writer", "reader")[core.index] in cleans and core.index == 0:
            core.data_cache_clean_and_invalid(x)
        core.sync_all()
        if "reader" in cleans:
            core.data_cache_clean_and_invalid(entire=True)
        core.get_value(x, 0)

    m.launch(body)
    assert [hint in each.hint for each in m.trace.findings] == [True] * bool(hint)


def test_cores_that_all_clear_a_workspace_may_read_it_back():
    m = ex.Machine(cores=3)
    work = m.gm("work", shape=8, dtype="float")

    def body(core):
        core.init_global_memory(work, 8, 0)
        core.data_copy(core.alloc("UB", "tile", 8, "float"), work, 8)

    m.launch(body)
    assert m.trace.findings == []


def test_neither_a_later_launch_nor_a_later_tensor_races():
    m = ex.Machine(cores=2, sync="flags")
    x = m.gm("x", shape=16, dtype="float")
    for turn in (0, 1, 1):
        m.launch(lambda core, turn=turn: core.init_output(x[8 * (core.index ^ turn)], 8, turn))
    for index in (0, 1):
        m.core(index).init_output(y := m.gm("y", shape=8, dtype="float"), 8, index)
        m.free(y)
    assert m.trace.findings == []


def test_the_two_launches_of_a_broadcast_do_not_race():
    x = np.arange(4, dtype="float32")
    assert ex.add_with_broadcast(x.reshape(1, 2, 2), x.reshape(2, 1, 2)).trace.findings == []


def test_a_comment_waives_a_race():
    m = ex.Machine(cores=2)
    x = m.gm("x", shape=8, dtype="float")
    m.launch(lambda core: core.init_output(x, 8, core.index))  # explorer: ignore[race]
    assert m.trace.findings == []


def test_the_work_on_48_cores_grows_as_the_accesses_do(monkeypatch):
    def comparisons(rounds):
        m, made = ex.Machine(cores=48), []
        monkeypatch.setattr(races.Use, "is_before", lambda *pair: made.append(1) or real(*pair))
        work = m.gm("work", shape=48 * 8, dtype="float")

        def body(core):
            tile = core.alloc("UB", "tile", 8, "float", values=core.index)
            for _ in range(rounds):
                core.data_copy(work[8 * core.index], tile, 8)
                core.sync_all()
                core.data_copy(tile, work[8 * ((core.index + 1) % 48)], 8)
                core.sync_all()

        m.launch(body)
        assert m.trace.findings == []
        return len(made)

    real = races.Use.is_before
    monkeypatch.setattr(shared_bytes, "MIN_LONG_CHAIN", 1000)
    assert 0 < comparisons(2) < comparisons(16) <= 2 * (2 * 48 * 16)


@pytest.mark.parametrize(("waits", "expected"), [(True, []), (False, ["race"])])
def test_reads_of_a_whole_workspace_are_cut_up_only_if_they_may_race(waits, expected):
    m = ex.Machine(cores=48)
    work = m.gm("work", np.zeros(48 * 8), "float")

    def body(core):
        core.init_output(work[8 * core.index], 8, core.index)
        if waits:
            core.sync_all()
        core.data_copy(core.alloc("UB", "all", 48 * 8, "float"), work, 48 * 8)

    with patch.object(shared_bytes, "_by_users", wraps=shared_bytes._by_users) as cut:
        m.launch(body)
        assert codes(m) == expected
    assert cut.called != waits
