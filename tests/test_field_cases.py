"""Bugs from public reports, reduced: each gets its diagnosis, and its repair is clean.

docs/findings.md credits the reports.
"""

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes


def ramp(m, name, count, dtype="float32", **options):
    return m.alloc("UB", name, count, dtype, values=np.arange(count) % 1000 + 1, **options)


def store(m, tensor, count):
    out = m.gm("out", shape=count, dtype=tensor.dtype)
    m.data_copy(out, tensor, count)
    return out.numpy()


def brcb_covers_its_source(m, repaired):
    shared = ramp(m, "shared", 64)
    m.brcb(m.alloc("UB", "blocks", 64, "float") if repaired else shared, shared[48:], 1)
    return shared.numpy()[48:50].tolist() == [49, 50]


def rows_passed_as_repeats(m, repaired):
    src, dst = ramp(m, "src", 16), m.alloc("UB", "dst", 128, "float")
    m.brcb(dst, src, 2 if repaired else 12)
    return m.trace.bytes_moved("UB", "write") == 512


def rows_rounded_down(m, repaired):
    x, scale, blocks = (
        ramp(m, "x", 12 * 64),
        ramp(m, "scale", 16),
        m.alloc("UB", "tmp", 128, "float"),
    )
    expected = x.numpy().reshape(12, 64) * np.arange(1, 13)[:, None]
    m.brcb(blocks, scale, 2 if repaired else 12 // 8)
    m.mul(x, x, blocks, 64, 12, (1, 1, 0, 8, 8, 1))
    return (store(m, x, 12 * 64) == expected.ravel()).all()


def stride_wraps(m, repaired):
    src, dst = ramp(m, "src", 256, "half"), m.alloc("UB", "dst", 16 * 512, "half", values=0)
    if repaired:
        m.copy(dst, src, 128, 2, (32, 1, 256, 8))
    else:
        m.muls(dst, src, 1, 128, 2, (32, 1, 256, 8))
    return (dst.numpy().reshape(16, 512)[:, :16].ravel() == src.numpy()).all()


def repeat_wraps(m, repaired):
    x, row_max = ramp(m, "x", 256 * 64), ramp(m, "max", 256)
    blocks, y = m.alloc("UB", "tmp", 256 * 8, "float"), m.alloc("UB", "y", 256 * 64, "float")
    m.brcb(blocks, row_max, 32)
    for first, rows in [(0, 240), (240, 16)] if repaired else [(0, 256)]:
        m.sub(y[64 * first], x[64 * first], blocks[8 * first], 64, rows, (1, 1, 0, 8, 8, 1))
    return (store(m, y, 256 * 64) == x.numpy() - row_max.numpy().repeat(64)).all()


def ub_overflows(m, repaired):
    m.queue("VECIN", "tile", 23_520 if repaired else 48_000, "float", buffers=2)
    return m.trace.peak("UB") <= 196_608


def copy_tail_is_lost(m, repaired):
    src, out = ramp(m, "src", 12), m.gm("out", np.zeros(12, np.float32))
    if repaired:
        m.data_copy_pad(out, src, (1, 48, 0, 0))
    else:
        m.data_copy(out, src, 12)
    return out.numpy()[-1] == 12


def column_loaded_row_by_row(m, repaired):
    column, blocks = m.alloc("UB", "column", 64, "float"), m.alloc("UB", "blocks", 64, "float")
    m.data_copy_pad(
        column, m.gm("x", range(1, 9), "float"), (1, 32, 0, 0) if repaired else (8, 4, 0, 0)
    )
    m.brcb(blocks, column, 1)
    return store(m, blocks, 64)[::8].tolist() == list(range(1, 9))


def misaligned_operand(m, repaired):
    x = ramp(m, "x", 16)
    m.abs(m.alloc("UB", "y", 8, "float"), x[8 if repaired else 1], 8)
    return repaired


def wrong_kind_of_sync(m, repaired):
    cell = m.alloc("UB", "cell", 8, "float", values=0)
    m.whole_reduce_max(cell, ramp(m, "x", 64), 64, 1, order="ONLY_VALUE")
    if repaired:
        m.set_flag("V_S")
        m.wait_flag("V_S")
    else:
        m.pipe_barrier("V")
    return m.get_value(cell, 0) == 64 and repaired


DIAGNOSES = {
    brcb_covers_its_source: (["overlap"], ["0x0C0 to 0x0DF"]),
    rows_passed_as_repeats: (["bounds", "bounds"], ["96 elements", "3,072 bytes"]),
    rows_rounded_down: (["uninitialized"], ["byte 256 of tmp", "Mul"]),
    stride_wraps: (["range"], ["dstRepStride is 256", "wraps to 0"]),
    repeat_wraps: (["range"], ["repeatTime is 256", "wraps to 0"]),
    ub_overflows: (["reserved", "capacity"], ["3,072,000 bits", "1,572,864 bits"]),
    copy_tail_is_lost: (["truncated"], ["moves 8", "48 bytes with DataCopyPad"]),
    column_loaded_row_by_row: (["uninitialized"], ["column[1]", "padding that DataCopyPad added"]),
    misaligned_operand: (["alignment"], ["Abs", "UB", "element offset 1", "byte offset 4", "32"]),
    wrong_kind_of_sync: (["hazard"], ["GetValue", "WholeReduceMax", "V_S"]),
}


@pytest.mark.parametrize("case", DIAGNOSES)
def test_the_diagnosis_and_the_repair(case):
    sync = "manual" if case is wrong_kind_of_sync else "auto"
    broken, repaired = ex.Machine(strict=False, sync=sync), ex.Machine(sync=sync)
    expected, facts = DIAGNOSES[case]
    assert not case(broken, repaired=False)
    assert codes(broken) == expected
    assert [fact for fact in facts if fact not in repr(broken.trace.findings)] == []
    assert case(repaired, repaired=True)
    assert repaired.trace.findings == []


def test_correct_code_gives_no_finding():
    """Unused padding, counter mode with a repeat of 1, unaligned GM, an empty tail, no barrier."""
    m = ex.Machine(sync="flags")
    x, y = m.gm("x", range(1, 9), "float"), m.gm("y", shape=3 + 5 * 64, dtype="float")
    scale, blocks = m.alloc("UB", "scale", 8, "float"), m.alloc("UB", "blocks", 64, "float")
    rows = m.alloc("UB", "rows", 5 * 64, "float")
    m.data_copy_pad(scale, x[3], (1, 20, 0, 0))
    m.set_flag("MTE2_V")
    m.wait_flag("MTE2_V")
    m.duplicate(rows, 2, 5 * 64)
    m.brcb(blocks, scale, 1)
    m.set_mask_count()
    m.mul(rows, rows, blocks, 5 * 64, 1, (1, 1, 0, 8, 8, 1))
    m.set_mask_norm()
    m.brcb(blocks[64:], scale[8:], 0)
    m.mul(rows[320:], rows[320:], blocks, 64, 0, (1, 1, 0, 8, 8, 1))
    m.set_flag("V_MTE3")
    m.wait_flag("V_MTE3")
    m.data_copy(y[3], rows, 5 * 64)
    assert y.numpy()[3::64].tolist() == [8, 10, 12, 14, 16]
    assert m.trace.findings == []


def test_an_unwritten_scalar_read_is_reported_once_for_its_line():
    m = ex.Machine()
    tile = m.alloc("UB", "tile", 8, "float")
    m.set_value(tile, 0, 2.5)
    assert [m.get_value(tile, index) for index in range(8)] == [2.5, *[0] * 7]
    assert codes(m) == ["uninitialized"]
    assert "tile[1]" in m.trace.findings[0].message
