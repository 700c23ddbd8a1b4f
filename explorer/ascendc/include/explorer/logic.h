// Logic on the bits of each lane, and shifts.
#pragma once

#include "arithmetic.h"

namespace AscendC {
namespace Sim {

// On A2A3 a counted And or Or takes 32-bit tensors too, but its count is still of 16-bit lanes.
template <typename T>
auto LogicOperand(const LocalTensor<T>& tensor)
{
    if constexpr (__NPU_ARCH__ == 2201 && std::is_integral_v<T> && sizeof(T) == 4) {
        return tensor.template ReinterpretCast<uint16_t>();
    } else {
        return tensor;
    }
}

}  // namespace Sim

#define EXPLORER_LOGIC(Name, method)                                                                         \
    template <typename T>                                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,             \
              const int32_t& count)                                                                          \
    {                                                                                                        \
        Sim::Call("vector", method, Sim::LogicOperand(dst), Sim::LogicOperand(src0),                         \
                  Sim::LogicOperand(src1), count);                                                           \
    }                                                                                                        \
    template <typename T, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, Mask mask,  \
              Repeat repeatTime, const BinaryRepeatParams& repeatParams)                                     \
    {                                                                                                        \
        Sim::CallWithRepeats<isSetMask>(method, mask, repeatTime, repeatParams.AsFields(), dst, src0, src1); \
    }

EXPLORER_LOGIC(And, "and_")
EXPLORER_LOGIC(Or, "or_")
EXPLORER_UNARY(Not, "not_")
EXPLORER_WITH_SCALAR(ShiftLeft, "shift_left")
EXPLORER_WITH_SCALAR(ShiftRight, "shift_right")

template <typename T, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, Mask mask,
                Repeat repeatTime, const UnaryRepeatParams& repeatParams, bool roundEn)
{
    Sim::CallWithRepeats<isSetMask>(
        "shift_right", mask, repeatTime, repeatParams.AsFields(), dst, src, Sim::Value(scalar), roundEn);
}

}  // namespace AscendC
