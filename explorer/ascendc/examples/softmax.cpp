// Softmax along rows of 64 floats. Up to 255 rows make one tile.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t COLUMNS = 64;  // one repeat of floats

class RowSoftmax {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, uint32_t rowCount)
    {
        rows = rowCount;
        xGm.SetGlobalBuffer((__gm__ float*)x, rows * COLUMNS);
        yGm.SetGlobalBuffer((__gm__ float*)y, rows * COLUMNS);
        // Brcb reads 8 values a repeat, so round the room up to 8.
        uint32_t paddedRows = (rows + 7) / 8 * 8;
        pipe.InitBuffer(inQueue, 1, rows * COLUMNS * sizeof(float));
        pipe.InitBuffer(outQueue, 1, rows * COLUMNS * sizeof(float));
        pipe.InitBuffer(perRowBuf, paddedRows * sizeof(float));
        pipe.InitBuffer(blocksBuf, paddedRows * 32);
    }

    __aicore__ inline void Process()
    {
        CopyIn();
        Compute();
        CopyOut();
    }

private:
    __aicore__ inline void CopyIn()
    {
        LocalTensor<float> tile = inQueue.AllocTensor<float>();
        DataCopy(tile, xGm, rows * COLUMNS);
        inQueue.EnQue(tile);
    }

    __aicore__ inline void Compute()
    {
        LocalTensor<float> tile = inQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        LocalTensor<float> perRow = perRowBuf.Get<float>();
        LocalTensor<float> blocks = blocksBuf.Get<float>();
        uint8_t brcbRepeats = (rows + 7) / 8;
        // A block stride of 0 spreads a row's block along the row.
        BinaryRepeatParams byRow(1, 1, 0, 8, 8, 1);

        // Subtract each row's largest, so that Exp cannot overflow.
        WholeReduceMax(perRow, tile, COLUMNS, rows, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
        Brcb(blocks, perRow, brcbRepeats, {1, 8});
        Sub(out, tile, blocks, COLUMNS, rows, byRow);
        Exp(out, out, rows * COLUMNS);
        WholeReduceSum(perRow, out, COLUMNS, rows, 1, 1, 8);
        Brcb(blocks, perRow, brcbRepeats, {1, 8});
        Div(out, out, blocks, COLUMNS, rows, byRow);

        outQueue.EnQue(out);
        inQueue.FreeTensor(tile);
    }

    __aicore__ inline void CopyOut()
    {
        LocalTensor<float> out = outQueue.DeQue<float>();
        DataCopy(yGm, out, rows * COLUMNS);
        outQueue.FreeTensor(out);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    TBuf<TPosition::VECCALC> perRowBuf, blocksBuf;
    GlobalTensor<float> xGm, yGm;
    uint32_t rows;
};

extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, uint32_t rows)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    RowSoftmax op;
    op.Init(x, y, rows);
    op.Process();
}
