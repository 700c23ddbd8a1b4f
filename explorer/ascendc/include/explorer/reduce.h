// Reductions with one result for each repeat, block or pair, under their new and old names.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {
namespace Sim {

constexpr const char* OrderName(ReduceOrder order)
{
    constexpr const char* NAMES[] = {"VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX"};
    return NAMES[static_cast<int>(order)];
}

constexpr const char* Choose(ReduceType type, const char* sum, const char* largest, const char* smallest)
{
    return type == ReduceType::SUM ? sum : type == ReduceType::MAX ? largest : smallest;
}

}  // namespace Sim

template <ReduceType type, typename T, typename U, bool isSetMask = true, Sim::MaskType Mask>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                  int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
{
    Sim::Call("vector_reduce", Sim::Choose(type, "whole_reduce_sum", "whole_reduce_max", "whole_reduce_min"),
              Sim::MaskArgument<isSetMask>(mask), repeatTime, Sim::Fields(dstRepStride, srcBlkStride, srcRepStride),
              dst, src, type == ReduceType::SUM ? "" : Sim::OrderName(order));
}

template <ReduceType type, typename T, typename U, bool isSetMask = true, Sim::MaskType Mask>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                     int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    Sim::Call("vector_reduce", Sim::Choose(type, "block_reduce_sum", "block_reduce_max", "block_reduce_min"),
              Sim::MaskArgument<isSetMask>(mask), repeatTime, Sim::Fields(dstRepStride, srcBlkStride, srcRepStride),
              dst, src, "");
}

#define EXPLORER_WHOLE_REDUCE(Name, TYPE)                                                          \
    template <typename T, bool isSetMask = true, Sim::MaskType Mask>                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, int32_t repeatTime, \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,                    \
              ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)                                  \
    {                                                                                              \
        ReduceRepeat<ReduceType::TYPE, T, T, isSetMask>(                                           \
            dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride, order);          \
    }

// Under these names, repeatTime comes before the mask.
#define EXPLORER_BLOCK_REDUCE(Name, TYPE)                                                          \
    template <typename T, bool isSetMask = true, Sim::MaskType Mask>                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, Mask mask, \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)                    \
    {                                                                                              \
        ReduceDataBlock<ReduceType::TYPE, T, T, isSetMask>(                                        \
            dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);                 \
    }

EXPLORER_WHOLE_REDUCE(WholeReduceSum, SUM)
EXPLORER_WHOLE_REDUCE(WholeReduceMax, MAX)
EXPLORER_WHOLE_REDUCE(WholeReduceMin, MIN)
EXPLORER_BLOCK_REDUCE(BlockReduceSum, SUM)
EXPLORER_BLOCK_REDUCE(BlockReduceMax, MAX)
EXPLORER_BLOCK_REDUCE(BlockReduceMin, MIN)

// A repeat has one result, so dstBlkStride has nothing to part.
template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     int32_t dstBlkStride, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride)
{
    Sim::Call("vector_reduce", "repeat_reduce_sum", Sim::MaskArgument<isSetMask>(mask), repeatTime,
              Sim::Fields(dstBlkStride, srcBlkStride, dstRepStride, srcRepStride), dst, src, "");
}

template <ReduceType type, typename T, typename U, bool isSetMask = true, Sim::MaskType Mask>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    static_assert(type == ReduceType::SUM, "ReducePairElem only adds.");
    Sim::Call("vector_reduce", "pair_reduce_sum", Sim::MaskArgument<isSetMask>(mask), repeatTime,
              Sim::Fields(dstRepStride, srcBlkStride, srcRepStride), dst, src, "");
}

template <typename T, bool isSetMask = true, Sim::MaskType Mask>
void PairReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, Mask mask,
                   int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    ReducePairElem<ReduceType::SUM, T, T, isSetMask>(
        dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

}  // namespace AscendC
