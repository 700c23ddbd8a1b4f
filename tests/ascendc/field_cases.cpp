// Bugs from public reports, reduced. docs/findings.md credits the reports.
// Each runs broken or repaired. "<- name" marks the line that its diagnosis must point to.
#include "kernel_operator.h"
using namespace AscendC;

template <HardEvent EVENT>
__aicore__ inline void Order()
{
    SetFlag<EVENT>(EVENT_ID0);
    WaitFlag<EVENT>(EVENT_ID0);
}

class Cases {
public:
    __aicore__ inline Cases(GM_ADDR x, GM_ADDR y, bool isRepaired) : input(x), output(y), repaired(isRepaired) {}

    __aicore__ inline void BrcbCoversItsSource()
    {
        LocalTensor<float> shared = ub.Alloc<float>(64);
        LocalTensor<float> blocks = ub.Alloc<float>(64);
        Load(shared, 64);
        Brcb(repaired ? blocks : shared, shared[48], 1, {1, 8});  // <- brcb_covers_its_source
        Store(shared[48], 8);
    }

    __aicore__ inline void RowsPassedAsRepeats()
    {
        LocalTensor<float> src = ub.Alloc<float>(16);
        LocalTensor<float> dst = ub.Alloc<float>(128);
        Load(src, 16);
        uint32_t rows = 12;
        Brcb(dst, src, repaired ? (rows + 7) / 8 : rows, {1, 8});  // <- rows_passed_as_repeats
        if (repaired) {
            Store(dst, 128);
        }
    }

    __aicore__ inline void RowsRoundedDown()
    {
        uint32_t rows = 12;
        LocalTensor<float> x = ub.Alloc<float>(rows * 64);
        LocalTensor<float> scale = ub.Alloc<float>(16);
        LocalTensor<float> tmp = ub.Alloc<float>(128);
        Load(x, rows * 64);
        Load(scale, 16);
        Brcb(tmp, scale, repaired ? (rows + 7) / 8 : rows / 8, {1, 8});
        Mul(x, x, tmp, 64, rows, {1, 1, 0, 8, 8, 1});
        Store(x, rows * 64);  // <- rows_rounded_down
    }

    __aicore__ inline void StrideWraps()
    {
        uint32_t width = 512, rowBlocks = width / 16;
        LocalTensor<half> src = ub.Alloc<half>(256);
        LocalTensor<half> dst = ub.Alloc<half>(16 * width);
        Load(src, 256);
        Duplicate(dst, half(0), 16 * width);
        if (repaired) {
            Copy(dst, src, 128, 2, CopyRepeatParams(rowBlocks, 1, 8 * rowBlocks, 8));
        } else {
            UnaryRepeatParams strides(rowBlocks, 1, 8 * rowBlocks, 8);
            Muls(dst, src, half(1), 128, 2, strides);  // <- stride_wraps
        }
        Store(dst, 16 * width);
    }

    __aicore__ inline void RepeatWraps()
    {
        uint32_t rows = 256, chunk = repaired ? 240 : rows;
        LocalTensor<float> x = ub.Alloc<float>(rows * 64);
        LocalTensor<float> rowMax = ub.Alloc<float>(rows);
        LocalTensor<float> tmp = ub.Alloc<float>(rows * 8);
        Load(x, rows * 64);
        Load(rowMax, rows);
        Brcb(tmp, rowMax, rows / 8, {1, 8});
        for (uint32_t first = 0; first < rows; first += chunk) {
            uint32_t count = rows - first < chunk ? rows - first : chunk;
            Sub(x[64 * first], x[64 * first], tmp[8 * first], 64, count, {1, 1, 0, 8, 8, 1});  // <- repeat_wraps
        }
        Store(x, rows * 64);
    }

    __aicore__ inline void UbOverflows()
    {
        TPipe pipe;
        TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, 2, (repaired ? 23520 : 48000) * sizeof(float));  // <- ub_overflows
    }

    __aicore__ inline void CopyTailIsLost()
    {
        LocalTensor<float> src = ub.Alloc<float>(16);
        Load(src, 16);
        Order<HardEvent::V_MTE3>();
        if (repaired) {
            DataCopyPad(Global<float>(output), src, DataCopyExtParams(1, 12 * sizeof(float), 0, 0, 0));
        } else {
            DataCopy(Global<float>(output), src, 12);  // <- copy_tail_is_lost
        }
    }

    __aicore__ inline void ColumnLoadedRowByRow()
    {
        LocalTensor<float> column = ub.Alloc<float>(64);
        LocalTensor<float> blocks = ub.Alloc<float>(64);
        DataCopyExtParams bursts(repaired ? 1 : 8, repaired ? 32 : 4, 0, 0, 0);
        DataCopyPad(column, Global<float>(input), bursts, DataCopyPadExtParams<float>());
        Order<HardEvent::MTE2_V>();
        Brcb(blocks, column, 1, {1, 8});
        Store(blocks, 64);  // <- column_loaded_row_by_row
    }

    __aicore__ inline void MisalignedOperand()
    {
        LocalTensor<float> x = ub.Alloc<float>(16);
        LocalTensor<float> y = ub.Alloc<float>(8);
        Load(x, 16);
        Abs(y, x[repaired ? 8 : 1], 8);  // <- misaligned_operand
        if (repaired) {
            Store(y, 8);
        }
    }

    __aicore__ inline void WrongKindOfSync()
    {
        LocalTensor<float> x = ub.Alloc<float>(64);
        LocalTensor<float> cell = ub.Alloc<float>(8);
        Load(x, 64);
        WholeReduceMax(cell, x, 64, 1, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
        if (repaired) {
            Order<HardEvent::V_S>();
        } else {
            PipeBarrier<PIPE_V>();
        }
        float largest = cell.GetValue(0);  // <- wrong_kind_of_sync
        Global<float>(output).SetValue(0, largest);
    }

private:
    template <typename T>
    __aicore__ inline GlobalTensor<T> Global(GM_ADDR address)
    {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer((__gm__ T*)address);
        return tensor;
    }

    template <typename T>
    __aicore__ inline void Load(const LocalTensor<T>& tensor, uint32_t count)
    {
        DataCopy(tensor, Global<T>(input), count);
        Order<HardEvent::MTE2_V>();
    }

    template <typename T>
    __aicore__ inline void Store(const LocalTensor<T>& tensor, uint32_t count)
    {
        Order<HardEvent::V_MTE3>();
        DataCopy(Global<T>(output), tensor, count);
    }

    GM_ADDR input;
    GM_ADDR output;
    bool repaired;
    LocalMemAllocator<Hardware::UB> ub;
};

extern "C" __global__ __aicore__ void field_case(GM_ADDR in, GM_ADDR out, uint32_t number, uint32_t repaired)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Cases cases(in, out, repaired);
    switch (number) {
        case 1: cases.BrcbCoversItsSource(); break;
        case 2: cases.RowsPassedAsRepeats(); break;
        case 3: cases.RowsRoundedDown(); break;
        case 4: cases.StrideWraps(); break;
        case 5: cases.RepeatWraps(); break;
        case 6: cases.UbOverflows(); break;
        case 7: cases.CopyTailIsLost(); break;
        case 8: cases.ColumnLoadedRowByRow(); break;
        case 9: cases.MisalignedOperand(); break;
        case 10: cases.WrongKindOfSync(); break;
    }
}
