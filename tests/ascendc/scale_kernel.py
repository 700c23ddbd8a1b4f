"""A small kernel for the tests of the command, the magic and `compare`: y = x * factor + offset."""

SCALE = """\
#include "kernel_operator.h"
using namespace AscendC;
struct Tile { uint32_t count; };
struct Tiling { Tile tile; float offsets[2]; };

extern "C" __global__ __aicore__ void scale(
    GM_ADDR x, GM_ADDR y, float factor, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Tiling);
    GET_TILING_DATA(data, tiling);
    uint32_t count = data.tile.count, start = GetBlockIdx() * count;
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x + start);
    yGm.SetGlobalBuffer((__gm__ float*)y + start);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 32);
    DataCopy(tile, xGm, count);
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, factor, count);
    Adds(tile, tile, data.offsets[GetBlockIdx()], count);
#ifndef NO_BARRIER
    PipeBarrier<PIPE_ALL>();
#endif
    DataCopy(yGm, tile, count);
}
"""
COPY_OUT_LINE = 23
TILING = {"tile": {"count": 16}, "offsets": [0.5, -1]}

PROGRAM = """\
#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void fill(int count)
{
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 256);
    AscendC::Duplicate(buffer.Get<float>(), 1.0f, count);
}
int main(int argc, char** argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 64;
    if (count < 0) abort();
    if (count) fill<<<1, nullptr, nullptr>>>(count);
    if (count) fill<<<1, nullptr, nullptr>>>(64);
    printf("built for %d\\n", __NPU_ARCH__);
    return argc > 2 ? atoi(argv[2]) : 0;
}
"""
DUPLICATE_LINE = 10


def expected_y(factor):
    """For x = 0, 1, ... 31, with TILING on two cores."""
    return [x * factor + TILING["offsets"][x // 16] for x in range(32)]
