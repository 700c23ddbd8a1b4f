// AscendC's named numbers. Few are in its manual, but kernels use them, and rely on their types.
#pragma once

#include <cstddef>
#include <cstdint>

#include "type_codes.h"

namespace AscendC {

// Blocks and repeats.
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t MIN_REPEAT_TIMES = 0;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t MIN_BLOCK_LEN = 1;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint32_t BRCB_MAX_REPEAT_SIZE = BRCB_BROADCAST_NUMBER * MAX_REPEAT_TIMES;

// Bytes of an element, and elements of a block and of a repeat.
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint32_t INT4_BIT_NUM = 4;
constexpr uint32_t INT4_TWO = 2;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128;
constexpr uint32_t FLOAT_REPEAT_SIZE = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = ONE_REPEAT_HALF_SIZE * MAX_REPEAT_TIMES;
constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = ONE_REPEAT_FLOAT_SIZE * MAX_REPEAT_TIMES;
constexpr int32_t HALF_FACTOR = 2;
constexpr int32_t DOUBLE_FACTOR = 2;

// Strides, in blocks.
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;

// Masks.
constexpr uint64_t FULL_MASK = UINT64_MAX;
constexpr int32_t FULL_MASK_LEN = 128;
constexpr int32_t HALF_MASK_LEN = 64;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

// Bits of special floats.
constexpr uint32_t F32_INF = 0x7F800000;
constexpr uint32_t F32_NEG_INF = 0xFF800000;
constexpr uint32_t F32_NAN = 0x7FC00000;

// Fractals, transposes and sorts.
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;
constexpr uint8_t VDEQ_TENSOR_SIZE = 16;
constexpr uint8_t PAD_SIZE = 4;
constexpr int32_t K_MAX_DIM = 8;

// Buffers, in bytes, as a kernel is told them. The simulator takes its own from the architecture.
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;

#define EXPLORER_BUFFER_KIB(ub, vector, temporaryOffset, l1, l1ReservedBytes, l0c) \
    constexpr uint32_t TOTAL_UB_SIZE = ub * 1024;                                  \
    constexpr int32_t TOTAL_VEC_LOCAL_SIZE = vector * 1024;                        \
    constexpr uint32_t TMP_UB_OFFSET = temporaryOffset * 1024;                     \
    constexpr uint32_t TOTAL_L1_SIZE = l1 * 1024 - l1ReservedBytes;                \
    constexpr uint32_t TOTAL_L0C_SIZE = l0c * 1024;

#if __NPU_ARCH__ == 1001 || __NPU_ARCH__ == 2002
EXPLORER_BUFFER_KIB(256, 248, 248, 1024, 0, 256)
#elif __NPU_ARCH__ == 3002
EXPLORER_BUFFER_KIB(248, 184, 248, 1024, 0, 128)
#elif __NPU_ARCH__ == 3003
EXPLORER_BUFFER_KIB(118, 118, 118, 1024, 0, 128)
#elif __NPU_ARCH__ == 3113
EXPLORER_BUFFER_KIB(118, 118, 118, 512, 0, 64)
#elif __NPU_ARCH__ == 3510
EXPLORER_BUFFER_KIB(248, 248, 248, 512, 0, 256)
#elif __NPU_ARCH__ == 5102
EXPLORER_BUFFER_KIB(248, 248, 248, 1024, 0, 256)
#else
EXPLORER_BUFFER_KIB(192, 184, 184, 512, 128, 128)
#endif
#undef EXPLORER_BUFFER_KIB

// Kernels for the older chips define these names themselves.
#if __NPU_ARCH__ > 3000
constexpr uint32_t VECTOR_REG_WIDTH = 256;
#endif
#if __NPU_ARCH__ > 3002
constexpr uint32_t ONE_BLOCK_SIZE = 32;
#endif

}  // namespace AscendC
