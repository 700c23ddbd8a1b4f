// Reductions with one result for a whole tensor.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {

// With isSetMask false, A2A3 takes the count from the stored mask.
template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
               const int32_t count)
{
    if constexpr (isSetMask || __NPU_ARCH__ != 2201) {
        Sim::Call("reduce_sum", dst, src, sharedTmpBuffer, count);
    } else {
        Sim::Call("vector_masked", "reduce_sum", nullptr, 1, "src_rep_stride", DEFAULT_REPEAT_STRIDE, dst, src,
                  sharedTmpBuffer);
    }
}

template <typename T, Sim::MaskType Mask>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, Mask mask,
               const int32_t repeatTime, const int32_t srcRepStride)
{
    Sim::Call("vector_masked", "reduce_sum", Sim::MaskArgument<true>(mask), repeatTime, "src_rep_stride",
              srcRepStride, dst, src, sharedTmpBuffer);
}

#define EXPLORER_REDUCE_ALL(Name, method)                                                                  \
    template <typename T>                                                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, \
              const int32_t count, bool calIndex = false)                                                  \
    {                                                                                                      \
        Sim::Call(method, dst, src, sharedTmpBuffer, count, calIndex);                                     \
    }                                                                                                      \
    template <typename T, Sim::MaskType Mask>                                                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, \
              Mask mask, const int32_t repeatTime, const int32_t srcRepStride, bool calIndex = false)      \
    {                                                                                                      \
        Sim::Call("vector_masked", method, Sim::MaskArgument<true>(mask), repeatTime, "src_rep_stride",    \
                  srcRepStride, dst, src, sharedTmpBuffer, calIndex);                                      \
    }

EXPLORER_REDUCE_ALL(ReduceMax, "reduce_max")
EXPLORER_REDUCE_ALL(ReduceMin, "reduce_min")

// With no type, it gives the register's bits, of which the sum is the lowest.
template <typename T = int64_t>
T GetReduceRepeatSumSpr()
{
    if constexpr (std::is_same_v<T, int64_t>) {
        return Sim::Ask<T>("accumulator_bits");
    } else {
        return Sim::Ask<T>("get_acc_val", Sim::TYPE_NAME<T>);
    }
}

template <typename T = int64_t>
T GetAccVal()
{
    return GetReduceRepeatSumSpr<T>();
}

}  // namespace AscendC
