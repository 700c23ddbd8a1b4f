// DataCopy and DataCopyPad, where they move bytes unchanged. Copies that change a layout or a type
// are with the cube's instructions.
#pragma once

#include "params.h"
#include "tensor.h"

// The compiler's own type for what a convolution pads with.
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace AscendC {

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL, BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
};

#define EXPLORER_DATA_COPY(Dst, Src)                                                      \
    template <typename T>                                                                 \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const uint32_t count)             \
    {                                                                                     \
        Sim::Call("copy_blocks", dst, src, count);                                        \
    }                                                                                     \
    template <typename T>                                                                 \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params)     \
    {                                                                                     \
        Sim::Call("copy_blocks", dst, src, params.AsFields());                            \
    }                                                                                     \
    template <typename T, typename U>                                                     \
    void DataCopy(const Dst<T>& dst, const Src<U>& src, const DataCopyParams& params,     \
                  const DataCopyEnhancedParams& enhanced)                                 \
    {                                                                                     \
        Sim::Call("copy_enhanced", dst, src, params.AsFields(), enhanced.padMode);        \
    }

EXPLORER_DATA_COPY(LocalTensor, GlobalTensor)
EXPLORER_DATA_COPY(GlobalTensor, LocalTensor)
EXPLORER_DATA_COPY(LocalTensor, LocalTensor)

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<PrimT<T>>& pad)
{
    Sim::Call("copy_bytes", mode, dst, src, params.AsFields(), pad.isPad, pad.leftPadding, pad.rightPadding,
              Sim::Value(pad.paddingValue));
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params)
{
    Sim::Call("copy_bytes", mode, dst, src, params.AsFields());
}

// What DataCopyPad pads with when isPad is false.
template <typename T, TPosition pos = TPosition::MAX>
void SetPadValue(T paddingValue)
{
    Sim::Call("set_pad_value", Sim::Value(paddingValue));
}

// The older forms, whose length and gaps have only 16 bits.
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad)
{
    PrimT<T> value;
    __builtin_memcpy(static_cast<void*>(&value), &pad.paddingValue, sizeof(value));
    Sim::Call("copy_bytes_16_bit", mode, dst, src, params.AsFields(), pad.isPad, pad.leftPadding,
              pad.rightPadding, Sim::Value(value));
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    Sim::Call("copy_bytes_16_bit", mode, dst, src, params.AsFields());
}

}  // namespace AscendC
