// Copies that turn a plain matrix into fractals in L1, and Fill, which pads them.
#pragma once

#include "bridge.h"
#include "scalars.h"
#include "tensor.h"

namespace AscendC {

// dstNzC0Stride and dstNzNStride count blocks, and the other strides elements.
struct Nd2NzParams {
    Nd2NzParams() {}
    Nd2NzParams(int64_t ndNum, int64_t nValue, int64_t dValue, int64_t srcNdMatrixStride, int64_t srcDValue,
                int64_t dstNzC0Stride, int64_t dstNzNStride, int64_t dstNzMatrixStride)
        : ndNum(ndNum), nValue(nValue), dValue(dValue), srcNdMatrixStride(srcNdMatrixStride), srcDValue(srcDValue),
          dstNzC0Stride(dstNzC0Stride), dstNzNStride(dstNzNStride), dstNzMatrixStride(dstNzMatrixStride) {}

    int32_t ndNum = 0;
    int32_t nValue = 0;  // rows
    uint32_t dValue = 0;  // columns
    uint64_t srcNdMatrixStride = 0;
    uint64_t srcDValue = 0;
    int32_t dstNzC0Stride = 0;
    int32_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

// The same, for a matrix that lies column by column.
struct Dn2NzParams {
    Dn2NzParams() {}
    Dn2NzParams(int64_t dnNum, int64_t nValue, int64_t dValue, int64_t srcDnMatrixStride, int64_t srcDValue,
                int64_t dstNzC0Stride, int64_t dstNzNStride, int64_t dstNzMatrixStride)
        : dnNum(dnNum), nValue(nValue), dValue(dValue), srcDnMatrixStride(srcDnMatrixStride), srcDValue(srcDValue),
          dstNzC0Stride(dstNzC0Stride), dstNzNStride(dstNzNStride), dstNzMatrixStride(dstNzMatrixStride) {}

    int32_t dnNum = 0;
    int32_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    int32_t dstNzC0Stride = 0;
    int32_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

// blockNum and dstGap count blocks in L1, but fractals in L0A and L0B.
template <typename T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(int64_t repeatTimes, T initValue)
        : repeatTimes(repeatTimes), initValue(initValue) {}
    InitConstValueParams(int64_t repeatTimes, int64_t blockNum, int64_t dstGap, T initValue)
        : repeatTimes(repeatTimes), blockNum(blockNum), dstGap(dstGap), initValue(initValue) {}

    int32_t repeatTimes = 0;
    int32_t blockNum = 0;
    int32_t dstGap = 0;
    T initValue = T();
};

namespace Sim {
template <typename Dst, typename Src>
void CopyNd2Nz(const Dst& dst, const Src& src, const Nd2NzParams& p)
{
    Call("copy_nd2nz", dst, src,
         Fields(p.ndNum, p.nValue, p.dValue, p.srcNdMatrixStride, p.srcDValue, p.dstNzC0Stride, p.dstNzNStride,
                p.dstNzMatrixStride));
}
}  // namespace Sim

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params)
{
    enableSmallC0 ? Sim::Unsimulated("DataCopy with enableSmallC0") : Sim::CopyNd2Nz(dst, src, params);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params)
{
    Sim::CopyNd2Nz(dst, src, params);
}

// Elsewhere this overload would make a list of eight numbers in braces ambiguous.
#if __NPU_ARCH__ == 3510
template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& p)
{
    if (enableSmallC0) {
        return Sim::Unsimulated("DataCopy with enableSmallC0");
    }
    Sim::Call("copy_dn2nz", dst, src,
              Sim::Fields(p.dnNum, p.nValue, p.dValue, p.srcDnMatrixStride, p.srcDValue, p.dstNzC0Stride,
                          p.dstNzNStride, p.dstNzMatrixStride));
}
#endif

template <typename T, typename U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& p)
{
    Sim::Call("fill_blocks", dst, Sim::Fields(p.repeatTimes, p.blockNum, p.dstGap), Sim::Value(p.initValue));
}

template <typename T, typename U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    Fill(dst, params);
}

}  // namespace AscendC
