// Host functions that size the temporary buffers of the library calls that run. They give A2's figures.
#pragma once

#include "../graph/tensor.h"
#include "../graph/types.h"
#include "../tiling/platform/platform_ascendc.h"
#include "declared_library.h"

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

namespace Sim {

template <typename... Arguments>
void TmpBytes(uint32_t& most, uint32_t& least, const Arguments&... arguments)
{
    most = Ask<uint32_t>("library_tmp_bytes", 0, arguments...);
    least = Ask<uint32_t>("library_tmp_bytes", 1, arguments...);
}

// A shape of one axis counts as one row.
inline FieldList<2> RowsAndColumns(const TensorShape& shape)
{
    return shape.GetDimNum() == 2 ? Fields(shape.GetDim(0), shape.GetDim(1)) : Fields(1, shape.GetShapeSize());
}

}  // namespace Sim

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape& src,
                                      const TensorShape& dst, uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    Sim::TmpBytes(most, least, "Broadcast", Sim::RowsAndColumns(dst), Sim::RowsAndColumns(src), typeSize);
}

inline void GetAscendQuantMaxMinTmpSize(const TensorShape& src, uint32_t, uint32_t& most, uint32_t& least)
{
    Sim::TmpBytes(most, least, "AscendQuant", src.GetShapeSize());
}

inline void GetAscendDequantMaxMinTmpSize(const TensorShape& src, uint32_t, uint32_t& most, uint32_t& least)
{
    const auto shape = Sim::RowsAndColumns(src);
    Sim::TmpBytes(most, least, "AscendDequant", shape.values[0], shape.values[1]);
}

inline void GetAscendAntiQuantMaxMinTmpSize(const TensorShape& src, const TensorShape& scale, bool isTranspose,
                                            TensorDataType, TensorDataType output, uint32_t& most, uint32_t& least)
{
    Sim::TmpBytes(most, least, "AscendAntiQuant", Sim::RowsAndColumns(src), scale.GetShapeSize(), isTranspose,
                  output == ge::DT_FLOAT16);
}

inline uint32_t GetAscendAntiQuantMaxTmpSize(const TensorShape& src, const TensorShape& scale, bool isTranspose,
                                             TensorDataType input, TensorDataType output)
{
    uint32_t most, least;
    GetAscendAntiQuantMaxMinTmpSize(src, scale, isTranspose, input, output, most, least);
    return most;
}

inline uint32_t GetAscendAntiQuantMinTmpSize(const TensorShape& src, const TensorShape& scale, bool isTranspose,
                                             TensorDataType input, TensorDataType output)
{
    uint32_t most, least;
    GetAscendAntiQuantMaxMinTmpSize(src, scale, isTranspose, input, output, most, least);
    return least;
}

inline void GetQuantizeMaxMinTmpSize(const TensorShape& src, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    GetAscendQuantMaxMinTmpSize(src, typeSize, most, least);
}

inline void GetDequantizeMaxMinTmpSize(const TensorShape& src, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    GetAscendDequantMaxMinTmpSize(src, typeSize, most, least);
}

inline void GetAntiQuantizeMaxMinTmpSize(const TensorShape&, const TensorShape&, bool, TensorDataType, TensorDataType,
                                         uint32_t& most, uint32_t& least)
{
    most = least = 0;
}

// The shape {1} stands for a scalar.
inline void GetPowerMaxMinTmpSize(const TensorShape& base, const TensorShape& exponent, bool typeIsInt,
                                  uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    const std::vector<int64_t> scalar{1};
    const bool hasScalarBase = base.GetDims() == scalar;
    Sim::TmpBytes(most, least, "Power", (hasScalarBase ? exponent : base).GetShapeSize(), typeSize, typeIsInt,
                  hasScalarBase || exponent.GetDims() == scalar);
}

#define EXPLORER_FUNCTION_SIZES(Name, function)                                                            \
    inline void Name(const TensorShape& src, uint32_t typeSize, bool, uint32_t& most, uint32_t& least)     \
    {                                                                                                      \
        Sim::TmpBytes(most, least, "function", function, src.GetShapeSize(), typeSize);                    \
    }

#define EXPLORER_REDUCTION_SIZES(Name, kind)                                                               \
    inline void Name(const TensorShape& src, TensorDataType type, ReducePattern pattern, bool,             \
                     bool isReuseSource, uint32_t& most, uint32_t& least)                                  \
    {                                                                                                      \
        const auto shape = Sim::RowsAndColumns(src);                                                       \
        const auto ask = [&](const char* axes) {                                                           \
            Sim::TmpBytes(most, least, "reduction", kind, axes, shape.values[0], shape.values[1],          \
                          ge::GetSizeByDataType(type), isReuseSource);                                    \
        };                                                                                                 \
        pattern == ReducePattern::AR ? ask("AR") : ask("RA");                                              \
    }

EXPLORER_FUNCTION_SIZES(GetSigmoidMaxMinTmpSize, "Sigmoid")
EXPLORER_FUNCTION_SIZES(GetTanhMaxMinTmpSize, "Tanh")
EXPLORER_FUNCTION_SIZES(GetLogMaxMinTmpSize, "Log")
EXPLORER_FUNCTION_SIZES(GetLog2MaxMinTmpSize, "Log2")
EXPLORER_FUNCTION_SIZES(GetLog10MaxMinTmpSize, "Log10")
EXPLORER_REDUCTION_SIZES(GetReduceSumMaxMinTmpSize, "sum")
EXPLORER_REDUCTION_SIZES(GetReduceMeanMaxMinTmpSize, "mean")
EXPLORER_REDUCTION_SIZES(GetReduceProdMaxMinTmpSize, "prod")
EXPLORER_REDUCTION_SIZES(GetReduceMaxMaxMinTmpSize, "max")
EXPLORER_REDUCTION_SIZES(GetReduceMinMaxMinTmpSize, "min")
EXPLORER_REDUCTION_SIZES(GetReduceAnyMaxMinTmpSize, "any")
EXPLORER_REDUCTION_SIZES(GetReduceAllMaxMinTmpSize, "all")

}  // namespace AscendC
