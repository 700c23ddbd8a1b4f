// The parameter structs and modes of vector instructions and plain copies.
//
// On a device most of these fields have 8 or 16 bits, and a larger value wraps without a word. Here
// they are wider, so that the simulator sees what the program meant and can say that it would wrap.
#pragma once

#include "constants.h"
#include "scalars.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID,
    UNKNOWN = 0xFF
};
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType : uint8_t { NONE, SUM, MIN, MAX };
enum class PaddingMode : uint8_t { Normal, Compact };

namespace Sim {

constexpr const char* RoundModeName(RoundMode mode)
{
    constexpr const char* NAMES[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID"};
    return mode <= RoundMode::CAST_HYBRID ? NAMES[static_cast<int>(mode)] : "UNKNOWN";
}

}  // namespace Sim

// Strides run from start to start, in blocks.
struct UnaryRepeatParams {
    int32_t dstBlkStride = DEFAULT_BLK_STRIDE;
    int32_t srcBlkStride = DEFAULT_BLK_STRIDE;
    int32_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    int32_t srcRepStride = DEFAULT_REPEAT_STRIDE;
    bool halfBlock = false;  // for CastDequant alone

    // Reserved.
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;

    constexpr UnaryRepeatParams() {}
    constexpr UnaryRepeatParams(int64_t dstBlk, int64_t srcBlk, int64_t dstRep, int64_t srcRep, bool isHalf = false)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep), halfBlock(isHalf) {}

    Sim::FieldList<4> AsFields() const { return {{dstBlkStride, srcBlkStride, dstRepStride, srcRepStride}}; }
};

struct BinaryRepeatParams {
    int32_t dstBlkStride = DEFAULT_BLK_STRIDE;
    int32_t src0BlkStride = DEFAULT_BLK_STRIDE;
    int32_t src1BlkStride = DEFAULT_BLK_STRIDE;
    int32_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    int32_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    int32_t src1RepStride = DEFAULT_REPEAT_STRIDE;

    // Reserved.
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;

    constexpr BinaryRepeatParams() {}
    constexpr BinaryRepeatParams(
        int64_t dstBlk, int64_t src0Blk, int64_t src1Blk, int64_t dstRep, int64_t src0Rep, int64_t src1Rep)
        : dstBlkStride(dstBlk), src0BlkStride(src0Blk), src1BlkStride(src1Blk),
          dstRepStride(dstRep), src0RepStride(src0Rep), src1RepStride(src1Rep) {}

    Sim::FieldList<6> AsFields() const
    {
        return {{dstBlkStride, src0BlkStride, src1BlkStride, dstRepStride, src0RepStride, src1RepStride}};
    }
};

struct BrcbRepeatParams {
    int32_t dstBlkStride = DEFAULT_BLK_STRIDE;
    int32_t dstRepStride = DEFAULT_REPEAT_STRIDE;

    // Reserved.
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;

    constexpr BrcbRepeatParams() {}
    constexpr BrcbRepeatParams(int64_t dstBlk, int64_t dstRep) : dstBlkStride(dstBlk), dstRepStride(dstRep) {}

    Sim::FieldList<2> AsFields() const { return {{dstBlkStride, dstRepStride}}; }
};

// Unlike the others, its block strides start out as 0.
struct CopyRepeatParams {
    int32_t dstStride = 0;
    int32_t srcStride = 0;
    int32_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    int32_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;

    constexpr CopyRepeatParams() {}
    constexpr CopyRepeatParams(int64_t dstBlk, int64_t srcBlk, int64_t dstRep, int64_t srcRep)
        : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}

    Sim::FieldList<4> AsFields() const { return {{dstStride, srcStride, dstRepeatSize, srcRepeatSize}}; }
};

// A copy's strides are gaps, from the end of one burst to the start of the next. DataCopy counts
// blocks. DataCopyPad counts bytes, except for a gap in UB.
struct DataCopyParams {
    int32_t blockCount = 1;
    int32_t blockLen = 0;
    union { int32_t srcStride = 0; int32_t srcGap; };
    union { int32_t dstStride = 0; int32_t dstGap; };

    constexpr DataCopyParams() {}
    constexpr DataCopyParams(int64_t count, int64_t length, int64_t srcSkip, int64_t dstSkip)
        : blockCount(count), blockLen(length), srcStride(srcSkip), dstStride(dstSkip) {}

    Sim::FieldList<4> AsFields() const { return {{blockCount, blockLen, srcStride, dstStride}}; }
};

struct DataCopyExtParams {
    int32_t blockCount = 1;
    uint32_t blockLen = 0;
    int64_t srcStride = 0;
    int64_t dstStride = 0;
    uint32_t rsv = 0;

    constexpr DataCopyExtParams() {}
    constexpr DataCopyExtParams(int64_t count, int64_t length, int64_t srcSkip, int64_t dstSkip, int64_t reserved)
        : blockCount(count), blockLen(length), srcStride(srcSkip), dstStride(dstSkip), rsv(reserved) {}

    Sim::FieldList<4> AsFields() const { return {{blockCount, blockLen, srcStride, dstStride}}; }
};

// Padding counts elements.
template <typename T>
struct DataCopyPadExtParams {
    bool isPad = false;
    int32_t leftPadding = 0;
    int32_t rightPadding = 0;
    T paddingValue = T();

    constexpr DataCopyPadExtParams() {}
    constexpr DataCopyPadExtParams(bool usesValue, int64_t left, int64_t right, T value)
        : isPad(usesValue), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

// Its paddingValue holds the bits of an element, and not a number to be converted.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC
