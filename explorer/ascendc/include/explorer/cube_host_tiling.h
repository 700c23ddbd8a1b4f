// The host's classes that fill in a TCubeTiling. They are not simulated: asking for a result gives a
// finding and ends the program, so the calls that only describe the product have nothing to keep.
#pragma once

#include <cstdlib>
#include <iostream>  // Programs count on the vendor's header for this.

#include "../graph/types.h"
#include "bridge.h"
#include "cube_tiling.h"

namespace optiling {
// The host's own form of the struct.
#define EXPLORER_ACCESSORS(name)                          \
    int32_t get_##name() const { return fields.name; }    \
    void set_##name(int32_t value) { fields.name = value; }

class TCubeTiling {
public:
    EXPLORER_CUBE_TILING_FIELDS(EXPLORER_ACCESSORS)
    size_t GetDataSize() const { return sizeof(fields); }
    void SaveToBuffer(void* buffer, size_t capacity) const
    {
        __builtin_memcpy(buffer, &fields, capacity < sizeof(fields) ? capacity : sizeof(fields));
    }

private:
    AscendC::tiling::TCubeTiling fields;
};
#undef EXPLORER_ACCESSORS
}  // namespace optiling

namespace matmul_tiling {

enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_STRING, DT_DUAL_SUB_INT8, DT_DUAL_SUB_UINT8, DT_COMPLEX64, DT_COMPLEX128, DT_QINT8,
    DT_QINT16, DT_QINT32, DT_QUINT8, DT_QUINT16, DT_RESOURCE, DT_STRING_REF, DT_DUAL, DT_VARIANT, DT_BF16,
    DT_UNDEFINED, DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_BFLOAT16, DT_HIFLOAT8, DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX,
};
enum class TPosition : int32_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, SPM, TSCM, MAX,
                                 LCM = VECCALC, SHM = SPM };
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false)
        : mmConfigType(mmConfigType), enableL1CacheUB(enableL1CacheUB), scheduleType(scheduleType),
          traverse(traverse), enVecND2NZ(enVecND2NZ) {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

#define EXPLORER_SETTING(Name)         \
    template <typename... Arguments>   \
    int32_t Name(const Arguments&...)  \
    {                                  \
        return 0;                      \
    }
#define EXPLORER_RESULT(Name)                                      \
    template <typename... Arguments>                               \
    int32_t Name(const Arguments&...)                              \
    {                                                              \
        AscendC::Sim::Unsimulated("The Matmul library's " #Name);  \
        std::exit(1);                                              \
    }

struct MatmulApiTilingBase {
    MatmulApiTilingBase() {}
    template <typename Platform>
    explicit MatmulApiTilingBase(const Platform&) {}

    void SetMatmulConfigParams(const MatmulConfigParams&) {}
    EXPLORER_SETTING(SetAType) EXPLORER_SETTING(SetBType) EXPLORER_SETTING(SetCType)
    EXPLORER_SETTING(SetBiasType) EXPLORER_SETTING(SetScaleAType) EXPLORER_SETTING(SetScaleBType)
    EXPLORER_SETTING(SetDequantType) EXPLORER_SETTING(SetShape) EXPLORER_SETTING(SetOrgShape)
    EXPLORER_SETTING(SetSingleShape) EXPLORER_SETTING(SetSingleRange) EXPLORER_SETTING(SetALayout)
    EXPLORER_SETTING(SetBLayout) EXPLORER_SETTING(SetCLayout) EXPLORER_SETTING(SetBatchInfoForNormal)
    EXPLORER_SETTING(SetBatchNum) EXPLORER_SETTING(EnableBias) EXPLORER_SETTING(SetBias)
    EXPLORER_SETTING(SetFixSplit) EXPLORER_SETTING(SetBufferSpace) EXPLORER_SETTING(SetTraverse)
    EXPLORER_SETTING(SetMadType) EXPLORER_SETTING(SetSplitRange) EXPLORER_SETTING(SetDoubleBuffer)
    EXPLORER_SETTING(SetMatmulConfigParams) EXPLORER_SETTING(SetSparse) EXPLORER_SETTING(SetDim)
    EXPLORER_SETTING(SetAlignSplit) EXPLORER_SETTING(EnableMultiCoreSplitK) EXPLORER_SETTING(SetSplitK)

    EXPLORER_RESULT(GetTiling) EXPLORER_RESULT(GetBaseM) EXPLORER_RESULT(GetBaseN) EXPLORER_RESULT(GetBaseK)
    EXPLORER_RESULT(GetSingleShape) EXPLORER_RESULT(GetCoreNum) EXPLORER_RESULT(EnableL1BankConflictOptimise)
};

struct MatmulApiTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
};
struct MultiCoreMatmulTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
};
struct BatchMatmulTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

}  // namespace matmul_tiling

EXPLORER_RESULT(MatmulGetTmpBufSize) EXPLORER_RESULT(MatmulGetTmpBufSizeV2)
EXPLORER_RESULT(MultiCoreMatmulGetTmpBufSize) EXPLORER_RESULT(MultiCoreMatmulGetTmpBufSizeV2)
EXPLORER_RESULT(BatchMatmulGetTmpBufSize) EXPLORER_RESULT(BatchMatmulGetTmpBufSizeV2)
#undef EXPLORER_SETTING
#undef EXPLORER_RESULT
