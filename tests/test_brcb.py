import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import brcb_machine, codes, noise, touched

FEW = ("uint16", "float16", "uint32", "float32")
USUAL = (*FEW, "int16", "bfloat16", "int32")
EVERY = (*USUAL, "uint8", "int8", "uint64", "int64")
TYPES = {2002: USUAL, 2201: USUAL, 3002: FEW, 3510: EVERY, 5102: EVERY, 3003: FEW, 3113: FEW}
ARENA_BYTES = 96 * 1024


def plain_brcb(ub, arch, size, dst, src, repeats, blk, rep):
    """The manual's loop, on a bytearray."""
    per_block = 32 // size
    blk = blk or (0 if arch == 3002 else 1)
    for r in range(repeats % 256):
        values = [bytes(ub[src + (8 * r + j) * size :][:size]) for j in range(8)]
        for j, value in enumerate(values):
            offset = (r * rep + j * blk) * per_block
            if arch == 2002 and blk == 1:
                offset = r * rep * per_block % 65536 + j * per_block
            elif arch == 2002:
                offset = r * (rep * per_block % 65536) + j * (blk * per_block % 65536)
            ub[dst + offset * size : dst + offset * size + 32] = value * per_block


@pytest.mark.parametrize("arch", TYPES)
@settings(max_examples=60)
@given(data=st.data())
def test_against_a_plain_loop(arch, data):
    dtype = data.draw(st.sampled_from(TYPES[arch]))
    repeats = data.draw(st.integers(0, 12) | st.sampled_from([255, 256, 258]))
    blk, rep = data.draw(st.integers(0, 9)), data.draw(st.integers(0, 40 if repeats < 13 else 9))
    # Anywhere at all, so that the operands often overlap.
    dst, src = (32 * data.draw(st.integers(0, 100)) for _ in range(2))
    m = ex.Machine(arch, strict=False)
    before = noise(ARENA_BYTES)
    arena = m.alloc("UB", "arena", ARENA_BYTES, "uint8", values=before)
    m.brcb(arena[dst:].view(dtype), arena[src:].view(dtype), repeats, (blk, rep))

    expected, size = bytearray(before), arena.view(dtype).dtype.itemsize
    plain_brcb(memoryview(expected), arch, size, dst, src, repeats, blk, rep)
    assert arena.numpy().tobytes() == expected
    assert m.trace.values(arena, after=0).tobytes() == expected
    changed = set(np.flatnonzero(arena.numpy() != before).tolist())
    assert changed <= touched(m.trace.accesses(kind="write"))

    if arch != 2002:
        read, written = (touched(m.trace.accesses(kind=kind)) for kind in ("read", "write"))
        assert read == set(range(src, src + repeats % 256 * 8 * size))
        assert ("overlap" in codes(m, "error")) == bool(read & written)


@pytest.mark.parametrize("arch", TYPES)
@pytest.mark.parametrize("dtype", [*EVERY, "float64"])
def test_each_architecture_takes_its_own_types(arch, dtype):
    m, dst, src = brcb_machine(arch, dtype, 32, 512)
    m.brcb(dst, src, 2)
    assert codes(m) == ([] if dtype in TYPES[arch] else ["dtype"])


def test_the_manuals_example_and_its_accesses():
    m, dst, src = brcb_machine(strict=True)
    m.brcb(dst, src, 2, (1, 8))
    assert dst.numpy().tolist() == [value for value in range(1, 17) for _ in range(16)]
    assert m.trace.findings == []
    assert m.trace.accesses().tolist() == [
        (0, 0, "UB", kind, base + (8 * r + j) * nbytes, nbytes, r, j)
        for r in range(2)
        for kind, base, nbytes in (("read", 0, 2), ("write", 32, 32))
        for j in range(8)
    ]


@pytest.mark.parametrize(
    ("buffer", "count", "repeats", "expected"),
    [
        ("UB", 256, 1, []),
        ("UB", 4097, 1, []),
        ("UB", 64, 4, []),
        ("L1", 256, 1, ["unsupported"]),
        ("UB", 16, 3, ["bounds", "bounds"]),
    ],
)
def test_the_cases_of_the_cpu_checker(buffer, count, repeats, expected):
    m = ex.Machine("A2A3", strict=False)
    src = m.alloc(buffer, "src", count, "uint16", values=7)
    m.brcb(m.alloc(buffer, "dst", 16 * count, "uint16"), src, repeats)
    assert codes(m) == expected


LATER = {"uint8": [32], "int8": [32], "int16": [32], "uint16": [16, 128], "uint32": [32, 64]}
LATER |= {name: [16] for name in ("float16", "bfloat16", "int32", "float32")}
LATER |= {"uint64": [64], "int64": [64]}
DEVKIT_CASES = {
    2201: {"uint16": [16, 32, 128], "uint32": [16, 32, 64]},
    2002: {"uint16": [16, 32], "uint32": [32, 64]},
    3510: LATER,
    5102: LATER,
}


@pytest.mark.parametrize("arch", DEVKIT_CASES)
def test_the_cases_of_asc_devkit(arch):
    for dtype, counts in DEVKIT_CASES[arch].items():
        for count in counts:
            m, dst, src = brcb_machine(arch, dtype, count, 32 * count, strict=True)
            m.brcb(dst, src, count // 8)
            expected = np.repeat(src.numpy(), 32 // src.dtype.itemsize)
            assert (dst.numpy()[: expected.size] == expected).all()


@pytest.mark.parametrize(("dtype", "count"), [("uint16", 128), ("uint32", 16)])
def test_asc_devkits_overlapping_cases_on_2002(dtype, count):
    m, dst, src = brcb_machine(2002, dtype, count, 32 * count, strict=True)
    m.brcb(dst, src, count // 8, (2, 8))
    assert codes(m) == ["overlap"]
    assert m.trace.accesses()["address"].max() < dst.end


def spans(m, kind):
    """The runs of bytes accessed, in order."""
    found = []
    for address, nbytes in m.trace.accesses(kind=kind)[["address", "nbytes"]].tolist():
        if found and sum(found[-1]) == address:
            found[-1][1] += nbytes
        else:
            found.append([address, nbytes])
    return found


def test_2002_stages_32_bit_values_in_scratch():
    m, dst, src = brcb_machine(2002, "float32", 8, 64)
    m.brcb(dst, src, 1)
    assert spans(m, "read") == [[0, 32], [253952, 256]]
    assert spans(m, "write") == [[253952, 256], [32, 256]]


def test_2002_saves_and_restores_the_bytes_after_16_bit_output():
    m, dst, src = brcb_machine(2002, "float16", 16, 128)
    after = m.alloc("UB", "after", 128, "float16", values=np.arange(128))
    m.brcb(dst, src, 1)
    assert spans(m, "write") == [[253952 + 1536, 256], [253952 + 1024, 512], [32, 512], [288, 256]]
    assert after.numpy().tolist() == list(range(128))
    assert m.trace.findings == []


@pytest.mark.parametrize(
    ("dtype", "strides", "wraps"),
    [
        ("float16", (1, 2047), False),
        ("float16", (1, 2056), True),
        ("float32", (1, 2056), False),
        ("float32", (0, 8200), True),
        ("float16", (2, 2056), False),
        ("float16", (4098, 4112), True),
    ],
)
def test_2002_offsets_wrap_at_16_bits(dtype, strides, wraps):
    m = ex.Machine(2002, strict=False)
    before = noise(250_000)
    arena = m.alloc("UB", "arena", 250_000, "uint8", values=before)
    m.brcb(arena[128:].view(dtype), arena[:128].view(dtype), 3, strides)
    expected = bytearray(before)
    plain_brcb(expected, 2002, np.dtype(dtype).itemsize, 128, 0, 3, *strides)
    assert arena.numpy().tobytes() == expected
    assert codes(m, "error") == ["range"] * wraps


@pytest.mark.parametrize(
    ("arch", "repeats", "strides", "expected"),
    [
        (1001, 2, (1, 8), ["unsupported"]),
        (2201, 2, (0, 8), ["stride-zero", "unconfirmed"]),
        (3510, 2, (0, 8), ["stride-zero"]),
        (3002, 2, (0, 8), ["unconfirmed", "stride-zero"]),
        (2201, 0, (1, 8), []),
        (3510, 0, (1, 8), ["unconfirmed"]),
        (2201, 2, (1, 0), ["overlap", "unconfirmed"]),
        (3113, 2, (1, 7), ["overlap"]),
        (2201, 2, (2, 1), []),
        (2201, 2, (1, 9), ["bounds"]),
        (2201, 3, (1, 0), ["bounds", "overlap", "unconfirmed"]),
        (2201, 256, (1, 8), ["range"]),
        (2201, 2, (1, 65536), ["range"]),
        (2201, 2, (65536, 8), ["range"]),
    ],
)
def test_one_finding_per_cause(arch, repeats, strides, expected):
    m, dst, src = brcb_machine(arch)
    m.brcb(dst, src, repeats, strides)
    assert [finding.code for finding in m.trace.findings] == expected


def test_a_source_in_the_gaps_of_dst_is_no_overlap():
    m = ex.Machine()
    both = m.alloc("UB", "both", 256, "float16", values=3)
    m.brcb(both, both[16:], 1, (2, 16))
    with pytest.raises(ex.SimulationError, match="0x040 to 0x04F"):
        m.brcb(both, both[32:], 1, (2, 16))


def test_misalignment_is_told_in_the_users_numbers():
    m, dst, src = brcb_machine(dtype="float32", strict=True)
    with pytest.raises(ex.SimulationError) as caught:
        m.brcb(dst, src[1:], 1)
    for fact in ("Brcb", "UB", "element offset 1", "byte offset 4", "32 bytes", "0 or 8"):
        assert fact in str(caught.value)


def test_an_overrun_damages_the_neighbour_and_names_the_bytes():
    m, dst, src = brcb_machine(dst_count=128)
    neighbour = m.alloc("UB", "neighbour", 128, "float16", values=0)
    m.brcb(dst, src, 2)
    assert neighbour.numpy()[::16].tolist() == list(range(9, 17))
    (finding,) = m.trace.findings
    assert (finding.instruction, finding.address, finding.nbytes) == (0, neighbour.address, 256)


def test_a_reach_past_the_limit_is_reported_and_not_run():
    m, dst, src = brcb_machine(src_count=2040)
    m.brcb(dst, src, 255, (65535, 65535))
    assert codes(m) == ["bounds"]
    assert "not simulated" in m.trace.findings[-1].message
    assert m.trace.bytes_moved() == 0


@pytest.mark.parametrize(
    ("strides", "has_gaps"), [((1, 8), False), ((1, 12), True), ((2, 1), True)]
)
def test_an_overrun_points_to_the_strides_if_they_leave_gaps(strides, has_gaps):
    m = ex.Machine(strict=False)
    src, dst = m.alloc("UB", "src", 16, "float", values=1), m.alloc("UB", "dst", 96, "float")
    m.brcb(dst, src, 2, strides)
    assert ("{1, 8} leaves no gaps" in m.trace.findings[0].hint) == has_gaps
