"""What `ex.estimate` says of small programs, whose times can be worked out by hand."""

import json
import pickle

import numpy as np
import pytest

import explorer as ex
from explorer.analysis.time.wording import time_text
from explorer.analysis.time.workload import Workload
from explorer.hardware.rates import A2A3_RATES, A5_RATES
from explorer.hardware.vector import PIPES
from explorer.instructions.definition import DEFINITIONS
from explorer.kernels import sized
from tests import every_instruction
from tests.test_saving import PROGRAMS

FITTED, CLOCK = A2A3_RATES.fitted, A2A3_RATES.clock_mhz
WITHOUT_A_RATE = {
    *("Sigmoid", "Tanh", "Log", "Log2", "Log10", "Power", "Power.exponent", "Power.base"),
    *(f"Reduce{kind}.pattern" for kind in ("Sum", "Mean", "Prod", "Max", "Min", "Any", "All")),
    *("SyncAll", "SyncAll.software", "IBSet", "IBWait", "CrossCoreSetFlag", "CrossCoreWaitFlag"),
    *("Quantize", "Dequantize", "AntiQuantize"),
    *("ArithProgression", "Fill", "DataCacheCleanAndInvalid"),
    "SetValue",  # on GM
}


def stream(buffers=2, sync="auto", cores=1, tiles=8, tile=4096, passes=1, arch="A2A3"):
    """y = exp(x), through queues."""
    m = ex.Machine(arch, sync=sync, cores=cores)
    x = m.gm("x", np.ones(cores * tiles * tile), "float")
    y = m.gm("y", shape=x.size, dtype="float")

    def body(core):
        xs, ys = (core.queue(at, at, tile, "float", buffers) for at in ("VECIN", "VECOUT"))
        for number in range(passes * tiles):
            first = (core.index * tiles + number % tiles) * tile
            core.data_copy(a := xs.alloc(), x[first], tile)
            xs.enqueue(a)
            a, b = xs.dequeue(), ys.alloc()
            core.exp(b, a, tile)
            xs.free(a)
            ys.enqueue(b)
            core.data_copy(y[first], b := ys.dequeue(), tile)
            ys.free(b)

    m.launch(body)
    return m


def codes(source):
    return [each.code for each in ex.estimate(source).caveats]


def cycles(m, pipe):
    return ex.estimate(m).busy_us(pipe) * m.arch.rates.clock_mhz


def test_one_tile_takes_the_sum_of_its_three_steps():
    e = ex.estimate(stream(tiles=1))
    load = (16384 / FITTED.ub_read_gb_per_s + FITTED.read_latency_ns) / 1000
    store = (16384 / FITTED.ub_write_gb_per_s + FITTED.write_latency_ns) / 1000
    exp = (64 * 2 + FITTED.vector_startup_cycles) / CLOCK
    assert [e.busy_us(pipe) for pipe in ("mte2", "V", "MTE3", "M")] == pytest.approx(
        [load, exp, store, 0]
    )
    assert (e.duration_us, e.bottleneck) == (pytest.approx(load + exp + store), "MTE2")
    assert [each.name for each in e.shares] == ["aiv_mte2", "aiv_vec", "aiv_mte3"]
    names = [e.trace.instructions[each].name for each in e.critical_path]
    assert names == ["DataCopy", "Exp", "DataCopy"]
    assert e.trace.instructions[e.stalls[0]["through"]].name == "WaitFlag"
    assert e.stall_text(e.stalls[0]).startswith(f"V waits {time_text(load)} for DataCopy on MTE2")
    assert "Estimate: " in repr(e)
    assert "wait for each other" in e._repr_html_()


@pytest.mark.parametrize("arch", ["A2A3", "A5"])
def test_double_buffering_gains_by_overlap_in_every_mode(arch):
    one, two = (ex.estimate(stream(buffers, arch=arch)) for buffers in (1, 2))
    assert two.duration_us < 0.8 * one.duration_us
    assert two.busy_us("V") == pytest.approx(one.busy_us("V"))
    for sync in ("compiler", "flags", "manual"):
        assert ex.estimate(stream(2, sync, arch=arch)).duration_us == pytest.approx(two.duration_us)


@pytest.mark.parametrize("kernel", [sized.tiles, sized.add])
def test_with_no_flags_only_a_reused_buffer_holds_a_copy_back(kernel):
    one, two = (ex.estimate(kernel(ex.get_arch(), 4096, buffers=n)) for n in (1, 2))
    assert two.duration_us < one.duration_us
    assert [PIPES.index("MTE2") in e.stalls["pipe"] for e in (one, two)] == [True, False]


@pytest.mark.parametrize(("sync", "waits"), [("auto", True), ("compiler", True), ("flags", False)])
def test_the_compilers_flag_holds_up_the_scalar_unit_and_all_that_it_issues(sync, waits):
    m = ex.Machine(sync=sync, strict=False)
    x, a, b = m.gm("x", np.ones(64), "float"), *(m.alloc("UB", n, 64, "float") for n in "ab")
    m.data_copy(a, x, 64)
    m.duplicate(b, m.get_value(a, 0), 64)
    e = ex.estimate(m)
    assert e.start_us[1:].tolist() == [e.end_us[0] * waits, e.end_us[1]]
    assert e.arrows[["source", "target", "kind"]].tolist() == [(0, 1, "data")] * waits
    assert ("errors" in codes(m)) != waits


def test_start_up_is_hidden_only_without_barriers():
    def twice(sync):
        m = ex.Machine(sync=sync)
        for name in "ab":
            m.duplicate(m.alloc("UB", name, 640, "float"), 0, 640)
        return cycles(m, "V")

    startup = FITTED.vector_startup_cycles
    assert [twice("manual"), twice("flags")] == pytest.approx([20 + startup, 20 + 2 * startup])


@pytest.mark.parametrize(
    ("arch", "dtype", "depth"),
    [("A2A3", "half", 16), ("A2A3", "int8", 32), ("A2A3", "float", 4), ("A5", "float", 1)],
)
def test_mmad_takes_the_manuals_cycles(arch, dtype, depth):
    m = ex.Machine(arch)
    a, b = (m.alloc(each, each, 64 * 64, dtype, values=1) for each in ("L0A", "L0B"))
    m.mmad(
        m.alloc("L0C", "c", 64 * 64, "int32" if dtype == "int8" else "float"), a, b, (32, 48, 64)
    )
    assert cycles(m, "M") == pytest.approx(2 * 3 * 64 / depth + 23)


def test_short_and_unaligned_bursts_cost_more():
    def load(bursts, gap):
        m = ex.Machine()
        x, tile = m.gm("x", np.ones(2**16), "half"), m.alloc("UB", "tile", 4096, "half")
        m.data_copy_pad(tile, x, (bursts, 8192 // bursts, gap, 0))
        return cycles(m, "MTE2") - FITTED.read_latency_ns / 1000 * CLOCK

    assert load(256, gap=0) == pytest.approx(256 * FITTED.min_burst_cycles)
    assert load(4, gap=2) / load(4, gap=128) == pytest.approx(
        1 + 3 * FITTED.unaligned_burst_bytes / 8192
    )


def test_many_cores_share_gm():
    alone, four, many = (ex.estimate(stream(cores=n, tiles=16)) for n in (1, 4, 48))
    assert four.duration_us == pytest.approx(alone.duration_us)
    least_us = 48 * 16 * 16384 * (1 + FITTED.write_weight) / FITTED.gm_gb_per_s / 1000
    assert least_us <= many.duration_us < 1.1 * least_us
    assert many.summary.startswith("GM's bandwidth is the bottleneck")
    assert alone.summary.startswith("MTE2 (copies from GM) is the bottleneck")


def test_idle_cores_do_not_count_and_an_overloaded_one_is_named():
    m = ex.Machine(cores=4)
    for core, calls in ((0, 1), (2, 9)):
        tile = m.core(core).alloc("UB", "tile", 64, "float")
        for _ in range(calls):
            m.core(core).duplicate(tile, 0, 64)
    m.core(3).reset_mask()
    e = ex.estimate(m)
    assert e.busy_us("V") == pytest.approx(e.duration_us * 5 / 9)
    assert "core 2 has much more to do" in e.summary


def test_vector_cores_wait_for_the_cube_and_a_launch_for_the_one_before():
    m = ex.Machine(sync="flags", cores=3)
    work = m.gm("work", shape=256, dtype="float")

    def body(core):
        if core.is_cube:
            core.fixpipe(work, core.alloc("L0C", "c", 256, "float", values=1), (16, 16, 16, 16))
            core.cross_core_set_flag(2, "FIX", 0)
        else:
            core.cross_core_wait_flag(0)
            core.data_copy(core.alloc("UB", "tile", 128, "float"), work[128 * core.index], 128)

    m.launch(body, mix=(1, 2))
    e = ex.estimate(m)
    assert [(each.name, each.cores) for each in e.shares] == [("aic_fixpipe", 1), ("aiv_mte2", 2)]
    assert e.duration_us == pytest.approx(e.busy_us("FIX") + e.busy_us("MTE2"))
    assert e.arrows["kind"].tolist() == ["core"] * 2
    assert "for Fixpipe on FIX of core 2" in e.stall_text(e.stalls[0])
    assert "l2" in codes(m)
    m.launch(body, mix=(1, 2))
    assert ex.estimate(m).duration_us == pytest.approx(2 * e.duration_us)


def test_a_deadlock_or_a_refused_call_ends_the_estimate_there():
    def body(core):
        core.duplicate(core.alloc("UB", "tile", 64, "float"), 0, 64)
        if core.index:
            core.sync_all()
        elif core.trace.cores == 1:
            core.wait_flag("MTE2_V")

    for cores in (1, 2):
        with pytest.raises(ex.SimulationError) as caught:
            ex.Machine(sync="flags", cores=cores).launch(body)
        e = ex.estimate(caught.value)
        assert e.duration_us == pytest.approx((1 + FITTED.vector_startup_cycles) / CLOCK)
        assert "errors" in codes(caught.value)


def test_a_call_that_moves_nothing_takes_a_cycle():
    m = ex.Machine(strict=False)
    x, tile = m.gm("x", np.ones(64), "float"), m.alloc("UB", "tile", 64, "float")
    m.data_copy(x, x, 64)  # No pipe has this path.
    m.data_copy(tile, x, 0)
    m.abs(tile, tile, 10**9)
    e = ex.estimate(m)
    assert (e.end_us - e.start_us) * CLOCK == pytest.approx([1, 1, 1])


def test_it_says_when_a_trace_is_outside_the_model():
    assert codes(stream(tiles=64)) == []
    assert "L2" not in repr(ex.estimate(stream()))
    assert "75% of the bytes read from GM" in repr(ex.estimate(stream(passes=4)))
    assert codes(stream(tiles=1, tile=64, cores=49)) == ["cores", "short"]
    assert "no known rate for Sigmoid, Tanh" in repr(ex.estimate(every_instruction.library()))


def test_every_instruction_has_a_rate_or_is_listed_as_having_none():
    has_rate = {}
    traces = (program().trace for program in PROGRAMS.values())
    for trace in (each for each in traces if each.arch.rates):
        workload = Workload(trace)
        for plan, meter in zip(workload.plans, workload.meters, strict=True):
            has_rate[plan.call.opcode] = has_rate.get(plan.call.opcode, True) and meter.has_rate
        e = ex.estimate(trace)
        assert (e.end_us > e.start_us).tolist() == e.is_work.tolist()
    assert has_rate.keys() == DEFINITIONS.keys()
    assert {opcode for opcode in has_rate if not has_rate[opcode]} == WITHOUT_A_RATE
    assert {*A2A3_RATES.vector, *A5_RATES.vector} <= {each.name for each in DEFINITIONS.values()}


def test_a_saved_trace_keeps_its_mode_and_an_estimate_its_instructions(tmp_path):
    m = every_instruction.between_cores()
    e = ex.estimate(m)
    loaded = ex.load(ex.save(m, tmp_path / "run.trace"))
    assert loaded.sync == "flags"
    assert np.array_equal(ex.estimate(loaded).end_us, e.end_us)
    copied = pickle.loads(pickle.dumps(e))
    m.duplicate(m.alloc("UB", "later", 64, "float"), 0, 64)
    assert repr(copied) == repr(e) == repr(ex.estimate(loaded))


def test_the_clock_changes_the_cores_but_not_gm():
    usual, slow = (ex.estimate(stream(tiles=1), clock_mhz=mhz) for mhz in (None, CLOCK / 2))
    assert slow.busy_us("V") == pytest.approx(2 * usual.busy_us("V"))
    assert slow.busy_us("MTE2") == pytest.approx(usual.busy_us("MTE2"))


@pytest.mark.parametrize("clock", [0, -1, 1.8, 1.8e9, "1800", True, float("nan")])
def test_a_clock_that_is_not_in_mhz_is_refused(clock):
    with pytest.raises(ex.ExplorerError, match="clock_mhz must be a number of MHz"):
        ex.estimate(ex.Machine(), clock)


@pytest.mark.parametrize("arch", ex.ARCHITECTURES[2:], ids=lambda arch: arch.name)
def test_an_architecture_with_no_figures_says_so(arch, tmp_path):
    e = ex.estimate(stream(arch=arch, tiles=1), clock_mhz=1000)
    assert (e.known, e.duration_us, e.busy_us("V"), e.bottleneck) == (False, None, None, None)
    assert (e.duration_text, e.caveats, len(e.stalls), len(e.critical_path)) == (
        "unknown",
        [],
        0,
        0,
    )
    assert f"rates of {arch.name} are unknown" in repr(e)
    with pytest.raises(ex.ExplorerError, match="are unknown"):
        ex.export(e, tmp_path / "timeline.json")
    assert list(tmp_path.iterdir()) == []


def test_an_empty_trace_takes_no_time():
    e = ex.estimate(ex.Machine())
    assert (e.duration_us, e.busy_us("V"), e.bottleneck, len(e.arrows)) == (0, 0, None, 0)


@pytest.mark.parametrize(
    ("time_us", "text"),
    [(0, "0 ns"), (0.01234, "12.3 ns"), (999.7, "1 ms"), (1_239_688, "1.24 s")],
)
def test_times_have_three_digits(time_us, text):
    assert time_text(time_us) == text


def test_trace_events_add_up_to_the_estimate(tmp_path):
    e = ex.estimate(stream(cores=2), clock_mhz=1650)
    events = json.loads(ex.export(e, tmp_path / "timeline.JSON").read_text())["traceEvents"]
    slices = [each for each in events if each["ph"] == "X"]
    assert [each["args"]["instruction"] for each in slices] == list(range(len(e.core)))
    assert max(each["ts"] + each["dur"] for each in slices) == pytest.approx(
        e.duration_us, abs=0.001
    )
    threads = {
        each["tid"]: each["args"]["name"] for each in events if each["name"] == "thread_name"
    }
    assert list(threads.values()) == ["MTE2", "VECTOR", "MTE3"] * 2
    for tid, name in threads.items():
        own = np.array([(s["ts"], s["dur"]) for s in slices if s["tid"] == tid and s["dur"]])
        assert (own.sum(axis=1)[:-1] <= own[1:, 0] + 1e-9).all()
        assert own[:, 1].sum() == pytest.approx(e.busy_us(name.replace("VECTOR", "V")), abs=0.01)
    ends = [each for each in events if each["ph"] in "sf"]
    assert len(ends) == 2 * sum(each.name == "WaitFlag" for each in e.trace.instructions)
    assert {(end["tid"], end["ts"]) for end in ends} <= {(s["tid"], s["ts"]) for s in slices}
    with pytest.raises(ex.ExplorerError, match=r"option for a \.json file"):
        ex.export(e, tmp_path / "timeline.json", step=1)
