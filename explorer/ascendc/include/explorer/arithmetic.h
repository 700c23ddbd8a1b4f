// Arithmetic, lane by lane. Each instruction takes a count, or else a mask, repeats and strides.
//
// Kernels take pointers to these, so the counted forms have exactly the vendor's parameters. In the
// others the types of mask and repeatTime are deduced, which suits any pointer and wraps no value.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {

// A5's choices of algorithm. The simulator's arithmetic is NumPy's, whichever is chosen.
#define EXPLORER_PRECISION(Name, NAME, ...)                                                          \
    enum class Name##Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE, __VA_ARGS__ }; \
    struct Name##Config { Name##Algo algo = Name##Algo::INTRINSIC; };                                \
    constexpr Name##Config DEFAULT_##NAME##_CONFIG;

#if __NPU_ARCH__ == 3510 || __NPU_ARCH__ == 5102
EXPLORER_PRECISION(Div, DIV, DIFF_COMPENSATION, PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE)
EXPLORER_PRECISION(Exp, EXP)
EXPLORER_PRECISION(Ln, LN)
EXPLORER_PRECISION(Log, Log)
EXPLORER_PRECISION(Log2, Log2)
EXPLORER_PRECISION(Log10, Log10)
EXPLORER_PRECISION(Reciprocal, RECIPROCAL)
EXPLORER_PRECISION(Rsqrt, RSQRT, FAST_INVERSE, PRECISION_0ULP_FTZ_FALSE)
EXPLORER_PRECISION(Sqrt, SQRT, FAST_INVERSE, PRECISION_0ULP_FTZ_FALSE)
#endif

namespace Sim {

struct DefaultPrecision { int algo = 0; };

template <auto config>
concept Precision = requires { config.algo; };

// With isSetMask false, a counted call on a scalar runs under the stored mask, and its count is
// ignored. A5's manual says that the flag has no effect there.
template <bool isSetMask, typename... Operands>
void CallWithScalar(const char* method, int32_t count, const Operands&... operands)
{
    if constexpr (isSetMask || __NPU_ARCH__ == 3510) {
        Call("vector", method, operands..., count);
    } else {
        CallWithRepeats<false>(method, MASK_PLACEHOLDER, 1, UnaryRepeatParams().AsFields(), operands...);
    }
}

}  // namespace Sim

#define EXPLORER_UNARY(Name, method)                                                                   \
    template <typename T, auto config = Sim::DefaultPrecision{}>                                       \
        requires Sim::Precision<config>                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count)              \
    {                                                                                                  \
        Sim::Call("vector", method, dst, src, count);                                                  \
    }                                                                                                  \
    template <typename T, bool isSetMask = true, auto config = 0, Sim::MaskType Mask, typename Repeat> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, Repeat repeatTime,      \
              const UnaryRepeatParams& repeatParams)                                                   \
    {                                                                                                  \
        Sim::CallWithRepeats<isSetMask>(method, mask, repeatTime, repeatParams.AsFields(), dst, src);  \
    }

#define EXPLORER_BINARY(Name, method)                                                                        \
    template <typename T, auto config = Sim::DefaultPrecision{}>                                             \
        requires Sim::Precision<config>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,             \
              const int32_t& count)                                                                          \
    {                                                                                                        \
        Sim::Call("vector", method, dst, src0, src1, count);                                                 \
    }                                                                                                        \
    template <typename T, bool isSetMask = true, auto config = 0, Sim::MaskType Mask, typename Repeat>       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, Mask mask,  \
              Repeat repeatTime, const BinaryRepeatParams& repeatParams)                                     \
    {                                                                                                        \
        Sim::CallWithRepeats<isSetMask>(method, mask, repeatTime, repeatParams.AsFields(), dst, src0, src1); \
    }

#define EXPLORER_WITH_SCALAR(Name, method)                                                                  \
    template <typename T, bool isSetMask = true>                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar,                 \
              const int32_t& count)                                                                         \
    {                                                                                                       \
        Sim::CallWithScalar<isSetMask>(method, count, dst, src, Sim::Value(scalar));                        \
    }                                                                                                       \
    template <typename T, typename Scalar, bool isSetMask = true>                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                         \
              const std::type_identity_t<Scalar>& scalar, const int32_t& count)                             \
    {                                                                                                       \
        Name<T, isSetMask>(dst, src, scalar, count);                                                        \
    }                                                                                                       \
    template <typename T, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, Mask mask,      \
              Repeat repeatTime, const UnaryRepeatParams& repeatParams)                                     \
    {                                                                                                       \
        Sim::CallWithRepeats<isSetMask>(                                                                    \
            method, mask, repeatTime, repeatParams.AsFields(), dst, src, Sim::Value(scalar));               \
    }

EXPLORER_UNARY(Abs, "abs")
EXPLORER_UNARY(Exp, "exp")
EXPLORER_UNARY(Ln, "ln")
EXPLORER_UNARY(Reciprocal, "reciprocal")
EXPLORER_UNARY(Relu, "relu")
EXPLORER_UNARY(Rsqrt, "rsqrt")
EXPLORER_UNARY(Sqrt, "sqrt")

EXPLORER_BINARY(Add, "add")
EXPLORER_BINARY(Sub, "sub")
EXPLORER_BINARY(Mul, "mul")
EXPLORER_BINARY(Div, "div")
EXPLORER_BINARY(Max, "max")
EXPLORER_BINARY(Min, "min")

EXPLORER_WITH_SCALAR(Adds, "adds")
EXPLORER_WITH_SCALAR(Muls, "muls")
EXPLORER_WITH_SCALAR(Maxs, "maxs")
EXPLORER_WITH_SCALAR(Mins, "mins")
EXPLORER_WITH_SCALAR(LeakyRelu, "leaky_relu")

// These two add a product to dst, which may be float where the sources are half.
template <typename T, typename U = T>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalar, const int32_t& count)
{
    Sim::Call("vector", "axpy", dst, src, Sim::Value(scalar), count);
}

template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalar, Mask mask, Repeat repeatTime,
          const UnaryRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>("axpy", mask, repeatTime, repeatParams.AsFields(), dst, src, Sim::Value(scalar));
}

template <typename T, typename U = T>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, const int32_t& count)
{
    Sim::Call("vector", "mul_add_dst", dst, src0, src1, count);
}

template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, Mask mask,
               Repeat repeatTime, const BinaryRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>("mul_add_dst", mask, repeatTime, repeatParams.AsFields(), dst, src0, src1);
}

}  // namespace AscendC
