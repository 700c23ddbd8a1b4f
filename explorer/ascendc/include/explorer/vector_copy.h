// Brcb, Duplicate and Copy: the vector instructions that move values and work none out.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {

template <typename T, typename Repeat>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, Repeat repeatTime,
          const BrcbRepeatParams& repeatParams)
{
    Sim::Call("vector_brcb", dst, src, static_cast<int64_t>(repeatTime), repeatParams.AsFields());
}

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalar, const int32_t& count)
{
    Sim::Call("vector", "duplicate", dst, Sim::Value(scalar), count);
}

template <typename T, bool isSetMask = true, Sim::MaskType Mask>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalar, Mask mask, int64_t repeatTime,
               int64_t dstBlockStride, int64_t dstRepeatStride)
{
    Sim::CallWithRepeats<isSetMask>(
        "duplicate", mask, repeatTime, Sim::Fields(dstBlockStride, dstRepeatStride), dst, Sim::Value(scalar));
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t count)
{
    Sim::Call("vector", "copy", dst, src, count);
}

template <typename T, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, Repeat repeatTime,
          const CopyRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>("copy", mask, repeatTime, repeatParams.AsFields(), dst, src);
}

}  // namespace AscendC
