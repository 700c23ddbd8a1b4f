"""The worked examples of asc-devkit's guide, and its bank_conflict_ub measurements."""

import pytest

import explorer as ex
from explorer.analysis.banks import conflicts_among

RR, WW, RW = "read/read", "write/write", "read/write"


def at(m, address, count=4096):
    return m.alloc("UB", f"at{address:X}", count, "float32", address=address, values=1)


def test_decoding():
    a2a3, a5 = ex.get_arch("A2A3").banks, ex.get_arch("A5").banks
    assert [a2a3.bank(address) for address in (0x10000, 0x10020, 0x20020)] == [16, 17, 33]
    assert (a5.group(0x4100), a5.bank(0x4100), a5.row(0x4100)) == (0, 8, 32)


@pytest.mark.parametrize(
    ("arch", "reads", "writes", "expected"),
    [
        (2201, [0x10020], [0x10000], []),
        (2201, [0x10020], [0x10E20], [RW]),
        (2201, [0x10020, 0x20020], [], [RR]),
        (2201, [0x10020, 0x10000], [], []),
        (2201, [0], [0x10000], []),
        (3510, [0], [0x10000], [RW]),
        (3510, [0], [0x4000], [RW]),
        (3510, [0], [0x4100], []),
        (3510, [0, 0x4000], [], [RR]),
        (3510, [], [0, 0x4100], [WW]),
        (3510, [0, 0x4000], [0x8000], [RR, RW]),
        (3510, [0, 0], [0x4100], []),
    ],
)
def test_the_guides_examples(arch, reads, writes, expected):
    assert list(conflicts_among(ex.get_arch(arch).banks, set(reads), set(writes))) == expected
    m = ex.Machine(arch)
    if reads and writes:
        m.add(at(m, writes[0], 8), at(m, reads[0], 8), at(m, reads[-1], 8), 8)
        assert list(ex.bank_conflicts(m).verdicts[0].kinds) == expected


@pytest.mark.parametrize(
    ("address", "stride", "cycles"),
    [(0x1FE00, 16, 8), (0x1FE00, 8, 4), (0x12000, 144, 8), (0x12000, 145, 1)],
)
def test_cycles_per_repeat(address, stride, cycles):
    m = ex.Machine()
    strided = at(m, address, 8 * 7 * stride + 8)
    m.duplicate(strided, 0, 64, 1, stride, 8)
    m.abs(at(m, 0), strided, 64, 1, (1, stride, 8, 8))
    assert [each.cycles for each in ex.bank_conflicts(m).verdicts] == [cycles] * 2


@pytest.mark.parametrize(
    ("src0", "strides", "src1", "dst", "verdict", "conflicting"),
    [
        (0, (1, 8), 0x10100, 0x20000, "none", 0),
        (0, (1, 8), 0x4000, 0x10000, RR, 64),
        (0, (1, 8), 0x10000, 0x14100, RR, 64),
        (0, (1, 8), 0x10100, 0x4000, "none", 0),
        (0, (1, 8), 0x10100, 0x4020, RW, 63),
        (0, (1, 8), 0x10100, 0x10100, "none", 0),
        (0, (0, 1), 0x10100, 0x10100, RR, 32),
        (0, (0, 8), 0x10100, 0x10100, "none", 0),
    ],
)
def test_the_eight_measured_verdicts(src0, strides, src1, dst, verdict, conflicting):
    m = ex.Machine()
    m.add(at(m, dst), at(m, src0), at(m, src1), 64, 64, (1, strides[0], 1, 8, strides[1], 8))
    report = ex.bank_conflicts(m.trace)
    assert (report.verdicts[0].verdict, report.verdicts[0].conflicting_repeats) == (
        verdict,
        conflicting,
    )
    assert [f.code for f in report.findings] == ["bank-conflict"] * (verdict != "none")
    assert m.trace.findings == []


def test_other_architectures_say_that_their_banks_are_unknown():
    m = ex.Machine("Kirin9030")
    m.abs(at(m, 0), at(m, 0x4000), 64)
    report = ex.bank_conflicts(m)
    assert (report.known, report.verdicts) == (False, [])
    assert "unknown" in repr(report)
    assert "unknown" in ex.explore(report).player.shown.findings[0].message
