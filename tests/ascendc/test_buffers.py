"""TPipe, its queues and pools, and tensors. The addresses and ids are worked out by hand."""

import numpy as np
import pytest

import explorer as ex
from tests.ascendc.scenarios import Scenarios, X, calls, verdicts

pytestmark = pytest.mark.usefixtures("compiler")

PREAMBLE = """
template <typename T> void Show(const LocalTensor<T>& t) {
    printf("%d+%d ", (uint32_t)t.GetPhyAddr(), t.GetSize());
}
struct Stage {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    TBuf<> scratch;
    Stage(int buffers = 1) {
        pipe.InitBuffer(in, buffers, 256);
        pipe.InitBuffer(out, buffers, 256);
        pipe.InitBuffer(scratch, 512);
    }
    void Double(GlobalTensor<float> to, GlobalTensor<float> from) {
        LocalTensor<float> loaded = in.AllocTensor<float>();
        DataCopy(loaded, from, 64);
        in.EnQue(loaded);
        auto source = in.DeQue<float>(), result = out.AllocTensor<float>();
        Muls(result,
             source, 2.0f,  // doubled
             64);
        in.FreeTensor(source);
        out.EnQue(result);
        result = out.DeQue<float>();
        DataCopy(to, result, 64);
        out.FreeTensor(result);
    }
};"""

KERNELS = Scenarios(
    PREAMBLE,
    double_buffered="Stage s(2); for (int n = 0; n < 256; n += 64) s.Double(yGm[n], xGm[n]);",
    addresses="""
        TPipe pipe; TQue<QuePosition::VECIN, 2> q; TBuf<TPosition::VECCALC> b, none, after;
        pipe.InitBuffer(q, 2, 40); pipe.InitBuffer(b, 100); pipe.InitBuffer(none, 0);
        auto first = q.AllocTensor<half>(); q.FreeTensor(first);
        Show(first); Show(q.AllocTensor<half>()); Show(q.AllocTensor<half>());
        Show(b.Get<float>()); Show(b.Get<float>(8)); Show(b.GetWithOffset<half>(4, 32));
        Show(b.Get<float>()[8].ReinterpretCast<half>()); Show(b.Get<int4b_t>()[64]);
        LocalTensor<float> rest; PopStackBuffer<float, TPosition::LCM>(rest); Show(rest);
        pipe.Reset(); pipe.InitBuffer(after, 32); Show(after.Get<float>());""",
    pools="""
        TPipe pipe; TBuf<> before, a, b, c, d; TBufPool<TPosition::VECCALC> one, two, inner;
        pipe.InitBuffer(before, 64);
        pipe.InitBufPool(one, 256); pipe.InitBufPool(two, 128, one);
        one.InitBuffer(a, 32); one.InitBufPool(inner, 64); inner.InitBuffer(b, 64);
        Show(a.Get<float>()); Show(b.Get<float>());
        one.Reset(); two.InitBuffer(c, 96); Show(c.Get<float>());
        two.InitBuffer(d, 64);  // overfull
    """,
    static_tensors="""
        LocalMemAllocator<Hardware::UB> ub;
        auto a = ub.Alloc<float, 8>(); auto b = ub.Alloc<TPosition::VECIN, half>(20);
        for (int n = 0; n < 3; ++n) {
            LocalTensor<float> placed(TPosition::VECCALC, 1024, 16);
            Duplicate(placed, 1.0f, 16);
        }
        auto c = ub.Alloc<float>(8);  // unrounded
        Show(a); Show(b); Show(c);""",
    event_ids="""
        Stage s; TPipe* p = GetTPipePtr();
        int first = p->FetchEventID(HardEvent::MTE2_V);
        int again = p->FetchEventID<HardEvent::MTE2_V>();
        auto t = s.in.AllocTensor<float>(); s.in.EnQue(t);
        int taken = p->AllocEventID<HardEvent::MTE2_V>(), next = p->FetchEventID(HardEvent::MTE2_V);
        p->ReleaseEventID<HardEvent::MTE2_V>(taken); t = s.in.DeQue<float>();
        printf("%d %d %d %d %d", first, again, taken, next, p->FetchEventID(HardEvent::MTE2_V));""",
    literal_id="""
        Stage s; auto t = s.in.AllocTensor<float>(); s.in.EnQue(t);
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0);  // collides
        WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0); s.in.DeQue<float>();""",
    in_place="""
        TPipe pipe; TQueBind<TPosition::VECIN, TPosition::VECOUT, 0> q; pipe.InitBuffer(q, 1, 256);
        for (int n = 0; n < 256; n += 64) {
            LocalTensor<float> t; q.AllocTensor<float>(t); DataCopy(t, xGm[n], 64); q.EnQue(t);
            q.DeQue<float>(t); DataCopy(yGm[n], t, 64); q.FreeTensor(t);
        }""",
    own_pipes="""
        TPipe pipe; TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> q; pipe.InitBuffer(q, 1, 1024);
        auto t = q.AllocTensor<float>(); DataCopy(t, xGm, 256);
        q.EnQue<TPosition::GM, TPosition::VECIN>(t);
        t = q.DeQue<TPosition::GM, TPosition::VECIN, float>(); Adds(t, t, 0.0f, 256);
        q.EnQue<TPosition::VECOUT, TPosition::GM>(t);
        t = q.DeQue<TPosition::VECOUT, TPosition::GM, float>();
        DataCopy(yGm, t, 256); q.FreeTensor(t);""",
    works_on_a_device="""
        Stage s; TBuf<> unused; TQue<TPosition::VECCALC, 1> calc; s.pipe.InitBuffer(calc, 1, 32);
        auto never = unused.Get<float>(); auto spare = calc.AllocTensor<float>();
        auto small = s.scratch.Get<float>(8); Duplicate(small, 3.0f, 128);
        small.SetSize(128); Adds(small[64][-32], small[32], 1.0f, 32);
        GlobalTensor<float> sized; sized.SetGlobalBuffer((__gm__ float*)y, 8);
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID1); wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID1);
        DataCopy(sized[128], small.ReinterpretCast<int16_t>().ReinterpretCast<float>(), 128);
        calc.FreeTensor(spare);""",
    elements="""
        Stage s; auto t = s.scratch.Get<float>(); DataCopy(t, xGm, 8);
        t(0) = t(5); t(0) += xGm(7); t.SetValue(1, t.GetValue(2) * 10); DataCopy(yGm, t, 8);
        uint32_t sizes[] = {2, 2};
        DumpTensor(t, 5, 3); DumpTensor(xGm[4], 6, 4, ShapeInfo(2, sizes));
        printf("%f %d", half(1.5f), int64_t{-7});""",
    raw_pointers="""
        Stage s; auto t = s.scratch.Get<float>(); Duplicate(t, 2.0f, 128);
        auto ub = (__ubuf__ float*)t.GetPhyAddr(); auto from = (__gm__ float*)x;
        for (int n = 0; n < 128; ++n) ub[n] *= from[n];  // raw
        DataCopy(yGm, t, 128);
        for (int n = 128; n < 256; ++n) ((__gm__ float*)y)[n] = n % 2;  // raw
        PipeBarrier<PIPE_ALL>(); DataCopy(t, yGm[128], 8);
        printf("%f", t.GetValue(0) + t.GetValue(1));""",
    references="""
        Stage s; auto t = s.in.AllocTensor<half>();
        t(0) = 1.5f; t(1) = t(0) + t(0); t(1) *= half(2);
        auto kept = t(0), changed = t(0); changed = 7; t(0) = t(1) > half(5) ? 8 : 9;
        Duplicate(t, t(0), 16); float wide = t(15); s.in.FreeTensor(t);
        auto sum = xGm(3); sum += xGm(4);
        printf("%g %g %g %g", kept, changed, wide, sum);""",
    raw_zeros="((__gm__ float*)y)[3] = 0;",
    raw_overrun='\nprintf("%f", ((__gm__ float*)x)[5000]);  // here\n',
    after_free="""
        Stage s; auto t = s.in.AllocTensor<float>(); s.in.FreeTensor(t);
        Duplicate(t, 1.0f, 8);  // here
    """,
    freed_twice="""
        Stage s; auto t = s.in.AllocTensor<float>(); s.in.FreeTensor(t);
        s.in.FreeTensor(t);  // here
    """,
    none_free="\nStage s; s.in.AllocTensor<float>();\ns.in.AllocTensor<float>();  // here\n",
    empty="\nStage s;\ns.in.DeQue<float>();  // here\n",
    too_deep="""
        Stage s(2); s.in.EnQue(s.in.AllocTensor<float>());
        s.in.EnQue(s.in.AllocTensor<float>());  // here
        s.in.DeQue<float>(); s.in.DeQue<float>();""",
    never_dequeued="\nStage s; auto t = s.in.AllocTensor<float>();\ns.in.EnQue(t);  // here\n",
    no_buffers="\nTPipe pipe; TQue<TPosition::VECIN, 1> q;\nq.AllocTensor<float>();  // here\n",
    no_memory="\nLocalTensor<float> t;\nDuplicate(t, 1.0f, 8);  // here\n",
    unset_gm="\nStage s; decltype(xGm) g;\nDataCopy(s.scratch.Get<float>(), g, 8);  // here\n",
    before_gm="\nStage s;\nDataCopy(s.scratch.Get<float>(), xGm[-8], 8);  // here\n",
    wrapped_gm="\nStage s;\nDataCopy(s.scratch.Get<float>(), xGm[0u - 8], 8);  // here\n",
    past_buffer="\nStage s;\nDuplicate(s.in.AllocTensor<float>(), 1.0f, 72);  // here\n",
    too_large="\nTPipe pipe; TBuf<> big;\npipe.InitBuffer(big, 200 * 1024);  // here\n",
    no_ids="""
        TPipe pipe; for (int n = 0; n < 8; ++n) pipe.AllocEventID<HardEvent::V_S>();
        pipe.FetchEventID(HardEvent::V_S);  // here
    """,
    no_flag="""
        Stage s; auto t = s.scratch.Get<float>(); DataCopy(t, xGm, 8);
        Abs(t, t, 8);  // here
    """,
    in_gm="""
        TPipe pipe; TQue<TPosition::CO2, 1> q;
        pipe.InitBuffer(q, 1, 32);  // here
        q.AllocTensor<float>();""",
    int4="""
        Stage s; auto t = s.scratch.Get<int4b_t>();
        t.SetValue(0, int4b_t(1));  // here
        DataCopy(yGm, s.scratch.Get<float>(), 8);""",
)


@pytest.mark.parametrize("arch", ["A2A3", "A5"])
def test_double_buffered_queues_order_their_pipes(arch):
    run = KERNELS.run("double_buffered", arch=arch)
    assert not run.findings
    assert np.array_equal(run.outputs["y"], 2 * X)
    assert list(run.outputs) == ["y"]


def test_a_queue_holds_an_id_from_each_free_to_the_next_alloc():
    run = KERNELS.run("double_buffered")
    assert calls(run, "SetFlag<V_MTE2>") == [f"SetFlag<V_MTE2>({n})" for n in (0, 1, 0, 1)]
    assert calls(run, "SetFlag<MTE2_V>") == ["SetFlag<MTE2_V>(0)"] * 4
    assert calls(run)[-1] == "PipeBarrier<PIPE_ALL>()"


def test_a_call_has_its_statement_its_callers_and_its_variables(tmp_path):
    run = KERNELS.run("double_buffered")
    for trace in (run.trace, ex.load(ex.save(run.trace, tmp_path / "run.trace"))):
        muls = next(each for each in trace.instructions if each.name == "Muls")
        lines = trace.sources["kernel.cpp"].split("\n")
        assert str(muls) == "Muls(result, source, 2.0, 64)"
        assert muls.line.text == "Muls(result, source, 2.0f, 64);"
        assert lines[muls.line.number - 1].strip() == "Muls(result,"
        assert ["s.Double(" in lines[each.number - 1] for each in muls.callers] == [True]
        assert muls.location.functions == ("Double", "scenarios")
        assert np.array_equal(trace.tensor("source").numpy(), X[192:])
        assert trace.tensor("in.1").address == 256


def test_tpipe_rounds_each_buffer_to_a_block_and_goes_round_robin():
    run = KERNELS.run("addresses")
    rest = (192 * 1024 - 128 - 256) // 4
    expected = f"0+32 64+32 0+32 128+32 128+8 160+4 160+48 160+192 256+{rest} 0+8 "
    assert (run.stdout, verdicts(run)) == (expected, [])


def test_a_pool_is_a_slice_and_a_sharing_pool_starts_with_it():
    run = KERNELS.run("pools")
    assert run.stdout == "64+8 96+16 64+24 "
    assert verdicts(run) == [("error", "capacity", "overfull")]
    assert "the pool two needs 160 bytes, but it has 128" in run.findings[0].message


def test_static_tensors_go_where_they_are_told():
    run = KERNELS.run("static_tensors")
    assert run.stdout == "0+8 32+20 72+8 "
    assert verdicts(run) == [("error", "alignment", "unrounded")]
    names = [event.allocation.name for event in run.trace.lifetimes]
    assert names == ["x", "y", "a", "b", "placed", "c"]


def test_queues_and_the_kernel_share_one_pool_of_ids():
    assert KERNELS.run("event_ids").stdout == "0 0 1 2 0"
    assert verdicts(KERNELS.run("literal_id")) == [("error", "hazard", "collides")]


def test_a5s_vector_queues_take_no_ids():
    assert KERNELS.run("event_ids", arch="A5").stdout == "0 0 0 1 0"


@pytest.mark.parametrize("name", ["in_place", "own_pipes"])
def test_the_other_forms_of_a_queue(name):
    run = KERNELS.run(name)
    assert not run.findings
    assert np.array_equal(run.outputs["y"], X)


def test_what_works_on_a_device_is_clean():
    run = KERNELS.run("works_on_a_device")
    assert not run.findings
    assert np.array_equal(run.outputs["y"][128:], np.repeat([3, 4, 3, 3], 32))


def test_elements_and_printing():
    run = KERNELS.run("elements")
    assert not run.findings
    assert run.outputs["y"][:3].tolist() == [12, 20, 2]
    assert run.stdout == (
        "DumpTensor: desc=5, addr=0x200, data_type=float32, position=UB, dump_size=3\n"
        "[12.000000, 20.000000, 2.000000]\n"
        "DumpTensor: desc=6, addr=0x10, data_type=float32, position=GM, dump_size=4\n"
        "[[4.000000, 5.000000],\n[6.000000, 7.000000]]\n"
        "1.500000 -7"
    )


def test_raw_pointers_give_right_values_and_say_that_they_are_unchecked():
    run = KERNELS.run("raw_pointers")
    assert np.array_equal(run.outputs["y"], [*(2 * X[:128]), *(X[128:] % 2)])
    assert set(verdicts(run)) == {("note", "unchecked", "raw")}
    assert run.stdout == "1.000000"
    last = len(run.trace.instructions) - 1
    assert np.array_equal(run.trace.values(run.trace.tensor("y"), last), run.outputs["y"])


def test_an_element_in_parentheses_acts_as_a_reference():
    run = KERNELS.run("references")
    assert (run.stdout, verdicts(run), list(run.outputs)) == ("1.5 7 8 7", [], [])
    names = [each.name for each in run.trace.instructions]
    assert (names.count("GetValue"), names.count("SetValue")) == (10, 4)


def test_a_raw_write_that_changes_no_byte_is_still_an_output():
    assert list(KERNELS.run("raw_zeros").outputs) == ["y"]


@pytest.mark.parametrize(
    ("name", "severity", "code", "words"),
    [
        ("raw_overrun", "error", "bounds", "byte 20,000 of x, which has 1,024"),
        ("after_free", "warning", "bounds", "t is used after its FreeTensor"),
        ("freed_twice", "error", "bounds", "FreeTensor is given t, which was freed"),
        ("none_free", "error", "hazard", "in has 1 buffer and none is free"),
        ("empty", "error", "hazard", "in is empty"),
        ("too_deep", "error", "hazard", "a depth of 1"),
        ("never_dequeued", "error", "hazard", "every EnQue with a DeQue"),
        ("no_buffers", "error", "bounds", "Call InitBuffer"),
        ("no_memory", "error", "bounds", "not given any memory"),
        ("unset_gm", "error", "bounds", "SetGlobalBuffer"),
        ("before_gm", "error", "bounds", "32 bytes before the start of x"),
        ("wrapped_gm", "error", "bounds", "past the end of x[4294967288]"),
        ("past_buffer", "error", "bounds", "It runs into out"),
        ("too_large", "error", "capacity", "At most 188,160 bytes"),
        ("no_ids", "error", "range", "All 8 ids of V_S"),
        ("no_flag", "error", "hazard", "SetFlag<HardEvent::MTE2_V>(id)"),
        ("int4", "error", "unsimulated", "int4b_t"),
    ],
)
def test_a_fault_is_found_at_its_line(name, severity, code, words):
    run = KERNELS.run(name)
    assert verdicts(run)[0] == (severity, code, "here")
    assert words in f"{run.findings[0].message} {run.findings[0].hint}"
    assert len(run.findings) == 1 or name in ("int4", "wrapped_gm")
    assert "uninitialized" not in [each.code for each in run.findings]


def test_what_follows_an_unsimulated_call_is_not_blamed_on_the_kernel():
    first, second = KERNELS.run("in_gm").findings
    assert (first.code, first.line.text[-4:]) == ("unsimulated", "here")
    assert second.hint.startswith("An earlier call was not simulated")


def test_strict_mode_raises_with_the_run_so_far():
    with pytest.raises(ex.SimulationError, match="hazard") as raised:
        KERNELS.run("no_flag", strict=True)
    assert calls(raised.value.run) == ["DataCopy(t, x, 8)"]
    assert raised.value.trace.findings[0].line.text.startswith("Abs")
