// Vector instructions that are declared but not simulated, with the types that their calls need.
#pragma once

#include "params.h"
#include "tensor.h"
#include "unsimulated.h"

// Kernels pass instructions as pointers, which needs an overload with the exact parameters.
#define EXPLORER_UNSIMULATED_UNARY(Name, Count) \
    EXPLORER_UNSIMULATED(Name)                  \
    template <typename T, bool = false>         \
    void Name(const LocalTensor<T>&, const LocalTensor<T>&, Count) { Sim::Unsimulated(#Name); }

#define EXPLORER_UNSIMULATED_BINARY(Name, Count) \
    EXPLORER_UNSIMULATED(Name)                   \
    template <typename T, bool = false>          \
    void Name(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, Count) { Sim::Unsimulated(#Name); }

#define EXPLORER_UNSIMULATED_WITH_SCALAR(Name, Count) \
    EXPLORER_UNSIMULATED(Name)                        \
    template <typename T, bool = false>               \
    void Name(const LocalTensor<T>&, const LocalTensor<T>&, const T&, Count) { Sim::Unsimulated(#Name); }

namespace AscendC {

// Arithmetic and logic.
EXPLORER_UNSIMULATED_UNARY(Neg, const int32_t&)
EXPLORER_UNSIMULATED_UNARY(Not, const int32_t&)
EXPLORER_UNSIMULATED_UNARY(Reciprocal, const int32_t&)
EXPLORER_UNSIMULATED_UNARY(Relu, const int32_t&)
EXPLORER_UNSIMULATED_UNARY(Rsqrt, const int32_t&)
EXPLORER_UNSIMULATED_BINARY(And, const int32_t&)
EXPLORER_UNSIMULATED_BINARY(Or, const int32_t&)
EXPLORER_UNSIMULATED_BINARY(FusedMulAdd, const int32_t&)
EXPLORER_UNSIMULATED_BINARY(MulAddDst, const int32_t&)
EXPLORER_UNSIMULATED_WITH_SCALAR(Axpy, const int32_t&)
EXPLORER_UNSIMULATED_WITH_SCALAR(LeakyRelu, const int32_t&)
EXPLORER_UNSIMULATED_WITH_SCALAR(ShiftLeft, const int32_t&)
EXPLORER_UNSIMULATED_WITH_SCALAR(ShiftRight, const int32_t&)
EXPLORER_UNSIMULATED(AbsSub)
EXPLORER_UNSIMULATED(AddRelu)
EXPLORER_UNSIMULATED(Ands)
EXPLORER_UNSIMULATED(Divs)
EXPLORER_UNSIMULATED(ExpSub)
EXPLORER_UNSIMULATED(FusedAbsSub)
EXPLORER_UNSIMULATED(FusedExpSub)
EXPLORER_UNSIMULATED(FusedMulAddRelu)
EXPLORER_UNSIMULATED(MulAddRelu)
EXPLORER_UNSIMULATED(Mull)
EXPLORER_UNSIMULATED(Ors)
EXPLORER_UNSIMULATED(Prelu)
EXPLORER_UNSIMULATED(SubRelu)
EXPLORER_UNSIMULATED(Subs)
EXPLORER_UNSIMULATED(BilinearInterpolation)

// Casts that do more than Cast.
struct VdeqInfo {
    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};

    VdeqInfo(const float* = nullptr, const int16_t* = nullptr, const bool* = nullptr) {}
};

EXPLORER_UNSIMULATED(AddDeqRelu)
EXPLORER_UNSIMULATED(AddReluCast)
EXPLORER_UNSIMULATED(CastDeq)
EXPLORER_UNSIMULATED(CastDequant)
EXPLORER_UNSIMULATED(FusedMulsCast)
EXPLORER_UNSIMULATED(MulCast)
EXPLORER_UNSIMULATED(MulsCast)
EXPLORER_UNSIMULATED(SubReluCast)
EXPLORER_UNSIMULATED(Truncate)
EXPLORER_UNSIMULATED_AS(AddDeqRelu, auto)

// Comparing and selecting.
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

EXPLORER_UNSIMULATED(Compare)
EXPLORER_UNSIMULATED(Compares)
EXPLORER_UNSIMULATED(CompareScalar)
EXPLORER_UNSIMULATED(GetCmpMask)
EXPLORER_UNSIMULATED(Select)
EXPLORER_UNSIMULATED(SetCmpMask)

// Gathering and scattering.
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };

struct GatherMaskParams {
    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;

    GatherMaskParams() {}
    GatherMaskParams(uint8_t src0Blk, uint16_t repeats, uint16_t src0Rep, uint8_t src1Rep)
        : src0BlockStride(src0Blk), repeatTimes(repeats), src0RepeatStride(src0Rep), src1RepeatStride(src1Rep) {}
};

using GatherRepeatParams = BrcbRepeatParams;

EXPLORER_UNSIMULATED(CreateVecIndex)
EXPLORER_UNSIMULATED(DeInterleave)
EXPLORER_UNSIMULATED(Gather)
EXPLORER_UNSIMULATED(Gatherb)
EXPLORER_UNSIMULATED(GatherMask)
EXPLORER_UNSIMULATED(Interleave)
EXPLORER_UNSIMULATED(Scatter)
EXPLORER_UNSIMULATED(VectorPadding)

// Reductions over a whole tensor, and over pairs.
EXPLORER_UNSIMULATED(GetReduceMaxMinCount)
EXPLORER_UNSIMULATED(GetReduceRepeatMaxMinSpr)
EXPLORER_UNSIMULATED(PairReduceSum)
EXPLORER_UNSIMULATED(ReduceMax)
EXPLORER_UNSIMULATED(ReduceMin)
EXPLORER_UNSIMULATED(ReduceSum)
EXPLORER_UNSIMULATED_WITH_MODE(ReducePairElem)
EXPLORER_UNSIMULATED_AS(ReducePairElem, auto, typename, typename, auto)
EXPLORER_UNSIMULATED_ELEMENT(GetAccVal)
EXPLORER_UNSIMULATED_ELEMENT(GetReduceRepeatSumSpr)

// Transposes.
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N, TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY, TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM, TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW, TRANSPOSE_ND2ND_021, TRANSPOSE_ND2ND_102,
    TRANSPOSE_ND2ND_210, TRANSPOSE_ND2NZ_WITH_INTLV
};

struct TransposeParamsExt {
    uint16_t nSize, cSize, hSize, wSize;
    TransposeType transposeType;

    constexpr TransposeParamsExt(uint16_t n = 0, uint16_t c = 0, uint16_t h = 0, uint16_t w = 0,
                                 TransposeType type = TransposeType::TRANSPOSE_ND2ND_B16)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
};

struct TransDataTo5HDParams {
    bool dstHighHalf, srcHighHalf;
    uint8_t repeatTimes;
    uint16_t dstRepStride, srcRepStride;

    constexpr TransDataTo5HDParams(bool dstHigh = false, bool srcHigh = false, uint8_t repeats = 1,
                                   uint16_t dstRep = 0, uint16_t srcRep = 0)
        : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRep),
          srcRepStride(srcRep) {}
};

EXPLORER_UNSIMULATED(TransDataTo5HD)
EXPLORER_UNSIMULATED(Transpose)

// Sorting.
struct MrgSort4Info {
    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;

    MrgSort4Info() {}
    MrgSort4Info(const uint16_t* lengths, bool stopsEarly, uint16_t validLists, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(stopsEarly),
          validBit(validLists), repeatTimes(repeats) {}
};

template <typename T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;

    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                   const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}
};

EXPLORER_UNSIMULATED(Concat)
EXPLORER_UNSIMULATED(Extract)
EXPLORER_UNSIMULATED(GetMrgSortResult)
EXPLORER_UNSIMULATED(MrgSort)
EXPLORER_UNSIMULATED(MrgSort4)
EXPLORER_UNSIMULATED(ProposalConcat)
EXPLORER_UNSIMULATED(ProposalExtract)
EXPLORER_UNSIMULATED(RpSort16)
EXPLORER_UNSIMULATED(Sort)
EXPLORER_UNSIMULATED(Sort32)

// Other forms of instructions that are simulated.
inline void SetDeqScale(float, int16_t, bool) { Sim::Unsimulated("SetDeqScale with an offset"); }

template <typename T>
void SetDeqScale(const LocalTensor<T>&, const VdeqInfo&) { Sim::Unsimulated("SetDeqScale with a tensor"); }

#if __NPU_ARCH__ == 3510 || __NPU_ARCH__ == 5102
struct BinaryConfig { int8_t scalarTensorIndex = 1; };
struct BinaryDefaultType {};
constexpr BinaryConfig DEFAULT_BINARY_CONFIG;

// On A5 the scalar may come first, or be an element of a tensor.
#define EXPLORER_OTHER_SCALARS(Name)                                                                       \
    template <typename = void, bool = true, BinaryConfig = DEFAULT_BINARY_CONFIG, typename T, typename Src0> \
    void Name(const LocalTensor<T>&, const Src0&, const LocalTensor<T>&, EXPLORER_ANY_ARGUMENTS)           \
    {                                                                                                      \
        Sim::Unsimulated(#Name " with its scalar first, or in a tensor");                                  \
    }

EXPLORER_OTHER_SCALARS(Adds)
EXPLORER_OTHER_SCALARS(Muls)
EXPLORER_OTHER_SCALARS(Maxs)
EXPLORER_OTHER_SCALARS(Mins)

template <typename T>
void Duplicate(const LocalTensor<T>&, const LocalTensor<T>&, const int32_t&)
{
    Sim::Unsimulated("Duplicate with its scalar in a tensor");
}
#endif

}  // namespace AscendC
