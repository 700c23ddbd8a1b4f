"""The small floats and scalar helpers of the headers, against NumPy and the manual's examples."""

import os
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import explorer as ex

INCLUDE = Path(ex.__file__).parent / "ascendc/include"
TYPES = {
    "half": np.float16,
    "bfloat16_t": ml_dtypes.bfloat16,
    "fp8_e5m2_t": ml_dtypes.float8_e5m2,
    "fp8_e4m3fn_t": ml_dtypes.float8_e4m3fn,
}

# It rounds each float of its input to the chosen type, and writes that and its value.
CONVERTER = """
#include <cstdio>
#include <cstring>
#include "explorer/dialect.h"

static_assert(std::is_trivial_v<half> && sizeof(half) == 2 && sizeof(bfloat16_t) == 2);
static_assert(half(1 + 0x1p-11 + 0x1p-40) == 1 + 0x1p-10, "a double is rounded once");
static_assert(bfloat16_t((1LL << 60) + (1LL << 52) + 1) == 0x1.02p60, "and so is an integer");
static_assert(half(-2049) == -2048 && half(70000).bits == 0x7C00 && half(true) == 1);
static_assert(std::is_same_v<decltype(half(1) * half(2)), half> && half(2048) + half(1) == 2048);
static_assert(int4b_t(-3) == -3 && int4b_t(9) == -7);
static_assert(min(3, 2.5) == 2.5 && max(half(1), half(2)) == 2 && abs(-1.5f) == 1.5f);

template <typename T>
void Convert()
{
    for (float number; fread(&number, sizeof(number), 1, stdin);) {
        const T rounded = number;
        const float both[] = {float(rounded.bits), rounded};
        fwrite(both, sizeof(both), 1, stdout);
    }
}

int main(int, char** arguments)
{
""" + "".join(f'    if (!strcmp(arguments[1], "{name}")) Convert<{name}>();\n' for name in TYPES)


def hard_cases(dtype):
    """Every value of the type, each tie between two of them, and the floats next to the ties."""
    size = np.dtype(dtype).itemsize
    every = np.arange(256**size).astype(f"u{size}").view(dtype).astype("float32")
    finite = np.unique(every[np.isfinite(every)]).astype("float64")
    finite = np.append(finite, 2 * finite[-1] - finite[-2])
    ties = ((finite[:-1] + finite[1:]) / 2).astype("float32")
    extremes = np.array([1e-45, 3.4e38, np.inf, -np.inf], "float32")
    near = [np.nextafter(ties, np.float32(limit)) for limit in (-np.inf, np.inf)]
    return np.concatenate([every, ties, *near, extremes])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_small_floats_round_as_numpy_does(compiler, tmp_path):
    (tmp_path / "convert.cpp").write_text(CONVERTER + "}")
    build = [os.environ["CXX"], "-std=c++20", f"-I{INCLUDE}", "convert.cpp", "-o", "convert"]
    subprocess.run(build, cwd=tmp_path, check=True)
    for name, dtype in TYPES.items():
        numbers = hard_cases(dtype)
        output = subprocess.check_output([tmp_path / "convert", name], input=numbers.tobytes())
        bits, values = np.frombuffer(output, "float32").reshape(-1, 2).T
        expected = numbers.astype(dtype)
        np.testing.assert_array_equal(values, expected.astype("float32"), name)
        is_number = ~np.isnan(values)
        assert np.array_equal(bits[is_number], expected.view(f"u{expected.itemsize}")[is_number])


HELPERS = {
    "CeilDivision(17, 8)": 3,
    "CeilDivision(17, 0)": 0,
    "AscendC::AlignUp(17, 8)": 24,
    "AlignUp(17, 8)": -1,  # the kernel's own, which is the better match
    "Ceil(16, 8)": 2,
    "GetBitCount<0>(0xFF)": 56,
    "ScalarGetCountOfValue<1>(0xFF)": 8,
    "GetSFFValue<1>(0x1000000000000100)": 8,
    "GetSFFValue<1>(0)": -1,
    "CountLeadingZero(0x0100000000000020)": 7,
    "clz(0)": 64,
    "CountBitsCntSameAsSignBit(0x0100000000000020)": 6,
    "CountBitsCntSameAsSignBit(-1)": -1,
    "ToFloat(ToBfloat16(257.0f))": 256,
    "ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(2.5f)": 3,
    "ScalarCast<float, int32_t, RoundMode::CAST_RINT>(2.5f)": 2,
    "ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(-2.5f)": -3,
    "Cast<float, half, RoundMode::CAST_ODD>(2048.5f)": 2050,
    "GetScalarBitcodeValue(half(1))": 0x3C00,
    "GetSortLen<half>(32)": 128,
    "NumericLimits<half>::Lowest()": -65504,
    "NumericLimits<half>::Min()": 2**-14,
    "NumericLimits<fp8_e4m3fn_t>::Max()": 448,
    "NumericLimits<bfloat16_t>::NegativeInfinity()": -np.inf,
    "NumericLimits<int8_t>::Min()": -128,
    "sqrt(6.25f)": 2.5,
    "Std::get<1>(Std::make_tuple(1, 2.5, 3))": 2.5,
    "SupportType<half, float, half>() + IsSameType<half, uint16_t>::value": 1,
}


def test_scalar_helpers_compute(compiler):
    lines = "".join(f"out.SetValue({i}, {call});\n" for i, call in enumerate(HELPERS))
    kernel = ex.load_kernel(f"""
        using namespace AscendC;
        template <typename T> __aicore__ T AlignUp(T, T) {{ return -1; }}
        __global__ __vector__ void helpers(GM_ADDR y)
        {{
            GlobalTensor<float> out;
            out.SetGlobalBuffer((__gm__ float*)y);
            {lines}
        }}""")
    y = kernel.run(ex.Output(len(HELPERS), "float")).outputs["y"]
    assert dict(zip(HELPERS, y.tolist(), strict=True)) == HELPERS
