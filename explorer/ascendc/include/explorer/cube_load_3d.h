// The LoadData that unfolds an image for a convolution. With a 1 x 1 filter it loads a whole matrix.
#pragma once

#include "bridge.h"
#include "scalars.h"
#include "tensor.h"

namespace AscendC {

// Whether a call sets the image's size and the padding value itself, or takes what was set before.
struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
    constexpr IsResetLoad3dConfig(bool isSetFMatrix, bool isSetPadding)
        : isSetFMatrix(isSetFMatrix), isSetPadding(isSetPadding) {}
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};  // AscendC's spelling

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

// In elements.
template <typename T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[4], int64_t l1H, int64_t l1W, int64_t channelSize, int64_t kExtension,
                       int64_t mExtension, int64_t kStartPt, int64_t mStartPt, int64_t strideW, int64_t strideH,
                       int64_t filterW, int64_t filterH, int64_t dilationFilterW, int64_t dilationFilterH,
                       bool enTranspose, bool enSmallK, T padValue, bool filterSizeW = false,
                       bool filterSizeH = false, bool fMatrixCtrl = false)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(l1H), l1W(l1W), channelSize(channelSize),
          kExtension(kExtension), mExtension(mExtension), kStartPt(kStartPt), mStartPt(mStartPt), strideW(strideW),
          strideH(strideH), filterW(filterW), filterH(filterH), dilationFilterW(dilationFilterW),
          dilationFilterH(dilationFilterH), enTranspose(enTranspose), enSmallK(enSmallK), padValue(padValue),
          filterSizeW(filterSizeW), filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl) {}

    uint8_t padList[4] = {};  // left, right, top, bottom
    int32_t l1H = 0, l1W = 0, channelSize = 0;
    int32_t kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    int32_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue = T();
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

// The same fields, packed. The image's size comes from SetFmatrix.
struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(int64_t channelSize, bool enTranspose, bool enSmallK, bool filterSizeW, bool filterSizeH,
                          bool fMatrixCtrl, uint64_t extConfig, uint64_t filterConfig)
        : channelSize(channelSize), enTranspose(enTranspose), enSmallK(enSmallK), filterSizeW(filterSizeW),
          filterSizeH(filterSizeH), fMatrixCtrl(fMatrixCtrl), extConfig(extConfig), filterConfig(filterConfig) {}

    int32_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0;                  // 16 bits for each of kExtension to mStartPt, lowest first
    uint64_t filterConfig = 0x010101010101;  // 8 bits for each of strideW to dilationFilterH
};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() {}
    LoadDataRepeatParam(int64_t repeatStride, int64_t repeatTime, int64_t repeatMode, int64_t dstStride = 0)
        : repeatStride(repeatStride), repeatTime(repeatTime), repeatMode(repeatMode), dstStride(dstStride) {}

    int32_t repeatStride = 0;
    int32_t repeatTime = 1;
    int32_t repeatMode = 0;
    int32_t dstStride = 0;
};
struct LoadDataRepeatParamWithStride : LoadDataRepeatParam {
    using LoadDataRepeatParam::LoadDataRepeatParam;
};

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], const FmatrixMode& mode)
{
    Sim::Call("set_fmatrix", mode, l1H, l1W, Sim::Fields(padList[0], padList[1], padList[2], padList[3]));
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params)
{
    Sim::Call("set_load_3d_repeats", params.repeatTime);
}

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params)
{
    SetLoadDataRepeat(params);
}

inline void SetLoadDataBoundary(uint32_t boundaryValue)
{
    Sim::Call("set_load_3d_boundary", boundaryValue);
}

// Only a load with padding would use the value, and such a load is reported as not simulated.
template <typename T>
void SetLoadDataPaddingValue(const T) {}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& p)
{
    if (config.isSetFMatrix) {
        SetFmatrix(p.l1H, p.l1W, p.padList, FmatrixMode::FMATRIX_LEFT);
    }
    Sim::Call("load_3d", dst, src,
              Sim::Fields(p.channelSize, p.kExtension, p.mExtension, p.kStartPt, p.mStartPt, p.strideW, p.strideH,
                          p.filterW, p.filterH, p.dilationFilterW, p.dilationFilterH, p.enTranspose),
              p.fMatrixCtrl, p.enSmallK || p.filterSizeW || p.filterSizeH);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& p)
{
    const auto extent = [&](int index) { return static_cast<uint16_t>(p.extConfig >> 16 * index); };
    const auto filter = [&](int index) { return static_cast<uint8_t>(p.filterConfig >> 8 * index); };
    Sim::Call("load_3d", dst, src,
              Sim::Fields(p.channelSize, extent(0), extent(1), extent(2), extent(3), filter(0), filter(1), filter(2),
                          filter(3), filter(4), filter(5), p.enTranspose),
              p.fMatrixCtrl, p.enSmallK || p.filterSizeW || p.filterSizeH);
}

}  // namespace AscendC
