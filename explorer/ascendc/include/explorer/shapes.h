// What a tensor can say about itself. No instruction that is simulated reads any of it.
#pragma once

#include "constants.h"

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
enum class CacheMode { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_LAST = 2, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

struct ShapeInfo {
    ShapeInfo() = default;

    ShapeInfo(uint8_t dim, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dim, sizes, dim, sizes, format) {}

    ShapeInfo(uint8_t dim, const uint32_t sizes[], uint8_t originalDim, const uint32_t originalSizes[],
              DataFormat format)
        : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format)
    {
        for (int axis = 0; axis < K_MAX_DIM; ++axis) {
            shape[axis] = axis < dim ? sizes[axis] : 0;
            originalShape[axis] = axis < originalDim ? originalSizes[axis] : 0;
        }
    }

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {};
    uint32_t originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo& info)
{
    uint64_t elements = 1;
    for (int axis = 0; axis < info.shapeDim; ++axis) {
        elements *= info.shape[axis];
    }
    return elements;
}

// LocalTensor<TensorTrait<half>> is a LocalTensor<half> that carries no ShapeInfo.
template <typename T, auto...>
struct TensorTrait {
    using LiteType = T;
};

}  // namespace AscendC
