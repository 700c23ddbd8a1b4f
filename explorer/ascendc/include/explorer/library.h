// The calls of the high-level library that run. docs/library.md describes them.
//
// Each has a form with a sharedTmpBuffer, and one that takes the stack: the free end of UB.
#pragma once

#include "cast.h"
#include "declared_library.h"
#include "tensor.h"

namespace AscendC {
namespace Sim {

using Tmp = LocalTensor<uint8_t>;

// A call's temporary buffer, or with no tensor the stack.
struct Room {
    Room() = default;
    Room(const Tmp& tmp) : tensor(tmp.AsArgument()), bytes(tmp.GetSize()) {}

    Argument tensor{'n', ""};
    uint32_t bytes = 0;
};

template <typename... Arguments>
void CallLibrary(const char* method, const Room& room, const Arguments&... arguments)
{
    Call("library", method, room.tensor, room.bytes, arguments...);
}

// A tensor as it is, and a number with its type.
template <typename T>
Argument Factor(const LocalTensor<T>& tensor) { return tensor.AsArgument(); }

template <typename T>
Argument Factor(const T& number) { return Value(number); }

inline Argument Factor(std::nullptr_t) { return {'n', ""}; }

template <int32_t dim, int32_t axis, typename T>
void Broadcast(const Room& room, const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
               const uint32_t* srcShape)
{
    FieldList<dim> to, from;
    for (int32_t i = 0; i < dim; ++i) {
        to.values[i] = dstShape[i];
        from.values[i] = srcShape[i];
    }
    Call("library_broadcast", axis, room.tensor, room.bytes, dst, src, to, from);
}

// Sizes in the config take the place of those that the call gives.
template <typename T, typename Scale, typename Offset>
void Quant(const AscendQuantConfig& config, const Room& room, const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
           const Scale& scale, const Offset& offset, uint32_t scaleCount, uint32_t calCount)
{
    constexpr bool IS_PER_TENSOR = std::is_same_v<Scale, float>;
    const bool isFixed = config.calcCount && (IS_PER_TENSOR ? config.workLocalSize : config.scaleCount);
    const bool fixesRoom = config.workLocalSize && (IS_PER_TENSOR ? config.calcCount : config.scaleCount);
    Call("library_quant", isFixed ? config.scaleCount : scaleCount, room.tensor,
         fixesRoom ? config.workLocalSize : room.bytes, dst, src, Factor(scale), Factor(offset),
         isFixed ? config.calcCount : calCount);
}

template <typename T, typename Scale>
void Dequant(DeQuantMode mode, const Room& room, const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
             const Scale& scale, const DequantParams& params, uint32_t count)
{
    Call("library_dequant", count, mode, room.tensor, room.bytes, dst, src, Factor(scale),
         Fields(params.m, params.n, params.calCount));
}

// With no DequantParams, a row is as long as the tensor of scales.
template <typename T>
DequantParams RowsOf(const LocalTensor<int32_t>& src, const LocalTensor<T>& scale)
{
    return {scale.GetSize() ? src.GetSize() / scale.GetSize() : 0, scale.GetSize(), scale.GetSize()};
}

template <bool isTranspose, typename Out, typename In, typename Offset, typename Scale>
void AntiQuant(const Room& room, const LocalTensor<Out>& dst, const LocalTensor<In>& src, const Offset& offset,
               const Scale& scale, uint32_t k, const AntiQuantShapeInfo& info)
{
    uint32_t groups = isTranspose ? info.scaleWidth : info.scaleHeight;
    if constexpr (std::is_same_v<Scale, LocalTensor<Out>>) {
        const ShapeInfo own = scale.GetShapeInfo();
        groups = groups == 0 && own.shapeDim == 2 ? own.shape[isTranspose] : groups;
    }
    Call("library_anti_quant", Fields(src.GetLength(), isTranspose, groups, ELEMENT_BITS<In>), room.tensor, room.bytes,
         dst, CastOperand(src), Factor(offset), Factor(scale), k);
}

template <typename Axes, bool isReuseSource, typename T>
void ReduceByPattern(const char* kind, const Room& room, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                     const uint32_t* shape, bool srcInnerPad)
{
    constexpr bool IS_BY_ROW = std::is_same_v<Axes, Pattern::Reduce::AR>;
    if constexpr (IS_BY_ROW || std::is_same_v<Axes, Pattern::Reduce::RA>) {
        Call("library_reduce", srcInnerPad, isReuseSource, room.tensor, room.bytes, kind, IS_BY_ROW ? "AR" : "RA",
             dst, src, Fields(shape[0], shape[1]));
    } else {
        Unsimulated("A reduction by a pattern other than AR and RA");
    }
}

}  // namespace Sim

// Each of these macros is used twice: with the parameter for a temporary buffer, and without.
#define EXPLORER_WITH_TMP , const Sim::Tmp& tmp
#define EXPLORER_BOTH_FORMS(FORM, ...) FORM(Sim::Room(tmp), WITH_TMP, __VA_ARGS__) FORM(Sim::Room(), ON_STACK, __VA_ARGS__)
#define EXPLORER_ON_STACK

#define EXPLORER_BROADCAST(room, TMP, Name)                                                         \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[dim],   \
              const uint32_t srcShape[dim] EXPLORER_##TMP)                                          \
    {                                                                                               \
        Sim::Broadcast<dim, axis>(room, dst, src, dstShape, srcShape);                              \
    }

#define EXPLORER_QUANT_FORM(Name, TMP, ...)                                                         \
    template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG> \
    void Name(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src EXPLORER_##TMP, __VA_ARGS__)

#define EXPLORER_QUANT(room, TMP, Name)                                                             \
    EXPLORER_QUANT_FORM(Name, TMP, float scale, float offset, uint32_t calCount)                    \
    { Sim::Quant(config, room, dst, src, scale, offset, 0, calCount); }                             \
    EXPLORER_QUANT_FORM(Name, TMP, float scale, float offset)                                       \
    { Sim::Quant(config, room, dst, src, scale, offset, 0, src.GetSize()); }                        \
    EXPLORER_QUANT_FORM(Name, TMP, const LocalTensor<T>& scale, const T offset, uint32_t scaleCount, uint32_t calCount) \
    { Sim::Quant(config, room, dst, src, scale, offset, scaleCount, calCount); }                    \
    EXPLORER_QUANT_FORM(Name, TMP, const LocalTensor<T>& scale, const T offset)                     \
    { Sim::Quant(config, room, dst, src, scale, offset, scale.GetSize(), src.GetSize()); }          \
    EXPLORER_QUANT_FORM(Name, TMP, const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount, \
                        uint32_t offsetCount, uint32_t calCount)                                    \
    { Sim::Quant(config, room, dst, src, scale, offset, scaleCount, calCount); }                    \
    EXPLORER_QUANT_FORM(Name, TMP, const LocalTensor<T>& scale, const LocalTensor<T>& offset)       \
    { Sim::Quant(config, room, dst, src, scale, offset, scale.GetSize(), src.GetSize()); }

#define EXPLORER_DEQUANT_FORM(Name, ...)                                                            \
    template <typename T, typename S, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, __VA_ARGS__)

#define EXPLORER_DEQUANT(room, TMP, Name)                                                           \
    EXPLORER_DEQUANT_FORM(Name, const LocalTensor<S>& scale EXPLORER_##TMP, DequantParams params)   \
    { Sim::Dequant(mode, room, dst, src, scale, params, params.m * params.n); }                     \
    EXPLORER_DEQUANT_FORM(Name, const S scale EXPLORER_##TMP, DequantParams params)                 \
    { Sim::Dequant(mode, room, dst, src, scale, params, params.m * params.n); }                     \
    EXPLORER_DEQUANT_FORM(Name, const LocalTensor<S>& scale EXPLORER_##TMP, uint32_t calCount)      \
    { Sim::Dequant(mode, room, dst, src, scale, Sim::RowsOf(src, scale), calCount); }               \
    EXPLORER_DEQUANT_FORM(Name, const LocalTensor<S>& scale EXPLORER_##TMP)                         \
    { Sim::Dequant(mode, room, dst, src, scale, Sim::RowsOf(src, scale), src.GetSize()); }

#define EXPLORER_ANTI_QUANT_FORM(Name, TMP, ...)                                                    \
    template <typename In, typename Out, bool isTranspose>                                          \
    void Name(const LocalTensor<Out>& dst, const LocalTensor<In>& src, __VA_ARGS__ EXPLORER_##TMP,  \
              uint32_t k, const AntiQuantShapeInfo& info = {})

#define EXPLORER_ANTI_QUANT(room, TMP, Name)                                                        \
    EXPLORER_ANTI_QUANT_FORM(Name, TMP, const LocalTensor<Out>& offset, const LocalTensor<Out>& scale) \
    { Sim::AntiQuant<isTranspose>(room, dst, src, offset, scale, k, info); }                        \
    EXPLORER_ANTI_QUANT_FORM(Name, TMP, const Out offset, const Out scale)                          \
    { Sim::AntiQuant<isTranspose>(room, dst, src, offset, scale, k, info); }

#define EXPLORER_FUNCTION(room, TMP, Name, method)                                                  \
    template <typename T, bool isReuseSource = false>                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src EXPLORER_##TMP, uint32_t calCount) \
    { Sim::CallLibrary(method, room, dst, src, calCount); }                                         \
    template <typename T, bool isReuseSource = false>                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src EXPLORER_##TMP)                  \
    { Sim::CallLibrary(method, room, dst, src, src.GetSize()); }

#define EXPLORER_POWER_FORM(room, TMP, Name, Base, Exponent, sized)                                 \
    template <typename T, bool isReuseSource = false, const PowerConfig& config = defaultPowerConfig> \
    void Name(const LocalTensor<T>& dst, const Base& base, const Exponent& exponent EXPLORER_##TMP, uint32_t calCount) \
    { Sim::CallLibrary("power", room, dst, Sim::Factor(base), Sim::Factor(exponent), calCount); }   \
    template <typename T, bool isReuseSource = false, const PowerConfig& config = defaultPowerConfig> \
    void Name(const LocalTensor<T>& dst, const Base& base, const Exponent& exponent EXPLORER_##TMP) \
    { Sim::CallLibrary("power", room, dst, Sim::Factor(base), Sim::Factor(exponent), sized.GetSize()); }

#define EXPLORER_POWER(room, TMP, Name)                                        \
    EXPLORER_POWER_FORM(room, TMP, Name, LocalTensor<T>, LocalTensor<T>, base) \
    EXPLORER_POWER_FORM(room, TMP, Name, LocalTensor<T>, T, base)              \
    EXPLORER_POWER_FORM(room, TMP, Name, T, LocalTensor<T>, exponent)

#define EXPLORER_PATTERN(room, TMP, Name, kind)                                                     \
    template <typename T, typename Axes, bool isReuseSource = false>                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src EXPLORER_##TMP, const uint32_t srcShape[], \
              bool srcInnerPad)                                                                     \
    { Sim::ReduceByPattern<Axes, isReuseSource>(kind, room, dst, src, srcShape, srcInnerPad); }

constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};
constexpr PowerConfig defaultPowerConfig{};

EXPLORER_BOTH_FORMS(EXPLORER_BROADCAST, Broadcast)
EXPLORER_BOTH_FORMS(EXPLORER_BROADCAST, BroadCast)
EXPLORER_BOTH_FORMS(EXPLORER_QUANT, AscendQuant)
EXPLORER_BOTH_FORMS(EXPLORER_DEQUANT, AscendDequant)
EXPLORER_BOTH_FORMS(EXPLORER_ANTI_QUANT, AscendAntiQuant)
EXPLORER_BOTH_FORMS(EXPLORER_FUNCTION, Sigmoid, "sigmoid")
EXPLORER_BOTH_FORMS(EXPLORER_FUNCTION, Tanh, "tanh")
EXPLORER_BOTH_FORMS(EXPLORER_FUNCTION, Log, "log")
EXPLORER_BOTH_FORMS(EXPLORER_FUNCTION, Log2, "log2")
EXPLORER_BOTH_FORMS(EXPLORER_FUNCTION, Log10, "log10")
EXPLORER_BOTH_FORMS(EXPLORER_POWER, Power)
EXPLORER_BOTH_FORMS(EXPLORER_PATTERN, ReduceSum, "sum")
EXPLORER_BOTH_FORMS(EXPLORER_PATTERN, ReduceMean, "mean")
EXPLORER_BOTH_FORMS(EXPLORER_PATTERN, ReduceProd, "prod")
EXPLORER_BOTH_FORMS(EXPLORER_PATTERN, ReduceMax, "max")
EXPLORER_BOTH_FORMS(EXPLORER_PATTERN, ReduceMin, "min")
EXPLORER_BOTH_FORMS(EXPLORER_PATTERN, ReduceAny, "any")
EXPLORER_BOTH_FORMS(EXPLORER_PATTERN, ReduceAll, "all")

// With no offset, AscendAntiQuant always takes a temporary buffer.
EXPLORER_ANTI_QUANT_FORM(AscendAntiQuant, WITH_TMP, const LocalTensor<Out>& scale)
{
    Sim::AntiQuant<isTranspose>(tmp, dst, src, nullptr, scale, k, info);
}

EXPLORER_ANTI_QUANT_FORM(AscendAntiQuant, WITH_TMP, const Out scale)
{
    Sim::AntiQuant<isTranspose>(tmp, dst, src, nullptr, scale, k, info);
}

}  // namespace AscendC
