import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import brcb_machine, codes


def test_capacity_in_bytes_and_bits():
    m = ex.Machine()
    m.alloc("UB", "ping", 48_000, "float32")
    assert codes(m) == ["reserved"]
    with pytest.raises(ex.SimulationError) as caught:
        m.alloc("UB", "pong", 48_000, "float32")
    assert caught.value.finding.code == "capacity"
    for figure in ("384,000", "196,608", "3,072,000", "1,572,864"):
        assert figure in caught.value.finding.message
    assert m.trace.peak("UB") == 192_000


@pytest.mark.parametrize(
    ("nbytes", "expected"),
    [(188160, []), (188161, ["reserved"]), (196608, ["reserved"]), (196609, ["capacity"])],
)
def test_the_edges_of_ub(nbytes, expected):
    m = ex.Machine(strict=False)
    m.alloc("UB", "x", nbytes, "uint8")
    assert codes(m) == expected


def test_absent_and_unknown_buffers():
    for arch, code in (("A2A3", "unsupported"), (2002, "unconfirmed")):
        m = ex.Machine(arch, strict=False)
        m.alloc("ScaleLeft", "x", 32, "uint8")
        assert [finding.code for finding in m.trace.findings] == [code]


@given(st.lists(st.tuples(st.integers(0, 200), st.none() | st.integers(0, 12), st.booleans())))
def test_placement_and_peak_against_a_set_of_bytes(script):
    m, live, peak = ex.Machine(), [], 0
    for nbytes, block, free_first in script:
        if free_first and live:
            m.free(live.pop(nbytes % len(live)))
        taken = {byte for t in live for byte in range(t.address, t.end)}
        live.append(m.alloc("UB", "t", nbytes, "uint8", None if block is None else 32 * block))
        if block is None and nbytes:
            lowest = next(a for a in range(0, 2**20, 32) if taken.isdisjoint(range(a, a + nbytes)))
            assert live[-1].address == lowest
        peak = max(peak, len(taken.union(range(live[-1].address, live[-1].end))))
    assert m.trace.peak("UB") == peak


def test_alloc_meets_the_cubes_and_overridden_alignments():
    m = ex.Machine(ex.get_arch("A5", UB_align=64))
    for buffer, boundary in {"UB": 64, "L0A": 512, "L0C": 1024, "Bias": 64, "FBuffer": 128}.items():
        assert [m.alloc(buffer, "t", 1, "int8").address for _ in range(2)] == [0, boundary]
    with pytest.raises(ex.SimulationError, match="not a multiple of 64"):
        m.alloc("UB", "t", 1, "int8", address=32)


def test_strict_mode_leaves_memory_alone_and_can_go_on():
    m, dst, src = brcb_machine(strict=True)
    m.brcb(dst, src, 1)
    before = dst.numpy()
    with pytest.raises(ex.SimulationError) as caught:
        m.brcb(dst, src, 2, (2, 16))
    assert caught.value.trace is m.trace
    assert m.trace.findings == [caught.value.finding]
    assert (len(m.trace.instructions), dst.numpy().tolist()) == (1, before.tolist())
    m.brcb(dst, src, 2)
    assert dst.numpy()[-1] == 16


def test_bytes_past_the_buffer_are_simulated():
    m, _, src = brcb_machine()
    dst = m.alloc("UB", "dst", 256, "float16", address=196608 - 256)
    m.brcb(dst, src, 2)
    assert (dst.numpy()[-1], codes(m)) == (16, ["capacity"])


def test_freed_tensors():
    m, dst, src = brcb_machine()
    m.free(src)
    m.brcb(dst, src, 1)
    m.free(src)
    assert codes(m) == ["bounds", "bounds"]
    assert all("freed" in finding.message for finding in m.trace.findings)


def test_cores_share_gm_and_nothing_else():
    m = ex.Machine(cores=2)
    out = m.gm("out", shape=(2, 8), dtype="int32")
    tiles = [m.core(k).alloc("UB", "tile", 8, "int32", values=k + 1) for k in range(2)]
    for k in range(2):
        m.core(k).data_copy(out[8 * k], tiles[k], 8)
    assert out.numpy().tolist() == [[1] * 8, [2] * 8]
    assert (m.trace.peak("UB"), [tile.address for tile in tiles]) == (32, [0, 0])
    assert m.trace.accesses(core=1)["core"].tolist() == [1, 1]
    with pytest.raises(ex.ExplorerError, match="core 1"):
        m.data_copy(out, tiles[1], 8)


def test_earlier_values_come_from_replay():
    m = ex.Machine()
    given_values = np.arange(24, dtype=np.int32)
    x, tile = m.gm("x", given_values), m.alloc("UB", "tile", 8, "int32")
    given_values[:] = -1
    for k in range(3):
        m.data_copy(tile, x[8 * k :], 8)
    m.free(tile)
    m.alloc("UB", "later", 8, "int32", values=99)
    assert [m.trace.values(tile, after=k)[0] for k in (2, 0, 1, -1)] == [16, 0, 8, 16]
    assert m.trace.values(tile)[0] == 99


def test_slices_and_views():
    _, _, src = brcb_machine()
    assert (src[4:6].numpy().tolist(), src[-1:].numpy().tolist()) == ([5, 6], [16])
    assert (src[4].address, src[4:][2:].address, src[99:].size) == (8, 12, 0)
    assert src.view("uint16").numpy()[0] == 0x3C00


@pytest.mark.parametrize("name", ["half", "FP16", " Float16 ", "f16", np.float16, np.dtype("f2")])
def test_type_names(name):
    assert ex.Machine().alloc("ub", "x", 1, name).dtype == np.float16


def test_a_record_has_its_call_and_the_callers_line():
    m, dst, src = brcb_machine()
    m.brcb(dst[128:], src, np.int64(1), [1, 8])
    (record,) = m.trace.instructions
    assert (record.name, record.pipe, record.params["repeatTime"]) == ("Brcb", "V", 1)
    assert str(record) == "Brcb(dst[128], src, 1, {1, 8})"
    assert (record.line.file, record.line.text[:15]) == (__file__, "m.brcb(dst[128:")


def test_names_stay_text_in_tables():
    m = ex.Machine(strict=False)
    tensor = m.alloc("UB", "<b>{x}</b>", 16, "half")
    m.brcb(tensor, tensor, 1)
    for thing in (m.trace, m.trace.findings, m.trace.findings[0], m.trace.instructions):
        assert "&lt;b&gt;{x}" in thing._repr_html_()
        assert "<b>{x}" not in thing._repr_html_()
        assert "<b>{x}</b>" in repr(thing)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, t: m.brcb(t, t, 16 / 8), "repeat must be a whole number.*//"),
        (lambda m, t: m.brcb(t, t, True), "repeat must be a whole number"),
        (lambda m, t: m.brcb(t, t, 1, (1, 8, 8)), "dstBlkStride, dstRepStride"),
        (lambda m, t: m.brcb(t, np.zeros(8), 1), "src must be a tensor"),
        (lambda m, t: ex.Machine().brcb(t, t, 1), "another Machine"),
        (lambda m, t: m.data_copy(t, t, (1, 2)), "blockCount, blockLen"),
        (lambda m, t: m.alloc("UBB", "x", 1, "half"), "Did you mean 'UB'"),
        (lambda m, t: m.alloc("UB", "x", -1, "half"), "count must be at least 0"),
        (lambda m, t: m.alloc("UB", "x", 1, "flaot16"), "Did you mean 'float16'"),
        (lambda m, t: m.alloc("UB", "x", 4, "half", values=[1, 2]), "2 elements"),
        (lambda m, t: m.alloc("UB", "x", 1, "int8", values=[300]), "int8 cannot hold"),
        (lambda m, t: m.alloc("UB", "x", 1, "int8", values=[0.5]), "int8 cannot hold"),
        (lambda m, t: m.alloc("UB", "x", 1, "half", values=[1e6]), "float16 cannot hold"),
        (lambda m, t: m.alloc("UB", "x", 10**12, "half", values=0), "simulated only up to"),
        (lambda m, t: m.alloc("UB", "x", 10**30, "half"), "count must be at most"),
        (lambda m, t: m.gm("x", ["a"]), "real numbers"),
        (lambda m, t: m.gm("x", [[1], [1, 2]]), "equal length"),
        (lambda m, t: m.gm("x", shape=(10**6, 10**6), dtype="half"), "limit is 2"),
        (lambda m, t: m.gm("x"), "either values"),
        (lambda m, t: m.core(1), "core must be at most 0"),
        (lambda m, t: ex.Machine(cores=10**9), "cores must be at most"),
        (lambda m, t: ex.Machine(sync="often"), "auto"),
        (lambda m, t: m.trace.accesses(kind="both"), "read, write"),
        (lambda m, t: m.trace.values(t, after=0), "no instructions"),
        (lambda m, t: t[::2], "no step"),
    ],
)
def test_arguments_that_mean_nothing(call, message):
    m = ex.Machine(strict=False)
    tensor = m.alloc("UB", "t", 16, "half")
    with pytest.raises(ex.ExplorerError, match=message):
        call(m, tensor)
    assert (m.trace.instructions, m.trace.findings, m.trace.peak("UB")) == ([], [], 32)


def test_a_call_that_was_fine_before_is_checked_when_anything_differs():
    m = ex.Machine(strict=False, cores=2)
    out = m.gm("out", shape=40, dtype="int32")
    a, b = (m.alloc("UB", name, 64, "int32", values=1) for name in "ab")
    for offset in (0, 16, 32):
        m.data_copy_pad(out[offset], a, (1, 64, 0, 0))
    assert (codes(m), out.numpy().sum()) == (["bounds"], 40)
    m.data_copy(b, a, 64)
    other = m.core(1)
    c, d = (other.alloc("UB", name, 64, "int32", values=k) for k, name in enumerate("cd"))
    other.data_copy(d, c, 64)
    assert (b.numpy()[0], d.numpy()[0]) == (1, 0)
    with pytest.raises(ex.ExplorerError, match="core 0"):
        other.data_copy(b, a, 64)
    other.data_copy(d[:8], c, 64)
    m.free(a)
    m.data_copy(b, a, 64)
    m.data_copy_pad(out, a, (1, 64, 0, 0))
    assert codes(m) == ["bounds"] * 4


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        *[
            (np.dtype(code), np.dtype(code).name)
            for code in (">i8", ">u8", ">f2", ">i2", "<i8", "q")
        ],
        *[
            (">i8", "int64"),
            ("<f4", "float32"),
            ("|u1", "uint8"),
            ("i8", "int8"),
            (np.longlong, "int64"),
        ],
    ],
)
def test_numpys_codes_count_bytes(spelling, name):
    assert (
        ex.Machine().gm("x", [1, 2], spelling).numpy().tobytes() == np.array([1, 2], name).tobytes()
    )


@pytest.mark.parametrize("after", [None, -1])
def test_values_and_origin_agree_on_a_tensor_preloaded_at_the_end(after):
    m = ex.Machine()
    old = m.alloc("UB", "old", 8, "float")
    m.duplicate(old, 5, 8)
    m.free(old)
    late = m.alloc("UB", "late", 8, "float", values=7)
    origin = m.trace.origin(late, 3, after=after)
    assert (origin.kind, origin.value, m.trace.values(late, after=after)[3]) == ("input", 7, 7)
    assert m.trace.origin(old, 3, after=0).value == m.trace.values(old, after=0)[3] == 5


@pytest.mark.parametrize(
    "call",
    [
        lambda m, a, n: m.data_copy(a[64], a, n),
        lambda m, a, n: m.abs(a[64], a, n),
        lambda m, a, n: m.abs(a[64], a, count=n),
        lambda m, a, n: m.abs(a[64], a, n, np.array(1)),
        lambda m, a, n: m.data_copy_pad(a[64], m.gm("x", a.numpy()), (1, 4 * n, np.array(0), 0)),
    ],
)
def test_an_array_with_no_axes_is_a_number(call):
    m = ex.Machine()
    a = m.alloc("UB", "a", np.array(128), "float", values=np.arange(128) < 64)
    call(m, a, np.array(16))
    assert a.numpy().sum() == 64 + 16
    with pytest.raises(ex.ExplorerError, match="whole number"):
        call(m, a, np.array(16.0))


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.gm("x", range(10**9), "float"),
        lambda m: m.gm("x", range(10**30)),
        lambda m: m.gm("x", np.broadcast_to(np.int8(1), 2**29), "int64"),
        lambda m: m.gm("x", [range(10**5)] * 10**4, "float"),
        lambda m: (m.gm("big", shape=2**30, dtype="half"), m.gm("x", range(10**7), "float")),
        lambda m: m.alloc("UB", "x", 8, "float", values=range(10**8)),
    ],
)
def test_too_many_values_are_refused_before_they_are_made(call, monkeypatch):
    def numpy_function(*_arguments, **_options):
        pytest.fail("The values were converted.")

    for name in ("asarray", "arange"):
        monkeypatch.setattr(np, name, numpy_function)
    with pytest.raises(ex.ExplorerError, match=r"limit is 2|count is 8"):
        call(ex.Machine())


def test_unwritten_gm_is_neither_copied_nor_cleared():
    m = ex.Machine()
    first, big = m.gm("first", [1, 2], "float"), m.gm("big", shape=2**30, dtype="int8")
    m.set_value(big, 2**29, 3)
    last = m.gm("last", range(8), "float")
    m.gm("more", shape=2**29, dtype="int8")
    assert (first.numpy()[1], m.get_value(big, 2**29), last.numpy()[7]) == (2, 3, 7)
    assert sum(end - start for start, end in m.trace.memory["GM", 0].touched_spans()) < 2**20
    assert len(pickle.dumps(m.trace)) < 2**20


def test_a_tensor_is_found_by_name():
    m = ex.Machine(cores=2)
    y = m.gm("y", np.ones((2, 8)), "float")
    for core, value in ((0, 1), (0, 2), (1, 3)):
        m.core(core).alloc("UB", "tile", 8, "float", values=value)
    assert (m.trace.tensor(" Y").address, m.trace.tensor("y", 1).shape) == (y.address, (2, 8))
    assert [m.trace.tensor("tile", core).numpy()[0] for core in (None, 0, 1)] == [2, 2, 3]
    with pytest.raises(ex.ExplorerError, match="Did you mean 'tile'"):
        m.trace.tensor("tiel")


def test_the_instructions_read_like_a_list():
    m = ex.Machine()
    for pipe in ("V", "M", "V"):
        m.pipe_barrier(pipe)
    found = m.trace.instructions
    assert found == list(found) == found[:1] + found[1:] == [found[-3], found[1], found[2]]
    assert (found.index(found[2]), len({*found, *found}), found[0] == found[2]) == (2, 3, False)
    with pytest.raises(IndexError):
        found[3]


@pytest.mark.parametrize(
    "call",
    [
        lambda m, t: m.brcb(t, t, 1, {4, 1}),
        lambda m, t: m.abs(t, t, 64, 1, {1, 8}),
        lambda m, t: m.abs(t, t, {255, 0}, 1),
        lambda m, t: m.data_copy(t, t, {1, 2, 0}),
        lambda m, t: m.data_copy_pad(t, t, (1, 2, 0, 0), {True, 0, 2}),
        lambda m, t: m.gm("x", shape={4, 8}, dtype="half"),
        lambda m, t: m.gm("x", {4, 8}),
    ],
)
def test_braces_are_explained(call):
    m = ex.Machine()
    with pytest.raises(ex.ExplorerError, match=r"set, which has no order.*\{4, 1\} as \(4, 1\)"):
        call(m, m.alloc("UB", "t", 128, "half"))


def test_an_index_for_each_axis_is_explained():
    m = ex.Machine()
    x = m.gm("x", shape=(4, 16), dtype="half")
    for index, advice in (((2, 8), r"x\[40\]"), ((0, slice(8)), "row . columns"), ((9, 9), "row")):
        with pytest.raises(ex.ExplorerError, match=f"flat offset.*{advice}"):
            x[index]
