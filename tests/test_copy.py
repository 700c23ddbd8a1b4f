import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import codes, noise, touched

PIPES = {("GM", "UB"): "MTE2", ("UB", "GM"): "MTE3", ("UB", "UB"): "V", ("GM", "L1"): "MTE2"}


def filled(m, buffer, name, values):
    if buffer == "GM":
        return m.gm(name, values)
    return m.alloc(buffer, name, len(values), values.dtype, values=values)


@given(st.sampled_from(list(PIPES)), st.tuples(*[st.integers(0, 5)] * 4))
def test_bursts_against_a_plain_loop(path, params):
    m = ex.Machine()
    source, expected = noise(2048, 1), noise(2048, 2)
    src, dst = filled(m, path[0], "src", source), filled(m, path[1], "dst", expected)
    m.data_copy(dst, src, params)
    count, length, src_gap, dst_gap = params
    written = set()
    for burst in range(count):
        for byte in range(32 * length):
            at = 32 * burst * (length + dst_gap) + byte
            expected[at] = source[32 * burst * (length + src_gap) + byte]
            written.add(dst.address + at)
    assert (dst.numpy() == expected).all()
    assert touched(m.trace.accesses(kind="write")) == written
    assert m.trace.bytes_moved(path[0], "read") == 32 * count * length
    assert (m.trace.instructions[0].pipe, m.trace.findings) == (PIPES[path], [])


@pytest.mark.parametrize(("count", "moved"), [(4, 0), (8, 8), (12, 8), (16, 16)])
def test_a_count_rounds_down(count, moved):
    m = ex.Machine()
    out = m.gm("out", np.zeros(16, np.float32))
    m.data_copy(out, m.alloc("UB", "ones", 16, "float", values=1), count)
    assert out.numpy().sum() == moved
    assert codes(m) == ["truncated"] * (count != moved)


def test_gm_needs_no_block_alignment_but_ub_does():
    m = ex.Machine(strict=False)
    x, tile = m.gm("x", np.arange(32, dtype=np.float32)), m.alloc("UB", "tile", 16, "float32")
    m.data_copy(tile, x[3], 8)
    assert (tile.numpy()[0], codes(m)) == (3, [])
    m.data_copy(tile[3], x, 8)
    assert codes(m) == ["alignment"]


@pytest.mark.parametrize(
    ("arch", "source", "target", "expected", "hint"),
    [
        ("A2A3", "UB", "L1", "unsupported", "UB → GM → L1"),
        ("A5", "L1", "GM", "unsupported", "L1 → UB → GM"),
        ("A5", "GM", "L0A", "unsupported", "GM → L1 → L0A"),
        ("A5", "GM", "GM", "unsupported", "GM → UB → GM"),
        ("A5", "L0A", "L0C", "unsupported", "No chain"),
        ("Kirin9030", "UB", "L1", "unconfirmed", "device"),
    ],
)
def test_paths_that_are_missing_or_doubtful(arch, source, target, expected, hint):
    m = ex.Machine(arch, strict=False)
    dst = filled(m, target, "dst", np.zeros(32, np.uint8))
    m.data_copy(dst, filled(m, source, "src", np.ones(32, np.uint8)), 32)
    (finding,) = m.trace.findings
    assert (finding.code, hint in finding.hint) == (expected, True)
    assert dst.numpy().any() == (expected == "unconfirmed")


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ((4096, 1, 0, 0), "range"),
        ((1, 65536, 0, 0), "range"),
        ((2, 1, 1, 0), "bounds"),
        (24, "bounds"),
    ],
)
def test_faults(params, code):
    m = ex.Machine(strict=False)
    m.data_copy(m.alloc("UB", "dst", 64, "int32"), m.gm("x", range(16), "int32"), params)
    assert codes(m) == [code]


def test_overlapping_bursts_see_earlier_writes():
    m = ex.Machine(strict=False)
    x = m.alloc("UB", "x", 32, "int32", values=np.repeat([1, 2, 3, 4], 8))
    m.data_copy(x[8:], x, (3, 1, 0, 0))
    assert (x.numpy().tolist(), codes(m)) == ([1] * 32, ["overlap"])


small = st.integers(0, 8)


@given(small, st.integers(0, 20), small, small, st.none() | st.tuples(st.booleans(), small, small))
def test_padded_bursts_against_a_plain_loop(bursts, length, gm_gap, ub_gap, pad):
    m = ex.Machine()
    source, expected = list(range(1, 1001)), [-1] * 1000
    x, tile = m.gm("x", source, "int32"), m.alloc("UB", "tile", 1000, "int32", values=-1)
    m.data_copy_pad(tile, x[1], (bursts, 4 * length, 4 * gm_gap, ub_gap), pad and (*pad, -7))
    is_pad, left, right = pad or (False, 0, 0)
    at, unreal = 0, set()
    for burst in range(bursts if length else 0):
        data = source[1 + burst * (length + gm_gap) :][:length]
        filler = data[0] if left == right == 0 else -7 if is_pad else 0
        row = [filler] * left + data + [filler] * (right + -(left + length + right) % 8)
        expected[at : at + len(row)] = row
        if filler != -7:
            unreal |= set(range(at, at + len(row))) - set(range(at + left, at + left + length))
        at += len(row) + 8 * ub_gap
    assert tile.numpy().tolist() == expected
    assert {i for i in range(24) if not m.trace.origin(tile, i).is_real} == unreal & set(range(24))


def test_the_manuals_example_of_47_bytes():
    m = ex.Machine()
    tile, out = (
        m.alloc("UB", "tile", 160, "uint8", values=range(160)),
        m.gm("out", [0] * 96, "uint8"),
    )
    m.data_copy_pad(out, tile, (2, 47, 1, 1, 0))
    assert out.numpy().tolist() == [*range(47), 0, *range(96, 143), 0]
    assert (m.trace.bytes_moved("UB", "read"), m.trace.bytes_moved("GM", "write")) == (128, 94)


@pytest.mark.parametrize(
    ("arch", "params", "pad", "expected"),
    [
        (2002, (1, 16, 0, 0), None, ["unsupported"]),
        ("Kirin9030", (1, 16, 0, 0), None, ["unconfirmed"]),
        ("A2A3", (1, 6, 0, 0), None, ["alignment"]),
        ("A2A3", (1, 16, 0, 0), (True, 9, 0, 0), ["range"]),
        ("A2A3", (1, 16, -16, 0), None, ["range"]),
        ("A5", (3, 16, -16, 0), None, []),
        ("A2A3", (2, 16, 0, 32), None, ["bounds"]),
    ],
)
def test_padded_faults(arch, params, pad, expected):
    m = ex.Machine(arch, strict=False)
    m.data_copy_pad(m.alloc("UB", "tile", 32, "float"), m.gm("x", range(8), "float"), params, pad)
    assert [finding.code for finding in m.trace.findings] == expected
