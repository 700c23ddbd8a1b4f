"""What production kernels do, in kernels of our own: each gets its one true finding, or none."""

import numpy as np

from tests.ascendc.scenarios import Scenarios, X, calls, verdicts

WIDEN = """
void Widen(GlobalTensor<float> x, GlobalTensor<float> y, int halves) {
    LocalTensor<float> in(TPosition::VECCALC, 0, 256), wide(TPosition::VECCALC, 1024, 256);
    auto narrow = wide.ReinterpretCast<half>()[halves];
    DataCopy(in, x, 256);
    PipeBarrier<PIPE_ALL>();
    Cast(narrow, in, RoundMode::CAST_NONE, 256);
    Cast(wide, narrow, RoundMode::CAST_NONE, 256);  // widen
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, wide, 256);
}"""
KERNELS = Scenarios(
    WIDEN,
    full_ub="""
        TPipe pipe; TBuf<> all;
        pipe.InitBuffer(all, 191 * 1024);  // nearly all
        auto column = all.Get<float>(), rows = column[256];
        DataCopy(column, xGm, 16);
        PipeBarrier<PIPE_ALL>();
        uint32_t to[]{16, 16}, from[]{16, 1};
        Broadcast<float, 2, 1>(rows, column, to, from);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm, rows, 256);""",
    fetched_twice="""
        TPipe pipe;
        auto first = pipe.FetchEventID(HardEvent::MTE2_V);
        auto second = pipe.FetchEventID(HardEvent::MTE2_V);
        SetFlag<HardEvent::MTE2_V>(first);
        SetFlag<HardEvent::MTE2_V>(second);  // again
        WaitFlag<HardEvent::MTE2_V>(first);
        WaitFlag<HardEvent::MTE2_V>(second);
        WaitFlag<HardEvent::MTE2_V>(second + 1);  // never set
    """,
    widened_from_the_end="Widen(xGm, yGm, 256);",
    widened_from_too_early="Widen(xGm, yGm, 240);",
    widened_from_the_start="Widen(xGm, yGm, 0);",
    destroyed="TPipe pipe; pipe.Destroy();",
    begun_again="TPipe pipe; pipe.Destroy(); pipe.Init();",
)


def test_the_stack_goes_on_into_reserved_ub():
    run = KERNELS.run("full_ub", strict=True)
    assert verdicts(run) == [("warning", "reserved", "nearly all")]
    assert np.array_equal(run.outputs["y"], X[:16].repeat(16))


def test_a_flag_that_is_set_twice_is_one_fault():
    run = KERNELS.run("fetched_twice")
    assert verdicts(run) == [("error", "hazard", "again"), ("error", "hazard", "never set")]
    assert "AllocEventID" in run.findings[0].hint


def test_a_pipe_is_destroyed_once_for_each_init():
    assert len(calls(KERNELS.run("destroyed"), "PipeBarrier")) == 1
    assert len(calls(KERNELS.run("begun_again"), "PipeBarrier")) == 2


def test_a_cast_may_widen_what_lies_at_the_end_of_its_result():
    run = KERNELS.run("widened_from_the_end", strict=True)
    assert verdicts(run) == [("note", "unconfirmed", "widen")]
    assert np.array_equal(run.outputs["y"], X)
    for name in ("widened_from_too_early", "widened_from_the_start"):
        assert verdicts(KERNELS.run(name)) == [("error", "overlap", "widen")]
