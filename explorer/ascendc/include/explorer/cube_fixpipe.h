// Fixpipe: accumulators leave L0C, and may be quantized on the way.
#pragma once

#include "bridge.h"
#include "tensor.h"

// A mode that starts with V takes a scale for each column.
#define EXPLORER_QUANT_MODES(MODE) \
    MODE(NoQuant) MODE(F322F16) MODE(F322BF16) MODE(DEQF16) MODE(VDEQF16) MODE(QF322B8_PRE) MODE(VQF322B8_PRE) \
    MODE(REQ8) MODE(VREQ8) MODE(QS322BF16_PRE) MODE(VQS322BF16_PRE) MODE(DEQS16) MODE(VDEQS16) MODE(REQ4) \
    MODE(VREQ4) MODE(QF162B8_PRE) MODE(VQF162B8_PRE) MODE(QF162S4_PRE) MODE(VQF162S4_PRE) MODE(QF162S16_PRE) \
    MODE(VQF162S16_PRE) MODE(QF322F16_PRE) MODE(VQF322F16_PRE) MODE(QF322BF16_PRE) MODE(VQF322BF16_PRE) \
    MODE(QF322F32_PRE) MODE(VQF322F32_PRE) MODE(QF322FP8_PRE) MODE(VQF322FP8_PRE) MODE(QF322HIF8_PRE) \
    MODE(VQF322HIF8_PRE) MODE(QF322HIF8_PRE_HYBRID) MODE(VQF322HIF8_PRE_HYBRID)

// The vendor's compiler has this type built in, so it is in no namespace.
#define EXPLORER_ENUMERATOR(name) name,
enum QuantMode_t { EXPLORER_QUANT_MODES(EXPLORER_ENUMERATOR) };
#undef EXPLORER_ENUMERATOR

namespace AscendC {

using ::QuantMode_t;

namespace Sim {
#define EXPLORER_TEXT(name) #name,
inline constexpr const char* QUANT_MODE_NAMES[] = {EXPLORER_QUANT_MODES(EXPLORER_TEXT)};
#undef EXPLORER_TEXT
#undef EXPLORER_QUANT_MODES

inline const char* NameOf(QuantMode_t mode)
{
    return static_cast<size_t>(mode) < sizeof(QUANT_MODE_NAMES) / sizeof(char*) ? QUANT_MODE_NAMES[mode] : "?";
}
}  // namespace Sim

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

struct FixpipeConfig {
    constexpr FixpipeConfig(CO2Layout format, bool isToUB = false) : format(format), isToUB(isToUB) {}

    CO2Layout format;
    bool isToUB;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

// On A5 its strides are passed on as they are, and so have the units of FixpipeParamsArch3510.
struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride, bool reluEn)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), reluEn(reluEn) {}
    FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride, bool reluEn,
                      QuantMode_t quantPre, int64_t deqScalar, int64_t ndNum, int64_t srcNdStride,
                      int64_t dstNdStride, int64_t unitFlag, bool isChannelSplit = false)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), reluEn(reluEn), quantPre(quantPre),
          deqScalar(deqScalar), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride), unitFlag(unitFlag),
          isChannelSplit(isChannelSplit) {}

    int32_t nSize = 0, mSize = 0;
    int32_t srcStride = 0;  // the rows of src, rounded up to 16
    uint32_t dstStride = 0;  // in elements; for CFG_NZ, in blocks
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    int32_t ndNum = 1;
    int32_t srcNdStride = 0;  // in fractals
    int32_t dstNdStride = 0;  // in elements
    int32_t unitFlag = 0;
    bool isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

// The source's strides count rows of 16 accumulators, and the destination's count elements.
struct Nz2NdParams {
    Nz2NdParams() {}
    Nz2NdParams(int64_t ndNum, int64_t srcNdStride, int64_t dstNdStride)
        : ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride) {}

    int32_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
    bool nz2ndEn = false;  // These two are for the older FixpipeParams.
    int32_t originalNSize = 0;
};

struct Nz2DnParams {
    Nz2DnParams() {}
    Nz2DnParams(int64_t dnNum, int64_t srcNzMatrixStride, int64_t dstDnMatrixStride, int64_t srcNzC0Stride)
        : dnNum(dnNum), srcNzMatrixStride(srcNzMatrixStride), dstDnMatrixStride(dstDnMatrixStride),
          srcNzC0Stride(srcNzC0Stride) {}

    int32_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    int32_t srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
    using PARAMS = std::conditional_t<format == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

// A5's struct. Its dstStride always counts elements.
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride) {}

    int32_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    int32_t unitFlag = 0;
    typename TransformParams<format>::PARAMS params = {};
    bool isChannelSplit = false;
    int32_t dualDstCtl = 0;  // These two are for a dst in UB.
    bool subBlockId = false;
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0, vectorRelu = 0;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

// For the DataCopy that is a bare Fixpipe: its scales and matrices are set by the calls at the end.
struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(int64_t nSize, int64_t mSize, int64_t dstStride, int64_t srcStride, QuantMode_t quantPre,
                          int64_t reluPre, bool channelSplit, bool nz2ndEn)
        : nSize(nSize), mSize(mSize), dstStride(dstStride), srcStride(srcStride), quantPre(quantPre),
          reluPre(reluPre), channelSplit(channelSplit), nz2ndEn(nz2ndEn) {}

    int32_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    int32_t srcStride = 0;
    QuantMode_t quantPre = NoQuant;
    int32_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
    int32_t sid = 0, unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
};

namespace Sim {
// `table` is a tensor in L1 with a word for each column, or nullptr.
template <typename Dst, typename Src, typename Table>
void FixpipeOf(CO2Layout format, const Dst& dst, const Src& src, const Table& table, const FixpipeParamsV220& p)
{
    Call("fixpipe_with_setup", dst, src, table, NameOf(p.quantPre), Value(p.deqScalar),
         Fields(p.nSize, p.mSize, p.srcStride, p.dstStride), Fields(format, p.reluEn, p.isChannelSplit, p.unitFlag),
         Fields(p.ndNum, p.srcNdStride, p.dstNdStride, 1), false);
}

template <typename Dst, typename Src, typename Table, CO2Layout format>
void FixpipeOf(CO2Layout, const Dst& dst, const Src& src, const Table& table, const FixpipeParamsArch3510<format>& p)
{
    FieldList<4> batch = Fields(1, 0, 0, 1);
    if constexpr (format == CO2Layout::ROW_MAJOR) {
        batch = Fields(p.params.ndNum, p.params.srcNdStride, p.params.dstNdStride, 1);
    } else if constexpr (format == CO2Layout::COLUMN_MAJOR) {
        batch = Fields(p.params.dnNum, p.params.srcNzMatrixStride, p.params.dstDnMatrixStride, p.params.srcNzC0Stride);
    }
    Call("fixpipe_with_setup", dst, src, table, NameOf(p.quantPre), Value(p.deqScalar),
         Fields(p.nSize, p.mSize, p.srcStride, p.dstStride), Fields(format, p.reluEn, p.isChannelSplit, p.unitFlag),
         batch, p.preReluMode != ReluMode::NO_RELU || p.preClipReluMode != ClipReluMode::NOCLIP_RELU);
}

template <typename Dst, typename Src>
void CopyFromL0C(const Dst& dst, const Src& src, const DataCopyCO12DstParams& p)
{
    Call("copy_from_l0c", dst, src, NameOf(p.quantPre), Fields(p.nSize, p.mSize, p.srcStride, p.dstStride),
         Fields(p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, p.reluPre, p.channelSplit, p.unitFlag),
         p.clipReluPre || p.eltWiseOp);
}
}  // namespace Sim

// Each struct has four overloads: to GM or not, and with a table of scales or not.
#define EXPLORER_FIXPIPE(Destination, Params)                                                                      \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                 \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const Params& params)                       \
    {                                                                                                              \
        Sim::FixpipeOf(config.format, dst, src, nullptr, params);                                                  \
    }                                                                                                              \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t>          \
    void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,        \
                 const Params& params)                                                                             \
    {                                                                                                              \
        Sim::FixpipeOf(config.format, dst, src, cbufWorkspace, params);                                            \
    }

EXPLORER_FIXPIPE(GlobalTensor, FixpipeParamsV220)
EXPLORER_FIXPIPE(LocalTensor, FixpipeParamsV220)
#if __NPU_ARCH__ == 3510
EXPLORER_FIXPIPE(GlobalTensor, FixpipeParamsArch3510<config.format>)
EXPLORER_FIXPIPE(LocalTensor, FixpipeParamsArch3510<config.format>)
#endif
#undef EXPLORER_FIXPIPE

template <typename T, typename U>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params)
{
    Sim::CopyFromL0C(dst, src, params);
}

template <typename T, typename U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params)
{
    Sim::CopyFromL0C(dst, src, params);
}

inline void SetFixpipePreQuantFlag(uint64_t config)
{
    Sim::Call("set_fixpipe_word", Sim::Value(config));
}

inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride)
{
    Sim::Call("set_fixpipe_batch", Sim::Fields(ndNum, srcNdStride, dstNdStride));
}

// isUnitFlag only clears flags, and no call that sets one is simulated.
template <typename T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preData, bool /* isUnitFlag */ = false)
{
    setRelu ? Sim::Unsimulated("SetFixPipeConfig with setRelu") : Sim::Call("set_fixpipe_words", preData);
}

// The manual reserves reluPre for later use.
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /* reluPre */, const LocalTensor<T>& quantPre, bool isUnitFlag = false)
{
    SetFixPipeConfig(quantPre, isUnitFlag);
}

}  // namespace AscendC
