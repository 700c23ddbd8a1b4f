"""Launches, waits between cores, and atomic stores."""

import threading

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes


def rotate(m, wait):
    """Each core doubles its row into a workspace, waits, and copies out its neighbour's."""
    x = m.gm("x", np.arange(m.cores * 8).reshape(-1, 8), "float")
    work, y = (m.gm(name, shape=(m.cores, 8), dtype="float") for name in ("work", "y"))

    def body(core):
        row, other = (core.alloc("UB", name, 8, "float") for name in ("row", "other"))
        core.data_copy(row, x[8 * core.index], 8)
        core.pipe_barrier("ALL")
        core.muls(row, row, 2, 8)
        core.pipe_barrier("ALL")
        core.data_copy(work[8 * core.index], row, 8)
        wait(core)
        core.data_copy(other, work[8 * ((core.index + 1) % m.cores)], 8)
        core.pipe_barrier("ALL")
        core.data_copy(y[8 * core.index], other, 8)

    m.launch(body)
    return np.array_equal(y.numpy(), np.roll(2 * x.numpy(), -1, axis=0))


def with_flags(pipe):
    def wait(core):
        core.cross_core_set_flag(0, pipe, 3)
        core.cross_core_wait_flag(3)

    return wait


def in_software(m, counters=0, used_cores=0):
    gm = m.gm("counters", np.broadcast_to(counters, (8, m.cores)).T, "int32")
    return lambda core: core.sync_all(gm, core.alloc("UB", "poll", 32, "int32"), used_cores)


@pytest.mark.parametrize("sync", ["auto", "manual"])
@pytest.mark.parametrize("form", ["hardware", "software", "flags"])
def test_a_barrier_lets_cores_exchange_rows(form, sync, tmp_path):
    m = ex.Machine(cores=4, sync=sync)
    waits = {"software": in_software(m), "flags": with_flags("MTE3")}
    assert rotate(m, waits.get(form, lambda core: core.sync_all()))
    assert m.trace.findings == []
    ex.save(m.trace, tmp_path / "a.trace")
    for trace in (m.trace, ex.load(tmp_path / "a.trace")):
        ((sets, waits),) = trace.core_syncs
        for indices in (sets, waits):
            assert sorted(trace.instructions[each].core for each in indices) == [0, 1, 2, 3]
        assert list(trace.origin(trace.tensor("y"), 0).chain())[-1].element() == "x[8]"


def test_a_flag_on_another_pipe_orders_nothing():
    m = ex.Machine(cores=4, sync="flags")
    rotate(m, with_flags("V"))
    (race,) = m.trace.findings
    assert (race.code, race.count) == ("race", 4)
    assert "pipe MTE3" in race.hint


def test_the_software_barrier_counts_in_its_workspace():
    m = ex.Machine(cores=3)
    wait = in_software(m, used_cores=2)
    m.launch(lambda core: core.index < 2 and [wait(core), wait(core)])
    assert m.trace.tensor("counters").numpy()[:, 0].tolist() == [2, 2, 0]
    assert m.trace.findings == []


def test_the_software_barrier_needs_a_workspace_of_zeros_that_is_large_enough():
    m = ex.Machine(cores=4, strict=False)
    m.launch(in_software(m, counters=[0, 7, 0, 0]))
    assert codes(m) == ["uninitialized"]
    m = ex.Machine(cores=2, strict=False)
    short = m.gm("short", shape=8, dtype="int32")
    m.launch(lambda core: core.sync_all(short, core.alloc("UB", "poll", 16, "int32")))
    assert codes(m) == ["uninitialized", "bounds"]


@pytest.mark.parametrize("strict", [True, False])
def test_a_core_that_returns_early_is_named(strict, tmp_path):
    m, threads = ex.Machine(cores=5, strict=strict), threading.active_count()

    def body(core):
        if core.index != 3:
            core.sync_all()

    if strict:
        with pytest.raises(ex.SimulationError, match="deadlock"):
            m.launch(body)
    else:
        m.launch(body)
    (finding,) = m.trace.findings
    assert (finding.code, finding.line.text) == ("deadlock", "core.sync_all()")
    assert "Cores 0 to 2 and 4 wait for ever in SyncAll" in finding.message
    assert "Core 3 has ended" in finding.message
    assert threading.active_count() == threads
    ex.save(m.trace, tmp_path / "a.trace")
    loaded = ex.load(tmp_path / "a.trace")
    assert (loaded.stuck_cores, loaded.core_order.launch_edges) == ([0, 1, 2, 4], [0, 4])


def test_cores_that_wait_for_each_other():
    m = ex.Machine(cores=2, strict=False)
    m.launch(lambda core: core.cross_core_wait_flag(1) if core.index else core.sync_all())
    (finding,) = m.trace.findings
    assert "Core 0 waits for ever in SyncAll" in finding.message
    assert "Core 1 waits for ever in CrossCoreWaitFlag" in finding.message


def test_a_cube_core_and_its_vector_cores_take_turns():
    m, said = ex.Machine(cores=6), []

    def body(core):
        if core.is_cube:
            core.cross_core_wait_flag(0)
        said.append(("cube" if core.is_cube else "vector", core.block_idx, core.sub_block_idx))
        core.cross_core_set_flag(2, "FIX" if core.is_cube else "MTE3", int(core.is_cube))
        if not core.is_cube:
            core.cross_core_wait_flag(1)

    m.launch(body, mix=(1, 2))
    assert said == [("vector", n, n % 2) for n in range(4)] + [("cube", 0, 0), ("cube", 1, 0)]
    cores = [
        [[m.trace.instructions[i].core for i in side] for side in s] for s in m.trace.core_syncs
    ]
    assert cores == [[[0, 1], [4]], [[2, 3], [5]], [[4], [0, 1]], [[5], [2, 3]]]
    assert (m.trace.cube_cores, m.trace.findings) == (2, [])


@pytest.mark.parametrize(
    ("tiles", "is_answered", "expected"), [(15, False, []), (16, False, ["range"]), (40, True, [])]
)
def test_a_sender_may_be_only_15_flags_ahead(tiles, is_answered, expected):
    def body(core):
        for _ in range(tiles):
            if core.is_cube:
                core.cross_core_set_flag(2, "FIX", 0)
                if is_answered:
                    core.cross_core_wait_flag(1)
            else:
                core.cross_core_wait_flag(0)
                if is_answered:
                    core.cross_core_set_flag(2, "MTE3", 1)

    m = ex.Machine(cores=3)
    m.launch(body, mix=(1, 2))
    assert codes(m) == expected


def test_mode_4_reaches_one_vector_core():
    m = ex.Machine("A5", cores=3, strict=False)

    def body(core):
        if core.is_cube:
            core.cross_core_wait_flag(16 + 2, mode=4)
            core.cross_core_set_flag(4, "FIX", 16 + 5)
            return
        if core.sub_block_idx:
            core.cross_core_set_flag(4, "MTE3", 2)
        core.cross_core_wait_flag(5, mode=4)

    m.launch(body, mix=(1, 2))
    assert [each.message[:14] for each in m.trace.findings] == ["Core 0 waits f"]


@pytest.mark.parametrize(("raised", "expected"), [(0, []), (1, ["race", "deadlock"])])
def test_ib_set_and_ib_wait_pass_rows_down_a_chain(raised, expected):
    m = ex.Machine(cores=3, sync="flags", strict=False)
    flags, total = m.gm("flags", np.full(24, raised), "int32"), m.gm("total", np.ones(8), "float")

    def body(core):
        poll, row = core.alloc("UB", "poll", 8, "int32"), core.alloc("UB", "row", 8, "float")
        if core.index < 2:
            core.ib_wait(flags, poll, core.index + 1, 0)
        core.data_copy(row, total, 8)
        core.pipe_barrier("ALL")
        core.muls(row, row, 10, 8)
        core.adds(row, row, core.index, 8)
        core.pipe_barrier("ALL")
        core.data_copy(total, row, 8)
        core.ib_set(flags, poll, core.index, 0)

    m.launch(body)
    assert set(codes(m)) == set(expected)
    assert (total.numpy()[0] == 1210) == (not raised)


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "float16", "bfloat16", "float32"])
@pytest.mark.parametrize(("mode", "combine"), [("add", np.sum), ("max", np.max), ("min", np.min)])
def test_atomic_stores_from_every_core(mode, combine, dtype):
    m = ex.Machine(cores=3, sync="flags")
    values = np.random.default_rng(1).integers(-20, 20, (4, 2, 32))
    y = m.gm("y", np.pad(values[3], ((0, 0), (0, 32))), dtype)

    def body(core):
        tile = core.alloc("UB", "tile", 64, dtype, values=values[core.index])
        getattr(core, f"set_atomic_{mode}")(dtype)
        core.data_copy(y, tile, (2, tile.dtype.itemsize, 0, tile.dtype.itemsize))
        core.set_atomic_none()

    m.launch(body)
    expected = np.pad(combine(values, axis=0), ((0, 0), (0, 32)))
    assert np.array_equal(y.numpy().astype(int), expected)
    assert m.trace.findings == []
    leaves = [link.element() for link in m.trace.origin(y, (1, 2)) if not link.sources]
    assert sorted(leaves) == ["tile[34]"] * 3 + ["y[66]"]


def test_atomic_fixpipe_and_data_copy_pad_and_not_set_value():
    m = ex.Machine()
    y = m.gm("y", np.full((16, 16), 100), "float16")
    c = m.alloc("L0C", "c", 256, "float", values=range(256))
    m.set_atomic_add("half")
    m.fixpipe(y, c, (16, 16, 16, 16), "F322F16")
    m.data_copy_pad(y, m.alloc("UB", "tile", 16, "half", values=1), (1, 6, 0, 0))
    m.set_value(y, 255, 5)
    m.set_atomic_none()
    assert y.numpy().ravel().tolist() == [101, 102, 103, *range(103, 355), 5]
    assert m.trace.findings == []


def test_atomic_add_left_on_names_the_line_that_turned_it_on():
    m = ex.Machine()
    last, tile = m.gm("last", [5] * 8, "float"), m.alloc("UB", "t", 8, "float", values=range(1, 9))

    def body(core):
        core.set_atomic_add("float")
        core.data_copy(last, tile, 8)

    m.launch(body)
    m.set_atomic_none()
    (finding,) = m.trace.findings
    assert (finding.code, finding.line.text) == ("state", 'core.set_atomic_add("float")')
    assert last.numpy().tolist() == list(range(6, 14))


@pytest.mark.parametrize(
    ("arch", "mode", "values", "expected"),
    [
        ("A2A3", "half", [0] * 8, ["dtype"]),
        ("A2A3", "uint32", [0] * 8, ["dtype", "dtype"]),
        ("A2A3", "float", None, ["uninitialized"]),
        ("Ascend910", "float", [0] * 8, ["unsupported"]),
    ],
)
def test_faults_of_atomic_stores(arch, mode, values, expected):
    m = ex.Machine(arch, strict=False)
    y = m.gm("y", values, "float", shape=None if values else 8)
    m.set_atomic_max(mode)
    m.data_copy(y, m.alloc("UB", "tile", 8, "float", values=1), 8)
    m.disable_dma_atomic()
    assert codes(m) == expected


def test_an_error_on_one_core_stops_the_others_and_leaves_the_machine_usable():
    m, threads, ended = ex.Machine(cores=3), threading.active_count(), []

    def body(core):
        try:
            core.sync_all() if core.index < 2 else 1 / 0
        finally:
            ended.append(core.index)

    with pytest.raises(ZeroDivisionError):
        m.launch(body)
    assert (sorted(ended), threading.active_count()) == ([0, 1, 2], threads)
    assert rotate(m, lambda core: core.sync_all())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m: m.sync_all(), "m.launch"),
        (lambda m: m.launch(None), "plain function"),
        (lambda m: m.launch(lambda core: (yield)), "plain function"),
        (lambda m: m.launch(lambda core: m.launch(print)), "another is running"),
        (lambda m: m.launch(lambda core: m.sync_all()), "core 1 is running"),
        (lambda m: m.launch(print, mix=(1, 2)), "multiple of 3"),
        (lambda m: m.launch(print, mix=(2, 0)), "mix must be"),
        (lambda m: m.cross_core_set_flag(3, "V", 0), "mode"),
        (lambda m: m.cross_core_set_flag(0, "S", 0), "PIPE_S"),
        (lambda m: m.cross_core_set_flag(4, "V", 0), "no mode 4"),
        (lambda m: m.sync_all(m.gm("w", [0] * 16, "int32")), "ub_workspace"),
        (lambda m: m.init_output(m.gm("y", [0] * 8, "float"), 9), "bounds"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises(ex.ExplorerError, match=words):
        call(ex.Machine(cores=2))
