// Kernels whose every access is legal, from public reports. Each runs broken or repaired.
#include "kernel_operator.h"
using namespace AscendC;

template <HardEvent EVENT>
__aicore__ inline void Order()
{
    SetFlag<EVENT>(EVENT_ID0);
    WaitFlag<EVENT>(EVENT_ID0);
}

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

__aicore__ inline void Fill(LocalTensor<float> pad, bool repaired)
{
    SetMaskCount();  // <- turns it on
    SetVectorMask<float, MaskMode::COUNTER>(24);
    Duplicate<float, false>(pad, 0.0f, MASK_PLACEHOLDER, 1, 1, 8);
    if (repaired) {
        SetMaskNorm();
        ResetMask();
    }
}

__aicore__ inline void CounterModeLeftOn(GM_ADDR x, GM_ADDR out, bool repaired)
{
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<half> halves = ub.Alloc<half>(128);
    LocalTensor<float> y = ub.Alloc<float>(128);
    DataCopy(halves, Global<half>(x), 128);
    Order<HardEvent::MTE2_V>();
    Fill(ub.Alloc<float>(24), repaired);
    Cast(y, halves, RoundMode::CAST_NONE, 64, 2, {1, 1, 8, 4});
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<float>(out), y, 128);
}

template <TPosition POSITION>
__aicore__ inline void LoadInto(GM_ADDR x, GM_ADDR out)
{
    TPipe pipe;
    TQue<POSITION, 1> loads;
    TQue<TPosition::VECOUT, 1> stores;
    pipe.InitBuffer(loads, 1, 256);
    pipe.InitBuffer(stores, 1, 256);
    LocalTensor<float> tile = loads.template AllocTensor<float>();
    DataCopy(tile, Global<float>(x), 64);
    loads.EnQue(tile);
    LocalTensor<float> result = stores.AllocTensor<float>();
    Muls(result, loads.template DeQue<float>(), 2.0f, 64);
    stores.EnQue(result);
    DataCopy(Global<float>(out), stores.DeQue<float>(), 64);
}

__aicore__ inline void FirstRowsScales(GM_ADDR input, GM_ADDR out, bool repaired)
{
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> x = ub.Alloc<float>(128);
    LocalTensor<float> maxima = ub.Alloc<float>(8);
    LocalTensor<half> halves = ub.Alloc<half>(128);
    LocalTensor<int8_t> y = ub.Alloc<int8_t>(128);
    DataCopy(x, Global<float>(input), 128);
    Order<HardEvent::MTE2_V>();
    WholeReduceMax(maxima, x, 32, 4, 1, 1, 4, ReduceOrder::ORDER_ONLY_VALUE);
    for (int start = 0; start < 4; start += 2) {
        for (int row = start; row < start + 2; row++) {
            float largest =
                maxima.GetValue(repaired ? row : row - start);
            float scale = 127.0f / largest;
            Muls(x[32 * row], x[32 * row], scale, 32);
            Cast(halves[32 * row], x[32 * row], RoundMode::CAST_NONE, 32);
            Cast(y[32 * row], halves[32 * row], RoundMode::CAST_RINT, 32);
            Order<HardEvent::V_MTE3>();
            DataCopy(Global<int8_t>(out)[32 * row], y[32 * row], 32);
        }
    }
}

__aicore__ inline void TailFromAReusedBuffer(GM_ADDR x, GM_ADDR out, bool repaired)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 1> loads;
    TQue<TPosition::VECOUT, 1> stores;
    pipe.InitBuffer(loads, 1, 2048);
    pipe.InitBuffer(stores, 1, 1024);
    for (int index = 0; index < 2; index++) {
        uint16_t width = index ? 64 : 256;
        LocalTensor<float> tile = loads.AllocTensor<float>();
        DataCopy(tile, Global<float>(x)[512 * index], DataCopyParams(2, width / 8, 0, (256 - width) / 8));
        loads.EnQue(tile);
        tile = loads.DeQue<float>();
        LocalTensor<float> result = stores.AllocTensor<float>();
        Add(result, tile, tile[repaired || width == 256 ? 256 : 128], width);
        loads.FreeTensor(tile);
        stores.EnQue(result);
        result = stores.DeQue<float>();
        DataCopy(Global<float>(out)[256 * index], result, width);
        stores.FreeTensor(result);
    }
}

__aicore__ inline void Bfloat16MovedByMuls(GM_ADDR input, GM_ADDR out, bool repaired)
{
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<bfloat16_t> x = ub.Alloc<bfloat16_t>(16);
    LocalTensor<bfloat16_t> y = ub.Alloc<bfloat16_t>(16);
    DataCopy(x, Global<bfloat16_t>(input), 16);
    Order<HardEvent::MTE2_V>();
    if (repaired) {
        Copy(y, x, 16, 1, {1, 1, 8, 8});
    } else {
        Muls(y.ReinterpretCast<half>(), x.ReinterpretCast<half>(), half(1), 16);
    }
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<bfloat16_t>(out), y, 16);
}

// Rows of 8 floats, shared out among the cores. It may then end in some other way.
__aicore__ inline void TailRow(GM_ADDR out, GM_ADDR workspace, bool repaired, int ending)
{
    LocalMemAllocator<Hardware::UB> ub;
    LocalTensor<float> ones = ub.Alloc<float>(8);
    Duplicate(ones, 1.0f, 8);
    Order<HardEvent::V_MTE3>();
    int rows = 9, each = (rows + (repaired ? GetBlockNum() - 1 : 0)) / GetBlockNum();
    for (int row = GetBlockIdx() * each; row < (GetBlockIdx() + 1) * each && row < rows; row++) {
        DataCopy(Global<float>(out)[8 * row], ones, ending == 3 ? 4 : 8);  // <- stores a row
    }
    if (ending == 1) {
        Trap();
    } else if (ending == 2) {
        Sort32(ones, ones, ones.ReinterpretCast<uint32_t>(), 1);
    }
}

extern "C" __global__ __aicore__ void cases(GM_ADDR x, GM_ADDR out, GM_ADDR workspace, int number, int repaired)
{
    switch (number) {
        case 0: return CounterModeLeftOn(x, out, repaired);
        case 1: return repaired ? LoadInto<TPosition::VECIN>(x, out) : LoadInto<TPosition::VECOUT>(x, out);
        case 2: return FirstRowsScales(x, out, repaired);
        case 3: return TailFromAReusedBuffer(x, out, repaired);
        case 4: return Bfloat16MovedByMuls(x, out, repaired);
        case 5: return;
        default: return TailRow(out, workspace, repaired, number - 6);
    }
}
