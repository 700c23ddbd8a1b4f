// The same calls, in the same order, as quantize_rows in kernels.py.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __vector__ void quantize_rows(GM_ADDR x, GM_ADDR y, int32_t rows, int32_t width)
{
    GlobalTensor<bfloat16_t> source;
    GlobalTensor<int8_t> result;
    source.SetGlobalBuffer(reinterpret_cast<__gm__ bfloat16_t*>(x));
    result.SetGlobalBuffer(reinterpret_cast<__gm__ int8_t*>(y));

    TPipe pipe;
    TQue<TPosition::VECIN, 2> loads;
    TQue<TPosition::VECOUT, 2> stores;
    TBuf<TPosition::VECCALC> wideBuffer, workBuffer, blocksBuffer;
    pipe.InitBuffer(loads, 2, width * sizeof(bfloat16_t));
    pipe.InitBuffer(stores, 2, width * sizeof(int8_t));
    pipe.InitBuffer(wideBuffer, width * sizeof(float));
    pipe.InitBuffer(workBuffer, width * sizeof(float));
    pipe.InitBuffer(blocksBuffer, 64 * sizeof(float));
    LocalTensor<float> wide = wideBuffer.Get<float>();
    LocalTensor<float> work = workBuffer.Get<float>();
    LocalTensor<float> blocks = blocksBuffer.Get<float>();

    for (int64_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
        LocalTensor<bfloat16_t> loaded = loads.AllocTensor<bfloat16_t>();
        DataCopy(loaded, source[row * width], width);
        loads.EnQue(loaded);
        loaded = loads.DeQue<bfloat16_t>();
        Cast(wide, loaded, RoundMode::CAST_NONE, width);
        loads.FreeTensor(loaded);
        Abs(work, wide, width);
        Max(work, work[64], work, 64, width / 64 - 1, {1, 1, 1, 0, 8, 0});
        WholeReduceMax(work, work, 64, 1, 1, 1, 8);
        Muls(work, work, 1.0f / 127, 8);
        Brcb(blocks, work, 1, {1, 8});
        Div(wide, wide, blocks, 64, width / 64, {1, 1, 0, 8, 8, 0});
        Cast(work.ReinterpretCast<int16_t>(), wide, RoundMode::CAST_RINT, width);
        Cast(wide.ReinterpretCast<half>(), work.ReinterpretCast<int16_t>(), RoundMode::CAST_RINT, width);
        LocalTensor<int8_t> quantized = stores.AllocTensor<int8_t>();
        Cast(quantized, wide.ReinterpretCast<half>(), RoundMode::CAST_TRUNC, width);
        stores.EnQue(quantized);
        quantized = stores.DeQue<int8_t>();
        DataCopy(result[row * width], quantized, width);
        stores.FreeTensor(quantized);
    }
}
