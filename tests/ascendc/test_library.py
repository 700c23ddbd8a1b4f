"""The library from C++: each overload makes the calls that the Python method makes."""

import numpy as np
import pytest

import explorer as ex
from tests.ascendc.scenarios import Scenarios, X, calls, verdicts

SET_UP = """
#include "tiling/tiling_api.h"
struct Tiles {
    TPipe pipe;
    TBuf<> buffers[5];
    LocalTensor<float> a, b;
    LocalTensor<half> h;
    LocalTensor<int8_t> q;
    LocalTensor<uint8_t> tmp;
    Tiles(GlobalTensor<float> x) {
        for (auto& each : buffers) pipe.InitBuffer(each, 1024);
        a = buffers[0].Get<float>();
        b = buffers[1].Get<float>();
        h = buffers[2].Get<half>(256);
        q = buffers[3].Get<int8_t>(256);
        tmp = buffers[4].Get<uint8_t>(256);
        DataCopy(a, x, 256);
        PipeBarrier<PIPE_ALL>();
        Duplicate(b, 0.f, 256);
    }
    void Out(GlobalTensor<float> y) { PipeBarrier<PIPE_ALL>(); DataCopy(y, b, 256); }
    void Widen() { Cast(b, h, RoundMode::CAST_NONE, 256); }
    void WidenBytes() { Cast(h, q, RoundMode::CAST_NONE, 256); Widen(); }
    LocalTensor<int32_t> Whole() {
        Cast(b.ReinterpretCast<int32_t>(), a, RoundMode::CAST_RINT, 256);
        return b.ReinterpretCast<int32_t>();
    }
};
constexpr AscendQuantConfig FIXED{256, 0, 0, 256};
"""
ROWS = X.reshape(8, 32)
TO_BYTES = "Cast(t.h, t.a, RoundMode::CAST_NONE, 256); Cast(t.q, t.h, RoundMode::CAST_NONE, 256);"
BYTES = X.clip(max=127)
CASES = {
    "column": (
        "uint32_t to[]{16, 16}, from[]{16, 1}; Broadcast<float, 2, 1>(t.b, t.a, to, from, t.tmp);",
        X[:16].repeat(16),
    ),
    "row": (
        "const uint32_t to[]{8, 32}, from[]{1, 32}; BroadCast<float, 2, 0>(t.b, t.a, to, from);",
        np.tile(X[:32], 8),
    ),
    "quant": ("AscendQuant(t.q, t.a, 0.5f, -3.f); t.WidenBytes();", np.rint(X / 2 - 3)),
    "fixed": (
        "AscendQuant<float, false, FIXED>(t.q, t.a, t.tmp, 0.5f, -3.f, 1); t.WidenBytes();",
        np.rint(X / 2 - 3),
    ),
    "channels": (
        "Duplicate(t.b, 0.25f, 32); AscendQuant(t.q, t.a, t.tmp, t.b, 1.f, 32, 256);"
        "t.WidenBytes();",
        np.rint(X / 4 + 1),
    ),
    "dequant": ("AscendDequant(t.b, t.Whole(), t.a, {8, 32, 32});", ROWS * X[:32]),
    "rows_of_scales": (
        "t.a.SetSize(32); AscendDequant(t.b, t.Whole(), t.a, t.tmp);",
        ROWS * X[:32],
    ),
    "one_scale": ("AscendDequant(t.b, t.Whole(), 2.f, {8, 32, 32});", 2 * X),
    "anti": (
        TO_BYTES
        + "AscendAntiQuant<int8_t, half, false>(t.h, t.q, half(1), half(2), 8); t.Widen();",
        2 * (BYTES + 1),
    ),
    "transposed": (
        TO_BYTES + "auto s = t.b.ReinterpretCast<half>(); Cast(s, t.a, RoundMode::CAST_NONE, 8);"
        "AscendAntiQuant<int8_t, half, true>(t.h, t.q, s, t.tmp, 32, {0, 0, 8, 1}); t.Widen();",
        BYTES.reshape(8, 32) * X[:8, None],
    ),
    "int4": (
        "Duplicate(t.q.ReinterpretCast<int16_t>(), 0x7E7E, 64);"
        "auto n = t.q.ReinterpretCast<int4b_t>(); n.SetSize(256);"
        "AscendAntiQuant<int4b_t, half, false>(t.h, n, half(3), t.tmp, 8); t.Widen();",
        np.tile([-6, 21], 128),
    ),
    "tanh": ("Tanh(t.b, t.a);", np.tanh(X.astype(float)).astype("float32")),
    "power": ("Power(t.b, t.a, 2.f, 256);", X * X),
    "sum": (
        "uint32_t shape[]{8, 32}; ReduceSum<float, Pattern::Reduce::AR>(t.b, t.a, shape, true);",
        np.pad(ROWS.sum(axis=1), (0, 248)),
    ),
}
FAULTS = {
    "small": "uint32_t to[]{8, 5}, from[]{8, 1};\n"
    "Broadcast<float, 2, 1>(t.b, t.a, to, from, t.tmp); // here\n",
    "early": "DataCopy(t.a, xGm, 256);\nAscendQuant(t.q, t.a, 1.f, 0.f); // here\n",
    "sizes": "uint32_t most, least;"
    "GetAscendDequantMaxMinTmpSize(TensorShape({4, 16}), 4, most, least);"
    'printf("%u %u ", most, least);'
    "GetReduceMaxMaxMinTmpSize(TensorShape({5, 11}), ge::DT_FLOAT, ReducePattern::RA, true, false,"
    'most, least); printf("%u", least);',
}
A5_CASES = {
    "quantize": (
        "static constexpr QuantizeConfig C{QuantizePolicy::PER_TENSOR, true, RoundMode::CAST_CEIL};"
        "Quantize<C>(t.q, t.a, t.tmp, 0.25f, -3.f, {8, 32}); t.WidenBytes();",
        np.ceil(X / 4 - 3),
    ),
    "dequantize": (
        "static constexpr DequantizeConfig C{DequantizePolicy::PER_TOKEN, false, -1};"
        "Dequantize<C>(t.b, t.a, t.a[8], 0, {8, 32});",
        ROWS * X[8:16, None],
    ),
    "anti_quantize": (
        TO_BYTES + "static constexpr AntiQuantizeConfig C{AntiQuantizePolicy::PER_GROUP, false, 0};"
        "AntiQuantize<C>(t.b, t.q, t.a, t.a, t.tmp, {8, 32, 32});",
        BYTES.reshape(8, 32) * X[:32],
    ),
}
BODIES = {name: body for name, (body, _) in (CASES | A5_CASES).items()} | FAULTS
KERNELS = Scenarios(
    SET_UP, **{name: f"Tiles t(xGm); {body} t.Out(yGm);" for name, body in BODIES.items()}
)


@pytest.mark.parametrize("name", CASES)
def test_values(name):
    run = KERNELS.run(name)
    assert verdicts(run) == []
    assert np.array_equal(run.outputs["y"], CASES[name][1].ravel())


@pytest.mark.parametrize("name", A5_CASES)
def test_the_calls_that_only_a5_has(name):
    run = KERNELS.run(name, arch="A5")
    assert verdicts(run) == []
    assert np.array_equal(run.outputs["y"], A5_CASES[name][1].ravel())
    assert KERNELS.run(name).findings[0].message.startswith("A2A3 has no ")


def test_it_issues_what_python_issues():
    m = ex.Machine()
    a, b = (m.alloc("UB", name, 256, "float", values=X) for name in "ab")
    m.broadcast(b, a, (16, 16), (16, 1), m.alloc("UB", "tmp", 256, "uint8"))
    inside = [e for e in KERNELS.run("column").trace.instructions if e.location.library]
    assert [str(each).replace("t.", "") for each in inside] == calls(m)


def test_the_stack_starts_after_the_last_buffer():
    (zeros,) = (e for e in KERNELS.run("row").trace.instructions if "(stack" in str(e))
    assert zeros.params["dst"].address == 5 * 1024


def test_faults_are_at_the_line_of_the_call():
    assert verdicts(KERNELS.run("small")) == [("error", "capacity", "here")]
    (race,) = KERNELS.run("early").findings
    assert (race.code, race.line.text[-4:]) == ("hazard", "here")
    assert race.message.startswith("Inside AscendQuant: ")


def test_the_hosts_sizes():
    assert KERNELS.run("sizes").stdout == "608 416 256"


def test_a_function_may_be_defined_for_both_the_host_and_the_device():
    twice = "template <typename T> {} inline T Twice(T a) {{ return a + a; }}"
    text = f"""namespace Both {{ {twice.format("")} }}
        namespace Both {{ {twice.format("__aicore__")} }}
        namespace Other {{ {twice.format("__aicore__")} }}
        int main() {{ return Both::Twice(2) + Other::Twice(3); }}"""
    assert ex.run_program(text).returncode == 10
