// For a kernel that is a template. Its lists of legal arguments tell the vendor's build which
// instances to make. Here the kernel's name says which, so the lists expand to nothing.
#pragma once

#include "kernel_operator.h"

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11
#define ASCENDC_TPL_MAX 12
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_DTYPE 0
#define ASCENDC_TPL_FORMAT 1
#define ASCENDC_TPL_UINT 2
#define ASCENDC_TPL_BOOL 3
#define ASCENDC_TPL_INPUT_BIAS 100000000
#define ASCENDC_TPL_OUTPUT_BIAS 900000000
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_INPUT(index) (ASCENDC_TPL_INPUT_BIAS + (index))
#define ASCENDC_TPL_OUTPUT(index) (ASCENDC_TPL_OUTPUT_BIAS + (index))

template <int typeCode>
struct TypeFromId { using type = void; };

template <> struct TypeFromId<DT_FLOAT> { using type = float; };
template <> struct TypeFromId<DT_FLOAT16> { using type = half; };
template <> struct TypeFromId<DT_BF16> { using type = bfloat16_t; };
template <> struct TypeFromId<DT_DOUBLE> { using type = double; };
template <> struct TypeFromId<DT_BOOL> { using type = bool; };
template <> struct TypeFromId<DT_INT4> { using type = int4b_t; };
template <> struct TypeFromId<DT_INT8> { using type = int8_t; };
template <> struct TypeFromId<DT_INT16> { using type = int16_t; };
template <> struct TypeFromId<DT_INT32> { using type = int32_t; };
template <> struct TypeFromId<DT_INT64> { using type = int64_t; };
template <> struct TypeFromId<DT_UINT8> { using type = uint8_t; };
template <> struct TypeFromId<DT_UINT16> { using type = uint16_t; };
template <> struct TypeFromId<DT_UINT32> { using type = uint32_t; };
template <> struct TypeFromId<DT_UINT64> { using type = uint64_t; };
template <> struct TypeFromId<DT_COMPLEX32> { using type = complex32; };
template <> struct TypeFromId<DT_COMPLEX64> { using type = complex64; };
template <> struct TypeFromId<DT_HIFLOAT8> { using type = hifloat8_t; };
template <> struct TypeFromId<DT_FLOAT8_E5M2> { using type = fp8_e5m2_t; };
template <> struct TypeFromId<DT_FLOAT8_E4M3FN> { using type = fp8_e4m3fn_t; };
template <> struct TypeFromId<DT_FLOAT4_E2M1> { using type = fp4x2_e2m1_t; };
template <> struct TypeFromId<DT_FLOAT4_E1M2> { using type = fp4x2_e1m2_t; };
