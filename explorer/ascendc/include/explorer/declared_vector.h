// Vector instructions that are declared but not simulated, with the types that their calls need.
#pragma once

#include "compare.h"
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

namespace AscendC {

// Arithmetic and logic.
EXPLORER_UNSIMULATED_UNARY(Neg, const int32_t&)
EXPLORER_UNSIMULATED_BINARY(FusedMulAdd, const int32_t&)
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

// Comparing and selecting by way of the mask register.
EXPLORER_UNSIMULATED(GetCmpMask)
EXPLORER_UNSIMULATED(SetCmpMask)

// Interleaving and scattering.
EXPLORER_UNSIMULATED(DeInterleave)
EXPLORER_UNSIMULATED(Interleave)
EXPLORER_UNSIMULATED(Scatter)
EXPLORER_UNSIMULATED(VectorPadding)

// The register that holds the last maximum or minimum.
EXPLORER_UNSIMULATED(GetReduceMaxMinCount)
EXPLORER_UNSIMULATED(GetReduceRepeatMaxMinSpr)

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
#define EXPLORER_OTHER_FORM(Name, form, ...) \
    template <__VA_ARGS__>                   \
    void Name(EXPLORER_ANY_ARGUMENTS) { Sim::Unsimulated(#Name " " form); }

#define EXPLORER_OTHER_FORMS(Name, form)                     \
    EXPLORER_OTHER_FORM(Name, form, typename...)             \
    EXPLORER_OTHER_FORM(Name, form, typename, auto, auto...) \
    EXPLORER_OTHER_FORM(Name, form, typename, typename, auto, auto...)

EXPLORER_OTHER_FORMS(Compare, "into the mask register")
EXPLORER_OTHER_FORMS(Compares, "with its scalar first, or in a tensor")
EXPLORER_OTHER_FORMS(CompareScalar, "with its scalar first, or in a tensor")
EXPLORER_OTHER_FORMS(Select, "by the mask register or by bytes, or with its scalar in a tensor")
EXPLORER_OTHER_FORMS(ShiftLeft, "by a tensor")
EXPLORER_OTHER_FORMS(ShiftRight, "by a tensor")
EXPLORER_OTHER_FORMS(Axpy, "of the high-level library")
EXPLORER_OTHER_FORMS(Transpose, "of the high-level library")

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
