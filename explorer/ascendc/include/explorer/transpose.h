// Transposes of a square, of a tensor's axes, and of 16 blocks that lie anywhere.
#pragma once

#include <utility>

#include "params.h"
#include "tensor.h"

namespace AscendC {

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
    int32_t repeatTimes, dstRepStride, srcRepStride;

    constexpr TransDataTo5HDParams(bool dstHigh = false, bool srcHigh = false, int64_t repeats = 1,
                                   int64_t dstRep = 0, int64_t srcRep = 0)
        : dstHighHalf(dstHigh), srcHighHalf(srcHigh), repeatTimes(repeats), dstRepStride(dstRep),
          srcRepStride(srcRep) {}

    Sim::FieldList<5> AsFields() const { return {{dstHighHalf, srcHighHalf, repeatTimes, dstRepStride, srcRepStride}}; }
};

namespace Sim {

using ListIndices = std::make_index_sequence<NCHW_CONV_ADDR_LIST_SIZE>;

template <typename Entry, size_t... INDEX>
void CallWithLists(const char* typeName, const Entry* dstList, const Entry* srcList,
                   const TransDataTo5HDParams& params, std::index_sequence<INDEX...>)
{
    Call("transpose_lists", typeName, params.AsFields(), dstList[INDEX]..., srcList[INDEX]...);
}

}  // namespace Sim

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src)
{
    Sim::Call("transpose", dst, src);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& sharedTmpBuffer,
               const TransposeParamsExt& params)
{
    Sim::Call("transpose_axes", dst, src, sharedTmpBuffer,
              Sim::Fields(params.nSize, params.cSize, params.hSize, params.wSize), params.transposeType);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params)
{
    Sim::CallWithLists(LocalTensor<T>::TypeName(), dstList, srcList, params, Sim::ListIndices());
}

// Each entry is an address from GetPhyAddr.
template <typename T>
void TransDataTo5HD(uint64_t dstList[NCHW_CONV_ADDR_LIST_SIZE], uint64_t srcList[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& params)
{
    Sim::CallWithLists(LocalTensor<T>::TypeName(), dstList, srcList, params, Sim::ListIndices());
}

template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params)
{
    Sim::Call("transpose_stored_lists", LocalTensor<T>::TypeName(), params.AsFields(), dst, src);
}

}  // namespace AscendC
