// The Matmul library, as far as a kernel needs it to build. It is not simulated: the first use of a
// Matmul object gives a finding.
#pragma once

#include "bridge.h"
#include "cube_matmul_config.h"
#include "cube_tiling.h"
#include "tensor.h"

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION, srcPos = SRCPOS;
    static constexpr CubeFormat format = FORMAT;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false, auto...>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, ISTRANS> {};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false, auto...>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS> {};

template <auto copyOut = nullptr, auto copyA1 = nullptr, auto copyB1 = nullptr>
struct MatmulCallBackFunc {};

// What a callback that copies results out is told.
struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0, oriNSize = 0;
    uint32_t dstStride = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0, cbufWorkspaceAddr = 0;
    int curM = 0, curN = 0;
};

template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<std::is_same_v<T, int8_t> || std::is_same_v<T, int4b_t>, int32_t, float>;
};

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1;
}

namespace Impl::Detail {
#define EXPLORER_POLICY(Name)              \
    template <const auto&, typename...>    \
    struct Name {};
EXPLORER_POLICY(MatmulPolicy) EXPLORER_POLICY(MatmulWithScalePolicy) EXPLORER_POLICY(NBuffer33MatmulPolicy)
EXPLORER_POLICY(SplitMMatmulPolicy) EXPLORER_POLICY(SplitNMatmulPolicy) EXPLORER_POLICY(TrianLowerMatmulPolicy)
EXPLORER_POLICY(TrianUpperMatmulPolicy)
#undef EXPLORER_POLICY
}  // namespace Impl::Detail

#define EXPLORER_METHOD(Result, Name)                  \
    template <auto... options, typename... Arguments>  \
    Result Name(const Arguments&...)                   \
    {                                                  \
        Sim::Unsimulated("The Matmul library");        \
        return Result();                               \
    }

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>,
          template <const auto&, typename...> class MATMUL_POLICY = Impl::Detail::MatmulPolicy>
struct Matmul {
    using AType = A_TYPE;
    using BType = B_TYPE;
    using CType = C_TYPE;
    using BiasType = BIAS_TYPE;

    // Kernels take a GlobalTensor from some forms of GetTensorC, and nothing from the others.
    EXPLORER_METHOD(GlobalTensor<typename C_TYPE::T>, GetTensorC)
    EXPLORER_METHOD(GlobalTensor<typename C_TYPE::T>, GetBatchTensorC)
    EXPLORER_METHOD(GlobalTensor<typename C_TYPE::T>, GetBatchC)
    EXPLORER_METHOD(MatrixOffset, GetOffsetC)
    EXPLORER_METHOD(uint8_t, GetSubBlockIdx)
    EXPLORER_METHOD(bool, Iterate)
    EXPLORER_METHOD(void, Init) EXPLORER_METHOD(void, End) EXPLORER_METHOD(void, SetOrgShape)
    EXPLORER_METHOD(void, SetSingleShape) EXPLORER_METHOD(void, SetTail) EXPLORER_METHOD(void, SetTensorA)
    EXPLORER_METHOD(void, SetTensorB) EXPLORER_METHOD(void, SetTensorScaleA)
    EXPLORER_METHOD(void, SetTensorScaleB) EXPLORER_METHOD(void, SetTensorAWithCopy)
    EXPLORER_METHOD(void, SetTensorBWithCopy) EXPLORER_METHOD(void, SetBias) EXPLORER_METHOD(void, DisableBias)
    EXPLORER_METHOD(void, ClearBias) EXPLORER_METHOD(void, SetBatchNum) EXPLORER_METHOD(void, SetNBatchOutNum)
    EXPLORER_METHOD(void, SetSelfDefineData) EXPLORER_METHOD(void, SetUserDefInfo)
    EXPLORER_METHOD(void, SetSparseIndex) EXPLORER_METHOD(void, SetAntiQuantScalar)
    EXPLORER_METHOD(void, SetAntiQuantVector) EXPLORER_METHOD(void, SetQuantScalar)
    EXPLORER_METHOD(void, SetQuantVector) EXPLORER_METHOD(void, SetHF32) EXPLORER_METHOD(void, SetSubBlockIdx)
    EXPLORER_METHOD(void, SetWorkspace) EXPLORER_METHOD(void, SetLocalWorkspace)
    EXPLORER_METHOD(void, IterateAll) EXPLORER_METHOD(void, IterateBatch) EXPLORER_METHOD(void, IterateNBatch)
    EXPLORER_METHOD(void, WaitIterateAll) EXPLORER_METHOD(void, WaitIterateBatch)
    EXPLORER_METHOD(void, WaitGetTensorC) EXPLORER_METHOD(void, AsyncGetTensorC)
};
#undef EXPLORER_METHOD

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>,
          template <const auto&, typename...> class MATMUL_POLICY = Impl::Detail::MatmulPolicy>
using MatmulImpl = Matmul<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;

}  // namespace AscendC

namespace matmul = AscendC;

#define __kfc_workspace__  // marks the argument that the library keeps its messages in
#define REGIST_MATMUL_OBJ(...) AscendC::Sim::Unsimulated("The Matmul library")
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
