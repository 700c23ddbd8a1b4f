// Gathering by offsets or by bits, and the sequences from which offsets are made.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
    int32_t src0BlockStride = DEFAULT_BLK_STRIDE;
    int32_t repeatTimes = 0;
    int32_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    int32_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;

    constexpr GatherMaskParams() {}
    constexpr GatherMaskParams(int64_t src0Blk, int64_t repeats, int64_t src0Rep, int64_t src1Rep)
        : src0BlockStride(src0Blk), repeatTimes(repeats), src0RepeatStride(src0Rep), src1RepeatStride(src1Rep) {}

    Sim::FieldList<4> AsFields() const { return {{src0BlockStride, repeatTimes, src0RepeatStride, src1RepeatStride}}; }
};

using GatherRepeatParams = BrcbRepeatParams;

template <typename T, typename U, GatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt)
{
    rsvdCnt = Sim::Ask<uint64_t>("gather_mask", dst, src0, src1Pattern, reduceMode, mask, params.AsFields());
}

template <typename T, GatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt)
{
    rsvdCnt = Sim::Ask<uint64_t>("gather_mask", dst, src0, src1Pattern, reduceMode, mask, params.AsFields());
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, uint32_t count)
{
    Sim::Call("gather", dst, src, srcOffset, srcBaseAddr, count);
}

template <typename T, Sim::MaskType Mask, typename Repeat>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, Mask mask, Repeat repeatTime, int64_t dstRepStride)
{
    Sim::Call("vector_masked", "gather", Sim::MaskArgument<true>(mask), repeatTime, "dst_rep_stride", dstRepStride,
              dst, src, srcOffset, srcBaseAddr);
}

template <typename T, typename Repeat>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
             Repeat repeatTime, const GatherRepeatParams& repeatParams)
{
    Sim::Call("gatherb", dst, src, offset, repeatTime, repeatParams.AsFields());
}

template <typename T>
void CreateVecIndex(LocalTensor<T> dst, const PrimT<T>& firstValue, uint32_t count)
{
    Sim::Call("create_vec_index", dst, Sim::Value(firstValue), count);
}

template <typename T, Sim::MaskType Mask, typename Repeat>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, Mask mask, Repeat repeatTime,
                    int64_t dstBlkStride, int64_t dstRepStride)
{
    Sim::CallWithRepeats<true>(
        "create_vec_index", mask, repeatTime, Sim::Fields(dstBlkStride, dstRepStride), dst, Sim::Value(firstValue));
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, const PrimT<T> firstValue, const PrimT<T> diffValue, int32_t count)
{
    Sim::Call("arith_progression", dst, Sim::Value(firstValue), Sim::Value(diffValue), count);
}

template <typename T>
void Arange(const LocalTensor<T>& dst, const PrimT<T> firstValue, const PrimT<T> diffValue, int32_t count)
{
    ArithProgression(dst, firstValue, diffValue, count);
}

}  // namespace AscendC
