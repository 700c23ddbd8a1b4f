"""A pool that a kernel writes for itself, with EXTERN_IMPL_BUFPOOL."""

import numpy as np

import explorer as ex

SPACED = """
using namespace AscendC;

struct SpacedPool {
    template <typename Queue>
    __aicore__ void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes)
    {
        queue.InitStartBufHandle(GetBufHandle(0), count, bytes);
        for (uint32_t i = 0; i < count; i++) {
            queue.InitBufHandle(this, i, GetBufHandle(0), GetCurAddr(), bytes);
            SetCurAddr(GetCurAddr() + 1024);
        }
    }
    EXTERN_IMPL_BUFPOOL(SpacedPool, TPosition::VECCALC, 4);
};

__global__ __vector__ void spaced(GM_ADDR x, GM_ADDR y, uint32_t poolBytes)
{
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x);
    out.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<> first, last;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> tiles;
    SpacedPool pool;
    pipe.InitBuffer(first, 64);
    pipe.InitBufPool(pool, poolBytes);
    pool.InitBuffer(tiles, 2, 32);
    pool.InitBuffer(last, 1, 32);
    for (int i = 0; i < 24; i += 8) {
        LocalTensor<float> tile = tiles.AllocTensor<float>();
        DataCopy(tile, in[i], 8);
        tiles.EnQue(tile);
        tile = tiles.DeQue<float>();
        DataCopy(out[i], tile, 8);
        tiles.FreeTensor(tile);
    }
}
"""


def test_each_buffer_is_where_the_pool_puts_it_and_must_fit_in_the_pool():
    kernel, x = ex.load_kernel(SPACED), np.arange(24, dtype="float32")
    run = kernel.run(x, ex.Output(24, "float"), 2080)
    assert np.array_equal(run.outputs["y"], x)
    addresses = [run.trace.tensor(name).address for name in ("tiles.0", "tiles.1", "last")]
    assert addresses == [64, 64 + 1024, 64 + 2048]
    short = kernel.run(x, ex.Output(24, "float"), 2048, strict=False)
    assert [finding.code for finding in short.findings] == ["capacity"]
