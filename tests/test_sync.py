from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import codes

PIPES = ("MTE2", "V", "MTE3", "S")
pairs = st.sampled_from([(a, b) for a in PIPES for b in PIPES if a != b])
actions = (
    st.tuples(st.just("work"), st.sampled_from(PIPES), st.integers(0, 2))
    | st.tuples(st.just("flag"), pairs, st.just(0))
    | st.tuples(st.sampled_from(["set", "wait"]), pairs, st.just(1))
    | st.tuples(st.just("barrier"), st.sampled_from(["MTE2", "V", "ALL"]), st.just(0))
)


def set_up(arch="A2A3", sync="flags", strict=False):
    m = ex.Machine(arch, strict=strict, sync=sync)
    tiles = [m.alloc("UB", f"t{k}", 8, "float32", values=k) for k in range(3)]
    return m, m.gm("x", range(8), "float32"), tiles


def flag(m, event, event_id=0):
    m.set_flag(event, event_id)
    m.wait_flag(event, event_id)


@settings(max_examples=300)
@given(st.sampled_from(["flags", "manual"]), st.lists(actions, max_size=14))
def test_hazards_against_reachability_in_a_graph(sync, script):
    m, x, tiles = set_up(sync=sync)
    # A node is (pipe, tile, writes) for work, or (pipe, None, kind) for a flag or barrier.
    nodes, edges, raised = [], set(), {}
    for action, what, number in script:
        if action == "work":
            tile, out = tiles[number], m.gm("out", shape=8, dtype="float32")
            calls = {"MTE2": (m.data_copy, tile, x, 8), "MTE3": (m.data_copy, out, tile, 8)}
            calls |= {"V": (m.abs, tile, tile, 8), "S": (m.get_value, tile, 0)}
            calls[what][0](*calls[what][1:])
            nodes.append((what, number, what in ("MTE2", "V")))
        if action == "barrier":
            m.pipe_barrier(what)
            nodes.append((what, None, "barrier"))
        if action in ("flag", "set") and (what, number) not in raised:
            m.set_flag("_".join(what), number)
            raised[what, number] = len(nodes)
            nodes.append((what[0], None, "set"))
        if action in ("flag", "wait") and (what, number) in raised:
            m.wait_flag("_".join(what), number)
            edges.add((raised.pop((what, number)), len(nodes)))
            nodes.append((what[1], None, "wait"))

    for (i, a), (j, b) in combinations(enumerate(nodes), 2):
        in_order = a[0] == "S" or (a[0] == "V" and sync == "flags")
        fenced = a[2] in ("wait", "barrier") or b[2] in ("set", "barrier")
        if "ALL" in (a[0], b[0]) or (a[0] == b[0] and (in_order or fenced)):
            edges.add((i, j))
    before = [set() for _ in nodes]
    for i, j in sorted(edges, key=lambda edge: edge[1]):
        before[j] |= before[i] | {i}
    racing = [
        j
        for (i, a), (j, b) in combinations(enumerate(nodes), 2)
        if a[1] is not None and a[1] == b[1] and (a[2] or b[2]) and i not in before[j]
    ]
    found = [f.instruction for f in m.trace.findings if "nothing orders" in f.message]
    assert found[:1] == sorted(racing)[:1]
    assert set(found) <= set(racing)
    assert sum("Nothing waits" in f.message for f in m.trace.findings) == len(raised)


def happens_before(nodes, edges):
    """For each node, all that are ordered before it. V and S each run in order."""
    before = []
    for j, b in enumerate(nodes):
        direct = [
            i
            for i, a in enumerate(nodes[:j])
            if (i, j) in edges
            or (a[0] == b[0] and (a[0] in ("S", "V") or a[2] == "wait" or b[2] == "set"))
        ]
        before.append(set(direct).union(*(before[i] for i in direct)))
    return before


def unordered_rivals(nodes, edges, node):
    before = happens_before([*nodes, node], edges)[-1]
    return {
        a[0]
        for i, a in enumerate(nodes)
        if a[1] == node[1] and (a[2] or node[2]) and i not in before
    }


work = st.tuples(st.sampled_from([*PIPES, "S"]), st.integers(0, 2), st.booleans())


@settings(max_examples=400)
@given(st.lists(work | work | pairs, max_size=14))
def test_the_compilers_flags_against_writing_them_into_a_graph(script):
    m, x, tiles = set_up(sync="compiler")
    nodes, edges, expected = [], set(), []

    def add_flag(source, target):
        edges.add((len(nodes), len(nodes) + 1))
        nodes.extend([(source, None, "set"), (target, None, "wait")])

    for action in script:
        if len(action) == 2:
            flag(m, "_".join(action))
            add_flag(*action)
            continue
        pipe, number, writes = action
        tile, out = tiles[number], m.gm("out", shape=8, dtype="float32")
        spare = m.alloc("UB", "spare", 8, "float32")
        calls = {"MTE2": (m.data_copy, tile, x, 8), "MTE3": (m.data_copy, out, tile, 8)}
        calls["V"] = (m.abs, tile if writes else spare, tile, 8)
        calls["S"] = (m.set_value, tile, 0, 1) if writes else (m.get_value, tile, 0)
        calls[pipe][0](*calls[pipe][1:])
        node = (pipe, number, pipe == "MTE2" or (writes and pipe != "MTE3"))
        for rival in unordered_rivals(nodes, edges, node):
            if "S" in (pipe, rival):
                add_flag(rival, pipe)
        if unordered_rivals(nodes, edges, node):
            expected = [len(m.trace.instructions) - 1]
            break
        nodes.append(node)
    assert sorted({finding.instruction for finding in m.trace.findings}) == expected


@pytest.mark.parametrize(("sync", "expected"), [("compiler", []), ("flags", ["hazard"] * 3)])
def test_order_is_transitive_through_the_compilers_flags(sync, expected):
    m, x, (tile, other, _) = set_up(sync=sync)
    m.data_copy(tile, x, 8)
    m.set_value(tile, 0, 5)
    m.abs(other, tile, 8)
    m.get_value(other, 0)
    assert codes(m) == expected


@pytest.mark.parametrize(("buffer", "expected"), [("UB", []), ("L1", ["hazard"])])
def test_the_compiler_inserts_nothing_on_a_cube_core(buffer, expected):
    for is_read_first in (False, True):
        m, x, _ = set_up(sync="compiler")
        tile = m.alloc(buffer, "tile", 8, "float32", values=1)
        calls = [(m.data_copy, x, tile, 8), (m.get_value, x, 0)]
        for call, *arguments in calls[:: -1 if is_read_first else 1]:
            call(*arguments)
        assert codes(m) == expected


@pytest.mark.parametrize(("also_in_ub", "expected"), [(False, ["hazard"]), (True, [])])
def test_the_compiler_does_not_see_a_scalar_store_to_gm(also_in_ub, expected):
    m, x, (tile, other, _) = set_up(sync="compiler")
    m.set_value(tile if also_in_ub else other, 0, 1)
    m.set_value(x, 0, 1)
    m.data_copy(tile, x, 8)
    assert codes(m) == expected


def test_a_hazard_names_both_instructions_and_the_flag_once():
    m, x, (tile, other, _) = set_up()
    for _ in range(3):
        m.data_copy(tile, x, 8)
        m.abs(other, tile, 8)
        m.exp(other, tile, 8)
        flag(m, "V_MTE2")
    (finding,) = m.trace.findings
    assert (finding.instruction, finding.other) == (1, 0)
    assert all(word in str(finding) for word in ("Abs", "DataCopy", 'set_flag("MTE2_V")'))


def test_a_strict_machine_can_be_repaired_after_a_hazard():
    m, x, (tile, other, _) = set_up(strict=True)
    m.data_copy(tile, x, 8)
    for _ in range(2):
        with pytest.raises(ex.SimulationError, match="MTE2_V"):
            m.abs(other, tile, 8)
    flag(m, "HardEvent::mte2_v")
    m.abs(other, tile, 8)
    assert other.numpy()[7] == 7


@pytest.mark.parametrize(
    ("arch", "sync", "expected"),
    [
        ("A2A3", "manual", ["hazard"]),
        ("A2A3", "flags", []),
        ("A5", "manual", []),
        ("Kirin9030", "manual", ["unconfirmed"]),
    ],
)
def test_v_after_v(arch, sync, expected):
    m, _, (a, b, _) = set_up(arch, sync)
    m.add(a, b, b, 8)
    m.add(b, a, a, 8)
    assert [finding.code for finding in m.trace.findings] == expected


@pytest.mark.parametrize(
    ("arch", "program", "expected"),
    [
        ("A2A3", lambda m: m.wait_flag("MTE2_V"), ["hazard"]),
        ("A2A3", lambda m: m.set_flag("MTE2_V"), ["hazard"]),
        ("A2A3", lambda m: (m.set_flag("MTE2_V"), flag(m, "MTE2_V")), ["hazard"]),
        ("A2A3", lambda m: (m.set_flag("MTE2_V"), m.wait_flag("MTE2_V", 1)), ["hazard"] * 2),
        ("A2A3", lambda m: flag(m, "MTE2_V", 8), ["range"]),
        (1001, lambda m: flag(m, "MTE2_V", 4), ["range"]),
        ("A2A3", lambda m: flag(m, "V_M"), ["unsupported"]),
        ("A2A3", lambda m: m.pipe_barrier("PIPE_S"), ["unsupported"]),
    ],
)
def test_misused_flags(arch, program, expected):
    m = ex.Machine(arch, strict=False, sync="flags")
    program(m)
    assert codes(m) == expected


@pytest.mark.parametrize("buffers", [1, 2, 3])
def test_queues_order_a_pipeline_and_cost_their_buffers(buffers):
    m = ex.Machine(sync="manual")
    x, y = m.gm("x", range(640), "float"), m.gm("y", shape=640, dtype="float")
    inbound, outbound = (m.queue(at, at, 64, "float", buffers) for at in ("VECIN", "VECOUT"))
    used = []
    for start in range(0, 640, 64):
        tile = inbound.alloc()
        m.data_copy(tile, x[start], 64)
        inbound.enqueue(tile)
        tile, out = inbound.dequeue(), outbound.alloc()
        m.muls(out, tile, 2, 64)
        inbound.free(tile)
        outbound.enqueue(out)
        m.data_copy(y[start], outbound.dequeue(), 64)
        outbound.free(out)
        used.append(tile.address)
    assert (y.numpy() == 2 * np.arange(640)).all()
    assert (m.trace.findings, m.trace.peak("UB")) == ([], 2 * buffers * 256)
    assert used == [256 * (k % buffers) for k in range(10)]


@pytest.mark.parametrize(
    ("misuse", "expected"),
    [
        (lambda m, q, t: q.alloc(), ["hazard"]),
        (lambda m, q, t: q.dequeue(), ["hazard"]),
        (lambda m, q, t: q.enqueue(t), ["hazard"]),
        (lambda m, q, t: m.abs(t, t, 8), ["hazard"]),
        (lambda m, q, t: (q.free(t), q.free(t)), ["bounds"]),
        (lambda m, q, t: (q.enqueue(t), q.free(q.dequeue()), m.abs(t, t, 8)), ["bounds"]),
        (lambda m, q, t: (m.free(t), m.alloc("UB", "next", 8, "float")), ["bounds"]),
    ],
)
def test_misused_queues(misuse, expected):
    m, x, _ = set_up()
    queue = m.queue("VECIN", "q", 8, "float")
    tile = queue.alloc()
    m.data_copy(tile, x, 8)
    misuse(m, queue, tile)
    assert codes(m) == expected
    assert ex.explore(m, step=-1).caption


@pytest.mark.parametrize(("event", "expected"), [("MTE3_FIX", ["unsupported"]), ("FIX_MTE3", [])])
def test_a_flag_exists_only_in_the_directions_that_hard_event_lists(event, expected):
    m = ex.Machine(sync="flags")
    m.set_flag(event)
    m.wait_flag(event)
    assert [each.code for each in m.trace.findings] == expected
