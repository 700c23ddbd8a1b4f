// Quantize rows of 64 floats to int8. A row's scale is max|x| / 127.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t COLUMNS = 64;  // one repeat of floats

struct QuantizeTiling {
    uint32_t rows;   // up to 248, which make one tile
    float minScale;  // without it, a row of zeros would divide 0 by 0
};

extern "C" __global__ __aicore__ void quantize_rows(
    GM_ADDR x, GM_ADDR q, GM_ADDR scales, QuantizeTiling tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    uint32_t rows = tiling.rows;
    uint32_t count = rows * COLUMNS;
    uint32_t brcbRepeats = (rows + 7) / 8;
    GlobalTensor<float> xGm, scalesGm;
    GlobalTensor<int8_t> qGm;
    xGm.SetGlobalBuffer((__gm__ float*)x, count);
    qGm.SetGlobalBuffer((__gm__ int8_t*)q, count);
    scalesGm.SetGlobalBuffer((__gm__ float*)scales, rows);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue, scaleQueue;
    TBuf<TPosition::VECCALC> workBuf, blocksBuf;
    pipe.InitBuffer(inQueue, 1, count * sizeof(float));
    pipe.InitBuffer(outQueue, 1, count * sizeof(int8_t));
    pipe.InitBuffer(scaleQueue, 1, brcbRepeats * 8 * sizeof(float));
    pipe.InitBuffer(workBuf, count * sizeof(float));
    pipe.InitBuffer(blocksBuf, brcbRepeats * 8 * 32);

    LocalTensor<float> tile = inQueue.AllocTensor<float>();
    DataCopy(tile, xGm, count);
    inQueue.EnQue(tile);

    tile = inQueue.DeQue<float>();
    LocalTensor<int8_t> out = outQueue.AllocTensor<int8_t>();
    LocalTensor<float> scale = scaleQueue.AllocTensor<float>();
    LocalTensor<float> work = workBuf.Get<float>();
    LocalTensor<float> blocks = blocksBuf.Get<float>();

    // The scale of each row.
    Abs(work, tile, count);
    WholeReduceMax(scale, work, COLUMNS, rows, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    Muls(scale, scale, 1.0f / 127, rows);
    Maxs(scale, scale, tiling.minScale, rows);

    // A block stride of 0 spreads a row's block along the row.
    Brcb(blocks, scale, brcbRepeats, {1, 8});
    Div(work, tile, blocks, COLUMNS, rows, {1, 1, 0, 8, 8, 1});

    // No Cast goes from float to int8. Of these three, the first rounds.
    LocalTensor<int16_t> whole = tile.ReinterpretCast<int16_t>();
    LocalTensor<half> narrow = work.ReinterpretCast<half>();
    Cast(whole, work, RoundMode::CAST_RINT, count);
    Cast(narrow, whole, RoundMode::CAST_RINT, count);
    Cast(out, narrow, RoundMode::CAST_TRUNC, count);

    outQueue.EnQue(out);
    scaleQueue.EnQue(scale);
    inQueue.FreeTensor(tile);

    out = outQueue.DeQue<int8_t>();
    DataCopy(qGm, out, count);
    outQueue.FreeTensor(out);
    scale = scaleQueue.DeQue<float>();
    DataCopyPad(scalesGm, scale, DataCopyExtParams(1, rows * sizeof(float), 0, 0, 0));
    scaleQueue.FreeTensor(scale);
}
