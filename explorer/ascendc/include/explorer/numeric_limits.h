// NumericLimits, for the built-in types and the small floats alike.
#pragma once

#include <limits>

#include "vector_copy.h"

namespace AscendC {
namespace Sim {

// As much of std::numeric_limits as is needed, worked out from a small float's format.
template <SmallFloatType T>
struct SmallLimits {
    static constexpr T max() { return T::FORMAT.Decode(T::FORMAT.Overflow() - 1); }
    static constexpr T lowest() { return -max(); }
    static constexpr T min() { return T::FORMAT.Decode(1 << T::FORMAT.fractionBits); }
    static constexpr T denorm_min() { return T::FORMAT.Decode(1); }
    static constexpr T infinity() { return __builtin_inff(); }
    static constexpr T quiet_NaN() { return __builtin_nanf(""); }
};

template <typename T>
struct Limits : std::numeric_limits<T> {};

template <SmallFloatType T>
struct Limits<T> : SmallLimits<T> {};

}  // namespace Sim

// Each gives its value, or fills `count` elements of a tensor with it.
#define EXPLORER_LIMIT(Name, value)             \
    static constexpr T Name() { return value; } \
    static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }

template <typename T>
struct NumericLimits {
    EXPLORER_LIMIT(Max, Sim::Limits<T>::max())
    EXPLORER_LIMIT(Min, Sim::Limits<T>::min())
    EXPLORER_LIMIT(Lowest, Sim::Limits<T>::lowest())
    EXPLORER_LIMIT(DeNormMin, Sim::Limits<T>::denorm_min())
    EXPLORER_LIMIT(Infinity, Sim::Limits<T>::infinity())
    EXPLORER_LIMIT(NegativeInfinity, -Infinity())
    EXPLORER_LIMIT(QuietNaN, Sim::Limits<T>::quiet_NaN())
};

}  // namespace AscendC
