// Each of the 16 floats of x fills one block: a row of 8 in y.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t COUNT = 16;
constexpr uint32_t PER_BLOCK = 32 / sizeof(float);

extern "C" __global__ __aicore__ void fill_blocks(GM_ADDR x, GM_ADDR y)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x, COUNT);
    yGm.SetGlobalBuffer((__gm__ float*)y, COUNT * PER_BLOCK);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 1, COUNT * sizeof(float));
    pipe.InitBuffer(outQueue, 1, COUNT * PER_BLOCK * sizeof(float));

    LocalTensor<float> src = inQueue.AllocTensor<float>();
    DataCopy(src, xGm, COUNT);
    inQueue.EnQue(src);

    src = inQueue.DeQue<float>();
    LocalTensor<float> dst = outQueue.AllocTensor<float>();
    // One repeat takes 8 values. Both strides count blocks.
    Brcb(dst, src, COUNT / 8, {1, 8});
    outQueue.EnQue(dst);
    inQueue.FreeTensor(src);

    dst = outQueue.DeQue<float>();
    DataCopy(yGm, dst, COUNT * PER_BLOCK);
    outQueue.FreeTensor(dst);
}
