// Cast between tensors, lane by lane.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, const uint32_t count)
{
    Sim::Call("vector", "cast", dst, src, Sim::RoundModeName(roundMode), count);
}

template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, Mask mask,
          Repeat repeatTime, const UnaryRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>(
        "cast", mask, repeatTime, repeatParams.AsFields(), dst, src, Sim::RoundModeName(roundMode));
}

// The factor that Cast applies from int32_t to half.
inline void SetDeqScale(half scale)
{
    Sim::Call("vector_setting", "set_deq_scale", Sim::Value(scale));
}

}  // namespace AscendC
