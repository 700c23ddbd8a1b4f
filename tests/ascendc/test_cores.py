"""Kernels in C++ whose cores wait for each other, or share bytes of GM."""

import numpy as np
import pytest

import explorer as ex
from tests.ascendc.scenarios import Scenarios, X, verdicts

TILES = """
LocalTensor<float> row(TPosition::VECCALC, 0, 32);
LocalTensor<int32_t> poll(TPosition::VECCALC, 256, 32);
const int64_t core = GetBlockIdx();
GlobalTensor<int32_t> counters = yGm[128].ReinterpretCast<int32_t>();
InitOutput(yGm[192 + 16 * core], 16);
"""
ROTATE = """
InitGlobalMemory(counters, 64, 0); Fill(yGm[64 + 16 * core], 16, -1.0f);
DataCopy(row, xGm[16 * core], 16); PipeBarrier<PIPE_ALL>();
DataCopy(yGm[64 + 16 * core], row, 16);
{wait}
DataCopy(row, yGm[64 + 16 * ((core + 1) % 4)], 16); // read
PipeBarrier<PIPE_ALL>();
DataCopy(yGm[16 * core], row, 16);
"""
WAITS = {
    "hardware": "SyncAll();",
    "software": "SyncAll(counters, poll);",
    "flags": "CrossCoreSetFlag<0, PIPE_MTE3>(2); CrossCoreWaitFlag(2);",
    "intrinsics": "ffts_cross_core_sync(PIPE_MTE3, 0x201); wait_flag_dev(2);",
    "ib": "SyncAll(); IBSet(counters, poll, core, 1); IBWait(counters, poll, (core + 1) % 4, 1);",
}
ATOMIC = """
InitGlobalMemory(yGm, 8, 10.0f); InitGlobalMemory(yGm[8], 8, 5.0f);
DataCopy(row, xGm[1], 8); PipeBarrier<PIPE_ALL>();
SetAtomicAdd<float>(); // on
DataCopy(yGm, row, 8);
{off}
DataCopy(yGm[8], row, 8);
"""
SCALAR = """
if (core == 0) {{ yGm.SetValue(0, 7); {clean} }}
SyncAll();
yGm.SetValue(16 + 16 * core, yGm.GetValue(0)); // read
"""
BODIES = {
    **{name: ROTATE.format(wait=wait) for name, wait in WAITS.items()},
    "no_wait": ROTATE.format(wait="PipeBarrier<PIPE_ALL>();"),
    "unsimulated_wait": ROTATE.format(wait="PipeBarrier<PIPE_ALL>(); WaitPreBlock(); // call"),
    "unsimulated_clock": ROTATE.format(wait="PipeBarrier<PIPE_ALL>(); GetSystemCycle(); // call"),
    "early_return": ROTATE.format(wait="if (core == 3) return;\nSyncAll(); // waits"),
    "ib_never_set": "if (core == 1) IBWait(counters, poll, 0, 0); // waits\n",
    "atomic_left_on": ATOMIC.format(off=""),
    "atomic_turned_off": ATOMIC.format(off="SetAtomicNone();"),
    "one_line": "yGm.SetValue(8 * core, core); // store\n",
    "own_lines": "yGm.SetValue(16 * core, core);",
    "overlap": "Duplicate(row, float(core), 32); PipeBarrier<PIPE_ALL>();\n"
    "DataCopy(yGm[16 * core], row, 32); // store\n",
    "side_by_side": "Duplicate(row, float(core), 32); PipeBarrier<PIPE_ALL>();\n"
    "DataCopy(yGm[32 * core], row, 32);",
    "cached": SCALAR.format(clean=""),
    "cleaned": SCALAR.format(
        clean="DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(yGm);"
    ),
    "all_cleaned": SCALAR.format(clean="dcci(nullptr, ENTIRE_DATA_CACHE);"),
}
KERNELS = Scenarios(**{name: TILES + body for name, body in BODIES.items()})


def run(name, cores=4):
    """`y` starts as zeros, so that no part of it counts as unwritten."""
    arguments = (X, np.zeros(256, "float32"), KERNELS.names.index(name))
    return ex.load_kernel(KERNELS.text).run(*arguments, cores=cores, strict=False)


@pytest.mark.parametrize("name", WAITS)
def test_each_kind_of_wait_lets_cores_exchange_rows(name, compiler):
    result = run(name)
    assert verdicts(result) == []
    assert result.outputs["y"][:64].tolist() == np.roll(X[:64], -16).tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("no_wait", [("warning", "race", "read")] * 2),  # with the fill, and with the copy
        ("unsimulated_wait", [("error", "unsimulated", "call")]),
        (
            "unsimulated_clock",
            [("error", "unsimulated", "call"), *[("warning", "race", "read")] * 2],
        ),
        ("ib_never_set", [("error", "deadlock", "waits")]),
        ("one_line", [("warning", "race", "store")]),
        ("own_lines", []),
        ("overlap", [("warning", "race", "store")]),
        ("side_by_side", []),
        ("cached", [("warning", "race", "read")]),
        ("cleaned", []),
        ("all_cleaned", []),
    ],
)
def test_findings_between_cores(name, expected):
    assert verdicts(run(name)) == expected


def test_an_idle_core_that_returns_before_sync_all():
    result = run("early_return")
    assert verdicts(result) == [("error", "deadlock", "waits")]
    assert "Cores 0 to 2 wait for ever in SyncAll" in result.findings[0].message
    assert "Core 3 has ended" in result.findings[0].message


def test_atomic_add_left_on():
    broken, repaired = run("atomic_left_on", cores=1), run("atomic_turned_off", cores=1)
    assert (verdicts(broken), verdicts(repaired)) == ([("warning", "state", "on")], [])
    assert "SetAtomicNone()" in broken.findings[0].hint
    assert broken.outputs["y"][:16].tolist() == [*range(11, 19), *range(6, 14)]
    assert repaired.outputs["y"][:16].tolist() == [*range(11, 19), *range(1, 9)]


MIXED = """using namespace AscendC;
extern "C" __global__ __mix__(1, 2) void mixed(GM_ADDR work, GM_ADDR sum, GM_ADDR y, int right) {
    GlobalTensor<half> workGm;
    GlobalTensor<float> sumGm, yGm;
    workGm.SetGlobalBuffer((__gm__ half*)work + 512 * block_idx);
    sumGm.SetGlobalBuffer((__gm__ float*)sum);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    if ASCEND_IS_AIV {
        InitOutput(workGm[256 * GetSubBlockIdx()], 256, half(GetBlockIdx() + 1));
        if (right) { CrossCoreSetFlag<2, PIPE_MTE3>(0); } else { CrossCoreSetFlag<2, PIPE_V>(0); }
        SyncAll<false>();
        LocalTensor<float> part(TPosition::VECCALC, 0, 64);
        DataCopy(part, sumGm[64 * GetBlockIdx()], 64);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[64 * GetBlockIdx()], part, 64);
    }
    if ASCEND_IS_AIC {
        LocalTensor<half> staged(TPosition::A1, 0, 512);
        LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
        LocalTensor<float> c(TPosition::CO1, 0, 256);
        CrossCoreWaitFlag(0);
        DataCopy(staged, workGm, 512); // read
        PipeBarrier<PIPE_ALL>();
        LoadData(a, staged, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        LoadData(b, staged[256], LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        PipeBarrier<PIPE_ALL>();
        Mmad(c, a, b, MmadParams(16, 16, 16, 0, false, true));
        PipeBarrier<PIPE_ALL>();
        SetAtomicAdd<float>();
        Fixpipe(sumGm, c, FixpipeParamsV220(16, 16, 16, 16, false));
        SetAtomicNone();
        SyncAll<false>();
    }
}"""


@pytest.mark.parametrize(("is_right", "expected"), [(1, []), (0, [("warning", "race", "read")])])
def test_vector_cores_feed_cube_cores_that_add_up_their_products(is_right, expected):
    work, total = ex.Output(1024, "half"), np.zeros(256, "float32")
    result = ex.load_kernel(MIXED).run(work, total, ex.Output(256, "float"), is_right, cores=2)
    assert [each for each in verdicts(result) if each[0] != "note"] == expected
    assert result.outputs["y"].tolist() == [16 * (1 * 2 + 3 * 4)] * 256
