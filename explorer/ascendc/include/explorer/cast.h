// Cast between tensors, lane by lane.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {
namespace Sim {

// The simulator knows a tensor of int4b_t as the bytes that hold it.
template <typename T>
auto CastOperand(const LocalTensor<T>& tensor)
{
    return tensor.template ReinterpretCast<std::conditional_t<ELEMENT_BITS<T> == 4, uint8_t, T>>();
}

template <typename T, typename U>
constexpr const char* CAST_METHOD =
    ELEMENT_BITS<T> == 4 ? "cast_to_int4" : ELEMENT_BITS<U> == 4 ? "cast_from_int4" : "cast";

}  // namespace Sim

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, const uint32_t count)
{
    Sim::Call("vector", Sim::CAST_METHOD<T, U>, Sim::CastOperand(dst), Sim::CastOperand(src),
              Sim::RoundModeName(roundMode), count);
}

template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, Mask mask,
          Repeat repeatTime, const UnaryRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>(Sim::CAST_METHOD<T, U>, mask, repeatTime, repeatParams.AsFields(),
                                    Sim::CastOperand(dst), Sim::CastOperand(src), Sim::RoundModeName(roundMode));
}

// The factor that Cast applies from int32_t to half.
inline void SetDeqScale(half scale)
{
    Sim::Call("vector_setting", "set_deq_scale", Sim::Value(scale));
}

}  // namespace AscendC
