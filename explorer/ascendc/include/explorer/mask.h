// The vector mask: the calls that store one, and how an instruction passes its own.
#pragma once

#include "params.h"

namespace AscendC {
namespace Sim {

// A mask is a count of lanes, or an array of two bitmaps with the lowest lanes first.
template <typename T>
concept MaskType = std::is_convertible_v<T, uint64_t> || std::is_convertible_v<T, const uint64_t*>;

// With isSetMask false, the argument is a placeholder and the stored mask holds.
template <bool isSetMask, typename Mask>
auto MaskArgument(Mask mask)
{
    if constexpr (!isSetMask) {
        return nullptr;
    } else if constexpr (std::is_pointer_v<Mask>) {
        return Fields(mask[0], mask[1]);
    } else {
        return static_cast<int64_t>(mask);
    }
}

// The form of a vector instruction that has a mask, a number of repeats and strides.
template <bool isSetMask, typename Mask, typename Strides, typename... Operands>
void CallWithRepeats(
    const char* method, Mask mask, int64_t repeatTime, const Strides& strides, const Operands&... operands)
{
    Call("vector_repeats", method, MaskArgument<isSetMask>(mask), repeatTime, strides, operands...);
}

}  // namespace Sim

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(const uint64_t maskHigh, const uint64_t maskLow)
{
    Sim::Call("vector_setting", "set_vector_mask", Sim::Fields(maskLow, maskHigh));
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t len)
{
    Sim::Call("vector_setting", "set_vector_mask", len);
}

inline void SetMaskCount() { Sim::Call("vector_setting", "set_mask_count"); }
inline void SetMaskNorm() { Sim::Call("vector_setting", "set_mask_norm"); }
inline void ResetMask() { Sim::Call("vector_setting", "reset_mask"); }

}  // namespace AscendC
