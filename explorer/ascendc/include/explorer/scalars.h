// The element types that a host compiler lacks, and the name that the simulator has for each type.
#pragma once

#include "bridge.h"

namespace AscendC::Sim {

// A binary floating-point format with fewer bits than a float.
struct FloatFormat {
    int exponentBits;
    int fractionBits;
    bool hasInfinity = true;  // if not, only the very last code is NaN

    constexpr int Bias() const { return (1 << (exponentBits - 1)) - 1; }
    constexpr uint32_t SignBit() const { return 1u << (exponentBits + fractionBits); }

    // The first code past the finite numbers.
    constexpr uint32_t Overflow() const
    {
        return hasInfinity ? SignBit() - (1u << fractionBits) : SignBit() - 1;
    }

    constexpr uint32_t NaN() const { return Overflow() | 1u << (fractionBits - 1); }

    // The code nearest to significand * 2^exponent. A tie goes to the even code.
    constexpr uint32_t Nearest(uint64_t significand, int exponent) const
    {
        if (significand == 0) {
            return 0;
        }
        const int leadingZeros = __builtin_clzll(significand);
        significand <<= leadingZeros;
        const int biased = exponent + 63 - leadingZeros + Bias();
        const int droppedBits = 63 - fractionBits + (biased < 1 ? 1 - biased : 0);
        if (droppedBits > 64) {
            return 0;
        }
        const uint64_t kept = droppedBits == 64 ? 0 : significand >> droppedBits;
        const uint64_t dropped = significand << (64 - droppedBits);
        const uint64_t tie = uint64_t{1} << 63;
        const bool roundsUp = dropped > tie || (dropped == tie && kept % 2 == 1);
        // The leading 1 of `kept` adds one to the exponent's field, and so may a carry.
        const uint64_t code = (uint64_t(biased < 1 ? 0 : biased - 1) << fractionBits) + kept + roundsUp;
        return code < Overflow() ? code : Overflow();
    }

    template <typename Number>
    constexpr uint32_t Encode(Number number) const
    {
        if constexpr (std::is_integral_v<Number>) {
            const uint64_t magnitude = number < Number{} ? -uint64_t(number) : uint64_t(number);
            return (number < Number{} ? SignBit() : 0) | Nearest(magnitude, 0);
        } else {
            const auto bits = __builtin_bit_cast(uint64_t, static_cast<double>(number));
            const uint32_t sign = bits >> 63 ? SignBit() : 0;
            const int exponent = bits >> 52 & 0x7FF;
            const uint64_t fraction = bits << 12 >> 12;
            if (exponent == 0x7FF && fraction != 0) {
                return sign | NaN();
            }
            return sign | Nearest(fraction | uint64_t{exponent != 0} << 52, exponent - 1075);
        }
    }

    constexpr float Decode(uint32_t code) const
    {
        const uint32_t magnitude = code & (SignBit() - 1);
        const float sign = code & SignBit() ? -1.0f : 1.0f;
        if (magnitude >= Overflow()) {
            return hasInfinity && magnitude == Overflow() ? sign * __builtin_inff() : __builtin_nanf("");
        }
        const int biased = magnitude >> fractionBits;
        const uint32_t significand = magnitude % (1u << fractionBits) | uint32_t{biased != 0} << fractionBits;
        const int exponent = (biased != 0 ? biased : 1) - Bias() - fractionBits;
        return sign * significand * __builtin_bit_cast(double, uint64_t(exponent + 1023) << 52);
    }
};

template <typename T>
concept SmallFloatType = requires { T::FORMAT; };

template <typename T>
concept NumberType = std::is_arithmetic_v<T> || SmallFloatType<T>;

// Like a built-in type, it is trivial and converts both ways without a cast.
template <typename Self, typename Bits, FloatFormat format>
struct SmallFloat {
    using Type = Self;
    static constexpr FloatFormat FORMAT = format;
    Bits bits;

    SmallFloat() = default;

    template <typename Number>
        requires NumberType<Number> || (std::is_enum_v<Number> && std::is_convertible_v<Number, int>)
    constexpr SmallFloat(Number number) : bits(FORMAT.Encode(number)) {}

    constexpr operator float() const { return FORMAT.Decode(bits); }

    constexpr Self operator-() const
    {
        Self negated = static_cast<const Self&>(*this);
        negated.bits ^= FORMAT.SignBit();
        return negated;
    }

    constexpr Self& operator+=(float other) { return static_cast<Self&>(*this) = float(*this) + other; }
    constexpr Self& operator-=(float other) { return static_cast<Self&>(*this) = float(*this) - other; }
    constexpr Self& operator*=(float other) { return static_cast<Self&>(*this) = float(*this) * other; }
    constexpr Self& operator/=(float other) { return static_cast<Self&>(*this) = float(*this) / other; }
};

// Two of one type give that type. With any other number they give a float or a double.
template <typename A, typename B>
concept SameSmallFloat = std::is_same_v<typename A::Type, typename B::Type> && SmallFloatType<A>;

template <typename A, SameSmallFloat<A> B> constexpr typename A::Type operator+(A a, B b) { return float(a) + float(b); }
template <typename A, SameSmallFloat<A> B> constexpr typename A::Type operator-(A a, B b) { return float(a) - float(b); }
template <typename A, SameSmallFloat<A> B> constexpr typename A::Type operator*(A a, B b) { return float(a) * float(b); }
template <typename A, SameSmallFloat<A> B> constexpr typename A::Type operator/(A a, B b) { return float(a) / float(b); }

// A type that can be moved about, but of whose values only the zero byte can be written here.
struct OpaqueByte {
    uint8_t bits;

    OpaqueByte() = default;

    constexpr OpaqueByte(double number) : bits(0)
    {
        if (number != 0) {
            Unsimulated("A scalar of hifloat8_t, fp8_e8m0_t or an fp4 type");
        }
    }
};

template <typename T>
struct Primitive {
    using Type = T;
};

template <typename T>
    requires requires { typename T::LiteType; }
struct Primitive<T> {
    using Type = typename T::LiteType;
};

}  // namespace AscendC::Sim

struct half : AscendC::Sim::SmallFloat<half, uint16_t, AscendC::Sim::FloatFormat{5, 10}> {
    using SmallFloat::SmallFloat;
};

struct bfloat16_t : AscendC::Sim::SmallFloat<bfloat16_t, uint16_t, AscendC::Sim::FloatFormat{8, 7}> {
    using SmallFloat::SmallFloat;
};

struct fp8_e5m2_t : AscendC::Sim::SmallFloat<fp8_e5m2_t, uint8_t, AscendC::Sim::FloatFormat{5, 2}> {
    using SmallFloat::SmallFloat;
};

struct fp8_e4m3fn_t : AscendC::Sim::SmallFloat<fp8_e4m3fn_t, uint8_t, AscendC::Sim::FloatFormat{4, 3, false}> {
    using SmallFloat::SmallFloat;
};

struct fp8_e8m0_t : AscendC::Sim::OpaqueByte { using OpaqueByte::OpaqueByte; };
struct hifloat8_t : AscendC::Sim::OpaqueByte { using OpaqueByte::OpaqueByte; };
struct fp4x2_e2m1_t : AscendC::Sim::OpaqueByte { using OpaqueByte::OpaqueByte; };
struct fp4x2_e1m2_t : AscendC::Sim::OpaqueByte { using OpaqueByte::OpaqueByte; };
struct int4x2_t { uint8_t data; };

// One byte as a scalar, but half a byte in a tensor.
struct int4b_t {
    uint8_t storage;

    int4b_t() = default;
    constexpr int4b_t(int32_t value) : storage(value & 0xF) {}
    constexpr operator int8_t() const { return storage < 8 ? storage : storage - 16; }
};

using float16_t = half;
using float32_t = float;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {

using ::fp8_e8m0_t;
using ::int4b_t;

struct mx_fp8_e5m2_t { uint8_t bits; };
struct mx_fp8_e4m3_t { uint8_t bits; };
struct mx_fp8_e8m0_t { uint8_t bits; };

template <typename T>
struct Complex {
    using EleType = T;
    T real;
    T imag;

    constexpr Complex(T realPart = 0, T imaginaryPart = 0) : real(realPart), imag(imaginaryPart) {}
};

// The element type of a tensor of T, where T may be a TensorTrait.
template <typename T>
using PrimT = typename Sim::Primitive<T>::Type;

namespace Sim {

template <> inline constexpr const char* TYPE_NAME<bool> = "uint8";  // the engine has no bool
template <> inline constexpr const char* TYPE_NAME<char> = "int8";
template <> inline constexpr const char* TYPE_NAME<signed char> = "int8";
template <> inline constexpr const char* TYPE_NAME<unsigned char> = "uint8";
template <> inline constexpr const char* TYPE_NAME<short> = "int16";
template <> inline constexpr const char* TYPE_NAME<unsigned short> = "uint16";
template <> inline constexpr const char* TYPE_NAME<int> = "int32";
template <> inline constexpr const char* TYPE_NAME<unsigned> = "uint32";
template <> inline constexpr const char* TYPE_NAME<long> = "int64";
template <> inline constexpr const char* TYPE_NAME<unsigned long> = "uint64";
template <> inline constexpr const char* TYPE_NAME<long long> = "int64";
template <> inline constexpr const char* TYPE_NAME<unsigned long long> = "uint64";
template <> inline constexpr const char* TYPE_NAME<half> = "float16";
template <> inline constexpr const char* TYPE_NAME<bfloat16_t> = "bfloat16";
template <> inline constexpr const char* TYPE_NAME<float> = "float32";
template <> inline constexpr const char* TYPE_NAME<double> = "float64";
template <> inline constexpr const char* TYPE_NAME<fp8_e4m3fn_t> = "float8_e4m3fn";
template <> inline constexpr const char* TYPE_NAME<fp8_e5m2_t> = "float8_e5m2";
template <> inline constexpr const char* TYPE_NAME<fp8_e8m0_t> = "float8_e8m0fnu";
template <> inline constexpr const char* TYPE_NAME<mx_fp8_e4m3_t> = "float8_e4m3fn";
template <> inline constexpr const char* TYPE_NAME<mx_fp8_e5m2_t> = "float8_e5m2";
template <> inline constexpr const char* TYPE_NAME<mx_fp8_e8m0_t> = "float8_e8m0fnu";

// The engine lacks these. They have names so that a finding can say which type it met.
template <> inline constexpr const char* TYPE_NAME<int4b_t> = "int4b_t";
template <> inline constexpr const char* TYPE_NAME<int4x2_t> = "int4x2_t";
template <> inline constexpr const char* TYPE_NAME<hifloat8_t> = "hifloat8_t";
template <> inline constexpr const char* TYPE_NAME<fp4x2_e2m1_t> = "fp4x2_e2m1_t";
template <> inline constexpr const char* TYPE_NAME<fp4x2_e1m2_t> = "fp4x2_e1m2_t";
template <> inline constexpr const char* TYPE_NAME<Complex<half>> = "complex32";
template <> inline constexpr const char* TYPE_NAME<Complex<float>> = "complex64";

}  // namespace Sim
}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;
