// Helpers that work on single numbers. They touch no buffer, so they simply compute.
#pragma once

#include "params.h"

namespace AscendC {

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

// On the older chips, AscendC gives 0 for both.
constexpr uint32_t GetVecLen() { return __NPU_ARCH__ > 3002 ? ONE_REPEAT_BYTE_SIZE : 0; }
constexpr uint32_t GetUBSizeInBytes() { return __NPU_ARCH__ > 3002 ? TOTAL_UB_SIZE : 0; }

// How many bits of the value are `bit`.
template <int bit>
int64_t GetBitCount(uint64_t value) { return __builtin_popcountll(bit ? value : ~value); }

// The position of the lowest bit that is `bit`, or -1.
template <int bit>
int64_t GetSFFValue(uint64_t value) { return __builtin_ffsll(bit ? value : ~value) - 1; }

inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }

inline int64_t CountBitsCntSameAsSignBit(int64_t value)
{
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value) { return GetBitCount<bit>(value); }

template <int bit>
int64_t ScalarGetSFFValue(uint64_t value) { return GetSFFValue<bit>(value); }

inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <Sim::NumberType T>
constexpr float ToFloat(const T& value) { return value; }

constexpr bfloat16_t ToBfloat16(const float& value) { return value; }
constexpr bfloat16_t Cast(const float& value) { return value; }

template <Sim::SmallFloatType T>
constexpr float Cast(const T& value) { return value; }

// The simulator rounds this, by the rule that it has for a tensor's Cast.
template <typename T, typename U, RoundMode roundMode>
U Cast(T value)
{
    return Sim::Ask<U>("cast_scalar", Sim::Value(value), Sim::TYPE_NAME<U>, Sim::RoundModeName(roundMode));
}

template <typename T, typename U, RoundMode roundMode>
U ScalarCast(T value) { return Cast<T, U, roundMode>(value); }

// Elements of T that `count` sorted records take. A record has 8 bytes, or on the oldest chips 8 elements.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t count) { return __NPU_ARCH__ <= 2002 ? 8 * count : 8 / sizeof(T) * count; }

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t count) { return GetSortLen<T>(count); }

// The bits of a number, as another type.
template <typename T, typename U = uint64_t>
U GetScalarBitcodeValue(T value)
{
    U bits{};
    __builtin_memcpy(static_cast<void*>(&bits), &value, sizeof(T) < sizeof(U) ? sizeof(T) : sizeof(U));
    return bits;
}

union NotNumUnion { float f; uint32_t i; };
union HalfUnion { half f; uint16_t i; };

}  // namespace AscendC
