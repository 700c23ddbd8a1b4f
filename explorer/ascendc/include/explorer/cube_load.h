// LoadData: fractals of 512 bytes go from L1 to L0A and L0B.
#pragma once

#include "bridge.h"
#include "scalars.h"
#include "tensor.h"

namespace AscendC {

// In fractals.
struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride, int64_t sid, int64_t dstGap,
                     bool ifTranspose, int64_t addrMode)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), sid(sid), dstGap(dstGap),
          ifTranspose(ifTranspose), addrMode(addrMode) {}

    int32_t startIndex = 0;
    int32_t repeatTimes = 0;
    int32_t srcStride = 0;
    int32_t sid = 0;
    int32_t dstGap = 0;
    bool ifTranspose = false;
    int32_t addrMode = 0;

    Sim::FieldList<7> AsFields() const { return {{startIndex, repeatTimes, srcStride, sid, dstGap, ifTranspose, addrMode}}; }
};
using LoadData2dParams = LoadData2DParams;

// In fractals, along two axes.
struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(int64_t mStartPosition, int64_t kStartPosition, int64_t mStep, int64_t kStep,
                       int64_t srcStride, int64_t dstStride, bool ifTranspose, int64_t sid)
        : mStartPosition(mStartPosition), kStartPosition(kStartPosition), mStep(mStep), kStep(kStep),
          srcStride(srcStride), dstStride(dstStride), ifTranspose(ifTranspose), sid(sid) {}

    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    int32_t mStep = 0;
    int32_t kStep = 0;
    int32_t srcStride = 0;
    int32_t dstStride = 0;
    bool ifTranspose = false;
    int32_t sid = 0;

    Sim::FieldList<8> AsFields() const
    {
        return {{mStartPosition, kStartPosition, mStep, kStep, srcStride, dstStride, ifTranspose, sid}};
    }
};

// In blocks of 16 x 2 scales.
struct LoadData2DMxParams {
    LoadData2DMxParams() {}
    LoadData2DMxParams(int64_t xStartPosition, int64_t yStartPosition, int64_t xStep, int64_t yStep,
                       int64_t srcStride, int64_t dstStride)
        : xStartPosition(xStartPosition), yStartPosition(yStartPosition), xStep(xStep), yStep(yStep),
          srcStride(srcStride), dstStride(dstStride) {}

    int32_t xStartPosition = 0;
    int32_t yStartPosition = 0;
    int32_t xStep = 0;
    int32_t yStep = 0;
    int32_t srcStride = 0;
    int32_t dstStride = 0;
};

// startIndex and srcStride count squares, and the gaps count fractals.
struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride, int64_t dstGap,
                              int64_t dstFracGap, int64_t addrMode = 0)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), dstGap(dstGap),
          dstFracGap(dstFracGap), addrMode(addrMode) {}

    int32_t startIndex = 0;
    int32_t repeatTimes = 0;
    int32_t srcStride = 0;
    int32_t dstGap = 0;
    int32_t dstFracGap = 0;
    int32_t addrMode = 0;
};

// In fractals.
struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() {}
    LoadData2dTransposeParamsV2(int64_t startIndex, int64_t repeatTimes, int64_t srcStride, int64_t dstGap,
                                int64_t dstFracGap, int64_t srcFracGap, int64_t addrMode = 0)
        : startIndex(startIndex), repeatTimes(repeatTimes), srcStride(srcStride), dstGap(dstGap),
          dstFracGap(dstFracGap), srcFracGap(srcFracGap), addrMode(addrMode) {}

    int32_t startIndex = 0;
    int32_t repeatTimes = 0;
    int32_t srcStride = 0;
    int32_t dstGap = 0;
    int32_t dstFracGap = 0;
    int32_t srcFracGap = 0;
    int32_t addrMode = 0;
};

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params)
{
    Sim::Call("load_2d", dst, src, params.AsFields());
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params)
{
    Sim::Call("load_2d", dst, src, params.AsFields());
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params)
{
    Sim::Call("load_2d_v2", dst, src, params.AsFields());
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParamsV2& params)
{
    Sim::Call("load_2d_v2", dst, src, params.AsFields());
}

// MX data and its scales, whose place follows from that of dst.
template <typename T, typename U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& mx)
{
    Sim::Call("load_mx", dst, src, srcMx, params.AsFields(),
              Sim::Fields(mx.xStartPosition, mx.yStartPosition, mx.xStep, mx.yStep, mx.srcStride, mx.dstStride));
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParams& p)
{
    Sim::Call("load_transposed", dst, src,
              Sim::Fields(p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap), p.addrMode);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParamsV2& p)
{
    Sim::Call("load_transposed", dst, src,
              Sim::Fields(p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap, p.srcFracGap), p.addrMode);
}

}  // namespace AscendC
