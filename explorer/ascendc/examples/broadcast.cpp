// Broadcast a column to rows of 64 floats: y[row, :] = x[row].
// Cores take turns at tiles of 8 rows: rows must be a multiple of 8.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE_ROWS = 8;  // one repeat of Brcb
constexpr uint32_t COLUMNS = 64;   // one repeat of Copy

// Order<HardEvent::A_B>() makes pipe B wait for pipe A's earlier work.
template <HardEvent EVENT>
__aicore__ inline void Order()
{
    event_t id = static_cast<event_t>(GetTPipePtr()->FetchEventID(EVENT));
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}

extern "C" __global__ __aicore__ void broadcast_column(GM_ADDR x, GM_ADDR y, uint32_t rows)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x, rows);
    yGm.SetGlobalBuffer((__gm__ float*)y, rows * COLUMNS);

    TPipe pipe;
    TBuf<TPosition::VECCALC> columnBuf, blocksBuf, tileBuf;
    pipe.InitBuffer(columnBuf, TILE_ROWS * sizeof(float));
    pipe.InitBuffer(blocksBuf, TILE_ROWS * 32);
    pipe.InitBuffer(tileBuf, TILE_ROWS * COLUMNS * sizeof(float));
    LocalTensor<float> column = columnBuf.Get<float>();
    LocalTensor<float> blocks = blocksBuf.Get<float>();
    LocalTensor<float> tile = tileBuf.Get<float>();

    // Tiles reuse the buffers, so a write also waits for the last read.
    uint32_t step = GetBlockNum() * TILE_ROWS;
    for (uint32_t row = GetBlockIdx() * TILE_ROWS; row < rows; row += step) {
        DataCopy(column, xGm[row], TILE_ROWS);
        Order<HardEvent::MTE2_V>();
        Brcb(blocks, column, 1, {1, 8});
        Order<HardEvent::V_MTE2>();
        // A source block stride of 0 reads a row's block 8 times.
        Copy(tile, blocks, COLUMNS, TILE_ROWS, {1, 0, 8, 1});
        Order<HardEvent::V_MTE3>();
        DataCopy(yGm[row * COLUMNS], tile, TILE_ROWS * COLUMNS);
        Order<HardEvent::MTE3_V>();
    }
}
