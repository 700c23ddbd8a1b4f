"""Comparing runs, the largest size that fits, and what a run asks of a Vulkan device."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.hardware.buffers import ON_CHIP
from explorer.kernels.sized import PROGRAMS


def ping_pong(arch, size, buffers=2, strict=True):
    m = ex.Machine(arch, strict=strict)
    for index in range(buffers):
        m.alloc("UB", f"tile{index}", size, "float32")
    return m


def copy_out(arch, padded=False):
    m = ex.Machine(arch)
    tile = m.alloc("UB", "tile", 12, "float32", values=np.arange(1, 13))
    out = m.gm("out", np.zeros(12, np.float32))
    m.data_copy_pad(out, tile, (1, 48, 0, 0)) if padded else m.data_copy(out, tile, 12)
    return m


@pytest.mark.parametrize("strict", [True, False])
def test_an_overflow_is_a_row(strict):
    targets = ["910B", ex.get_arch("A5", UB=512 * 1024), "rtx4070"]
    result = ex.compare(ping_pong, targets, size=48_000, strict=strict)
    assert result.verdicts == {
        "A2A3": "overflows",
        "A5 (UB 512 KiB)": "fits",
        "RTX 4070": "TVM refuses",
    }
    assert "384,000 of 196,608" in repr(result)
    assert "3,072,000 bits" in result["a2a3"].finding.message
    assert result[-1].checks[0][:3] == ("shared memory", 384_000, 49_152)


def test_demands_do_not_end_where_a_strict_run_did():
    row = ex.compare(ping_pong, "RTX 4070", size=48_000, buffers=3)[0]
    assert row.checks[0].asked == 3 * 192_000
    assert "enlarged" in row.derived_from


def test_any_failure_is_a_row():
    def program(arch):
        assert arch.name != "A5", "<not here>"
        return ex.broadcast_to(np.ones((8, 1), np.float32), (8, 64), arch)

    result = ex.compare(program, ["A5", "Ascend910", "A2A3", "llvmpipe"])
    assert [row.verdict for row in result][:3] == ["fails", "fails", "fits"]
    assert "AssertionError: &lt;not here&gt;" in result._repr_html_()
    assert result[3].derived_from == "the run on A2A3"
    assert ex.compare(program, ["A5", "llvmpipe"])[1].verdict == "unconfirmed"


def test_an_unknown_capacity_is_not_a_fit():
    def program(arch, size=8):
        m = ex.Machine(arch)
        m.alloc("FBuffer", "scales", size, "uint64")
        return m

    assert ex.compare(program, ["A2A3", "MC62"]).verdicts == {"A2A3": "fits", "MC62": "unconfirmed"}
    assert "unknown" in repr(ex.largest_fit(program, "MC62"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_figures_are_those_of_the_accesses(name):
    result = ex.compare(name, ["A2A3", "A5"], size=48)
    assert result.outputs_agree
    for row in result:
        trace = row.trace
        for kind, end in (("read", 0), ("write", 1)):
            counted = sum(n for path, n in row.traffic.items() if path[end] == "GM")
            assert counted == trace.accesses("GM", kind)["nbytes"].sum()
        assert row.instructions["DataCopy"] == [i.name for i in trace.instructions].count(
            "DataCopy"
        )
        assert {b: use.peak_bytes for b, use in row.buffers.items()} == {
            b: trace.peak(b) for b in ON_CHIP if trace.peak(b)
        }


@pytest.mark.parametrize(
    ("name", "expected"), [("tiles", lambda x: x + 1), ("add", lambda x: x + x)]
)
def test_the_built_in_programs_compute_what_they_say(name, expected):
    for buffers in (1, 2):
        trace = ex.compare(name, "A5", size=40, buffers=buffers)[0].trace
        output = trace.instructions[-1].params["dst"].allocation
        values = trace.memory["GM", 0].values[output.address : output.end].view(np.float32)
        assert values.tolist() == expected(np.arange(1, 81)).tolist()


def test_broken_against_repaired():
    broken, repaired = copy_out("A2A3"), copy_out("A2A3", padded=True)
    result = ex.compare({"broken": broken, "repaired": repaired})
    assert (result.outputs_agree, result.baseline.label) == (False, "repaired")
    assert result["broken"].agreement.text == (
        "out differs in 4 of 12 elements. The first is out[8]: 0.0 here, and 9.0 in repaired."
    )
    assert result["broken"].divergence.instruction == 0
    assert ex.compare(broken, repaired).verdicts == {"run 1": "warning", "run 2": "fits"}
    programs = {"plain": copy_out, "padded": partial(copy_out, padded=True)}
    assert ex.compare(programs, ["A2A3", "310P"]).verdicts["padded on Ascend310P"] == "fails"


def test_the_same_call_can_be_where_two_architectures_part():
    def program(arch):
        m = ex.Machine(arch, strict=False)
        x, y = m.gm("x", np.arange(1, 9, dtype=np.float32)), m.gm("y", shape=64, dtype="float32")
        src, dst = m.alloc("UB", "src", 8, "float32"), m.alloc("UB", "dst", 64, "float32")
        m.data_copy(src, x, 8)
        m.brcb(dst, src, 1, (0, 8))
        m.data_copy(y, dst, 64)
        return m

    result = ex.compare(program, ["A2A3", "A5", "Ascend310P", "Ascend310B"])
    assert [row.divergence and row.divergence.instruction for row in result] == [
        None,
        None,
        None,
        1,
    ]


def stored(values, count):
    m = ex.Machine()
    y = m.gm("y", shape=16, dtype="float32")
    m.data_copy(y, m.alloc("UB", "tile", 16, "float32", values=values), count)
    return m


@settings(max_examples=30)
@given(st.sets(st.integers(0, 15), max_size=4))
def test_differences_are_counted_bit_for_bit(changed):
    values = np.resize(np.float32([0, np.nan, 1]), 16)
    other = np.float32([-v if i in changed else v for i, v in enumerate(values)])
    row = ex.compare(stored(values, 16), stored(other, 16))[1]
    assert row.agreement.same == (not changed) == (row.divergence is None)
    if changed:
        assert (
            f"in {len(changed)} of 16 elements. The first is y[{min(changed)}]" in row.explanation()
        )


def test_an_unwritten_zero_is_not_a_written_one():
    assert "y[8]: unwritten here" in ex.compare(stored(0, 16), stored(0, 8))[1].explanation()


def test_a_run_that_overflows_has_no_output_to_agree():
    assert ex.compare("tiles", ["A5", "Kirin9030"]).outputs_agree is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ex.compare(lambda arch: ex.Machine(), ["A5"]), "given A5, but ran on A2A3"),
        (lambda: ex.compare(lambda a: ex.Machine(a.name), ex.get_arch("A5", UB=64)), "UB 64 B"),
        (lambda: ex.compare(lambda arch: None), "must return"),
        (lambda: ex.compare(ping_pong), "missing a required argument: 'size'"),
        (lambda: ex.compare("tile"), "Did you mean 'tiles'"),
        (lambda: ex.compare("tiles", ["Andriod 15"]), "Did you mean 'Android 15'"),
        (lambda: ex.compare("tiles", []), "1 to 64"),
        (lambda: ex.compare(ex.Machine(), ["A5"]), "pass a function"),
        (lambda: ex.compare(np.ones(3)), "not ndarray"),
        (lambda: ex.largest_fit(ex.Machine()), "not Machine"),
        (lambda: ex.Demands(shared_bytes="16K"), "numbers of bytes"),
    ],
)
def test_a_mistake_in_the_call_is_raised(call, message):
    with pytest.raises(ex.ExplorerError, match=message):
        call()


def test_the_largest_double_buffered_tile():
    for program in (ping_pong, "tiles"):
        fit = ex.largest_fit(program, "A2A3")
        assert (fit.size, fit.usable_size, fit.limit) == (24_576, 23_520, "UB")
    assert ex.largest_fit(ping_pong, "A2A3", buffers=1).size == 49_152
    assert [fit.size for fit in ex.largest_fit(ping_pong, ["A5", "vulkan"])] == [32_768, 2048]
    assert "100 or more" in repr(ex.largest_fit(ping_pong, "A5", most=100))


def test_which_buffer_gives_out_first():
    small_l0c = ex.get_arch("A2A3", L0C=16 * 1024)
    fits = ex.largest_fit("matmul", ["A2A3", small_l0c, "Android 2022"])
    assert [(fit.size, fit.limit) for fit in fits] == [(160, "L0A"), (64, "L0C"), (None, "int8")]
    fits = ex.largest_fit("scaled_matmul", ["A2A3", "A5"])
    assert [(fit.size, fit.limit) for fit in fits] == [(256, "FBuffer"), (512, "FBuffer")]


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32"])
@pytest.mark.parametrize("arch", ["A2A3", "A5"])
def test_the_built_in_matmul_multiplies(arch, dtype):
    trace = PROGRAMS["matmul"].run(ex.get_arch(arch), 48, dtype)
    x = (np.arange(48 * 96) % 7).reshape(48, 96)
    assert np.array_equal(trace.instructions[-1].params["dst"].numpy(), x @ x.T)


@settings(max_examples=40)
@given(st.integers(1, 900), st.integers(1, 3), st.integers(1, 9), st.integers(9, 200))
def test_the_search_finds_what_trying_every_size_does(capacity, buffers, step, most):
    sizes = range(step, most + 1, step)
    fitting = [n for n in sizes if (buffers - 1) * -(-4 * n // 32) * 32 + 4 * n <= capacity]
    arch = ex.get_arch(UB=capacity)
    fit = ex.largest_fit(ping_pong, arch, step=step, most=most, buffers=buffers)
    assert fit.size == fit.usable_size == max(fitting, default=None)
    assert fit.failing_size == next((n for n in sizes if n not in fitting), None)


def test_the_demands_of_a_trace():
    m = ex.Machine(cores=2)
    m.gm("x", np.ones(100, np.float16))
    m.gm("x", shape=7, dtype="int8")
    m.free(m.alloc("L1", "early", 200, "int8"))
    tile = m.alloc("UB", "tile", 61, "float32", values=1)
    m.alloc("L0A", "left", 16, "float16")
    m.core(1).alloc("UB", "elsewhere", 200, "int8")
    for factor in range(5):
        m.muls(tile, tile, factor, 8)
    m.adds(tile.view("int32"), tile.view("int32"), 1, 8)
    demands = ex.Demands.of(m)
    assert demands.types == ("float16", "int8", "float32", "int32")
    assert demands.buffers == (("x", 200), ("x", 7))
    assert (demands.shared_bytes, demands.scalar_arguments) == (64 * 4 + 16 * 2, 2)
    assert ex.Demands.of(m, shared_bytes=5).shared_bytes == 5
    assert ex.compare(m, ["Android 2022"]).verdicts == {
        "A2A3": "fits",
        "Android 2022": "TVM refuses",
    }


CLASS = "-supports_storage_buffer_storage_class"


@pytest.mark.parametrize(
    ("demands", "flags", "verdict", "reason"),
    [
        ({"types": "float32 int32 uint32"}, "", "fits", ""),
        ({"types": "half"}, "-supports_16bit_buffer", "TVM refuses", "needs Float16"),
        ({"types": "half"}, "-supports_float16", "TVM refuses", "supports_16bit_buffer"),
        ({"types": "half"}, "-supports_float16 -supports_16bit_buffer", "fits", ""),
        ({"types": "uint16"}, "-supports_float16 -supports_16bit_buffer", "TVM refuses", "Int16"),
        ({"types": "uint8"}, "", "TVM refuses", "supports_int8"),
        ({"types": bool}, "-supports_int8", "TVM refuses", "supports_8bit_buffer"),
        ({"types": "int8"}, "-supports_int8 -supports_8bit_buffer", "TVM refuses", "storage_class"),
        ({"types": "int8"}, f"-supports_int8 -supports_8bit_buffer {CLASS}", "fits", ""),
        ({"types": ["uint64", "double"]}, "", "TVM refuses", "Int64"),
        ({"types": ["uint64", "double"]}, "-supports_int64", "TVM refuses", "Float64"),
        ({"types": "bf16"}, "", "unconfirmed", "no field"),
        ({"shared_bytes": 16384}, "", "fits", ""),
        ({"shared_bytes": [16384, 1]}, "", "TVM refuses", "16,385"),
        ({"buffer_bytes": [2**27] * 4}, "", "falls back", "Uniform"),
        ({"buffer_bytes": [2**27] * 4}, CLASS, "fits", ""),
        ({"buffer_bytes": [4] * 5}, CLASS, "Vulkan forbids", "5 storage buffers"),
        ({"buffer_bytes": {"w": 2**27 + 1}}, CLASS, "Vulkan forbids", "w has"),
        ({"scalar_arguments": 16}, "", "fits", ""),
        ({"scalar_arguments": 16}, "-max_push_constants_size=64", "Vulkan forbids", "take 128"),
        ({"scalar_arguments": 17}, "-max_push_constants_size=4096", "falls back", "uniform buffer"),
        ({"scalar_arguments": 2049}, "", "Vulkan forbids", "max_uniform_buffer_range"),
        ({"subgroup_operations": "vote"}, "-supported_subgroup_operations=2", "fits", ""),
        ({"subgroup_operations": "vote"}, "-supported_subgroup_operations=5", "Vulkan forbids", ""),
        ({"warp_barrier": True}, "", "falls back", "workgroup"),
        ({"warp_barrier": True}, "-vulkan_api_version=1.1", "fits", ""),
    ],
)
def test_who_objects(demands, flags, verdict, reason):
    (row,) = ex.compare(ex.Demands(**demands), f"vulkan {flags}")
    assert row.verdict == verdict
    assert reason in row.explanation()
