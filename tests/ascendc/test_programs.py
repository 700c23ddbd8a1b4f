"""Programs with their own main(): launches, acl, and the cores of a launch."""

import pytest

import explorer as ex
from tests.ascendc.scenarios import calls, verdicts

pytestmark = pytest.mark.usefixtures("compiler")

PROGRAM = r"""
#include <cstring>
#include "acl/acl.h"
#include "tiling/platform/platform_ascendc.h"
using namespace AscendC;

__BLOCK_LOCAL__ int own = 100;

namespace ops {
struct Step { int by; };
template <typename T, int N>
__global__ __vector__ void shift(GM_ADDR from, __gm__ T* to, Step step, int /* unnamed */)
{
    GlobalTensor<T> source, target;
    source.SetGlobalBuffer((__gm__ T*)from + block_idx * N);
    target.SetGlobalBuffer(to + GetBlockIdx() * N);
    LocalTensor<T> tile(TPosition::VECIN, 0, N);
    DataCopy(tile, source, N);
    PipeBarrier<PIPE_ALL>();
    Adds(tile, tile, T(step.by++), N);
    PipeBarrier<PIPE_ALL>();
    DataCopy(target, tile, N);  // stored
}
}

__global__ __vector__ void rotate(__gm__ int* slots, int idle)
{
    GlobalTensor<int> all;
    all.SetGlobalBuffer(slots);
    if (GetBlockIdx() == idle) return;
    own += GetBlockIdx();
    all.SetValue(16 * GetBlockIdx(), own);
    DataCacheCleanAndInvalid<int, CacheLine::ENTIRE_DATA_CACHE>(all);
    SyncAll();  // barrier
    printf("%d:%d ", own, all.GetValue((GetBlockIdx() + 1) % GetBlockNum() * 16));
}

inline const char* Kind()
{
#ifdef __DAV_CUBE__
    return "cube";
#else
    return "vector";
#endif
}

__global__ __mix__(1, 2) void mixed()
{
    LocalTensor<float> tile(TPosition::VECIN, 0, 8);
    Duplicate(tile, 0.0f, 8);
    if ASCEND_IS_AIC { printf("(%s)", Kind()); }
    printf("%s%d/%d/%d/%d ", Kind(), GetBlockIdx(), block_idx, GetSubBlockIdx(), GetBlockNum());
}

__global__ __aicore__ void stated_inside()
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    LocalTensor<float> tile(TPosition::VECIN, 0, 8);
    Duplicate(tile, 0.0f, 8);  // wrong unit
    printf("%s", Kind());
}

int main(int, char** argv)
{
    auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
    int host[32], evaluated = 0;
    for (int n = 0; n < 32; ++n) host[n] = n;
    aclrtStream stream;
    uint8_t* a; int* b;
    aclInit(nullptr); aclrtSetDevice(0); aclrtCreateStream(&stream);
    aclrtMalloc((void**)&a, 128, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&b, 128, ACL_MEM_MALLOC_HUGE_FIRST);
    if (!is("unset")) aclrtMemcpy(a, 128, host, 128, ACL_MEMCPY_HOST_TO_DEVICE);
    if (is("twice") || is("unset")) {
        ops::shift<int, 8><<<4, nullptr, stream>>>(a, b, {10}, ++evaluated);
    }
    if (is("twice")) {
        aclrtMemset(b, 128, 0, 4);
        ops::shift<int, 16>
            <<<2,  // ">>>(" in a comment
               nullptr, stream>>>((uint8_t*)b,
                                  (int*)a, ops::Step{100}, ++evaluated);
        aclrtSynchronizeStream(stream);
        aclrtMemcpy(host, 128, a, 128, ACL_MEMCPY_DEVICE_TO_HOST);
        printf("%d %d %d, %d, line %d, <<<1>>>(", host[0], host[1], host[31], evaluated, __LINE__);
    }
    if (is("rotate") || is("deadlock")) {
        int* lines;
        aclrtMalloc((void**)&lines, 3 * 64, ACL_MEM_MALLOC_HUGE_FIRST);
        rotate<<<3, nullptr, stream>>>(lines, is("deadlock") ? 1 : -1);
    }
    if (is("mixed")) mixed<<<2, nullptr, stream>>>();
    if (is("inside")) stated_inside<<<1, nullptr, stream>>>();
    if (is("no blocks")) rotate<<<0, nullptr, stream>>>(b, 0);  // here
    if (is("overrun")) aclrtMemcpy(b + 1, 128, host, 128, ACL_MEMCPY_HOST_TO_DEVICE);  // here
    if (is("called")) mixed();  // here
    if (is("peek")) return b[0];  // here
    if (is("host call")) PipeBarrier<PIPE_V>();  // here
    if (is("freed twice")) aclrtFree(a), aclrtFree(a);  // here
    if (is("chip")) {
        uint64_t bytes;
        auto chip = platform_ascendc::PlatformAscendCManager::GetInstance();
        chip->GetCoreMemSize(platform_ascendc::CoreMemType::L0_C, bytes);
        printf("%d %d %d %d %s", __NPU_ARCH__, __CCE_AICORE__, chip->GetCoreNumAiv(), bytes, WORD);
        fputs("complaint", stderr);
        fclose(fopen("made here", "w"));
        return 7;
    }
    return aclrtFree(b);
}
"""


def run(scenario, **options):
    return ex.run_program(
        PROGRAM, defines={"WORD": '"two words"'}, args=[scenario], strict=False, **options
    )


def test_each_launch_has_a_trace_and_gm_outlives_it():
    result = run("twice")
    line = PROGRAM[: PROGRAM.index("__LINE__")].count("\n") + 1
    assert result.stdout == f"100 111 141, 2, line {line}, <<<1>>>("
    assert (result.returncode, verdicts(result)) == (0, [])
    assert [trace.cores for trace in result.traces] == [4, 2]
    assert result.trace is result.traces[-1]
    assert "the last of 2 launches" in repr(ex.estimate(result))
    assert result.traces[0].tensor("to").numpy().tolist() == list(range(10, 42))


def test_device_memory_that_the_host_never_wrote_holds_no_value():
    assert verdicts(run("unset")) == [("warning", "uninitialized", "stored")]


def test_cores_are_suspended_at_a_barrier_and_keep_their_own_globals():
    result = run("rotate")
    assert (result.stdout, verdicts(result)) == ("100:101 101:102 102:100 ", [])


def test_a_barrier_that_a_core_skips_is_a_deadlock():
    assert verdicts(run("deadlock")) == [("error", "deadlock", "barrier")]


def test_a_mixed_kernel_is_built_for_each_kind_of_core():
    result = run("mixed")
    vector = "".join(f"vector{n}/{n // 2}/{n % 2}/2 " for n in range(4))
    assert result.stdout == f"(cube)cube0/0/0/2 (cube)cube1/1/0/2 {vector}"
    assert [each.core for each in result.trace.instructions] == [0, 1, 2, 3]
    assert not result.findings


def test_a_call_for_the_other_kind_of_core_is_not_passed_over_in_silence():
    result = run("inside")
    assert (result.stdout, calls(result)) == ("cube", [])
    assert verdicts(result) == [("warning", "unsupported", "wrong unit")]


@pytest.mark.parametrize(
    ("scenario", "code", "words"),
    [
        ("no blocks", "range", "on 0 blocks"),
        ("overrun", "bounds", "128 bytes at byte 4 of an allocation of 128"),
        ("called", "unsupported", "called like a function"),
        ("peek", "bounds", "Host code reads or writes device memory"),
        ("host call", "unsupported", "only a kernel can"),
        ("freed twice", "bounds", "freed already"),
    ],
)
def test_a_fault_of_the_host_is_found_at_its_line(scenario, code, words):
    result = run(scenario)
    assert verdicts(result) == [("error", code, "here")]
    assert words in result.findings[0].message


def test_a_program_has_its_architecture_its_folder_and_its_streams(tmp_path):
    result = run("chip", cwd=tmp_path)
    assert result.stdout == "2201 220 48 131072 two words"
    assert (result.returncode, result.stderr, result.traces) == (7, "complaint", [])
    assert not result.trace.instructions
    assert [each.name for each in tmp_path.iterdir()] == ["made here"]
    assert run("chip", cwd=tmp_path, arch="A5").stdout == "3510 310 64 262144 two words"
