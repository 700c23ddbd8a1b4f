// Code for vector registers and for SIMT threads, as A5 has. It builds, and is not simulated.
#pragma once

#include "arithmetic.h"
#include "declared_system.h"
#include "unsimulated.h"

// Some kernels name these namespaces on every chip.
namespace AscendC {
namespace Reg {}
namespace Simt {}
namespace MicroAPI = Reg;
}  // namespace AscendC

#if __NPU_ARCH__ > 3000

// The body is skipped, since its loops may wait for values that would never come.
#define __VEC_SCOPE__ if (::AscendC::Sim::Unsimulated("__VEC_SCOPE__"); false)

template <auto function, typename... Arguments>
void asc_vf_call(Arguments&&...) { AscendC::Sim::Unsimulated("asc_vf_call"); }

struct dim3 {
    uint32_t x, y, z;

    constexpr dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1) : x(width), y(height), z(depth) {}
};

// Only the bodies that are skipped can read these.
constexpr dim3 threadIdx{0, 0, 0}, blockIdx{0, 0, 0}, blockDim, gridDim;

namespace AscendC {

template <auto function, typename... Arguments>
void VF_CALL(Arguments&&...) { Sim::Unsimulated("VF_CALL"); }

namespace Sim {

// Kernels use both namespaces at once, so a register's Add must not compete with a tensor's.
template <typename T>
concept NotTensor = !requires(T tensor) { tensor.GetPhyAddr(); };

}  // namespace Sim

namespace Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class HistogramsBinType { BIN0, BIN1, BIN2, BIN3, BIN4, BIN5, BIN6, BIN7 };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_BDINTLV, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_DINTLV_B32, DIST_UNPACK_B8, DIST_UNPACK_B16,
    DIST_UNPACK_B32, DIST_UNPACK4_B8, DIST_BLK, DIST_E2B_B16, DIST_E2B_B32, DIST_SPLT4CHN_B8,
    DIST_SPLT2CHN_B8, DIST_SPLT2CHN_B16
};
enum class StoreDist {
    DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16,
    DIST_FIRST_ELEMENT_B32, DIST_PACK_B16, DIST_PACK_B32, DIST_PACK_B64, DIST_PACK4_B32, DIST_INTLV_B8,
    DIST_INTLV_B16, DIST_INTLV_B32, DIST_MRG4CHN_B8, DIST_MRG2CHN_B8, DIST_MRG2CHN_B16
};
using AscendC::ReduceType;

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

#if __NPU_ARCH__ == 3510 || __NPU_ARCH__ == 5102
struct DivSpecificMode { MaskMergeMode mrgMode{}; bool precisionMode = false; DivAlgo algo{}; };
struct SqrtSpecificMode { MaskMergeMode mrgMode{}; bool precisionMode = false; SqrtAlgo algo{}; };
struct ExpSpecificMode { MaskMergeMode mrgMode{}; ExpAlgo algo{}; };
struct LnSpecificMode { MaskMergeMode mrgMode{}; LnAlgo algo{}; };
struct LogSpecificMode { MaskMergeMode mrgMode{}; LogAlgo algo{}; };
#endif

struct RegTrait { int REG_NUM = 1; };
constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = RegTensor<T>;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    Sim::Any reg[REG_NUM];
};

struct DefaultType {};
struct MaskReg {};
struct AddrReg {};
struct UnalignReg {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

#define EXPLORER_REGISTER_AS(Name, ...)                        \
    template <__VA_ARGS__, Sim::NotTensor First, typename... Rest> \
    void Name(const First&, const Rest&...) { Sim::Unsimulated("Reg::" #Name); }

#define EXPLORER_REGISTER(Name)                         \
    EXPLORER_REGISTER_AS(Name, typename...)             \
    EXPLORER_REGISTER_AS(Name, typename, auto, auto...) \
    EXPLORER_REGISTER_AS(Name, typename, typename, auto, auto...)

#define EXPLORER_REGISTER_WITH_MODE(Name)         \
    EXPLORER_REGISTER(Name)                       \
    EXPLORER_REGISTER_AS(Name, auto, typename...) \
    EXPLORER_REGISTER_AS(Name, auto, typename, auto)

#define EXPLORER_REGISTER_RESULT(Result, Name) \
    template <typename, auto...>               \
    Result Name(EXPLORER_ANY_ARGUMENTS) { Sim::Unsimulated("Reg::" #Name); return {}; }

EXPLORER_REGISTER(Abs)
EXPLORER_REGISTER(AbsSub)
EXPLORER_REGISTER(Add)
EXPLORER_REGISTER(AddC)
EXPLORER_REGISTER(Adds)
EXPLORER_REGISTER(And)
EXPLORER_REGISTER(Arange)
EXPLORER_REGISTER(Axpy)
EXPLORER_REGISTER(Cast)
EXPLORER_REGISTER(Compare)
EXPLORER_REGISTER(Compares)
EXPLORER_REGISTER(CompareScalar)
EXPLORER_REGISTER(Copy)
EXPLORER_REGISTER(DataCopy)
EXPLORER_REGISTER(DataCopyGather)
EXPLORER_REGISTER(DataCopyGatherB)
EXPLORER_REGISTER(DataCopyScatter)
EXPLORER_REGISTER(DataCopyUnAlign)
EXPLORER_REGISTER(DataCopyUnAlignPost)
EXPLORER_REGISTER(DataCopyUnAlignPre)
EXPLORER_REGISTER(DeInterleave)
EXPLORER_REGISTER(Div)
EXPLORER_REGISTER(Duplicate)
EXPLORER_REGISTER_AS(Duplicate, typename, auto, typename, typename...)
EXPLORER_REGISTER(Exp)
EXPLORER_REGISTER(ExpSub)
EXPLORER_REGISTER(FusedAbsSub)
EXPLORER_REGISTER(FusedExpSub)
EXPLORER_REGISTER(FusedMulDstAdd)
EXPLORER_REGISTER(FusedMulsCast)
EXPLORER_REGISTER(Gather)
EXPLORER_REGISTER(GatherB)
EXPLORER_REGISTER(GatherMask)
EXPLORER_REGISTER(Histograms)
EXPLORER_REGISTER(Interleave)
EXPLORER_REGISTER(LeakyRelu)
EXPLORER_REGISTER(Ln)
EXPLORER_REGISTER(Load)
EXPLORER_REGISTER(LoadAlign)
EXPLORER_REGISTER(LoadUnAlign)
EXPLORER_REGISTER(LoadUnAlignPre)
EXPLORER_REGISTER(Log)
EXPLORER_REGISTER(Log10)
EXPLORER_REGISTER(Log2)
EXPLORER_REGISTER(MaskAnd)
EXPLORER_REGISTER(MaskDeInterleave)
EXPLORER_REGISTER(MaskGenWithRegTensor)
EXPLORER_REGISTER(MaskInterleave)
EXPLORER_REGISTER(MaskMov)
EXPLORER_REGISTER(MaskNot)
EXPLORER_REGISTER(MaskOr)
EXPLORER_REGISTER(MaskSel)
EXPLORER_REGISTER(MaskXor)
EXPLORER_REGISTER(Max)
EXPLORER_REGISTER(Maxs)
EXPLORER_REGISTER(Min)
EXPLORER_REGISTER(Mins)
EXPLORER_REGISTER(Move)
EXPLORER_REGISTER(Mul)
EXPLORER_REGISTER(Mula)
EXPLORER_REGISTER(MulAddDst)
EXPLORER_REGISTER(MulDstAdd)
EXPLORER_REGISTER(Mull)
EXPLORER_REGISTER(Muls)
EXPLORER_REGISTER(MulsCast)
EXPLORER_REGISTER(Neg)
EXPLORER_REGISTER(Not)
EXPLORER_REGISTER(Or)
EXPLORER_REGISTER(Prelu)
EXPLORER_REGISTER(PrefixSum)
EXPLORER_REGISTER(ReduceMax)
EXPLORER_REGISTER(ReduceMaxWithDataBlock)
EXPLORER_REGISTER(ReduceMin)
EXPLORER_REGISTER(ReduceMinWithDataBlock)
EXPLORER_REGISTER(ReduceSum)
EXPLORER_REGISTER(ReduceSumWithDataBlock)
EXPLORER_REGISTER(Relu)
EXPLORER_REGISTER(Scatter)
EXPLORER_REGISTER(Select)
EXPLORER_REGISTER(ShiftLeft)
EXPLORER_REGISTER(ShiftLefts)
EXPLORER_REGISTER(ShiftRight)
EXPLORER_REGISTER(ShiftRights)
EXPLORER_REGISTER(Sqrt)
EXPLORER_REGISTER(Squeeze)
EXPLORER_REGISTER(Store)
EXPLORER_REGISTER(StoreAlign)
EXPLORER_REGISTER(StoreUnAlign)
EXPLORER_REGISTER(StoreUnAlignPost)
EXPLORER_REGISTER(Sub)
EXPLORER_REGISTER(SubC)
EXPLORER_REGISTER(Truncate)
EXPLORER_REGISTER(Unsqueeze)
EXPLORER_REGISTER(Xor)
EXPLORER_REGISTER_WITH_MODE(MaskPack)
EXPLORER_REGISTER_WITH_MODE(MaskUnPack)
EXPLORER_REGISTER_WITH_MODE(Pack)
EXPLORER_REGISTER_WITH_MODE(UnPack)
EXPLORER_REGISTER_WITH_MODE(PairReduceElem)
EXPLORER_REGISTER_WITH_MODE(Reduce)
EXPLORER_REGISTER_WITH_MODE(ReduceDataBlock)
EXPLORER_REGISTER_RESULT(AddrReg, CreateAddrReg)
EXPLORER_REGISTER_RESULT(MaskReg, CreateMask)
EXPLORER_REGISTER_RESULT(MaskReg, MoveMask)
EXPLORER_REGISTER_RESULT(MaskReg, UpdateMask)
EXPLORER_UNSIMULATED_WITH_MODE(LocalMemBar)
using AscendC::ClearSpr, AscendC::GetSpr;

}  // namespace Reg

namespace Simt {

using Dim3 = dim3;
using AscendC::VF_CALL;

#define EXPLORER_SIMT(Name)                \
    template <typename T>                  \
    T Name(T, ...) { Sim::Unsimulated("Simt::" #Name); return {}; }

EXPLORER_SIMT(Abs)
EXPLORER_SIMT(Ceil)
EXPLORER_SIMT(Cos)
EXPLORER_SIMT(Exp)
EXPLORER_SIMT(Floor)
EXPLORER_SIMT(Fma)
EXPLORER_SIMT(Log)
EXPLORER_SIMT(Max)
EXPLORER_SIMT(Min)
EXPLORER_SIMT(Pow)
EXPLORER_SIMT(Rint)
EXPLORER_SIMT(Round)
EXPLORER_SIMT(Rsqrt)
EXPLORER_SIMT(Sin)
EXPLORER_SIMT(Sqrt)
EXPLORER_SIMT(Tanh)
EXPLORER_SIMT(UintDiv)
EXPLORER_SIMT(WarpReduceAddSync)
EXPLORER_SIMT(WarpReduceMaxSync)
EXPLORER_SIMT(WarpReduceMinSync)
EXPLORER_UNSIMULATED_RESULT(bool, IsFinite)
EXPLORER_UNSIMULATED_RESULT(bool, IsInf)
EXPLORER_UNSIMULATED_RESULT(bool, IsNan)
EXPLORER_UNSIMULATED_RESULT(uint32_t, GetBlockIdx)
EXPLORER_UNSIMULATED_RESULT(uint32_t, GetBlockNum)
EXPLORER_UNSIMULATED_RESULT(uint32_t, GetThreadIdx)
EXPLORER_UNSIMULATED_RESULT(uint32_t, GetThreadNum)
EXPLORER_UNSIMULATED_RESULT(uint32_t, GetWarpSize)
EXPLORER_UNSIMULATED_WITH_MODE(ThreadBarrier)
EXPLORER_UNSIMULATED_WITH_MODE(ThreadFence)
using AscendC::AtomicAdd, AscendC::AtomicCas, AscendC::AtomicExch, AscendC::AtomicMax, AscendC::AtomicMin;

}  // namespace Simt
}  // namespace AscendC

EXPLORER_UNSIMULATED_ELEMENT(asc_atomic_add)
EXPLORER_UNSIMULATED_ELEMENT(asc_atomic_cas)
EXPLORER_UNSIMULATED_ELEMENT(asc_atomic_exch)
EXPLORER_UNSIMULATED_ELEMENT(asc_atomic_max)
EXPLORER_UNSIMULATED_ELEMENT(asc_atomic_min)
EXPLORER_UNSIMULATED_RESULT(uint32_t, __umulhi)
EXPLORER_UNSIMULATED_RESULT(float, rsqrtf)
EXPLORER_UNSIMULATED(asc_dump)
EXPLORER_UNSIMULATED(asc_dump_reg)
EXPLORER_UNSIMULATED(asc_dump_ubuf)
EXPLORER_UNSIMULATED_WITH_MODE(asc_syncthreads)
EXPLORER_UNSIMULATED_WITH_MODE(asc_threadfence)

#endif
