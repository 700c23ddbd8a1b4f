"""What Python gives a kernel: arrays, numbers, structs, tiling data, keys and a workspace."""

import pickle
import struct

import numpy as np
import pytest

import explorer as ex

pytestmark = pytest.mark.usefixtures("compiler")

HOST_HEADER = """
#include "register/tilingdata_base.h"
namespace optiling {
constexpr uint16_t HALF = 2;
const int32_t MOST = HALF * 2;  // 最多
BEGIN_TILING_DATA_DEF(Inner)
  TILING_DATA_FIELD_DEF(uint8_t, flag);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)
BEGIN_TILING_DATA_DEF(Generated)
  TILING_DATA_FIELD_DEF(uint16_t, totalLength);
  // TILING_DATA_FIELD_DEF(uint64_t, retired);
  TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
  TILING_DATA_FIELD_DEF_ARR(int32_t, MOST, perCore);
  TILING_DATA_FIELD_DEF(float, eps);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, Generated)
}
"""
SOURCE = r"""
using namespace AscendC;
constexpr int MOST = 99;
struct Base { int64_t rows; };
struct Derived : Base { enum class Mode : uint8_t { A, B } mode; bool on; half scale; };
struct Reversed { float b; int32_t a; };
struct InOrder { int32_t a; float b; };
struct Plain { uint32_t width; uint32_t height; };

extern "C" __global__ __aicore__ void tiled(GM_ADDR workspace, GM_ADDR tiling)
{
    if (TILING_KEY_IS(1)) {
        GET_TILING_DATA(t, tiling);
        printf("%d %d %d %d %g %d", t.totalLength, t.inner.flag, t.perCore[1],
               t.perCore[3], t.eps, sizeof(t));
    } else if (TILING_KEY_IS(2)) {
        GET_TILING_DATA_WITH_STRUCT(Base, base, tiling);
        GET_TILING_DATA_WITH_STRUCT(Derived, t, tiling);
        printf("%d %d %d %d %g", base.rows, t.rows, t.mode, t.on, t.scale);
    } else if (TILING_KEY_IS(3)) {
        GET_TILING_DATA_WITH_STRUCT(Reversed, t, tiling);
        GET_TILING_DATA_MEMBER(InOrder, b, b, tiling);
        printf("%d %g %g", t.a, t.b, b);
    } else if (TILING_KEY_IS(4)) {
        auto t = reinterpret_cast<__gm__ Plain*>(tiling);
        printf("%d %d", t->width, t->height);
    } else if (TILING_KEY_IS(10000000000000000005UL)) {
        printf("%d", GetUserWorkspace(workspace) - GetSysWorkSpacePtr());
    }
}
"""
BY_VALUE = r"""
struct Shape { int32_t rows; float scale; };
template <typename T> struct Op {
    __aicore__ void Init(GM_ADDR tiling) { GET_TILING_DATA(t, tiling); printf(" %d", t.rows); }
};
namespace inner {
template <typename T, int N>
__global__ __aicore__ void passed(__gm__ float* x, const Shape shape, uint8_t n,
                                  half h, bool on, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Shape);
    printf("%d %d %g %d %g %d", !x, shape.rows, shape.scale, n, h, on);
    printf(" %d %d %d", sizeof(T) * N, sizeof(DTYPE_X), ORIG_DTYPE_X == DT_BF16);
    Op<T>().Init(tiling);
}
}
__global__ __aicore__ void other() {}
int main() { return puts("never"); }
"""
FIELDS = {"totalLength": 7, "inner": {"flag": True}, "perCore": [5, 6], "eps": 0.5}
SHAPE = {"rows": 3, "scale": 0.25}


def tiled(tiling, key, workspace=None):
    return ex.load_kernel(SOURCE, tiling_header=HOST_HEADER).run(workspace, tiling, tiling_key=key)


def passed():
    return ex.load_kernel(BY_VALUE, "inner::passed<half, 4>", {"DTYPE_X": "bfloat16"})


@pytest.mark.parametrize(
    ("key", "tiling", "printed"),
    [
        (1, FIELDS, "7 1 6 0 0.5 40"),
        (1, struct.pack("<H6xB7x4if", 7, 1, 5, 6, 0, 9, 0.5), "7 1 6 9 0.5 40"),
        (2, {"rows": -2, "MODE": 1, "on": False, " scale": 1.5}, "-2 -2 1 0 1.5"),
        (3, {"a": 1, "b": 2.5}, "1 2.5 2.5"),
        (4, {"height": 2, "width": 3}, "3 2"),
        (4, np.array([8, 9], "uint32"), "8 9"),
    ],
)
def test_each_style_of_tiling_data(key, tiling, printed):
    run = tiled(tiling, key)
    assert (run.stdout, list(run.findings)) == (printed, [])


@pytest.mark.parametrize(("nbytes", "skipped"), [(1024, 0), (2**24 + 1024, 2**24)])
def test_the_system_keeps_the_start_of_a_workspace_that_has_room(nbytes, skipped):
    assert tiled(None, 10**19 + 5, ex.Output(nbytes, "uint8")).stdout == str(skipped)


@pytest.mark.parametrize(
    ("tiling", "words"),
    [
        (FIELDS | {"totalLenght": 1}, "Did you mean 'totalLength'.*inner, perCore, eps"),
        (FIELDS | {"total_length": 1}, "Generated.totalLength is given twice"),
        ({"totalLength": 1, "eps": 1}, "lacks a value for inner, perCore. Its fields are"),
        (FIELDS | {"inner": {}}, "Generated.inner lacks a value for flag"),
        (FIELDS | {"inner": 1}, "Generated.inner must be a dict of flag"),
        (FIELDS | {"perCore": [0] * 5}, "perCore has room for 4"),
        (FIELDS | {"totalLength": 70000}, "Generated.totalLength"),
        (FIELDS | {"totalLength": 1.5}, "Generated.totalLength"),
        (bytes(8), "tiling has 8 bytes, but Generated takes 40"),
        (None, "null.*Pass the fields of Generated"),
    ],
)
def test_wrong_tiling_data_is_named(tiling, words):
    with pytest.raises(ex.ExplorerError, match=words):
        tiled(tiling, 1)


def test_the_structs_may_be_in_several_headers():
    inner, mark, outer = HOST_HEADER.partition("BEGIN_TILING_DATA_DEF(Generated)")
    kernel = ex.load_kernel(SOURCE, tiling_header=[inner, mark + outer])
    assert kernel.run(None, FIELDS, tiling_key=1).stdout == "7 1 6 0 0.5 40"


def test_a_key_with_no_branch_is_named_with_those_that_have_one():
    with pytest.raises(ex.ExplorerError, match=r"tiling_key=9\. It tests 1, 2, 3, 4, 1000"):
        tiled(FIELDS, 9)


def test_values_and_structs_reach_a_template_kernel():
    kernel = pickle.loads(pickle.dumps(passed()))
    run = kernel.run(None, SHAPE, 255, 1.5, True, SHAPE | {"rows": 4})
    assert run.stdout == "1 3 0.25 255 1.5 1 8 2 1 4"
    assert [each[:3] for each in kernel.parameters[:4]] == [
        ("x", "pointer", "float*"),
        ("shape", "struct", "Shape"),
        ("n", "number", "uint8_t"),
        ("h", "number", "half"),
    ]
    with pytest.raises(KeyError, match="wrote no argument"):
        run.outputs["x"]


@pytest.mark.parametrize(
    ("index", "value", "words"),
    [
        (0, [1.0], r"x \(float\*\) takes a NumPy array.*not list"),
        (0, 3, "takes a NumPy array.*not int"),
        (0, np.zeros(8), "its array is of float64"),
        (1, 3, "takes a dict of rows, scale"),
        (1, bytes(4), "has 4 bytes, but Shape takes 8"),
        (1, {"rows": 1, "scael": 2}, "Did you mean 'scale'"),
        (2, 256, "n"),
        (2, np.zeros(2), "takes a number"),
    ],
)
def test_a_wrong_argument_is_named(index, value, words):
    arguments = [None, SHAPE, 1, 1, 1, SHAPE]
    arguments[index] = value
    with pytest.raises(ex.ExplorerError, match=words):
        passed().run(*arguments)


def test_wrong_options_are_named():
    with pytest.raises(ex.ExplorerError, match=r"6 arguments \(x, shape, n, h, on, tiling\)"):
        passed().run(None)
    for option in ({"cores": 0}, {"timeout": -1}, {"sync": "x"}, {"tiling_key": "a"}):
        with pytest.raises(ex.ExplorerError, match=next(iter(option))):
            passed().run(None, SHAPE, 1, 1, 1, SHAPE, **option)
    with pytest.raises(ex.ExplorerError, match="GM would hold"):
        ex.Output((2**20, 2**20), "half")


CLEANS_ITS_INPUT = """
__global__ __aicore__ void first(GM_ADDR x, GM_ADDR y)
{
    AscendC::GlobalTensor<DTYPE_X> xGm;
    AscendC::GlobalTensor<int32_t> yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    yGm.SetGlobalBuffer((__gm__ int32_t*)y);
    AscendC::DataCacheCleanAndInvalid<DTYPE_X, AscendC::CacheLine::SINGLE_CACHE_LINE>(xGm);
    yGm.SetValue(0, sizeof(DTYPE_X));
}
"""


def test_an_input_whose_cache_line_is_dropped_is_no_output():
    """The type is one whose name in NumPy is not that in C++."""
    kernel = ex.load_kernel(CLEANS_ITS_INPUT, defines={"DTYPE_X": "float8_e4m3fn"})
    run = kernel.run(np.zeros(64, np.uint8), ex.Output(1, "int32"))
    assert {name: each.tolist() for name, each in run.outputs.items()} == {"y": [1]}
