// Cube calls that are legal, but that the simulator lacks. Each gives a finding when it runs.
#pragma once

#include "bridge.h"
#include "cube_copy.h"
#include "cube_fixpipe.h"
#include "cube_load.h"
#include "cube_load_3d.h"
#include "cube_mmad.h"
#include "params.h"
#include "tensor.h"
#include "unsimulated.h"

namespace AscendC {

// Forms of calls whose other forms are simulated.

struct Nz2NdParamsFull {
    Nz2NdParamsFull() {}
    Nz2NdParamsFull(uint16_t ndNum, uint16_t nValue, uint16_t dValue, uint16_t srcNdMatrixStride, uint16_t srcNStride,
                    uint16_t dstDStride, uint16_t dstNdMatrixStride)
        : ndNum(ndNum), nValue(nValue), dValue(dValue), srcNdMatrixStride(srcNdMatrixStride), srcNStride(srcNStride),
          dstDStride(dstDStride), dstNdMatrixStride(dstNdMatrixStride) {}

    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

template <typename T>
void DataCopy(const GlobalTensor<T>&, const LocalTensor<T>&, const Nz2NdParamsFull&)
{
    Sim::Unsimulated("DataCopy with Nz2NdParamsFull");
}

template <typename T, typename U>
    requires(!std::is_same_v<T, U>)
void DataCopy(const LocalTensor<T>&, const LocalTensor<U>&, const DataCopyParams&)
{
    Sim::Unsimulated("DataCopy that converts a bias");
}

template <typename T>
void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const DataCopyParams&, const Nd2NzParams&)
{
    Sim::Unsimulated("DataCopyPad with Nd2NzParams");
}

template <typename T>
void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const DataCopyExtParams&, const Nd2NzParams&)
{
    Sim::Unsimulated("DataCopyPad with Nd2NzParams");
}

template <typename T>
struct LoadData3DParamsV1 {
    LoadData3DParamsV1() {}
    template <typename... Fields>
    LoadData3DParamsV1(const uint8_t[4], Fields...) {}

    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, c1Index = 0;
    int16_t leftTopW = 0, leftTopH = 0;
    uint8_t fetchFilterW = 0, fetchFilterH = 0, strideW = 0, strideH = 0, filterW = 0, filterH = 0;
    uint8_t dilationFilterW = 0, dilationFilterH = 0, jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0;
    T padValue = T();
};

template <typename T, const IsResetLoad3dConfig& = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadData(const LocalTensor<T>&, const LocalTensor<T>&, const LoadData3DParamsV1<U>&)
{
    Sim::Unsimulated("LoadData with LoadData3DParamsV1");
}

struct QuantParams {
    QuantParams(QuantMode_t quantPre = NoQuant, uint64_t deqScalar = 0) : quantPre(quantPre), deqScalar(deqScalar) {}

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

// The struct that came before FixpipeParamsV220.
template <typename T = int32_t>
struct FixpipeParams {
    FixpipeParams() {}
    FixpipeParams(uint16_t cburstNum, uint16_t burstLen, uint16_t srcStride, uint32_t dstStride)
        : cburstNum(cburstNum), burstLen(burstLen), srcStride(srcStride), dstStride(dstStride) {}

    uint16_t cburstNum = 1, burstLen = 1, srcStride = 0;
    uint32_t dstStride = 0;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

template <typename T, typename U, template <typename> class Destination, typename V>
void Fixpipe(const Destination<T>&, const LocalTensor<U>&, const FixpipeParams<V>&)
{
    Sim::Unsimulated("Fixpipe with FixpipeParams");
}

template <typename T, typename U, template <typename> class Destination, typename S, typename V>
void Fixpipe(const Destination<T>&, const LocalTensor<U>&, const LocalTensor<S>&, const FixpipeParams<V>&)
{
    Sim::Unsimulated("Fixpipe with FixpipeParams");
}

// A5's structs that hold their fields as the bits of a register. Any use of one is reported.

#define EXPLORER_FIELD(Name)                                             \
    void Set##Name(uint64_t) { Sim::Unsimulated("A BitMode struct"); }   \
    uint64_t Get##Name() const { return Sim::Unsimulated("A BitMode struct"), 0; }

struct Load2DBitModeParam {
    Load2DBitModeParam() {}
    Load2DBitModeParam(const LoadData2DParamsV2&) {}
    EXPLORER_FIELD(MStartPosition) EXPLORER_FIELD(KStartPosition) EXPLORER_FIELD(MStep) EXPLORER_FIELD(KStep)
    EXPLORER_FIELD(SrcStride) EXPLORER_FIELD(DstStride) EXPLORER_FIELD(IfTranspose)
    EXPLORER_FIELD(Config0) EXPLORER_FIELD(Config1)
};

struct Load3DBitModeParam {
    Load3DBitModeParam() {}
    template <typename T>
    Load3DBitModeParam(const LoadData3DParamsV2<T>&) {}
    EXPLORER_FIELD(KExtension) EXPLORER_FIELD(MExtension) EXPLORER_FIELD(KStartPt) EXPLORER_FIELD(MStartPt)
    EXPLORER_FIELD(StrideW) EXPLORER_FIELD(StrideH) EXPLORER_FIELD(FilterW) EXPLORER_FIELD(FilterH)
    EXPLORER_FIELD(DilationFilterW) EXPLORER_FIELD(DilationFilterH) EXPLORER_FIELD(FilterSizeW)
    EXPLORER_FIELD(FilterSizeH) EXPLORER_FIELD(Transpose) EXPLORER_FIELD(FMatrixCtrl) EXPLORER_FIELD(ChannelSize)
    EXPLORER_FIELD(Config0) EXPLORER_FIELD(Config1)
};

struct SetFMatrixBitModeParams {
    SetFMatrixBitModeParams() {}
    template <typename T>
    SetFMatrixBitModeParams(const LoadData3DParamsV2<T>&) {}
    void SetPadList(const uint8_t[4]) { Sim::Unsimulated("A BitMode struct"); }
    EXPLORER_FIELD(L1H) EXPLORER_FIELD(L1W) EXPLORER_FIELD(Config0)
};

struct MmadBitModeParams {
    MmadBitModeParams() {}
    MmadBitModeParams(const MmadParams&) {}
    EXPLORER_FIELD(M) EXPLORER_FIELD(K) EXPLORER_FIELD(N) EXPLORER_FIELD(UnitFlag) EXPLORER_FIELD(DisableGemv)
    EXPLORER_FIELD(CmatrixSource) EXPLORER_FIELD(CmatrixInitVal) EXPLORER_FIELD(Config0)
};
#undef EXPLORER_FIELD

template <TPosition dstPosition, TPosition srcPosition, typename T, typename BitModeParam>
void LoadData(const LocalTensor<T>&, const LocalTensor<T>&, const BitModeParam&)
{
    Sim::Unsimulated("LoadData with a BitMode struct");
}

inline void SetFmatrix(const SetFMatrixBitModeParams&, const FmatrixMode&)
{
    Sim::Unsimulated("SetFmatrix with a BitMode struct");
}

template <typename... Arguments>
    requires(std::is_same_v<Arguments, MmadBitModeParams> || ...)
void Mmad(const Arguments&...)
{
    Sim::Unsimulated("Mmad with a BitMode struct");
}

template <typename... Arguments>
    requires(std::is_same_v<Arguments, MmadBitModeParams> || ...)
void MmadMx(const Arguments&...)
{
    Sim::Unsimulated("MmadMx with a BitMode struct");
}

// Whole calls.

struct LoadImageToLocalParams {
    LoadImageToLocalParams() {}
    LoadImageToLocalParams(uint16_t, uint16_t, uint16_t, uint16_t, uint16_t, uint8_t, uint8_t, uint16_t, uint16_t) {}

    uint16_t horizSize = 0, vertSize = 0, horizStartPos = 0, vertStartPos = 0, srcHorizSize = 0;
    uint8_t topPadSize = 0, botPadSize = 0, sid = 0;
    uint16_t leftPadSize = 0, rightPadSize = 0;
};

enum class LoopMode : uint8_t { MODE_NM, MODE_MN, MODE_KM, MODE_KN };

struct GemmTiling {
    LoopMode loopMode = LoopMode::MODE_NM;
};

struct Conv2dTilling : GemmTiling {};

struct Conv2dParams {
    uint32_t imgShape[2], kernelShape[2], stride[2], cin, cout, padList[4], dilation[2], initY;
    bool partialSum;
};

template <typename T>
GemmTiling GetGemmTiling(uint32_t, uint32_t, uint32_t)
{
    return Sim::Unsimulated("GetGemmTiling"), GemmTiling{};
}

template <typename T>
Conv2dTilling GetConv2dTiling(const Conv2dParams&)
{
    return Sim::Unsimulated("GetConv2dTiling"), Conv2dTilling{};
}

EXPLORER_UNSIMULATED(BroadCastVecToMM)
EXPLORER_UNSIMULATED(Conv2D)
EXPLORER_UNSIMULATED(DataCopyL1ToUB)
EXPLORER_UNSIMULATED(Gemm)
EXPLORER_UNSIMULATED(LoadDataUnzip)
EXPLORER_UNSIMULATED(LoadDataWithSparse)
EXPLORER_UNSIMULATED_AS(LoadDataWithStride, typename = void, const IsResetLoad3dConfig& = IS_RESER_LOAD3D_DEFAULT_CONFIG)
EXPLORER_UNSIMULATED(LoadImageToLocal)
EXPLORER_UNSIMULATED(LoadUnzipIndex)
EXPLORER_UNSIMULATED(MmadWithSparse)
EXPLORER_UNSIMULATED(SetFixPipeAddr)
EXPLORER_UNSIMULATED(SetFixPipeClipRelu)

}  // namespace AscendC
