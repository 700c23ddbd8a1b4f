// The Matmul library's compile-time settings. The library is not simulated, so only the sizes, which
// kernels compute with, are carried through.
#pragma once

#include "cube_tiling.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

// Kernels fill these structs in with designators, so the fields keep AscendC's order.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag, isPerTensor, hasAntiQuantOffset, doIBShareNorm, doSpecialMDL, enableInit;
    BatchMode batchMode;
    bool enableEnd, enableGetTensorC, enableSetOrgShape, enableSetBias, enableSetTail, enableQuantVector;
    bool enableSetDefineData;
    uint8_t iterateMode;
    bool enableReuse, enableUBReuse, enableL1CacheUB, intraBlockPartSum;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableDoubleCache, isBiasBatch, enableStaticPadZeros, isPartialOutput, enableMixDualMaster, isA2B2Shared;
    bool isEnableChannelSplit, enableKdimReorderLoad, isCO1Shared;
    uint32_t sharedCO1BufferSize;
    BatchOutMode bmmOutMode;
    bool enableL1BankConflictOptimise, enableRelu;
};

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
};

struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;
};

struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch;
    BatchOutMode bmmOutMode;
};

struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit, enableKdimReorderLoad;
    bool enableL1BankConflictOptimise, enableRelu;
};

struct MatmulBiasParams {
    bool enableSetBias;
};

struct MatrixOffset {
    int32_t offset, row, col, height, width;
};

constexpr MatmulConfig GetNormalConfig(auto...) { return {.doNorm = true}; }
constexpr MatmulConfig GetMDLConfig(auto...) { return {.doMultiDataLoad = true}; }
constexpr MatmulConfig GetSpecialMDLConfig(auto...) { return {.doSpecialMDL = true}; }
constexpr MatmulConfig GetIBShareNormConfig(auto...) { return {.doIBShareNorm = true}; }

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, auto...)
{
    return {.doBasicBlock = true, .basicM = basicM, .basicN = basicN, .basicK = basicK};
}

namespace AscendC::Sim {
constexpr void TakeSizes(MatmulConfig&, const auto&) {}
constexpr void TakeSizes(MatmulConfig& config, const MatmulShapeParams& shape)
{
    config.singleCoreM = shape.singleCoreM;
    config.singleCoreN = shape.singleCoreN;
    config.singleCoreK = shape.singleCoreK;
    config.basicM = shape.basicM;
    config.basicN = shape.basicN;
    config.basicK = shape.basicK;
}
}  // namespace AscendC::Sim

template <MatmulConfigMode mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params)
{
    MatmulConfig config = {};
    (AscendC::Sim::TakeSizes(config, params), ...);
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

struct MatmulApiStaticTiling : TCubeTiling {
    MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {
template <typename... Types>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t /* l1Size */ = 0)
{
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    tiling.M = tiling.singleCoreM = config.singleCoreM;
    tiling.N = tiling.singleCoreN = config.singleCoreN;
    tiling.Ka = tiling.Kb = tiling.singleCoreK = config.singleCoreK;
    tiling.baseM = config.basicM;
    tiling.baseN = config.basicN;
    tiling.baseK = config.basicK;
    return tiling;
}
}  // namespace AscendC
