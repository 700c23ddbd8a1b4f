// A5's Quantize, Dequantize and AntiQuantize. A policy says which elements share a scale and an offset.
//
// They need no temporary buffer here, so one that is passed goes no further.
#pragma once

#include "library.h"

namespace AscendC {

enum class QuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };
enum class DequantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };
enum class AntiQuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
};
struct DequantizeConfig { DequantizePolicy policy; bool hasOffset = false; int32_t kDim = 1; };
struct AntiQuantizeConfig { AntiQuantizePolicy policy; bool hasOffset; int32_t kDim = 1; };

struct QuantizeParams { uint32_t m, n, groupSize = 0; };
struct DequantizeParams { uint32_t m, n, groupSize = 0; };
struct AntiQuantizeParams { uint32_t m, n, groupSize = 0; };

namespace Sim {

template <typename Config, typename Params, typename... Operands>
void ByPolicy(const char* method, const Config& config, const Params& params, const Operands&... operands)
{
    Call("library_by_policy", method, config.policy, config.kDim, operands..., Fields(params.m, params.n, params.groupSize));
}

template <bool hasOffset, typename T>
Argument OffsetIf(const T& offset)
{
    if constexpr (hasOffset) return Factor(offset);
    return Factor(nullptr);
}

}  // namespace Sim

#define EXPLORER_POLICY_FORM(Name, ...)                                                             \
    template <const Name##Config& config, typename Dst, typename Src, typename Scale, typename Offset> \
    void Name(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, __VA_ARGS__, const Name##Params& params)

#define EXPLORER_BY_POLICY(room, TMP, ...)                                                          \
    template <const QuantizeConfig& config, typename Dst, typename Src, typename Scale, typename Offset> \
    void Quantize(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src EXPLORER_##TMP, const Scale& scale, \
                  const Offset& offset, const QuantizeParams& params)                               \
    {                                                                                               \
        Sim::ByPolicy("quantize", config, params, Sim::RoundModeName(config.roundMode), dst, src,   \
                      Sim::Factor(scale), Sim::OffsetIf<config.hasOffset>(offset));                 \
    }                                                                                               \
    EXPLORER_POLICY_FORM(Dequantize, const Scale& scale, const Offset& EXPLORER_##TMP)              \
    { Sim::ByPolicy("dequantize", config, params, "", dst, src, Sim::Factor(scale)); }              \
    EXPLORER_POLICY_FORM(AntiQuantize, const Scale& scale, const Offset& offset EXPLORER_##TMP)     \
    {                                                                                               \
        Sim::ByPolicy("anti_quantize", config, params, "", dst, src, Sim::Factor(scale),            \
                      Sim::OffsetIf<config.hasOffset>(offset));                                     \
    }

EXPLORER_BOTH_FORMS(EXPLORER_BY_POLICY, )

}  // namespace AscendC
