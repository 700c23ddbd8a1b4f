// The high-level library, whose calls each issue many instructions. These are not simulated.
// A name that is also in library.h stands here for its other forms, such as those of A5.
#pragma once

#include "declared_vector.h"
#include "library_tiling.h"

namespace AscendC {

// Mathematical functions.
EXPLORER_UNSIMULATED_UNARY(Acos, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Acosh, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Asin, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Asinh, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Atan, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Atanh, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Cos, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Cosh, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Digamma, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Erf, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Erfc, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Floor, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Frac, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Lgamma, uint32_t)
EXPLORER_OTHER_FORMS(Log, "in A5's forms")
EXPLORER_OTHER_FORMS(Log10, "in A5's forms")
EXPLORER_OTHER_FORMS(Log2, "in A5's forms")
EXPLORER_UNSIMULATED_UNARY(Round, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Sign, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Sin, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Sinh, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Tan, uint32_t)
EXPLORER_OTHER_FORMS(Tanh, "in A5's forms")
EXPLORER_UNSIMULATED_UNARY(Trunc, uint32_t)
EXPLORER_UNSIMULATED(ClampMax)
EXPLORER_UNSIMULATED(ClampMin)
EXPLORER_UNSIMULATED(CumSum)
EXPLORER_UNSIMULATED(Fmod)
EXPLORER_UNSIMULATED(Hypot)
EXPLORER_UNSIMULATED(IsFinite)
EXPLORER_UNSIMULATED(Where)
EXPLORER_UNSIMULATED(Xor)
EXPLORER_UNSIMULATED_WITH_MODE(BitwiseAnd)
EXPLORER_UNSIMULATED_WITH_MODE(BitwiseNot)
EXPLORER_UNSIMULATED_WITH_MODE(BitwiseOr)
EXPLORER_UNSIMULATED_WITH_MODE(BitwiseXor)
EXPLORER_UNSIMULATED_WITH_MODE(Clamp)
EXPLORER_UNSIMULATED_WITH_MODE(Fma)
EXPLORER_UNSIMULATED_WITH_MODE(IsInf)
EXPLORER_UNSIMULATED_WITH_MODE(IsNan)
EXPLORER_UNSIMULATED_WITH_MODE(LogicalAnd)
EXPLORER_UNSIMULATED_WITH_MODE(LogicalAnds)
EXPLORER_UNSIMULATED_WITH_MODE(LogicalNot)
EXPLORER_UNSIMULATED_WITH_MODE(LogicalOr)
EXPLORER_UNSIMULATED_WITH_MODE(LogicalOrs)
EXPLORER_UNSIMULATED_WITH_MODE(LogicalXor)
EXPLORER_UNSIMULATED_WITH_MODE(PhiloxRandom)
EXPLORER_UNSIMULATED_WITH_MODE(Rint)
EXPLORER_UNSIMULATED_WITH_MODE(SinCos)

// These two share their names with calls that do run.
template <typename T, bool = false>
void Ceil(const LocalTensor<T>&, const LocalTensor<T>&, EXPLORER_ANY, EXPLORER_ANY)
{
    Sim::Unsimulated("Ceil of a tensor");
}

template <typename T, uint8_t taylorExpandLevel, bool = false>
void Exp(const LocalTensor<T>&, const LocalTensor<T>&, Sim::Any, EXPLORER_ANY)
{
    Sim::Unsimulated("Exp by a Taylor series");
}

enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class CosAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct AtanConfig { AtanAlgo algo{}; };
struct CosConfig { CosAlgo algo{}; };
struct SinConfig { SinAlgo algo{}; };
struct ErfConfig { ErfAlgo algo{}; };
struct PowerConfig { PowerAlgo algo{}; };
struct TanhConfig { TanhAlgo algo{}; };
struct FmodConfig { FmodAlgo algo{}; uint32_t iterationNum = 0; };
struct CumSumConfig { bool isLastAxis = true, isReuseSource = false, outputLastRow = false; CumSumAlgorithm algorithm{}; };
struct CumSumInfo { uint32_t outter = 0, inner = 0; };
struct PhiloxRandomParams { uint32_t stride = 0, row = 0, column = 0; };

// Activations.
enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig { bool isCheckTiling = true; uint32_t oriSrcM = 0, oriSrcK = 0; SoftmaxMode mode{}; };
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;
struct SoftMaxParams { uint32_t srcM, srcK, oriSrcM, oriSrcK, loopCnt, splitMeanCnt; float alpha; };
struct SoftMaxShapeInfo { uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0; };

EXPLORER_UNSIMULATED_UNARY(Gelu, uint32_t)
EXPLORER_UNSIMULATED_UNARY(Silu, uint32_t)
EXPLORER_UNSIMULATED(FasterGelu)
EXPLORER_UNSIMULATED(FasterGeluV2)
EXPLORER_UNSIMULATED(GeGLU)
EXPLORER_UNSIMULATED(LogSoftMax)
EXPLORER_UNSIMULATED(ReGlu)
EXPLORER_UNSIMULATED(SimpleSoftMax)
EXPLORER_UNSIMULATED(SoftMax)
EXPLORER_UNSIMULATED(SoftmaxFlash)
EXPLORER_UNSIMULATED(SoftmaxFlashV2)
EXPLORER_UNSIMULATED(SoftmaxFlashV3)
EXPLORER_UNSIMULATED(SoftmaxGrad)
EXPLORER_UNSIMULATED(SoftmaxGradFront)
EXPLORER_UNSIMULATED(SwiGLU)
EXPLORER_UNSIMULATED(Swish)

EXPLORER_UNSIMULATED_RESULT(SoftMaxTiling, SoftMaxFlashV2TilingFunc)

template <typename, typename, auto...>
bool AdjustSoftMaxRes(EXPLORER_ANY_ARGUMENTS) { return Sim::Unsimulated("AdjustSoftMaxRes"), false; }

// Normalizations.
enum class ReducePattern : uint32_t { AR, RA, R, ARA, ARAR, RAR, RARA };
struct LayerNormConfig { bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true; };
struct NormalizeConfig {
    ReducePattern reducePattern{};
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
struct LayerNormPara { uint32_t aLength = 0, rLength = 0, rLengthWithPadding = 0; };
struct NormalizePara { uint32_t aLength = 0, rLength = 0, rLengthWithPadding = 0; };
struct WelfordUpdateConfig { bool isInplace = false; };
struct WelfordFinalizeConfig { bool isCorrection = false; };
struct WelfordUpdateParam { uint32_t rnLength, abLength, abComputeLength; float nRec; };
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec, rRecWithCorrection;
};

EXPLORER_UNSIMULATED(BatchNorm)
EXPLORER_UNSIMULATED(DeepNorm)
EXPLORER_UNSIMULATED(GroupNorm)
EXPLORER_UNSIMULATED(LayerNorm)
EXPLORER_UNSIMULATED(LayerNormGrad)
EXPLORER_UNSIMULATED(LayerNormGradBeta)
EXPLORER_UNSIMULATED(Normalize)
EXPLORER_UNSIMULATED(RmsNorm)
EXPLORER_UNSIMULATED(WelfordUpdate)
EXPLORER_UNSIMULATED_WITH_MODE(WelfordFinalize)

// Quantization.
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct AscendQuantConfig {
    constexpr AscendQuantConfig(bool hasOffset = false, int32_t kDim = 1, RoundMode roundMode = RoundMode::CAST_RINT)
        : hasOffset(hasOffset), kDim(kDim), roundMode(roundMode) {}
    constexpr AscendQuantConfig(uint32_t calcCount, uint32_t offsetCount, uint32_t scaleCount, uint32_t workLocalSize,
                                bool hasOffset = false, int32_t kDim = 1, RoundMode roundMode = RoundMode::CAST_RINT)
        : calcCount(calcCount), offsetCount(offsetCount), scaleCount(scaleCount), workLocalSize(workLocalSize),
          hasOffset(hasOffset), kDim(kDim), roundMode(roundMode) {}

    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
    bool hasOffset;  // These three are for A5's forms with a policy.
    int32_t kDim;
    RoundMode roundMode;
};
struct DequantParams { uint32_t m = 0, n = 0, calCount = 0; };
struct AntiQuantShapeInfo { uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0; };

enum class AscendQuantPolicy { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP };
enum class AscendDeQuantPolicy { PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP };
using AscendAntiQuantPolicy = AscendQuantPolicy;
struct AscendDeQuantConfig { bool hasOffset; int32_t kDim = 1; };
struct AscendAntiQuantConfig { bool hasOffset, isTranspose; int32_t kDim = 1; };
struct AscendQuantParam { uint32_t m, n, calCount, groupSize = 0; };
using AscendDeQuantParam = AscendQuantParam;
using AscendAntiQuantParam = AscendQuantParam;

EXPLORER_OTHER_FORMS(AscendAntiQuant, "in A5's forms")
EXPLORER_OTHER_FORM(AscendAntiQuant, "in A5's forms", typename, typename, typename, auto, auto...)
EXPLORER_OTHER_FORMS(AscendDequant, "in A5's forms")
EXPLORER_OTHER_FORM(AscendDequant, "in A5's forms", typename, typename, typename, auto, auto...)
EXPLORER_OTHER_FORMS(AscendQuant, "in A5's forms")
EXPLORER_OTHER_FORM(AscendQuant, "in A5's forms", typename, typename, typename, auto, auto...)

// Reductions. In a pattern, R is an axis that is reduced and A one that is kept.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
struct R {};
struct ARA {};
struct RAR {};
}  // namespace Pattern::Reduce

struct SumParams { uint32_t outter = 1, inner = 0, n = 0; };
struct MeanParams { uint32_t outter = 1, inner = 0, n = 0; };

EXPLORER_UNSIMULATED(Mean)
EXPLORER_UNSIMULATED(ReduceXorSum)
EXPLORER_UNSIMULATED(Sum)

// Shapes, indices and selections.
struct PadParams { uint16_t leftPad = 0, rightPad = 0; int32_t padValue = 0; };
struct UnPadParams { uint16_t leftPad = 0, rightPad = 0; };
struct DropOutShapeInfo { uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0; };
struct SelectWithBytesMaskShapeInfo { uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0; };
struct BroadcastTiling {};
struct TransDataConfig { DataFormat srcFormat, dstFormat; };

EXPLORER_OTHER_FORMS(Broadcast, "in A5's forms")
EXPLORER_UNSIMULATED(ConfusionTranspose)
EXPLORER_UNSIMULATED(DropOut)
EXPLORER_UNSIMULATED(GetBroadcastTilingInfo)
EXPLORER_UNSIMULATED(Pad)
EXPLORER_UNSIMULATED(SelectWithBytesMask)
EXPLORER_UNSIMULATED(UnPad)
EXPLORER_UNSIMULATED_WITH_MODE(TransData)

// Sorting.
enum class SortType { RADIX_SORT, MERGE_SORT };
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct SortConfig { SortType type{}; bool isDescend = false; };
struct TopKConfig { TopKAlgo algo = TopKAlgo::MERGE_SORT; TopKOrder order{}; bool sorted = true; };
struct TopKInfo { int32_t outter = 1, inner = 0, n = 0; };

EXPLORER_UNSIMULATED(TopK)

}  // namespace AscendC
