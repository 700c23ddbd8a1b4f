"""Each C++ overload of a vector instruction or a copy does what its Python form does."""

import numpy as np
import pytest

import explorer as ex

FLOATS = 512  # in each of the tensors a, b and c, and in each row of y
X = np.random.default_rng(0).uniform(0.5, 100, 3 * FLOATS).astype("float32")

# Each case starts from the same a, b and c, and ends by copying a to its own row of y.
KERNEL = """
using namespace AscendC;
constexpr int N = {floats};

template <typename T>
using Counted =
    void(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, const int32_t&);
template <typename T>
using Repeated = void(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&,
                      uint64_t, uint8_t, const BinaryRepeatParams&);

__global__ __vector__ void cases(GM_ADDR x, GM_ADDR y)
{{
    GlobalTensor<float> g, rows, out;
    g.SetGlobalBuffer((__gm__ float*)x);
    rows.SetGlobalBuffer((__gm__ float*)y);
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> a = ub.Alloc<float>(N);
    LocalTensor<float> b = ub.Alloc<float>(N);
    LocalTensor<float> c = ub.Alloc<float>(N);
    LocalTensor<half> h = a.ReinterpretCast<half>();
    LocalTensor<int32_t> i = a.ReinterpretCast<int32_t>();
    auto s = a.ReinterpretCast<int16_t>();
    auto u = a.ReinterpretCast<uint8_t>();
    auto w = a.ReinterpretCast<uint32_t>();
    uint64_t bits[2] = {{0x80000000000000F1, 0}};
    uint32_t wide = 256;
    auto Begin = [&](int row) {{
        out = rows[2 * N * row];
        SetMaskNorm(); ResetMask();
        DataCopy(a, g, N); DataCopy(b, g[N], N); DataCopy(c, g[2 * N], N); DataCopy(out[N], c, N);
    }};
    auto End = [&] {{ DataCopy(out, a, N); }};
#line 1
{cases}
}}
"""
BITS = [0x80000000000000F1, 0]
UNARY, BINARY = (2, 1, 16, 9), (1, 2, 0, 9, 16, 1)
TO_5HD = (
    "m.trans_data_to_5hd([a[8 * k] for k in range(16)], [b[24 * k] for k in range(16)],"
    "(0, 0, 2, 16, 1))"
)


def braces(strides):
    return "{" + ", ".join(map(str, strides)) + "}"


def lanewise(name, cpp, python, strides):
    """The four forms of an instruction, given its operands in each language."""
    call, tail = f"m.{name.lower()}({python}", f"2, {braces(strides)})"
    return [
        (f"{name}({cpp}, 100)", f"{call}, 100)"),
        (f"{name}<float>({cpp}, 20, {tail}", f"{call}, 20, 2, {strides})"),
        (f"{name}({cpp}, bits, {tail}", f"{call}, BITS, 2, {strides})"),
        (
            f"SetVectorMask<float>(9); {name}<float, false>({cpp}, MASK_PLACEHOLDER, {tail}",
            f"m.set_vector_mask(9); {call}, repeat=2, strides={strides})",
        ),
    ]


def reductions(kind):
    name = kind.lower()
    whole, block = f"m.whole_reduce_{name}(a, b", f"m.block_reduce_{name}(a, b"
    return [
        (f"WholeReduce{kind}(a, b, 20, 3, 2, 1, 9)", f"{whole}, 20, 3, 2, 1, 9)"),
        (f"BlockReduce{kind}(a, b, 3, bits, 2, 1, 9)", f"{block}, 3, BITS, 2, 1, 9)"),
        (
            f"ReduceRepeat<ReduceType::{kind.upper()}>(a, b, bits, 3, 1, 2, 16)",
            f"{whole}, BITS, 3, 1, 2, 16)",
        ),
        (
            f"ReduceDataBlock<ReduceType::{kind.upper()}>(a, b, 20, 3, 1, 2, 16)",
            f"{block}, 3, 20, 1, 2, 16)",
        ),
    ]


RIGHT = [
    *(
        case
        for names, cpp, python, strides in [
            ("Abs Exp Ln Sqrt", "a, b", "a, b", UNARY),
            ("Add Sub Mul Div Max Min", "a, b, c", "a, b, c", BINARY),
            ("Adds Muls Maxs Mins", "a, b, 40.1f", "a, b, 40.1", UNARY),
        ]
        for name in names.split()
        for case in lanewise(name, cpp, python, strides)
    ),
    *lanewise("Copy", "a, b", "a, b", UNARY)[1:],
    *(case for kind in ("Sum", "Max", "Min") for case in reductions(kind)),
    *(
        (
            f"WholeReduceMax(a, b, 64, 2, 1, 1, 8, ReduceOrder::ORDER_{order})",
            f"m.whole_reduce_max(a, b, 64, 2, 1, 1, 8, order='{order}')",
        )
        for order in ("VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX")
    ),
    *(
        (f"Cast(h, b, RoundMode::CAST_{mode}, 70)", f"m.cast(h, b, '{mode}', 70)")
        for mode in ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD")
    ),
    (
        "Cast(h, b, RoundMode::CAST_RINT, bits, 2, {1, 1, 4, 9})",
        "m.cast(h, b, 'RINT', BITS, 2, (1, 1, 4, 9))",
    ),
    (
        "Duplicate(i, 7, 8); SetDeqScale(half(0.5)); Cast(h[64], i, RoundMode::CAST_NONE, 8)",
        "m.duplicate(i, 7, 8); m.set_deq_scale(0.5); m.cast(h[64:], i, 'NONE', 8)",
    ),
    ("RepeatReduceSum(a, b, 3, 20, 0, 2, 5, 16)", "m.repeat_reduce_sum(a, b, 3, 20, 0, 2, 5, 16)"),
    *(each for name in ("Reciprocal", "Rsqrt") for each in lanewise(name, "a, b", "a, b", UNARY)),
    ("Adds(a, b, -50.f, 64); Relu(a, a, 40)", "m.adds(a, b, -50, 64); m.relu(a, a, 40)"),
    (
        "Adds(a, b, -50.f, 9); LeakyRelu(a, a, .5f, 9)",
        "m.adds(a, b, -50, 9); m.leaky_relu(a, a, .5, 9)",
    ),
    ("Axpy(a, b, 2.f, bits, 2, {2, 1, 16, 9})", f"m.axpy(a, b, 2, BITS, 2, {UNARY})"),
    ("MulAddDst(a, b, c, 70)", "m.mul_add_dst(a, b, c, 70)"),
    (f"MulAddDst(a, b, c, 9, 2, {braces(BINARY)})", f"m.mul_add_dst(a, b, c, 9, 2, {BINARY})"),
    ("And(s, s, s[512], 70); Not(s, s, 20)", "m.and_(s, s, s[512], 70); m.not_(s, s, 20)"),
    ("Or(s, s, s[512], bits, 2, {})", "m.or_(s, s, s[512], BITS, 2)"),
    ("ShiftLeft(i, i, 3, 70)", "m.shift_left(i, i, 3, 70)"),
    ("ShiftRight(i, i, 3, 9, 2, {}, false)", "m.shift_right(i, i, 3, 9, 2)"),
    ("Compare(u, b, c, CMPMODE::GE, 128)", "m.compare(u, b, c, 'GE', 128)"),
    ("CompareScalar(u, b, 50, CMPMODE::LT, 64, 2, {})", "m.compares(u, b, 50, 'LT', 64, 2)"),
    (
        "Select(a, u[1024], b, c, SELMODE::VSEL_CMPMASK_SPR, 99)",
        "m.select(a, u[1024], b, c, 0, 99)",
    ),
    (
        "Select(a, u[1024], b, 0.f, SELMODE::VSEL_TENSOR_SCALAR_MODE, bits, 2, {})",
        "m.select(a, u[1024], b, 0, 1, BITS, 2)",
    ),
    (
        "ArithProgression(i[256], 8, 12, 128); Gather(a, b, w[256], 4, bits, 2, 9)",
        "m.arith_progression(i[256], 8, 12, 128); m.gather(a, b, w[256], 4, BITS, 2, 9)",
    ),
    (
        "uint64_t n; GatherMask(a, b, w[256], true, 70, {1, 2, 9, 1}, n); i.SetValue(200, n)",
        "m.set_value(i, 200, m.gather_mask(a, b, w[256], True, 70, (1, 2, 9, 1)))",
    ),
    ("CreateVecIndex(a, 3.f, bits, 2, 2, 17)", "m.create_vec_index(a, 3, BITS, 2, 2, 17)"),
    ("PairReduceSum(a, b, 2, 20, 2, 1, 9)", "m.pair_reduce_sum(a, b, 2, 20, 2, 1, 9)"),
    ("ReduceSum(a, b, c, bits, 3, 9)", "m.reduce_sum(a, b, c, BITS, 3, 9)"),
    ("ReduceMax(a, b, c, 300, 1)", "m.reduce_max(a, b, c, 300, True)"),
    ("ReduceMin(a, b, c, 20, 3, 9, true)", "m.reduce_min(a, b, c, 20, 3, 9, True)"),
    (
        "ReduceSum(c, b, c, 300); a.SetValue(0, GetAccVal<float>()); i.SetValue(1, GetAccVal())",
        "m.reduce_sum(c, b, c, 300); m.duplicate(a, m.get_acc_val(), 2)",
    ),
    ("Transpose(s, s[256])", "m.transpose(s, s[256])"),
    (
        "LocalTensor<float> to[16], from[16]; for (int k = 0; k < 16; ++k) {"
        "to[k] = a[8 * k]; from[k] = b[24 * k]; } TransDataTo5HD(to, from, {0, 0, 2, 16, 1})",
        TO_5HD,
    ),
    (
        "auto at = c.ReinterpretCast<uint64_t>(); for (int k = 0; k < 16; ++k) {"
        "at.SetValue(k, a.GetPhyAddr() + 32 * k); at.SetValue(16 + k, b[24 * k].GetPhyAddr()); }"
        "TransDataTo5HD<float>(at, at[16], {0, 0, 2, 16, 1})",
        TO_5HD,
    ),
    (
        "Cast(h, b.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 200)",
        "m.cast_from_int4(h, b.view('uint8'), 'NONE', 200)",
    ),
    ("Duplicate(h, half(0.1), 20)", "m.duplicate(h, 0.1, 20)"),
    ("Duplicate(a, -1.0f, bits, 2, 2, 17)", "m.duplicate(a, -1, BITS, 2, (2, 17))"),
    ("Brcb(a, b, 2, {2, 17})", "m.brcb(a, b, 2, (2, 17))"),
    ("BrcbRepeatParams p; p.dstRepStride = 9; Brcb(a, b, 2, p)", "m.brcb(a, b, 2, (1, 9))"),
    ("Add(a, b, c, 64, 2, BinaryRepeatParams())", "m.add(a, b, c, 64, 2, (1, 1, 1, 8, 8, 8))"),
    ("Counted<float>* op = Div; op(a, b, c, 9)", "m.div(a, b, c, 9)"),
    (
        f"Repeated<float>* op = Max<float>; op(a, b, c, 9, 2, {braces(BINARY)})",
        f"m.max(a, b, c, 9, 2, {BINARY})",
    ),
    (
        "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(0, 150);"
        "Abs<float, false>(a, b, MASK_PLACEHOLDER, 1, {1, 1, 8, 9})",
        "m.set_mask_count(); m.set_vector_mask(0, 150); m.abs(a, b, repeat=1, strides=(1,1,8,9))",
    ),
    (
        "set_vector_mask(0, 6); AscendCUtils::SetMask<float, false>(64);"
        "Exp<float, false>(a, b, MASK_PLACEHOLDER_LIST, 1, {})",
        "m.set_vector_mask([6, 0]); m.exp(a, b, repeat=1, strides=(1, 1, 8, 8))",
    ),
    ("DataCopy(a, b, 24)", "m.data_copy(a, b, 24)"),
    ("DataCopy(a, g[5], {3, 2, 1, 4})", "m.data_copy(a, g[5:], (3, 2, 1, 4))"),
    ("DataCopy(out[N], b, {3, 2, 1, 4})", "m.data_copy(out[N:], b, (3, 2, 1, 4))"),
    ("DataCopy(a, b, {3, 2, 1, 4}, DataCopyEnhancedParams())", "m.data_copy(a, b, (3, 2, 1, 4))"),
    (
        "DataCopyParams p; p.blockCount = 2; p.blockLen = 1; p.srcGap = 3; DataCopy(a, b, p)",
        "m.data_copy(a, b, (2, 1, 3, 0))",
    ),
    (
        "DataCopyPad(a, g, {3, 20, 4, 1, 0}, {true, 1, 2, -2.5f})",
        "m.data_copy_pad(a, g, (3, 20, 4, 1), (True, 1, 2, -2.5))",
    ),
    (
        "DataCopyPad(a, g, {3, 20, 4, 1}, {true, 1, 2, 0x3FC00000})",  # the bits of 1.5f
        "m.data_copy_pad(a, g, (3, 20, 4, 1), (True, 1, 2, 1.5))",
    ),
    ("DataCopyPad(out[N], b, {3, 20, 1, 4, 0})", "m.data_copy_pad(out[N:], b, (3, 20, 1, 4))"),
    ("DataCopyPad(out[N], b, {3, 20, 1, 4})", "m.data_copy_pad(out[N:], b, (3, 20, 1, 4))"),
    # These wrap on a device, but nothing uses the value.
    ("Abs(a, b, 64, 1, {1, 1, wide, wide + 3})", "m.abs(a, b, 64, 1, (1, 1, 0, 3))"),
    ("Copy(a, b, 64, 1, {1, 1, wide, 16 * wide})", "m.copy(a, b, 64, 1, (1, 1, 256, 0))"),
    ("Brcb(a, b, 1, {1, wide * wide})", "m.brcb(a, b, 1, (1, 0))"),
    ("DataCopy(a, b, {1, 2, wide * wide, -1})", "m.data_copy(a, b, (1, 2, 0, 65535))"),
    ("DataCopyPad(out[N], b, {1, 20, -32, 0, 0})", "m.data_copy_pad(out[N:], b, (1,20,65504,0))"),
    (
        "SetMaskCount(); Abs(a, b, 150, wide, {})",
        "m.set_mask_count(); m.abs(a, b, mask=150, repeat=256, strides=(1, 1, 8, 8))",
    ),
]
RIGHT_BY_ARCH = {
    "A2A3": [
        (
            "SetVectorMask<float>(9); Adds<float, false>(a, b, 1, 200)",
            "m.set_vector_mask(9); m.adds(a, b, 1, repeat=1, strides=(1, 1, 8, 8))",
        )
    ],
    "A5": [
        ("Adds<float, false>(a, b, 1, 200)", "m.adds(a, b, 1, 200)"),
        ("Copy(a, b, 70)", "m.copy(a, b, 70)"),
        ("Div<float, DEFAULT_DIV_CONFIG>(a, b, c, 9)", "m.div(a, b, c, 9)"),
    ],
}
WRAPPING = [
    ("Sub(a, b, c, 64, wide, {})", "m.sub(a, b, c, 64, 256, (1, 1, 1, 8, 8, 8))"),
    ("Muls(a, b, 2.f, 64, 2, {1, 1, wide, 8})", "m.muls(a, b, 2, 64, 2, (1, 1, 256, 8))"),
    (
        "BinaryRepeatParams p; p.src1BlkStride = wide; Add(a, b, c, 64, 1, p)",
        "m.add(a, b, c, 64, 1, (1, 1, 256, 8, 8, 8))",
    ),
    (
        "SetMaskCount(); Abs(a, b, 65, 1, {1, 1, 8, wide})",
        "m.set_mask_count(); m.abs(a, b, mask=65, repeat=1, strides=(1, 1, 8, 256))",
    ),
    ("Duplicate(a, 0.f, 64, wide + 1, 1, 8)", "m.duplicate(a, 0, 64, 257, (1, 8))"),
    ("Brcb(a, b, wide + 1, {1, 8})", "m.brcb(a, b, 257, (1, 8))"),
    ("WholeReduceSum(a, b, 64, wide, 1, 1, 8)", "m.whole_reduce_sum(a, b, 64, 256, 1, 1, 8)"),
    ("DataCopy(a, g, {2, 1, wide * wide, 0})", "m.data_copy(a, g, (2, 1, 65536, 0))"),
    ("DataCopy(a, g, {1, wide * wide, 0, 0})", "m.data_copy(a, g, (1, 65536, 0, 0))"),
]


def run_cpp(statements, arch="A2A3", strict=True):
    cases = "\n".join(f"{{ Begin({row}); {each}; End(); }}" for row, each in enumerate(statements))
    kernel = ex.load_kernel(KERNEL.format(floats=FLOATS, cases=cases))
    y = ex.Output((len(statements), 2 * FLOATS), "float")
    return kernel.run(X, y, arch=arch, sync="auto", strict=strict)


def run_python(statements, arch="A2A3", strict=True):
    m = ex.Machine(arch, strict=strict)
    g, y = m.gm("x", X), m.gm("y", shape=len(statements) * 2 * FLOATS, dtype="float")
    a, b, c = (m.alloc("UB", name, FLOATS, "float") for name in "abc")
    names = {"m": m, "g": g, "a": a, "b": b, "c": c, "N": FLOATS, "BITS": BITS}
    names |= {"h": a.view("half"), "i": a.view("int32")}
    names |= {"s": a.view("int16"), "u": a.view("uint8"), "w": a.view("uint32")}
    for row, statement in enumerate(statements):
        out = y[2 * FLOATS * row :]
        m.set_mask_norm()
        m.reset_mask()
        for index, tensor in enumerate((a, b, c)):
            m.data_copy(tensor, g[index * FLOATS :], FLOATS)
        m.data_copy(out[FLOATS:], c, FLOATS)
        exec(statement, names | {"out": out})
        m.data_copy(out, a, FLOATS)
    return m.trace, y.numpy().reshape(len(statements), -1)


def differing(statements, got, expected):
    rows = zip(statements, got, expected, strict=True)
    return [statement for statement, a, b in rows if a.tobytes() != b.tobytes()]


@pytest.mark.parametrize("arch", RIGHT_BY_ARCH)
def test_each_overload_gives_the_bytes_of_its_python_form(compiler, arch):
    cpp, python = zip(*RIGHT, *RIGHT_BY_ARCH[arch], strict=True)
    run, (_, expected) = run_cpp(cpp, arch), run_python(python, arch)
    assert differing(cpp, run.outputs["y"], expected) == []
    assert [f.message for f in run.trace.findings if f.severity != "note"] == []
    untouched = np.concatenate([X[:FLOATS], X[2 * FLOATS :]])
    assert len(differing(cpp, expected, [untouched] * len(cpp))) == len(cpp)


def ranges(trace):
    return [f for f in trace.findings if f.code == "range"]


def test_a_value_that_would_wrap_gets_the_finding_of_its_python_form(compiler):
    cpp, python = zip(*WRAPPING, strict=True)
    run = run_cpp([*cpp, "DataCopyPad(out, b, {1, wide * wide + 4, 0, 0})"], strict=False)
    *found, short = ranges(run.trace)
    expected = [ranges(run_python([each], strict=False)[0])[0].message for each in python]
    assert [f.message for f in found] == expected
    assert "blockLen is 65,540" in short.message
    assert "wraps to 4" in short.message
    assert [f.line.number for f in (*found, short)] == list(range(1, len(cpp) + 2))
